"""Resuming a saved run: noticing what has changed since it was saved, and raising its budget."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from neat_novelty.base.config import parse_config
from neat_novelty.base.files import read_text
from neat_novelty.base.text import join_words
from neat_novelty.engine.outcomes import succeeded
from neat_novelty.engine.plan import Plan
from neat_novelty.errors import FileError, warn
from neat_novelty.runner.loop.change_detector import TaskChangeDetector
from neat_novelty.runner.loop.search import Search, without_ending
from neat_novelty.runner.noise.contenders import Contender
from neat_novelty.runner.planning import remove_shared_trials, settings_schema
from neat_novelty.runner.storage import folder as runs
from neat_novelty.runner.storage import migrations
from neat_novelty.runner.storage.folder import Job
from neat_novelty.task import BaseTask


def check_changes(jobs: Sequence[Job]) -> list[str]:
    """Check saved jobs for an edited config or task, and return remarks on changed packages.

    If the task has changed, a single run goes on with a warning. A comparison raises FileError,
    because runs of two different tasks cannot be pooled.
    """
    stored_versions: set[tuple[str, str]] = set()
    for task, plan, folder in jobs:
        if not folder or not (folder / runs.PLAN).exists():
            continue
        stored_versions.update(runs.read_plan(folder)["versions"].items())
        if not runs.is_finished(folder):
            check_config(task, plan, folder)
        if task.origin.built_in or not (folder / runs.CHECKPOINT).exists():
            continue
        search = runs.load_search(folder, task, plan)
        change = search.task_change()
        if change and len(jobs) > 1:
            raise FileError(
                f"{folder}: the task has changed: {change}. Runs of two tasks cannot be pooled: "
                "change it back, or start a new comparison."
            )
        if change:
            _forget_old_task(search, folder, change)

    installed = runs.versions()
    changes = []
    for package, old_version in sorted(stored_versions):
        if package in installed and installed[package] != old_version:
            changes.append(f"{package} {installed[package]} (it was {old_version})")
    return [f"The work was resumed under {join_words(changes)}."] if changes else []


def check_config(task: BaseTask, plan: Plan, folder: Path) -> None:
    """Raise FileError if config.ini was edited. A run reads run.json, so would ignore the edit."""
    path = folder / runs.CONFIG
    if not path.exists():
        return
    text = read_text(path)
    if text == runs.config_text(plan):
        return
    text = remove_shared_trials(text, "true|false")
    file_config = parse_config(text, str(path), settings_schema(task, plan.encoding))
    stored_config = runs.read_plan(folder)["plan"]["config"]
    for section, values in file_config.items():
        # Migrating an old run may have changed `plan.config`, so prefer the values in run.json.
        originals = plan.config.get(section, {}) | stored_config.get(section, {})
        for name, value in values.items():
            original = originals.get(name)
            if str(value) != str(original):
                raise FileError(
                    f"{path}: {name} was edited, but a run keeps the settings that it began with. "
                    f"Put back {name} = {original}, or start a new run with --config {path}"
                )


def _forget_old_task(search: Search, folder: Path, change: str) -> None:
    """Forget the outcomes that the task gave before it was edited, tell the user, and save."""
    engine = search.engine
    record = search.record
    contenders = search.contenders

    # The champion is evaluated again, and leads until it is beaten.
    champion = record.champion
    assert champion
    (outcome,) = contenders.retrials.replay([champion.individual], [champion.seed])
    # This call is only a check: it raises TaskError if the behaviour's length has changed.
    engine.make_generation(np.arange(1), outcome)
    champion = replace(
        champion,
        objective=float(outcome.objectives[0]),
        solved=champion.solved and bool(outcome.solved[0]),
        measured=False,
    )
    contenders.short_list = [Contender(champion)] if succeeded(outcome)[0] else []
    contenders.runners_up().clear()
    record.set_champion(contenders.champion)

    record.rounding = []
    engine.forget_outcomes()
    engine.reset_repertoire()
    search.change_detector = TaskChangeDetector(engine)

    remark = (
        f"After {record.used:,} evaluations, the task has changed: {change}. "
        "This run is a mix of the two, and its repertoire begins again here."
    )
    record.remark(remark)
    warn(f"{folder}: {remark}")
    runs.save_state(folder, search.plan, search.state())


def extend_run(folder: Path, task: BaseTask, plan: Plan, evaluations: int) -> Plan:
    """Raise a run's budget, and return its new plan. It will go on from before its ending."""
    if evaluations < plan.evaluations:
        raise FileError(
            f"{folder}: its budget is {plan.evaluations:,} evaluations, and can only be raised."
        )
    longer_plan = replace(plan, evaluations=evaluations)
    if evaluations == plan.evaluations or not (folder / runs.PLAN).exists():
        return longer_plan
    search = runs.load_search(folder, task, plan)
    change = search.task_change() if search.done else ""
    if change:  # raising the budget deletes the run's results, which the new task cannot reproduce
        raise FileError(
            f"{folder}: the task has changed: {change}. Change it back to raise the budget, or "
            "begin a new run from this one's champion with --start."
        )
    state = search.state()
    if migrations.ended_by_budget(state["record"], plan):
        # An earlier release kept the state before the ending in another file, or not at all.
        earlier_state = runs.load_state(folder, plan, migrations.BEFORE_END)
        state = earlier_state or Search(task, longer_plan).state()
    (folder / runs.RESULT).unlink(missing_ok=True)
    runs.save_state(folder, plan, without_ending(state))
    runs.write_plan(folder, longer_plan, runs.read_plan(folder)["versions"])
    return longer_plan
