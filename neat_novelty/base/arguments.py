"""Reading a command line, with mistakes answered in one line."""

import argparse
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from neat_novelty.base.settings import Rule
from neat_novelty.errors import InputError


class Parser(argparse.ArgumentParser):
    """An argument parser whose errors are one line."""

    # For a command whose flags follow another program's rules: turns them into argparse's.
    translate: Callable[[list[str]], list[str]] = list

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        words = sys.argv[1:] if args is None else args
        return super().parse_known_args(self.translate(words), namespace)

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
