"""Running a student's code inside the examining process."""

import __future__

import ast
import io
import reprlib
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from numbers import Real
from pathlib import Path
from types import ModuleType

from neat_novelty.base.files import read_text
from neat_novelty.base.user_code import blamed
from neat_novelty.course.parts import Wrong
from neat_novelty.lab.xor import CASES_COMMENT

_ROUNDING = 0.02  # the examples are such that every mistake is further out than this
_MOST_PRINTED = 1_000_000
_HINTS: dict[type, str] = {
    NotImplementedError: "This is not written yet.",
    EOFError: "The program waited for input, but nobody types during a check.",
    MemoryError: "Look for a loop that never ends.",
}


@contextmanager
def trying(what: str) -> Iterator[None]:
    """Around a call of the student's code: what it raises is a failure, at their own line."""
    try:
        yield
    except SyntaxError as error:
        example = f"{error.filename}, line {error.lineno}: {error.msg}"
        raise Wrong(example, "Python cannot read the file. Mend that line first.") from None
    except (Exception, SystemExit) as error:
        hint = _HINTS.get(type(error), "Try this example yourself, and read the traceback.")
        raise Wrong(str(blamed(error, what)), hint) from None


def statements(file: str, module: ModuleType) -> Iterator[None]:
    """Run the file as this module, pausing after each top-level statement."""
    module.__file__ = str(Path(file).absolute())
    sys.modules[module.__name__] = module
    tree = ast.parse(read_text(file), file)
    flags = 0
    for statement in tree.body:
        code = compile(ast.Module([statement], []), file, "exec", flags)
        flags |= code.co_flags & __future__.annotations.compiler_flag
        exec(code, vars(module))
        yield


def load(file: str) -> ModuleType:
    """Import the file afresh."""
    module = ModuleType(Path(file).stem)
    with trying(f"importing {file}"):
        list(statements(file, module))
    return module


def run_as_script(
    file: str, arguments: Sequence[str] = (), watch: Callable[[ModuleType], None] | None = None
) -> str:
    """What the script prints. `watch` is shown its variables after each top-level statement."""
    module, printed = ModuleType("__main__"), _Printed()
    sys.argv = [file, *arguments]
    command = " ".join(["python", *sys.argv])
    try:
        with trying(f"`{command}`"), redirect_stdout(printed), redirect_stderr(printed):
            try:
                for _ in statements(file, module):
                    if watch:
                        watch(module)
            except SystemExit as ending:
                print(ending.code if isinstance(ending.code, str) else "")
    finally:
        sys.argv = [file]
    return printed.getvalue()


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        return super().write(text) if self.tell() < _MOST_PRINTED else len(text)


def near(found: object, wanted: float) -> bool:
    return isinstance(found, Real) and abs(float(found) - wanted) <= _ROUNDING


def same_points(found: Sequence[Sequence[float]], wanted: Sequence[Sequence[float]]) -> bool:
    """Whether these are the same points, in any order, and perhaps rounded."""
    left = list(wanted)
    for point in found:
        gaps = [
            (max(abs(a - b) for a, b in zip(point, other)), at)
            for at, other in enumerate(left)
            if len(other) == len(point)
        ]
        if not (gaps and min(gaps)[0] <= 0.051):
            return False
        del left[min(gaps)[1]]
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
