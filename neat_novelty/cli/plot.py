"""`plot`: stands in for xgraph. Each of its flags works, or is passed over by name."""

import argparse
import re
import sys
from dataclasses import fields

from neat_novelty.base.arguments import Parser
from neat_novelty.base.text import listed
from neat_novelty.errors import InputError
from neat_novelty.lab.datafile import DataFile, read_data

_SWITCHES = ("-P", "-m", "-M", "-p", "-nl", "-lnx", "-lny", "-tk", "-ng", "-h", "--help")
_WITH_VALUE = ("-lx", "-ly", "-t", "-x", "-y", "-o", "-O", "--out")
_PASSED_OVER = re.compile(r"-(a|bar|bb|db|fit[xy]|nb|rv|stk|tkax|P\w+)|=[-+\dx]+")
_PASSED_OVER_WITH_VALUE = re.compile(
    r"-(b[dgw]|bof|br[bw]|device|dig[xy]|display|dl|fg|fmt[xy]|geometry|g[sw]|l[fw]|scale|tf|z[gw])"
)


def add_arguments(parser: Parser) -> None:
    parser.epilog = "-0 NAME names the first set, and so on. xgraph's other flags are passed over."
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a point on each line")
    # Each `dest` is a field of Style.
    add("-lx", dest="x_limits", type=_limits, metavar="LOW,HIGH", help="the limits of the x-axis")
    add("-ly", dest="y_limits", type=_limits, metavar="LOW,HIGH", help="the limits of the y-axis")
    add("-P", "-m", "-M", dest="large_points", action="store_true", help="make each point large")
    add("-p", dest="small_points", action="store_true", help="make each point small")
    add("-nl", dest="no_lines", action="store_true", help="draw no lines between the points")
    add("-lnx", dest="log_x", action="store_true", help="make the x-axis logarithmic")
    add("-lny", dest="log_y", action="store_true", help="make the y-axis logarithmic")
    add("-tk", dest="grid", action="store_false", help="draw ticks, and no grid")
    add("-ng", dest="legend", action="store_false", help="draw no legend")
    add("-t", dest="title", default="", metavar="TITLE", help="the title")
    add("-x", dest="x_label", default="", metavar="NAME", help="the name of the x-axis")
    add("-y", dest="y_label", default="", metavar="NAME", help="the name of the y-axis")
    add("-o", "-O", "--out", help="write a .png, .svg, .pdf or .jpg, and open no window")
    for hidden in "--set-name", "--passed-over":
        add(hidden, action="append", default=[], help=argparse.SUPPRESS)


def translate(words: list[str]) -> list[str]:
    """xgraph takes each flag whole, whereas argparse would read -tk as the title "k"."""
    flags: list[str] = []
    files: list[str] = []
    rest = iter(words)

    def value(flag: str) -> str:
        if (word := next(rest, None)) is None:
            raise InputError(f"neat-novelty plot: {flag} needs a value. See --help.")
        return word

    for word in rest:
        if word == "--":
            files += rest
        elif word in _WITH_VALUE:
            flags.append(f"{word}={value(word)}")
        elif word in _SWITCHES or word.partition("=")[0] in _WITH_VALUE:
            flags.append(word)
        elif re.fullmatch(r"-\d{1,9}", word):
            flags.append(f"--set-name={word[1:]}={value(word)}")
        elif _PASSED_OVER_WITH_VALUE.fullmatch(word):
            flags.append(f"--passed-over={word} {value(word)}")
        elif _PASSED_OVER.fullmatch(word):
            flags.append(f"--passed-over={word}")
        elif word.startswith("-"):
            raise InputError(f"neat-novelty plot: unknown flag {word}. See --help.")
        else:
            files.append(word)
    return [*flags, "--", *files]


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
    for axis, limits, log in ("x", args.x_limits, args.log_x), ("y", args.y_limits, args.log_y):
        if log and limits and limits[0] <= 0:
            raise InputError(f"-l{axis}: the limits of a logarithmic axis must be above 0.")
    passed_over = args.passed_over + _name_sets(files, args.set_name)
    from neat_novelty.lab.data_figure import Style, outside_limits, show_data

    style = Style(**{field.name: getattr(args, field.name) for field in fields(Style)})
    show_data(files, style, args.out)
    if passed_over:
        print(f"Passed over xgraph's {listed(passed_over)}.", file=sys.stderr)
    for file in files:
        if file.stride > 1:
            note = f"has {file.rows:,} points, of which one in {file.stride:,} is drawn."
            print(file.path, note, file=sys.stderr)
    if first.columns > 2 and (style.x_limits or style.no_lines or style.log_x):
        print("-lx, -lnx and -nl do not apply to parallel coordinates.", file=sys.stderr)
    if hidden := outside_limits(files, style):
        print(f"The limits hide {hidden:,} of the points.", file=sys.stderr)


def _name_sets(files: list[DataFile], names: list[str]) -> list[str]:
    """Give each "0=name" to its set, and return the flags that have none."""
    sets, spare = [data for file in files for data in file.sets], []
    for number, _, name in (text.partition("=") for text in names):
        if int(number) < len(sets):
            sets[int(number)].name = name
        else:
            spare.append(f"-{number} {name}")
    return spare
