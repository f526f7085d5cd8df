"""Drawing a run: its progress, behaviours, champion, history and repertoire."""

from __future__ import annotations

import textwrap
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.sequences import get_column
from neat_novelty.base.text import format_number
from neat_novelty.plots import PALETTE, escape_tex, new_figure, panel_grid, save_figure
from neat_novelty.result import Result
from neat_novelty.runner.csv_rows import behavior_names, history_rows
from neat_novelty.scoring.choice import find_method
from neat_novelty.scoring.repertoire import Grid, Repertoire, choose_gallery
from neat_novelty.task import BaseTask

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.cm import ScalarMappable
    from matplotlib.figure import Figure

RUN_SIZE = (13, 4.4)  # inches
_MOST_NUMBERS_SHOWN = 3  # a picture of a repertoire shows this many of a behaviour's numbers
_GALLERY_SIZE = 8  # a gallery shows this many of the repertoire's members


def draw_run(task: BaseTask, result: Result, folder: Path) -> list[Path]:
    """Save run.png, history.png and the task's pictures, and return their paths."""
    return [
        save_figure(run_figure(task, result), folder / "run.png"),
        save_figure(history_figure(task, result), folder / "history.png"),
        *task.draw(result, folder),
    ]


def _format_title(result: Result, arm: str = "") -> str:
    return escape_tex(f"{result.task}, {arm or result.method}, seed {result.seed}")


def run_figure(
    task: BaseTask,
    result: Result,
    champion_title: str = "The champion",
    figure: Figure | None = None,
) -> Figure:
    """Draw the run's progress, behaviours and champion side by side, on this or a new figure."""
    figure = figure or new_figure(*RUN_SIZE, dpi=100)
    progress, behaviors, champion = figure.subplots(1, 3, width_ratios=(3, 4, 4))
    figure.suptitle(_format_title(result))
    evaluations = get_column(result.history, "evaluations")
    objectives = get_column(result.history, "objective")
    color = find_method(task, result.method).color
    # markevery=[-1] puts a dot on the last point only.
    progress.step(evaluations, objectives, "-o", where="post", color=color, markevery=[-1])
    progress.set(xlabel="evaluations", ylabel=escape_tex(task.objective_name), xlim=(0, None))
    progress.set_title("The provisional champion" if result.noisy else "The champion so far")
    progress.locator_params(axis="x", nbins=4)
    task.draw_recorded(behaviors, result.behaviors, result.bare)
    task.draw_champion(champion, result.champion)
    champion.set_title(champion_title)
    return figure


def history_figure(task: BaseTask, result: Result) -> Figure:
    """Return a figure of the run's history, with a panel for each quantity that changed."""
    rows = history_rows(result)
    panel_curves = {}
    for quantity, labels in _history_columns(task, result).items():
        curves = {}  # each label's x and y values
        distinct_values = set()
        for column, label in labels.items():
            filled_rows = [row for row in rows if row.get(column, "") != ""]
            if filled_rows:
                values = get_column(filled_rows, column)
                curves[label] = (get_column(filled_rows, "evaluations"), values)
                distinct_values.update(values)
        # The objective always gets a panel. Any other quantity gets one only if it changed.
        if quantity == task.objective_name or len(distinct_values) > 1:
            panel_curves[quantity] = curves

    height = 0.8 + 1.7 * len(panel_curves)  # inches
    figure = new_figure(width=7.5, height=height, dpi=100)
    figure.set_layout_engine("none")  # automatic layout would take longer than a short search
    # Margins are shares of the figure. These leave 0.45 inches above the panels, and 0.55 below.
    margins = {
        "left": 0.16,
        "right": 0.78,
        "top": 1 - 0.45 / height,
        "bottom": 0.55 / height,
        "hspace": 0.15,
    }
    # squeeze=False gives a table of panels, even if it has only one row or column.
    panels = figure.subplots(len(panel_curves), sharex=True, squeeze=False, gridspec_kw=margins)
    for axes, (quantity, curves) in zip(panels.flat, panel_curves.items()):
        for label, color in zip(curves, PALETTE):
            x, y = curves[label]
            axes.plot(x, y, "-o", markevery=[-1], markersize=4, color=color, label=label)
        axes.set_ylabel(escape_tex(quantity))
        axes.locator_params(axis="y", nbins=4)
        if any(curves.keys()):  # some curve has a label
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    panels.flat[0].set_title(_format_title(result))
    panels.flat[-1].set(xlabel="evaluations", xlim=(0, None))
    return figure


