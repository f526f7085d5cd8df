"""`plot FILE...`: draw data files, as xgraph does. Each of its flags works, or is passed over."""

import argparse
import re
from dataclasses import fields

from neat_novelty.base.arguments import Parser
from neat_novelty.base.text import join_words
from neat_novelty.errors import InputError, warn
from neat_novelty.lab.datafile import DataFile, all_sets, read_data

# The flags that work.
_SWITCHES = ("-P", "-m", "-M", "-p", "-nl", "-lnx", "-lny", "-tk", "-ng", "-h", "--help")
_WITH_VALUE = ("-lx", "-ly", "-t", "-x", "-y", "-o", "-O", "--out")
# xgraph's other flags, such as -bar, -Plaser and =400x300+0+0, or with a value, such as -lw 2.
_PASSED_OVER = re.compile(r"-(a|bar|bb|db|fit[xy]|nb|rv|stk|tkax|P\w+)|=[-+\dx]+")
_PASSED_OVER_WITH_VALUE = re.compile(
    r"-(b[dgw]|bof|br[bw]|device|dig[xy]|display|dl|fg|fmt[xy]|geometry|g[sw]|l[fw]|scale|tf|z[gw])"
)
_SET_NUMBER = re.compile(r"-\d{1,9}")  # as in "-0 NAME", which names the first set
_LARGEST_LIMIT = 1e150  # matplotlib's own arithmetic overflows on much more


def add_arguments(parser: Parser) -> None:
    parser.epilog = "-0 NAME names the first set, and so on. xgraph's other flags are passed over."
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a point on each line")
    # Each `dest` is a field of Style.
    add(
        "-lx",
        dest="x_limits",
        type=_parse_limits,
        metavar="LOW,HIGH",
        help="the limits of the x-axis",
    )
    add(
        "-ly",
        dest="y_limits",
        type=_parse_limits,
        metavar="LOW,HIGH",
        help="the limits of the y-axis",
    )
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
    for flag in "--set-name", "--passed-over":  # only `translate` writes these
        add(flag, action="append", default=[], help=argparse.SUPPRESS)


def translate(words: list[str]) -> list[str]:
    """Rewrite an xgraph command line as one that argparse reads in the same way.

    xgraph takes each flag whole, whereas argparse would read -tk as the title "k".
    """
    flags = []
    files: list[str] = []
    remaining = iter(words)

    def take_value(flag: str) -> str:
        """Take the next word as the flag's value. The loop below then skips that word."""
        value = next(remaining, None)
        if value is None:
            raise InputError(f"neat-novelty plot: {flag} needs a value. See --help.")
        return value

    for word in remaining:
        if word == "--":  # all the words after it are files
            files.extend(remaining)
        elif word in _WITH_VALUE:
            flags.append(f"{word}={take_value(word)}")
        elif word in _SWITCHES or word.split("=")[0] in _WITH_VALUE:  # as in -P or -lx=0,1
            flags.append(word)
        elif _SET_NUMBER.fullmatch(word):  # "-0 NAME" becomes "--set-name=0=NAME"
            flags.append(f"--set-name={word.removeprefix('-')}={take_value(word)}")
        elif _PASSED_OVER_WITH_VALUE.fullmatch(word):
            flags.append(f"--passed-over={word} {take_value(word)}")
        elif _PASSED_OVER.fullmatch(word):
            flags.append(f"--passed-over={word}")
        elif word.startswith("-"):
            raise InputError(f"neat-novelty plot: unknown flag {word}. See --help.")
        else:
            files.append(word)
    return [*flags, "--", *files]


def _parse_limits(text: str) -> tuple[float, float]:
    """Turn text such as "0,1" into the low and the high limit of an axis."""
    try:
        low, high = map(float, text.split(","))
        if -_LARGEST_LIMIT <= low < high <= _LARGEST_LIMIT:
            return low, high
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(
        f"must be two numbers, the lower first, as in 0,1, not {text!r}"
    )


def main(args: argparse.Namespace) -> None:
    """Read the files, draw them, and say what the picture leaves out."""
    files = [read_data(path) for path in args.files]
    first = files[0]
    for file in files:
        if file.columns != first.columns:
            raise InputError(
                f"{file.path} has {file.columns} columns and {first.path} has {first.columns}. "
                "Plot them one at a time."
            )
    _check_log_limits("-lx", args.x_limits, args.log_x)
    _check_log_limits("-ly", args.y_limits, args.log_y)
    passed_over = args.passed_over + _name_sets(files, args.set_name)

    # matplotlib is slow to import, so it waits until the input has been checked.
    from neat_novelty.lab.data_figure import Style, count_hidden_points, show_data

    # Each field of Style is an option of the same name.
    values = {field.name: getattr(args, field.name) for field in fields(Style)}
    style = Style(**values)
    show_data(files, style, args.out)

    if passed_over:
        warn(f"Passed over xgraph's {join_words(passed_over)}.")
    for file in files:
        if file.stride > 1:
            warn(f"{file.path} has {file.rows:,} points, of which one in {file.stride:,} is drawn.")
    # Data with more than two columns is drawn as parallel coordinates.
    if first.columns > 2 and (style.x_limits or style.no_lines or style.log_x):
        warn("-lx, -lnx and -nl do not apply to parallel coordinates.")
    hidden = count_hidden_points(files, style)
    if hidden:
        warn(f"The limits hide {hidden:,} of the points.")


def _check_log_limits(flag: str, limits: tuple[float, float] | None, logarithmic: bool) -> None:
    if logarithmic and limits and min(limits) <= 0:
        raise InputError(f"{flag}: the limits of a logarithmic axis must be above 0.")


def _name_sets(files: list[DataFile], assignments: list[str]) -> list[str]:
    """Name the data sets by assignments such as "0=name". Return the flags that match no set."""
    sets = all_sets(files)
    unused_flags = []
    for assignment in assignments:
        number, name = assignment.split("=", maxsplit=1)
        if int(number) < len(sets):
            sets[int(number)].name = name
        else:
            unused_flags.append(f"-{number} {name}")
    return unused_flags
