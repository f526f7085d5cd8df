"""The interface that every evolver implements, and the table of built-in encodings.

An evolver makes, mutates and crosses individuals. It knows nothing of what is rewarded.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple

import numpy as np

from neat_novelty.base.config import Config, Schema, merge_configs
from neat_novelty.base.extras import require_extra
from neat_novelty.base.files import Data
from neat_novelty.errors import InputError
from neat_novelty.networks.lazy import PackedNetworks
from neat_novelty.networks.network import Network
from neat_novelty.networks.packed import pack
from neat_novelty.networks.topology import CodedTopology
from neat_novelty.result import Result
from neat_novelty.task import BaseTask, Evolved, NetworkShape

# For each encoding, this gives its class and the pip extra that it needs. Only the class that is
# chosen gets imported.
ENCODINGS = {
    "neat": ("neat_novelty.evolvers.neat.evolver:Neat", "experiments"),
    "hyperneat": ("neat_novelty.evolvers.hyperneat:HyperNeat", "experiments"),
    "ft-neat": ("neat_novelty.evolvers.hyperneat:FixedTopology", "experiments"),
    "gp": ("neat_novelty.evolvers.gp:TreeGp", "experiments"),
    "vector": ("neat_novelty.evolvers.vector:VectorGa", None),
    "bodies": ("neat_novelty.evolvers.bodies:Bodies", None),
    "stock-neat": ("neat_novelty.evolvers.stock_neat:StockNeat", None),
}


class PopulationDied(Exception):
    """`tell` raises this if it cannot breed. The message names the setting to change."""


class Keyed(Mapping[int, Evolved]):
    """A generation as a mapping from key to individual. The individuals may be built lazily."""

    def __init__(self, keys: list[int], individuals: Sequence[Evolved]) -> None:
        self.key_list = keys
        self.individuals = individuals

    @classmethod
    def of(cls, generation: Mapping[int, Evolved]) -> "Keyed[Evolved]":
        """Convert any mapping of individuals to this class."""
        if isinstance(generation, Keyed):
            return generation
        return cls(list(generation), list(generation.values()))

    @cached_property
    def _index_by_key(self) -> dict[int, int]:
        return {key: index for index, key in enumerate(self.key_list)}

    def __getitem__(self, key: int) -> Evolved:
        return self.individuals[self._index_by_key[key]]

    def __contains__(self, key: object) -> bool:
        return key in self._index_by_key

    def __iter__(self) -> Iterator[int]:
        return iter(self.key_list)

    def __len__(self) -> int:
        return len(self.key_list)


def pack_if_possible(individuals: list) -> Sequence:
    """Return networks that our NEAT bred in packed form, which is quicker to copy.

    Any other individuals are returned as they are.
    """
    if all(type(item) is Network and type(item.topology) is CodedTopology for item in individuals):
        return PackedNetworks(pack(individuals))
    return individuals


def take_individuals(individuals: Sequence[Evolved], indices: np.ndarray) -> Sequence[Evolved]:
    """Return the individuals at these indices, leaving packed networks in their arrays."""
    if isinstance(individuals, PackedNetworks):
        return individuals[indices]
    return [individuals[index] for index in indices.tolist()]


class Parentage(NamedTuple):
    """These settings say how map-elites draws a generation's parents from the repertoire."""

    tournament: int = 8  # a parent is the newest of this many random members
    frontier: float = 0.0  # in this share of tournaments, the last cell to be filled wins instead
    crossed: float = 0.5  # the share of parents that are crossed before they mutate


