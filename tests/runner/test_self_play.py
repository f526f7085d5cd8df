"""A task whose outcomes depend on the rest of their batch is stopped, and no other is."""

import random

import numpy as np
import pytest

from neat_novelty import Outcome, Task, TaskError, compare, search

UNSEEDED = np.random.default_rng(0).spawn(1)  # in a list, where no search reaches it


def batched(play, noisy=None):
    """A task that gives `play` the first number of each vector, and the seeds."""

    class Batched(Task):
        def evaluate_population(self, vectors, seeds):
            moves = np.array([vector[0] for vector in vectors])
            return [Outcome(*pair) for pair in zip(moves, map(float, play(moves, seeds)))]

    return Batched(parameters=1, has_goal=False, noisy=noisy)


GAMES = {
    "a random opponent": lambda moves, _: [move > random.choice(moves) for move in moves],
    "an opponent by seed": lambda moves, seeds: [
        move > np.random.default_rng(seed).choice(moves) for move, seed in zip(moves, seeds)
    ],
    "everyone": lambda moves, _: (moves[:, None] > moves).sum(axis=1),
    "the next": lambda moves, _: moves > np.roll(moves, 1),
    "the one before, if any": lambda moves, _: np.diff(moves, prepend=0),
    "the mean": lambda moves, _: moves - moves.mean(),
    "the tenth": lambda moves, _: moves > moves[10],
    "tables of six": lambda moves, _: [
        at < len(moves) // 6 * 6 and move > moves[at // 6 * 6 :][:6].mean()
        for at, move in enumerate(moves)
    ],
    "the best alone wins": lambda moves, _: moves == moves.max(),
}
FLOCKS = {
    "no luck": lambda moves, _: moves,
    "shared pipes": lambda moves, _: -abs(moves - random.random()),
    "pipes by seed": lambda moves, seeds: -abs(moves - np.random.default_rng(seeds[0]).random()),
    "unseeded pipes": lambda moves, _: -abs(moves - UNSEEDED[0].random()),
    "a coin each": lambda moves, _: moves + (UNSEEDED[0].random(len(moves)) < 0.5),
    "as many draws as it lives": lambda moves, _: [
        sum(random.random() for _ in range(int(5 + 4 * move))) for move in moves
    ],
    "rounding": lambda moves, _: (moves + moves.sum()) - moves.sum(),
}


@pytest.mark.parametrize("noisy", [None, True, False])
@pytest.mark.parametrize("game", GAMES)
def test_self_play_stops_at_once_and_names_evolution(game, noisy):
    for seed in range(5):
        with pytest.raises(TaskError, match=r"Generation 1: .*neat_novelty\.Evolution"):
            search(batched(GAMES[game], noisy), "objective", seed, 1000, pop_size=20)


@pytest.mark.parametrize("noisy", [None, True])
@pytest.mark.parametrize("flock", FLOCKS)
def test_a_flock_runs_and_every_trial_is_counted(flock, noisy):
    def counting(moves, seeds):
        counts.append(len(moves))
        return FLOCKS[flock](moves, seeds)

    for seed in range(5):
        counts = []
        result = search(batched(counting, noisy), "objective", seed, 400, pop_size=20)
        assert sum(counts) == result.used == 400
        assert result.noisy == (noisy or flock not in ("no luck", "rounding"))


def test_a_game_whose_luck_no_seed_reaches_gets_a_remark():
    task = batched(lambda moves, _: moves > UNSEEDED[0].choice(moves, len(moves)))
    assert "use neat_novelty.Evolution" in search(task, "objective", 1, 500).remarks[-1]


def test_a_comparison_is_stopped_too():
    with pytest.raises(TaskError, match="Evolution"):
        compare(batched(GAMES["everyone"]), runs=2, evaluations=500)
