"""Measure whether `check` gives each student of a download the right row, and how long it takes.

python benchmarks/check_speed.py
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.course.classes import ACCIDENTS, RIGHT, SITES, STYLES, download, files_of, zipped


def mark(site: str, students: int, hand_ins: list) -> None:
    """Time the marking of a class whose students take the (files, points, note) in turn."""
    files, expected = download(site, students, hand_ins)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "class.zip").write_bytes(zipped(files))
        command = [sys.executable, "-m", "neat_novelty", "check", "class.zip", "--json"]
        start = time.perf_counter()
        output = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
        seconds = time.perf_counter() - start
    rows = [json.loads(line) for line in output.splitlines()]
    right = 0
    for row in rows:
        points, _ = expected[row["id"]]
        if row["points"] == points and row["max_points"] == 100:
            right += 1
    print(f"{site}: {len(rows)} rows for {students} students, {right} right, in {seconds:.0f} s")


for site in SITES:
    mark(site, 40, ACCIDENTS)
# All of these are checked in full, and one in fifty has a loop that never ends.
correct = [(RIGHT | files_of(STYLES[number % len(STYLES)]), 100, "") for number in range(49)]
endless = {name: text.replace("total = 0", "while True: pass") for name, text in RIGHT.items()}
mark("moodle", 200, [*correct, (endless, 92, "")])
