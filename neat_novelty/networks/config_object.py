"""Converting neat-python's objects: a genome to a network, and a `neat.Config` to a file's text."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from neat_novelty.base.config import format_config
from neat_novelty.base.text import join_words
from neat_novelty.errors import InputError
from neat_novelty.networks.neat_config import SCHEMA, time_constant_settings
from neat_novelty.networks.topology import CustomFunctions, Functions, Link, Node, Topology

if TYPE_CHECKING:
    import neat

# Each section of a config file is named after a class. A `neat.Config` has two attributes for each
# section. With the prefix "genome", the class is `genome_type` and its settings `genome_config`.
_PREFIXES = {
    "DefaultGenome": "genome",
    "DefaultReproduction": "reproduction",
    "DefaultSpeciesSet": "species_set",
    "DefaultStagnation": "stagnation",
}


def convert_genome(
    genome: neat.DefaultGenome, config: neat.Config, ctrnn: bool | None
) -> tuple[Topology, np.ndarray]:
    """Return a genome's topology and values. If `ctrnn` is None, detect whether it is a CTRNN.

    The links keep the genome's order, so that a seeded run gives neat-python's own results.
    """
    settings = config.genome_config
    if ctrnn is None:
        ctrnn = _has_time_constants(genome, config)
    kind = "feed-forward" if settings.feed_forward else "recurrent"
    node_genes = [gene for _, gene in sorted(genome.nodes.items())]
    link_genes = genome.connections.values()

    links = []
    for number, gene in enumerate(link_genes, 1):
        source, target = gene.key
        innovation = getattr(gene, "innovation", number)  # an older neat-python's genes have none
        links.append(Link(source, target, gene.enabled, innovation))
    if ctrnn:
        kind = "ctrnn"
        # neat-python's CTRNN leaves a node with no incoming link at 0, while ours would compute it.
        targets = {link.target for link in links if link.enabled}
        node_genes = [gene if gene.key in targets else _make_silent(gene) for gene in node_genes]

    nodes = []
    values = [gene.weight for gene in link_genes]
    for gene in node_genes:
        nodes.append(Node(gene.key, gene.activation, gene.aggregation))
        values += (gene.bias, gene.response, _get_time_constant(gene))

    activations = {node.activation for node in nodes}
    aggregations = {node.aggregation for node in nodes}
    custom = CustomFunctions(
        _find_custom_functions(activations, settings.activation_defs, "activation"),
        _find_custom_functions(aggregations, settings.aggregation_defs, "aggregation"),
    )
    topology = Topology(
        kind,
        settings.num_inputs,
        settings.num_outputs,
        tuple(nodes),
        tuple(links),
        custom if any(custom) else None,  # None if both of its dicts are empty
    )
    if ctrnn:
        topology.require_stock_functions("a CTRNN")
    return topology, np.array(values, dtype=float)


def _get_time_constant(node: neat.DefaultNodeGene) -> float:
    return getattr(node, "time_constant", 1.0)  # an older neat-python's genes have none


def _has_time_constants(genome: neat.DefaultGenome, config: neat.Config) -> bool:
    """Return whether the genome uses time constants, and so is meant to be a CTRNN.

    neat-python gives every node a time constant, which stays at 1 unless the config says otherwise.
    """
    if time_constant_settings(vars(config.genome_config)):
        return True
    return any(_get_time_constant(node) != 1 for node in genome.nodes.values())


def _make_silent(node: neat.DefaultNodeGene) -> neat.DefaultNodeGene:
    """Copy a node that has no incoming link, and change the copy so that its output is always 0."""
    silent = copy.copy(node)
    silent.activation = "identity"
    silent.aggregation = "sum"
    silent.bias = 0.0
    return silent


def _find_custom_functions(names: Iterable[str], registry: Any, role: str) -> Functions:
    """Look the names up in a config's registry, and return the functions that a user put there.

    `role` is "activation" or "aggregation". neat-python's own function for the name "tanh" is
    `neat.activations.tanh_activation`.
    """
    custom = {}
    for name in sorted(names):
        function = registry.get(name)
        # A wrapper may have copied __name__ and __module__, but its globals show where it is from.
        function_globals = getattr(function, "__globals__", {})
        in_neat_python = function_globals.get("__name__") == f"neat.{role}s"
        if not in_neat_python or function.__name__ != f"{name}_{role}":
            custom[name] = function
    return custom


def config_as_text(config: neat.Config) -> str:
    """Return a `neat.Config`'s settings as the text of a config file."""
    _check_is_stock_config(config)
    sections = {}
    for section, setting_names in SCHEMA.items():
        owner = config if section == "NEAT" else getattr(config, f"{_PREFIXES[section]}_config")
        attributes = vars(owner)  # only some of these are settings
        sections[section] = {name: attributes[name] for name in attributes if name in setting_names}
    genome = config.genome_config
    if genome.initial_connection.startswith("partial"):  # neat-python keeps the fraction apart
        sections["DefaultGenome"]["initial_connection"] += f" {genome.connection_fraction}"
    return format_config(sections)


def _check_is_stock_config(config: neat.Config) -> None:
    """Raise InputError unless this is a `neat.Config` of only built-in classes and functions.

    A run's folder can hold a config's settings, but not its code.
    """
    import neat

    if not isinstance(config, neat.Config):
        raise InputError(
            f"config must be a file's name, 'paper' or a neat.Config, not {type(config).__name__}. "
            "Give single settings as keywords, such as pop_size=50."
        )
    custom_names = []
    for class_name, prefix in _PREFIXES.items():
        used_class = getattr(config, f"{prefix}_type")
        if used_class is not getattr(neat, class_name):
            custom_names.append(used_class.__name__)
    genome = config.genome_config
    custom_names += _find_custom_functions(
        genome.activation_options, genome.activation_defs, "activation"
    )
    custom_names += _find_custom_functions(
        genome.aggregation_options, genome.aggregation_defs, "aggregation"
    )
    if custom_names:
        raise InputError(
            f"config: a search takes only the settings of a neat.Config, and would not use your "
            f"own {join_words(custom_names)}. Use neat-python's own, or add Novelty to your own "
            "loop."
        )
