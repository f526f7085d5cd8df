"""Loading a task such as `mytask.py:task`. The file is run only if the user typed its name."""

import os
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from neat_novelty.base.extras import require_extra
from neat_novelty.base.random_state import seeded
from neat_novelty.base.user_code import run_file, split_name
from neat_novelty.errors import InputError
from neat_novelty.task import BaseTask


def load_user_task(name: str) -> BaseTask:
    """Run the file in FILE.py:NAME, and return its task."""
    require_extra("experiments", "a task of your own")
    file, _ = split_name(name, "task")
    return task_in_module(name, lambda: run_file(Path(file), "task"))


def task_in_module(name: str, load: Callable[[], ModuleType]) -> BaseTask:
    """Return the task that FILE.py:NAME names. `load` must return that file as a module."""
    file, attribute = split_name(name, "task")
    folder_before = os.getcwd()
    try:
        with seeded(seed=0):  # any random data that the file draws is the same on every load
            module_globals = vars(load())
        folder_after = os.getcwd()  # the file may have called os.chdir
    finally:
        os.chdir(folder_before)

    task = module_globals.get(attribute)
    if not isinstance(task, BaseTask):
        raise InputError(f"{file}: has no Task named {attribute!r}. {_hint(file, module_globals)}")
    task.name = f"{file}:{attribute}"
    task.origin = task.origin._replace(built_in=False, module=module_globals["__name__"])
    if folder_after != folder_before:
        task.origin = task.origin._replace(folder=folder_after)
    return task


def _hint(file: str, module_globals: dict) -> str:
    """Suggest the tasks that the file does define, or else how to add one."""
    names = [name for name, value in module_globals.items() if isinstance(value, BaseTask)]
    if names:
        return "Try " + " or ".join(f"{file}:{name}" for name in names)
    return "Add: task = Task(evaluate, inputs, outputs)"
