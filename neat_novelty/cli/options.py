"""Options that several commands share, and the --help that lists a task's settings."""

import argparse
from collections import defaultdict
from pathlib import Path

from neat_novelty.base.arguments import argument_type
from neat_novelty.base.config import merge_configs
from neat_novelty.base.rules import SEED
from neat_novelty.base.settings import rules_of, setting_entry
from neat_novelty.base.text import join_words
from neat_novelty.engine.plan import Plan
from neat_novelty.errors import warn
from neat_novelty.lab.own_class import describe_lab_class
from neat_novelty.runner.planning import BUDGET, STOPPING, make_plan, settings_schema
from neat_novelty.runner.workers.pool import WORKERS
from neat_novelty.scoring.choice import methods_of, methods_using
from neat_novelty.scoring.lab_rule import LAB_NOVELTY
from neat_novelty.task import BaseTask

# The settings that --help and the manual put first.
OFTEN_CHANGED = (
    "pop_size", "k", "limit", "threshold", "rescale", "cells", "node_add_prob", "conn_add_prob",
    "weight_mutate_power", "survival_threshold", "target_species", "size_cost",
)  # fmt: skip


class _StoreOnce(argparse.Action):
    """This action stores an option's value, and refuses the option if it comes a second time."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        args: argparse.Namespace,
        value: object,
        option: str | None = None,
    ) -> None:
        if getattr(args, self.dest) is not None:
            parser.error(f"{option} can be given only once. Add further changes with --set")
        setattr(args, self.dest, value)


class _HelpWithSettings(argparse.Action):
    """This action prints --help, and then the settings of the task that was named before it."""

    def __call__(
        self, parser: argparse.ArgumentParser, args: argparse.Namespace, *_: object
    ) -> None:  # type: ignore[override]
        parser.print_help()
        if args.task is None:
            print("\nGive a task before --help to list its settings.")
        else:
            # Only the command `run` has --method, so `args` may lack it.
            settings = _format_settings(args.task, method=getattr(args, "method", None))
            print(f"\nSettings of {args.task}, for --set:\n{settings}")
        parser.exit()


def _format_settings(task_name: str, method: str | None) -> str:
    """List a task's settings: first the common ones, then each method's, and then the rest."""
    task, plan = make_plan(task_name, method)
    rules = merge_configs({"task": rules_of(task.settings)}, settings_schema(task, plan.encoding))
    values = merge_configs({"task": task.settings}, plan.config)
    often_changed = []
    by_methods = defaultdict(list)  # by the methods that use them, as in "novelty and blend"
    seldom_changed = []
    for section in rules:
        for setting, rule in rules[section].items():
            if setting not in values[section]:
                continue
            if setting in STOPPING:  # a search ignores neat-python's settings for when to stop
                continue
            entry = setting_entry(setting, values[section][setting], rule)
            methods = methods_using(task, setting)
            if methods and section != "task":
                by_methods[join_words(methods)].append(entry)
            elif section == "task" or setting in OFTEN_CHANGED:
                often_changed.append(entry)
            else:
                seldom_changed.append(entry)
    lines = ["\n".join(often_changed)]
    for method_names, entries in by_methods.items():
        lines += [f"\nOnly for {method_names}:", *entries]
    lines.append("\nSeldom changed. Those with no sentence are in neat-python's manual:")
    lines.append("\n".join(seldom_changed))
    return "\n".join(lines)


def say_local_files(task: BaseTask, plans: list[Plan], config: object) -> None:
    """Tell the user which config file and which NoveltySearch class will be used.

    The XOR task takes both from the working folder if it finds them there, which may be a surprise.
    `config` is the config that the user chose, if any.
    """
    if not config and task.origin.config:
        warn(f"Settings: {task.origin.config}, with any changes from --set.")
    uses_lab_class = any(methods_of(task)[plan.method] == LAB_NOVELTY for plan in plans)
    if uses_lab_class and Path("noveltySearch.py").exists():
        warn(describe_lab_class())


def add_search_options(parser: argparse.ArgumentParser, task: str | None = None) -> None:
    """Add the options that `run`, `compare` and the studies all take. A study may fix the task."""
    add_plan_options(parser, task)
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="a new or empty folder (default: under runs/)"
    )
    add_worker_options(parser)
    add_json_option(parser)


def add_plan_options(parser: argparse.ArgumentParser, task: str | None = None) -> None:
    """Add the options that decide a search: its task, seed, budget and settings."""
    parser.add_argument(
        "-h", "--help", action=_HelpWithSettings, nargs=0, help="show this, and the task's settings"
    )
    if task is None:
        parser.add_argument(
            "task", help="a name that the command 'tasks' lists, or your own FILE.py:NAME"
        )
    parser.set_defaults(task=task)
    parser.add_argument(
        "--seed",
        type=argument_type(SEED),
        metavar="N",
        help="the seed of the run, or of the first run",
    )
    parser.add_argument(
        "--evaluations",
        type=argument_type(BUDGET),
        metavar="N",
        help="how many trials a run may use",
    )
    parser.add_argument(
        "--config",
        action=_StoreOnce,
        metavar="FILE",
        help="a neat-python config file, 'paper' or 'default'",
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="change a setting"
    )
    parser.add_argument(
        "--keep-going", action="store_true", help="use the whole budget despite a solution"
    )


def add_worker_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument(
        "--workers",
        type=argument_type(WORKERS),
        metavar="N",
        help="processes (default: one for a run, and one on each core for a long comparison)",
    )
    group.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler")


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print only a line of JSON a run")


def add_folder_options(parser: argparse.ArgumentParser) -> None:
    """Add the options with which `resume` and `show` open a folder."""
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--task", metavar="FILE.py:NAME", help="needed for a task of your own")
    parser.add_argument(
        "--method",
        action="append",
        default=[],
        metavar="FILE.py:NAME",
        help="needed for each method of your own",
    )
    add_json_option(parser)
