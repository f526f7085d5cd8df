"""Opening the comparisons that earlier releases stored.

QD-score adds up how far a repertoire's members are above a floor. A comparison that began before
0.4.0 took that floor from its own runs, and still does. Its design is marked with `old_floor`.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from neat_novelty.base.config import merge_configs
from neat_novelty.base.files import Data
from neat_novelty.base.sequences import without_repeats
from neat_novelty.comparison.design import Design
from neat_novelty.comparison.repertoires import qd_floor
from neat_novelty.result import Result
from neat_novelty.runner.storage.folder import is_finished, load_result
from neat_novelty.scoring.repertoire import RepertoireSettings

_LAST_OLD_VERSION = 3  # of comparison.json


def has_old_floor(manifest: Data) -> bool:
    return manifest["version"] <= _LAST_OLD_VERSION or bool(manifest.get("old_floor"))


def with_stored_floor(design: Design, folder: Path) -> Design:
    """Return the design with the floor that its stored runs give.

    If any run is unfinished, return the design unchanged.
    """
    runs = []
    for task, plan, run_folder in design.jobs(folder):
        if not run_folder or not is_finished(run_folder):
            return design
        runs.append(load_result(run_folder, task, plan))
    return _with_floor(design, runs)


def rescore_runs(design: Design, runs: Sequence[Result]) -> Design:
    """Count the runs' QD-scores from their floor, and return the design with that floor."""
    design = _with_floor(design, runs)
    for run in runs:
        _rescore_run(run, qd_floor(design.arms[0]))
    return design


def _with_floor(design: Design, runs: Sequence[Result]) -> Design:
    """Return the design with the floor as every arm's `qd_floor`.

    If all the arms were given the same floor, they keep it. Otherwise the floor is the lowest
    objective in any run's final repertoire, but at most 0.
    """
    floors = {RepertoireSettings.read(arm.plan.config).qd_floor for arm in design.arms}
    has_shared_floor = len(floors) == 1 and None not in floors
    last_entries = [run.history[-1] for run in runs]
    lowest_members = [entry["lowest_member"] for entry in last_entries if "filled_cells" in entry]
    if has_shared_floor or not lowest_members:
        return design
    floor = min(0.0, *lowest_members)
    change: Data = {RepertoireSettings.section: {"qd_floor": floor}}
    arms = [arm.with_plan(config=merge_configs(arm.plan.config, change)) for arm in design.arms]
    return replace(design, arms=arms)


def _rescore_run(run: Result, floor: float) -> None:
    """Count the run's QD-score from this floor, in its history and its figures."""
    for entry in run.history:
        if "filled_cells" not in entry:
            continue
        # The formula below is exact unless a member is under the floor, when it gives too little.
        # In that case keep the recorded score, if there is one.
        if entry["lowest_member"] >= floor or "qd_score" not in entry:
            above_floor = entry["objective_sum"] - floor * entry["filled_cells"]
            entry["qd_score"] = max(0.0, above_floor)
        entry.pop("mean_member", None)
    last_entry = run.history[-1]
    if "filled_cells" in last_entry:
        run.figures.pop("mean_member", None)
        run.figures["qd_score"] = last_entry["qd_score"]


def convert_scaling_manifest(data: Data) -> Data:
    """Convert scaling.json, which a scaling study had in version 1, to a comparison.json."""
    arms = []
    for method in without_repeats(data["methods"]):
        plan = data["plan"] | {"method": method}
        arms.append({"name": method, "variant": "", "plan": plan})
    return {
        "arms": arms,
        "version": 1,
        "runs": data["mazes"],
        "study": "scaling",
        "levels": [{"length": length} for length in data["lengths"]],
        "seeded": ["maze"],
    }
