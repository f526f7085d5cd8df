"""What to tell a student about each kind of error that their code raises."""

import os
import sys
from difflib import get_close_matches
from pathlib import Path

from neat_novelty.base.user_code import to_task_error
from neat_novelty.course.parts import PARTS, Wrong
from neat_novelty.errors import InputError

_PYTHON_2 = "Some of the code is written in Python 2, and not Python 3."
# The first kind that an error is of gives its hint.
_HINTS: dict[type[BaseException], str] = {
    NotImplementedError: "This is not written yet.",
    EOFError: "The program waited for input, but nobody types during a check.",
    MemoryError: "Look for a loop that never ends.",
    RecursionError: "A function calls itself without end, perhaps by way of another.",
    SystemExit: 'This ends Python. Call main() only under `if __name__ == "__main__":`.',
    ImportError: "Check the spelling of the imported name, in both files.",
    UnboundLocalError: "The variable is used before it is set. Did it need `self.` before it?",
    NameError: "Check its spelling and its import. A method or a setting needs `self.` before it.",
    AttributeError: "Check its spelling and its capitals, and that it is set before it is used.",
    ZeroDivisionError: "What is divided by can be 0, as when a list is empty.",
    LookupError: "That item is not there. The list may be shorter than you expect, or empty.",
    FileNotFoundError: "Hand in each file that your code reads, and name it without a full path.",
    TypeError: "A value is not of the kind that this needs, or a call has the wrong arguments.",
    InputError: "Do what this message says.",
    BaseException: "Print the values that the failing line uses, and see which is unexpected.",
}


def failure(error: BaseException, what: str) -> Wrong:
    """Return the failure for an error that the student's code raised while doing `what`."""
    if isinstance(error, SyntaxError):
        file = str(error.filename).removeprefix(os.getcwd() + os.sep)
        example = f"{file}, line {error.lineno}: {error.msg}"
        return Wrong(example, "Python cannot read the file. Mend that line first.", example)
    example = str(to_task_error(error, what))
    if isinstance(error, ModuleNotFoundError):
        return _missing_module(error.name or "", example)
    if isinstance(error, NameError) and error.name in ("xrange", "raw_input"):
        return Wrong(example, _PYTHON_2, _PYTHON_2)
    hint = next(_HINTS[kind] for kind in _HINTS if isinstance(error, kind))
    if isinstance(error, AttributeError) and error.name:
        hint = _misspelling(error.name, error.obj) or hint
    return Wrong(example, hint)


def _missing_module(name: str, example: str) -> Wrong:
    """A module that is nowhere on this machine may be a package that the student had."""
    known = [*(path.stem for path in Path().glob("*.py")), *sys.stdlib_module_names]
    close = get_close_matches(name, known, n=1, cutoff=0.8)
    hint = "If it is your own file, hand it in. A package must be installed wherever this is run."
    if close:
        hint = f"Did you mean {close[0]!r}? {hint}"
    if "." in name or f"{name}.py" in PARTS:
        return Wrong(example, hint)
    note = f"The code imports {name}, which is neither handed in nor installed here."
    return Wrong(example, hint, note, held=True)


def _misspelling(name: str, owner: object) -> str:
    """Return a hint if the object has a name much like the one that it lacks."""
    names = {known.lower(): known for known in dir(owner) if known != name}
    close = get_close_matches(name.lower(), names, n=1, cutoff=0.8)
    if not close:
        return ""
    return f"There is no {name}, but there is {names[close[0]]}. Spell both as the handout does."
