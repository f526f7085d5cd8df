"""Finding the submissions among the paths that were given."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from neat_novelty.base.text import listed
from neat_novelty.course.parts import ASSIGNMENTS, PARTS, SEARCH, XOR
from neat_novelty.errors import FileError

_DEPTHS = ("*.py", "*/*.py", "*/*/*.py", "*/*/*/*.py")
EXPECTED = listed(list(PARTS), "or")


@dataclass(frozen=True)
class Submission:
    name: str
    files: dict[str, Path]  # by the handout's name for each
    due: tuple[str, ...]  # the files that earn marks, whether or not they are there

    @property
    def helpers(self) -> dict[str, Path]:
        """The other Python files that lie beside them."""
        folders = {path.parent for path in self.files.values()}
        found = [path for folder in folders for path in folder.glob("*.py") if path.is_file()]
        return {path.name: path for path in found if path.name not in PARTS}


def find_submissions(paths: Sequence[str]) -> list[Submission]:
    found = [submission for path in paths for submission in _in_path(Path(path))]
    if not any(submission.files for submission in found):
        raise FileError(f"{paths[0]}: no {EXPECTED} here. Give such a file, or its folder.")
    return list({submission.name: submission for submission in found}.values())


def _role(path: Path) -> str | None:
    """The handout's name for a file, which a course's website may have added to."""
    if path.suffix.lower() != ".py" or path.name.startswith("."):
        return None
    return next((file for file in PARTS if file[:-3].lower() in path.stem.lower()), None)


def _files_in(folder: Path) -> dict[str, Path]:
    """Of several files for one role, that with the shortest name."""
    paths = sorted(folder.glob("*.py"), key=lambda path: (-len(path.name), path.name))
    return {role: path for path in paths if path.is_file() and (role := _role(path))}


def _in_path(path: Path) -> list[Submission]:
    if not path.exists():
        raise FileError(f"{path}: no such file or folder. Check the path.")
    if not path.is_dir():
        role = _role(path)
        beside = {k: v for k, v in _files_in(path.parent).items() if (role, k) == (XOR, SEARCH)}
        return [
            Submission(str(path), beside | {role: path} if role else {}, (role,) if role else ())
        ]
    homes = _homes(path)
    if len({home.relative_to(path).parts[:1] for home in homes}) > 1:  # a whole class
        folders = sorted(f for f in path.iterdir() if f.is_dir() and not _hidden(f.name))
        return [_in_folder(folder) for folder in folders]
    return [_in_folder(path)]


def _hidden(name: str) -> bool:
    return name.startswith((".", "__"))


def _homes(folder: Path) -> list[Path]:
    """The folder, if it holds an assignment's file, or else all those inside it that do."""
    if _files_in(folder):
        return [folder]
    paths = (path for depth in _DEPTHS for path in sorted(folder.glob(depth)) if _role(path))
    visible = (p for p in paths if not any(map(_hidden, p.relative_to(folder).parts)))
    return list(dict.fromkeys(path.parent for path in visible))


def _in_folder(folder: Path) -> Submission:
    files = {role: path for home in _homes(folder)[::-1] for role, path in _files_in(home).items()}
    due = [file for whole in ASSIGNMENTS if not files.keys().isdisjoint(whole) for file in whole]
    return Submission(str(folder), files, tuple(due))
