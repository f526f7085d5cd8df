"""Running a student's functions so that, for a while, a statement that fails is skipped.

A learner that fails on its first step never remembers that step, so every later one fails too.
Skipping the failure once lets its other parts be seen.
"""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType


class Forgiveness:
    """The `with` around each statement. It swallows an error only while it is granted."""

    def __init__(self) -> None:
        self._granted = False

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> bool:
        return self._granted and isinstance(error, Exception)

    @contextmanager
    def granted(self, granted: bool) -> Iterator[None]:
        self._granted = granted
        try:
            yield
        finally:
            self._granted = False

    def add_to(self, tree: ast.Module, module: ModuleType) -> None:
        """Put each statement of the tree's functions inside a `with` of this object."""
        vars(module)["__forgiveness__"] = self
        for function in [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]:
            _Wrapper().generic_visit(function)
        ast.fix_missing_locations(tree)


class _Wrapper(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node, ast.stmt):
            return node
        guard = ast.withitem(ast.Name("__forgiveness__", ast.Load()))
        return ast.copy_location(ast.With([guard], [node]), node)
