"""`bunnies watch`, `bunnies compare` and `bunnies sweep NAME`."""

import argparse
import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib.metadata import version
from pathlib import Path

from neat_novelty.base import files
from neat_novelty.base.arguments import checked
from neat_novelty.base.folders import new_folder
from neat_novelty.base.rules import SEED, Rule
from neat_novelty.base.settings import parse_assignments, setting_entry
from neat_novelty.base.text import counted
from neat_novelty.bunnies import figures, report
from neat_novelty.bunnies.experiments import PERIODS, SWEEPS, Run, control, divergence, simulate
from neat_novelty.bunnies.learner import Learner
from neat_novelty.bunnies.own_learner import load_learner
from neat_novelty.bunnies.parameters import Parameters, parameter_name
from neat_novelty.bunnies.world import World
from neat_novelty.errors import InputError
from neat_novelty.plots import save_figure

MOST_STEPS = 100_000
MOST_VALUES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    rules = Parameters.rules()
    entries = [setting_entry(name, value, rules[name]) for name, value in Parameters().items()]
    epilog = "\n".join(["Parameters, for --set:", *entries])
    commands = parser.add_subparsers(required=True, metavar="{watch,compare,sweep}")
    for function in watch, compare, sweep:
        about = function.__doc__
        command = commands.add_parser(
            function.__name__, help=about, description=about, epilog=epilog
        )
        command.formatter_class = argparse.RawDescriptionHelpFormatter
        command.set_defaults(function=function)
        add = command.add_argument
        add("--set", action="append", default=[], metavar="NAME=VALUE", help="change a parameter")
        add("--seed", type=checked(SEED), default=1, help="the first world's seed (default 1)")
        add("--out", metavar="DIR", help="a new or empty folder (default: a new one in runs/)")
        add("--learner", metavar="FILE", help="use the Learner in this file, and not ours")
        if function is watch:
            skip, frames = checked(Rule(int, 0, MOST_STEPS)), checked(Rule(int, 1, 1_000))
            add("--skip", type=skip, default=0, metavar="N", help="start after N steps")
            add("--frames", type=frames, default=80, metavar="N", help="of a GIF (default 80)")
        else:
            runs, steps = checked(Rule(int, 1, 1_000)), checked(Rule(int, PERIODS, MOST_STEPS))
            add("--runs", type=runs, default=12, metavar="N", help="pairs of runs (default 12)")
            add("--steps", type=steps, default=1_500, metavar="N", help="in a run (default 1500)")
            add("--json", action="store_true", help="print only a JSON line for each run")
        if function is sweep:
            add("name", metavar="NAME", help=f"{', '.join(SWEEPS)}; or any other, with --values")
            add("--values", metavar="A,B,...", help="the values to try, in place of the usual")


def main(args: argparse.Namespace) -> None:
    parameters = Parameters().changed(parse_assignments(args.set))
    args.make_learner = Learner
    with redirect_stdout(sys.stderr):
        if args.learner is not None:
            args.make_learner = load_learner(args.learner)
            simulate(control(parameters), args.seed, PERIODS, args.make_learner)  # fails early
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
        diverged = window.diverged
    else:
        if args.out is None:
            print("No window can open (no display, or no Tk): writing a GIF.", file=sys.stderr)
        with new_folder(args.out, "bunnies-watch") as folder:
            _progress(f"drawing {args.frames} frames")
            diverged = animate(world, args.skip, args.frames, path := folder / "bunnies.gif")
        _progress("")
        print(f"Wrote {path}")
        _say_whose_learner(args)
    if diverged:
        print(diverged, file=sys.stderr)


