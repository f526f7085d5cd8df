"""Bringing what earlier releases stored to today's form. No other module knows of old formats.

Every stored run opens whole, and its champion replays. An unfinished one goes on under today's
rules, and says so.
"""

import re

from neat_novelty.base.files import Data
from neat_novelty.base.settings import Settings
from neat_novelty.task import BaseTask

# The worlds in which the champions of format version 1 evolved, before these were settings.
_FIRST_WORLDS = {
    "direct_controls": False,
    "two_radars": False,
    "body": "servo",
    "observations": "bounds",
    "actions": "clipped",
}
_RETIRED_FROM_TASKS = {"test_all", "count_short"}


def plan(data: Data, version: int, task: BaseTask) -> Data:
    """From run.json or comparison.json. Settings that it lacks get today's defaults later."""
    if version >= 3:
        return data
    retired = _RETIRED_FROM_TASKS - set(task.settings)
    settings = {name: value for name, value in data["settings"].items() if name not in retired}
    if version == 1 and isinstance(task.settings, Settings):
        settings = {k: v for k, v in _FIRST_WORLDS.items() if k in task.settings} | settings
    # Time constants were once taken, and ignored, for networks that have none.
    timed = getattr(task.shape, "kind", "") == "ctrnn"
    gone = ("shared_trials",) if timed else ("shared_trials", "time_constant_")
    config = {
        section: {name: value for name, value in values.items() if not name.startswith(gone)}
        for section, values in data["config"].items()
    }
    return data | {"settings": settings, "config": config}


def config_text(text: str) -> str:
    """An earlier run's config.ini, without the line for what is now always so."""
    return re.sub(r"(?im)^shared_trials *= *true", "", text)


def scaling_manifest(data: Data) -> Data:
    """From scaling.json, which a scaling study had in place of comparison.json in version 1."""
    plans = {method: data["plan"] | {"method": method} for method in data["methods"]}
    return {
        "arms": [{"name": name, "variant": "", "plan": plan} for name, plan in plans.items()],
        "version": 1,
        "runs": data["mazes"],
        "study": "scaling",
        "levels": [{"length": length} for length in data["lengths"]],
        "seeded": ["maze"],
    }
