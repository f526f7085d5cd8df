"""Checks for the package's optional dependencies (pip's "extras"), and advice on installing."""

from importlib.util import find_spec
from pathlib import Path

from neat_novelty.base.shell import python
from neat_novelty.errors import InputError

_MODULES_BY_EXTRA = {
    "experiments": ("numba", "scipy", "tqdm", "deap", "cloudpickle"),
    "robots": ("mujoco", "numba", "scipy"),
    "gym": ("gymnasium", "scipy"),
    "cluster": ("distributed", "cloudpickle"),
}
_PLATFORM_NOTES = {"robots": " (not for Python 3.10, Intel Macs or ARM Windows)"}


def has_extra(extra: str) -> bool:
    """Return whether every module of the extra is installed, without importing any."""
    return all(find_spec(module) for module in _MODULES_BY_EXTRA[extra])


def require_extra(extra: str, feature: str) -> None:
    """Raise an InputError that says how to install the extra, if it is missing."""
    if not has_extra(extra):
        note = _PLATFORM_NOTES.get(extra, "")
        raise InputError(f"{feature} needs the [{extra}] extra{note}: {install_command(extra)}")


def install_command(extra: str) -> str:
    """Return the pip command that adds the extra, to a git clone or to an installed wheel."""
    project_root = Path(__file__).parents[2]
    if (project_root / "pyproject.toml").exists():
        return f'{python()} -m pip install ".[{extra}]", in the clone'
    # The package is already installed, so pip fetches only the extra's dependencies.
    return f'{python()} -m pip install "neat-novelty[{extra}]"'
