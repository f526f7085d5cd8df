"""Selection against size and against copies, which only take up room."""

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.numbers import ranks


def penalize_size(fitness: np.ndarray, sizes: ArrayLike, free: int, cost: float) -> np.ndarray:
    """Each one's rank from 0 to 1, less `cost` for each unit of size above `free`.

    Ranks make the cost mean the same at any scale of fitness. What is free lets small genomes
    grow across a plateau. The fittest stays first, and with no cost nothing changes.
    """
    if not cost:
        return fitness
    excess = np.maximum(np.asarray(sizes) - free, 0)
    adjusted = ranks(fitness)
    if np.count_nonzero(excess):
        adjusted += cost * (excess.max() - excess)
    fittest = (fitness == fitness[fitness.argmax()]).nonzero()[0][::-1]  # the newest first
    smallest = fittest[excess[fittest].argmin()]
    adjusted[smallest] = adjusted[adjusted.argmax()] + 1e-9
    adjusted[fitness == -np.inf] = -np.inf
    return adjusted


def repeats(fitness: np.ndarray) -> np.ndarray:
    """Whether each has exactly the fitness of a later one, and so probably does the same."""
    repeated = np.ones(len(fitness), dtype=bool)
    repeated[::-1][np.unique(fitness[::-1], return_index=True)[1]] = False
    return repeated
