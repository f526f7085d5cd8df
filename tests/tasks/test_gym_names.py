import pytest

from neat_novelty import search
from neat_novelty.tasks.gym import GymTask
from neat_novelty.tasks.gym.spaces import find_names

pytest.importorskip("gymnasium")


@pytest.mark.parametrize(
    "name",
    ["CartPole-v1", "MountainCar-v0", "MountainCarContinuous-v0", "Acrobot-v1", "Pendulum-v1"],
)
def test_each_number_of_a_control_task_has_a_name(name):
    task = GymTask(name)
    assert tuple(map(len, task.shape.names)) == task.shape[:2]
    result = search(task, "random", 1, 4, steps=5, episodes=2)
    assert len(task.behavior) == result.behaviors.shape[1]
    assert task.shape.names.inputs[0] in result.network.describe()


def test_what_is_not_known_goes_unnamed():
    assert find_names("mine:CartPoleEnv", 4, 2) == ((), ())
    assert find_names("gymnasium.envs.box2d.lunar_lander:LunarLander", 8, 2).outputs == ()
    assert not GymTask("MountainCar-v0", behavior=lambda observations: observations[0]).behavior
