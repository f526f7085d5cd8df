"""Checking a user's arguments and settings, and making a run's plan from them."""

import inspect
import os
import re
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from neat_novelty.base.config import Config, Schema, merge_configs, parse_config
from neat_novelty.base.files import Data, read_text
from neat_novelty.base.rules import SEED, Rule
from neat_novelty.base.settings import defaults_of, rules_of, schema_of
from neat_novelty.base.text import join_words
from neat_novelty.engine.plan import Plan
from neat_novelty.errors import InputError, require_neat, suggest, unknown_name_error
from neat_novelty.evolvers import ENCODINGS, evolver_class
from neat_novelty.lab.xor import GENERATIONS
from neat_novelty.networks.config_object import config_as_text
from neat_novelty.runner.noise.retrials import TrialSettings
from neat_novelty.runner.starts import Start, inputs_and_outputs, start_to_data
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
# Advice for names that users mistake for a setting, or mix up between `search` and `compare`.
_ADVICE_BY_NAME = {
    "generations": "The budget is counted in evaluations: give evaluations=N, or --evaluations N.",
    "population": "Did you mean 'pop_size'?",
    "method": "compare takes methods=[...], and search takes method=.",
    "encoding": "compare takes encodings=[...], and search takes encoding=.",
}
# A neat-python config file must hold these. A search ignores them, so a user may not set them.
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
    """Check the arguments, and return the task with its settings applied, and the run's plan."""
    task = load_task(task)
    if method is None:
        method = task.method
    task, method = with_method(task, method)
    encoding = encoding or task.encodings[0]
    config = config or task.origin.config

    # Some settings are the task's, and the rest change the config.
    schema = settings_schema(task, encoding)
    task_settings, changes = _split_settings(task, method, schema, settings or {})
    task = task.with_settings(task_settings)
    # `source` names the config. Only a neat.Config brings its `text`, as it has no file to read.
    if isinstance(config, str | os.PathLike | None):
        source = str(config or "")
        text = ""
    else:
        source = "the neat.Config"
        text = config_as_text(config)
    merged = assemble_config(task, encoding, source or "default", changes, text)
    config_seed = merged.get("NEAT", {}).pop("seed", None)
    merged = evolver_class(encoding).checked(task, merged, source or "the settings")
    _check_method_settings(task, method, merged)

    start_data = start_to_data(task, encoding, start)
    if evaluations is None:  # use the task's budget, or else as many generations as the lab runs
        evaluations = task.evaluations or GENERATIONS * merged["NEAT"]["pop_size"]
    budget = BUDGET.parse("evaluations", evaluations)
    if len(start_data) > budget:
        raise InputError(f"start has {len(start_data):,} individuals to try. Raise evaluations.")

    if seed is None:
        seed = secrets.randbelow(1_000_000) if config_seed is None else config_seed
    # For a user's task, store only the settings that they gave here. They may edit the other
    # settings' defaults in their file before resuming.
    stored_names = task.settings if task.origin.built_in else task_settings
    inputs, outputs = inputs_and_outputs(task.shape)
    return task, Plan(
        task=task.name,
        method=method,
        encoding=encoding,
        seed=SEED.parse("seed", seed),
        evaluations=budget,
        keep_going=bool(keep_going),
        config=merged,
        settings={name: task.settings[name] for name in stored_names},
        source=task.origin.data,
        inputs=inputs,
        outputs=outputs,
        start=start_data,
        ranges=parameter_ranges(task),
    )


def _check_method_settings(task: BaseTask, method: str, config: Config) -> None:
    """Raise InputError if the settings of the scorer or the repertoire do not fit."""
    # The two constructors check their settings, so make each object and throw it away.
    make_scorer(task, method, config, 0)
    make_repertoire(task, RepertoireSettings.read(config))
    if methods_of(task)[method].from_repertoire and not config["Repertoire"]["repertoire_size"]:
        raise InputError(f"{method} breeds from the repertoire. Set repertoire_size above 0.")


def parameter_ranges(task: BaseTask) -> list[list]:
    """Return [name, low, high] for each of the task's named parameters."""
    ranges = getattr(task.shape, "ranges", {})  # only a vector's shape has any
    return [[name, *bounds] for name, bounds in ranges.items()]


def settings_schema(task: BaseTask, encoding: str) -> Schema:
    """Return the rules of every config setting, by section, for this task and encoding."""
    require_neat()
    if encoding in ENCODINGS and encoding not in task.encodings:
        offered = join_words(task.encodings)
        raise InputError(f"{task.name} does not take the encoding {encoding}. It takes {offered}.")
    if encoding not in task.encodings:
        raise unknown_name_error(f"encoding for {task.name}", encoding, task.encodings)
    return merge_configs(
        schema_of(*method_settings(task)), evolver_class(encoding).schema, schema_of(*RUN_SETTINGS)
    )


