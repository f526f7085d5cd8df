"""The package's shape, and its public API as an editor sees it."""

import ast
from pathlib import Path

import grimp
import pytest

import neat_novelty

PACKAGE = Path(neat_novelty.__file__).parent
HEAVY = {"matplotlib", "PIL", "neat", "numba", "scipy", "tqdm", "mujoco", "gymnasium"}
HEAVY |= {"distributed", "cloudpickle", "deap", "IPython"}


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph("neat_novelty", include_external_packages=True, cache_dir=None)


def test_no_module_is_on_an_import_circle(graph):
    for module in graph.modules - {"neat_novelty"}:  # whose exports are imported on first use
        for imported in graph.find_modules_directly_imported_by(module):
            assert module not in graph.find_upstream_modules(imported), (module, imported)


def test_an_import_inside_a_function_keeps_out_a_heavy_library(graph):
    not_for_the_lab = {f"neat_novelty.networks.{name}" for name in ("export", "listing", "loading")}
    for path in PACKAGE.rglob("*.py"):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
        for node in (node for function in functions for node in ast.walk(function)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = getattr(node, "module", None) or node.names[0].name
                if module.startswith("neat_novelty"):
                    heavy = HEAVY & graph.find_upstream_modules(module)
                    assert heavy or module in not_for_the_lab, (path, module)
                else:  # a student's noveltySearch.py is run only when it is asked for
                    assert module.split(".")[0] in HEAVY | {"noveltySearch"}, (path, module)


def test_editors_are_shown_every_export_at_its_home():
    stub = {}
    exec((PACKAGE / "__init__.pyi").read_text(encoding="utf-8"), stub)
    assert stub["__all__"] == neat_novelty.__all__
    assert all(stub[name] is getattr(neat_novelty, name) for name in stub["__all__"])
    assert all(name in dir(neat_novelty) for name in stub["__all__"])
