"""Reading users' files, and writing ours so that a crash never leaves half of one."""

import io
import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from neat_novelty.errors import FileError, InputError

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

MEGABYTE = 1 << 20
_LOCK = ".lock"

Data = dict[str, Any]  # a JSON object; in a checkpoint, its values may be arrays too


def read_bytes(path: str | Path, megabytes: int) -> bytes:
    try:
        with open(path, "rb") as file:
            content = file.read(megabytes * MEGABYTE + 1)
    except OSError as error:
        raise _unreadable(path, error) from None
    if len(content) > megabytes * MEGABYTE:
        raise FileError(f"{path}: larger than the limit of {megabytes} MB. Is it the right file?")
    return content


def read_text(path: str | Path, megabytes: int = 1) -> str:
    """A file's text. Split it with `splitlines`."""
    return decode(read_bytes(path, megabytes))


def read_lines(path: str | Path) -> Iterator[str]:
    """The lines of a text file of any length, without their ends."""
    try:
        with open(path, "rb") as file, _as_text(file) as text:
            for number, line in enumerate(iter(lambda: text.readline(MEGABYTE), ""), 1):
                if number <= 2:
                    require_text(line, path)
                if len(line) == MEGABYTE:
                    raise FileError(
                        f"{path}, line {number}: past the limit of 1 MB. Is it the right file?"
                    )
                yield line.rstrip("\r\n")
    except OSError as error:
        raise _unreadable(path, error) from None


def decode(content: bytes) -> str:
    return _as_text(io.BufferedReader(io.BytesIO(content))).read()


def _as_text(file: io.BufferedReader) -> TextIO:
    """UTF-8, UTF-16 or UTF-32, less any byte-order mark. Any other byte becomes U+FFFD."""
    return io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), "replace", newline="")


def is_binary(text: str) -> bool:
    """Whether it starts as a picture, a workbook or a program does, and no text."""
    return bool(re.search(r"[\x00-\x08]", text[:1000]))


def require_text(text: str, source: str | Path) -> None:
    if is_binary(text):
        raise FileError(f"{source}: not a text file. Check the path, or save it as plain text.")


def _unreadable(path: str | Path, error: OSError) -> FileError:
    return FileError(f"{path}: cannot be read ({error.strerror}). Check the path.")


def _unwritable(path: str | Path, error: OSError) -> FileError:
    return FileError(f"{path}: cannot be written ({error.strerror}). Use another folder or name.")


def check_writable(path: str | Path) -> None:
    """Fail now, rather than after the work, if the file could not be written."""
    if Path(path).is_dir():
        raise FileError(f"{path}: is a folder, so cannot be written as a file. Rename it.")
    try:
        tempfile.TemporaryFile(dir=Path(path).parent).close()
    except OSError as error:
        raise _unwritable(path, error) from None


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a temporary name with the same suffix, and rename it to `path` on success."""
    target = Path(path)
    # Nobody can have left a link under this name. The rename replaces a link, and not its file.
    temporary = target.parent / f".{os.urandom(8).hex()}.part{target.suffix}"
    try:
        yield temporary
        temporary.replace(target)
    except OSError as error:
        raise _unwritable(path, error) from None
    finally:
        with suppress(OSError):
            temporary.unlink()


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


def write_text(path: str | Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


def stamped(kind: str, version: int, content: Data) -> Data:
    return {"format": f"neat-novelty {kind}", "version": version, **content}


def check_stamp(data: object, path: str | Path, kind: str, version: int) -> Data:
    """Refuse data of another kind, or from a newer release."""
    if not isinstance(data, dict) or not str(data.get("format")).startswith("neat-novelty "):
        raise FileError(f"{path}: not a neat-novelty {kind} file. Check the path.")
    if (other := data["format"].removeprefix("neat-novelty ")) != kind:
        raise FileError(
            f"{path}: holds a {other!r:.40}, so it is not a neat-novelty {kind} file. "
            f"Give a {kind} here."
        )
    found = data.get("version")
    if type(found) is not int or found < 1:
        raise FileError(f"{path}: damaged, its format version is {found!r}. Use another copy.")
    if found > version:
        raise FileError(
            f"{path}: format version {found} is newer than this release reads ({version}). "
            "Upgrade neat-novelty."
        )
    return data


def write_json(path: str | Path, kind: str, version: int, content: Data) -> None:
    write_text(path, json.dumps(stamped(kind, version, content), indent=1, allow_nan=False) + "\n")


def read_json(path: str | Path, kind: str, version: int, megabytes: int = 16) -> Data:
    return check_stamp(read_any_json(path, kind, megabytes), path, kind, version)


def read_any_json(path: str | Path, kind: str, megabytes: int) -> object:
    content = read_bytes(path, megabytes)
    text = decode(content)
    if not text.strip():
        raise FileError(f"{path}: the file is empty. Make it again, or use another copy.")
    if content.startswith((b"\x80", b"ccopy_reg", b"(i", b"(dp", b"(lp", b"\x1f\x8b")):
        raise FileError(
            f"{path}: looks like a pickle, which is never opened because loading one can run any "
            f"code. A {kind} file is JSON: make it again with this release."
        )
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise FileError(
            f"{path}: cut short, or not a {kind} file (bad JSON: {error}). Use another copy."
        ) from None


@contextmanager
def reading(path: str | Path) -> Iterator[None]:
    """Around code that rebuilds objects from a file's data: what does not fit is damage."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise FileError(f"{path}: damaged ({cause}). Use another copy.") from None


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
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise _unwritable(path or "runs", error) from None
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
