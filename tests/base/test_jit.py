"""numba's cache: when it is renewed, and what happens when it cannot be written."""

import shutil
from pathlib import Path

import pytest

import neat_novelty

KERNEL = """
from neat_novelty.base.jit import jit
from neat_novelty.constants import RADIUS

@jit()
def radius():
    return RADIUS
"""
CALL = "from neat_novelty.kernel import radius; print(radius())"


@pytest.fixture
def package(monkeypatch):
    """Copy the package to the working folder, which `python -c` imports first."""
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    source = Path(neat_novelty.__file__).parent
    ignore = shutil.ignore_patterns("__pycache__")
    copy = Path(shutil.copytree(source, "neat_novelty", ignore=ignore))
    (copy / "kernel.py").write_text(KERNEL)
    (copy / "constants.py").write_text("RADIUS = 8")
    return copy


def test_an_edit_to_an_imported_file_is_compiled_in(package, python):
    first = python("-c", CALL)
    cached = python("-c", CALL)
    assert (first.stdout, cached.stdout) == ("8\n", "8\n")
    assert "compiling" in first.stderr and not cached.stderr
    (package / "constants.py").write_text("RADIUS = 9")
    assert python("-c", CALL).stdout == "9\n"


def test_with_nowhere_to_write_it_compiles_without_a_cache(package, python, monkeypatch):
    (package / "__pycache__").touch()  # a file, so that not even root can make the folder
    monkeypatch.setenv("XDG_CACHE_HOME", str(package.resolve() / "__pycache__"))
    assert python("-c", CALL).stdout == "8\n"
    assert not list(Path().rglob("*.nbi"))


def test_a_cache_that_fails_after_it_was_chosen_does_no_harm(package, python):
    spoil = "[(shutil.rmtree(f), f.touch()) for f in Path('neat_novelty/__pycache__').glob('*-*')]"
    script = f"import shutil; from pathlib import Path; {CALL.replace(';', f'; {spoil};')}"
    assert python("-c", script).stdout == "8\n"
    assert not list(Path().rglob("*.nbi"))


def test_from_a_deep_folder_no_path_in_the_cache_is_too_long_for_windows(
    package, python, monkeypatch, tmp_path_factory
):
    deep = Path("deep" * 20)
    deep.mkdir()
    package.rename(deep / "neat_novelty")
    monkeypatch.chdir(deep)
    user_cache = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(user_cache))
    assert python("-c", CALL).stdout == "8\n"
    (saved,) = [*Path().absolute().rglob("*.nbc"), *user_cache.rglob("*.nbc")]
    assert len(f"{saved}.tmp.0123456789abcdef") < 260
