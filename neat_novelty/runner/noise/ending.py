"""How a run ends: a play-off picks a noisy task's champion, and fresh trials then measure it.

The winner of a play-off was partly lucky, so its trials in the play-off are not reported.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from neat_novelty.engine.outcomes import succeeded
from neat_novelty.engine.record import Champion
from neat_novelty.method import Outcomes
from neat_novelty.runner.noise.contenders import Contender, Contenders
from neat_novelty.runner.noise.remeasuring import remeasure_repertoire, remeasuring_cost
from neat_novelty.runner.noise.retrials import FINALISTS
from neat_novelty.runner.noise.sequential import ShareTest

# For each round of the play-off: how many finalists it has, and how many trials each gets, as a
# share of `champion_trials`. By default the three rounds give 6, 8 and 14 trials.
_ROUNDS = ((FINALISTS, 0.3), (FINALISTS // 2, 0.4), (FINALISTS // 4, 0.7))
_CHAMPION_FAILED = (
    "The champion failed {:.0%} of the trials that measured it. In its objective, each counts as "
    "the lowest of the last generation."
)
_UNCONFIRMED = "An individual solved its trial, but the budget left too few repeats to confirm it."
_AMONG_RIVALS = (
    "If individuals play against each other, the objective depends on the rivals: here, seven of "
    "the last generation's best. Only a figure from Task's measure can then compare runs."
)


def reserved_evaluations(contenders: Contenders) -> int:
    """Return the evaluations to keep for the ending, which are at most a quarter of the budget."""
    if contenders.trusts_one_trial:
        return 0
    trials = contenders.settings.champion_trials
    retrials = contenders.retrials
    if contenders.noisy:
        wanted = retrials.cost(1, trials) + remeasuring_cost(contenders)
        for finalists, share in _ROUNDS:
            wanted += retrials.cost(finalists, math.ceil(share * trials))
    else:  # enough to repeat the champion, or else to confirm a late solver
        trials_to_confirm = ShareTest(contenders.settings).flawless_trials
        wanted = retrials.cost(1, max(trials, trials_to_confirm))
    quarter = (contenders.engine.plan.evaluations + 2) // 4  # rounded to the nearest
    return min(wanted, quarter)


def choose_champion(contenders: Contenders, early: bool) -> None:
    """Record the final champion. Unless the run ends `early`, this uses up the budget."""
    if contenders.trusts_one_trial:
        return
    engine = contenders.engine
    record = engine.record
    retrials = contenders.retrials
    winner = contenders.best()
    was_noisy = contenders.noisy  # the winner's fresh trials may yet reveal noise
    if engine.stops_at(winner.champion) and not was_noisy:
        return  # the solver has already had its retrials, in the sequential test
    if contenders.next_candidate() and not winner.champion.solved:
        record.remark(_UNCONFIRMED)

    # If the budget is short, measuring the champion has first claim on it. Then comes the
    # repertoire, and the play-off gets what is left.
    if was_noisy:
        # The repertoire and the play-off may go on until `limit` evaluations have been used.
        limit = record.used + min(retrials.budget_left, reserved_evaluations(contenders))
        limit -= retrials.cost(1, contenders.settings.champion_trials)
        remeasure_repertoire(contenders, limit - record.used)
        winner = _play_off(contenders, limit - record.used)
    record.set_champion(_measure_winner(contenders, winner, early))

    if contenders.noisy and not was_noisy:
        engine.reset_repertoire()  # no budget is left to measure its members
    if contenders.noisy and engine.task.may_be_self_play:
        record.remark(_AMONG_RIVALS)


def _play_off(contenders: Contenders, evaluations: int) -> Contender:
    """Return the best of the contenders and the last generation's runners-up.

    They all face the same trials, and their earlier trials do not count. After each round, the
    worse half leaves. The play-off stops at the first round that `evaluations` cannot pay for.
    """
    entrants = contenders.ranked() + contenders.runners_up()
    # If the best entrant is viable, or is a confirmed solver, then every finalist must be too.
    top_tier = entrants[0].champion.tier
    finalists = [entrant for entrant in entrants if entrant.champion.tier == top_tier]
    totals = dict.fromkeys(finalists, 0.0)
    for size, share in _ROUNDS:
        finalists = finalists[:size]
        trials = math.ceil(share * contenders.settings.champion_trials)
        evaluations -= contenders.retrials.cost(len(finalists), trials)
        if len(finalists) == 1 or evaluations < 0:
            break
        individuals = [finalist.individual for finalist in finalists]
        for finalist, outcomes in zip(finalists, contenders.retrials.run(individuals, trials)):
            totals[finalist] += sum(contenders.finite_objectives(outcomes))
        finalists.sort(key=lambda finalist: totals[finalist], reverse=True)
    return finalists[0]


def _measure_winner(contenders: Contenders, winner: Contender, early: bool) -> Champion:
    """Give the winner fresh trials. In a noisy task, their mean becomes its objective."""
    retrials = contenders.retrials
    # Some tasks are solved by reaching a mean objective. For the others, this is None.
    passing_mean = contenders.engine.task.passing_mean
    objectives = []
    if winner.champion.solved and passing_mean is not None:
        # The test of a solver's mean ends with a round of fresh trials, so reuse that round.
        objectives = winner.test_scores[-contenders.settings.confirm_trials :]
    evaluations = retrials.budget_left
    if early:
        missing_trials = contenders.settings.champion_trials - len(objectives)
        evaluations = min(evaluations, retrials.cost(1, missing_trials))

    failures = 0
    for outcomes in _spend_on_retrials(contenders, winner, evaluations):
        objectives += contenders.finite_objectives(outcomes)
        failures += (~succeeded(outcomes)).sum()  # count the trials that gave no objective
    if failures:
        contenders.engine.record.remark(_CHAMPION_FAILED.format(failures / len(objectives)))

    if not contenders.noisy or not objectives:
        return winner.champion
    mean = float(np.mean(objectives))
    champion = winner.champion.with_mean(mean)
    if passing_mean is not None and mean < passing_mean:
        return replace(champion, solved=False)
    return champion


def _spend_on_retrials(
    contenders: Contenders, winner: Contender, evaluations: int
) -> Iterator[Outcomes]:
    """Use these evaluations on retrials of the winner, and yield their outcomes."""
    batch_size = contenders.retrials.smallest_batch
    trials, left_over = divmod(evaluations, batch_size)
    if trials > 1:
        yield contenders.retry(winner, trials - 1)
    if trials > 0:  # the last batch is larger, so that it takes up what is left over
        yield contenders.retry(winner, 1, batch_size + left_over)
