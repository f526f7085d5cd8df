"""`bunnies watch`, `bunnies compare` and `bunnies sweep NAME`: run the Q-learning world."""

import argparse
import json
import platform
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib.metadata import version
from itertools import product
from pathlib import Path

from neat_novelty.base import files
from neat_novelty.base.arguments import add_count_option, argument_type
from neat_novelty.base.folders import new_folder
from neat_novelty.base.rules import SEED
from neat_novelty.base.settings import parse_assignments, setting_entry
from neat_novelty.base.text import pluralize
from neat_novelty.bunnies import figures, report
from neat_novelty.bunnies.experiments import (
    PERIODS,
    SWEEPS,
    Run,
    control,
    describe_divergence,
    simulate,
)
from neat_novelty.bunnies.learner import Learner
from neat_novelty.bunnies.parameters import Parameters, parse_parameter_name
from neat_novelty.bunnies.student_learner import load_learner
from neat_novelty.bunnies.world import World
from neat_novelty.errors import InputError, warn
from neat_novelty.plots import save_figure

MOST_STEPS = 100_000
MOST_VALUES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add a subcommand for each of the functions watch, compare and sweep."""
    rules = Parameters.rules()
    entries = [setting_entry(name, value, rules[name]) for name, value in Parameters().items()]
    subparsers = parser.add_subparsers(required=True, metavar="{watch,compare,sweep}")
    for function in watch, compare, sweep:
        subparser = subparsers.add_parser(
            function.__name__,
            help=function.__doc__,
            description=function.__doc__,
            epilog="\n".join(["Parameters, for --set:", *entries]),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        subparser.set_defaults(function=function)  # `main` calls it
        _add_options(subparser, function.__name__)


def _add_options(parser: argparse.ArgumentParser, subcommand: str) -> None:
    """Add the options of the subcommand "watch", "compare" or "sweep"."""
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="change a parameter"
    )
    parser.add_argument(
        "--seed", type=argument_type(SEED), default=1, help="the first world's seed (default 1)"
    )
    parser.add_argument(
        "--out", metavar="DIR", help="a new or empty folder (default: a new one in runs/)"
    )
    parser.add_argument(
        "--learner", metavar="FILE", help="use the Learner in this file, and not ours"
    )
    if subcommand == "watch":
        add_count_option(
            parser, "--skip", default=0, low=0, high=MOST_STEPS, help="start after N steps"
        )
        add_count_option(
            parser, "--frames", default=80, low=1, high=1_000, help="of a GIF (default 80)"
        )
    else:
        add_count_option(
            parser, "--runs", default=12, low=1, high=1_000, help="pairs of runs (default 12)"
        )
        add_count_option(
            parser,
            "--steps",
            default=1_500,
            low=PERIODS,
            high=MOST_STEPS,
            help="in a run (default 1500)",
        )
        parser.add_argument(
            "--json", action="store_true", help="print only a JSON line for each run"
        )
    if subcommand == "sweep":
        parser.add_argument(
            "name", metavar="NAME", help=f"{', '.join(SWEEPS)}; or any other, with --values"
        )
        parser.add_argument(
            "--values", metavar="A,B,...", help="the values to try, in place of the usual"
        )


def main(args: argparse.Namespace) -> None:
    """Load the learner, and run the chosen subcommand."""
    parameters = Parameters().with_changes(parse_assignments(args.set))
    args.make_learner = Learner  # the subcommands find the learner here
    if args.learner is not None:
        with redirect_stdout(sys.stderr):  # keep the student's own prints out of the results
            args.make_learner = load_learner(args.learner)
            # A very short run shows a broken learner before any folder is made.
            simulate(control(parameters), args.seed, PERIODS, args.make_learner)
    args.function(args, parameters)


def watch(args: argparse.Namespace, parameters: Parameters) -> None:
    """Open a live window. With --out, or without a display, write an animation."""
    from neat_novelty.bunnies.window import Window, animate
    from neat_novelty.plots.window import has_window

    world = World(parameters, args.seed, args.make_learner)
    if args.out is None and has_window():
        window = Window(world)
        window.advance(args.skip)
        _say_whose_learner(args)
        window.show()
        divergence = window.divergence
    else:
        if args.out is None:
            warn("No window can open (no display, or no Tk): writing a GIF.")
        with new_folder(args.out, "bunnies-watch") as folder:
            _show_progress(f"drawing {args.frames} frames")
            path = folder / "bunnies.gif"
            divergence = animate(world, args.skip, args.frames, path)
        _show_progress("")
        print(f"Wrote {path}")
        _say_whose_learner(args)
    if divergence:
        warn(divergence)


def compare(args: argparse.Namespace, parameters: Parameters) -> None:
    """Measure learners against the same bunnies with LR 0, on the same seeds."""
    if parameters.LR == 0:
        raise InputError("with LR=0 the learners would be the control itself. Give LR above 0.")
    with new_folder(args.out, "bunnies-compare") as folder:
        learners, controls = _run_all([parameters, control(parameters)], args, folder).values()
    save_figure(figures.comparison_figure(learners, controls), folder / "compare.png")
    if not describe_divergence(learners):
        save_figure(figures.weights_figure(learners[0]), folder / "weights.png")
    if not args.json:
        print(f"{report.comparison_report(learners, controls)}\nResults are in {folder}")
    _say_whose_learner(args)


def sweep(args: argparse.Namespace, parameters: Parameters) -> None:
    """Measure the effect of one parameter."""
    name = parse_parameter_name(args.name)
    if any(parse_parameter_name(fixed) == name for fixed in parse_assignments(args.set)):
        raise InputError(f"{name} is being swept, so --set cannot fix it. Use --values A,B,...")
    values = _values_to_sweep(name, args.values)
    distinct_variants = {parameters.with_changes({name: value}) for value in values}
    variants = sorted(distinct_variants, key=lambda variant: variant[name])

    # A control never learns, so its Q-values stay equal and these three parameters cannot affect
    # it. One control then serves for every value. A cost or FOOD_VALUE needs a control for each.
    if name in ("DISCOUNT", "LR", "EXPLOITATION"):
        baselines = [control(parameters)] * len(variants)
    else:
        baselines = [control(variant) for variant in variants]
    with new_folder(args.out, f"bunnies-sweep-{name}") as folder:
        runs_by_variant = _run_all(variants + baselines, args, folder)
    learners = [runs_by_variant[variant] for variant in variants]
    controls = [runs_by_variant[baseline] for baseline in baselines]
    save_figure(figures.sweep_figure(name, learners, controls), folder / "sweep.png")
    if not args.json:
        print(f"{report.sweep_report(name, learners, controls)}\nResults are in {folder}")
    _say_whose_learner(args)


def _values_to_sweep(name: str, values_option: str | None) -> Sequence[object]:
    """Return the values that --values lists, or else the usual ones for this parameter."""
    if values_option is None:
        if name not in SWEEPS:
            raise InputError(f"only {', '.join(SWEEPS)} have usual values. Add --values A,B,...")
        return SWEEPS[name]
    values = values_option.replace(",", " ").split()
    if not 1 <= len(values) <= MOST_VALUES:
        raise InputError(f"--values needs 1 to {MOST_VALUES} numbers, with commas between them")
    return values


def _say_whose_learner(args: argparse.Namespace) -> None:
    """If the built-in learner ran, say so. A student might mistake its results for their own."""
    if args.learner is None:
        print("The learner is ours. To run your own, add --learner learner.py.", flush=True)


def _run_all(
    variants: Sequence[Parameters], args: argparse.Namespace, folder: Path
) -> dict[Parameters, list[Run]]:
    """Simulate each variant on the same seeds, save the records, and return each one's runs.

    The dict keeps the order of `variants`. A variant that is listed twice is run once.
    """
    runs_by_variant: dict[Parameters, list[Run]] = {variant: [] for variant in variants}
    seeds = range(args.seed, args.seed + args.runs)
    jobs = list(product(seeds, runs_by_variant))
    records: list[files.Data] = []
    try:
        for seed, variant in jobs:
            _show_progress(f"run {len(records) + 1} of {len(jobs)}")
            run = simulate(variant, seed, args.steps, args.make_learner)
            _show_progress("")
            runs_by_variant[variant].append(run)
            records.append(run.record())
            if args.json:
                print(json.dumps(records[-1], allow_nan=False), file=args.json, flush=True)
    except KeyboardInterrupt:
        if records:
            count = pluralize(len(records), "finished run")
            warn(f"Kept {count} of {len(jobs)} in {folder / 'results.json'}")
        raise
    finally:
        if records:
            _save_records(records, args.learner, folder)

    for variant, runs in runs_by_variant.items():
        divergence = describe_divergence(runs)
        if divergence:
            warn(
                f"Learning {divergence} with LR={variant.LR:g} and DISCOUNT={variant.DISCOUNT:g}: "
                "the Q-values grew out of bounds, so no mean is given. Lower LR."
            )
    return runs_by_variant


def _save_records(records: list[files.Data], learner_file: str | None, folder: Path) -> None:
    """Write results.json, which holds the runs' records and the versions that made them."""
    content: files.Data = {
        "versions": {"python": platform.python_version(), "numpy": version("numpy")}
    }
    if learner_file:
        content["learner"] = learner_file
    content["runs"] = records
    files.write_json(folder / "results.json", "bunnies results", 1, content)


def _show_progress(text: str) -> None:
    """Overwrite the terminal's current line with the text. An empty text clears the line."""
    if sys.stderr.isatty():
        # \r goes back to the start of the line, and padding to 30 characters wipes the old text.
        print(f"\r{text:30}\r", end="", file=sys.stderr, flush=True)
