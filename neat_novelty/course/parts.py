"""The parts that earn marks, and what is said of each."""

from dataclasses import dataclass

SEARCH, XOR, LEARNER = "noveltySearch.py", "noveltyXOR.py", "learner.py"
ANSWERS = "ANSWERS.md"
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
Part = tuple[str, str]  # its file and its name


@dataclass(frozen=True)
class Mark:
    file: str
    part: str
    passed: bool
    example: str = ""  # the smallest that fails
    hint: str = ""
    note: str = ""  # for the student's row
    held: bool = False  # the failure may not be the student's, so a person must look


class Wrong(BaseException):
    """A part's failure. It is no Exception, so that a student's `except` lets it through."""

    def __init__(self, example: str, hint: str, note: str = "", held: bool = False) -> None:
        self.example = example
        self.hint = hint
        self.note = note
        self.held = held

    def mark(self, file: str, part: str) -> Mark:
        return Mark(file, part, False, self.example, self.hint, self.note, self.held)


def require(right: object, example: str, hint: str) -> None:
    if not right:
        raise Wrong(example, hint)
