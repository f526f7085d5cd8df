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


def report_walkers(members):
    """Print how many members walk well, and whether they owe their distance to the solver."""
    walkers = []
    for elite in members:
        if elite.objective > 0.5:
            trial = run_trial(elite.individual)
            if trial.distance > 3 * trial.length:
                walkers.append((elite.individual, trial))
    plans = {body_plan(creature) for creature, _ in walkers}
    print(f"{len(walkers)} of {len(members)} members travel more than three times their length,")
    print(f"in {len(plans)} different arrangements of boxes and joints.")

    shares = np.array(
        [run_trial(creature, STEP / 5).distance / trial.distance for creature, trial in walkers]
    )
    print(f"At a step five times finer, {(shares >= 0.5).sum()} keep half of their distance;")
    unstable = sum(not trial.sound for _, trial in walkers)
    print(f"the median keeps {np.median(shares):.0%}. {unstable} end as unstable.")
    drift = max(run_trial(hold_straight(creature)).distance for creature, _ in walkers)
    print(f"With their joints held straight, the farthest goes {1000 * drift:.0f} mm.")


def body_plan(creature):
    """Return each box's parent, and whether it hangs from a joint."""
    boxes = enumerate(creature.boxes)
    return tuple((box.parent, index in creature.jointed) for index, box in boxes)


def hold_straight(creature):
    """Return the same body, with every joint's target fixed at 0."""
    zeros = dict.fromkeys(("amplitude", "offset", "angle_gain", "touch_gain"), 0.0)
    return replace(creature, parts=tuple(part._replace(**zeros) for part in creature.parts))


def record_trial(creature):
    """Return the model's text, its first state, and the controls of every physics step."""
    text = model_text([creature])
    model = mujoco.MjModel.from_xml_string(text)
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    # Set the body down with its lowest corner on the ground, as a trial does.
    depths = (np.abs(data.geom_xmat[1:, 6:]) * model.geom_size[1:]).sum(axis=1)
    data.qpos[2] -= (data.geom_xpos[1:, 2] - depths).min()
    state = np.concatenate([[0], data.qpos, data.qvel])  # the time comes first

    targets = []
    trial = run_trial(creature, watch=lambda data: targets.append(data.ctrl.copy()))
    controls = np.zeros((trial.steps, model.nu))  # they are 0 while the body settles
    if len(targets) > 1:  # no step follows the last targets
        moving = np.repeat(targets[:-1], round(CONTROL_STEP / STEP), axis=0)
        controls[-len(moving) :] = moving
    return text, state, controls


def replay_in_mujoco(text, state, controls):
    model = mujoco.MjModel.from_xml_string(text)
    rollout.rollout(model, mujoco.MjData(model), state, controls)


def report_cost(members):
    """Print the CPU time of an evaluation, and that of MuJoCo alone, over a sample of members."""
    stride = max(1, len(members) // SAMPLE)
    creatures = [elite.individual for elite in members[::stride]]
    our_seconds = 0.0
    bare_seconds = 0.0
    for creature in creatures:
        recording = record_trial(creature)
        start = time.process_time()
        ungrown = type(creature).from_data(creature.to_data())  # growing the boxes counts too
        Creatures().evaluate_population([ungrown], [0])
        middle = time.process_time()
        replay_in_mujoco(*recording)
        our_seconds += middle - start
        bare_seconds += time.process_time() - middle
    our_ms = 1000 * our_seconds / len(creatures)
    bare_ms = 1000 * bare_seconds / len(creatures)
    print(f"An evaluation takes {our_ms:.2f} CPU ms, and MuJoCo alone {bare_ms:.2f}:")
    print(f"{our_ms / bare_ms:.2f} times as much.")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    repertoire = runs.load_result(folder, *runs.open_run(folder)).repertoire
    report_walkers(repertoire)
    report_cost(repertoire)
