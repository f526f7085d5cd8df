"""The structural mutations, which add and delete genes. Each returns the changed genome."""

from typing import NamedTuple

import numpy as np

from neat_novelty.evolvers.neat.genome import (
    Genome,
    inlined_operator,
    longer,
    node_index,
    operator,
    random_index,
)
from neat_novelty.evolvers.neat.mutation import initial_function, initial_value, within_limits

LAST_INNOVATION, NEXT_NODE = range(2)  # the places in a run's counters


class Markings(NamedTuple):
    """These are the historical markings, so that equal changes in one generation get equal ones."""

    counters: np.ndarray
    links: dict[int, int]  # the innovation number of each new link, by its ends
    splits: dict[int, int]  # the key of the node that was put into a link, by its innovation number


@inlined_operator
def mutate_structure(
    genome: Genome, markings: Markings, settings: np.record, rng: np.random.Generator
) -> Genome:
    """Make each of the four structural mutations, with its own chance."""
    chances = (
        settings.node_add_prob,
        settings.node_delete_prob,
        settings.conn_add_prob,
        settings.conn_delete_prob,
    )
    # Under single_structural_mutation, the chances lie side by side, and one draw picks among them.
    draw = rng.random() * max(1.0, chances[0] + chances[1] + chances[2] + chances[3])
    for change in range(4):
        if not settings.single_structural_mutation:
            draw = rng.random()
        if 0 <= draw < chances[change]:
            if change == 0 and _enabled_count(genome):
                genome = add_node(genome, markings, settings, rng)
            elif change == 1:
                genome = delete_node(genome, settings, rng)
            elif change == 3:
                genome = delete_link(genome, rng)
            elif change == 2 or settings.structural_mutation_surer:  # with no link to split
                genome = add_link(genome, markings, settings, rng)
        draw -= chances[change]
    return genome


@operator
def add_link(
    genome: Genome, markings: Markings, settings: np.record, rng: np.random.Generator
) -> Genome:
    """Try to link one random pair of nodes, as neat-python does."""
    nodes = genome.nodes
    target = nodes[random_index(len(nodes), rng)].key
    first_source = 0 if settings.links_from_outputs else settings.num_outputs
    drawn = random_index(settings.num_inputs + len(nodes) - first_source, rng) - settings.num_inputs
    source = drawn if drawn < 0 else nodes[first_source + drawn].key

    for i in range(len(genome.links)):
        link = genome.links[i]
        if link.source == source and link.target == target:
            if settings.structural_mutation_surer:
                link.enabled = True
            return genome
    if settings.feed_forward and source >= 0 and reaches(genome, target, source):
        return genome

    links = longer(genome.links, 1)
    _set_link(links[-1], source, target, initial_value(settings.weight, rng), markings)
    links[-1].enabled = rng.random() < settings.enabled_prob
    return Genome(links, nodes)


@operator
def reaches(genome: Genome, start: int, goal: int) -> bool:
    """Return whether links lead from one node to another. Disabled ones may be enabled again."""
    reached = np.zeros(len(genome.nodes), np.int64)
    reached[node_index(genome.nodes, start)] = 1
    spreading = True
    while spreading:
        spreading = False
        for i in range(len(genome.links)):
            link = genome.links[i]
            if link.source >= 0 and reached[node_index(genome.nodes, link.source)]:
                target = node_index(genome.nodes, link.target)
                spreading = spreading or not reached[target]
                reached[target] = 1
    return reached[node_index(genome.nodes, goal)] == 1


