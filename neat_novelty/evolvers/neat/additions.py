"""The settings that our plug-ins add to neat-python's."""

from typing import Any

from neat_novelty import neat_config
from neat_novelty.config import Config, Schema
from neat_novelty.settings import FLAG, SHARE, Rule

# Each with its rule, and the value that keeps closest to stock neat-python.
ADDITIONS: dict[str, dict[str, tuple[Rule, Any]]] = {
    "DefaultGenome": {
        "compatibility_excess_coefficient": (Rule(float, 0, optional=True), None),
        "compatibility_normalize": (FLAG, True),
        "weight_mutate_genome_prob": (SHARE, 1.0),
        "mutate_power_spread": (Rule(float, 0, 10), 0.0),
        "num_hidden_max": (Rule(int, 0, 1_000), 0),
        "inherit_disabled_prob": (SHARE, 0.75),
        "links_from_outputs": (FLAG, False),
    },
    "DefaultReproduction": {
        "mutation_only_prob": (SHARE, 0.0),
        "mate_only_prob": (SHARE, 0.0),
        "interspecies_mate_prob": (SHARE, 0.0),
        "elitism_min_size": (Rule(int, 0), 0),
        "elite_share": (SHARE, 0.0),
        "min_species_size": (Rule(int, 0, 100_000), 1),  # neat-python's, but 0 is allowed
    },
    "DefaultSpeciesSet": {"target_species": (Rule(int, 0, 100_000), 0)},
}
STOCK_LIKE: Config = {
    section: {name: value for name, (_, value) in added.items()}
    for section, added in ADDITIONS.items()
}
SCHEMA: Schema = {
    section: {**rules, **{name: rule for name, (rule, _) in ADDITIONS.get(section, {}).items()}}
    for section, rules in neat_config.SCHEMA.items()
}


def with_additions(config: Any, section: str, stated: dict[str, str]) -> Any:
    """Set a section's additions on the object that neat-python made from the rest of it."""
    for name, (rule, default) in ADDITIONS[section].items():
        setattr(config, name, rule.parse(name, stated.get(name, default)))
    return config


def stock_part(section: str, stated: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in stated.items() if name not in ADDITIONS[section]}
