"""A network: a topology and its numbers. It computes exactly what neat-python's networks do."""

from __future__ import annotations

import reprlib
import sys
from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.networks import chromosome
from neat_novelty.networks.genes import from_genes
from neat_novelty.networks.interpreted import Interpreted
from neat_novelty.networks.topology import UNNAMED, Blueprint, Names, Topology

if TYPE_CHECKING:
    import neat
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


_Loaded = TypeVar("_Loaded", bound="Network")
_ARRAY = np.ndarray


class _Demand:
    """Whether this process calls networks often enough to be worth loading numba for.

    The lab calls each of its networks four times, and must start at once. So a process starts with
    neat-python's executor, and changes to the compiled one, which gives the same numbers to the
    last bit, after `patience` calls beyond each network's first `few`.
    """

    few, patience = 4, 200
    is_met = False  # true once a network has been compiled, so that the rest need not ask

    def is_high(self, earlier_calls: int) -> bool:
        self.patience -= earlier_calls >= self.few
        return self.patience < 0 or bool(sys.modules.get("numba"))


_DEMAND = _Demand()


def expect_many_networks() -> None:
    """From now on every call counts, since a search builds its networks faster when compiled."""
    _DEMAND.few = 0


@cache
def _compiler() -> ModuleType | None:
    try:
        import neat_novelty.networks.direct as direct
    except ImportError:  # the lab does without numba
        return None
    return direct if direct.ENABLED else None


def can_compile() -> bool:
    """Return whether numba is installed and switched on. Asking loads it."""
    return _compiler() is not None


def _as_table(rows: Iterable) -> list | np.ndarray:
    return np.asarray(rows) if hasattr(rows, "__array__") else list(rows)


