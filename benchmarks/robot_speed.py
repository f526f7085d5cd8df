"""A population's evaluation against MuJoCo's bare stepping, and against neat-python's networks.

    python benchmarks/robot_speed.py

Each robot's population is one from a real search, so its trials have their usual spread of lengths.
"""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any

import mujoco
import numpy as np
from mujoco.batch import Batch
from neat.activations import tanh_activation
from neat.ctrnn import CTRNN, CTRNNNodeEval

from neat_novelty.networks.network import Network
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.planning import make_plan

GENERATIONS = {"biped": 30, "quadruped": 4}
REPEATS = 5
LOOPED = 30  # robots that go through neat-python's networks


def bare_stepping(task: Any, individuals: Sequence[Any]) -> tuple[Callable[[], object], int]:
    """Return a function that replays the trials with no Python between steps, and their steps."""
    controls: list[np.ndarray] = []
    trials = task.simulate(individuals, lambda batch: controls.append(batch.ctrl.copy()))
    tapes = []  # each robot's controls, with a row for each of its physics steps
    for row, steps in enumerate(trials.steps):
        own_controls = np.array(controls[1 : steps + 1])[:, row]
        tapes.append(own_controls.repeat(task.substeps, axis=0))

    def replay() -> None:
        batch = Batch(task.model, len(tapes), nthread=1)
        for row, tape in enumerate(tapes):
            batch.rollout(len(tape), tape, record=(), ids=[row])

    return replay, sum(map(len, tapes))


def biped_policy(task: Any, network: Network) -> Callable[[mujoco.MjData], Sequence[float]]:
    """Return a function that gives the biped's outputs, by way of neat-python's CTRNN."""
    topology = network.topology
    weights = network.weights.tolist()
    step = task.control_step
    nodes = {}
    for index, feeding in topology.steps:
        bias, response, time_constant = network.node_values[index].tolist()
        links = [(topology.links[link].source, weights[link]) for link in feeding]
        nodes[topology.nodes[index].key] = CTRNNNodeEval(
            max(time_constant, step), tanh_activation, sum, bias, response, links
        )
    ctrnn = CTRNN([-1, -2], list(range(6)), nodes)
    return lambda data: ctrnn.advance((data.sensordata > 0).tolist(), step, step)


def quadruped_policy(task: Any, network: Network) -> Callable[[mujoco.MjData], Sequence[float]]:
    """Return a function that gives the quadruped's outputs, by way of `Network.activate`."""
    stock = Network(network.topology, network.values)
    angular_frequency = 2 * math.pi * task.settings["frequency"]

    def policy(data: mujoco.MjData) -> list[float]:
        w, x, y, z, *angles = data.qpos[3:].tolist()
        senses = (  # roll, pitch, yaw and the sine wave
            math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)),
            math.asin(max(-1, min(1, 2 * (w * y - z * x)))),
            math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)),
            math.pi * math.sin(angular_frequency * data.time),
        )
        inputs = []
        for leg, touch in enumerate(data.sensordata[:4].tolist()):
            inputs += [*angles[3 * leg : 3 * leg + 3], touch > 0, senses[leg]]
        outputs = stock.activate(inputs)
        return [outputs[5 * leg + column] for leg in range(4) for column in task.build.motors]

    return policy


def run_one_by_one(task: Any, individuals: Sequence[Any], lengths: Sequence[int]) -> None:
    """Run one robot at a time, through neat-python's network, for as long as its trial lasted."""
    model = task.model
    if task.name == "biped":
        make_policy = biped_policy
        low, high = model.jnt_range[1:].T
    else:
        make_policy = quadruped_policy
        low, high = model.actuator_ctrlrange.T
    middle = (low + high) / 2
    half = (high - low) / 2
    for individual, length in zip(individuals, lengths):
        policy = make_policy(task, individual)
        data = mujoco.MjData(model)
        mujoco.mj_forward(model, data)
        for _ in range(length):
            data.ctrl = middle + half * policy(data)
            mujoco.mj_step(model, data, task.substeps)


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def report(name: str) -> None:
    """Print the CPU time of a physics step for one robot, in each of the three ways."""
    task: Any
    task, plan = make_plan(name, seed=1)
    search = Search(task, plan)
    for _ in range(GENERATIONS[name]):
        search.step()
    population = list(search.engine.evolver.ask().values())
    replay, steps = bare_stepping(task, population)
    pairs = [
        (seconds(replay), seconds(lambda: task.evaluate_population(population, ())))
        for _ in range(REPEATS)
    ]
    bare, ours = np.min(pairs, axis=0) / steps * 1e6
    lengths = task.simulate(population[:LOOPED]).steps.tolist()
    looped_steps = sum(lengths) * task.substeps
    loop = seconds(lambda: run_one_by_one(task, population, lengths)) / looped_steps * 1e6
    print(f"{name}: {len(population)} robots, {steps:,} physics steps. CPU time a step:")
    print(f"  bare stepping          {bare:6.1f} us")
    print(f"  our evaluation         {ours:6.1f} us  {ours / bare:5.2f} x bare stepping")
    print(f"  neat-python's networks {loop:6.1f} us  {loop / ours:5.2f} x our evaluation")


if __name__ == "__main__":
    for robot in GENERATIONS:
        report(robot)
