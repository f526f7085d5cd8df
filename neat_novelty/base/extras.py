"""The package's extras: whether one is installed, and how to get it."""

from importlib.util import find_spec
from pathlib import Path

from neat_novelty.base.shell import python
from neat_novelty.errors import InputError

_EXTRAS = {
    "experiments": ("numba", "scipy", "tqdm", "deap", "cloudpickle"),
    "robots": ("mujoco", "numba", "scipy"),
    "gym": ("gymnasium", "scipy"),
    "cluster": ("distributed", "cloudpickle"),
}
_LIMITS = {"robots": " (not for Python 3.10, Intel Macs or ARM Windows)"}


def has_extra(extra: str) -> bool:
    return all(find_spec(module) for module in _EXTRAS[extra])


def require_extra(extra: str, what: str) -> None:
    if not has_extra(extra):
        needs = f"{what} needs the [{extra}] extra{_LIMITS.get(extra, '')}"
        raise InputError(f"{needs}: {install_command(extra)}")


def install_command(extra: str) -> str:
    """Return the command that adds this extra. Whoever has only the wheel has no clone to name."""
    if (Path(__file__).parents[2] / "pyproject.toml").exists():
        return f'{python()} -m pip install ".[{extra}]", in the clone'
    # pip finds the package itself installed, and fetches only what the extra adds.
    return f'{python()} -m pip install "neat-novelty[{extra}]"'