def _history_columns(task: BaseTask, result: Result) -> dict[str, dict[str, str]]:
    """Return each quantity's columns in history.csv, with the label for each in the legend."""
    size_labels = {}
    for name in result.size:
        size_labels[name] = name
        size_labels[f"mean_{name}"] = name
    return {
        task.objective_name: {"best_objective": "the champion", "mean_objective": "mean"},
        "novelty": {"best_novelty": "best", "mean_novelty": "mean"},
        "archive size": {"archive_size": ""},
        "coverage": {"coverage": ""},
        "QD-score": {"qd_score": ""} if "qd_score" in result.figures else {},
        "members' mean": {"mean_member": ""} if "mean_member" in result.figures else {},
        "mean size": size_labels,
    }


class RunDisplay:
    """A RunDisplay draws a `Result`. Drawing needs the task, and a Result does not hold it."""

    def __init__(self, task: BaseTask) -> None:
        self.task = task

    def plot(self, result: Result, out: str | Path | None) -> Figure:
        """Show the run's figure, or save it in `out`."""
        from neat_novelty.plots.window import show_or_save

        return show_or_save(
            lambda figure: run_figure(self.task, result, figure=figure), RUN_SIZE, out, "run"
        )

    def html(self, result: Result) -> str:
        """Return HTML for a table of the run's record, above its picture."""
        from neat_novelty.plots import html

        record = result.record()
        cells = [_format_cell(name, value) for name, value in record.items()]
        png = html.png(run_figure(self.task, result))
        picture = html.image(png, "The run's progress, behaviours and champion")
        return html.table([list(record), cells]) + picture


def _format_cell(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float) and name != "seed":
        return format_number(value)
    return str(value)


def draw_repertoire(task: BaseTask, result: Result, repertoire: Repertoire, path: Path) -> Path:
    """Save a map of the repertoire's behaviours, coloured by objective.

    If a behaviour has more than two numbers, the three that vary most are shown, a pair to a panel.
    """
    from matplotlib.patheffects import withStroke

    from neat_novelty.plots.behaviors import PLANE, is_wide, project_to_plane

    members = result.repertoire[::-1]  # the best is drawn last, and so in front
    behaviors = np.array([elite.behavior for elite in members])
    objectives = np.array([elite.objective for elite in members])
    names = behavior_names(task, behaviors.shape[1])
    if is_wide(behaviors) and not isinstance(repertoire, Grid):
        behaviors = project_to_plane(behaviors)
        names = list(PLANE)
    by_spread = np.argsort(-behaviors.std(axis=0), kind="stable")
    widest = sorted(by_spread[:_MOST_NUMBERS_SHOWN])
    # Each panel plots a pair of columns (x, y). A behaviour of one number has no y column.
    pairs = list(combinations(widest, 2)) or [(0, None)]
    if isinstance(repertoire, Grid):  # move each member to the middle of its cell
        low, high = repertoire.bounds.T
        middles = repertoire.cells_of(behaviors) + 0.5  # counted in cells
        behaviors = low + middles * (high - low) / repertoire.cells

    height = 5.2 if len(names) > 1 else 3.2  # inches
    figure = new_figure(width=1.6 + 4.8 * len(pairs), height=height, dpi=100)
    # squeeze=False gives a table of panels, even if it has only one row or column.
    panels = figure.subplots(1, len(pairs), squeeze=False)[0]
    # Label the gallery's members with their numbers, except for the best, which gets a star.
    numbered = choose_gallery(result.repertoire, _GALLERY_SIZE)[1:]
    halo = [withStroke(linewidth=2.5, foreground="white")]
    for axes, (x, y) in zip(panels, pairs):
        image = _draw_members(axes, repertoire, behaviors, objectives, x, y)
        if y is not None:
            for index in numbered:
                behavior = behaviors[-1 - index]  # `behaviors` is reversed, so count from its end
                axes.text(
                    behavior[x],
                    behavior[y],
                    str(index + 1),
                    horizontalalignment="center",
                    verticalalignment="center",
                    size=8,
                    path_effects=halo,
                )
        y_name = task.objective_name if y is None else names[y]
        axes.set(xlabel=escape_tex(names[x]), ylabel=escape_tex(y_name))
    figure.colorbar(image, ax=panels, label=escape_tex(task.objective_name))
    title = f"The repertoire: {len(members):,} members"
    if "coverage" in result.figures:
        title += f", {result.figures['coverage']:.0%} of the cells"
    figure.suptitle(f"{title}\nThe star is the best, and the numbers are those of the gallery.")
    return save_figure(figure, path)


