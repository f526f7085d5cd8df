"""A program: a tree of primitives, its text and its file. Text is parsed, never run as Python."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from neat_novelty.base import files, stored
from neat_novelty.errors import InputError, unknown
from neat_novelty.programs.primitives import NAME, Primitives

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

VERSION = 2  # which added constants; a program without any is still written as version 1
MAX_NODES = 10_000
MAX_DEPTH = 100  # a user's actions call one another, so this keeps far from Python's own limit
_LINE = 72
_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"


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
        return type(self), (self.primitives, self.code, self.constants)

    def run(self, *arguments: object) -> Any:
        """Runs the program once, on its inputs or on the world that it acts on."""
        if self._runner is None:
            self._runner = self.primitives.runner(self.code, self.constants)
        return self._runner(arguments)

    def copy(self) -> "Program":
        """Another with the same tree."""
        return Program(self.primitives, self.code, self.constants)

    def reset(self) -> None:
        """A program remembers nothing."""

    @property
    def size(self) -> dict[str, int]:
        return {"nodes": len(self.code)}

    def names(self) -> list[str]:
        """Each node's name, in the order of `code`."""
        names, constants = self.primitives.names, map(repr, self.constants)
        return [names[number] if number < len(names) else next(constants) for number in self.code]

    def children(self) -> list[list[int]]:
        """For each node, its children's places in `code`."""
        children: list[list[int]] = []
        waiting: list[int] = []
        for node in reversed(range(len(self.code))):
            children.append(
                [waiting.pop() for _ in range(self.primitives.arities[self.code[node]])]
            )
            waiting.append(node)
        return children[::-1]

    def _texts(self) -> list[str]:
        """Each node's subtree on one line."""
        texts = self.names()
        for node, below in reversed(list(enumerate(self.children()))):
            if below:
                texts[node] += f"({', '.join(texts[child] for child in below)})"
        return texts

    def __str__(self) -> str:
        return self._texts()[0]

    def __repr__(self) -> str:
        return f"<Program {self}>"

    def describe(self) -> str:
        """Returns its text, indented."""
        texts, children = self._texts(), self.children()
        lines = []
        waiting = [(0, "", "")]  # node, indent, what closes it
        while waiting:
            node, indent, ending = waiting.pop()
            if not children[node] or len(indent + texts[node]) <= _LINE:
                lines.append(indent + texts[node] + ending)
                continue
            lines.append(f"{indent}{self.primitives.names[self.code[node]]}(")
            *others, last = children[node]
            waiting.append((last, indent + "  ", ")" + ending))
            waiting += [(child, indent + "  ", ",") for child in reversed(others)]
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
        from neat_novelty.programs.drawing import program_html

        return program_html(self.names(), self.children(), self.describe())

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
        files.write_json(path, "program", VERSION if self.constants else 1, self.to_data())

    @classmethod
    def load(cls, primitives: Primitives, path: str | Path) -> "Program":
        """Reads a program file."""
        data = stored.read_json(path, "program", VERSION)
        with stored.reading(path):
            return cls.parse(primitives, data["program"], str(path))


def _parse(primitives: Primitives, text: str) -> tuple[bytes, tuple[float, ...]]:
    numbers = {name: number for number, name in enumerate(primitives.names)}
    tokens = (match[0] for match in re.finditer(rf"[(),]|{NAME}", text))

    def expect(mark: str, number: int) -> None:
        if (found := next(tokens, None)) != mark:
            shape = ", ".join("_" * primitives.arities[number])
            raise InputError(
                f"expected {mark!r} in {primitives.names[number]}({shape}), but "
                + (f"found {found[:60]!r}." if found else "the text ends.")
            )

    code, constants = bytearray(), []
    unfinished: list[list[int]] = []  # each open function's number, and its children still to come
    for token in tokens:
        number = numbers.get(token, primitives.constant)
        if token not in numbers:
            is_number = len(token) < 60 and re.fullmatch(_NUMBER, token)
            if not (primitives.constants and is_number and math.isfinite(float(token))):
                raise unknown("terminal or function", token[:60], numbers)
            constants.append(float(token))
        code.append(number)
        if len(code) > MAX_NODES or len(unfinished) > MAX_DEPTH:
            raise InputError(
                f"larger than the limit of {MAX_NODES:,} nodes, or deeper than the limit of "
                f"{MAX_DEPTH} levels. Use a smaller program."
            )
        if primitives.arities[number]:
            expect("(", number)
            unfinished.append([number, primitives.arities[number]])
            continue
        while unfinished and unfinished[-1][1] == 1:
            expect(")", unfinished.pop()[0])
        if not unfinished:
            if extra := next(tokens, None):
                raise InputError(f"{extra[:60]!r} follows the program's end. Remove it.")
            return bytes(code), tuple(constants)
        unfinished[-1][1] -= 1
        expect(",", unfinished[-1][0])
    raise InputError("the text ends where a terminal or function should be.")
