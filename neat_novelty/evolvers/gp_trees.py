"""Programs as DEAP's trees, and their random constants. All draws are from the global generator."""

import random
from types import SimpleNamespace

from deap import gp

from neat_novelty.programs.primitives import Primitives
from neat_novelty.programs.program import MAX_DEPTH, Program


class _Node(int):
    """A primitive as DEAP's trees need it. It is its own number, so `bytes(tree)` is the code."""

    ret = object  # DEAP's mark for an untyped node
    arity = 0
    args: list[type] = []
    value: float  # of a constant


def _node(number: int, arity: int) -> _Node:
    node = _Node(number)
    node.arity, node.args = arity, [object] * arity
    return node


class Grower:
    def __init__(self, primitives: Primitives, draws_constants: bool) -> None:
        self._primitives = primitives
        self._nodes = [_node(*pair) for pair in enumerate(primitives.arities)]
        drawn = self._nodes if draws_constants else self._nodes[: primitives.constant]
        terminals = [node for node in drawn if not node.arity]
        functions = [node for node in drawn if node.arity]
        self._set = SimpleNamespace(  # all that DEAP reads of a primitive set
            ret=object,
            terminals={object: terminals},
            primitives={object: functions},
            terminalRatio=len(terminals) / len(drawn),
        )
        self._never_too_deep = MAX_DEPTH * min(node.arity for node in functions) + 1  # in nodes

    def tree(self, program: Program) -> gp.PrimitiveTree:
        tree = gp.PrimitiveTree(map(self._nodes.__getitem__, program.code))
        for place, value in zip(self.constants_in(tree), program.constants, strict=True):
            tree[place] = self._constant(value)
        return tree

    def program(self, tree: gp.PrimitiveTree) -> Program:
        code, constant = bytes(tree), self._primitives.constant
        if self._primitives.constants and constant in code:
            values = tuple([node.value for node in tree if node == constant])
            return Program(self._primitives, code, values)
        return Program(self._primitives, code)

    def is_shallow(self, tree: gp.PrimitiveTree) -> bool:
        return len(tree) <= self._never_too_deep or tree.height <= MAX_DEPTH

    def constants_in(self, nodes: list[_Node]) -> list[int]:
        """Their places."""
        constant = self._primitives.constant
        if constant not in nodes:  # quicker than the search
            return []
        return [place for place, node in enumerate(nodes) if node == constant]

    def grown(self, least_depth: int, most_depth: int) -> list[_Node]:
        """A random tree, by ramped half-and-half."""
        nodes = gp.genHalfAndHalf(self._set, least_depth, most_depth)
        for place in self.constants_in(nodes):
            nodes[place] = self._constant(_rounded(random.uniform(*self._range)))
        return nodes

    def regrown(self, tree: gp.PrimitiveTree, most_depth: int) -> gp.PrimitiveTree:
        """The tree, with a random subtree replaced."""
        return gp.mutUniform(tree, lambda pset, type_: self.grown(0, most_depth), self._set)[0]

    def nudged(self, tree: gp.PrimitiveTree, places: list[int]) -> gp.PrimitiveTree:
        """The tree, with one or two of the constants at these places moved.

        A step's size is drawn from three powers of ten, as we cannot know how near a constant is.
        """
        low, high = self._range
        size = (high - low) * 10 ** random.uniform(-3.5, -0.5)
        for place in {random.choice(places), random.choice(places)}:
            tree[place] = self._constant(_rounded(random.gauss(tree[place].value, size)))
        return tree

    @property
    def _range(self) -> tuple[float, float]:
        assert self._primitives.constants
        return self._primitives.constants

    def _constant(self, value: float) -> _Node:
        node = _Node(self._primitives.constant)
        node.value = value
        return node


def _rounded(value: float) -> float:
    """Short enough to read in a program's text."""
    return float(f"{value:.6g}")
