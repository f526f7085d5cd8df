"""`sweep threshold` and `sweep k`: how one setting changes the archive of the 2-d demo."""

import argparse
from dataclasses import replace

from neat_novelty.base.arguments import checked
from neat_novelty.base.files import check_writable
from neat_novelty.base.rules import SEED, Rule
from neat_novelty.errors import InputError
from neat_novelty.lab.own_class import describe_lab_class
from neat_novelty.lab.sweep import DEMO, sweep

_RULES = DEMO.rules()
_VALUES = {"threshold": "0.0,0.2,0.3,0.4", "k": "1,3,10,20"}
_MOST_VALUES = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("varied", choices=_VALUES, type=str.lower, help="the setting to vary")
    usual = "; ".join(f"{name} {values}" for name, values in _VALUES.items())
    add("--values", metavar="A,B,...", help=f"its values (default: {usual})")
    for name, rule in _RULES.items():
        add(f"--{name}", type=checked(rule), help=f"{rule.help} The default is {DEMO[name]}.")
    runs = checked(Rule(int, 1, 2_000))
    add("--runs", type=runs, default=100, metavar="N", help="seeds to run (default: 100)")
    add("--seed", type=checked(SEED), default=1, metavar="N", help="the first, which is drawn")
    add("-o", "--out", metavar="OUT", help="write a .png, .svg, .pdf or .jpg, and open no window")


def main(args: argparse.Namespace) -> None:
    varied = args.varied
    fixed = {name: getattr(args, name) for name in _RULES if getattr(args, name) is not None}
    if varied in fixed:
        raise InputError(f"sweep {varied} varies {varied}: give --values in place of --{varied}")
    texts = (_VALUES[varied] if args.values is None else args.values).replace(",", " ").split()
    if not 1 <= len(texts) <= _MOST_VALUES:
        raise InputError(f"--values needs 1 to {_MOST_VALUES} values, as in {_VALUES[varied]}")
    values = [_RULES[varied].parse(f"--values: each {varied}", text) for text in texts]
    if args.out is not None:
        check_writable(args.out)

    variants = [replace(DEMO, **fixed, **{varied: value}) for value in values]
    result = sweep(varied, variants, range(args.seed, args.seed + args.runs))
    print(result.table())
    print(f"{describe_lab_class()} It ran on the demo's two loops.", flush=True)

    from neat_novelty.lab.sweep_figure import draw_sweep, sweep_size
    from neat_novelty.plots.window import show_or_save

    size = sweep_size(result)
    show_or_save(lambda figure: draw_sweep(figure, result), size, args.out, f"sweep-{varied}")
