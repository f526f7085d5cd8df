import json
import operator
import random
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neat_novelty import InputError, Outcome, Primitives, Task, search
from neat_novelty.evolvers import PopulationDied
from neat_novelty.programs.program import MAX_DEPTH, Program
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.planning import make_plan
from neat_novelty.runner.storage.checkpoint import read_checkpoint, write_checkpoint
from neat_novelty.scoring.methods import METHODS
from neat_novelty.tasks import load_task

DOCS = Path(__file__).parents[2] / "docs" / "tutorials" / "own-programs.md"


def start(task="ant-santa-fe", method="novelty", seed=1, **changes):
    changes = {"pop_size": 40, "elite_share": 0.1} | changes
    return Search(*make_plan(task, method, seed, 400, keep_going=True, settings=changes))


def texts(evolver):
    return {key: str(program) for key, program in evolver.ask().items()}


def finish(run):
    while not run.done:
        run.step()
    return texts(run.engine.evolver), run.result().behaviors.tolist(), str(run.result().champion)


def sizes(evolver):
    return np.array([program.size["nodes"] for program in evolver.ask().values()], float)


@pytest.mark.parametrize("method", [method.name for method in METHODS])
def test_a_restored_search_goes_on_exactly(method, tmp_path):
    first, second = start(method=method), start(method=method)
    for _ in range(3):
        first.step()
    write_checkpoint(tmp_path / "state.npz", first.state())
    second.restore(read_checkpoint(tmp_path / "state.npz"))
    assert finish(second) == finish(start(method=method))


def test_the_global_generator_is_neither_used_nor_changed():
    random.seed(5)
    before, first = random.getstate(), finish(start())
    assert random.getstate() == before
    random.seed(6)
    assert finish(start()) == first != finish(start(seed=2))


def test_searches_in_threads_do_not_disturb_each_other():
    def run(seed):
        return finish(start(seed=seed, pop_size=200))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(8))) == list(map(run, range(8)))


@settings(max_examples=20)
@given(st.integers(0, 999), st.integers(12, 40), st.sampled_from([0, 0.5, 1]))
def test_programs_stay_whole_and_within_the_size_limit(seed, limit, crossover):
    evolver = start(seed=seed, max_nodes=limit, crossover_prob=crossover).engine.evolver
    for _ in range(5):
        evolver.tell(sizes(evolver))
        assert len(evolver.ask()) == 40
        assert sizes(evolver).max() <= limit
    for program in evolver.ask().values():
        assert Program.parse(program.primitives, str(program)).code == program.code


def test_no_program_grows_too_deep_to_load():
    chain = Primitives({"neg": operator.neg}, inputs=["x"])
    task = Task(lambda program: Outcome(0, 0), primitives=chain)
    evolver = start(task, max_nodes=1000, crossover_prob=1).engine.evolver
    for _ in range(30):
        evolver.tell(sizes(evolver))
    assert sizes(evolver).max() == MAX_DEPTH + 1


def test_selection_follows_fitness_of_either_sign():
    growing, shrinking = start().engine.evolver, start().engine.evolver
    for _ in range(5):
        growing.tell(sizes(growing))
        shrinking.tell(-sizes(shrinking))
    assert sizes(growing).mean() > 3 * sizes(shrinking).mean()


def test_elites_keep_their_keys_and_children_are_new():
    evolver = start().engine.evolver
    before = texts(evolver)
    evolver.tell(np.arange(40.0) % 10)
    after = texts(evolver)
    assert set(before) & set(after) == {9, 19, 29, 39}
    assert set(before.values()) & set(after.values()) == {before[key] for key in (9, 19, 29, 39)}
    assert len(set(after.values())) == 40


def test_minus_infinity_bars_breeding():
    evolver = start(crossover_prob=1, init_min_depth=0).engine.evolver
    key, leaf = next((key, text) for key, text in texts(evolver).items() if "(" not in text)
    evolver.tell(np.where(np.arange(40) == key, -5.0, -np.inf))
    assert set(texts(evolver).values()) == {leaf}
    with pytest.raises(PopulationDied):
        evolver.tell(np.full(40, -np.inf))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"elite_share": 1}, "from 0 to 0.95"),
        ({"init_min_depth": 9}, "above init_max_depth"),
        ({"max_nodes": 3}, "raise max_nodes"),
        ({"mutation_max_depth": 16}, "Lower mutation_max_depth"),
    ],
)
def test_settings_that_cannot_work_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        start(**changes)


def test_a_checkpoint_does_not_fit_other_primitives():
    with pytest.raises(InputError, match="made of Left, Right, Move, IfFoodAhead"):
        start("grid-maze").engine.evolver.restore(start().engine.evolver.state())


def test_workers_change_nothing_even_with_lambdas():
    primitives = Primitives({"mix": lambda a, b: (2 * a + b) % 101}, {"one": 1, "ten": 10})
    task = Task(lambda program: Outcome(program.run(), program.run()), primitives=primitives)
    alone, shared = (search(task, seed=1, evaluations=300, workers=n, pop_size=100) for n in (1, 2))
    assert alone.behaviors.tolist() == shared.behaviors.tolist()
    assert str(alone.champion) == str(shared.champion)


def test_the_documented_tasks_run_as_written(cli):
    own = DOCS.read_text(encoding="utf-8")
    files = re.findall(r"Save this as `(\S+)`.*?```python\n(.*?)```", own, re.DOTALL)
    for name, code in files:
        Path(name).write_text(code)
    commands = re.findall(r"^python -m neat_novelty (.*)", own, re.MULTILINE)
    assert (len(files), len(commands)) == (3, 4)
    for command in commands:
        status, printed, _ = cli(*shlex.split(command), "--json")
        assert status == 0
        assert json.loads(printed)["solved"]
    circuit = Program.load(load_task("logic.py:task").primitives, "logic/champion.json")
    assert [circuit.run(*case) for case in product([0, 1], repeat=3)] == [0, 0, 0, 1, 0, 1, 1, 0]
