"""Structure: what a new genome starts with, and the mutations that change it."""

from collections.abc import Callable

import numpy as np

from neat_novelty.evolvers.neat.genome import (
    BIAS,
    RESPONSE,
    TIME_CONSTANT,
    WEIGHT,
    Genome,
    GenomeConfig,
    Structure,
)
from neat_novelty.networks.topology import Link, Node


def initial_structure(config: GenomeConfig, made: dict[tuple, Structure]) -> Structure:
    """As neat-python wires a new genome, with num_hidden to num_hidden_max hidden nodes.

    Genomes that are wired alike share one structure, which `made` keeps for a generation.
    """
    count = config.random.randint(config.num_hidden, max(config.num_hidden, config.num_hidden_max))
    inputs, outputs = config.input_keys, config.output_keys
    hidden = list(range(len(outputs), len(outputs) + count))
    wiring = config.initial_connection
    pairs = []
    if wiring.startswith("fs_neat"):
        source = config.random.choice(inputs)
        pairs = [(source, key) for key in outputs + (hidden if wiring == "fs_neat_hidden" else [])]
    elif wiring != "unconnected":
        pairs = [(i, h) for i in inputs for h in hidden] + [(h, o) for h in hidden for o in outputs]
        if wiring.endswith("_direct") or not hidden:
            pairs += [(i, o) for i in inputs for o in outputs]
        if not config.feed_forward and config.initial_self_links:
            pairs += [(key, key) for key in outputs + hidden]
        if wiring.startswith("partial"):
            pairs = config.random.sample(pairs, round(len(pairs) * config.connection_fraction))
    if not config.feed_forward:
        pairs += [pair for pair in _output_pairs(config) if pair not in pairs]
    nodes = tuple(_new_node(key, config) for key in outputs + hidden)
    links = (_new_link(*pair, config) for pair in pairs)  # made only if they are needed
    drawn = tuple(links) if config.enabled_default.lower() in ("random", "none") else ()
    if (wired := (nodes, tuple(pairs), drawn)) not in made:
        made[wired] = Structure(
            config.kind, len(inputs), len(outputs), nodes, drawn or tuple(links)
        )
    return made[wired]


