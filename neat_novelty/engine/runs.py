"""A run's folder: its plan, its checkpoint and its results."""

import hashlib
import json
import platform
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cache
from importlib import metadata
from pathlib import Path

from neat_novelty.base.config import format_config
from neat_novelty.base.files import Data, read_json, reading, write_json, write_text
from neat_novelty.base.text import write_csv
from neat_novelty.engine.checkpoint import read_checkpoint, write_checkpoint
from neat_novelty.engine.exports import history_rows, repertoire_rows
from neat_novelty.engine.loop import Search
from neat_novelty.engine.plan import VERSION, Plan, plan_from_data
from neat_novelty.engine.record import Record
from neat_novelty.errors import FileError
from neat_novelty.result import Result
from neat_novelty.scoring.choice import MethodLike
from neat_novelty.task import BaseTask

RESULT_VERSION = 1
PLAN, CHECKPOINT, RESULT, CHAMPION = "run.json", "checkpoint.npz", "result.json", "champion.json"
CONFIG, BEFORE_END = "config.ini", "before-end.npz"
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
        _write_plan(folder, plan, versions())
    elif not (folder / CHECKPOINT).exists():  # it starts again, and is not finished until it ends
        (folder / RESULT).unlink(missing_ok=True)


def _write_plan(folder: Path, plan: Plan, made_with: Data) -> None:
    write_json(folder / PLAN, "run", VERSION, {"plan": asdict(plan), "versions": made_with})
    write_text(folder / CONFIG, config_text(plan))


def config_text(plan: Plan) -> str:
    """A config file has no place for the task's own settings, so a comment gives them."""
    sets = "".join(f" --set {name}={value!r}" for name, value in plan.settings.items())
    return (f"# The task's own settings:{sets}\n\n" if sets else "") + format_config(plan.config)


def stored_versions(folder: Path) -> Data:
    """Those that the run began under."""
    with reading(folder / PLAN):
        return dict(read_json(folder / PLAN, "run", VERSION)["versions"])


def extend_run(folder: Path, task: BaseTask, plan: Plan, evaluations: int) -> Plan:
    """Raise the budget, going back to the last state on which the old one had no bearing."""
    if evaluations < plan.evaluations:
        raise FileError(
            f"{folder}: its budget is {plan.evaluations:,} evaluations, and can only be raised."
        )
    longer = replace(plan, evaluations=evaluations)
    if evaluations > plan.evaluations and (folder / PLAN).exists():
        if (search := load_search(folder, task, plan)).near_the_end:
            if change := search.witnesses.change(task):  # what is undone would not be found again
                raise FileError(
                    f"{folder}: the task has changed: {change}. Change it back to raise the "
                    "budget, or begin a new run from this one's champion with --start."
                )
            earlier = load_state(folder, plan, BEFORE_END) or Search(task, longer).state()
            (folder / RESULT).unlink(missing_ok=True)
            save_state(folder, plan, earlier)
        _write_plan(folder, longer, stored_versions(folder))
    return longer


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


def save_state(folder: Path, plan: Plan, state: Data, name: str = CHECKPOINT) -> None:
    write_checkpoint(folder / name, state | {"run": _fingerprint(plan)})


def load_state(folder: Path, plan: Plan, name: str = CHECKPOINT) -> Data | None:
    """The last checkpoint, or None if the run had not got that far."""
    if not (folder / name).exists():
        return None
    state = read_checkpoint(folder / name)
    if state.get("run") != _fingerprint(plan):
        raise FileError(
            f"{folder / name}: belongs to another run than {PLAN} describes. "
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
    return (folder / RESULT).exists() and (folder / CHECKPOINT).exists()


def load_result(folder: Path, task: BaseTask, plan: Plan) -> Result:
    """The run's result, or what it had found when it was interrupted."""
    state = load_state(folder, plan)
    if state is None or not state.get("record"):
        raise FileError(f"{folder}: the run has no results yet. Finish it with 'resume'.")
    with reading(folder / CHECKPOINT):
        return stored_result(folder, task, plan, state)


def stored_result(folder: Path, task: BaseTask, plan: Plan, state: Data) -> Result:
    """The result in a state that the folder holds. Its bulky parts stay there until asked for."""
    folder = folder.absolute()
    result = Record.restored(state["record"], task, plan).result(task, plan)
    return result.fetching(lambda name: getattr(load_search(folder, task, plan).result(), name))


def finish_run(folder: Path, task: BaseTask, result: Result) -> None:
    """Write the results. The last file marks the run as finished."""
    result.champion.save(folder / CHAMPION)
    if len(result.archive):
        lines = [" ".join(map(repr, point)) + "\n" for point in result.archive.tolist()]
        write_text(folder / "archive.dat", "".join(lines))
    write_csv(folder / "history.csv", history_rows(result))
    if result.repertoire:
        write_csv(folder / "repertoire.csv", repertoire_rows(task, result))
    write_json(folder / RESULT, "result", RESULT_VERSION, result.record())
