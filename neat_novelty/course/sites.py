"""The names that course sites give to what students hand in."""

import re
from dataclasses import dataclass

CANVAS = "Canvas"
MOODLE = "Moodle"
BLACKBOARD = "Blackboard"

# As in 2026_10_05, 05_10_26 or 20261005_1430.
_DATE = r"_?(20\d\d_\d\d?|\d\d?_\d\d?_(20)?\d\d|20\d{6}_\d{1,6})(?!\d)"
_TYPED = r"(text|link)\.html"  # what a student typed into Canvas, in place of a file
_FORMS = {
    BLACKBOARD: r"(?P<id>.+)_attempt_(?P<attempt>\d{4}(-\d\d){5})(_(?P<name>[^.].*)|\.txt)",
    # Work that is in no group, where there are groups, has no number.
    MOODLE: r"(?P<student>.+?)(_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<name>[^.].*)?",
    CANVAS: rf"""(?x)
        (
            (?!(LATE_)?anon_)
            (?P<student>
                ((?!_\d+_|{_DATE}).)+?  (?!{_DATE})        # a date is not an id
                (_\d\d?(?=_(LATE_)?\d+_(\d{{3,}}_|{_TYPED})))?  # a group's name may end in a number
            )_
            | (?=(LATE_)?anon_)
        )
        (?P<late>LATE_)? (?P<id>\d+|anon_\w{{5}}) _ ((?P<upload>\d+)_|(?={_TYPED})) (?P<name>[^.].*)
    """,
}
# Canvas adds a number to a name that the student has used before, and in the end a UUID.
_REPEAT = r"-(\d+|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})(?=(\.\w+)*$)"


@dataclass(frozen=True)
class Label:
    """What the name of a file or a folder says about the work in it."""

    site: str = ""  # the one that gave the name, if any did
    student: str = ""
    id: str = ""
    name: str = ""  # what the student called the file
    late: str = ""
    attempt: str = ""  # Blackboard's date
    upload: str = ""  # Canvas's count of files

    @property
    def own_names(self) -> list[str]:
        """The student's name for the file, without and with what Canvas may have added to it."""
        bare = re.sub(_REPEAT, "", self.name) if self.upload else self.name
        return list(dict.fromkeys([bare, self.name]))


def site_label(name: str, is_file: bool) -> Label | None:
    """Read a name that a site gave. Canvas names only files, of which a zip is one."""
    for site, form in _FORMS.items():
        found = re.fullmatch(form, name, re.IGNORECASE)
        if found and (is_file or site != CANVAS):
            return Label(site, **found.groupdict(""))
    return None
