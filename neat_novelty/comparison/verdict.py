"""What a comparison shows, in plain sentences. It claims only what a corrected test supports."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

from neat_novelty.base.text import counted, listed
from neat_novelty.comparison import stats
from neat_novelty.comparison.measures import EVALUATIONS, REPERTOIRE_FIGURES, SOLVED, Measure
from neat_novelty.comparison.sample import Sample
from neat_novelty.comparison.summary import Summary
from neat_novelty.scoring.choice import methods_of

_MOST_RUNS = 500  # a lead that would take more runs than this to settle is not called one
_SLIGHT = 0.25  # nor is one with a higher uncorrected p, as any lead by a single solved run has

Pair = tuple[str, str]  # the names of the arm that leads and of the arm that trails


def verdict(summary: Summary) -> list[str]:
    return [*_about_the_task(summary), *ended_early(summary), *findings(summary), *_advice(summary)]


def findings(summary: Summary) -> Iterator[str]:
    """What the tests show, and what they leave open."""
    if len(summary.samples) == 1:
        yield f"Only {summary.samples[0].name} ran, so there is nothing to compare it with."
        return
    main, *secondary = summary.measures
    yield from _claims(summary, main)
    yield from _open_questions(summary, main)
    yield from _against_random(summary, main)
    for measure in secondary:
        yield from _claims(summary, measure)
        if measure.name in REPERTOIRE_FIGURES and not summary.has_goal:
            yield from _open_questions(summary, measure)


def _about_the_task(summary: Summary) -> Iterator[str]:
    samples = summary.samples
    if summary.has_goal and not summary.by_solutions:
        yield f"No run solved the task, so the {summary.task.objective_name} decides."
    runs = sum(len(sample.runs) for sample in samples)
    if at_once := sum(sample.solved_at_once for sample in samples):
        were = "was" if at_once == 1 else "were"
        sentence = f"{at_once} of the {counted(runs, 'run')} {were} solved in the first generation"
        easy = ": the task is too easy to say much about selection" if 2 * at_once >= runs else ""
        yield f"{sentence}, before any selection{easy}."


def ended_early(summary: Summary) -> Iterator[str]:
    for sample in summary.samples:
        if notes := [run.note for run in sample.runs if run.note and not run.solved]:
            yield f"{counted(len(notes), 'run')} of {sample.name} ended early, unsolved: {notes[0]}"


def _leads(summary: Summary, measure: Measure) -> set[Pair]:
    tests = [d for d in summary.differences if d.measure == measure.name]
    return {(d.leader, d.trailer) for d in tests if d.clear}


def _unclear(summary: Summary, measure: Measure) -> dict[Pair, float]:
    """The pairs that a measure does not tell apart, and the runs that would (inf, if no lead)."""
    arms, needed = {sample.name: sample for sample in summary.samples}, {}
    for d in summary.differences:
        if d.measure == measure.name and not d.clear:
            values = measure.values(arms[d.leader]), measure.values(arms[d.trailer])
            level = stats.strictest_level(summary.differences, d.main)
            more = len(arms[d.leader].runs) + 1
            runs = stats.runs_needed(*values, level) if d.p <= _SLIGHT else math.inf
            needed[d.leader, d.trailer] = max(runs, more)
    return needed


def _claims(summary: Summary, measure: Measure) -> Iterator[str]:
    """A sentence for each arm that clearly leads others."""
    leads, more = _leads(summary, measure), _leads(summary, SOLVED)
    if measure is SOLVED:
        leads -= _leads(summary, EVALUATIONS)  # the main sentence has said it
    elif measure.name == "objective" and not summary.keep_going:
        leads -= more  # solving implies it
    for leader in summary.samples:
        beaten: dict[str, list[Sample]] = {}
        for other in summary.samples:
            if (leader.name, other.name) in leads:
                did = _how(leader, other, more) if measure is EVALUATIONS else measure.did
                beaten.setdefault(did, []).append(other)
        for did, others in beaten.items():
            yield f"{leader.name} {did} than {_names(others)}{_figures(measure, leader, others)}."


def _how(leader: Sample, other: Sample, more: set[Pair]) -> str:
    """A lead in evaluations may come from solving more often or sooner. Say which, if we know."""
    if not other.solved or (leader.name, other.name) in more:
        return SOLVED.did
    return "found solutions sooner" if len(leader.solved) <= len(other.solved) else EVALUATIONS.did


def _open_questions(summary: Summary, measure: Measure) -> Iterator[str]:
    unclear, samples = _unclear(summary, measure), summary.samples
    ahead = {pair: _rounded(runs) for pair, runs in unclear.items() if runs <= _MOST_RUNS}
    for leader in samples:
        if others := [other for other in samples if (leader.name, other.name) in ahead]:
            needed = [str(ahead[leader.name, other.name]) for other in others]
            runs = f"{needed[0]} runs each"
            if len(set(needed)) > 1:
                runs = f"{listed(needed)} runs each, respectively,"
            gap, it = ("gap is", "it") if len(others) == 1 else ("gaps are", "them")
            yield (
                f"{measure.scope}, {leader.name} is ahead of {_names(others)}, but not clearly"
                f"{_figures(measure, leader, others)}. If the {gap} real, about {runs} "
                f"would settle {it}."
            )
    close = {frozenset(pair) for pair in unclear.keys() - ahead.keys()}
    start = f"{measure.scope}, these runs show no clear difference between"
    if all({a.name, b.name} in close for a, b in combinations(samples, 2)):
        yield f"{start} {_names(samples)}."
        return
    for place, first in enumerate(samples):
        if others := [other for other in samples[place + 1 :] if {first.name, other.name} in close]:
            any_of = {1: "", 2: "either "}.get(len(others), "any of ")
            yield f"{start} {first.name} and {any_of}{_names(others, 'or')}."


def _against_random(summary: Summary, measure: Measure) -> Iterator[str]:
    controls = [sample for sample in summary.samples if sample.method == "random"]
    if not controls:
        yield "Random selection was not run, so nothing here shows that selection helped."
        return

    def control(sample: Sample) -> Sample:
        return max(
            controls, key=lambda c: (c.encoding == sample.encoding, c.variant == sample.variant)
        )

    decided = [set(pair) for pair in _leads(summary, measure) | _leads(summary, SOLVED)]
    selective = [sample for sample in summary.samples if sample.method != "random"]
    if arms := [s for s in selective if {s.name, control(s).name} not in decided]:
        scope = measure.scope[0].lower() + measure.scope[1:]
        yield f"It remains open whether {_names(arms, 'or')} beats random selection {scope}."


def _advice(summary: Summary) -> Iterator[str]:
    main, methods = summary.measures[0], {s.name: s.method for s in summary.samples}
    if "blend" in methods.values() or "blend" not in methods_of(summary.task):
        return
    clear = {(methods[a], methods[b]) for a, b in _leads(summary, main) | _leads(summary, SOLVED)}
    unclear = _unclear(summary, main)
    ahead = {(methods[a], methods[b]) for (a, b), runs in unclear.items() if runs <= _MOST_RUNS}
    lost = any(leader != trailer == "novelty" for leader, trailer in clear)
    if lost or ("objective", "novelty") in ahead:
        yield "Novelty alone ignores the objective. Try the method blend, which uses both."


def _rounded(runs: float) -> int:
    """Up, and no more exact than a guess should look."""
    step = 1 if runs <= 10 else 5 if runs <= 50 else 10 if runs <= 100 else 50
    return int(-(-runs // step) * step)


def _names(arms: Sequence[Sample], last: str = "and") -> str:
    return listed([arm.name for arm in arms], last)


def _figures(measure: Measure, leader: Sample, others: Sequence[Sample]) -> str:
    figures = measure.figures([leader, *others])
    return f" ({figures})" if figures else ""
