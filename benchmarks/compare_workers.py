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


def children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def time_command(arguments: list[str], workers: int) -> tuple[float, list[dict[str, Any]]]:
    """Run `compare`, print its times, and return its seconds and a record for each run."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "neat_novelty", "compare", *arguments, "--json"]
        command += ["--workers", str(workers), "--out", str(Path(folder, "comparison"))]
        started = time.perf_counter()
        cpu_before = children_cpu_seconds()
        output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        seconds = time.perf_counter() - started
        cpu = children_cpu_seconds() - cpu_before
    print(f"{' '.join(arguments)} --workers {workers}: {seconds:.1f} s ({cpu:.1f} s of CPU)")
    blanks = {"seconds": 0, "folder": ""}  # these differ from one command to the next
    return seconds, [json.loads(line) | blanks for line in output.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="xor")
    parser.add_argument("--runs", default="15")
    args = parser.parse_args()
    # A first short command fills any compiler's cache.
    time_command([args.task, "--runs", "1", "--evaluations", "300"], workers=1)
    arguments = [args.task, "--runs", args.runs, "--seed", "1000"]
    serial_seconds, serial_records = time_command(arguments, workers=1)
    parallel_seconds, parallel_records = time_command(arguments, workers=2)
    if serial_records != parallel_records:
        sys.exit("Two workers gave other results than one.")
    speedup = serial_seconds / parallel_seconds
    count = len(serial_records)
    print(f"Two workers were {speedup:.2f} times as fast, with the same {count} results.")


if __name__ == "__main__":
    main()
