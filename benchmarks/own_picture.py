"""The picture in docs/tutorials/own-task.md, from that page's task and comparison.

python benchmarks/own_picture.py
"""

import re
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.patches import Circle

from neat_novelty import search
from neat_novelty.plots import new_figure, save_figure
from neat_novelty.plots.behaviors import equal_samples
from neat_novelty.scoring.methods import NOVELTY, OBJECTIVE, RANDOM

DOCS = Path(__file__).parents[1] / "docs"
METHODS, SEEDS, BUDGET = (NOVELTY, OBJECTIVE, RANDOM), range(1000, 1020), 5000


def main() -> None:
    page = (DOCS / "tutorials" / "own-task.md").read_text(encoding="utf-8")
    names: dict[str, Any] = {}
    exec(re.findall(r"```python\n(.*?)```", page, re.S)[0], names)
    runs = [[search(names["task"], m.name, seed, BUDGET) for m in METHODS] for seed in SEEDS]
    solved = np.array([[result.solved for result in row] for row in runs])
    print("Solved, of the first ten and of all:", solved[:10].sum(axis=0), solved.sum(axis=0))
    # Typical: each method ends as it usually does, and novelty takes its median time among those.
    usual = [row for row, ends in zip(runs, solved) if (ends == (solved.mean(axis=0) > 0.5)).all()]
    typical = sorted(usual, key=lambda row: row[0].evaluations)[len(usual) // 2]

    figure, grid = new_figure(10, 3.8), np.linspace(-12, 12, 600)
    radii = np.hypot(grid, grid[:, None])
    wall = (radii > 4) & (radii < 5.5) & (grid[:, None] > -3.8)
    ends = equal_samples([result.behaviors for result in typical])
    panels = figure.subplots(1, 3, sharey=True)
    for axes, method, result, points in zip(panels, METHODS, typical, ends):
        axes.contourf(grid, grid, wall, [0.5, 1], colors="#cccccc")
        axes.scatter(*points.T, s=7, color=method.color, alpha=0.5, linewidths=0)
        axes.add_patch(Circle((0, 7), 2, fill=False, color="black"))
        axes.text(0, 9.4, "goal", ha="center")
        axes.plot(0, 0, "k+")
        end = f"{'solved at' if result.solved else 'not solved in'} {result.evaluations:,}"
        axes.set(title=f"{method.name}: {end}", xlabel="x", aspect="equal")
        axes.set(xlim=(-12, 12), ylim=(-12, 12))
    panels[0].set_ylabel("y")
    print("Seed", typical[0].seed, save_figure(figure, DOCS / "images" / "own-task.png"))


if __name__ == "__main__":
    main()
