"""What a comparison measures: the finished runs of each arm, and one number from each run.

Nothing here needs SciPy.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neat_novelty.base.text import format_number, join_words
from neat_novelty.comparison.arms import Arm
from neat_novelty.result import Result

# The keys of `result.figures` that describe a run's repertoire, and the words for each.
REPERTOIRE_FIGURES = {
    "coverage": "coverage",
    "qd_score": "QD-score",
    "mean_member": "members' mean",
}
# The measures that may decide on any task. So may a figure from the task's own `measure`.
BY = ("evaluations", "solved", "objective", *REPERTOIRE_FIGURES, "size")
MOST_LISTED = 3  # the most arms that a sentence lists one by one


@dataclass(frozen=True, eq=False)
class Sample(Arm):
    """A Sample is one arm of a comparison, together with its finished runs."""

    runs: list[Result]  # in the order of their seeds; in a study, level by level

    @property
    def solved(self) -> list[Result]:
        return [run for run in self.runs if run.solved]

    @property
    def solved_tally(self) -> str:
        """Return how many of the runs were solved, as in "3 of 5"."""
        return f"{len(self.solved)} of {len(self.runs)}"

    @property
    def solved_at_once(self) -> int:
        """Count the runs that were solved in their first generation."""
        return sum(run.solved_in == 1 for run in self.runs)

    @property
    def evaluations_to_solve(self) -> np.ndarray:
        """Return the evaluations that each run took to find a solution, or infinity if unsolved."""
        return np.array([run.evaluations if run.solved else np.inf for run in self.runs])

    @property
    def objectives(self) -> np.ndarray:
        return np.array([run.objective for run in self.runs])

    def figures(self, name: str) -> np.ndarray:
        """Return one named number, such as "coverage", from each run that recorded it."""
        return np.array([run.figures[name] for run in self.runs if name in run.figures])

    @property
    def size_name(self) -> str:
        """Return the name of the main count of an individual's size, such as "connections"."""
        return list(self.runs[0].size)[-1]  # every encoding lists its main count last

    def sizes(self, solved_only: bool, name: str = "") -> np.ndarray:
        """Return one count of each champion's size, which by default is the main count."""
        name = name or self.size_name
        runs = self.solved if solved_only else self.runs
        return np.array([run.size[name] for run in runs if name in run.size])


@dataclass(frozen=True)
class Measure:
    """A Measure takes one number from each run, by which two arms can be tested.

    This class reads the number from `run.figures`. Its subclasses find their numbers elsewhere.
    """

    name: str  # as in `Difference.measure`
    words: str  # what the verdict calls it

    def raw_values(self, sample: Sample) -> np.ndarray:
        """Return a number for each run, in the units that pictures show."""
        return sample.figures(self.name)

    def values(self, sample: Sample) -> np.ndarray:
        """Return a number for each run to test and rank by, where higher is always better."""
        return self.raw_values(sample)

    def has_values(self, sample: Sample) -> bool:
        return len(self.values(sample)) > 0

    def can_test(self, first: Sample, second: Sample) -> bool:
        """Return whether a secondary test of these two arms would be fair."""
        return True

    def score(self, sample: Sample) -> float:
        """Return the one number that the verdict quotes for an arm."""
        return float(np.median(self.raw_values(sample)))

    def format_score(self, sample: Sample) -> str:
        return format_number(self.score(sample))

    def format_gap(self, leaders: Sequence[Sample], others: Sequence[Sample]) -> str:
        """Return the evidence for a lead, as in "median: 7 against 3", or "" if there is none."""
        return self._contrast("median", leaders, others)

    def _contrast(self, label: str, leaders: Sequence[Sample], others: Sequence[Sample]) -> str:
        """Return the leaders' scores against the others', or "" if all the scores read alike."""
        scores = {self.format_score(arm) for arm in (*leaders, *others)}
        if len(scores) == 1:
            return ""
        return f"{label}: {self._format_scores(leaders)} against {self._format_scores(others)}"

    def _format_scores(self, arms: Sequence[Sample]) -> str:
        """List the scores of a few arms, or give the range of the scores of many."""
        if len(arms) <= MOST_LISTED:
            return join_words([self.format_score(arm) for arm in arms])
        ranked = sorted(arms, key=self.score)
        lowest = self.format_score(ranked[0])
        highest = self.format_score(ranked[-1])
        return lowest if lowest == highest else f"{lowest} to {highest}"


