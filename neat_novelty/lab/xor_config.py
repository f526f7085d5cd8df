"""Finding and checking config-xor, or a file that stands in for it."""

from pathlib import Path

from neat_novelty.base.config import Config, parse_config
from neat_novelty.base.files import read_text
from neat_novelty.errors import InputError
from neat_novelty.networks.neat_config import SCHEMA, complete

_PACKAGE = Path(__file__).resolve().parent.parent
_IN_WHEEL, _IN_CLONE = _PACKAGE / "config-xor", _PACKAGE.parent / "config-xor"
CONFIG_XOR = _IN_WHEEL if _IN_WHEEL.exists() else _IN_CLONE

_MOST_NODES = 100_000  # in the first generation


def load_xor_config(path: str | Path = CONFIG_XOR) -> Config:
    return checked_for_xor(parse_config(read_text(path), str(path), SCHEMA), str(path))


def checked_for_xor(config: Config, source: str) -> Config:
    config = complete(config, source, inputs=2, outputs=1)
    nodes = config["NEAT"]["pop_size"] * (config["DefaultGenome"]["num_hidden"] + 1)
    if nodes > _MOST_NODES:
        raise InputError(
            f"{source}: the first generation would have {nodes:,} nodes, and the limit is "
            f"{_MOST_NODES:,}. Lower pop_size or num_hidden."
        )
    return config
