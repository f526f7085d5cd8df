"""The lab's figures that no command prints: the demo's probes, and noveltyXOR.py from outside.

python benchmarks/xor.py
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, median

import numpy as np

from neat_novelty.lab.settings import LabSettings
from neat_novelty.lab.sweep import run_demo
from noveltySearch import NoveltySearch

PROBES = (0.5, 0.5), (1, 1), (2, 2), (5, 5)
DEMO_SEEDS = range(1000, 1100)
XOR_SEEDS = range(1000, 1020)


def probes(settings: LabSettings) -> None:
    """The probes' sparseness after the first loop, as `noveltySearch.py --uniform` prints it."""
    rows = []
    for seed in DEMO_SEEDS:
        novelty = NoveltySearch(settings.k, settings.limit, settings.threshold)
        for point in run_demo(settings, seed).offered[:100]:
            novelty.addToArchive(point)
        rows.append([novelty.sparseness(point) for point in PROBES])
    means = ", ".join(f"{value:.2f}" for value in np.mean(rows, axis=0))
    ordered = sum(row == sorted(row) for row in rows)
    print(f"k {settings.k:2}: mean sparseness {means}; in order in {ordered} of {len(rows)} runs")


def whole_runs() -> None:
    """Start noveltyXOR.py as a student does, and look at the archive that it leaves."""
    seconds, sizes, tables = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        for seed in XOR_SEEDS:
            command = [sys.executable, "-m", "noveltyXOR", "--seed", str(seed)]
            started = time.perf_counter()
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            seconds.append(time.perf_counter() - started)
            archive = np.loadtxt(Path(folder, "archive.dat"))
            sizes.append(len(archive))
            tables.append(len(np.unique(archive > 0.5, axis=0)))
    print(f"noveltyXOR.py, seeds {XOR_SEEDS[0]} to {XOR_SEEDS[-1]}")
    print(f"  seconds from start to exit: median {median(seconds):.2f}, most {max(seconds):.2f}")
    print(f"  points in archive.dat: mean {fmean(sizes):.1f}, from {min(sizes)} to {max(sizes)}")
    print(
        f"  of the 16 truth tables: mean {fmean(tables):.1f}, from {min(tables)} to {max(tables)}"
    )


if __name__ == "__main__":
    print(f"Probes {PROBES}, seeds {DEMO_SEEDS[0]} to {DEMO_SEEDS[-1]}")
    for k in 1, 10:
        probes(LabSettings(k, 100))
    whole_runs()
