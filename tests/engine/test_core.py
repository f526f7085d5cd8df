"""What the engine does with outcomes: failures, viability, bare objectives, and the repertoire."""

import math

import numpy as np
import pytest

from neat_novelty import InputError, Outcome, Outcomes, Task, TaskError, search
from neat_novelty.engine.map_elites import breed_from_repertoire
from neat_novelty.evolvers import Evolver
from neat_novelty.scoring.methods import METHODS
from neat_novelty.scoring.repertoire import Grid

SQUARE = {"x": (-1, 1), "y": (-1, 1)}
every_method = pytest.mark.parametrize("method", [method.name for method in METHODS])


@every_method
def test_a_failed_trial_never_breeds_wins_or_enters_the_repertoire(method):
    seen = []

    def evaluate(vector):
        seen.append(vector[2] > 0)
        return Outcome(None, -math.inf, True) if seen[-1] else Outcome(vector[:2], vector[2])

    task = Task(evaluate, parameters=3, behavior=SQUARE, noisy=False)
    # A child then fails only if its parent did.
    copies = {"mutate_power": 0, "crossover_prob": 0, "line_power": 0}
    result = search(task, method, 1, 300, pop_size=50, **copies)
    assert any(seen[:50]) and not any(seen[50:])
    assert not result.solved and -1 < result.objective <= 0
    assert all(elite.individual[2] <= 0 for elite in result.repertoire)
    assert all(math.isfinite(entry["mean_objective"]) for entry in result.history)
    assert math.isfinite(result.history[-1]["objective_sum"])


def test_a_search_goes_on_until_some_trial_works_and_says_if_none_did():
    rare = Task(lambda v: -math.inf if v[0] < 0.8 else v[0], parameters=1)
    assert search(rare, "objective", 1, 2000, pop_size=4).objective >= 0.8
    with pytest.raises(TaskError, match="every trial failed"):
        search(Task(lambda v: -math.inf, parameters=1), "objective", 1, 100, pop_size=10)


@pytest.mark.parametrize("radius", [0.7, 0.03])  # with the second, nobody is viable at first
def test_under_minimal_criteria_the_champion_and_the_repertoire_are_viable(radius):
    def evaluate(vector):
        return Outcome(vector, vector.sum(), viable=np.linalg.norm(vector + 0.2) < radius)

    task = Task(evaluate, parameters=2, behavior=SQUARE)
    result = search(task, "minimal-criteria", 1, 6000, pop_size=20, mutate_power=0.1)
    assert evaluate(result.champion).viable
    assert result.repertoire and all(evaluate(e.individual).viable for e in result.repertoire)
    assert not evaluate(search(task, "objective", 1, 1000, pop_size=20).champion).viable


@every_method
def test_a_bare_objective_serves_the_methods_that_need_no_behaviour(method):
    bare = Task(lambda vector: -abs(vector[0] - 0.4), parameters=1)
    if method in ("objective", "random"):
        full = Task(lambda vector: Outcome(0, -abs(vector[0] - 0.4)), parameters=1)
        assert search(bare, method, 1, 600).history == search(full, method, 1, 600).history
    else:
        with pytest.raises(TaskError, match=r"line \d+: .*Give Outcome\(behavior, objective\)"):
            search(bare, method, 1, 600)


def test_the_commands_know_of_bare_objectives_and_of_solvers_that_are_not_viable(cli, refused):
    with open("own.py", "w") as file:
        file.write(
            "from neat_novelty import Outcome, Task\n"
            "bare = Task(lambda v: v[0], parameters=1)\n"
            "unfit = Task(lambda v: Outcome(v, 0, solved=True, viable=False), parameters=1)\n"
        )
    for task, method in ("own.py:bare", "objective"), ("own.py:unfit", "minimal-criteria"):
        cli("run", task, "--method", method, "--evaluations", 300, "--out", method)
        assert ", as recorded" in cli("show", method, "--task", task)[1]
    assert "Outcome(behavior" in refused("evolvability", "own.py:bare", "--methods", "objective")


def test_a_fitness_threshold_is_refused_as_a_setting_and_allowed_in_a_config(refused):
    task = Task(lambda network: 0.0, 2, 1)
    with pytest.raises(InputError, match="solved="):
        search(task, "objective", fitness_threshold=0.5)
    assert "solved=" in refused("run", "pole", "--set", "fitness_threshold=0.5")
    with open("config", "w") as file:
        file.write("[NEAT]\nfitness_threshold = 0.5\n")
    assert search(task, "objective", evaluations=50, config="config").used == 50


def test_map_elites_breeds_from_the_newest_members():
    class Cloning:
        parentage = Evolver.parentage

        def children(self, families):
            return [family[0] for family in families]

        def adopt(self, individuals):
            self.adopted = individuals

    grid, evolver = Grid(np.array([[0.0, 100.0]]), [100], None), Cloning()
    for birth, cell in enumerate(np.random.default_rng(0).permutation(100)):
        outcomes = Outcomes(np.array([[cell + 0.5]]), np.zeros(1), np.zeros(1), np.ones(1))
        grid.offer([np.array(birth)], [birth], outcomes)
    breed_from_repertoire(evolver, grid, 2000, seed=1)
    # The largest of eight draws from 0..99 averages 100 * 8 / 9 - 1 / 2.
    assert np.mean(evolver.adopted) == pytest.approx(88.4, abs=1)
