"""How many students see what the handouts say that they will.

python benchmarks/handouts.py [STUDENTS]

Each student has a starter's folder, filled in in one of the tests' styles, and runs the handout's
own commands. A command that takes a seed gets the student's, so that the count can be repeated.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

sys.path.insert(0, str(Path(__file__).parents[1]))
from neat_novelty.course.starter import SOLUTIONS, write_starter
from tests.course.classes import PLAIN, STYLES, XOR, files_of, write

FIRST_SEED = 2000
DEAD_END = 261.05  # the objective of a robot at the end of the dead end


def student(number: int, lab: Path, homework: Path) -> Iterator[tuple[str, bool]]:
    def run(start: str, *more: object, folder: Path = lab) -> subprocess.CompletedProcess[str]:
        handout = (folder / "ASSIGNMENT.md").read_text(encoding="utf-8")
        words = re.findall(rf"python ((?:-m neat_novelty )?{start}[^`\n]*)", handout)[0].split()
        command = [sys.executable, *words, *map(str, more)]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True)

    seed = ("--seed", FIRST_SEED + number)
    write_starter("lab", lab)
    write(lab, files_of(STYLES[number % len(STYLES)]) | {XOR: SOLUTIONS[XOR].read_text()})
    yield "check passes", run("check").returncode == 0
    yield "the demo runs", run("noveltySearch.py").returncode == 0
    yield "test.dat is drawn", run("plot -lx").returncode == 0
    yield "neatXOR.py solves XOR", run("neatXOR.py", *seed).returncode == 0
    subprocess.run([sys.executable, XOR, *map(str, seed)], cwd=lab, capture_output=True)
    yield "novelty_chromo solves XOR", run("evaluateXOR.py").returncode == 0
    yield "archive.dat is drawn", run("plot archive").returncode == 0
    own = json.loads(run("run maze-hard --method novelty", "--json", *seed).stdout)
    objective = json.loads(run("run maze-hard --method objective", "--json", *seed).stdout)
    stuck = not objective["solved"] and abs(objective["objective"] - DEAD_END) < 1
    yield "their class reaches the goal", own["solved"]
    yield "the objective stays in the dead end", stuck
    yield "both mazes are as told", own["solved"] and stuck
    if number % 5 == 0:  # these take longer, and sum up many runs each
        yield "the sweeps run", not (run("sweep threshold").returncode or run("sweep k").returncode)
        write_starter("bunnies", homework)
        write(homework, {"learner.py": PLAIN["learner.py"]})
        worlds = ("--seed", FIRST_SEED + 12 * number)
        output = run("bunnies compare", "--json", *worlds, folder=homework).stdout
        rows = [json.loads(line) for line in output.splitlines()]
        for measure in "reward_per_step", "lifetime":
            learners, control = (
                fmean(row[measure] for row in rows if row["learning"] is learning)
                for learning in (True, False)
            )
            yield f"learners lead in {measure}", learners > control


tried, seen = Counter[str](), Counter[str]()
for number in range(int(sys.argv[1]) if len(sys.argv) > 1 else 100):
    with tempfile.TemporaryDirectory() as home:
        for claim, held in student(number, Path(home, "lab"), Path(home, "homework")):
            tried[claim] += 1
            seen[claim] += held
for claim in tried:
    print(f"{seen[claim]:3} of {tried[claim]:3}  {claim}")
