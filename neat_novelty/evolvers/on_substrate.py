"""What HyperNEAT and its control share: the individuals are networks on the task's substrate."""

from pathlib import Path
from typing import Any

from neat_novelty.config import Config
from neat_novelty.errors import InputError
from neat_novelty.evolvers.neat.evolver import Neat
from neat_novelty.networks.substrate import Substrate, SubstrateNetwork
from neat_novelty.result import Result
from neat_novelty.task import Task

_MOST_WEIGHTS = 20_000_000  # in a generation


def substrate_of(task: Task) -> Substrate:
    """The task's substrate, once it is known to fit the task."""
    substrate = task.substrate
    if not isinstance(substrate, Substrate):
        raise InputError(
            f"{task.name}: substrate must be a neat_novelty.Substrate, not a "
            f"{type(substrate).__name__}. Write Substrate(input_sheet, output_sheet)."
        )
    if (substrate.inputs, substrate.outputs) != (task.inputs, task.outputs):
        raise InputError(
            f"{task.name} has {task.inputs} inputs and {task.outputs} outputs, but its substrate's "
            f"first and last sheets have {substrate.inputs} and {substrate.outputs} neurons. "
            "Make them agree."
        )
    if task.kind != "feed-forward":
        raise InputError(
            f"{task.name} asks for {task.kind} networks, but a substrate is feed-forward. "
            "Leave out recurrent=True, or use --encoding neat."
        )
    return substrate


class OnSubstrate(Neat):
    @classmethod
    def checked(cls, task: Task, config: Config, source: str) -> Config:
        weights = config["NEAT"]["pop_size"] * substrate_of(task).connections
        if weights > _MOST_WEIGHTS:
            raise InputError(
                f"{source}: a generation would hold {weights:,} weights, and the limit is "
                f"{_MOST_WEIGHTS:,}. Lower pop_size, or use smaller sheets."
            )
        return super().checked(task, config, source)

    @classmethod
    def from_data(cls, task: Task, data: dict[str, Any]) -> SubstrateNetwork:
        return SubstrateNetwork.from_data(data)

    @classmethod
    def load(cls, task: Task, path: Path) -> SubstrateNetwork:
        return SubstrateNetwork.load(path)

    def draw(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.plots.substrate import save_weights

        weights = save_weights(result.champion, folder / "weights.png")
        # NEAT's own pictures are of growth and of unmatched genes, which a fixed shape lacks.
        return [weights] if self.founder() else [weights, *super().draw(result, folder)]
