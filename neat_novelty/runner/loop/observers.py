"""The observers of a search: `on_generation`, the progress bar, and a timer."""

import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from neat_novelty.base.shell import in_notebook
from neat_novelty.result import Result
from neat_novelty.runner.loop.search import Observer, Search

SLICE_SECONDS = 3.0


class OnGeneration(Observer):
    """OnGeneration calls a user's function with each result, and stops if that returns true."""

    def __init__(self, callback: Callable[[Result], object]) -> None:
        self.callback = callback

    def after_generation(self, search: Search) -> None:
        if search.record.champion is None:
            return
        wants_to_stop = self.callback(search.result())
        if wants_to_stop and not search.done:
            search.finish_early()


class TimeSlices(Observer):
    """TimeSlices calls `end_slice` every few seconds, between two generations."""

    def before_run(self, search: Search) -> None:
        self._deadline = time.monotonic() + SLICE_SECONDS

    def after_generation(self, search: Search) -> None:
        if time.monotonic() > self._deadline:
            self.end_slice(search)
            self._deadline = time.monotonic() + SLICE_SECONDS

    def end_slice(self, search: Search) -> None:
        """Pause the search. A subclass may do something else."""
        search.stopped = True


class Progress(Observer):
    """Progress shows a bar over the runs' budgets, but only on a terminal or in a notebook.

    Without tqdm, it prints a line for each finished run.
    """

    def __init__(self, budgets: list[int], finished: int = 0) -> None:
        """Take the budget of each run that is still to do, and the number already finished."""
        self.finished = finished
        self.runs = finished + len(budgets)
        self._counted: dict[Search, int] = {}  # how many evaluations the bar shows for each search
        # A notebook shows standard error in a warning colour, so use standard output there.
        self.file = sys.stdout if in_notebook() else sys.stderr
        self.is_shown = in_notebook() or (self.file is not None and self.file.isatty())
        self.bar: Any = None
        if self.is_shown and find_spec("tqdm"):
            from tqdm import tqdm

            self.bar = tqdm(
                total=sum(budgets),
                file=self.file,
                leave=in_notebook(),  # in a notebook, erasing the bar would leave a blank line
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
        if search.done:
            self.finished += 1
        status = f"{self.finished} of {self.runs} runs"
        if self.bar is not None:
            if self.runs == 1 and record.champion:
                status = f"{record.used:,} evaluations, best {record.champion.objective:.6g}"
            self.bar.set_postfix_str(status, refresh=False)
            # A finished run counts as its whole budget, even if it was solved early.
            reached = search.plan.evaluations if search.done else record.used
            self.bar.update(reached - self._counted[search])
            self._counted[search] = reached
        elif self.is_shown and search.done and self.runs > 1:
            end = "solved" if record.solved_at else "unsolved"
            print(f"{status}: {search.plan.method}, seed {search.plan.seed}, {end}", file=self.file)

    def after_run(self, search: Search) -> None:
        del self._counted[search]

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
