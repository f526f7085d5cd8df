"""The scaling study: each method on the same grid mazes, at growing lengths."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import binomtest

from neat_novelty.errors import InputError, unknown
from neat_novelty.files import read_json, reading, write_json
from neat_novelty.plan import Plan, methods_of, plan_from_data
from neat_novelty.searching import Job, run_many
from neat_novelty.settings import Rule
from neat_novelty.stats import holm
from neat_novelty.tables import Table, number
from neat_novelty.task import Task

VERSION = 1
STUDY = "scaling.json"
MAZES = Rule(int, 1, 1_000)
_BATCH = 200  # runs whose full results are held at once

Row = dict[str, Any]  # a run's `Result.record`, with its maze's length and number


@dataclass(frozen=True)
class Study:
    """At each length, mazes `plan.seed`, `plan.seed + 1`, ... A maze's number is its seed."""

    task: Task
    plan: Plan
    methods: list[str]
    lengths: list[int]
    mazes: int  # at each length

    @classmethod
    def checked(
        cls, task: Task, plan: Plan, methods: list[str], lengths: list[Any], mazes: Any
    ) -> "Study":
        if not (methods and lengths):
            raise InputError("a scaling study needs at least one method and one length")
        for method in methods:
            if method not in methods_of(task):
                raise unknown("method", method, methods_of(task))
        lengths = sorted({task.rules["length"].parse("each length", text) for text in lengths})
        mazes = MAZES.parse("mazes", mazes)
        task.rules["maze"].parse("the last seed", plan.seed + mazes - 1)
        return cls(task, plan, list(dict.fromkeys(methods)), lengths, mazes)

    def save(self, folder: Path) -> None:
        design = {"methods": self.methods, "lengths": self.lengths, "mazes": self.mazes}
        write_json(folder / STUDY, "scaling", VERSION, design | {"plan": asdict(self.plan)})

    @classmethod
    def load(cls, folder: Path) -> "Study":
        data = read_json(folder / STUDY, "scaling", VERSION)
        with reading(folder / STUDY):
            task, plan = plan_from_data(data["plan"], str(folder / STUDY), None)
            return cls.checked(task, plan, data["methods"], data["lengths"], data["mazes"])

    def _jobs(self, folder: Path) -> Iterator[Job]:
        for length in self.lengths:
            for seed in range(self.plan.seed, self.plan.seed + self.mazes):
                task = self.task.with_settings({"length": length, "maze": seed})
                for method in self.methods:
                    plan = replace(self.plan, method=method, seed=seed, settings={**task.settings})
                    yield Job(task, plan, folder / f"length-{length}" / f"{method}-{seed}")

    def run(self, folder: Path, workers: int = 1, cluster: str | None = None) -> list[Row]:
        """Finish whichever runs the folder lacks. The rows go by length, maze, then method."""
        jobs, rows = list(self._jobs(folder)), []
        for start in range(0, len(jobs), _BATCH):
            batch = jobs[start : start + _BATCH]
            for job, result in zip(batch, run_many(batch, workers, cluster)):
                maze = {name: job.plan.settings[name] for name in ("length", "maze")}
                rows.append(maze | result.record())
        return rows

    def column(self, rows: list[Row], name: str) -> np.ndarray:
        """`values[length, maze, method]` of one figure."""
        return np.array([row[name] for row in rows]).reshape(len(self.lengths), self.mazes, -1)

    def table(self, rows: list[Row]) -> Table:
        solved, nodes = self.column(rows, "solved"), self.column(rows, "nodes")
        table = [["mazes solved", *self.methods]]
        for length, counts in zip(self.lengths, solved.sum(axis=1)):
            table.append([f"length {length}", *(f"{n} of {self.mazes}" for n in counts)])
        total = len(self.lengths) * self.mazes
        table.append(["all lengths", *(f"{n} of {total}" for n in solved.sum(axis=(0, 1)))])
        # Harder mazes take larger programs, so sizes are compared on the same mazes.
        common = nodes[solved.all(axis=2)]
        if len(common):
            label = f"median nodes, on the {len(common)} that all solved"
            table.append([label, *map(number, np.median(common, axis=0))])
        return table

    def tests(self, rows: list[Row]) -> Table:
        """McNemar's exact test, on the mazes that only one of two methods solved."""
        solved = self.column(rows, "solved").reshape(-1, len(self.methods)).T
        pairs, p_values = [], []
        for (first, a), (second, b) in combinations(zip(self.methods, solved), 2):
            wins, losses = int((a & ~b).sum()), int((b & ~a).sum())
            pairs.append([f"{first} vs {second}", str(wins), str(losses)])
            p_values.append(binomtest(wins, wins + losses).pvalue if wins + losses else 1.0)
        cells = ["<0.001" if p < 0.001 else f"{p:.3f}" for p in holm(p_values)]
        heading = ["mazes solved by", "only the first", "only the second", "p (McNemar, Holm)"]
        return [heading, *([*pair, cell] for pair, cell in zip(pairs, cells))]
