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

# A file whose path starts with one of these is ours, Python's or a library's, and not the user's.
_LIBRARY_PREFIXES = (
    str(Path(__file__).parents[1]),
    sysconfig.get_path("stdlib"),
    sysconfig.get_path("purelib"),
    sysconfig.get_path("platlib"),
    "<frozen",
)
_NEVER_USER_MODULES = ("neat_novelty", "__main__", "__mp_main__")
# A comment such as "# coding: latin-1", in the first or the second line of a file.
_ENCODING_COMMENT = re.compile(rb"(.*\n)?[ \t]*#.*coding[:=]")

Sources = dict[str, tuple[Path, str | bytes]]  # each module's file and source code, by its name
_LOADED_FILES: Sources = {}  # the modules that `run_file` has made


def names_python_file(name: str) -> bool:
    """Return whether a name has the form FILE.py or FILE.py:NAME."""
    return name.endswith(".py") or ".py:" in name


def split_name(name: str, default: str) -> tuple[str, str]:
    """Split FILE.py:NAME into the file and the name. For FILE.py alone, the name is `default`."""
    if name.endswith(".py"):
        return name, default
    file, _, attribute = name.rpartition(":")
    return file, attribute


def run_file(path: Path, role: str) -> ModuleType:
    """Run a file as a module, and return the module. It can import the files in its own folder.

    `role` says what the file holds, such as "task", and is used in error messages.
    """
    source = _read_source(path)
    file = path.resolve()
    name = _choose_module_name(path)
    module = ModuleType(name)
    module.__file__ = str(file)
    sys.modules[name] = module
    _LOADED_FILES[name] = (file, source)
    try:
        with _importing_from(str(file.parent)):
            # Run the source, with the module's attributes as its global variables.
            exec(compile(source, str(path), "exec"), vars(module))
    except SyntaxError as error:
        raise InputError(f"{error.filename}, line {error.lineno}: {error.msg}") from error
    except (Exception, SystemExit) as error:
        raise to_task_error(error, f"loading the {role}") from error
    return module


def _choose_module_name(path: Path) -> str:
    """Return a module name for a user's file that no file in another folder has taken."""
    name = f"_task_file_{path.stem.replace('.', '_')}"
    while name in _LOADED_FILES:
        loaded_file, _ = _LOADED_FILES[name]
        if loaded_file == path.resolve():
            break
        name += "_"
    return name


@contextmanager
def _importing_from(folder: str) -> Iterator[None]:
    """Put the folder first on the import path for a `with` block, and last afterwards.

    If the folder stayed first, a file in it could hide a module that we import later.
    """
    sys.path.insert(0, folder)
    try:
        yield
    finally:
        with suppress(ValueError):
            sys.path.remove(folder)
        if folder not in sys.path:
            sys.path.append(folder)


def _read_source(path: Path) -> str | bytes:
    """Return a file's source code. If it declares an encoding, leave it as bytes for `compile`."""
    content = read_bytes(path, megabytes=16)
    if _ENCODING_COMMENT.match(content):
        return content
    text = decode(content)
    require_text(text, path)
    return text


def user_sources() -> Sources:
    """Return the source of the files that `run_file` ran, and of any module from their folders."""
    sources = dict(_LOADED_FILES)
    folders = {file.parent for file, _ in _LOADED_FILES.values()}
    if not folders:
        return sources
    for name, module in list(sys.modules.items()):
        file = Path(str(getattr(module, "__file__", "")))  # a built-in module has no file
        if _is_user_module(name, file, folders):
            sources.setdefault(name, (file, file.read_bytes()))
    return sources


def _is_user_module(name: str, file: Path, folders: set[Path]) -> bool:
    """Return whether the module with this name and file was imported from one of the folders."""
    parts = name.split(".")
    if file.suffix != ".py" or parts[0] in _NEVER_USER_MODULES:
        return False
    # The module a.b is FOLDER/a/b.py or FOLDER/a/b/__init__.py, so go up once for each part.
    folder = file.parent if file.name == "__init__.py" else file
    for _ in parts:
        folder = folder.parent
    return folder in folders and file.is_file()


