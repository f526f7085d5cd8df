"""What HyperNEAT and its control share: the individuals are networks on the task's substrate."""

from pathlib import Path
from typing import cast

from neat_novelty.base.config import Config
from neat_novelty.errors import InputError
from neat_novelty.evolvers import network_shape
from neat_novelty.evolvers.neat.evolver import Neat
from neat_novelty.networks.substrate import Substrate, SubstrateNetwork
from neat_novelty.result import Result
from neat_novelty.task import BaseTask

_MOST_WEIGHTS = 20_000_000  # in a generation


def substrate_of(task: BaseTask) -> Substrate:
    """The task's substrate, once it is known to fit the task."""
    inputs, outputs, kind, substrate, *_ = network_shape(task)
    if not isinstance(substrate, Substrate):
        raise InputError(
            f"{task.name}: substrate must be a neat_novelty.Substrate, not a "
            f"{type(substrate).__name__}. Write Substrate(input_sheet, output_sheet)."
        )
    if (substrate.inputs, substrate.outputs) != (inputs, outputs):
        raise InputError(
            f"{task.name} has {inputs} inputs and {outputs} outputs, but its substrate's "
            f"first and last sheets have {substrate.inputs} and {substrate.outputs} neurons. "
            "Make them agree."
        )
    if kind != "feed-forward":
        raise InputError(
            f"{task.name} asks for {kind} networks, but a substrate is feed-forward. "
            "Leave out recurrent=True, or use --encoding neat."
        )
    return substrate


class OnSubstrate(Neat):
    evolves = SubstrateNetwork
    untuned = []

    def __init__(self, task: BaseTask, config: Config, seed: int) -> None:
        self.substrate = substrate_of(task)
        super().__init__(task, config, seed)

    @classmethod
    def checked(cls, task: BaseTask, config: Config, source: str) -> Config:
        weights = config["NEAT"]["pop_size"] * substrate_of(task).connections
        if weights > _MOST_WEIGHTS:
            raise InputError(
                f"{source}: a generation would hold {weights:,} weights, and the limit is "
                f"{_MOST_WEIGHTS:,}. Lower pop_size, or use smaller sheets."
            )
        if config["DefaultGenome"].get("self_adaptive"):
            raise InputError(
                f"{source}: self_adaptive needs --encoding neat. Use that, or drop it."
            )
        return super().checked(task, config, source)

    def draw(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.networks.substrate_drawing import save_weights

        champion = cast(SubstrateNetwork, result.champion)
        weights = save_weights(champion.weight_maps(), champion.cppn, folder / "weights.png")
        # NEAT's own pictures are of growth and of unmatched genes, which a fixed shape lacks.
        return [weights] if self.fixed_topology() else [weights, *super().draw(result, folder)]
