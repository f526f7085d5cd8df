"""The picture of a race: where each search's behaviours went, over its best objective so far."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neat_novelty.base.text import counted, number
from neat_novelty.comparison.arms import Arm
from neat_novelty.comparison.watching.race import Race
from neat_novelty.plots import PALETTE, plain
from neat_novelty.plots.behaviors import equal_samples, share_limits
from neat_novelty.result import Result
from neat_novelty.scoring.choice import find_method

SIZE = (12.8, 7.2)  # inches
_MOST_IN_A_ROW = 3
_NEWEST = PALETTE[4]


class View:
    def __init__(self, figure: Figure, race: Race) -> None:
        self.figure, self.race = figure, race
        figure.set_layout_engine("none")  # the panels keep their places as the pictures change
        count = len(race.arms)
        rows = math.ceil(count / _MOST_IN_A_ROW)
        self.columns = math.ceil(count / rows)
        grid = figure.add_gridspec(
            rows, self.columns, left=0.06, right=0.73, bottom=0.21, top=0.82,
            wspace=0.18, hspace=0.6,
        )  # fmt: skip
        self.panels = [figure.add_subplot(grid[place]) for place in range(count)]
        self.progress = figure.add_axes((0.785, 0.3, 0.2, 0.45))
        plan = race.arms[0].plan
        figure.suptitle(plain(f"{plan.task[-60:]}, seed {plan.seed}"), size=16)
        self.caption = figure.text(0.39, 0.105, "", ha="center", size=11)

    def draw(self) -> None:
        results = [search.result() for search in self.race.searches]
        shown = equal_samples([result.behaviors for result in results])
        marked = False
        noun = "objective" if results[0].bare else "behaviour"
        for place, (arm, result) in enumerate(zip(self.race.arms, results)):
            axes = self.panels[place]
            axes.clear()
            arm.task.draw_recorded(axes, shown[place], result.bare)
            parts = self.race.searches[place].record.behaviors  # joined when they are thinned out
            newest = len(parts[-1]) if len(parts) > 1 or result.generations == 1 else 1
            marked |= _mark_newest(axes, len(shown[place]), newest / len(result.behaviors))
            if place % self.columns:
                axes.set_ylabel("")
            if place + self.columns < len(results):
                axes.set_xlabel("")
            size = 14 if len(results) < 3 else 10
            title = f"{arm.name[-30:]}\n{status(result, arm)}"
            axes.set_title(plain(title), size=size, color=_color(arm), weight="bold")
        share_limits(self.panels)
        caption = f"Each picture shows {counted(len(shown[0]), noun)}, evenly spread over its run."
        self.caption.set_text(caption + " The newest generation is orange." * marked)
        self._draw_progress(results)

    def _draw_progress(self, results: list[Result]) -> None:
        axes = self.progress
        axes.clear()
        for arm, result in zip(self.race.arms, results):
            x, y = (
                [entry[key] for entry in result.history] for key in ("evaluations", "objective")
            )
            end = {"marker": "*", "ms": 16} if result.solved else {"marker": "o"}
            axes.step(x, y, where="post", color=_color(arm), lw=2, markevery=[-1], **end)
        first = min(result.history[0]["evaluations"] for result in results)
        last = max(12 * first, *(result.used for result in results))
        axes.set(xlabel="evaluations (log scale)", xscale="log", xlim=(0.8 * first, 1.4 * last))
        axes.set_title(plain(f"Best {self.race.arms[0].task.objective_name} so far"))
        axes.xaxis.set_minor_formatter("")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.ticklabel_format(axis="y", useOffset=False)
        axes.margins(y=0.08)
        axes.grid(alpha=0.25)


def status(result: Result, arm: Arm) -> str:
    """Two lines: how far the search has come, and what it has found."""
    found = f"best {number(result.objective)}"
    if result.solved:
        found = f"solved at evaluation {result.evaluations:,}"
    elif arm.task.has_goal and (result.used == arm.plan.evaluations or result.note):
        found = f"not solved, {found}"
    return f"generation {result.generations:,}, {counted(result.used, 'evaluation')}\n{found}"


def _color(arm: Arm) -> str:
    return find_method(arm.task, arm.plan.method).color


def _mark_newest(axes: Axes, shown: int, share: float) -> bool:
    """Colour the last `share` of the dots, if the task's picture has a dot for each behaviour."""
    dots = [line for line in axes.lines if line.get_linestyle() == "None"]
    dots = [line for line in dots if np.size(line.get_xdata()) == shown]
    if not dots:
        return False
    count = max(1, round(shown * share))
    x, y = np.asarray(dots[0].get_xydata())[-count:].T
    dots[0].set_markersize(max(dots[0].get_markersize(), 3))  # to be seen from the back of a room
    axes.plot(x, y, "o", color=_NEWEST, ms=5, mec="#333333", mew=0.3, zorder=2.5)
    return True
