import argparse
import json
from pathlib import Path

from neat_novelty.cli.options import add_search_options, command_for, quiet_if, resumable
from neat_novelty.files import new_folder
from neat_novelty.plan import make_plan
from neat_novelty.result import Result
from neat_novelty.scoring import METHODS
from neat_novelty.searching import Job, run_many
from neat_novelty.settings import parse_assignments
from neat_novelty.task import Task


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_search_options(parser)
    parser.add_argument("--method", metavar="M", help=", ".join(METHODS))
    parser.add_argument("--encoding", metavar="E", help="neat, hyperneat or ft-neat")


def main(args: argparse.Namespace) -> None:
    with quiet_if(args.json):
        task, plan = make_plan(
            args.task,
            args.method,
            args.seed,
            args.evaluations,
            args.config,
            args.encoding,
            args.keep_going,
            parse_assignments(args.set),
        )
    kind, _, argument = plan.task.partition(":")
    name = f"{Path(kind).stem}-{Path(argument).stem if '.py' not in kind else ''}".rstrip("-")
    folder = new_folder(args.out, f"{name}-{plan.method}-{plan.seed}")
    carry_through(Job(task, plan, folder), folder, args)


def carry_through(job: Job, folder: Path, args: argparse.Namespace) -> None:
    """Finish a run, draw it and report it."""
    with quiet_if(args.json), resumable(folder, job.task.name):
        [result] = run_many([job], args.workers, args.cluster)
        from neat_novelty.plots.run import draw_run

        pictures = draw_run(job.task, result, folder)
    if args.json:
        print(json.dumps(result.record() | {"folder": str(folder)}))
        return
    print(describe(job.task, result))
    print(f"Saved in {folder}, with {', '.join(picture.name for picture in pictures)}.")
    print(f"To see more: {command_for('show', folder, job.task.name)}")


def describe(task: Task, result: Result) -> str:
    if result.solved:
        end = f"solved at evaluation {result.evaluations:,}"
        end += ", in the first generation, before any selection" if result.solved_in == 1 else ""
    else:
        end = f"{'not solved in' if task.has_goal else 'used'} {result.evaluations:,} evaluations"
    figures = {task.objective_name: result.objective, **result.size, **result.figures}
    lines = [
        f"{result.task}, {result.method}, seed {result.seed}: {end} ({result.seconds:.1f} s).",
        "Champion: " + ", ".join(f"{name} {value:.6g}" for name, value in figures.items()) + ".",
    ]
    if result.used > 1 and (result.behaviors == result.behaviors[0]).all():
        lines.append("Every behaviour was the same, which leaves novelty nothing to select on.")
    elif result.method == "minimal-criteria" and result.generations > 1 and not result.archive.size:
        lines.append("Nothing entered the archive. If no individual was viable, all scored zero.")
    return "\n".join([*lines, result.note] if result.note else lines)
