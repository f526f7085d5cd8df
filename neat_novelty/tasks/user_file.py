"""Loading `mytask.py:task`, which only ever happens because the user typed that."""

import sys
from pathlib import Path
from types import ModuleType

from neat_novelty.errors import InputError, require_extra
from neat_novelty.evaluation import blamed
from neat_novelty.files import read_bytes
from neat_novelty.task import Task


def load_user_task(name: str) -> Task:
    require_extra("experiments", "a task of your own")
    file, attribute = (name, "task") if name.endswith(".py") else name.rsplit(":", 1)
    found = vars(_execute(Path(file)))
    task = found.get(attribute)
    if not isinstance(task, Task):
        tasks = [f"{file}:{key}" for key, value in found.items() if isinstance(value, Task)]
        hint = (
            f"Try {' or '.join(tasks)}" if tasks else "Add: task = Task(evaluate, inputs, outputs)"
        )
        raise InputError(f"{file}: has no Task named {attribute!r}. {hint}")
    task.name = f"{file}:{attribute}"
    return task


def _execute(path: Path) -> ModuleType:
    """Run the file as a module that can import its neighbours, as a script can."""
    source, folder = read_bytes(path, 16), path.resolve().parent
    module = ModuleType(f"_task_file_{path.stem.replace('.', '_')}")
    module.__file__ = str(path.resolve())
    sys.modules[module.__name__] = module
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        exec(compile(source, str(path), "exec"), vars(module))
    except SyntaxError as error:
        raise InputError(f"{error.filename}, line {error.lineno}: {error.msg}") from error
    except (Exception, SystemExit) as error:
        raise blamed(error, "loading the task") from error
    _send_by_value(folder)
    return module


def _send_by_value(folder: Path) -> None:
    """A cluster's workers do not have the user's files, so their code travels with the task."""
    import cloudpickle

    for name, module in list(sys.modules.items()):
        file = getattr(module, "__file__", None)
        if not isinstance(file, str) or name in ("neat_novelty", "__main__"):
            continue
        if Path(file).parent == folder or Path(file) == folder / name / "__init__.py":
            cloudpickle.register_pickle_by_value(module)
