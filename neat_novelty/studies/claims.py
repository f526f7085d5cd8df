"""Four claims that Clune et al. make for HyperNEAT, measured on a comparison with FT-NEAT."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from neat_novelty.base.text import format_number, format_p_value
from neat_novelty.comparison import Comparison, load_comparison, stats, tables
from neat_novelty.comparison.folder import is_comparison
from neat_novelty.comparison.measures import Sample
from neat_novelty.errors import InputError
from neat_novelty.result import Result
from neat_novelty.studies.offspring import Offspring, breed_matched_offspring, repeat_run

MUCH_WORSE = 0.5  # a mutant is much worse if it walks less than this share of its parent's distance
_COMMAND = "compare quadruped --encodings hyperneat,ft-neat --methods objective"


class Evidence(NamedTuple):
    """The Evidence from one run is its result, and the children that were bred from it."""

    run: Result
    offspring: Offspring

    def better_mutants(self) -> np.ndarray:
        """Return 100 for each mutant that beat its parent, and 0 for the rest.

        The mean of these numbers is then a percentage.
        """
        return np.where(self.offspring.mutant_ratios > 1, 100, 0)

    def much_worse_mutants(self) -> np.ndarray:
        """Return 100 for each mutant that did much worse than its parent, and 0 for the rest."""
        return np.where(self.offspring.mutant_ratios < MUCH_WORSE, 100, 0)

    def child_gaps(self) -> np.ndarray:
        """Return by what percentage each child's distance differs from the mean of its parents'."""
        return 100 * np.abs(self.offspring.crossover_ratios - 1)


class ClaimMeasure(NamedTuple):
    """A ClaimMeasure is one number for each run, by which a claim is tested."""

    claim: int  # a key of CLAIMS
    name: str
    observe: Callable[[Evidence], Sequence[float] | np.ndarray]  # a run's value is their mean
    claimed_higher: bool = True  # whether the claim is that HyperNEAT's values are higher

    def values(self, arm: Sequence[Evidence]) -> np.ndarray:
        """Return the mean observation of each of the arm's runs that has any."""
        by_run = [self.observe(evidence) for evidence in arm]
        return np.array([np.mean(observations) for observations in by_run if len(observations)])


CLAIMS = {
    1: "HyperNEAT walks farther",
    2: "Its gaits are more regular",
    3: "Its mutations give more better children, and more that are much worse",
    4: "Its crossover children are more like their parents",
}
MEASURES = (
    ClaimMeasure(1, "distance (m)", lambda evidence: [evidence.run.objective]),
    ClaimMeasure(2, "leg likeness", lambda evidence: [evidence.run.figures["leg_likeness"]]),
    ClaimMeasure(2, "repetition", lambda evidence: [evidence.run.figures["repetition"]]),
    ClaimMeasure(3, "mutants that beat the parent (%)", Evidence.better_mutants),
    ClaimMeasure(3, "mutants under half the parent (%)", Evidence.much_worse_mutants),
    ClaimMeasure(4, "child's gap from its parents (%)", Evidence.child_gaps, claimed_higher=False),
)
# This measure is not tested. It shows that the two arms' parents were of like quality.
_PARENTS = ClaimMeasure(
    3, "the mutants' parents (m)", lambda evidence: evidence.offspring.mutant_parents
)


class Finding(NamedTuple):
    """A Finding is the outcome of testing HyperNEAT against one control in one measure."""

    measure: ClaimMeasure
    values: list[np.ndarray]  # HyperNEAT's and then the control's, with a value for each run
    corrected_p: float  # after Holm's correction
    effect: float  # the chance that a run of HyperNEAT has the higher value

    @property
    def verdict(self) -> str:
        if any(len(arm_values) == 0 for arm_values in self.values):
            return "no parents of like quality"
        if self.corrected_p >= stats.LEVEL:
            return "no clear difference"
        is_higher = self.effect > 0.5
        return "as claimed" if is_higher == self.measure.claimed_higher else "the opposite"


def judge(arms: Collection[Sequence[Evidence]]) -> list[Finding]:
    """Test HyperNEAT, which is the first of the two arms, against the other in each measure.

    Each run gives a single value, because the children of one run are not independent.
    """
    values_by_measure = [[measure.values(arm) for arm in arms] for measure in MEASURES]
    tests = [stats.mann_whitney(hyperneat, control) for hyperneat, control in values_by_measure]
    p_values, effects = zip(*tests)  # each test is a pair (p, effect)
    rows = zip(MEASURES, values_by_measure, stats.holm(p_values), effects)
    return [Finding(*row) for row in rows]  # a row holds a Finding's four fields, in their order


