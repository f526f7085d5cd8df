import argparse

from neat_novelty.base.arguments import checked
from neat_novelty.cli.finishing import finish_comparison, finish_run, quiet_if
from neat_novelty.cli.options import add_folder_options, add_worker_options
from neat_novelty.comparison.folder import extend_comparison, is_comparison, read_manifest
from neat_novelty.engine.changes import check_config
from neat_novelty.engine.plan import BUDGET
from neat_novelty.engine.runs import extend_run, open_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder_options(parser)
    add_worker_options(parser)
    parser.add_argument("--evaluations", type=checked(BUDGET), metavar="N", help="a larger budget")


def main(args: argparse.Namespace) -> None:
    if is_comparison(args.folder):
        with quiet_if(args.json):
            design = read_manifest(args.folder, args.task, args.method)
            if args.evaluations:
                design = extend_comparison(args.folder, design, args.evaluations)
        finish_comparison(design, args.folder, args, args.method)
    else:
        with quiet_if(args.json):
            task, plan = open_run(args.folder, args.task, *args.method[:1])
            check_config(task, plan, args.folder)
            plan = extend_run(args.folder, task, plan, args.evaluations or plan.evaluations)
        finish_run(task, plan, args.folder, args, args.method)
