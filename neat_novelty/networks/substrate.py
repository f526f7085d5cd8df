"""A substrate: sheets of neurons that have positions, and the networks that live on it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.files import Data
from neat_novelty.base.rules import FLAG, Rule
from neat_novelty.errors import InputError
from neat_novelty.networks.chromosome import network_to_data
from neat_novelty.networks.cppn import ARRAY_ACTIVATIONS, WeightMaps, query
from neat_novelty.networks.network import Network
from neat_novelty.networks.opcodes import ACTIVATIONS
from neat_novelty.networks.topology import UNNAMED, Link, Names, Node, Topology

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CONNECTIONS = 100_000
_SIDE = Rule(int, 1, 10_000)
_SCALE = Rule(float, 1e-6, 1e6)


class Substrate:
    """A substrate gives neurons positions, from which HyperNEAT's CPPN computes their weights.

    It has sheets of neurons, each fully connected to the next, with up to 100,000 connections.

    Args:
        *sheets: A list of positions for each sheet, from the inputs to the outputs. A position is a
            number, (x, y) or (x, y, z), and works best from -1 to 1.
        activation: One of neat-python's functions. Its tanh is tanh(2.5 z).
        response: This multiplies each neuron's sum. Lower it if outputs stick at their limits.
        max_weight: No weight or bias is larger than this.
        biases: If true, neurons have biases.
        threshold: A CPPN's output that is closer to 0 than this gives a weight of 0.
        differences: If true, the CPPN is also told each link's length along each axis.
    """

    def __init__(
        self,
        *sheets: ArrayLike,
        activation: str = "tanh",
        response: float = 1.0,
        max_weight: float = 3.0,
        biases: bool = False,
        threshold: float = 0.0,
        differences: bool = False,
    ) -> None:
        if len(sheets) < 2:
            raise InputError(
                "Substrate needs an input sheet and an output sheet, each its own argument: "
                "Substrate(Substrate.grid(5, 5), Substrate.grid(2))"
            )
        self.sheets = tuple(_positions(sheet, place) for place, sheet in enumerate(sheets, 1))
        widths = [sheet.shape[1] for sheet in self.sheets]
        if len(set(widths)) > 1:
            raise InputError(
                f"Substrate's sheets have positions of {', '.join(map(str, widths))} numbers. "
                "Give every position the same number of coordinates."
            )
        self.shapes = [(len(a), len(b)) for a, b in pairwise(self.sheets)]
        self.connections = sum(a * b for a, b in self.shapes)
        if self.connections > MOST_CONNECTIONS:
            raise InputError(
                f"Substrate has {self.connections:,} connections, above the limit of "
                f"{MOST_CONNECTIONS:,}. Use smaller sheets."
            )
        self.activation = Rule(str, choices=ACTIVATIONS).parse("Substrate's activation", activation)
        self.response = _SCALE.parse("Substrate's response", response)
        self.max_weight = _SCALE.parse("Substrate's max_weight", max_weight)
        self.biases = FLAG.parse("Substrate's biases", biases)
        self.threshold = Rule(float, 0, 0.99).parse("Substrate's threshold", threshold)
        self.differences = FLAG.parse("Substrate's differences", differences)
        self.inputs, self.outputs = len(self.sheets[0]), len(self.sheets[-1])
        self.cppn_names = self._cppn_names(widths[0])
        self.cppn_inputs, self.cppn_outputs = map(len, self.cppn_names)

    def _cppn_names(self, coordinates: int) -> Names:
        parts = ("source", "target", "difference in")[: 2 + self.differences]
        inputs = [f"{part} {axis}" for part in parts for axis in "xyz"[:coordinates]]
        hidden = len(self.sheets) - 2
        layers = ["hidden"] if hidden == 1 else [f"hidden {n + 1}" for n in range(hidden)]
        outputs = [f"weight to {layer}" for layer in (*layers, "outputs")] if hidden else ["weight"]
        outputs += [f"bias of {layer}" for layer in ("outputs", *layers) if self.biases]
        return Names((*inputs, "always 1"), tuple(outputs))

    def __reduce__(self) -> tuple[object, tuple]:
        """Send workers the description, without all that is cached from it."""
        return Substrate.from_data, (self.to_data(),)

    def __eq__(self, other: object) -> bool:
        return other is self or (isinstance(other, Substrate) and other.to_data() == self.to_data())

    @staticmethod
    def grid(columns: int, rows: int = 1) -> np.ndarray:
        """Returns a sheet of evenly spaced (x, y) positions, in the order of `array.ravel()`."""
        sides = _SIDE.parse("grid's columns", columns), _SIDE.parse("grid's rows", rows)
        if sides[0] * sides[1] > _SIDE.high:
            raise InputError(f"a grid of {columns} x {rows} is above the limit of 10,000 neurons")
        xs, ys = (np.linspace(-1, 1, side) if side > 1 else np.zeros(1) for side in sides)
        return np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)

    @cached_property
    def topology(self) -> Topology:
        """Links run sheet by sheet, then source by source. Nodes are the outputs, then the rest."""
        keys = [list(range(-1, -1 - self.inputs, -1))]
        count = self.outputs
        for sheet in self.sheets[1:-1]:
            keys.append(list(range(count, count + len(sheet))))
            count += len(sheet)
        keys.append(list(range(self.outputs)))
        ends = [(a, b) for sources, targets in pairwise(keys) for a in sources for b in targets]
        links = tuple(Link(a, b, True, number) for number, (a, b) in enumerate(ends))
        nodes = tuple(Node(key, self.activation) for key in range(count))
        return Topology("feed-forward", self.inputs, self.outputs, nodes, links)

    @cached_property
    def _questions(self) -> tuple[np.ndarray, np.ndarray]:
        """The CPPN's inputs for each weight and then each bias, and where its answer will lie.

        The CPPN has an output for each pair of sheets, and one for each sheet's biases.
        """
        blocks = [self._points(a, b) for a, b in pairwise(self.sheets)]
        if self.biases:  # a bias is a link from the origin, in the order of the nodes
            order = self.sheets[-1], *self.sheets[1:-1]
            blocks += [self._points(np.zeros_like(sheet[:1]), sheet) for sheet in order]
        points, counts = np.hstack(blocks), [block.shape[1] for block in blocks]
        outputs = np.repeat(np.arange(len(blocks)), counts)
        return points, outputs * len(outputs) + np.arange(len(outputs))

    def _points(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """A column of the CPPN's inputs for each link, source by source."""
        a, b = np.repeat(sources.T, len(targets), axis=1), np.tile(targets.T, len(sources))
        return np.vstack([a, b, *([b - a] if self.differences else []), np.ones(a.shape[1])])

    def _scaled(self, answers: np.ndarray) -> np.ndarray:
        """A CPPN's outputs as weights: held within ±1, thresholded, and stretched to fit."""
        answers = np.where(np.isnan(answers), 0, answers).clip(-1, 1)
        if self.threshold:
            answers -= answers.clip(-self.threshold, self.threshold)
        return self.max_weight / (1 - self.threshold) * answers

    def weights_between(
        self, cppn: Network, sources: np.ndarray, targets: np.ndarray
    ) -> np.ndarray:
        """The first matrix that `cppn` would paint, were these the first two sheets."""
        answers = query(cppn, self._points(sources, targets))[0]
        return self._scaled(answers).reshape(len(sources), len(targets))

    def paint(self, cppn: Network) -> SubstrateNetwork:
        """Returns the network whose weights this CPPN computes."""
        shape = getattr(cppn, "topology", None)
        needed = "feed-forward", self.cppn_inputs, self.cppn_outputs
        if shape is None or (shape.kind, shape.inputs, shape.outputs) != needed:
            raise InputError(
                f"this substrate is painted by a feed-forward CPPN with {self.cppn_inputs} inputs "
                f"and {self.cppn_outputs} outputs: give the `cppn` of a hyperneat champion whose "
                "substrate had as many sheets and coordinates"
            )
        points, answers = self._questions
        painted = self._scaled(query(cppn, points).take(answers))
        return self.network(painted[: self.connections], painted[self.connections :], cppn)

    def network(
        self, weights: np.ndarray, biases: np.ndarray, cppn: Network | None = None
    ) -> SubstrateNetwork:
        """The network of these `weights` and `biases`, in `topology`'s order, and their `cppn`."""
        nodes = np.tile([0.0, self.response, 1.0], (len(self.topology.nodes), 1))
        if self.biases:
            nodes[:, 0] = biases
        return SubstrateNetwork(self, np.concatenate([weights, nodes.ravel()]), cppn)

    def to_data(self) -> Data:
        names = "activation", "response", "max_weight", "biases"
        stated = [name for name in ("threshold", "differences") if getattr(self, name)]
        sheets = [sheet.tolist() for sheet in self.sheets]
        return {"sheets": sheets, **{name: getattr(self, name) for name in (*names, *stated)}}

    @classmethod
    def from_data(cls, data: Data) -> Substrate:
        return cls(*data["sheets"], **{name: data[name] for name in data if name != "sheets"})


