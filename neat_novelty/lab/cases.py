"""Loading a chromosome file together with the cases that it records."""

from pathlib import Path

from neat_novelty.base.stored import reading
from neat_novelty.errors import InputError, require_neat
from neat_novelty.lab.xor import XOR, Cases, LabNetwork
from neat_novelty.networks.loading import read_chromosome


def load_with_cases(path: str | Path) -> tuple[LabNetwork, Cases]:
    """A chromosome's network and the cases that it records, which are XOR's if it records none."""
    require_neat()
    network, stored = LabNetwork.load(path), read_chromosome(path).get("cases")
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
