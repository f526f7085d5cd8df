"""The files that `check` writes. No old file is replaced, as a person may have edited its marks."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from neat_novelty.base.files import atomic_write, check_writable, write_error, write_text
from neat_novelty.base.tables import write_csv
from neat_novelty.course.gradebook import Gradebook
from neat_novelty.course.report import Report, make_printable
from neat_novelty.course.submissions import Submission
from neat_novelty.errors import FileError

_MAX_NAME_LENGTH = 60


@dataclass
class OutputFiles:
    """OutputFiles writes the files that were asked for, and finds trouble before the marking."""

    csv: Path | None
    gradescope: Path | None
    feedback_folder: Path | None
    book: Gradebook | None

    def __post_init__(self) -> None:
        book = self.book
        self.book_copy = book.path.with_stem(f"{book.path.stem}-marked") if book else None
        self.pages: list[Path] = []  # in the feedback folder, one for each student

        files = [file for file in (self.book_copy, self.csv, self.gradescope) if file]
        paths = [*files, self.feedback_folder] if self.feedback_folder else files
        self.names = [str(path) for path in paths]
        resolved_paths = [path.resolve() for path in paths]
        for path in paths:
            if resolved_paths.count(path.resolve()) > 1:
                raise FileError(f"{path}: would be written twice. Give each output its own name.")
        self._require_unused_names()
        for file in files:
            check_writable(file)

    def prepare_pages(self, submissions: Sequence[Submission]) -> None:
        """Name each student's page of feedback, and make sure that the pages can be written."""
        if not self.feedback_folder:
            return
        self.pages = [self.feedback_folder / f"{name}.txt" for name in _name_pages(submissions)]
        self._require_unused_names()
        try:
            self.feedback_folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise write_error(self.feedback_folder, error) from None
        check_writable(self.pages[0])

    def _require_unused_names(self) -> None:
        """Refuse if any of the files to be written is already there."""
        if self.book_copy:
            _require_unused(
                self.book_copy,
                "First rename that old file, to a name such as",
                to_rename=self.book_copy,
            )
        for file in self.csv, self.gradescope:
            if file:
                _require_unused(file, "Use another name, such as", to_rename=file)
        for page in self.pages:
            _require_unused(page, "Use another folder, such as", to_rename=page.parent)

    def write(self, reports: Sequence[Report]) -> None:
        self._require_unused_names()  # again, as the marking may have taken minutes
        if self.book and self.book_copy:
            with atomic_write(self.book_copy) as draft:
                draft.write_bytes(self.book.to_bytes())
        if self.csv:
            write_csv(self.csv, [report.to_csv_row() for report in reports])
        if self.gradescope:  # Gradescope marks one student at a time, so there is only one report
            results = reports[0].to_gradescope()
            write_text(self.gradescope, json.dumps(results, indent=1) + "\n")
        for page, report in zip(self.pages, reports):
            source = Path(report.submission.source)
            short_source = Path(*source.parts[-2:])  # the last two names of the path
            title = make_printable(f"Marks for {report.submission.full_name}, from {short_source}")
            write_text(page, f"{title}\n\n{report.format_page()}\n")


def _name_pages(submissions: Sequence[Submission]) -> list[str]:
    """Return a different name for each student's page."""
    names = {}  # by their lower case, as Windows and macOS ignore the case
    for submission in submissions:
        # Keep only letters, digits, "_" and "-", which are safe in a file's name.
        name = re.sub(r"[^\w-]+", "_", submission.full_name)[:_MAX_NAME_LENGTH]
        while name.lower() in names:
            name += "_"
        names[name.lower()] = name
    return list(names.values())


def _require_unused(file: Path, advice: str, to_rename: Path) -> None:
    """Refuse if the file exists. The message is the advice, then a free name like `to_rename`."""
    if not os.path.lexists(file):
        return
    stem = to_rename.stem or "marks"  # the folder "." has no stem
    for number in count(2):  # marks-2.csv, marks-3.csv and so on
        free = to_rename.parent / f"{stem}-{number}{to_rename.suffix}"
        if not os.path.lexists(free):
            break
    raise FileError(f"{file}: is already there, and check replaces nothing. {advice} {free}.")
