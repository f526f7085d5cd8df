"""Four claims that Clune et al. make for HyperNEAT, measured on a comparison with FT-NEAT."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from neat_novelty.base.text import number, p_value
from neat_novelty.comparison import Comparison, load_comparison, stats, tables
from neat_novelty.comparison.folder import is_comparison
from neat_novelty.comparison.sample import Sample
from neat_novelty.comparison.summary import Summary
from neat_novelty.errors import InputError
from neat_novelty.result import Result
from neat_novelty.studies.offspring import Offspring, like_offspring, trace

MUCH_WORSE = 0.5  # of the parent's distance
_COMMAND = "compare quadruped --encodings hyperneat,ft-neat --methods objective"

Evidence = tuple[Result, Offspring]  # of one run


class Measure(NamedTuple):
    claim: int
    name: str
    of: Callable[[Result, Offspring], Sequence[float] | np.ndarray]  # a run's value is their mean
    higher: bool = True  # under HyperNEAT, if the claim is right

    def values(self, arm: Sequence[Evidence]) -> np.ndarray:
        """One for each run that has any."""
        return np.array([np.mean(found) for run in arm if len(found := self.of(*run))])


CLAIMS = {
    1: "HyperNEAT walks farther",
    2: "Its gaits are more regular",
    3: "Its mutations give more better children, and more that are much worse",
    4: "Its crossover children are more like their parents",
}
MEASURES = (
    Measure(1, "distance (m)", lambda run, _: [run.objective]),
    Measure(2, "leg likeness", lambda run, _: [run.figures["leg_likeness"]]),
    Measure(2, "repetition", lambda run, _: [run.figures["repetition"]]),
    Measure(3, "mutants that beat the parent (%)", lambda _, b: 100 * (b.mutant_ratios > 1)),
    Measure(
        3, "mutants under half the parent (%)", lambda _, b: 100 * (b.mutant_ratios < MUCH_WORSE)
    ),
    Measure(
        4,
        "child's gap from its parents (%)",
        lambda _, b: 100 * np.abs(b.cross_ratios - 1),
        higher=False,
    ),
)
_PARENTS = Measure(3, "the mutants' parents (m)", lambda _, b: b.mutations[:, 0])


class Finding(NamedTuple):
    measure: Measure
    values: list[np.ndarray]  # for HyperNEAT and for the control, a value a run
    p: float  # after Holm's correction
    effect: float  # the chance that a hyperneat run has the higher value

    @property
    def verdict(self) -> str:
        if not all(map(len, self.values)):
            return "no parents of like quality"
        if self.p >= stats.LEVEL:
            return "no clear difference"
        return "as claimed" if (self.effect > 0.5) == self.measure.higher else "the opposite"


def judge(arms: Sequence[Sequence[Evidence]]) -> list[Finding]:
    """Test each measure. A run gives one value, as the children of one run are not independent."""
    values = [[measure.values(arm) for arm in arms] for measure in MEASURES]
    tests = (stats.mann_whitney(*pair) if all(map(len, pair)) else (1.0, 0.5) for pair in values)
    ps, effects = zip(*tests)
    return list(map(Finding, MEASURES, values, stats.holm(ps), effects))


class Contest(NamedTuple):
    """HyperNEAT against one control. Each list has HyperNEAT first."""

    samples: list[Sample]
    evidence: list[list[Evidence]]
    findings: list[Finding]

    def __str__(self) -> str:
        rows = [["median of the runs", *(sample.name for sample in self.samples), "p", ""]]
        for finding in self.findings:
            label = f"{finding.measure.claim}. {finding.measure.name}"
            rows.append([label, *map(_median, finding.values), p_value(finding.p), finding.verdict])
        parents = [_median(_PARENTS.values(arm)) for arm in self.evidence]
        return tables.fitted_text([*rows, [_PARENTS.name, *parents, "", ""]])


def _median(values: np.ndarray) -> str:
    return number(float(np.median(values)), 3) if len(values) else "none"


@dataclass(frozen=True, eq=False)
class Study:
    samples: list[Sample]  # HyperNEAT, then each control
    contests: list[Contest]
    children: int

    def __str__(self) -> str:
        lines = [
            tables.heading(Summary(self.samples)),
            f"From parents of like quality throughout each run, {self.children} children by "
            f"mutation and {self.children} by crossover",
            "",
            *(f"{place}. {claim}" for place, claim in CLAIMS.items()),
            *(f"\n{contest}" for contest in self.contests),
            "p: Mann-Whitney, after Holm's correction within each table",
        ]
        return "\n".join(lines)


def study(folder: Path, children: int) -> Study:
    """Measure the claims on a finished comparison. The same folder gives the same figures.

    Each run is repeated from its seed, so this takes a little longer than the comparison did.
    """
    if not is_comparison(folder):
        raise InputError(f"{folder}: not the folder of a comparison. Make one with '{_COMMAND}'.")
    comparison = load_comparison(folder)
    samples = _arms(comparison, folder)
    records = comparison.records()
    folders = [[Path(row["folder"]) for row in records if row["arm"] == s.name] for s in samples]
    bred = []  # by seed, then by control, then HyperNEAT's and that control's
    for ours, *controls in tqdm(list(zip(*folders)), "seeds", leave=False, disable=None):
        ancestry = trace(ours)
        bred.append([like_offspring(ancestry, trace(control), children) for control in controls])
    contests = []
    for control, by_seed in zip(samples[1:], zip(*bred)):
        pair = [samples[0], control]
        evidence = [list(zip(sample.runs, own)) for sample, own in zip(pair, zip(*by_seed))]
        contests.append(Contest(pair, evidence, judge(evidence)))
    return Study(samples, contests, children)


def _arms(comparison: Comparison, folder: Path) -> list[Sample]:
    """An arm of HyperNEAT, by the objective if there is one, then its controls.

    Those are the arms of FT-NEAT with the same method and body.
    """
    samples = [s for s in comparison.samples if s.method != "random"]
    for ours in sorted(samples, key=lambda sample: sample.method != "objective"):
        controls = [
            s
            for s in samples
            if (s.encoding, s.method, s.plan.settings)
            == ("ft-neat", ours.method, ours.plan.settings)
        ]
        if comparison.task.name == "quadruped" and ours.encoding == "hyperneat" and controls:
            return [ours, *controls]
    raise InputError(
        f"{folder}: does not compare both encodings on the quadruped, under selection. "
        f"Give the folder of '{_COMMAND}'."
    )
