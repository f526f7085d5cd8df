"""`compare TASK`: run several methods or variants, called arms, on the same seeds."""

import argparse
import re
from collections.abc import Mapping
from pathlib import Path

from neat_novelty.base.arguments import argument_type
from neat_novelty.base.settings import parse_assignments
from neat_novelty.cli.finishing import finish_comparison
from neat_novelty.cli.options import add_search_options
from neat_novelty.comparison import FIRST_SEED, new_comparison, new_design
from neat_novelty.comparison.ablations import ABLATIONS
from neat_novelty.comparison.arms import (
    USUAL_METHODS,
    Arm,
    comparison_budget,
    make_arms,
    named_variants,
    parse_vary,
)
from neat_novelty.comparison.design import RUNS, Design
from neat_novelty.comparison.measures import BY
from neat_novelty.comparison.pairs import too_few_runs
from neat_novelty.errors import InputError
from neat_novelty.lab.own_class import describe_lab_class
from neat_novelty.lab.xor_config import CONFIG_XOR, find_config
from neat_novelty.tasks import load_task

# A value may be a list, so a comma separates two settings only where a name and = follow it.
# "a=1,2,b=3" splits into "a=1,2" and "b=3".
_COMMA_BETWEEN_SETTINGS = re.compile(r",(?=\s*\w+\s*=)")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_arm_options(parser)
    parser.add_argument(
        "--vary",
        action="append",
        default=[],
        metavar="NAME=A,B",
        help="make an arm for each of these values; repeat it for every combination",
    )
    parser.add_argument(
        "--by",
        default="",
        metavar="MEASURE",
        help=f"the measure that decides: {', '.join(BY)}, or a figure of the task's own",
    )


def add_arm_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that choose a comparison's arms, and those of any search."""

    def add_list_option(flag: str, about: str) -> None:
        parser.add_argument(
            flag, action="extend", type=lambda text: text.split(","), metavar="A,B", help=about
        )

    add_list_option("--methods", f"for most tasks: {','.join(USUAL_METHODS)}")
    parser.add_argument(
        "--runs", type=argument_type(RUNS), metavar="N", help="for each arm (default: 30 or fewer)"
    )
    add_list_option("--encodings", "such as hyperneat,ft-neat")
    add_list_option("--variants", f"some of {', '.join(ABLATIONS)}")
    parser.add_argument(
        "--variant",
        action="append",
        default=[],
        metavar="NAME:SETTING=VALUE,...",
        help="one of your own, which may set config, method and encoding too; repeat it for more",
    )
    add_search_options(parser)
    parser.set_defaults(seed=FIRST_SEED)


def main(args: argparse.Namespace) -> None:
    vary = parse_vary(parse_assignments(args.vary))
    if len(vary) < len(args.vary):  # the dict keeps only one entry for each name
        raise InputError("--vary names a setting twice. Give all its values at once, as in k=1,5.")
    arms = parse_arms(args, vary)
    run_new_comparison(new_design(arms, args.runs, vary, args.by), args)


def run_new_comparison(design: Design, args: argparse.Namespace) -> None:
    """Make a folder for a comparison or a study, run it there, and report it."""
    with new_comparison(design, args.out, args.cluster) as folder:
        if not design.study:  # the warning is about an ordinary comparison's tests
            warning = too_few_runs(design.arms, design.runs)
            if warning:
                print(f"{warning} Ctrl-C stops this.\n", flush=True)
        finish_comparison(design, folder, args, methods=[arm.method for arm in design.arms])


def parse_arms(args: argparse.Namespace, vary: dict[str, list[str]] | None = None) -> list[Arm]:
    """Return the arms that the command line asks for."""
    task = load_task(args.task)
    arms = make_arms(
        task,
        args.methods,
        args.encodings,
        _parse_variants(args.variants, args.variant),
        seed=args.seed,
        evaluations=comparison_budget(task, args.evaluations, args.config),
        config=args.config,
        keep_going=args.keep_going,
        settings=parse_assignments(args.set),
        vary=vary,
    )
    if args.task == "xor":
        _say_what_xor_measures(args.config)
    return arms


def _say_what_xor_measures(config: str | Path | None) -> None:
    """Say which code and settings are used. A student may assume that their edited scripts are."""
    if config == "default":
        config = CONFIG_XOR
    elif not config:
        config = find_config(script=None)
    print(
        f"{describe_lab_class()} It runs on XOR's own four cases. "
        "Edits to neatXOR.py and noveltyXOR.py play no part.\n"
        f"Settings: {config}, with any changes from --set.\n",
        flush=True,
    )


def _parse_variants(
    built_in_names: list[str] | None, definitions: list[str]
) -> dict[str, Mapping[str, object]]:
    """Return the settings that each variant changes, from --variants and from each --variant."""
    variants = named_variants(built_in_names) if built_in_names else {}
    changes: Mapping[str, object]
    for definition in definitions:
        name, colon, settings = definition.partition(":")
        name = name.strip()
        if name and colon:
            assignments = _COMMA_BETWEEN_SETTINGS.split(settings.strip().strip(","))
            changes = parse_assignments(text for text in assignments if text)
        elif name in ABLATIONS:
            changes = ABLATIONS[name]
        else:
            raise InputError(
                f"--variant {definition!r}: write NAME:SETTING=VALUE,... as in small:pop_size=50, "
                "or 'NAME:' alone for the unchanged settings"
            )
        if name in variants:
            raise InputError(f"two variants are named {name!r}. Give one another name.")
        variants[name] = changes
    return variants
