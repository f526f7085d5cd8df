"""The evolver contract: an evolver knows genomes and variation, and nothing of what is rewarded."""

from __future__ import annotations

from abc import ABC, abstractmethod
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

if TYPE_CHECKING:
    import numpy as np

    from neat_novelty.config import Config, Schema
    from neat_novelty.result import Result
    from neat_novelty.task import Task

ENCODINGS = {
    "neat": "neat.evolver:Neat",
    "hyperneat": "hyperneat:HyperNeat",
    "ft-neat": "ft_neat:FixedTopology",
    "gp": "gp:TreeGp",
    "stock-neat": "stock:StockNeat",
}


class Individual(Protocol):
    """What a task is handed: a network or a program. It can be sent to a worker."""

    @property
    def size(self) -> dict[str, int]:
        """Counts by name, such as hidden nodes and connections. The last is the main one."""

    def reset(self) -> None:
        """Forget anything remembered from being run."""

    def to_data(self) -> dict[str, Any]:
        """JSON that the evolver's `from_data` turns back into this individual."""

    def save(self, path: str | Path) -> None:
        """Write `to_data` as a versioned file, which the evolver's `load` reads."""

    def describe(self) -> str: ...

    def draw(self, axes: Any) -> None: ...


class PopulationDied(Exception):
    """`tell` cannot make a next generation. The message names the setting to change."""


class Evolver(ABC):
    """Built as `Evolver(task, config, seed)`. It draws only from its own generators."""

    schema: ClassVar[Schema]  # its settings; no name is in two sections

    @abstractmethod
    def __init__(self, task: Task, config: Config, seed: int) -> None: ...

    @classmethod
    @abstractmethod
    def defaults(cls, task: Task) -> Config:
        """The settings that config files and `--set` then change."""

    @classmethod
    def with_file(cls, task: Task, usual: Config, stated: Config) -> Config:
        """The config when a user's file changes the task's usual one."""
        from neat_novelty.config import layered

        return layered(usual, stated)

    @classmethod
    def checked(cls, task: Task, config: Config, source: str) -> Config:
        """The final config. Raises InputError where settings do not fit each other or the task."""
        return config

    @classmethod
    def from_data(cls, task: Task, data: dict[str, Any]) -> Individual:
        from neat_novelty.networks.chromosome import network_from_data

        return network_from_data(data)

    @classmethod
    def load(cls, task: Task, path: Path) -> Individual:
        from neat_novelty.networks.chromosome import load_chromosome

        return load_chromosome(path)

    @abstractmethod
    def ask(self) -> dict[int, Individual]:
        """This generation by key, the same until `tell`.

        An individual that is carried over unchanged keeps its key. At least one is new.
        """

    @abstractmethod
    def tell(self, fitness: np.ndarray) -> None:
        """Breed the next generation from a fitness for each individual, in `ask`'s order.

        Larger is better, at any scale or sign. Minus infinity bars an individual from breeding.
        """

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """All that `restore` needs to go on exactly: JSON values and NumPy arrays."""

    @abstractmethod
    def restore(self, state: dict[str, Any]) -> None: ...

    def summary(self) -> dict[str, Any]:
        """JSON about this generation, for the run's history."""
        return {}

    def draw(self, result: Result, folder: Path) -> list[Path]:
        """Write pictures of how the run evolved, for `show`."""
        return []


def evolver_class(encoding: str) -> type[Evolver]:
    module, name = ENCODINGS[encoding].split(":")
    return getattr(import_module(f"{__name__}.{module}"), name)
