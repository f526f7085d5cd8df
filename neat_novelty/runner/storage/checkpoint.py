"""A search's state in one file: JSON and NumPy arrays in an .npz, which checks its own CRCs."""

import json
import zipfile
import zlib
from pathlib import Path

import numpy as np

from neat_novelty.base.files import MEGABYTE, Data, patiently, replacing, stamped
from neat_novelty.base.stored import check_stamp, reading
from neat_novelty.errors import FileError, FileInUse
from neat_novelty.runner.storage import migrations

VERSION = 4
_MEGABYTES = 4096


def write_checkpoint(path: Path, state: Data) -> None:
    arrays: Data = {}

    def set_aside(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        name = f"array{len(arrays)}"
        arrays[name] = np.asarray(value)
        if arrays[name].dtype.hasobject:
            raise TypeError(f"a checkpoint holds only JSON and arrays, not {type(value).__name__}")
        return {"$array": name}

    text = json.dumps(state | stamped("checkpoint", VERSION, {}), default=set_aside)
    with replacing(path) as temporary:
        np.savez(temporary, state=np.frombuffer(text.encode(), dtype=np.uint8), **arrays)


def read_checkpoint(path: Path) -> Data:
    try:
        with patiently(lambda: zipfile.ZipFile(path), path) as bundle:
            if sum(item.file_size for item in bundle.infolist()) > _MEGABYTES * MEGABYTE:
                raise ValueError(f"it holds more than the limit of {_MEGABYTES} MB")
            if bundle.testzip():
                raise ValueError("a checksum is wrong")
        with np.load(path, allow_pickle=False) as arrays:
            state = json.loads(
                arrays["state"].tobytes(),
                object_hook=lambda item: arrays[item["$array"]] if "$array" in item else item,
            )
    except FileInUse:
        raise
    except (
        OSError, ValueError, LookupError, TypeError, AttributeError, EOFError, MemoryError,
        RuntimeError, zipfile.BadZipFile, zlib.error,
    ) as error:  # fmt: skip
        raise FileError(
            f"{path}: damaged ({error}). Use another copy, or delete it to resume from the start."
        ) from None
    with reading(path):
        return migrations.checkpoint(check_stamp(state, path, "checkpoint", VERSION))
