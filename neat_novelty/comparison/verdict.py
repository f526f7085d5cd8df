"""What a comparison shows, in plain sentences. It claims only what a corrected test supports."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from neat_novelty.base.text import counted, listed, number
from neat_novelty.comparison.sample import Sample
from neat_novelty.comparison.summary import Summary
from neat_novelty.comparison.tables import median_wait

_FEW_RUNS = 10


def verdict(summary: Summary) -> list[str]:
    samples = summary.samples
    sentences = list(_about_the_task(summary))
    if len(samples) == 1:
        return [*sentences, f"Only {samples[0].name} ran, so there is nothing to compare it with."]
    # On a deceptive task a higher objective is no step towards a solution, so it is not a lead.
    deciding = ("solved", "evaluations") if summary.by_solutions else ("objective",)
    clear = [d for d in summary.differences if d.clear and d.measure in deciding]
    leads = {(d.leader, d.trailer) for d in clear}
    scope = "At solving the task" if summary.by_solutions else f"By {summary.task.objective_name}"
    sentences += _claims(summary, deciding)
    sentences += _ties(samples, leads, scope)
    sentences += _against_random(samples, leads, scope)
    sentences += _claims(summary, [m for m in ("objective", "size") if m not in deciding])
    runs = len(samples[0].runs)
    if runs < _FEW_RUNS and len(leads) < len(samples) * (len(samples) - 1) // 2:
        sentences.append(f"With only {counted(runs, 'run')} each, even a large gap can be missed.")
    return sentences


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
    for sample in samples:
        if notes := [run.note for run in sample.runs if run.note and not run.solved]:
            yield f"{counted(len(notes), 'run')} of {sample.name} ended early, unsolved: {notes[0]}"


def _claims(summary: Summary, measures: Sequence[str]) -> Iterator[str]:
    """A sentence for each arm and measure in which it clearly leads others."""
    clear = {(d.measure, d.leader, d.trailer) for d in summary.differences if d.clear}
    implied = ["evaluations"] if summary.keep_going else ["evaluations", "objective"]
    clear -= {(m, a, b) for measure, a, b in clear if measure == "solved" for m in implied}
    for leader in summary.samples:
        for measure in measures:
            beaten = [s for s in summary.samples if (measure, leader.name, s.name) in clear]
            if beaten:
                yield _claim(summary, measure, leader, beaten)


def _claim(summary: Summary, measure: str, leader: Sample, beaten: list[Sample]) -> str:
    arms, by_solutions = [leader, *beaten], summary.by_solutions
    if measure == "solved":
        did, what = "solved more runs", f"out of {len(leader.runs)}"
        figures = [str(len(s.solved)) for s in arms]
    elif measure == "evaluations":
        did, what = "found solutions sooner", "median evaluations"
        figures = [median_wait(s) for s in arms]
    elif measure == "objective":
        did, what = f"reached a higher {summary.task.objective_name}", "median"
        figures = [number(np.median(s.objectives)) for s in arms]
    else:
        did = f"gave smaller {'solutions' if by_solutions else 'champions'}"
        what = f"median {leader.size_name.replace('_', ' ')}"
        figures = [number(np.median(s.sizes(by_solutions))) for s in arms]
    sentence = f"{leader.name} {did} than {listed([s.name for s in beaten])}"
    if figures[0] in figures[1:]:  # the medians can agree where the rest of the runs do not
        return f"{sentence}."
    return f"{sentence} ({what}: {figures[0]} against {listed(figures[1:])})."


def _ties(samples: Sequence[Sample], leads: set[tuple[str, str]], scope: str) -> Iterator[str]:
    names = [sample.name for sample in samples]
    start = f"{scope}, there is no clear difference between"
    if not leads:
        yield f"{start} {listed(names)}."
        return
    tied = [pair for pair in combinations(names, 2) if not {pair, pair[::-1]} & leads]
    for name in names:
        if others := [b for a, b in tied if a == name]:
            any_of = {1: "", 2: "either "}.get(len(others), "any of ")
            yield f"{start} {name} and {any_of}{listed(others, 'or')}."


def _against_random(
    samples: Sequence[Sample], leads: set[tuple[str, str]], scope: str
) -> Iterator[str]:
    controls = [sample for sample in samples if sample.method == "random"]
    if not controls:
        yield "Random selection was not run, so nothing here shows that selection helped."
        return

    def control(sample: Sample) -> Sample:
        return max(
            controls, key=lambda c: (c.encoding == sample.encoding, c.variant == sample.variant)
        )

    selective = [sample for sample in samples if sample.method != "random"]
    if names := [s.name for s in selective if (s.name, control(s).name) not in leads]:
        caution = "as far as these runs can show"
        yield f"{scope}, {listed(names)} did no better than random selection, {caution}."
