"""What every built-in task, under each of its encodings, must keep to."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from neat_novelty.base.extras import has_extra
from neat_novelty.runner.loop.evaluation import Evaluator
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.planning import make_plan
from neat_novelty.runner.storage import folder as runs
from neat_novelty.scoring.choice import methods_of
from neat_novelty.tasks import BUILT_IN, load_task

NAMES = [name for name, task in BUILT_IN.items() if task.extra != "robots" or has_extra("robots")]
NAMES.append("gym:CartPole-v1")
CASES = [(name, encoding) for name in NAMES for encoding in load_task(name).encodings]
every_task = pytest.mark.parametrize(("name", "encoding"), CASES)


def small(name, encoding, method="novelty", config=None):
    settings = {"pop_size": 12}
    return make_plan(
        name, method, 1, 64 if name.startswith("gym") else 30, config, encoding, True, settings
    )


def finished(search):
    while not search.done:
        search.step()
    return search.result()


@every_task
def test_an_outcome_depends_on_the_individual_alone(name, encoding):
    task, plan = small(name, encoding)
    individuals = list(Search(task, plan).engine.evolver.ask().values())
    together = Evaluator(task).evaluate(individuals, range(12))
    sent_task, some = pickle.loads(pickle.dumps((task, individuals[4:1:-1])))
    for part, whole in zip(Evaluator(sent_task).evaluate(some, [4, 3, 2]), together):
        assert np.array_equal(part, whole[4:1:-1])


@every_task
def test_a_resumed_run_is_the_same_run_and_its_champion_replays(name, encoding):
    folder = Path()
    task, plan = small(name, encoding)
    search = Search(task, plan)
    search.step()
    runs.start_run(folder, plan)
    runs.save_state(folder, plan, search.state())
    whole = finished(search)
    resumed = finished(runs.load_search(folder, *runs.open_run(folder)))
    assert resumed.history == whole.history
    assert np.array_equal(resumed.behaviors, whole.behaviors)
    assert np.array_equal(resumed.archive, whole.archive)
    runs.finish_run(folder, task, resumed)
    champion = search.engine.evolver.load(task, folder / runs.CHAMPION)
    replay = Evaluator(task).evaluate([champion], [whole.champion_seed])
    assert task.noisy or replay.objectives[0] == whole.objective
    assert replay.solved[0] >= whole.solved
    assert [e.individual.to_data() for e in resumed.repertoire] == [
        e.individual.to_data() for e in whole.repertoire
    ]
    if not task.noisy:  # whose members would be means, if so short a run had any
        last = whole.repertoire[-1]
        replay = Evaluator(task).evaluate([last.individual], [last.seed])
        assert (replay.objectives[0], *replay.behaviors[0]) == (last.objective, *last.behavior)
    assert champion.size == whole.size


@every_task
def test_every_method_and_config_runs(name, encoding):
    task = load_task(name)
    choices = [(method, None) for method in methods_of(task)]
    for method, config in choices + [(task.method, config) for config in task.configs(encoding)]:
        assert finished(Search(*small(name, encoding, method, config))).used in (30, 64)


@every_task
def test_any_individual_has_a_mutant_and_a_cross_that_the_task_can_run(name, encoding):
    search = Search(*small(name, encoding))
    first, second, *_ = pickle.loads(pickle.dumps(list(search.engine.evolver.ask().values())))
    before = first.to_data()
    search.step()  # so that they need not be in the population any more
    mutants = [search.engine.evolver.mutant(first) for _ in range(5)]
    assert any(mutant.to_data() != before for mutant in mutants)
    children = [*mutants, search.engine.evolver.cross(first, second)]
    assert len(Evaluator(search.task).evaluate(children, range(6)).objectives) == 6
    assert first.to_data() == before
