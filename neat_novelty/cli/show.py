import argparse
import json
from dataclasses import replace
from pathlib import Path

from neat_novelty.cli.finishing import describe, present, quiet_if
from neat_novelty.cli.options import add_folder_options
from neat_novelty.comparison import load_comparison
from neat_novelty.comparison.folder import is_comparison
from neat_novelty.engine import runs
from neat_novelty.engine.evaluation import evaluate
from neat_novelty.engine.figures import draw_run
from neat_novelty.engine.plan import Plan
from neat_novelty.errors import InputError
from neat_novelty.networks.network import Network
from neat_novelty.programs.program import Program
from neat_novelty.result import Result
from neat_novelty.task import BaseTask

_TRIALS = 20  # of a noisy task's champion
_LONGEST_LISTING = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder_options(parser)


def main(args: argparse.Namespace) -> None:
    if is_comparison(args.folder):
        with quiet_if(args.json):
            comparison = load_comparison(args.folder, args.task, args.method)
        present(comparison, args.json)
        return
    with quiet_if(args.json):
        task, plan = runs.open_run(args.folder, args.task, *args.method[:1])
        recorded = runs.load_result(args.folder, task, plan)
        evolver = runs.load_search(args.folder, task, plan).evolver
        file = args.folder / runs.CHAMPION
        champion = evolver.load(task, file) if file.exists() else recorded.champion
        _check_fit(champion, plan, file)
        result, trials = _afresh(task, recorded, champion)
    if args.json:
        print(json.dumps(result.record() | trials | {"recorded_objective": recorded.objective}))
    else:
        _report(task, recorded, result, trials, runs.is_finished(args.folder))
    with quiet_if(args.json):
        pictures = draw_run(task, result, args.folder) + evolver.draw(result, args.folder)
        pictures += task.animate(result, args.folder)
    if not args.json:
        print("Drew " + ", ".join(map(str, pictures)))


def _report(
    task: BaseTask, recorded: Result, result: Result, trials: dict[str, float], finished: bool
) -> None:
    listing = result.champion.describe().splitlines()
    if len(listing) > _LONGEST_LISTING:
        listing[_LONGEST_LISTING:] = [f"... and {len(listing) - _LONGEST_LISTING} more lines"]
    print("\n".join(listing), end="\n\n")
    print(describe(task, recorded) + ("" if finished else " Not finished."))
    same = (result.solved, result.objective) == (recorded.solved, recorded.objective)
    print(
        f"Evaluated afresh: {task.objective_name} {result.objective:.6g}"
        f"{', solved' if result.solved else ''}, {'as' if same else 'NOT as'} recorded."
    )
    if not same:
        print("The task or the champion has changed, or the task is random without noisy=True.")
    if trials:
        print(
            f"The task is noisy, and a champion is a lucky one. On {_TRIALS} new trials: mean "
            f"{trials['new_trials_mean']:.6g}, {trials['new_trials_solved']} solved."
        )


def _check_fit(champion: Network | Program, plan: Plan, file: Path) -> None:
    shape = getattr(champion, "topology", None)  # compiled simulators do not check for themselves
    if shape and (shape.inputs, shape.outputs) != (plan.inputs, plan.outputs):
        raise InputError(
            f"{file}: has {shape.inputs} inputs and {shape.outputs} outputs, but the task has "
            f"{plan.inputs} and {plan.outputs}. Put back the run's own champion."
        )


def _afresh(
    task: BaseTask, recorded: Result, champion: Network | Program
) -> tuple[Result, dict[str, float]]:
    outcome = evaluate(task, [champion], [recorded.champion_seed])
    champion.reset()
    result = replace(
        recorded,
        champion=champion,
        solved=bool(outcome.solved[0]),
        objective=float(outcome.objectives[0]),
        figures=recorded.figures | task.measure(champion),
    )
    if not task.noisy:
        return result, {}
    others = evaluate(task, [champion] * _TRIALS, range(_TRIALS))
    mean, solved = float(others.objectives.mean()), int(others.solved.sum())
    return result, {"new_trials_mean": mean, "new_trials_solved": solved}
