"""The compiled executor, as `Network.activate` calls it from Python.

A small network runs in less time than numba takes to match argument types, or NumPy to make an
array of a list. So these functions read Python's own sequences through the interpreter's stable
C API, and Python calls their machine code directly, with no check of types. They reach a network's
arrays by pointer. `_nrt=False` stops numba from counting references to arrays, which would take
twice as long as all the rest of a call.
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
from neat_novelty.networks.packed import get_checked_values
from neat_novelty.networks.topology import Blueprint

ENABLED = not vars(config)["DISABLE_JIT"]  # numba adds its settings at run time, unseen by mypy


class _ObjectType(types.Type):
    """This is numba's type for any Python object, which compiled code only passes along."""


# Tell numba that such an object is a pointer, which enters (unbox) and leaves (box) unchanged.
_OBJECT = _ObjectType("neat_novelty_object")
register_model(_ObjectType)(models.OpaqueModel)
unbox(_ObjectType)(lambda _type, pointer, _context: NativeValue(pointer))
box(_ObjectType)(lambda _type, pointer, _context: pointer)

# The functions of Python's C API that are used below. A signature is written result(arguments).
_declare: Callable[..., Callable] = types.ExternalFunction
PyObject_Size = _declare("PyObject_Size", types.intp(_OBJECT))
PySequence_Fast = _declare("PySequence_Fast", _OBJECT(_OBJECT, types.voidptr))
PySequence_GetItem = _declare("PySequence_GetItem", _OBJECT(_OBJECT, types.intp))
PyFloat_AsDouble = _declare("PyFloat_AsDouble", types.float64(_OBJECT))
Py_DecRef = _declare("Py_DecRef", types.void(_OBJECT))
PyErr_Occurred = _declare("PyErr_Occurred", types.intp())
PyErr_Clear = _declare("PyErr_Clear", types.void())
PyFloat_FromDouble = _declare("PyFloat_FromDouble", _OBJECT(types.float64))
PyList_New = _declare("PyList_New", _OBJECT(types.intp))
PyList_SetItem = _declare("PyList_SetItem", types.intc(_OBJECT, types.intp, _OBJECT))
_NO_MESSAGE = np.zeros(1, np.uint8)  # an empty C string, as PySequence_Fast's error message


def _define_data_pointer(_typing_context: object, array: types.Type, item_type: Any) -> tuple:
    """Define `_data_pointer(array, item_type)`, which gives a pointer to a NumPy array's items.

    This is a numba "intrinsic": it returns a signature, and a function that writes machine code.
    """
    pointer_type = types.CPointer(item_type.instance_type)

    def generate(context: Any, builder: Any, _signature: object, arguments: tuple) -> object:
        """Write code that loads the items' address. An array stores it after Python's header."""
        array_address, _ = arguments
        header_size = context.get_constant(types.intp, object.__basicsize__)
        field_address = builder.gep(array_address, [header_size])  # gep adds an offset
        address_type = context.get_value_type(pointer_type).as_pointer()
        return builder.load(builder.bitcast(field_address, address_type))  # bitcast is a C cast

    return pointer_type(array, item_type), generate


_data_pointer: Any = intrinsic(_define_data_pointer)


@jit(inline="always")
def _read_inputs(inputs: object, count: int, state: np.ndarray) -> bool:
    """Copy a Python sequence to the start of `state`. Return False unless it is `count` numbers.

    Python's C functions do not raise errors. They set a flag, which `PyErr_Occurred` reads.
    `Py_DecRef` releases an object that one of them returned.
    """
    if PyObject_Size(inputs) == count:
        sequence = PySequence_Fast(inputs, _NO_MESSAGE.ctypes)  # as a list or a tuple
        for index in range(count):
            if PyErr_Occurred():
                break
            item = PySequence_GetItem(sequence, index)
            state[index] = PyFloat_AsDouble(item)
            Py_DecRef(item)
        Py_DecRef(sequence)
        if not PyErr_Occurred():
            return True
    PyErr_Clear()
    return False


