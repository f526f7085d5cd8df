"""What programs are made of: terminals at the leaves, and functions above them."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from inspect import Parameter, signature
from numbers import Real
from typing import Any

from neat_novelty.errors import InputError

NAME_PATTERN = r"[^\s(),]+"  # any text without a space, a comma or a parenthesis
MAX_PRIMITIVES = 256  # a node is one byte
MAX_ARITY = 10
_MANY = -1  # marks a function with more than two children: see `Primitives.make_runner`
DEFAULT_CONSTANT_RANGE = (-5.0, 5.0)


class Primitives:
    """Primitives are the functions and terminals (leaves) that programs are built from.

    There may be up to 256, and any function may be given the result of any other.

    Args:
        functions: A dict of functions by name. Each gets one branch for each argument that it
            requires, up to ten. If Python cannot count them, give a pair such as `(max, 2)`.
        terminals: A dict of constants by name.
        inputs: Names for the arguments of `program.run`.
        actions: If true, a program acts on a world of yours. A terminal is then called as
            `terminal(world)`. A function is called as `function(world, *branches)`, and calls the
            branches that it chooses.
        constants: A range, such as `(-5, 5)`, for further constants that are drawn at random and
            mutate.
    """

    def __init__(
        self,
        functions: Mapping[str, object],
        terminals: Mapping[str, object] | None = None,
        inputs: Sequence[str] = (),
        actions: bool = False,
        constants: tuple[float, float] | None = None,
    ) -> None:
        terminals = {} if terminals is None else terminals
        _check_arguments(functions, terminals, inputs, actions)
        self.inputs = tuple(inputs)
        self.actions = actions
        self._leaf_count = len(inputs) + len(terminals)

        # A primitive's number is its index in `names`, `arities` and `_meanings`. Its arity is its
        # number of children, and its meaning is the value or the function that its name stands for.
        self.names = (*inputs, *terminals, *functions)
        self.arities = (0,) * self._leaf_count
        self._meanings: tuple[Any, ...] = (*inputs, *terminals.values())
        for name, entry in functions.items():
            function, arity = _parse_function(name, entry, actions)
            self.arities += (arity,)
            self._meanings += (function,)
        _check_names(self.names)

        self.asks_for_constants = constants is not None
        # A search's settings can ask for random constants, even if `constants` is None. So a
        # default range is kept whenever constants are possible.
        allows_constants = not actions and len(self.names) < MAX_PRIMITIVES
        self.constant_range = _parse_constant_range(constants, allows_constants)
        self.constant_number = len(self.names)  # the one number that stands for any random constant
        if self.constant_range:
            self.arities += (0,)

    def make_runner(
        self, code: bytes, constants: Sequence[float] = ()
    ) -> Callable[[tuple], object]:
        """Return a function that runs a program on a tuple of arguments.

        `code` holds the numbers of the program's primitives, with each parent before its children.
        While the program runs, its values lie in one list: the inputs, the terminals, the
        constants, and then each function's result. Each function is one step, which appends its
        result to that list. With the inputs x and y, add(x, neg(y)) has two steps: neg appends
        values[2] from values[1], and then add appends values[3] from values[0] and values[2].
        """
        meanings = self._meanings
        arities = self.arities
        leaf_count = self._leaf_count

        # A step is a function and the indices of its two children's values. With one child, the
        # second is None. With three or more, the first is a list of them all and the second _MANY.
        # These are three lists, since a tuple for each step would keep the garbage collector busy.
        functions = []
        firsts = []
        seconds: list[int | None] = []
        subtrees: list[Any] = []  # a stack of the indices of values that await their parent
        next_result = leaf_count + len(constants)  # the index that the next step's result will get
        constant_index = next_result  # counts down, as the code is read backwards
        for number in reversed(code):
            if number < leaf_count:  # an input or a terminal
                subtrees.append(number)
                continue
            arity = arities[number]
            if arity == 0:  # a constant
                constant_index -= 1
                subtrees.append(constant_index)
                continue
            functions.append(meanings[number])
            if arity <= 2:
                firsts.append(subtrees.pop())
                seconds.append(subtrees.pop() if arity == 2 else None)
            else:
                firsts.append([subtrees.pop() for _ in range(arity)])
                seconds.append(_MANY)
            subtrees.append(next_result)
            next_result += 1

        terminals = meanings[len(self.inputs) : leaf_count]
        leaves = [*terminals, *constants]
        steps = (functions, firsts, seconds)
        root = subtrees[0]  # only the root's value is still on the stack, as it has no parent
        if self.actions:
            return partial(_run_actions, leaves, steps, root)
        return partial(_compute_value, self.inputs, leaves, steps, root)


def _compute_value(
    inputs: tuple, leaves: list, steps: tuple, root: int, arguments: tuple
) -> object:
    """Run the steps from `Primitives.make_runner`, and return the value at the tree's root."""
    if len(arguments) != len(inputs):
        raise _make_call_error(inputs, arguments)
    functions, firsts, seconds = steps
    values = [*arguments, *leaves]
    for function, first, second in zip(functions, firsts, seconds):
        if second is None:
            values.append(function(values[first]))
        elif second is _MANY:  # then `first` lists all the children
            children = [values[child] for child in first]
            values.append(function(*children))
        else:
            values.append(function(values[first], values[second]))
    return values[root]


