"""A comparison's folder: comparison.json, and an ordinary run folder for each run."""

from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path

from neat_novelty.base.files import write_json
from neat_novelty.base.folders import locked
from neat_novelty.base.stored import read_json, reading
from neat_novelty.comparison.arms import Arm, check_names
from neat_novelty.comparison.design import Design
from neat_novelty.comparison.migrations import has_old_floor, scaling_manifest, with_stored_floor
from neat_novelty.errors import FileError, InputError
from neat_novelty.runner.storage.changes import extend_run
from neat_novelty.runner.storage.folder import versions
from neat_novelty.runner.storage.plans import VERSION, plan_from_data
from neat_novelty.scoring.choice import MethodLike
from neat_novelty.scoring.methods import METHODS
from neat_novelty.task import BaseTask
from neat_novelty.tasks import load_task, runs_users_code

MANIFEST, SCALING_MANIFEST = "comparison.json", "scaling.json"


def is_comparison(folder: str | Path) -> bool:
    return Path(folder, MANIFEST).is_file() or Path(folder, SCALING_MANIFEST).is_file()


def write_manifest(folder: Path, design: Design) -> None:
    arms = [{"name": a.name, "variant": a.variant, "plan": asdict(a.plan)} for a in design.arms]
    content = vars(design) | {"arms": arms, "versions": versions()}
    write_json(folder / MANIFEST, "comparison", VERSION, content)


def extend_comparison(folder: Path, design: Design, evaluations: int) -> Design:
    """Raise every run's budget."""
    if design.old_floor:  # or the longer runs would move it
        design = with_stored_floor(design, folder)
    for task, plan, run in design.jobs(folder):
        assert run
        with locked(run) if run.is_dir() else nullcontext():
            extend_run(run, task, plan, evaluations)
    arms = [arm._replace(plan=replace(arm.plan, evaluations=evaluations)) for arm in design.arms]
    write_manifest(folder, longer := replace(design, arms=arms))
    return longer


def read_manifest(folder: Path, task: BaseTask | str | None, methods: list[MethodLike]) -> Design:
    """A user's own task must be given again, and their own methods in the order of the arms."""
    path = folder / MANIFEST
    if not path.is_file() and (folder / SCALING_MANIFEST).is_file():
        path = folder / SCALING_MANIFEST
    if isinstance(task, str) and runs_users_code(task):
        task = load_task(task)  # once, rather than for each arm
    try:
        with reading(path):
            data = read_json(path, path.stem, VERSION, megabytes=64)
            data = scaling_manifest(data) if path.name == SCALING_MANIFEST else data
            check_names([arm["name"] for arm in data["arms"]])
            arms, left, given = [], iter(methods), {}
            for arm in data["arms"]:
                name = arm["plan"]["method"]
                if name not in given and name not in {method.name for method in METHODS}:
                    given[name] = next(left, None)
                made = plan_from_data(
                    arm["plan"], str(path), task, given.get(name), data["version"]
                )
                arms.append(Arm(arm["name"], str(arm["variant"]), *made))
            if len({(p.task, p.seed, p.evaluations, p.keep_going) for *_, p in arms}) > 1:
                raise ValueError("its arms do not share one task, first seed and budget")
            study = {
                key: data[key] for key in ("study", "levels", "seeded", "vary", "by") if key in data
            }
            return Design(arms, data["runs"], **study, old_floor=has_old_floor(data))
    except FileError:
        raise
    except InputError as error:
        raise FileError(f"{path}: {error}") from None
