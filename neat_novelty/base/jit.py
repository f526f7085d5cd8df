"""Decorators that compile a function with numba, and cache it until its source code changes.

numba checks only the file of the function that it caches, though it builds in whatever that calls
or reads from other files. So each module gets a cache folder of its own, named by a hash of that
module and of every module of ours that it imports.

The cache goes in the first of these that is writable, with paths short enough for Windows: the
folder that NUMBA_CACHE_DIR names, the package's __pycache__, and the user's cache folder. With no
such place, each process compiles afresh.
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
# A path on Windows may have 259 characters, and numba adds up to 125 to our folder's.
_LONGEST_FOLDER = 259 - 125
# In "from neat_novelty.a import b, c", this finds "neat_novelty.a" and "b, c". Names that are in
# brackets may run over several lines.
_IMPORT = re.compile(r"^from (neat_novelty\S*) import (\([^)]*|.*)", re.MULTILINE)
_NUMBA_CONFIG: Any = numba.config  # type checkers cannot see the settings, which numba adds late


def jit(**options: Any) -> Callable[[Callable], Callable]:
    """Return `numba.njit` with these options, and with a cache if one can be written."""
    options["error_model"] = "numpy"  # dividing by zero gives inf, which saves a check
    options["no_cfunc_wrapper"] = True  # nothing calls ours from C, and it takes long to compile

    def decorate(function: Callable) -> Callable:
        folder = _cache_folder(function.__module__)
        # numba reads CACHE_DIR only while it decorates, so the user's value can go back at once.
        previous_folder = _NUMBA_CONFIG.CACHE_DIR
        _NUMBA_CONFIG.CACHE_DIR = str(folder or "")
        try:
            compiled = numba.njit(function, cache=folder is not None, **options)
        finally:
            _NUMBA_CONFIG.CACHE_DIR = previous_folder
        # The disk may fill, or the folder be deleted, later: have the cache ignore every OSError.
        if hasattr(compiled, "_cache"):
            compiled._cache._guard_against_spurious_io_errors = lambda: suppress(OSError)
        return compiled

    return decorate


def jit_once(function: Callable) -> Callable:
    """Compile as `jit` does, but only for the first call's types, which every call must keep to.

    Later calls check no types. That saves time: numba takes longer to work out the type of a
    generator or of a tuple of arrays than a small generation takes to speciate.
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
    """Return the source code of a module and of all of ours that it imports, however indirectly."""
    modules = [module]
    for importer in modules:  # the list grows as we go, which makes this a breadth-first search
        for imported in _find_imports(importer):
            if imported not in modules:
                modules.append(imported)
    return "".join(map(_read_source, modules))


def _short_hash(text: str, length: int) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]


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
        if not folder.is_absolute() or len(str(folder)) > _LONGEST_FOLDER:
            continue
        with suppress(OSError):  # then try the next root
            folder.mkdir(parents=True, exist_ok=True)
            try_writing(folder)
            for version in folder.parent.glob(f"{module_hash}-*"):
                if version != folder:
                    shutil.rmtree(version, ignore_errors=True)
            return folder
    return None


class _CompilingNotice(event.Listener):
    """This tells the user, once, that the pause is for compiling. A cached function is silent."""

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
