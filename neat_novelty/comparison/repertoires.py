"""The runs' repertoires on one scale: one grid, one floor and equal evaluations."""

from collections.abc import Sequence

from neat_novelty.comparison.arms import Arm
from neat_novelty.comparison.sample import Sample
from neat_novelty.result import Result
from neat_novelty.scoring.repertoire import Grid, RepertoireSettings, make_repertoire


def share_a_grid(arms: Sequence[Arm] | Sequence[Sample]) -> bool:
    grids = [make_repertoire(arm.task, RepertoireSettings.read(arm.plan.config)) for arm in arms]
    shapes = {tuple(grid.cells) if isinstance(grid, Grid) else () for grid in grids}
    return len(shapes) == 1 and all(shapes)


def floor_of(arm: Arm | Sample) -> float:
    """Return the objective from which the arm's QD-scores count."""
    return RepertoireSettings.read(arm.plan.config).qd_floor or 0.0


def share_a_floor(arms: Sequence[Arm] | Sequence[Sample]) -> bool:
    return len({floor_of(arm) for arm in arms}) == 1


def comparable(samples: Sequence[Sample]) -> bool:
    """Whether every run has a coverage of the same grid, and none stopped early at a solution."""
    measured = all("coverage" in run.figures for sample in samples for run in sample.runs)
    whole = samples[0].plan.keep_going or not any(sample.solved for sample in samples)
    return measured and whole and share_a_grid(samples)


def lacks_a_floor(run: Result) -> bool:
    """Return whether the run has negative members and no `qd_floor`, and so no QD-score."""
    return "mean_member" in run.figures


def match_figures(samples: Sequence[Sample], by: str) -> None:
    """Give all runs the same kind of figure: a QD-score with its floor, or the members' mean."""
    runs = [run for sample in samples for run in sample.runs]
    if by == "mean_member" or any(lacks_a_floor(run) for run in runs):
        for run in runs:
            _use_members_mean(run)
    for sample in samples:
        for run in sample.runs:
            if "qd_score" in run.figures:
                run.figures["qd_floor"] = floor_of(sample)


def _use_members_mean(run: Result) -> None:
    for entry in run.history:
        entry.pop("qd_score", None)
        if "filled_cells" in entry:
            entry["mean_member"] = entry["objective_sum"] / entry["filled_cells"]
    run.figures.pop("qd_score", None)
    if "mean_member" in run.history[-1]:
        run.figures["mean_member"] = run.history[-1]["mean_member"]