def _draw_members(
    axes: Axes,
    repertoire: Repertoire,
    behaviors: np.ndarray,
    objectives: np.ndarray,
    x: int,
    y: int | None,
) -> ScalarMappable:
    """Plot columns x and y of the behaviours, and return the colour scale for a colour bar.

    The last row is the best, and gets a star. If y is None, the vertical axis shows the objective.
    """
    heights = objectives if y is None else behaviors[:, y]
    scale = {"vmin": objectives.min(), "vmax": objectives.max()}
    image: ScalarMappable
    if isinstance(repertoire, Grid) and y is not None:
        # Several cells may lie behind one square, which shows the best objective among them.
        cells = repertoire.cells_of(behaviors)
        squares = np.full((repertoire.cells[y], repertoire.cells[x]), np.nan)
        # For each member, set its square to max(square, objective). `fmax` ignores the NaNs.
        np.fmax.at(squares, (cells[:, y], cells[:, x]), objectives)
        extent = (*repertoire.bounds[x], *repertoire.bounds[y])
        image = axes.imshow(squares, origin="lower", extent=extent, aspect="auto", **scale)
    else:
        image = axes.scatter(behaviors[:, x], heights, c=objectives, marker="s", **scale)
    axes.plot(
        behaviors[-1, x],
        heights[-1],
        "*",
        color="white",
        markeredgecolor="black",
        markersize=14,
        clip_on=False,
    )
    return image


def gallery_figure(task: BaseTask, result: Result, arm: str = "") -> Figure:
    """Return a figure of good and varied members, each drawn as the task draws a champion."""
    indices = choose_gallery(result.repertoire, _GALLERY_SIZE)
    figure, panels = panel_grid(len(indices), _GALLERY_SIZE // 2, width=3.6, height=3.6)
    for axes, index in zip(panels, indices):
        elite = result.repertoire[index]
        task.draw_champion(axes, elite.individual)
        title = f"member {index + 1}: {task.objective_name} {format_number(elite.objective)}"
        if len(elite.behavior) <= _MOST_NUMBERS_SHOWN:  # a short behaviour fits in the title
            names = behavior_names(task, len(elite.behavior))
            parts = [
                f"{name} {format_number(value, digits=3)}"
                for name, value in zip(names, elite.behavior)
            ]
            title += "\n" + ", ".join(parts)
        axes.set_title(escape_tex(title), fontsize=10, wrap=True)
    title = f"Some of the better members, unlike each other: {_format_title(result, arm)}"
    line_length = int(10 * figure.get_figwidth())  # about ten characters fit in an inch
    figure.suptitle(textwrap.fill(title, line_length))
    return figure
