"""The evolver contract: an evolver knows genomes and variation, and nothing of what is rewarded."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, cast

import numpy as np

from neat_novelty.base.config import Config, Schema, layered
from neat_novelty.base.extras import require_extra
from neat_novelty.base.files import Data
from neat_novelty.errors import InputError
from neat_novelty.networks.lazy import PackedNetworks
from neat_novelty.networks.network import Network
from neat_novelty.networks.packed import pack
from neat_novelty.networks.topology import CodedTopology
from neat_novelty.result import Result
from neat_novelty.task import BaseTask, Evolved, NetworkShape

# Each encoding's class, which is imported only when it is chosen, and the extra that it needs.
ENCODINGS = {
    "neat": ("neat_novelty.evolvers.neat.evolver:Neat", "experiments"),
    "hyperneat": ("neat_novelty.evolvers.hyperneat:HyperNeat", "experiments"),
    "ft-neat": ("neat_novelty.evolvers.hyperneat:FixedTopology", "experiments"),
    "gp": ("neat_novelty.evolvers.gp:TreeGp", "experiments"),
    "vector": ("neat_novelty.evolvers.vector:VectorGa", None),
    "bodies": ("neat_novelty.evolvers.bodies:Bodies", None),
    "stock-neat": ("neat_novelty.evolvers.stock:StockNeat", None),
}


class PopulationDied(Exception):
    """`tell` cannot make a next generation. The message names the setting to change."""


class Keyed(Mapping[int, Evolved]):
    """This is a generation by key, whose individuals need not be made until they are used."""

    def __init__(self, keys: list[int], individuals: Sequence[Evolved]) -> None:
        self.key_list = keys
        self.individuals = individuals

    @classmethod
    def of(cls, generation: Mapping[int, Evolved]) -> "Keyed[Evolved]":
        if isinstance(generation, Keyed):
            return generation
        return cls(list(generation), list(generation.values()))

    @cached_property
    def _index_of(self) -> dict[int, int]:
        return {key: index for index, key in enumerate(self.key_list)}

    def __getitem__(self, key: int) -> Evolved:
        return self.individuals[self._index_of[key]]

    def __contains__(self, key: object) -> bool:
        return key in self._index_of

    def __iter__(self) -> Iterator[int]:
        return iter(self.key_list)

    def __len__(self) -> int:
        return len(self.key_list)


def in_arrays(individuals: list[Evolved]) -> Sequence[Evolved]:
    """Return networks that came from arrays in arrays again, where they are quicker to copy."""
    networks: list[Any] = individuals
    if all(type(one) is Network and type(one.topology) is CodedTopology for one in networks):
        return cast(Sequence[Evolved], PackedNetworks(pack(networks)))
    return individuals


def picked(individuals: Sequence[Evolved], indices: np.ndarray) -> Sequence[Evolved]:
    """Return the individuals at these indices, without making any that are not yet made."""
    if isinstance(individuals, PackedNetworks):
        return individuals[indices]
    return [individuals[index] for index in indices.tolist()]


class Parentage(NamedTuple):
    """How map-elites draws a generation's parents from the repertoire."""

    tournament: int = 8  # a parent is the newest of this many random members
    frontier: float = 0.0  # the share of tournaments won instead by the cell that was filled last
    crossed: float = 0.5  # the share of parents that are crossed before they mutate


class Configured:
    """How an evolver's config is made, for one that has settings."""

    schema: ClassVar[Schema] = {}  # its settings; no name is in two sections

    @classmethod
    def defaults(cls, task: BaseTask) -> Config:
        """The settings that config files and `--set` then change."""
        return {}

    @classmethod
    def with_file(cls, task: BaseTask, usual: Config, stated: Config) -> Config:
        """The config when a user's file changes the task's usual one."""
        return layered(usual, stated)

    @classmethod
    def checked(cls, task: BaseTask, config: Config, source: str) -> Config:
        """The final config. Raises InputError where settings do not fit each other or the task."""
        return config


class Evolver(ABC, Configured, Generic[Evolved]):
    """Built as `Evolver(task, config, seed)`. It draws only from its own generators.

    The abstract methods are all that a search needs. The rest have defaults.
    """

    evolves: ClassVar[Any] = Network  # the class of its individuals
    parentage: ClassVar[Parentage] = Parentage()

    @abstractmethod
    def __init__(self, task: BaseTask, config: Config, seed: int) -> None: ...

    @abstractmethod
    def ask(self) -> Mapping[int, Evolved]:
        """This generation by key, the same until `tell`.

        An individual that is carried over unchanged keeps its key. At least one is new.
        """

    @abstractmethod
    def tell(self, fitness: np.ndarray) -> None:
        """Breed the next generation from a fitness for each individual, in `ask`'s order.

        Larger is better, at any scale or sign. Minus infinity bars an individual from breeding.
        """

    @abstractmethod
    def mutant(self, parent: Evolved) -> Evolved:
        """A child by mutation alone, of any individual that this evolver made."""

    @abstractmethod
    def cross(self, fitter: Evolved, other: Evolved) -> Evolved:
        """A child by crossover alone, of any two individuals that this evolver made."""

    @abstractmethod
    def state(self) -> Data:
        """All that `restore` needs to go on exactly: JSON values and NumPy arrays."""

    @abstractmethod
    def restore(self, state: Data) -> None: ...

    @classmethod
    def from_data(cls, task: BaseTask, data: Data) -> Evolved:
        """The individual whose `to_data` this is."""
        return cls.evolves.from_data(data)

    @classmethod
    def load(cls, task: BaseTask, path: Path) -> Evolved:
        """The individual that was saved in this file."""
        return cls.evolves.load(path)

    def adopt(self, individuals: Sequence[Evolved]) -> None:
        """Make these the generation that `ask` gives, under new keys, in place of breeding one.

        They are individuals that it made or `imported`. `start=` and map-elites need this.
        """
        raise InputError(f"{type(self).__name__} has no adopt(), so it can only breed its own way")

    def imported(self, individual: Evolved) -> Evolved:
        """An individual from another run, made fit to breed with this run's."""
        return individual

    def children(self, families: Sequence[Sequence[Evolved]]) -> list[Evolved]:
        """A `mutant` of each lone parent, or else a `cross` of each couple.

        An evolver that is faster on many at once overrides this.
        """
        return [(self.cross if len(family) > 1 else self.mutant)(*family) for family in families]

    def pack(self, individuals: Sequence[Evolved]) -> Data:
        """Many individuals for a checkpoint, for an evolver that has a quicker way than JSON."""
        return {"individuals": [individual.to_data() for individual in individuals]}

    def unpack(self, task: BaseTask, data: Data) -> list[Evolved]:
        return [self.from_data(task, one) for one in data["individuals"]]

    def remarks(self, history: list[Data]) -> list[str]:
        """What the user should know about how a finished run bred, a sentence each."""
        return []

    def summary(self) -> Data:
        """JSON about this generation, for the run's history."""
        return {}

    def draw(self, result: Result, folder: Path) -> list[Path]:
        """Write pictures of how the run evolved, for `show`."""
        return []


def evolver_class(encoding: str) -> type[Evolver]:
    path, extra = ENCODINGS[encoding]
    module, name = path.split(":")
    if extra and module not in sys.modules:
        require_extra(extra, f"the encoding {encoding}")
    return getattr(import_module(module), name)


def network_shape(task: BaseTask) -> NetworkShape:
    if not isinstance(task.shape, NetworkShape):
        raise InputError(f"{task.name} does not take networks. Choose another encoding.")
    return task.shape
