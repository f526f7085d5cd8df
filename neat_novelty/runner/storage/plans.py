"""Reading a plan back from what a folder stores."""

from itertools import zip_longest

from neat_novelty.base.config import format_config, layered, parse_config
from neat_novelty.base.files import Data
from neat_novelty.base.rules import FLAG, SEED
from neat_novelty.base.settings import defaults_of
from neat_novelty.engine.plan import Plan
from neat_novelty.errors import FileError
from neat_novelty.evolvers import evolver_class
from neat_novelty.runner.planning import (
    BUDGET,
    RUN_SETTINGS,
    full_config,
    parameter_ranges,
    settings_schema,
)
from neat_novelty.runner.starts import check_fit, network_size
from neat_novelty.runner.storage import migrations
from neat_novelty.scoring.choice import MethodLike, method_settings, methods_of, with_method
from neat_novelty.task import BaseTask
from neat_novelty.tasks import load_task, runs_users_code

VERSION = 4  # of the files that hold a plan


def plan_from_data(
    data: Data,
    where: str,
    given: BaseTask | str | None,
    method: MethodLike | None = None,
    version: int = VERSION,
) -> tuple[BaseTask, Plan]:
    """A stored plan, checked as strictly as a new one, and its task.

    Nothing that the data names is ever imported: a user's task or method must be given again.
    """
    name = data["task"]
    if given is None and runs_users_code(name):
        raise FileError(
            f"{where}: this run used a task of its own ({name!r}), and a run folder never loads "
            "code. If you trust that task, give it again: --task FILE.py:NAME, or task= in Python"
        )
    if given is not None and not runs_users_code(name) and getattr(given, "name", given) != name:
        raise FileError(f"{where}: this run's task is the built-in {name!r}. Leave out --task.")
    task = load_task(name if given is None else given, data["source"])
    if data["method"] not in methods_of(task):
        if method is None:
            raise FileError(
                f"{where}: this run used a method of its own ({data['method']!r}), and a run "
                "folder never loads code. If you trust it, give it again: --method FILE.py:NAME, "
                "or method= in Python"
            )
        task, _ = with_method(task, method, called=data["method"])
    elif isinstance(method, str) and method != data["method"]:
        raise FileError(f"{where}: a run keeps its method, {data['method']}. Leave out {method}.")
    schema = settings_schema(task, data["encoding"])
    data = migrations.plan(data, version, task)
    task = task.with_settings(data["settings"])
    for side, now in zip(("inputs", "outputs"), network_size(task.shape)):
        if now != data[side]:
            raise FileError(
                f"{where}: the run's individuals have {data[side]} {side}, but the task now has "
                f"{now}. Change it back, or start a new run."
            )
    for old, new in zip_longest(
        data.get("ranges", ()), parameter_ranges(task), fillvalue="no range"
    ):
        if old != new:
            raise FileError(
                f"{where}: a parameter of the run has {old}, but the task now has {new}. "
                "Change it back, or start a new run."
            )
    config = parse_config(format_config(data["config"]), where, schema)
    if version < 3:  # what it did not store is as it is today
        usual = full_config(task, data["encoding"], "default", {})
        config = layered({part.section: usual[part.section] for part in RUN_SETTINGS}, config)
    config = layered(defaults_of(*method_settings(task), *RUN_SETTINGS), config)
    for saved in data.get("start", ()):
        check_fit(evolver_class(data["encoding"]).from_data(task, saved), task, where)
    checked = {
        "seed": SEED.parse(f"{where}: seed", data["seed"]),
        "evaluations": BUDGET.parse(f"{where}: evaluations", data["evaluations"]),
        "keep_going": FLAG.parse(f"{where}: keep_going", data["keep_going"]),
        "config": evolver_class(data["encoding"]).checked(task, config, where),
    }
    return task, Plan(**(data | checked))
