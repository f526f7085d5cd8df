"""`resume DIR`: finish an interrupted run, comparison or study, or give it a larger budget."""

import argparse

from neat_novelty.base.arguments import argument_type
from neat_novelty.base.folders import locked
from neat_novelty.cli.finishing import finish_comparison, finish_run
from neat_novelty.cli.options import add_folder_options, add_worker_options, say_local_files
from neat_novelty.comparison.folder import extend_comparison, is_comparison, read_manifest
from neat_novelty.runner.planning import BUDGET
from neat_novelty.runner.storage.changes import check_config, extend_run
from neat_novelty.runner.storage.folder import CONFIG, Job, open_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder_options(parser)
    add_worker_options(parser)
    parser.add_argument(
        "--evaluations", type=argument_type(BUDGET), metavar="N", help="a larger budget"
    )


def main(args: argparse.Namespace) -> None:
    folder = args.folder
    with locked(folder):
        if is_comparison(folder):
            design = read_manifest(folder, args.task, args.method)
            if args.evaluations:
                design = extend_comparison(folder, design, args.evaluations)
            finish_comparison(design, folder, args, args.method)
        else:
            method = args.method[0] if args.method else None  # a single run has only one method
            task, plan = open_run(folder, args.task, method)
            say_local_files(task, [plan], config=folder / CONFIG)
            check_config(task, plan, folder)
            plan = extend_run(folder, task, plan, args.evaluations or plan.evaluations)
            finish_run(Job(task, plan, folder), args, args.method)