class Network(Blueprint):
    """A network is what your function is usually given.

    It computes what neat-python's network would, except that a node's output is held within
    ±10⁶⁰ and is never NaN.

    Args:
        topology, values, names: Its wiring, its weights and biases, and names for its inputs and
            outputs.
    """

    __slots__ = ("_compiled", "_runner")

    def __init__(self, topology: Topology, values: np.ndarray, names: Names = UNNAMED) -> None:
        self.topology = topology
        self.values = values  # each link's weight, then each node's bias, response, time constant
        self.names = names
        self._compiled: partial[list[float]] | None = None
        self._runner: Any = None  # any other executor

    def __reduce__(self) -> tuple[type, tuple]:
        return type(self), (self.topology, self.values, self.names)

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        """A vectorized function nearly always starts by asking this, so say what is missing."""
        raise TypeError(
            "one network has no len(). For a batch, give Task vectorized=True, or write "
            "NetworkBatch([network])"
        )

    def copy(self) -> Network:
        """One with numbers of its own, and nothing remembered."""
        return Network(self.topology, self.values.copy(), self.names)

    def activate(self, inputs: Sequence[float] | np.ndarray) -> list[float]:
        """Returns a list of outputs, by default from 0 to 1. Inputs work best from -1 to 1."""
        numbers = inputs.tolist() if type(inputs) is _ARRAY else inputs
        compiled = self._compiled or (_DEMAND.is_met and self._compile())
        return (compiled and compiled(numbers)) or self._start_or_interpret(numbers)

    def activate_many(self, rows: Iterable[Sequence[float]] | np.ndarray) -> np.ndarray:
        """Runs `activate` on each row of a list or an array, much faster, and returns an array."""
        table = rows if type(rows) is list or type(rows) is _ARRAY else _as_table(rows)
        if len(table) and type(table) is list and type(table[0]) is _ARRAY:
            with suppress(ValueError):  # rows of unequal length are refused below
                table = np.array(table)
        outputs, done = np.empty((len(table), self.topology.outputs)), 0
        if (compiled := self._compiled or self._compile()) and (direct := _compiler()):
            done = direct.fill(compiled, table, outputs)
        for row in range(done, len(table)):
            outputs[row] = self.activate(table[row])
        return outputs

    def reset(self) -> None:
        """Clears a recurrent network's memory."""
        self._runner = None
        if self._compiled:
            self._compiled.args[-1].fill(0)  # its state

    def _compile(self) -> partial[list[float]] | None:
        """Change to the compiled executor, if it is there and can run this network."""
        shape, runner = self.topology, self._runner
        if "ctrnn" not in shape.kind and not shape.own_functions and (direct := _compiler()):
            remembered = runner.remembered() if type(runner) is Interpreted else ()
            self._compiled = direct.start(self, remembered)
            _DEMAND.is_met = True
        return self._compiled

    def _start_or_interpret(self, inputs: Sequence[float] | np.ndarray) -> list[float]:
        """A first call, a call with faulty inputs, or any call of an executor in Python."""
        runner = self._runner
        if not self._compiled and _DEMAND.is_high(runner.calls if runner else 0):
            compiled = self._compile()
            if outputs := compiled and compiled(inputs):
                return outputs
        if runner is None:
            runner = self._runner = self._build()
        try:
            len(inputs)  # an iterator has none, and the compiled executor would refuse it
            numbers = array("d", inputs)
        except TypeError:
            raise TypeError(
                f"activate takes a flat list of {self.topology.inputs} numbers, "
                f"not {reprlib.repr(inputs)}"
            ) from None
        runner.calls += 1
        return runner.activate(numbers)

    def _build(self) -> object:
        if "ctrnn" in self.topology.kind:
            from neat_novelty.networks.ctrnn import Ctrnn

            return Ctrnn(self)
        return Interpreted(self)

    @classmethod
    def from_genome(
        cls: type[_Loaded],
        genome: neat.DefaultGenome,
        config: neat.Config,
        ctrnn: bool | None = None,
    ) -> _Loaded:
        """Makes the network of a neat-python genome, given the `neat.Config` that it evolved under.

        It is a CTRNN if that sets time constants, unless `ctrnn` says otherwise. With functions of
        your own, a network cannot be saved, nor be a CTRNN.
        """
        return cls(*from_genes(genome, config, ctrnn))

    def save(self, path: str | Path) -> None:
        """Writes the network to a JSON file, which we call a chromosome file."""
        from neat_novelty.networks.loading import save_checked

        save_checked(self.to_data(), path)

    @classmethod
    def load(cls: type[_Loaded], path: str | Path) -> _Loaded:
        """Reads a chromosome file."""
        from neat_novelty.networks.loading import load_network

        return load_network(path, cls.from_data)

    def to_data(self) -> Data:
        """The JSON that a chromosome file holds."""
        return chromosome.network_to_data(self)

    @classmethod
    def from_data(cls: type[_Loaded], data: Data) -> _Loaded:
        """The network of `data`, as `to_data` gave it. Raises ValueError if that is not sound."""
        from neat_novelty.networks.loading import network_from_data

        return cls(*network_from_data(data))

    def to_python(self) -> str:
        """Returns the source of a module with the same `activate`, which needs only Python.

        Use it in a game or on a robot. A recurrent network's module also has `reset()`, and
        `MEANINGS` has any names of inputs and outputs. Scale the inputs as your task did.
        """
        from neat_novelty.networks.export import network_to_python

        return network_to_python(self)

    def describe(self) -> str:
        """Every node and connection, a line each."""
        from neat_novelty.networks.listing import describe_network

        return describe_network(self)

    def draw(self, axes: Axes | None = None) -> Figure | None:
        """Draws the network on these matplotlib axes, or else shows it as `Result.plot` would."""
        from neat_novelty.networks.drawing import show_network

        if axes is None:
            return show_network(self, self._draw)
        self._draw(axes)
        return None

    def _draw(self, axes: Axes) -> None:
        from neat_novelty.networks.drawing import draw_network

        draw_network(axes, self)

    def _repr_html_(self) -> str:
        from neat_novelty.networks.drawing import network_html

        return network_html(self, self._draw)
