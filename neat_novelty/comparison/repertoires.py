"""The runs' repertoires on one scale: one grid, one floor and equal evaluations."""

from collections.abc import Sequence

from neat_novelty.comparison.arms import Arm
from neat_novelty.comparison.sample import Sample
from neat_novelty.scoring.repertoire import Grid, RepertoireSettings, make_repertoire


def share_a_grid(arms: Sequence[Arm] | Sequence[Sample]) -> bool:
    grids = [make_repertoire(arm.task, RepertoireSettings.read(arm.plan.config)) for arm in arms]
    shapes = {tuple(grid.cells) if isinstance(grid, Grid) else () for grid in grids}
    return len(shapes) == 1 and all(shapes)


def comparable(samples: Sequence[Sample]) -> bool:
    """Whether every run has a coverage of the same grid, and none stopped early at a solution."""
    measured = all("coverage" in run.figures for sample in samples for run in sample.runs)
    whole = samples[0].plan.keep_going or not any(sample.solved for sample in samples)
    return measured and whole and share_a_grid(samples)


def share_floor(samples: Sequence[Sample]) -> None:
    """Count every QD-score from one floor, which each run's `qd_floor` then gives.

    It is the one that all the arms were given, or else 0 or the lowest final member of any run.
    """
    runs = [run for sample in samples for run in sample.runs if "filled_cells" in run.history[-1]]
    floor, *others = {RepertoireSettings.read(s.plan.config).qd_floor for s in samples}
    if floor is None or others:
        floor = min([0.0, *(run.history[-1]["lowest_member"] for run in runs)])
        for run in runs:
            for entry in (entry for entry in run.history if "filled_cells" in entry):
                # An early member may lie below the floor.
                entry["qd_score"] = max(0.0, entry["objective_sum"] - floor * entry["filled_cells"])
                entry.pop("mean_member", None)
            run.figures.pop("mean_member", None)
            run.figures["qd_score"] = run.history[-1]["qd_score"]
    for run in runs:
        run.figures["qd_floor"] = floor
