"""Which rules bunnies learn, and the gain with no deaths at all."""

import math
from collections.abc import Sequence
from unittest.mock import patch

import numpy as np

from neat_novelty.bunnies import world
from neat_novelty.bunnies.experiments import control, simulate
from neat_novelty.bunnies.parameters import Parameters
from neat_novelty.bunnies.report import comparison_report

SEEDS = range(1000, 1012)
STEPS = 1_500
INPUTS = [f"{sensor} {texture}" for sensor in world.SENSORS for texture in world.TEXTURES]
SITUATIONS: tuple[list[str], ...] = (
    [],
    ["touch veggie"],
    ["ahead veggie"],
    ["left veggie"],
    ["right veggie"],
    ["touch wall", "ahead wall"],
    ["touch kitty"],
)


def print_favourites(networks: Sequence[np.ndarray]) -> None:
    print(f"{'it feels only':24}", *(f"{action:>10}" for action in world.ACTIONS))
    for felt in SITUATIONS:
        inputs = [name in felt for name in INPUTS] + [True]
        best = (np.array(networks) @ inputs).argmax(axis=1)
        counts = np.bincount(best, minlength=len(world.ACTIONS))
        print(f"{', '.join(felt) or 'nothing':24}", *(f"{count:10}" for count in counts))


def main() -> None:
    runs = [simulate(Parameters(), seed, STEPS) for seed in SEEDS]
    founders = [pair for run in runs for pair in zip(run.lifetimes, run.weights)]
    for title, survived in ("lived to the end", True), ("died", False):
        networks = [weights for life, weights in founders if (life == STEPS) == survived]
        print(f"\nThe best action of the {len(networks)} founders that {title}:")
        print_favourites(networks)

    print("\nWith endless strength, so that no bunny dies:")
    with patch.multiple(world, BIRTH_STRENGTH=math.inf, MOST_STRENGTH=math.inf):
        learners = [simulate(Parameters(), seed, STEPS) for seed in SEEDS]
        controls = [simulate(control(Parameters()), seed, STEPS) for seed in SEEDS]
    print(comparison_report(learners, controls))


if __name__ == "__main__":
    main()
