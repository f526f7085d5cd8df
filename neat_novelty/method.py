"""The method contract: a method knows what to reward, and gives a fitness for each outcome."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from neat_novelty.base.config import Config
from neat_novelty.base.files import Data
from neat_novelty.base.settings import Settings
from neat_novelty.base.space import BehaviorSpace
from neat_novelty.base.state import restore_attributes, save_attributes

Distance = Callable[[np.ndarray, np.ndarray], float]


class Outcomes(NamedTuple):
    """This is what a method of your own is given for each generation.

    Attributes:
        behaviors, objectives, solved, viable: Four arrays, which hold each individual's `Outcome`,
            whatever the bounds.
    """

    behaviors: np.ndarray
    objectives: np.ndarray
    solved: np.ndarray
    viable: np.ndarray

    def take(self, indices: np.ndarray | slice | list[int]) -> "Outcomes":
        """Return the outcomes that a list of indices, a slice or a boolean mask selects."""
        behaviors, objectives, solved, viable = self
        if isinstance(indices, slice):
            rows = behaviors[indices]
        else:
            indices = np.asarray(indices)
            if indices.dtype == bool:
                (indices,) = indices.nonzero()  # the indices at which the mask is true
            rows = behaviors.take(indices, axis=0)  # the same as behaviors[indices], but faster
        return Outcomes(rows, objectives[indices], solved[indices], viable[indices])


class Scorer(ABC):
    """Subclass this for a method that remembers something between generations.

    Each run makes its own scorer. Its constructor gets `seed`, `distance` and the method's
    settings, if it has parameters with those names. If you give an instance, each run copies it.
    """

    @abstractmethod
    def fitness(self, outcomes: Outcomes, new: np.ndarray) -> np.ndarray:
        """Returns a number for each individual. Larger is better, at any scale.

        Minus infinity bars one from breeding. `new` is false for those that were kept from an
        earlier generation.
        """

    def use_space(self, space: BehaviorSpace) -> None:  # noqa: B027
        """Receive the task's bounds before the first generation. Without bounds, it is not called.

        Outcomes hold raw behaviours. A scorer that measures distances should override this method,
        and measure between the points that `space.transform(behaviors)` returns.
        """

    @property
    def archive(self) -> np.ndarray:
        """The archived behaviours, a row each, oldest first."""
        return np.empty((0, 0))

    def summary(self) -> dict[str, float]:
        """Return statistics about the generation that was scored last, for the run's history."""
        return {}

    def figures(self) -> dict[str, float]:
        """Return statistics about the whole run's scoring, for the run's result."""
        return {}

    def state(self) -> Data:
        """Returns what `restore(state)` needs to resume a run.

        By default that is the scorer's attributes, which may be numbers, text, arrays, random
        generators and containers of those. For anything else, write both methods.
        """
        return save_attributes(self)

    def restore(self, state: Data) -> None:
        """Make a new scorer continue from the data that `state` returned."""
        restore_attributes(self, state)


@dataclass(frozen=True)
class Method:
    """This gives a scorer a name, settings and a colour.

    Args:
        name, color: How commands and figures show it.
        scorer: A subclass of `Scorer`.
        settings: A dataclass of its settings, as the page on extending shows.
        extra: The package extra that it needs, if any.
        from_repertoire: If true, parents come from the repertoire, whatever their fitness.
        needs_behavior: If false, a task may return just an objective.
        needs_viable: If true, only viable individuals can be the champion or enter the repertoire.
    """

    name: str
    scorer: Callable[..., Scorer]
    settings: type[Settings] | None = None
    color: str = "#000000"
    extra: str | None = None
    from_repertoire: bool = False
    needs_behavior: bool = True
    needs_viable: bool = False

    def make_scorer(self, config: Config, seed: int, distance: Distance | None) -> Scorer:
        """Make a scorer for one run, passing only the arguments that its constructor accepts."""
        arguments = {"seed": seed, "distance": distance}
        if self.settings:
            arguments.update(self.settings.read(config))
        parameters = inspect.signature(self.scorer).parameters
        has_kwargs = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        if not has_kwargs:
            arguments = {name: value for name, value in arguments.items() if name in parameters}
        return self.scorer(**arguments)
