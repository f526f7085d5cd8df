"""The pictures that every run gets."""

from pathlib import Path

from neat_novelty.plots import new_figure, plain, save_figure
from neat_novelty.result import Result
from neat_novelty.scoring.choice import find_method
from neat_novelty.task import BaseTask


def draw_run(task: BaseTask, result: Result, folder: Path) -> list[Path]:
    """run.png (progress, behaviours and champion), and the task's own pictures."""
    figure = new_figure(13, 4.4, dpi=100)
    progress, behaviors, champion = figure.subplots(1, 3, width_ratios=(3, 4, 4))
    figure.suptitle(plain(f"{result.task}, {result.method}, seed {result.seed}"))
    evaluations = [entry["evaluations"] for entry in result.history]
    objectives = [entry["objective"] for entry in result.history]
    color = find_method(task, result.method).color
    progress.step(evaluations, objectives, "-o", where="post", color=color, markevery=[-1])
    progress.set(xlabel="evaluations", ylabel=plain(task.objective_name), xlim=(0, None))
    progress.set_title("The champion so far")
    progress.locator_params(axis="x", nbins=4)
    task.draw_behaviors(behaviors, result.behaviors)
    behaviors.set_title("Where the behaviours went")
    result.champion.draw(champion)
    champion.set_title("The champion")
    result.champion.reset()
    return [save_figure(figure, folder / "run.png"), *task.draw(result, folder)]
