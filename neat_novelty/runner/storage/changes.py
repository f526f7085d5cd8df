"""Going on with a saved run: noticing what has changed since, and raising its budget."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from neat_novelty.base.config import parse_config
from neat_novelty.base.files import read_text
from neat_novelty.base.text import listed
from neat_novelty.engine.outcomes import succeeded
from neat_novelty.engine.plan import Plan
from neat_novelty.errors import FileError
from neat_novelty.runner.loop.known_trials import KnownTrials
from neat_novelty.runner.loop.search import Search, without_ending
from neat_novelty.runner.noise.contenders import Contender
from neat_novelty.runner.planning import settings_schema, without_shared_trials
from neat_novelty.runner.storage import folder as runs
from neat_novelty.runner.storage import migrations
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
            _forget_old_task(search, folder, change)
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


def _forget_old_task(search: Search, folder: Path, change: str) -> None:
    """Forget the old task's outcomes. The champion is tried again, and leads until it is beaten."""
    engine = search.engine
    record = search.record
    contenders = search.contenders
    old = record.champion
    assert old
    (now,) = contenders.retrials.replay([old.individual], [old.seed])
    engine.complete(np.arange(1), now)  # refuses a behaviour of another length
    solved = old.solved and bool(now.solved[0])
    champion = replace(old, objective=float(now.objectives[0]), solved=solved, measured=False)
    contenders.short_list = [Contender(champion)] if succeeded(now)[0] else []
    contenders.runners_up = []
    record.crown(contenders.champion)
    record.rounding = []
    engine.forget_outcomes()
    engine.repertoire = engine.new_repertoire()
    search.known_trials = KnownTrials(engine)
    remark = (
        f"After {record.used:,} evaluations, the task has changed: {change}. "
        "This run is a mix of the two, and its repertoire begins again here."
    )
    record.remark(remark)
    print(f"{folder}: {remark}", file=sys.stderr)
    runs.save_state(folder, search.plan, search.state())


def extend_run(folder: Path, task: BaseTask, plan: Plan, evaluations: int) -> Plan:
    """Raise the budget. The run is then unfinished, and goes on from before its ending."""
    if evaluations < plan.evaluations:
        raise FileError(
            f"{folder}: its budget is {plan.evaluations:,} evaluations, and can only be raised."
        )
    longer = replace(plan, evaluations=evaluations)
    if evaluations == plan.evaluations or not (folder / runs.PLAN).exists():
        return longer
    search = runs.load_search(folder, task, plan)
    change = search.done and search.task_change()
    if change:  # what is undone would not be found again
        raise FileError(
            f"{folder}: the task has changed: {change}. Change it back to raise the budget, or "
            "begin a new run from this one's champion with --start."
        )
    state = search.state()
    if migrations.ended_by_budget(state["record"], plan):
        state = runs.load_state(folder, plan, migrations.BEFORE_END) or Search(task, longer).state()
    (folder / runs.RESULT).unlink(missing_ok=True)
    runs.save_state(folder, plan, without_ending(state))
    runs.write_plan(folder, longer, runs.read_plan(folder)["versions"])
    return longer
