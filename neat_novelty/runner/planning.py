"""Making a plan from a user's arguments."""

import inspect
import os
import re
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from neat_novelty.base.config import Config, Schema, layered, parse_config
from neat_novelty.base.files import Data, read_text
from neat_novelty.base.rules import SEED, Rule
from neat_novelty.base.settings import defaults_of, rules_of, schema_of
from neat_novelty.base.text import listed
from neat_novelty.engine.plan import Plan
from neat_novelty.errors import InputError, require_neat, suggest, unknown
from neat_novelty.evolvers import ENCODINGS, evolver_class
from neat_novelty.lab.xor import GENERATIONS
from neat_novelty.networks.config_object import config_as_text
from neat_novelty.runner.noise.settings import TrialSettings
from neat_novelty.runner.starts import Start, network_size, saved_starts
from neat_novelty.scoring.choice import (
    MethodLike,
    make_scorer,
    method_settings,
    methods_of,
    with_method,
)
from neat_novelty.scoring.repertoire import RepertoireSettings, make_repertoire
from neat_novelty.scoring.settings import FOR_OWN_TASKS
from neat_novelty.task import BaseTask
from neat_novelty.tasks import load_task

if TYPE_CHECKING:
    import neat

ConfigLike: TypeAlias = "str | Path | neat.Config | None"
BUDGET = Rule(int, 1, 1_000_000_000)
RUN_SETTINGS = (TrialSettings, RepertoireSettings)
# What users take for a setting, or for an argument of the other function.
_NOT_SETTINGS = {
    "generations": "The budget is counted in evaluations: give evaluations=N, or --evaluations N.",
    "population": "Did you mean 'pop_size'?",
    "method": "compare takes methods=[...], and search takes method=.",
    "encoding": "compare takes encodings=[...], and search takes encoding=.",
}
# A neat-python config must hold these, and they would be taken and ignored.
STOPPING = ("fitness_threshold", "fitness_criterion", "no_fitness_termination")


def make_plan(
    task: BaseTask | str,
    method: MethodLike | None = None,
    seed: int | None = None,
    evaluations: int | None = None,
    config: ConfigLike = None,
    encoding: str | None = None,
    keep_going: bool = False,
    settings: Mapping[str, object] | None = None,
    start: Start = (),
) -> tuple[BaseTask, Plan]:
    """Check everything and fill in the defaults. The task comes back with its settings applied."""
    task = load_task(task)
    task, method = with_method(task, task.method if method is None else method)
    encoding, config = encoding or task.encodings[0], config or task.origin.config
    own, changes = _sort_settings(task, method, settings_schema(task, encoding), settings or {})
    task = task.with_settings(own)
    is_name = isinstance(config, str | os.PathLike | None)
    source, text = (
        (str(config or ""), "") if is_name else ("the neat.Config", config_as_text(config))
    )
    full = full_config(task, encoding, source or "default", changes, text)
    stated_seed = full.get("NEAT", {}).pop("seed", None)
    evolver = evolver_class(encoding)
    full = evolver.checked(task, full, source or "the settings")
    seed = stated_seed if seed is None else seed
    if evaluations is None:
        evaluations = task.evaluations or GENERATIONS * full["NEAT"]["pop_size"]
    # A user may edit a default in their file before resuming, so only their changes are kept.
    kept = task.settings if task.origin.built_in else own
    make_scorer(task, method, full, 0)  # these check their own settings
    make_repertoire(task, RepertoireSettings.read(full))
    if methods_of(task)[method].from_repertoire and not full["Repertoire"]["repertoire_size"]:
        raise InputError(f"{method} breeds from the repertoire. Set repertoire_size above 0.")
    starts, budget = saved_starts(task, encoding, start), BUDGET.parse("evaluations", evaluations)
    if len(starts) > budget:
        raise InputError(f"start has {len(starts):,} individuals to try. Raise evaluations.")
    return task, Plan(
        task.name,
        method,
        encoding,
        secrets.randbelow(1_000_000) if seed is None else SEED.parse("seed", seed),
        budget,
        bool(keep_going),
        full,
        {name: task.settings[name] for name in kept},
        task.origin.data,
        *network_size(task.shape),
        starts,
        ranges=parameter_ranges(task),
    )


