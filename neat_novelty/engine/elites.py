"""The last generation's outcomes, so that an elite need not be evaluated again."""

from collections.abc import Iterable, Sequence

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.engine.evaluation import join
from neat_novelty.method import Outcomes
from neat_novelty.task import BaseTask


class EliteCache:
    def __init__(self, task: BaseTask) -> None:
        self._task = task
        self._rows: dict[int, int] = {}  # an individual's key -> its row of `_outcomes`
        self._outcomes: Outcomes | None = None

    def unknown(self, keys: Iterable[int]) -> list[int]:
        return [key for key in keys if key not in self._rows]

    def merged(
        self, keys: Iterable[int], new_keys: Sequence[int], outcomes: Outcomes
    ) -> tuple[list[int], Outcomes, np.ndarray]:
        """Those keys that now have an outcome, their outcomes, and which of them are new."""
        both = outcomes if self._outcomes is None else join(self._task, [self._outcomes, outcomes])
        first_new = len(both.objectives) - len(new_keys)
        rows = self._rows | {key: row for row, key in enumerate(new_keys, first_new)}
        known = [key for key in keys if key in rows]
        places = np.array([rows[key] for key in known])
        return known, both.take(places), places >= first_new

    def keep(self, keys: Iterable[int], outcomes: Outcomes | None) -> None:
        self._rows = {key: row for row, key in enumerate(keys)}
        self._outcomes = outcomes

    def forget(self) -> None:
        self._rows = {}

    def state(self) -> Data:
        return {"known": list(self._rows), "last": self._outcomes and list(self._outcomes)}

    def restore(self, state: Data) -> None:
        self.keep(state["known"], state["last"] and Outcomes(*state["last"]))
