"""Running a student's code inside the examining process."""

import __future__

import ast
import io
import math
import os
import random
import reprlib
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from numbers import Real
from pathlib import Path
from types import ModuleType

import numpy as np

from neat_novelty.base.files import read_text
from neat_novelty.course.forgiving import Forgiveness
from neat_novelty.course.hints import failure
from neat_novelty.course.parts import Wrong
from neat_novelty.lab.xor import CASES_COMMENT

OWN_NAMES: dict[str, str] = {}  # what the student called each of the handout's files
_ROUNDING, _SAVED_ROUNDING = 0.002, 0.0051  # to three decimal places, and in a file to two
_MOST_PRINTED = 1_000_000
# One stream serves every run, as a logger keeps the one that it was made with.
_PRINTED = io.TextIOWrapper(io.BytesIO(), "utf-8", "replace")


@contextmanager
def trying(what: str) -> Iterator[None]:
    """Turn whatever the student's code raises into a failure, at their own line."""
    try:
        yield
    except Wrong:
        raise
    except BaseException as error:
        raise failure(error, what) from None


def start_afresh() -> None:
    """Forget the student's modules, as a new Python would. The same work gets the same marks."""
    for name, module in list(sys.modules.items()):
        file = str(getattr(module, "__dict__", {}).get("__file__"))
        if file.startswith(os.getcwd()) or name == "noveltySearch":
            del sys.modules[name]
    random.seed(0)
    np.random.seed(0)


def _statements(
    file: str, module: ModuleType, forgiveness: Forgiveness | None = None
) -> Iterator[None]:
    """Run the student's file as this module, pausing after each top-level statement."""
    file = OWN_NAMES.get(file, file)
    module.__file__ = str(Path(file).absolute())
    sys.modules[module.__name__] = module
    tree = ast.parse(read_text(file), file)
    if forgiveness:
        forgiveness.add_to(tree, module)
    flags = 0
    for statement in tree.body:
        code = compile(ast.Module([statement], []), file, "exec", flags)
        flags |= code.co_flags & __future__.annotations.compiler_flag
        exec(code, vars(module))
        yield


def run_into(module: ModuleType, file: str, forgiveness: Forgiveness | None = None) -> Wrong | None:
    """Run the student's file as this module, as far as it goes, and return what stopped it."""
    try:
        with trying(f"importing {file}"):
            list(_statements(file, module, forgiveness))
    except Wrong as wrong:
        return wrong
    return None


def load(file: str, forgiveness: Forgiveness | None = None) -> tuple[ModuleType, Wrong | None]:
    """Import the file afresh, as far as it goes, and give the error that stopped it."""
    start_afresh()
    module = ModuleType(Path(OWN_NAMES.get(file, file)).stem)
    return module, run_into(module, file, forgiveness)


def class_in(file: str, name: str, forgiveness: Forgiveness | None = None) -> type:
    """Return the student's class, even if the rest of its file fails."""
    module, wrong = load(file, forgiveness)
    if isinstance(found := getattr(module, name, None), type):
        return found
    raise wrong or Wrong(f"{file} has no class {name}.", "Keep the handout's names.")


def run_as_script(file: str, arguments: Sequence[str], watch: Callable[[ModuleType], None]) -> str:
    """What the script prints. `watch` is shown its variables after each top-level statement."""
    module, sys.argv = ModuleType("__main__"), [file, *arguments]
    command = " ".join(["python", *sys.argv])
    _PRINTED.seek(0)
    _PRINTED.truncate()
    try:
        with trying(f"`{command}`"), redirect_stdout(_PRINTED), redirect_stderr(_PRINTED):
            try:
                for _ in _statements(file, module):
                    watch(module)
            except SystemExit as ending:
                print(ending.code if isinstance(ending.code, str) else "")
    finally:
        sys.argv = [file]
    _PRINTED.seek(0)
    return _PRINTED.read()[-_MOST_PRINTED:]


def near(found: object, wanted: float) -> bool:
    return isinstance(found, Real) and math.isclose(found, wanted, rel_tol=1e-4, abs_tol=_ROUNDING)


def same_points(found: Sequence[Sequence[float]], wanted: Sequence[Sequence[float]]) -> bool:
    """Whether these are the same points, in any order, and perhaps rounded."""
    if sorted(map(tuple, found)) == sorted(map(tuple, wanted)):  # the usual case, and quick
        return True
    left = list(wanted)
    for point in found:
        alike = (other for other in left if len(other) == len(point))
        nearest = min(alike, key=partial(math.dist, point), default=None)
        if nearest is None or not all(
            abs(a - b) <= _SAVED_ROUNDING for a, b in zip(point, nearest)
        ):
            return False
        left.remove(nearest)
    return not left


def shown(value: object) -> str:
    """A value for a message, with short numbers."""
    if isinstance(value, list | tuple):
        inside = ", ".join(map(shown, value[:12])) + ", ..." * (len(value) > 12)
        return f"[{inside}]" if isinstance(value, list) else f"({inside}{',' * (len(value) == 1)})"
    return f"{value:.4g}" if isinstance(value, float) else reprlib.repr(value)


def saved_points(file: str, example: str) -> list[tuple[float, ...]]:
    """The points in a file that `saveArchive` wrote."""
    if not Path(file).is_file():
        raise Wrong(f"{example} left no file {file}.", "Save the archive under just that name.")
    lines = Path(file).read_text(encoding="utf-8-sig", errors="replace").splitlines()
    lines = [line for line in lines if not line.startswith(CASES_COMMENT)]  # `Run` writes that
    try:
        return [tuple(map(float, line.split())) for line in lines if line.strip()]
    except ValueError:
        raise Wrong(
            f"{example} wrote the lines {shown(lines[:3])}.",
            "A line holds one point's numbers, with spaces between them and nothing else.",
        ) from None
