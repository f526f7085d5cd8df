"""The repertoire for behaviours with bounds: a grid, as in MAP-Elites (Mouret and Clune, 2015)."""

import math
from collections.abc import Sequence

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual
from neat_novelty.scoring.repertoire.members import Repertoire, copy_out

GRID_FIGURES = ("coverage", "qd_score", "mean_member")
# A comparison uses these figures to work out the QD-score again, from a different floor.
GRID_SUMS = ("filled_cells", "objective_sum", "lowest_member")
_EMPTY = -1


class Grid(Repertoire):
    """A grid keeps the best individual in each cell.

    An individual whose behaviour is out of bounds goes in the nearest cell.
    """

    def __init__(self, bounds: np.ndarray, cells: Sequence[int], floor: float | None) -> None:
        super().__init__(capacity=math.prod(cells))
        self.bounds = bounds  # a row of (low, high) for each side
        self.cells = np.array(cells)  # the number of cells along each side
        self.floor = floor
        self.rows = np.empty((0, len(bounds) + 1))  # each is a behaviour, and then its objective
        # Both arrays are indexed by cell number. The first says which of `members` is in the cell,
        # and the second holds that member's objective.
        self._member_in = np.full(self.capacity, _EMPTY)
        self._best_in = np.full(self.capacity, -np.inf)

    def cells_of(self, behaviors: np.ndarray) -> np.ndarray:
        """Return a row for each behaviour, with the index of its cell along each side."""
        low, high = self.bounds.T
        shares = (behaviors - low) / (high - low)
        return (shares * self.cells).clip(0, self.cells - 1).astype(int)

    def _cell_numbers(self, behaviors: np.ndarray) -> np.ndarray:
        """Return one number for each behaviour's cell. In a 5x9 grid, cell (i, j) is i + 5 * j."""
        strides = self.cells.cumprod() // self.cells  # for 5x9, [5, 45] // [5, 9] = [1, 5]
        return self.cells_of(behaviors) @ strides

    def offer(
        self, individuals: Sequence[Individual], seeds: Sequence[int], outcomes: Outcomes
    ) -> None:
        """Keep each newcomer that is the best that its cell has seen."""
        objectives = outcomes.objectives
        cells = self._cell_numbers(outcomes.behaviors)
        better = np.flatnonzero(objectives > self._best_in[cells])
        if not len(better):
            return
        # Sort these newcomers worst first. If several share a cell, the best overwrites the rest.
        better = better[np.argsort(objectives[better], kind="stable")]
        cells = cells[better]

        # Add a slot to `rows`, `seeds` and `members` for each cell that was empty. The values put
        # in the new slots are only placeholders, and are overwritten below.
        new_cells = np.unique(cells[self._member_in[cells] == _EMPTY])
        new_count = len(new_cells)
        if new_count:
            self._member_in[new_cells] = len(self.members) + np.arange(new_count)
            self.rows = np.concatenate([self.rows, np.empty((new_count, self.rows.shape[1]))])
            self.seeds = np.concatenate([self.seeds, new_cells])
            self.members += [individuals[0]] * new_count

        slots = self._member_in[cells]
        self._best_in[cells] = objectives[better]
        self.behaviors[slots] = outcomes.behaviors[better]
        self.objectives[slots] = objectives[better]
        self.seeds[slots] = np.array(seeds)[better]
        # A dict keeps the last newcomer for each slot, so only the winners are copied.
        winner_by_slot = dict(zip(slots.tolist(), better.tolist()))
        for slot, winner in winner_by_slot.items():
            self.members[slot] = copy_out(individuals, winner)

    def figures(self) -> dict[str, float]:
        """Return the coverage, the QD-score or else the mean objective, and the GRID_SUMS."""
        count = len(self.members)
        if not count:
            return {}
        objectives = self.objectives
        total = float(objectives.sum())
        lowest = float(objectives.min())
        figures = {"coverage": count / self.capacity}
        if self.floor is not None:
            above_floor = np.maximum(objectives - self.floor, 0)
            figures["qd_score"] = float(above_floor.sum())
        elif lowest >= 0:
            figures["qd_score"] = total
        else:  # a sum would mislead, since a new member with a negative objective lowers it
            figures["mean_member"] = total / count
        figures.update(filled_cells=count, objective_sum=total, lowest_member=lowest)
        return figures

    def restore(self, state: Data, members: list[Individual]) -> None:
        super().restore(state, members)
        cells = self._cell_numbers(self.behaviors)
        self._member_in[cells] = np.arange(len(members))
        self._best_in[cells] = self.objectives
