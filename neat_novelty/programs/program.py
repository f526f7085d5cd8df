"""A program: a tree of primitives, its text and its file. Text is parsed, never run as Python."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from neat_novelty.base import files, stored
from neat_novelty.errors import InputError, unknown_name_error
from neat_novelty.programs.primitives import NAME_PATTERN, Primitives

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

VERSION = 2  # version 2 added constants; a program without any is still written as version 1
MAX_NODES = 10_000
MAX_DEPTH = 100  # each level of actions is a nested call, and Python limits how deep calls go
_LINE_WIDTH = 72  # `describe` splits a subtree that is wider than this
_TOKEN = re.compile(rf"[(),]|{NAME_PATTERN}")  # a parenthesis, a comma, or a name or number
_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"  # such as 3, -0.5, .5 or 1e-07


class Program:
    """A program is a tree of primitives. `str(program)` is its text, and `draw()` pictures it.

    Args:
        primitives, code, constants: What it is made of, its nodes from the root down, and its
            random constants.
    """

    __slots__ = ("_runner", "code", "constants", "primitives")

    def __init__(
        self, primitives: Primitives, code: bytes, constants: tuple[float, ...] = ()
    ) -> None:
        self.primitives = primitives
        self.code = code
        self.constants = constants
        self._runner: Callable[[tuple], object] | None = None

    def __reduce__(self) -> tuple[type, tuple]:
        """Tell pickle to rebuild the program by calling its class with these arguments."""
        return type(self), (self.primitives, self.code, self.constants)

    def run(self, *arguments: object) -> Any:
        """Runs the program once, on its inputs or on the world that it acts on."""
        if self._runner is None:
            self._runner = self.primitives.make_runner(self.code, self.constants)
        return self._runner(arguments)

    def copy(self) -> "Program":
        """Return another program with the same tree."""
        return Program(self.primitives, self.code, self.constants)

    def reset(self) -> None:
        """Do nothing, since a program has no memory to clear."""

    @property
    def size(self) -> dict[str, int]:
        return {"nodes": len(self.code)}

    def names(self) -> list[str]:
        """Return each node's name, in the order of `code`. A constant's name is its value."""
        constants = iter(self.constants)
        names = []
        for number in self.code:
            if number == self.primitives.constant_number:
                names.append(repr(next(constants)))
            else:
                names.append(self.primitives.names[number])
        return names

    def children(self) -> list[list[int]]:
        """Return, for each node, the indices of its children in `code`."""
        children = []
        subtrees: list[int] = []  # a stack of the nodes that await their parent
        for node in reversed(range(len(self.code))):  # backwards, so children come before parents
            arity = self.primitives.arities[self.code[node]]
            children.append([subtrees.pop() for _ in range(arity)])
            subtrees.append(node)
        children.reverse()
        return children

    def _format_subtrees(self) -> list[str]:
        """Return each node's subtree as one line of text. The first is the whole program's."""
        texts = self.names()
        children = self.children()
        for node in reversed(range(len(texts))):  # backwards, so children come before parents
            if children[node]:
                arguments = ", ".join(texts[child] for child in children[node])
                texts[node] += f"({arguments})"
        return texts

    def __str__(self) -> str:
        return self._format_subtrees()[0]

    def __repr__(self) -> str:
        return f"<Program {self}>"

    def describe(self) -> str:
        """Returns its text, indented."""
        texts = self._format_subtrees()
        children = self.children()
        lines = []
        # Each entry is a node that is still to be written, its indent, and the punctuation after
        # it. The first is the root, node 0, which has no indent and no punctuation.
        stack = [(0, "", "")]
        while stack:
            node, indent, ending = stack.pop()
            if not children[node] or len(indent + texts[node]) <= _LINE_WIDTH:
                lines.append(indent + texts[node] + ending)
                continue
            name = self.primitives.names[self.code[node]]
            lines.append(f"{indent}{name}(")
            # The last child goes on the stack first, so that it is written last.
            *others, last = children[node]
            stack.append((last, indent + "  ", ")" + ending))
            for child in reversed(others):
                stack.append((child, indent + "  ", ","))
        return "\n".join(lines)

    def draw(self, axes: "Axes | None" = None) -> "Figure | None":
        """Draw the tree.

        Args:
            axes: The matplotlib axes to draw on. Without them, a new figure is returned and shown:
                in a notebook's cell, in a window, or where there is no display in program.png.
        """
        from neat_novelty.programs.drawing import draw_program, show_tree

        if axes is None:
            return show_tree(self.names(), self.children())
        draw_program(axes, self.names(), self.children())
        return None

    def _repr_html_(self) -> str:
        """Return the HTML that a Jupyter notebook shows for this program."""
        from neat_novelty.programs.drawing import format_program_html

        return format_program_html(self.names(), self.children(), self.describe())

    @classmethod
    def parse(cls, primitives: Primitives, text: str, source: str = "program") -> "Program":
        """Reads a text such as `"IfFoodAhead(Move, Left)"`, and never runs it as Python."""
        try:
            return cls(primitives, *_parse(primitives, text))
        except InputError as error:
            raise InputError(f"{source}: {error}") from None

    def to_data(self) -> files.Data:
        return {"program": str(self)}

    def save(self, path: str | Path) -> None:
        """Writes a program file."""
        version = VERSION if self.constants else 1
        files.write_json(path, "program", version, self.to_data())

    @classmethod
    def load(cls, primitives: Primitives, path: str | Path) -> "Program":
        """Reads a program file."""
        data = stored.read_json(path, "program", VERSION)
        with stored.report_damage(path):
            return cls.parse(primitives, data["program"], str(path))


def _parse(primitives: Primitives, text: str) -> tuple[bytes, tuple[float, ...]]:
    """Return the code and the constants of a program's text, or raise InputError."""
    number_by_name = {name: number for number, name in enumerate(primitives.names)}
    # A generator gives the tokens one at a time, because the text may be huge.
    tokens = (match.group() for match in _TOKEN.finditer(text))
    code = bytearray()
    constants = []

    def expect(mark: str, function_number: int) -> None:
        """Take the next token, which must be this punctuation mark of a function's call."""
        token = next(tokens, None)
        if token == mark:
            return
        name = primitives.names[function_number]
        blanks = ", ".join(["_"] * primitives.arities[function_number])
        problem = f"found {token[:60]!r}" if token else "the text ends"
        raise InputError(f"expected {mark!r} in {name}({blanks}), but {problem}.")

    def read_subtree(depth: int) -> None:
        """Take the tokens of one node and all below it, and add them to the code and constants."""
        token = next(tokens, None)
        if token is None:
            raise InputError("the text ends where a terminal or function should be.")
        if token in number_by_name:
            number = number_by_name[token]
        elif primitives.constant_range and _is_finite_number(token):
            number = primitives.constant_number
            constants.append(float(token))
        else:
            raise unknown_name_error("terminal or function", token[:60], number_by_name)
        code.append(number)
        if len(code) > MAX_NODES or depth > MAX_DEPTH:
            raise InputError(
                f"larger than the limit of {MAX_NODES:,} nodes, or deeper than the limit of "
                f"{MAX_DEPTH} levels. Use a smaller program."
            )
        arity = primitives.arities[number]
        for child in range(arity):
            expect("(" if child == 0 else ",", number)
            read_subtree(depth + 1)
        if arity:
            expect(")", number)

    read_subtree(depth=0)
    extra = next(tokens, None)
    if extra:
        raise InputError(f"{extra[:60]!r} follows the program's end. Remove it.")
    return bytes(code), tuple(constants)


def _is_finite_number(token: str) -> bool:
    if len(token) >= 60 or not re.fullmatch(_NUMBER, token):  # a long text would be slow to match
        return False
    return math.isfinite(float(token))
