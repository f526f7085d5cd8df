"""The `Network` that users call, and its choice of an executor, which is the code that runs it."""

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

from neat_novelty.base.files import Data, write_json
from neat_novelty.base.stored import report_damage
from neat_novelty.errors import InputError
from neat_novelty.networks.config_object import convert_genome
from neat_novelty.networks.interpreted import Interpreted
from neat_novelty.networks.topology import CHROMOSOME_VERSION, UNNAMED, Blueprint, Names, Topology

if TYPE_CHECKING:
    import neat
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


_SomeNetwork = TypeVar("_SomeNetwork", bound="Network")
_CompiledActivate = partial[list[float]]  # what direct.make_activate returns: inputs to outputs
_NDARRAY = np.ndarray  # saves looking it up in every call of `activate`


class _CompilePolicy:
    """This decides whether the process calls networks often enough to be worth loading numba for.

    Loading numba is slow, and the XOR lab calls each of its networks only four times. So a process
    starts with neat-python's executor, and changes to the compiled executor after many calls. Both
    give the same numbers to the last bit.
    """

    free_calls = 4  # this many calls of each network are not counted
    calls_left = 200  # after this many counted calls, numba is loaded
    has_compiled = False  # after one network is compiled, all others compile at their next call

    def should_compile(self, earlier_calls: int) -> bool:
        """Count one call, and say whether to compile a network that has had `earlier_calls`."""
        if earlier_calls >= self.free_calls:
            self.calls_left -= 1
        numba_is_loaded = sys.modules.get("numba") is not None  # then compiling costs little more
        return self.calls_left < 0 or numba_is_loaded


_POLICY = _CompilePolicy()


def expect_many_networks() -> None:
    """Count even a network's first calls from now on, so that a search compiles sooner."""
    _POLICY.free_calls = 0


@cache
def _import_direct() -> ModuleType | None:
    """Return the compiled executor's module, or None if numba is missing or switched off."""
    try:
        import neat_novelty.networks.direct as direct
    except ImportError:  # numba is optional
        return None
    return direct if direct.ENABLED else None


def can_compile() -> bool:
    """Return whether numba is installed and switched on. This imports numba, which is slow."""
    return _import_direct() is not None


