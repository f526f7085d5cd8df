"""Classes of students, with the usual accidents, in the shape of each site's download."""

import io
import json
import re
import zipfile
from itertools import count, cycle
from pathlib import Path

SEARCH, XOR = "noveltySearch.py", "noveltyXOR.py"
STYLES = sorted(Path(__file__).with_name("submissions").glob("*.txt"))


def files_of(style):
    _, *pieces = re.split(r"#### (.*)\n", style.read_text())
    return dict(zip(pieces[::2], pieces[1::2]))


PLAIN = files_of(STYLES[0].with_name("plain.txt"))
RIGHT = {SEARCH: PLAIN[SEARCH], XOR: PLAIN[XOR]}


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def write(folder, files):
    for name, content in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(folder)


_NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": [PLAIN[SEARCH]]}]})
_UNROOTED = PLAIN[SEARCH].replace("sqrt(total)", "total")
# What a student hands in, the points that it is worth, and what the row must say.
ACCIDENTS = [
    (RIGHT, 100, ""),
    (RIGHT | {SEARCH: _UNROOTED}, 92, ""),
    ({"lab3.zip": zipped({f"lab 3/{name}": text for name, text in RIGHT.items()})}, 100, ""),
    (
        {
            "novelty_search.py": PLAIN[SEARCH],
            "NoveltyXor.py": PLAIN[XOR].replace("from noveltySearch", "from novelty_search"),
        },
        100,
        "novelty_search.py was marked as noveltySearch.py",
    ),
    ({"lab3.ipynb": _NOTEBOOK}, 0, "lab3.ipynb is a notebook"),
    (RIGHT | {SEARCH: PLAIN[SEARCH] + 'print "done"\n'}, 35, "Python 2"),
    ({"lab.docx": b"PK\x03\x04\x00"}, 0, "lab.docx is the wrong type of file"),
    ({SEARCH: PLAIN[SEARCH], "ANSWERS.md": "Yes."}, 65, "There is no noveltyXOR.py."),
    (RIGHT | {"noveltySearch_old.py": _UNROOTED}, 100, "and not noveltySearch_old.py"),
    ({"lab3.zip": b"PK\x03\x04 cut short"}, 0, "lab3.zip cannot be unpacked"),
    ({"learner.py": PLAIN["learner.py"]}, 0, "learner.py belongs to another assignment"),
    ({f"{SEARCH}.txt": PLAIN[SEARCH], XOR: PLAIN[XOR]}, 35, "py.txt is the wrong type of file"),
    ({"noveltySearch (1).py": "\ufeff" + PLAIN[SEARCH], XOR: PLAIN[XOR]}, 100, "was marked as"),
]


def _canvas(number, files, uploads=count(4000)):  # noqa: B008
    late = "LATE_" * (number % 5 == 1)
    names = {name: name.replace("h.py", "h-1.py") if number % 2 == 0 else name for name in files}
    start = f"student{number:02}_{late}{100 + number}"
    return {f"{start}_{next(uploads)}_{names[name]}": files[name] for name in files}


def _blackboard(number, files):
    start = f"Lab_3_s_{number:02}_attempt_2026-03-01-10-15-00"
    receipt = f"Name: Student {number:02} (s_{number:02})\r\nAssignment: Lab_3\r\n"
    return {f"{start}.txt": receipt} | {f"{start}_{name}": files[name] for name in files}


def _moodle(number, files):
    start = f"Élève {number:02}_{900 + number}_assignsubmission"
    text = {f"{start}_onlinetext/onlinetext.html": "<p>Sorry!</p>"} if number % 4 == 0 else {}
    return text | {f"{start}_file/{name}": files[name] for name in files}


def _repositories(number, files):
    start = f"lab3-s{number}-x"
    return {f"{start}/.git/HEAD": "ref"} | {f"{start}/src/{name}": files[name] for name in files}


# How each site names a student's files, and the id that it gives them.
SITES = {
    "canvas": (_canvas, lambda number: str(100 + number)),
    "blackboard": (_blackboard, lambda number: f"s_{number:02}"),
    "moodle": (_moodle, lambda number: str(900 + number)),
    "repositories": (_repositories, lambda number: f"lab3-s{number}-x"),
}


def download(site, students, hand_ins=ACCIDENTS):
    """Its files, with a stray solution among them, and each id's points and note."""
    named, id_of = SITES[site]
    files, expected = {SEARCH: PLAIN[SEARCH]}, {}
    for number, (hand_in, *row) in zip(range(students), cycle(hand_ins)):
        files |= named(number, hand_in)
        expected[id_of(number)] = row
    return files, expected