def assemble_config(
    task: BaseTask, encoding: str, source: str, changes: Config, text: str = ""
) -> Config:
    """Return every setting: the defaults, changed by the task's config, the user's and `changes`.

    `source` names a built-in config or the user's file. If `text` is given, it is used in place of
    that file's contents.
    """
    evolver = evolver_class(encoding)
    schema = settings_schema(task, encoding)
    built_in_files = task.configs(encoding)
    config = merge_configs(
        defaults_of(*method_settings(task), *RUN_SETTINGS), evolver.defaults(task)
    )
    if not task.origin.built_in:
        config = merge_configs(config, FOR_OWN_TASKS)
    built_in_file = built_in_files.get(source, built_in_files.get("default"))
    if built_in_file:
        config = merge_configs(config, parse_config(read_text(built_in_file), source, schema))

    if source != "default" and source not in built_in_files:  # it names a file of the user's
        if source == "paper" and not Path(source).exists():
            raise InputError(f"{task.name} has no published config. Give --config a file instead.")
        if suggest(source, built_in_files) and not Path(source).exists():  # probably a typo
            raise unknown_name_error("config", source, built_in_files)
        text = remove_shared_trials(text or read_text(source))
        from_file = parse_config(text, source, schema)
        config = evolver.with_file(task, config, _add_implied_settings(task, config, from_file))

    config = merge_configs(config, _add_implied_settings(task, config, changes))
    # Put the sections in the schema's order, and leave out the empty ones.
    return {section: config[section] for section in schema if config.get(section)}


def _add_implied_settings(task: BaseTask, config: Config, changes: Config) -> Config:
    """Return a user's changes to the config, plus any method settings that the changes imply."""
    for settings in method_settings(task):
        section = settings.section
        implied = settings.with_implied(config[section], changes.get(section, {}))
        changes = merge_configs(changes, {section: implied})
    return changes


def _split_settings(
    task: BaseTask, method: str, schema: Schema, settings: Mapping[str, object]
) -> tuple[Data, Config]:
    """Split a user's settings into the task's settings and changes to the config."""
    section_by_name = {}
    for section, rules in schema.items():
        section_by_name.update({name: section for name in rules if name not in STOPPING})
    task_rules = rules_of(task.settings)

    task_settings: Data = {}
    changes: Config = {}
    for full_name, value in settings.items():
        prefix, _, name = full_name.rpartition(".")  # as in "k", "task.k" or "search.k"
        if name in task_rules and name in section_by_name and not prefix:
            raise InputError(
                f"both the task and the search have a setting {name!r}: "
                f"write task.{name} or search.{name}"
            )
        if name in task_rules and prefix in ("", "task"):
            task_settings[name] = value
        elif name in section_by_name and prefix in ("", "search"):
            section = section_by_name[name]
            changes.setdefault(section, {})[name] = schema[section][name].parse(name, value)
        elif name in STOPPING:
            raise InputError(
                f"{name} would do nothing, as no fitness ends a search. Say when the task is "
                "solved instead, as in Outcome(behavior, objective, solved=objective >= 0.5)."
            )
        else:
            hint = _setting_hint(task, method, full_name, value, [*task_rules, *section_by_name])
            raise InputError(f"unknown setting {full_name!r}.{hint}")
    return task_settings, changes


def _setting_hint(
    task: BaseTask, method: str, name: str, value: object, valid_names: list[str]
) -> str:
    """Return advice about an unknown setting, beginning with a space."""
    scorer = methods_of(task)[method].scorer
    is_users_class = isinstance(scorer, type) and not scorer.__module__.startswith("neat_novelty.")
    if is_users_class and name in inspect.signature(scorer).parameters:
        return f" To pass it to the scorer, make the method {scorer.__name__}({name}={value})."
    for word, advice in _ADVICE_BY_NAME.items():
        if name in (word, f"{word}s"):
            return f" {advice}"
    task_name = task.name if task.origin.built_in else "TASK"
    return f"{suggest(name, valid_names)} 'run {task_name} --help' lists the settings."


def remove_shared_trials(text: str, values: str = "true") -> str:
    """Remove "shared_trials = true" from an old config's text, as trials are now always shared.

    `values` is a pattern for the values to remove, such as "true|false".
    """
    return re.sub(f"^shared_trials *= *({values})", "", text, flags=re.IGNORECASE | re.MULTILINE)
