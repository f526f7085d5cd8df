"""A noisy run's repertoire, measured afresh as the run ends.

During the search each member holds its place by one trial, so it is mostly the luckiest of its
kind. Some unlike members are given fresh trials, and their means make the final repertoire.
"""

from itertools import compress

import numpy as np

from neat_novelty.method import Outcomes
from neat_novelty.runner.noise.contenders import Contenders
from neat_novelty.scoring.repertoire import Grid, unlike

_SHARE = 10  # it takes at most one evaluation in this many
_EARLY_SHARE = 7  # of those that were used, which binds only in a run that ended early
_SURE = 0.25  # of a cell's width: with a larger standard error, coverage would count noise
_NO_COVERAGE = (
    "The task is noisy, and fresh trials could not place every member in a cell, so there is no "
    "coverage or QD-score. For those, set fewer cells."
)
_TOO_FEW = (
    "The task is noisy, and the run was too short to measure its repertoire's members again, so "
    "there is no repertoire."
)


def remeasuring_cost(contenders: Contenders) -> int:
    """Return the most that it may take. A repertoire that nobody asked for gets nothing."""
    engine = contenders.engine
    if not (isinstance(engine.repertoire, Grid) or engine.method.from_repertoire):
        return 0
    trials = contenders.settings.champion_trials
    whole = contenders.retrials.cost(engine.repertoire.capacity, trials)
    return min(whole, engine.plan.evaluations // _SHARE)


def remeasure(contenders: Contenders, evaluations: int) -> None:
    """Replace the repertoire with the members that so many evaluations can measure."""
    engine = contenders.engine
    retrials = contenders.retrials
    evaluations = min(evaluations, remeasuring_cost(contenders), engine.record.used // _EARLY_SHARE)
    count = evaluations // contenders.settings.champion_trials
    lucky = engine.repertoire
    measured = engine.repertoire = engine.new_repertoire()
    if not (lucky.members and remeasuring_cost(contenders)):
        return
    if count < retrials.smallest_batch:
        engine.record.remark(_TOO_FEW)
        return

    order = np.argsort(-lucky.rows[:, -1], kind="stable")
    members = [lucky.members[order[index]] for index in unlike(lucky.rows[order, :-1], count)]
    seed = engine.next_seed
    found = retrials.run(members, evaluations // retrials.cost(len(members), 1))
    behaviors, objectives, _, _ = map(np.array, zip(*found))  # each has a row for each member
    worked = np.isfinite(objectives).all(axis=1)  # one that ever fails is dropped
    if not worked.any():
        return
    means = Outcomes(behaviors.mean(axis=1), objectives.mean(axis=1), worked, worked)
    measured.offer(list(compress(members, worked)), [seed] * count, means.take(worked))

    if isinstance(measured, Grid):
        if len(members) == len(lucky.members) and _shows_cells(behaviors[worked], measured):
            engine.record.history[-1] |= measured.figures()
        else:
            engine.record.remark(_NO_COVERAGE)


def _shows_cells(behaviors: np.ndarray, grid: Grid) -> bool:
    """Return whether the trials, a row of them for each member, are steady enough to show cells."""
    standard_errors = behaviors.std(axis=1).mean(axis=0) / np.sqrt(behaviors.shape[1])
    cell_widths = np.ptp(grid.bounds, axis=1) / grid.cells
    return bool((standard_errors <= _SURE * cell_widths).all())
