"""Crossover: two genomes are lined up by their historical markings, and matching genes mix."""

import numpy as np

from neat_novelty.evolvers.neat.genome import Genome, node_index, operator
from neat_novelty.evolvers.neat.mutation import within_limits

_OVERSHOOT = 0.5  # how far past either parent a blend may lie, as a share of their difference


@operator
def crossover(child: Genome, mate: Genome, settings: np.record, rng: np.random.Generator) -> None:
    """Mix the mate's matching genes into a child, which starts as a copy of the fitter parent.

    So the child's disjoint and excess genes are those of the fitter parent.
    """
    # In a blend, every number moves by the same share of the way to the mate's. Its steps are then
    # as large as the population's differences, and lie along them.
    blend = np.nan
    if rng.random() < settings.mate_blend_prob:
        blend = (1 + 2 * _OVERSHOOT) * rng.random() - _OVERSHOOT

    j = 0
    for i in range(len(child.links)):
        link = child.links[i]
        while j < len(mate.links) and mate.links[j].innovation < link.innovation:
            j += 1
        if j < len(mate.links) and mate.links[j].innovation == link.innovation:
            match = mate.links[j]
            link.weight = _inherited(link.weight, match.weight, blend, settings.weight, rng)
            if not (link.enabled and match.enabled):
                link.enabled = rng.random() >= settings.inherit_disabled_prob

    for i in range(len(child.nodes)):
        node = child.nodes[i]
        other = mate.nodes[node_index(mate.nodes, node.key)]
        if other.key == node.key:
            node.bias = _inherited(node.bias, other.bias, blend, settings.bias, rng)
            node.response = _inherited(node.response, other.response, blend, settings.response, rng)
            node.time_constant = _inherited(
                node.time_constant, other.time_constant, blend, settings.time_constant, rng
            )
            if rng.random() < 0.5:
                node.activation = other.activation
                node.aggregation = other.aggregation


@operator
def _inherited(
    ours: float, theirs: float, blend: float, rules: np.record, rng: np.random.Generator
) -> float:
    """Return a blend of the parents' numbers or, if `blend` is NaN, either one of them."""
    if ours == theirs:
        return ours
    if np.isnan(blend):
        return theirs if rng.random() < 0.5 else ours
    return within_limits(ours + blend * (theirs - ours), rules)
