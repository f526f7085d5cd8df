"""Ranks, which let numbers of unknown scale be weighed against others."""

import numpy as np


def ranks(values: np.ndarray) -> np.ndarray:
    """The share of the values that each beats, so that equals get the same."""
    return np.searchsorted(np.sort(values), values) / len(values)
