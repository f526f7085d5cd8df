import argparse
import re
from collections.abc import Mapping

from neat_novelty.base.arguments import checked
from neat_novelty.base.files import Data
from neat_novelty.base.settings import parse_assignments
from neat_novelty.cli.finishing import finish_comparison
from neat_novelty.cli.options import add_search_options
from neat_novelty.comparison import FIRST_SEED, new_comparison, new_design
from neat_novelty.comparison.ablations import ABLATIONS
from neat_novelty.comparison.arms import (
    USUAL_METHODS,
    Arm,
    checked_vary,
    comparison_budget,
    make_arms,
    named_variants,
)
from neat_novelty.comparison.design import RUNS, Design
from neat_novelty.comparison.measures import BY
from neat_novelty.comparison.pairs import too_few_runs
from neat_novelty.errors import InputError
from neat_novelty.lab.own_class import describe_lab_class
from neat_novelty.lab.xor_config import CONFIG_XOR, find_config
from neat_novelty.tasks import load_task


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_arm_options(parser)
    about = "make an arm for each of these values; repeat it for every combination"
    parser.add_argument("--vary", action="append", default=[], metavar="NAME=A,B", help=about)
    about = f"the measure that decides: {', '.join(BY)}, or a figure of the task's own"
    parser.add_argument("--by", default="", metavar="MEASURE", help=about)


def add_arm_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    lists: Data = {"action": "extend", "type": lambda text: text.split(",")}
    add("--methods", **lists, metavar="A,B", help=f"for most tasks: {','.join(USUAL_METHODS)}")
    add("--runs", type=checked(RUNS), metavar="N", help="for each arm (default: 30 or fewer)")
    add("--encodings", **lists, metavar="A,B", help="such as hyperneat,ft-neat")
    add("--variants", **lists, metavar="A,B", help=f"some of {', '.join(ABLATIONS)}")
    add(
        "--variant",
        action="append",
        default=[],
        metavar="NAME:SETTING=VALUE,...",
        help="one of your own, which may set config, method and encoding too; repeat it for more",
    )
    add_search_options(parser)
    parser.set_defaults(seed=FIRST_SEED)


def main(args: argparse.Namespace) -> None:
    vary = checked_vary(parse_assignments(args.vary))
    if len(vary) < len(args.vary):
        raise InputError("--vary names a setting twice. Give all its values at once, as in k=1,5.")
    finish(new_design(arms_of(args, vary), args.runs, vary, args.by), args)


def finish(design: Design, args: argparse.Namespace) -> None:
    """Give a new comparison or study its folder, and carry it through."""
    with new_comparison(design, args.out, args.cluster) as folder:
        if not design.study and (hopeless := too_few_runs(design.arms, design.runs)):
            print(f"{hopeless} Ctrl-C stops this.\n", flush=True)
        finish_comparison(design, folder, args, [arm.plan.method for arm in design.arms])


def arms_of(args: argparse.Namespace, vary: dict[str, list[str]] | None = None) -> list[Arm]:
    task = load_task(args.task)
    arms = make_arms(
        task,
        args.methods,
        args.encodings,
        _variants(args.variants, args.variant),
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


def _say_what_xor_measures(given: str | None) -> None:
    """A student who has edited the scripts might suppose that those are measured."""
    config = CONFIG_XOR if given == "default" else given or find_config(None)
    print(
        f"{describe_lab_class()} It runs on XOR's own four cases. "
        "Edits to neatXOR.py and noveltyXOR.py play no part.\n"
        f"Settings: {config}, with any changes from --set.\n",
        flush=True,
    )


def _variants(built_in: list[str] | None, own: list[str]) -> dict[str, Mapping[str, object]]:
    variants = named_variants(built_in) if built_in else {}
    for text in own:
        name, colon, settings = (part.strip() for part in text.partition(":"))
        if not colon and name in ABLATIONS:
            changes: Mapping[str, object] = ABLATIONS[name]
        elif not (colon and name):
            raise InputError(
                f"--variant {text!r}: write NAME:SETTING=VALUE,... as in small:pop_size=50, "
                "or 'NAME:' alone for the unchanged settings"
            )
        else:
            # A comma parts two settings only where a name and = follow, as a value may be a list.
            assignments = re.split(r",(?=\s*\w+\s*=)", settings.strip(","))
            changes = parse_assignments(filter(None, assignments))
        if name in variants:
            raise InputError(f"two variants are named {name!r}. Give one another name.")
        variants[name] = changes
    return variants
