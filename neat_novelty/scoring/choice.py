"""Choosing a run's method: by its name, or as a scorer of the user's own."""

import copy
import math
import reprlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.config import Config
from neat_novelty.base.extras import require_extra
from neat_novelty.base.sequences import without_repeats
from neat_novelty.base.settings import Settings
from neat_novelty.base.text import join_words
from neat_novelty.base.user_code import (
    catch_user_errors,
    names_python_file,
    return_location,
    run_file,
    split_name,
)
from neat_novelty.errors import InputError, TaskError, unknown_name_error
from neat_novelty.lab.settings import LabSettings
from neat_novelty.method import Method, Outcomes, Scorer
from neat_novelty.scoring.founders import Founders
from neat_novelty.scoring.lab_rule import LabNovelty
from neat_novelty.scoring.methods import METHODS, NOVELTY
from neat_novelty.scoring.settings import FounderSettings
from neat_novelty.task import BaseTask, behavior_space

MethodLike = str | Method | Scorer | type[Scorer] | Callable[[Outcomes], ArrayLike]


def methods_of(task: BaseTask) -> dict[str, Method]:
    """Return the methods that the task takes, by name."""
    return {method.name: method for method in task.methods or METHODS}


def find_method(task: BaseTask, name: str) -> Method:
    """Return the task's method of this name, or raise an InputError."""
    methods = methods_of(task)
    if name in methods:
        return methods[name]
    if any(name == method.name for method in METHODS):
        raise InputError(
            f"{task.name} does not take the method {name}. It takes {join_words(list(methods))}."
        )
    raise unknown_name_error("method", name, methods)


def method_settings(task: BaseTask) -> list[type[Settings]]:
    """Return the settings of all the task's methods, so that a comparison can share one config."""
    methods = methods_of(task).values()
    groups = [method.settings for method in methods if method.settings]
    if NOVELTY in methods:
        groups.append(FounderSettings)
    return without_repeats(groups)


def methods_using(task: BaseTask, setting: str) -> list[str]:
    """Return the names of the methods that have this setting.

    The list is empty for a setting that belongs to a task or to an evolver.
    """
    return [
        name
        for name, method in methods_of(task).items()
        if method.settings and setting in method.settings.rules()
    ]


def make_scorer(task: BaseTask, name: str, config: Config, seed: int) -> Scorer:
    """Make one run's scorer for the named method, and give it the task's bounds.

    If the `founders` setting is above 0, the scorer is wrapped in a search for those founders.
    """
    method = find_method(task, name)
    if method.extra:
        require_extra(method.extra, name)
    with catch_user_errors(f"making the scorer {name}", but=InputError):
        scorer = method.make_scorer(config, seed, task.distance)
    founders = FounderSettings.read(config).founders
    if founders:
        scorer = Founders(founders, NOVELTY.make_scorer(config, seed, task.distance), scorer)
    space = behavior_space(task)
    if space.has_bounds:
        with catch_user_errors(f"giving bounds to the scorer {name}", but=InputError):
            scorer.use_space(space)
    return scorer


def needs_behaviors(method: Method, config: Config) -> bool:
    """Return whether the run needs behaviours: for its method, or to find founders by novelty."""
    return method.needs_behavior or FounderSettings.read(config).founders > 0


def score(scorer: Scorer, outcomes: Outcomes, new: np.ndarray) -> np.ndarray:
    """Return a generation's fitness, or raise a TaskError if the scorer breaks its contract."""
    copies = Outcomes(*map(np.ndarray.copy, outcomes))  # the scorer may change the four arrays
    with catch_user_errors("the scorer", but=InputError):
        returned = scorer.fitness(copies, new.copy())
    with suppress(TypeError, ValueError):  # the error below explains these
        fitness = np.asarray(returned, dtype=float)
        # Checking the largest fitness is enough: it is finite unless some fitness is +inf or NaN,
        # or every fitness is -inf. Indexing by `argmax` is faster than calling `max`.
        if fitness.shape == new.shape and math.isfinite(fitness[fitness.argmax()]):
            return fitness
    # The error points at the user's code, which a _FunctionScorer keeps as its `function`.
    users_function = getattr(scorer, "function", scorer.fitness)
    raise TaskError(
        f"{return_location(users_function)}a scorer must return a finite number for each of the "
        f"{len(new)} individuals (or -inf to bar some), not {reprlib.repr(returned)}"
    )


def with_method(task: BaseTask, choice: MethodLike, called: str = "") -> tuple[BaseTask, str]:
    """Return a task that takes the chosen method, and the method's name.

    A method of the user's own is added to a copy of the task, under the name `called` if given.
    """
    methods = methods_of(task)
    if not isinstance(choice, str):
        method = _to_method(task, choice)
    elif names_python_file(choice) and choice not in methods:
        method = _load_method(task, choice)
    else:
        return task, find_method(task, choice).name
    method = replace(method, name=called or method.name)
    if method not in methods.values():
        while method.name in methods:  # another method has this name
            method = replace(method, name=f"own-{method.name}")
        task = copy.copy(task)
        task.methods = (*methods.values(), method)
    return task, method.name


class _FunctionScorer(Scorer):
    """This scorer calls a user's function of the outcomes."""

    def __init__(self, function: Callable[[Outcomes], np.ndarray]) -> None:
        self.function = function

    def fitness(self, outcomes: Outcomes, new: np.ndarray) -> np.ndarray:
        return self.function(outcomes)


def _to_method(task: BaseTask, choice: object) -> Method:
    """Make a Method from a user's scorer, subclass of Scorer, lab class or function."""
    if isinstance(choice, Method):
        return choice
    if isinstance(choice, Scorer):  # each run starts from a copy, so that runs share no archive
        return Method(type(choice).__name__, partial(copy.deepcopy, choice))
    if isinstance(choice, type):
        if issubclass(choice, Scorer):
            return Method(choice.__name__, choice)
        if hasattr(choice, "addToArchive"):
            # This is a student's NoveltySearch class. It gets its k, limit and threshold from the
            # settings of the task's "novelty" method.
            settings = methods_of(task).get("novelty", NOVELTY).settings or LabSettings
            return Method(choice.__name__, partial(LabNovelty, choice), settings)
    elif callable(choice):
        name = getattr(choice, "__name__", "own").strip("<>")  # a lambda's is "<lambda>"
        return Method(name, partial(_FunctionScorer, choice))
    raise InputError(
        "a method is a name, a function of the outcomes, or a subclass of neat_novelty.Scorer, "
        f"not {reprlib.repr(choice)}"
    )


def _load_method(task: BaseTask, name: str) -> Method:
    """Load the method FILE.py:NAME. Without a NAME, look for `method` and then `NoveltySearch`."""
    file, attribute = split_name(name, default="method")
    namespace = vars(run_file(Path(file), "method"))
    if name == file and attribute not in namespace and "NoveltySearch" in namespace:
        attribute = "NoveltySearch"
    if attribute not in namespace:
        raise InputError(f"{file}: has nothing named {attribute!r}. Name your scorer: {file}:NAME")
    return replace(_to_method(task, namespace[attribute]), name=name)
