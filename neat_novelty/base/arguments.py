"""Reading a command line, with mistakes answered in one line."""

import argparse
from collections.abc import Callable
from typing import NoReturn

from neat_novelty.base.rules import Rule
from neat_novelty.errors import InputError


class Parser(argparse.ArgumentParser):
    """An argument parser whose errors are one line."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{self.prog}: {message}. See --help.")


def checked(rule: Rule) -> Callable[[str], object]:
    """An argparse `type` that holds an option to a rule."""

    def convert(text: str) -> object:
        try:
            return rule.parse("", text)
        except InputError:
            raise argparse.ArgumentTypeError(rule.complaint(text)) from None

    return convert
