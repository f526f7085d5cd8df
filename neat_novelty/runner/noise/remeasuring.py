"""A noisy run's repertoire, measured afresh as the run ends.

During the search each member holds its place by one trial, so it is mostly the luckiest of its
kind. Some unlike members are given fresh trials, and their means make the final repertoire.
"""

import numpy as np

from neat_novelty.engine.core import Engine
from neat_novelty.method import Outcomes
from neat_novelty.runner.loop.evaluation import Evaluator
from neat_novelty.scoring.repertoire import Grid, unlike

_SHARE = 10  # it takes at most one evaluation in this many
_SURE = 0.25  # of a cell's width: with a larger standard error, coverage would count noise
_NO_COVERAGE = (
    "The task is noisy, and fresh trials could not place every member in a cell, so there is no "
    "coverage or QD-score. For those, set fewer cells."
)


def held_back(engine: Engine, trials: int) -> int:
    """Evaluations for it. None are spent on a repertoire that the user has not asked for."""
    wanted = isinstance(engine.repertoire, Grid) or engine.method.from_repertoire
    members = min(engine.plan.evaluations // (_SHARE * trials), engine.repertoire.capacity)
    return members * trials if wanted else 0


def remeasure(engine: Engine, evaluator: Evaluator, trials: int) -> None:
    """Each member that is kept gets at least that many trials."""
    record, lucky = engine.record, engine.repertoire
    left = engine.plan.evaluations - record.used
    budget = min(held_back(engine, trials), left, record.used // (_SHARE - 1))
    engine.repertoire = measured = engine.new_repertoire()
    if budget < trials or not lucky.members:
        return
    order = np.argsort(-lucky.rows[:, -1], kind="stable")
    members = [
        lucky.members[order[place]] for place in unlike(lucky.rows[order, :-1], budget // trials)
    ]
    trials = budget // len(members)
    seeds = range(engine.next_seed, engine.next_seed + trials * len(members))
    found = evaluator.evaluate([member for member in members for _ in range(trials)], seeds)
    record.used, record.retrials = record.used + len(seeds), record.retrials + len(seeds)
    record.history[-1]["evaluations"] = record.used

    objectives = found.objectives.reshape(-1, trials).mean(axis=1)
    worked = np.isfinite(objectives)  # one that ever fails is dropped
    if not worked.any():
        return
    behaviors = found.behaviors.reshape(len(members), trials, -1)[worked]
    flags, places = np.ones(worked.sum(), bool), np.flatnonzero(worked).tolist()
    means = Outcomes(behaviors.mean(axis=1), objectives[worked], flags, flags)
    measured.offer([members[p] for p in places], [seeds[p * trials] for p in places], means)
    if isinstance(measured, Grid) and len(members) == len(lucky.members):
        errors = behaviors.std(axis=1).mean(axis=0) / np.sqrt(trials)
        if (errors <= _SURE * np.ptp(measured.bounds, axis=1) / measured.cells).all():
            record.history[-1] |= measured.figures()
    if isinstance(measured, Grid) and "coverage" not in record.history[-1]:
        record.remark(_NO_COVERAGE)
