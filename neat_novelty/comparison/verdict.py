"""What a comparison shows, in a few plain sentences. It claims only what a corrected test does."""

import math
from collections.abc import Iterable, Iterator, Sequence

from neat_novelty.base.text import counted, listed
from neat_novelty.comparison import stats
from neat_novelty.comparison.measures import EVALUATIONS, SOLVED, Measure, own_figures
from neat_novelty.comparison.pairs import contenders, too_few_runs, with_controls
from neat_novelty.comparison.sample import Sample
from neat_novelty.comparison.summary import Summary
from neat_novelty.scoring.choice import methods_of

_MOST_SENTENCES, _MOST_WORDS, _MOST_NAMES = 5, 150, 3
_MOST_RUNS = 500  # a lead that would take more runs than this to settle is not called one
_SLIGHT = 0.25  # nor is one with a higher uncorrected p, as any lead by a single solved run has
_CONTROL = "random selection"


def verdict(summary: Summary) -> list[str]:
    return shortened([*_about_the_task(summary), *findings(summary), *_advice(summary)])


def shortened(sentences: Iterable[str]) -> list[str]:
    """They come with the most important first. The tables hold all the rest."""
    kept: list[str] = []
    for sentence in sentences:
        if len(kept) < _MOST_SENTENCES and len(" ".join([*kept, sentence]).split()) <= _MOST_WORDS:
            kept.append(sentence)
    return kept


def findings(summary: Summary) -> Iterator[str]:
    """What the main tests show and leave open, and then what the others add."""
    samples, (main, *secondary) = summary.samples, summary.measures
    if len(samples) == 1:
        yield f"Only {samples[0].name} ran, so there is nothing to compare it with."
        return
    if hopeless := too_few_runs(samples, len(samples[0].runs)):
        yield hopeless
    else:
        yield from _claims(summary, main)
        yield from _open_questions(summary, main)
    if all(sample.method != "random" for sample in samples):
        yield "Random selection was not run, so nothing here shows that selection helped."
    if early := [run for sample in samples for run in sample.runs if run.note and not run.solved]:
        yield f"{counted(len(early), 'run')} ended early, unsolved."
    for measure in secondary:
        yield from _claims(summary, measure)


def _about_the_task(summary: Summary) -> Iterator[str]:
    runs = [run for sample in summary.samples for run in sample.runs]
    main = summary.deciding
    if summary.by and main.name != summary.by:
        yield f"These runs cannot be judged by {summary.by}, so the test of {main.name} decides."
    elif summary.has_goal and not (summary.by or summary.by_solutions):
        yield f"No run solved the task, so the {summary.task.objective_name} decides."
    noisy = any(run.noisy for run in runs)
    if main.name == "objective" and summary.task.may_be_self_play and noisy:
        figure = next(iter(own_figures(runs[0])), "a figure from Task's measure")
        yield (
            "If this is self-play, each run met other rivals, and the objective cannot rank the "
            f"arms: ignore what follows, and compare by {figure}."
        )
    if 2 * (at_once := sum(sample.solved_at_once for sample in summary.samples)) >= len(runs):
        yield (
            f"{at_once} of the {counted(len(runs), 'run')} {'was' if at_once == 1 else 'were'} "
            "solved in the first generation, before any selection: the task is too easy to say "
            "much about selection."
        )


def _beats(summary: Summary, measure: Measure, one: Sample | None, other: Sample | None) -> bool:
    names = (measure.name, one and one.name, other and other.name)
    return any(d.clear and (d.measure, d.leader, d.trailer) == names for d in summary.differences)


def _claims(summary: Summary, measure: Measure) -> Iterator[str]:
    """Which arms clearly beat their control, which the best beats, and which the control beats."""
    arms, best, main = contenders(summary.samples), summary.best(measure), summary.deciding

    def news(one: Sample | None, other: Sample | None) -> bool:
        """To have led at solving the task has said it already."""
        implied = measure is SOLVED or (measure.name == "objective" and not summary.keep_going)
        said = implied and main is EVALUATIONS and _beats(summary, main, one, other)
        return _beats(summary, measure, one, other) and not said

    controls = dict(with_controls(summary.samples))
    winners = [arm for arm in controls if news(arm, controls[arm])]
    beaten = [arm for arm in arms if news(best, arm)]
    if winners == [best]:
        beaten.append(controls[best])
    elif winners:
        yield _claim(summary, measure, [(arm, controls[arm]) for arm in winners])
    if beaten:
        yield _claim(summary, measure, [(best, arm) for arm in beaten])
    if losers := [arm for arm in controls if news(controls[arm], arm)]:
        yield _claim(summary, measure, [(controls[arm], arm) for arm in losers])


