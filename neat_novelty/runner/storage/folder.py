"""A run's folder: its plan, its checkpoint and its results."""

import hashlib
import json
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from neat_novelty.base.config import format_config
from neat_novelty.base.files import Data, write_json, write_text
from neat_novelty.base.folders import new_folder
from neat_novelty.base.stored import read_json, reading
from neat_novelty.base.tables import write_csv
from neat_novelty.engine.core import Engine
from neat_novelty.engine.plan import Plan
from neat_novelty.engine.record import Record
from neat_novelty.errors import FileError
from neat_novelty.result import Result
from neat_novelty.runner.exports import history_rows, repertoire_rows
from neat_novelty.runner.figures import RunDisplay
from neat_novelty.runner.loop.evaluation import Evaluator
from neat_novelty.runner.loop.search import Search, with_ending, without_ending
from neat_novelty.runner.storage.checkpoint import read_checkpoint, write_checkpoint
from neat_novelty.runner.storage.plans import VERSION, plan_from_data
from neat_novelty.scoring.choice import MethodLike
from neat_novelty.task import BaseTask

RESULT_VERSION = 1
PLAN, CHECKPOINT, RESULT, CHAMPION = "run.json", "checkpoint.npz", "result.json", "champion.json"
CONFIG = "config.ini"
_PACKAGES = "neat-novelty neat-python numpy scipy numba deap mujoco mujoco-core gymnasium"


class Job(NamedTuple):
    task: BaseTask
    plan: Plan
    folder: Path | None = None  # where it is saved, and resumed from


@cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in _PACKAGES.split():
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


@contextmanager
def new_run(task: BaseTask, plan: Plan, out: str | Path | None, name: str = "") -> Iterator[Job]:
    """A job in a new folder, which is locked meanwhile. With no `out` or `name`, it has none."""
    if out is None and not name:
        yield Job(task, plan)
        return
    with new_folder(out, name) as folder:
        start_run(folder, plan)  # so that it can be resumed, even if no worker starts
        yield Job(task, plan, folder if name else folder.absolute())


def start_run(folder: Path, plan: Plan) -> None:
    """Record the plan, unless the folder already has one."""
    if not (folder / PLAN).exists():
        write_plan(folder, plan, versions())
    elif not (folder / CHECKPOINT).exists():  # it starts again, and is not finished until it ends
        (folder / RESULT).unlink(missing_ok=True)


def write_plan(folder: Path, plan: Plan, made_with: Data) -> None:
    write_json(folder / PLAN, "run", VERSION, {"plan": asdict(plan), "versions": made_with})
    write_text(folder / CONFIG, config_text(plan))


def config_text(plan: Plan) -> str:
    """A config file has no place for the task's own settings, so a comment gives them."""
    sets = "".join(f" --set {name}={value!r}" for name, value in plan.settings.items())
    return (f"# The task's own settings:{sets}\n\n" if sets else "") + format_config(plan.config)


def read_plan(folder: Path) -> Data:
    """run.json as it is stored: the `plan`, and the `versions` that the run began under."""
    if not (folder / PLAN).is_file():
        raise FileError(f"{folder}: not the folder of a run or a comparison. Check the path.")
    data = read_json(folder / PLAN, "run", VERSION, megabytes=1_024)  # with all its `start`
    with reading(folder / PLAN):
        return data | {"plan": dict(data["plan"]), "versions": dict(data["versions"])}


def open_run(
    folder: Path, task: BaseTask | str | None = None, method: MethodLike | None = None
) -> tuple[BaseTask, Plan]:
    """A folder's task and plan. A user's own task or method must be given again."""
    data = read_plan(folder)
    if data["plan"].get("evolution") is not None:
        raise FileError(
            f"{folder}: was saved from a loop of your own. In Python, Evolution.load(folder) goes "
            "on with it, and its result().plot() draws it."
        )
    with reading(folder / PLAN):
        return plan_from_data(data["plan"], str(folder / PLAN), task, method, data["version"])


def _fingerprint(plan: Plan) -> list[object]:
    """Ties a checkpoint to its run."""
    source = hashlib.sha256(json.dumps(plan.source).encode()).hexdigest()
    return [plan.task, plan.method, plan.encoding, plan.seed, plan.inputs, plan.outputs, source]


def save_state(folder: Path, plan: Plan, state: Data) -> None:
    write_checkpoint(folder / CHECKPOINT, state | {"run": _fingerprint(plan)})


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


def load_search(
    folder: Path, task: BaseTask, plan: Plan, evaluator: Evaluator | None = None
) -> Search:
    """Return the search as the folder's checkpoint left it. One that is unfinished can go on."""
    search = Search(task, plan, evaluator, resumable=True)
    state = load_state(folder, plan)
    if state:
        with reading(folder / CHECKPOINT):
            search.restore(state if is_finished(folder) else without_ending(state))
    return search


def is_finished(folder: Path) -> bool:
    return (folder / RESULT).exists() and (folder / CHECKPOINT).exists()


def load_result(folder: Path, task: BaseTask, plan: Plan) -> Result:
    """The run's result, or what it had found when it was interrupted."""
    state = load_state(folder, plan)
    with reading(folder / CHECKPOINT):
        record = Record.restored(with_ending(state)["record"], task, plan) if state else Record()
    if record.champion is None:
        raise FileError(f"{folder}: the run has no results yet. Finish it with 'resume'.")
    result = replace(record.result(task, plan), display=RunDisplay(task))
    return on_disk(result, task, plan, folder)


def on_disk(
    result: Result, task: BaseTask, plan: Plan, folder: Path, keeping: object = None
) -> Result:
    """A copy that reads its bulky parts from the checkpoint when they are asked for.

    It holds on to `keeping`, such as a temporary folder, for as long as it may need to.
    """
    folder = folder.absolute()

    def fetch(name: str, _kept: object = keeping) -> object:
        engine = Engine(task, plan)
        with reading(folder / CHECKPOINT):
            engine.restore(with_ending(read_checkpoint(folder / CHECKPOINT)))
        return getattr(engine.result(RunDisplay(task)), name)

    return result.fetching(fetch)


def finish_run(folder: Path, task: BaseTask, result: Result) -> None:
    """Write the results. The last file marks the run as finished."""
    result.champion.save(folder / CHAMPION)
    if len(result.archive):
        lines = [" ".join(map(repr, point)) + "\n" for point in result.archive.tolist()]
        write_text(folder / "archive.dat", "".join(lines))
    write_csv(folder / "history.csv", history_rows(result))
    (folder / "repertoire.csv").unlink(missing_ok=True)  # a shorter run's, if this one has none
    if result.repertoire:
        write_csv(folder / "repertoire.csv", repertoire_rows(task, result))
    write_json(folder / RESULT, "result", RESULT_VERSION, result.record())
