"""A run's pictures: its progress, behaviours, champion, history and repertoire."""

from __future__ import annotations

import textwrap
from itertools import combinations, islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.text import number
from neat_novelty.plots import PALETTE, new_figure, panel_grid, plain, save_figure
from neat_novelty.result import Result
from neat_novelty.runner.exports import behavior_names, history_rows
from neat_novelty.scoring.choice import find_method
from neat_novelty.scoring.repertoire import Grid, Repertoire, gallery
from neat_novelty.task import BaseTask

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RUN_SIZE = (13, 4.4)  # inches
_CHAMPION = "The champion"
_MOST_PANELS = 3  # of a repertoire
_GALLERY = 8
_LEGEND = "The star is the best, and the numbers are those of the gallery."


def draw_run(task: BaseTask, result: Result, folder: Path) -> list[Path]:
    """run.png, history.png, and the task's own pictures."""
    figures = {"run.png": run_figure(task, result), "history.png": history_figure(task, result)}
    saved = [save_figure(figure, folder / name) for name, figure in figures.items()]
    return [*saved, *task.draw(result, folder)]


def _title(result: Result, arm: str = "") -> str:
    return plain(f"{result.task}, {arm or result.method}, seed {result.seed}")


def run_figure(task: BaseTask, result: Result, who: str = _CHAMPION) -> Figure:
    return fill_run(new_figure(*RUN_SIZE, dpi=100), task, result, who)


def fill_run(figure: Figure, task: BaseTask, result: Result, who: str = _CHAMPION) -> Figure:
    """Progress, behaviours and the champion, or `who` stands in its place."""
    progress, behaviors, champion = figure.subplots(1, 3, width_ratios=(3, 4, 4))
    figure.suptitle(_title(result))
    evaluations = [entry["evaluations"] for entry in result.history]
    objectives = [entry["objective"] for entry in result.history]
    color = find_method(task, result.method).color
    progress.step(evaluations, objectives, "-o", where="post", color=color, markevery=[-1])
    progress.set(xlabel="evaluations", ylabel=plain(task.objective_name), xlim=(0, None))
    progress.set_title("The provisional champion" if result.noisy else "The champion so far")
    progress.locator_params(axis="x", nbins=4)
    task.draw_recorded(behaviors, result.behaviors, result.bare)
    task.draw_champion(champion, result.champion)
    champion.set_title(who)
    return figure


def history_figure(task: BaseTask, result: Result) -> Figure:
    """history.csv: a panel for each kind of figure that the run has."""
    rows = history_rows(result)
    kinds = {
        task.objective_name: {"best_objective": "the champion", "mean_objective": "mean"},
        "novelty": {"best_novelty": "best", "mean_novelty": "mean"},
        "archive size": {"archive_size": ""},
        "coverage": {"coverage": ""},
        "QD-score": {"qd_score": ""} if "qd_score" in result.figures else {},
        "members' mean": {"mean_member": ""} if "mean_member" in result.figures else {},
        "mean size": {key: name for name in result.size for key in (name, f"mean_{name}")},
    }
    curves = {
        kind: {
            label: points
            for column, label in columns.items()
            if (points := [(r["evaluations"], r[column]) for r in rows if r.get(column, "") != ""])
        }
        for kind, columns in kinds.items()
    }
    curves = {
        kind: lines
        for kind, lines in curves.items()
        if kind == task.objective_name or len({y for line in lines.values() for _, y in line}) > 1
    }
    figure = new_figure(7.5, 0.8 + 1.7 * len(curves), dpi=100)
    figure.set_layout_engine("none")  # laying it out would take longer than a short search
    top, bottom = 1 - 0.45 / figure.get_figheight(), 0.55 / figure.get_figheight()
    margins = {"left": 0.16, "right": 0.78, "top": top, "bottom": bottom, "hspace": 0.15}
    panels = figure.subplots(len(curves), sharex=True, squeeze=False, gridspec_kw=margins)[:, 0]
    for axes, (kind, lines) in zip(panels, curves.items()):
        for (label, points), color in zip(lines.items(), PALETTE):
            axes.plot(*zip(*points), "-o", markevery=[-1], markersize=4, color=color, label=label)
        axes.set_ylabel(plain(kind))
        axes.locator_params(axis="y", nbins=4)
        if any(lines):
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    panels[0].set_title(_title(result))
    panels[-1].set(xlabel="evaluations", xlim=(0, None))
    return figure