@dataclass
class Contest:
    """A Contest sets HyperNEAT against one control. Print it to see its table."""

    evidence: dict[Sample, list[Evidence]]  # HyperNEAT's, and then the control's

    @cached_property
    def findings(self) -> list[Finding]:
        return judge(self.evidence.values())

    def __str__(self) -> str:
        arm_names = [sample.name for sample in self.evidence]
        table = [["median of the runs", *arm_names, "corrected p", ""]]
        for finding in self.findings:
            label = f"{finding.measure.claim}. {finding.measure.name}"
            medians = [_format_median(values) for values in finding.values]
            table.append([label, *medians, format_p_value(finding.corrected_p), finding.verdict])
        medians = [_format_median(_PARENTS.values(arm)) for arm in self.evidence.values()]
        table.append([_PARENTS.name, *medians, "", ""])
        return tables.format_table(table)


def _format_median(values: np.ndarray) -> str:
    return format_number(np.median(values), digits=3) if len(values) else "none"


class Study(NamedTuple):
    """A Study holds a contest for each control. Print it to see the claims and the tables."""

    samples: list[Sample]  # HyperNEAT, then each control
    contests: list[Contest]
    children: int  # how many were bred from each run by mutation, and also by crossover

    def __str__(self) -> str:
        lines = [
            tables.format_heading(self.samples[0]),
            f"From parents of like quality throughout each run, {self.children} children by "
            f"mutation and {self.children} by crossover",
            "",
        ]
        lines += [f"{key}. {claim}" for key, claim in CLAIMS.items()]
        lines += [f"\n{contest}" for contest in self.contests]
        lines.append("corrected p: Mann-Whitney, after Holm's correction within each table")
        return "\n".join(lines)


def study(folder: Path, children: int) -> Study:
    """Measure the claims on a finished comparison. The same folder gives the same figures.

    Each run is repeated from its seed, so this takes a little longer than the comparison did.
    """
    if not is_comparison(folder):
        raise InputError(f"{folder}: not the folder of a comparison. Make one with '{_COMMAND}'.")
    comparison = load_comparison(folder)
    hyperneat, controls = _choose_arms(comparison, folder)
    run_folders: dict[str, list[Path]] = {}  # by the arm's name, in the order of the seeds
    for row in comparison.records():
        run_folders.setdefault(row["arm"], []).append(Path(row["folder"]))

    contests = [Contest({hyperneat: [], control: []}) for control in controls]
    # tqdm draws a progress bar. With disable=None, it does so only in a terminal.
    for index in tqdm(range(len(hyperneat.runs)), "seeds", leave=False, disable=None):
        hyperneat_run = repeat_run(run_folders[hyperneat.name][index])
        for control, contest in zip(controls, contests):
            control_run = repeat_run(run_folders[control.name][index])
            offspring_by_arm = breed_matched_offspring(hyperneat_run, control_run, children)
            for sample, offspring in zip((hyperneat, control), offspring_by_arm):
                contest.evidence[sample].append(Evidence(sample.runs[index], offspring))
    return Study([hyperneat, *controls], contests, children)


def _choose_arms(comparison: Comparison, folder: Path) -> tuple[Sample, list[Sample]]:
    """Return an arm of HyperNEAT, and as its controls the arms of FT-NEAT that are like it."""
    samples = comparison.samples
    if comparison.task.name == "quadruped":
        # False sorts before True, so the arms with the method "objective" are tried first.
        for arm in sorted(samples, key=lambda sample: sample.method != "objective"):
            if arm.encoding == "hyperneat" and arm.method != "random":
                controls = [sample for sample in samples if _is_control_for(sample, arm)]
                if controls:
                    return arm, controls
    raise InputError(
        f"{folder}: does not compare both encodings on the quadruped, under selection. "
        f"Give the folder of '{_COMMAND}'."
    )


def _is_control_for(sample: Sample, hyperneat: Sample) -> bool:
    same_body = sample.plan.settings == hyperneat.plan.settings
    return sample.encoding == "ft-neat" and sample.method == hyperneat.method and same_body
