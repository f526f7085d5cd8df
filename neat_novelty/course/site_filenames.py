"""Parsing the names that course sites give to the files and folders that students hand in."""

import re
from dataclasses import dataclass

CANVAS = "Canvas"
MOODLE = "Moodle"
BLACKBOARD = "Blackboard"

# As in 2026_10_05, 05_10_26 or 20261005_1430.
_DATE = r"_?(20\d\d_\d\d?|\d\d?_\d\d?_(20)?\d\d|20\d{6}_\d{1,6})(?!\d)"
_TYPED = r"(text|link)\.html"  # what a student typed into Canvas, in place of a file
# Each named group in these patterns is a field of Label.
_PATTERNS = {
    # As in Lab_3_ada_attempt_2026-03-01-10-15-00_learner.py. A receipt ends in .txt instead.
    BLACKBOARD: r"(?P<id>.+)_attempt_(?P<attempt_date>\d{4}(-\d\d){5})"
    r"(_(?P<filename>[^.].*)|\.txt)",
    # As in Ada Lovelace_900_assignsubmission_file_learner.py. Where there are groups, work that
    # is in no group has no number.
    MOODLE: r"(?P<student>.+?)(_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<filename>[^.].*)?",
    # As in lovelaceada_LATE_101_4001_learner.py, or anon_aB3dE_4001_learner.py.
    CANVAS: rf"""(?x)
        (
            (?!(LATE_)?anon_)
            (?P<student>
                ((?!_\d+_|{_DATE}).)+?  (?!{_DATE})        # a date is not an id
                (_\d\d?(?=_(LATE_)?\d+_(\d{{3,}}_|{_TYPED})))?  # a group's name may end in a number
            )_
            | (?=(LATE_)?anon_)                            # anonymous work has no student's name
        )
        (?P<late>LATE_)?
        (?P<id>\d+|anon_\w{{5}}) _
        ((?P<upload_number>\d+)_|(?={_TYPED}))
        (?P<filename>[^.].*)
    """,
}
# Canvas adds a number to a name that the student has used before, as in learner-2.py, and after
# many repeats a UUID.
_REPEAT_SUFFIX = r"-(\d+|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})(?=(\.\w+)*$)"


@dataclass(frozen=True)
class Label:
    """A Label holds what the name of a file or a folder says about the work in it."""

    site: str = ""  # the course site that gave the name, if any did
    student: str = ""
    id: str = ""
    filename: str = ""  # what the student called the file
    late: str = ""  # not empty if the work is late
    attempt_date: str = ""  # only from Blackboard
    upload_number: str = ""  # only from Canvas, where it rises with each upload

    @property
    def upload_order(self) -> tuple[str, int]:
        """Return a sort key that puts earlier work first."""
        return self.attempt_date, int(self.upload_number or 0)

    @property
    def possible_filenames(self) -> list[str]:
        """Return the names that the student may have given the file.

        Canvas's "learner-2.py" may be a second upload of "learner.py", or be the file's real name.
        """
        without_suffix = re.sub(_REPEAT_SUFFIX, "", self.filename)
        if self.upload_number and without_suffix != self.filename:
            return [without_suffix, self.filename]
        return [self.filename]


def parse_site_filename(name: str, is_file: bool) -> Label | None:
    """Return what the name says, or None if no course site gave it. A zip counts as a file."""
    for site, pattern in _PATTERNS.items():
        match = re.fullmatch(pattern, name, re.IGNORECASE)
        if match and (is_file or site != CANVAS):  # Canvas never names a folder
            return Label(site, **match.groupdict(default=""))
    return None
