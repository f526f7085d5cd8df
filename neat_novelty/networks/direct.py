"""The compiled executor, as `Network.activate` calls it from Python.

A small network runs in less time than numba takes to match argument types, or NumPy to make an
array of a list. So these functions read Python's own sequences through the interpreter's stable
C API, and are called by their entry points, which check nothing. They reach a network's arrays by
pointer and count no references (`_nrt=False`), which would take twice as long as all the rest.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from numba import config, types
from numba.extending import NativeValue, box, intrinsic, models, register_model, unbox

from neat_novelty.base.jit import jit
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.compiled import activate_in_place
from neat_novelty.networks.packed import checked_values
from neat_novelty.networks.topology import Blueprint

ENABLED = not vars(config)["DISABLE_JIT"]


class _Object(types.Type):
    """Any Python object, which compiled code only hands on."""


_OBJECT = _Object("neat_novelty_object")
register_model(_Object)(models.OpaqueModel)
unbox(_Object)(lambda _type, pointer, _context: NativeValue(pointer))
box(_Object)(lambda _type, pointer, _context: pointer)


_api: Callable[..., Callable] = types.ExternalFunction
_length = _api("PyObject_Size", types.intp(_OBJECT))
_listed = _api("PySequence_Fast", _OBJECT(_OBJECT, types.voidptr))
_item = _api("PySequence_GetItem", _OBJECT(_OBJECT, types.intp))
_number = _api("PyFloat_AsDouble", types.float64(_OBJECT))
_release = _api("Py_DecRef", types.void(_OBJECT))
_failed = _api("PyErr_Occurred", types.intp())
_forget_failure = _api("PyErr_Clear", types.void())
_new_float = _api("PyFloat_FromDouble", _OBJECT(types.float64))
_new_list = _api("PyList_New", _OBJECT(types.intp))
_put = _api("PyList_SetItem", types.intc(_OBJECT, types.intp, _OBJECT))
_NO_MESSAGE = np.zeros(1, np.uint8)


def _define_items(_typing: object, array: types.Type, item_type: Any) -> tuple:
    """Return a pointer to a NumPy array's items, which is its first field after Python's own."""
    pointer = types.CPointer(item_type.instance_type)

    def generate(context: Any, builder: Any, _signature: object, arguments: tuple) -> object:
        field = builder.gep(arguments[0], [context.get_constant(types.intp, object.__basicsize__)])
        return builder.load(builder.bitcast(field, context.get_value_type(pointer).as_pointer()))

    return pointer(array, item_type), generate


_items: Any = intrinsic(_define_items)


@jit(inline="always")
def _read(numbers: object, count: int, state: np.ndarray) -> bool:
    """Put `count` numbers at the start of `state`. False if that is not what they are."""
    if _length(numbers) == count:
        listed = _listed(numbers, _NO_MESSAGE.ctypes)
        for place in range(count):
            if _failed():
                break
            item = _item(listed, place)
            state[place] = _number(item)
            _release(item)
        _release(listed)
        if not _failed():
            return True
    _forget_failure()
    return False


@jit(error_model="numpy", _nrt=False)
def _one(code_array: object, value_array: object, state_array: object, inputs: object) -> object:
    code = _items(code_array, np.int64)
    values = _items(value_array, np.float64)
    state = _items(state_array, np.float64)
    first, count = code[op.INPUT_COUNT], code[op.OUTPUT_COUNT]
    if not _read(inputs, first, state):
        return _new_list(0)
    activate_in_place(code, values, state, state, code[op.SLOT_COUNT])
    outputs = _new_list(count)
    for place in range(count):
        _put(outputs, place, _new_float(state[first + place]))
    return outputs


@jit(error_model="numpy", _nrt=False)
def _many(
    code_array: object,
    value_array: object,
    state_array: object,
    outputs: np.ndarray,
    table: np.ndarray,
    rows: object,
) -> int:
    """The inputs are in `table`, or if that is empty in `rows`. Returns how many were sound."""
    code = _items(code_array, np.int64)
    values = _items(value_array, np.float64)
    state = _items(state_array, np.float64)
    first = code[op.INPUT_COUNT]
    for row in range(len(outputs)):
        if len(table):
            for place in range(first):
                state[place] = table[row, place]
        else:
            inputs = _item(rows, row)
            sound = _read(inputs, first, state)
            _release(inputs)
            if not sound:
                return row
        activate_in_place(code, values, state, state, code[op.SLOT_COUNT])
        for place in range(outputs.shape[1]):
            outputs[row, place] = state[first + place]
    return len(outputs)


_NETWORK = _OBJECT, _OBJECT, _OBJECT
_TABLE = types.float64[:, ::1]
_NO_TABLE = np.empty((0, 0))


@cache
def _entry_for_one() -> Callable:
    return _one.compile((*_NETWORK, _OBJECT))  # type: ignore[attr-defined]


@cache
def _entry_for_many() -> Callable:
    return _many.compile((*_NETWORK, _TABLE, _TABLE, _OBJECT))  # type: ignore[attr-defined]


def start(network: Blueprint, remembered: Sequence[float] = ()) -> partial[list[float]]:
    """A function from the inputs to the outputs, which are none for inputs that do not fit.

    `remembered` is a recurrent network's value for each slot, if it is not at rest.
    """
    code = network.topology.code
    state = np.zeros(2 * code.item(op.SLOT_COUNT))  # the slots, then room for their next values
    if remembered:
        state[: len(remembered)] = remembered
    return partial(_entry_for_one(), code, checked_values(network), state)


def fill(started: partial, rows: list | np.ndarray, outputs: np.ndarray) -> int:
    """Go on from `started` through the rows, up to the first that does not fit, and count them."""
    if isinstance(rows, np.ndarray):
        if rows.shape[1:] != (started.args[0][op.INPUT_COUNT],) or rows.dtype.kind not in "biuf":
            return 0
        return _entry_for_many()(*started.args, outputs, np.ascontiguousarray(rows, float), None)
    return _entry_for_many()(*started.args, outputs, _NO_TABLE, rows)
