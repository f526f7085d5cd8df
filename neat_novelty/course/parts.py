"""The parts that earn marks, and what is said of each."""

from dataclasses import dataclass

SEARCH, XOR, LEARNER = "noveltySearch.py", "noveltyXOR.py", "learner.py"
METHODS = (
    "__init__",
    "distance",
    "distFromkNearest",
    "sparseness",
    "getArchiveSize",
    "addToArchive",
    "saveArchive",
)
PARTS = {
    SEARCH: (*METHODS, "main"),
    XOR: ("settings", "behaviour", "fitness", "novelty_chromo", "archive.dat"),
    LEARNER: ("sense", "Q-values", "decide", "best value", "target", "learn", "first step"),
}
ASSIGNMENTS = ((SEARCH, XOR), (LEARNER,))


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