class Solved(Measure):
    """This measure is whether each run found a solution."""

    def raw_values(self, sample: Sample) -> np.ndarray:
        return np.isfinite(sample.evaluations_to_solve)  # an unsolved run's count is infinity

    def score(self, sample: Sample) -> float:
        return len(sample.solved)

    def format_gap(self, leaders: Sequence[Sample], others: Sequence[Sample]) -> str:
        return self._contrast(f"solved, of {len(leaders[0].runs)}", leaders, others)


class Evaluations(Measure):
    """This measure is how soon each run found a solution.

    Unsolved runs tie for last place, so the measure rewards both solving often and solving soon.
    """

    def raw_values(self, sample: Sample) -> np.ndarray:
        # A picture cannot show infinity, so an unsolved run counts as the whole budget.
        return sample.evaluations_to_solve.clip(max=sample.plan.evaluations)

    def values(self, sample: Sample) -> np.ndarray:
        return -sample.evaluations_to_solve  # negated, because fewer is better

    def score(self, sample: Sample) -> float:
        return float(np.median(sample.evaluations_to_solve))

    def format_score(self, sample: Sample) -> str:
        """Format the median of all runs, which is only a lower bound unless most were solved."""
        median = np.median(self.raw_values(sample))
        return f"{median:,.0f}" if _is_mostly_solved(sample) else f"over {median:,.0f}"

    def format_gap(self, leaders: Sequence[Sample], others: Sequence[Sample]) -> str:
        """Return the counts of solved runs, and the median evaluations if they add anything."""
        gaps = [SOLVED.format_gap(leaders, others)]
        has_exact_median = any(_is_mostly_solved(arm) for arm in (*leaders, *others))
        if has_exact_median and any(arm.solved for arm in others):
            gaps.append(self._contrast("median evaluations", leaders, others))
        return "; ".join(gap for gap in gaps if gap)


SOLVED = Solved("solved", "runs solved")
EVALUATIONS = Evaluations("evaluations", "solving the task")


def _is_mostly_solved(sample: Sample) -> bool:
    return len(sample.solved) > len(sample.runs) / 2


class Objective(Measure):
    """This measure is the best objective that each run reached."""

    def raw_values(self, sample: Sample) -> np.ndarray:
        return sample.objectives

    def can_test(self, first: Sample, second: Sample) -> bool:
        # A run that stopped at its first solution does not show how high it could have gone. So
        # the test is fair only if runs keep going, or if fewer than half of them were solved.
        few_solved = len(first.solved + second.solved) < len(first.runs + second.runs) / 2
        return first.plan.keep_going or few_solved


@dataclass(frozen=True)
class Size(Measure):
    """This measure is how small each run's champion is."""

    solved_only: bool  # whether to leave out the champions that are not solutions

    def raw_values(self, sample: Sample) -> np.ndarray:
        return sample.sizes(self.solved_only)

    def values(self, sample: Sample) -> np.ndarray:
        return -self.raw_values(sample)  # negated, because smaller is better

    def can_test(self, first: Sample, second: Sample) -> bool:
        both_have_sizes = self.has_values(first) and self.has_values(second)
        return both_have_sizes and first.size_name == second.size_name

    def format_gap(self, leaders: Sequence[Sample], others: Sequence[Sample]) -> str:
        unit = leaders[0].size_name.replace("_", " ")
        # An arm that solved nothing may have no sizes.
        leaders = [arm for arm in leaders if self.has_values(arm)]
        others = [arm for arm in others if self.has_values(arm)]
        return self._contrast(f"median {unit}", leaders, others) if leaders and others else ""


def parse_measure_name(text: str) -> str:
    """Turn a spelling such as "QD-score" into a built-in measure's name. Leave other text alone."""
    name = text.lower().replace("-", "_")
    return name if name in BY else text


def champion_figure_names(run: Result) -> list[str]:
    """Return the names of the run's figures that describe its champion, and not its repertoire."""
    return [name for name in run.figures if name not in (*REPERTOIRE_FIGURES, "qd_floor")]
