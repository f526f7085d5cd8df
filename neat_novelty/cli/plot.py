"""`plot`: stands in for xgraph. Each of its flags works, or is passed over by name."""

import argparse
import re
import sys
from pathlib import Path

from neat_novelty.base.arguments import Parser
from neat_novelty.base.text import listed
from neat_novelty.errors import InputError
from neat_novelty.lab.datafile import DataFile, read_data

_SWITCHES = {
    "-P": "make each point large",
    "-p": "make each point small",
    "-m": "mark each point, as -P does",
    "-M": "the same as -m",
    "-nl": "draw no lines between the points",
    "-lnx": "make the x-axis logarithmic",
    "-lny": "make the y-axis logarithmic",
    "-tk": "draw ticks, and no grid",
    "-ng": "draw no legend",
}
_WITH_VALUE = ("-lx", "-ly", "-t", "-x", "-y", "-o", "-O", "--out")
_PASSED_OVER = re.compile(r"-(a|bar|bb|db|fit[xy]|nb|rv|stk|tkax|P\w+)|=[-+\dx]+")
_PASSED_OVER_WITH_VALUE = re.compile(
    r"-(b[dgw]|bof|br[bw]|device|dig[xy]|display|dl|fg|fmt[xy]|geometry|g[sw]|l[fw]|scale|tf|z[gw])"
)


def add_arguments(parser: Parser) -> None:
    parser.translate = _from_xgraph
    parser.epilog = "-0 NAME names the first set, and so on. xgraph's other flags are passed over."
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a point on each line")
    add("-lx", type=_limits, metavar="LOW,HIGH", help="the limits of the x-axis")
    add("-ly", type=_limits, metavar="LOW,HIGH", help="the limits of the y-axis")
    for flag, about in _SWITCHES.items():
        add(flag, action="store_true", help=about)
    add("-t", default="", metavar="TITLE", help="the title")
    add("-x", default="", metavar="NAME", help="the name of the x-axis")
    add("-y", default="", metavar="NAME", help="the name of the y-axis")
    add("-o", "-O", "--out", help="write a .png, .svg, .pdf or .jpg, and open no window")
    for hidden in "--set-name", "--passed-over":
        add(hidden, action="append", default=[], help=argparse.SUPPRESS)


def _from_xgraph(words: list[str]) -> list[str]:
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
        elif word in (*_SWITCHES, "-h", "--help") or word.partition("=")[0] in _WITH_VALUE:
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
    for axis, limits, logarithmic in ("x", args.lx, args.lnx), ("y", args.ly, args.lny):
        if logarithmic and limits and limits[0] <= 0:
            raise InputError(f"-l{axis}: the limits of a logarithmic axis must be above 0.")
    passed_over = args.passed_over + _name_sets(files, args.set_name)
    from neat_novelty.lab.data_figure import Style, draw_data, outside_limits
    from neat_novelty.lab.xor_archive import cases_of, draw_archive
    from neat_novelty.plots.window import show_or_save

    style = Style(
        x_limits=args.lx,
        y_limits=args.ly,
        large_points=args.P or args.m or args.M,
        small_points=args.p,
        no_lines=args.nl,
        title=args.t,
        x_label=args.x,
        y_label=args.y,
        log_x=args.lnx,
        log_y=args.lny,
        grid=not args.tk,
        legend=not args.ng,
    )
    parallel = first.columns > 2
    notes = [f"Passed over xgraph's {listed(passed_over)}."] if passed_over else []
    notes += [
        f"{file.path} has {file.rows:,} points, of which one in {file.stride:,} is drawn."
        for file in files
        if file.stride > 1
    ]
    if parallel and (args.lx or args.nl or args.lnx):
        notes.append("-lx, -lnx and -nl do not apply to parallel coordinates.")
    if hidden := outside_limits(files, style):
        notes.append(f"The limits hide {hidden:,} of the points.")
    name, own_axes = Path(first.path).stem, args.ly or args.lny or args.x or args.y
    if len(files) == 1 and not own_axes and (cases := cases_of(first)):
        show_or_save(lambda f: draw_archive(f, first, cases, args.t), (6, 5), args.out, name)
    else:
        size = (8, 5) if parallel else (6.5, 6)
        show_or_save(lambda f: draw_data(f.add_subplot(), files, style), size, args.out, name)
    for note in notes:
        print(note, file=sys.stderr)


def _name_sets(files: list[DataFile], names: list[str]) -> list[str]:
    """Give each "0=name" to its set, and return the flags that have none."""
    sets, spare = [data for file in files for data in file.sets], []
    for number, _, name in (text.partition("=") for text in names):
        if int(number) < len(sets):
            sets[int(number)].name = name
        else:
            spare.append(f"-{number} {name}")
    return spare
