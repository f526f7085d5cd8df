"""Finding a task by name: a built-in one, a kind with an argument, or a user's own file."""

from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from neat_novelty.base.extras import require_extra
from neat_novelty.base.files import read_text
from neat_novelty.base.user_code import names_code
from neat_novelty.errors import InputError, unknown
from neat_novelty.task import BaseTask
from neat_novelty.tasks.user_file import load_user_task


class UsualComparison(NamedTuple):
    """What `compare` runs on a task when it is told nothing else."""

    evaluations: int | None = None  # where many runs of the task's own budget would take too long
    runs: int = 30
    methods: str | None = None
    encodings: str | None = None  # each under the task's method, beside the random control


class Entry(NamedTuple):
    module: str  # has make(name) and, for a FILE kind, from_text(text, source)
    extra: str | None
    about: str


BUILT_IN = {
    "xor": Entry("xor", None, "the lab's XOR, exactly as its scripts run it"),
    "maze-medium": Entry("maze", "experiments", "a robot in a mildly deceptive maze"),
    "maze-hard": Entry("maze", "experiments", "a robot in a deceptive maze"),
    "maze-open": Entry("maze", "experiments", "the hard maze with walls missing"),
    "maze-two-point": Entry("maze", "experiments", "a maze with two goals in order"),
    "pole": Entry("poles", "experiments", "balance one pole on a cart"),
    "double-pole": Entry("poles", "experiments", "balance two poles"),
    "double-pole-blind": Entry("poles", "experiments", "two poles, without velocities"),
    "boxes": Entry("boxes", "experiments", "find the larger box, with HyperNEAT"),
    "biped": Entry("robots", "robots", "walk on two legs"),
    "quadruped": Entry("robots", "robots", "walk on four legs, with HyperNEAT"),
    "creatures": Entry("robots.creatures", "robots", "evolve bodies and brains together"),
    "ant-santa-fe": Entry("ant", "experiments", "a program follows a trail of food"),
    "ant-los-altos": Entry("ant", "experiments", "a longer, harder trail"),
    "grid-maze": Entry("grid_maze", "experiments", "a program finds its way in a maze"),
}
KINDS = {
    "maze:FILE": Entry("maze", "experiments", "your own maze"),
    "ant:FILE": Entry("ant", "experiments", "your own .trl trail"),
    "gym:ENV": Entry("gym", "gym", "a Gymnasium environment"),
}

_WITH_CRITERION = "minimal-criteria,novelty,objective,random"
_COMPARISONS = {
    "maze": UsualComparison(25_000),
    "maze-medium": UsualComparison(25_000),
    "maze-hard": UsualComparison(25_000),
    "maze-open": UsualComparison(25_000, methods=_WITH_CRITERION),
    "maze-two-point": UsualComparison(runs=10, methods=_WITH_CRITERION),
    "boxes": UsualComparison(3_000, encodings="hyperneat,ft-neat"),
    "biped": UsualComparison(15_000, runs=10),
    "quadruped": UsualComparison(2_500, runs=10, encodings="hyperneat,ft-neat"),
    "creatures": UsualComparison(
        4_000, runs=8, methods="objective,novelty,blend,local-competition,map-elites,random"
    ),
    "ant-santa-fe": UsualComparison(50_000),
}


def usual_comparison(task: BaseTask) -> UsualComparison:
    name = task.name.partition(":")[0] if task.origin.built_in else ""
    return _COMPARISONS.get(name, UsualComparison())


def runs_users_code(name: str) -> bool:
    """Whether loading this task could import something that the name chooses."""
    kind, _, argument = name.partition(":")
    if kind == "gym":  # Gymnasium imports the module in "module:Env-v0"
        return ":" in argument
    return name not in BUILT_IN and f"{kind}:FILE" not in KINDS


def load_task(name: str | BaseTask, source: str | None = None) -> BaseTask:
    """The task of that name. `source` stands in for the data file of a FILE kind."""
    if isinstance(name, BaseTask):
        return name
    if not isinstance(name, str):
        raise InputError(f"expected a Task or a task's name, not {name!r}")
    kind, _, argument = name.partition(":")
    entry = KINDS.get(f"{kind}:FILE") or KINDS.get(f"{kind}:ENV") if argument else None
    entry = entry or BUILT_IN.get(name)
    if entry is None:
        if not names_code(name):
            if argument and Path(f"{kind}.py").is_file():
                raise InputError(f"unknown task {name!r}. Did you mean '{kind}.py:{argument}'?")
            if Path(name).is_file():
                raise InputError(
                    f"{name}: say what the file holds, as in maze:{name} or ant:{name}"
                )
            raise unknown("task", name, [*BUILT_IN, *KINDS, "FILE.py:NAME"])
        return load_user_task(name)
    if entry.extra:
        require_extra(entry.extra, name)
    module = import_module(f"{__name__}.{entry.module}")
    if f"{kind}:FILE" in KINDS:
        source = read_text(argument) if source is None else source
        task = module.from_text(source, argument)
    else:
        task, source = module.make(name), None
    task.name, task.noisy = name, bool(task.noisy)  # ours need no trial to tell
    task.origin = task.origin._replace(built_in=not runs_users_code(name), data=source)
    return task