@jit(_nrt=False)
def _activate(
    code_array: object, value_array: object, state_array: object, inputs: object
) -> object:
    """Step a network once, and return a list of its outputs, which is empty for faulty inputs."""
    code = _data_pointer(code_array, np.int64)
    values = _data_pointer(value_array, np.float64)
    state = _data_pointer(state_array, np.float64)
    input_count = code[op.INPUT_COUNT]
    output_count = code[op.OUTPUT_COUNT]
    if not _read_inputs(inputs, input_count, state):
        return PyList_New(0)
    # The part of `state` after the network's slots serves as scratch.
    activate_in_place(code, values, state, state, code[op.SLOT_COUNT])
    outputs = PyList_New(output_count)
    for index in range(output_count):
        PyList_SetItem(outputs, index, PyFloat_FromDouble(state[input_count + index]))
    return outputs


@jit(_nrt=False)
def _activate_many(
    code_array: object,
    value_array: object,
    state_array: object,
    outputs: np.ndarray,
    row_array: np.ndarray,
    row_list: object,
) -> int:
    """Fill a row of `outputs` for each row of inputs, and return how many rows were filled.

    A faulty row stops the loop. The inputs are in `row_array`, unless that is empty. Then they are
    in `row_list`.
    """
    code = _data_pointer(code_array, np.int64)
    values = _data_pointer(value_array, np.float64)
    state = _data_pointer(state_array, np.float64)
    input_count = code[op.INPUT_COUNT]
    for row in range(len(outputs)):
        if len(row_array):
            for index in range(input_count):
                state[index] = row_array[row, index]
        else:
            inputs = PySequence_GetItem(row_list, row)
            is_valid = _read_inputs(inputs, input_count, state)
            Py_DecRef(inputs)
            if not is_valid:
                return row
        activate_in_place(code, values, state, state, code[op.SLOT_COUNT])
        for index in range(outputs.shape[1]):
            outputs[row, index] = state[input_count + index]
    return len(outputs)


_NETWORK = (_OBJECT, _OBJECT, _OBJECT)  # the types of its code, values and state
_TABLE = types.float64[:, ::1]  # the type of a contiguous 2-D array
_NO_ROWS = np.empty((0, 0))


@cache
def _compile_activate() -> Callable:
    """Compile `_activate`, and return a function that runs it without checking types."""
    return _activate.compile((*_NETWORK, _OBJECT))  # type: ignore[attr-defined]


@cache
def _compile_activate_many() -> Callable:
    """Compile `_activate_many`, and return a function that runs it without checking types."""
    return _activate_many.compile((*_NETWORK, _TABLE, _TABLE, _OBJECT))  # type: ignore[attr-defined]


def make_activate(network: Blueprint, memory: Sequence[float] = ()) -> partial[list[float]]:
    """Return a function from the network's inputs to its outputs, or to [] for faulty inputs.

    `memory` is the value in each slot of a recurrent network that has already been running.
    """
    code = network.topology.code
    state = np.zeros(2 * code.item(op.SLOT_COUNT))  # the slots, then room for their next values
    if memory:
        state[: len(memory)] = memory
    return partial(_compile_activate(), code, get_checked_values(network), state)


def activate_rows(activate: partial, rows: list | np.ndarray, outputs: np.ndarray) -> int:
    """Fill a row of `outputs` for each of `rows`, and return how many rows were filled.

    A faulty row stops the work. `activate` comes from `make_activate`, and holds the network and
    its memory.
    """
    code, values, state = activate.args
    activate_many = _compile_activate_many()
    if not isinstance(rows, np.ndarray):
        return activate_many(code, values, state, outputs, _NO_ROWS, rows)
    is_numeric = rows.dtype.kind in "biuf"  # bool, int, unsigned or float
    has_right_width = rows.shape[1:] == (code[op.INPUT_COUNT],)
    if not is_numeric or not has_right_width:
        return 0
    return activate_many(code, values, state, outputs, np.ascontiguousarray(rows, float), None)
