"""A substrate: sheets of neurons that have positions, and the networks that live on it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise, product
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.files import Data
from neat_novelty.base.rules import FLAG, Rule
from neat_novelty.errors import InputError
from neat_novelty.networks.activations import ARRAY_ACTIVATIONS
from neat_novelty.networks.cppn import WeightMaps, query
from neat_novelty.networks.listing import name_hidden_sheets
from neat_novelty.networks.network import Network
from neat_novelty.networks.opcodes import ACTIVATIONS, NODE_BIAS, NODE_RESPONSE
from neat_novelty.networks.topology import UNNAMED, Link, Names, Node, Topology

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CONNECTIONS = 100_000
_GRID_SIDE = Rule(int, 1, 10_000)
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
        self.sheets = tuple(_parse_sheet(sheet, number) for number, sheet in enumerate(sheets, 1))
        dimensions = [sheet.shape[1] for sheet in self.sheets]
        if len(set(dimensions)) > 1:
            raise InputError(
                f"Substrate's sheets have positions of {', '.join(map(str, dimensions))} numbers. "
                "Give every position the same number of coordinates."
            )
        # Sheets of 9, 4 and 2 neurons have weight matrices of the shapes (9, 4) and (4, 2).
        self.matrix_shapes = list(pairwise(map(len, self.sheets)))
        self.connections = sum(sources * targets for sources, targets in self.matrix_shapes)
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
        self.inputs = len(self.sheets[0])
        self.outputs = len(self.sheets[-1])
        self.cppn_names = self._name_cppn_nodes(dimensions[0])
        self.cppn_inputs = len(self.cppn_names.inputs)
        self.cppn_outputs = len(self.cppn_names.outputs)

    def _name_cppn_nodes(self, dimensions: int) -> Names:
        """Return what each of the CPPN's inputs and outputs means."""
        axes = "xyz"[:dimensions]
        inputs = [f"source {axis}" for axis in axes]
        inputs += [f"target {axis}" for axis in axes]
        if self.differences:
            inputs += [f"difference in {axis}" for axis in axes]
        hidden = name_hidden_sheets(len(self.sheets))
        outputs = ["weight"]
        if hidden:
            outputs = [f"weight to {sheet}" for sheet in (*hidden, "outputs")]
        if self.biases:
            outputs += [f"bias of {sheet}" for sheet in ("outputs", *hidden)]
        return Names((*inputs, "always 1"), tuple(outputs))

    def __reduce__(self) -> tuple[object, tuple]:
        """Pickle only the constructor's arguments, and nothing that is cached from them."""
        return Substrate.from_data, (self.to_data(),)

    def __eq__(self, other: object) -> bool:
        return other is self or (isinstance(other, Substrate) and other.to_data() == self.to_data())

    @staticmethod
    def grid(columns: int, rows: int = 1) -> np.ndarray:
        """Returns a sheet of evenly spaced (x, y) positions, in the order of `array.ravel()`."""
        width = _GRID_SIDE.parse("grid's columns", columns)
        height = _GRID_SIDE.parse("grid's rows", rows)
        if width * height > _GRID_SIDE.high:
            raise InputError(f"a grid of {columns} x {rows} is above the limit of 10,000 neurons")
        # Both x and y have the shape (rows, columns), and hold one coordinate of every neuron.
        x, y = np.meshgrid(_space_evenly(width), _space_evenly(height))
        return np.column_stack([x.ravel(), y.ravel()])

    @cached_property
    def topology(self) -> Topology:
        """Return the wiring. Links run sheet by sheet, and within a sheet source by source."""
        keys_by_sheet = [range(-1, -1 - self.inputs, -1)]  # the inputs are -1, -2, ...
        node_count = self.outputs  # the outputs are 0, 1, ..., and hidden nodes follow them
        for sheet in self.sheets[1:-1]:
            keys_by_sheet.append(range(node_count, node_count + len(sheet)))
            node_count += len(sheet)
        keys_by_sheet.append(range(self.outputs))
        links: list[Link] = []
        for sources, targets in pairwise(keys_by_sheet):
            for source, target in product(sources, targets):
                links.append(Link(source, target, innovation=len(links)))
        nodes = tuple(Node(key, self.activation) for key in range(node_count))
        return Topology("feed-forward", self.inputs, self.outputs, nodes, tuple(links))

    @cached_property
    def _queries(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the points at which to query the CPPN, and the index of each point's answer.

        There is a point for each weight and then for each bias. The CPPN returns a table of shape
        (outputs, points), but only one of its outputs applies to each point. The indices pick those
        answers out of the flattened table.
        """
        # Block i holds the points that the CPPN's output i applies to.
        blocks = [self._make_points(sources, targets) for sources, targets in pairwise(self.sheets)]
        if self.biases:  # a bias is a link from the origin
            origin = np.zeros_like(self.sheets[0][:1])  # a sheet of one neuron, such as [[0, 0]]
            in_node_order = (self.sheets[-1], *self.sheets[1:-1])  # the outputs come first
            blocks += [self._make_points(origin, sheet) for sheet in in_node_order]
        block_sizes = [block.shape[1] for block in blocks]
        # For example, blocks of 3 and 2 points give the outputs 0 0 0 1 1.
        output_for_point = np.repeat(np.arange(len(blocks)), block_sizes)
        point_count = sum(block_sizes)
        # In the flattened table, the answer [output, point] is at output * point_count + point.
        return np.hstack(blocks), output_for_point * point_count + np.arange(point_count)

    def _make_points(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Return the CPPN's inputs for every link from `sources` to `targets`.

        Each argument has a row of coordinates for each neuron. The result has a column for each
        link, which holds its source's and its target's coordinates, perhaps their differences,
        and a 1.
        """
        # `.T` makes each neuron a column. Then pair every source with every target. For example,
        # the sources a, b and the targets p, q give these columns:
        #     starts: a a b b
        #     ends:   p q p q
        starts = np.repeat(sources.T, len(targets), axis=1)
        ends = np.tile(targets.T, len(sources))
        always_one = np.ones(len(sources) * len(targets))  # the CPPN's last input, 1 for every link
        if self.differences:
            return np.vstack([starts, ends, ends - starts, always_one])
        return np.vstack([starts, ends, always_one])

    def _scale_to_weights(self, answers: np.ndarray) -> np.ndarray:
        """Turn a CPPN's outputs into weights: clip to ±1, apply the threshold, and stretch."""
        answers = np.where(np.isnan(answers), 0, answers).clip(-1, 1)
        if self.threshold:  # a threshold of 0.2 turns 0.5 into 0.3, -0.5 into -0.3, and 0.1 into 0
            answers -= answers.clip(-self.threshold, self.threshold)
        # The largest possible answer is now 1 - threshold. Stretch that to max_weight.
        return self.max_weight / (1 - self.threshold) * answers

    def weights_between(
        self, cppn: Network, sources: np.ndarray, targets: np.ndarray
    ) -> np.ndarray:
        """Return the weight matrix that `cppn` would compute if these were the first two sheets."""
        first_output = query(cppn, self._make_points(sources, targets))[0]
        return self._scale_to_weights(first_output).reshape(len(sources), len(targets))

    def paint(self, cppn: Network) -> SubstrateNetwork:
        """Returns the network whose weights this CPPN computes."""
        topology = getattr(cppn, "topology", None)  # a user may pass something that is no network
        needed = ("feed-forward", self.cppn_inputs, self.cppn_outputs)
        if topology is None or (topology.kind, topology.inputs, topology.outputs) != needed:
            raise InputError(
                f"this substrate is painted by a feed-forward CPPN with {self.cppn_inputs} inputs "
                f"and {self.cppn_outputs} outputs: give the `cppn` of a hyperneat champion whose "
                "substrate had as many sheets and coordinates"
            )
        points, answer_indices = self._queries
        # `take` indexes the table of answers as if it were flat. The weights precede the biases.
        values = self._scale_to_weights(query(cppn, points).take(answer_indices))
        return self.network(
            weights=values[: self.connections], biases=values[self.connections :], cppn=cppn
        )

    def network(
        self, weights: np.ndarray, biases: np.ndarray, cppn: Network | None = None
    ) -> SubstrateNetwork:
        """Build the network that has these weights and biases, given in `topology`'s order."""
        default_row = [0.0, self.response, 1.0]  # bias, response and time constant
        node_values = np.tile(default_row, (len(self.topology.nodes), 1))  # a copy for each node
        if self.biases:
            node_values[:, NODE_BIAS] = biases
        return SubstrateNetwork(self, np.concatenate([weights, node_values.ravel()]), cppn)

    def to_data(self) -> Data:
        """Return the constructor's arguments as JSON data."""
        data = {
            "sheets": [sheet.tolist() for sheet in self.sheets],
            "activation": self.activation,
            "response": self.response,
            "max_weight": self.max_weight,
            "biases": self.biases,
        }
        if self.threshold:
            data["threshold"] = self.threshold
        if self.differences:
            data["differences"] = self.differences
        return data

    @classmethod
    def from_data(cls, data: Data) -> Substrate:
        """Rebuild a substrate from what `to_data` returned."""
        sheets = data["sheets"]
        options = {name: data[name] for name in data if name != "sheets"}
        return cls(*sheets, **options)


def _space_evenly(count: int) -> np.ndarray:
    """Return `count` evenly spaced coordinates from -1 to 1, or just 0 if `count` is 1."""
    return np.linspace(-1, 1, count) if count > 1 else np.zeros(1)


def _parse_sheet(sheet: ArrayLike, number: int) -> np.ndarray:
    """Return a sheet as an array of shape (neurons, dimensions), or raise InputError."""
    try:
        positions = np.array(sheet, dtype=float)
    except (TypeError, ValueError):
        positions = np.empty(0)  # an empty sheet is refused below
    if positions.ndim == 1:  # each position is a single number, so turn [a, b] into [[a], [b]]
        positions = positions[:, np.newaxis]
    has_right_shape = positions.ndim == 2 and len(positions) > 0 and 1 <= positions.shape[1] <= 3
    if not has_right_shape or not np.isfinite(positions).all():
        raise InputError(
            f"Substrate's sheet {number} must be a list of positions, each of one to three finite "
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
        self.cppn = Network(cppn.topology, cppn.values, substrate.cppn_names) if cppn else None

    def __reduce__(self) -> tuple[type, tuple]:
        """Tell pickle to rebuild the network by calling its class with these arguments."""
        return type(self), (self.substrate, self.values, self.cppn, self.names)

    def copy(self) -> SubstrateNetwork:
        return SubstrateNetwork(self.substrate, self.values.copy(), self.cppn, self.names)

    @property
    def matrices(self) -> list[np.ndarray]:
        """The weights from each sheet to the next, with a row for each source neuron."""
        shapes = self.substrate.matrix_shapes
        ends = np.cumsum([sources * targets for sources, targets in shapes])
        parts = np.split(self.weights, ends)  # the last part is empty, and zip leaves it out
        return [part.reshape(shape) for part, shape in zip(parts, shapes)]

    def weight_maps(self) -> WeightMaps:
        """Return what substrate_drawing.py needs in order to draw this network's weights."""
        return WeightMaps(self.substrate.sheets, self.matrices, self.substrate.max_weight)

    def activate(self, inputs: Sequence[float] | np.ndarray) -> list[float]:
        """Return the outputs, computed with one matrix product for each sheet.

        A plain `Network` adds the same terms in another order, so its last digits may differ.
        """
        signal = np.asarray(inputs, dtype=float)
        if signal.shape != (self.substrate.inputs,):
            raise RuntimeError(
                f"Expected a flat list of {self.substrate.inputs} inputs, got shape {signal.shape}"
            )
        return self._forward(signal).tolist()

    def activate_many(self, rows: Iterable[Sequence[float]] | np.ndarray) -> np.ndarray:
        """Return a row of outputs for each row of inputs, computed all at once."""
        if not isinstance(rows, np.ndarray):
            rows = list(rows)
        table = np.asarray(rows, dtype=float)
        if len(table) and table.shape[1:] != (self.substrate.inputs,):
            raise RuntimeError(
                f"Expected rows of {self.substrate.inputs} inputs, got shape {table.shape}"
            )
        return self._forward(table.reshape(-1, self.substrate.inputs))

    def _forward(self, signal: np.ndarray) -> np.ndarray:
        """Pass a row of inputs, or a table of rows, through each sheet in turn."""
        substrate = self.substrate
        # The first call stores in _executor a (weights, biases) for each sheet after the inputs.
        if self._executor is None:
            # The outputs are the first nodes but the last sheet, so roll their biases to the end.
            all_biases = np.roll(self.node_values[:, NODE_BIAS], -substrate.outputs)
            sheet_ends = np.cumsum([len(sheet) for sheet in substrate.sheets[1:]])
            self._executor = list(zip(self.matrices, np.split(all_biases, sheet_ends)))
        activation = ARRAY_ACTIVATIONS[substrate.activation]
        for weights, biases in self._executor:
            signal = activation(biases + substrate.response * (signal @ weights))
        return signal

    def to_data(self) -> Data:
        """Return an ordinary chromosome's data, with the substrate and the CPPN added."""
        cppn = None if self.cppn is None else self.cppn.to_data()
        return super().to_data() | {"substrate": self.substrate.to_data(), "cppn": cppn}

    @classmethod
    def from_data(cls, data: Data) -> SubstrateNetwork:
        """Rebuild a network from `to_data`'s dict. Invalid data raises ValueError or KeyError."""
        network = Network.from_data(data)
        try:
            substrate = Substrate.from_data(data["substrate"])
        except InputError as error:
            raise ValueError(str(error)) from None
        actual = network.topology
        needed = substrate.topology
        same_genes = actual.nodes == needed.nodes and actual.links == needed.links
        same_responses = all(network.node_values[:, NODE_RESPONSE] == substrate.response)
        if not (actual.kind == needed.kind and same_genes and same_responses):
            raise ValueError("its nodes and connections are not those of its substrate")
        cppn = None if data["cppn"] is None else Network.from_data(data["cppn"])
        return cls(substrate, network.values, cppn, network.names)

    def describe(self) -> str:
        sheets = ", ".join(str(len(sheet)) for sheet in self.substrate.sheets)
        text = f"A substrate with sheets of {sheets} neurons: {self.describe_size()}"
        if self.cppn is None:
            return f"{text}, evolved directly"
        return f"{text}, painted by this CPPN.\n\n{self.cppn.describe()}"

    def _draw(self, axes: Axes) -> None:
        from neat_novelty.networks.substrate_drawing import draw_substrate

        draw_substrate(axes, self.weight_maps())