class Network(Blueprint):
    """A network is what your function is usually given.

    It computes what neat-python's network would, except that a node's output is held within
    ±10⁶⁰ and is never NaN.

    Args:
        topology, values, names: Its wiring, its weights and biases, and names for its inputs and
            outputs.
    """

    __slots__ = ("_compiled", "_executor")

    def __init__(self, topology: Topology, values: np.ndarray, names: Names = UNNAMED) -> None:
        self.topology = topology
        self.values = values  # each link's weight, then each node's bias, response, time constant
        self.names = names
        self._compiled: _CompiledActivate | None = None
        self._executor: Any = None  # an Interpreted or a Ctrnn, made when first needed

    def __reduce__(self) -> tuple[type, tuple]:
        """Tell pickle to rebuild the network by calling its class with these arguments."""
        return type(self), (self.topology, self.values, self.names)

    def __bool__(self) -> bool:
        return True  # without this method, `if network:` would call __len__ and raise an error

    def __len__(self) -> int:
        """Raise a helpful error. Code that mistakes a network for a batch usually calls len."""
        raise TypeError(
            "one network has no len(). For a batch, give Task vectorized=True, or write "
            "NetworkBatch([network])"
        )

    def copy(self) -> Network:
        """Return a copy that has its own numbers and an empty memory."""
        return Network(self.topology, self.values.copy(), self.names)

    def activate(self, inputs: Sequence[float] | np.ndarray) -> list[float]:
        """Returns a list of outputs, by default from 0 to 1. Inputs work best from -1 to 1."""
        numbers = inputs.tolist() if type(inputs) is _NDARRAY else inputs
        compiled = self._compiled
        if compiled is None and _POLICY.has_compiled:
            compiled = self._compile()
        if compiled is None:
            return self._activate_slowly(numbers)
        # For faulty inputs, compiled code returns an empty list, and the slow way explains why.
        return compiled(numbers) or self._activate_slowly(numbers)

    def activate_many(self, rows: Iterable[Sequence[float]] | np.ndarray) -> np.ndarray:
        """Runs `activate` on each row of a list or an array, much faster, and returns an array."""
        table: list | np.ndarray
        if type(rows) is list or type(rows) is _NDARRAY:
            table = rows
        elif hasattr(rows, "__array__"):  # such as a pandas DataFrame
            table = np.asarray(rows)
        else:
            table = list(rows)
        # Turn a list of arrays into one 2-D array, which is faster to read.
        if len(table) and type(table) is list and type(table[0]) is _NDARRAY:
            with suppress(ValueError):  # rows of unequal length are refused below
                table = np.array(table)

        outputs = np.empty((len(table), self.topology.outputs))
        rows_done = 0
        compiled = self._compiled or self._compile()
        direct = _import_direct() if compiled else None
        if direct:
            rows_done = direct.activate_rows(compiled, table, outputs)
        # Compiled code stops at a faulty row. `activate` then raises an error that explains it.
        for row in range(rows_done, len(table)):
            outputs[row] = self.activate(table[row])
        return outputs

    def reset(self) -> None:
        """Clears a recurrent network's memory."""
        self._executor = None
        if self._compiled:
            _code, _values, state = self._compiled.args  # the arguments that the partial holds
            state.fill(0)

    def _compile(self) -> _CompiledActivate | None:
        """Change to the compiled executor and return it, or None if it cannot run this network."""
        if "ctrnn" in self.topology.kind or self.topology.custom_functions:
            return None
        direct = _import_direct()
        if direct is None:
            return None
        # A recurrent network that has already been running must keep its memory.
        memory = self._executor.get_memory() if type(self._executor) is Interpreted else ()
        self._compiled = direct.make_activate(self, memory)
        _POLICY.has_compiled = True
        return self._compiled

    def _activate_slowly(self, inputs: Sequence[float] | np.ndarray) -> list[float]:
        """Handle a first call, a call with faulty inputs, or a network that is not compiled."""
        earlier_calls = self._executor.calls if self._executor else 0
        if not self._compiled and _POLICY.should_compile(earlier_calls):
            compiled = self._compile()
            outputs = compiled(inputs) if compiled else None
            if outputs:
                return outputs
        if self._executor is None:
            self._executor = self._make_executor()
        try:
            len(inputs)  # raises TypeError for an iterator, which compiled code cannot read either
            numbers = array("d", inputs)  # converts to floats, and refuses anything else
        except TypeError:
            raise TypeError(
                f"activate takes a flat list of {self.topology.inputs} numbers, "
                f"not {reprlib.repr(inputs)}"
            ) from None
        self._executor.calls += 1
        return self._executor.activate(numbers)

    def _make_executor(self) -> object:
        """Return an executor for a network that `_compile` has not compiled, or cannot compile."""
        if "ctrnn" in self.topology.kind:
            from neat_novelty.networks.ctrnn import Ctrnn

            return Ctrnn(self)
        return Interpreted(self)

    @classmethod
    def from_genome(
        cls: type[_SomeNetwork],
        genome: neat.DefaultGenome,
        config: neat.Config,
        ctrnn: bool | None = None,
    ) -> _SomeNetwork:
        """Makes the network of a neat-python genome, given the `neat.Config` that it evolved under.

        It is a CTRNN if that sets time constants, unless `ctrnn` says otherwise. With functions of
        your own, a network cannot be saved, nor be a CTRNN.
        """
        return cls(*convert_genome(genome, config, ctrnn))

    def save(self, path: str | Path) -> None:
        """Writes the network to a JSON file, which we call a chromosome file."""
        data = self.to_data()
        try:
            Network.from_data(data)  # check that the file could be loaded again
        except ValueError as error:
            raise InputError(f"{path}: not written, as it could not be loaded ({error}).") from None
        write_json(path, "chromosome", CHROMOSOME_VERSION, data)

    @classmethod
    def load(cls: type[_SomeNetwork], path: str | Path) -> _SomeNetwork:
        """Reads a chromosome file."""
        from neat_novelty.networks.loading import read_chromosome

        with report_damage(path):  # an error about invalid data then names the file
            return cls.from_data(read_chromosome(path))

    @classmethod
    def from_data(cls: type[_SomeNetwork], data: Data) -> _SomeNetwork:
        """Rebuild a network from what `to_data` returned. Raise ValueError for invalid data."""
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
        """Return a text with a line for every node and connection."""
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
        """Draw the nodes and links. A `SubstrateNetwork` draws its weight maps instead."""
        from neat_novelty.networks.drawing import draw_network

        draw_network(axes, self)

    def _repr_html_(self) -> str:
        """Return the HTML that a Jupyter notebook shows for this network."""
        from neat_novelty.networks.drawing import format_network_html

        return format_network_html(self, self._draw)
