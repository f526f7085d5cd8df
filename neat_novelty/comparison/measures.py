"""What a comparison tests: one number from each run, and the words for leading in it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from neat_novelty.base.text import listed, number
from neat_novelty.comparison.sample import Sample
from neat_novelty.result import Result

REPERTOIRE_FIGURES = {
    "coverage": "coverage",
    "qd_score": "QD-score",
    "mean_member": "members' mean",
}
# What may decide on any task. So may a figure from the task's own `measure`.
BY = ("evaluations", "solved", "objective", *REPERTOIRE_FIGURES, "size")
_MOST_LISTED = 3

Arms = Sequence[Sample]


class Measure(NamedTuple):
    name: str  # as in `Difference.measure`
    scope: str  # "By distance": opens a sentence
    did: str  # "reached a higher distance": what an arm that clearly leads did
    values: Callable[[Sample], np.ndarray]  # higher is better
    figures: Callable[[Arms, Arms], str]  # "median: 7 against 3", or "" if they agree
    fair: Callable[[Sample, Sample], bool] = lambda a, b: True  # whether to test this pair


def measure_name(text: str) -> str:
    """Return the name in BY that the text spells, as "QD-score" does, or else the text itself."""
    name = text.lower().replace("-", "_")
    return name if name in BY else text


def own_figures(run: Result) -> list[str]:
    """Return the names of the run's figures that describe its champion, and not its repertoire."""
    return [name for name in run.figures if name not in (*REPERTOIRE_FIGURES, "qd_floor")]


def against(label: str, figure: Callable[[Sample], str], values: Callable) -> Callable:
    """The leaders' figures against the others'. Those of many arms are given as a range."""

    def side(arms: Arms) -> str:
        if len(arms) <= _MOST_LISTED:
            return listed([figure(arm) for arm in arms])
        ranked = sorted(arms, key=lambda arm: np.median(values(arm)))
        return " to ".join(dict.fromkeys([figure(ranked[0]), figure(ranked[-1])]))

    def figures(leaders: Arms, others: Arms) -> str:
        differ = len({figure(arm) for arm in (*leaders, *others)}) > 1
        return f"{label}: {side(leaders)} against {side(others)}" if differ else ""

    return figures


def medians(values: Callable[[Sample], np.ndarray], label: str = "median") -> Callable:
    return against(label, lambda arm: number(np.median(values(arm))), values)


def higher(name: str, words: str, values: Callable[[Sample], np.ndarray]) -> Measure:
    """A measure in which more is better."""
    return Measure(name, f"By {words}", f"reached a higher {words}", values, medians(values))


def median_wait(sample: Sample) -> str:
    """The median over all runs, which is only a bound unless more than half were solved."""
    median = np.median(sample.waits.clip(max=sample.plan.evaluations))
    return f"{'' if 2 * len(sample.solved) > len(sample.runs) else 'over '}{median:,.0f}"


def _counts(leaders: Arms, others: Arms) -> str:
    label = f"solved, of {len(leaders[0].runs)}"
    return against(label, lambda a: str(len(a.solved)), lambda a: len(a.solved))(leaders, others)


def _counts_and_waits(leaders: Arms, others: Arms) -> str:
    waits = against("median evaluations", median_wait, lambda arm: arm.waits)(leaders, others)
    bounds = all(median_wait(arm).startswith("over") for arm in (*leaders, *others))
    known = any(arm.solved for arm in others) and not bounds
    return "; ".join(filter(None, [_counts(leaders, others), waits * known]))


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
    return measure._replace(scope="By the best objective") if name == "objective" else measure


def size(by_solutions: bool) -> Measure:
    def figures(leaders: Arms, others: Arms) -> str:
        label = f"median {leaders[0].size_name.replace('_', ' ')}"
        sized = [
            [arm for arm in arms if arm.sizes(by_solutions).size] for arms in (leaders, others)
        ]
        return medians(lambda arm: arm.sizes(by_solutions), label)(*sized) if all(sized) else ""

    def fair(a: Sample, b: Sample) -> bool:
        return a.size_name == b.size_name and all(arm.sizes(by_solutions).size for arm in (a, b))

    did = f"gave smaller {'solutions' if by_solutions else 'champions'}"
    return Measure("size", "By size", did, lambda s: -s.sizes(by_solutions), figures, fair)


def of_figure(name: str) -> Measure:
    """Return the measure for one of `result.figures`: the repertoire's, or the task's own."""
    words = REPERTOIRE_FIGURES.get(name, name)
    return higher(name, words, lambda sample: sample.figures(name))
