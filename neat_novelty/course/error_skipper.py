"""Rewriting a student's functions so that, for a while, a statement that fails is skipped.

A learner that fails on its first step never remembers that step, so every later one fails too.
Skipping the failure once lets its other parts be checked.
"""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

_SKIPPER_NAME = "__error_skipper__"  # the global by which the student's module reaches the skipper


class ErrorSkipper:
    """An ErrorSkipper is a context manager that swallows errors, but only while it is enabled."""

    def __init__(self) -> None:
        self._enabled = False

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> bool:
        """Return True, which tells Python to swallow the error, if it is to be skipped."""
        return self._enabled and isinstance(error, Exception)

    @contextmanager
    def enabled_if(self, condition: bool) -> Iterator[None]:
        """Skip errors during the `with` block, if the condition is true."""
        self._enabled = condition
        try:
            yield
        finally:
            self._enabled = False

    def install(self, tree: ast.Module, module: ModuleType) -> None:
        """Put each statement of the tree's functions inside a `with` of this skipper."""
        setattr(module, _SKIPPER_NAME, self)
        functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
        for function in functions:
            _StatementWrapper().generic_visit(function)
        ast.fix_missing_locations(tree)


class _StatementWrapper(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        """Turn a statement, and each statement in it, into `with __error_skipper__: statement`."""
        self.generic_visit(node)
        if not isinstance(node, ast.stmt):
            return node
        skipper = ast.withitem(ast.Name(_SKIPPER_NAME, ast.Load()))
        return ast.copy_location(ast.With(items=[skipper], body=[node]), node)
