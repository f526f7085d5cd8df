"""Compiling with numba, so that no compiled code outlives its sources.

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
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any

import numba
from numba.core import event

from neat_novelty.base.files import try_writing

_PACKAGE = Path(__file__).parents[1]
# A path on Windows may have 259 characters, and numba adds up to 125 to our folder's.
_LONGEST_FOLDER = 259 - 125


def jit(**options: Any) -> Callable[[Callable], Callable]:
    """`numba.njit` with these options, and a cache wherever one can be written."""
    options["no_cfunc_wrapper"] = True  # nothing calls ours from C, and it takes long to compile

    def decorate(function: Callable) -> Callable:
        folder, users = _cache_folder(function.__module__), vars(numba.config)["CACHE_DIR"]
        vars(numba.config)["CACHE_DIR"] = str(folder or "")  # read only while decorating
        try:
            compiled = numba.njit(function, cache=folder is not None, **options)
        finally:
            vars(numba.config)["CACHE_DIR"] = users
        if saver := getattr(compiled, "_cache", None):  # the disk may fill, or the folder go, later
            saver._guard_against_spurious_io_errors = lambda: suppress(OSError)
        return compiled

    return decorate


def jit_once(**options: Any) -> Callable[[Callable], Callable]:
    """Compile as `jit` does, but only for the first call's types, which every call must keep to.

    Later calls check no types. numba takes longer to work out that of a generator or a
    tuple of arrays than a small generation takes to speciate.
    """

    def decorate(function: Callable) -> Callable:
        dispatcher: Any = jit(**options)(function)
        compiled = function if dispatcher is function else None  # numba may be switched off

        @wraps(function)
        def call(*arguments: object) -> object:
            nonlocal compiled
            compiled = compiled or dispatcher.compile(tuple(map(numba.typeof, arguments)))
            return compiled(*arguments)

        return call

    return decorate


def _source(module: str) -> Path | None:
    stem = _PACKAGE.parent / module.replace(".", "/")
    return next((p for p in (stem.with_suffix(".py"), stem / "__init__.py") if p.is_file()), None)


@cache
def _read(module: str) -> tuple[str, list[str]]:
    """A module's text, and what it imports from this package, which may be modules."""
    path = _source(module)
    text = path.read_text(encoding="utf-8") if path else ""
    found = re.findall(r"^from (neat_novelty\S*) import (\([^)]*|.*)", text, re.MULTILINE)
    names = [f"{home}.{name}" for home, names in found for name in re.findall(r"\w+", names)]
    return text, [home for home, _ in found] + names


def _hashed(text: str, length: int) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]


def _sources(module: str) -> str:
    seen = [module]
    for name in seen:
        seen += [other for other in dict.fromkeys(_read(name)[1]) if other not in seen]
    return "".join(_read(name)[0] for name in seen)


@cache
def _cache_folder(module: str) -> Path | None:
    """In the first place that fits and can be written, with those of other sources removed."""
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    users = Path(home or os.path.expanduser("~/.cache"), "neat-novelty")
    stem = _hashed(f"{_PACKAGE} {module}", 6)  # several installs may share the user's cache
    name = f"{stem}-{_hashed(_sources(module), 8)}"
    for root in os.environ.get("NUMBA_CACHE_DIR"), _PACKAGE / "__pycache__", users:
        folder = Path(root or "", name)
        if folder.is_absolute() and len(str(folder)) <= _LONGEST_FOLDER:
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                try_writing(folder)
                for stale in set(folder.parent.glob(f"{stem}-*")) - {folder}:
                    shutil.rmtree(stale, ignore_errors=True)
                return folder
    return None


class _Notice(event.Listener):
    """Says once why nothing seems to happen. Loading from a cache is not compiling."""

    said = False

    def on_start(self, compiling: event.Event) -> None:
        if not self.said and compiling.data["dispatcher"].__module__.startswith("neat_novelty"):
            self.said = True
            print("First use: compiling, which takes some seconds.", file=sys.stderr)

    def on_end(self, compiling: event.Event) -> None:
        pass


NOTICE = _Notice()
event.register("numba:compile", NOTICE)
