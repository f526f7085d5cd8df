"""Four claims that Clune et al. make for HyperNEAT, measured on a comparison with FT-NEAT."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from neat_novelty.base.text import as_text, number, p_value
from neat_novelty.comparison import Comparison, load_comparison, stats, tables
from neat_novelty.comparison.folder import is_comparison
from neat_novelty.comparison.sample import Sample
from neat_novelty.comparison.summary import Summary
from neat_novelty.engine import runs
from neat_novelty.engine.evaluation import evaluate
from neat_novelty.errors import InputError
from neat_novelty.result import Individual, Result

ENCODINGS = ("hyperneat", "ft-neat")
MUCH_WORSE = 0.5  # of the parent's distance
_COMMAND = "compare quadruped --encodings hyperneat,ft-neat --methods objective"


@dataclass(frozen=True, eq=False)
class Brood:
    """A run, and the distances of children bred from its last generation."""

    result: Result
    mutations: np.ndarray  # a row a child: its parent's distance, and its own
    crossings: np.ndarray  # the fitter parent's, the other's, and the child's

    @property
    def mutant_ratios(self) -> np.ndarray:
        return _ratio(self.mutations[:, 1], self.mutations[:, 0])

    @property
    def cross_ratios(self) -> np.ndarray:
        """Each child's distance over the mean of its parents'."""
        return _ratio(self.crossings[:, 2], self.crossings[:, :2].mean(axis=1))


def _ratio(child: np.ndarray, parent: np.ndarray) -> np.ndarray:
    floor = 1e-3  # metres: robots that stand still are alike, whatever their last digits
    return np.maximum(child, floor) / np.maximum(parent, floor)


class Measure(NamedTuple):
    claim: int
    name: str
    of: Callable[[Brood], float | np.floating]
    higher: bool = True  # under HyperNEAT, if the claim is right


CLAIMS = {
    1: "HyperNEAT walks farther",
    2: "Its gaits are more regular",
    3: "Its mutations give more better children, and more that are much worse",
    4: "Its crossover children are more like their parents",
}
MEASURES = (
    Measure(1, "distance (m)", lambda b: b.result.objective),
    Measure(2, "leg likeness", lambda b: b.result.figures["leg_likeness"]),
    Measure(2, "repetition", lambda b: b.result.figures["repetition"]),
    Measure(3, "mutants that beat the parent (%)", lambda b: 100 * np.mean(b.mutant_ratios > 1)),
    Measure(
        3,
        "mutants under half the parent (%)",
        lambda b: 100 * np.mean(b.mutant_ratios < MUCH_WORSE),
    ),
    Measure(
        4,
        "child's gap from its parents (%)",
        lambda b: 100 * np.mean(np.abs(b.cross_ratios - 1)),
        higher=False,
    ),
)


class Finding(NamedTuple):
    measure: Measure
    values: list[np.ndarray]  # for each of ENCODINGS, a value a run
    p: float  # after Holm's correction
    effect: float  # the chance that a hyperneat run has the higher value

    @property
    def verdict(self) -> str:
        if self.p >= stats.LEVEL:
            return "no clear difference"
        return "as claimed" if (self.effect > 0.5) == self.measure.higher else "the opposite"


def judge(broods: Sequence[Sequence[Brood]]) -> list[Finding]:
    """Test each measure. A run gives one value, as the children of one run are not independent."""
    values = [[np.array([m.of(brood) for brood in arm]) for arm in broods] for m in MEASURES]
    ps, effects = zip(*(stats.mann_whitney(*pair) for pair in values))
    return list(map(Finding, MEASURES, values, stats.holm(ps), effects))


def breed_from(folder: Path, children: int) -> Brood:
    """Breed, by the run's own settings, from the better half of its last generation."""
    task, plan = runs.open_run(folder)
    result = runs.load_result(folder, task, plan)
    evolver = runs.load_search(folder, task, plan).evolver

    def distances(individuals: list[Individual]) -> np.ndarray:
        return evaluate(task, individuals, range(len(individuals))).objectives

    parents = list(evolver.ask().values())
    scores = distances(parents)
    ranked = np.argsort(-scores, kind="stable")[: max(2, len(parents) // 2)]
    rng = np.random.default_rng(plan.seed)
    singles = rng.choice(ranked, children)
    couples = ranked[np.sort([rng.choice(len(ranked), 2, replace=False) for _ in range(children)])]
    mutants = [evolver.mutant(parents[parent]) for parent in singles]
    crosses = [evolver.cross(parents[fitter], parents[other]) for fitter, other in couples]
    return Brood(
        result,
        np.column_stack([scores[singles], distances(mutants)]),
        np.column_stack([scores[couples], distances(crosses)]),
    )


@dataclass(frozen=True, eq=False)
class Study:
    samples: list[Sample]  # one for each of ENCODINGS
    broods: list[list[Brood]]
    findings: list[Finding]

    def __str__(self) -> str:
        names = [sample.name for sample in self.samples]
        rows = [["median of the runs", *names, "p", ""]]
        for finding in self.findings:
            measure, values, p, _ = finding
            medians = [number(float(np.median(arm)), 3) for arm in values]
            rows.append([f"{measure.claim}. {measure.name}", *medians, p_value(p), finding.verdict])
        # Poorer parents are easier to beat, so the reader needs to see them.
        parents = [[np.median(b.mutations[:, 0]) for b in arm] for arm in self.broods]
        medians = [number(float(np.median(arm)), 3) for arm in parents]
        rows.append(["the parents' own distance (m)", *medians, "", ""])
        count = len(self.broods[0][0].mutations)
        lines = [tables.heading(Summary(self.samples))]
        lines += [
            f"From each last generation, {count} children by mutation and {count} by crossover",
            "",
        ]
        lines += [f"{place}. {claim}" for place, claim in CLAIMS.items()]
        lines += ["", as_text(rows), "p: Mann-Whitney, after Holm's correction"]
        return "\n".join(lines)


def study(folder: Path, children: int) -> Study:
    """Measure the claims on a finished comparison. The same folder gives the same figures."""
    if not is_comparison(folder):
        raise InputError(f"{folder}: not the folder of a comparison. Make one with '{_COMMAND}'.")
    comparison = load_comparison(folder)
    samples = _pair(comparison, folder)
    records = comparison.records()
    folders = [[Path(row["folder"]) for row in records if row["arm"] == s.name] for s in samples]
    broods = [
        [breed_from(run, children) for run in tqdm(arm, sample.name, leave=False, disable=None)]
        for sample, arm in zip(samples, folders)
    ]
    return Study(samples, broods, judge(broods))


def _pair(comparison: Comparison, folder: Path) -> list[Sample]:
    """Two arms that differ only in their encoding, under the objective if there are such."""
    arms = {(s.method, s.variant, s.encoding): s for s in comparison.samples}
    if comparison.task.name == "quadruped":
        for method, variant, _ in sorted(arms, key=lambda arm: arm[0] != "objective"):
            pair = [arms[key] for e in ENCODINGS if (key := (method, variant, e)) in arms]
            if method != "random" and len(pair) == 2:
                return pair
    raise InputError(
        f"{folder}: does not compare both encodings on the quadruped, under selection. "
        f"Give the folder of '{_COMMAND}'."
    )
