"""Measuring a noisy run's repertoire afresh, as the run ends.

During the search, a member wins its cell with a single trial, so it is often just the luckiest of
its kind. A varied sample of members gets fresh trials, and their means make the final repertoire.
"""

from itertools import compress

import numpy as np

from neat_novelty.method import Outcomes
from neat_novelty.runner.noise.contenders import Contenders
from neat_novelty.scoring.repertoire import Grid, choose_diverse

_BUDGET_DIVISOR = 10  # remeasuring takes at most a tenth of the budget
_USED_DIVISOR = 7  # if the run ended early, it takes at most a seventh of the evaluations used
# Coverage is reported only if a mean behaviour's standard error is at most this share of a cell's
# width. With larger errors, noise alone would spread members over more cells.
_LARGEST_ERROR = 0.25
_NO_COVERAGE = (
    "The task is noisy, and fresh trials could not place every member in a cell, so there is no "
    "coverage or QD-score. For those, set fewer cells."
)
_TOO_SHORT = (
    "The task is noisy, and the run was too short to measure its repertoire's members again, so "
    "there is no repertoire."
)


def remeasuring_cost(contenders: Contenders) -> int:
    """Return the most evaluations that remeasuring may take."""
    engine = contenders.engine
    # A user asks for a repertoire by giving bounds for a grid, or by breeding from the repertoire.
    was_asked_for = isinstance(engine.repertoire, Grid) or engine.method.from_repertoire
    if not was_asked_for:
        return 0
    trials = contenders.settings.champion_trials
    full_cost = contenders.retrials.cost(engine.repertoire.capacity, trials)
    return min(full_cost, engine.plan.evaluations // _BUDGET_DIVISOR)


def remeasure_repertoire(contenders: Contenders, evaluations: int) -> None:
    """Replace the repertoire with as many of its members as these evaluations can measure."""
    engine = contenders.engine
    retrials = contenders.retrials
    most_evaluations = remeasuring_cost(contenders)
    old = engine.repertoire
    engine.reset_repertoire()
    if not old.members or not most_evaluations:
        return
    evaluations = min(evaluations, most_evaluations, engine.record.used // _USED_DIVISOR)
    count = evaluations // contenders.settings.champion_trials
    if count < retrials.smallest_batch:
        engine.record.remark(_TOO_SHORT)
        return

    # Choose members that are unlike each other.
    best_first = np.argsort(-old.objectives, kind="stable")
    chosen = choose_diverse(old.behaviors[best_first], count)  # positions in `best_first`
    members = [old.members[index] for index in best_first[chosen]]

    seed = engine.next_seed
    trials = evaluations // retrials.cost(len(members), 1)
    member_outcomes = retrials.run(members, trials)
    # The first axis of these arrays is the member, and the second is the trial.
    behaviors = np.array([outcomes.behaviors for outcomes in member_outcomes])
    objectives = np.array([outcomes.objectives for outcomes in member_outcomes])
    reliable = np.isfinite(objectives).all(axis=1)  # a member that ever fails is dropped
    if not reliable.any():
        return
    # A repertoire does not read `solved` or `viable`, so `reliable` just fills those two fields.
    means = Outcomes(behaviors.mean(axis=1), objectives.mean(axis=1), reliable, reliable)
    reliable_members = list(compress(members, reliable))
    engine.repertoire.offer(reliable_members, [seed] * count, means.take(reliable))

    if isinstance(engine.repertoire, Grid):
        measured_all = len(members) == len(old.members)
        if measured_all and _cells_are_certain(behaviors[reliable], engine.repertoire):
            engine.record.history[-1] |= engine.repertoire.figures()
        else:
            engine.record.remark(_NO_COVERAGE)


def _cells_are_certain(behaviors: np.ndarray, grid: Grid) -> bool:
    """Return whether the noise in the members' mean behaviours is small compared with a cell.

    `behaviors[member, trial]` is one member's behaviour in one trial.
    """
    trials = behaviors.shape[1]
    mean_deviations = behaviors.std(axis=1).mean(axis=0)  # one for each number of a behaviour
    standard_errors = mean_deviations / np.sqrt(trials)
    cell_widths = np.ptp(grid.bounds, axis=1) / grid.cells  # ptp is high minus low
    return bool((standard_errors <= _LARGEST_ERROR * cell_widths).all())
