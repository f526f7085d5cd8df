"""Formatting numbers, counts and lists for use in a sentence."""

from collections.abc import Sequence


def format_number(value: float, digits: int = 4) -> str:
    """Format a number to some significant digits, or as "12,345" if it is 1,000 or more."""
    if 1000 <= abs(value) < 1e12:
        return f"{value:,.0f}"
    return f"{value:.{digits}g}"


def pluralize(count: int, noun: str) -> str:
    """Format a count with its noun, as in "1 run" or "1,200 runs"."""
    ending = "" if count == 1 else "s"
    return f"{count:,} {noun}{ending}"


def join_words(words: Sequence[str], conjunction: str = "and") -> str:
    """Join words as in "a, b and c"."""
    if len(words) > 1:
        return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"
    return words[0]


def format_p_value(p: float) -> str:
    """Format a p-value to three decimal places."""
    return "<0.001" if p < 0.001 else f"{p:.3f}"
