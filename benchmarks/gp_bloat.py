"""How large programs grow on Santa Fe when every run goes on equally long.

python benchmarks/gp_bloat.py [PICTURE]
"""

import sys

import numpy as np

from neat_novelty import compare
from neat_novelty.plots import new_figure, save_figure
from neat_novelty.scoring.choice import find_method
from neat_novelty.tasks import load_task

RUNS = 10
SEED = 1000
EVALUATIONS = 30_000


def main() -> None:
    methods = ["novelty", "objective", "random"]
    comparison = compare(
        "ant-santa-fe", methods, runs=RUNS, seed=SEED, evaluations=EVALUATIONS, keep_going=True
    )
    figure = new_figure(6.5, 3.8)
    axes = figure.subplots()
    print("The population's mean nodes in the last generation: median of the runs (least, most)")
    for method, runs in comparison.results.items():
        evaluations = [entry["evaluations"] for entry in runs[0].history]
        curves = []
        for run in runs:
            curves.append([entry["mean_nodes"] for entry in run.history])
        sizes = np.array(curves)  # a row for each run, and a column for each generation
        last = sizes[:, -1]
        color = find_method(load_task("ant-santa-fe"), method).color
        print(f"{method:10}{np.median(last):4.0f} ({last.min():.0f}, {last.max():.0f})")
        axes.plot(evaluations, sizes.T, color=color, linewidth=0.5, alpha=0.35)
        axes.plot(evaluations, np.median(sizes, axis=0), color=color, linewidth=2.5, label=method)
    axes.set(xlabel="evaluations", ylabel="mean nodes in the population", ylim=(0, None))
    axes.set_title(f"Santa Fe: {RUNS} runs of each method, and their median")
    axes.legend()
    if len(sys.argv) > 1:
        save_figure(figure, sys.argv[1])


if __name__ == "__main__":
    main()
