"""Named settings: what values each may take, and `NAME=VALUE` on the command line."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from neat_novelty.errors import InputError

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Rule:
    """The values that a setting may take."""

    kind: type  # bool, int, float, str, or list (of words)
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    optional: bool = False  # may be None, written "none"

    def parse(self, name: str, value: Any) -> Any:
        """The value, given as text or as itself, in its own type. Raises InputError."""
        text = " ".join(value) if isinstance(value, list) else str(value).strip()
        if self.optional and text.lower() == "none":
            return None
        try:
            return self._convert(text)
        except (ValueError, KeyError, OverflowError):
            raise InputError(f"{name} must be {self._expected()}, not {text[:60]!r}") from None

    def _convert(self, text: str) -> Any:
        if self.kind is bool:
            return _TRUTH[text.lower()]
        if self.kind in (int, float):
            number = self.kind(text)
            if not (math.isfinite(number) and self.low <= number <= self.high):
                raise ValueError
            return number
        if not self.choices:
            return text
        words = text.lower().replace(",", " ").split() if self.kind is list else [text.lower()]
        if not words or not set(words) <= set(self.choices):
            raise ValueError
        return words if self.kind is list else words[0]

    def _expected(self) -> str:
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
NUMBER = Rule(float)
NOT_NEGATIVE = Rule(float, 0)
FLAG = Rule(bool)
SEED = Rule(int, 0, 2**63 - 1)


def parse_assignments(texts: Iterable[str]) -> dict[str, str]:
    """Turn ["k=5", ...] into {"k": "5", ...}."""
    assignments = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not (name.strip() and equals):
            raise InputError(f"{text!r} is not a setting: write NAME=VALUE, with no spaces")
        assignments[name.strip()] = value.strip()
    return assignments
