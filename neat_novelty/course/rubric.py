"""The parts of each assignment that earn marks, and the result of checking a part."""

from dataclasses import asdict, dataclass
from typing import NamedTuple

SEARCH_FILE = "noveltySearch.py"
XOR_FILE = "noveltyXOR.py"
LEARNER_FILE = "learner.py"
ANSWER_SHEET = "ANSWERS.md"
ASSIGNMENTS = {"lab": (SEARCH_FILE, XOR_FILE), "bunnies": (LEARNER_FILE,)}

METHOD_POINTS = {
    "__init__": 5,
    "distance": 8,
    "distFromkNearest": 12,
    "sparseness": 8,
    "getArchiveSize": 2,
    "addToArchive": 15,
    "saveArchive": 5,
}
# Each file's parts and their points, in the order of their checks. An assignment is out of 100.
RUBRIC = {
    SEARCH_FILE: METHOD_POINTS | {"main": 10},
    XOR_FILE: {"settings": 5, "behaviour": 8, "fitness": 10, "novelty_chromo": 8, "archive.dat": 4},
    LEARNER_FILE: {
        "sense": 10,
        "Q-values": 10,
        "decide": 15,
        "best value": 15,
        "target": 25,
        "learn": 15,
        "first step": 10,
    },
}


class Part(NamedTuple):
    """A Part is one thing that passes or fails, such as "distance" in noveltySearch.py."""

    file: str
    name: str


@dataclass(frozen=True)
class Mark:
    """A Mark records whether one part passed, and what to tell the student if it did not."""

    file: str
    part: str
    passed: bool
    example: str = ""  # the smallest example that fails
    hint: str = ""
    note: str = ""  # for the student's row in the class's table
    held: bool = False  # the failure may not be the student's, so a person must look


@dataclass(eq=False)
class PartFailed(BaseException):
    """A check raises this to fail a part. Its fields become those of the part's Mark.

    It does not derive from Exception, so that a student's `except Exception` lets it through.
    """

    example: str
    hint: str
    note: str = ""
    held: bool = False

    def to_mark(self, file: str, part: str) -> Mark:
        return Mark(file, part, passed=False, **asdict(self))


def require(condition: object, example: str, hint: str) -> None:
    """Fail the part that is being checked, unless the condition is true."""
    if not condition:
        raise PartFailed(example, hint)
