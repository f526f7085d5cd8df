"""Named settings: what values each may take, and `NAME=VALUE` on the command line."""

import math
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, ClassVar, TypeVar, get_args, get_type_hints

from neat_novelty.base.config import Config, Schema, merge_configs
from neat_novelty.base.files import Data
from neat_novelty.base.rules import Rule
from neat_novelty.errors import InputError, unknown_name_error

_Value = TypeVar("_Value")
_Subclass = TypeVar("_Subclass", bound="Settings")


def setting(
    default: _Value,
    help: str,
    low: float = -math.inf,
    high: float = math.inf,
    choices: tuple[str, ...] = (),
) -> _Value:
    """Declare a field of a `Settings` dataclass. Its type comes from its annotation."""
    rule_arguments = {"low": low, "high": high, "choices": choices, "help": help}
    return field(default=default, metadata=rule_arguments)


@dataclass(frozen=True)
class Settings(Mapping[str, Any]):
    """Subclass this to declare a group of settings. An instance also works as a read-only dict.

    Config files, `--set`, `--help` and the manual's page of settings all use these declarations.
    """

    section: ClassVar[str] = ""  # the group's [section] in a config file; "" for a task's settings

    @classmethod
    @cache
    def rules(cls) -> dict[str, Rule]:
        """Return each setting's rule, made from its annotation and its `setting(...)` call."""
        annotations = get_type_hints(cls)
        rules = {}
        for entry in fields(cls):
            annotation = annotations[entry.name]
            union_members = get_args(annotation)  # (int, NoneType) for `int | None`; () for `int`
            kind = union_members[0] if union_members else annotation
            rules[entry.name] = Rule(kind, optional=len(union_members) > 1, **entry.metadata)
        return rules

    @classmethod
    def read(cls: type[_Subclass], config: Mapping[str, Data]) -> _Subclass:
        """Read these settings from a checked config. A missing setting keeps its default."""
        section = config.get(cls.section, {})
        values = {name: section[name] for name in cls.rules() if name in section}
        return cls(**values)

    @classmethod
    def with_implied(cls, defaults: Data, stated: Data) -> Data:
        """Return the settings that a user stated. A subclass may add settings that they imply."""
        return stated

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]  # `vars` gives the dict of an object's attributes

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))


def rules_of(settings: Mapping[str, object]) -> dict[str, Rule]:
    """Return each setting's rule. For a plain dict, a rule only demands the value's own type."""
    if isinstance(settings, Settings):
        return settings.rules()
    return {name: Rule(type(value)) for name, value in settings.items()}


def parse_settings(
    rules: Mapping[str, Rule], stated: Mapping[str, object], noun: str = "setting"
) -> Data:
    """Parse each stated value by its rule. Raise an InputError for a name that has no rule."""
    for name in stated:
        if name not in rules:
            raise unknown_name_error(noun, name, rules)
    return {name: rules[name].parse(name, value) for name, value in stated.items()}


def setting_entry(name: str, value: object, rule: Rule) -> str:
    """Format a setting for --help: its name and value, with its description indented below."""
    indent = " " * 6
    help_lines = textwrap.wrap(rule.help, width=78, initial_indent=indent, subsequent_indent=indent)
    return "\n".join([f"  {name} = {value}", *help_lines])


def parse_assignments(texts: Iterable[str]) -> dict[str, str]:
    """Turn ["k=5", ...] into {"k": "5", ...}."""
    assignments = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not name.strip() or not equals:
            raise InputError(f"{text!r} is not a setting: write NAME=VALUE, with no spaces")
        assignments[name.strip()] = value.strip()
    return assignments


def schema_of(*groups: type[Settings]) -> Schema:
    """Return the rules of all these groups of settings, by config section."""
    schemas = [{group.section: group.rules()} for group in groups]
    return merge_configs(*schemas)


def defaults_of(*groups: type[Settings]) -> Config:
    """Return a config that holds the defaults of all these groups of settings."""
    configs = [{group.section: dict(group())} for group in groups]
    return merge_configs(*configs)
