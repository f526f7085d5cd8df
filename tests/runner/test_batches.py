"""A task that takes whole batches: flocks, self-play, float32 and workers."""

import random

import numpy as np
import pytest

from neat_novelty import Outcome, Task, TaskError, compare, search

UNSEEDED = np.random.default_rng(0).spawn(1)  # in a list, where no search reaches it


def batched(play, noisy=None, **options):
    """A task that gives `play` the first number of each vector, and the seeds."""

    class Batched(Task):
        def evaluate_population(self, vectors, seeds):
            moves = np.array([vector[0] for vector in vectors])
            return [Outcome(*pair) for pair in zip(moves, map(float, play(moves, seeds)))]

    return Batched(parameters=1, has_goal=False, noisy=noisy, **options)


# In each game the higher move wins, so the best move is 1.
GAMES = {
    "a random opponent": lambda moves, _: [move > random.choice(moves) for move in moves],
    "an opponent by seed": lambda moves, seeds: [
        move > np.random.default_rng(seed).choice(moves) for move, seed in zip(moves, seeds)
    ],
    "an unseeded opponent": lambda moves, _: moves > UNSEEDED[0].choice(moves, len(moves)),
    "five opponents": lambda moves, _: [
        sum(move > other for other in random.sample(list(moves), 5)) for move in moves
    ],
    "everyone": lambda moves, _: (moves[:, None] > moves).sum(axis=1),
    "the next": lambda moves, _: moves > np.roll(moves, 1),
    "the mean": lambda moves, _: moves - moves.mean(),
}
FLOCKS = {
    "no luck": lambda moves, _: moves,
    "shared pipes": lambda moves, _: -abs(moves - random.random()),
    "pipes by seed": lambda moves, seeds: -abs(moves - np.random.default_rng(seeds[0]).random()),
    "unseeded pipes": lambda moves, _: -abs(moves - UNSEEDED[0].random()),
    "a coin each": lambda moves, _: moves + (UNSEEDED[0].random(len(moves)) < 0.5),
    "wind": lambda moves, _: moves + np.random.normal(0, 0.1, len(moves)),
    "rounding": lambda moves, _: (moves + moves.sum()) - moves.sum(),
}


@pytest.mark.parametrize("game", GAMES)
def test_self_play_finds_the_best_move_and_says_that_its_objective_depends_on_the_rivals(game):
    runs = [search(batched(GAMES[game]), "objective", seed, 2000, pop_size=30) for seed in range(5)]
    assert np.median([run.champion[0] for run in runs]) > 0.9
    assert all(run.noisy and "depends on the rivals" in " ".join(run.remarks) for run in runs)


@pytest.mark.parametrize("game", GAMES)
def test_self_play_that_promises_to_be_steady_is_stopped(game):
    with pytest.raises(TaskError, match="leave out noisy=False"):
        search(batched(GAMES[game], noisy=False), "objective", 1, 1000, pop_size=20)


def test_self_play_is_compared_against_a_fixed_rival_whatever_the_workers():
    task = batched(GAMES["a random opponent"], measure=lambda move: {"margin": move[0] - 0.5})
    options = {"runs": 4, "evaluations": 900, "pop_size": 20, "by": "margin"}
    one, two = (compare(task, ["objective", "random"], workers=n, **options) for n in (1, 2))
    margins = [[row["margin"] for row in c.records()] for c in (one, two)]
    assert margins[0] == margins[1] and np.median(margins[0][:4]) > 0.4


def test_a_verdict_by_the_objective_warns_of_self_play_and_names_the_measure():
    task = batched(GAMES["everyone"], measure=lambda move: {"margin": move[0]})
    verdict = compare(task, ["objective", "random"], 1, evaluations=300, pop_size=20).verdict
    assert "self-play" in verdict[0] and "by margin" in verdict[0]


def test_noise_that_goes_with_a_position_in_the_batch_confirms_no_solver():
    class Sheltered(Task):
        def evaluate_population(self, vectors, seeds):
            return [Outcome(v, -n, solved=n % 2 == 0) for n, v in enumerate(vectors)]

    assert not search(Sheltered(parameters=1, noisy=True), "objective", 1, 2000).solved


@pytest.mark.parametrize(
    "play", [lambda moves, _: moves > moves[10], lambda moves, _: moves + np.zeros(20)]
)
def test_a_task_that_cannot_take_a_batch_is_told_of_evolution_at_once(play):
    with pytest.raises(TaskError, match=r"Generation 1: .*line \d+.* had 8 .*\.Evolution"):
        search(batched(play), "objective", 1, 5000, pop_size=20)


@pytest.mark.parametrize("noisy", [None, True])
@pytest.mark.parametrize("flock", FLOCKS)
def test_a_flock_gets_few_calls_each_on_one_seed_and_every_trial_is_counted(flock, noisy):
    calls = []

    def counting(moves, seeds):
        calls.append(seeds)
        return FLOCKS[flock](moves, seeds)

    result = search(batched(counting, noisy), "objective", 1, 3001, pop_size=150)
    assert sum(map(len, calls)) == result.used == 3001
    assert len(calls) < 75 and min(map(len, calls)) >= 8
    assert [len(set(seeds)) for seeds in calls] == [1] * len(calls)
    assert len({seeds[0] for seeds in calls}) == len(calls)
    assert result.noisy == (noisy or flock not in ("no luck", "rounding"))


def test_noise_that_a_whole_batch_shares_confirms_no_solver():
    class Weather(Task):
        def evaluate_population(self, vectors, seeds):
            fair = random.random() < 0.6
            return [Outcome(vector, fair, solved=fair) for vector in vectors]

    runs = [search(Weather(parameters=1), "random", seed, 3000, pop_size=20) for seed in range(5)]
    assert not any(run.solved for run in runs)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e4])
@pytest.mark.parametrize(("wobble", "noisy"), [(2e-7, False), (1e-3, True)])
def test_rounding_of_float32_is_no_noise_at_any_scale_but_a_little_more_is(scale, wobble, noisy):
    class Layer(Task):
        behavior = {"x": (-scale, scale)}

        def evaluate_population(self, vectors, seeds):
            shift = wobble * np.cos(len(vectors))  # as a sum's rounding does, whatever its value
            return [Outcome(scale * (v + shift), -scale * abs(v[0] + shift)) for v in vectors]

    result = search(Layer(parameters=1), "map-elites", 1, 2000, pop_size=30)
    assert result.noisy == noisy and ("coverage" in result.figures) != noisy


def test_noise_too_small_to_tell_from_rounding_shows_when_one_batch_is_run_again():
    task = batched(lambda moves, _: -1e9 * (moves - 0.3) ** 2 + np.random.normal(size=len(moves)))
    assert search(task, "objective", 1, 2000, pop_size=20).noisy


@pytest.mark.parametrize(("flock", "noisy"), [("wind", None), ("no luck", False)])
def test_workers_change_nothing_and_share_a_batch_only_if_it_is_steady(flock, noisy, capsys):
    task = batched(FLOCKS[flock], noisy)
    one, two = (search(task, "objective", 1, 700, pop_size=20, workers=n) for n in (1, 2))
    assert one.history == two.history
    assert ("uses one process" in capsys.readouterr().err) == (noisy is None)
