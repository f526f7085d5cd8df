"""The XOR problem: its four cases, a network's error on them, and what counts as solved."""

import math
from collections.abc import Sequence

from neat_novelty.networks.network import Network

INPUTS = ((0, 0), (0, 1), (1, 0), (1, 1))
TARGETS = (0, 1, 1, 0)
SOLVED_BELOW = 0.04
GENERATIONS = 150  # the default budget

_RUNAWAY = 1e9
_MOST_STEPS = 50


def outputs(network: Network) -> list[float]:
    """The network's output for each of the four inputs: its behaviour, a point in 4-d."""
    return [_output(network, inputs) for inputs in INPUTS]


def error(outputs: Sequence[float]) -> float:
    """The sum of the squared differences from the targets."""
    return math.fsum((output - target) ** 2 for output, target in zip(outputs, TARGETS))


def objective(error: float) -> float:
    """1 less the root of the mean squared error: 1 is perfect, and above 0.9 is solved."""
    return 1 - math.sqrt(error / len(TARGETS))


def is_solved(error: float) -> bool:
    return error < SOLVED_BELOW


def truth_table(network: Network) -> str:
    """Each input with its target and the network's output, then the error and the verdict."""
    found = outputs(network)
    lines = ["Input  Target  Output"]
    for (a, b), target, output in zip(INPUTS, TARGETS, found):
        lines.append(f" {a} {b}     {target}    {output:7.4f}")
    total = error(found)
    verdict = "solves XOR" if is_solved(total) else "does not solve XOR"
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
