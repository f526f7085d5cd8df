"""How a run ends: a play-off picks a noisy task's champion, and fresh trials then measure it.

The winner of a play-off was partly lucky, which is why those trials are not the ones reported.
"""

import math
from dataclasses import replace

import numpy as np

from neat_novelty.engine.outcomes import succeeded
from neat_novelty.engine.record import Champion
from neat_novelty.runner.noise.contenders import Contender, Contenders
from neat_novelty.runner.noise.remeasuring import remeasure, remeasuring_cost
from neat_novelty.runner.noise.retrials import FINALISTS
from neat_novelty.runner.noise.sequential import ShareTest

# Each round's finalists, and its trials as a share of `champion_trials`: by default 6, 8 and 14.
_ROUNDS = ((FINALISTS, 0.3), (FINALISTS // 2, 0.4), (FINALISTS // 4, 0.7))
_FAILED = (
    "The champion failed {:.0%} of the trials that measured it. In its objective, each counts as "
    "the lowest of the last generation."
)
_UNCONFIRMED = "An individual solved its trial, but the budget left too few repeats to confirm it."
_AMONG_RIVALS = (
    "If individuals play against each other, the objective depends on the rivals: here, seven of "
    "the last generation's best. Only a figure from Task's measure can then compare runs."
)


def reserve(contenders: Contenders) -> int:
    """Return the evaluations to keep for the ending, which are at most a quarter of the budget."""
    if contenders.believes_one_trial:
        return 0
    trials = contenders.settings.champion_trials
    cost = contenders.retrials.cost
    if contenders.noisy:
        wanted = cost(1, trials) + remeasuring_cost(contenders)
        wanted += sum(cost(size, math.ceil(share * trials)) for size, share in _ROUNDS)
    else:  # enough to repeat the champion, or else to confirm a late solver
        wanted = cost(1, max(trials, ShareTest(contenders.settings).flawless))
    return min(wanted, (contenders.engine.plan.evaluations + 2) // 4)


def choose_champion(contenders: Contenders, early: bool) -> None:
    """Crown the final champion. Unless the run ends `early`, this uses all that is left."""
    engine = contenders.engine
    retrials = contenders.retrials
    winner = contenders.ranked()[0]
    known_noisy = contenders.noisy
    if contenders.believes_one_trial or (engine.stops_at(winner.champion) and not known_noisy):
        return  # a steady task's solver was repeated in its test
    if contenders.candidate() and not winner.champion.solved:
        engine.record.remark(_UNCONFIRMED)

    # With too little for everything, the champion's measurement comes first, and the play-off last.
    if known_noisy:
        # The repertoire and the play-off may go on until this many evaluations have been used.
        limit = engine.record.used + min(retrials.left, reserve(contenders))
        limit -= retrials.cost(1, contenders.settings.champion_trials)
        remeasure(contenders, limit - engine.record.used)
        winner = _play_off(contenders, limit - engine.record.used)
    engine.record.crown(_measured(contenders, winner, early))

    if contenders.noisy and not known_noisy:
        engine.repertoire = engine.new_repertoire()  # nothing is left to measure its members with
    if contenders.noisy and engine.task.may_be_self_play:
        engine.record.remark(_AMONG_RIVALS)


def _play_off(contenders: Contenders, evaluations: int) -> Contender:
    """Return the best of the contenders and the last generation's runners-up.

    They face the same trials, and only these count. After each round, the worse half leaves. Rounds
    that the `evaluations` do not cover are dropped.
    """
    everyone = contenders.ranked() + contenders.runners_up
    # No objective makes up for not being viable, or for not being a confirmed solver.
    best = everyone[0].champion
    totals = {one: 0.0 for one in everyone if one.champion.standing == best.standing}
    finalists = list(totals)
    for size, share in _ROUNDS:
        finalists = finalists[:size]
        trials = math.ceil(share * contenders.settings.champion_trials)
        evaluations -= contenders.retrials.cost(len(finalists), trials)
        if len(finalists) == 1 or evaluations < 0:
            break
        individuals = [finalist.individual for finalist in finalists]
        for finalist, outcomes in zip(finalists, contenders.retrials.run(individuals, trials)):
            totals[finalist] += sum(contenders.objectives(outcomes))
        finalists.sort(key=totals.__getitem__, reverse=True)
    return finalists[0]


def _measured(contenders: Contenders, winner: Contender, early: bool) -> Champion:
    """Give the winner fresh trials. In a noisy task, their mean becomes its objective."""
    retrials = contenders.retrials
    mark = contenders.engine.task.passing_mean
    objectives = []
    if winner.champion.solved and mark is not None:  # its test ended with a round for this purpose
        objectives = winner.test_scores[-contenders.settings.confirm_trials :]
    evaluations = retrials.left
    if early:
        missing = contenders.settings.champion_trials - len(objectives)
        evaluations = min(evaluations, retrials.cost(1, missing))

    # A batch task's last batch is larger, so that it takes up the evaluations that are left over.
    trials, left_over = divmod(evaluations, retrials.smallest_batch)
    parts = []
    if trials > 1:
        parts.append(contenders.retry(winner, trials - 1))
    if trials > 0:
        parts.append(contenders.retry(winner, 1, retrials.smallest_batch + left_over))
    failures = 0
    for outcomes in parts:
        objectives += contenders.objectives(outcomes)
        failures += (~succeeded(outcomes)).sum()
    if failures:
        contenders.engine.record.remark(_FAILED.format(failures / len(objectives)))

    if not (contenders.noisy and objectives):
        return winner.champion
    mean = float(np.mean(objectives))
    solved = winner.champion.solved and (mark is None or mean >= mark)
    return replace(winner.champion.with_mean(mean), solved=solved)
