"""Novelty by the lab's class, which scores one individual at a time against the archive alone."""

from collections.abc import Callable
from types import SimpleNamespace

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.base.space import UNBOUNDED, BehaviorSpace
from neat_novelty.base.state import restore_attributes, save_attributes
from neat_novelty.base.user_code import return_location
from neat_novelty.errors import TaskError
from neat_novelty.lab.own_class import Search, archive_points, lab_class, set_variable, variables
from neat_novelty.lab.settings import LabSettings
from neat_novelty.method import Method, Outcomes, Scorer
from neat_novelty.plots import PALETTE
from neat_novelty.scoring.novelty import novelty_summary

_HANDOUT = LabSettings()
_RAW_KEY = "raw behaviors"  # a key in a saved state; its space rules out a clash with a variable


class LabNovelty(Scorer):
    """Fitness is what `addToArchive` returns. A setting of None takes the handout's value.

    The lab's class knows nothing of bounds, so it is given clipped and scaled points. The run's
    result shows raw behaviours, so this scorer remembers the raw behaviour of each archived point.
    """

    def __init__(
        self,
        own_class: Callable[..., Search] | None = None,
        k: int = _HANDOUT.k,
        limit: int | None = None,
        threshold: float | None = None,
    ) -> None:
        if threshold is None:
            threshold = _HANDOUT.threshold
        search_class = own_class or lab_class()
        self.search = search_class(k, limit or _HANDOUT.limit, threshold)
        self._space = UNBOUNDED
        self._raw_by_point: dict[tuple[float, ...], list[float]] = {}

    def use_space(self, space: BehaviorSpace) -> None:
        self._space = space

    def fitness(self, outcomes: Outcomes, new: np.ndarray) -> np.ndarray:
        """Give each behaviour in turn to `addToArchive`, and return the sparseness of each."""
        add = self.search.addToArchive
        points = self._space.transform(outcomes.behaviors)
        scores = np.array([add(point) for point in points.tolist()])
        if scores.dtype.kind not in "fi" or np.isnan(scores).any():  # "fi" is float or int
            raise TaskError(
                f"{return_location(add)}addToArchive must return the point's sparseness"
            )
        if self._space.has_bounds:
            self._remember_raw(outcomes.behaviors)
        # The first point has no neighbours, and some classes score it as infinity. Cap that score.
        largest_finite = scores[np.isfinite(scores)].max(initial=0)
        self._latest_novelty = np.minimum(scores, largest_finite)
        return self._latest_novelty

    def _remember_raw(self, behaviors: np.ndarray) -> None:
        """Keep the first raw behaviour that led to each archived point, and forget the rest."""
        points = self._space.transform(behaviors)
        for point, behavior in zip(points.tolist(), behaviors.tolist()):
            self._raw_by_point.setdefault(tuple(point), behavior)
        archived = set(archive_points(self.search))
        self._raw_by_point = {
            point: raw for point, raw in self._raw_by_point.items() if point in archived
        }

    def summary(self) -> dict[str, float]:
        return novelty_summary(self._latest_novelty, len(archive_points(self.search)))

    @property
    def archive(self) -> np.ndarray:
        behaviors = [self._raw_by_point.get(point, point) for point in archive_points(self.search)]
        return np.array(behaviors) if behaviors else np.empty((0, 0))

    def state(self) -> Data:
        """Return the variables of the lab's object as data, with any raw behaviours."""
        state = save_attributes(SimpleNamespace(**variables(self.search)))
        if self._raw_by_point:
            state[_RAW_KEY] = np.array(list(self._raw_by_point.values()))
        return state

    def restore(self, state: Data) -> None:
        """Set the variables of the lab's object, and any raw behaviours, from a saved state."""
        # A student's variables may be slots or class attributes, but `restore_attributes` needs an
        # ordinary object. So restore them to a stand-in, and then copy them across.
        stand_in = SimpleNamespace(**variables(self.search))
        restore_attributes(stand_in, {name: state[name] for name in state if name != _RAW_KEY})
        for name, value in vars(stand_in).items():
            set_variable(self.search, name, value)
        if _RAW_KEY in state:
            self._remember_raw(state[_RAW_KEY])


LAB_NOVELTY = Method("novelty", LabNovelty, LabSettings, PALETTE[0])
