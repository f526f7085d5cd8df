"""Count how many students see what the handouts say that they will.

python benchmarks/handouts.py [STUDENTS]

Each student has a starter's folder, filled in in one of the tests' styles, and runs the handout's
own commands. A command that takes a seed gets the student's, so that the count can be repeated.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

sys.path.insert(0, str(Path(__file__).parents[1]))
from neat_novelty.course.starter import SOLUTIONS, write_starter
from tests.course.classes import PLAIN, STYLES, XOR, files_of, write

FIRST_SEED = 2000
DEAD_END = 261.05  # the objective of a robot at the end of the dead end
SLOW_EVERY = 5  # only one student in this many runs the commands that sum up many runs each

Claims = Iterator[tuple[str, bool]]  # each thing that a handout says, and whether it held


def run_from_handout(folder: Path, start: str, *options: object) -> subprocess.CompletedProcess:
    """Run the first command in the folder's handout that starts with these words."""
    handout = (folder / "ASSIGNMENT.md").read_text(encoding="utf-8")
    words = re.findall(rf"python ((?:-m neat_novelty )?{start}[^`\n]*)", handout)[0].split()
    command = [sys.executable, *words, *map(str, options)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def do_lab(student: int, folder: Path) -> Claims:
    run = partial(run_from_handout, folder)
    seed = ("--seed", str(FIRST_SEED + student))
    write_starter("lab", folder)
    style = STYLES[student % len(STYLES)]
    write(folder, files_of(style) | {XOR: SOLUTIONS[XOR].read_text()})
    yield "check passes", run("check").returncode == 0
    yield "the demo runs", run("noveltySearch.py").returncode == 0
    yield "test.dat is drawn", run("plot -lx").returncode == 0
    yield "neatXOR.py solves XOR", run("neatXOR.py", *seed).returncode == 0
    subprocess.run([sys.executable, XOR, *seed], cwd=folder, capture_output=True)
    yield "novelty_chromo solves XOR", run("evaluateXOR.py").returncode == 0
    yield "archive.dat is drawn", run("plot archive").returncode == 0
    novelty = json.loads(run("run maze-hard --method novelty", "--json", *seed).stdout)
    objective = json.loads(run("run maze-hard --method objective", "--json", *seed).stdout)
    stuck = not objective["solved"] and abs(objective["objective"] - DEAD_END) < 1
    yield "their class reaches the goal", novelty["solved"]
    yield "the objective stays in the dead end", stuck
    yield "both mazes are as told", novelty["solved"] and stuck
    if student % SLOW_EVERY == 0:
        yield "the sweeps run", not (run("sweep threshold").returncode or run("sweep k").returncode)


def do_homework(student: int, folder: Path) -> Claims:
    write_starter("bunnies", folder)
    write(folder, {"learner.py": PLAIN["learner.py"]})
    seed = FIRST_SEED + 12 * student  # far enough apart that no two students share a world
    output = run_from_handout(folder, "bunnies compare", "--json", "--seed", seed).stdout
    rows = [json.loads(line) for line in output.splitlines()]
    for measure in "reward_per_step", "lifetime":
        learners = fmean(row[measure] for row in rows if row["learning"])
        control = fmean(row[measure] for row in rows if not row["learning"])
        yield f"learners lead in {measure}", learners > control


results = defaultdict(list)
students = int(sys.argv[1]) if len(sys.argv) > 1 else 100
for student in range(students):
    with tempfile.TemporaryDirectory() as home:
        claims = list(do_lab(student, Path(home, "lab")))
        if student % SLOW_EVERY == 0:
            claims += do_homework(student, Path(home, "homework"))
    for claim, held in claims:
        results[claim].append(held)
for claim, outcomes in results.items():
    print(f"{sum(outcomes):3} of {len(outcomes):3}  {claim}")
