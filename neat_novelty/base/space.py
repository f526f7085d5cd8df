"""Clipping and scaling behaviours by their declared bounds, before distances are measured."""

from collections.abc import Iterable, Mapping

import numpy as np

Bounds = tuple[float, float]  # (low, high)
NamedBounds = Mapping[str, Bounds | None]  # a name for each number, with its bounds if known


class BehaviorSpace:
    """A space clips behaviours to their bounds, and scales the bounded numbers to count equally.

    `bounds` has a (low, high) for each number of a behaviour, or None to leave that number alone.
    """

    def __init__(self, bounds: Iterable[Bounds | None] = ()) -> None:
        ends = [(-np.inf, np.inf) if pair is None else pair for pair in bounds]
        self.low = np.array([low for low, _ in ends], dtype=float)
        self.high = np.array([high for _, high in ends], dtype=float)
        self.widths = self.high - self.low
        bounded = np.isfinite(self.widths)
        self.has_bounds = bool(bounded.any())

        # Stretch each bounded number to the widest range: widths 2 and 10 get weights 5 and 1.
        widest = self.widths[bounded].max(initial=0)
        self.weights = np.where(bounded, widest / self.widths, 1.0)
        # Widths such as 0.3 - 0.1 and 0.2 differ only by rounding. Give both a weight of exactly 1,
        # so that equal distances stay equal.
        self.weights[np.abs(self.weights - 1) < 1e-9] = 1.0

    def clip(self, behaviors: np.ndarray) -> np.ndarray:
        """Return the behaviours, a row each, with each number held within its bounds."""
        if not self.has_bounds or not behaviors.size:
            return behaviors
        return behaviors.clip(self.low, self.high)

    def transform(self, behaviors: np.ndarray) -> np.ndarray:
        """Clip and scale the behaviours, giving the points between which distances are measured."""
        if not self.has_bounds or not behaviors.size:
            return behaviors
        return self.clip(behaviors) * self.weights


UNBOUNDED = BehaviorSpace()
