"""The lab's rule: one individual at a time, against the archive alone."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.base.settings import Settings
from neat_novelty.base.space import UNBOUNDED, BehaviorSpace
from neat_novelty.base.state import restore_attributes, save_attributes
from neat_novelty.base.user_code import returned_at
from neat_novelty.errors import TaskError
from neat_novelty.lab.own_class import Search, lab_class, points_of, set_variable, variables
from neat_novelty.lab.settings import LabSettings
from neat_novelty.method import Method, Outcomes, Scorer
from neat_novelty.plots import PALETTE
from neat_novelty.scoring.novelty import novelty_summary

_HANDOUT = LabSettings()
_RAW = "raw behaviors"  # in a state; no variable of a student's class can have this name


class LabNovelty(Scorer):
    """Fitness is what `addToArchive` returns. A setting left open is the handout's.

    The class measures its own distances, so under bounds it is given transformed points. The raw
    behaviour behind each point that it keeps is remembered here, for the run's result.
    """

    def __init__(
        self,
        own_class: Callable[..., Search] | None = None,
        k: int = _HANDOUT.k,
        limit: int | None = None,
        threshold: float | None = None,
    ) -> None:
        threshold = _HANDOUT.threshold if threshold is None else threshold
        self.search = (own_class or lab_class())(k, limit or _HANDOUT.limit, threshold)
        self._space = UNBOUNDED
        self._raw: dict[tuple[float, ...], list[float]] = {}  # by the point that it became

    def use_space(self, space: BehaviorSpace) -> None:
        self._space = space

    def fitness(self, outcomes: Outcomes, new: np.ndarray) -> np.ndarray:
        add = self.search.addToArchive
        points = self._space.transform(outcomes.behaviors)
        scores = np.array([add(point) for point in points.tolist()])
        if scores.dtype.kind not in "fi" or np.isnan(scores).any():
            raise TaskError(f"{returned_at(add)}addToArchive must return the point's sparseness")
        if self._space.has_bounds:
            self._remember(outcomes.behaviors)
        # The first point has no neighbours, and some classes call it infinitely novel.
        self._latest = np.minimum(scores, scores[np.isfinite(scores)].max(initial=0))
        return self._latest

    def _remember(self, behaviors: np.ndarray) -> None:
        """Keep the raw behaviours of the archive's points. Of several at one point, the first."""
        points = self._space.transform(behaviors)
        for point, behavior in zip(points.tolist(), behaviors.tolist()):
            self._raw.setdefault(tuple(point), behavior)
        archived = set(points_of(self.search))
        self._raw = {point: raw for point, raw in self._raw.items() if point in archived}

    def summary(self) -> dict[str, float]:
        return novelty_summary(self._latest, len(points_of(self.search)))

    @property
    def archive(self) -> np.ndarray:
        behaviors = [self._raw.get(point, point) for point in points_of(self.search)]
        return np.array(behaviors) if behaviors else np.empty((0, 0))

    def state(self) -> Data:
        state = save_attributes(SimpleNamespace(**variables(self.search)))
        if self._raw:
            state[_RAW] = np.array(list(self._raw.values()))
        return state

    def restore(self, state: Data) -> None:
        saved = SimpleNamespace(**variables(self.search))
        restore_attributes(saved, {name: state[name] for name in state if name != _RAW})
        for name, value in vars(saved).items():
            set_variable(self.search, name, value)
        if _RAW in state:
            self._remember(state[_RAW])


LAB_NOVELTY = Method("novelty", LabNovelty, LabSettings, PALETTE[0])


def is_lab_class(given: object) -> bool:
    return isinstance(given, type) and hasattr(given, "addToArchive")


def lab_method(own_class: type, settings: type[Settings] | None) -> Method:
    """A student's class as a method, with the k, limit and threshold of the task's own novelty."""
    return Method(own_class.__name__, partial(LabNovelty, own_class), settings or LabSettings)
