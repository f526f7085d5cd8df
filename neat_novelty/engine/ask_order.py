"""Tracking the order of the list that `Evolution.ask` returns, which a user may shuffle or sort.

An "order" holds, for each item of the user's list, that individual's index in the generation.
"""

from typing import NamedTuple

import numpy as np

from neat_novelty.errors import InputError


class _AskedList(NamedTuple):
    current: list  # the user's own list and not a copy, so it shows any changes that they make
    original: tuple  # the same individuals, in the generation's order

    def order(self) -> list[int]:
        """Return the index in the generation of each individual in the user's list."""
        index_by_id = {id(individual): index for index, individual in enumerate(self.original)}
        order = []
        for individual in self.current:
            # Skip any item that is not from this generation. `pop` makes us skip repeats too.
            if id(individual) in index_by_id:
                order.append(index_by_id.pop(id(individual)))
        if len(order) == len(self.original):
            return order
        if order != sorted(order):
            raise InputError(
                "the list that ask gave is in a new order, but has lost some individuals, so tell "
                "cannot match the outcomes to them. Put them back, or take them from a copy of it."
            )
        # Individuals were only removed, perhaps as they died, so the original order still holds.
        return list(range(len(self.original)))


class AskOrder:
    """An AskOrder watches every list that `ask` has returned for one generation."""

    def __init__(self, saved_order: list[int]) -> None:
        self._saved_order = saved_order  # the user's order at the last save, or [] if there is none
        self._lists: list[_AskedList] = []

    def track(self, individuals: list) -> list:
        """Return the list to give to the user, in any saved order, and keep a reference to it."""
        users_list = individuals
        if self._saved_order:
            users_list = [individuals[index] for index in self._saved_order]
        self._lists.append(_AskedList(users_list, tuple(individuals)))
        return users_list

    def _latest_order(self) -> list[int]:
        return self._lists[-1].order() if self._lists else self._saved_order

    def order_to_save(self) -> list[int]:
        """Return the latest list's order. If it is unknown, return [] and let the save go on."""
        try:
            return self._latest_order()
        except InputError:
            return []

    def positions(self, count: int) -> np.ndarray:
        """Return each individual's position in the user's list. Raises InputError if in doubt."""
        order = self._latest_order()
        if any(earlier.order() != order for earlier in self._lists[:-1]):
            del self._lists[:-1]  # so that a second `tell` follows the latest list
            raise InputError(
                "ask gave more than one list, and they are now in different orders. Call ask() "
                "once for each generation. If these outcomes follow the last list, tell them again."
            )
        if not order:
            return np.arange(count)
        return np.argsort(order)  # this inverts the order: [2, 0, 1] gives the positions [1, 2, 0]
