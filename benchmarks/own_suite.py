"""Small tasks as users write them, with no config of their own. `own_tasks.py` measures them.

Each is also a task for the command line: `neat-novelty run benchmarks/own_suite.py:cup`.
"""

import math
import operator
from itertools import product
from typing import Any

from neat_novelty import Outcome, Primitives, Task


def _roam(network: Any, steps: int, blocked: Any, goal: tuple[float, float]) -> Outcome:
    x = y = 0.0
    for _ in range(steps):
        right, up = network.activate([x / 10, y / 10])
        if not blocked(new_x := x + 2 * right - 1, new_y := y + 2 * up - 1):
            x, y = new_x, new_y
    miss = math.dist((x, y), goal)
    return Outcome((x, y), -miss, miss < 1)


def _cup(network: Any) -> Outcome:
    """Deceptive: the goal lies just beyond the bottom of a cup."""
    return _roam(
        network, 25, lambda x, y: -2 < y < 5 and abs(x) < 7 and (y > 3 or abs(x) > 5), (0, 9)
    )


def _ledge(network: Any) -> Outcome:
    """Deceptive: in a closed room, the goal is above a ledge whose end is far to the left."""
    return _roam(
        network, 30, lambda x, y: abs(x) > 10 or abs(y) > 10 or (2 < y < 4 and x > -4), (4, 7)
    )


def _aim(network: Any) -> Outcome:
    """Plain: give three numbers."""
    outputs = network.activate([1.0, -0.5])
    miss = math.dist(outputs, (0.2, 0.7, 0.45))
    return Outcome(outputs, -miss, miss < 0.005)


BUMP = [([x / 4], 0.15 + 0.7 * math.exp(-x * x / 4)) for x in range(-4, 5)]


def _bump(network: Any) -> Outcome:
    """Plain, and needs hidden nodes: fit a bell at nine points."""
    outputs = [network.activate(row)[0] for row, _ in BUMP]
    errors = [abs(output - wanted) for output, (_, wanted) in zip(outputs, BUMP)]
    return Outcome(outputs, -sum([error * error for error in errors]), max(errors) < 0.05)


SWITCH = [([a, b, c], b if a else c) for a, b, c in product((0.0, 1.0), repeat=3)]


def _graded(outputs: list[float], cases: list) -> Outcome:
    errors = [abs(output - wanted) for output, (_, wanted) in zip(outputs, cases)]
    return Outcome(outputs, -sum([error * error for error in errors]), max(errors) < 0.5)


def _switch(network: Any) -> Outcome:
    """Logic that needs a hidden node: the first input chooses between the other two."""
    return _graded([network.activate(row)[0] for row, _ in SWITCH], SWITCH)


ODD = [(bits, sum(bits) % 2) for bits in product((0, 1), repeat=3)]


def _toggle(network: Any) -> Outcome:
    """Recurrent: given three bits in turn and a pause, say whether an odd number were set."""
    outputs = []
    for bits, _ in ODD:
        network.reset()
        for bit in bits:
            network.activate([bit])
        outputs.append(network.activate([0])[0])
    return _graded(outputs, ODD)


DISC = [
    ([x / 3, y / 2], float(x * x / 9 + y * y / 4 < 0.6)) for x in range(-3, 4) for y in range(-2, 3)
]


def _disc(network: Any) -> Outcome:
    """Classification: which of 35 points lie in a disc. The behaviour is all 35 answers."""
    return _graded([network.activate(row)[0] for row, _ in DISC], DISC)


def _idle(network: Any, numbers: int = 2) -> Outcome:
    """Never solved and nearly free, so that it shows what the search itself costs."""
    a, b = network.activate([0.5, -1.0])
    behavior = (a, b) if numbers == 2 else [math.cos(n * a + b) for n in range(numbers)]
    return Outcome(behavior, -abs(a - b - 0.1))


cup, ledge = Task(_cup, 2, 2), Task(_ledge, 2, 2)
aim, bump, switch, disc = (
    Task(_aim, 2, 3),
    Task(_bump, 1, 1),
    Task(_switch, 3, 1),
    Task(_disc, 2, 1),
)
toggle = Task(_toggle, 1, 1, recurrent=True)
idle, idle30 = Task(_idle, 2, 2), Task(lambda network: _idle(network, 30), 2, 2)

GATES = {"and": operator.and_, "or": operator.or_, "nand": lambda x, y: 1 - x * y}
EQUAL = [(bits, int(bits[:2] == bits[2:])) for bits in product((0, 1), repeat=4)]


def _circuit(program: Any) -> Outcome:
    """A circuit that says whether two numbers of two bits are equal."""
    return _graded([program.run(*bits) for bits, _ in EQUAL], EQUAL)


ARITHMETIC = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
ARITHMETIC |= {"div": lambda x, y: x / y if abs(y) > 1e-6 else 1.0}
XS = [x / 6 for x in range(-6, 7)]


def _fit(program: Any, wanted: list[float]) -> Outcome:
    outputs = [max(-20.0, min(20.0, program.run(x))) for x in XS]
    errors = [abs(output - y) for output, y in zip(outputs, wanted)]
    return Outcome(outputs, -sum(errors), max(errors) < 0.01)


QUINTIC, LAW = [x**5 - 2 * x**3 + x for x in XS], [4.905 * x * x - 1.27 for x in XS]
FORMULAS = ARITHMETIC, {"one": 1.0}, ["x"]
circuit = Task(_circuit, primitives=Primitives(GATES, inputs=["a", "b", "c", "d"]))
quintic = Task(lambda program: _fit(program, QUINTIC), primitives=Primitives(*FORMULAS))
law = Task(lambda program: _fit(program, LAW), primitives=Primitives(*FORMULAS, constants=(-5, 5)))

SOLVABLE = "cup ledge aim bump switch toggle disc circuit quintic law".split()  # noqa: SIM905
ALL = [*SOLVABLE, "idle", "idle30"]
