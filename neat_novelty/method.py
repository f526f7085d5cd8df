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
from neat_novelty.base.state import restore_attributes, save_attributes

Distance = Callable[[np.ndarray, np.ndarray], float]


class Outcomes(NamedTuple):
    """What a generation did, in the order of its individuals.

    Attributes:
        behaviors: An array with a row for each individual.
        objectives: A number for each; larger is better.
        solved: Whether each solved the task.
        viable: Whether each met the minimal criterion.
    """

    behaviors: np.ndarray
    objectives: np.ndarray
    solved: np.ndarray
    viable: np.ndarray

    def take(self, places: np.ndarray | slice) -> "Outcomes":
        """Those at these places."""
        return Outcomes(*(field[places] for field in self))


class Scorer(ABC):
    """What a method rewards. Write `fitness`; the rest is optional.

    Each run makes its own. The constructor is given those of `seed`, the task's `distance` and
    the method's settings that it has a parameter for.
    """

    @abstractmethod
    def fitness(self, outcomes: Outcomes, new: np.ndarray) -> np.ndarray:
        """Score a generation.

        Args:
            outcomes: What each individual did.
            new: For each, False if it is an elite that was scored in an earlier generation.

        Returns:
            A number for each individual. Larger is better, at any scale or sign, and minus
            infinity bars one from breeding.
        """

    @property
    def archive(self) -> np.ndarray:
        """The archived behaviours, a row each, oldest first."""
        return np.empty((0, 0))

    def summary(self) -> dict[str, float]:
        """Figures about the generation that was scored last, for the run's history."""
        return {}

    def figures(self) -> dict[str, float]:
        """What a result should record about the scoring."""
        return {}

    def state(self) -> Data:
        """All that `restore` needs to go on exactly. By default, the scorer's attributes."""
        return save_attributes(self)

    def restore(self, state: Data) -> None:
        """Go on from a `state`, as a newly made scorer."""
        restore_attributes(self, state)


@dataclass(frozen=True)
class Method:
    """A way of selecting parents.

    Args:
        name: What `--method` and reports call it.
        scorer: A `Scorer` subclass, or anything else that makes a scorer when called.
        settings: A `Settings` dataclass with a `section`, if the method has any.
        color: Its colour in every figure.
        extra: The package extra that it needs, if any.
        from_repertoire: Whether parents are drawn from the repertoire, whatever their fitness.
        needs_behavior: False if a task may give a bare objective, as the scorer reads no more.
        needs_viable: Whether only the viable may be the champion or enter the repertoire.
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
        """A new scorer for one run."""
        offered = {"seed": seed, "distance": distance}
        offered.update(self.settings.read(config) if self.settings else {})
        taken = inspect.signature(self.scorer).parameters
        if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in taken.values()):
            offered = {name: value for name, value in offered.items() if name in taken}
        return self.scorer(**offered)
