"""What the observations and actions of Gymnasium's control tasks mean. A space does not say."""

from neat_novelty.networks.topology import UNNAMED, Names

_CAR = ("position", "velocity")
_KNOWN = {
    "CartPoleEnv": Names(
        ("cart position", "cart velocity", "pole angle", "pole velocity"), ("left", "right")
    ),
    "MountainCarEnv": Names(_CAR, ("left", "coast", "right")),
    "Continuous_MountainCarEnv": Names(_CAR, ("force",)),
    "AcrobotEnv": Names(
        ("cos angle 1", "sin angle 1", "cos angle 2", "sin angle 2", "velocity 1", "velocity 2"),
        ("torque -1", "torque 0", "torque +1"),
    ),
    "PendulumEnv": Names(("cos angle", "sin angle", "velocity"), ("torque",)),
    "LunarLander": Names(
        ("x", "y", "x velocity", "y velocity", "angle", "spin", "leg 1 down", "leg 2 down"),
        ("nothing", "left engine", "main engine", "right engine"),
    ),
}


def names_of(entry_point: object, inputs: int, outputs: int) -> Names:
    """Those of one of Gymnasium's own environments, where its options have kept their number."""
    module, _, name = str(entry_point).partition(":")
    known = _KNOWN.get(name, UNNAMED) if module.startswith("gymnasium.envs.") else UNNAMED
    return Names(*(names * (len(names) == n) for names, n in zip(known, (inputs, outputs))))
