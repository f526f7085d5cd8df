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


def episode(task, env, network, start):
    """The return and the actions, in a loop such as a user would write."""
    network.reset()
    observation, total, actions, over = env.reset(seed=start)[0], 0.0, [], False
    while not over:
        actions.append(task.act(network, observation))
        observation, reward, terminated, truncated, _ = env.step(actions[-1])
        total, over = total + reward, terminated or truncated
    return total, actions


def true_return(task, env, network):
    """Its mean and standard error. FrozenLake's rules are a table, so there it can be exact."""
    if table := getattr(env.unwrapped, "P", None):
        moves = [table[state][task.act(network, state)] for state in table]
        values = [0] * len(table)
        for _ in range(env.spec.max_episode_steps):
            values = [
                sum(p * (reward + values[to] * (not over)) for p, to, reward, over in move)
                for move in moves
            ]
        return env.unwrapped.initial_state_distrib @ values, 0
    returns = [episode(task, env, network, start)[0] for start in FURTHER]
    return np.mean(returns), np.std(returns, ddof=1) / np.sqrt(len(returns))


def learning(name, args):
    task, env = load_task(f"gym:{name}"), gymnasium.make(name)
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


class Noting(GymTask):
    """Keeps the batches that a search evaluates."""

    def evaluate_population(self, individuals, seeds):
        self.batches.append(([network.copy() for network in individuals], list(seeds)))
        return super().evaluate_population(individuals, seeds)


def seconds_of(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def speed(name, args):
    """A real search's episodes, and the very same steps in the bare environment."""
    task, noting = load_task(f"gym:{name}"), Noting(name)
    budget = 2_000 if task.senses.discrete else 400
    env, noting.batches = gymnasium.make(name, disable_env_checker=True), []
    search(noting, "objective", args.seed, budget, keep_going=True)
    episodes = []
    for networks, seeds in noting.batches:
        for network, seed in zip(networks, seeds):
            start = int(np.random.default_rng(seed).integers(2**31))
            episodes.append((start, episode(task, env, network, start)[1]))

    def bare():
        for start, actions in episodes:
            env.reset(seed=start)
            for action in actions:
                env.step(action)

    def ours():
        for networks, seeds in noting.batches:
            task.evaluate_population([network.copy() for network in networks], seeds)

    steps = sum(len(actions) for _, actions in episodes)
    times = [[seconds_of(work) for work in (bare, ours)] for _ in range(3)]
    alone, evaluating = 1e6 * np.min(times, axis=0) / steps
    print(
        f"{name:25} {steps / len(episodes):4.0f} steps an episode, µs a step: bare {alone:.1f}, "
        f"evaluating {evaluating - alone:+.1f}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "learning"])
    parser.add_argument("environments", nargs="*")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=2000)
    parser.add_argument("--method", help="by default, the task's own")
    args = parser.parse_args()
    measure, usual = (speed, TIMED) if args.what == "speed" else (learning, LEARNED)
    for name in args.environments or usual:
        measure(name, args)
