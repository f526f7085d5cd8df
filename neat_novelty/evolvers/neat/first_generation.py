"""The first generation: genomes that are wired as neat-python wires them, with random numbers."""

import numpy as np

from neat_novelty.base.config import Config
from neat_novelty.base.jit import jit_once
from neat_novelty.evolvers.neat.growth import LAST_INNOVATION
from neat_novelty.evolvers.neat.mutation import initial_function, initial_value, within_limits
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.packed import Packed, pack_code
from neat_novelty.networks.topology import Link, Node, Topology

Ends = tuple[int, int]


class Innovations:
    """This gives innovation numbers outside breeding. Links with the same ends get the same one."""

    def __init__(self, counters: np.ndarray) -> None:
        self._counters = counters
        self.known: dict[Ends, int] = {}

    def of(self, source: int, target: int) -> int:
        ends = source, target
        if ends not in self.known:
            self._counters[LAST_INNOVATION] += 1
            self.known[ends] = int(self._counters[LAST_INNOVATION])
        return self.known[ends]


class Founding:
    """This makes the topologies of one first generation."""

    def __init__(
        self, config: Config, kind: str, settings: np.record, rng: np.random.Generator
    ) -> None:
        self._stated = config["DefaultGenome"]
        self._kind = kind
        self._settings = settings
        self._rng = rng
        self._made: dict[tuple, Topology] = {}  # so that genomes that are wired alike share one

    def topologies(self, count: int, innovations: Innovations) -> list[Topology]:
        before = self._rng.bit_generator.state
        first = self._topology(innovations)
        if self._rng.bit_generator.state == before:  # chance played no part
            return [first] * count
        return [first] + [self._topology(innovations) for _ in range(count - 1)]

    def _topology(self, innovations: Innovations) -> Topology:
        stated = self._stated
        hidden = stated["num_hidden"]
        if stated["num_hidden_max"] > hidden:
            hidden = int(self._rng.integers(hidden, stated["num_hidden_max"] + 1))
        nodes = tuple(self._node(key) for key in range(stated["num_outputs"] + hidden))
        pairs = tuple(self._pairs(hidden))
        enabled_prob = self._settings.enabled_prob
        if 0 < enabled_prob < 1:
            enabled = tuple((self._rng.random(len(pairs)) < enabled_prob).tolist())
        else:
            enabled = (bool(enabled_prob),) * len(pairs)

        wiring = nodes, pairs, enabled
        if wiring not in self._made:
            links = [Link(*ends, on, innovations.of(*ends)) for ends, on in zip(pairs, enabled)]
            links.sort(key=lambda link: link.innovation)
            sizes = stated["num_inputs"], stated["num_outputs"]
            self._made[wiring] = Topology(self._kind, *sizes, nodes, tuple(links))
        return self._made[wiring]

    def _node(self, key: int) -> Node:
        activation = initial_function(self._settings.activation, self._rng)
        aggregation = initial_function(self._settings.aggregation, self._rng)
        return Node(key, op.ACTIVATIONS[activation], op.AGGREGATIONS[aggregation])

    def _pairs(self, hidden_count: int) -> list[Ends]:
        """Return the ends of one genome's links."""
        stated = self._stated
        inputs = list(range(-1, -1 - stated["num_inputs"], -1))
        outputs = list(range(stated["num_outputs"]))
        hidden = list(range(len(outputs), len(outputs) + hidden_count))
        wiring, _, share = stated["initial_connection"].partition(" ")

        pairs = []
        if wiring.startswith("fs_neat"):
            source = inputs[self._rng.integers(len(inputs))]
            targets = outputs + hidden if wiring == "fs_neat_hidden" else outputs
            pairs = [(source, target) for target in targets]
        elif wiring != "unconnected":
            pairs += [(source, target) for source in inputs for target in hidden]
            pairs += [(source, target) for source in hidden for target in outputs]
            if wiring.endswith("_direct") or not hidden:
                pairs += [(source, target) for source in inputs for target in outputs]
            if not stated["feed_forward"] and stated["initial_self_links"]:
                pairs += [(key, key) for key in outputs + hidden]
            if share:
                kept = self._rng.permutation(len(pairs))[: round(len(pairs) * float(share))]
                pairs = [pairs[index] for index in kept.tolist()]
        if not stated["feed_forward"]:
            pairs += _output_pairs(len(outputs), stated["initial_output_links"])
        return list(dict.fromkeys(pairs))


def _output_pairs(count: int, wiring: str) -> list[Ends]:
    """Return the links among the outputs, with which they can oscillate with no input."""
    shifts = {"none": [], "partner": sorted({0, count // 2}), "all": list(range(count))}[wiring]
    return [(key, (key + shift) % count) for shift in shifts for key in range(count)]


def first_generation(
    topologies: list[Topology], settings: np.record, rng: np.random.Generator
) -> Packed:
    """Return a network of each topology, with newly drawn numbers."""
    code, code_starts = pack_code(topologies)
    links = code[code_starts + op.LINK_GENES]
    nodes = code[code_starts + op.NODE_GENES]
    counts = links + op.NODE_NUMBERS * nodes
    values = np.empty(counts.sum())
    _draw_values(values, links, nodes, settings, rng)
    return Packed(code, code_starts, values, counts.cumsum() - counts)


@jit_once(error_model="numpy")
def _draw_values(
    values: np.ndarray,
    link_counts: np.ndarray,
    node_counts: np.ndarray,
    settings: np.record,
    rng: np.random.Generator,
) -> None:
    at = 0
    for genome in range(len(link_counts)):
        # With many inputs, weights of the usual size saturate every node. The right size depends
        # on the data, so each genome tries its own, from 1 / inputs to 1.
        scale = 1.0
        if settings.scale_to_inputs:
            scale = settings.num_inputs ** -rng.random()
        for _ in range(link_counts[genome]):
            values[at] = within_limits(scale * initial_value(settings.weight, rng), settings.weight)
            at += 1
        for _ in range(node_counts[genome]):
            values[at + op.NODE_BIAS] = initial_value(settings.bias, rng)
            values[at + op.NODE_RESPONSE] = initial_value(settings.response, rng)
            values[at + op.NODE_TIME_CONSTANT] = initial_value(settings.time_constant, rng)
            at += op.NODE_NUMBERS