def compare(args: argparse.Namespace, parameters: Parameters) -> None:
    """Measure learners against the same bunnies with LR 0, on the same seeds."""
    if parameters.LR == 0:
        raise InputError("with LR=0 the learners would be the control itself. Give LR above 0.")
    with new_folder(args.out, "bunnies-compare") as folder:
        learners, controls = _measure([parameters, control(parameters)], args, folder)
    save_figure(figures.comparison_figure(learners, controls), folder / "compare.png")
    if not divergence(learners):
        save_figure(figures.weights_figure(learners[0]), folder / "weights.png")
    if not args.json:
        print(f"{report.comparison_report(learners, controls)}\nResults are in {folder}")
    _say_whose_learner(args)


def sweep(args: argparse.Namespace, parameters: Parameters) -> None:
    """Measure the effect of one parameter."""
    name = parameter_name(args.name)
    if name in map(parameter_name, parse_assignments(args.set)):
        raise InputError(f"{name} is being swept, so --set cannot fix it. Use --values A,B,...")
    if args.values is None and name not in SWEEPS:
        raise InputError(f"only {', '.join(SWEEPS)} have usual values. Add --values A,B,...")
    values = SWEEPS[name] if args.values is None else args.values.replace(",", " ").split()
    if not 1 <= len(values) <= MOST_VALUES:
        raise InputError(f"--values needs 1 to {MOST_VALUES} numbers, with commas between them")
    varied = sorted({parameters.changed({name: v}) for v in values}, key=lambda p: getattr(p, name))
    # A bunny that never learns has equal Q-values, so only a cost or FOOD_VALUE can affect it.
    same = name in ("DISCOUNT", "LR", "EXPLOITATION")
    baselines = [control(parameters if same else p) for p in varied]
    with new_folder(args.out, f"bunnies-sweep-{name}") as folder:
        groups = _measure(varied + baselines, args, folder)
    learners, controls = groups[: len(varied)], groups[len(varied) :]
    save_figure(figures.sweep_figure(name, learners, controls), folder / "sweep.png")
    if not args.json:
        print(f"{report.sweep_report(name, learners, controls)}\nResults are in {folder}")
    _say_whose_learner(args)


def _say_whose_learner(args: argparse.Namespace) -> None:
    """A student beside their own learner.py might take our results for theirs."""
    if args.learner is None:
        print("The learner is ours. To run your own, add --learner learner.py.", flush=True)


def _measure(
    settings: Sequence[Parameters], args: argparse.Namespace, folder: Path
) -> list[list[Run]]:
    """The runs of each setting, all on the same seeds. One that is listed twice is run once."""
    groups: dict[Parameters, list[Run]] = {parameters: [] for parameters in settings}
    jobs = [(p, seed) for seed in range(args.seed, args.seed + args.runs) for p in groups]
    records: list[files.Data] = []
    try:
        for parameters, seed in jobs:
            _progress(f"run {len(records) + 1} of {len(jobs)}")
            run = simulate(parameters, seed, args.steps, args.make_learner)
            _progress("")
            groups[parameters].append(run)
            records.append(run.record())
            if args.json:
                print(json.dumps(records[-1], allow_nan=False), file=args.json, flush=True)
    except KeyboardInterrupt:
        if records:
            kept = counted(len(records), "finished run")
            print(f"Kept {kept} of {len(jobs)} in {folder / 'results.json'}", file=sys.stderr)
        raise
    finally:
        if records:
            _save(records, args.learner, folder)
    for p, runs in groups.items():
        if trouble := divergence(runs):
            print(
                f"Learning {trouble} with LR={p.LR:g} and DISCOUNT={p.DISCOUNT:g}: the Q-values "
                "grew out of bounds, so no mean is given. Lower LR.",
                file=sys.stderr,
            )
    return [groups[parameters] for parameters in settings]


def _save(records: list[files.Data], learner: str | None, folder: Path) -> None:
    versions = {"python": sys.version.split()[0], "numpy": version("numpy")}
    content = {"versions": versions, **({"learner": learner} if learner else {}), "runs": records}
    files.write_json(folder / "results.json", "bunnies results", 1, content)


def _progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{text:30}\r", end="", file=sys.stderr, flush=True)
