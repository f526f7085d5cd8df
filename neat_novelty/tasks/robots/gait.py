"""How regular a gait is: whether it repeats, and whether the legs all do the same thing."""

from itertools import combinations

import numpy as np

from neat_novelty.tasks.robots.recording import Recording

SETTLING = 1.0  # seconds at the start that are left out
LONGEST_STRIDE = 1.5  # seconds


def gait_figures(trial: Recording) -> dict[str, float]:
    """Both are 1 for a perfectly regular gait, and 0 for one too short to have two strides."""
    legs = trial.contacts.shape[1]
    angles = trial.angles[trial.times >= SETTLING]
    if trial.times[-1] < SETTLING + 2 * LONGEST_STRIDE or not np.isfinite(angles).all():
        return {"leg_likeness": 0.0, "repetition": 0.0}
    lags = round(LONGEST_STRIDE / trial.times[1])
    return {
        "leg_likeness": leg_likeness(np.split(angles, legs, axis=1), lags),
        "repetition": repetition(angles, lags),
    }


def leg_likeness(legs: list[np.ndarray], lags: int) -> float:
    """How well one leg's joint angles match another's at the best delay: the mean over pairs."""
    pairs = combinations(legs, 2)
    return float(np.mean([max(*_matches(a, b, lags), *_matches(b, a, lags)) for a, b in pairs]))


def repetition(angles: np.ndarray, lags: int) -> float:
    """How well all the joint angles match themselves a stride later."""
    matches = _matches(angles, angles, lags)
    # Any smooth motion matches itself a moment later, so a stride starts after the first mismatch.
    later = np.logical_or.accumulate(matches < 0)
    return float(matches[later].max(initial=0))


def _matches(a: np.ndarray, b: np.ndarray, lags: int) -> np.ndarray:
    """2 Σ a b / (Σ a² + Σ b²), with b delayed by 0 to `lags` rows and each joint's mean removed.

    Unlike a correlation, it is 1 only if the two agree in size as well as in shape.
    """
    a, b = a - a.mean(axis=0), b - b.mean(axis=0)
    matches = np.zeros(lags + 1)
    for lag in range(lags + 1):
        early, late = a[: len(a) - lag], b[lag:]
        power = np.sum(early**2) + np.sum(late**2)
        if power > 1e-6 * early.size:  # a joint that is still has no gait
            matches[lag] = 2 * np.sum(early * late) / power
    return matches
