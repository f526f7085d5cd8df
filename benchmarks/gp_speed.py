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
from neat_novelty.runner.loop import Search
from neat_novelty.runner.planning import make_plan
from neat_novelty.tasks.ant.trail import santa_fe

STEPS = 600
GENERATIONS = 10
SEED = 1000
Action = Callable[[], None]


class PythonAnt:
    """A lean simulator: a set of pellets, and nothing recorded but the food eaten."""

    def __init__(self) -> None:
        self.trail = {(int(x), int(y)) for y, x in zip(*santa_fe().nonzero())}

    def run(self, routine: Action) -> int:
        self.food = set(self.trail)
        self.x, self.y, self.dx, self.dy, self.steps = 0, 0, 1, 0, 0
        while self.steps < STEPS:
            routine()
        return len(self.trail) - len(self.food)

    def left(self) -> None:
        self.steps += 1
        self.dx, self.dy = self.dy, -self.dx

    def right(self) -> None:
        self.steps += 1
        self.dx, self.dy = -self.dy, self.dx

    def move(self) -> None:
        if self.steps < STEPS:
            self.steps += 1
            self.x, self.y = (self.x + self.dx) % 32, (self.y + self.dy) % 32
            self.food.discard((self.x, self.y))

    def choose(self, yes: Action, no: Action) -> None:
        (yes if ((self.x + self.dx) % 32, (self.y + self.dy) % 32) in self.food else no)()


def in_order(*actions: Action) -> None:
    for action in actions:
        action()


def usual_toolbox(settings: dict[str, Any]) -> Any:
    ant, primitives = PythonAnt(), gp.PrimitiveSet("ant", 0)
    primitives.addPrimitive(lambda yes, no: partial(ant.choose, yes, no), 2, "IfFoodAhead")
    for arity in 2, 3:
        primitives.addPrimitive(lambda *parts: partial(in_order, *parts), arity, f"Prog{arity}")
    for name in "Left", "Right", "Move":
        primitives.addTerminal(getattr(ant, name.lower()), name)
    creator.create("Fitness", base.Fitness, weights=(1.0,))
    creator.create("Tree", gp.PrimitiveTree, fitness=creator.Fitness)
    founder = settings["init_min_depth"], settings["init_max_depth"]
    subtree = partial(gp.genHalfAndHalf, min_=0, max_=settings["mutation_max_depth"])
    toolbox = base.Toolbox()
    toolbox.register("parse", gp.PrimitiveTree.from_string, pset=primitives)
    toolbox.register("founder", lambda: creator.Tree(gp.genHalfAndHalf(primitives, *founder)))
    toolbox.register("evaluate", lambda tree: (ant.run(gp.compile(tree, primitives)),))
    toolbox.register("select", tools.selTournament, tournsize=settings["tournament_size"])
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("mutate", gp.mutUniform, expr=subtree, pset=primitives)
    for operator in "mate", "mutate":
        toolbox.decorate(operator, gp.staticLimit(len, settings["max_nodes"]))
    return toolbox


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """The work's result, and the processor time that it took."""
    started = time.process_time()
    return work(), time.process_time() - started


def report(what: str, usual: float, ours: float) -> None:
    print(f"{what:24}{usual * 1e6:9.1f}{ours * 1e6:9.1f}{usual / ours:9.1f}x")


def main() -> None:
    task, plan = make_plan("ant-santa-fe", "novelty", SEED, keep_going=True)
    settings = plan.config["GP"]
    toolbox = usual_toolbox(settings)
    evolving = Search(task, plan)
    for _ in range(GENERATIONS):  # this also compiles the interpreter
        evolving.step()
    programs = list(evolving.engine.evolver.ask().values())
    trees = [toolbox.parse(str(program)) for program in programs]

    print(f"{'µs an evaluation':24}{'DEAP':>9}{'ours':>9}{'ratio':>10}")
    eaten, usual = timed(lambda: [toolbox.evaluate(tree)[0] for tree in trees])
    outcomes, ours = timed(lambda: task.evaluate_population(programs, range(len(programs))))
    if eaten != [outcome.objective for outcome in outcomes]:
        raise SystemExit("The two simulators disagree.")
    report("evaluation alone", usual / len(trees), ours / len(programs))

    def usual_search() -> int:
        random.seed(SEED)
        population = [toolbox.founder() for _ in range(settings["pop_size"])]
        rates = settings["crossover_prob"], 1 - settings["crossover_prob"]
        _, log = algorithms.eaSimple(population, toolbox, *rates, 2 * GENERATIONS, verbose=False)
        return sum(log.select("nevals"))

    # DEAP selects by the objective in both rows, so it pays nothing for scoring novelty.
    budget, usual = timed(usual_search)
    for method in "objective", "novelty":
        _, ours = timed(partial(search, "ant-santa-fe", method, SEED, budget, keep_going=True))
        report(f"whole search, {method}", usual / budget, ours / budget)
    print(f"Each search made {budget:,} evaluations.")


if __name__ == "__main__":
    main()
