"""Check that the biped's champions walk, and picture the first arm's best.

    python benchmarks/biped_champions.py COMPARISON [FOLDER FOR PICTURES]

Each champion is loaded from its file and replayed. It is then replayed with physics steps a tenth
as long, where a push that came from the solver would vanish, and with its weights nudged.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from neat_novelty.comparison import load_comparison
from neat_novelty.networks.network import Network
from neat_novelty.tasks.robots.animation import save_strip, save_walk
from neat_novelty.tasks.robots.biped import JOINTS, LEGS, Biped
from neat_novelty.tasks.robots.gait import save_gait

NUDGE = 0.001
EARLY = 100  # control steps
COLUMNS = "distance exact upright footfalls airborne speed rise unstable early fine nudged"


def finer(folder: Path) -> Biped:
    task = Biped()
    body = task.body.read_text(encoding="utf-8").replace('timestep="0.01"', 'timestep="0.001"')
    task.body, task.substeps = folder / "fine.xml", 10
    task.body.write_text(body, encoding="utf-8")
    return task


def nudged(champion: Network) -> float:
    """The median distance of ten copies with slightly different weights."""
    rng, copies = np.random.default_rng(0), []
    for _ in range(10):
        copies.append(Network(champion.topology, champion.values.copy()))
        copies[-1].weights[:] += rng.normal(0, NUDGE, len(champion.weights))
    return float(np.median(Biped().simulate(copies).distances))


def figures(champion: Network, recorded: float, fine: Biped) -> list[float]:
    trial, measured = Biped().record(champion), Biped().measure(champion)
    paths = [trial.centers[:, :2], fine.record(champion).centers[:, :2]]
    early = [float(np.linalg.norm(path[: EARLY + 1][-1] - path[0])) for path in paths]
    footfalls = int(np.count_nonzero(trial.contacts[1:] & ~trial.contacts[:-1]))
    rest = ("airborne_share", "peak_speed", "peak_rise", "unstable")
    first = [trial.distance, trial.distance == recorded, trial.times[-1], footfalls]
    return [*first, *(measured[name] for name in rest), *early, nudged(champion)]


def main(comparison: Path, pictures: Path | None = None) -> None:
    rows = load_comparison(comparison).records()
    champions = [Network.load(Path(row["folder"], "champion.json")) for row in rows]
    print("early, fine: metres in the first second, with the usual steps and with finer ones")
    print(f"{'':16}" + "".join(f"{name:>10}" for name in COLUMNS.split()))
    with tempfile.TemporaryDirectory() as scratch:
        fine = finer(Path(scratch))
        for row, champion in zip(rows, champions):
            cells = "".join(f"{x:10.2f}" for x in figures(champion, row["objective"], fine))
            print(f"{row['arm']:10}{row['seed']:6}{cells}")
    if pictures:
        first_arm = [pair for pair in zip(rows, champions) if pair[0]["arm"] == rows[0]["arm"]]
        best = max(first_arm, key=lambda pair: pair[0]["objective"])[1]
        task = Biped()
        trial = task.record(best)
        save_walk(task.model, trial, pictures / "biped.gif")
        save_strip(task.model, trial, pictures / "biped-frames.png", 2.0, 2.55)
        save_gait(trial, LEGS, JOINTS, pictures / "biped-gait.png")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
