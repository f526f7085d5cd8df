"""All that a folder or a zip holds, with the zips inside it unpacked too."""

import re
import unicodedata
import zipfile
from collections import deque
from contextlib import nullcontext, suppress
from pathlib import Path, PurePath
from tempfile import mkdtemp

from neat_novelty.base.files import MEGABYTE
from neat_novelty.course.scratch import require_room
from neat_novelty.errors import FileError

Files = dict[PurePath, Path]  # by the name that each had in the download, where it is now

_MOST_BYTES, _MOST_FILES, _DEEPEST = 2_000 * MEGABYTE, 100_000, 20
LIMIT = f"the limit of {_MOST_BYTES // MEGABYTE:,} MB or {_MOST_FILES:,} files"
_MOST_NEIGHBOURS = 2_000
# What computers leave in folders, and installed packages, which are not a student's work.
_LITTER = r"\..*|__MACOSX|__pycache__|site-packages|neat_novelty"
_NEVER_UNPACKED = r"(^|/)(site-packages|\.git/objects)/"


def is_litter(name: PurePath) -> bool:
    return bool(re.fullmatch(_LITTER, name.name))


def contents(top: Path, scratch: Path | None) -> Files:
    """Every file and folder, nearest first. An inner zip that cannot be unpacked stays a file.

    With no scratch folder, this is a file's surroundings: the nearest only, and no zip is opened.
    """
    if not top.exists():
        raise FileError(f"{top}: no such file or folder. Check the path.")
    found, waiting, size = Files(), deque([(PurePath(), top)]), 0
    while waiting and (scratch or len(found) < _MOST_NEIGHBOURS):
        name, path = waiting.popleft()
        if len(name.parts) < _DEEPEST and not is_litter(name):
            if scratch and path.suffix.lower() == ".zip" and path.is_file():
                # One student's zip must not stop the class.
                with suppress(FileError) if name.parts else nullcontext():
                    path, unpacked = _unpack(path, scratch)
                    size += unpacked
            if path.is_dir():
                waiting += [(name / inner.name, inner) for inner in sorted(path.iterdir())]
        found[name] = path
        if scratch and (size > _MOST_BYTES or len(found) + len(waiting) > _MOST_FILES):
            raise FileError(f"{top}: with the zips in it, is past {LIMIT}. Check it in parts.")
    return found


def _unpack(path: Path, scratch: Path) -> tuple[Path, int]:
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                member.filename = _name_of(member)
            members = [m for m in archive.infolist() if not re.search(_NEVER_UNPACKED, m.filename)]
            size = sum(member.file_size for member in members)  # zipfile unpacks no more than this
            if size <= _MOST_BYTES and len(members) <= _MOST_FILES:
                # It makes no links, and takes any ".." or drive out of a name.
                archive.extractall(folder := mkdtemp(dir=scratch), members)
                return Path(folder), size
    except Exception as error:  # each way of packing has errors of its own
        require_room(scratch, error)
        raise FileError(f"{path}: is damaged, or has a password. Download it again.") from None
    raise FileError(f"{path}: holds more than {LIMIT}. Check it in parts.")


def _name_of(member: zipfile.ZipInfo) -> str:
    name = member.filename.replace("\\", "/")  # from Windows PowerShell
    # macOS writes UTF-8 without saying so, which zipfile then reads as code page 437.
    with suppress(UnicodeError):
        name = name.encode("cp437").decode("utf-8")
    return unicodedata.normalize("NFC", name)
