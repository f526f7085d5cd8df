"""A comparison's folder: comparison.json, and an ordinary run folder for each arm and seed."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from neat_novelty.arms import Arm, check_names
from neat_novelty.errors import InputError
from neat_novelty.files import read_json, reading, write_json
from neat_novelty.plan import plan_from_data
from neat_novelty.runs import versions
from neat_novelty.settings import SEED, Rule
from neat_novelty.task import Task
from neat_novelty.tasks import load_task, runs_users_code

VERSION = 1
MANIFEST = "comparison.json"
RUNS = Rule(int, 1, 10_000)


def checked_runs(runs: int, first_seed: int) -> int:
    runs = RUNS.parse("runs", runs)
    SEED.parse("the last seed", first_seed + runs - 1)
    return runs


def run_folder(folder: Path, place: int, name: str, seed: int) -> Path:
    """Only a name's letters and digits reach the path, and the number keeps arms apart."""
    stem = re.sub("[^a-z0-9]+", "-", f"{place + 1}-{name.lower()}").strip("-")
    return folder / stem / f"seed-{seed}"


def write_manifest(folder: Path, arms: Sequence[Arm], runs: int) -> None:
    stored = [{"name": a.name, "variant": a.variant, "plan": asdict(a.plan)} for a in arms]
    content = {"runs": runs, "arms": stored, "versions": versions()}
    write_json(folder / MANIFEST, "comparison", VERSION, content)


def read_manifest(folder: Path, task: Task | str | None) -> tuple[list[Arm], int]:
    """The arms and the number of runs. A user's own task must be given again."""
    path = folder / MANIFEST
    data = read_json(path, "comparison", VERSION, megabytes=64)
    if isinstance(task, str) and runs_users_code(task):
        task = load_task(task)  # once, rather than for each arm
    try:
        with reading(path):
            check_names([arm["name"] for arm in data["arms"]])
            arms = [
                Arm(arm["name"], str(arm["variant"]), *plan_from_data(arm["plan"], str(path), task))
                for arm in data["arms"]
            ]
            plans = [arm.plan for arm in arms]
            if len({(p.task, p.seed, p.evaluations, p.keep_going) for p in plans}) > 1:
                raise ValueError("its arms do not share one task, first seed and budget")
            return arms, checked_runs(data["runs"], plans[0].seed)
    except InputError as error:
        message = str(error)
        raise InputError(message if str(path) in message else f"{path}: {message}") from None
