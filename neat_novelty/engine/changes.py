"""Noticing what has changed between saving a run and going on with it."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from neat_novelty.base.config import parse_config
from neat_novelty.base.files import read_text
from neat_novelty.base.text import listed
from neat_novelty.engine import runs
from neat_novelty.engine.evaluation import evaluate
from neat_novelty.engine.loop import Search
from neat_novelty.engine.plan import Plan, settings_schema
from neat_novelty.engine.trials import Standing
from neat_novelty.engine.witnesses import Witnesses
from neat_novelty.errors import FileError
from neat_novelty.task import BaseTask
from neat_novelty.tasks import runs_users_code

Saved = tuple[BaseTask, Plan, Path]


def check_config(task: BaseTask, plan: Plan, folder: Path) -> None:
    """A run goes by run.json, so an edit to its config.ini would do nothing."""
    path = folder / runs.CONFIG
    if not path.exists() or (text := read_text(path)) == runs.config_text(plan):
        return
    stated = parse_config(text, str(path), settings_schema(task, plan.encoding))
    for section, values in stated.items():
        for name, value in values.items():
            if str(value) != str(was := plan.config.get(section, {}).get(name)):
                raise FileError(
                    f"{path}: {name} was edited, but a run keeps the settings that it began with. "
                    f"Put back {name} = {was}, or start a new run with --config {path}"
                )


def package_changes(folders: Sequence[Path]) -> list[str]:
    """A remark, if any of these runs began under other versions than those now installed."""
    now = runs.versions()
    stored = {item for folder in folders for item in runs.stored_versions(folder).items()}
    changes = [
        f"{name} {now[name]} (it was {old})"
        for name, old in sorted(stored)
        if now.get(name, old) != old
    ]
    return [f"The work was resumed under {listed(changes)}."] if changes else []


def check_task(saved: Sequence[Saved], alone: bool) -> None:
    """A run that is `alone` goes on under a changed task, and says so. Others cannot be pooled."""
    for task, plan, folder in saved:
        if not (runs_users_code(plan.task) and (folder / runs.CHECKPOINT).exists()):
            continue
        search = runs.load_search(folder, task, plan)
        if not (change := search.witnesses.change(task)):
            continue
        if not alone:
            raise FileError(
                f"{folder}: the task has changed: {change}. Runs of two tasks cannot be pooled: "
                "change it back, or start a new comparison."
            )
        _start_afresh(search)
        remark = f"After {search.record.used:,} evaluations, the task has changed: {change}."
        search.record.remarks.append(
            f"{remark} This run is a mix of the two, and its repertoire begins again here."
        )
        print(f"{folder}: {search.record.remarks[-1]}", file=sys.stderr)
        runs.save_state(folder, plan, search.state())
        (folder / runs.BEFORE_END).unlink(missing_ok=True)


def _start_afresh(search: Search) -> None:
    """Forget the outcomes of the old task. The champion keeps its place until it is beaten."""
    record, old = search.record, search.record.standing
    assert old.champion is not None
    outcome = evaluate(search.task, [old.champion], [old.seed])
    search.elites.merged([0], [0], outcome)  # refuses a behaviour of another length
    solved = old.solved and bool(outcome.solved[0])
    record.standing = Standing(old.champion, old.seed, float(outcome.objectives[0]), solved)
    if not solved:
        record.solved_at = record.solved_in = None
    search.elites.forget()
    search.witnesses = Witnesses(search.task)
    search.repertoire = Search(search.task, replace(search.plan, start=[])).repertoire
