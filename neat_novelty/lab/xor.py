"""A network on XOR's cases, or a script's own: its outputs, its error and what counts as solved."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from neat_novelty.base.files import write_json
from neat_novelty.errors import InputError
from neat_novelty.networks.chromosome import VERSION
from neat_novelty.networks.network import Network

SOLVED_BELOW = 0.04
GENERATIONS = 150  # the default budget
CASES_COMMENT = "# cases:"  # starts the line of an archive that records them
_LARGEST = 1e9
_MOST_STEPS = 50
_GATES = {"0110": "XOR", "1001": "XNOR", "0001": "AND", "0111": "OR", "1110": "NAND", "1000": "NOR"}


@dataclass(frozen=True)
class Cases:
    inputs: tuple[tuple[float, ...], ...]
    targets: tuple[float, ...]

    @classmethod
    def checked(cls, inputs: Iterable[Sequence[float]], targets: Iterable[float]) -> "Cases":
        """Those of a script's INPUTS and TARGETS."""
        try:
            cases = cls(tuple(map(_numbers, inputs)), _numbers(targets))
        except (TypeError, OverflowError):
            raise InputError(
                "INPUTS must hold a tuple of numbers for each case, and TARGETS one number for "
                "each, as in [(0, 0), (0, 1)] and [0, 1]. No number may be beyond a billion."
            ) from None
        if len(cases.inputs) != len(cases.targets):
            raise InputError(
                f"INPUTS has {len(cases.inputs)} cases, but TARGETS has {len(cases.targets)}. "
                "Give one target for each case."
            )
        if len(set(map(len, cases.inputs))) != 1 or not cases.width:
            raise InputError("INPUTS must hold one or more cases, all of one length above 0.")
        return cases

    @property
    def width(self) -> int:
        """The number of inputs in a case."""
        return len(self.inputs[0])

    @property
    def name(self) -> str:
        """What the truth table is called, if it is a well-known one."""
        table = sorted(set(zip(self.inputs, self.targets)))
        bits = {*self.targets, *(value for case in self.inputs for value in case)} <= {0, 1}
        if bits and len(table) == len(set(self.inputs)) == 2**self.width:
            if self.width == 2:
                return _GATES.get("".join(str(int(target)) for _, target in table), "these cases")
            if all(sum(case) % 2 == target for case, target in table):
                return f"{self.width}-bit parity"
        return "these cases"

    def save_with(self, network: Network, path: str | Path) -> None:
        """Write a chromosome file that records these cases."""
        write_json(path, "chromosome", VERSION, network.to_data() | {"cases": vars(self)})

    def note_in(self, archive: Path) -> None:
        """Put these above a saved archive's points. XOR's stays bare, as the handout has it."""
        if self != XOR:
            comment = f"{CASES_COMMENT} {json.dumps(vars(self))}\n"
            archive.write_bytes(comment.encode() + archive.read_bytes())


def _numbers(values: Iterable[float]) -> tuple[float, ...]:
    values = tuple(values)
    if not all(math.fabs(value) <= _LARGEST for value in values):
        raise OverflowError
    return tuple(map(float, values))


XOR = Cases(((0, 0), (0, 1), (1, 0), (1, 1)), (0, 1, 1, 0))
INPUTS, TARGETS = XOR.inputs, XOR.targets


class LabNetwork(Network):
    """A network with one output, which answers each case afresh and with a finite number."""

    @classmethod
    def from_genome(cls, genome: Any, config: Any, ctrnn: bool | None = False) -> "LabNetwork":
        """Make a genome's network. The lab's cases have no time in them, so it is no CTRNN."""
        return super().from_genome(genome, config, ctrnn)

    def activate(self, inputs: Sequence[float] | np.ndarray) -> list[float]:
        steps = 1
        if self.topology.kind != "feed-forward":
            # With a memory of earlier cases, it could recite 0, 1, 1, 0 whatever its inputs.
            self.reset()
            steps = min(self.size["hidden"] + 1, _MOST_STEPS)  # time for a signal to cross it
        try:
            for _ in range(steps):
                (output,) = super().activate(inputs)
        except OverflowError:
            return [_LARGEST]
        # Unbounded activations, such as cube, can give infinity or NaN, which have no distance.
        return [float(output) if abs(output) < _LARGEST else _LARGEST]


def outputs(network: Network, inputs: Iterable[Sequence[float]] = INPUTS) -> list[float]:
    """The network's output for each case: its behaviour, which for XOR is a point in 4-d."""
    network = LabNetwork(network.topology, network.values)
    return [network.activate(case)[0] for case in inputs]


def error(outputs: Sequence[float], targets: Sequence[float] = TARGETS) -> float:
    """The sum of the squared differences from the targets."""
    return math.fsum((output - target) ** 2 for output, target in zip(outputs, targets))


def error_on(network: Network, cases: Cases) -> float:
    return error(outputs(network, cases.inputs), cases.targets)


def objective(error: float) -> float:
    """1 less the root of the mean squared error: 1 is perfect, and above 0.9 is solved."""
    return 1 - math.sqrt(error / len(TARGETS))


def is_solved(error: float) -> bool:
    return error < SOLVED_BELOW


def truth_table(network: Network, cases: Cases = XOR) -> str:
    """Each input with its target and the network's output, then the error and the verdict."""
    found = outputs(network, cases.inputs)
    labels = ["".join(f" {value:g}" for value in case) for case in cases.inputs]
    width = max(len("Input"), *map(len, labels))
    lines = [f"{'Input':{width}}  Target  Output"]
    for label, target, output in zip(labels, cases.targets, found):
        lines.append(f"{label:{width}}  {target:^6g} {output:7.4f}")
    total = error(found, cases.targets)
    verdict = f"{'solves' if is_solved(total) else 'does not solve'} {cases.name}"
    lines.append(f"Error {total:.4f} (a solution's is below {SOLVED_BELOW}): {verdict}")
    return "\n".join(lines)
