"""The structural mutations, which add and delete genes. Each returns the changed genome."""

from typing import NamedTuple

import numpy as np

from neat_novelty.evolvers.neat.genome import (
    Genome,
    extend_array,
    find_node,
    inlined,
    jitable,
    random_index,
)
from neat_novelty.evolvers.neat.mutation import clamp, draw_value, initial_function

LAST_INNOVATION, NEXT_NODE = range(2)  # indices into a run's array of counters
_ADD_NODE, _DELETE_NODE, _ADD_LINK, _DELETE_LINK = range(4)


class InnovationHistory(NamedTuple):
    """This records one generation's innovations, so that equal mutations get equal numbers."""

    counters: np.ndarray  # the run's last innovation number, and its next node key
    links: dict[int, int]  # the innovation number of each new link, by its two ends
    splits: dict[int, int]  # the key of each new node, by the innovation number of the split link


@inlined
def mutate_structure(
    genome: Genome, history: InnovationHistory, settings: np.record, rng: np.random.Generator
) -> Genome:
    """Make each of the four structural mutations, with its own chance."""
    chances = (
        settings.node_add_prob,
        settings.node_delete_prob,
        settings.conn_add_prob,
        settings.conn_delete_prob,
    )
    # Under single_structural_mutation, one draw picks at most one mutation, as on a roulette wheel.
    # Each chance is a slice of the wheel, and is subtracted from the draw after it has been tried.
    # Without that setting, each mutation gets a draw of its own.
    draw = rng.random() * max(1.0, chances[0] + chances[1] + chances[2] + chances[3])
    for mutation in range(4):
        if not settings.single_structural_mutation:
            draw = rng.random()
        if 0 <= draw < chances[mutation]:
            if mutation == _ADD_NODE and _count_enabled(genome):
                genome = add_node(genome, history, settings, rng)
            elif mutation == _DELETE_NODE:
                genome = delete_node(genome, settings, rng)
            elif mutation == _DELETE_LINK:
                genome = delete_link(genome, rng)
            elif mutation == _ADD_LINK or settings.structural_mutation_surer:
                # _ADD_NODE gets this far if there is no enabled link to split. Under
                # structural_mutation_surer, the genome then gains a link instead of a node.
                genome = add_link(genome, history, settings, rng)
        draw -= chances[mutation]
    return genome


@jitable
def add_link(
    genome: Genome, history: InnovationHistory, settings: np.record, rng: np.random.Generator
) -> Genome:
    """Try to link one random pair of nodes, as neat-python does."""
    nodes = genome.nodes
    target = nodes[random_index(len(nodes), rng)].key
    # The source is an input, or a node from index first_source on. With 2 inputs and 3 such nodes,
    # `drawn` is from -2 to 2. A negative number is an input's key, and the others count the nodes.
    first_source = 0 if settings.links_from_outputs else settings.num_outputs
    source_count = settings.num_inputs + len(nodes) - first_source
    drawn = random_index(source_count, rng) - settings.num_inputs
    source = drawn if drawn < 0 else nodes[first_source + drawn].key

    for i in range(len(genome.links)):
        link = genome.links[i]
        if link.source == source and link.target == target:  # the link exists already
            if settings.structural_mutation_surer:
                link.enabled = True
            return genome
    # The link would close a cycle if a path leads back to its source. None leads back to an input.
    if settings.feed_forward and source >= 0 and has_path(genome, target, source):
        return genome

    links = extend_array(genome.links, 1)
    new_link = links[-1]
    _set_link(new_link, source, target, draw_value(settings.weight, rng), history)
    new_link.enabled = rng.random() < settings.enabled_prob
    return Genome(links, nodes)


@jitable
def has_path(genome: Genome, start: int, goal: int) -> bool:
    """Return whether links lead from the node with key `start` to the node with key `goal`.

    Disabled links count too, because a mutation may enable them again.
    """
    reached = np.zeros(len(genome.nodes), np.int64)
    reached[find_node(genome.nodes, start)] = 1
    # Mark the target of each link whose source is reached, until a pass marks nothing new.
    spreading = True
    while spreading:
        spreading = False
        for i in range(len(genome.links)):
            link = genome.links[i]
            if link.source >= 0 and reached[find_node(genome.nodes, link.source)]:
                target = find_node(genome.nodes, link.target)
                if not reached[target]:
                    reached[target] = 1
                    spreading = True
    return reached[find_node(genome.nodes, goal)] == 1


