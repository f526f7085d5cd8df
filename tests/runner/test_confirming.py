"""The sequential test, against the exact chance that a candidate passes it."""

from collections import Counter

import pytest

from neat_novelty import Outcome, Task, search
from neat_novelty.runner.noise.retrials import TrialSettings
from neat_novelty.runner.noise.sequential import ShareTest


def chance_of_passing(rate, refuted=0, **settings):
    """Follows every count of wins and losses that the test can reach."""
    test, passed = ShareTest(TrialSettings(**settings), refuted), 0.0
    waiting = Counter({(0, 0): 1.0})
    while waiting:
        trials, wins = state = min(waiting)
        chance, verdict = (
            waiting.pop(state),
            test.verdict([True] * wins + [False] * (trials - wins)),
        )
        passed += chance * verdict.passed
        spread = [chance]
        for _ in range(verdict.more_trials):
            spread = [a * (1 - rate) + b * rate for a, b in zip([*spread, 0], [0, *spread])]
        for more, part in enumerate(spread if verdict.more_trials else ()):
            waiting[trials + verdict.more_trials, wins + more] += part
    return passed


@pytest.mark.parametrize(("share", "poor"), [(0.9, 0.8), (0.5, 0.25), (0.95, 0.9)])
def test_poor_candidates_together_pass_in_under_one_run_in_twenty(share, poor):
    chances = [chance_of_passing(poor, n, confirm_share=share) for n in range(5)]
    assert all(chance <= 0.05 / ((n + 1) * (n + 2)) for n, chance in enumerate(chances))


def test_a_good_candidate_mostly_passes_however_many_have_failed():
    assert chance_of_passing(1.0, 1000) == pytest.approx(1)
    assert chance_of_passing(0.95) > 0.75 and chance_of_passing(0.95, 100) > 0.7


@pytest.mark.parametrize(("rate", "solved"), [(0.8, range(2)), (0.95, [12])])
def test_whole_runs_either_side_of_the_bar(rate, solved):
    def evaluate(vector, rng):
        return Outcome(vector, won := rng.random() < rate, solved=won)

    task = Task(evaluate, parameters=1, noisy=True)
    runs = [search(task, "random", seed, 3000, pop_size=20) for seed in range(12)]
    assert sum(run.solved for run in runs) in solved
