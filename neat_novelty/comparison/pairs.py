"""Which pairs of arms are tested, and the share of the chance of a false alarm that each gets."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple, TypeVar

from neat_novelty.comparison.arms import Arm, settings_in
from neat_novelty.comparison.sample import Sample

LEVEL = 0.05  # the chance, over a whole comparison, of claiming a difference that is not there
MAIN_SHARE = 0.8  # of that chance, for the main tests. The secondary tests share the rest
FEW_ARMS = 6  # up to this many, every pair is tested

_Arm = TypeVar("_Arm", Arm, Sample)


class Family(NamedTuple):
    """Tests that are corrected together."""

    pairs: list[tuple]
    share: float
    size: int  # the tests that might have been made, had another arm looked best


def control_of(arm: _Arm, arms: Sequence[_Arm]) -> _Arm | None:
    """The random selection that is most like it. A control has none."""

    def likeness(control: _Arm) -> tuple[bool, bool, int]:
        shared = settings_in(control.variant).items() & settings_in(arm.variant).items()
        return (
            control.plan.encoding == arm.plan.encoding,
            control.variant == arm.variant,
            len(shared),
        )

    controls = [other for other in arms if other.plan.method == "random" != arm.plan.method]
    return max(controls, key=likeness, default=None)


def with_controls(arms: Sequence[_Arm]) -> list[tuple[_Arm, _Arm]]:
    """Each arm that has a control, with it."""
    return [(arm, control) for arm in arms if (control := control_of(arm, arms))]


def contenders(arms: Sequence[_Arm]) -> list[_Arm]:
    """All but the controls, unless there is nothing else."""
    return [arm for arm in arms if arm.plan.method != "random"] or list(arms)


def main_families(arms: Sequence[_Arm], best: _Arm) -> list[Family]:
    """Every pair of few arms. Of many, each against its control, and against the best.

    The runs themselves picked the best, so its tests are corrected as if every pair had been made.
    """
    if len(arms) <= FEW_ARMS:
        pairs = list(combinations(arms, 2))
        return [Family(pairs, MAIN_SHARE, len(pairs))] if pairs else []
    controlled = with_controls(arms)
    rivals = [(best, arm) for arm in contenders(arms) if arm is not best]
    sizes = len(controlled), math.comb(len(rivals) + 1, 2)
    families = [(pairs, size) for pairs, size in zip((controlled, rivals), sizes) if pairs]
    return [Family(pairs, MAIN_SHARE / len(families), size) for pairs, size in families]


def secondary_pairs(arms: Sequence[_Arm]) -> list[tuple]:
    """Those that are known before any run."""
    if len(arms) <= FEW_ARMS:
        return list(combinations(arms, 2))
    return with_controls(arms)


def too_few_runs(arms: Sequence[_Arm], runs: int) -> str:
    """A sentence, if no main test could be clear even with every run of one arm ahead."""
    levels = [LEVEL * f.share / f.size for f in main_families(arms, contenders(arms)[0])]
    fewest = runs
    while levels and 2 / math.comb(2 * fewest, fewest) >= max(levels):
        fewest += 1
    needed = f"No difference between {len(arms)} arms can be clear with fewer than {fewest} runs"
    return f"{needed} each, and these have {runs}." if fewest > runs else ""
