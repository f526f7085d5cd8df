"""The verdict: what a comparison shows, in a few sentences.

First the runs and their tests are read into Findings. Then each Finding fills in one whole
sentence from `Kind`. An arm is said to beat another only if a corrected test shows it.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from neat_novelty.base.sequences import without_repeats
from neat_novelty.base.text import join_words, pluralize
from neat_novelty.comparison import stats
from neat_novelty.comparison.measures import (
    EVALUATIONS,
    MOST_LISTED,
    SOLVED,
    Measure,
    Sample,
    champion_figure_names,
)
from neat_novelty.comparison.pairs import contenders, is_control, match_controls, too_few_runs
from neat_novelty.comparison.summary import Summary
from neat_novelty.scoring.choice import methods_of

_MOST_SENTENCES = 5
_MOST_WORDS = 150
# A lead that is not clear is mentioned only within both of these limits.
_MOST_RUNS_TO_SETTLE = 500
_HIGHEST_UNCORRECTED_P = 0.25  # a lead of a single solved run always has a higher p than this

Pair = tuple[Sample, Sample]  # the arm that leads, and the arm that trails


class Kind(Enum):
    """Each kind of finding has one sentence, whose blanks `format_finding` fills in."""

    # A corrected test shows each of these.
    BETTER_AT_SOLVING = "{arms} did better at solving the task than {others}{evidence}."
    SOLVED_MORE = "{arms} solved more runs than {others}{evidence}."
    SOLVED_SOONER = "{arms} found solutions sooner than {others}{evidence}."
    HIGHER = "{arms} reached a higher {measure} than {others}{evidence}."
    SMALLER = "{arms} reached a smaller {measure} than {others}{evidence}."

    # The tests leave these open.
    UNCLEAR_LEAD = (
        "In the test of {measure}, {arms} is ahead of {others}{evidence}, but not clearly: about "
        "{runs} each would settle a real gap of that size."
    )
    NO_CLEAR_DIFFERENCE = "In the test of {measure}, {arms} is not clearly different from {others}."
    MAY_NOT_BEAT_RANDOM = "In the test of {measure}, {arms} did not clearly beat random selection."

    # These are warnings and advice.
    ONLY_ARM = "Only {arms} ran, so there is nothing to compare it with."
    TOO_FEW_RUNS = "{text}"  # the text comes from `too_few_runs`
    NO_CONTROL = "Random selection was not run, so nothing here shows that selection helped."
    ENDED_EARLY = "{runs} ended early, unsolved."
    CANNOT_JUDGE = "These runs cannot be judged by {text}, so the test of {measure} decides."
    NONE_SOLVED = "No run solved the task, so the {measure} decides."
    MAYBE_SELF_PLAY = (
        "If this is self-play, each run met other rivals, and the objective cannot rank the "
        "arms: ignore what follows, and compare by {text}."
    )
    TOO_EASY = (
        "The first generation solved {runs} of {total_runs}, before any selection: the task is "
        "too easy to say much about selection."
    )
    TRY_BLEND = "Novelty alone ignores the objective, so try the method blend, which uses both."


class Finding(NamedTuple):
    """A Finding is one thing that the verdict says, before it is put into words."""

    kind: Kind
    measure: Measure
    arms: Sequence[Sample] = ()  # the arms that it is about; in a lead, the leaders
    others: Sequence[Sample] = ()  # the arms that they are set against
    runs: int = 0  # a number of runs, if the sentence has one
    text: str = ""


def all_findings(summary: Summary) -> list[Finding]:
    """Return everything that the verdict could say, with the most important first."""
    return [*_task_warnings(summary), *arm_findings(summary), *_advice(summary)]


def _task_warnings(summary: Summary) -> Iterator[Finding]:
    """Yield the warnings about the task that a reader needs before any result."""
    runs = summary.all_runs
    measure = summary.main_measure
    if summary.by and measure.name != summary.by:
        yield Finding(Kind.CANNOT_JUDGE, measure, text=summary.by)
    if not summary.by and summary.has_goal and not summary.has_solutions:
        yield Finding(Kind.NONE_SOLVED, measure)

    noisy = any(run.noisy for run in runs)
    if measure.name == "objective" and summary.task.may_be_self_play and noisy:
        alternatives = champion_figure_names(runs[0]) or ["a figure from Task's measure"]
        yield Finding(Kind.MAYBE_SELF_PLAY, measure, text=alternatives[0])

    solved_at_once = sum(sample.solved_at_once for sample in summary.samples)
    if solved_at_once >= len(runs) / 2:
        yield Finding(Kind.TOO_EASY, measure, runs=solved_at_once)


def arm_findings(summary: Summary) -> Iterator[Finding]:
    """Yield what the main tests show and leave open, and then what the secondary tests add."""
    samples = summary.samples
    main_measure, *secondary_measures = summary.measures
    if len(samples) == 1:
        yield Finding(Kind.ONLY_ARM, main_measure, samples)
        return

    warning = too_few_runs(samples, summary.runs_per_arm)
    if warning:
        yield Finding(Kind.TOO_FEW_RUNS, main_measure, text=warning)
    else:
        yield from _clear_leads(summary, main_measure)
        yield from _open_questions(summary)

    if not any(is_control(sample) for sample in samples):
        yield Finding(Kind.NO_CONTROL, main_measure)
    ended_early = [run for run in summary.all_runs if run.note and not run.solved]
    if ended_early:
        yield Finding(Kind.ENDED_EARLY, main_measure, runs=len(ended_early))
    for measure in secondary_measures:
        yield from _clear_leads(summary, measure)


def _beats(summary: Summary, measure: Measure, leader: Sample, trailer: Sample) -> bool:
    """Return whether a corrected test shows that `leader` is ahead of `trailer` in the measure."""
    for test in summary.differences:
        if (test.measure, test.leader, test.trailer) == (measure.name, leader.name, trailer.name):
            return test.clear
    return False


def _new_leads(summary: Summary, measure: Measure, pairs: list[Pair]) -> list[Pair]:
    """Return the pairs whose lead is clear, and does not just repeat the main test."""
    leads = [pair for pair in pairs if _beats(summary, measure, *pair)]
    # A lead in evaluations tends to bring a lead in solved runs with it. If runs stop at a
    # solution, it brings a lead in the objective too. Neither is worth a second sentence.
    follows_solving = measure is SOLVED or (measure.name == "objective" and not summary.keep_going)
    if follows_solving and summary.main_measure is EVALUATIONS:
        return [pair for pair in leads if not _beats(summary, EVALUATIONS, *pair)]
    return leads


def _clear_leads(summary: Summary, measure: Measure) -> Iterator[Finding]:
    """Yield a finding for each of three groups of clear leads.

    The groups are arms over their controls, the best arm over its rivals, and controls over arms.
    """
    best = summary.best(measure)
    with_controls = match_controls(summary.samples)
    arm_wins = _new_leads(summary, measure, with_controls)
    control_wins = _new_leads(summary, measure, [(control, arm) for arm, control in with_controls])
    best_wins = _new_leads(summary, measure, [(best, arm) for arm in contenders(summary.samples)])

    # If only the best arm beat its control, one sentence can hold all its leads.
    if [arm for arm, _ in arm_wins] == [best]:
        best_wins.append(arm_wins.pop())
    for pairs in arm_wins, best_wins, control_wins:
        if pairs:
            leaders = without_repeats(leader for leader, _ in pairs)
            trailers = without_repeats(trailer for _, trailer in pairs)
            yield Finding(_kind_of_lead(summary, measure, pairs), measure, leaders, trailers)


def _kind_of_lead(summary: Summary, measure: Measure, pairs: list[Pair]) -> Kind:
    """Choose the most exact claim that is true of every (leader, trailer) pair."""
    if measure is SOLVED:
        return Kind.SOLVED_MORE
    if measure.name == "size":
        return Kind.SMALLER
    if measure is not EVALUATIONS:
        return Kind.HIGHER
    # A lead in evaluations may come from solving more often or sooner. Say which, if we know.
    if all(_beats(summary, SOLVED, *pair) for pair in pairs):
        return Kind.SOLVED_MORE
    if all(len(leader.solved) <= len(trailer.solved) for leader, trailer in pairs):
        return Kind.SOLVED_SOONER
    return Kind.BETTER_AT_SOLVING


def _open_questions(summary: Summary) -> Iterator[Finding]:
    """Yield the arms that the main tests cannot tell from the best arm, or from their control."""
    measure = summary.main_measure
    best = summary.best(measure)
    controls = dict(match_controls(summary.samples))
    like_control = [arm for arm in controls if _is_undecided(summary, arm, controls[arm])]
    rivals = [arm for arm in contenders(summary.samples) if arm is not best]
    like_best = [arm for arm in rivals if _is_undecided(summary, best, arm)]
    if not like_best and like_control == [best]:
        # The only open gap is between the best arm and its control. Treat the control as a rival,
        # so that the verdict can say how many runs would settle the gap.
        like_best = [controls[best]]
        like_control = []

    runs_to_settle = {arm: _runs_to_settle(summary, best, arm) for arm in like_best}
    behind = [arm for arm in like_best if runs_to_settle[arm] <= _MOST_RUNS_TO_SETTLE]
    close = [arm for arm in like_best if arm not in behind]
    if behind:
        runs = max(runs_to_settle[arm] for arm in behind)
        yield Finding(Kind.UNCLEAR_LEAD, measure, [best], behind, _round_up(runs))
    if close:
        yield Finding(Kind.NO_CLEAR_DIFFERENCE, measure, [best], close)
    if like_control:
        yield Finding(Kind.MAY_NOT_BEAT_RANDOM, measure, like_control)


def _is_undecided(summary: Summary, first: Sample, second: Sample) -> bool:
    """Return whether neither arm clearly beats the other in the main measure."""
    measures = [summary.main_measure]
    if summary.main_measure is EVALUATIONS:
        measures.append(SOLVED)  # a clear lead in solved runs also decides the pair
    for measure in measures:
        if _beats(summary, measure, first, second) or _beats(summary, measure, second, first):
            return False
    return True


def _runs_to_settle(summary: Summary, leader: Sample, trailer: Sample) -> float:
    """Estimate the runs that each arm needs to make a lead clear. A slight lead gives infinity."""
    measure = summary.main_measure
    for test in summary.differences:
        is_this_lead = test.main and (test.leader, test.trailer) == (leader.name, trailer.name)
        if is_this_lead and test.p <= _HIGHEST_UNCORRECTED_P:
            runs = stats.runs_needed(measure.values(leader), measure.values(trailer), test.level)
            return max(runs, len(leader.runs) + 1)  # the present runs were not enough
    return math.inf


def _round_up(runs: float) -> int:
    """Round an estimate up, so that it looks no more exact than it is."""
    if runs <= 10:
        step = 1
    elif runs <= 50:
        step = 5
    elif runs <= 100:
        step = 10
    else:
        step = 50
    return math.ceil(runs / step) * step


def _advice(summary: Summary) -> Iterator[Finding]:
    """Suggest the method blend, if the task offers it, it was not run, and novelty fell behind."""
    was_run = any(sample.method == "blend" for sample in summary.samples)
    if summary.by or was_run or "blend" not in methods_of(summary.task):
        return
    if any(_falls_behind(summary, arm) for arm in summary.samples if arm.method == "novelty"):
        yield Finding(Kind.TRY_BLEND, summary.main_measure)


def _falls_behind(summary: Summary, arm: Sample) -> bool:
    """Return whether another method is ahead of the arm.

    Any clear lead counts. If the best arm uses the method "objective", its unclear lead counts too.
    """
    measure = summary.main_measure
    for other in summary.samples:
        if other.method != arm.method and _beats(summary, measure, other, arm):
            return True
    best = summary.best(measure)
    if best.method != "objective":
        return False
    return _runs_to_settle(summary, best, arm) <= _MOST_RUNS_TO_SETTLE


def format_verdict(summary: Summary, findings: Iterable[Finding]) -> list[str]:
    """Return a sentence for each finding, in order, within the limits on words and sentences."""
    sentences: list[str] = []
    for finding in findings:
        with_this_one = [*sentences, format_finding(summary, finding)]
        words = " ".join(with_this_one).split()
        if len(words) <= _MOST_WORDS:
            sentences = with_this_one
    return sentences[:_MOST_SENTENCES]


def format_finding(summary: Summary, finding: Finding) -> str:
    """Fill in the blanks of the finding's sentence."""
    return finding.kind.value.format(
        measure=finding.measure.words,
        arms=_format_names(summary, finding.arms, apart_from=[]),
        others=_format_names(summary, finding.others, apart_from=finding.arms),
        evidence=_format_evidence(summary, finding),
        runs=pluralize(finding.runs, "run"),
        total_runs=len(summary.all_runs),
        text=finding.text,
    )


