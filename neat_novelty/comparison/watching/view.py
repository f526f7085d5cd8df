"""The picture of a race: where each search's behaviours went, and its best objective so far."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neat_novelty.base.sequences import get_column
from neat_novelty.base.text import format_number, pluralize
from neat_novelty.comparison.arms import Arm
from neat_novelty.comparison.watching.race import Race
from neat_novelty.plots import PALETTE, escape_tex
from neat_novelty.plots.behaviors import equal_samples, share_limits
from neat_novelty.result import Result
from neat_novelty.runner.loop.search import Search

SIZE = (12.8, 7.2)  # inches
_MOST_IN_A_ROW = 3
_NEWEST_COLOR = PALETTE[4]  # orange
# A longer name is cut to this many of its last characters.
_TASK_NAME_LENGTH = 60
_ARM_NAME_LENGTH = 30


class View:
    """A View draws a race: a panel of behaviours for each search, and one of their progress."""

    def __init__(self, figure: Figure, race: Race) -> None:
        self.figure = figure
        self.race = race
        figure.set_layout_engine("none")  # the panels keep their places as the pictures change
        count = len(race.arms)
        rows = math.ceil(count / _MOST_IN_A_ROW)
        self.columns = math.ceil(count / rows)
        # Positions are shares of the figure's width and height.
        grid = figure.add_gridspec(
            rows,
            self.columns,
            left=0.06,
            right=0.73,
            bottom=0.21,
            top=0.82,
            wspace=0.18,
            hspace=0.6,
        )
        self.panels = [figure.add_subplot(grid[index]) for index in range(count)]
        self.progress = figure.add_axes((0.785, 0.3, 0.2, 0.45))  # left, bottom, width, height
        plan = race.arms[0].plan
        figure.suptitle(escape_tex(f"{plan.task[-_TASK_NAME_LENGTH:]}, seed {plan.seed}"), size=16)
        self.caption = figure.text(0.39, 0.105, "", horizontalalignment="center", size=11)

    def draw(self) -> None:
        """Redraw every panel from the searches as they now stand."""
        results = [search.result() for search in self.race.searches]
        behaviors_by_arm = equal_samples([result.behaviors for result in results])
        were_marked = [
            self._draw_panel(index, result, behaviors_by_arm[index])
            for index, result in enumerate(results)
        ]
        share_limits(self.panels)

        noun = "objective" if results[0].bare else "behaviour"
        shown = pluralize(len(behaviors_by_arm[0]), noun)
        caption = f"Each picture shows {shown}, evenly spread over its run."
        if any(were_marked):
            caption += " The newest generation is orange."
        self.caption.set_text(caption)
        self._draw_progress(results)

    def _draw_panel(self, index: int, result: Result, behaviors: np.ndarray) -> bool:
        """Draw one search's behaviours and its status. Return whether the newest were marked."""
        arm = self.race.arms[index]
        axes = self.panels[index]
        axes.clear()
        arm.task.draw_recorded(axes, behaviors, result.bare)
        has_panel_to_left = index % self.columns > 0
        if has_panel_to_left:
            axes.set_ylabel("")
        has_panel_below = index + self.columns < len(self.panels)
        if has_panel_below:
            axes.set_xlabel("")
        font_size = 14 if len(self.panels) < 3 else 10
        title = f"{arm.name[-_ARM_NAME_LENGTH:]}\n{_format_status(result, arm)}"
        axes.set_title(escape_tex(title), size=font_size, color=arm.color, weight="bold")
        return _mark_newest(axes, len(behaviors), _newest_share(self.race.searches[index], result))

    def _draw_progress(self, results: list[Result]) -> None:
        """Draw each search's best objective against evaluations. A star marks a solution."""
        axes = self.progress
        axes.clear()
        for arm, result in zip(self.race.arms, results):
            x = get_column(result.history, "evaluations")
            y = get_column(result.history, "objective")
            marker = {"marker": "*", "markersize": 16} if result.solved else {"marker": "o"}
            axes.step(x, y, where="post", color=arm.color, linewidth=2, markevery=[-1], **marker)
        first = min(result.history[0]["evaluations"] for result in results)
        most_used = max(result.used for result in results)
        last = max(12 * first, most_used)  # even at the start, show more than one power of ten
        axes.set(xlabel="evaluations (log scale)", xscale="log", xlim=(0.8 * first, 1.4 * last))
        axes.set_title(escape_tex(f"Best {self.race.arms[0].task.objective_name} so far"))
        axes.xaxis.set_minor_formatter("")
        axes.xaxis.set_major_formatter("{x:,.0f}")  # matplotlib fills in x: 10000 shows as 10,000
        axes.ticklabel_format(axis="y", useOffset=False)
        axes.margins(y=0.08)
        axes.grid(alpha=0.25)


def _format_status(result: Result, arm: Arm) -> str:
    """Return two lines: how far the search has come, and what it has found."""
    has_ended = result.used == arm.plan.evaluations or result.note  # a note says why it ended early
    outcome = f"best {format_number(result.objective)}"
    if result.solved:
        outcome = f"solved at evaluation {result.evaluations:,}"
    elif arm.task.has_goal and has_ended:
        outcome = f"not solved, {outcome}"
    return f"generation {result.generations:,}, {pluralize(result.used, 'evaluation')}\n{outcome}"


def _newest_share(search: Search, result: Result) -> float:
    """Return the share of the search's recorded behaviours that its newest generation gave."""
    # The record holds an array of behaviours for each generation. When it grows too large, it is
    # thinned into a single array, and then only the last row is known to be new.
    batches = search.record.behaviors
    just_thinned = len(batches) == 1 and result.generations != 1
    newest_count = 1 if just_thinned else len(batches[-1])
    return newest_count / len(result.behaviors)


def _mark_newest(axes: Axes, behavior_count: int, share: float) -> bool:
    """Colour the last `share` of the behaviours' dots, and return whether such dots were found."""
    # The task drew this panel. Look for its dots: a line with no stroke and a point per behaviour.
    for line in axes.lines:
        is_dots = line.get_linestyle() == "None"
        if is_dots and np.size(line.get_xdata()) == behavior_count:
            newest_count = max(1, round(behavior_count * share))
            points = np.asarray(line.get_xydata())  # a row of (x, y) for each dot
            x, y = points[-newest_count:].T
            line.set_markersize(max(line.get_markersize(), 3))  # to be seen from the back of a room
            axes.plot(
                x,
                y,
                "o",
                color=_NEWEST_COLOR,
                markersize=5,
                markeredgecolor="#333333",
                markeredgewidth=0.3,
                zorder=2.5,
            )
            return True
    return False
