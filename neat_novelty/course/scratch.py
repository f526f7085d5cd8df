"""Scratch folders. A full disk is the marker's trouble, and must never cost a student marks."""

import errno
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from neat_novelty.base.files import MEGABYTE
from neat_novelty.errors import InputError


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield an empty folder, and remove it afterwards."""
    try:
        folder = tempfile.TemporaryDirectory(prefix="check-", ignore_cleanup_errors=True)
    except OSError as error:
        raise _no_room(error) from None
    with folder as name:
        yield Path(name)


def require_room(folder: Path, error: Exception | None = None) -> None:
    """Stop the marking if this error came from a full disk, or if the folder takes no more."""
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        raise _no_room(error) from None
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(MEGABYTE))
    except OSError as refusal:
        raise _no_room(refusal) from None


def _no_room(error: OSError) -> InputError:
    return InputError(
        f"The folder for temporary files cannot be written ({error.strerror}), so no marks were "
        "given. Free some space there, or set TMPDIR to a folder on another disk."
    )
