"""An assignment's starting files. Those to fill in are our solutions with the answers cut out."""

import ast
import re
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import TypeGuard

from neat_novelty.bunnies import critter, learner, world
from neat_novelty.course.parts import ANSWERS, LEARNER, SEARCH, XOR
from neat_novelty.errors import FileError
from neat_novelty.lab.xor_config import CONFIG_XOR, SCRIPTS

SOLUTIONS = {SEARCH: SCRIPTS / SEARCH, XOR: SCRIPTS / XOR, LEARNER: Path(learner.__file__)}
_ASSIGNMENTS = Path(__file__).with_name("assignments")
_TO_READ = "# A copy to read. The bunnies run the package's own, so editing this changes nothing.\n"


def _read(path: str | Path) -> str:
    return Path(path).read_text(encoding="utf-8")


def skeleton(solution: str, keep: Collection[str]) -> str:
    """The top-level statements that bind these names, with each answer cut out.

    An answer is the body of a function, unless that holds another function.
    """
    lines, kept = solution.splitlines(keepends=True), set[int]()
    for statement in ast.parse(solution).body:
        if isinstance(statement, ast.If) or not _bound_by(statement).isdisjoint(keep):
            kept.update(range(statement.lineno - 1, statement.end_lineno or 0))
            for function in filter(_is_function, ast.walk(statement)):
                if not any(map(_is_function, function.body)):
                    docstring, answer, *_ = function.body
                    start = docstring.end_lineno or 0
                    kept.difference_update(range(start + 1, function.end_lineno or 0))
                    lines[start] = " " * answer.col_offset + "raise NotImplementedError\n"
    text = "".join(line for at, line in enumerate(lines) if at in kept or not line.strip())
    text = re.sub(r"\n{3,}( )", r"\n\n\1", text)
    return re.sub(r"\n{4,}", "\n\n\n", text).lstrip()


def _is_function(node: ast.AST) -> TypeGuard[ast.FunctionDef]:
    return isinstance(node, ast.FunctionDef)


def _bound_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.name for alias in statement.names}
    if isinstance(statement, ast.Assign):
        return set(map(ast.unparse, statement.targets))
    return {getattr(statement, "name", "")}


def _to_fill_in(about: str, solution: str | Path, keep: str) -> str:
    return f'"""{about} See ASSIGNMENT.md."""\n\n{skeleton(_read(solution), keep.split())}'


def _handouts(assignment: str) -> dict[str, str]:
    handout = _read(_ASSIGNMENTS / f"{assignment}.md")
    return {
        "ASSIGNMENT.md": handout.replace("{set-up}\n", _read(_ASSIGNMENTS / "set-up.md")),
        ANSWERS: _read(_ASSIGNMENTS / f"{assignment}-answers.md"),
    }


@cache
def _lab() -> dict[str, str]:
    search = _to_fill_in(
        "Novelty search, and a demo in the plane.",
        SOLUTIONS[SEARCH],
        "math random sys Sequence Point NoveltySearch main",
    )
    xor = _to_fill_in(
        "Evolve XOR by novelty alone.",
        SCRIPTS / "neatXOR.py",
        "math sys find_spec exit_status Run LabNetwork neat INPUTS TARGETS main",
    )
    return _handouts("lab") | {
        SEARCH: re.sub(r"main\(.+\)", "main()", search),  # which reads sys.argv
        XOR: xor.replace('"neat_chromo"', '"novelty_chromo", archive_file="archive.dat"'),
        "neatXOR.py": _read(SCRIPTS / "neatXOR.py"),
        "evaluateXOR.py": _read(SCRIPTS / "evaluateXOR.py"),
        "config-xor": _read(CONFIG_XOR),
    }


@cache
def _bunnies() -> dict[str, str]:
    return _handouts("bunnies") | {
        LEARNER: _to_fill_in("Q-learning in a critter.", SOLUTIONS[LEARNER], "Critter Learner"),
        "critter.py": _TO_READ + _read(critter.__file__),
        "world.py": _TO_READ + _read(world.__file__),
    }


STARTERS = {"lab": _lab, "bunnies": _bunnies}


@cache
def starter_files() -> dict[str, str]:
    """Those of both assignments, whose handouts share their names."""
    return _lab() | _bunnies()


def write_starter(assignment: str, folder: Path) -> dict[str, bool]:
    """Write the files that the folder lacks. Returns whether each file was written."""
    written = {}
    for name, text in STARTERS[assignment]().items():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            written[name] = _create(folder / name, text)
        except OSError as error:
            raise FileError(
                f"{folder / name}: cannot be written ({error.strerror}). Use another folder."
            ) from None
    return written


def _create(path: Path, text: str) -> bool:
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    try:
        path.write_text(text, encoding="utf-8")
    except OSError:
        path.unlink()  # or the next try would take half a file for the student's work
        raise
    return True
