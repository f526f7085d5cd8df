"""Loading `mytask.py:task`, which only ever happens because the user typed that."""

import os
from pathlib import Path

from neat_novelty.base.chance import GLOBAL_SOURCES, put_back
from neat_novelty.base.user_code import run_file, split_name
from neat_novelty.errors import InputError, require_extra
from neat_novelty.task import BaseTask


def load_user_task(name: str) -> BaseTask:
    require_extra("experiments", "a task of your own")
    file, attribute = split_name(name, "task")
    ours = os.getcwd()
    try:
        with put_back(GLOBAL_SOURCES):
            for source in GLOBAL_SOURCES:  # data that the file draws is the same on every load
                source.seed(0)
            found, theirs = vars(run_file(Path(file), "task")), os.getcwd()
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
    if theirs != ours:
        vars(task)["_folder"] = theirs  # where engine/sandbox.py will evaluate it
    return task
