"""Loading `mytask.py:task`, which only ever happens because the user typed that."""

from pathlib import Path

from neat_novelty.base.user_code import run_file, split_name
from neat_novelty.errors import InputError, require_extra
from neat_novelty.task import BaseTask


def load_user_task(name: str) -> BaseTask:
    require_extra("experiments", "a task of your own")
    file, attribute = split_name(name, "task")
    found = vars(run_file(Path(file), "task"))
    task = found.get(attribute)
    if not isinstance(task, BaseTask):
        tasks = [f"{file}:{key}" for key, value in found.items() if isinstance(value, BaseTask)]
        hint = (
            f"Try {' or '.join(tasks)}" if tasks else "Add: task = Task(evaluate, inputs, outputs)"
        )
        raise InputError(f"{file}: has no Task named {attribute!r}. {hint}")
    task.name = f"{file}:{attribute}"
    return task
