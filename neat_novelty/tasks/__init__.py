"""Finding a task by name: a built-in one, a kind with an argument, or a user's own file."""

from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from neat_novelty.base.extras import require_extra
from neat_novelty.base.files import read_text
from neat_novelty.base.user_code import names_python_file
from neat_novelty.errors import InputError, unknown_name_error
from neat_novelty.task import BaseTask
from neat_novelty.tasks.user_file import load_user_task


class UsualComparison(NamedTuple):
    """These are the defaults that `compare` uses for a task."""

    evaluations: int | None = None  # a smaller budget, if the task's own would take too long
    runs: int = 30
    methods: str | None = None
    encodings: str | None = None  # each is run with the task's method, beside a random search


class Entry(NamedTuple):
    """An entry says where a built-in task is defined, and what it needs."""

    module: str  # has make(name) and, for a FILE kind, from_text(text, source)
    extra: str | None  # the pip extra that must be installed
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
    """Return the defaults that `compare` uses for this task."""
    if not task.origin.built_in:
        return UsualComparison()
    kind, _, _ = task.name.partition(":")
    return _COMPARISONS.get(kind, UsualComparison())


def runs_users_code(name: str) -> bool:
    """Return whether loading this task could import a module that the name chooses."""
    kind, _, argument = name.partition(":")
    if kind == "gym":  # for "gym:module:Env-v0", Gymnasium imports that module
        return ":" in argument
    return name not in BUILT_IN and f"{kind}:FILE" not in KINDS


def load_task(name: str | BaseTask, source: str | None = None) -> BaseTask:
    """Return the task of this name.

    For a name such as "maze:FILE", `source` may give the file's text, and the file is not read.
    """
    if isinstance(name, BaseTask):
        return name
    if not isinstance(name, str):
        raise InputError(f"expected a Task or a task's name, not {name!r}")

    kind, _, argument = name.partition(":")
    if argument:
        entry = KINDS.get(f"{kind}:FILE") or KINDS.get(f"{kind}:ENV")
    else:
        entry = BUILT_IN.get(name)
    if entry is None:
        if names_python_file(name):
            return load_user_task(name)
        raise _unknown_task_error(name)

    if entry.extra:
        require_extra(entry.extra, name)
    module = import_module(f"{__name__}.{entry.module}")
    if f"{kind}:FILE" in KINDS:
        if source is None:
            source = read_text(argument)
        task = module.from_text(source, argument)
    else:
        source = None
        task = module.make(name)
    task.name = name
    task.noisy = bool(task.noisy)  # None would make the search repeat trials to test for noise
    task.origin = task.origin._replace(built_in=not runs_users_code(name), data=source)
    return task


def _unknown_task_error(name: str) -> InputError:
    """Return the error for an unknown task name, with a guess at what was meant."""
    kind, _, argument = name.partition(":")
    if argument and Path(f"{kind}.py").is_file():
        return InputError(f"unknown task {name!r}. Did you mean '{kind}.py:{argument}'?")
    if Path(name).is_file():
        return InputError(f"{name}: say what the file holds, as in maze:{name} or ant:{name}")
    return unknown_name_error("task", name, [*BUILT_IN, *KINDS, "FILE.py:NAME"])
