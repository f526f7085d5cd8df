"""A run's history and its repertoire as flat rows, for a spreadsheet."""

from neat_novelty.base.files import Data
from neat_novelty.result import Result
from neat_novelty.task import BaseTask

_USUAL_COLUMNS = ("mean_objective", "mean_novelty", "best_novelty", "archive_size")


def history_rows(result: Result) -> list[Data]:
    """A row for each generation. The novelty columns are empty under a method with no archive."""
    rows = []
    for generation, entry in enumerate(result.history, 1):
        row = {"generation": generation, "evaluations": entry["evaluations"]}
        row |= {"best_objective": entry["objective"]} | dict.fromkeys(_USUAL_COLUMNS, "")
        for name, value in entry.items():
            if name != "objective":
                row[name] = len(value) if isinstance(value, dict) else value
        rows.append(row)
    return rows


def behavior_names(task: BaseTask, length: int) -> list[str]:
    return list(task.behavior) or [f"behaviour[{place}]" for place in range(length)]


def repertoire_rows(task: BaseTask, result: Result) -> list[Data]:
    """A row for each member, numbered from the best."""
    names = behavior_names(task, len(result.repertoire[0].behavior))
    names = [f"{name} (behaviour)" if name in ("member", "objective") else name for name in names]
    return [
        {"member": number, "objective": elite.objective} | dict(zip(names, elite.behavior.tolist()))
        for number, elite in enumerate(result.repertoire, 1)
    ]
