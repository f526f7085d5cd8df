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
from neat_novelty.comparison.tables import format_table
from neat_novelty.plots import new_figure, plain

_MARKERS = "osD^v"
_MOST_TICKS = 15


class Scaling(Comparison):
    """In this comparison each level is a length of maze, and a run's seed is its maze's number."""

    @property
    def lengths(self) -> list[int]:
        return [level["length"] for level in self.design.levels]

    @property
    def heading(self) -> str:
        mazes = counted(self.design.runs, "maze")
        first_seed = self.samples[0].plan.seed
        return (
            f"grid-maze: {mazes} at each length (numbers and seeds from {first_seed}), "
            f"a budget of {counted(self.budget, 'evaluation')} a run"
        )

    @property
    def verdict(self) -> list[str]:
        return []

    def text(self) -> Iterator[str]:
        yield format_table(self.results_table())
        if len(self.samples) > 1:
            yield format_table(self.tests_table())

    def sections(self) -> Iterator[Section]:
        picture = Picture(self.figure(), "Mazes solved at each length", "scaling.png")
        yield Section("Results", [self.results_table(), picture, self.tests_table()])

    def gather(self, name: str) -> np.ndarray:
        """Return one entry of every run's record, as an array indexed by [length, maze, arm]."""
        values = np.array([run.record()[name] for run in self.all_runs])
        by_arm = values.reshape(len(self.samples), len(self.lengths), self.design.runs)
        return np.moveaxis(by_arm, 0, -1)  # the arm's axis goes last

    def results_table(self) -> Table:
        """Return how many mazes each arm solved at each length, and the size of its programs."""
        mazes = self.design.runs
        solved = self.gather("solved")
        counts = solved.sum(axis=1)  # [length, arm]
        table = [["mazes solved", *self.results]]
        for length, row in zip(self.lengths, counts):
            cells = [f"{count} of {mazes}" for count in row]
            table.append([f"length {length}", *cells])
        all_mazes = len(self.lengths) * mazes
        cells = [f"{count} of {all_mazes}" for count in counts.sum(axis=0)]
        table.append(["all lengths", *cells])

        # Harder mazes take larger programs, so sizes are compared on the same mazes.
        solved_by_all = solved.all(axis=2)  # [length, maze]
        nodes = self.gather("nodes")[solved_by_all]  # [one of those mazes, arm]
        if len(nodes):
            cells = [number(median) for median in np.median(nodes, axis=0)]
            table.append([f"median nodes, on the {len(nodes)} that all solved", *cells])
        return table

    def tests_table(self) -> Table:
        """Return McNemar's exact test of each pair of arms, on the mazes that only one solved."""
        names = list(self.results)
        solved = self.gather("solved")
        rows = []
        p_values = []
        for first, second in combinations(range(len(names)), 2):
            first_solved = solved[:, :, first]
            second_solved = solved[:, :, second]
            wins = int(np.sum(first_solved & ~second_solved))
            losses = int(np.sum(second_solved & ~first_solved))
            rows.append([f"{names[first]} vs {names[second]}", str(wins), str(losses)])
            decided = wins + losses
            p_values.append(binomtest(wins, decided).pvalue if decided else 1.0)
        for row, corrected_p in zip(rows, holm(p_values)):
            row.append(p_value(corrected_p))
        p_heading = "corrected p (McNemar, Holm)"
        return [["mazes solved by", "only the first", "only the second", p_heading], *rows]

    def figure(self) -> Figure:
        """Draw the share of mazes solved at each length, with a bar for its exact 95% interval."""
        figure = new_figure(7, 4.2)
        axes = figure.subplots()
        lengths = self.lengths
        mazes = self.design.runs
        all_counts = self.gather("solved").sum(axis=1)  # [length, arm]
        # Shift each arm a little sideways, so that none hides another.
        gap = min(np.diff(lengths), default=1) / 12
        middle_index = (len(self.samples) - 1) / 2
        for index, sample in enumerate(self.samples):
            counts = all_counts[:, index]
            x = np.array(lengths) + (index - middle_index) * gap
            intervals = [solved_interval(int(count), mazes) for count in counts]
            lows, highs = np.transpose(intervals)
            axes.vlines(x, lows, highs, color=sample.color, alpha=0.3)
            marker = _MARKERS[index % len(_MARKERS)]
            label = plain(sample.name)
            axes.plot(x, counts / mazes, color=sample.color, marker=marker, label=label)
        axes.set_title(f"Mazes solved within {self.budget:,} evaluations ({mazes} at each length)")
        axes.set(xlabel="length of the shortest path", ylabel="solved, with 95% interval")
        axes.set_ylim(-0.03, 1.03)
        if len(lengths) <= _MOST_TICKS:
            axes.set_xticks(lengths)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        figure.legend(loc="outside lower center", ncols=len(self.samples), frameon=False)
        return figure
