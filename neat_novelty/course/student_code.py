"""Importing and running a student's code, inside the examiner's process."""

import __future__

import ast
import io
import os
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from types import ModuleType

import numpy as np

from neat_novelty.base.files import read_text
from neat_novelty.course.error_hints import explain_error
from neat_novelty.course.error_skipper import install_error_skipper
from neat_novelty.course.rubric import PartFailed

# Each process checks only one submission, so these two can be globals. examiner.py fills them in.
STUDENT_FILENAMES: dict[str, str] = {}  # what the student called each of the handout's files
FAILED_PARTS: set[str] = set()  # the names of the parts that have failed so far

_MAX_OUTPUT_CHARACTERS = 1_000_000
# Every run prints to this one stream, because a logger made in an earlier run still writes to it.
_OUTPUT = io.TextIOWrapper(io.BytesIO(), "utf-8", "replace")


@contextmanager
def catch_student_errors(activity: str) -> Iterator[None]:
    """Turn whatever the student's code raises into a PartFailed that names the student's line."""
    try:
        yield
    except PartFailed:
        raise
    except BaseException as error:
        raise explain_error(error, activity) from None


def reset_interpreter() -> None:
    """Forget the student's modules and seed the generators, so that marks can be repeated."""
    for name, module in list(sys.modules.items()):
        # Asking for `module.__file__` could run a module's own __getattr__, so look in its dict.
        attributes = getattr(module, "__dict__", {})
        file = str(attributes.get("__file__"))
        # The student's modules lie in the working folder, but noveltySearch may be our own copy.
        if file.startswith(os.getcwd()) or name == "noveltySearch":
            del sys.modules[name]
    random.seed(0)
    np.random.seed(0)


def _run_statements(file: str, module: ModuleType, with_skipper: bool = False) -> Iterator[None]:
    """Run the student's file as this module, pausing after each top-level statement."""
    file = STUDENT_FILENAMES.get(file, file)
    module.__file__ = str(Path(file).absolute())
    sys.modules[module.__name__] = module
    tree = ast.parse(read_text(file), file)
    if with_skipper:
        install_error_skipper(tree, module)
    flags = 0
    for statement in tree.body:
        code = compile(ast.Module([statement], type_ignores=[]), file, "exec", flags)
        # If this statement is `from __future__ import annotations`, its code has that flag's bit
        # set. Copy the bit into `flags`, so that it applies to the later statements too.
        flags |= code.co_flags & __future__.annotations.compiler_flag
        exec(code, vars(module))
        yield


def run_as_module(file: str, module: ModuleType, with_skipper: bool = False) -> PartFailed | None:
    """Run the student's file as this module, as far as it goes, and return what stopped it."""
    try:
        with catch_student_errors(f"importing {file}"):
            for _ in _run_statements(file, module, with_skipper):  # each turn runs one statement
                pass
    except PartFailed as failure:
        return failure
    return None


def load_module(file: str, with_skipper: bool = False) -> tuple[ModuleType, PartFailed | None]:
    """Import the file afresh, as far as it goes. Return the module, and what stopped it."""
    reset_interpreter()
    path = Path(STUDENT_FILENAMES.get(file, file))
    module = ModuleType(path.stem)
    return module, run_as_module(file, module, with_skipper)


def require_importable(file: str) -> None:
    """Fail the part if importing the student's file raises an error."""
    _, failure = load_module(file)
    if failure:
        raise failure


def load_class(file: str, name: str, with_skipper: bool = False) -> type:
    """Return the student's class, even if the rest of its file fails."""
    module, failure = load_module(file, with_skipper)
    student_class = getattr(module, name, None)
    if isinstance(student_class, type):
        return student_class
    raise failure or PartFailed(f"{file} has no class {name}.", "Keep the handout's names.")


def format_command(file: str, arguments: Sequence[str]) -> str:
    """Return the command that runs the script, for a message."""
    return f"`python {' '.join([file, *arguments])}`"


def run_as_script(
    file: str, arguments: Sequence[str], after_statement: Callable[[ModuleType], None]
) -> str:
    """Run the student's file as a script, and return what it printed.

    `after_statement` is called with the script's module after each top-level statement.
    """
    module = ModuleType("__main__")
    sys.argv = [file, *arguments]
    command = format_command(file, arguments)
    _OUTPUT.seek(0)
    _OUTPUT.truncate()
    try:
        with catch_student_errors(command), redirect_stdout(_OUTPUT), redirect_stderr(_OUTPUT):
            try:
                for _ in _run_statements(file, module):
                    after_statement(module)
            except SystemExit as ending:  # Python would print the message of sys.exit("...")
                print(ending.code if isinstance(ending.code, str) else "")
    finally:
        sys.argv = [file]
    _OUTPUT.seek(0)
    return _OUTPUT.read()[-_MAX_OUTPUT_CHARACTERS:]
