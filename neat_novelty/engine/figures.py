"""The pictures that every run gets."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from neat_novelty.engine.exports import history_rows
from neat_novelty.plots import PALETTE, new_figure, plain, save_figure
from neat_novelty.result import Result
from neat_novelty.scoring.choice import find_method
from neat_novelty.task import BaseTask

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RUN_SIZE = (13, 4.4)  # inches
_CHAMPION = "The champion"


def draw_run(task: BaseTask, result: Result, folder: Path) -> list[Path]:
    """run.png, history.png, and the task's own pictures."""
    figures = {"run.png": run_figure(task, result), "history.png": history_figure(task, result)}
    saved = [save_figure(figure, folder / name) for name, figure in figures.items()]
    return [*saved, *task.draw(result, folder)]


def _title(result: Result) -> str:
    return plain(f"{result.task}, {result.method}, seed {result.seed}")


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
    progress.set_title("The champion so far")
    progress.locator_params(axis="x", nbins=4)
    task.draw_behaviors(behaviors, result.behaviors)
    behaviors.set_title("Where the behaviours went")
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
    curves = {kind: lines for kind, lines in curves.items() if lines}
    figure = new_figure(7.5, 0.8 + 1.7 * len(curves), dpi=100)
    figure.set_layout_engine("none")  # laying it out would take longer than a short search
    top, bottom = 1 - 0.45 / figure.get_figheight(), 0.55 / figure.get_figheight()
    margins = {"left": 0.11, "right": 0.78, "top": top, "bottom": bottom, "hspace": 0.15}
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
