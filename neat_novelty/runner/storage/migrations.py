"""Bringing what earlier releases stored to today's form.

Every stored run can still be opened, and its champion replayed. An unfinished run goes on under
today's rules, with a remark that tells the user so.
"""

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.base.sequences import without_repeats
from neat_novelty.base.settings import Settings
from neat_novelty.engine.plan import Plan
from neat_novelty.scoring.repertoire import GRID_SUMS
from neat_novelty.task import BaseTask, NetworkShape

# In format version 1, the tasks behaved as they now do with these settings.
_VERSION_1_SETTINGS = {
    "direct_controls": False,
    "two_radars": False,
    "body": "servo",
    "observations": "bounds",
    "actions": "clipped",
}
_RETIRED_TASK_SETTINGS = {"test_all", "count_short"}
BEFORE_END = "before-end.npz"
_EARLIER_RULES = "This run began under an earlier release, and goes on under the rules of this one."


def migrate_plan(data: Data, version: int, task: BaseTask) -> Data:
    """Return a stored plan in today's form. Settings that it lacks get today's defaults later."""
    if version >= 3:
        return data
    settings = {}
    if version == 1 and isinstance(task.settings, Settings):
        settings = {
            name: value for name, value in _VERSION_1_SETTINGS.items() if name in task.settings
        }
    for name, value in data["settings"].items():
        if name in task.settings or name not in _RETIRED_TASK_SETTINGS:
            settings[name] = value

    # Drop the retired config settings. Old releases accepted time constants for any network, but
    # only a CTRNN uses them.
    is_ctrnn = isinstance(task.shape, NetworkShape) and task.shape.kind == "ctrnn"
    retired = ("shared_trials",) if is_ctrnn else ("shared_trials", "time_constant_")
    config = {}
    for section, values in data["config"].items():
        config[section] = {
            name: value for name, value in values.items() if not name.startswith(retired)
        }
    return data | {"settings": settings, "config": config}


def migrate_checkpoint(state: Data) -> Data:
    """Bring a checkpoint of any version to today's form, in place, and return it."""
    if state["version"] < 2:
        _upgrade_to_version_2(state)
    if state["version"] < 3:
        _upgrade_to_version_3(state)
    if state["version"] < 4:
        _upgrade_to_version_4(state)
    return state


def ended_by_budget(record: Data, plan: Plan) -> bool:
    """Return whether the record shows a run that ended only because its budget ran out.

    Today's checkpoints keep the record from before the ending, so this is true only for versions
    up to 3. Those saved the state before the ending in the file BEFORE_END, or not at all.
    """
    solved = record["solved_at"] is not None and not plan.keep_going
    died_out = record["note"]
    return record["done"] and not (solved or died_out)


def _upgrade_to_version_2(state: Data) -> None:
    """Add what version 1 lacked: a repertoire, retrials, saved trials and random constants."""
    record = state["record"]
    if record:
        record["standing"] = {
            "champion": record.pop("champion"),
            "seed": record.pop("champion_seed"),
            "objective": record.pop("objective"),
            "solved": record["solved_at"] is not None,
        }
    archive = state["scorer"].get("archive")
    if isinstance(archive, np.ndarray):
        # The lab's class is now saved as its attributes, where each list begins with its type.
        points = [["tuple", *row] for row in archive.tolist()]
        state["scorer"] = {"archive": ["list", *points]}
    if "codes" in state["evolver"]:  # it evolves programs
        state["evolver"]["constants"] = np.empty(0)
    state["repertoire"] = {}
    state["witnesses"] = {}


def _upgrade_to_version_3(state: Data) -> None:
    """Separate the champion from its rivals, which version 2 kept together as the "standing"."""
    state["known_trials"] = state["witnesses"]
    state["rivals"] = {}
    record = state["record"]
    if not record:  # version 2 kept no record until there was a champion
        return
    standing = record.pop("standing")
    retrials = record.get("retrials", 0)
    record["champion"] = {
        "seed": standing.pop("seed"),
        "objective": standing.pop("objective"),
        "solved": standing.pop("solved"),
        "individual": standing.pop("champion"),
        "measured": retrials > 0,
    }
    state["rivals"] = standing
    record["behaviors"] = [record["behaviors"]]
    record["seen"] = record["used"] - retrials
    if "qd_score" in record["figures"]:
        # The old QD-score used the run's own floor. A comparison needs these sums to work it out
        # again from a floor that all its runs share.
        objectives = state["repertoire"]["rows"][:, -1]  # each row ends with its objective
        sums = len(objectives), float(objectives.sum()), float(objectives.min())
        record["history"][-1].update(zip(GRID_SUMS, sums))


def _upgrade_to_version_4(state: Data) -> None:
    """Make version 3's champion the only contender, and each of its saved trials a batch."""
    record = state["record"]
    champion = record.get("champion")
    if champion:
        champion.pop("failed_share", None)
        champion.pop("repeats", None)
    if "leader" in state:  # it is an Evolution, which has no contenders
        leader = state["leader"]
        state["leader"] = champion | {"individual": leader} if leader and champion else None
        state["order"] = [] if state["asked"] else None
        return

    if record and not record["done"]:
        record["remarks"] = without_repeats([*record.get("remarks", ()), _EARLIER_RULES])
        record["examined"] = state["rivals"].get("failed", [])
    state["contenders"] = {
        "short_list": [{"champion": champion}] if champion else [],
        "runners_up": [],
        "lowest": champion["objective"] if champion else None,
        "refuted": state["rivals"].get("refuted", 0),
    }
    saved_trials = state["known_trials"]
    if saved_trials:
        saved_trials["batches"] = []
        for seed, outcome in saved_trials["trials"]:
            columns = [[field] for field in outcome]  # the outcomes of a batch of one
            saved_trials["batches"].append([seed, columns])