class _SourceImporter(MetaPathFinder, Loader):
    """This hook lets a worker process import modules from source code that it was sent."""

    sources: Sources = {}

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        """Tell Python's import system that we load this module, if we have its source code."""
        if name not in self.sources:
            return None
        file, _source = self.sources[name]
        package_path = [str(file.parent)] if file.name == "__init__.py" else None
        return spec_from_file_location(
            name, file, loader=self, submodule_search_locations=package_path
        )

    def exec_module(self, module: ModuleType) -> None:
        """Run the module's source code, to fill the empty module that Python has made."""
        file, source = self.sources[module.__name__]
        exec(compile(source, str(file), "exec"), vars(module))


_IMPORTER = _SourceImporter()


def import_from_sources(sources: Sources) -> None:
    """Make later imports of these modules use these sources, and forget any earlier sources."""
    for name in [*_IMPORTER.sources, *sources]:
        sys.modules.pop(name, None)
    if _IMPORTER not in sys.meta_path:
        sys.meta_path.insert(0, _IMPORTER)  # Python asks the importers in this list, in order
    _IMPORTER.sources = sources


@contextmanager
def catch_user_errors(culprit: str, *, but: type[Exception] | tuple = ()) -> Iterator[None]:
    """Turn any error in a `with` block into a TaskError that quotes the user's line of code.

    `culprit` names the code, as in "the scorer". Errors of the type `but` pass through unchanged.
    """
    try:
        yield
    except but:
        raise
    except (Exception, SystemExit) as error:
        raise to_task_error(error, culprit) from error


def to_task_error(error: BaseException, culprit: str) -> TaskError:
    """Return a TaskError that quotes the innermost line of users' code in the error's traceback."""
    cause = f"{culprit} raised {type(error).__name__}: {error}".rstrip(": ")
    frames = list(traceback.walk_tb(error.__traceback__))
    for frame, line_number in reversed(frames):
        file = _find_user_file(frame.f_code, frame.f_globals)
        if file:
            line = linecache.getline(file, line_number).strip()
            if line:
                cause += f" (in `{line}`)"
            return TaskError(f"{file}, line {line_number}: {cause}")
    return TaskError(cause)


def _find_user_file(code: CodeType, module_globals: dict[str, object]) -> str | None:
    """Return the name of the code's file, or None if the user did not write that file."""
    # Code that was sent to a worker loses its `co_filename`, but its module keeps `__file__`.
    file = str(module_globals.get("__file__") or code.co_filename)
    if file.startswith(_LIBRARY_PREFIXES):
        return None
    return file.removeprefix(os.getcwd() + os.sep)


def return_location(function: object) -> str:
    """Say where a user's function returns, as in "task.py, line 7: ". Return "" for other code."""
    code = getattr(function, "__code__", None)  # not every callable is a Python function
    if code is None:
        return ""
    file = _find_user_file(code, getattr(function, "__globals__", {}))
    if not file:
        return ""
    line_numbers = _find_return_lines(code) or [code.co_firstlineno]
    return f"{file}, line {' or '.join(map(str, line_numbers))}: "


def _find_return_lines(code: CodeType) -> list[int]:
    """Return the numbers of the lines at which a function returns, by reading its bytecode."""
    instructions = dis.get_instructions(code)
    # An offset is an instruction's position in the bytecode.
    return_offsets = [step.offset for step in instructions if step.opname.startswith("RETURN_")]
    line_numbers = set()
    for start, end, line_number in code.co_lines():  # each line's range of offsets
        if line_number and any(start <= offset < end for offset in return_offsets):
            line_numbers.add(line_number)
    return sorted(line_numbers)
