"""How an arm or a run did, in the few words that fit in a caption."""

import numpy as np

from neat_novelty.base.text import counted, number
from neat_novelty.comparison.measures import EVALUATIONS, REPERTOIRE_FIGURES, SOLVED, median_wait
from neat_novelty.comparison.sample import Sample
from neat_novelty.comparison.summary import Summary
from neat_novelty.result import Result


def arm_score(summary: Summary, sample: Sample) -> str:
    """Return the arm's median of the deciding measure, or its count of solved runs."""
    if summary.deciding is SOLVED:
        return f"{len(sample.solved)} of {len(sample.runs)}"
    if summary.deciding is EVALUATIONS:
        return median_wait(sample)
    values = summary.values(sample)
    return _score(summary, float(np.median(values))) if len(values) else "none solved"


def run_score(summary: Summary, run: Result) -> str:
    """Return how a run did by the deciding measure, in a few words."""
    name = summary.deciding.name
    if summary.deciding in (EVALUATIONS, SOLVED):
        return ending(summary, run)
    if name == "objective":
        return f"{summary.task.objective_name} {number(run.objective)}"
    if name == "size":
        count = list(run.size)[-1]
        return f"{count.replace('_', ' ')} {run.size[count]:,}"
    return f"{REPERTOIRE_FIGURES.get(name, name)} {_score(summary, run.figures[name])}"


def ending(summary: Summary, run: Result) -> str:
    """Return whether the run solved its task, and after how many evaluations."""
    if not run.solved:
        used = counted(run.used, "evaluation")
        return f"unsolved after {used}" if summary.has_goal else used
    solved = f"solved at evaluation {run.evaluations:,}"
    return f"{solved} of {run.used:,}" if summary.keep_going else solved


def _score(summary: Summary, value: float) -> str:
    return f"{value:.1%}" if summary.deciding.name == "coverage" else number(value)
