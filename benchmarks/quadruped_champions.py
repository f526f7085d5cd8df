"""Do a quadruped comparison's champions really walk?

    python benchmarks/quadruped_champions.py DIR

Replays each champion from its file, as recorded and with a physics step five times finer. Distance
that was owed to the solver would not survive the second.
"""

import sys
from functools import cached_property
from pathlib import Path

import mujoco
import numpy as np
from mujoco.batch import Batch

from neat_novelty.base.tables import align_table
from neat_novelty.comparison import load_comparison
from neat_novelty.networks.substrate import SubstrateNetwork
from neat_novelty.tasks.robots.gait import FIRST_HINGE, UPRIGHT
from neat_novelty.tasks.robots.quadruped import Quadruped

FIVE_BODY_LENGTHS = 2.5


class FinelyStepped(Quadruped):
    """This quadruped takes five physics steps for each control step."""

    substeps = 5

    @cached_property
    def model(self) -> mujoco.MjModel:
        model = mujoco.MjModel.from_xml_path(str(self.body))
        model.opt.timestep /= self.substeps
        return model


def peak_torque(robot: Quadruped, champion: SubstrateNetwork) -> float:
    """Return the most that any motor gave, in N m: its pull to the target, less the damping."""
    model = robot.model
    limit = np.where(model.actuator_forcelimited, model.actuator_forcerange[:, 1], np.inf)
    torques = []

    def watch(batch: Batch) -> None:
        pull = model.actuator_gainprm[:, 0] * (batch.ctrl[0] - batch.qpos[0, FIRST_HINGE:])
        damping = model.dof_damping[6:] * batch.qvel[0, 6:]  # the first six are the torso's
        torques.append(pull.clip(-limit, limit) - damping)

    robot.simulate([champion], watch)
    return float(np.abs(torques).max())


def main(folder: str) -> None:
    comparison = load_comparison(folder)
    columns = {}
    for sample in comparison.samples:
        rows = [row for row in comparison.records() if row["arm"] == sample.name]
        champions = [SubstrateNetwork.load(Path(row["folder"], "champion.json")) for row in rows]
        settings = sample.task.settings
        replayed = Quadruped().with_settings(settings).simulate(champions)
        fine = FinelyStepped().with_settings(settings).simulate(champions)
        column = {
            "champions": len(rows),
            "at least five body lengths": np.sum(sample.objectives >= FIVE_BODY_LENGTHS),
            "replayed to the last bit": np.sum(replayed.distances == sample.objectives),
            "upright at the end": np.sum(replayed.ending == UPRIGHT),
            "unstable": sum(row["unstable"] for row in rows),
        }
        for name in "peak_speed", "peak_rise", "airborne_share":
            column[f"{name}, highest"] = max(row[name] for row in rows)
        column["torque, highest"] = max(peak_torque(sample.task, one) for one in champions)
        column["distance, median"] = np.median(sample.objectives)
        column["  with the finer step"] = np.median(fine.distances)
        column["upright with the finer step"] = np.sum(fine.ending == UPRIGHT)
        columns[sample.name] = column

    table = [["", *columns]]
    for label in column:  # every column has the same labels
        cells = [f"{figures[label]:.3g}" for figures in columns.values()]
        table.append([label, *cells])
    print(align_table(table))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
