"""Reading a plan back from what a folder stores."""

from itertools import zip_longest

from neat_novelty.base.config import format_config, merge_configs, parse_config
from neat_novelty.base.files import Data
from neat_novelty.base.rules import FLAG, SEED
from neat_novelty.base.settings import defaults_of
from neat_novelty.engine.plan import Plan
from neat_novelty.errors import FileError
from neat_novelty.evolvers import evolver_class
from neat_novelty.runner.planning import (
    BUDGET,
    RUN_SETTINGS,
    assemble_config,
    parameter_ranges,
    settings_schema,
)
from neat_novelty.runner.starts import check_fit, inputs_and_outputs
from neat_novelty.runner.storage import migrations
from neat_novelty.scoring.choice import MethodLike, method_settings, methods_of, with_method
from neat_novelty.task import BaseTask
from neat_novelty.tasks import load_task, runs_users_code

VERSION = 4  # the format version of the files that hold a plan


def plan_from_data(
    data: Data,
    where: str,
    task: BaseTask | str | None,
    method: MethodLike | None = None,
    version: int = VERSION,
) -> tuple[BaseTask, Plan]:
    """Return the task and plan that a file stores, checked as strictly as new ones.

    Nothing that the data names is ever imported: a user's task or method must be given again.
    `where` names the file, for error messages.
    """
    task = _load_stored_task(data, where, task)
    task = _add_stored_method(task, data["method"], where, method)
    schema = settings_schema(task, data["encoding"])
    data = migrations.migrate_plan(data, version, task)
    task = task.with_settings(data["settings"])
    _check_same_shape(task, data, where)

    # Write the config as text and parse it back, which checks every value.
    config = parse_config(format_config(data["config"]), where, schema)
    if version < 3:  # an old plan may lack some run settings, so fill in the task's defaults
        defaults = assemble_config(task, data["encoding"], source="default", changes={})
        run_defaults = {settings.section: defaults[settings.section] for settings in RUN_SETTINGS}
        config = merge_configs(run_defaults, config)
    # Any setting that the plan still lacks takes the package's default. Stored values win.
    package_defaults = defaults_of(*method_settings(task), *RUN_SETTINGS)
    config = merge_configs(package_defaults, config)

    evolver = evolver_class(data["encoding"])
    for saved in data.get("start", ()):  # each starting individual must have the task's size
        check_fit(evolver.from_data(task, saved), task, where)
    checked = {
        "seed": SEED.parse(f"{where}: seed", data["seed"]),
        "evaluations": BUDGET.parse(f"{where}: evaluations", data["evaluations"]),
        "keep_going": FLAG.parse(f"{where}: keep_going", data["keep_going"]),
        "config": evolver.checked(task, config, where),
    }
    return task, Plan(**(data | checked))


def _load_stored_task(data: Data, where: str, task: BaseTask | str | None) -> BaseTask:
    """Load the built-in task that the plan names, or the `task` that the user has given again."""
    name = data["task"]
    if task is None:
        if runs_users_code(name):
            raise FileError(
                f"{where}: this run used a task of its own ({name!r}), and a run folder never "
                "loads code. If you trust that task, give it again: --task FILE.py:NAME, or task= "
                "in Python"
            )
        task = name
    task_name = getattr(task, "name", task)  # `task` is either a task object or a task's name
    if task_name != name and not runs_users_code(name):
        raise FileError(f"{where}: this run's task is the built-in {name!r}. Leave out --task.")
    return load_task(task, data["source"])


def _add_stored_method(
    task: BaseTask, name: str, where: str, method: MethodLike | None
) -> BaseTask:
    """Return the task with the plan's method, which is built in or else is the user's `method`."""
    if name in methods_of(task):
        if isinstance(method, str) and method != name:
            raise FileError(f"{where}: a run keeps its method, {name}. Leave out {method}.")
        return task
    if method is None:
        raise FileError(
            f"{where}: this run used a method of its own ({name!r}), and a run "
            "folder never loads code. If you trust it, give it again: --method FILE.py:NAME, "
            "or method= in Python"
        )
    task, _ = with_method(task, method, called=name)
    return task


def _check_same_shape(task: BaseTask, data: Data, where: str) -> None:
    """Raise FileError if the task's inputs, outputs or ranges differ from the stored plan's."""
    for side, count in zip(("inputs", "outputs"), inputs_and_outputs(task.shape)):
        if count != data[side]:
            raise FileError(
                f"{where}: the run's individuals have {data[side]} {side}, but the task now has "
                f"{count}. Change it back, or start a new run."
            )
    stored_ranges = data.get("ranges", ())
    for old, new in zip_longest(stored_ranges, parameter_ranges(task), fillvalue="no range"):
        if old != new:
            raise FileError(
                f"{where}: a parameter of the run has {old}, but the task now has {new}. "
                "Change it back, or start a new run."
            )