def _positions(sheet: ArrayLike, place: int) -> np.ndarray:
    try:
        positions = np.array(sheet, dtype=float)
    except (TypeError, ValueError):
        positions = np.empty(0)
    if positions.ndim == 1:
        positions = positions[:, None]
    fits = positions.ndim == 2 and len(positions) > 0 and 1 <= positions.shape[1] <= 3
    if not (fits and np.isfinite(positions).all()):
        raise InputError(
            f"Substrate's sheet {place} must be a list of positions, each of one to three finite "
            "numbers, such as [(-1, 0), (1, 0)] or Substrate.grid(5, 4)"
        )
    return positions


class SubstrateNetwork(Network):
    """This is a network that also has its `substrate` and its `cppn`.

    `SubstrateNetwork.load(path)` reads all three. Under `ft-neat` the `cppn` is None.
    """

    __slots__ = ("cppn", "substrate")

    def __init__(
        self, substrate: Substrate, values: np.ndarray, cppn: Network | None, names: Names = UNNAMED
    ) -> None:
        super().__init__(substrate.topology, values, names)
        self.substrate = substrate
        self.cppn = cppn and Network(cppn.topology, cppn.values, substrate.cppn_names)

    def __reduce__(self) -> tuple[type, tuple]:
        return type(self), (self.substrate, self.values, self.cppn, self.names)

    def copy(self) -> SubstrateNetwork:
        return SubstrateNetwork(self.substrate, self.values.copy(), self.cppn, self.names)

    @property
    def matrices(self) -> list[np.ndarray]:
        """The weights from each sheet to the next, with a row for each source neuron."""
        shapes = self.substrate.shapes
        parts = np.split(self.weights, np.cumsum([a * b for a, b in shapes]))
        return [part.reshape(shape) for part, shape in zip(parts, shapes)]

    def weight_maps(self) -> WeightMaps:
        return WeightMaps(self.substrate.sheets, self.matrices, self.substrate.max_weight)

    def activate(self, inputs: Sequence[float] | np.ndarray) -> list[float]:
        """A matrix product a sheet, in place of neat-python's loop over links.

        That adds terms in another order, so the last digits may differ from a plain `Network`'s.
        """
        signal = np.asarray(inputs, dtype=float)
        if signal.shape != (self.substrate.inputs,):
            raise RuntimeError(
                f"Expected a flat list of {self.substrate.inputs} inputs, got shape {signal.shape}"
            )
        return self._forward(signal).tolist()

    def activate_many(self, rows: Iterable[Sequence[float]] | np.ndarray) -> np.ndarray:
        """The same matrix products, for all the rows at once."""
        table = np.asarray(rows if isinstance(rows, np.ndarray) else list(rows), dtype=float)
        if len(table) and table.shape[1:] != (self.substrate.inputs,):
            raise RuntimeError(
                f"Expected rows of {self.substrate.inputs} inputs, got shape {table.shape}"
            )
        return self._forward(table.reshape(-1, self.substrate.inputs))

    def _forward(self, signal: np.ndarray) -> np.ndarray:
        substrate = self.substrate
        if self._runner is None:
            ends = np.cumsum([len(sheet) for sheet in substrate.sheets[1:]])
            biases = np.roll(self.node_values[:, 0], -substrate.outputs)  # the outputs go last
            self._runner = list(zip(self.matrices, np.split(biases, ends)))
        function = ARRAY_ACTIVATIONS[substrate.activation]
        for weights, biases in self._runner:
            signal = function(biases + substrate.response * (signal @ weights))
        return signal

    def to_data(self) -> Data:
        """A chromosome like any other, with the positions and the CPPN added."""
        cppn = None if self.cppn is None else self.cppn.to_data()
        return network_to_data(self) | {"substrate": self.substrate.to_data(), "cppn": cppn}

    @classmethod
    def from_data(cls, data: Data) -> SubstrateNetwork:
        """Raises ValueError or KeyError for data that is not a sound network on a substrate."""
        plain = Network.from_data(data)
        try:
            substrate = Substrate.from_data(data["substrate"])
        except InputError as error:
            raise ValueError(str(error)) from None
        found, needed = plain.topology, substrate.topology
        fits = (found.kind, found.nodes, found.links) == (needed.kind, needed.nodes, needed.links)
        if not (fits and (plain.node_values[:, 1] == substrate.response).all()):
            raise ValueError("its nodes and connections are not those of its substrate")
        cppn = None if data["cppn"] is None else Network.from_data(data["cppn"])
        return cls(substrate, plain.values, cppn, plain.names)

    def describe(self) -> str:
        sheets = ", ".join(str(len(sheet)) for sheet in self.substrate.sheets)
        text = f"A substrate with sheets of {sheets} neurons: {self.describe_size()}"
        if self.cppn is None:
            return f"{text}, evolved directly"
        return f"{text}, painted by this CPPN.\n\n{self.cppn.describe()}"

    def _draw(self, axes: Axes) -> None:
        from neat_novelty.networks.substrate_drawing import draw_substrate

        draw_substrate(axes, self.weight_maps())
