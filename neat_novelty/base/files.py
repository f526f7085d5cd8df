"""Reading users' files, and writing our files so that a crash never leaves one half written."""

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

MEGABYTE = 1024 * 1024
_PAUSES = (0.05, 0.1, 0.25, 0.6, 1.0, 0)  # seconds to wait after each try of a file that is in use
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08]")  # no text file holds the codes 0 to 8

Data = dict[str, Any]  # a JSON object; in a checkpoint, its values may be arrays too


def read_bytes(path: str | Path, megabytes: int) -> bytes:
    """Return a file's bytes. Raise a FileError if it is unreadable, or larger than `megabytes`."""
    limit = megabytes * MEGABYTE
    try:
        with open(path, "rb") as file:
            content = file.read(limit + 1)  # one byte more shows that the file is too large
    except OSError as error:
        raise read_error(path, error) from None
    if len(content) > limit:
        raise FileError(f"{path}: larger than the limit of {megabytes} MB. Is it the right file?")
    return content


def read_text(path: str | Path, megabytes: int = 1) -> str:
    """Return a file's text. Its line endings are left as they are, so use `splitlines`."""
    return decode(read_bytes(path, megabytes))


def decode(content: bytes) -> str:
    """Decode bytes that hold UTF-8, UTF-16 or UTF-32 text."""
    return wrap_as_text(io.BufferedReader(io.BytesIO(content))).read()


def wrap_as_text(file: io.BufferedReader) -> TextIO:
    """Wrap a binary file so that it reads as UTF-8, UTF-16 or UTF-32 text, whichever it holds.

    A byte-order mark is dropped, and an invalid byte becomes the replacement character U+FFFD.
    """
    encoding = json.detect_encoding(file.peek(4))  # this works on any text, and not only on JSON
    return io.TextIOWrapper(file, encoding, errors="replace", newline="")


def is_binary(text: str) -> bool:
    """Return whether the text seems to come from a binary file, such as a picture or workbook."""
    return bool(_CONTROL_CHARACTER.search(text[:1000]))


def require_text(text: str, source: str | Path) -> None:
    if is_binary(text):
        raise FileError(f"{source}: not a text file. Check the path, or save it as plain text.")


def read_error(path: str | Path, error: OSError) -> FileError:
    return FileError(f"{path}: cannot be read ({error.strerror}). Check the path.")


def write_error(path: str | Path, error: OSError) -> FileError:
    return FileError(f"{path}: cannot be written ({error.strerror}). Use another folder or name.")


def check_writable(path: str | Path) -> None:
    """Fail now, rather than after the work, if the file could not be written."""
    if Path(path).is_dir():
        raise FileError(f"{path}: is a folder, so cannot be written as a file. Rename it.")
    try:
        try_writing(Path(path).parent)
    except OSError as error:
        raise write_error(path, error) from None


def try_writing(folder: Path) -> None:
    """Create and delete a file in the folder. This raises OSError if the folder is not writable.

    `tempfile` is no use here: on Windows it would keep trying other file names for minutes.
    """
    probe = folder / _temporary_name()
    probe.touch(exist_ok=False)
    probe.unlink()


def _temporary_name() -> str:
    """Return a name for a hidden file. It is random, so nobody can plant a link with that name."""
    return f".{os.urandom(8).hex()}.part"


def retry_while_in_use(action: Callable[[], object], path: str | Path) -> Any:
    """Return `action()`, retrying for two seconds while another program has the file open.

    Two seconds is long enough for a virus scanner to finish with the file.
    """
    for pause in _PAUSES:
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    raise FileInUse(
        f"{path}: another program has it open, such as Excel, OneDrive or a virus scanner, or it "
        "is protected. Close it there, and try again."
    )


@contextmanager
def atomic_write(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path to write to, and rename that file to `path` on success.

    If `path` is a link, the link is replaced, and the file that it points to is left alone.
    """
    target = Path(path)
    temporary = target.parent / (_temporary_name() + target.suffix)
    try:
        yield temporary
        retry_while_in_use(lambda: temporary.replace(target), path)
    except OSError as error:
        raise write_error(path, error) from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_text(path: str | Path, text: str) -> None:
    with atomic_write(path) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


def make_stamp(kind: str, version: int) -> Data:
    """Return the two entries that tell a reader which of our formats a file is in."""
    return {"format": f"neat-novelty {kind}", "version": version}


def write_json(path: str | Path, kind: str, version: int, content: Data) -> None:
    """Write the content as a JSON file that records its kind and its format's version."""
    text = json.dumps(make_stamp(kind, version) | content, indent=1, allow_nan=False)
    write_text(path, text + "\n")
