"""Planning the arms of a comparison: each is a method, an encoding and a variant, with a name.

A variant is a named set of changes to the settings. A sweep makes one for each combination of
its values.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

from neat_novelty.base.sequences import without_repeats
from neat_novelty.base.text import join_words
from neat_novelty.base.user_code import names_python_file
from neat_novelty.comparison.ablations import ABLATIONS
from neat_novelty.engine.plan import Plan
from neat_novelty.errors import InputError, unknown_name_error
from neat_novelty.runner.planning import ConfigLike, make_plan
from neat_novelty.scoring.choice import (
    MethodLike,
    find_method,
    methods_of,
    methods_using,
    with_method,
)
from neat_novelty.task import BaseTask
from neat_novelty.tasks import load_task, usual_comparison

USUAL_METHODS = ("novelty", "objective", "random")
MOST_ARMS = 64
_LONGEST_NAME = 80
_SHARED_OPTIONS = ("seed", "evaluations", "runs", "keep_going")  # the same for every arm
_VARY_EXAMPLE = 'as in vary={"k": [1, 5, 15]}, or --vary k=1,5,15'
# One name=value of "k=5 label=two words". A value runs up to the next " name=", or to the end.
_ASSIGNMENT = re.compile(r"([\w.]+)=(.*?)(?= [\w.]+=|$)")

Names = str | Iterable[str]  # "a,b" or ["a", "b"]
Methods = MethodLike | Iterable[MethodLike]
Changes = Mapping[str, Any]  # a variant's settings
Variants = Names | Mapping[str, Changes]


@dataclass(frozen=True, eq=False)
class Arm:
    """An Arm is one of the things that a comparison sets side by side, ready to run."""

    name: str
    variant: str  # the variant's name, or "" if the arm has no variant
    task: BaseTask  # with this arm's settings
    plan: Plan  # the plan of the arm's first run

    @property
    def method(self) -> str:
        return self.plan.method

    @property
    def encoding(self) -> str:
        return self.plan.encoding

    @property
    def color(self) -> str:
        return find_method(self.task, self.method).color

    def with_plan(self, **changes: Any) -> "Arm":
        """Return a copy of the arm, with these fields of its plan changed."""
        return replace(self, plan=replace(self.plan, **changes))


class _ArmSpec(NamedTuple):
    """An _ArmSpec names the parts of an arm, before they are checked and made into a plan."""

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
    """Check and plan every arm, all with the same first seed and budget."""
    task = load_task(task)
    option = _find_shared_option(task, settings)
    if option:
        raise InputError(f"{option} is not a setting: give it as --{option.replace('_', '-')}")
    changes_by_variant = {} if variants is None else named_variants(variants)
    if len(changes_by_variant) == 1 and any(changes_by_variant.values()):
        # A lone variant that changes something is compared with the unchanged settings.
        # If that variant is itself named "default", it replaces this empty entry.
        changes_by_variant = {"default": {}} | changes_by_variant
    if vary and changes_by_variant:
        raise InputError("vary makes variants of its own. Give it or variants, and not both.")
    if methods is None and encodings is None and not (changes_by_variant or vary):
        usual = usual_comparison(task)
        methods = usual.methods
        encodings = usual.encodings
    task, method_names = _add_methods(task, methods)
    encoding_names = _parse_names(encodings, "encodings")

    if vary:
        specs = _sweep_specs(task, method_names, encoding_names, vary)
        changes_by_variant = {spec.variant: parse_variant(spec.variant) for spec in specs}
    else:
        specs = _combination_specs(task, method_names, encoding_names, changes_by_variant)
    check_names([spec.name for spec in specs])

    arms = []
    for spec in specs:
        try:
            changes = _variant_settings(task, spec, changes_by_variant.get(spec.variant, {}))
            arm_config = changes.pop("config", config)
            changes = {**settings, **changes}
            arm_task, plan = make_plan(
                task, spec.method, seed, evaluations, arm_config, spec.encoding, keep_going, changes
            )
        except InputError as error:
            prefix = f"variant {spec.variant!r}: " if spec.variant else ""
            raise InputError(f"{prefix}{error}") from None
        arms.append(Arm(spec.name, spec.variant, arm_task, plan))
    # The default budget may depend on an arm's settings, so give every arm the largest.
    budget = max(arm.plan.evaluations for arm in arms)
    return [arm.with_plan(evaluations=budget) for arm in arms]


def _find_shared_option(task: BaseTask, settings: Changes) -> str | None:
    """Return an option of the whole comparison, such as "seed", that was given as a setting."""
    for name in _SHARED_OPTIONS:
        if name in settings and name not in task.settings:
            return name
    return None


def _variant_settings(task: BaseTask, spec: _ArmSpec, changes: Changes) -> dict[str, Any]:
    """Check a variant's changes, and return them without "method" and "encoding".

    The spec already holds the variant's method and encoding.
    """
    settings = dict(changes)
    settings.pop("method", None)
    settings.pop("encoding", None)
    option = _find_shared_option(task, settings)
    if option:
        raise InputError(f"{option} cannot differ, or the comparison would be unfair")
    # `is` tells a built-in ablation from a user's variant that only has the same name.
    is_ablation = changes is ABLATIONS.get(spec.variant)
    if settings and is_ablation and spec.encoding in ("gp", "stock-neat"):
        raise InputError(f"it changes the toolkit's NEAT, which {task.name} does not use")
    return settings


def comparison_budget(task: BaseTask, evaluations: int | None, config: ConfigLike) -> int | None:
    """Return the budget of each run in a comparison. None stands for the task's full budget."""
    # A slow task has a shorter budget for comparisons, but that suits only its default config.
    if evaluations is None and config in (None, "default"):
        return usual_comparison(task).evaluations
    return evaluations