@jitable
def add_node(
    genome: Genome, history: InnovationHistory, settings: np.record, rng: np.random.Generator
) -> Genome:
    """Split a random enabled link with a new node.

    If the setting new_node_inputs is above 0, the link stays and the node is wired in beside it.
    """
    # Find the link by skipping a random number of enabled links.
    to_skip = random_index(_count_enabled(genome), rng)
    index = 0
    while to_skip > 0 or not genome.links[index].enabled:
        if genome.links[index].enabled:
            to_skip -= 1
        index += 1

    nodes = extend_array(genome.nodes, 1)
    node = nodes[-1]  # the new node's record, which the lines below fill in
    node.activation = initial_function(settings.activation, rng)
    node.aggregation = initial_function(settings.aggregation, rng)
    node.response = draw_value(settings.response, rng)
    node.time_constant = draw_value(settings.time_constant, rng)
    if settings.new_node_inputs:
        node.bias = draw_value(settings.bias, rng)
        node.key = _take_node_key(history)
        links = _add_links_beside(genome.links, index, node.key, history, settings, rng)
        return Genome(links, nodes)

    # As in the paper, the link into the node has weight 1, and the link out has the old weight.
    split = genome.links[index]
    if split.innovation not in history.splits:
        history.splits[split.innovation] = _take_node_key(history)
    node.key = history.splits[split.innovation]
    node.bias = clamp(0.0, settings.bias)
    split.enabled = False
    links = extend_array(genome.links, 2)  # the last two records are the links in and out
    _set_link(links[-2], split.source, node.key, 1.0, history)
    _set_link(links[-1], node.key, split.target, split.weight, history)
    return Genome(links, nodes)


@inlined
def _add_links_beside(
    old_links: np.ndarray,
    index: int,
    node_key: int,
    history: InnovationHistory,
    settings: np.record,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return the links, extended to wire a new node in parallel with the link at `index`.

    The node reads that link's source and some random inputs, and feeds that link's target.
    Unlike a split, this keeps the old link working, and lets the node combine several inputs.
    """
    beside = old_links[index]
    source = beside.source
    available = settings.num_inputs
    if source >= 0:  # the link's source is not an input, so it is one more possible source
        available += 1
    count = min(settings.new_node_inputs, available)
    links = extend_array(old_links, count + 1)

    # Add links into the node: first from the old link's source, and then from random inputs.
    # An input that already has its link is skipped.
    first_new = len(old_links)
    end = first_new
    while end < first_new + count:
        is_new = True
        for i in range(first_new, end):
            if links[i].source == source:
                is_new = False
        if is_new:
            _set_link(links[end], source, node_key, draw_value(settings.weight, rng), history)
            end += 1
        source = -1 - random_index(settings.num_inputs, rng)  # the key of a random input

    # Halve the weight of the link out, so that the node counts for little at first.
    _set_link(links[-1], node_key, beside.target, draw_value(settings.weight, rng) / 2, history)
    return links


@jitable
def _set_link(
    link: np.record, source: int, target: int, weight: float, history: InnovationHistory
) -> None:
    """Fill in a new link gene. Equal links in one generation share an innovation number."""
    ends = source * 2**32 + target  # keys are far below 2**32, so each pair has its own integer
    if ends not in history.links:
        history.counters[LAST_INNOVATION] += 1
        history.links[ends] = history.counters[LAST_INNOVATION]
    link.source = source
    link.target = target
    link.enabled = True
    link.innovation = history.links[ends]
    link.weight = weight


@jitable
def _take_node_key(history: InnovationHistory) -> int:
    """Return a node key that this run has not yet used."""
    key = history.counters[NEXT_NODE]
    history.counters[NEXT_NODE] += 1
    return key


@jitable
def _count_enabled(genome: Genome) -> int:
    count = 0
    for i in range(len(genome.links)):
        if genome.links[i].enabled:
            count += 1
    return count


@jitable
def delete_link(genome: Genome, rng: np.random.Generator) -> Genome:
    """Delete a random link, if there is one."""
    links = genome.links
    if len(links) == 0:
        return genome
    index = random_index(len(links), rng)
    for i in range(index, len(links) - 1):  # close the gap
        links[i] = links[i + 1]
    return Genome(links[:-1], genome.nodes)


@inlined
def delete_node(genome: Genome, settings: np.record, rng: np.random.Generator) -> Genome:
    """Delete a random hidden node, if there is one."""
    hidden = len(genome.nodes) - settings.num_outputs
    if hidden == 0:
        return genome
    index = settings.num_outputs + random_index(hidden, rng)  # the outputs come first
    return _remove_node(genome, index)


@inlined
def prune_nodes(genome: Genome, settings: np.record, rng: np.random.Generator) -> Genome:
    """Delete each added node with a small chance, so that useless nodes do not pile up."""
    # Go backwards, so that a deletion does not move the nodes that are still to come.
    for index in range(len(genome.nodes) - 1, -1, -1):
        is_added = genome.nodes[index].key >= settings.first_added_node
        if is_added and rng.random() < settings.node_delete_rate:
            genome = _remove_node(genome, index)
    return genome


@jitable
def _remove_node(genome: Genome, index: int) -> Genome:
    """Return the genome without one node and its links."""
    links = genome.links
    nodes = genome.nodes
    key = nodes[index].key
    for i in range(index, len(nodes) - 1):  # close the gap
        nodes[i] = nodes[i + 1]
    kept = 0
    for i in range(len(links)):
        if links[i].source != key and links[i].target != key:
            links[kept] = links[i]
            kept += 1
    return Genome(links[:kept], nodes[:-1])
