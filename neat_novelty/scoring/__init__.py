"""The scorer contract: a scorer knows what to reward, and gives one fitness for each outcome."""

from typing import Any

import numpy as np

from neat_novelty.errors import InputError
from neat_novelty.evaluation import Outcomes
from neat_novelty.settings import FLAG, SHARE, Rule

METHODS = ("novelty", "objective", "random", "local-competition", "minimal-criteria")
ADMISSIONS = ("most-novel", "threshold", "adaptive", "chance")

# A config's [Novelty] section.
RULES = {
    "k": Rule(int, 1, 10_000),
    "admission": Rule(str, choices=ADMISSIONS),
    "threshold": Rule(float, 0, optional=True),
    "chance": SHARE,
    "most_novel": Rule(int, 0, 100_000),
    "limit": Rule(int, 1, optional=True),
    "rescale": FLAG,
    "founders": Rule(int, 0, 100_000),
}
DEFAULTS: dict[str, Any] = {
    "k": 15,
    "admission": "most-novel",  # unlike a threshold, it suits behaviours of any scale
    "threshold": None,
    "chance": 0.001,
    "most_novel": 3,
    "limit": None,
    "rescale": False,
    "founders": 0,
}
LAB_SETTINGS = ("k", "limit", "threshold")


def with_implied_admission(usual: str, stated: dict[str, Any]) -> dict[str, Any]:
    """Whoever sets a threshold, a chance or most_novel means it to be used."""
    names = [name for name in ("threshold", "chance", "most_novel") if stated.get(name) is not None]
    if "admission" in stated:
        admission = stated["admission"]
    elif len(names) > 1:
        raise InputError(f"{' and '.join(names)} belong to different rules: set admission too")
    elif not names or (names == ["threshold"] and usual == "adaptive"):
        return stated
    else:
        admission = names[0].replace("_", "-")
    if admission in ("threshold", "adaptive"):
        return stated | {"admission": admission}
    if "threshold" in names:
        raise InputError(
            f"admission is {admission}, which would ignore the threshold. "
            "Set admission to threshold or adaptive, or threshold to none."
        )
    return stated | {"admission": admission, "threshold": None}


class Scorer:
    """The base scores by the objective."""

    def fitness(self, outcomes: Outcomes, new: np.ndarray) -> np.ndarray:
        """Score a generation. `new` is false for elites whose earlier outcome is reused."""
        return outcomes.objectives

    @property
    def archive(self) -> np.ndarray:
        """The archived behaviours, oldest first."""
        return np.empty((0, 0))

    def figures(self) -> dict[str, float]:
        """What a result should record about the scoring."""
        return {}

    def state(self) -> dict[str, Any]:
        return {}

    def restore(self, state: dict[str, Any]) -> None:
        pass
