"""Reading back the JSON that we stored, and saying what is wrong with a file that does not fit."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from neat_novelty.base.files import Data, decode, read_bytes
from neat_novelty.errors import FileError, InputError

GZIP = b"\x1f\x8b"  # how a compressed file starts, such as a checkpoint of neat-python
# A pickle starts with one of these, depending on its protocol and on whether it is compressed.
_PICKLE_STARTS = (b"\x80", b"ccopy_reg", b"(i", b"(dp", b"(lp", GZIP)


def check_stamp(data: object, path: str | Path, kind: str, version: int) -> Data:
    """Return a file's data, or raise a FileError if it is of another kind or a newer version."""
    if not isinstance(data, dict) or not str(data.get("format")).startswith("neat-novelty "):
        raise FileError(f"{path}: not a neat-novelty {kind} file. Check the path.")
    file_kind = data["format"].removeprefix("neat-novelty ")
    if file_kind != kind:
        raise FileError(
            f"{path}: holds a {file_kind!r:.40}, so it is not a neat-novelty {kind} file. "
            f"Give a {kind} here."
        )
    file_version = data.get("version")
    if type(file_version) is not int or file_version < 1:
        raise FileError(
            f"{path}: damaged, its format version is {file_version!r}. Use another copy."
        )
    if file_version > version:
        raise FileError(
            f"{path}: format version {file_version} is newer than this release reads ({version}). "
            "Upgrade neat-novelty."
        )
    return data


def read_json(path: str | Path, kind: str, version: int, megabytes: int = 16) -> Data:
    """Return the data in one of our JSON files, after checking its kind and its version."""
    return check_stamp(read_any_json(path, kind, megabytes), path, kind, version)


def read_any_json(
    path: str | Path, kind: str, megabytes: int, pickle_advice: Callable[[bytes], str] | None = None
) -> object:
    """Return whatever JSON a file holds, or raise a FileError.

    If the file is a pickle, `pickle_advice(content)` tells the user how to convert it.
    """
    content = read_bytes(path, megabytes)
    text = decode(content)
    if not text.strip():
        raise FileError(f"{path}: the file is empty. Make it again, or use another copy.")
    if content.startswith(_PICKLE_STARTS):
        advice = pickle_advice(content) if pickle_advice else "make it again with this release"
        raise FileError(
            f"{path}: looks like a pickle, which is never opened because loading one can run any "
            f"code. A {kind} file is JSON: {advice}."
        )
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise FileError(
            f"{path}: cut short, or not a {kind} file (bad JSON: {error}). Use another copy."
        ) from None


@contextmanager
def report_damage(path: str | Path) -> Iterator[None]:
    """Report the file as damaged if the `with` block fails to rebuild objects from its data."""
    try:
        yield
    except InputError:  # it is a ValueError too, but already has a good message
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise FileError(f"{path}: damaged ({cause}). Use another copy.") from None
