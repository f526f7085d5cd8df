"""Reading, merging and writing config files, which have neat-python's INI format."""

import configparser
import re
from collections.abc import Mapping

from neat_novelty.base.files import Data, require_text
from neat_novelty.base.rules import Rule
from neat_novelty.errors import InputError, suggest

Config = dict[str, Data]  # section -> setting -> value, in its own type
Schema = Mapping[str, Mapping[str, Rule]]  # section -> setting -> the values that it may take

_COMMENT = re.compile("[#;].*")  # from # or ; to the end of the line; no value holds either sign
_SECTIONS_OF_2008 = {"[phenotype]", "[genetic]", "[genotype compatibility]"}


def parse_config(text: str, source: str, schema: Schema) -> Config:
    """Return the settings in a config file's text. `source` names the file in any error.

    Every section, name and value must fit the schema.
    """
    parser = _parse_ini(text, source)
    section_by_lowercase = {name.lower(): name for name in schema}
    config: Config = {}
    for title in parser.sections():
        section = section_by_lowercase.get(title.strip().lower())
        if section is None:
            hint = suggest(title, schema) or f" The sections are {', '.join(schema)}."
            raise InputError(f"{source}: unknown section [{title}].{hint}")
        for name, value_text in parser.items(title):
            location = f"{source}, [{section}]:"
            if name not in schema[section]:
                hint = _suggest_setting(name, section, schema)
                raise InputError(f"{location} unknown setting {name!r}.{hint}")
            rule = schema[section][name]
            value = rule.parse(f"{location} {name}", value_text.strip("\"'"))
            config.setdefault(section, {})[name] = value
    if not config:
        raise InputError(f"{source}: holds no settings. Is it the right file?")
    return config


def _parse_ini(text: str, source: str) -> configparser.ConfigParser:
    """Return a parser that has read the text's sections, ignoring comments and indentation."""
    require_text(text, source)
    parser = configparser.ConfigParser(interpolation=None, default_section="")
    # Strip each line, or configparser would join an indented line to the line above it.
    lines = [_COMMENT.sub("", line).strip() for line in text.splitlines()]
    if _SECTIONS_OF_2008 & {line.lower() for line in lines}:
        raise InputError(
            f"{source}: this is the config format of neat-python from 2008, with sections such as "
            "[phenotype] and [genetic], which today's neat-python does not read. Copy config-xor, "
            "and change the settings there."
        )
    try:
        parser.read_file(lines, source)
    except configparser.Error as error:
        raise InputError(f"{source}, {_describe_syntax_error(error)}.") from None
    return parser


def _describe_syntax_error(error: configparser.Error) -> str:
    """Return the number of the line that configparser refused, and how to correct that line."""
    if isinstance(error, configparser.MissingSectionHeaderError):
        return f"line {error.lineno}: comes before any [section]. Start a comment with #"
    if isinstance(error, configparser.ParsingError):
        line_number, _ = error.errors[0]
        return f"line {line_number}: is not 'name = value'. Start a comment with #"
    # Any other error is about a repeated setting (an "option") or a repeated section.
    name = getattr(error, "option", None) or getattr(error, "section", "")
    return f"line {getattr(error, 'lineno', 0)}: repeats {name!r}. Keep one"


def _suggest_setting(name: str, section: str, schema: Schema) -> str:
    """Return a sentence of advice about a setting that the section does not have."""
    for other_section, rules in schema.items():
        if name in rules:
            return f" It belongs in [{other_section}]."
    return suggest(name, schema[section]) or " Remove it."


def merge_configs(*configs: Mapping[str, Mapping[str, object]]) -> Config:
    """Merge the configs into a new one. Where they disagree, the later config wins."""
    merged: Config = {}
    for config in configs:
        for section, values in config.items():
            merged.setdefault(section, {}).update(values)
    return merged


def format_config(config: Config) -> str:
    """Return the config as text that `parse_config` can read back."""
    lines = []
    for section, values in config.items():
        lines.append(f"[{section}]")
        for name, value in values.items():
            text = " ".join(value) if isinstance(value, list) else value
            lines.append(f"{name} = {text}")
        lines.append("")
    return "\n".join(lines)
