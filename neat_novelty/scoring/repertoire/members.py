"""What the two kinds of repertoire share: their members, and how those are saved."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.method import Outcomes
from neat_novelty.networks.lazy import PackedNetworks
from neat_novelty.result import Individual


class Repertoire(ABC):
    """A repertoire keeps up to `capacity` members, each the best individual of its kind."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        # `members`, `seeds` and `rows` each have an entry for every member, in the same order.
        self.members: list[Individual] = []
        self.seeds = np.empty(0, dtype=np.int64)  # the seed of each member's trial
        self.rows = np.empty((0, 1))  # each is a member's behaviour and then its objective

    @property
    def behaviors(self) -> np.ndarray:
        return self.rows[:, :-1]

    @property
    def objectives(self) -> np.ndarray:
        return self.rows[:, -1]

    @abstractmethod
    def offer(
        self, individuals: Sequence[Individual], seeds: Sequence[int], outcomes: Outcomes
    ) -> None:
        """Keep each newcomer that is the best of its kind."""

    def figures(self) -> dict[str, float]:
        """Return statistics about the members. Only a grid has any."""
        return {}

    def state(self) -> Data:
        """Return the data to save. The members are left out, because their evolver saves them."""
        return {"seeds": self.seeds.copy(), "rows": self.rows.copy()}

    def restore(self, state: Data, members: list[Individual]) -> None:
        """Take on these members, with the data that `state` returned for them."""
        self.members = members
        self.rows = state["rows"].copy()
        self.seeds = np.array(state["seeds"], dtype=np.int64)
        if not len(members) == len(self.seeds) == len(self.rows):
            raise ValueError("the repertoire's members do not fit their behaviours")


def copy_out(individuals: Sequence[Individual], index: int) -> Individual:
    """Copy one individual, so that keeping it does not keep its whole generation in memory."""
    if type(individuals) is PackedNetworks:  # indexing these makes a copy already
        return individuals[index]
    return individuals[index].copy()
