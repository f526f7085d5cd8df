"""Rewrite the tables of reference/settings.md from the parts' dataclasses."""

import re
from importlib import import_module
from pathlib import Path

from neat_novelty.base.settings import describe

PAGE = Path(__file__).parent / "reference" / "settings.md"


def _table(marker: re.Match) -> str:
    part = getattr(import_module(f"neat_novelty.{marker[1]}"), marker[2])
    rows = [[f"`{name}`", *cells] for name, *cells in describe(part())]
    rows = [["Setting", "Default", "Takes", "Meaning"], ["---"] * 4, *rows]
    return f"<!-- {marker[1]}:{marker[2]} -->\n" + "".join(f"| {' | '.join(r)} |\n" for r in rows)


def current() -> str:
    """The page, with a fresh table under each <!-- module:Class --> marker."""
    return re.sub(r"<!-- ([\w.]+):(\w+) -->\n(\|.*\n)*", _table, PAGE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    PAGE.write_text(current(), encoding="utf-8")
