"""Decorators that compile a function with numba, and cache it until its source code changes.

Compiled code includes functions and constants from other files, but numba notices only edits to
the compiled function's own file. So each module gets its own cache folder, named by a hash of the
module's source code and the source code of all our modules that it imports.

Three places are tried for the cache: the folder that NUMBA_CACHE_DIR names, the package's
__pycache__, and the user's cache folder. A place must be writable, and its path must be short
enough for Windows. If no place will do, each process compiles afresh.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any

import numba
from numba.core import event

from neat_novelty.base.files import try_writing
from neat_novelty.errors import warn

_PACKAGE = Path(__file__).parents[1]
# A path on Windows may have 259 characters, and numba adds up to 125 to our folder's path.
_LONGEST_FOLDER = 259 - 125
# In "from neat_novelty.a import b, c", this finds "neat_novelty.a" and "b, c". Names that are in
# brackets may run over several lines.
_IMPORT = re.compile(r"^from (neat_novelty\S*) import (\([^)]*|.*)", re.MULTILINE)
_NUMBA_CONFIG: Any = numba.config  # its attributes are added at run time, unseen by type checkers


def jit(**options: Any) -> Callable[[Callable], Callable]:
    """Return `numba.njit` with these options, and with a cache if one can be written."""
    options["error_model"] = "numpy"  # dividing by zero gives inf, so no divisor need be checked
    options["no_cfunc_wrapper"] = True  # a wrapper for C callers is unused, and slow to compile

    def decorate(function: Callable) -> Callable:
        folder = _cache_folder(function.__module__)
        # numba reads CACHE_DIR only during `njit`, so restore the user's value straight afterwards.
        previous_folder = _NUMBA_CONFIG.CACHE_DIR
        _NUMBA_CONFIG.CACHE_DIR = str(folder or "")
        try:
            compiled = numba.njit(function, cache=folder is not None, **options)
        finally:
            _NUMBA_CONFIG.CACHE_DIR = previous_folder
        # Make the cache ignore every OSError, in case the disk fills or the folder is deleted.
        if hasattr(compiled, "_cache"):
            compiled._cache._guard_against_spurious_io_errors = lambda: suppress(OSError)
        return compiled

    return decorate


def jit_once(function: Callable) -> Callable:
    """Compile as `jit` does, but only for the types of the first call's arguments.

    Later calls must pass the same types, and this is not checked. For a random generator or a
    tuple of arrays, numba's check of the type can take longer than the function itself.
    """
    dispatcher: Any = jit()(function)
    if dispatcher is function:  # numba is switched off, so there is nothing to compile
        return function
    compiled = None

    @wraps(function)
    def call(*arguments: object) -> object:
        nonlocal compiled
        if compiled is None:
            argument_types = tuple(map(numba.typeof, arguments))
            compiled = dispatcher.compile(argument_types)
        return compiled(*arguments)

    return call


@cache
def _read_source(module: str) -> str:
    """Return the source code of one of our modules, or "" if no module has that name."""
    stem = _PACKAGE.parent / module.replace(".", "/")
    for path in (stem.with_suffix(".py"), stem / "__init__.py"):
        if path.is_file():
            return path.read_text(encoding="utf-8")
    return ""


@cache
def _find_imports(module: str) -> list[str]:
    """Return the dotted names that a module imports from this package. Some may be modules."""
    imports = []
    for parent, names in _IMPORT.findall(_read_source(module)):
        imports.append(parent)
        imports += [f"{parent}.{name}" for name in re.findall(r"\w+", names)]
    return imports


def _read_all_sources(module: str) -> str:
    """Return a module's source code, joined to that of our modules that it imports at any depth."""
    modules = [module]
    for importer in modules:  # the list grows as we go, which makes this a breadth-first search
        for imported in _find_imports(importer):
            if imported not in modules:
                modules.append(imported)
    return "".join(map(_read_source, modules))


def _short_hash(text: str, length: int) -> str:
    content = text.encode(errors="replace")
    return hashlib.sha256(content).hexdigest()[:length]


@cache
def _cache_folder(module: str) -> Path | None:
    """Create and return the folder for a module's compiled code, or None if nowhere is writable.

    Folders that were made for earlier versions of the module's source code are deleted.
    """
    system_cache = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    user_cache = Path(system_cache or os.path.expanduser("~/.cache"), "neat-novelty")
    module_hash = _short_hash(f"{_PACKAGE} {module}", 6)  # several installs may share one cache
    source_hash = _short_hash(_read_all_sources(module), 8)
    for root in (os.environ.get("NUMBA_CACHE_DIR", ""), _PACKAGE / "__pycache__", user_cache):
        folder = Path(root, f"{module_hash}-{source_hash}")
        # An unset NUMBA_CACHE_DIR gives a relative path, so it is skipped here too.
        if not folder.is_absolute() or len(str(folder)) > _LONGEST_FOLDER:
            continue
        with suppress(OSError):  # then try the next root
            folder.mkdir(parents=True, exist_ok=True)
            try_writing(folder)
            for other_folder in folder.parent.glob(f"{module_hash}-*"):
                if other_folder != folder:
                    shutil.rmtree(other_folder, ignore_errors=True)
            return folder
    return None


class _CompilingNotice(event.Listener):
    """This listener tells the user why there is a pause, when numba first has to compile."""

    said = False

    def on_start(self, compilation: event.Event) -> None:
        """Print the notice, the first time that numba compiles a function of this package."""
        module = compilation.data["dispatcher"].__module__
        if not self.said and module.startswith("neat_novelty"):
            self.said = True
            warn("First use: compiling, which takes some seconds.")

    def on_end(self, compilation: event.Event) -> None:
        """Do nothing. numba requires every listener to have this method."""


NOTICE = _CompilingNotice()
event.register("numba:compile", NOTICE)
