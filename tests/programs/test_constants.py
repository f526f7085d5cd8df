"""Constants that are drawn at random and mutate."""

import json
import operator
import pickle
from pathlib import Path

import pytest

from neat_novelty import InputError, Outcome, Primitives, Task, search
from neat_novelty.programs.program import Program
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.planning import make_plan

FUNCTIONS = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
REAL = Primitives(FUNCTIONS, {"one": 1.0}, ["x"], constants=(-3, 3))


def evaluate(program):
    outputs = [max(-99, min(99, program.run(x))) for x in (-1.0, 0.0, 1.0, 2.0)]
    errors = [abs(got - (1.618 * x - 0.577)) for got, x in zip(outputs, (-1, 0, 1, 2))]
    return Outcome(outputs, -sum(errors), max(errors) < 0.01)


def test_they_are_drawn_only_when_asked_for():
    def drawn(primitives, **changes):
        search = Search(*make_plan(Task(evaluate, primitives=primitives), settings=changes))
        return [value for one in search.engine.evolver.ask().values() for value in one.constants]

    plain = Primitives(FUNCTIONS, {"one": 1.0}, ["x"])
    assert not drawn(plain)
    assert 4 < max(drawn(plain, random_constants=True)) <= 5
    assert 2 < max(drawn(REAL)) <= 3


@pytest.mark.parametrize("given", [3, (1, 1), (2, 1), (0, float("inf")), ("a", "b"), (1, 2, 3)])
def test_a_faulty_range_is_refused(given):
    with pytest.raises(InputError, match="give constants as a range"):
        Primitives(FUNCTIONS, inputs=["x"], constants=given)


def test_a_program_with_constants_runs_and_is_saved(tmp_path):
    program = Program.load(REAL, Path(__file__).parents[1] / "samples" / "program-v2.json")
    assert str(program) == "sub(mul(2.5, x), add(-1e-05, mul(one, 3.0)))"
    assert program.run(2) == 2.5 * 2 - (-1e-5 + 3)
    program.save(tmp_path / "again")
    assert json.loads((tmp_path / "again").read_text())["version"] == 2
    for again in Program.load(REAL, tmp_path / "again"), pickle.loads(pickle.dumps(program)):
        assert again.run(0.3) == program.copy().run(0.3)


@pytest.mark.parametrize("text", ["add(x, nan)", "add(x, 1e999)", "add(x, 1_0)"])
def test_only_a_finite_number_is_a_constant(text):
    with pytest.raises(InputError, match="unknown terminal"):
        Program.parse(REAL, text)


def test_programs_that_act_have_none():
    with pytest.raises(InputError, match="cannot hold random_constants"):
        make_plan("ant-santa-fe", settings={"random_constants": True})


def test_a_search_finds_constants_that_whole_numbers_cannot_make():
    task = Task(evaluate, primitives=REAL)
    found = search(task, "objective", 1).program
    assert found.run(0.0) == pytest.approx(-0.577, abs=0.01)
    assert not search(task, "objective", 1, 1500, random_constants=False).program.constants


def test_a_saved_search_goes_on_with_its_constants():
    task, plan = make_plan(
        Task(evaluate, primitives=REAL), "objective", 2, settings={"pop_size": 40}
    )
    first = Search(task, plan)
    second = Search(task, plan)
    first.step()
    second.restore(first.state())
    for _ in range(3):
        first.step()
        second.step()
    texts = [list(map(str, one.engine.evolver.ask().values())) for one in (first, second)]
    assert texts[0] == texts[1] and "." in "".join(texts[0])
