"""The files that `check` writes. It replaces none, as one may hold marks that a person entered."""

import json
import os
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from neat_novelty.base.files import check_writable, replacing, unwritable, write_text
from neat_novelty.base.tables import write_csv
from neat_novelty.course.gradebook import Gradebook
from neat_novelty.course.report import Marked, printable
from neat_novelty.course.submissions import Submission
from neat_novelty.errors import FileError

_LONGEST_NAME = 60


class Outputs:
    """The files that were asked for. Any trouble with them is found before the marking starts."""

    def __init__(
        self, csv: Path | None, results: Path | None, feedback: Path | None, book: Gradebook | None
    ) -> None:
        self.csv = csv
        self.results = results  # for Gradescope
        self.feedback = feedback
        self.book = book
        self.copy = book.path.with_stem(f"{book.path.stem}-marked") if book else None
        self.pages: list[Path] = []

        paths = [path for path in (self.copy, csv, results, feedback) if path]
        self.names = [str(path) for path in paths]
        places = [path.resolve() for path in paths]
        for path, place in zip(paths, places):
            if places.count(place) > 1:
                raise FileError(f"{path}: would be written twice. Give each output its own name.")
        self._require_new()
        for file in filter(None, (self.copy, csv, results)):
            check_writable(file)

    def prepare(self, submissions: Sequence[Submission]) -> None:
        """Make room for these students' pages."""
        if not self.feedback:
            return
        self.pages = [self.feedback / f"{name}.txt" for name in _page_names(submissions)]
        self._require_new()
        try:
            self.feedback.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise unwritable(self.feedback, error) from None
        check_writable(self.pages[0])

    def _require_new(self) -> None:
        if self.copy and os.path.lexists(self.copy):
            raise _in_the_way(self.copy, "First rename that old file, to a name such as", self.copy)
        for file in filter(None, (self.csv, self.results)):
            if os.path.lexists(file):
                raise _in_the_way(file, "Use another name, such as", file)
        for page in filter(os.path.lexists, self.pages):
            raise _in_the_way(page, "Use another folder, such as", page.parent)

    def write(self, everyone: Sequence[Marked]) -> None:
        self._require_new()  # again, as the marking may have taken minutes
        if self.book and self.copy:
            with replacing(self.copy) as draft:
                draft.write_bytes(self.book.content())
        if self.csv:
            write_csv(self.csv, [row.csv_row() for row in everyone])
        if self.results:
            write_text(self.results, json.dumps(everyone[0].for_gradescope(), indent=1) + "\n")
        for page, row in zip(self.pages, everyone):
            source = Path(*Path(row.who.name).parts[-2:])
            title = printable(f"Marks for {row.who.full_name}, from {source}")
            write_text(page, f"{title}\n\n{row.page()}\n")


def _page_names(submissions: Sequence[Submission]) -> list[str]:
    """Return a different name for each student's page."""
    names: dict[str, str] = {}  # by their lower case, as Windows and macOS ignore the case
    for submission in submissions:
        name = re.sub(r"[^\w-]+", "_", submission.full_name)[:_LONGEST_NAME]
        while name.lower() in names:
            name += "_"
        names[name.lower()] = name
    return list(names.values())


def _in_the_way(file: Path, advice: str, renamed: Path) -> FileError:
    """Return the refusal of this file, which suggests a free name like that of `renamed`."""
    stem = renamed.stem or "marks"
    names = (renamed.parent / f"{stem}-{number}{renamed.suffix}" for number in count(2))
    free = next(name for name in names if not os.path.lexists(name))
    return FileError(f"{file}: is already there, and check replaces nothing. {advice} {free}.")
