"""Santa Fe against the usual DEAP way: `gp.compile`, a Python simulator and `eaSimple`.

python benchmarks/gp_speed.py
"""

import random
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from deap import algorithms, base, creator, gp, tools

from neat_novelty import search
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.planning import make_plan
from neat_novelty.tasks.ant.trail import santa_fe

STEPS = 600
SIDE = 32  # of the grid, which wraps round
GENERATIONS = 10
SEED = 1000
Action = Callable[[], None]


class PythonAnt:
    """This lean simulator keeps a set of pellets, and records nothing but the food eaten."""

    def __init__(self) -> None:
        rows, columns = santa_fe().nonzero()
        self.trail = set(zip(columns.tolist(), rows.tolist()))

    def run(self, routine: Action) -> int:
        """Repeat a routine until the steps run out, and return the number of pellets eaten."""
        self.food = set(self.trail)
        self.x = 0
        self.y = 0
        self.dx = 1
        self.dy = 0
        self.steps = 0
        while self.steps < STEPS:
            routine()
        return len(self.trail) - len(self.food)

    def left(self) -> None:
        self.steps += 1
        old_dx = self.dx
        self.dx = self.dy
        self.dy = -old_dx

    def right(self) -> None:
        self.steps += 1
        old_dx = self.dx
        self.dx = -self.dy
        self.dy = old_dx

    def move(self) -> None:
        if self.steps < STEPS:
            self.steps += 1
            self.x = (self.x + self.dx) % SIDE
            self.y = (self.y + self.dy) % SIDE
            self.food.discard((self.x, self.y))

    def if_food_ahead(self, yes: Action, no: Action) -> None:
        ahead = ((self.x + self.dx) % SIDE, (self.y + self.dy) % SIDE)
        if ahead in self.food:
            yes()
        else:
            no()


def run_in_order(*actions: Action) -> None:
    for action in actions:
        action()


def make_deap_toolbox(settings: dict[str, Any]) -> Any:
    """Set up DEAP in the usual way, with our task's settings."""
    ant = PythonAnt()
    # A compiled tree is one action, so each primitive combines its arguments into a new action.
    primitives = gp.PrimitiveSet("ant", 0)
    primitives.addPrimitive(lambda yes, no: partial(ant.if_food_ahead, yes, no), 2, "IfFoodAhead")
    for arity in (2, 3):
        primitives.addPrimitive(lambda *parts: partial(run_in_order, *parts), arity, f"Prog{arity}")
    primitives.addTerminal(ant.left, "Left")
    primitives.addTerminal(ant.right, "Right")
    primitives.addTerminal(ant.move, "Move")

    creator.create("Fitness", base.Fitness, weights=(1.0,))
    creator.create("Tree", gp.PrimitiveTree, fitness=creator.Fitness)
    depths = settings["init_min_depth"], settings["init_max_depth"]
    subtree = partial(gp.genHalfAndHalf, min_=0, max_=settings["mutation_max_depth"])
    toolbox = base.Toolbox()
    toolbox.register("parse", gp.PrimitiveTree.from_string, pset=primitives)
    toolbox.register("random_tree", lambda: creator.Tree(gp.genHalfAndHalf(primitives, *depths)))
    toolbox.register("evaluate", lambda tree: (ant.run(gp.compile(tree, primitives)),))
    toolbox.register("select", tools.selTournament, tournsize=settings["tournament_size"])
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("mutate", gp.mutUniform, expr=subtree, pset=primitives)
    for operator in "mate", "mutate":
        toolbox.decorate(operator, gp.staticLimit(len, settings["max_nodes"]))
    return toolbox


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """Do the work, and return its result and the processor time that it took."""
    started = time.process_time()
    result = work()
    return result, time.process_time() - started


def report(label: str, deap_time: float, our_time: float) -> None:
    """Print two times in microseconds, and their ratio."""
    print(f"{label:24}{deap_time * 1e6:9.1f}{our_time * 1e6:9.1f}{deap_time / our_time:9.1f}x")


def main() -> None:
    task, plan = make_plan("ant-santa-fe", "novelty", SEED, keep_going=True)
    settings = plan.config["GP"]
    toolbox = make_deap_toolbox(settings)
    evolving = Search(task, plan)
    for _ in range(GENERATIONS):  # this also compiles the interpreter
        evolving.step()
    programs = list(evolving.engine.evolver.ask().values())
    trees = [toolbox.parse(str(program)) for program in programs]

    print(f"{'µs an evaluation':24}{'DEAP':>9}{'ours':>9}{'ratio':>10}")
    eaten, deap_time = timed(lambda: [toolbox.evaluate(tree)[0] for tree in trees])
    outcomes, our_time = timed(lambda: task.evaluate_population(programs, range(len(programs))))
    if eaten != [outcome.objective for outcome in outcomes]:
        raise SystemExit("The two simulators disagree.")
    report("evaluation alone", deap_time / len(trees), our_time / len(programs))

    def run_deap_search() -> int:
        """Run DEAP's standard algorithm, and return its number of evaluations."""
        random.seed(SEED)
        population = [toolbox.random_tree() for _ in range(settings["pop_size"])]
        crossover_prob = settings["crossover_prob"]
        mutation_prob = 1 - crossover_prob
        _, log = algorithms.eaSimple(
            population, toolbox, crossover_prob, mutation_prob, 2 * GENERATIONS, verbose=False
        )
        return sum(log.select("nevals"))

    # DEAP selects by the objective in both rows, so it pays nothing for scoring novelty.
    budget, deap_time = timed(run_deap_search)
    for method in "objective", "novelty":
        _, our_time = timed(partial(search, "ant-santa-fe", method, SEED, budget, keep_going=True))
        report(f"whole search, {method}", deap_time / budget, our_time / budget)
    print(f"Each search made {budget:,} evaluations.")


if __name__ == "__main__":
    main()
