"""Loading `mytask.py:task`, which only ever happens because the user typed that."""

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
    require_extra("experiments", "a task of your own")
    return task_from(name, lambda: run_file(Path(split_name(name, "task")[0]), "task"))


def task_from(name: str, load: Callable[[], ModuleType]) -> BaseTask:
    """The task that FILE.py:NAME names, in the module that `load` makes of that file."""
    (file, attribute), ours = split_name(name, "task"), os.getcwd()
    try:
        with seeded(0):  # data that the file draws is the same on every load
            found, theirs = vars(load()), os.getcwd()
    finally:
        os.chdir(ours)
    task = found.get(attribute)
    if not isinstance(task, BaseTask):
        tasks = [f"{file}:{key}" for key, value in found.items() if isinstance(value, BaseTask)]
        hint = (
            f"Try {' or '.join(tasks)}" if tasks else "Add: task = Task(evaluate, inputs, outputs)"
        )
        raise InputError(f"{file}: has no Task named {attribute!r}. {hint}")
    task.name = f"{file}:{attribute}"
    task.origin = task.origin._replace(built_in=False, module=found["__name__"])
    if theirs != ours:
        task.origin = task.origin._replace(folder=theirs)
    return task
