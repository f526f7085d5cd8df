"""The homework's parameters, under its own names."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from neat_novelty.base.settings import Settings, parsed, setting
from neat_novelty.errors import unknown


@dataclass(frozen=True)
class Parameters(Settings):
    """A cost is written as a positive number, and subtracted from the reinforcement."""

    STEP_COST: float = setting(0.5, "living one time step", 0, 1_000)
    MOVE_COST: float = setting(1.0, "a move", 0, 1_000)
    TURN_COST: float = setting(1.0, "a turn", 0, 1_000)
    BUMP_COST: float = setting(5.0, "moving into a wall, on top of MOVE_COST", 0, 1_000)
    EAT_COST: float = setting(2.0, "eating, or trying to", 0, 1_000)
    HIDE_COST: float = setting(1.0, "hiding", 0, 1_000)
    CHEWED_COST: float = setting(15.0, "a step of being chewed on", 0, 1_000)
    FOOD_VALUE: float = setting(0.5, "the share of a veggie's strength that its eater gains", 0, 1)

    DISCOUNT: float = setting(0.8, "how much the next state's value counts", 0, 1)
    LR: float = setting(0.1, "the delta rule's learning rate", 0, 1_000_000)
    EXPLOITATION: float = setting(1.0, "how strongly Q-values decide; 0 chooses at random", 0)

    def changed(self, changes: Mapping[str, object]) -> "Parameters":
        """A copy with some values changed, each given as text or as a number."""
        values = {parameter_name(name): value for name, value in changes.items()}
        return replace(self, **parsed(self.rules(), values))


def parameter_name(text: str) -> str:
    """The parameter that the text names, in either letter case."""
    if text.upper() not in Parameters.rules():
        raise unknown("parameter", text.upper(), Parameters.rules())
    return text.upper()
