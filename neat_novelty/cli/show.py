import argparse
import json
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory

from neat_novelty.base.arguments import checked
from neat_novelty.base.files import Data, check_inside
from neat_novelty.base.settings import Rule
from neat_novelty.base.text import counted, number
from neat_novelty.cli.finishing import describe, present, quiet_if
from neat_novelty.cli.options import add_folder_options
from neat_novelty.comparison import load_comparison
from neat_novelty.comparison.folder import is_comparison
from neat_novelty.engine import runs
from neat_novelty.engine.evaluation import ByChance, evaluate
from neat_novelty.engine.exports import behavior_names
from neat_novelty.engine.figures import draw_run, run_figure
from neat_novelty.engine.loop import Search
from neat_novelty.engine.repertoire_figure import draw_repertoire
from neat_novelty.engine.starts import check_fit
from neat_novelty.errors import InputError
from neat_novelty.plots import save_figure
from neat_novelty.result import Individual, Result

_TRIALS = 20  # of a noisy task's champion
_LONGEST_LISTING = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder_options(parser)
    about = "replay and export this member of the repertoire, as repertoire.csv numbers them"
    parser.add_argument("--member", type=checked(Rule(int, 1)), metavar="N", help=about)


def main(args: argparse.Namespace) -> None:
    if is_comparison(args.folder):
        if args.member:
            raise InputError(f"{args.folder}: is a comparison. For --member, name one of its runs.")
        with quiet_if(args.json):
            comparison = load_comparison(args.folder, args.task, args.method)
        present(comparison, args.json)
        return
    with quiet_if(args.json):
        task, plan = runs.open_run(args.folder, args.task, *args.method[:1])
        recorded = runs.load_result(args.folder, task, plan)
        search, file = runs.load_search(args.folder, task, plan), args.folder / runs.CHAMPION
        if args.member:
            recorded, file = _exported(recorded, args.member, args.folder)
        current = file.exists() and (args.member or runs.is_finished(args.folder))
        champion = search.evolver.load(task, file) if current else recorded.champion
        check_fit(champion, task, file)
        result, trials = _afresh(search, replace(recorded, champion=champion))
    if args.json:
        print(json.dumps(result.record() | trials | {"recorded_objective": recorded.objective}))
    else:
        _report(search, recorded, result, trials, args)
    with quiet_if(args.json):
        if args.member:
            figure = run_figure(task, result, f"Member {args.member}")
            pictures = [save_figure(figure, file.with_name("run.png"))]
            pictures += task.draw(result, file.parent) + task.animate(result, file.parent)
        else:
            pictures = draw_run(task, result, args.folder) + search.evolver.draw(
                result, args.folder
            )
            if result.repertoire:
                path = args.folder / "repertoire.png"
                pictures.append(draw_repertoire(task, result, search.repertoire, path))
            pictures += task.animate(result, args.folder)
    if not args.json:
        print(
            f"Saved it in {file}.\n" * bool(args.member) + "Drew " + ", ".join(map(str, pictures))
        )


def _exported(result: Result, member: int, folder: Path) -> tuple[Result, Path]:
    """The result with that member in the champion's place, and the file that it is saved in."""
    if member > len(result.repertoire):
        raise InputError(
            f"{folder}: its repertoire has {counted(len(result.repertoire), 'member')}."
        )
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
    outcome = evaluate(task, [champion], [recorded.champion_seed])
    result = replace(recorded, figures=recorded.figures | task.measure(champion.copy()))
    found: Data = {"behavior": outcome.behaviors[0].tolist()}
    if search.record.noisy or isinstance(outcome, ByChance):
        others = evaluate(task, [champion] * _TRIALS, range(_TRIALS))
        mean, solved = float(others.objectives.mean()), int(others.solved.sum())
        found |= {"new_trials_mean": mean, "new_trials_solved": solved}
        if search.trials.confirm_trials:
            return result, found
    solves = bool(outcome.solved[0])
    if hasattr(task, "examine"):  # an unsolved run's champion may never have been given the test
        solves = solves and recorded.solved and task.examine(champion)
    return replace(result, solved=solves, objective=float(outcome.objectives[0])), found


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
        print(
            describe(task, recorded) + ("" if runs.is_finished(args.folder) else " Not finished.")
        )
    if task.behavior:
        named = zip(behavior_names(task, 0), trials["behavior"])
        print(
            "Its behaviour: " + ", ".join(f"{name} {number(value)}" for name, value in named) + "."
        )
    noisy = "new_trials_mean" in trials
    if not (noisy and search.trials.confirm_trials):
        same = result.objective == recorded.objective and (
            args.member or result.solved == recorded.solved
        )
        print(
            f"Evaluated afresh: {task.objective_name} {result.objective:.6g}"
            f"{', solved' if result.solved else ''}, {'as' if same else 'NOT as'} recorded."
        )
        if not same and result.champion.describe() != recorded.champion.describe():
            print(f"The champion has changed: {runs.CHAMPION} is not the one that the run found.")
        elif not same:
            print("The task has changed, or it draws from an unseeded generator of its own.")
    elif change := search.witnesses.change(task):
        print(f"The task has changed since this run: {change}.")
    if noisy:
        print(
            f"The task is noisy. On {_TRIALS} new trials: mean {trials['new_trials_mean']:.6g}, "
            f"{trials['new_trials_solved']} solved."
        )
