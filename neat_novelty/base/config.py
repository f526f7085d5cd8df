"""Config files in neat-python's format, read forgivingly and checked strictly."""

import configparser
from collections.abc import Mapping

from neat_novelty.base.files import Data, require_text
from neat_novelty.base.rules import Rule
from neat_novelty.errors import InputError, suggest

Config = dict[str, Data]  # section -> setting -> value, in its own type
Schema = Mapping[str, Mapping[str, Rule]]

_SECTIONS_OF_2008 = {"[phenotype]", "[genetic]", "[genotype compatibility]"}


def parse_config(text: str, source: str, schema: Schema) -> Config:
    """The settings that a file states. Every section, name and value must fit the schema."""
    require_text(text, source)
    parser = configparser.ConfigParser(interpolation=None, default_section="")
    # Indentation would make a line continue the one above, and no value holds # or ;
    lines = [line.partition("#")[0].partition(";")[0].strip() for line in text.splitlines()]
    if _SECTIONS_OF_2008 & {line.lower() for line in lines}:
        raise InputError(
            f"{source}: this is the config format of neat-python from 2008, with sections such as "
            "[phenotype] and [genetic], which today's neat-python does not read. Copy config-xor, "
            "and change the settings there."
        )
    try:
        parser.read_file(lines, source)
    except configparser.Error as error:
        raise _syntax_error(error, source) from None
    sections = {name.lower(): name for name in schema}
    config: Config = {}
    for title in parser.sections():
        section = sections.get(title.strip().lower())
        if section is None:
            hint = suggest(title, schema) or f" The sections are {', '.join(schema)}."
            raise InputError(f"{source}: unknown section [{title}].{hint}")
        for name, value in parser.items(title):
            where = f"{source}, [{section}]:"
            if name not in schema[section]:
                homes = [f" It belongs in [{s}]." for s in schema if name in schema[s]]
                hint = homes[0] if homes else suggest(name, schema[section]) or " Remove it."
                raise InputError(f"{where} unknown setting {name!r}.{hint}")
            rule = schema[section][name]
            config.setdefault(section, {})[name] = rule.parse(f"{where} {name}", value.strip("\"'"))
    if not config:
        raise InputError(f"{source}: holds no settings. Is it the right file?")
    return config


def _syntax_error(error: configparser.Error, source: str) -> InputError:
    if isinstance(error, configparser.MissingSectionHeaderError):
        line, cause = error.lineno, "comes before any [section]. Start a comment with #"
    elif isinstance(error, configparser.ParsingError):
        line, cause = error.errors[0][0], "is not 'name = value'. Start a comment with #"
    else:
        name = getattr(error, "option", None) or getattr(error, "section", "")
        line, cause = getattr(error, "lineno", 0), f"repeats {name!r}. Keep one"
    return InputError(f"{source}, line {line}: {cause}.")


def layered(*configs: Mapping[str, Mapping[str, object]]) -> Config:
    """The configs merged, later ones winning."""
    merged: Config = {}
    for config in configs:
        for section, values in config.items():
            merged.setdefault(section, {}).update(values)
    return merged


def format_config(config: Config) -> str:
    """The text that `parse_config` reads back to the same config."""
    lines = []
    for section, values in config.items():
        lines.append(f"[{section}]")
        for name, value in values.items():
            lines.append(f"{name} = {' '.join(value) if isinstance(value, list) else value}")
        lines.append("")
    return "\n".join(lines)
