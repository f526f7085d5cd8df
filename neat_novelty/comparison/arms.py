"""The arms of a comparison: each a method, an encoding and a variant, under one name."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from neat_novelty.base.text import listed
from neat_novelty.base.user_code import names_code
from neat_novelty.comparison.ablations import ABLATIONS
from neat_novelty.engine.plan import Plan
from neat_novelty.errors import InputError, unknown
from neat_novelty.runner.planning import ConfigLike, make_plan
from neat_novelty.scoring.choice import MethodLike, methods_of, methods_using, with_method
from neat_novelty.task import BaseTask
from neat_novelty.tasks import load_task, usual_comparison

USUAL_METHODS = ("novelty", "objective", "random")
MOST_ARMS = 64
_LONGEST_NAME = 80
_SHARED = ("seed", "evaluations", "runs", "keep_going")

Names = str | Iterable[str]  # "a,b" or ["a", "b"]
Methods = MethodLike | Iterable[MethodLike]
Variants = Names | Mapping[str, Mapping[str, Any]]


class Arm(NamedTuple):
    name: str
    variant: str  # or ""
    task: BaseTask  # with this arm's settings
    plan: Plan  # of its first run


class _Choice(NamedTuple):
    name: str
    variant: str
    method: str
    encoding: str


def make_arms(
    task: BaseTask | str,
    methods: Methods | None = None,
    encodings: Names | None = None,
    variants: Variants | None = None,
    *,
    seed: int,
    evaluations: int | None = None,
    config: ConfigLike = None,
    keep_going: bool = False,
    settings: Mapping[str, object],
    vary: Mapping[str, list[str]] | None = None,
) -> list[Arm]:
    """Every arm, checked, all with the same first seed and budget."""
    task = load_task(task)
    for name in set(_SHARED) & set(settings) - set(task.settings):
        raise InputError(f"{name} is not a setting: give it as --{name.replace('_', '-')}")
    named = {} if variants is None else named_variants(variants)
    if len(named) == 1 and any(named.values()) and "default" not in named:
        named = {"default": {}} | named  # a lone variant is set beside what it changes
    usual = usual_comparison(task)
    if vary and named:
        raise InputError("vary makes variants of its own. Give it or variants, and not both.")
    if methods is None and encodings is None and not named:
        methods, encodings = (None, None) if vary else (usual.methods, usual.encodings)
    task, method_names = _with_methods(task, methods)
    if vary:
        choices = _sweep(task, method_names, _names(encodings, "encodings"), vary)
        named = {choice.variant: settings_in(choice.variant) for choice in choices}
    else:
        choices = _choices(task, method_names, _names(encodings, "encodings"), named)
    check_names([choice.name for choice in choices])
    arms = []
    for name, variant, method, encoding in choices:
        own = dict(named.get(variant, {}))
        for key in "method", "encoding":
            own.pop(key, None)
        try:
            for key in set(_SHARED) & set(own) - set(task.settings):
                raise InputError(f"{key} cannot differ, or the comparison would be unfair")
            if (
                own
                and named[variant] is ABLATIONS.get(variant)
                and encoding in ("gp", "stock-neat")
            ):
                raise InputError(f"it changes the toolkit's NEAT, which {task.name} does not use")
            file, changes = own.pop("config", config), {**settings, **own}
            made = make_plan(task, method, seed, evaluations, file, encoding, keep_going, changes)
        except InputError as error:
            raise InputError(f"variant {variant!r}: {error}" if variant else str(error)) from None
        arms.append(Arm(name, variant, *made))
    budget = max(arm.plan.evaluations for arm in arms)  # a default may depend on the settings
    return [arm._replace(plan=replace(arm.plan, evaluations=budget)) for arm in arms]


def comparison_budget(task: BaseTask, evaluations: int | None, config: ConfigLike) -> int | None:
    """Return each run's budget, whatever the arms are. None stands for the task's full budget."""
    if evaluations is not None:
        return evaluations
    # Another config may need longer to get anywhere than the one that the short budget suits.
    if config not in (None, "default"):
        return None
    return usual_comparison(task).evaluations


def named_variants(variants: Variants) -> dict[str, Mapping[str, Any]]:
    """Settings by name, from a user's own or from the names of built-in variants."""
    if isinstance(variants, Mapping):
        for name, changes in variants.items():
            _check_name(name)
            if not isinstance(changes, Mapping):
                raise InputError(f"variant {name!r} must be a dict of settings, not {changes!r}")
        return dict(variants)
    names = _names(variants, "variants")
    for name in names:
        if name not in ABLATIONS:
            raise unknown("variant", name, ABLATIONS)
    return {name: ABLATIONS[name] for name in names}


def _with_methods(task: BaseTask, methods: Methods | None) -> tuple[BaseTask, list[str]]:
    """The task, now taking any methods of the user's own, and the names of all those given."""
    if methods is None:
        return task, []
    names = []
    given = methods.split(",") if isinstance(methods, str) else methods
    for method in given if isinstance(given, Iterable) else [given]:
        if isinstance(method, str) and not names_code(method):
            names.append(method)
        else:
            task, name = with_method(task, method)
            names.append(name)
    own = {name.lower(): name for name in methods_of(task)}
    return task, [own.get(name, name) for name in _names(names, "methods")]


