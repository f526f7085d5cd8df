"""Writing and reading a checkpoint, which holds a search's state in one .npz file.

The state is stored as JSON. Each NumPy array is stored beside it, and the JSON refers to the array
by name, as in {"$array": "array0"}.
"""

import json
import zipfile
import zlib
from pathlib import Path

import numpy as np

from neat_novelty.base.files import MEGABYTE, Data, atomic_write, make_stamp, retry_while_in_use
from neat_novelty.base.stored import check_stamp, report_damage
from neat_novelty.errors import FileError, FileInUse
from neat_novelty.runner.storage import migrations

VERSION = 4
_MOST_MEGABYTES = 4096
# A damaged file may raise any of these.
_READ_ERRORS = (
    OSError, ValueError, LookupError, TypeError, AttributeError, EOFError, MemoryError,
    RuntimeError, zipfile.BadZipFile, zlib.error,
)  # fmt: skip


def write_checkpoint(path: Path, state: Data) -> None:
    """Save a state of JSON values and NumPy arrays, replacing any earlier file in one step."""
    arrays: Data = {}

    def encode_numpy(value: object) -> object:
        """Convert a value that `json.dumps` cannot write. An array is put aside in `arrays`."""
        if isinstance(value, np.generic):
            return value.item()
        name = f"array{len(arrays)}"
        arrays[name] = np.asarray(value)
        if arrays[name].dtype.hasobject:
            raise TypeError(f"a checkpoint holds only JSON and arrays, not {type(value).__name__}")
        return {"$array": name}

    text = json.dumps(state | make_stamp("checkpoint", VERSION), default=encode_numpy)
    with atomic_write(path) as temporary:
        # An .npz file holds only arrays, so the JSON text goes in as an array of bytes.
        np.savez(temporary, state=np.frombuffer(text.encode(), dtype=np.uint8), **arrays)


def read_checkpoint(path: Path) -> Data:
    """Return a checkpoint's state, migrated to today's version. Raises FileError if damaged."""
    try:
        # An .npz is a zip file, so its size and checksums can be checked before it is unpacked.
        with retry_while_in_use(lambda: zipfile.ZipFile(path), path) as bundle:
            unpacked_size = sum(item.file_size for item in bundle.infolist())
            if unpacked_size > _MOST_MEGABYTES * MEGABYTE:
                raise ValueError(f"it holds more than the limit of {_MOST_MEGABYTES} MB")
            if bundle.testzip():  # this returns the name of the first bad file, if there is one
                raise ValueError("a checksum is wrong")
        with np.load(path, allow_pickle=False) as arrays:

            def decode_array(item: Data) -> object:
                return arrays[item["$array"]] if "$array" in item else item

            state = json.loads(arrays["state"].tobytes(), object_hook=decode_array)
    except FileInUse:
        raise
    except _READ_ERRORS as error:
        raise FileError(
            f"{path}: damaged ({error}). Use another copy, or delete it to resume from the start."
        ) from None
    with report_damage(path):
        return migrations.migrate_checkpoint(check_stamp(state, path, "checkpoint", VERSION))
