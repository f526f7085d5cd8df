"""Finding and checking config-xor, or a file that stands in for it."""

import re
from pathlib import Path

from neat_novelty.base.config import Config, merge_configs, parse_config
from neat_novelty.base.files import read_text
from neat_novelty.base.rules import NOT_NEGATIVE, Rule
from neat_novelty.errors import InputError
from neat_novelty.networks.neat_config import SCHEMA, complete_config

_PACKAGE = Path(__file__).resolve().parent.parent
SCRIPTS = _PACKAGE.parent  # our four scripts lie beside the package, whether cloned or installed
_IN_WHEEL = _PACKAGE / "config-xor"
_IN_CLONE = SCRIPTS / "config-xor"
CONFIG_XOR = _IN_WHEEL if _IN_WHEEL.exists() else _IN_CLONE

# `run xor` writes [Trials] and [Repertoire] too, which have no bearing on how XOR evolves.
# This matches such a heading, and each line after it until one starts with "[".
_TOOLKIT_SECTION = re.compile(r"(?im)^\[(Trials|Repertoire)\].*(\n(?![ \t]*\[).*)*")
_NOVELTY_RULES = {"k": Rule(int, 1), "limit": Rule(int, 1), "threshold": NOT_NEGATIVE}
_MOST_NODES = 100_000  # in the first generation


def find_config(script: str | None) -> Path:
    """Return the first config-xor found: in the working folder, beside the script, or our own."""
    candidates = [Path("config-xor")]
    if script:
        candidates.append(Path(script).parent / "config-xor")
    for path in candidates:
        if path.exists():
            return path.absolute()
    return CONFIG_XOR


def load_xor_config(path: str | Path = CONFIG_XOR, inputs: int = 2) -> Config:
    """Read and check a config file. It may have a [Novelty] section, as `run xor` writes one."""
    text = _TOOLKIT_SECTION.sub(_blank_lines, read_text(path))
    config = parse_config(
        text, str(path), schema=merge_configs(SCHEMA, {"Novelty": _NOVELTY_RULES})
    )
    genome = config.get("DefaultGenome", {})
    if genome.get("num_inputs") == 2:  # a config for XOR serves a script with wider cases too
        genome["num_inputs"] = inputs
    return complete_xor_config(config, str(path), inputs)


def _blank_lines(section: re.Match[str]) -> str:
    """Return only a section's line breaks, so that errors below it keep their line numbers."""
    return "\n" * section.group().count("\n")


def complete_xor_config(config: Config, source: str, inputs: int = 2) -> Config:
    """Return the config with its defaults filled in, unless its first generation is too large."""
    config = complete_config(config, source, inputs=inputs, outputs=1)
    # Each network starts with its hidden nodes and one output node.
    nodes = config["NEAT"]["pop_size"] * (config["DefaultGenome"]["num_hidden"] + 1)
    if nodes > _MOST_NODES:
        raise InputError(
            f"{source}: the first generation would have {nodes:,} nodes, and the limit is "
            f"{_MOST_NODES:,}. Lower pop_size or num_hidden."
        )
    return config
