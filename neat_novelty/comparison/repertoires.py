"""Putting the runs' repertoires on one scale: one grid, and one floor for their QD-scores.

A repertoire keeps the best individual of each cell in a grid of behaviours. Its QD-score adds up
how far each member's objective is above the floor.
"""

from collections.abc import Sequence

from neat_novelty.comparison.arms import Arm
from neat_novelty.comparison.measures import Sample
from neat_novelty.result import Result
from neat_novelty.scoring.repertoire import Grid, RepertoireSettings, make_repertoire


def share_a_grid(arms: Sequence[Arm]) -> bool:
    """Return whether every arm's repertoire is a grid, and all the grids have the same cells."""
    shapes = set()
    for arm in arms:
        repertoire = make_repertoire(arm.task, RepertoireSettings.read(arm.plan.config))
        if not isinstance(repertoire, Grid):
            return False
        shapes.add(tuple(repertoire.cells))
    return len(shapes) == 1


def qd_floor(arm: Arm) -> float:
    """Return the objective from which the arm's QD-scores count."""
    return RepertoireSettings.read(arm.plan.config).qd_floor or 0.0


def share_a_floor(arms: Sequence[Arm]) -> bool:
    return len({qd_floor(arm) for arm in arms}) == 1


def lacks_a_floor(run: Result) -> bool:
    """Return whether the run has negative members and no `qd_floor`, and so no QD-score."""
    return "mean_member" in run.figures  # such a run records its members' mean instead


def match_figures(samples: Sequence[Sample], by: str) -> None:
    """Give every run the same kind of figure: a QD-score with its floor, or the members' mean."""
    all_runs = [run for sample in samples for run in sample.runs]
    use_mean = by == "mean_member" or any(map(lacks_a_floor, all_runs))
    for sample in samples:
        for run in sample.runs:
            if use_mean:
                _use_members_mean(run)
            elif "qd_score" in run.figures:
                run.figures["qd_floor"] = qd_floor(sample)


def _use_members_mean(run: Result) -> None:
    """Replace the run's QD-score by its members' mean objective, in its history and figures."""
    for entry in run.history:
        entry.pop("qd_score", None)
        if "filled_cells" in entry:
            entry["mean_member"] = entry["objective_sum"] / entry["filled_cells"]
    run.figures.pop("qd_score", None)
    last_entry = run.history[-1]
    if "mean_member" in last_entry:
        run.figures["mean_member"] = last_entry["mean_member"]