class RunDisplay:
    """How a result shows itself. A result lies below its task, so it is handed this."""

    def __init__(self, task: BaseTask) -> None:
        self.task = task

    def plot(self, result: Result, out: str | Path | None) -> Figure:
        from neat_novelty.plots.window import show_or_save

        return show_or_save(lambda f: fill_run(f, self.task, result), RUN_SIZE, out, "run")

    def html(self, result: Result) -> str:
        """The run's record as a table, over its picture."""
        from neat_novelty.plots import html

        record = result.record()
        fill_run(figure := new_figure(*RUN_SIZE, dpi=100), self.task, result)
        picture = html.image(html.png(figure), "The run's progress, behaviours and champion")
        return html.table([list(record), list(map(_cell, record.items()))]) + picture


def _cell(item: tuple[str, object]) -> str:
    name, value = item
    if isinstance(value, bool):
        return "yes" if value else "no"
    return number(value) if isinstance(value, int | float) and name != "seed" else str(value)


def draw_repertoire(task: BaseTask, result: Result, kind: Repertoire, path: Path) -> Path:
    """With more than two numbers, a panel for each of the first pairs, with the best in front."""
    from matplotlib.patheffects import withStroke

    from neat_novelty.plots.behaviors import PLANE, is_wide, projected

    members = result.repertoire[::-1]
    behaviors = np.array([elite.behavior for elite in members])
    objectives = np.array([elite.objective for elite in members])
    names = behavior_names(task, behaviors.shape[1])
    if is_wide(behaviors) and not isinstance(kind, Grid):
        behaviors, names = projected(behaviors), list(PLANE)
    widest = np.sort(np.argsort(-behaviors.std(axis=0), kind="stable")[:_MOST_PANELS])
    pairs = list(islice(combinations(widest, 2), _MOST_PANELS)) or [(0, None)]
    figure = new_figure(1.6 + 4.8 * len(pairs), 5.2 if len(names) > 1 else 3.2, dpi=100)
    panels = figure.subplots(1, len(pairs), squeeze=False)[0]
    halo = [withStroke(linewidth=2.5, foreground="white")]
    if isinstance(kind, Grid):  # a member is marked in the middle of its cell
        low, high = kind.bounds.T
        behaviors = low + (kind.cells_of(behaviors) + 0.5) * (high - low) / kind.cells
    scale = {"vmin": objectives.min(), "vmax": objectives.max()}
    numbered = gallery(result.repertoire, _GALLERY)[1:]  # the first has the star
    for axes, (x, y) in zip(panels, pairs):
        if isinstance(kind, Grid) and y is not None:
            cells, heat = kind.cells_of(behaviors), np.full(kind.cells[[y, x]], np.nan)
            np.fmax.at(heat, (cells[:, y], cells[:, x]), objectives)
            extent = (*kind.bounds[x], *kind.bounds[y])
            image = axes.imshow(heat, origin="lower", extent=extent, aspect="auto", **scale)
        else:
            heights = objectives if y is None else behaviors[:, y]
            image = axes.scatter(behaviors[:, x], heights, c=objectives, marker="s", **scale)
        best = behaviors[-1, x], objectives[-1] if y is None else behaviors[-1, y]
        axes.plot(*best, "*", color="white", markeredgecolor="black", markersize=14, clip_on=False)
        for place in numbered if y is not None else ():
            spot = behaviors[-1 - place, x], behaviors[-1 - place, y]
            axes.text(*spot, str(place + 1), ha="center", va="center", size=8, path_effects=halo)
        up = task.objective_name if y is None else names[y]
        axes.set(xlabel=plain(names[x]), ylabel=plain(up))
    figure.colorbar(image, ax=panels, label=plain(task.objective_name))
    coverage = result.figures.get("coverage")
    share = "" if coverage is None else f", {coverage:.0%} of the cells"
    figure.suptitle(f"The repertoire: {len(members):,} members{share}\n{_LEGEND}")
    return save_figure(figure, path)


def gallery_figure(task: BaseTask, result: Result, arm: str = "") -> Figure:
    """Unlike good members, each as the task draws a champion."""
    places = gallery(result.repertoire, _GALLERY)
    figure, panels = panel_grid(len(places), _GALLERY // 2, 3.6, 3.6)
    for axes, place in zip(panels, places):
        elite = result.repertoire[place]
        task.draw_champion(axes, elite.individual)
        title = f"member {place + 1}: {task.objective_name} {number(elite.objective)}"
        if len(elite.behavior) <= _MOST_PANELS:
            names = behavior_names(task, len(elite.behavior))
            title += "\n" + ", ".join(f"{n} {number(x, 3)}" for n, x in zip(names, elite.behavior))
        axes.set_title(plain(title), fontsize=10, wrap=True)
    title = f"Some of the better members, unlike each other: {_title(result, arm)}"
    figure.suptitle(textwrap.fill(title, int(10 * figure.get_figwidth())))
    return figure
