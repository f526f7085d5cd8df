"""The lists that `Evolution.ask` gave out, which a user may shuffle or sort before `tell`."""

import numpy as np

from neat_novelty.errors import InputError


class AskedLists:
    """These are all the lists that were given out for one generation."""

    def __init__(self, order: list[int]) -> None:
        self._order = order  # of a list that was given out before a save; empty if not known
        self._lists: list[tuple[list, tuple]] = []  # each with its individuals as they were given

    def give(self, individuals: list) -> list:
        """Return a list of the generation to give out, in the order that any save recorded."""
        given = [individuals[index] for index in self._order] or individuals
        self._lists.append((given, tuple(individuals)))
        return given

    def _last_order(self) -> list[int]:
        """Return the index in the generation of each individual of the last list, as it now is."""
        return _order_of(*self._lists[-1]) if self._lists else self._order

    def order_to_save(self) -> list[int]:
        """Return the last list's order, or none if that is unknown, as a save must not fail."""
        try:
            return self._last_order()
        except InputError:
            return []

    def positions(self, count: int) -> np.ndarray:
        """Return where each of the generation lies in the list. Raises InputError if in doubt."""
        order = self._last_order()
        if any(_order_of(*earlier) != order for earlier in self._lists[:-1]):
            del self._lists[:-1]
            raise InputError(
                "ask gave more than one list, and they are now in different orders. Call ask() "
                "once for each generation. If these outcomes follow the last list, tell them again."
            )
        return np.argsort(order) if order else np.arange(count)


def _order_of(individuals: list, as_given: tuple) -> list[int]:
    """A list that individuals were only taken from, as they died, keeps its first order."""
    index_of = {id(individual): index for index, individual in enumerate(as_given)}
    order = list(dict.fromkeys(index_of[id(one)] for one in individuals if id(one) in index_of))
    if len(order) == len(as_given):
        return order
    if order != sorted(order):
        raise InputError(
            "the list that ask gave is in a new order, but has lost some individuals, so tell "
            "cannot match the outcomes to them. Put them back, or take them from a copy of it."
        )
    return list(range(len(as_given)))
