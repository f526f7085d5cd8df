"""Which pairs of arms are tested, and the share of the chance of a false alarm that each gets."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple, TypeVar

from neat_novelty.comparison.arms import Arm, parse_variant

LEVEL = 0.05  # the chance, over a whole comparison, of claiming a difference that is not there
MAIN_SHARE = 0.8  # the main tests get this share of LEVEL, and the secondary tests get the rest
FEW_ARMS = 6  # up to this many, every pair is tested

_Arm = TypeVar("_Arm", bound=Arm)  # an arm before its runs, or a Sample after them


class Family(NamedTuple):
    """A Family is a group of tests whose p-values are corrected together."""

    pairs: list[tuple]  # the pairs of arms to test
    share: float  # the family's share of LEVEL
    size: int  # the number of tests to correct for, which may be more than len(pairs)


def is_control(arm: Arm) -> bool:
    return arm.method == "random"


def contenders(arms: Sequence[_Arm]) -> list[_Arm]:
    """Return the arms that are not controls, or all the arms if there are only controls."""
    return [arm for arm in arms if not is_control(arm)] or list(arms)


def find_control(arm: _Arm, arms: Sequence[_Arm]) -> _Arm | None:
    """Return the arm of random selection that is most like `arm`. A control itself has none."""
    if is_control(arm):
        return None

    def likeness(control: _Arm) -> tuple:
        same_encoding = control.encoding == arm.encoding
        same_variant = control.variant == arm.variant
        same_settings = parse_variant(control.variant).items() & parse_variant(arm.variant).items()
        return same_encoding, same_variant, len(same_settings)  # in order of importance

    controls = [other for other in arms if is_control(other)]
    return max(controls, key=likeness, default=None)


def match_controls(arms: Sequence[_Arm]) -> list[tuple[_Arm, _Arm]]:
    """Return an (arm, control) pair for each arm that has a control."""
    pairs = []
    for arm in arms:
        control = find_control(arm, arms)
        if control:
            pairs.append((arm, control))
    return pairs


def planned_pairs(arms: Sequence[_Arm]) -> list[tuple]:
    """Return the pairs that are chosen before any run.

    A few arms are all paired with each other. Among many, each is paired with its control.
    """
    if len(arms) <= FEW_ARMS:
        return list(combinations(arms, 2))
    return match_controls(arms)


def main_families(arms: Sequence[_Arm], best: _Arm) -> list[Family]:
    """Return the families of main tests.

    One family has the planned pairs. With many arms, another pairs the best arm with each rival.
    """
    planned = planned_pairs(arms)
    against_best = []
    if len(arms) > FEW_ARMS:
        against_best = [(best, arm) for arm in contenders(arms) if arm is not best]
    share = MAIN_SHARE / 2 if planned and against_best else MAIN_SHARE
    families = [
        Family(planned, share, size=len(planned)),
        # The runs themselves picked the best, so correct its tests as if every pair were tested.
        Family(against_best, share, size=math.comb(len(contenders(arms)), 2)),
    ]
    return [family for family in families if family.pairs]


def smallest_p(first_runs: int, second_runs: int) -> float:
    """Return the uncorrected p when every run of one arm is ahead of every run of the other."""
    # Of all the ways to deal the runs into two arms, one puts the first arm wholly ahead, and one
    # puts the second arm wholly ahead.
    return 2 / math.comb(first_runs + second_runs, first_runs)


def too_few_runs(arms: Sequence[_Arm], runs: int) -> str:
    """Return a warning if no main test could be clear with this many runs each, or else ""."""
    # The families' sizes do not depend on which arm is best, so any arm will do.
    families = main_families(arms, best=contenders(arms)[0])
    # A family's strongest test is clear only if its uncorrected p is below the family's level.
    levels = [LEVEL * family.share / family.size for family in families]
    needed = runs
    while levels and smallest_p(needed, needed) >= max(levels):
        needed += 1
    if needed == runs:
        return ""
    return (
        f"No difference between {len(arms)} arms can be clear with fewer than {needed} runs "
        f"each, and these have {runs}."
    )
