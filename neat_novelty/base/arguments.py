"""Helpers for argparse that report a mistake on the command line in one line."""

import argparse
from collections.abc import Callable
from typing import NoReturn

from neat_novelty.base.rules import Rule
from neat_novelty.errors import InputError


class Parser(argparse.ArgumentParser):
    """This parser raises a one-line InputError where argparse would print its usage and exit."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{self.prog}: {message}. See --help.")


def argument_type(rule: Rule) -> Callable[[str], object]:
    """Return a function, for argparse's `type=`, that parses an option's text by the rule."""

    def convert(text: str) -> object:
        try:
            return rule.parse("", text)
        except InputError:
            raise argparse.ArgumentTypeError(rule.complaint(text)) from None

    return convert


def add_count_option(
    parser: argparse.ArgumentParser, flag: str, default: int, low: int, high: int, help: str
) -> None:
    """Add an option that takes a whole number from `low` to `high`."""
    whole_number = argument_type(Rule(int, low, high))
    parser.add_argument(flag, type=whole_number, default=default, metavar="N", help=help)
