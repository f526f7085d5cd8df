"""Choosing between the two ways of forming species, without overruling what a user has set."""

from neat_novelty.base.config import Config, layered
from neat_novelty.base.text import listed
from neat_novelty.errors import InputError
from neat_novelty.evolvers.neat.additions import STOCK_LIKE

# neat-python's speciation has no such settings, so it needs them as they are in STOCK_LIKE.
_ONLY_IN_THE_PAPER = {
    "target_species": "DefaultSpeciesSet",
    "compatibility_normalize": "DefaultGenome",
    "compatibility_excess_coefficient": "DefaultGenome",
}


def with_speciation(config: Config, target_species: int, source: str) -> Config:
    """Return the config with defaults that suit its speciation. Raises InputError for a clash.

    If it names no speciation, it gets neat-python's unless it uses a setting of the paper's.
    `target_species` is the default under the paper's.
    """
    chosen = config.get("DefaultSpeciesSet", {}).get("speciation")
    if chosen == "paper":
        usual: Config = {
            "DefaultGenome": {"compatibility_normalize": False},
            "DefaultSpeciesSet": {"target_species": target_species},
        }
        return layered(STOCK_LIKE, usual, config)

    config = layered(STOCK_LIKE, config)
    needed = []
    for name, section in _ONLY_IN_THE_PAPER.items():
        if config[section][name] != STOCK_LIKE[section][name]:
            needed.append(f"{name}={STOCK_LIKE[section][name]}".lower())
    if needed and chosen:
        raise InputError(
            f"{source}: speciation is neat-python, which needs {listed(needed)}. "
            "Set that too, or set speciation=paper."
        )
    if needed:
        config["DefaultSpeciesSet"]["speciation"] = "paper"
    return config
