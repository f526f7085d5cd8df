import argparse
import csv
import io
import json
import sys
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING

from neat_novelty.cli import checked
from neat_novelty.cli.options import add_json_option, add_worker_options
from neat_novelty.errors import InputError, require_extra
from neat_novelty.files import new_folder, write_text
from neat_novelty.plan import BUDGET, make_plan
from neat_novelty.settings import SEED, parse_assignments
from neat_novelty.tables import as_text, counted

if TYPE_CHECKING:
    from neat_novelty.scaling import Study

_DEFAULTS = {
    "lengths": "10,20,30,40,50,60,70,80,90,100",
    "mazes": 10,
    "methods": "novelty,objective,random",
    "seed": 1,
    "evaluations": 50_000,
    "config": None,
    "set": [],
    "out": None,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--lengths", metavar="A,B", help="of the shortest path (default: 10,20,...,100)")
    add("--mazes", metavar="N", help="at each length (default: %(default)s)")
    add("--methods", metavar="A,B", help="default: %(default)s")
    add("--seed", type=checked(SEED), metavar="N", help="mazes and seeds are N, N+1, ...")
    add("--evaluations", type=checked(BUDGET), metavar="N", help="a run's (default: %(default)s)")
    add("--config", metavar="FILE", help="a file with [GP] or [Novelty] settings")
    add("--set", action="append", metavar="NAME=VALUE", help="change one setting")
    add("--out", type=Path, metavar="DIR", help="a new or empty folder (default: under runs/)")
    add("--resume", type=Path, metavar="DIR", help="finish a study, or report on it again")
    add_worker_options(parser)
    add_json_option(parser)
    parser.set_defaults(**_DEFAULTS)


def main(args: argparse.Namespace) -> None:
    require_extra("experiments", "scaling")
    from neat_novelty.plots.scaling import save_scaling

    study, folder = _resumed(args) if args.resume else _begun(args)
    try:
        rows = study.run(folder, args.workers, args.cluster)
    except KeyboardInterrupt:
        command = f"python -m neat_novelty scaling --resume {quote(str(folder))}"
        print(f"\nTo go on: {command}", file=sys.stderr)
        raise
    sheet = io.StringIO()
    writer = csv.DictWriter(sheet, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows(rows)
    write_text(folder / "runs.csv", sheet.getvalue())
    solved, budget = study.column(rows, "solved"), study.plan.evaluations
    picture = save_scaling(solved, study.lengths, study.methods, budget, folder / "scaling.png")
    if args.json:
        print("\n".join(map(json.dumps, rows)))
        return
    print(
        f"grid-maze: {counted(study.mazes, 'maze')} at each length (numbers and seeds from "
        f"{study.plan.seed}), a budget of {counted(budget, 'evaluation')} a run\n"
    )
    print(as_text(study.table(rows)), end="\n\n")
    if len(study.methods) > 1:
        print(as_text(study.tests(rows)), end="\n\n")
    print(f"Wrote {picture}, {folder / 'runs.csv'} and a folder for each run.")


def _begun(args: argparse.Namespace) -> "tuple[Study, Path]":
    from neat_novelty.scaling import STUDY, Study

    settings = parse_assignments(args.set)
    if {"length", "maze"} & set(settings):
        raise InputError("the study chooses length and maze itself: use --lengths and --seed")
    task, plan = make_plan(
        "grid-maze", None, args.seed, args.evaluations, args.config, settings=settings
    )
    methods, lengths = (text.replace(",", " ").split() for text in (args.methods, args.lengths))
    study = Study.checked(task, plan, methods, lengths, args.mazes)
    if args.out and (args.out / STUDY).exists():
        raise InputError(f"{args.out}: already holds a study. Give it to --resume, or use another.")
    folder = new_folder(args.out, "scaling")
    study.save(folder)
    return study, folder


def _resumed(args: argparse.Namespace) -> "tuple[Study, Path]":
    from neat_novelty.scaling import Study

    for name, default in _DEFAULTS.items():
        if getattr(args, name) != default:
            raise InputError(f"--resume keeps the study's own settings. Leave out --{name}.")
    return Study.load(args.resume), args.resume
