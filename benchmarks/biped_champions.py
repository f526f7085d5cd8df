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
from neat_novelty.plots import new_figure, save_figure
from neat_novelty.tasks.robots.animation import DPI, film, save_walk
from neat_novelty.tasks.robots.biped import JOINTS, LEGS, Biped
from neat_novelty.tasks.robots.gait import Recording, save_gait

NUDGE = 0.001
EARLY = 100  # control steps
COLUMNS = "distance exact upright footfalls airborne speed rise unstable early fine nudged"


def make_finer_biped(folder: Path) -> Biped:
    """Return the task with physics steps a tenth as long. Its model's file goes in `folder`."""
    task = Biped()
    xml = task.body.read_text(encoding="utf-8")
    task.body = folder / "fine.xml"
    task.body.write_text(xml.replace('timestep="0.01"', 'timestep="0.001"'), encoding="utf-8")
    task.substeps = 10
    return task


def nudged_distance(champion: Network) -> float:
    """Return the median distance of ten copies with slightly different weights."""
    rng = np.random.default_rng(0)
    copies = [Network(champion.topology, champion.values.copy()) for _ in range(10)]
    for copy in copies:
        copy.weights[:] += rng.normal(0, NUDGE, len(champion.weights))
    return float(np.median(Biped().simulate(copies).distances))


def early_distance(trial: Recording) -> float:
    """Return how far the robot got in its first EARLY steps, or by its fall if that came sooner."""
    path = trial.centers[: EARLY + 1, :2]
    return float(np.linalg.norm(path[-1] - path[0]))


def measure_champion(champion: Network, recorded_distance: float, fine: Biped) -> list[float]:
    """Return a number for each of COLUMNS."""
    trial = Biped().record(champion)
    figures = Biped().measure(champion)
    is_footfall = trial.contacts[1:] & ~trial.contacts[:-1]
    return [
        trial.distance,
        trial.distance == recorded_distance,
        trial.times[-1],
        int(is_footfall.sum()),
        figures["airborne_share"],
        figures["peak_speed"],
        figures["peak_rise"],
        figures["unstable"],
        early_distance(trial),
        early_distance(fine.record(champion)),
        nudged_distance(champion),
    ]


def save_pictures(champion: Network, folder: Path) -> None:
    """Write a GIF of a champion's walk, a chart of its gait, and twelve frames of one stride."""
    task = Biped()
    trial = task.record(champion)
    save_walk(task.model, trial, folder / "biped.gif")
    save_gait(trial, LEGS, JOINTS, folder / "biped-gait.png")

    frames, captions = film(task.model, trial, np.linspace(2.0, 2.55, 12), size=(180, 200))
    figure = new_figure(10.8, 4.5, DPI)
    for axes, frame, caption in zip(figure.subplots(2, 6).flat, frames, captions):
        axes.imshow(frame)
        axes.set_title(caption, size=8)
        axes.set_axis_off()
    save_figure(figure, folder / "biped-frames.png")


def load_champion(row: dict) -> Network:
    return Network.load(Path(row["folder"], "champion.json"))


def main(comparison: Path, pictures: Path | None = None) -> None:
    rows = load_comparison(comparison).records()
    print("early, fine: metres in the first second, with the usual steps and with finer ones")
    print(f"{'':16}" + "".join(f"{name:>10}" for name in COLUMNS.split()))
    with tempfile.TemporaryDirectory() as scratch:
        fine = make_finer_biped(Path(scratch))
        for row in rows:
            numbers = measure_champion(load_champion(row), row["objective"], fine)
            cells = "".join(f"{number:10.2f}" for number in numbers)
            print(f"{row['arm']:10}{row['seed']:6}{cells}")
    if pictures:
        first_arm = [row for row in rows if row["arm"] == rows[0]["arm"]]
        best = max(first_arm, key=lambda row: row["objective"])
        save_pictures(load_champion(best), pictures)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
