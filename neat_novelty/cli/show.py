"""`show DIR`: evaluate a run's champion afresh and draw it, or report a comparison again."""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from neat_novelty.base.arguments import argument_type
from neat_novelty.base.files import Data, write_text
from neat_novelty.base.folders import check_inside
from neat_novelty.base.rules import Rule
from neat_novelty.base.sequences import numbered_names
from neat_novelty.base.text import format_number, pluralize
from neat_novelty.cli.finishing import describe_result, report_comparison
from neat_novelty.cli.options import add_folder_options
from neat_novelty.comparison import load_comparison
from neat_novelty.comparison.folder import is_comparison
from neat_novelty.engine.outcomes import succeeded
from neat_novelty.errors import InputError
from neat_novelty.networks.network import Network
from neat_novelty.plots import save_figure
from neat_novelty.result import Individual, Result
from neat_novelty.runner.figures import draw_repertoire, draw_run, gallery_figure, run_figure
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.starts import check_fit
from neat_novelty.runner.storage import folder as runs

_NEW_TRIALS = 20  # how many times a noisy task's champion is tried again
_LONGEST_LISTING = 60  # lines that describe the champion


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder_options(parser)
    parser.add_argument(
        "--member",
        type=argument_type(Rule(int, 1)),
        metavar="N",
        help="replay and export this member of the repertoire, as repertoire.csv numbers them",
    )
    parser.add_argument(
        "--export",
        type=Path,
        metavar="FILE.py",
        help="also write the network as a module that needs only Python",
    )


def main(args: argparse.Namespace) -> None:
    if not is_comparison(args.folder):
        _show_run(args)
    elif args.member or args.export:
        option = "--member" if args.member else "--export"
        raise InputError(f"{args.folder}: is a comparison. For {option}, name one of its runs.")
    else:
        comparison = load_comparison(args.folder, args.task, args.method)
        report_comparison(comparison, args.json)


def _show_run(args: argparse.Namespace) -> None:
    """Evaluate a run's champion, or the chosen member of its repertoire, then report and draw."""
    method = args.method[0] if args.method else None  # a single run has only one method
    task, plan = runs.open_run(args.folder, args.task, method)
    recorded = runs.load_result(args.folder, task, plan)
    search = runs.load_search(args.folder, task, plan)
    file = args.folder / runs.CHAMPION
    if args.member:
        recorded = _with_member_as_champion(recorded, args.member, args.folder)
        file = _save_member(recorded.champion, args.member, args.folder)

    # Prefer the champion in the file, because the user may have edited it. But while a run is
    # unfinished, its champion's file may be out of date.
    champion = recorded.champion
    if file.exists() and (args.member or runs.is_finished(args.folder)):
        champion = search.engine.evolver.load(task, file)
    check_fit(champion, task, file)
    if args.export:
        _write_module(champion, file, args.export)

    result, trials = _evaluate_afresh(search, replace(recorded, champion=champion))
    if args.json:
        row = result.record() | trials | {"recorded_objective": recorded.objective}
        print(json.dumps(row), file=args.json)
    else:
        _print_report(search, recorded, result, trials, args)
    pictures = _draw_pictures(search, result, args.member, file.parent)
    if args.json:
        return
    if args.member:
        print(f"Saved it in {file}.")
    if args.export:
        print(f"Wrote it as Python in {args.export}.")
    print("Drew " + ", ".join(map(str, pictures)))


def _write_module(champion: Individual, file: Path, module: Path) -> None:
    """Write the champion, which is saved in `file`, as a Python module."""
    if not isinstance(champion, Network):
        raise InputError(f"--export writes only networks. For this champion, use {file}.")
    if module.suffix != ".py":
        raise InputError(f"{module}: --export writes a Python module. End its name with .py.")
    source = champion.to_python()
    # An existing file may be the user's task, or an export that they have edited.
    if not _is_free_for(module, source.encode()):
        raise InputError(f"{module}: already exists. Delete it, or give --export another name.")
    write_text(module, source)


def _is_free_for(path: Path, content: bytes) -> bool:
    """Return whether this path is unused, or is a file that already holds just this content."""
    if path.is_file():
        return path.read_bytes() == content
    return not path.exists()


def _draw_pictures(search: Search, result: Result, member: int | None, folder: Path) -> list[Path]:
    """Draw the run, or just one member of its repertoire, and return the pictures' paths."""
    task = search.task
    if member:
        figure = run_figure(task, result, f"Member {member}")
        pictures = [save_figure(figure, folder / "run.png")]
        pictures += task.draw(result, folder)
    else:
        pictures = draw_run(task, result, folder) + search.engine.evolver.draw(result, folder)
        if result.repertoire:
            path = folder / "repertoire.png"
            pictures.append(draw_repertoire(task, result, search.engine.repertoire, path))
            pictures.append(save_figure(gallery_figure(task, result), folder / "gallery.png"))
    return pictures + task.animate(result, folder)


def _with_member_as_champion(result: Result, member: int, folder: Path) -> Result:
    """Return a copy of the result whose champion is this member (from 1) of its repertoire."""
    if member > len(result.repertoire):
        members = pluralize(len(result.repertoire), "member")
        raise InputError(f"{folder}: its repertoire has {members}.")
    elite = result.repertoire[member - 1]
    return replace(
        result,
        champion=elite.individual,
        repertoire=[elite],
        objective=elite.objective,
        champion_seed=elite.seed,
    )


