"""Time the same `compare` command on one worker and on two, and check that the results agree.

The times are of the whole command: starting Python and the workers, and drawing the report.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any


def timed(arguments: list[str], workers: int) -> tuple[float, list[dict[str, Any]]]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "neat_novelty", "compare", *arguments, "--json"]
        command += ["--workers", str(workers), "--out", str(Path(folder, "comparison"))]
        started, before = time.perf_counter(), sum(os.times()[2:4])
        lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        seconds, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - before
    print(f"{' '.join(arguments)} --workers {workers}: {seconds:.1f} s ({cpu:.1f} s of CPU)")
    return seconds, [json.loads(line) | {"seconds": 0, "folder": ""} for line in lines.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="xor")
    parser.add_argument("--runs", default="15")
    args = parser.parse_args()
    timed([args.task, "--runs", "1", "--evaluations", "300"], 1)  # fills any compiler's cache
    arguments = [args.task, "--runs", args.runs, "--seed", "1000"]
    (one, alone), (two, shared) = timed(arguments, 1), timed(arguments, 2)
    if alone != shared:
        sys.exit("Two workers gave other results than one.")
    print(f"Two workers were {one / two:.2f} times as fast, with the same {len(alone)} results.")


if __name__ == "__main__":
    main()
