"""Writing and reading a run's folder, which holds its plan, its checkpoint and its results."""

import hashlib
import json
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from neat_novelty.base.config import format_config
from neat_novelty.base.files import Data, write_json, write_text
from neat_novelty.base.folders import new_folder
from neat_novelty.base.stored import read_json, report_damage
from neat_novelty.base.tables import write_csv
from neat_novelty.engine.core import Engine
from neat_novelty.engine.plan import Plan
from neat_novelty.engine.record import Record
from neat_novelty.errors import FileError
from neat_novelty.result import Result
from neat_novelty.runner.csv_rows import history_rows, repertoire_rows
from neat_novelty.runner.figures import RunDisplay
from neat_novelty.runner.loop.evaluation import Evaluator
from neat_novelty.runner.loop.observers import TimeSlices
from neat_novelty.runner.loop.search import Search, with_ending, without_ending
from neat_novelty.runner.storage.checkpoint import read_checkpoint, write_checkpoint
from neat_novelty.runner.storage.plans import VERSION, plan_from_data
from neat_novelty.scoring.choice import MethodLike
from neat_novelty.task import BaseTask

RESULT_VERSION = 1
PLAN = "run.json"
CHECKPOINT = "checkpoint.npz"
RESULT = "result.json"
CHAMPION = "champion.json"
CONFIG = "config.ini"
_PACKAGES = "neat-novelty neat-python numpy scipy numba deap mujoco mujoco-core gymnasium"


class Job(NamedTuple):
    """A Job is one run that is to be done."""

    task: BaseTask
    plan: Plan
    folder: Path | None = None  # where it is saved, and resumed from


@cache
def versions() -> dict[str, str]:
    """Return the versions of Python and of the installed packages that may affect a run."""
    installed = {"python": platform.python_version()}
    for package in _PACKAGES.split():
        with suppress(metadata.PackageNotFoundError):
            installed[package] = metadata.version(package)
    return installed


@contextmanager
def new_run(task: BaseTask, plan: Plan, out: str | Path | None, name: str = "") -> Iterator[Job]:
    """Yield a job in a new folder, which stays locked for the block.

    The folder is `out`, or else is named after `name`. With neither, the job has no folder.
    """
    if out is None and not name:
        yield Job(task, plan)
        return
    with new_folder(out, name) as folder:
        start_run(folder, plan)  # the run can now be resumed, even if no worker ever starts
        # Only commands give a `name`, and they print the path, so it stays short for them.
        # A user's script may change its working folder, so it needs an absolute path.
        yield Job(task, plan, folder if name else folder.absolute())


def start_run(folder: Path, plan: Plan) -> None:
    """Record the plan, unless the folder already has one."""
    if not (folder / PLAN).exists():
        write_plan(folder, plan, versions())
    elif not (folder / CHECKPOINT).exists():  # the run starts again, so any result is out of date
        (folder / RESULT).unlink(missing_ok=True)


def write_plan(folder: Path, plan: Plan, package_versions: Data) -> None:
    """Write run.json, and the plan's config as config.ini."""
    write_json(folder / PLAN, "run", VERSION, {"plan": asdict(plan), "versions": package_versions})
    write_text(folder / CONFIG, config_text(plan))


def config_text(plan: Plan) -> str:
    """Return the text of config.ini. The task's own settings appear only as a comment."""
    text = format_config(plan.config)
    if not plan.settings:
        return text
    options = " ".join(f"--set {name}={value!r}" for name, value in plan.settings.items())
    return f"# The task's own settings: {options}\n\n{text}"


def read_plan(folder: Path) -> Data:
    """Return run.json as it is stored: the `plan`, and the `versions` that the run began under."""
    if not (folder / PLAN).is_file():
        raise FileError(f"{folder}: not the folder of a run or a comparison. Check the path.")
    data = read_json(folder / PLAN, "run", VERSION, megabytes=1_024)  # `start` may be large
    with report_damage(folder / PLAN):  # the next line fails if a part is missing or is not a dict
        return data | {"plan": dict(data["plan"]), "versions": dict(data["versions"])}


