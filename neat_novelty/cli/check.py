"""`check PATH...`: mark the lab's and the homework's submissions."""

import argparse
import json
from pathlib import Path

from neat_novelty.base.arguments import argument_type
from neat_novelty.base.rules import Rule
from neat_novelty.base.text import join_words, pluralize
from neat_novelty.course.grade_entry import enter_marks, require_matching_gradebook
from neat_novelty.course.gradebook import read_gradebook
from neat_novelty.course.marking import mark_all
from neat_novelty.course.marking_scheme import Scheme, read_scheme
from neat_novelty.course.output_files import OutputFiles
from neat_novelty.course.report import Report, format_class_table, make_printable
from neat_novelty.course.rubric import ASSIGNMENTS
from neat_novelty.course.scratch_folders import scratch_folder
from neat_novelty.course.submission_finder import EXPECTED_FILES, find_submissions
from neat_novelty.course.submissions import Submission
from neat_novelty.errors import InputError, require_neat, warn

_WARNING = "Checking runs the submitted code, which can do anything that you can."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    parser.epilog = f"{_WARNING} The exit status is 0 if every part passes, and 1 if any fails."
    add(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help=f"a {EXPECTED_FILES}, a student's folder, or a class's folder or zip",
    )
    add(
        "--gradebook",
        type=Path,
        metavar="FILE",
        help="a course site's export, whose copy NAME-marked gets the marks",
    )
    add("--column", metavar="NAME", help="the grade book's column to fill (default Grade)")
    add("--json", action="store_true", help="print only a JSON line for each submission")
    add("--csv", type=Path, metavar="FILE", help="also write a row for each, with all its parts")
    add("--feedback", type=Path, metavar="DIR", help="also write a page for each, to hand back")
    add("--gradescope", type=Path, metavar="FILE", help="also write one submission's results.json")
    add("--tests", type=Path, metavar="FILE.py", help="further parts: its functions test_*")
    add("--points", type=Path, metavar="FILE", help="the parts' points, in lines like 'main, 5'")
    add(
        "--assignment",
        choices=ASSIGNMENTS,
        type=str.lower,
        help="which one to mark (default: the one that most students handed in)",
    )
    seconds = argument_type(Rule(float, 0.1, 3_600))  # from a tenth of a second to an hour
    add("--timeout", type=seconds, default=10, metavar="S", help="seconds for a part (default 10)")


def main(args: argparse.Namespace) -> int:
    """Find, mark and report on the submissions. Return the exit status."""
    require_neat()
    if args.column and not args.gradebook:
        raise InputError("--column names a column of a grade book. Add --gradebook FILE.")
    scheme = read_scheme(args.points, args.tests, args.timeout)
    book = None
    if args.gradebook:
        book = read_gradebook(args.gradebook, args.column or "Grade")
    outputs = OutputFiles(args.csv, args.gradescope, args.feedback, book)

    with scratch_folder() as scratch:
        one_student = bool(args.gradescope)
        submissions, strays = find_submissions(args.paths, scratch, args.assignment, one_student)
        _require_markable(submissions, scheme, one_student)
        if book:
            require_matching_gradebook(submissions, book)
        outputs.prepare_pages(submissions)
        for path in strays:
            warn(f"Skipped {make_printable(path)}, which is no student's.")
        if not args.json:
            warn(f"{pluralize(len(submissions), 'submission')}. {_WARNING}\n")
        all_marks = mark_all(submissions, scheme)

        # Flags are signs of copying. A student who saw them could edit a copy until none was left,
        # so show them only for a class, or with one of the options that instructors use.
        is_class = _is_class(submissions)
        with_flags = any([is_class, args.csv, args.json, args.gradebook, args.gradescope])
        reports = [
            Report(submission, marks, scheme.points, with_flags)
            for submission, marks in zip(submissions, all_marks)
        ]

    gradebook_summary = enter_marks(reports, book) if book else ""
    try:
        outputs.write(reports)
    finally:  # print the marks even if a file cannot be written
        _print_reports(reports, is_class, args)
    if gradebook_summary:
        print(f"\n{gradebook_summary}")
    if outputs.names:
        warn(f"\nWrote {join_words(outputs.names)}.")
    all_passed = all(report.passed_count == len(report.marks) for report in reports)
    return 0 if all_passed else 1


def _require_markable(submissions: list[Submission], scheme: Scheme, one_student: bool) -> None:
    """Refuse several submissions where one is expected, or one that has no part to check."""
    if one_student and len(submissions) > 1:
        count = pluralize(len(submissions), "submission")
        raise InputError(f"--gradescope is for one student, but there are {count}. Use --csv.")
    for submission in submissions:
        if not scheme.rubric_parts(submission.due) and not scheme.instructor_tests:
            files = join_words(submission.due)
            raise InputError(f"--points makes every part of {files} worth 0. Give one some points.")


def _is_class(submissions: list[Submission]) -> bool:
    """Return whether the submissions come from several students.

    Counting the submissions would not tell, because one student who lists two files makes two.
    So check whether the same file of the assignment is due from more than one submission.
    """
    due_files = [file for submission in submissions for file in submission.due]
    return len(due_files) > len(set(due_files))


def _print_reports(reports: list[Report], is_class: bool, args: argparse.Namespace) -> None:
    """Print the marks as JSON, as a table for a class, or as one student's pages."""
    if args.json:  # with --json, `args.json` is the stream to print the JSON on
        for report in reports:
            print(json.dumps(report.to_json()), file=args.json, flush=True)
    elif is_class:
        print(format_class_table(reports))
    else:
        print("\n\n".join(report.format_page() for report in reports))
        for report in reports:
            for flag in report.flags:
                print(f"FLAG: {make_printable(flag)}")
