"""A network on XOR's cases, or a script's own: its outputs, its error and what counts as solved."""

import math
from collections.abc import Iterable, Sequence

from neat_novelty.lab.cases import XOR, Cases
from neat_novelty.networks.network import Network

INPUTS, TARGETS = XOR.inputs, XOR.targets
SOLVED_BELOW = 0.04
GENERATIONS = 150  # the default budget

_RUNAWAY = 1e9
_MOST_STEPS = 50


def outputs(network: Network, inputs: Iterable[Sequence[float]] = INPUTS) -> list[float]:
    """The network's output for each case: its behaviour, which for XOR is a point in 4-d."""
    return [_output(network, case) for case in inputs]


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


def _output(network: Network, inputs: Sequence[float]) -> float:
    steps = 1
    if network.topology.kind != "feed-forward":
        # With a memory of the cases before, a network could recite 0, 1, 1, 0 whatever its inputs.
        network.reset()
        steps = min(network.size["hidden"] + 1, _MOST_STEPS)  # time for a signal to cross it
    try:
        for _ in range(steps):
            (output,) = network.activate(inputs)
    except OverflowError:
        return _RUNAWAY
    # Unbounded activations, such as cube, can give infinity or NaN, which have no distance.
    return float(output) if abs(output) < _RUNAWAY else _RUNAWAY
