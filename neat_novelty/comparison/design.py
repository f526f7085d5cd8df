"""A comparison's design: which runs it is made of, and where each is kept."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path

from neat_novelty.base.files import Data
from neat_novelty.base.folders import check_inside
from neat_novelty.base.rules import SEED, Rule
from neat_novelty.comparison.arms import Arm
from neat_novelty.comparison.measures import (
    BY,
    REPERTOIRE_FIGURES,
    champion_figure_names,
    parse_measure_name,
)
from neat_novelty.comparison.repertoires import lacks_a_floor, share_a_floor, share_a_grid
from neat_novelty.errors import InputError, TaskError, suggest, unknown_name_error
from neat_novelty.result import Result
from neat_novelty.runner.storage.folder import Job
from neat_novelty.task import BaseTask

RUNS = Rule(int, 1, 10_000)


class CannotJudge(TaskError):
    """A finished run lacks the measure that is to decide, so further runs would be wasted."""


@dataclass(frozen=True)
class Design:
    """A Design lays out a comparison's runs: one for each level, seed and arm.

    A level is a set of the task's settings, such as one length of maze in the scaling study. An
    ordinary comparison has a single level, which sets nothing.
    """

    # These names are also the keys of comparison.json.
    arms: list[Arm]
    runs: int  # the number of seeds
    study: str = ""  # the name of the study that this is, if any
    levels: list[Data] = field(default_factory=lambda: [{}])
    seeded: list[str] = field(default_factory=list)  # settings of the task that take a run's seed
    vary: dict[str, list[str]] = field(default_factory=dict)  # a sweep's values of each setting
    by: str = ""  # the measure that decides, if not the usual one
    old_floor: bool = False  # whether QD-score's floor comes from the runs, as before release 0.4.0

    def __post_init__(self) -> None:
        """Refuse a design that cannot work, before any run starts."""
        # A frozen dataclass can set its own field only in this way.
        object.__setattr__(self, "runs", RUNS.parse("runs", self.runs))
        first_arm = self.arms[0]
        last_seed = SEED.parse("the last seed", first_arm.plan.seed + self.runs - 1)
        for level in self.levels:
            first_arm.task.with_settings(self._task_settings(level, last_seed))  # raises if bad
        if self.by:
            self._check_measure()

    def _task_settings(self, level: Data, seed: int) -> Data:
        """Return the settings of the task that depend on a run's level and seed."""
        return level | dict.fromkeys(self.seeded, seed)

    def _check_measure(self) -> None:
        """Refuse a `by` that is unknown, or that these arms cannot be judged by."""
        task = self.arms[0].task
        if not isinstance(self.by, str):
            raise InputError(f"by must be a measure's name, not {self.by!r:.60}")
        if self.by not in BY and not _has_own_figures(task):
            raise unknown_name_error("measure", self.by, BY)
        if self.by in ("evaluations", "solved") and not task.has_goal:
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
        subject = f"The run of {run.method} with seed {run.seed}"
        if self.by == "qd_score" and lacks_a_floor(run) and not self.old_floor:
            lowest = run.history[-1]["lowest_member"]  # in the last generation
            raise CannotJudge(
                f"{subject} has members as low as {lowest:.6g}, so QD-score needs a floor. Start "
                "again with qd_floor=N, or --set qd_floor=N, where N is the lowest objective "
                "worth counting."
            )
        figure_names = champion_figure_names(run)
        choices = [*figure_names, *BY]
        if self.by and self.by not in choices:
            raise CannotJudge(
                f"{subject} has no figure {self.by!r}.{suggest(self.by, choices)} Start again with "
                f"one of these: {', '.join(choices)}."
            )
        for name in figure_names:
            if self.by in BY and parse_measure_name(name) == self.by:
                raise CannotJudge(
                    f"The task's figure {name!r} cannot be told from the built-in measure "
                    f"{self.by}. Give it another name, and start again."
                )

    def jobs(self, folder: Path | None) -> Iterator[Job]:
        """Yield a job for each run, with its own subfolder if there is a `folder`.

        The arms take turns, so that a fault in any arm shows early, and the finished runs give a
        fair estimate of the time left.
        """
        first_seed = self.arms[0].plan.seed
        seeds = range(first_seed, first_seed + self.runs)
        for level, seed in product(self.levels, seeds):
            settings = self._task_settings(level, seed)
            for number, arm in enumerate(self.arms, start=1):
                task = arm.task.with_settings(settings) if settings else arm.task
                plan = replace(arm.plan, seed=seed, settings=arm.plan.settings | settings)
                run_folder = None
                if folder:
                    run_folder = check_inside(folder, _subfolder(level, number, arm.name, seed))
                yield Job(task, plan, run_folder)


def _has_own_figures(task: BaseTask) -> bool:
    """Return whether the task has a `measure` of its own, and so may record further figures."""
    # A bound method keeps its function in __func__. If the user passed in a plain function,
    # there is no __func__, and `function` is None.
    function = getattr(task.measure, "__func__", None)
    return function is not BaseTask.measure


def _subfolder(level: Data, arm_number: int, arm_name: str, seed: int) -> Path:
    """Return a run's path, such as 1-novelty/seed-7, or length-40/novelty-7 if it has a level."""
    if level:
        return Path(_slugify(str(level)), _slugify(f"{arm_name} {seed}"))
    # The number keeps apart two arms whose names differ only in their punctuation.
    return Path(_slugify(f"{arm_number} {arm_name}"), f"seed-{seed}")


def _slugify(text: str) -> str:
    """Keep only letters and digits, joined by hyphens, so that any name is safe in a path."""
    return re.sub("[^a-z0-9]+", "-", text.lower()).strip("-")
