"""Progress on standard error, and only on a terminal."""

import sys
from importlib.util import find_spec
from typing import Any

from neat_novelty.result import Result


class Progress:
    """A bar over the runs' budgets. Without tqdm, a line for each finished run."""

    def __init__(self, budgets: list[int], finished: int) -> None:
        self.budgets, self.used = budgets, [0] * len(budgets)
        self.finished, self.runs = finished, finished + len(budgets)
        self.shown = sys.stderr.isatty()
        self.bar: Any = None
        if self.shown and find_spec("tqdm"):
            from tqdm import tqdm

            self.bar = tqdm(
                total=sum(budgets),
                leave=False,
                smoothing=0,
                bar_format="{percentage:3.0f}%|{bar}| {elapsed}, {remaining} left{postfix}",
            )

    def start(self, run: int, used: int) -> None:
        """A resumed run's earlier work must not count toward the speed."""
        self.used[run] = used
        if self.bar is not None:
            self.bar.initial += used
            self.bar.n += used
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
        if self.bar is not None:
            self.bar.set_postfix_str(count, False)
        elif self.shown and len(self.budgets) > 1:
            end = "solved" if result.solved else "unsolved"
            print(f"{count}: {result.method}, seed {result.seed}, {end}", file=sys.stderr)
        self.update(run, self.budgets[run], result.objective)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
