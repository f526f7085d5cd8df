"""Rules that say which values a setting or an option may take, and parse a value to fit."""

import math
from collections.abc import Collection, Mapping
from configparser import ConfigParser
from dataclasses import dataclass
from typing import Any

from neat_novelty.errors import InputError

_BOOLEANS = ConfigParser.BOOLEAN_STATES  # "true", "yes", "on" and "1", and their opposites


def is_listing(value: object) -> bool:
    """Return whether the value holds items in order, as a list, an array or a dict's keys do."""
    if isinstance(value, str | bytes | Mapping | set | frozenset):
        return False
    # A NumPy array with no dimensions counts as a Collection, but it is a single number.
    return isinstance(value, Collection) and getattr(value, "ndim", 1) > 0


def _parse_whole_number(text: str) -> int:
    """Parse "1000", and also "1e3" or "1000.0". Raise ValueError for any other number."""
    try:
        return int(text)  # try int first, because float would round a number with many digits
    except ValueError:
        number = float(text)
        if not number.is_integer():
            raise
        return int(number)


@dataclass(frozen=True)
class Rule:
    """A rule says which values a setting may take."""

    kind: type  # bool, int, float, str, or list (of words)
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    optional: bool = False  # may be None, written "none"
    help: str = ""

    def parse(self, name: str, value: Any) -> Any:
        """Convert a value, or its text, to the rule's type. Raise InputError if it does not fit."""
        text = " ".join(map(str, value)) if is_listing(value) else str(value).strip()
        if self.optional and text.lower() == "none":
            return None
        try:
            return self._convert(text)
        except (ValueError, KeyError, OverflowError):
            raise InputError(f"{name} {self.complaint(text)}") from None

    def complaint(self, text: str) -> str:
        """Return the reason for refusing the text, as in "must be a number, not 'x'"."""
        return f"must be {self.expected()}, not {text[:60]!r}"

    def _convert(self, text: str) -> object:
        """Return the value that the text stands for, or raise a built-in error if there is none."""
        if self.kind is bool:
            return _BOOLEANS[text.lower()]
        if self.kind in (int, float):
            number = _parse_whole_number(text) if self.kind is int else float(text)
            if not (math.isfinite(number) and self.low <= number <= self.high):
                raise ValueError
            return number
        if not self.choices:
            return text
        text = text.lower()
        if self.kind is list:
            words = text.replace(",", " ").split()
            if words and set(words).issubset(self.choices):
                return words
        elif text in self.choices:
            return text
        raise ValueError

    def expected(self) -> str:
        """Describe the allowed values, as in "a whole number from 1 to 10"."""
        if self.kind is bool:
            return "true or false"
        if self.choices:
            how_many = "some" if self.kind is list else "one"
            return f"{how_many} of {', '.join(self.choices)}"
        phrase = "a whole number" if self.kind is int else "a number"
        if self.high < math.inf:
            phrase += f" from {self.low:,} to {self.high:,}"
        elif self.low > -math.inf:
            phrase += f" of at least {self.low:,}"
        if self.optional:
            phrase += " or none"
        return phrase


SHARE = Rule(float, 0, 1)
NOT_NEGATIVE = Rule(float, 0)
FLAG = Rule(bool)
SEED = Rule(int, 0, 2**63 - 1)
