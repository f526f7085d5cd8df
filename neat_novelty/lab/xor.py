"""Testing a network on XOR's cases, or a script's own: its outputs, its error and the verdict."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from neat_novelty.base.files import write_json
from neat_novelty.errors import InputError
from neat_novelty.networks.network import Network
from neat_novelty.networks.topology import CHROMOSOME_VERSION

SOLVED_BELOW = 0.04  # a network is a solution if its error is below this
GENERATIONS = 150  # the default limit on a run's generations
CASES_COMMENT = "# cases:"  # starts the line where an archive records its cases
_LARGEST = 1e9  # no input, target or output may be larger than this
_MOST_STEPS = 50  # a recurrent network takes at most this many steps for one case
# Logic gates, by their targets for the inputs 00, 01, 10 and 11.
_GATES = {"0110": "XOR", "1001": "XNOR", "0001": "AND", "0111": "OR", "1110": "NAND", "1000": "NOR"}


@dataclass(frozen=True)
class Cases:
    """Cases are the inputs that a network is tested on, and the target output for each."""

    # Chromosome files and archives store these two fields under their names.
    inputs: tuple[tuple[float, ...], ...]
    targets: tuple[float, ...]

    @classmethod
    def from_lists(cls, inputs: Iterable[Sequence[float]], targets: Iterable[float]) -> "Cases":
        """Make Cases from a script's INPUTS and TARGETS, or raise InputError if they are unfit."""
        try:
            cases = cls(inputs=tuple(map(_to_floats, inputs)), targets=_to_floats(targets))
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
        widths = {len(case) for case in cases.inputs}
        if len(widths) != 1 or 0 in widths:
            raise InputError("INPUTS must hold one or more cases, all of one length above 0.")
        return cases

    @property
    def width(self) -> int:
        """Return the number of inputs in a case."""
        return len(self.inputs[0])

    @property
    def name(self) -> str:
        """Return the name of a well-known truth table, such as "XOR", or else "these cases"."""
        table = sorted(set(zip(self.inputs, self.targets)))  # the distinct (case, target) pairs
        all_numbers = set(chain(self.targets, *self.inputs))
        is_binary = all_numbers.issubset({0, 1})
        # A whole truth table has every possible input, with a single target for each.
        is_whole = len(table) == len(set(self.inputs)) == 2**self.width
        if is_binary and is_whole:
            if self.width == 2:
                digits = "".join(str(int(target)) for _, target in table)  # "0110" for XOR
                return _GATES.get(digits, "these cases")
            if all(sum(case) % 2 == target for case, target in table):
                return f"{self.width}-bit parity"
        return "these cases"

    def save_chromosome(self, network: Network, path: str | Path) -> None:
        """Write a chromosome file that holds the network and these cases."""
        content = network.to_data() | {"cases": asdict(self)}
        write_json(path, "chromosome", CHROMOSOME_VERSION, content)

    def prepend_to_archive(self, archive: Path) -> None:
        """Write these cases above an archive's points, unless they are XOR's own cases."""
        if self != XOR:
            comment = f"{CASES_COMMENT} {json.dumps(asdict(self))}\n"
            archive.write_bytes(comment.encode() + archive.read_bytes())


def _to_floats(values: Iterable[float]) -> tuple[float, ...]:
    """Convert numbers to floats. Text raises TypeError, and NaN or a huge number OverflowError."""
    values = tuple(values)
    if not all(math.fabs(value) <= _LARGEST for value in values):
        raise OverflowError
    return tuple(map(float, values))


XOR = Cases(((0, 0), (0, 1), (1, 0), (1, 1)), (0, 1, 1, 0))
INPUTS = XOR.inputs
TARGETS = XOR.targets


class LabNetwork(Network):
    """A LabNetwork has one output, and answers each case afresh and with a finite number."""

    @classmethod
    def from_genome(cls, genome: Any, config: Any, ctrnn: bool | None = False) -> "LabNetwork":
        """Make a genome's network. By default it is not a continuous-time network (a CTRNN)."""
        return super().from_genome(genome, config, ctrnn)

    def activate(self, inputs: Sequence[float] | np.ndarray) -> list[float]:
        """Return the network's output for one case, as a list of one finite number."""
        steps = 1
        if self.topology.kind != "feed-forward":
            # A network that remembered earlier cases could recite 0, 1, 1, 0 whatever its inputs.
            self.reset()
            # A signal crosses one link in a step, and may pass through every hidden node.
            steps = min(self.size["hidden"] + 1, _MOST_STEPS)
        try:
            for _ in range(steps):
                (output,) = super().activate(inputs)
        except OverflowError:
            return [_LARGEST]
        # An unbounded activation, such as cube, can give infinity or NaN. Both fail this test and
        # are replaced, because novelty search needs finite distances between outputs.
        return [float(output) if abs(output) < _LARGEST else _LARGEST]


def outputs(network: Network, inputs: Iterable[Sequence[float]] = INPUTS) -> list[float]:
    """Return the network's output for each case. This list is the network's behaviour."""
    network = LabNetwork(network.topology, network.values)  # so that it answers each case afresh
    return [network.activate(case)[0] for case in inputs]


def error(outputs: Sequence[float], targets: Sequence[float] = TARGETS) -> float:
    """Return the sum of the squared differences from the targets."""
    return math.fsum((output - target) ** 2 for output, target in zip(outputs, targets))


def error_on(network: Network, cases: Cases) -> float:
    """Run the network on the cases, and return its error."""
    return error(outputs(network, cases.inputs), cases.targets)


def objective(error: float) -> float:
    """Return 1 minus the root mean square error on XOR: 1 is perfect, and above 0.9 is solved."""
    return 1 - math.sqrt(error / len(TARGETS))


def is_solved(error: float) -> bool:
    return error < SOLVED_BELOW


def truth_table(network: Network, cases: Cases = XOR) -> str:
    """Return a table of each case's inputs, target and output, then the error and the verdict."""
    behavior = outputs(network, cases.inputs)
    labels = [_format_inputs(case) for case in cases.inputs]
    width = max(len(label) for label in ["Input", *labels])
    lines = [f"{'Input':{width}}  Target  Output"]
    for label, target, output in zip(labels, cases.targets, behavior):
        lines.append(f"{label:{width}}  {target:^6g} {output:7.4f}")
    total = error(behavior, cases.targets)
    verdict = "solves" if is_solved(total) else "does not solve"
    lines.append(
        f"Error {total:.4f} (a solution's is below {SOLVED_BELOW}): {verdict} {cases.name}"
    )
    return "\n".join(lines)


def _format_inputs(case: Sequence[float]) -> str:
    return "".join(f" {value:g}" for value in case)
