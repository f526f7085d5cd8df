"""Reading users' files, and writing ours so that a crash never leaves half of one."""

import io
import json
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from neat_novelty.errors import FileError, FileInUse

MEGABYTE = 1 << 20
_PAUSES = (0.05, 0.1, 0.25, 0.6, 1.0, 0)  # seconds between tries of a file that is in use

Data = dict[str, Any]  # a JSON object; in a checkpoint, its values may be arrays too


def read_bytes(path: str | Path, megabytes: int) -> bytes:
    try:
        with open(path, "rb") as file:
            content = file.read(megabytes * MEGABYTE + 1)
    except OSError as error:
        raise unreadable(path, error) from None
    if len(content) > megabytes * MEGABYTE:
        raise FileError(f"{path}: larger than the limit of {megabytes} MB. Is it the right file?")
    return content


def read_text(path: str | Path, megabytes: int = 1) -> str:
    """A file's text. Split it with `splitlines`."""
    return decode(read_bytes(path, megabytes))


def decode(content: bytes) -> str:
    return text_of(io.BufferedReader(io.BytesIO(content))).read()


def text_of(file: io.BufferedReader) -> TextIO:
    """UTF-8, UTF-16 or UTF-32, less any byte-order mark. Any other byte becomes U+FFFD."""
    return io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), "replace", newline="")


def is_binary(text: str) -> bool:
    """Whether it starts as a picture, a workbook or a program does, and no text."""
    return bool(re.search(r"[\x00-\x08]", text[:1000]))


def require_text(text: str, source: str | Path) -> None:
    if is_binary(text):
        raise FileError(f"{source}: not a text file. Check the path, or save it as plain text.")


def unreadable(path: str | Path, error: OSError) -> FileError:
    return FileError(f"{path}: cannot be read ({error.strerror}). Check the path.")


def unwritable(path: str | Path, error: OSError) -> FileError:
    return FileError(f"{path}: cannot be written ({error.strerror}). Use another folder or name.")


def check_writable(path: str | Path) -> None:
    """Fail now, rather than after the work, if the file could not be written."""
    if Path(path).is_dir():
        raise FileError(f"{path}: is a folder, so cannot be written as a file. Rename it.")
    try:
        try_writing(Path(path).parent)
    except OSError as error:
        raise unwritable(path, error) from None


def try_writing(folder: Path) -> None:
    """Raises OSError at once. On Windows, `tempfile` would try other names for minutes."""
    trial = folder / f".{os.urandom(8).hex()}.part"
    trial.touch(exist_ok=False)
    trial.unlink()


def patiently(action: Callable[[], object], path: str | Path) -> Any:
    """Wait a moment for a program that has the file open. A virus scanner soon lets go."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    raise FileInUse(
        f"{path}: another program has it open, such as Excel, OneDrive or a virus scanner, or it "
        "is protected. Close it there, and try again."
    )


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a temporary name with the same suffix, and rename it to `path` on success."""
    target = Path(path)
    # Nobody can have left a link under this name. The rename replaces a link, and not its file.
    temporary = target.parent / f".{os.urandom(8).hex()}.part{target.suffix}"
    try:
        yield temporary
        patiently(lambda: temporary.replace(target), path)
    except OSError as error:
        raise unwritable(path, error) from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_text(path: str | Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


def stamped(kind: str, version: int, content: Data) -> Data:
    return {"format": f"neat-novelty {kind}", "version": version, **content}


def write_json(path: str | Path, kind: str, version: int, content: Data) -> None:
    write_text(path, json.dumps(stamped(kind, version, content), indent=1, allow_nan=False) + "\n")
