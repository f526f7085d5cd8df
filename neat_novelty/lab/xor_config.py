"""Finding and checking config-xor, or a file that stands in for it."""

import re
from pathlib import Path

from neat_novelty.base.config import Config, layered, parse_config
from neat_novelty.base.files import read_text
from neat_novelty.base.rules import NOT_NEGATIVE, Rule
from neat_novelty.errors import InputError
from neat_novelty.networks.neat_config import SCHEMA, complete

_PACKAGE = Path(__file__).resolve().parent.parent
SCRIPTS = _PACKAGE.parent  # the folder of our four scripts, in a clone and once installed
_IN_WHEEL, _IN_CLONE = _PACKAGE / "config-xor", SCRIPTS / "config-xor"
CONFIG_XOR = _IN_WHEEL if _IN_WHEEL.exists() else _IN_CLONE

# `run xor` writes these sections too. They have no bearing on how XOR evolves.
_TOOLKIT_SECTIONS = r"(?im)^\[(Trials|Repertoire)\].*(\n(?![ \t]*\[).*)*"
_NOVELTY = {"k": Rule(int, 1), "limit": Rule(int, 1), "threshold": NOT_NEGATIVE}
_MOST_NODES = 100_000  # in the first generation


def find_config(script: str | None) -> Path:
    """The config-xor in the working folder, else the one beside the script, else ours."""
    places = [Path("config-xor"), *([Path(script).parent / "config-xor"] if script else [])]
    return next((place.absolute() for place in places if place.exists()), CONFIG_XOR)


def load_xor_config(path: str | Path = CONFIG_XOR, inputs: int = 2) -> Config:
    """A config file, which may have a [Novelty] section as the config.ini of `run xor` has."""
    text = re.sub(_TOOLKIT_SECTIONS, lambda found: "\n" * found[0].count("\n"), read_text(path))
    config = parse_config(text, str(path), layered(SCHEMA, {"Novelty": _NOVELTY}))
    genome = config.get("DefaultGenome", {})
    if genome.get("num_inputs") == 2:  # a config for XOR serves a script with wider cases too
        genome["num_inputs"] = inputs
    return checked_for_xor(config, str(path), inputs)


def checked_for_xor(config: Config, source: str, inputs: int = 2) -> Config:
    config = complete(config, source, inputs=inputs, outputs=1)
    nodes = config["NEAT"]["pop_size"] * (config["DefaultGenome"]["num_hidden"] + 1)
    if nodes > _MOST_NODES:
        raise InputError(
            f"{source}: the first generation would have {nodes:,} nodes, and the limit is "
            f"{_MOST_NODES:,}. Lower pop_size or num_hidden."
        )
    return config
