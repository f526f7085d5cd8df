import argparse
import json
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from neat_novelty.base.arguments import checked
from neat_novelty.base.files import Data, write_text
from neat_novelty.base.folders import check_inside
from neat_novelty.base.rules import Rule
from neat_novelty.base.text import counted, number
from neat_novelty.cli.finishing import describe, present
from neat_novelty.cli.options import add_folder_options
from neat_novelty.comparison import load_comparison
from neat_novelty.comparison.folder import is_comparison
from neat_novelty.engine.outcomes import succeeded
from neat_novelty.errors import InputError
from neat_novelty.networks.network import Network
from neat_novelty.plots import save_figure
from neat_novelty.result import Individual, Result
from neat_novelty.runner.figures import draw_repertoire, draw_run, gallery_figure, run_figure
from neat_novelty.runner.loop import Search
from neat_novelty.runner.starts import check_fit
from neat_novelty.runner.storage import folder as runs

_TRIALS = 20  # of a noisy task's champion
_LONGEST_LISTING = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder_options(parser)
    about = "replay and export this member of the repertoire, as repertoire.csv numbers them"
    parser.add_argument("--member", type=checked(Rule(int, 1)), metavar="N", help=about)
    about = "also write the network as a module that needs only Python"
    parser.add_argument("--export", type=Path, metavar="FILE.py", help=about)


def main(args: argparse.Namespace) -> None:
    if is_comparison(args.folder):
        if args.member or args.export:
            option = "--member" if args.member else "--export"
            raise InputError(f"{args.folder}: is a comparison. For {option}, name one of its runs.")
        comparison = load_comparison(args.folder, args.task, args.method)
        present(comparison, args.json)
        return
    task, plan = runs.open_run(args.folder, args.task, *args.method[:1])
    recorded = runs.load_result(args.folder, task, plan)
    search, file = runs.load_search(args.folder, task, plan), args.folder / runs.CHAMPION
    if args.member:
        recorded, file = _exported(recorded, args.member, args.folder)
    current = file.exists() and (args.member or runs.is_finished(args.folder))
    champion = search.engine.evolver.load(task, file) if current else recorded.champion
    check_fit(champion, task, file)
    if args.export:
        _write_module(champion, file, args.export)
    result, trials = _afresh(search, replace(recorded, champion=champion))
    if args.json:
        row = result.record() | trials | {"recorded_objective": recorded.objective}
        print(json.dumps(row), file=args.json)
    else:
        _report(search, recorded, result, trials, args)
    pictures = _draw(search, result, args.member, file.parent)
    if not args.json:
        saved = f"Saved it in {file}.\n" if args.member else ""
        saved += f"Wrote it as Python in {args.export}.\n" if args.export else ""
        print(f"{saved}Drew {', '.join(map(str, pictures))}")


def _write_module(champion: Individual, file: Path, module: Path) -> None:
    if not isinstance(champion, Network):
        raise InputError(f"--export writes only networks. For this champion, use {file}.")
    if module.suffix != ".py":
        raise InputError(f"{module}: --export writes a Python module. End its name with .py.")
    source = champion.to_python()
    # It may be the user's task, or an export that they have edited.
    if module.exists() and not (module.is_file() and module.read_bytes() == source.encode()):
        raise InputError(f"{module}: already exists. Delete it, or give --export another name.")
    write_text(module, source)


def _draw(search: Search, result: Result, member: int | None, folder: Path) -> list[Path]:
    task, engine = search.task, search.engine
    if member:
        figure = run_figure(task, result, f"Member {member}")
        pictures = [save_figure(figure, folder / "run.png"), *task.draw(result, folder)]
    else:
        pictures = draw_run(task, result, folder) + engine.evolver.draw(result, folder)
        if result.repertoire:
            path = folder / "repertoire.png"
            pictures.append(draw_repertoire(task, result, engine.repertoire, path))
            pictures.append(save_figure(gallery_figure(task, result), folder / "gallery.png"))
    return pictures + task.animate(result, folder)


