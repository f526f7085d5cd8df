"""The marking scheme: the rubric, as changed by the instructor's files of points and of tests."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from neat_novelty.base.files import read_text, require_text
from neat_novelty.course.rubric import LEARNER_FILE, RUBRIC, SEARCH_FILE, XOR_FILE, Part
from neat_novelty.errors import InputError, suggest

Points = dict[str, float]  # what each part is worth, by the part's name

DEFAULT_POINTS: Points = {**RUBRIC[SEARCH_FILE], **RUBRIC[XOR_FILE], **RUBRIC[LEARNER_FILE]}
_POINTS_PER_TEST = 10

_PUNCTUATION = r"""[\s,;:="'{}]"""
# A row is such as "distance, 5". The file's name may come first, as in the grade book's columns.
_ROW = rf"(?:.+\.py: )?(?P<part>.+?){_PUNCTUATION}+(?P<points>\d{{1,4}}(?:[.,]\d\d?)?)"
# A cell that holds only a part's name or a number. A title or a header has no such cell.
_DATA_CELL = rf"(^|[,;:=\t])\W*({'|'.join(DEFAULT_POINTS)}|test_\w+|\d[\d.,]*)\W*($|[,;:=\t])"


@dataclass(frozen=True)
class Scheme:
    """A Scheme says what `check` asks of each submission. A part worth 0 is not checked."""

    points: Points
    timeout: float  # the seconds that a part may take
    tests_file: Path
    test_hints: dict[str, str]  # the docstring of each of the instructor's tests, by its name

    def rubric_parts(self, files: Iterable[str]) -> list[Part]:
        """Return the rubric's parts to check in these files."""
        parts = []
        for file in files:
            parts += [Part(file, name) for name in RUBRIC[file] if self.points[name]]
        return parts

    @property
    def instructor_tests(self) -> list[Part]:
        return [Part(self.tests_file.name, test) for test in self.test_hints if self.points[test]]

    @property
    def unchecked_parts(self) -> list[str]:
        return [part for part in self.points if not self.points[part]]


def read_scheme(points_file: Path | None, tests_file: Path | None, timeout: float) -> Scheme:
    """Read the instructor's files, and run nothing in them."""
    test_hints = _read_test_hints(tests_file) if tests_file else {}
    points = DEFAULT_POINTS | dict.fromkeys(test_hints, _POINTS_PER_TEST)
    if points_file:
        points = read_points(points_file, points)
    tests_file = tests_file or Path()
    return Scheme(points, timeout, tests_file.absolute(), test_hints)


def read_points(path: Path, defaults: Points = DEFAULT_POINTS) -> Points:
    """Read lines such as `distance, 5`. A part that is not named keeps its default."""
    text = read_text(path)
    require_text(text, path)
    parts_by_lower_case = {part.lower(): part for part in defaults}
    points: Points = {}
    for number, line in enumerate(text.splitlines(), start=1):
        where = f"{path}, line {number}"
        line = re.sub("#.*", "", line)  # a comment
        line = re.sub(f"^{_PUNCTUATION}+|{_PUNCTUATION}+$", "", line)  # punctuation at either end
        row = re.fullmatch(_ROW, line)
        if row and row["part"].lower() in parts_by_lower_case:
            part = parts_by_lower_case[row["part"].lower()]
            if part in points:
                raise InputError(f"{where}: {part} has its points already. Keep one line.")
            points[part] = float(row["points"].replace(",", "."))
            continue
        # A title may come only before the first row of points.
        is_title = not points and not re.search(_DATA_CELL, line, re.IGNORECASE)
        if is_title or not line:
            continue
        advice = suggest(row["part"], defaults) if row else " Write it as in 'distance, 5'."
        # A file of tests would have added its tests to the defaults.
        if line.startswith("test_") and defaults == DEFAULT_POINTS:
            advice = " Give its file too, with --tests."
        raise InputError(f"{where}: {line[:60]!r} is not a part and its points.{advice}")
    if not points:
        raise InputError(f"{path}: gives no points. Write a line such as 'distance, 5' for a part.")
    return defaults | points


def _read_test_hints(path: Path) -> dict[str, str]:
    """Return each test's docstring, by its name. A test that would not be run is refused."""
    text = read_text(path)
    require_text(text, path)
    try:
        compile(text, str(path), "exec")
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}. Mend that line.") from None
    module = ast.parse(text)
    hints = {}
    for node in ast.walk(module):
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            continue
        if not node.name.startswith("test_"):
            continue
        where = f"{path}, line {node.lineno}: {node.name}"
        if node not in module.body or not _is_simple_test(node):
            raise InputError(
                f"{where} is not a plain test. Write it as `def {node.name}():`, in no class, and "
                "let it check with assert, and not return or yield."
            )
        if node.name in hints:
            raise InputError(f"{where} is defined twice. Give each test a name of its own.")
        docstring = ast.get_docstring(node) or ""
        hints[node.name] = " ".join(docstring.split())
    if not hints:
        raise InputError(f"{path}: has no test. Start the name of each test's function with test_.")
    return hints


def _is_simple_test(test: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Return whether calling the test with no arguments does all its checking."""
    last_statement = test.body[-1]
    returns = isinstance(last_statement, ast.Return) and last_statement.value is not None
    yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(test))
    needs_arguments = len(test.args.args) > len(test.args.defaults)
    return isinstance(test, ast.FunctionDef) and not (returns or yields or needs_arguments)
