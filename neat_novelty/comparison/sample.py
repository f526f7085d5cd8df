"""The finished runs of one arm of a comparison, and what can be counted without SciPy."""

from dataclasses import dataclass

import numpy as np

from neat_novelty.engine.plan import Plan
from neat_novelty.result import Result
from neat_novelty.scoring.choice import find_method
from neat_novelty.task import BaseTask


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    variant: str  # or ""
    task: BaseTask  # with this arm's settings
    plan: Plan  # of its first run
    runs: list[Result]  # in the order of their seeds; in a study, level by level

    @property
    def method(self) -> str:
        return self.plan.method

    @property
    def color(self) -> str:
        return find_method(self.task, self.method).color

    @property
    def encoding(self) -> str:
        return self.plan.encoding

    @property
    def solved(self) -> list[Result]:
        return [run for run in self.runs if run.solved]

    @property
    def solved_at_once(self) -> int:
        """How many runs were solved in the first generation."""
        return sum(run.solved_in == 1 for run in self.runs)

    @property
    def waits(self) -> np.ndarray:
        """Evaluations to a solution, infinite for a run that found none."""
        return np.array([run.evaluations if run.solved else np.inf for run in self.runs])

    @property
    def objectives(self) -> np.ndarray:
        return np.array([run.objective for run in self.runs])

    def figures(self, name: str) -> np.ndarray:
        """One of the further figures, from each run that has it."""
        return np.array([run.figures[name] for run in self.runs if name in run.figures])

    @property
    def size_name(self) -> str:
        """The main count of an individual's size, such as "connections"."""
        return list(self.runs[0].size)[-1]

    def sizes(self, solved_only: bool, name: str = "") -> np.ndarray:
        """Return one count of each champion's size, which by default is the main one."""
        name = name or self.size_name
        runs = self.solved if solved_only else self.runs
        return np.array([run.size[name] for run in runs if name in run.size])
