"""The files that `check` writes. It replaces none, as one may hold marks that a person entered."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from neat_novelty.base.files import check_writable, replacing, unwritable, write_text
from neat_novelty.base.tables import write_csv
from neat_novelty.course.gradebook import Gradebook
from neat_novelty.course.report import Report, make_printable
from neat_novelty.course.submissions import Submission
from neat_novelty.errors import FileError

_MAX_NAME_LENGTH = 60
_UNSAFE_CHARACTERS = r"[^\w-]+"  # all but letters, digits, "_" and "-"


class OutputFiles:
    """OutputFiles writes the files that were asked for, and finds trouble before the marking."""

    def __init__(
        self,
        csv: Path | None,
        gradescope: Path | None,
        feedback_folder: Path | None,
        book: Gradebook | None,
    ) -> None:
        self.csv = csv
        self.gradescope = gradescope
        self.feedback_folder = feedback_folder
        self.book = book
        self.book_copy = book.path.with_stem(f"{book.path.stem}-marked") if book else None
        self.pages: list[Path] = []  # in the feedback folder, one for each student

        paths = [path for path in (self.book_copy, csv, gradescope, feedback_folder) if path]
        self.names = [str(path) for path in paths]
        resolved_paths = [path.resolve() for path in paths]
        for path in paths:
            if resolved_paths.count(path.resolve()) > 1:
                raise FileError(f"{path}: would be written twice. Give each output its own name.")
        self._require_unused_names()
        for file in self.book_copy, csv, gradescope:
            if file:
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
            raise unwritable(self.feedback_folder, error) from None
        check_writable(self.pages[0])

    def _require_unused_names(self) -> None:
        """Refuse if any of the files to be written is already there."""
        if self.book_copy:
            advice = "First rename that old file, to a name such as"
            _require_unused(self.book_copy, advice, to_rename=self.book_copy)
        for file in self.csv, self.gradescope:
            if file:
                _require_unused(file, "Use another name, such as", to_rename=file)
        for page in self.pages:
            _require_unused(page, "Use another folder, such as", to_rename=page.parent)

    def write(self, reports: Sequence[Report]) -> None:
        self._require_unused_names()  # again, as the marking may have taken minutes
        if self.book and self.book_copy:
            with replacing(self.book_copy) as draft:
                draft.write_bytes(self.book.to_bytes())
        if self.csv:
            write_csv(self.csv, [report.to_csv_row() for report in reports])
        if self.gradescope:  # which is for one student
            write_text(self.gradescope, json.dumps(reports[0].to_gradescope(), indent=1) + "\n")
        for page, report in zip(self.pages, reports):
            source = Path(report.submission.source)
            short_source = Path(*source.parts[-2:])  # the last two names of the path
            title = make_printable(f"Marks for {report.submission.full_name}, from {short_source}")
            write_text(page, f"{title}\n\n{report.format_page()}\n")


def _name_pages(submissions: Sequence[Submission]) -> list[str]:
    """Return a different name for each student's page."""
    names: dict[str, str] = {}  # by their lower case, as Windows and macOS ignore the case
    for submission in submissions:
        name = re.sub(_UNSAFE_CHARACTERS, "_", submission.full_name)[:_MAX_NAME_LENGTH]
        while name.lower() in names:
            name += "_"
        names[name.lower()] = name
    return list(names.values())


def _require_unused(file: Path, advice: str, to_rename: Path) -> None:
    """Refuse if the file exists, with the advice and then a free name for `to_rename`."""
    if os.path.lexists(file):
        free = _find_free_name(to_rename)
        raise FileError(f"{file}: is already there, and check replaces nothing. {advice} {free}.")


def _find_free_name(path: Path) -> Path:
    """Return the first unused path of a series such as marks-2.csv, marks-3.csv and so on."""
    stem = path.stem or "marks"
    number = 2
    while True:
        candidate = path.parent / f"{stem}-{number}{path.suffix}"
        if not os.path.lexists(candidate):
            return candidate
        number += 1
