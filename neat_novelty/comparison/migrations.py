"""Opening the comparisons that earlier releases stored.

One that began before 0.4.0 took a QD floor from its own runs, and keeps that floor. Its design is
marked with `old_floor`.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from neat_novelty.base.config import layered
from neat_novelty.base.files import Data
from neat_novelty.comparison.design import Design
from neat_novelty.comparison.repertoires import floor_of
from neat_novelty.result import Result
from neat_novelty.runner.storage.folder import is_finished, load_result
from neat_novelty.scoring.repertoire import RepertoireSettings

_LAST_OLD_VERSION = 3  # of comparison.json


def has_old_floor(manifest: Data) -> bool:
    return manifest["version"] <= _LAST_OLD_VERSION or bool(manifest.get("old_floor"))


def with_stored_floor(design: Design, folder: Path) -> Design:
    """Return the design with the floor of its stored runs. It has none until all are finished."""
    runs = []
    for task, plan, run_folder in design.jobs(folder):
        if not (run_folder and is_finished(run_folder)):
            return design
        runs.append(load_result(run_folder, task, plan))
    return _with_floor(design, runs)


def rescored(design: Design, runs: Sequence[Result]) -> Design:
    """Count the runs' QD-scores from their floor, and return the design with that floor."""
    design = _with_floor(design, runs)
    for run in runs:
        _rescore(run, floor_of(design.arms[0]))
    return design


def _with_floor(design: Design, runs: Sequence[Result]) -> Design:
    """Return the design with the floor as every arm's `qd_floor`.

    It is the one that all the arms were given, or else 0 or the lowest final member of any run.
    """
    given = {RepertoireSettings.read(arm.plan.config).qd_floor for arm in design.arms}
    lowest = [run.history[-1]["lowest_member"] for run in runs if "filled_cells" in run.history[-1]]
    if not lowest or (len(given) == 1 and None not in given):
        return design
    setting: Data = {RepertoireSettings.section: {"qd_floor": min(0.0, *lowest)}}
    arms = []
    for arm in design.arms:
        plan = replace(arm.plan, config=layered(arm.plan.config, setting))
        arms.append(arm._replace(plan=plan))
    return replace(design, arms=arms)


def _rescore(run: Result, floor: float) -> None:
    for entry in run.history:
        if "filled_cells" not in entry:
            continue
        # With a member below the floor the sums give too little, so a recorded score is better.
        if entry["lowest_member"] >= floor or "qd_score" not in entry:
            entry["qd_score"] = max(0.0, entry["objective_sum"] - floor * entry["filled_cells"])
        entry.pop("mean_member", None)
    if "filled_cells" in run.history[-1]:
        run.figures.pop("mean_member", None)
        run.figures["qd_score"] = run.history[-1]["qd_score"]


def scaling_manifest(data: Data) -> Data:
    """From scaling.json, which a scaling study had in place of comparison.json in version 1."""
    plans = {method: data["plan"] | {"method": method} for method in data["methods"]}
    return {
        "arms": [{"name": name, "variant": "", "plan": plan} for name, plan in plans.items()],
        "version": 1,
        "runs": data["mazes"],
        "study": "scaling",
        "levels": [{"length": length} for length in data["lengths"]],
        "seeded": ["maze"],
    }
