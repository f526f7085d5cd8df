"""Whether `check` gives each student of a download the right row, and how long it takes.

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
    files, expected = download(site, students, hand_ins)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "class.zip").write_bytes(zipped(files))
        command = [sys.executable, "-m", "neat_novelty", "check", "class.zip", "--json"]
        start = time.perf_counter()
        output = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
        seconds = time.perf_counter() - start
    rows = [json.loads(line) for line in output.splitlines()]
    right = sum((row["points"], row["max_points"]) == (expected[row["id"]][0], 100) for row in rows)
    print(f"{site}: {len(rows)} rows for {students} students, {right} right, in {seconds:.0f} s")


for site in SITES:
    mark(site, 40, ACCIDENTS)
# All of these are checked in full, and one in fifty has a loop that never ends.
whole = [(RIGHT | files_of(STYLES[number % len(STYLES)]), 100, "") for number in range(49)]
endless = {name: text.replace("total = 0", "while True: pass") for name, text in RIGHT.items()}
mark("moodle", 200, [*whole, (endless, 92, "")])
