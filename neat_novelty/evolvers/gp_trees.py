"""Growing and mutating DEAP's trees, and converting between them and programs.

All random draws are from the global generator, which is the one that DEAP uses.
"""

import random
from types import SimpleNamespace
from typing import Any

from deap import gp

from neat_novelty.programs.primitives import Primitives
from neat_novelty.programs.program import MAX_DEPTH, Program

# A constant mutates by about (its range) * 10**e, where e is drawn from between these exponents.
_STEP_EXPONENTS = (-3.5, -0.5)


class _Node(int):
    """A tree's node is the number of its primitive, so `bytes(tree)` is the program's code.

    DEAP reads the attributes `ret`, `arity` and `args`.
    """

    ret = object  # the return type, where `object` is DEAP's mark for untyped
    arity = 0
    args: list[type] = []  # the type of each argument
    value: float  # only a constant has a value


class TreeBuilder:
    """This builds and mutates trees of one task's primitives."""

    def __init__(self, primitives: Primitives, draws_constants: bool) -> None:
        self._primitives = primitives
        self._constant_range: Any = primitives.constant_range  # (low, high), or None
        self._nodes = []
        for number, arity in enumerate(primitives.arities):
            node = _Node(number)
            node.arity = arity
            node.args = [object] * arity
            self._nodes.append(node)

        # The last primitive stands for a constant, so the slice leaves out only that one.
        usable = self._nodes if draws_constants else self._nodes[: primitives.constant_number]
        terminals = [node for node in usable if not node.arity]
        functions = [node for node in usable if node.arity]
        self._primitive_set = SimpleNamespace(  # all that DEAP reads of a PrimitiveSet
            ret=object,
            terminals={object: terminals},
            primitives={object: functions},
            terminalRatio=len(terminals) / len(usable),
        )
        # Each level below the root adds at least the smallest arity to a tree's size. So a tree of
        # at most this many nodes cannot be too deep, and its height need not be measured.
        self._safe_size = MAX_DEPTH * min(node.arity for node in functions) + 1

    def to_tree(self, program: Program) -> gp.PrimitiveTree:
        tree = gp.PrimitiveTree([self._nodes[number] for number in program.code])
        for index, value in zip(self.find_constants(tree), program.constants, strict=True):
            tree[index] = self._make_constant(value)
        return tree

    def to_program(self, tree: gp.PrimitiveTree) -> Program:
        code = bytes(tree)
        constant = self._primitives.constant_number
        if self._constant_range and constant in code:
            values = tuple([node.value for node in tree if node == constant])
            return Program(self._primitives, code, values)
        return Program(self._primitives, code)

    def is_within_max_depth(self, tree: gp.PrimitiveTree) -> bool:
        return len(tree) <= self._safe_size or tree.height <= MAX_DEPTH

    def find_constants(self, nodes: list[_Node]) -> list[int]:
        """Return the indices of the nodes that are constants."""
        constant = self._primitives.constant_number
        if constant not in nodes:  # a quick way out for the many trees that have none
            return []
        return [index for index, node in enumerate(nodes) if node == constant]

    def grow(self, min_depth: int, max_depth: int) -> list[_Node]:
        """Return the nodes of a random tree, grown by Koza's "ramped half-and-half".

        Half of such trees have all their leaves at one depth, and the others are uneven.
        """
        nodes = gp.genHalfAndHalf(self._primitive_set, min_depth, max_depth)
        for index in self.find_constants(nodes):
            value = random.uniform(*self._constant_range)
            nodes[index] = self._make_constant(_round_constant(value))
        return nodes

    def mutate_subtree(self, tree: gp.PrimitiveTree, max_depth: int) -> gp.PrimitiveTree:
        """Replace a random subtree with a newly grown one, and return the tree."""
        # DEAP passes `pset` and `type_` to the function that grows the subtree. Ours needs neither.
        gp.mutUniform(
            tree,
            lambda pset, type_: self.grow(min_depth=0, max_depth=max_depth),
            self._primitive_set,
        )
        return tree

    def mutate_constants(self, tree: gp.PrimitiveTree, indices: list[int]) -> gp.PrimitiveTree:
        """Move one or two of the constants at these indices, and return the tree.

        Step sizes span three powers of ten, as we cannot know how far off a constant is.
        """
        low, high = self._constant_range
        exponent = random.uniform(*_STEP_EXPONENTS)
        step_size = (high - low) * 10**exponent
        chosen = {random.choice(indices), random.choice(indices)}  # one index, if drawn twice
        for index in chosen:
            value = random.gauss(tree[index].value, step_size)
            tree[index] = self._make_constant(_round_constant(value))
        return tree

    def _make_constant(self, value: float) -> _Node:
        node = _Node(self._primitives.constant_number)
        node.value = value
        return node


def _round_constant(value: float) -> float:
    """Round to six significant digits, which are few enough to read in a program's text."""
    return float(f"{value:.6g}")