@operator
def add_node(
    genome: Genome, markings: Markings, settings: np.record, rng: np.random.Generator
) -> Genome:
    """Put a new node into a random enabled link, or under new_node_inputs beside one."""
    skipped = random_index(_enabled_count(genome), rng)
    index = 0
    while skipped > 0 or not genome.links[index].enabled:
        skipped -= genome.links[index].enabled
        index += 1

    nodes = longer(genome.nodes, 1)
    node = nodes[-1]
    node.activation = initial_function(settings.activation, rng)
    node.aggregation = initial_function(settings.aggregation, rng)
    node.response = initial_value(settings.response, rng)
    node.time_constant = initial_value(settings.time_constant, rng)
    if settings.new_node_inputs:
        node.bias = initial_value(settings.bias, rng)
        node.key = _new_key(markings)
        return Genome(_links_beside(genome.links, index, node.key, markings, settings, rng), nodes)

    split = genome.links[index]
    if split.innovation not in markings.splits:
        markings.splits[split.innovation] = _new_key(markings)
    node.key = markings.splits[split.innovation]
    node.bias = within_limits(0.0, settings.bias)
    split.enabled = False
    links = longer(genome.links, 2)
    _set_link(links[-2], split.source, node.key, 1.0, markings)
    _set_link(links[-1], node.key, split.target, split.weight, markings)
    return Genome(links, nodes)


@inlined_operator
def _links_beside(
    old: np.ndarray,
    index: int,
    key: int,
    markings: Markings,
    settings: np.record,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return the links with those of a new node, which reads one link's source and some inputs.

    Unlike a split, this spoils nothing that works, and can tell two inputs apart from the start.
    """
    beside = old[index]
    count = min(settings.new_node_inputs, settings.num_inputs + (beside.source >= 0))
    links = longer(old, count + 1)
    source = beside.source
    added = 0
    while added < count:
        is_new = True
        for i in range(added):
            is_new = is_new and links[len(old) + i].source != source
        if is_new:
            weight = initial_value(settings.weight, rng)
            _set_link(links[len(old) + added], source, key, weight, markings)
            added += 1
        source = -1 - random_index(settings.num_inputs, rng)
    # The node counts for little at first.
    _set_link(links[-1], key, beside.target, initial_value(settings.weight, rng) / 2, markings)
    return links


@operator
def _set_link(link: np.record, source: int, target: int, weight: float, markings: Markings) -> None:
    """Fill in a new link, with the marking of any like it in this generation."""
    ends = (source << 32) + target
    if ends not in markings.links:
        markings.counters[LAST_INNOVATION] += 1
        markings.links[ends] = markings.counters[LAST_INNOVATION]
    link.source = source
    link.target = target
    link.enabled = True
    link.innovation = markings.links[ends]
    link.weight = weight


@operator
def _new_key(markings: Markings) -> int:
    markings.counters[NEXT_NODE] += 1
    return markings.counters[NEXT_NODE] - 1


@operator
def _enabled_count(genome: Genome) -> int:
    count = 0
    for i in range(len(genome.links)):
        count += genome.links[i].enabled
    return count


@operator
def delete_link(genome: Genome, rng: np.random.Generator) -> Genome:
    """Delete a random link, if there is one."""
    links = genome.links
    if len(links) == 0:
        return genome
    for i in range(random_index(len(links), rng), len(links) - 1):
        links[i] = links[i + 1]
    return Genome(links[:-1], genome.nodes)


@inlined_operator
def delete_node(genome: Genome, settings: np.record, rng: np.random.Generator) -> Genome:
    """Delete a random hidden node, if there is one."""
    hidden = len(genome.nodes) - settings.num_outputs
    if hidden == 0:
        return genome
    return _without_node(genome, settings.num_outputs + random_index(hidden, rng))


@inlined_operator
def prune(genome: Genome, settings: np.record, rng: np.random.Generator) -> Genome:
    """Delete each added node with a small chance, so that those that do not help go again."""
    for index in range(len(genome.nodes) - 1, -1, -1):
        is_added = genome.nodes[index].key >= settings.first_added_node
        if is_added and rng.random() < settings.node_delete_rate:
            genome = _without_node(genome, index)
    return genome


@operator
def _without_node(genome: Genome, index: int) -> Genome:
    """Return the genome without one node and its links."""
    links = genome.links
    nodes = genome.nodes
    key = nodes[index].key
    for i in range(index, len(nodes) - 1):
        nodes[i] = nodes[i + 1]
    kept = 0
    for i in range(len(links)):
        if links[i].source != key and links[i].target != key:
            links[kept] = links[i]
            kept += 1
    return Genome(links[:kept], nodes[:-1])
