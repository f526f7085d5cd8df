"""Whole commands on a small and a large input: CPU seconds, and peak memory. Needs Unix."""

import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np

from neat_novelty.base.tables import align_table

TASK = """
from neat_novelty import Outcome, Task

def evaluate(network):
    outputs = [value for x in (0, 0.2, 0.4, 0.6, 1) for value in network.activate([x, 1])]
    return Outcome(outputs, -abs(sum(outputs) - 3))

task = Task(evaluate, inputs=2, outputs=2, has_goal=False)
"""
OWN = "own.py:task --seed 1000"
# A command, and what stands for N in its small and its large form. Later ones use earlier folders.
COMMANDS = [
    ("tasks", "", ""),
    ("plot -P -nl N.dat -o N.png", 100, 250_000),
    ("sweep k --runs N -o sweep-N.png", 10, 100),
    ("run maze-hard --seed 1000 --keep-going --evaluations N --out maze-N", 5_000, 250_000),
    ("show maze-N", 5_000, 250_000),
    (f"run {OWN} --evaluations N --out own-N", 2_000, 200_000),
    ("show own-N --task own.py:task", 2_000, 200_000),
    ("resume own-N --task own.py:task --evaluations 2N", 2_000, ""),
    (f"compare {OWN} --evaluations 5000 --workers 1 --runs N --out compare-N", 2, 34),
    ("show compare-N --task own.py:task", 2, 34),
    ("watch maze-hard --seed 1000 --evaluations N --out watch-N.gif", 2_000, 20_000),
    ("scaling --lengths 20,40 --evaluations 5000 --workers 1 --mazes N --out scaling-N", 1, 10),
    ("bunnies compare --runs N --out bunnies-N", 2, 12),
]


def cost(command):
    """Returns CPU seconds and megabytes."""
    words = [sys.executable, "-m", "neat_novelty", *command.split()]
    child = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    return f"{usage.ru_utime + usage.ru_stime:.1f}", f"{usage.ru_maxrss / 1024:.0f}"


def main():
    Path("own.py").write_text(TASK)
    for count in 100, 250_000:
        np.savetxt(f"{count}.dat", np.random.default_rng(0).random((count, 2)))
    for command in "run maze-hard --keep-going --evaluations 20000", f"run {OWN} --evaluations 500":
        cost(command)  # to compile
    cost("scaling --lengths 10 --mazes 1 --evaluations 2000")
    rows = [["command", "N", "s", "MB", "N", "s", "MB"]]
    for command, small, large in COMMANDS:
        rows.append(
            [command.split(" --out")[0], str(small), *cost(command.replace("N", str(small)))]
        )
        rows[-1] += [str(large), *cost(command.replace("N", str(large)))] if large else [""] * 3
    print(align_table(rows))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        main()
