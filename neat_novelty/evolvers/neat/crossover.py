"""Crossover: two genomes are lined up by their innovation numbers, and matching genes mix."""

import numpy as np

from neat_novelty.evolvers.neat.genome import Genome, find_node, jitable
from neat_novelty.evolvers.neat.mutation import clamp

_OVERSHOOT = 0.5  # how far past either parent a blend may lie, as a share of their difference


@jitable
def crossover(child: Genome, mate: Genome, settings: np.record, rng: np.random.Generator) -> None:
    """Mix the mate's matching genes into a child, which starts as a copy of the fitter parent.

    So the child's disjoint and excess genes are those of the fitter parent.
    """
    # In a blend, every value moves the same share of the way to the mate's value. The child then
    # lies on the line through its parents, so similar parents give a small step.
    blend = np.nan  # no blend: each value comes whole from one parent
    if rng.random() < settings.mate_blend_prob:
        # Draw the share uniformly, from -_OVERSHOOT to 1 + _OVERSHOOT.
        blend = (1 + 2 * _OVERSHOOT) * rng.random() - _OVERSHOOT

    # Both genomes' links are sorted by innovation number, so one pass finds the matching ones.
    j = 0
    for i in range(len(child.links)):
        link = child.links[i]  # a record is a view, so setting its fields changes the child
        while j < len(mate.links) and mate.links[j].innovation < link.innovation:
            j += 1
        if j < len(mate.links) and mate.links[j].innovation == link.innovation:
            match = mate.links[j]
            link.weight = _inherit_value(link.weight, match.weight, blend, settings.weight, rng)
            if not link.enabled or not match.enabled:
                link.enabled = rng.random() >= settings.inherit_disabled_prob

    for i in range(len(child.nodes)):
        node = child.nodes[i]
        other = mate.nodes[find_node(mate.nodes, node.key)]
        if other.key == node.key:  # the mate has this node too
            node.bias = _inherit_value(node.bias, other.bias, blend, settings.bias, rng)
            node.response = _inherit_value(
                node.response, other.response, blend, settings.response, rng
            )
            node.time_constant = _inherit_value(
                node.time_constant, other.time_constant, blend, settings.time_constant, rng
            )
            if rng.random() < 0.5:
                node.activation = other.activation
                node.aggregation = other.aggregation


@jitable
def _inherit_value(
    value: float, mate_value: float, blend: float, rules: np.record, rng: np.random.Generator
) -> float:
    """Return a blend of the parents' values or, if `blend` is NaN, either one of them."""
    if value == mate_value:
        return value
    if np.isnan(blend):
        return mate_value if rng.random() < 0.5 else value
    return clamp(value + blend * (mate_value - value), rules)
