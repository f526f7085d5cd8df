"""A comparison's design: which runs it is made of, and where each is kept."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from neat_novelty.base.files import Data
from neat_novelty.base.folders import check_inside
from neat_novelty.base.rules import SEED, Rule
from neat_novelty.comparison.arms import Arm
from neat_novelty.comparison.measures import BY, REPERTOIRE_FIGURES, measure_name, own_figures
from neat_novelty.comparison.repertoires import lacks_a_floor, share_a_floor, share_a_grid
from neat_novelty.errors import InputError, TaskError, suggest, unknown
from neat_novelty.result import Result
from neat_novelty.runner.storage.folder import Job
from neat_novelty.task import BaseTask

RUNS = Rule(int, 1, 10_000)


class CannotJudge(TaskError):
    """A finished run lacks the measure that is to decide, so further runs would be wasted."""


@dataclass(frozen=True)
class Design:
    """Each arm runs once for each level and seed. A plain comparison has one level, of nothing."""

    arms: list[Arm]
    runs: int  # seeds
    study: str = ""  # the name of the study that this is, if any
    levels: list[Data] = field(default_factory=lambda: [{}])  # settings of the task
    seeded: list[str] = field(default_factory=list)  # settings of the task that take a run's seed
    vary: dict[str, list[str]] = field(default_factory=dict)  # a sweep's values of each setting
    by: str = ""  # the measure that decides, if not the usual one
    old_floor: bool = False  # whether it is old enough to have a QD floor from its runs

    def __post_init__(self) -> None:
        object.__setattr__(self, "runs", RUNS.parse("runs", self.runs))
        last = SEED.parse("the last seed", self.arms[0].plan.seed + self.runs - 1)
        for level in self.levels:
            self.arms[0].task.with_settings(level | dict.fromkeys(self.seeded, last))
        if self.by:
            self._check_measure()

    def _check_measure(self) -> None:
        if not isinstance(self.by, str):
            raise InputError(f"by must be a measure's name, not {self.by!r:.60}")
        if self.by not in BY and not _has_measure(self.arms[0].task):
            raise unknown("measure", self.by, BY)
        if self.by in ("evaluations", "solved") and not self.arms[0].task.has_goal:
            raise InputError(f"the task has no goal, so cannot be judged by {self.by}.")
        if self.by in REPERTOIRE_FIGURES and not share_a_grid(self.arms):
            raise InputError(
                f"to be judged by {self.by}, the arms need one grid: give the behaviour bounds, as "
                "in Task(..., behavior={'x': (-10, 10)}), and the same cells in every arm."
            )
        if self.by == "qd_score" and not (share_a_floor(self.arms) or self.old_floor):
            raise InputError("to be judged by qd_score, every arm needs the same qd_floor.")

    def check_run(self, run: Result) -> None:
        """Raise CannotJudge if this finished run cannot be ranked by the measure that decides."""
        which = f"The run of {run.method} with seed {run.seed}"
        if self.by == "qd_score" and lacks_a_floor(run) and not self.old_floor:
            lowest = run.history[-1]["lowest_member"]
            raise CannotJudge(
                f"{which} has members as low as {lowest:.6g}, so QD-score needs a floor. Start "
                "again with qd_floor=N, or --set qd_floor=N, where N is the lowest objective "
                "worth counting."
            )
        own = own_figures(run)
        if self.by and self.by not in (*BY, *own):
            known = [*own, *BY]
            raise CannotJudge(
                f"{which} has no figure {self.by!r}.{suggest(self.by, known)} Start again with "
                f"one of these: {', '.join(known)}."
            )
        for name in own:
            if self.by in BY and measure_name(name) == self.by:
                raise CannotJudge(
                    f"The task's figure {name!r} cannot be told from the built-in measure "
                    f"{self.by}. Give it another name, and start again."
                )

    def jobs(self, folder: Path | None) -> Iterator[Job]:
        """Seed by seed, so that a fault in any arm shows early and the time left is fair."""
        first = self.arms[0].plan.seed
        for level in self.levels:
            for seed in range(first, first + self.runs):
                varied = level | dict.fromkeys(self.seeded, seed)
                for place, (name, _, task, plan) in enumerate(self.arms):
                    yield Job(
                        task.with_settings(varied) if varied else task,
                        replace(plan, seed=seed, settings=plan.settings | varied),
                        folder and check_inside(folder, _subfolder(level, place, name, seed)),
                    )


def _has_measure(task: BaseTask) -> bool:
    """Return whether the task has figures of its own, whose names only a finished run shows."""
    return getattr(task.measure, "__func__", None) is not BaseTask.measure


def _subfolder(level: Data, place: int, name: str, seed: int) -> Path:
    """Only a name's letters and digits reach the path, and the number keeps arms apart."""
    parts = (f"{place + 1} {name}", f"seed {seed}")
    if level:
        parts = (str(level), f"{name} {seed}")
    return Path(*(re.sub("[^a-z0-9]+", "-", part.lower()).strip("-") for part in parts))