def _exported(result: Result, member: int, folder: Path) -> tuple[Result, Path]:
    """The result with that member in the champion's place, and the file that it is saved in."""
    if member > len(result.repertoire):
        members = counted(len(result.repertoire), "member")
        raise InputError(f"{folder}: its repertoire has {members}.")
    elite = result.repertoire[member - 1]
    file = _saved(elite.individual, folder, f"member-{member}")
    alone = replace(result, champion=elite.individual, repertoire=[elite])
    return replace(alone, objective=elite.objective, champion_seed=elite.seed), file


def _saved(individual: Individual, folder: Path, name: str) -> Path:
    """A longer run numbers its members anew, so an earlier export may have the name."""
    with TemporaryDirectory() as scratch:
        individual.save(trial := Path(scratch, runs.CHAMPION))
        content = trial.read_bytes()
    names = chain([name], (f"{name}-{n}" for n in count(2)))
    files = (check_inside(folder, Path(free)) / runs.CHAMPION for free in names)
    file = next(f for f in files if not f.exists() or (f.is_file() and f.read_bytes() == content))
    file.parent.mkdir(exist_ok=True)
    individual.save(file)
    return file


def _afresh(search: Search, recorded: Result) -> tuple[Result, Data]:
    """A noisy task keeps its recorded figures, which one trial cannot check."""
    task, champion = search.task, recorded.champion
    replay = search.contenders.retrials.replay
    seed = recorded.champion_seed
    (outcome,) = replay([champion], [seed])
    result = replace(recorded, figures=recorded.figures | search.evaluator.measure(champion, seed))
    found: Data = {"behavior": outcome.behaviors[0].tolist()}
    if recorded.noisy:
        (others,) = replay([champion], range(_TRIALS))
        worked = others.objectives[succeeded(others)]
        mean = float(worked.mean()) if len(worked) else None
        found |= {"new_trials_mean": mean, "new_trials_solved": int(others.solved.sum())}
        found["new_trials_failed"] = _TRIALS - len(worked)
    if _is_a_mean(search):
        return result, found
    solves = bool(search.engine.wins(outcome)[0])
    if hasattr(task, "examine"):  # an unsolved run's champion may never have been given the test
        solves = solves and recorded.solved and task.examine(champion)
    as_recorded = outcome._replace(objectives=np.array([recorded.objective]))
    if search.engine.difference(as_recorded, outcome):
        result = replace(result, objective=float(outcome.objectives[0]))
    return replace(result, solved=solves), found


def _is_a_mean(search: Search) -> bool:
    return search.contenders.noisy


def _report(
    search: Search, recorded: Result, result: Result, trials: Data, args: argparse.Namespace
) -> None:
    task, listing = search.task, result.champion.describe().splitlines()
    if len(listing) > _LONGEST_LISTING:
        listing[_LONGEST_LISTING:] = [f"... and {len(listing) - _LONGEST_LISTING} more lines"]
    print("\n".join(listing), end="\n\n")
    if args.member:
        print(f"Member {args.member}: {task.objective_name} {recorded.objective:.6g}.")
    else:
        unfinished = "" if runs.is_finished(args.folder) else " Not finished."
        print(describe(task, recorded) + unfinished)
    if task.behavior:
        named = (f"{name} {number(x)}" for name, x in zip(task.behavior, trials["behavior"]))
        print(f"Its behaviour: {', '.join(named)}.")
    if not _is_a_mean(search):
        same = result.objective == recorded.objective
        same &= bool(args.member) or result.solved == recorded.solved
        print(
            f"Evaluated afresh: {task.objective_name} {result.objective:.6g}"
            f"{', solved' if result.solved else ''}, {'as' if same else 'NOT as'} recorded."
        )
        if not same and result.champion.describe() != recorded.champion.describe():
            print(f"The champion has changed: {runs.CHAMPION} is not the one that the run found.")
        elif not same:
            print("The task has changed, or it draws from an unseeded generator of its own.")
    elif change := search.task_change():
        print(f"The task has changed since this run: {change}.")
    if recorded.noisy:
        mean, failed = trials["new_trials_mean"], trials["new_trials_failed"]
        found = "all failed" if mean is None else f"mean {mean:.6g}"
        if 0 < failed < _TRIALS:
            found += f" without the {failed} that failed"
        print(
            f"The task is noisy. On {_TRIALS} new trials: {found}, "
            f"{trials['new_trials_solved']} solved."
        )
