"""The values that a setting or an option may take, given as text or as themselves."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from neat_novelty.errors import InputError

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


def is_listing(value: object) -> bool:
    """Return whether it holds items in order, as a list, an array or a dict's keys do."""
    if isinstance(value, str | bytes | Mapping | set | frozenset):
        return False
    return isinstance(value, Collection) and getattr(value, "ndim", 1) > 0


def _whole_number(text: str) -> int:
    """Read "1000", and also "1e3" or "1000.0". Raises ValueError for any other number."""
    try:
        return int(text)  # first, since a float would round a long seed
    except ValueError:
        number = float(text)
        if not number.is_integer():
            raise
        return int(number)


@dataclass(frozen=True)
class Rule:
    """The values that a setting may take."""

    kind: type  # bool, int, float, str, or list (of words)
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    optional: bool = False  # may be None, written "none"
    help: str = ""

    def parse(self, name: str, value: Any) -> Any:
        """The value, given as text or as itself, in its own type. Raises InputError."""
        text = " ".join(map(str, value)) if is_listing(value) else str(value).strip()
        if self.optional and text.lower() == "none":
            return None
        try:
            return self._convert(text)
        except (ValueError, KeyError, OverflowError):
            raise InputError(f"{name} {self.complaint(text)}") from None

    def complaint(self, text: str) -> str:
        return f"must be {self.expected()}, not {text[:60]!r}"

    def _convert(self, text: str) -> object:
        if self.kind is bool:
            return _TRUTH[text.lower()]
        if self.kind in (int, float):
            number = _whole_number(text) if self.kind is int else float(text)
            if not (math.isfinite(number) and self.low <= number <= self.high):
                raise ValueError
            return number
        if not self.choices:
            return text
        words = text.lower().replace(",", " ").split() if self.kind is list else [text.lower()]
        if not words or not set(words) <= set(self.choices):
            raise ValueError
        return words if self.kind is list else words[0]

    def expected(self) -> str:
        if self.kind is bool:
            return "true or false"
        if self.choices:
            return f"{'some' if self.kind is list else 'one'} of {', '.join(self.choices)}"
        noun = "a whole number" if self.kind is int else "a number"
        if self.high < math.inf:
            noun += f" from {self.low:,} to {self.high:,}"
        elif self.low > -math.inf:
            noun += f" of at least {self.low:,}"
        return noun + (" or none" if self.optional else "")


SHARE = Rule(float, 0, 1)
NOT_NEGATIVE = Rule(float, 0)
FLAG = Rule(bool)
SEED = Rule(int, 0, 2**63 - 1)
