import argparse

from neat_novelty.cli.finishing import finish_comparison, finish_run, quiet_if
from neat_novelty.cli.options import add_folder_options, add_worker_options
from neat_novelty.comparison.folder import is_comparison, read_manifest
from neat_novelty.engine.runs import open_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder_options(parser)
    add_worker_options(parser)


def main(args: argparse.Namespace) -> None:
    if is_comparison(args.folder):
        with quiet_if(args.json):
            design = read_manifest(args.folder, args.task, args.method)
        finish_comparison(design, args.folder, args, args.method)
    else:
        with quiet_if(args.json):
            task, plan = open_run(args.folder, args.task, *args.method[:1])
        finish_run(task, plan, args.folder, args, args.method)
