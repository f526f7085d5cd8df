"""Listing all the files in a folder or a zip, with the zips inside it unpacked too."""

import re
import unicodedata
import zipfile
from collections import deque
from contextlib import suppress
from pathlib import Path, PurePath
from tempfile import mkdtemp

from neat_novelty.base.files import MEGABYTE
from neat_novelty.course.scratch_folders import require_disk_space
from neat_novelty.errors import FileError

Files = dict[PurePath, Path]  # from each file's name in the download to its path on the disk
TOP = PurePath()  # the name of the download itself

_MAX_BYTES = 2_000 * MEGABYTE
_MAX_FILES = 100_000
SIZE_LIMIT = f"the limit of {_MAX_BYTES // MEGABYTE:,} MB or {_MAX_FILES:,} files"
_MAX_DEPTH = 20
_MAX_NEARBY_FILES = 2_000
# These names are not a student's work: hidden files, caches and installed packages.
_JUNK = r"\..*|__MACOSX|__pycache__|site-packages|neat_novelty"
_NEVER_UNPACKED = r"(^|/)(site-packages|\.git/objects)/"


def is_junk(name: PurePath) -> bool:
    return bool(re.fullmatch(_JUNK, name.name))


def is_zip(name: PurePath) -> bool:
    return name.suffix.lower() == ".zip"


def list_files(top: Path, scratch: Path | None) -> Files:
    """List the files and folders under `top`, shallowest first, unpacking zips into `scratch`.

    With no scratch folder, no zip is opened, and the list stops at _MAX_NEARBY_FILES names.
    """
    if not top.exists():
        raise FileError(f"{top}: no such file or folder. Check the path.")
    files: Files = {}
    queue = deque([(TOP, top)])  # the (name, path) of each file or folder that is yet to be listed
    unpacked_bytes = 0
    while queue:
        name, path = queue.popleft()
        if len(name.parts) < _MAX_DEPTH and not is_junk(name):
            if scratch and is_zip(path) and path.is_file():
                try:
                    path, size = _unpack(path, scratch)  # from here on, the zip is a folder
                    unpacked_bytes += size
                except FileError:  # a student's bad zip stays a file, and does not stop the class
                    if name == TOP:
                        raise
            if path.is_dir():
                queue += [(name / child.name, child) for child in sorted(path.iterdir())]
        files[name] = path

        if scratch:
            if unpacked_bytes > _MAX_BYTES or len(files) + len(queue) > _MAX_FILES:
                raise FileError(
                    f"{top}: with the zips in it, is past {SIZE_LIMIT}. Check it in parts."
                )
        elif len(files) >= _MAX_NEARBY_FILES:
            break
    return files


def _unpack(path: Path, scratch: Path) -> tuple[Path, int]:
    """Unpack a zip into a new folder in `scratch`. Return the folder and its size in bytes."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = []
            for member in archive.infolist():
                member.filename = _repair_name(member.filename)
                if not re.search(_NEVER_UNPACKED, member.filename):
                    members.append(member)
            size = sum(member.file_size for member in members)  # zipfile unpacks no more than this
            if size <= _MAX_BYTES and len(members) <= _MAX_FILES:
                folder = Path(mkdtemp(dir=scratch))
                # Nothing lands outside the folder: extractall makes no symbolic links, and it
                # removes any ".." or drive letter from a name.
                archive.extractall(folder, members)
                return folder, size
    except Exception as error:  # each kind of compression has errors of its own
        require_disk_space(scratch, error)
        raise FileError(f"{path}: is damaged, or has a password. Download it again.") from None
    raise FileError(f"{path}: holds more than {SIZE_LIMIT}. Check it in parts.")


def _repair_name(name: str) -> str:
    """Undo what Windows and macOS do to the name of a file in a zip."""
    name = name.replace("\\", "/")  # from Windows PowerShell
    # macOS writes UTF-8 without saying so, which zipfile then reads as code page 437.
    with suppress(UnicodeError):
        name = name.encode("cp437").decode("utf-8")
    return unicodedata.normalize("NFC", name)
