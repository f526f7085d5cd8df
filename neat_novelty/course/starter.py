"""An assignment's starting files. A file to fill in is our solution, with the answers cut out."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from neat_novelty.base.files import write_error
from neat_novelty.bunnies import critter, learner, world
from neat_novelty.course.rubric import ANSWER_SHEET, LEARNER_FILE, SEARCH_FILE, XOR_FILE
from neat_novelty.lab.xor_config import CONFIG_XOR, SCRIPTS

SOLUTIONS = {
    SEARCH_FILE: SCRIPTS / SEARCH_FILE,
    XOR_FILE: SCRIPTS / XOR_FILE,
    LEARNER_FILE: Path(learner.__file__),
}
_HANDOUT_FOLDER = Path(__file__).with_name("assignments")
_COPY_NOTICE = (
    "# A copy to read. The bunnies run the package's own, so editing this changes nothing.\n"
)


def _read(path: str | Path) -> str:
    return Path(path).read_text(encoding="utf-8")


def _make_skeleton(summary: str, solution_file: Path, names_to_keep: str) -> str:
    """Return a file for a student to fill in, which has `summary` as its docstring.

    It keeps the solution's `if __name__` block, and the top-level statements that define any of
    the space-separated names. Each function's body becomes `raise NotImplementedError`.
    """
    solution = _read(solution_file)
    lines = dict(enumerate(solution.splitlines(keepends=True), start=1))  # by line number
    # The numbers of the lines to keep. At first, these are the blank lines.
    kept = {number for number, line in lines.items() if not line.strip()}
    for statement in ast.parse(solution).body:
        is_wanted = _find_defined_names(statement).intersection(names_to_keep.split())
        if not is_wanted and not isinstance(statement, ast.If):
            continue
        kept.update(range(statement.lineno, _line_after(statement)))
        for function in _find_innermost_functions(statement):
            # The line after the docstring becomes the `raise`, and the rest of the body is dropped.
            docstring, first_statement, *_ = function.body
            start = _line_after(docstring)
            lines[start] = " " * first_statement.col_offset + "raise NotImplementedError\n"
            kept.difference_update(range(start + 1, _line_after(function)))

    code = "".join(lines[number] for number in sorted(kept))
    code = re.sub(r"\n{3,} ", "\n\n ", code)  # at most one blank line before an indented line
    code = re.sub(r"\n{4,}", "\n\n\n", code)  # and at most two anywhere
    return f'"""{summary} See ASSIGNMENT.md."""\n\n{code.lstrip()}'


def _line_after(statement: ast.stmt) -> int:
    """Return the number of the line that follows the statement."""
    return (statement.end_lineno or 0) + 1  # `or 0` is for mypy: parsed code always has an end line


def _find_innermost_functions(statement: ast.stmt) -> Iterator[ast.FunctionDef]:
    """Yield the functions in the statement whose bodies define no further function."""
    for node in ast.walk(statement):
        if not isinstance(node, ast.FunctionDef):
            continue
        if not any(isinstance(child, ast.FunctionDef) for child in node.body):
            yield node


def _find_defined_names(statement: ast.stmt) -> set[str]:
    """Return the names that the statement imports, assigns or defines."""
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.name for alias in statement.names}
    if isinstance(statement, ast.Assign):
        return {ast.unparse(target) for target in statement.targets}
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    return set()


def _read_handouts(assignment: str) -> dict[str, str]:
    """Return the text of the assignment's handout and answer sheet, by their names."""
    handout = _read(_HANDOUT_FOLDER / f"{assignment}.md")
    return {
        "ASSIGNMENT.md": handout.replace("{set-up}\n", _read(_HANDOUT_FOLDER / "set-up.md")),
        ANSWER_SHEET: _read(_HANDOUT_FOLDER / f"{assignment}-answers.md"),
    }


@cache
def _lab_files() -> dict[str, str]:
    """Return the text of each of the lab's starting files, by its name."""
    search = _make_skeleton(
        "Novelty search, and a demo in the plane.",
        SOLUTIONS[SEARCH_FILE],
        names_to_keep="math random sys Sequence Point NoveltySearch main",
    )
    xor = _make_skeleton(
        "Evolve XOR by novelty alone.",
        SCRIPTS / "neatXOR.py",
        names_to_keep="math sys find_spec exit_status Run LabNetwork neat INPUTS TARGETS main",
    )
    return _read_handouts("lab") | {
        # The student's main takes no arguments, and reads sys.argv.
        SEARCH_FILE: re.sub(r"main\(.+\)", "main()", search),
        XOR_FILE: xor.replace('"neat_chromo"', '"novelty_chromo", archive_file="archive.dat"'),
        "neatXOR.py": _read(SCRIPTS / "neatXOR.py"),
        "evaluateXOR.py": _read(SCRIPTS / "evaluateXOR.py"),
        "config-xor": _read(CONFIG_XOR),
    }


@cache
def _bunnies_files() -> dict[str, str]:
    """Return the text of each of the homework's starting files, by its name."""
    return _read_handouts("bunnies") | {
        LEARNER_FILE: _make_skeleton(
            "Q-learning in a critter.", SOLUTIONS[LEARNER_FILE], names_to_keep="Critter Learner"
        ),
        "critter.py": _COPY_NOTICE + _read(critter.__file__),
        "world.py": _COPY_NOTICE + _read(world.__file__),
    }


STARTERS = {"lab": _lab_files, "bunnies": _bunnies_files}


@cache
def starter_files() -> dict[str, str]:
    """Return both assignments' starting files. For a name in both, the bunnies' file is given."""
    return _lab_files() | _bunnies_files()


def write_starter(assignment: str, folder: Path) -> dict[str, bool]:
    """Write the starting files that the folder lacks. Return whether each file was written."""
    written = {}
    files = STARTERS[assignment]()  # each file's text, by its name
    for name, text in files.items():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            written[name] = _write_if_absent(folder / name, text)
        except OSError as error:
            raise write_error(folder / name, error) from None
    return written


def _write_if_absent(path: Path, text: str) -> bool:
    """Write the file unless it exists, and return whether it was written."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    try:
        path.write_text(text, encoding="utf-8")
    except OSError:
        path.unlink()  # otherwise the next try would keep the half-written file as a student's work
        raise
    return True
