"""`plot`: stands in for xgraph, with the flags that the lab uses."""

import argparse
import re
import sys
from pathlib import Path

from neat_novelty.errors import InputError
from neat_novelty.lab.datafile import read_data


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Before Python 3.14, argparse takes the "-1,1" of "-lx -1,1" for an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a point on each line")
    add("-lx", type=_limits, metavar="LOW,HIGH", help="the limits of the x-axis")
    add("-ly", type=_limits, metavar="LOW,HIGH", help="the limits of the y-axis")
    add("-P", action="store_true", help="make each point large")
    add("-nl", action="store_true", help="draw no lines between the points")
    add("-t", default="", metavar="TITLE", help="the title")
    add("-x", default="", metavar="NAME", help="the name of the x-axis")
    add("-y", default="", metavar="NAME", help="the name of the y-axis")
    add("-o", "--out", metavar="OUT", help="write a .png, .svg, .pdf or .jpg, and open no window")


def _limits(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, text.split(","))
        if -1e150 <= low < high <= 1e150:
            return low, high
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(
        f"must be two numbers, the lower first, as in 0,1, not {text!r}"
    )


def main(args: argparse.Namespace) -> None:
    files = [read_data(path) for path in args.files]
    first = files[0]
    for file in files:
        if file.columns != first.columns:
            raise InputError(
                f"{file.path} has {file.columns} columns and {first.path} has {first.columns}. "
                "Plot them one at a time."
            )
    from neat_novelty.lab.data_figure import Style, draw_data, outside_limits
    from neat_novelty.plots.window import show_or_save

    style = Style(args.lx, args.ly, args.P, args.nl, args.t, args.x, args.y)
    parallel = first.columns > 2
    show_or_save(
        lambda figure: draw_data(figure.add_subplot(), files, style),
        size=(8, 5) if parallel else (6.5, 6),
        out=args.out,
        name=Path(first.path).stem,
    )
    if parallel and (args.lx or args.nl):
        print("-lx and -nl do not apply to parallel coordinates.", file=sys.stderr)
    elif not parallel and (hidden := outside_limits(files, style)):
        print(f"The limits hide {hidden:,} of the points.", file=sys.stderr)
