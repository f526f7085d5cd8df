"""The first generation: genomes that are wired as neat-python wires them, with random values."""

from itertools import product

import numpy as np

from neat_novelty.base.config import Config
from neat_novelty.base.jit import jit_once
from neat_novelty.base.sequences import without_repeats
from neat_novelty.evolvers.neat.mutation import clamp, draw_value, initial_function
from neat_novelty.evolvers.neat.structural_mutation import LAST_INNOVATION
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.packed import Packed, pack_code
from neat_novelty.networks.topology import Link, Node, Topology

Ends = tuple[int, int]  # the keys of a link's source and target


class InnovationNumbers:
    """This hands out innovation numbers outside breeding. Links with the same ends share one."""

    def __init__(self, counters: np.ndarray) -> None:
        self._counters = counters
        self.by_ends: dict[Ends, int] = {}

    def get(self, source: int, target: int) -> int:
        """Return a link's innovation number, taking the run's next number if the link is new."""
        ends = (source, target)
        if ends not in self.by_ends:
            self._counters[LAST_INNOVATION] += 1
            self.by_ends[ends] = int(self._counters[LAST_INNOVATION])
        return self.by_ends[ends]


class TopologyFactory:
    """This makes the topologies of one first generation."""

    def __init__(
        self, config: Config, kind: str, settings: np.record, rng: np.random.Generator
    ) -> None:
        self._genome_config = config["DefaultGenome"]
        self._kind = kind
        self._settings = settings
        self._rng = rng
        self._cache: dict[tuple, Topology] = {}  # genomes that are wired alike share a topology

    def make_topologies(self, count: int, innovations: InnovationNumbers) -> list[Topology]:
        """Return `count` topologies for a first generation."""
        rng_state = self._rng.bit_generator.state
        first = self._make_topology(innovations)
        # If making the first topology drew no random numbers, the others would be the same.
        if self._rng.bit_generator.state == rng_state:
            return [first] * count
        return [first] + [self._make_topology(innovations) for _ in range(count - 1)]

    def _make_topology(self, innovations: InnovationNumbers) -> Topology:
        """Draw one genome's nodes and links."""
        config = self._genome_config
        hidden_count = config["num_hidden"]
        if config["num_hidden_max"] > hidden_count:
            hidden_count = int(self._rng.integers(hidden_count, config["num_hidden_max"] + 1))
        node_count = config["num_outputs"] + hidden_count
        nodes = tuple(self._make_node(key) for key in range(node_count))
        all_ends = tuple(self._choose_ends(hidden_count))
        enabled_prob = self._settings.enabled_prob
        if 0 < enabled_prob < 1:
            is_enabled = self._rng.random(len(all_ends)) < enabled_prob
            flags = tuple(is_enabled.tolist())
        else:
            flags = (bool(enabled_prob),) * len(all_ends)  # all True, or all False

        wiring = (nodes, all_ends, flags)
        if wiring not in self._cache:
            links = []
            for (source, target), enabled in zip(all_ends, flags):
                links.append(Link(source, target, enabled, innovations.get(source, target)))
            links.sort(key=lambda link: link.innovation)
            self._cache[wiring] = Topology(
                self._kind, config["num_inputs"], config["num_outputs"], nodes, tuple(links)
            )
        return self._cache[wiring]

    def _make_node(self, key: int) -> Node:
        activation = initial_function(self._settings.activation, self._rng)
        aggregation = initial_function(self._settings.aggregation, self._rng)
        return Node(key, op.ACTIVATIONS[activation], op.AGGREGATIONS[aggregation])

    def _choose_ends(self, hidden_count: int) -> list[Ends]:
        """Return the ends of one genome's links, as the setting initial_connection asks."""
        config = self._genome_config
        inputs = [-1 - index for index in range(config["num_inputs"])]  # the keys -1, -2, ...
        outputs = list(range(config["num_outputs"]))
        hidden = [len(outputs) + index for index in range(hidden_count)]  # after the outputs' keys
        # The setting is a scheme and perhaps a share of its links, as in "partial_direct 0.5".
        scheme, _, share = config["initial_connection"].partition(" ")

        ends = []
        if scheme.startswith("fs_neat"):  # feature selection: only one random input is linked
            source = inputs[self._rng.integers(len(inputs))]
            targets = outputs + hidden if scheme == "fs_neat_hidden" else outputs
            ends = [(source, target) for target in targets]
        elif scheme != "unconnected":
            ends += product(inputs, hidden)
            ends += product(hidden, outputs)
            if scheme.endswith("_direct") or not hidden:
                ends += product(inputs, outputs)
            if not config["feed_forward"] and config["initial_self_links"]:
                ends += [(key, key) for key in outputs + hidden]
            if share:  # keep only a random share of the links
                kept_count = round(len(ends) * float(share))
                kept = self._rng.permutation(len(ends))[:kept_count]
                ends = [ends[index] for index in kept.tolist()]
        if not config["feed_forward"]:
            ends += _link_outputs(len(outputs), config["initial_output_links"])
        return without_repeats(ends)


def _link_outputs(count: int, scheme: str) -> list[Ends]:
    """Return the ends of links among `count` outputs. Such links let the outputs oscillate."""
    if scheme == "none":
        return []
    # Each output feeds the outputs that are these distances after it, counting round in a circle.
    # With 4 outputs, "partner" has the shifts 0 and 2, so output 3 feeds itself and output 1.
    shifts = sorted({0, count // 2}) if scheme == "partner" else range(count)
    return [(key, (key + shift) % count) for shift, key in product(shifts, range(count))]


def draw_first_generation(
    topologies: list[Topology], settings: np.record, rng: np.random.Generator
) -> Packed:
    """Return a network of each topology, with newly drawn values."""
    code, code_starts = pack_code(topologies)
    # These arrays have an entry for each network, read from the header of its code.
    link_counts = code[code_starts + op.LINK_GENES]
    node_counts = code[code_starts + op.NODE_GENES]
    value_counts = link_counts + op.NODE_NUMBERS * node_counts
    value_starts = value_counts.cumsum() - value_counts  # counts 3, 2, 4 give starts 0, 3, 5
    values = np.empty(value_counts.sum())
    _draw_values(values, link_counts, node_counts, settings, rng)
    return Packed(code, code_starts, values, value_starts)


@jit_once
def _draw_values(
    values: np.ndarray,
    link_counts: np.ndarray,
    node_counts: np.ndarray,
    settings: np.record,
    rng: np.random.Generator,
) -> None:
    """Fill `values` with each genome's weights and then its nodes' values, genome by genome."""
    at = 0
    for genome in range(len(link_counts)):
        # With many inputs, weights of the usual size saturate every node. The right size depends
        # on the data, so each genome tries its own, from 1 / inputs to 1.
        scale = 1.0
        if settings.scale_to_inputs:
            scale = settings.num_inputs ** (-rng.random())
        for _ in range(link_counts[genome]):
            values[at] = clamp(scale * draw_value(settings.weight, rng), settings.weight)
            at += 1
        for _ in range(node_counts[genome]):
            values[at + op.NODE_BIAS] = draw_value(settings.bias, rng)
            values[at + op.NODE_RESPONSE] = draw_value(settings.response, rng)
            values[at + op.NODE_TIME_CONSTANT] = draw_value(settings.time_constant, rng)
            at += op.NODE_NUMBERS