class Evolver(ABC, Generic[Evolved]):
    """An evolver breeds one generation after another, using only its own random generators.

    The abstract methods are all that a search needs. The rest have defaults.
    """

    evolves: ClassVar[Any] = Network  # the class of its individuals
    parentage: ClassVar[Parentage] = Parentage()
    schema: ClassVar[Schema] = {}  # its settings; no name is in two sections

    @abstractmethod
    def __init__(self, task: BaseTask, config: Config, seed: int) -> None: ...

    @abstractmethod
    def ask(self) -> Mapping[int, Evolved]:
        """Return this generation by key. It stays the same until `tell` is called.

        An individual that is carried over unchanged keeps its key. At least one is new.
        """

    @abstractmethod
    def tell(self, fitness: np.ndarray) -> None:
        """Breed the next generation from a fitness for each individual, in `ask`'s order.

        Larger is better, at any scale or sign. Minus infinity bars an individual from breeding.
        """

    @abstractmethod
    def mutant(self, parent: Evolved) -> Evolved:
        """Return a mutated copy of the parent, which is any individual that this evolver made."""

    @abstractmethod
    def cross(self, fitter: Evolved, other: Evolved) -> Evolved:
        """Cross any two individuals that this evolver made, and return the child unmutated."""

    @abstractmethod
    def state(self) -> Data:
        """Return all that `restore` needs to resume exactly, as JSON values and NumPy arrays."""

    @abstractmethod
    def restore(self, state: Data) -> None:
        """Resume from a checkpoint that `state` returned."""

    @classmethod
    def defaults(cls, task: BaseTask) -> Config:
        """Return the default settings, which config files and `--set` then change."""
        return {}

    @classmethod
    def with_file(cls, task: BaseTask, defaults: Config, from_file: Config) -> Config:
        """Merge the settings from a user's config file into the task's defaults."""
        return merge_configs(defaults, from_file)

    @classmethod
    def checked(cls, task: BaseTask, config: Config, source: str) -> Config:
        """Return the final config. Raise InputError if settings clash or do not fit the task."""
        return config

    @classmethod
    def from_data(cls, task: BaseTask, data: Data) -> Evolved:
        """Rebuild an individual from the result of its `to_data`."""
        return cls.evolves.from_data(data)

    @classmethod
    def load(cls, task: BaseTask, path: Path) -> Evolved:
        """Read the individual that was saved in a file."""
        return cls.evolves.load(path)

    def adopt(self, individuals: Sequence[Evolved]) -> None:
        """Replace the generation with these individuals, under new keys, instead of breeding.

        Each individual was made by this evolver or returned by `imported`. A search needs this
        method only for its `start=` option and for map-elites.
        """
        raise InputError(f"{type(self).__name__} has no adopt(), so it can only breed its own way")

    def imported(self, individual: Evolved) -> Evolved:
        """Adapt an individual from another run so that it can breed in this run."""
        return individual

    def children(self, families: Sequence[Sequence[Evolved]]) -> list[Evolved]:
        """Return a child of each family. The families are all lone parents, or all couples.

        A lone parent is mutated, and a couple is crossed. Override this to breed in bulk.
        """
        return [
            self.cross(*family) if len(family) > 1 else self.mutant(*family) for family in families
        ]

    def pack(self, individuals: Sequence[Evolved]) -> Data:
        """Convert individuals to checkpoint data. Override this for a quicker form than JSON."""
        return {"individuals": [individual.to_data() for individual in individuals]}

    def unpack(self, task: BaseTask, data: Data) -> list[Evolved]:
        """Rebuild the individuals that `pack` saved."""
        return [self.from_data(task, saved) for saved in data["individuals"]]

    def remarks(self, history: list[Data]) -> list[str]:
        """Return warnings for the user about a finished run, such as a setting that did nothing."""
        return []

    def summary(self) -> Data:
        """Return this generation's statistics as JSON values, for the run's history."""
        return {}

    def draw(self, result: Result, folder: Path) -> list[Path]:
        """Write pictures of how the run evolved, for `show`, and return their paths."""
        return []


def evolver_class(encoding: str) -> type[Evolver]:
    """Import and return the class that implements an encoding."""
    path, extra = ENCODINGS[encoding]
    module, name = path.split(":")
    if extra and module not in sys.modules:  # a module that is loaded has all that it needs
        require_extra(extra, f"the encoding {encoding}")
    return getattr(import_module(module), name)


def network_shape(task: BaseTask) -> NetworkShape:
    """Return the shape of the task's networks. Raise InputError if it takes no networks."""
    if not isinstance(task.shape, NetworkShape):
        raise InputError(f"{task.name} does not take networks. Choose another encoding.")
    return task.shape


def average_sizes(sizes: Sequence[Mapping[str, int]]) -> Data:
    """Return the mean of each count, such as "connections", over the individuals' sizes."""
    means = {}
    for name in sizes[0]:
        total = sum(size[name] for size in sizes)
        means[name] = round(total / len(sizes), 3)
    return means