def _names(given: Names | None, what: str) -> list[str]:
    if given is None:
        return []
    words = given.split(",") if isinstance(given, str) else given
    if not isinstance(words, Iterable):
        raise InputError(f"{what} must be a list of names, not {given!r}")
    names = [name for word in words if (name := str(word).strip().lower())]
    if not names:
        raise InputError(f"the list of {what} is empty. Name some, or leave it out.")
    if len(set(names)) < len(names):
        raise InputError(f"the list of {what} names one twice. Name each once.")
    return names


def _choices(
    task: BaseTask, methods: list[str], encodings: list[str], variants: dict[str, Mapping[str, Any]]
) -> list[_Choice]:
    """Each combination, named by the parts that tell it from the others."""
    if not (methods or encodings or variants):
        methods = list(USUAL_METHODS)
    name_encodings = len(encodings) > 1 or not (methods or variants)
    encodings = encodings or [task.encodings[0]]
    choices = []
    for variant, encoding, method in product(variants or [""], encodings, methods or [task.method]):
        own = variants.get(variant, {})
        parts = [variant] if variant else []
        if name_encodings and "encoding" not in own:
            parts.append(encoding)
        if (len(methods) > 1 and "method" not in own) or not parts:
            parts.append(method)
        method, encoding = own.get("method", method), own.get("encoding", encoding)
        choices.append(_Choice("/".join(parts), variant, str(method), str(encoding)))
    if not methods and all(choice.method != "random" for choice in choices):
        choices.append(_Choice("random", "", "random", encodings[0]))
    return list(dict.fromkeys(choices))  # a variant with its own method is run once


def checked_vary(vary: object) -> dict[str, list[str]]:
    """Each setting's values, as the text that names the arms."""
    example = 'as in vary={"k": [1, 5, 15]}, or --vary k=1,5,15'
    if not isinstance(vary, Mapping):
        raise InputError(f"vary must give each setting's values, {example}")
    checked = {}
    for name, values in vary.items():
        if name in ("method", "encoding"):
            raise InputError(f"vary is for settings. Give the {name}s as {name}s=, or --{name}s.")
        values = values.split(",") if isinstance(values, str) else values
        texts = [_as_text(value) for value in values] if isinstance(values, Iterable) else []
        if not (len(set(texts)) == len(texts) > 1 and all(texts)):
            raise InputError(f"vary: {name} needs two or more different values, {example}")
        checked[str(name)] = texts
    if math.prod(map(len, checked.values())) > MOST_ARMS:
        raise InputError(f"vary makes more than the limit of {MOST_ARMS} arms. Try fewer values.")
    return checked


def _as_text(value: object) -> str:
    return "x".join(map(str, value)) if isinstance(value, tuple) else str(value).strip()


def settings_in(variant: str) -> dict[str, str]:
    """Those that a sweep's variant is named for, as in "k=5 limit=20"."""
    return dict(re.findall(r"([\w.]+)=(.*?)(?= [\w.]+=|$)", variant))


def _sweep(
    task: BaseTask, methods: list[str], encodings: list[str], vary: Mapping[str, list[str]]
) -> list[_Choice]:
    """Each combination, under each method and the control, of the settings that it uses."""
    choices, shown = [], len(methods) > 1
    for encoding, method in product(
        encodings or task.encodings[:1], methods or [task.method, "random"]
    ):
        names = [name for name in vary if _heeds(task, method, name)]
        for values in product(*(vary[name] for name in names)):
            variant = " ".join(map("=".join, zip(names, values)))
            parts = [variant, encoding * (len(encodings) > 1)]
            parts.append(method * (shown or method == "random" or not variant))
            choices.append(_Choice("/".join(filter(None, parts)), variant, method, encoding))
    for name in vary:
        if not any(name in settings_in(choice.variant) for choice in choices):
            users = listed(methods_using(task, name.removeprefix("search.")), "or")
            raise InputError(f"vary: no arm's method uses {name}. Add the method {users}.")
    return list(dict.fromkeys(choices))


def _heeds(task: BaseTask, method: str, setting: str) -> bool:
    users = methods_using(task, setting.removeprefix("search."))
    return not users or method in users or setting in task.settings


def _check_name(name: object) -> None:
    text = name if isinstance(name, str) else ""
    if not (text.strip() and len(text) <= _LONGEST_NAME and text.isprintable()):
        raise InputError(
            f"a name must be 1 to {_LONGEST_NAME} printable characters, not {repr(name)[:60]}"
        )


def check_names(names: Sequence[object]) -> None:
    if not 1 <= len(names) <= MOST_ARMS:
        raise InputError(f"a comparison sets 1 to {MOST_ARMS} arms side by side, not {len(names)}")
    for name in names:
        _check_name(name)
        if names.count(name) > 1:
            raise InputError(f"two arms would be named {name!r}. Give the variant another name.")
