"""A task's declared bounds define the space in which every method measures distances."""

import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neat_novelty import Evolution, Novelty, Outcome, Task, search
from neat_novelty.base.space import BehaviorSpace
from neat_novelty.lab.own_class import lab_class
from neat_novelty.plots import new_figure
from neat_novelty.runner.storage import folder as runs
from neat_novelty.task import behavior_space
from neat_novelty.tasks import load_task

BOUNDS = {"x": (-8, 8), "y": (0, 1)}
SMALL = {"seed": 1, "evaluations": 300, "pop_size": 30}


def by_hand(behavior, bounds):
    widest = max((pair[1] - pair[0] for pair in bounds if pair), default=0)
    point = []
    for number, pair in zip(behavior, bounds):
        if pair:
            low, high = pair
            number = min(max(number, low), high) * widest / (high - low)
        point.append(number)
    return point


def wild(vector):
    """Often far outside BOUNDS."""
    return Outcome((40 * vector[0], 3 * vector[1]), vector[2], viable=vector[2] > 0.3)


def tamed(bounds):
    """The task of someone who transforms the behaviour by hand, and declares no bounds."""

    def evaluate(vector):
        outcome = wild(vector)
        return outcome._replace(behavior=by_hand(outcome.behavior, bounds.values()))

    return Task(evaluate, parameters=3, noisy=False)


WILD = Task(wild, parameters=3, behavior=BOUNDS, noisy=False)


@st.composite
def bounds_and_generations(draw):
    pair = st.builds(lambda low, width: (low, low + width), st.integers(-9, 9), st.integers(1, 40))
    bounds = draw(st.lists(st.none() | pair, min_size=1, max_size=10))
    behavior = st.tuples(*[st.integers(-60, 60)] * len(bounds))
    generation = st.lists(behavior, min_size=2, max_size=6)
    return bounds, draw(st.lists(generation, min_size=1, max_size=3))


@given(bounds_and_generations(), st.integers(1, 4))
def test_novelty_agrees_with_brute_force_and_archives_raw_behaviours(case, k):
    bounds, generations = case
    novelty = Novelty(k, chance=1)
    novelty.use_space(BehaviorSpace(bounds))
    earlier = []
    for generation in generations:
        expected = []
        for index, behavior in enumerate(generation):
            others = earlier + generation[:index] + generation[index + 1 :]
            point = by_hand(behavior, bounds)
            nearest = sorted(math.dist(point, by_hand(other, bounds)) for other in others)[:k]
            expected.append(sum(nearest) / len(nearest))
        assert novelty.score(generation) == pytest.approx(expected)
        earlier += generation
        assert sorted(map(tuple, novelty.archive.tolist())) == sorted(earlier)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("novelty", {}),
        ("blend", {}),
        ("minimal-criteria", {}),
        ("objective", {"founders": 25}),
        (Novelty(k=3, chance=1), {}),
        (lab_class(), {"limit": 20}),
    ],
)
def test_a_method_searches_as_if_the_behaviour_were_transformed_by_hand(method, settings):
    # All are archived, since ties between behaviours on a bound may fall either way.
    options = SMALL | {"chance": 1} | settings
    bounded = search(WILD, method, **options)
    expected = search(tamed(BOUNDS), method, **options)
    points = [by_hand(behavior, BOUNDS.values()) for behavior in bounded.behaviors]
    assert np.array_equal(points, expected.behaviors)
    assert np.abs(bounded.behaviors[:, 0]).max() > 20
    if method != "objective":
        assert np.abs(bounded.archive[:, 0]).max() > 8
        assert set(map(tuple, bounded.archive)) <= set(map(tuple, bounded.behaviors))


@pytest.mark.parametrize("method", ["novelty", "local-competition"])
def test_the_unit_makes_no_difference(method):
    def behaviors(unit):
        bounds = {"x": (-unit, unit), "y": (-1, 1)}
        task = Task(lambda v: Outcome((unit * v[0], v[1]), v[2]), parameters=3, behavior=bounds)
        return search(task, method, **SMALL).behaviors / (unit, 1)

    assert np.array_equal(behaviors(1024), behaviors(1))