def _run_actions(terminals: list, steps: tuple, root: int, arguments: tuple) -> object:
    """Run the steps from `Primitives.make_runner` on a world, which is the only argument.

    Each node becomes a "branch": a function of no arguments, which its parent may choose to call.
    """
    if len(arguments) != 1:
        raise _make_call_error(("world",), arguments)
    world = arguments[0]
    functions, firsts, seconds = steps
    branches = [partial(terminal, world) for terminal in terminals]
    for function, first, second in zip(functions, firsts, seconds):
        if second is None:
            children = [branches[first]]
        elif second is _MANY:  # then `first` lists all the children
            children = [branches[child] for child in first]
        else:
            children = [branches[first], branches[second]]
        branches.append(partial(function, world, *children))
    return branches[root]()


def _make_call_error(expected_names: tuple, arguments: tuple) -> InputError:
    call = f"program.run({', '.join(expected_names)})"
    return InputError(f"wrong number of arguments ({len(arguments)}): call {call}")


def _parse_constant_range(value: object, allowed: bool) -> tuple[float, float] | None:
    """Return the low and high for random constants, or None if programs cannot have any."""
    if value is None:
        return DEFAULT_CONSTANT_RANGE if allowed else None
    if not allowed:
        raise InputError(
            f"Primitives: constants need programs that compute a value, from fewer than "
            f"{MAX_PRIMITIVES} other primitives"
        )
    match value:
        case [Real() as low, Real() as high]:  # any sequence of two numbers
            if -1e100 < float(low) < float(high) < 1e100:  # in order, and far from overflowing
                return float(low), float(high)
    raise InputError(f"Primitives: give constants as a range, such as (-5, 5), not {value!r:.60}")


def _check_arguments(functions: Mapping, terminals: Mapping, inputs: object, actions: bool) -> None:
    """Raise InputError unless the arguments of `Primitives` have the right types and agree."""
    for name, value in [("functions", functions), ("terminals", terminals)]:
        if not isinstance(value, Mapping):
            raise InputError(f"Primitives: give {name} as a dict by name, not {value!r:.60}")
    if not isinstance(inputs, list | tuple):
        raise InputError(f"Primitives: give inputs as a list of names, not {inputs!r:.60}")
    if not functions or not (terminals or inputs):
        raise InputError("Primitives: a program needs a function, and a terminal or an input")
    if actions and inputs:
        raise InputError("Primitives: with actions=True, a program's one input is the world")
    for name, terminal in terminals.items():
        if actions and not callable(terminal):
            raise InputError(f"Primitives: with actions=True, terminal {name!r} must be a function")
        if callable(terminal) and not actions:
            raise InputError(
                f"Primitives: terminal {name!r} is a function. Give a constant, or add actions=True"
            )


def _check_names(names: tuple[str, ...]) -> None:
    """Raise InputError for too many names, a repeated name, or a name that cannot be parsed."""
    if len(names) > MAX_PRIMITIVES:
        raise InputError(f"Primitives: {len(names)} is more than the limit of {MAX_PRIMITIVES}")
    for name in names:
        if not isinstance(name, str) or not re.fullmatch(NAME_PATTERN, name):
            raise InputError(
                f"Primitives: a name is text with no space, comma or parenthesis, not {name!r}"
            )
        if names.count(name) > 1:
            raise InputError(f"Primitives: {name!r} is used twice. Rename one.")


def _parse_function(name: str, entry: object, actions: bool) -> tuple[Callable, int]:
    """Return a function and its number of children, given the function or a pair of both."""
    function = entry
    arity = None
    if isinstance(entry, tuple) and len(entry) == 2:
        function, arity = entry
    if not callable(function):
        raise InputError(f"Primitives: function {name!r} is {function!r:.60}, which is no function")
    if arity is None:
        arity = _count_required_arguments(function)
        if actions:
            arity -= 1  # its first argument is the world
    if type(arity) is not int or not 1 <= arity <= MAX_ARITY:
        raise InputError(
            f"Primitives: function {name!r} must have 1 to {MAX_ARITY} children. "
            f"Say how many with a pair, such as {name!r}: (function, 2)"
        )
    return function, arity


def _count_required_arguments(function: Callable) -> int:
    """Count a function's required positional arguments. Return 0 for *args, or if it is unknown."""
    if hasattr(function, "nin"):  # a NumPy ufunc's number of inputs
        return function.nin
    try:
        parameters = signature(function).parameters.values()
    except ValueError:
        return 0
    kinds = [parameter.kind for parameter in parameters if parameter.default is Parameter.empty]
    if Parameter.VAR_POSITIONAL in kinds:  # *args
        return 0
    return kinds.count(Parameter.POSITIONAL_ONLY) + kinds.count(Parameter.POSITIONAL_OR_KEYWORD)
