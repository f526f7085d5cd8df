"""Running a file of the user's, and pointing at their own line when it fails."""

import dis
import linecache
import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType

from neat_novelty.base.files import decode, read_bytes, require_text
from neat_novelty.errors import InputError, TaskError

_LIBRARIES = (
    str(Path(__file__).parents[1]),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    "<frozen",
)

Texts = dict[str, tuple[Path, str | bytes]]  # each module's file and source, by its name
_FILES: Texts = {}  # those that `run_file` has run


def names_code(name: str) -> bool:
    """Whether this is FILE.py or FILE.py:NAME."""
    return name.endswith(".py") or ".py:" in name


def split_name(name: str, default: str) -> tuple[str, str]:
    """The file and the name in FILE.py:NAME."""
    file, _, attribute = name.rpartition(":")
    return (name, default) if name.endswith(".py") else (file, attribute)


def run_file(path: Path, what: str) -> ModuleType:
    """Run the file as a module that can import its neighbours, as a script can."""
    source, file, name = _source(path), path.resolve(), f"_task_file_{path.stem.replace('.', '_')}"
    while name in _FILES and _FILES[name][0] != file:  # another folder's file has that name
        name += "_"
    module = sys.modules[name] = ModuleType(name)
    module.__file__, _FILES[name] = str(file), (file, source)
    try:
        with _importing_from(str(file.parent)):
            exec(compile(source, str(path), "exec"), vars(module))
    except SyntaxError as error:
        raise InputError(f"{error.filename}, line {error.lineno}: {error.msg}") from error
    except (Exception, SystemExit) as error:
        raise to_task_error(error, f"loading the {what}") from error
    return module


@contextmanager
def _importing_from(folder: str) -> Iterator[None]:
    """The folder comes first meanwhile. Then it comes last, so that it hides no module of ours."""
    sys.path.insert(0, folder)
    try:
        yield
    finally:
        with suppress(ValueError):
            sys.path.remove(folder)
        if folder not in sys.path:
            sys.path.append(folder)


def _source(path: Path) -> str | bytes:
    content = read_bytes(path, 16)
    if re.match(rb"(.*\n)?[ \t]*#.*coding[:=]", content):  # it names its encoding, for Python
        return content
    text = decode(content)
    require_text(text, path)
    return text


def users_texts() -> Texts:
    """The files that `run_file` has run, and the modules beside them that were imported."""
    texts, folders = dict(_FILES), {file.parent for file, _ in _FILES.values()}
    for name, module in list(sys.modules.items()) if folders else ():
        file, parts = Path(str(getattr(module, "__file__", ""))), name.split(".")
        depth = len(parts) - (file.name != "__init__.py")
        beside = file.suffix == ".py" and not folders.isdisjoint(file.parents[depth : depth + 1])
        if (
            beside
            and parts[0] not in ("neat_novelty", "__main__", "__mp_main__")
            and file.is_file()
        ):
            texts.setdefault(name, (file, file.read_bytes()))
    return texts


class _FromTexts(MetaPathFinder, Loader):
    """Imports modules from the texts that a worker was sent."""

    texts: Texts = {}

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        if name not in self.texts:
            return None
        file = self.texts[name][0]
        inside = [str(file.parent)] if file.name == "__init__.py" else None
        return spec_from_file_location(name, file, loader=self, submodule_search_locations=inside)

    def exec_module(self, module: ModuleType) -> None:
        file, text = self.texts[module.__name__]
        exec(compile(text, str(file), "exec"), vars(module))


def import_from_texts(texts: Texts) -> None:
    """From now on, these names import those texts, in place of any that were sent before."""
    for name in {*_FromTexts.texts, *texts}:
        sys.modules.pop(name, None)
    if not any(isinstance(finder, _FromTexts) for finder in sys.meta_path):
        sys.meta_path.insert(0, _FromTexts())
    _FromTexts.texts = texts


@contextmanager
def catch_user_errors(what: str, *, but: type[Exception] | tuple = ()) -> Iterator[None]:
    """Around a call of users' code: whatever it raises becomes a TaskError, at their own line."""
    try:
        yield
    except but:
        raise
    except (Exception, SystemExit) as error:
        raise to_task_error(error, what) from error


def to_task_error(error: BaseException, what: str) -> TaskError:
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
