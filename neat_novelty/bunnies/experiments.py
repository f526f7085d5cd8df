"""Measuring the bunnies, in ways that deaths cannot flatter.

A rate is summed over every step of every bunny, whether or not it lived to the end, and the dead
give way to untrained newborns. Lifetime follows all the founders from the first step, and one
that outlives the run counts as the run's length.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.files import Data
from neat_novelty.bunnies.critter import Diverged
from neat_novelty.bunnies.learner import Learner
from neat_novelty.bunnies.parameters import Parameters
from neat_novelty.bunnies.world import MakeLearner, World

PERIODS = 20  # the points on a curve
RATES = ("reward", "food", "bumps", "chewed", "turns")
MEASURES = {
    "reward_per_step": "reinforcement per step",
    "food_per_step": "meals per step",
    "bumps_per_step": "bumps per step",
    "chewed_per_step": "chewed on, per step",
    "turns_per_step": "turns per step",
    "lifetime": "mean lifetime",
}
SWEEPS = {
    "DISCOUNT": (0, 0.3, 0.6, 0.8, 0.9, 0.99),
    "LR": (0, 0.01, 0.03, 0.1, 0.2, 0.4, 1),
    "EXPLOITATION": (0, 0.1, 0.3, 1, 3, 100),
    "TURN_COST": (0, 0.5, 1, 2, 5),
}


@dataclass(frozen=True)
class Run:
    """One world's record. A run that diverged has no figures."""

    parameters: Parameters
    seed: int
    steps: int
    diverged: bool = False
    measures: dict[str, float] = field(default_factory=dict)  # over the whole run
    curves: dict[str, np.ndarray] = field(default_factory=dict)  # each rate, a period at a time
    lifetimes: Sequence[int] = ()  # of the founders
    weights: Sequence[np.ndarray] = ()  # of the founders, at death or at the end

    def record(self) -> Data:
        """The run as one flat row, for JSON."""
        return {
            "learning": self.parameters.LR > 0,
            "seed": self.seed,
            **{name: self.measures.get(name) for name in MEASURES},
            "diverged": self.diverged,
            "steps": self.steps,
            **self.parameters,
        }


def period_ends(steps: int) -> np.ndarray:
    return np.arange(1, PERIODS + 1) * steps // PERIODS


def simulate(
    parameters: Parameters, seed: int, steps: int, make_learner: MakeLearner = Learner
) -> Run:
    world = World(parameters, seed, make_learner)
    founders = list(world.bunnies)
    tallies = []
    try:
        for end in period_ends(steps):
            while world.time < end:
                world.step()
            tallies.append([world.tally[name] for name in ("steps", *RATES)])
    except Diverged:
        return Run(parameters, seed, steps, diverged=True)
    lived, *counts = np.diff(tallies, axis=0, prepend=0).T
    lifetimes = [bunny.steps_lived for bunny in founders]
    measures = {f"{name}_per_step": world.tally[name] / world.tally["steps"] for name in RATES}
    return Run(
        parameters,
        seed,
        steps,
        measures=measures | {"lifetime": sum(lifetimes) / len(lifetimes)},
        curves={f"{name}_per_step": count / lived for name, count in zip(RATES, counts)},
        lifetimes=lifetimes,
        weights=[bunny.network.weights for bunny in founders],
    )


def control(parameters: Parameters) -> Parameters:
    """The same bunnies, never learning."""
    return replace(parameters, LR=0.0)


def divergence(runs: Sequence[Run]) -> str:
    """How many of the runs diverged, or "" if none did.

    If any did, the others are not averaged either: they are only the lucky ones.
    """
    count = sum(run.diverged for run in runs)
    return f"diverged in {count} of {len(runs)} runs" if count else ""


def interval(values: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean over runs (a value or a row each), and Student's 95% interval for it.

    Its ends are NaN where the runs are all alike, as they then show nothing of the spread.
    """
    values = np.asarray(values, float)
    runs, mean = len(values), values.mean(axis=0)
    half = _student(runs - 1) * values.std(axis=0, ddof=1) / np.sqrt(runs) if runs > 1 else 0
    half = np.where(np.ptp(values, axis=0) > 0, half, np.nan)
    return mean, mean - half, mean + half


def _student(freedom: int) -> float:
    """Student's t for 95%. The angle atan(t / √freedom) has the density cos ** (freedom - 1)."""
    edges = np.linspace(0, np.pi / 2, 10_001)
    shares = np.cumsum(np.cos((edges[:-1] + edges[1:]) / 2) ** (freedom - 1))
    return float(np.sqrt(freedom) * np.tan(np.interp(0.95 * shares[-1], shares, edges[1:])))
