"""Going on with a saved run: noticing what has changed since, and raising its budget."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from neat_novelty.base.config import parse_config
from neat_novelty.base.files import read_text
from neat_novelty.base.text import listed
from neat_novelty.engine.outcomes import succeeded
from neat_novelty.engine.plan import Plan
from neat_novelty.errors import FileError
from neat_novelty.runner.loop import Search
from neat_novelty.runner.loop.known_trials import KnownTrials
from neat_novelty.runner.noise.review import Rivals
from neat_novelty.runner.planning import settings_schema, without_shared_trials
from neat_novelty.runner.storage import folder as runs
from neat_novelty.runner.storage.folder import Job
from neat_novelty.task import BaseTask


def check_changes(jobs: Sequence[Job]) -> list[str]:
    """Refuse what must not change. Returns a remark if the packages' versions have.

    A lone run goes on under a changed task, and says so. A comparison's runs could not be pooled.
    """
    stored: set[tuple[str, str]] = set()
    for task, plan, folder in jobs:
        if not (folder and (folder / runs.PLAN).exists()):
            continue
        stored |= runs.read_plan(folder)["versions"].items()
        if not runs.is_finished(folder):
            check_config(task, plan, folder)
        if task.origin.built_in or not (folder / runs.CHECKPOINT).exists():
            continue
        search = runs.load_search(folder, task, plan)
        if (change := search.task_change()) and len(jobs) > 1:
            raise FileError(
                f"{folder}: the task has changed: {change}. Runs of two tasks cannot be pooled: "
                "change it back, or start a new comparison."
            )
        if change:
            _go_on_as_a_mix(search, folder, change)
    now = runs.versions()
    changes = [
        f"{n} {now[n]} (it was {old})" for n, old in sorted(stored) if now.get(n, old) != old
    ]
    return [f"The work was resumed under {listed(changes)}."] if changes else []


def check_config(task: BaseTask, plan: Plan, folder: Path) -> None:
    """A run goes by run.json, so an edit to its config.ini would do nothing."""
    path = folder / runs.CONFIG
    if not path.exists() or (text := read_text(path)) == runs.config_text(plan):
        return
    text = without_shared_trials(text, "true|false")
    stated = parse_config(text, str(path), settings_schema(task, plan.encoding))
    began_with = runs.read_plan(folder)["plan"]["config"]
    for section, values in stated.items():
        for name, value in values.items():
            was = (plan.config.get(section, {}) | began_with.get(section, {})).get(name)
            if str(value) != str(was):
                raise FileError(
                    f"{path}: {name} was edited, but a run keeps the settings that it began with. "
                    f"Put back {name} = {was}, or start a new run with --config {path}"
                )


def _go_on_as_a_mix(search: Search, folder: Path, change: str) -> None:
    """Forget the outcomes of the old task. The champion keeps its place until it is beaten."""
    engine, record, old = search.engine, search.record, search.record.champion
    assert old
    now = search.evaluator.evaluate([old.individual], [old.seed])
    engine.complete(list(engine.ask())[:1], now)  # refuses a behaviour of another length
    solved, objective = old.solved and bool(now.solved[0]), float(now.objectives[0])
    champion = replace(old, objective=objective, solved=solved, measured=False)
    record.crown(champion if succeeded(now)[0] else None, record.used)
    engine.forget_outcomes()
    engine.repertoire = engine.new_repertoire()
    search.rivals, search.known_trials = Rivals(), KnownTrials(search.task)
    record.remark(
        f"After {record.used:,} evaluations, the task has changed: {change}. "
        "This run is a mix of the two, and its repertoire begins again here."
    )
    print(f"{folder}: {record.remarks[-1]}", file=sys.stderr)
    runs.save_state(folder, search.plan, search.state())
    (folder / runs.BEFORE_END).unlink(missing_ok=True)


def extend_run(folder: Path, task: BaseTask, plan: Plan, evaluations: int) -> Plan:
    """Raise the budget, going back to the last state on which the old one had no bearing."""
    if evaluations < plan.evaluations:
        raise FileError(
            f"{folder}: its budget is {plan.evaluations:,} evaluations, and can only be raised."
        )
    longer = replace(plan, evaluations=evaluations)
    if evaluations > plan.evaluations and (folder / runs.PLAN).exists():
        if (search := runs.load_search(folder, task, plan)).near_the_end:
            if change := search.task_change():  # what is undone would not be found again
                raise FileError(
                    f"{folder}: the task has changed: {change}. Change it back to raise the "
                    "budget, or begin a new run from this one's champion with --start."
                )
            earlier = runs.load_state(folder, plan, runs.BEFORE_END) or Search(task, longer).state()
            (folder / runs.RESULT).unlink(missing_ok=True)
            runs.save_state(folder, plan, earlier)
        runs.write_plan(folder, longer, runs.read_plan(folder)["versions"])
    return longer
