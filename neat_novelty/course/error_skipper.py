"""Rewriting a student's functions so that, for a while, a statement that fails is skipped.

A learner that fails on its first step never remembers that step, so every later step fails too.
Skipping the first step's failure lets the learner's other parts be checked.
"""

import ast
from contextlib import AbstractContextManager
from types import ModuleType

_SKIPPER_NAME = "__error_skipper__"  # the global by which the student's module reaches the skipper


class _ErrorSkipper(AbstractContextManager):
    """An _ErrorSkipper is a context manager that swallows errors, but only while it is enabled."""

    enabled = False

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> bool:
        """Return whether to skip the error. If this returns True, Python swallows the error."""
        return self.enabled and isinstance(error, Exception)


ERROR_SKIPPER = _ErrorSkipper()


def install_error_skipper(tree: ast.Module, module: ModuleType) -> None:
    """Put each statement of the tree's functions inside a `with` of ERROR_SKIPPER."""
    setattr(module, _SKIPPER_NAME, ERROR_SKIPPER)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    for function in functions:
        _StatementWrapper().generic_visit(function)
    ast.fix_missing_locations(tree)


class _StatementWrapper(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        """Turn a statement, and each statement in it, into `with __error_skipper__: statement`."""
        self.generic_visit(node)  # calls `visit` on each of the node's children
        if not isinstance(node, ast.stmt):
            return node
        skipper = ast.withitem(ast.Name(_SKIPPER_NAME, ast.Load()))
        return ast.copy_location(ast.With(items=[skipper], body=[node]), node)
