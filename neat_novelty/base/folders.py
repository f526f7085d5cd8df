"""The folders that results go in: making one, locking it, and staying inside it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from neat_novelty.base.files import try_writing, write_error
from neat_novelty.base.sequences import numbered_names
from neat_novelty.errors import FileError

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

_LOCK_FILE = ".lock"
_MAX_NAME_LENGTH = 80


def check_inside(folder: Path, subfolder: Path) -> Path:
    """Return `folder / subfolder`. Raise a FileError if a link would take our writes elsewhere."""
    path = folder
    for name in subfolder.parts:
        expected = path.resolve() / name
        path = path / name
        # The second test catches a Windows junction, a kind of link that `is_symlink` misses.
        if path.is_symlink() or path.resolve() != expected:
            raise FileError(f"{path}: is a link, which is never followed. Put a copy in its place.")
        if path.exists() and not path.is_dir():
            raise FileError(f"{path}: should be a folder of runs. Move it away.")
    return path


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other processes out of a folder. If this process dies, the system frees the lock."""
    try:
        if sys.platform == "win32":  # Windows cannot lock a folder, so lock a file inside it
            handle = os.open(folder / _LOCK_FILE, os.O_CREAT | os.O_RDWR | os.O_TEMPORARY)
        else:
            handle = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise FileError(f"{folder}: cannot be used ({error.strerror}). Check the path.") from None
    try:
        _take_lock(handle, folder)
        yield
    finally:
        os.close(handle)


def _take_lock(handle: int, folder: Path) -> None:
    """Lock an open file or folder without waiting. Raise a FileError if it is locked already."""
    try:
        if sys.platform == "win32":
            msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        raise FileError(
            f"{folder}: another process is working in it. Wait for that one, or stop it."
        ) from None
    except OSError:
        pass  # some network disks have no locks, and must still be usable


@contextmanager
def new_folder(path: str | Path | None, name: str) -> Iterator[Path]:
    """Yield an empty, locked folder for results: `path`, or else a new one called runs/NAME."""
    try:
        folder = _make_numbered_folder(name) if path is None else Path(path)
        folder.mkdir(parents=True, exist_ok=True)
        try_writing(folder)
    except OSError as error:
        raise write_error(path or "runs", error) from None
    with locked(folder):
        if any(entry != _LOCK_FILE for entry in os.listdir(folder)):
            raise FileError(
                f"{folder}: already holds files, and results are never overwritten. "
                "Name a new or empty folder."
            )
        yield folder


def _make_numbered_folder(name: str) -> Path:
    """Create and return the first of runs/NAME, runs/NAME-2, ... that does not exist yet."""
    safe_name = "".join(letter if letter.isalnum() else "-" for letter in name)
    stem = safe_name[-_MAX_NAME_LENGTH:].strip("-")  # keep the end of a long name
    Path("runs").mkdir(exist_ok=True)
    names = numbered_names(stem)
    while True:
        folder = Path("runs", next(names))
        with suppress(FileExistsError):  # then try the next name
            folder.mkdir()
            return folder
