import argparse

from neat_novelty.cli.compare import present
from neat_novelty.cli.options import add_folder_options, add_worker_options, quiet_if, resumable
from neat_novelty.cli.run import carry_through
from neat_novelty.comparison import is_comparison, resume_comparison
from neat_novelty.runs import open_run
from neat_novelty.searching import Job


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder_options(parser)
    add_worker_options(parser)


def main(args: argparse.Namespace) -> None:
    if is_comparison(args.folder):
        with resumable(args.folder, args.task):
            with quiet_if(args.json):
                comparison = resume_comparison(args.folder, args.task, args.workers, args.cluster)
            present(comparison, args.json)
        return
    with quiet_if(args.json):
        task, plan = open_run(args.folder, args.task)
    carry_through(Job(task, plan, args.folder), args.folder, args)