def parameter_ranges(task: BaseTask) -> list[list]:
    return [[name, *ends] for name, ends in getattr(task.shape, "ranges", {}).items()]


def settings_schema(task: BaseTask, encoding: str) -> Schema:
    require_neat()
    if encoding in ENCODINGS and encoding not in task.encodings:
        raise InputError(
            f"{task.name} does not take the encoding {encoding}. It takes {listed(task.encodings)}."
        )
    if encoding not in task.encodings:
        raise unknown(f"encoding for {task.name}", encoding, task.encodings)
    return layered(
        schema_of(*method_settings(task)), evolver_class(encoding).schema, schema_of(*RUN_SETTINGS)
    )


def full_config(
    task: BaseTask, encoding: str, source: str, changes: Config, text: str = ""
) -> Config:
    """The parts' defaults, the task's config, the user's file or its `text`, and then `--set`."""
    evolver, schema = evolver_class(encoding), settings_schema(task, encoding)
    named = task.configs(encoding)
    full = layered(defaults_of(*method_settings(task), *RUN_SETTINGS), evolver.defaults(task))
    if not task.origin.built_in:
        full = layered(full, FOR_OWN_TASKS)
    if builtin := named.get(source, named.get("default")):
        full = layered(full, parse_config(read_text(builtin), source, schema))
    if source not in (*named, "default"):
        if source == "paper" and not Path(source).exists():
            raise InputError(f"{task.name} has no published config. Give --config a file instead.")
        if suggest(source, named) and not Path(source).exists():
            raise unknown("config", source, named)
        stated = parse_config(without_shared_trials(text or read_text(source)), source, schema)
        full = evolver.with_file(task, full, _with_implied(task, full, stated))
    full = layered(full, _with_implied(task, full, changes))
    return {section: values for section in schema if (values := full.get(section))}


def _with_implied(task: BaseTask, usual: Config, stated: Config) -> Config:
    for part in method_settings(task):
        implied = part.with_implied(usual[part.section], stated.get(part.section, {}))
        stated = layered(stated, {part.section: implied})
    return stated


def _sort_settings(
    task: BaseTask, method: str, schema: Schema, settings: Mapping[str, object]
) -> tuple[Data, Config]:
    """Split `--set` names into the task's own and the config's."""
    homes = {
        name: section for section, rules in schema.items() for name in rules if name not in STOPPING
    }
    rules = rules_of(task.settings)
    own: Data = {}
    changes: Config = {}
    for given, value in settings.items():
        owner, _, name = given.rpartition(".")
        if name in rules and name in homes and not owner:
            raise InputError(
                f"both the task and the search have a setting {name!r}: "
                f"write task.{name} or search.{name}"
            )
        if name in rules and owner in ("", "task"):
            own[name] = value
        elif name in homes and owner in ("", "search"):
            changes.setdefault(homes[name], {})[name] = schema[homes[name]][name].parse(name, value)
        elif name in STOPPING:
            raise InputError(
                f"{name} would do nothing, as no fitness ends a search. Say when the task is "
                "solved instead, as in Outcome(behavior, objective, solved=objective >= 0.5)."
            )
        else:
            hint = _setting_hint(task, method, given, value, [*rules, *homes])
            raise InputError(f"unknown setting {given!r}.{hint}")
    return own, changes


def _setting_hint(task: BaseTask, method: str, name: str, value: object, known: list[str]) -> str:
    scorer = methods_of(task)[method].scorer
    own = isinstance(scorer, type) and not scorer.__module__.startswith("neat_novelty.")
    if own and name in inspect.signature(scorer).parameters:
        return f" To pass it to the scorer, make the method {scorer.__name__}({name}={value})."
    for word, advice in _NOT_SETTINGS.items():
        if name in (word, f"{word}s"):
            return f" {advice}"
    listed_by = f"run {task.name if task.origin.built_in else 'TASK'} --help"
    return f"{suggest(name, known)} '{listed_by}' lists the settings."


def without_shared_trials(text: str, values: str = "true") -> str:
    """An earlier run's config.ini, without the line for what is now always so."""
    return re.sub(rf"(?im)^shared_trials *= *({values})", "", text)
