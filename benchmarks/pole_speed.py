"""Time a 100,000-step balance of two poles: the compiled task against plain Python.

    python benchmarks/pole_speed.py

The plain version is how one would write it with neat-python alone. Both run the same network,
and the script checks that they move the cart alike.
"""

import math
import sys
import time

import numpy as np

from neat_novelty import search
from neat_novelty.networks.network import Network
from neat_novelty.tasks.poles.balancing import LONG_RUN, Balancing

SCALES = (4.8, 2, 0.52, 2, 0.52, 2)
POLES = ((0.1, 0.5), (0.01, 0.05))  # mass, half length


def derivatives(state: list[float], force: float) -> list[float]:
    push = force
    mass = 1.0
    poles = []
    for (m, half), angle, speed in zip(POLES, state[2::2], state[3::2]):
        sin = math.sin(angle)
        cos = math.cos(angle)
        turn = 2e-6 * speed / (m * half) - 9.8 * sin
        push += m * half * speed**2 * sin + 0.75 * m * cos * turn
        mass += m * (1 - 0.75 * cos**2)
        poles.append((speed, cos, turn, half))
    cart = push / mass
    rates = [state[1], cart]
    for speed, cos, turn, half in poles:
        rates += [speed, -0.75 * (cart * cos + turn) / half]
    return rates


def runge_kutta(state: list[float], force: float, h: float) -> list[float]:
    k1 = derivatives(state, force)
    k2 = derivatives([s + h / 2 * k for s, k in zip(state, k1)], force)
    k3 = derivatives([s + h / 2 * k for s, k in zip(state, k2)], force)
    k4 = derivatives([s + h * k for s, k in zip(state, k3)], force)
    return [s + h / 6 * (a + 2 * (b + c) + d) for s, a, b, c, d in zip(state, k1, k2, k3, k4)]


def plain(network: Network, steps: int) -> tuple[int, list[float]]:
    """Return the steps lasted and the last state, for a network with a sigmoid output."""
    network.reset()
    state = [0.0, 0.0, math.radians(1), 0.0, 0.0, 0.0]
    for step in range(steps):
        (output,) = network.activate([s / scale for s, scale in zip(state, SCALES)])
        for _ in range(2):
            state = runge_kutta(state, 20 * (output - 0.5), 0.01)
        if abs(state[0]) > 2.4 or max(abs(state[2]), abs(state[4])) > math.radians(36):
            return step, state
    return steps, state


def main() -> int:
    task = Balancing(poles=2)
    network = search("double-pole", seed=1000).network
    # Early on: a controller that chatters can amplify the last digit until the paths part.
    if not np.allclose(task.run([network], 50).trace[0, 0, :6], plain(network, 50)[1], atol=1e-7):
        sys.exit("the two versions disagree")
    best = {}
    for name, balance, repeats in (
        ("plain", lambda: plain(network, LONG_RUN)[0], 3),
        ("compiled", lambda: task.evaluate_population([network], [0])[0].objective, 20),
    ):
        times = []
        for _ in range(repeats):
            start = time.process_time()
            if balance() != LONG_RUN:
                sys.exit(f"the {name} version dropped a pole")
            times.append(time.process_time() - start)
        best[name] = min(times)
        print(f"{name:9}{1000 * best[name]:9.1f} ms  ({best[name] / LONG_RUN * 1e6:.2f} µs a step)")
    ratio = best["plain"] / best["compiled"]
    print(f"compiled is {ratio:.0f} times as fast (network: {network.size})")
    return 0 if ratio >= 50 else 1


if __name__ == "__main__":
    sys.exit(main())
