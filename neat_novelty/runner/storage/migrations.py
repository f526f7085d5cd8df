"""Bringing what earlier releases stored to today's form.

Every stored run opens whole, and its champion replays. An unfinished one goes on under today's
rules, and says so.
"""

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.base.settings import Settings
from neat_novelty.engine.plan import Plan
from neat_novelty.scoring.repertoire import GRID_SUMS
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
BEFORE_END = "before-end.npz"
_EARLIER_RULES = "This run began under an earlier release, and goes on under the rules of this one."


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


def checkpoint(state: Data) -> Data:
    """Return a checkpoint of any version in today's form."""
    for migrate in (_checkpoint_2, _checkpoint_3, _checkpoint_4)[state["version"] - 1 :]:
        state = migrate(state)
    return state


def ended_by_budget(record: Data, plan: Plan) -> bool:
    """Return whether a checkpoint's own record holds an ending that a larger budget would change.

    Up to version 3 it could. What came before that ending was saved in BEFORE_END, if anywhere.
    """
    solved = record["solved_at"] is not None and not plan.keep_going
    return record["done"] and not (solved or record["note"])


def _checkpoint_2(state: Data) -> Data:
    """Version 1 had no repertoire, no retrials, no saved trials and no random constants."""
    record, scorer, evolver = dict(state["record"]), state["scorer"], state["evolver"]
    if record:
        record["standing"] = {
            "champion": record.pop("champion"),
            "seed": record.pop("champion_seed"),
            "objective": record.pop("objective"),
            "solved": record["solved_at"] is not None,
        }
    if isinstance(scorer.get("archive"), np.ndarray):  # the lab's class, now saved as attributes
        scorer = {"archive": ["list", *(["tuple", *row] for row in scorer["archive"].tolist())]}
    if "codes" in evolver:
        evolver = evolver | {"constants": np.empty(0)}
    parts = {"record": record, "scorer": scorer, "evolver": evolver}
    return state | parts | {"repertoire": {}, "witnesses": {}}


def _checkpoint_3(state: Data) -> Data:
    """Version 2 kept the champion and its rivals together, and no record before the first."""
    record, rivals = dict(state["record"]), {}
    if record:
        rivals = dict(record.pop("standing"))
        champion = {name: rivals.pop(name) for name in ("seed", "objective", "solved")}
        champion |= {"individual": rivals.pop("champion"), "measured": bool(record.get("retrials"))}
        record |= {"champion": champion, "behaviors": [record["behaviors"]]}
        record["seen"] = record["used"] - record.get("retrials", 0)
        if "qd_score" in record["figures"]:  # from a floor of its own, so not for a comparison
            objectives = state["repertoire"]["rows"][:, -1]
            sums = len(objectives), float(objectives.sum()), float(objectives.min())
            *earlier, last = record["history"]
            record["history"] = [*earlier, last | dict(zip(GRID_SUMS, sums))]
    return state | {"record": record, "rivals": rivals, "known_trials": state["witnesses"]}


def _checkpoint_4(state: Data) -> Data:
    """Version 3 had a champion but no other contenders, and saved known trials one by one."""
    record = dict(state["record"])
    champion = record.get("champion")
    if champion:
        champion = {k: v for k, v in champion.items() if k not in ("failed_share", "repeats")}
        record["champion"] = champion
    if "leader" in state:  # an Evolution, which has no contenders
        leader = state["leader"] and champion and champion | {"individual": state["leader"]}
        return state | {"record": record, "leader": leader, "order": [] if state["asked"] else None}
    if record and not record["done"]:
        record["remarks"] = list(dict.fromkeys([*record.get("remarks", ()), _EARLIER_RULES]))
        record["examined"] = state["rivals"].get("failed", [])
    contenders = {
        "short_list": [{"champion": champion}] if champion else [],
        "runners_up": [],
        "lowest": champion and champion["objective"],
        "refuted": state["rivals"].get("refuted", 0),
    }
    known = dict(state["known_trials"])
    if known:
        known["batches"] = [[seed, [[one] for one in row]] for seed, row in known["trials"]]
    return state | {"record": record, "contenders": contenders, "known_trials": known}
