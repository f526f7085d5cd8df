"""The compiled equations against mechanics worked out afresh, by Lagrange's method."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from neat_novelty.tasks.poles.simulator import FRICTION, LANES, advance

MASSES = np.array([0.1, 0.01])
HALVES = np.array([0.5, 0.05])


def stepped(state, force, poles=2, friction=FRICTION):
    carts = np.zeros((7, LANES))
    carts[:, 0] = *state, force
    advance(carts.ravel(), 1, poles, friction)
    return carts[:6, 0]


def mass_matrix(angles):
    m = MASSES[: len(angles)]
    half = HALVES[: len(angles)]
    matrix = np.diag([1 + m.sum(), *(4 / 3 * m * half**2)])
    matrix[0, 1:] = matrix[1:, 0] = m * half * np.cos(angles)
    return matrix


def lagrange(_, state, force):
    angles = state[2::2]
    turning = state[3::2]
    moments = (MASSES * HALVES)[: len(angles)] * np.sin(angles)
    forces = [force + moments @ turning**2, *(9.8 * moments - 2e-6 * turning)]
    return np.column_stack([state[1::2], np.linalg.solve(mass_matrix(angles), forces)]).ravel()


def integrated(state, force):
    return solve_ivp(lagrange, (0, 0.02), state, "DOP853", args=(force,), rtol=1e-11).y[:, -1]


def energies(state):
    kinetic = state[1::2] @ mass_matrix(state[2::2]) @ state[1::2] / 2
    return kinetic, 9.8 * (MASSES * HALVES) @ np.cos(state[2::2])


def within(limit):
    return st.floats(-limit, limit)


states = st.tuples(*map(within, (2.4, 3, 0.63, 3, 0.63, 10)))


@pytest.mark.parametrize("poles", [1, 2])
@given(states, within(10))
def test_a_step_agrees_with_scipy(poles, state, force):
    size = 2 + 2 * poles
    start = np.zeros(6)
    start[:size] = state[:size]
    after = stepped(start, force, poles)
    assert after[:4] == pytest.approx(integrated(start[:size], force)[:4], abs=2e-6)
    # The short pole is quick, so two Runge-Kutta steps follow it less closely.
    assert after[:size] == pytest.approx(integrated(start[:size], force), abs=3e-4)
    assert not after[size:].any()


def test_a_path_under_changing_force_agrees_with_scipy():
    compiled = reference = np.array([0.3, 0, 0.02, 0, 0, 0])
    for force in 0.5, -1, 2, -3, 1, 0, 1, -1, 0.5, 0, -0.5, 1:
        compiled = stepped(compiled, force)
        reference = integrated(reference, force)
    assert compiled == pytest.approx(reference, abs=2e-6)


def fall(start, friction):
    """States without force, until a pole passes 36 degrees."""
    path = [np.array(start)]
    while np.abs(path[-1][2::2]).max() < 0.63 and len(path) < 200:
        path.append(stepped(path[-1], 0, friction=friction))
    return path


@pytest.mark.parametrize(
    "start", [(0, 0, 0.02, 0, 0, 0), (1, -1, -0.4, 2, 0.1, -1), (0, 0, 0.5, -1, -0.5, 5)]
)
def test_energy_is_conserved_without_force_or_friction(start):
    kinetic, potential = np.array([energies(state) for state in fall(start, 0.0)]).T
    exchanged = np.ptp(potential)
    assert exchanged > 1e-3
    assert np.ptp(kinetic + potential) < 1e-5 * exchanged


def test_friction_takes_the_energy_that_it_should():
    path = np.array(fall((0, 0, 0.1, 0, 0.01, 0), FRICTION))
    lost = sum(energies(path[0])) - sum(energies(path[-1]))
    power = 2e-6 * (path[:, 3::2] ** 2).sum(axis=1)
    assert lost == pytest.approx(0.02 * (power[1:] + power[:-1]).sum() / 2, rel=0.03)


@given(states, within(10))
def test_momentum_changes_by_the_impulse(state, force):
    before = np.array(state)
    after = stepped(state, force)
    gained = mass_matrix(after[2::2])[0] @ after[1::2] - mass_matrix(before[2::2])[0] @ before[1::2]
    assert gained == pytest.approx(0.02 * force, abs=1e-6)


def test_carts_side_by_side_move_exactly_as_each_would_alone():
    carts = np.random.default_rng(0).uniform(-0.6, 0.6, (7, LANES))
    expected = np.array([stepped(cart[:6], cart[6]) for cart in carts.T]).T
    advance(carts.ravel(), LANES, 2, FRICTION)
    assert np.array_equal(carts[:6], expected)
