"""`check PATH...`: mark the lab's and the homework's submissions."""

import argparse
import json
import re
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from neat_novelty.base.arguments import checked
from neat_novelty.base.files import check_writable, unwritable, write_text
from neat_novelty.base.rules import Rule
from neat_novelty.base.tables import write_csv
from neat_novelty.base.text import counted, listed
from neat_novelty.course.layout import EXPECTED, find_submissions
from neat_novelty.course.marking import mark_all
from neat_novelty.course.parts import ASSIGNMENTS
from neat_novelty.course.points import DEFAULTS, read_points
from neat_novelty.course.report import Marked, printable, table
from neat_novelty.errors import InputError, require_neat

_WARNING = "Checking runs the submitted code, which can do anything that you can."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    parser.epilog = f"{_WARNING} The exit status is 0 if every part passes, and 1 if any fails."
    about = f"a {EXPECTED}, a student's folder, or a class's folder or zip"
    add("paths", nargs="+", type=Path, metavar="PATH", help=about)
    add("--json", action="store_true", help="print only a JSON line for each submission")
    add("--csv", type=Path, metavar="FILE", help="also write a row for each, for a grade book")
    add("--feedback", type=Path, metavar="DIR", help="also write a page for each, to hand back")
    add("--gradescope", type=Path, metavar="FILE", help="also write one submission's results.json")
    add("--points", type=Path, metavar="FILE", help="the parts' points, in lines like 'main, 5'")
    about = "which one to mark (default: the one that most students handed in)"
    add("--assignment", choices=ASSIGNMENTS, type=str.lower, help=about)
    seconds = checked(Rule(float, 0.1, 3_600))
    add("--timeout", type=seconds, default=10, metavar="S", help="seconds for a part (default 10)")


def main(args: argparse.Namespace) -> int:
    require_neat()
    worth = read_points(args.points) if args.points else DEFAULTS
    inputs = {path.resolve() for path in filter(None, [*args.paths, args.points])}
    for path in filter(None, (args.csv, args.gradescope, args.feedback)):
        if path.resolve() in inputs:
            raise InputError(f"{path}: is to be read, so cannot be written too. Use another name.")
    for path in filter(None, (args.csv, args.gradescope)):
        check_writable(path)
    with tempfile.TemporaryDirectory(prefix="check-", ignore_cleanup_errors=True) as scratch:
        alone, ignored = bool(args.gradescope), args.feedback and args.feedback.resolve()
        submissions, skipped = find_submissions(
            args.paths, Path(scratch), args.assignment, alone, ignored
        )
        count = counted(len(submissions), "submission")
        if args.gradescope and len(submissions) > 1:
            raise InputError(f"--gradescope is for one student, but there are {count}. Use --csv.")
        if args.feedback:
            _make_folder(args.feedback)
        for path in skipped:
            print(f"Skipped {printable(path)}, which is no student's.", file=sys.stderr)
        if not args.json:
            print(f"{count}. {_WARNING}\n", file=sys.stderr)
        everyone = []
        with closing(mark_all(submissions, args.timeout)) as marked:
            for submission, marks in zip(submissions, marked):
                everyone.append(row := Marked(submission, marks, worth))
                if args.json:
                    print(json.dumps(row.record()), file=args.json, flush=True)
    try:
        _write_files(everyone, args)
    finally:  # a file that Excel has open must not cost the marks
        if not args.json:
            flags = [f"FLAG: {printable(flag)}" for flag in row.flags]
            print(table(everyone) if len(everyone) > 1 else "\n".join([row.page(), *flags]))
    if written := [str(path) for path in (args.csv, args.feedback, args.gradescope) if path]:
        print(f"\nWrote {listed(written)}.", file=sys.stderr)
    return 0 if all(row.passed == len(row.marks) for row in everyone) else 1


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise unwritable(folder, error) from None
    check_writable(folder / "page.txt")


def _write_files(everyone: list[Marked], args: argparse.Namespace) -> None:
    taken: set[str] = set()
    for row in everyone if args.feedback else []:
        who = " ".join(dict.fromkeys([row.who.student, row.who.id])).strip()
        name = re.sub(r"[^\w-]+", "_", who)[:60]
        while name.lower() in taken:  # as Windows and macOS do not tell the cases apart
            name += "_"
        taken.add(name.lower())
        title = f"Marks for {who}, from {Path(*Path(row.who.name).parts[-2:])}"
        write_text(args.feedback / f"{name}.txt", f"{printable(title)}\n\n{row.page()}\n")
    if args.gradescope:
        write_text(args.gradescope, json.dumps(everyone[0].for_gradescope(), indent=1) + "\n")
    if args.csv:
        write_csv(args.csv, [row.grade_book_row() for row in everyone])
