"""The marking scheme: our parts, any that the instructor adds, and what each is worth."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from neat_novelty.base.files import read_text, require_text
from neat_novelty.course.parts import PARTS, Part
from neat_novelty.course.points import DEFAULTS, Points, read_points
from neat_novelty.errors import InputError

TEST_POINTS = 10


@dataclass(frozen=True)
class Scheme:
    """What `check` asks of each submission. A part that is worth nothing is not asked for."""

    points: Points
    seconds: float  # that a part may take
    tests_file: Path = Path()
    hints: dict[str, str] = field(default_factory=dict)  # each test's docstring, by its name

    def our_parts(self, files: Iterable[str]) -> list[Part]:
        return [(file, part) for file in files for part in PARTS[file] if self.points[part]]

    @property
    def tests(self) -> list[Part]:
        return [(self.tests_file.name, test) for test in self.hints if self.points[test]]

    @property
    def left_out(self) -> list[str]:
        return [part for part in self.points if not self.points[part]]


def read_scheme(points_file: Path | None, tests_file: Path | None, seconds: float) -> Scheme:
    """Read the instructor's files, and run nothing in them."""
    hints = _read_tests(tests_file) if tests_file else {}
    points = DEFAULTS | dict.fromkeys(hints, TEST_POINTS)
    if points_file:
        points = read_points(points_file, points)
    return Scheme(points, seconds, (tests_file or Path()).absolute(), hints)


def _read_tests(path: Path) -> dict[str, str]:
    """Return each test's docstring, by its name. A test that would not be run is refused."""
    text = read_text(path)
    require_text(text, path)
    try:
        compile(text, str(path), "exec")
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}. Mend that line.") from None
    module = ast.parse(text)
    hints: dict[str, str] = {}
    for node in ast.walk(module):
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            continue
        if not node.name.startswith("test_"):
            continue
        where = f"{path}, line {node.lineno}: {node.name}"
        if node not in module.body or not _is_plain(node):
            raise InputError(
                f"{where} is not a plain test. Write it as `def {node.name}():`, in no class, and "
                "let it check with assert, and not return or yield."
            )
        if node.name in hints:
            raise InputError(f"{where} is defined twice. Give each test a name of its own.")
        hints[node.name] = " ".join((ast.get_docstring(node) or "").split())
    if not hints:
        raise InputError(f"{path}: has no test. Start the name of each test's function with test_.")
    return hints


def _is_plain(test: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Return whether calling it with no arguments does all its checking."""
    last = test.body[-1]
    returns = isinstance(last, ast.Return) and last.value is not None
    yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(test))
    needs_arguments = len(test.args.args) > len(test.args.defaults)
    return isinstance(test, ast.FunctionDef) and not (returns or yields or needs_arguments)
