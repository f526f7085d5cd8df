"""The observers of a search: progress, `on_generation`, and those that act every few seconds."""

import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from neat_novelty.base.shell import in_notebook
from neat_novelty.result import Result
from neat_novelty.runner.loop.search import Observer, Search

SLICE = 3.0  # seconds, after which the end of a generation brings a checkpoint


class OnGeneration(Observer):
    def __init__(self, function: Callable[[Result], object]) -> None:
        self.function = function

    def after_generation(self, search: Search) -> None:
        if search.record.champion and self.function(search.result()) and not search.done:
            search.finish_early()


class Slices(Observer):
    """This divides a search into slices of a few seconds, and pauses it after one."""

    def before_run(self, search: Search) -> None:
        self._slice_ends = time.monotonic() + SLICE

    def after_generation(self, search: Search) -> None:
        if time.monotonic() > self._slice_ends:
            self.end_slice(search)
            self.before_run(search)

    def end_slice(self, search: Search) -> None:
        search.stopped = True


class Progress(Observer):
    """A bar over the runs' budgets, only on a terminal or in a notebook.

    Without tqdm, it is a line for each finished run.
    """

    def __init__(self, budgets: list[int], finished: int = 0) -> None:
        self.finished, self.runs = finished, finished + len(budgets)
        self._counted: dict[Search, int] = {}  # evaluations that the bar shows
        # A notebook colours standard error as it does a warning.
        self.file = sys.stdout if in_notebook() else sys.stderr
        self.shown = in_notebook() or (self.file and self.file.isatty())
        self.bar: Any = None
        if self.shown and find_spec("tqdm"):
            from tqdm import tqdm

            self.bar = tqdm(
                total=sum(budgets),
                file=self.file,
                leave=in_notebook(),  # a cell would keep the blank line
                ncols=80 if in_notebook() else None,
                smoothing=0,
                bar_format="{percentage:3.0f}%|{bar}| {elapsed}, {remaining} left{postfix}",
            )

    def before_run(self, search: Search) -> None:
        self._counted[search] = search.record.used
        if self.bar is not None:  # a resumed run's earlier work must not count toward the speed
            self.bar.initial += search.record.used
            self.bar.n += search.record.used

    def after_generation(self, search: Search) -> None:
        record = search.record
        self.finished += search.done
        status = f"{self.finished} of {self.runs} runs"
        if self.bar is not None:
            if self.runs == 1 and record.champion:
                status = f"{record.used:,} evaluations, best {record.champion.objective:.6g}"
            self.bar.set_postfix_str(status, False)
            # What a solved run leaves of its budget is done too.
            reached = search.plan.evaluations if search.done else record.used
            self.bar.update(reached - self._counted[search])
            self._counted[search] = reached
        elif self.shown and search.done and self.runs > 1:
            end = "solved" if record.solved_at else "unsolved"
            print(f"{status}: {search.plan.method}, seed {search.plan.seed}, {end}", file=self.file)

    def after_run(self, search: Search) -> None:
        del self._counted[search]

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