def test_a_repertoire_without_a_grid_is_spread_within_the_bounds():
    bounds = {"x": (-8, 8), "y": None}
    task = Task(wild, parameters=3, behavior=bounds, noisy=False)
    ours = search(task, "random", repertoire_size=12, **SMALL).repertoire
    expected = search(tamed(bounds), "random", repertoire_size=12, **SMALL).repertoire
    assert [elite.objective for elite in ours] == [elite.objective for elite in expected]
    assert all(tuple(elite.behavior) == wild(elite.individual).behavior for elite in ours)


def test_rescale_decides_the_weights_of_what_the_bounds_hold():
    novelty = Novelty(1, rescale=True)
    novelty.use_space(BehaviorSpace([(0, 10), (0, 1000)]))
    # They are held at (0, 0), (5, 0) and (10, 1), which rescale to (0, 0), (0.5, 0) and (1, 1).
    assert novelty.score([(0, 0), (5, 0), (99, 1)]) == pytest.approx([0.5, 0.5, 1.25**0.5])


def test_equal_widths_change_nothing_within_them_despite_rounding():
    space = BehaviorSpace([(0.1, 0.3), (0, 0.2)])
    assert space.transform(np.array([[0.17, 0.11]])).tolist() == [[0.17, 0.11]]


def test_an_own_distance_and_an_own_method_are_given_raw_behaviours():
    own = Task(wild, parameters=3, behavior=BOUNDS, distance=math.dist)
    unbounded = Task(wild, parameters=3, distance=math.dist)
    assert np.array_equal(search(own, **SMALL).behaviors, search(unbounded, **SMALL).behaviors)
    for method in Novelty(distance=math.dist), lambda outcomes: outcomes.behaviors[:, 0]:
        expected = search(Task(wild, parameters=3, noisy=False), method, **SMALL)
        assert np.array_equal(search(WILD, method, **SMALL).behaviors, expected.behaviors)


def test_a_built_in_task_keeps_its_distance():
    task = load_task("pole")
    assert all(task.behavior.values()) and not behavior_space(task).has_bounds


def test_an_evolution_has_the_bounds_of_its_description():
    evolution = Evolution(parameters=1, behavior={"x": (0, 1)}, pop_size=2, k=1, seed=1)
    evolution.ask()
    evolution.tell([Outcome([0.25], 0), Outcome([500], 0)])
    assert evolution.result().history[0]["mean_novelty"] == 0.75


@pytest.mark.parametrize("method", ["novelty", lab_class()])
def test_a_stopped_run_resumes_exactly(method):
    options = SMALL | {"limit": 15}
    search(WILD, method, out="run", on_generation=lambda result: result.generations == 4, **options)
    resumed = runs.load_search(Path("run"), *runs.open_run(Path("run"), WILD, method))
    while not resumed.done:
        resumed.step()
    whole = search(WILD, method, **options)
    assert np.array_equal(resumed.result().behaviors, whole.behaviors)
    assert np.array_equal(resumed.result().archive, whole.archive)


def picture(behaviors, **options):
    axes = new_figure(4, 4).subplots()
    Task(wild, parameters=3, **options).draw_behaviors(axes, np.array(behaviors, dtype=float))
    return axes


@pytest.mark.parametrize("numbers", [1, 2, 3, 30])
def test_a_far_outlier_is_counted_and_does_not_shrink_the_picture(numbers):
    bounds = {f"number {index}": (0, 1) for index in range(numbers)}
    axes = picture([[0.5] * numbers, [1.1] * numbers, [1e9] * numbers], behavior=bounds)
    assert axes.texts[0].get_text().startswith("Outside the bounds: 2 of 3.")
    assert np.ptp(axes.get_xlim()) < 5 and np.ptp(axes.get_ylim()) < 5


def test_the_bounds_are_drawn_unless_the_task_has_its_own_distance():
    dots, *lines = picture([[0, 0.5], [99, 0.5]], behavior=BOUNDS).lines
    assert dots.get_xdata().tolist() == [0, 12]
    assert [line.get_ydata()[0] for line in lines[:2]] == [0, 1]
    assert [line.get_xdata()[0] for line in lines[2:]] == [-8, 8]
    (dots,) = picture([[0, 0.5], [99, 0.5]], behavior=BOUNDS, distance=math.dist).lines
    assert dots.get_xdata().tolist() == [0, 99]
