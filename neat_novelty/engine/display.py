"""How a result shows itself. A result lies below its task, so the engine hands it this."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from neat_novelty.base.text import number
from neat_novelty.engine.figures import RUN_SIZE, fill_run
from neat_novelty.plots import new_figure
from neat_novelty.result import Result
from neat_novelty.task import BaseTask

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class RunDisplay:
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