def named_variants(variants: Variants) -> dict[str, Changes]:
    """Return each variant's changes, from a user's dict or from the names of built-in ablations."""
    if isinstance(variants, Mapping):
        for name, changes in variants.items():
            _check_name(name)
            if not isinstance(changes, Mapping):
                raise InputError(f"variant {name!r} must be a dict of settings, not {changes!r}")
        return dict(variants)
    names = _parse_names(variants, "variants")
    for name in names:
        if name not in ABLATIONS:
            raise unknown_name_error("variant", name, ABLATIONS)
    return {name: ABLATIONS[name] for name in names}


def _add_methods(task: BaseTask, methods: Methods | None) -> tuple[BaseTask, list[str]]:
    """Return the task with any of the user's own methods added, and the names of all `methods`."""
    if methods is None:
        return task, []
    if isinstance(methods, str):
        methods = methods.split(",")
    elif not isinstance(methods, Iterable):
        methods = [methods]
    names = []
    for method in methods:
        if isinstance(method, str) and not names_python_file(method):
            names.append(method)
        else:  # the user's own method, given as an object or as "FILE.py:NAME"
            task, name = with_method(task, method)
            names.append(name)
    # Parsing puts names in lower case, but a user's own method keeps its capitals.
    spellings = {name.lower(): name for name in methods_of(task)}
    return task, [spellings.get(name, name) for name in _parse_names(names, "methods")]


def _parse_names(words: Names | None, option: str) -> list[str]:
    """Return the names in "a,b" or ["a", "b"], in lower case. Errors mention the `option`."""
    if words is None:
        return []
    if isinstance(words, str):
        words = words.split(",")
    if not isinstance(words, Iterable):
        raise InputError(f"{option} must be a list of names, not {words!r}")
    names = [str(word).strip().lower() for word in words]
    names = [name for name in names if name]
    if not names:
        raise InputError(f"the list of {option} is empty. Name some, or leave it out.")
    if len(set(names)) < len(names):
        raise InputError(f"the list of {option} names one twice. Name each once.")
    return names


def _combination_specs(
    task: BaseTask, methods: list[str], encodings: list[str], variants: dict[str, Changes]
) -> list[_ArmSpec]:
    """Return a spec for each combination of variant, encoding and method.

    An arm's name, such as "small/novelty", has only the parts that tell it from the other arms.
    Unless the user named the methods, random selection is added as a control.
    """
    if not (methods or encodings or variants):
        methods = list(USUAL_METHODS)
    show_encoding = len(encodings) > 1 or not (methods or variants)
    encodings = encodings or [task.encodings[0]]
    specs = []
    # Without variants, every arm's variant is "". Without methods, every arm has the task's method.
    for variant, encoding, method in product(variants or [""], encodings, methods or [task.method]):
        changes = variants.get(variant, {})
        name_parts = [variant] if variant else []
        if "encoding" in changes:
            encoding = str(changes["encoding"])
        elif show_encoding:
            name_parts.append(encoding)
        if "method" in changes:
            method = str(changes["method"])
        elif len(methods) > 1 or not name_parts:
            name_parts.append(method)
        specs.append(_ArmSpec("/".join(name_parts), variant, method, encoding))
    has_control = any(spec.method == "random" for spec in specs)
    if not methods and not has_control:
        specs.append(_ArmSpec("random", "", "random", encodings[0]))
    # A variant that sets its own method gave the same spec for each of `methods`.
    return without_repeats(specs)


