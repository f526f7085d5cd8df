"""A run's folder: its plan, its checkpoint and its results."""

import hashlib
import json
import platform
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from importlib import metadata
from pathlib import Path

from neat_novelty.base.config import format_config
from neat_novelty.base.files import Data, read_json, reading, write_json, write_text
from neat_novelty.engine.checkpoint import read_checkpoint, write_checkpoint
from neat_novelty.engine.loop import Search, result_of
from neat_novelty.engine.plan import VERSION, Plan, plan_from_data
from neat_novelty.errors import FileError
from neat_novelty.result import Result
from neat_novelty.scoring.choice import MethodLike
from neat_novelty.task import BaseTask

RESULT_VERSION = 1
PLAN, CHECKPOINT, RESULT, CHAMPION = "run.json", "checkpoint.npz", "result.json", "champion.json"
_PACKAGES = "neat-novelty neat-python numpy scipy numba deap mujoco gymnasium"


@cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in _PACKAGES.split():
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def start_run(folder: Path, plan: Plan) -> None:
    """Record the plan, unless the folder already has one."""
    if not (folder / PLAN).exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_json(folder / PLAN, "run", VERSION, {"plan": asdict(plan), "versions": versions()})
        write_text(folder / "config.ini", format_config(plan.config))


def open_run(
    folder: Path, task: BaseTask | str | None = None, method: MethodLike | None = None
) -> tuple[BaseTask, Plan]:
    """A folder's task and plan. A user's own task or method must be given again."""
    if not (folder / PLAN).is_file():
        raise FileError(f"{folder}: not the folder of a run or a comparison. Check the path.")
    data = read_json(folder / PLAN, "run", VERSION)
    with reading(folder / PLAN):
        return plan_from_data(data["plan"], str(folder / PLAN), task, method, data["version"])


def _fingerprint(plan: Plan) -> list[object]:
    """Ties a checkpoint to its run."""
    source = hashlib.sha256(json.dumps(plan.source).encode()).hexdigest()
    return [plan.task, plan.method, plan.encoding, plan.seed, plan.inputs, plan.outputs, source]


def save_state(folder: Path, plan: Plan, state: Data) -> None:
    write_checkpoint(folder / CHECKPOINT, state | {"run": _fingerprint(plan)})


def load_state(folder: Path, plan: Plan) -> Data | None:
    """The last checkpoint, or None if the run had not got that far."""
    if not (folder / CHECKPOINT).exists():
        return None
    state = read_checkpoint(folder / CHECKPOINT)
    if state.get("run") != _fingerprint(plan):
        raise FileError(
            f"{folder / CHECKPOINT}: belongs to another run than {PLAN} describes. "
            "Put back the right one, or delete it to resume from the start."
        )
    return state


def load_search(folder: Path, task: BaseTask, plan: Plan) -> Search:
    """The search as its last checkpoint left it."""
    search, state = Search(task, plan), load_state(folder, plan)
    if state is not None:
        with reading(folder / CHECKPOINT):
            search.restore(state)
    return search


def is_finished(folder: Path) -> bool:
    return (folder / RESULT).exists()


def load_result(folder: Path, task: BaseTask, plan: Plan) -> Result:
    """The run's result, or what it had found when it was interrupted."""
    state = load_state(folder, plan)
    if state is None or not state.get("record"):
        raise FileError(f"{folder}: the run has no results yet. Finish it with 'resume'.")
    with reading(folder / CHECKPOINT):
        return result_of(task, plan, state)


def finish_run(folder: Path, result: Result) -> None:
    """Write the results. The last file marks the run as finished."""
    result.champion.save(folder / CHAMPION)
    if len(result.archive):
        lines = [" ".join(map(repr, point)) + "\n" for point in result.archive.tolist()]
        write_text(folder / "archive.dat", "".join(lines))
    write_json(folder / RESULT, "result", RESULT_VERSION, result.record())
