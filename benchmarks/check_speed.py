"""How long `check` takes for a class of 50 that hands in the lab, in six styles."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

ROOT = Path(__file__).parents[1]
STYLES = sorted(ROOT.glob("tests/course/submissions/*.txt"))

with tempfile.TemporaryDirectory() as course:
    for number, style in zip(range(50), cycle(STYLES)):
        folder = Path(course, f"student-{number:02}")
        folder.mkdir()
        shutil.copy(ROOT / "noveltyXOR.py", folder)
        _, *pieces = re.split(r"#### (.*)\n", style.read_text())
        for name, text in zip(pieces[::2], pieces[1::2]):
            (folder / name).write_text(text)
    start = time.perf_counter()
    command = [sys.executable, "-m", "neat_novelty", "check", course]
    status = subprocess.run(command, capture_output=True).returncode
    seconds, cpu = time.perf_counter() - start, sum(os.times()[2:4])
print(f"50 submissions, exit status {status}: {seconds:.0f} s, and {cpu:.0f} s of CPU time")
