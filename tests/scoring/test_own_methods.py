"""Methods of a user's own: functions, scorers and files."""

import json
import random
from collections import Counter, deque
from pathlib import Path

import numpy as np
import pytest

from neat_novelty import InputError, Outcome, Scorer, Task, TaskError, compare, search
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.planning import make_plan
from neat_novelty.runner.storage import folder as runs


def evaluate(network):
    x, y = network.activate([1.0, 0.5])
    return Outcome((x, y), -abs(x - 0.3) - abs(y - 0.6))


TASK = Task(evaluate, 2, 2)
SMALL = {"seed": 1, "evaluations": 100, "pop_size": 20}


class Rare(Scorer):
    def __init__(self, seed):
        self.visits = Counter()
        self.recent = deque(maxlen=2)
        self.rng = np.random.default_rng(seed)
        self.random = random.Random(seed)

    def fitness(self, outcomes, new):
        cells = [tuple(row) for row in outcomes.behaviors.round(1).tolist()]
        self.visits.update(cells)
        self.recent.append(self.random.random())
        noise = self.rng.random(len(cells)) * sum(self.recent)
        return noise - [self.visits[cell] for cell in cells]


def test_a_function_that_returns_the_objectives_is_the_objective_method():
    own = search(TASK, lambda outcomes: outcomes.objectives, **SMALL)
    assert np.array_equal(own.behaviors, search(TASK, "objective", **SMALL).behaviors)
    assert not np.array_equal(own.behaviors, search(TASK, "random", **SMALL).behaviors)


def test_a_scorer_with_no_state_method_resumes_exactly():
    task, plan = make_plan(TASK, Rare, 1, 100, settings={"pop_size": 20})
    first = Search(task, plan)
    for _ in range(3):
        first.step()
    Path("run").mkdir()
    runs.start_run(Path("run"), plan)
    runs.save_state(Path("run"), plan, first.state())
    resumed = runs.load_search(Path("run"), *runs.open_run(Path("run"), TASK, Rare))
    while not resumed.done:
        resumed.step()
    assert np.array_equal(resumed.result().behaviors, search(TASK, Rare, **SMALL).behaviors)


def test_the_runs_of_a_comparison_do_not_share_a_scorer():
    small = {"evaluations": 100, "pop_size": 20}
    second = compare(TASK, [Rare(0), "random"], runs=2, **small).results["Rare"][1]
    assert np.array_equal(second.behaviors, search(TASK, Rare(0), 2, **small).behaviors)


@pytest.mark.parametrize("bad", [lambda o: None, lambda o: [1], lambda o: o.objectives * np.nan])
def test_a_bad_fitness_is_refused_at_the_users_line(bad):
    with pytest.raises(TaskError, match=r"test_own_methods.py, line \d+: a scorer must return"):
        search(TASK, bad, **SMALL)
    with pytest.raises(InputError, match="a method is a name"):
        search(TASK, 3)


def test_a_method_in_a_file_must_be_given_again(cli, refused):
    Path("Far.py").write_text("def far(outcomes):\n    return outcomes.behaviors[:, 0]\n")
    small = "--evaluations", 30, "--set", "pop_size=10", "--json"
    printed = cli("compare", "pole", "--methods", "Far.py:far,random", "--runs", 1, *small)[1]
    folder = json.loads(printed.splitlines()[0])["folder"]
    assert "--method FILE.py:NAME" in refused("resume", folder)
    assert cli("resume", folder, "--method", "Far.py:far")[0] == 0
    assert cli("resume", "runs/compare-pole", "--method", "Far.py:far")[0] == 0
