"""Loading a chromosome file together with the cases that it records."""

from pathlib import Path

from neat_novelty.base.stored import report_damage
from neat_novelty.errors import InputError, require_neat
from neat_novelty.lab.xor import XOR, Cases, LabNetwork
from neat_novelty.networks.loading import read_chromosome


def load_with_cases(path: str | Path) -> tuple[LabNetwork, Cases]:
    """Return a file's network and its cases. A file that records no cases gets XOR's cases."""
    require_neat()
    network = LabNetwork.load(path)
    stored_cases = read_chromosome(path).get("cases")
    if stored_cases is None:
        cases = XOR
        subject = "XOR"  # what the error message below calls the cases
    else:
        subject = "each of its cases"
        with report_damage(path):  # this reports a ValueError as damage to the file
            try:
                cases = Cases.from_lists(stored_cases["inputs"], stored_cases["targets"])
            except InputError:
                raise ValueError("its cases are not rows of numbers with a target each") from None
    topology = network.topology
    if topology.inputs != cases.width or topology.outputs != 1:
        raise InputError(
            f"{path}: {subject} has {cases.width} inputs "
            f"and 1 output, but this network has {topology.inputs} and {topology.outputs}. "
            "Give a file saved by neatXOR.py or noveltyXOR.py."
        )
    return network, cases
