"""A network: a topology and its numbers. It computes exactly what neat-python's networks do."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from neat_novelty.errors import require_neat
from neat_novelty.networks.topology import Link, Node, Topology


@cache
def _neat_functions() -> tuple[Any, Any]:
    require_neat()
    from neat.activations import ActivationFunctionSet
    from neat.aggregations import AggregationFunctionSet

    return ActivationFunctionSet().functions, AggregationFunctionSet().functions


class Network:
    """What a task is handed: `network.activate(inputs)` returns the outputs."""

    __slots__ = ("_runner", "topology", "values")

    def __init__(self, topology: Topology, values: np.ndarray) -> None:
        self.topology = topology
        self.values = values
        self._runner: Any = None

    def __reduce__(self) -> tuple[type, tuple]:
        return type(self), (self.topology, self.values)

    def activate(self, inputs: Sequence[float]) -> list[float]:
        if self._runner is None:
            self._runner = self._build()
        return self._runner.activate(inputs)

    def reset(self) -> None:
        """Forget what a recurrent network remembers."""
        self._runner = None

    @property
    def size(self) -> dict[str, int]:
        return self.topology.size

    @property
    def weights(self) -> np.ndarray:
        """One for each of `topology.links`."""
        return self.values[: len(self.topology.links)]

    @property
    def node_values(self) -> np.ndarray:
        """A row of bias, response and time constant for each of `topology.nodes`."""
        return self.values[len(self.topology.links) :].reshape(-1, 3)

    def _build(self) -> Any:
        shape = self.topology
        if shape.kind == "ctrnn":
            from neat_novelty.networks.ctrnn import Ctrnn

            return Ctrnn(self)
        activations, aggregations = _neat_functions()
        from neat.nn import FeedForwardNetwork, RecurrentNetwork

        recurrent = shape.kind == "recurrent"
        weights, rows = self.weights.tolist(), self.node_values.tolist()
        evals = []
        for index, feeding in shape.steps:
            if feeding or not recurrent:  # neat-python leaves an unfed recurrent node at 0
                key, activation, aggregation = shape.nodes[index]
                links = [(shape.links[link].source, weights[link]) for link in feeding]
                functions = activations[activation], aggregations[aggregation]
                evals.append((key, *functions, *rows[index][:2], links))
        runner = RecurrentNetwork if recurrent else FeedForwardNetwork
        return runner([-1 - i for i in range(shape.inputs)], list(range(shape.outputs)), evals)

    @classmethod
    def from_genome(cls, genome: Any, config: Any) -> "Network":
        """The network of a stock neat-python genome, given its `neat.Config`."""
        settings = config.genome_config
        nodes = [genome.nodes[key] for key in sorted(genome.nodes)]
        links = genome.connections.values()
        topology = Topology(
            "feed-forward" if settings.feed_forward else "recurrent",
            settings.num_inputs,
            settings.num_outputs,
            tuple(Node(n.key, n.activation, n.aggregation) for n in nodes),
            tuple(Link(c.key[0], c.key[1], c.enabled, c.innovation) for c in links),
        )
        values = [c.weight for c in links]
        values += [value for n in nodes for value in (n.bias, n.response, n.time_constant)]
        return cls(topology, np.array(values, dtype=float))

    def save(self, path: str | Path) -> None:
        """Write a chromosome file, which alone rebuilds the network."""
        from neat_novelty.networks.chromosome import save_chromosome

        save_chromosome(self, path)

    @staticmethod
    def load(path: str | Path) -> "Network":
        from neat_novelty.networks.chromosome import load_chromosome

        return load_chromosome(path)

    def to_data(self) -> dict[str, Any]:
        from neat_novelty.networks.chromosome import network_to_data

        return network_to_data(self)

    def describe(self) -> str:
        from neat_novelty.networks.chromosome import describe_network

        return describe_network(self)

    def draw(self, axes: Any) -> None:
        from neat_novelty.plots.network import draw_network

        draw_network(axes, self)