def parse_vary(vary: object) -> dict[str, list[str]]:
    """Check a sweep, and return each setting's values as the text that will name the arms."""
    if not isinstance(vary, Mapping):
        raise InputError(f"vary must give each setting's values, {_VARY_EXAMPLE}")
    texts_by_name = {}
    for name, values in vary.items():
        if name in ("method", "encoding"):
            raise InputError(f"vary is for settings. Give the {name}s as {name}s=, or --{name}s.")
        if isinstance(values, str):
            values = values.split(",")
        texts = [_format_value(value) for value in values] if isinstance(values, Iterable) else []
        has_repeats = len(set(texts)) < len(texts)
        if len(texts) < 2 or has_repeats or "" in texts:
            raise InputError(f"vary: {name} needs two or more different values, {_VARY_EXAMPLE}")
        texts_by_name[str(name)] = texts
    combination_count = math.prod(map(len, texts_by_name.values()))
    if combination_count > MOST_ARMS:
        raise InputError(f"vary makes more than the limit of {MOST_ARMS} arms. Try fewer values.")
    return texts_by_name


def _format_value(value: object) -> str:
    """Return a setting's value as text. A tuple such as (3, 4) becomes "3x4"."""
    if isinstance(value, tuple):
        return "x".join(map(str, value))
    return str(value).strip()


def parse_variant(variant: str) -> dict[str, str]:
    """Turn a sweep's variant, such as "k=5 limit=20", into {"k": "5", "limit": "20"}."""
    return dict(_ASSIGNMENT.findall(variant))


def _sweep_specs(
    task: BaseTask, methods: list[str], encodings: list[str], vary: Mapping[str, list[str]]
) -> list[_ArmSpec]:
    """Return an arm for each method and each combination of the varied settings that it uses."""
    show_method = len(methods) > 1
    encodings = encodings or [task.encodings[0]]
    methods = methods or [task.method, "random"]
    specs = []
    for encoding, method in product(encodings, methods):
        for variant in _sweep_variants(task, method, vary):
            name_parts = [variant] if variant else []
            if len(encodings) > 1:
                name_parts.append(encoding)
            if show_method or method == "random" or not variant:
                name_parts.append(method)
            specs.append(_ArmSpec("/".join(name_parts), variant, method, encoding))
    for name in vary:
        if not any(name in parse_variant(spec.variant) for spec in specs):
            choices = join_words(methods_using(task, name.removeprefix("search.")), "or")
            raise InputError(f"vary: no arm's method uses {name}. Add the method {choices}.")
    return without_repeats(specs)


def _sweep_variants(task: BaseTask, method: str, vary: Mapping[str, list[str]]) -> list[str]:
    """Return a name, such as "k=5 limit=20", for each combination that affects this method.

    If none of the varied settings affects the method, return [""].
    """
    assignments = []  # a list for each setting, such as ["k=1", "k=5"]
    for name, values in vary.items():
        # A setting that belongs to no method, such as pop_size, affects every method.
        owning_methods = methods_using(task, name.removeprefix("search."))
        affects_every_method = not owning_methods or name in task.settings
        if affects_every_method or method in owning_methods:
            assignments.append([f"{name}={value}" for value in values])
    return [" ".join(combination) for combination in product(*assignments)]


def _check_name(name: object) -> None:
    """Refuse a name that is not text, or is blank, unprintable or too long."""
    if isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= _LONGEST_NAME:
        return
    raise InputError(f"a name must be 1 to {_LONGEST_NAME} printable characters, not {name!r:.60}")


def check_names(names: Sequence[object]) -> None:
    """Refuse too few or too many arms, and any name that is unprintable or repeated."""
    if not 1 <= len(names) <= MOST_ARMS:
        raise InputError(f"a comparison sets 1 to {MOST_ARMS} arms side by side, not {len(names)}")
    for name in names:
        _check_name(name)
        if names.count(name) > 1:
            raise InputError(f"two arms would be named {name!r}. Give the variant another name.")
