"""A comparison's folder: comparison.json, and an ordinary run folder for each run."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path

from neat_novelty.base.files import Data, write_json
from neat_novelty.base.folders import locked
from neat_novelty.base.sequences import get_column
from neat_novelty.base.stored import read_json, report_damage
from neat_novelty.comparison.arms import Arm, check_names
from neat_novelty.comparison.design import Design
from neat_novelty.comparison.migrations import (
    convert_scaling_manifest,
    has_old_floor,
    with_stored_floor,
)
from neat_novelty.errors import FileError, InputError
from neat_novelty.runner.storage.changes import extend_run
from neat_novelty.runner.storage.folder import versions
from neat_novelty.runner.storage.plans import VERSION, plan_from_data
from neat_novelty.scoring.choice import MethodLike
from neat_novelty.scoring.methods import METHODS
from neat_novelty.task import BaseTask
from neat_novelty.tasks import load_task, runs_users_code

MANIFEST = "comparison.json"
SCALING_MANIFEST = "scaling.json"  # what a scaling study had instead, in version 1
_OPTIONAL_KEYS = ("study", "levels", "seeded", "vary", "by")  # older manifests lack these
_BUILT_IN_METHODS = {method.name for method in METHODS}


def is_comparison(folder: str | Path) -> bool:
    return Path(folder, MANIFEST).is_file() or Path(folder, SCALING_MANIFEST).is_file()


def write_manifest(folder: Path, design: Design) -> None:
    """Write comparison.json, which has a key for each field of the design."""
    arms = [
        {"name": arm.name, "variant": arm.variant, "plan": asdict(arm.plan)} for arm in design.arms
    ]
    content = vars(design) | {"arms": arms, "versions": versions()}
    write_json(folder / MANIFEST, "comparison", VERSION, content)


def extend_comparison(folder: Path, design: Design, evaluations: int) -> Design:
    """Raise every run's budget, in the folder and in the design that is returned."""
    # An old comparison takes QD-score's floor from its runs. Settle it before the runs get longer.
    if design.old_floor:
        design = with_stored_floor(design, folder)
    for task, plan, run_folder in design.jobs(folder):
        assert run_folder
        # A run that has not started has no folder to lock.
        lock = locked(run_folder) if run_folder.is_dir() else nullcontext()
        with lock:
            extend_run(run_folder, task, plan, evaluations)
    arms = [arm.with_plan(evaluations=evaluations) for arm in design.arms]
    design = replace(design, arms=arms)
    write_manifest(folder, design)
    return design


def read_manifest(
    folder: Path, task: BaseTask | str | None, methods: Sequence[MethodLike]
) -> Design:
    """Read the design of the comparison in this folder.

    A user's own task must be given again, and so must their own methods, in the order of the arms.
    """
    path = folder / MANIFEST
    if not path.is_file() and (folder / SCALING_MANIFEST).is_file():
        path = folder / SCALING_MANIFEST
    if isinstance(task, str) and runs_users_code(task):
        task = load_task(task)  # once, rather than for each arm
    try:
        with report_damage(path):
            manifest = read_json(path, path.stem, VERSION, megabytes=64)
            if path.name == SCALING_MANIFEST:
                manifest = convert_scaling_manifest(manifest)
            arms = _read_arms(manifest, path, task, methods)
            options = {key: manifest[key] for key in _OPTIONAL_KEYS if key in manifest}
            return Design(arms, manifest["runs"], **options, old_floor=has_old_floor(manifest))
    except FileError:  # its message already names the file
        raise
    except InputError as error:
        raise FileError(f"{path}: {error}") from None


def _read_arms(
    manifest: Data, path: Path, task: BaseTask | str | None, methods: Sequence[MethodLike]
) -> list[Arm]:
    """Rebuild the manifest's arms. Each method that is not built in is the next of `methods`."""
    check_names(get_column(manifest["arms"], "name"))
    unused_methods = iter(methods)
    user_methods = {}  # by their stored names
    conditions = set()  # each arm's task, seed and budget: equal for all arms, in a sound file
    arms = []
    for entry in manifest["arms"]:
        name = entry["plan"]["method"]
        if name not in _BUILT_IN_METHODS and name not in user_methods:
            user_methods[name] = next(unused_methods, None)
        arm_task, plan = plan_from_data(
            entry["plan"], str(path), task, user_methods.get(name), manifest["version"]
        )
        arms.append(Arm(entry["name"], str(entry["variant"]), arm_task, plan))
        conditions.add((plan.task, plan.seed, plan.evaluations, plan.keep_going))
    if len(conditions) > 1:
        raise ValueError("its arms do not share one task, first seed and budget")
    return arms
