"""Our noveltySearch.py is installed, so an import finds it whenever a student's own is missing.

Nobody should run it while believing it to be theirs.
"""

import sys
from difflib import get_close_matches
from pathlib import Path

from neat_novelty.errors import InputError
from neat_novelty.lab.xor_config import SCRIPTS

_FILE = "noveltySearch.py"


def is_ours(file: str) -> bool:
    """Return whether this is one of the scripts that came with the package."""
    return Path(file).resolve().parent == SCRIPTS


def require_own_class(folder: Path) -> None:
    """Refuse the folder of the lab's assignment, if it lacks the student's file."""
    if not ((folder / "ASSIGNMENT.md").exists() and (folder / "neatXOR.py").exists()):
        return
    names = {path.name for path in folder.iterdir()}  # an import minds the case, on Windows too
    if _FILE not in names:
        scripts = [name for name in names - {"noveltyXOR.py"} if ".py" in name.lower()]
        alike = get_close_matches(_FILE, scripts, n=1)
        raise InputError(
            f"{folder}: has no {_FILE}, so our solution would run in place of yours. "
            f"Give {alike[0] if alike else 'your file'} just that name."
        )


def check_scripts_class(script: str) -> None:
    """If someone's own script has imported our class, refuse or say so."""
    imported = getattr(sys.modules.get("noveltySearch"), "__file__", None)
    if imported and is_ours(imported) and script.endswith(".py") and not is_ours(script):
        require_own_class(Path(script).absolute().parent)
        print(f"Code: our NoveltySearch, as no {_FILE} lies beside {script}.", file=sys.stderr)
