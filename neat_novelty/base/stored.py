"""Reading back the JSON that we stored, and saying what is wrong with a file that does not fit."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from neat_novelty.base.files import Data, decode, read_bytes
from neat_novelty.errors import FileError, InputError

GZIP = b"\x1f\x8b"  # how a compressed file starts, such as a checkpoint of neat-python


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


def read_json(path: str | Path, kind: str, version: int, megabytes: int = 16) -> Data:
    return check_stamp(read_any_json(path, kind, megabytes), path, kind, version)


def read_any_json(
    path: str | Path, kind: str, megabytes: int, way_in: Callable[[bytes], str] | None = None
) -> object:
    """Return a file's JSON. Given a pickle's bytes, `way_in` says how to convert it oneself."""
    content = read_bytes(path, megabytes)
    text = decode(content)
    if not text.strip():
        raise FileError(f"{path}: the file is empty. Make it again, or use another copy.")
    if content.startswith((b"\x80", b"ccopy_reg", b"(i", b"(dp", b"(lp", GZIP)):
        advice = way_in(content) if way_in else "make it again with this release"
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
def reading(path: str | Path) -> Iterator[None]:
    """Around code that rebuilds objects from a file's data: what does not fit is damage."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise FileError(f"{path}: damaged ({cause}). Use another copy.") from None
