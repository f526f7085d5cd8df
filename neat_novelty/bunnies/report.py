"""A comparison or a sweep as text."""

import math
from collections.abc import Sequence

from neat_novelty.base.tables import as_text
from neat_novelty.bunnies.experiments import MEASURES, Run, divergence, interval

SWEEP_COLUMNS = ("reward_per_step", "food_per_step", "turns_per_step", "lifetime")


def comparison_report(learners: Sequence[Run], controls: Sequence[Run]) -> str:
    rows = [["", "learners", "control (LR 0)"]]
    rows += [[MEASURES[m], _cell(learners, m), _cell(controls, m)] for m in MEASURES]
    lines = [as_text(rows), _basis(controls)]
    if not divergence(learners):
        gains = [
            learner.measures["reward_per_step"] - control.measures["reward_per_step"]
            for learner, control in zip(learners, controls)
        ]
        lives = [sum(run.measures["lifetime"] for run in runs) for runs in (learners, controls)]
        lines += [
            f"Learners earned more per step in {sum(gain > 0 for gain in gains)} of {len(gains)} "
            f"pairs. Their mean gain was {_estimate(gains, '.2f')}.",
            f"They lived {lives[0] / lives[1]:.1f} times as long.",
        ]
    return "\n".join(lines)


def sweep_report(
    name: str, learners: Sequence[Sequence[Run]], controls: Sequence[Sequence[Run]]
) -> str:
    rows = [[name, *(MEASURES[m] for m in SWEEP_COLUMNS), "control's reinforcement"]]
    for runs, baseline in zip(learners, controls):
        value, cells = getattr(runs[0].parameters, name), [_cell(runs, m) for m in SWEEP_COLUMNS]
        rows.append([f"{value:g}", *cells, _cell(baseline, "reward_per_step")])
    return f"{as_text(rows)}\n{_basis(controls[0])}"


def _cell(runs: Sequence[Run], measure: str) -> str:
    if divergence(runs):
        return "diverged"
    style = {"lifetime": ".0f", "reward_per_step": ".2f"}.get(measure, ".3f")
    least = -math.inf if measure == "reward_per_step" else 0
    most = runs[0].steps if measure == "lifetime" else math.inf
    return _estimate([run.measures[measure] for run in runs], style, least, most)


def _estimate(
    values: Sequence[float], style: str, least: float = -math.inf, most: float = math.inf
) -> str:
    mean, low, high = map(float, interval(values))
    ends = "" if math.isnan(low) else f" [{max(low, least):{style}}, {min(high, most):{style}}]"
    return f"{mean:{style}}{ends}"


def _basis(runs: Sequence[Run]) -> str:
    first, last = runs[0], runs[-1]
    seeds = f"Means over seeds {first.seed} to {last.seed}, with 95% intervals."
    seeds = seeds if len(runs) > 1 else f"Seed {first.seed} alone, so no intervals."
    return f"{seeds} Lifetimes are the founders', within {first.steps:,} steps."
