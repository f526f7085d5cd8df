"""`sweep threshold` and `sweep k`: show how one setting changes the 2-d demo's archive."""

import argparse
from dataclasses import replace
from typing import Any

from neat_novelty.base.arguments import add_count_option, argument_type
from neat_novelty.base.files import check_writable
from neat_novelty.base.rules import SEED
from neat_novelty.errors import InputError
from neat_novelty.lab.own_class import describe_lab_class
from neat_novelty.lab.sweep import DEMO_SETTINGS, run_sweep

_RULES = DEMO_SETTINGS.rules()
_DEFAULT_VALUES = {"threshold": "0.0,0.2,0.3,0.4", "k": "1,3,10,20"}
_MOST_VALUES = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "varied", choices=_DEFAULT_VALUES, type=str.lower, help="the setting to vary"
    )
    defaults = "; ".join(f"{name} {values}" for name, values in _DEFAULT_VALUES.items())
    parser.add_argument("--values", metavar="A,B,...", help=f"its values (default: {defaults})")
    for name, rule in _RULES.items():
        parser.add_argument(
            f"--{name}",
            type=argument_type(rule),
            help=f"{rule.help} The default is {DEMO_SETTINGS[name]}.",
        )
    add_count_option(
        parser, "--runs", default=100, low=1, high=2_000, help="seeds to run (default: 100)"
    )
    parser.add_argument(
        "--seed", type=argument_type(SEED), default=1, metavar="N", help="the first, which is drawn"
    )
    parser.add_argument("-o", "--out", help="write a .png, .svg, .pdf or .jpg, and open no window")


def main(args: argparse.Namespace) -> None:
    """Run the demo with each value of the varied setting, then print a table and draw it."""
    varied = args.varied
    options = vars(args)  # --k, --limit and --threshold are looked up by name
    fixed = {name: options[name] for name in _RULES if options[name] is not None}
    if varied in fixed:
        raise InputError(f"sweep {varied} varies {varied}: give --values in place of --{varied}")
    values = _parse_values(varied, args.values)
    if args.out is not None:
        check_writable(args.out)

    settings = replace(DEMO_SETTINGS, **fixed)
    variants = [replace(settings, **{varied: value}) for value in values]
    sweep = run_sweep(varied, variants, seeds=range(args.seed, args.seed + args.runs))
    print(sweep.format_table())
    print(f"{describe_lab_class()} It ran on the demo's two loops.", flush=True)

    # matplotlib is slow to import, so it waits until the table is printed.
    from neat_novelty.lab.sweep_figure import show_sweep

    show_sweep(sweep, args.out)


def _parse_values(varied: str, values_option: str | None) -> list[Any]:
    """Return the values that --values lists, or else the default ones for the varied setting."""
    default = _DEFAULT_VALUES[varied]
    if values_option is None:
        values_option = default
    texts = values_option.replace(",", " ").split()
    if not 1 <= len(texts) <= _MOST_VALUES:
        raise InputError(f"--values needs 1 to {_MOST_VALUES} values, as in {default}")
    return [_RULES[varied].parse(f"--values: each {varied}", text) for text in texts]