def _output_pairs(config: GenomeConfig) -> list[tuple[int, int]]:
    """Outputs that feed each other can oscillate with no input."""
    count, wiring = config.num_outputs, config.initial_output_links
    shifts = {"none": [], "partner": sorted({0, count // 2}), "all": list(range(count))}[wiring]
    return [(key, (key + shift) % count) for shift in shifts for key in range(count)]


def _new_node(key: int, config: GenomeConfig) -> Node:
    def pick(default: str, options: list[str]) -> str:
        return config.random.choice(options) if default in ("random", "none") else default

    return Node(
        key,
        pick(config.activation_default, config.activation_options),
        pick(config.aggregation_default, config.aggregation_options),
    )


def _new_link(source: int, target: int, config: GenomeConfig) -> Link:
    default = config.enabled_default.lower()
    if default in ("random", "none"):
        enabled = config.random.random() < 0.5
    else:
        enabled = default in ("true", "yes", "on", "1")
    return Link(source, target, enabled, config.innovation(source, target))


def with_enabled(structure: Structure, changes: dict[int, bool]) -> Structure:
    """The structure with the links at these positions switched on or off."""
    links = list(structure.links)
    for place, enabled in changes.items():
        source, target, _, innovation = links[place]
        links[place] = Link(source, target, enabled, innovation)
    return structure.changed(links=tuple(links))


def add_node(genome: Genome, config: GenomeConfig) -> None:
    """Split a link, keeping its weight on the way out and 1 on the way in."""
    old, values = genome.structure, genome.values
    working = [place for place, link in enumerate(old.links) if link.enabled]
    if not working:
        if config.check_structural_mutation_surer():
            add_link(genome, config)
        return
    place = config.random.choice(working)
    source, target, _, innovation = old.links[place]
    if config.new_node_inputs:
        _add_node_beside(genome, source, target, config)
        return
    if innovation not in config.splits:
        config.splits[innovation] = config.next_node
        config.next_node += 1
    key = config.splits[innovation]
    links = with_enabled(old, {place: False}).links
    links += (Link(source, key, True, config.innovation(source, key)),)
    links += (Link(key, target, True, config.innovation(key, target)),)
    genome.structure = old.changed((*old.nodes, _new_node(key, config)), links)
    numbers = config.initial_values(np.array([RESPONSE, TIME_CONSTANT]))
    bias = min(max(0.0, config.table["min_value"][BIAS]), config.table["max_value"][BIAS])
    end = len(old.links)
    parts = (values[:end], (1.0, values[place]), values[end:], (bias,), numbers)
    genome.values = np.concatenate(parts)


def _add_node_beside(genome: Genome, source: int, target: int, config: GenomeConfig) -> None:
    """A random feature of the link's source and of some inputs, which at first counts for little.

    Unlike a split, it spoils nothing that works, and it can tell two inputs apart from the start.
    """
    old, key, draw = genome.structure, config.next_node, config.random
    config.next_node += 1
    drawn = draw.sample(config.input_keys, min(config.new_node_inputs, old.inputs))
    sources = list(dict.fromkeys([source, *drawn]))[: config.new_node_inputs]
    pairs = [*((other, key) for other in sources), (key, target)]
    links = tuple([Link(*pair, True, config.innovation(*pair)) for pair in pairs])
    genome.structure = old.changed((*old.nodes, _new_node(key, config)), old.links + links)
    numbers = config.initial_values(
        np.array([WEIGHT] * len(links) + [BIAS, RESPONSE, TIME_CONSTANT])
    )
    numbers[len(sources)] /= 2
    end, values = len(old.links), genome.values
    genome.values = np.concatenate(
        (values[:end], numbers[: len(links)], values[end:], numbers[len(links) :])
    )


def add_link(genome: Genome, config: GenomeConfig) -> None:
    """Try one random pair of nodes, as neat-python does."""
    old = genome.structure
    keys = [node.key for node in old.nodes]
    target = config.random.choice(keys)
    sources = keys if config.links_from_outputs else keys[old.outputs :]
    source = config.random.choice(config.input_keys + sources)
    for place, link in enumerate(old.links):
        if link.source == source and link.target == target:
            if config.check_structural_mutation_surer() and not link.enabled:
                genome.structure = with_enabled(old, {place: True})
            return
    if config.feed_forward and source >= 0 and _reaches(old, target, source):
        return
    genome.structure = old.changed(links=(*old.links, _new_link(source, target, config)))
    weight, end = config.initial_values(np.array([WEIGHT])), len(old.links)
    genome.values = np.concatenate((genome.values[:end], weight, genome.values[end:]))


def _reaches(structure: Structure, start: int, goal: int) -> bool:
    """Disabled links count too, as they may be enabled again."""
    onward: dict[int, list[int]] = {}
    for source, target, _, _ in structure.links:
        if source >= 0:
            onward.setdefault(source, []).append(target)
    pending = [start]
    while pending:
        key = pending.pop()
        if key == goal:
            return True
        pending += onward.pop(key, ())
    return False


def drop_dormant_cycles(genome: Genome) -> None:
    """A feed-forward network from a file may have disabled links that cannot be enabled again."""
    old = genome.structure
    for link in old.links if old.kind == "feed-forward" else ():
        now = genome.structure
        if not link.enabled and _reaches(now, link.target, link.source):
            _shrink(genome, now.changed(links=tuple(k for k in now.links if k is not link)))


def delete_node(genome: Genome, config: GenomeConfig) -> None:
    old = genome.structure
    if len(old.nodes) > old.outputs:
        _delete_nodes(genome, {config.random.choice(old.nodes[old.outputs :]).key})


def _delete_nodes(genome: Genome, keys: set[int]) -> None:
    old = genome.structure
    nodes = tuple([node for node in old.nodes if node.key not in keys])
    links = tuple([k for k in old.links if k.source not in keys and k.target not in keys])
    _shrink(genome, old.changed(nodes, links))


def _prune(genomes: list[Genome], config: GenomeConfig) -> None:
    """The more nodes a genome has gained, the more it loses, so those that do not help go again."""
    first_added = config.num_outputs + max(config.num_hidden, config.num_hidden_max)
    if config.node_delete_rate and config.fixed_structure is None:
        counts = [len(genome.structure.nodes) for genome in genomes]
        for index, places in _picks(counts, config.node_delete_rate, config):
            nodes = genomes[index].structure.nodes
            if keys := {nodes[place].key for place in places if nodes[place].key >= first_added}:
                _delete_nodes(genomes[index], keys)


def delete_link(genome: Genome, config: GenomeConfig) -> None:
    old = genome.structure
    if old.links:
        place = config.random.randrange(len(old.links))
        _shrink(genome, old.changed(links=old.links[:place] + old.links[place + 1 :]))


def _shrink(genome: Genome, smaller: Structure) -> None:
    kept = set(smaller.markers.tolist())
    genome.values = genome.values[[marker in kept for marker in genome.structure.markers.tolist()]]
    genome.structure = smaller


def mutate_structures(genomes: list[Genome], config: GenomeConfig) -> None:
    changes: list[tuple[Callable[[Genome, GenomeConfig], None], float]] = [
        (add_node, config.node_add_prob),
        (delete_node, config.node_delete_prob),
        (add_link, config.conn_add_prob),
        (delete_link, config.conn_delete_prob),
    ]
    _prune(genomes, config)
    draws = config.rng.random(len(genomes)) * max(1, sum(chance for _, chance in changes))
    for change, chance in changes:
        if not config.single_structural_mutation:
            draws = config.rng.random(len(genomes))
        for index in np.flatnonzero((draws >= 0) & (draws < chance)).tolist():
            change(genomes[index], config)
        draws -= chance
    _toggle_links(genomes, config)
    _swap_functions(genomes, config, "activation")
    _swap_functions(genomes, config, "aggregation")


def _picks(counts: list[int], rate: float, config: GenomeConfig) -> list[tuple[int, list[int]]]:
    """Pick each of every genome's genes with this chance: (genome, the genes' positions)."""
    picked = config.rng.binomial(counts, rate)
    return [
        (index, config.random.sample(range(counts[index]), int(picked[index])))
        for index in np.flatnonzero(picked).tolist()
    ]


def _toggle_links(genomes: list[Genome], config: GenomeConfig) -> None:
    # neat-python's mutation draws the flag anew, so it changes it half of the time.
    on = min(1, config.enabled_mutate_rate + config.enabled_rate_to_true_add) / 2
    off = min(1, config.enabled_mutate_rate + config.enabled_rate_to_false_add) / 2
    most = max(on, off)
    if most:
        for index, places in _picks([len(g.structure.links) for g in genomes], most, config):
            old = genomes[index].structure
            changes = {
                place: not old.links[place].enabled
                for place in places
                if config.random.random() * most < (off if old.links[place].enabled else on)
            }
            if changes:
                genomes[index].structure = with_enabled(old, changes)


def _swap_functions(genomes: list[Genome], config: GenomeConfig, field: str) -> None:
    rate, options = getattr(config, f"{field}_mutate_rate"), getattr(config, f"{field}_options")
    if rate and len(options) > 1:
        for index, places in _picks([len(g.structure.nodes) for g in genomes], rate, config):
            nodes = list(genomes[index].structure.nodes)
            for place in places:
                nodes[place] = nodes[place]._replace(**{field: config.random.choice(options)})
            genomes[index].structure = genomes[index].structure.changed(nodes=tuple(nodes))
