"""The scaling study: each method on the same grid mazes, at growing lengths."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.stats import binomtest

from neat_novelty.base.tables import Table
from neat_novelty.base.text import counted, number, p_value
from neat_novelty.comparison import Comparison
from neat_novelty.comparison.report import Picture, Section
from neat_novelty.comparison.stats import holm, solved_interval
from neat_novelty.comparison.tables import fitted_text
from neat_novelty.plots import new_figure, plain


class Scaling(Comparison):
    """A level is a length, and a run's seed is its maze's number."""

    @property
    def lengths(self) -> list[int]:
        return [level["length"] for level in self.design.levels]

    @property
    def heading(self) -> str:
        return (
            f"grid-maze: {counted(self.design.runs, 'maze')} at each length (numbers and seeds "
            f"from {self.samples[0].plan.seed}), a budget of {counted(self.budget, 'evaluation')} "
            "a run"
        )

    @property
    def verdict(self) -> list[str]:
        return []

    def text(self) -> Iterator[str]:
        return (fitted_text(table) for table in (self.table(), self.tests()) if len(table) > 1)

    def sections(self) -> Iterator[Section]:
        picture = Picture(self.figure(), "Mazes solved at each length", "scaling.png")
        yield Section("Results", [self.table(), picture, self.tests()])

    def column(self, name: str) -> np.ndarray:
        """`values[length, maze, method]` of one figure."""
        values = [[run.record()[name] for run in sample.runs] for sample in self.samples]
        return np.transpose(values).reshape(len(self.lengths), self.design.runs, -1)

    def table(self) -> Table:
        solved, nodes = self.column("solved"), self.column("nodes")
        table = [["mazes solved", *self.results]]
        for length, counts in zip(self.lengths, solved.sum(axis=1)):
            table.append([f"length {length}", *(f"{n} of {self.design.runs}" for n in counts)])
        total = len(self.lengths) * self.design.runs
        table.append(["all lengths", *(f"{n} of {total}" for n in solved.sum(axis=(0, 1)))])
        # Harder mazes take larger programs, so sizes are compared on the same mazes.
        common = nodes[solved.all(axis=2)]
        if len(common):
            label = f"median nodes, on the {len(common)} that all solved"
            table.append([label, *map(number, np.median(common, axis=0))])
        return table

    def tests(self) -> Table:
        """McNemar's exact test, on the mazes that only one of two methods solved."""
        solved = self.column("solved").reshape(-1, len(self.results)).T
        pairs, p_values = [], []
        for (first, a), (second, b) in combinations(zip(self.results, solved), 2):
            wins, losses = int((a & ~b).sum()), int((b & ~a).sum())
            pairs.append([f"{first} vs {second}", str(wins), str(losses)])
            p_values.append(binomtest(wins, wins + losses).pvalue if wins + losses else 1.0)
        cells = map(p_value, holm(p_values))
        heading = ["mazes solved by", "only the first", "only the second", "p (McNemar, Holm)"]
        return [heading, *([*pair, cell] for pair, cell in zip(pairs, cells))]

    def figure(self) -> Figure:
        """The bars are exact 95% intervals."""
        figure = new_figure(7, 4.2)
        axes = figure.subplots()
        solved, lengths, mazes = self.column("solved"), self.lengths, self.design.runs
        apart = min(np.diff(lengths), default=1) / 12  # so that no method hides another
        for place, (sample, counts) in enumerate(zip(self.samples, solved.sum(axis=1).T)):
            x = np.array(lengths) + (place - (len(self.samples) - 1) / 2) * apart
            low, high = zip(*(solved_interval(int(count), mazes) for count in counts))
            axes.vlines(x, low, high, color=sample.color, alpha=0.3)
            axes.plot(
                x,
                counts / mazes,
                color=sample.color,
                marker="osD^v"[place % 5],
                label=plain(sample.name),
            )
        axes.set_title(f"Mazes solved within {self.budget:,} evaluations ({mazes} at each length)")
        axes.set(xlabel="length of the shortest path", ylabel="solved, with 95% interval")
        axes.set_ylim(-0.03, 1.03)
        if len(lengths) <= 15:
            axes.set_xticks(lengths)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        figure.legend(loc="outside lower center", ncols=len(self.samples), frameon=False)
        return figure
