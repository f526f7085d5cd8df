"""A creatures run's walkers, and what an evaluation costs: python benchmarks/creatures.py RUN

The cost is set beside MuJoCo's own compiling and stepping of the same bodies. That replays each
trial's recorded controls with `mujoco.rollout`, so no Python runs between its steps.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import mujoco
import numpy as np
from mujoco import rollout

from neat_novelty.runner.storage import folder as runs
from neat_novelty.tasks.robots.creatures import Creatures
from neat_novelty.tasks.robots.creatures.model import STEP, model_text
from neat_novelty.tasks.robots.creatures.trial import CONTROL_STEP, run_trial

SAMPLE = 150


def walkers(members):
    trials = [
        (elite.individual, run_trial(elite.individual))
        for elite in members
        if elite.objective > 0.5
    ]
    good = [(creature, trial) for creature, trial in trials if trial.distance > 3 * trial.length]
    plans = {tuple((box.parent, n in c.jointed) for n, box in enumerate(c.boxes)) for c, _ in good}
    print(f"{len(good)} of {len(members)} members travel more than three times their length,")
    print(f"in {len(plans)} different arrangements of boxes and joints.")
    kept = np.array([run_trial(c, STEP / 5).distance / trial.distance for c, trial in good])
    print(f"At a step five times finer, {(kept >= 0.5).sum()} keep half of their distance;")
    unstable = sum(not trial.sound for _, trial in good)
    print(f"the median keeps {np.median(kept):.0%}. {unstable} end as unstable.")
    drift = max(run_trial(idle(creature)).distance for creature, _ in good)
    print(f"With their joints held straight, the farthest goes {1000 * drift:.0f} mm.")


def idle(creature):
    silent = dict.fromkeys(("amplitude", "offset", "angle_gain", "touch_gain"), 0.0)
    return replace(creature, parts=tuple(part._replace(**silent) for part in creature.parts))


def recorded(creature):
    """The model's text, its first state, and the controls of every physics step of its trial."""
    controls, text = [], model_text([creature])
    trial = run_trial(creature, watch=lambda data: controls.append(data.ctrl.copy()))
    moving = np.repeat(controls[:-1], round(CONTROL_STEP / STEP), axis=0).reshape(
        -1, len(controls[0]) or 1
    )
    model = mujoco.MjModel.from_xml_string(text)
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    reach = np.abs(data.geom_xmat[1:, 6:]) * model.geom_size[1:]
    data.qpos[2] -= (data.geom_xpos[1:, 2] - reach.sum(axis=1)).min()
    inputs = np.zeros((trial.steps, model.nu))
    inputs[len(inputs) - len(moving) :] = moving[:, : model.nu]
    return text, np.concatenate([[0], data.qpos, data.qvel]), inputs


def bare(text, state, inputs):
    model = mujoco.MjModel.from_xml_string(text)
    rollout.rollout(model, mujoco.MjData(model), state, inputs)


def cost(members):
    creatures = [elite.individual for elite in members[:: max(1, len(members) // SAMPLE)]]
    ours = theirs = 0.0
    for creature in creatures:
        replay, started = recorded(creature), time.process_time()
        Creatures().evaluate_population([type(creature).from_data(creature.to_data())], [0])
        middle = time.process_time()
        bare(*replay)
        ours, theirs = ours + middle - started, theirs + time.process_time() - middle
    each = 1000 / len(creatures)
    print(f"An evaluation takes {ours * each:.2f} CPU ms, and MuJoCo alone {theirs * each:.2f}:")
    print(f"{ours / theirs:.2f} times as much.")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    repertoire = runs.load_result(folder, *runs.open_run(folder)).repertoire
    walkers(repertoire)
    cost(repertoire)
