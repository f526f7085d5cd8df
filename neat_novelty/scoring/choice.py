"""Choosing a run's method: by its name, or as a scorer of the user's own."""

import copy
import math
import reprlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.config import Config
from neat_novelty.base.extras import require_extra
from neat_novelty.base.settings import Settings
from neat_novelty.base.text import listed
from neat_novelty.base.user_code import (
    catch_user_errors,
    names_code,
    returned_at,
    run_file,
    split_name,
)
from neat_novelty.errors import InputError, TaskError, unknown
from neat_novelty.method import Method, Outcomes, Scorer
from neat_novelty.scoring.founders import Founders
from neat_novelty.scoring.lab_rule import is_lab_class, lab_method
from neat_novelty.scoring.methods import METHODS, NOVELTY
from neat_novelty.scoring.settings import FounderSettings
from neat_novelty.task import BaseTask, space_of

MethodLike = str | Method | Scorer | type[Scorer] | Callable[[Outcomes], ArrayLike]


def methods_of(task: BaseTask) -> dict[str, Method]:
    return {method.name: method for method in task.methods or METHODS}


def find_method(task: BaseTask, name: str) -> Method:
    methods = methods_of(task)
    if name not in methods:
        if any(name == method.name for method in METHODS):
            raise InputError(
                f"{task.name} does not take the method {name}. It takes {listed(list(methods))}."
            )
        raise unknown("method", name, methods)
    return methods[name]


def method_settings(task: BaseTask) -> list[type[Settings]]:
    """Those of all the task's methods, so that the arms of a comparison can share one config."""
    methods = methods_of(task).values()
    parts = [method.settings for method in methods if method.settings]
    return list(dict.fromkeys([*parts, FounderSettings] if NOVELTY in methods else parts))


def methods_using(task: BaseTask, setting: str) -> list[str]:
    """The methods whose own setting this is. Those of the task or the evolver have none."""
    methods = methods_of(task).values()
    return [m.name for m in methods if m.settings and setting in m.settings.rules()]


def make_scorer(task: BaseTask, name: str, config: Config, seed: int) -> Scorer:
    method = find_method(task, name)
    if method.extra:
        require_extra(method.extra, name)
    with catch_user_errors(f"making the scorer {name}", but=InputError):
        scorer = method.make_scorer(config, seed, task.distance)
    founders = FounderSettings.read(config).founders
    if founders:
        scorer = Founders(founders, NOVELTY.make_scorer(config, seed, task.distance), scorer)
    space = space_of(task)
    if space.has_bounds:
        with catch_user_errors(f"giving bounds to the scorer {name}", but=InputError):
            scorer.use_space(space)
    return scorer


def needs_behaviors(method: Method, config: Config) -> bool:
    """Founders are found by novelty, under any method."""
    return method.needs_behavior or FounderSettings.read(config).founders > 0


def score(scorer: Scorer, outcomes: Outcomes, new: np.ndarray) -> np.ndarray:
    """A generation's fitness, held to the contract. The scorer gets copies, and may change them."""
    with catch_user_errors("the scorer", but=InputError):
        returned = scorer.fitness(Outcomes(*map(np.ndarray.copy, outcomes)), new.copy())
    try:
        fitness = np.asarray(returned, dtype=float)
    except (TypeError, ValueError):
        fitness = np.empty(0)
    if fitness.shape != new.shape or not math.isfinite(fitness[fitness.argmax()]):
        raise TaskError(
            f"{returned_at(getattr(scorer, 'function', scorer.fitness))}a scorer must return a "
            f"finite number for each of the {len(new)} individuals (or -inf to bar some), not "
            f"{reprlib.repr(returned)}"
        )
    return fitness


def with_method(task: BaseTask, given: MethodLike, called: str = "") -> tuple[BaseTask, str]:
    """The task, now taking the method if that is the user's own, and the method's name."""
    methods = methods_of(task)
    if isinstance(given, str) and (given in methods or not names_code(given)):
        return task, find_method(task, given).name
    method = _from_file(task, given) if isinstance(given, str) else _as_method(task, given)
    method = replace(method, name=called or method.name)
    if method not in methods.values():
        while method.name in methods:
            method = replace(method, name=f"own-{method.name}")
        task = copy.copy(task)
        task.methods = (*methods.values(), method)
    return task, method.name


class _ByFunction(Scorer):
    def __init__(self, function: Callable[[Outcomes], np.ndarray]) -> None:
        self.function = function

    def fitness(self, outcomes: Outcomes, new: np.ndarray) -> np.ndarray:
        return self.function(outcomes)


def _as_method(task: BaseTask, given: object) -> Method:
    if isinstance(given, Method):
        return given
    if isinstance(given, Scorer):  # each run starts from a copy, so that runs share no archive
        return Method(type(given).__name__, partial(copy.deepcopy, given))
    if isinstance(given, type) and issubclass(given, Scorer):
        return Method(given.__name__, given)
    if isinstance(given, type) and is_lab_class(given):
        return lab_method(given, methods_of(task).get("novelty", NOVELTY).settings)
    if callable(given) and not isinstance(given, type):
        return Method(getattr(given, "__name__", "own").strip("<>"), partial(_ByFunction, given))
    raise InputError(
        "a method is a name, a function of the outcomes, or a subclass of neat_novelty.Scorer, "
        f"not {reprlib.repr(given)}"
    )


def _from_file(task: BaseTask, name: str) -> Method:
    file, attribute = split_name(name, "method")
    found = vars(run_file(Path(file), "method"))
    if name == file and attribute not in found and "NoveltySearch" in found:
        attribute = "NoveltySearch"
    if attribute not in found:
        raise InputError(f"{file}: has nothing named {attribute!r}. Name your scorer: {file}:NAME")
    return replace(_as_method(task, found[attribute]), name=name)