def _claim(summary: Summary, measure: Measure, pairs: list[tuple[Sample, Sample]]) -> str:
    did = measure.did
    # A lead in evaluations may come from solving more often or sooner. Say which, if we know.
    if measure is EVALUATIONS and all(_beats(summary, SOLVED, *pair) for pair in pairs):
        did = SOLVED.did
    elif measure is EVALUATIONS and all(len(a.solved) <= len(b.solved) for a, b in pairs):
        did = "found solutions sooner"
    leaders, trailers = (list(dict.fromkeys(side)) for side in zip(*pairs))
    who, figures = _names(summary, leaders), _figures(measure, leaders, trailers)
    whom = _names(summary, trailers, other=leaders[0].method != "random")
    who = who if len(leaders) <= _MOST_NAMES else who[0].upper() + who[1:]
    # Each arm met only its own control, which a list of names and figures would not show.
    if len(trailers) > 1 and all(arm.method == "random" for arm in trailers):
        whom, figures = f"{_CONTROL} with the same settings", ""
    elif len(leaders) > 1 and all(arm.method == "random" for arm in leaders):
        who, figures = f"With the same settings, {_CONTROL}", ""
    return f"{who} {did} than {whom}{figures}."


def _open_questions(summary: Summary, measure: Measure) -> Iterator[str]:
    """The arms that the best does not clearly lead, and those that are level with their control."""
    arms, best = contenders(summary.samples), summary.best(measure)

    def undecided(a: Sample, b: Sample | None) -> bool:
        deciding = [measure, SOLVED] if measure is EVALUATIONS else [measure]
        return not any(_beats(summary, m, a, b) or _beats(summary, m, b, a) for m in deciding)

    controls = dict(with_controls(summary.samples))
    doubtful = [arm for arm in controls if undecided(arm, controls[arm])]
    level = [arm for arm in arms if arm is not best and undecided(best, arm)]
    if not level and doubtful == [best]:  # then that gap is the one to put a number on
        level, doubtful = [controls[best]], []
    needed = {arm: _runs_needed(summary, measure, best, arm) for arm in level}
    start = f"{measure.scope}, {best.name} is"
    if behind := [arm for arm in level if needed[arm] <= _MOST_RUNS]:
        runs = _rounded(max(needed[arm] for arm in behind))
        yield (
            f"{start} ahead of {_names(summary, behind, other=True)}"
            f"{_figures(measure, [best], behind)}, but not clearly: about {runs} "
            "runs each would settle a real gap of that size."
        )
    if close := [arm for arm in level if arm not in behind]:
        yield f"{start} not clearly different from {_names(summary, close, 'or', other=True)}."
    if doubtful:
        who, scope = _names(summary, doubtful, "or"), measure.scope[0].lower() + measure.scope[1:]
        yield f"It remains open whether {who} can beat {_CONTROL} {scope}."


def _runs_needed(summary: Summary, measure: Measure, one: Sample, other: Sample) -> float:
    """To make the lead of `one` clear, or infinity if it has none to speak of."""
    for d in summary.differences:
        if d.main and (d.leader, d.trailer) == (one.name, other.name) and d.p <= _SLIGHT:
            runs = stats.runs_needed(measure.values(one), measure.values(other), d.level)
            return max(runs, len(one.runs) + 1)
    return math.inf


def _advice(summary: Summary) -> Iterator[str]:
    main, samples = summary.deciding, summary.samples
    if summary.by or "blend" not in methods_of(summary.task).keys() - {s.method for s in samples}:
        return
    novel, best = [s for s in samples if s.method == "novelty"], summary.best(main)
    if any(_beats(summary, main, s, n) for s in samples if s not in novel for n in novel) or any(
        best.method == "objective" and _runs_needed(summary, main, best, n) <= _MOST_RUNS
        for n in novel
    ):
        yield "Novelty alone ignores the objective, so try the method blend, which uses both."


def _rounded(runs: float) -> int:
    """Up, and no more exact than a guess should look."""
    step = 1 if runs <= 10 else 5 if runs <= 50 else 10 if runs <= 100 else 50
    return int(-(-runs // step) * step)


def _names(summary: Summary, arms: Sequence[Sample], last: str = "and", other: bool = False) -> str:
    """A few by name, and many by their number among all the arms, or among the `other` ones."""
    if len(arms) <= _MOST_NAMES:
        return listed([arm.name for arm in arms], last)
    selective = [arm for arm in arms if arm.method != "random"]
    total = len(contenders(summary.samples)) - other
    every = "any of the" if last == "or" else "all"
    share = f"{len(selective)} of the" if len(selective) < total else every
    some = [f"{share} {total} {'other ' * other}arms"] * bool(selective)
    return listed(some + [_CONTROL] * (len(selective) < len(arms)), last)


def _figures(measure: Measure, leaders: Sequence[Sample], trailers: Sequence[Sample]) -> str:
    figures = measure.figures(leaders, trailers)
    return f" ({figures})" if figures else ""
