"""Measuring the bunnies, so that the deaths of poor learners cannot make the results look better.

A rate covers every step of every bunny, whether or not that bunny lived to the end. Dead bunnies
are replaced by untrained newborns. Lifetime follows the founders, the bunnies that were there at
the start. A founder that outlives the run counts as having lived for the run's length.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.files import Data
from neat_novelty.bunnies.critter import Diverged
from neat_novelty.bunnies.learner import Learner
from neat_novelty.bunnies.parameters import Parameters
from neat_novelty.bunnies.world import MakeLearner, World

PERIODS = 20  # a run is cut into this many periods, and each gives one point on a curve
RATES = ("reward", "food", "bumps", "chewed", "turns")
MEASURES = {  # each one's key in results.json, and its label
    "reward_per_step": "reinforcement per step",
    "food_per_step": "meals per step",
    "bumps_per_step": "bumps per step",
    "chewed_per_step": "chewed on, per step",
    "turns_per_step": "turns per step",
    "lifetime": "mean lifetime",
}
# The values that `bunnies sweep` tries by default. A bunny learns in its lifetime and nothing
# evolves, so this sweep cannot be a `compare --vary`, whose runs are searches.
SWEEPS = {
    "DISCOUNT": (0, 0.3, 0.6, 0.8, 0.9, 0.99),
    "LR": (0, 0.01, 0.03, 0.1, 0.2, 0.4, 1),
    "EXPLOITATION": (0, 0.1, 0.3, 1, 3, 100),
    "TURN_COST": (0, 0.5, 1, 2, 5),
}


@dataclass(frozen=True)
class Run:
    """A Run records the life of one world. A run that diverged has no figures."""

    parameters: Parameters
    seed: int
    steps: int
    diverged: bool = False
    measures: dict[str, float] = field(default_factory=dict)  # over the whole run
    curves: dict[str, np.ndarray] = field(default_factory=dict)  # each rate, a period at a time
    lifetimes: Sequence[int] = ()  # of the founders
    weights: Sequence[np.ndarray] = ()  # of the founders, at death or at the end

    def record(self) -> Data:
        """Return the run as one flat row, for JSON."""
        return {
            "learning": self.parameters.LR > 0,
            "seed": self.seed,
            **{name: self.measures.get(name) for name in MEASURES},
            "diverged": self.diverged,
            "steps": self.steps,
            **self.parameters,
        }


def period_ends(steps: int) -> np.ndarray:
    """Return the time step at which each period of a run ends."""
    return np.arange(1, PERIODS + 1) * steps // PERIODS


def simulate(
    parameters: Parameters, seed: int, steps: int, make_learner: MakeLearner = Learner
) -> Run:
    """Run one world for this many steps, and measure its bunnies."""
    world = World(parameters, seed, make_learner)
    founders = list(world.bunnies)
    tallies = []  # a row of running totals at the end of each period
    try:
        for end in period_ends(steps):
            while world.time < end:
                world.step()
            tallies.append([world.tally[name] for name in ("steps", *RATES)])
    except Diverged:
        return Run(parameters, seed, steps, diverged=True)

    # np.diff turns running totals such as 5, 12, 20 into what each period added: 5, 7, 8.
    # Then .T gives one array for the steps, and one for each of the RATES.
    steps_lived, *counts = np.diff(tallies, axis=0, prepend=0).T
    measures = {}
    curves = {}
    for name, count in zip(RATES, counts):
        measure = f"{name}_per_step"
        measures[measure] = world.tally[name] / world.tally["steps"]
        curves[measure] = count / steps_lived
    lifetimes = [bunny.steps_lived for bunny in founders]
    measures["lifetime"] = fmean(lifetimes)
    return Run(
        parameters,
        seed,
        steps,
        measures=measures,
        curves=curves,
        lifetimes=lifetimes,
        weights=[bunny.network.weights for bunny in founders],
    )


def control(parameters: Parameters) -> Parameters:
    """Return the parameters of the control: the same bunnies, never learning."""
    return replace(parameters, LR=0.0)


def measure_values(runs: Sequence[Run], measure: str) -> list[float]:
    """Return each run's value of one of the MEASURES."""
    return [run.measures[measure] for run in runs]


def describe_divergence(runs: Sequence[Run]) -> str:
    """Return a phrase such as "diverged in 1 of 12 runs", or "" if no run diverged.

    Callers show no mean if any run diverged, because the other runs would be a biased sample.
    """
    count = sum(run.diverged for run in runs)
    return f"diverged in {count} of {len(runs)} runs" if count else ""


def confidence_interval(values: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return (mean, low, high): the mean of the runs, and the ends of Student's 95% interval.

    `values` has a number or a row for each run. Where all the runs are equal, they show nothing of
    the spread, and the ends are NaN.
    """
    values = np.asarray(values, float)
    runs = len(values)
    mean = values.mean(axis=0)
    margin: ArrayLike = 0
    if runs > 1:
        margin = _students_t(runs - 1) * values.std(axis=0, ddof=1) / np.sqrt(runs)
    runs_differ = np.ptp(values, axis=0) > 0  # ptp is the largest value minus the smallest
    margin = np.where(runs_differ, margin, np.nan)
    return mean, mean - margin, mean + margin


def _students_t(degrees_of_freedom: int) -> float:
    """Return Student's t for a 95% interval, without SciPy, which the bunnies must not need.

    With n degrees of freedom, write t as √n * tan(angle). The angle's probability density is then
    in proportion to cos(angle) ** (n - 1). This function adds up thin slices under that curve,
    finds the angle at which they reach 95% of the whole area, and turns that angle back into t.
    """
    edges = np.linspace(0, np.pi / 2, 10_001)
    middles = (edges[:-1] + edges[1:]) / 2
    areas = np.cumsum(np.cos(middles) ** (degrees_of_freedom - 1))  # up to each slice's end
    angle = np.interp(0.95 * areas[-1], areas, edges[1:])
    return float(np.sqrt(degrees_of_freedom) * np.tan(angle))
