"""What a comparison tests: one number from each run, and the words for leading in it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from neat_novelty.base.text import listed, number
from neat_novelty.comparison.sample import Sample
from neat_novelty.engine.plan import Plan
from neat_novelty.scoring.repertoire import RepertoireSettings

REPERTOIRE_FIGURES = {"coverage": "coverage", "qd_score": "QD-score"}


class Measure(NamedTuple):
    name: str  # as in `Difference.measure`
    scope: str  # "By distance": opens a sentence
    did: str  # "reached a higher distance": what an arm that clearly leads did
    values: Callable[[Sample], np.ndarray]  # higher is better
    figures: Callable[[Sequence[Sample]], str]  # "median: 7 against 3", or "" if they agree
    fair: Callable[[Sample, Sample], bool] = lambda a, b: True  # whether to test this pair


def against(label: str, figures: Sequence[str]) -> str:
    return f"{label}: {figures[0]} against {listed(figures[1:])}" if len(set(figures)) > 1 else ""


def medians(
    values: Callable[[Sample], np.ndarray], label: str = "median"
) -> Callable[[Sequence[Sample]], str]:
    return lambda arms: against(label, [number(np.median(values(arm))) for arm in arms])


def higher(name: str, words: str, values: Callable[[Sample], np.ndarray]) -> Measure:
    """A measure in which more is better."""
    return Measure(name, f"By {words}", f"reached a higher {words}", values, medians(values))


def median_wait(sample: Sample) -> str:
    """The median over all runs, which is only a bound unless more than half were solved."""
    median = np.median(sample.waits.clip(max=sample.plan.evaluations))
    return f"{'' if 2 * len(sample.solved) > len(sample.runs) else 'over '}{median:,.0f}"


def _counts(arms: Sequence[Sample]) -> str:
    return against(f"solved, of {len(arms[0].runs)}", [str(len(arm.solved)) for arm in arms])


def _counts_and_waits(arms: Sequence[Sample]) -> str:
    waits = [median_wait(arm) for arm in arms]
    known = any(arm.solved for arm in arms[1:]) and not all(w.startswith("over") for w in waits)
    return "; ".join(filter(None, [_counts(arms), against("median evaluations", waits) * known]))


# Unsolved runs tie for last place, so this one measure weighs both how often and how soon.
EVALUATIONS = Measure(
    "evaluations",
    "At solving the task",
    "did better at solving the task",
    lambda sample: -sample.waits,
    _counts_and_waits,
)
SOLVED = Measure(
    "solved", "By runs solved", "solved more runs", lambda s: np.isfinite(s.waits), _counts
)


def objective(name: str) -> Measure:
    def fair(a: Sample, b: Sample) -> bool:
        """A run that stops just past the mark says nothing of how high it could have gone."""
        return a.plan.keep_going or 2 * len(a.solved + b.solved) < len(a.runs + b.runs)

    measure = higher("objective", name, lambda sample: sample.objectives)._replace(fair=fair)
    # "objective" is also an arm's name.
    return measure._replace(scope="By the champions' scores") if name == "objective" else measure


def size(by_solutions: bool) -> Measure:
    def figures(arms: Sequence[Sample]) -> str:
        label = f"median {arms[0].size_name.replace('_', ' ')}"
        return medians(lambda arm: arm.sizes(by_solutions), label)(arms)

    def fair(a: Sample, b: Sample) -> bool:
        sizes = [set(arm.sizes(by_solutions)) for arm in (a, b)]
        return a.size_name == b.size_name and all(sizes) and len(sizes[0] | sizes[1]) > 1

    did = f"gave smaller {'solutions' if by_solutions else 'champions'}"
    return Measure("size", "By size", did, lambda s: -s.sizes(by_solutions), figures, fair)


def _same_ruler(a: Plan, b: Plan, name: str) -> bool:
    """Unless it is set, QD-score's floor comes from the first generation, which must be shared."""
    grids = RepertoireSettings.read(a.config), RepertoireSettings.read(b.config)
    same_start = (a.encoding, a.config, a.settings) == (b.encoding, b.config, b.settings)
    same_floor = name == "coverage" or same_start or grids[0].qd_floor is not None
    return grids[0] == grids[1] and same_floor


def of_repertoire(name: str) -> Measure:
    def fair(a: Sample, b: Sample) -> bool:
        """A run that stops at a solution has had less time to explore."""
        whole = a.plan.keep_going or not (a.solved or b.solved)
        measured = all(name in run.figures for run in a.runs + b.runs)
        return whole and measured and _same_ruler(a.plan, b.plan, name)

    measure = higher(name, REPERTOIRE_FIGURES[name], lambda sample: sample.figures(name))
    return measure._replace(fair=fair)
