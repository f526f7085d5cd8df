import math
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neat_novelty.bunnies.critter import Critter, Diverged, Memory, Network
from neat_novelty.bunnies.learner import Learner
from neat_novelty.bunnies.parameters import Parameters


class Scripted(Critter):
    """Meets the given states and reinforcements in turn, whatever it does."""

    def __init__(self, states, reinforcements, actions=2, **parameters):
        super().__init__(len(states[0]), actions, Parameters(**parameters), random.Random(0), 1e9)
        self.states = iter(states)
        self.reinforcements = iter(reinforcements)

    def sensory_state(self):
        return next(self.states)

    def act(self, action):
        return next(self.reinforcements)


def test_one_update_by_hand():
    critter = Scripted([[1, 0], [0, 1]], [-2, 99], LR=0.1, DISCOUNT=0.5, EXPLOITATION=1e6)
    learner = Learner(critter)
    critter.network.weights[:] = [[3, 1, 1], [0, 4, 2]]
    learner.step()  # Q = 4 and 2, so action 0; and a first step learns nothing
    assert critter.network.weights.tolist() == [[3, 1, 1], [0, 4, 2]]
    assert not critter.target
    learner.step()  # Q = 2 and 6. Target: -2 + 0.5 * 6 = 1. Change: 0.1 * (1 - 4) = -0.3
    assert critter.target == [1, Network.NO_TARGET]
    assert critter.network.weights == pytest.approx(np.array([[2.7, 1, 0.7], [0, 4, 2]]))
    assert (learner.last_action, learner.last_reinforcement) == (1, 99)


def test_a_target_of_zero_is_a_target():
    network = Network(1, 2, learning_rate=0.25)
    network.weights[:] = 2
    assert network.run([1], [0.0, Network.NO_TARGET]) == [4, 4]
    assert network.run([1]) == [2, 4]


@given(st.lists(st.lists(st.integers(0, 1), min_size=3, max_size=3), min_size=2, max_size=12))
def test_only_weights_from_the_last_state_into_the_last_action_change(states):
    critter = Scripted(states, [math.pi] * len(states), actions=4)
    learner = Learner(critter)
    learner.step()
    for last_state in states[:-1]:
        expected = np.zeros((4, 4), bool)
        expected[learner.last_action] = [*last_state, 1]
        before = critter.network.weights.copy()
        learner.step()
        assert np.array_equal(critter.network.weights != before, expected)


def chain(place, action):
    """Five places. Stepping off the left end pays 2, off the right 10; both lead to the middle."""
    place += 1 if action else -1
    return {-1: (2, 2.0), 5: (2, 10.0)}.get(place, (place, -1.0))


class Walker(Critter):
    position = 2

    def sensory_state(self):
        return [self.position == place for place in range(5)]

    def act(self, action):
        self.position, reinforcement = chain(self.position, action)
        return reinforcement


@pytest.mark.parametrize("discount", [0, 0.5, 0.9])
def test_chain_world_matches_value_iteration(discount):
    exact = np.zeros((5, 2))
    for _ in range(500):
        for place, action in np.ndindex(5, 2):
            following, reinforcement = chain(place, action)
            exact[place, action] = reinforcement + discount * exact[following].max()
    # It walks at random, so this also shows that it learns the best policy's values, not its own.
    parameters = Parameters(DISCOUNT=discount, LR=0.3, EXPLOITATION=0)
    walker = Walker(5, 2, parameters, random.Random(1), q_limit=1e6)
    learner = Learner(walker)
    for _ in range(12_000):
        learner.step()
    learned = np.array([walker.run_network(state) for state in np.eye(5)])
    assert learned == pytest.approx(exact, abs=1e-6)


def test_too_high_a_learning_rate_diverges_before_it_overflows():
    walker = Walker(5, 2, Parameters(LR=3), random.Random(1), q_limit=1e6)
    learner = Learner(walker)
    with pytest.raises(Diverged):
        for _ in range(1_000):
            learner.step()
    assert np.isfinite(walker.network.weights).all()


def test_luce_rule_by_hand():
    memory = Memory(2, random.Random(0))
    q_values = [0, math.log(2) / 2, math.log(5) / 2]  # odds of 1 : 2 : 5
    assert memory.chances(q_values) == pytest.approx([1 / 8, 2 / 8, 5 / 8])
    chosen = Counter(memory.decide(q_values) for _ in range(8_000))
    assert [chosen[action] for action in range(3)] == pytest.approx([1_000, 2_000, 5_000], abs=150)


@given(st.floats(0, 1e308), st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=6))
def test_no_exploitation_overflows(exploitation, q_values):
    chances = Memory(exploitation, random.Random(0)).chances(q_values)
    assert sum(chances) == pytest.approx(1)
    assert chances[np.argmax(q_values)] == max(chances)


def test_huge_exploitation_is_greedy_and_breaks_ties_at_random():
    memory = Memory(1e308, random.Random(0))
    assert {memory.decide([900, -900, 900, 899.9]) for _ in range(100)} == {0, 2}
