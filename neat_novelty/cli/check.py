"""`check PATH...`: test the lab's and the homework's submissions."""

import argparse
import json
import sys
from contextlib import closing

from neat_novelty.base.arguments import checked
from neat_novelty.base.files import check_writable
from neat_novelty.base.rules import Rule
from neat_novelty.base.tables import write_csv
from neat_novelty.base.text import counted
from neat_novelty.course import report
from neat_novelty.course.marking import mark_all
from neat_novelty.course.submissions import EXPECTED, find_submissions
from neat_novelty.errors import require_neat

_WARNING = "Checking runs the submitted code, which can do anything that you can."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    parser.epilog = f"{_WARNING} The exit status is 0 if every part passes, and 1 if any fails."
    add("paths", nargs="+", metavar="PATH", help=f"a {EXPECTED}, or a folder of one or many")
    add("--json", action="store_true", help="print only a JSON line for each submission")
    add("--csv", metavar="FILE", help="also write a row for each submission, for a grade book")
    seconds = checked(Rule(float, 0.1, 3_600))
    add("--timeout", type=seconds, default=10, metavar="S", help="seconds for a part (default 10)")


def main(args: argparse.Namespace) -> int:
    require_neat()
    submissions = find_submissions(args.paths)
    if args.csv is not None:
        check_writable(args.csv)
    if not args.json:
        print(f"{counted(len(submissions), 'submission')}. {_WARNING}\n", file=sys.stderr)
    everyone = {}
    with closing(mark_all(submissions, args.timeout)) as marked:
        for submission, marks in zip(submissions, marked):
            everyone[submission.name] = marks
            if args.json:
                print(json.dumps(report.record(submission.name, marks)), file=args.json, flush=True)
    if args.csv is not None:
        write_csv(args.csv, [report.grade_book_row(*entry) for entry in everyone.items()])
    if not args.json:
        print(report.table(everyone) if len(everyone) > 1 else report.feedback(marks))
    return 0 if all(mark.passed for marks in everyone.values() for mark in marks) else 1
