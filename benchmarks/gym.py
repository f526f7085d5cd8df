"""Gymnasium: what a step costs, whether the defaults learn, and whether "solved" holds.

python benchmarks/gym.py speed [ENV ...]
python benchmarks/gym.py learning [ENV ...] [--runs 10] [--seed 2000] [--method random]
"""

import argparse
import time

import gymnasium
import numpy as np

from neat_novelty import search
from neat_novelty.tasks import load_task
from neat_novelty.tasks.gym import GymTask

LEARNED = ["CartPole-v1", "Acrobot-v1", "MountainCar-v0", "FrozenLake-v1", "LunarLander-v3"]
TIMED = [*LEARNED, "Pendulum-v1", "MountainCarContinuous-v0", "Taxi-v4", "Blackjack-v1"]
FURTHER = range(2**31, 2**31 + 1000)  # a search starts its episodes from seeds below these


def play(task, env, network, seed):
    """Return an episode's return and actions, from a loop such as a user would write."""
    network.reset()
    observation, _ = env.reset(seed=seed)
    total = 0.0
    actions = []
    while True:
        actions.append(task.act(network, observation))
        observation, reward, terminated, truncated, _ = env.step(actions[-1])
        total += reward
        if terminated or truncated:
            return total, actions


def exact_return(task, env, network):
    """Return the expected return in an environment whose rules are a table, as FrozenLake's are."""
    table = env.unwrapped.P
    moves = [table[state][task.act(network, state)] for state in table]
    values = [0] * len(table)
    for _ in range(env.spec.max_episode_steps):
        values = [
            sum(p * (reward if over else reward + values[to]) for p, to, reward, over in move)
            for move in moves
        ]
    return env.unwrapped.initial_state_distrib @ values


def true_return(task, env, network):
    """Return the network's mean return on further episodes, and the standard error of that."""
    if hasattr(env.unwrapped, "P"):
        return exact_return(task, env, network), 0
    returns = [play(task, env, network, seed)[0] for seed in FURTHER]
    return np.mean(returns), np.std(returns, ddof=1) / np.sqrt(len(returns))


def learning(name, args):
    """Search with several seeds, and test each solution on further episodes."""
    task = load_task(f"gym:{name}")
    env = gymnasium.make(name)
    for seed in range(args.seed, args.seed + args.runs):
        started = time.process_time()
        result = search(task, args.method, seed)
        seconds = time.process_time() - started
        verdict = "not solved"
        if result.solved:
            mean, error = true_return(task, env, result.network)
            side = "above" if mean >= task.settings.success else "BELOW"
            verdict = f"further {mean:.4g} ± {error:.2g}, {side} the threshold"
        print(
            f"{name:16} seed {seed}: {result.evaluations:6,} episodes, {seconds:3.0f} s, reported "
            f"{result.objective:.4g}, {verdict}",
            flush=True,
        )


class RecordingTask(GymTask):
    """A RecordingTask keeps the batches that a search evaluates."""

    def evaluate_population(self, individuals, seeds):
        self.batches.append(([network.copy() for network in individuals], list(seeds)))
        return super().evaluate_population(individuals, seeds)


def measure_seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def speed(name, args):
    """Time a real search's episodes, and the very same steps in the environment alone."""
    task = load_task(f"gym:{name}")
    env = gymnasium.make(name, disable_env_checker=True)
    recorder = RecordingTask(name)
    recorder.batches = []
    budget = 2_000 if task.observations.is_discrete else 400
    search(recorder, "objective", args.seed, budget, keep_going=True)
    episodes = []
    for networks, seeds in recorder.batches:
        for network, seed in zip(networks, seeds):
            episode_seed = int(np.random.default_rng(seed).integers(2**31))
            _, actions = play(task, env, network, episode_seed)
            episodes.append((episode_seed, actions))

    def step_alone():
        for seed, actions in episodes:
            env.reset(seed=seed)
            for action in actions:
                env.step(action)

    def evaluate():
        for networks, seeds in recorder.batches:
            task.evaluate_population([network.copy() for network in networks], seeds)

    steps = sum(len(actions) for _, actions in episodes)
    times = [(measure_seconds(step_alone), measure_seconds(evaluate)) for _ in range(3)]
    alone, evaluating = 1e6 * np.min(times, axis=0) / steps
    print(
        f"{name:25} {steps / len(episodes):4.0f} steps an episode, µs a step: bare {alone:.1f}, "
        f"evaluating {evaluating - alone:+.1f}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=["speed", "learning"])
    parser.add_argument("environments", nargs="*")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=2000)
    parser.add_argument("--method", help="by default, the task's own")
    args = parser.parse_args()
    if args.benchmark == "speed":
        for name in args.environments or TIMED:
            speed(name, args)
    else:
        for name in args.environments or LEARNED:
            learning(name, args)