def _save_member(individual: Individual, member: int, folder: Path) -> Path:
    """Save a member in the subfolder member-N, or else member-N-2 and so on, and return its file.

    Resuming a run renumbers its members, so member-N may already hold a different individual.
    """
    with TemporaryDirectory() as scratch:  # to learn what the file will hold
        draft = Path(scratch, runs.CHAMPION)
        individual.save(draft)
        content = draft.read_bytes()
    for name in numbered_names(f"member-{member}"):
        file = check_inside(folder, Path(name)) / runs.CHAMPION
        if _is_free_for(file, content):
            break
    file.parent.mkdir(exist_ok=True)
    individual.save(file)
    return file


def _evaluate_afresh(search: Search, recorded: Result) -> tuple[Result, Data]:
    """Evaluate the champion again. Return the updated result, and JSON fields on the new trials."""
    task = search.task
    champion = recorded.champion
    seed = recorded.champion_seed
    (outcome,) = search.contenders.retrials.replay([champion], [seed])  # a batch of one trial
    figures = recorded.figures | search.evaluator.measure(champion, seed)
    result = replace(recorded, figures=figures)
    trials: Data = {"behavior": outcome.behaviors[0].tolist()}
    if recorded.noisy:
        trials |= _run_new_trials(search, champion)
    if search.contenders.noisy:  # the recorded objective is a mean, which one trial cannot check
        return result, trials

    solved = bool(search.engine.wins(outcome)[0])
    # Some tasks have a final test, `examine`, that a solution must also pass. An unsolved run's
    # champion may never have taken that test, so it stays unsolved.
    if hasattr(task, "examine"):
        solved = solved and recorded.solved and task.examine(champion)
    # Keep the recorded objective, unless the new one differs by more than rounding.
    recorded_outcome = outcome._replace(objectives=np.array([recorded.objective]))
    if search.engine.difference(recorded_outcome, outcome):
        result = replace(result, objective=float(outcome.objectives[0]))
    return replace(result, solved=solved), trials


def _run_new_trials(search: Search, champion: Individual) -> Data:
    """Try a noisy task's champion on several seeds, and return a summary as JSON fields."""
    (outcomes,) = search.contenders.retrials.replay([champion], range(_NEW_TRIALS))
    objectives = outcomes.objectives[succeeded(outcomes)]  # without the trials that failed
    return {
        "new_trials_mean": float(objectives.mean()) if len(objectives) else None,
        "new_trials_solved": int(outcomes.solved.sum()),
        "new_trials_failed": _NEW_TRIALS - len(objectives),
    }


def _print_report(
    search: Search, recorded: Result, result: Result, trials: Data, args: argparse.Namespace
) -> None:
    """Print the champion, what the run recorded of it, and what evaluating it afresh gave."""
    task = search.task
    listing = result.champion.describe().splitlines()
    print("\n".join(listing[:_LONGEST_LISTING]))
    if len(listing) > _LONGEST_LISTING:
        print(f"... and {len(listing) - _LONGEST_LISTING} more lines")
    print()

    if args.member:
        print(f"Member {args.member}: {task.objective_name} {recorded.objective:.6g}.")
    else:
        note = "" if runs.is_finished(args.folder) else " Not finished."
        print(describe_result(task, recorded) + note)
    if task.behavior:
        entries = [
            f"{name} {format_number(value)}"
            for name, value in zip(task.behavior, trials["behavior"])
        ]
        print(f"Its behaviour: {', '.join(entries)}.")

    if search.contenders.noisy:
        change = search.task_change()
        if change:
            print(f"The task has changed since this run: {change}.")
    else:
        _print_agreement(task.objective_name, recorded, result, args.member)
    if recorded.noisy:
        _print_new_trials(trials)


def _print_agreement(
    objective_name: str, recorded: Result, result: Result, member: int | None
) -> None:
    """Say whether the fresh result agrees with the recorded one, and if not, why."""
    same_objective = result.objective == recorded.objective
    # The run recorded whether its champion solved the task, but not whether a member did.
    same_ending = member or result.solved == recorded.solved
    summary = f"Evaluated afresh: {objective_name} {result.objective:.6g}"
    if result.solved:
        summary += ", solved"
    if same_objective and same_ending:
        print(f"{summary}, as recorded.")
        return
    print(f"{summary}, NOT as recorded.")
    if result.champion.describe() != recorded.champion.describe():
        print(f"The champion has changed: {runs.CHAMPION} is not the one that the run found.")
    else:
        print("The task has changed, or it draws from an unseeded generator of its own.")


def _print_new_trials(trials: Data) -> None:
    """Print the summary that `_run_new_trials` returned."""
    mean = trials["new_trials_mean"]
    failed = trials["new_trials_failed"]
    summary = "all failed" if mean is None else f"mean {mean:.6g}"
    if 0 < failed < _NEW_TRIALS:
        summary += f" without the {failed} that failed"
    print(
        f"The task is noisy. On {_NEW_TRIALS} new trials: {summary}, "
        f"{trials['new_trials_solved']} solved."
    )
