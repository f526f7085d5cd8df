"""A plan: all that decides a search, but for the task's code."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from neat_novelty import scoring
from neat_novelty.config import Config, Schema, format_config, layered, parse_config
from neat_novelty.errors import InputError, require_extra, require_neat, suggest, unknown
from neat_novelty.evolvers import evolver_class
from neat_novelty.files import read_text
from neat_novelty.scoring.methods import make_scorer
from neat_novelty.settings import FLAG, SEED, Rule
from neat_novelty.task import Task
from neat_novelty.tasks import load_task, runs_users_code

BUDGET = Rule(int, 1, 1_000_000_000)


@dataclass(frozen=True)
class Plan:
    task: str
    method: str
    encoding: str
    seed: int
    evaluations: int
    keep_going: bool
    config: Config  # in full: the evolver's sections, and [Novelty]
    settings: dict[str, Any]  # the task's
    source: str | None  # the text of the task's data file
    inputs: int
    outputs: int


def methods_of(task: Task) -> tuple[str, ...]:
    return scoring.METHODS[:3] if task.novelty_rule == "lab" else scoring.METHODS


def make_plan(
    task: Task | str,
    method: str | None = None,
    seed: int | None = None,
    evaluations: int | None = None,
    config: str | Path | None = None,
    encoding: str | None = None,
    keep_going: bool = False,
    settings: Mapping[str, Any] | None = None,
) -> tuple[Task, Plan]:
    """Check everything and fill in the defaults. The task comes back with its settings applied."""
    task = load_task(task)
    method, encoding = method or task.method, encoding or task.encodings[0]
    _check_choices(task, method, encoding)
    schema = _schema(task, encoding)
    own, changes = _sort_settings(task, schema, settings or {})
    task = task.with_settings(own)
    evolver = evolver_class(encoding)
    named, source = task.configs(encoding), str(config or "default")
    full = layered({"Novelty": scoring.DEFAULTS}, evolver.defaults(task))
    builtin = named.get(source, named.get("default"))
    if builtin:
        full = layered(full, parse_config(read_text(builtin), source, schema))
    if source not in (*named, "default"):
        if source == "paper" and not Path(source).exists():
            raise InputError(f"{task.name} has no published config. Give --config a file instead.")
        if suggest(source, named) and not Path(source).exists():
            raise unknown("config", source, named)
        stated = parse_config(read_text(source), source, schema)
        full = evolver.with_file(task, full, _implying(full, stated))
    full = layered(full, _implying(full, changes))
    full["Novelty"] = {name: full["Novelty"][name] for name in schema["Novelty"]}
    stated_seed = full.get("NEAT", {}).pop("seed", None)
    full = evolver.checked(task, full, source if config else "the settings")
    seed = stated_seed if seed is None else seed
    # A user may mend a default in their file before resuming, so only their changes are kept.
    kept = own if runs_users_code(task.name) else task.settings
    plan = Plan(
        task=task.name,
        method=method,
        encoding=encoding,
        seed=secrets.randbelow(1_000_000) if seed is None else SEED.parse("seed", seed),
        evaluations=BUDGET.parse(
            "evaluations", task.budget(full) if evaluations is None else evaluations
        ),
        keep_going=bool(keep_going),
        config=full,
        settings={name: task.settings[name] for name in kept},
        source=task.source,
        inputs=task.inputs,
        outputs=task.outputs,
    )
    make_scorer(method, task, plan.config["Novelty"], 0)  # it checks its own settings
    return task, plan


def plan_from_data(data: dict[str, Any], where: str, given: Task | str | None) -> tuple[Task, Plan]:
    """A stored plan, checked as strictly as a new one, and its task.

    Nothing that the data names is ever imported: a user's task must be `given` again.
    """
    name = data["task"]
    if given is None and runs_users_code(name):
        raise InputError(
            f"{where}: this run used a task of its own ({name!r}), and a run folder never loads "
            "code. If you trust that task, give it again: --task FILE.py:NAME"
        )
    if given is not None and not runs_users_code(name) and getattr(given, "name", given) != name:
        raise InputError(f"{where}: this run's task is the built-in {name!r}. Leave out --task.")
    task = load_task(name if given is None else given, data["source"])
    _check_choices(task, data["method"], data["encoding"])
    task = task.with_settings(data["settings"])
    for field in "inputs", "outputs":
        if getattr(task, field) != data[field]:
            raise InputError(
                f"{where}: the run's networks have {data[field]} {field}, but the task now has "
                f"{getattr(task, field)}. Change it back, or start a new run."
            )
    config = parse_config(format_config(data["config"]), where, _schema(task, data["encoding"]))
    checked = {
        "seed": SEED.parse(f"{where}: seed", data["seed"]),
        "evaluations": BUDGET.parse(f"{where}: evaluations", data["evaluations"]),
        "keep_going": FLAG.parse(f"{where}: keep_going", data["keep_going"]),
        "config": evolver_class(data["encoding"]).checked(task, config, where),
    }
    return task, Plan(**(data | checked))


def _check_choices(task: Task, method: str, encoding: str) -> None:
    require_neat()
    if method not in methods_of(task):
        raise unknown("method", method, methods_of(task))
    if encoding not in task.encodings:
        raise unknown(f"encoding for {task.name}", encoding, task.encodings)
    if task.novelty_rule != "lab":
        require_extra("experiments", task.name)


def _schema(task: Task, encoding: str) -> Schema:
    rules = scoring.RULES
    if task.novelty_rule == "lab":
        rules = {name: Rule(rules[name].kind, rules[name].low) for name in scoring.LAB_SETTINGS}
    return {"Novelty": rules} | dict(evolver_class(encoding).schema)


def _sort_settings(
    task: Task, schema: Schema, settings: Mapping[str, Any]
) -> tuple[dict[str, Any], Config]:
    """Split `--set` names into the task's own and the config's."""
    homes = {name: section for section, rules in schema.items() for name in rules}
    own: dict[str, Any] = {}
    changes: Config = {}
    for given, value in settings.items():
        owner, _, name = given.rpartition(".")
        if name in task.rules and name in homes and not owner:
            raise InputError(
                f"both the task and the search have a setting {name!r}: "
                f"write task.{name} or search.{name}"
            )
        if name in task.rules and owner in ("", "task"):
            own[name] = value
        elif name in homes and owner in ("", "search"):
            changes.setdefault(homes[name], {})[name] = schema[homes[name]][name].parse(name, value)
        else:
            raise unknown("setting", given, [*task.rules, *homes])
    return own, changes


def _implying(usual: Config, stated: Config) -> Config:
    novelty = scoring.with_implied_admission(
        usual["Novelty"]["admission"], stated.get("Novelty", {})
    )
    return layered(stated, {"Novelty": novelty})
