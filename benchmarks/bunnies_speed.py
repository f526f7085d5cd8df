"""Time `bunnies compare`, and the sweep with the most runs, as a user would start them."""

import subprocess
import sys
import tempfile
import time

LIMITS = {"compare": 30, "sweep TURN_COST": 120}  # seconds


def main() -> None:
    for command, limit in LIMITS.items():
        with tempfile.TemporaryDirectory() as folder:
            line = [sys.executable, "-m", "neat_novelty", "bunnies", *command.split()]
            start = time.perf_counter()
            subprocess.run([*line, "--out", folder], check=True, stdout=subprocess.DEVNULL)
            seconds = time.perf_counter() - start
        print(f"bunnies {command}: {seconds:.0f} s, {seconds / limit:.0%} of the {limit} s allowed")


if __name__ == "__main__":
    main()
