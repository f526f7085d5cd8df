"""Running a file of the user's, and pointing at their own line when it fails."""

import dis
import linecache
import os
import re
import sys
import sysconfig
import traceback
from pathlib import Path
from types import CodeType, ModuleType

from neat_novelty.base.files import decode, read_bytes, require_text
from neat_novelty.errors import InputError, TaskError, has_extra

_LIBRARIES = (
    str(Path(__file__).parents[1]),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    "<frozen",
)


def names_code(name: str) -> bool:
    """Whether this is FILE.py or FILE.py:NAME."""
    return name.endswith(".py") or ".py:" in name


def split_name(name: str, default: str) -> tuple[str, str]:
    """The file and the name in FILE.py:NAME."""
    file, _, attribute = name.rpartition(":")
    return (name, default) if name.endswith(".py") else (file, attribute)


def run_file(path: Path, what: str) -> ModuleType:
    """Run the file as a module that can import its neighbours, as a script can."""
    source, folder = _source(path), path.resolve().parent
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
        raise blamed(error, f"loading the {what}") from error
    if has_extra("experiments"):
        _send_by_value(folder)
    return module


def _source(path: Path) -> str | bytes:
    content = read_bytes(path, 16)
    if re.match(rb"(.*\n)?[ \t]*#.*coding[:=]", content):  # it names its encoding, for Python
        return content
    text = decode(content)
    require_text(text, path)
    return text


def _send_by_value(folder: Path) -> None:
    """A cluster's workers do not have the user's files, so their code travels with the task."""
    import cloudpickle

    for name, module in list(sys.modules.items()):
        file = getattr(module, "__file__", None)
        if not isinstance(file, str) or name in ("neat_novelty", "__main__"):
            continue
        if Path(file).parent == folder or Path(file) == folder / name / "__init__.py":
            cloudpickle.register_pickle_by_value(module)


def blamed(error: BaseException, what: str) -> TaskError:
    """The error for an exception in users' code, at their own innermost line."""
    cause = f"{what} raised {type(error).__name__}: {error}".rstrip(": ")
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        file = _users_file(frame.f_code, frame.f_globals)
        if file:
            source = linecache.getline(file, line).strip()
            return TaskError(
                f"{file}, line {line}: {cause}" + (f" (in `{source}`)" if source else "")
            )
    return TaskError(cause)


def _users_file(code: CodeType, names: dict[str, object]) -> str | None:
    """Code sent to a worker has lost its file's name, but its globals still hold it."""
    file = str(names.get("__file__") or code.co_filename)
    return None if file.startswith(_LIBRARIES) else file.removeprefix(os.getcwd() + os.sep)


def returned_at(function: object) -> str:
    """Where a user's function returns, as "file, line 7: "."""
    code = getattr(function, "__code__", None)
    file = code and _users_file(code, getattr(function, "__globals__", {}))
    if not (code and file):
        return ""
    returns = [i.offset for i in dis.get_instructions(code) if i.opname.startswith("RETURN_")]
    lines = {n for start, end, n in code.co_lines() if n and any(start <= r < end for r in returns)}
    places = " or ".join(map(str, sorted(lines or [code.co_firstlineno])))
    return f"{file}, line {places}: "
