"""The cases that a script evolves a network for, and chromosome files that record them."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from neat_novelty.base.files import reading
from neat_novelty.errors import InputError
from neat_novelty.networks.chromosome import read_chromosome, save_chromosome
from neat_novelty.networks.network import Network

CASES_COMMENT = "# cases:"  # starts the line of an archive that records them
_LARGEST = 1e9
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


def _numbers(values: Iterable[float]) -> tuple[float, ...]:
    values = tuple(values)
    if not all(math.fabs(value) <= _LARGEST for value in values):
        raise OverflowError
    return tuple(map(float, values))


XOR = Cases(((0, 0), (0, 1), (1, 0), (1, 1)), (0, 1, 1, 0))


def save_with_cases(network: Network, cases: Cases, path: str | Path) -> None:
    save_chromosome(network.to_data() | {"cases": vars(cases)}, path)


def note_cases(cases: Cases, archive: Path) -> None:
    """Put the cases above a saved archive's points. XOR's stays bare, as the handout has it."""
    if cases != XOR:
        comment = f"{CASES_COMMENT} {json.dumps(vars(cases))}\n"
        archive.write_bytes(comment.encode() + archive.read_bytes())


def load_with_cases(path: str | Path) -> tuple[Network, Cases]:
    """A chromosome's network and the cases that it records, which are XOR's if it records none."""
    network, stored = Network.load(path), read_chromosome(path).get("cases")
    with reading(path):
        try:
            cases = XOR if stored is None else Cases.checked(stored["inputs"], stored["targets"])
        except InputError:
            raise ValueError("its cases are not rows of numbers with a target each") from None
    shape = network.topology
    if (shape.inputs, shape.outputs) != (cases.width, 1):
        raise InputError(
            f"{path}: {'XOR' if stored is None else 'each of its cases'} has {cases.width} inputs "
            f"and 1 output, but this network has {shape.inputs} and {shape.outputs}. "
            "Give a file saved by neatXOR.py or noveltyXOR.py."
        )
    return network, cases
