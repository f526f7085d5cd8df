"""Named settings: what values each may take, and `NAME=VALUE` on the command line."""

import math
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, ClassVar, TypeVar, get_args, get_type_hints

from neat_novelty.base.config import Config, Schema, layered
from neat_novelty.base.files import Data
from neat_novelty.base.rules import Rule
from neat_novelty.errors import InputError, unknown

_Value = TypeVar("_Value")
_Part = TypeVar("_Part", bound="Settings")


def setting(
    default: _Value,
    help: str,
    low: float = -math.inf,
    high: float = math.inf,
    choices: tuple[str, ...] = (),
) -> _Value:
    """A field of a `Settings` dataclass. Its type comes from its annotation."""
    limits = {"low": low, "high": high, "choices": choices, "help": help}
    return field(default=default, metadata=limits)


@dataclass(frozen=True)
class Settings(Mapping[str, Any]):
    """One part's settings, which config files, `--set`, `--help` and the reference all draw on."""

    section: ClassVar[str] = ""  # of a config file; a task's settings have none

    @classmethod
    @cache
    def rules(cls) -> dict[str, Rule]:
        rules, hints = {}, get_type_hints(cls)
        for entry in fields(cls):
            kind, *or_none = get_args(hints[entry.name]) or [hints[entry.name]]
            rules[entry.name] = Rule(kind, optional=bool(or_none), **entry.metadata)
        return rules

    @classmethod
    def read(cls: type[_Part], config: Mapping[str, Data]) -> _Part:
        """This part's settings in a checked config."""
        stated = config.get(cls.section, {})
        return cls(**{name: stated[name] for name in cls.rules() if name in stated})

    @classmethod
    def with_implied(cls, usual: Data, stated: Data) -> Data:
        """The settings that a user stated, and any others that those call for."""
        return stated

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))


def rules_of(settings: Mapping[str, object]) -> dict[str, Rule]:
    """In a plain dict, each setting keeps the type that it has."""
    if isinstance(settings, Settings):
        return settings.rules()
    return {name: Rule(type(value)) for name, value in settings.items()}


def parsed(rules: Mapping[str, Rule], stated: Mapping[str, object], what: str = "setting") -> Data:
    """Each value, given as text or as itself, held to its rule."""
    for name in stated:
        if name not in rules:
            raise unknown(what, name, rules)
    return {name: rules[name].parse(name, value) for name, value in stated.items()}


def setting_entry(name: str, value: object, rule: Rule) -> str:
    """A setting as --help shows it, with its sentence below."""
    about = textwrap.wrap(rule.help, 78, initial_indent=" " * 6, subsequent_indent=" " * 6)
    return "\n".join([f"  {name} = {value}", *about])


def parse_assignments(texts: Iterable[str]) -> dict[str, str]:
    """Turn ["k=5", ...] into {"k": "5", ...}."""
    assignments = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not (name.strip() and equals):
            raise InputError(f"{text!r} is not a setting: write NAME=VALUE, with no spaces")
        assignments[name.strip()] = value.strip()
    return assignments


def schema_of(*parts: type[Settings]) -> Schema:
    return layered(*({part.section: part.rules()} for part in parts))


def defaults_of(*parts: type[Settings]) -> Config:
    return layered(*({part.section: dict(part())} for part in parts))
