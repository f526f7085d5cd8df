"""A network: a topology and its numbers. It computes exactly what neat-python's networks do."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from neat_novelty.base.files import Data, reading
from neat_novelty.errors import require_neat
from neat_novelty.networks.chromosome import (
    network_from_data,
    network_to_data,
    read_chromosome,
    save_chromosome,
)
from neat_novelty.networks.genes import from_genes
from neat_novelty.networks.listing import describe_network
from neat_novelty.networks.topology import UNNAMED, Blueprint, Names, Topology

if TYPE_CHECKING:
    import neat
    from matplotlib.axes import Axes


_Loaded = TypeVar("_Loaded", bound="Network")


@cache
def _neat_functions() -> tuple[dict[str, Callable], dict[str, Callable]]:
    require_neat()
    from neat.activations import ActivationFunctionSet
    from neat.aggregations import AggregationFunctionSet

    return ActivationFunctionSet().functions, AggregationFunctionSet().functions


class Network(Blueprint):
    """What a task is handed: `network.activate(inputs)` returns the outputs.

    Args:
        topology: Its nodes and links.
        values: A weight for each link, then each node's bias, response and time constant.
        names: What its inputs and outputs mean, for listings and pictures.
    """

    __slots__ = ("_runner",)

    def __init__(self, topology: Topology, values: np.ndarray, names: Names = UNNAMED) -> None:
        self.topology = topology
        self.values = values
        self.names = names
        self._runner: Any = None

    def __reduce__(self) -> tuple[type, tuple]:
        return type(self), (self.topology, self.values, self.names)

    def copy(self) -> Network:
        """One with numbers of its own, and nothing remembered."""
        return Network(self.topology, self.values.copy(), self.names)

    def activate(self, inputs: Sequence[float] | np.ndarray) -> list[float]:
        """The outputs. A recurrent network takes one step, and remembers it.

        Args:
            inputs: A number for each input.
        """
        if self._runner is None:
            self._runner = self._build()
        return self._runner.activate(inputs)

    def reset(self) -> None:
        """Forget what a recurrent network remembers."""
        self._runner = None

    def _build(self) -> object:
        shape = self.topology
        if shape.kind == "ctrnn":
            from neat_novelty.networks.ctrnn import Ctrnn

            return Ctrnn(self)
        activations, aggregations = _neat_functions()
        if own := shape.own_functions:
            activations, aggregations = (
                activations | own.activations,
                aggregations | own.aggregations,
            )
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
    def from_genome(cls, genome: neat.DefaultGenome, config: neat.Config) -> Network:
        """The network of a neat-python genome.

        Args:
            genome: As a fitness function is given it.
            config: The `neat.Config` that it evolved under. Functions added to it are used.
        """
        return cls(*from_genes(genome, config))

    def save(self, path: str | Path) -> None:
        """Write a chromosome file, which alone rebuilds the network.

        Args:
            path: The file's name.
        """
        save_chromosome(self.to_data(), path)

    @classmethod
    def load(cls: type[_Loaded], path: str | Path) -> _Loaded:
        """Read a chromosome file. Raises InputError for anything but a sound one.

        Args:
            path: The file's name.
        """
        with reading(path):
            return cls.from_data(read_chromosome(path))

    def to_data(self) -> Data:
        """The JSON that a chromosome file holds."""
        return network_to_data(self)

    @classmethod
    def from_data(cls: type[_Loaded], data: Data) -> _Loaded:
        """The network of `data`, as `to_data` gave it. Raises ValueError if that is not sound."""
        return cls(*network_from_data(data))

    def describe(self) -> str:
        """Every node and connection, a line each."""
        return describe_network(self)

    def draw(self, axes: Axes) -> None:
        """Draw the nodes and connections that can affect an output.

        Args:
            axes: The matplotlib axes to draw on.
        """
        from neat_novelty.networks.drawing import draw_network

        draw_network(axes, self)
