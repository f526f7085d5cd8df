"""`Task(measure=...)`: figures of the user's own for a champion."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

from neat_novelty import InputError, Outcome, Task, TaskError, search

TASK = """
from neat_novelty import Outcome, Task
def held_out(vector, target):
    return {"test_error": abs(vector[0] - target)}
task = Task(lambda v, target=0.25: Outcome(v, -abs(v[0] - target)), parameters=1, measure=held_out)
"""


def aim(vector):
    return Outcome(vector, -abs(vector[0] - 0.3) + random.gauss(0, 0.01))


def test_it_is_given_the_final_champion_once_and_never_steers():
    seen = []

    def measure(champion):
        seen.append(champion.copy())
        champion[:] = 9
        return {"twice": np.float32(2) * seen[0][0], "draw": random.random()}

    def run(**options):
        return search(Task(aim, parameters=1, **options), seed=1, evaluations=900, pop_size=20)

    measured, plain = run(measure=measure), run()
    assert measured.history == plain.history and seen == [plain.champion] == [measured.champion]
    assert measured.figures["twice"] == 2 * plain.champion[0]
    assert run(measure=measure).figures["draw"] == measured.figures["draw"]


def test_it_gets_the_settings_and_reaches_what_is_printed_and_stored(cli):
    Path("own.py").write_text(TASK)
    printed = cli("run", "own.py", "--evaluations", 300, "--set", "target=0.5", "--out", "run")[1]
    stored = json.loads(Path("run/result.json").read_text())
    assert stored["test_error"] == -stored["objective"]
    assert f"test_error {stored['test_error']:.6g}" in printed


@pytest.mark.parametrize(
    ("measure", "cause"),
    [
        (lambda _: 0.9, "must return a dict"),
        (lambda _: {"accuracy": float("nan")}, "one finite number for 'accuracy'"),
        (lambda _: {"accuracy": [1, 2]}, "one finite number for 'accuracy'"),
        (lambda _: {1: 1}, "name each figure"),
        (lambda _: {"objective": 1}, "another name"),
        (lambda _: {"parameters": 1}, "another name"),
        (lambda _: 1 / 0, r"line \d+: the task's measure raised ZeroDivisionError"),
    ],
)
def test_a_faulty_one_is_named_and_the_search_is_not_lost(measure, cause):
    with pytest.raises(TaskError, match=cause) as error:
        search(Task(aim, parameters=1, measure=measure), seed=1, evaluations=300)
    assert error.value.result.used == 300


def test_a_mended_one_is_resumed(cli, refused):
    Path("own.py").write_text(TASK.replace("abs(vector", "abz(vector"))
    assert "resume run" in refused("run", "own.py", "--evaluations", 600, "--out", "run")
    Path("own.py").write_text(TASK)
    assert "test_error" in cli("resume", "run", "--task", "own.py")[1]


def test_it_must_be_a_function():
    with pytest.raises(InputError, match="measure must be a function"):
        Task(aim, parameters=1, measure={"accuracy": 1})
