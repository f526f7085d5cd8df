"""The scaling study: each method on the same grid mazes, at growing lengths."""

from collections.abc import Iterator
from itertools import combinations
from statistics import median

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.stats import binomtest

from neat_novelty.base.tables import Table
from neat_novelty.base.text import format_number, format_p_value, pluralize
from neat_novelty.comparison import Comparison
from neat_novelty.comparison.measures import Sample
from neat_novelty.comparison.report import Picture, Section
from neat_novelty.comparison.stats import holm, solved_interval
from neat_novelty.comparison.tables import Cells, format_table, join_columns
from neat_novelty.plots import escape_tex, new_figure

_MARKERS = "osD^v"
_MOST_TICKS = 15


class Scaling(Comparison):
    """This study is a comparison in which each level is a length of maze.

    A run's seed is also its maze's number.
    """

    @property
    def lengths(self) -> list[int]:
        return [level["length"] for level in self.design.levels]

    @property
    def heading(self) -> str:
        mazes = pluralize(self.design.runs, "maze")
        first_seed = self.samples[0].plan.seed
        return (
            f"grid-maze: {mazes} at each length (numbers and seeds from {first_seed}), "
            f"a budget of {pluralize(self.budget, 'evaluation')} a run"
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

    def count_solved(self, sample: Sample) -> np.ndarray:
        """Return how many mazes the arm solved at each length."""
        solved = [run.solved for run in sample.runs]
        # The runs come length by length, so this gives a row for each length.
        by_length = np.reshape(solved, (len(self.lengths), self.design.runs))
        return by_length.sum(axis=1)

    def results_table(self) -> Table:
        return join_columns([self._results_cells(sample) for sample in self.samples])

    def _results_cells(self, sample: Sample) -> Cells:
        """Yield how many mazes the arm solved at each length, and the size of its programs."""
        yield "mazes solved", sample.name
        for length, count in zip(self.lengths, self.count_solved(sample)):
            yield f"length {length}", f"{count} of {self.design.runs}"
        yield "all lengths", sample.solved_tally
        # Harder mazes take larger programs, so sizes are compared on the same mazes.
        solved_sets = [_solved_mazes(arm) for arm in self.samples]
        solved_by_all = set.intersection(*solved_sets)  # the mazes that are in every set
        nodes = [sample.runs[index].size["nodes"] for index in solved_by_all]
        if nodes:
            yield f"median nodes, on the {len(nodes)} that all solved", format_number(median(nodes))

    def tests_table(self) -> Table:
        """Return a table with McNemar's exact test of each pair of arms.

        The test counts the mazes that only one of the two arms solved. If the arms are equally
        good, each such maze is a coin's toss.
        """
        rows = []
        p_values = []
        for first, second in combinations(self.samples, 2):
            wins = len(_solved_mazes(first) - _solved_mazes(second))
            losses = len(_solved_mazes(second) - _solved_mazes(first))
            rows.append([f"{first.name} vs {second.name}", str(wins), str(losses)])
            decided = wins + losses
            p_values.append(binomtest(wins, decided).pvalue if decided else 1.0)
        for row, corrected_p in zip(rows, holm(p_values)):
            row.append(format_p_value(corrected_p))
        p_heading = "corrected p (McNemar, Holm)"
        return [["mazes solved by", "only the first", "only the second", p_heading], *rows]

    def figure(self) -> Figure:
        """Draw the share of mazes solved at each length, with a bar for its exact 95% interval."""
        figure = new_figure(width=7, height=4.2)
        axes = figure.subplots()
        lengths = self.lengths
        mazes = self.design.runs
        # Shift each arm sideways, so that none hides another. The gap between two arms is a twelfth
        # of the smallest step between two lengths.
        gap = min(np.diff(lengths), default=1) / 12
        middle_index = (len(self.samples) - 1) / 2
        for index, sample in enumerate(self.samples):
            counts = self.count_solved(sample)
            x = np.array(lengths) + (index - middle_index) * gap
            intervals = [solved_interval(count, mazes) for count in counts]
            lows, highs = np.transpose(intervals)
            axes.vlines(x, lows, highs, color=sample.color, alpha=0.3)
            marker = _MARKERS[index % len(_MARKERS)]
            label = escape_tex(sample.name)
            axes.plot(x, counts / mazes, color=sample.color, marker=marker, label=label)
        axes.set_title(f"Mazes solved within {self.budget:,} evaluations ({mazes} at each length)")
        axes.set(xlabel="length of the shortest path", ylabel="solved, with 95% interval")
        axes.set_ylim(-0.03, 1.03)
        if len(lengths) <= _MOST_TICKS:
            axes.set_xticks(lengths)
        axes.yaxis.set_major_formatter(PercentFormatter(xmax=1))
        figure.legend(loc="outside lower center", ncols=len(self.samples), frameon=False)
        return figure


def _solved_mazes(sample: Sample) -> set[int]:
    """Return the index of each solved run. In every arm, one index stands for the same maze."""
    return {index for index, run in enumerate(sample.runs) if run.solved}
