"""The folders that results go in: making one, locking it, and staying inside it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from neat_novelty.base.files import try_writing, unwritable
from neat_novelty.errors import FileError

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

_LOCK = ".lock"


def check_inside(folder: Path, part: Path) -> Path:
    """Return the sub-folder `folder / part`, unless a link would take our writes elsewhere."""
    path = folder
    for name in part.parts:
        real, path = path.resolve() / name, path / name
        if path.is_symlink() or path.resolve() != real:  # the second finds Windows's junctions
            raise FileError(f"{path}: is a link, which is never followed. Put a copy in its place.")
        if path.exists() and not path.is_dir():
            raise FileError(f"{path}: should be a folder of runs. Move it away.")
    return path


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other processes out of a folder. The system lets go of the lock when ours ends."""
    try:
        if sys.platform == "win32":  # which cannot lock the folder itself
            handle = os.open(folder / _LOCK, os.O_CREAT | os.O_RDWR | os.O_TEMPORARY)
        else:
            handle = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise FileError(f"{folder}: cannot be used ({error.strerror}). Check the path.") from None
    try:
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
        yield
    finally:
        os.close(handle)


@contextmanager
def new_folder(path: str | Path | None, name: str) -> Iterator[Path]:
    """An empty, locked folder for results: `path`, or the first free of runs/name, name-2, ..."""
    try:
        folder = _free_folder(name) if path is None else Path(path)
        folder.mkdir(parents=True, exist_ok=True)
        try_writing(folder)
    except OSError as error:
        raise unwritable(path or "runs", error) from None
    with locked(folder):
        if set(os.listdir(folder)) - {_LOCK}:
            raise FileError(
                f"{folder}: already holds files, and results are never overwritten. "
                "Name a new or empty folder."
            )
        yield folder


def _free_folder(name: str) -> Path:
    stem = "".join(c if c.isalnum() else "-" for c in name)[-80:].strip("-")
    Path("runs").mkdir(exist_ok=True)
    number = 1
    while True:
        folder = Path("runs", stem if number == 1 else f"{stem}-{number}")
        with suppress(FileExistsError):
            folder.mkdir()
            return folder
        number += 1
