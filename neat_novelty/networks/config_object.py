"""Taking the settings out of a `neat.Config` that a user has made."""

from typing import TYPE_CHECKING

from neat_novelty.base.config import format_config
from neat_novelty.base.text import listed
from neat_novelty.errors import InputError
from neat_novelty.networks.genes import own_among
from neat_novelty.networks.neat_config import SCHEMA, SECTIONS

if TYPE_CHECKING:
    import neat

_PLUG_INS = dict(zip(SECTIONS, ("genome", "reproduction", "species_set", "stagnation")))


def config_as_text(config: "neat.Config") -> str:
    """Return a `neat.Config` as a file would state it. Its code cannot go into a run's folder."""
    import neat

    if not isinstance(config, neat.Config):
        raise InputError(
            f"config must be a file's name, 'paper' or a neat.Config, not {type(config).__name__}. "
            "Give single settings as keywords, such as pop_size=50."
        )
    genes = config.genome_config
    classes = (getattr(config, f"{part}_type") for part in _PLUG_INS.values())
    own = [cls.__name__ for cls, name in zip(classes, _PLUG_INS) if cls is not getattr(neat, name)]
    own += own_among(set(genes.activation_options), genes.activation_defs.get, "activation")
    own += own_among(set(genes.aggregation_options), genes.aggregation_defs.get, "aggregation")
    if own:
        raise InputError(
            f"config: a search takes only the settings of a neat.Config, and would not use your "
            f"own {listed(own)}. Use neat-python's own, or add Novelty to your own loop."
        )
    parts = {name: getattr(config, f"{part}_config") for name, part in _PLUG_INS.items()}
    stated = {
        section: {name: value for name, value in vars(part).items() if name in SCHEMA[section]}
        for section, part in ({"NEAT": config} | parts).items()
    }
    if genes.initial_connection.startswith("partial"):  # neat-python keeps its share apart
        stated["DefaultGenome"]["initial_connection"] += f" {genes.connection_fraction}"
    return format_config(stated)
