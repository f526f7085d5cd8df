"""What programs are made of: terminals at the leaves, and functions above them."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import Any

from neat_novelty.errors import InputError

NAME = r"[^\s(),]+"
MAX_PRIMITIVES = 256  # a node is one byte
MAX_ARITY = 10
_MANY = -1  # in place of a step's second child, where its first is a list of them
USUAL_CONSTANTS = (-5.0, 5.0)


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
        _check_kinds(functions, terminals, inputs, actions)
        pairs = [_with_arity(name, given, actions) for name, given in functions.items()]
        self.inputs, self.actions = tuple(inputs), actions
        # A primitive's number is its place in these three: inputs, terminals, then functions.
        self.names = (*inputs, *terminals, *functions)
        self.arities = (0,) * (len(inputs) + len(terminals)) + tuple(arity for _, arity in pairs)
        self._meanings: tuple[Any, ...] = (*inputs, *terminals.values(), *(f for f, _ in pairs))
        _check_names(self.names)
        self.asks_for_constants = constants is not None
        # A search may also be told to draw them, so the range is None only where none can be held.
        can_hold = not actions and len(self.names) < MAX_PRIMITIVES
        self.constants = _range(constants, can_hold)
        self.constant = len(self.names)  # the number that stands for any of them
        self.arities += (0,) * bool(self.constants)
        self._leaves = len(inputs) + len(terminals)

    def runner(self, code: bytes, constants: Sequence[float] = ()) -> Callable[[tuple], object]:
        """The program whose primitives' numbers are `code`, as a function of a tuple of arguments.

        Its values lie in one list: the inputs, the terminals, its constants, and then each
        function's result. So running it takes a step for each function, and none for a leaf.
        """
        meanings, arities, leaves = self._meanings, self.arities, self._leaves
        expected = ("world",) if self.actions else self.inputs
        known = [*meanings[len(self.inputs) : leaves], *constants]
        # Three lists, since a tuple for each step would keep Python's garbage collector busy.
        functions, firsts, seconds = steps = [], [], []  # type: ignore[var-annotated]
        waiting: list[Any] = []
        constant = result = leaves + len(constants)
        for number in reversed(code):
            if number < leaves:
                waiting.append(number)
            elif arity := arities[number]:
                functions.append(meanings[number])
                firsts.append(waiting.pop() if arity < 3 else [waiting.pop() for _ in range(arity)])
                seconds.append(waiting.pop() if arity == 2 else None if arity == 1 else _MANY)
                waiting.append(result)
                result += 1
            else:
                waiting.append(constant := constant - 1)
        return partial(_act if self.actions else _compute, expected, known, steps, waiting[0])


def _compute(expected: tuple, known: list, steps: tuple, root: int, arguments: tuple) -> object:
    if len(arguments) != len(expected):
        raise _miscalled(expected, arguments)
    values = [*arguments, *known]
    for function, first, second in zip(*steps):
        if second is None:
            values.append(function(values[first]))
        elif second is _MANY:
            values.append(function(*[values[child] for child in first]))
        else:
            values.append(function(values[first], values[second]))
    return values[root]


def _act(expected: tuple, known: list, steps: tuple, root: int, arguments: tuple) -> object:
    if len(arguments) != 1:
        raise _miscalled(expected, arguments)
    branches = [partial(terminal, *arguments) for terminal in known]
    for function, first, second in zip(*steps):
        children = (first,) if second is None else first if second is _MANY else (first, second)
        branches.append(partial(function, *arguments, *[branches[child] for child in children]))
    return branches[root]()


def _miscalled(expected: tuple, arguments: tuple) -> InputError:
    return InputError(
        f"wrong number of arguments ({len(arguments)}): call program.run({', '.join(expected)})"
    )


def _range(given: object, can_hold: bool) -> tuple[float, float] | None:
    if given is None:
        return USUAL_CONSTANTS if can_hold else None
    if not can_hold:
        raise InputError(
            f"Primitives: constants need programs that compute a value, from fewer than "
            f"{MAX_PRIMITIVES} other primitives"
        )
    match given:
        case [Real() as low, Real() as high] if -1e100 < float(low) < float(high) < 1e100:
            return float(low), float(high)
    raise InputError(f"Primitives: give constants as a range, such as (-5, 5), not {given!r:.60}")


def _check_kinds(functions: Mapping, terminals: Mapping, inputs: object, actions: bool) -> None:
    for what, given in ("functions", functions), ("terminals", terminals):
        if not isinstance(given, Mapping):
            raise InputError(f"Primitives: give {what} as a dict by name, not {given!r:.60}")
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
    if len(names) > MAX_PRIMITIVES:
        raise InputError(f"Primitives: {len(names)} is more than the limit of {MAX_PRIMITIVES}")
    for name in names:
        if not (isinstance(name, str) and re.fullmatch(NAME, name)):
            raise InputError(
                f"Primitives: a name is text with no space, comma or parenthesis, not {name!r}"
            )
        if names.count(name) > 1:
            raise InputError(f"Primitives: {name!r} is used twice. Rename one.")


def _with_arity(name: str, given: object, actions: bool) -> tuple[Callable, int]:
    function, arity = given if isinstance(given, tuple) and len(given) == 2 else (given, None)
    if not callable(function):
        raise InputError(f"Primitives: function {name!r} is {function!r:.60}, which is no function")
    if arity is None:
        arity = _required_arguments(function) - actions
    if type(arity) is not int or not 1 <= arity <= MAX_ARITY:
        raise InputError(
            f"Primitives: function {name!r} must have 1 to {MAX_ARITY} children. "
            f"Say how many with a pair, such as {name!r}: (function, 2)"
        )
    return function, arity


def _required_arguments(function: Callable) -> int:
    """How many it must be given, or 0 where that is open or cannot be known."""
    if hasattr(function, "nin"):  # one of NumPy's
        return function.nin
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return 0
    if any(p.kind is p.VAR_POSITIONAL for p in parameters):
        return 0
    return sum(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)
