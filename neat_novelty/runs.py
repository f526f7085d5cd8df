"""A run's folder: its plan, its checkpoint and its results."""

import hashlib
import json
import platform
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from neat_novelty.checkpoint import read_checkpoint, write_checkpoint
from neat_novelty.config import format_config
from neat_novelty.errors import InputError
from neat_novelty.files import read_json, reading, write_json, write_text
from neat_novelty.loop import Search, result_of
from neat_novelty.plan import Plan, plan_from_data
from neat_novelty.result import Result
from neat_novelty.task import Task

VERSION = 1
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


def open_run(folder: Path, task: Task | str | None = None) -> tuple[Task, Plan]:
    """A folder's task and plan. A user's own task must be given again."""
    if (folder / "scaling.json").is_file():
        raise InputError(f"{folder}: holds a scaling study. Use 'scaling --resume {folder}'.")
    if not (folder / PLAN).is_file():
        raise InputError(f"{folder}: not the folder of a run or a comparison. Check the path.")
    data = read_json(folder / PLAN, "run", VERSION)
    with reading(folder / PLAN):
        return plan_from_data(data["plan"], str(folder / PLAN), task)


def _fingerprint(plan: Plan) -> list[Any]:
    """Ties a checkpoint to its run."""
    source = hashlib.sha256(json.dumps(plan.source).encode()).hexdigest()
    return [plan.task, plan.method, plan.encoding, plan.seed, plan.inputs, plan.outputs, source]


def save_state(folder: Path, plan: Plan, state: dict[str, Any]) -> None:
    write_checkpoint(folder / CHECKPOINT, state | {"run": _fingerprint(plan)})


def load_state(folder: Path, plan: Plan) -> dict[str, Any] | None:
    """The last checkpoint, or None if the run had not got that far."""
    if not (folder / CHECKPOINT).exists():
        return None
    state = read_checkpoint(folder / CHECKPOINT)
    if state.get("run") != _fingerprint(plan):
        raise InputError(
            f"{folder / CHECKPOINT}: belongs to another run than {PLAN} describes. "
            "Put back the right one, or delete it to resume from the start."
        )
    return state


def load_search(folder: Path, task: Task, plan: Plan) -> Search:
    """The search as its last checkpoint left it."""
    search, state = Search(task, plan), load_state(folder, plan)
    if state is not None:
        with reading(folder / CHECKPOINT):
            search.restore(state)
    return search


def is_finished(folder: Path) -> bool:
    return (folder / RESULT).exists()


def load_result(folder: Path, task: Task, plan: Plan) -> Result:
    """The run's result, or what it had found when it was interrupted."""
    state = load_state(folder, plan)
    if state is None or not state.get("record"):
        raise InputError(f"{folder}: the run has no results yet. Finish it with 'resume'.")
    with reading(folder / CHECKPOINT):
        return result_of(task, plan, state)


def finish_run(folder: Path, result: Result) -> None:
    """Write the results. The last file marks the run as finished."""
    result.champion.save(folder / CHAMPION)
    if len(result.archive):
        lines = [" ".join(map(repr, point)) + "\n" for point in result.archive.tolist()]
        write_text(folder / "archive.dat", "".join(lines))
    write_json(folder / RESULT, "result", VERSION, result.record())
