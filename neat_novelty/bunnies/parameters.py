"""The homework's parameters, under its own names."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from neat_novelty.base.settings import Settings, parse_settings, setting
from neat_novelty.errors import unknown_name_error


@dataclass(frozen=True)
class Parameters(Settings):
    """A cost is written as a positive number, and subtracted from the reinforcement."""

    STEP_COST: float = setting(0.5, "Living for one step costs this much.", 0, 1_000)
    MOVE_COST: float = setting(1.0, "A move costs this much.", 0, 1_000)
    TURN_COST: float = setting(1.0, "A turn costs this much.", 0, 1_000)
    BUMP_COST: float = setting(5.0, "Moving into a wall costs this much extra.", 0, 1_000)
    EAT_COST: float = setting(2.0, "Eating, or trying to, costs this much.", 0, 1_000)
    HIDE_COST: float = setting(1.0, "Hiding costs this much.", 0, 1_000)
    CHEWED_COST: float = setting(15.0, "Each step of being chewed on costs this much.", 0, 1_000)
    FOOD_VALUE: float = setting(
        0.5, "A bunny gains this share of the strength of a veggie that it eats.", 0, 1
    )

    DISCOUNT: float = setting(
        0.8, "The next state's value is multiplied by this before it is added to the reward.", 0, 1
    )
    LR: float = setting(
        0.1, "This is the learning rate, which scales each change to a weight.", 0, 1_000_000
    )
    EXPLOITATION: float = setting(
        1.0,
        "The higher this is, the more a bunny prefers its best action. At 0 it chooses at random.",
        0,
    )

    def with_changes(self, changes: Mapping[str, object]) -> "Parameters":
        """Return a copy with some values changed, each given as text or as a number."""
        values = {parse_parameter_name(name): value for name, value in changes.items()}
        return replace(self, **parse_settings(self.rules(), values))


def parse_parameter_name(text: str) -> str:
    """Return the name of the parameter that the text gives, in either letter case."""
    name = text.upper()
    if name not in Parameters.rules():
        raise unknown_name_error("parameter", name, Parameters.rules())
    return name