def open_run(
    folder: Path, task: BaseTask | str | None = None, method: MethodLike | None = None
) -> tuple[BaseTask, Plan]:
    """Return a folder's task and plan. A user's task or method must be given again."""
    data = read_plan(folder)
    if data["plan"].get("evolution") is not None:
        raise FileError(
            f"{folder}: was saved from a loop of your own. In Python, Evolution.load(folder) goes "
            "on with it, and its result().plot() draws it."
        )
    with report_damage(folder / PLAN):
        return plan_from_data(data["plan"], str(folder / PLAN), task, method, data["version"])


def _fingerprint(plan: Plan) -> list[object]:
    """Return the values that show which run a checkpoint belongs to."""
    source_bytes = json.dumps(plan.source).encode()
    digest = hashlib.sha256(source_bytes).hexdigest()
    return [plan.task, plan.method, plan.encoding, plan.seed, plan.inputs, plan.outputs, digest]


def save_state(folder: Path, plan: Plan, state: Data) -> None:
    write_checkpoint(folder / CHECKPOINT, state | {"run": _fingerprint(plan)})


def load_state(folder: Path, plan: Plan, name: str = CHECKPOINT) -> Data | None:
    """Return the state in the folder's checkpoint, or None if there is no checkpoint yet."""
    path = folder / name
    if not path.exists():
        return None
    state = read_checkpoint(path)
    if state.get("run") != _fingerprint(plan):
        raise FileError(
            f"{path}: belongs to another run than {PLAN} describes. "
            "Put back the right one, or delete it to resume from the start."
        )
    return state


class Checkpoints(TimeSlices):
    """Checkpoints saves a search every few seconds, and again when it stops for any reason."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def end_slice(self, search: Search) -> None:
        if not search.done:  # a finished search is about to be saved anyway
            self.after_run(search)

    def after_run(self, search: Search) -> None:
        if search.can_be_saved:
            save_state(self.folder, search.plan, search.state())


def load_search(
    folder: Path, task: BaseTask, plan: Plan, evaluator: Evaluator | None = None
) -> Search:
    """Load the search from the folder's checkpoint. An unfinished search is ready to go on."""
    search = Search(task, plan, evaluator, resumable=True)
    state = load_state(folder, plan)
    if state:
        if not is_finished(folder):
            state = without_ending(state)
        with report_damage(folder / CHECKPOINT):
            search.restore(state)
    return search


def is_finished(folder: Path) -> bool:
    return (folder / RESULT).exists() and (folder / CHECKPOINT).exists()


def load_result(folder: Path, task: BaseTask, plan: Plan) -> Result:
    """Return the run's result, or what it had found when it was interrupted."""
    state = load_state(folder, plan)
    record = Record()
    if state:
        with report_damage(folder / CHECKPOINT):
            record = Record.from_state(with_ending(state)["record"], task, plan)
    if record.champion is None:
        raise FileError(f"{folder}: the run has no results yet. Finish it with 'resume'.")
    result = record.result(task, plan, record.figures, RunDisplay(task))
    return lazy_result(result, task, plan, folder)


def lazy_result(
    result: Result, task: BaseTask, plan: Plan, folder: Path, keep_alive: object = None
) -> Result:
    """Return a copy of the result that reads its bulky parts from the checkpoint on demand.

    The copy holds a reference to `keep_alive`, such as a temporary folder that must outlive it.
    """
    folder = folder.absolute()

    # `_reference` is never read. As a default argument, it keeps `keep_alive` from being freed.
    def fetch(name: str, _reference: object = keep_alive) -> object:
        """Rebuild the whole result, and return its attribute of this name."""
        engine = Engine(task, plan)
        with report_damage(folder / CHECKPOINT):
            engine.restore(with_ending(read_checkpoint(folder / CHECKPOINT)))
        return getattr(engine.result(RunDisplay(task)), name)

    return result.with_lazy_fields(fetch)


def finish_run(folder: Path, task: BaseTask, result: Result) -> None:
    """Write the results. The last file, result.json, marks the run as finished."""
    result.champion.save(folder / CHAMPION)
    if len(result.archive):
        lines = [" ".join(map(repr, point)) for point in result.archive.tolist()]
        write_text(folder / "archive.dat", "\n".join(lines) + "\n")
    write_csv(folder / "history.csv", history_rows(result))
    (folder / "repertoire.csv").unlink(missing_ok=True)  # a shorter run may have left one
    if result.repertoire:
        write_csv(folder / "repertoire.csv", repertoire_rows(task, result))
    write_json(folder / RESULT, "result", RESULT_VERSION, result.record())
