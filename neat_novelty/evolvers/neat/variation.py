"""Crossover and mutation of a whole generation's children at once."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from neat_novelty.evolvers.neat.adaptation import Rates
from neat_novelty.evolvers.neat.genome import Genome, GenomeConfig, Structure, attribute_of
from neat_novelty.evolvers.neat.growth import mutate_structures, with_enabled

_OVERSHOOT = 0.5  # how far past either parent a blend may lie, as a share of their difference
_LIMITS = ("min_value", "max_value")


class Parents(NamedTuple):
    first: Genome  # the fitter, whose disjoint and excess genes the child gets
    second: Genome | None  # none for a child by mutation alone
    mutate: bool = True


def breed(families: list[Parents], first_key: int, config: GenomeConfig) -> list[Genome]:
    """One child for each entry, with keys counted from `first_key`."""
    inherited = [family.first.values for family in families]
    values, lengths = np.concatenate(inherited), list(map(len, inherited))
    owners = np.repeat(np.arange(len(families)), lengths)
    markers = np.concatenate([family.first.structure.markers for family in families])
    _cross_values(values, markers, owners, families, config)
    rates, factors = _adapt(families, config)
    _mutate_values(values, attribute_of(markers), owners, families, factors, config)
    children, start = [], 0
    mixed = len(config.activation_options) > 1 or len(config.aggregation_options) > 1
    for key, (first, second, _), length, own in zip(count(first_key), families, lengths, rates):
        structure = first.structure
        if second is not None and (mixed or structure.disabled or second.structure.disabled):
            structure = _cross_structures(structure, second.structure, mixed, config)
        children.append(Genome(key, structure, values[start : start + length], own))
        start += length
    mutate_structures([child for child, family in zip(children, families) if family.mutate], config)
    return children


def _cross_values(
    values: np.ndarray,
    markers: np.ndarray,
    owners: np.ndarray,
    families: list[Parents],
    config: GenomeConfig,
) -> None:
    """Each number of a matching gene comes from the second parent half of the time.

    In a blend, they all move by one share of the way to the second parent's instead. Its steps
    are then as large as the population's differences, and lie along them.
    """
    mates = {index: mate for index, (_, mate, _) in enumerate(families) if mate is not None}
    if not mates:
        return
    theirs = [mate.values for mate in mates.values()]
    offered = np.concatenate(theirs)
    # One sorted search lines up every couple: a label is the child and the marking together.
    labels = np.repeat(list(mates), list(map(len, theirs))) << 40
    labels += np.concatenate([mate.structure.markers for mate in mates.values()])
    order = np.argsort(labels, kind="stable")
    labels = labels[order]
    blends = np.zeros(len(families), dtype=bool)
    if config.mate_blend_prob:
        blends = config.rng.random(len(families)) < config.mate_blend_prob
    places = np.flatnonzero((config.rng.random(len(values)) < 0.5) | blends[owners])
    wanted = (owners[places] << 40) + markers[places]
    found = np.minimum(np.searchsorted(labels, wanted), len(labels) - 1)
    matching = labels[found] == wanted
    places, taken = places[matching], offered[order[found[matching]]]
    if config.mate_blend_prob:
        shares = config.rng.uniform(-_OVERSHOOT, 1 + _OVERSHOOT, len(families))[owners[places]]
        low, high = (config.table[end][attribute_of(markers[places])] for end in _LIMITS)
        mixed = np.clip(values[places] + shares * (taken - values[places]), low, high)
        taken = np.where(blends[owners[places]], mixed, taken)
    values[places] = taken


def _cross_structures(
    first: Structure, second: Structure, mixed: bool, config: GenomeConfig
) -> Structure:
    """`mixed` says whether nodes can differ in their functions."""
    child = first
    if first.disabled or second.disabled:
        changes = {}
        for innovation in sorted(first.disabled | second.disabled):
            if innovation in first.places and innovation in second.places:
                enabled = config.random.random() >= config.inherit_disabled_prob
                if enabled == (innovation in first.disabled):
                    changes[first.places[innovation]] = enabled
        if changes:
            child = with_enabled(child, changes)
    if mixed:
        others = {node.key: node for node in second.nodes}
        nodes = tuple(config.random.choice((n, others.get(n.key, n))) for n in first.nodes)
        if nodes != first.nodes:
            child = child.changed(nodes=nodes)
    return child


def _adapt(
    families: list[Parents], config: GenomeConfig
) -> tuple[Sequence[Rates | None], np.ndarray | None]:
    """Each child's own rates, from its first parent, and the pair of factors for each number."""
    if not config.self_adaptive:
        return [None] * len(families), None
    found, factors = [], []
    for first, _, mutate in families:
        rates, markers = first.rates or Rates(), first.structure.markers
        found.append(rates.mutated(markers, config.rng) if mutate else rates)
        factors.append(found[-1].factors(markers))
    return found, np.concatenate(factors)


def _mutate_values(
    values: np.ndarray,
    attributes: np.ndarray,
    owners: np.ndarray,
    families: list[Parents],
    factors: np.ndarray | None,
    config: GenomeConfig,
) -> None:
    rng, table = config.rng, config.table
    spared = rng.random(len(families)) >= config.weight_mutate_genome_prob
    spared |= np.array([not family.mutate for family in families])
    draws = rng.random(len(values))
    if factors is not None:
        draws /= factors[:, 0]  # the same as multiplying every rate
    draws += 2 * spared[owners]  # above every rate, for the spared
    rates = table["mutate_rate"][attributes]
    places = np.flatnonzero(draws < rates)
    which = attributes[places]
    boldness = np.exp(config.mutate_power_spread * rng.standard_normal(len(families)))
    powers = table["mutate_power"][which] * boldness[owners[places]]
    if factors is not None:
        powers *= factors[places, 1]
    moved = values[places] + powers * rng.standard_normal(len(places))
    values[places] = np.clip(moved, table["min_value"][which], table["max_value"][which])
    if table["replace_rate"].any():
        replaced = (draws >= rates) & (draws < rates + table["replace_rate"][attributes])
        values[replaced] = config.initial_values(attributes[replaced])
