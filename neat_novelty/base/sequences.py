"""Small helpers for lists and for series of names."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import Any, TypeVar

_Item = TypeVar("_Item")


def without_repeats(items: Iterable[_Item]) -> list[_Item]:
    """Return each item once, in the order of first appearance."""
    return list(dict.fromkeys(items))  # unlike a set, a dict keeps the order


def get_column(rows: Iterable[Mapping], key: str) -> list[Any]:
    """Return each row's value for this key."""
    return [row[key] for row in rows]


def numbered_names(stem: str) -> Iterator[str]:
    """Yield "stem", "stem-2", "stem-3" and so on, without end."""
    yield stem
    for number in count(2):
        yield f"{stem}-{number}"