def _format_names(summary: Summary, arms: Sequence[Sample], apart_from: Sequence[Sample]) -> str:
    """Name a few arms, or count many, as in "5 of the 11 other arms and random selection"."""
    if _are_several_controls(summary, arms):
        return "random selection with the same settings"
    if len(arms) <= MOST_LISTED:
        return join_words([arm.name for arm in arms]) if arms else ""
    all_contenders = set(contenders(summary.samples))
    candidates = all_contenders.difference(apart_from)
    noun = "arms" if candidates == all_contenders else "other arms"
    count = len(candidates.intersection(arms))  # a control among the arms is not counted
    share = f"{count} of the {len(candidates)} {noun}"
    return share if count == len(arms) else f"{share} and random selection"


def _format_evidence(summary: Summary, finding: Finding) -> str:
    """Return the scores of the two sides, in brackets, or "" if they would not help."""
    for side in finding.arms, finding.others:
        # Each arm is tested against only its own control, so a list of several controls' scores
        # would mislead.
        if not side or _are_several_controls(summary, side):
            return ""
    gap = finding.measure.format_gap(finding.arms, finding.others)
    return f" ({gap})" if gap else ""


def _are_several_controls(summary: Summary, arms: Sequence[Sample]) -> bool:
    """Return whether there are two or more arms, and all of them are controls."""
    return len(arms) > 1 and set(arms).isdisjoint(contenders(summary.samples))
