"""The parts that earn marks, and what is said of each."""

from dataclasses import dataclass

SEARCH, XOR, LEARNER = "noveltySearch.py", "noveltyXOR.py", "learner.py"
ASSIGNMENTS = {"lab": (SEARCH, XOR), "bunnies": (LEARNER,)}
METHODS = {
    "__init__": 5,
    "distance": 8,
    "distFromkNearest": 12,
    "sparseness": 8,
    "getArchiveSize": 2,
    "addToArchive": 15,
    "saveArchive": 5,
}
# Each file's parts, in the order of their checks. An assignment's points come to 100.
PARTS = {
    SEARCH: METHODS | {"main": 10},
    XOR: {"settings": 5, "behaviour": 8, "fitness": 10, "novelty_chromo": 8, "archive.dat": 4},
    LEARNER: {
        "sense": 10,
        "Q-values": 10,
        "decide": 15,
        "best value": 15,
        "target": 25,
        "learn": 15,
        "first step": 10,
    },
}
PYTHON_2 = "Some of the code is written in Python 2, and not Python 3."


@dataclass(frozen=True)
class Mark:
    file: str
    part: str
    passed: bool
    example: str = ""  # the smallest that fails
    hint: str = ""


class Wrong(BaseException):
    """A part's failure. It is no Exception, so that a student's `except` lets it through."""

    def __init__(self, example: str, hint: str) -> None:
        self.example, self.hint = example, hint


def require(right: object, example: str, hint: str) -> None:
    if not right:
        raise Wrong(example, hint)
