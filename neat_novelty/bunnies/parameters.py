"""The homework's parameters, under its own names."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

from neat_novelty.errors import unknown
from neat_novelty.settings import NOT_NEGATIVE, SHARE, Rule


@dataclass(frozen=True)
class Parameters:
    """A cost is written as a positive number, and subtracted from the reinforcement."""

    STEP_COST: float = 0.5  # living one time step
    MOVE_COST: float = 1.0
    TURN_COST: float = 1.0
    BUMP_COST: float = 5.0  # moving into a wall, on top of MOVE_COST
    EAT_COST: float = 2.0  # eating, or trying to
    HIDE_COST: float = 1.0
    CHEWED_COST: float = 15.0
    FOOD_VALUE: float = 0.5  # the share of a veggie's strength that its eater gains

    DISCOUNT: float = 0.8  # how much the next state's value counts
    LR: float = 0.1  # the delta rule's learning rate
    EXPLOITATION: float = 1.0  # 0 chooses at random; the larger, the more the Q-values decide

    def changed(self, changes: Mapping[str, object]) -> "Parameters":
        """A copy with some values changed, each given as text or as a number."""
        values = {parameter_name(name): value for name, value in changes.items()}
        return replace(self, **{name: RULES[name].parse(name, values[name]) for name in values})


RULES = dict.fromkeys(asdict(Parameters()), Rule(float, 0, 1_000)) | {
    "FOOD_VALUE": SHARE,
    "DISCOUNT": SHARE,
    "LR": Rule(float, 0, 1_000_000),
    "EXPLOITATION": NOT_NEGATIVE,
}


def parameter_name(text: str) -> str:
    """The parameter that the text names, in either letter case."""
    if text.upper() not in RULES:
        raise unknown("parameter", text.upper(), RULES)
    return text.upper()
