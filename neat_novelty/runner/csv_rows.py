"""A run's history and its repertoire as flat rows, for CSV files and plots."""

from neat_novelty.base.files import Data
from neat_novelty.result import Result
from neat_novelty.task import BaseTask

# Every row has these columns. The last three stay empty under a method with no archive.
_BLANK_COLUMNS = {"mean_objective": "", "mean_novelty": "", "best_novelty": "", "archive_size": ""}


def history_rows(result: Result) -> list[Data]:
    """Return a row for each generation."""
    rows = []
    for generation, entry in enumerate(result.history, 1):
        row = {
            "generation": generation,
            "evaluations": entry["evaluations"],
            "best_objective": entry["objective"],
            **_BLANK_COLUMNS,
        }
        for name, value in entry.items():
            if isinstance(value, dict):  # for a dict such as the species, record only the count
                row[name] = len(value)
            elif name != "objective":  # the row has it already, as "best_objective"
                row[name] = value
        rows.append(row)
    return rows


def behavior_names(task: BaseTask, length: int) -> list[str]:
    """Return the task's name for each number of a behaviour, or else numbered names."""
    return list(task.behavior) or [f"behaviour[{index}]" for index in range(length)]


def repertoire_rows(task: BaseTask, result: Result) -> list[Data]:
    """Return a row for each member of the repertoire, numbered from the best."""
    names = behavior_names(task, len(result.repertoire[0].behavior))
    # A behaviour's name must not clash with the first two columns.
    names = [f"{name} (behaviour)" if name in ("member", "objective") else name for name in names]
    rows = []
    for number, elite in enumerate(result.repertoire, 1):
        behavior = dict(zip(names, elite.behavior.tolist()))
        rows.append({"member": number, "objective": elite.objective, **behavior})
    return rows
