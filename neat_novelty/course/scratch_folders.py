"""Temporary folders. A full disk stops the marking, as it must never cost a student marks."""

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
        raise _disk_full_error(error) from None
    with folder as name:
        yield Path(name)


def require_disk_space(folder: Path, error: Exception | None = None) -> None:
    """Stop the marking if this error came from a full disk, or if the folder is full now."""
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        raise _disk_full_error(error) from None
    try:
        with tempfile.TemporaryFile(dir=folder) as test_file:
            test_file.write(bytes(MEGABYTE))
    except OSError as write_error:
        raise _disk_full_error(write_error) from None


def _disk_full_error(error: OSError) -> InputError:
    return InputError(
        f"The folder for temporary files cannot be written ({error.strerror}), so no marks were "
        "given. Free some space there, or set TMPDIR to a folder on another disk."
    )
