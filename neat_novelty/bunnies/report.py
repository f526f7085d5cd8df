"""Writing the results of a comparison or a sweep as text."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.tables import align_table
from neat_novelty.bunnies.experiments import (
    MEASURES,
    Run,
    confidence_interval,
    describe_divergence,
    measure_values,
)

SWEEP_COLUMNS = ("reward_per_step", "food_per_step", "turns_per_step", "lifetime")


def comparison_report(learners: Sequence[Run], controls: Sequence[Run]) -> str:
    """Return a table of each measure for the learners and the control, and what learning gained."""
    rows = [["", "learners", "control (LR 0)"]]
    for measure, label in MEASURES.items():
        rows.append([label, _format_cell(learners, measure), _format_cell(controls, measure)])
    lines = [align_table(rows), _format_footnote(controls)]
    if not describe_divergence(learners):
        learner_rewards = measure_values(learners, "reward_per_step")
        control_rewards = measure_values(controls, "reward_per_step")
        gains = np.subtract(learner_rewards, control_rewards)  # one for each seed
        wins = np.count_nonzero(gains > 0)
        learner_lifetime = sum(measure_values(learners, "lifetime"))
        control_lifetime = sum(measure_values(controls, "lifetime"))
        lines += [
            f"Learners earned more per step in {wins} of {len(gains)} pairs. "
            f"Their mean gain was {_format_estimate(gains, '.2f')}.",
            f"They lived {learner_lifetime / control_lifetime:.1f} times as long.",
        ]
    return "\n".join(lines)


def sweep_report(
    name: str, learners: Sequence[Sequence[Run]], controls: Sequence[Sequence[Run]]
) -> str:
    """Return a table with a row for each value of a parameter, given a list of runs for each."""
    labels = [MEASURES[measure] for measure in SWEEP_COLUMNS]
    rows = [[name, *labels, "control's reinforcement"]]
    for runs, control_runs in zip(learners, controls):
        value = runs[0].parameters[name]
        cells = [_format_cell(runs, measure) for measure in SWEEP_COLUMNS]
        rows.append([f"{value:g}", *cells, _format_cell(control_runs, "reward_per_step")])
    return f"{align_table(rows)}\n{_format_footnote(controls[0])}"


def _format_cell(runs: Sequence[Run], measure: str) -> str:
    """Format a measure's mean over the runs, and its interval, which is cut to possible values."""
    if describe_divergence(runs):
        return "diverged"
    values = measure_values(runs, measure)
    if measure == "reward_per_step":
        return _format_estimate(values, ".2f")
    if measure == "lifetime":
        return _format_estimate(values, ".0f", least=0, most=runs[0].steps)
    return _format_estimate(values, ".3f", least=0)


def _format_estimate(
    values: ArrayLike, spec: str, least: float = -math.inf, most: float = math.inf
) -> str:
    """Return "mean [low, high]" in the format `spec`, or only the mean if it has no interval."""
    mean, low, high = map(float, confidence_interval(values))
    if math.isnan(low):
        return f"{mean:{spec}}"
    low = max(low, least)
    high = min(high, most)
    return f"{mean:{spec}} [{low:{spec}}, {high:{spec}}]"


def _format_footnote(runs: Sequence[Run]) -> str:
    """Return a line for under a table, which gives the runs' seeds and length."""
    first = runs[0]
    if len(runs) == 1:
        seeds = f"Seed {first.seed} alone, so no intervals."
    else:
        seeds = f"Means over seeds {first.seed} to {runs[-1].seed}, with 95% intervals."
    # The founders are the bunnies that the run starts with.
    return f"{seeds} Lifetimes are the founders', within {first.steps:,} steps."
