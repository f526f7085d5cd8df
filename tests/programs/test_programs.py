import json
import operator
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neat_novelty import InputError, Primitives
from neat_novelty.plots import new_figure
from neat_novelty.programs.program import MAX_DEPTH, Program
from neat_novelty.tasks import load_task
from neat_novelty.tasks.ant import PRIMITIVES as ANT

ARITHMETIC = Primitives(
    functions={"-": operator.sub, "neg": np.negative, "max": (max, 3)},
    terminals={"two": 2},
    inputs=["x", "y"],
)


def call(name, function, *children):
    """Return the text and the value of a call, given the text and the value of each child."""
    texts, values = zip(*children)
    return f"{name}({', '.join(texts)})", function(*values)


def calls_on(subtrees):
    """Return a strategy for a call of any of ARITHMETIC's functions on such subtrees."""
    return st.one_of(
        st.builds(partial(call, "neg", operator.neg), subtrees),
        st.builds(partial(call, "-", operator.sub), subtrees, subtrees),
        st.builds(partial(call, "max", max), subtrees, subtrees, subtrees),
    )


# Pairs of a program's text and its value at x = 7, y = -3.
SUMS = st.recursive(st.sampled_from([("x", 7), ("y", -3), ("two", 2)]), calls_on, max_leaves=30)


def nested(depth):
    return "Prog2(Move, " * depth + "Left" + ")" * depth


def write_program(text):
    data = {"format": "neat-novelty program", "version": 1, "program": text}
    Path("p.json").write_text(json.dumps(data))
    return "p.json"


@given(SUMS)
def test_a_program_has_its_value_and_survives_being_printed(pair):
    text, value = pair
    program = Program.parse(ARITHMETIC, text)
    assert program.run(7, -3) == value
    assert str(program) == text
    assert Program.parse(ARITHMETIC, program.describe()).code == program.code


def test_actions_run_only_the_branches_that_are_called():
    primitives = Primitives(
        functions={"twice_then_skip": lambda log, a, b: (a(), a())},
        terminals={"a": lambda log: log.append("a"), "b": lambda log: log.append("b")},
        actions=True,
    )
    log = []
    Program.parse(primitives, "twice_then_skip(twice_then_skip(b, a), a)").run(log)
    assert log == ["b"] * 4


def test_the_stored_sample_opens_and_saves_the_same():
    sample = Path(__file__).parents[1] / "samples" / "program-v1.json"
    program = Program.load(ANT, sample)
    assert program.size == {"nodes": 18}
    assert load_task("ant-santa-fe").evaluate_population([program], [0])[0].solved
    program.save("again.json")
    assert Path("again.json").read_text() == sample.read_text()
    assert program.describe().splitlines()[:4] == [
        "IfFoodAhead(",
        "  Move,",
        "  Prog3(",
        "    Left,",
    ]


def test_the_deepest_program_allowed_runs_prints_and_draws():
    class Counter:
        moves = 0

        def move(self):
            self.moves += 1

        left = move

    program = Program.load(ANT, write_program(nested(MAX_DEPTH)))
    counter = Counter()
    program.run(counter)
    assert counter.moves == MAX_DEPTH + 1
    assert program.describe().count("Move") == MAX_DEPTH
    axes = new_figure(4, 4).subplots()
    program.draw(axes)
    assert len(axes.texts) == 2 * MAX_DEPTH + 1


@pytest.mark.parametrize("depth", [MAX_DEPTH + 1, 500_000])
def test_a_very_deep_program_is_refused(depth):
    with pytest.raises(InputError, match=r"p\.json: .*deeper than the limit"):
        Program.load(ANT, write_program(nested(depth)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the text ends"),
        ("Prog2(Move", r"expected ',' in Prog2\(_, _\), but the text ends"),
        ("Prog2(Move, Left, Left)", r"expected '\)'"),
        ("Prog2", r"expected '\('"),
        ("Move Move", "follows the program's end"),
        ("Mov", "Did you mean 'Move'"),
        ("open('made', 'w')", "unknown terminal or function 'open'"),
        (["Move"], "damaged"),
    ],
)
def test_a_bad_program_is_refused(text, message):
    with pytest.raises(InputError, match=rf"p\.json: .*{message}"):
        Program.load(ANT, write_program(text))
    assert not Path("made").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"functions": [abs]}, "as a dict"),
        ({"functions": {}}, "needs a function"),
        ({"inputs": []}, "needs a function"),
        ({"inputs": "xy"}, "list of names"),
        ({"functions": {"max": max}}, "Say how many"),
        ({"functions": {"f": 3}}, "no function"),
        ({"functions": {"x": abs}}, "used twice"),
        ({"functions": {"a b": abs}}, "no space"),
        ({"terminals": {"go": print}}, "add actions=True"),
        ({"actions": True}, "one input is the world"),
        ({"terminals": {"go": 1}, "inputs": [], "actions": True}, "must be a function"),
        ({"terminals": {f"c{n}": n for n in range(255)}}, "limit of 256"),
    ],
)
def test_bad_primitives_are_explained(arguments, message):
    with pytest.raises(InputError, match=message):
        Primitives(**{"functions": {"abs": abs}, "inputs": ["x"]} | arguments)


def test_run_says_which_inputs_it_needs():
    with pytest.raises(InputError, match=r"program\.run\(x, y\)"):
        Program.parse(ARITHMETIC, "x").run(1)
