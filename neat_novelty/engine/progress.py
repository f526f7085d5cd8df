"""Progress, shown only on a terminal or in a notebook."""

import sys
from importlib.util import find_spec
from typing import Any

from neat_novelty.base.notebook import in_notebook
from neat_novelty.result import Result


class Progress:
    """A bar over the runs' budgets. Without tqdm, a line for each finished run."""

    def __init__(self, budgets: list[int], finished: int) -> None:
        self.budgets, self.used = budgets, [0] * len(budgets)
        self.finished, self.runs = finished, finished + len(budgets)
        # A notebook colours standard error as it does a warning.
        self.file = sys.stdout if in_notebook() else sys.stderr
        self.shown = in_notebook() or self.file.isatty()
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

    def start(self, run: int, used: int) -> None:
        """A resumed run's earlier work must not count toward the speed."""
        earlier, self.used[run] = used - self.used[run], used
        if self.bar is not None:
            self.bar.initial += earlier
            self.bar.n += earlier
            self.bar.refresh()

    def update(self, run: int, used: int, objective: float) -> None:
        if self.bar is not None:
            if len(self.budgets) == 1:
                self.bar.set_postfix_str(f"{used:,} evaluations, best {objective:.6g}", False)
            self.bar.update(used - self.used[run])
        self.used[run] = used

    def finish(self, run: int, result: Result) -> None:
        self.finished += 1
        count = f"{self.finished} of {self.runs} runs"
        if self.bar is not None and self.runs > 1:
            self.bar.set_postfix_str(count, False)
        elif self.shown and len(self.budgets) > 1:
            end = "solved" if result.solved else "unsolved"
            print(f"{count}: {result.method}, seed {result.seed}, {end}", file=self.file)
        self.update(run, result.used, result.objective)
        if self.bar is not None:  # what a solved run leaves of its budget is done too
            self.bar.update(self.budgets[run] - result.used)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
