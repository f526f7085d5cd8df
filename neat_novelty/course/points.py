"""What each part is worth, by default or by the instructor's file."""

import re
from pathlib import Path

from neat_novelty.base.files import read_text, require_text
from neat_novelty.course.parts import PARTS
from neat_novelty.errors import InputError, suggest

Points = dict[str, float]
DEFAULTS: Points = {part: worth for parts in PARTS.values() for part, worth in parts.items()}

_PUNCTUATION = r"""[\s,;:="'{}]"""
# The file's name may come first, as in the columns of the grade book.
_ROW = rf"(?:.+\.py: )?(.+?){_PUNCTUATION}+(\d{{1,4}}(?:[.,]\d\d?)?)"
# Above the first row there may be a title and a header, with no part or number in a cell.
_NO_TITLE = rf"(^|[,;:=\t])\W*({'|'.join(DEFAULTS)}|test_\w+|\d[\d.,]*)\W*($|[,;:=\t])"


def read_points(path: Path, defaults: Points = DEFAULTS) -> Points:
    """Read lines such as `distance, 5`. A part that is not named keeps its default."""
    require_text(text := read_text(path), path)
    names, given = {part.lower(): part for part in defaults}, Points()
    for number, line in enumerate(text.splitlines(), start=1):
        line = re.sub(f"^{_PUNCTUATION}+|{_PUNCTUATION}+$", "", line.partition("#")[0])
        row, where = re.fullmatch(_ROW, line), f"{path}, line {number}"
        if row and (part := names.get(row[1].lower())):
            if part in given:
                raise InputError(f"{where}: {part} has its points already. Keep one line.")
            given[part] = float(row[2].replace(",", "."))
        elif line and (given or re.search(_NO_TITLE, line, re.IGNORECASE)):
            hint = suggest(row[1], defaults) if row else " Write it as in 'distance, 5'."
            if line.startswith("test_") and defaults == DEFAULTS:
                hint = " Give its file too, with --tests."
            raise InputError(f"{where}: {line[:60]!r} is not a part and its points.{hint}")
    if not given:
        raise InputError(f"{path}: gives no points. Write a line such as 'distance, 5' for a part.")
    return defaults | given
