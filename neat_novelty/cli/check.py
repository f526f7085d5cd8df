"""`check PATH...`: mark the lab's and the homework's submissions."""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from neat_novelty.base.arguments import checked
from neat_novelty.base.rules import Rule
from neat_novelty.base.text import counted, listed
from neat_novelty.course.entering import enter_marks, require_enterable
from neat_novelty.course.gradebook import read_gradebook
from neat_novelty.course.intake import EXPECTED, find_submissions
from neat_novelty.course.marking import mark_all
from neat_novelty.course.outputs import Outputs
from neat_novelty.course.parts import ASSIGNMENTS
from neat_novelty.course.report import Marked, printable, table
from neat_novelty.course.scheme import Scheme, read_scheme
from neat_novelty.course.scratch import scratch_folder
from neat_novelty.course.submissions import Submission
from neat_novelty.errors import InputError, require_neat

_WARNING = "Checking runs the submitted code, which can do anything that you can."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    parser.epilog = f"{_WARNING} The exit status is 0 if every part passes, and 1 if any fails."
    about = f"a {EXPECTED}, a student's folder, or a class's folder or zip"
    add("paths", nargs="+", type=Path, metavar="PATH", help=about)
    about = "a course site's export, whose copy NAME-marked gets the marks"
    add("--gradebook", type=Path, metavar="FILE", help=about)
    add("--column", metavar="NAME", help="the grade book's column to fill (default Grade)")
    add("--json", action="store_true", help="print only a JSON line for each submission")
    add("--csv", type=Path, metavar="FILE", help="also write a row for each, with all its parts")
    add("--feedback", type=Path, metavar="DIR", help="also write a page for each, to hand back")
    add("--gradescope", type=Path, metavar="FILE", help="also write one submission's results.json")
    add("--tests", type=Path, metavar="FILE.py", help="further parts: its functions test_*")
    add("--points", type=Path, metavar="FILE", help="the parts' points, in lines like 'main, 5'")
    about = "which one to mark (default: the one that most students handed in)"
    add("--assignment", choices=ASSIGNMENTS, type=str.lower, help=about)
    seconds = checked(Rule(float, 0.1, 3_600))
    add("--timeout", type=seconds, default=10, metavar="S", help="seconds for a part (default 10)")


def main(args: argparse.Namespace) -> int:
    require_neat()
    if args.column and not args.gradebook:
        raise InputError("--column names a column of a grade book. Add --gradebook FILE.")
    scheme = read_scheme(args.points, args.tests, args.timeout)
    book = read_gradebook(args.gradebook, args.column or "Grade") if args.gradebook else None
    outputs = Outputs(args.csv, args.gradescope, args.feedback, book)

    with scratch_folder() as scratch:
        alone = bool(args.gradescope)
        submissions, skipped = find_submissions(args.paths, scratch, args.assignment, alone)
        _require_markable(submissions, scheme, alone)
        if book:
            require_enterable(submissions, book)
        outputs.prepare(submissions)
        for path in skipped:
            print(f"Skipped {printable(path)}, which is no student's.", file=sys.stderr)
        if not args.json:
            print(f"{counted(len(submissions), 'submission')}. {_WARNING}\n", file=sys.stderr)

        # A student who could see a flag would edit a copy until it went.
        is_class = _is_class(submissions)
        flagging = bool(is_class or args.csv or args.json or args.gradebook or args.gradescope)
        everyone = [
            Marked(submission, marks, scheme.points, flagging)
            for submission, marks in zip(submissions, mark_all(submissions, scheme))
        ]

    account = enter_marks(everyone, book) if book else ""
    try:
        outputs.write(everyone)
    finally:  # a file that cannot be written must not cost the marks
        _show(everyone, is_class, args)
    if account:
        print(f"\n{account}")
    if outputs.names:
        print(f"\nWrote {listed(outputs.names)}.", file=sys.stderr)
    return 0 if all(row.passed == len(row.marks) for row in everyone) else 1


def _require_markable(submissions: list[Submission], scheme: Scheme, alone: bool) -> None:
    if alone and len(submissions) > 1:
        count = counted(len(submissions), "submission")
        raise InputError(f"--gradescope is for one student, but there are {count}. Use --csv.")
    for submission in submissions:
        if not (scheme.our_parts(submission.due) or scheme.tests):
            files = listed(submission.due)
            raise InputError(f"--points makes every part of {files} worth 0. Give one some points.")


def _is_class(submissions: list[Submission]) -> bool:
    """Return whether there are several students. One student may name each of their files."""
    due = Counter(file for submission in submissions for file in submission.due)
    return max(due.values()) > 1


def _show(everyone: list[Marked], is_class: bool, args: argparse.Namespace) -> None:
    if args.json:
        for row in everyone:
            print(json.dumps(row.record()), file=args.json, flush=True)
    elif is_class:
        print(table(everyone))
    else:
        print("\n\n".join(row.page() for row in everyone))
        for flag in (flag for row in everyone for flag in row.flags):
            print(f"FLAG: {printable(flag)}")
