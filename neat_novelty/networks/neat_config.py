"""Checking neat-python's own settings, and building a `neat.Config` from them."""

import tempfile
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from neat_novelty.base.config import Config, Schema, format_config, merge_configs
from neat_novelty.base.rules import FLAG, NOT_NEGATIVE, SEED, SHARE, Rule
from neat_novelty.errors import InputError, require_neat
from neat_novelty.networks.opcodes import ACTIVATIONS, AGGREGATIONS

SECTIONS = ("DefaultGenome", "DefaultReproduction", "DefaultSpeciesSet", "DefaultStagnation")
# The values of initial_connection. A partial wiring's name is followed by a share, such as 0.5.
_WIRINGS = ("unconnected", "fs_neat_nohidden", "fs_neat_hidden", "full_direct", "full_nodirect")
_PARTIAL_WIRINGS = ("partial", "partial_direct", "partial_nodirect")
# These older names are replaced, because neat-python would warn about them with every genome.
_OLD_WIRINGS = {
    "fs_neat": "fs_neat_nohidden",
    "full": "full_nodirect",
    "partial": "partial_nodirect",
}
# Each of these genes has each of the settings below, as in weight_init_mean.
FLOAT_GENES = ("weight", "bias", "response", "time_constant")
_FLOAT_RULES = {
    "init_mean": Rule(float, -1e6, 1e6),
    "init_stdev": Rule(float, 0, 1e6),
    "init_type": Rule(str, choices=("gaussian", "normal", "uniform")),
    "replace_rate": SHARE,
    "mutate_rate": SHARE,
    "mutate_power": Rule(float, 0, 1e6),
    "max_value": Rule(float, -1e9, 1e9),
    "min_value": Rule(float, -1e9, 1e9),
}
_YES_OR_NO = ("true", "false", "yes", "no", "on", "off", "1", "0")

# The rule for each setting, by section.
SCHEMA: Schema = {
    "NEAT": {
        "pop_size": Rule(int, 2, 100_000, help="Each generation has this many individuals."),
        "fitness_criterion": Rule(str),
        "fitness_threshold": Rule(str),
        "no_fitness_termination": Rule(str),
        "reset_on_extinction": FLAG,
        "seed": Rule(int, SEED.low, SEED.high, optional=True),
    },
    "DefaultGenome": {
        "num_inputs": Rule(int, 1, 10_000),
        "num_outputs": Rule(int, 1, 10_000),
        "num_hidden": Rule(int, 0, 1_000),
        "feed_forward": FLAG,
        "initial_connection": Rule(str),
        "compatibility_disjoint_coefficient": NOT_NEGATIVE,
        "compatibility_weight_coefficient": NOT_NEGATIVE,
        "conn_add_prob": Rule(float, 0, 1, help="A child has this chance of gaining a link."),
        "conn_delete_prob": SHARE,
        "node_add_prob": Rule(float, 0, 1, help="A child has this chance of gaining a node."),
        "node_delete_prob": SHARE,
        "single_structural_mutation": FLAG,
        "structural_mutation_surer": Rule(str, choices=("default", *_YES_OR_NO)),
        "activation_default": Rule(str, choices=(*ACTIVATIONS, "random", "none")),
        "activation_options": Rule(list, choices=ACTIVATIONS),
        "activation_mutate_rate": SHARE,
        "aggregation_default": Rule(str, choices=(*AGGREGATIONS, "random", "none")),
        "aggregation_options": Rule(list, choices=AGGREGATIONS),
        "aggregation_mutate_rate": SHARE,
        "enabled_default": Rule(str, choices=(*_YES_OR_NO, "random", "none")),
        "enabled_mutate_rate": SHARE,
        "enabled_rate_to_true_add": SHARE,
        "enabled_rate_to_false_add": SHARE,
        **{
            f"{gene}_{suffix}": rule
            for gene in FLOAT_GENES
            for suffix, rule in _FLOAT_RULES.items()
        },
        "weight_mutate_power": Rule(
            float, 0, 1e6, help="A mutation moves a weight about this far."
        ),
    },
    "DefaultReproduction": {
        "elitism": Rule(int, 0, 100_000),
        "survival_threshold": Rule(
            float, 0, 1, help="Only this share of each species, its fittest, become parents."
        ),
        "min_species_size": Rule(int, 1, 100_000),
    },
    "DefaultSpeciesSet": {"compatibility_threshold": NOT_NEGATIVE},
    "DefaultStagnation": {
        "species_fitness_func": Rule(str, choices=("max", "min", "mean", "median", "median2")),
        "max_stagnation": Rule(int, 1),
        "species_elitism": Rule(int, 0),
    },
}

# These are the defaults in neat-python's manual. They are filled in here, because the library
# itself reads a missing single_structural_mutation as true.
OPTIONAL: Config = {
    "NEAT": {"reset_on_extinction": False},
    "DefaultGenome": {
        "single_structural_mutation": False,
        "structural_mutation_surer": "default",
        "initial_connection": "unconnected",
        "activation_default": "random",
        "aggregation_default": "random",
        "enabled_rate_to_true_add": 0.0,
        "enabled_rate_to_false_add": 0.0,
        **{f"{gene}_init_type": "gaussian" for gene in FLOAT_GENES},
        "time_constant_init_mean": 1.0,
        "time_constant_init_stdev": 0.0,
        "time_constant_replace_rate": 0.0,
        "time_constant_mutate_rate": 0.0,
        "time_constant_mutate_power": 0.0,
        "time_constant_max_value": 10.0,
        "time_constant_min_value": 0.01,
    },
    "DefaultReproduction": {"elitism": 0, "survival_threshold": 0.2, "min_species_size": 1},
    "DefaultStagnation": {
        "species_fitness_func": "mean",
        "max_stagnation": 15,
        "species_elitism": 0,
    },
}
# While these keep their OPTIONAL values, every node's time constant stays at 1.
_TIME_CONSTANT_SETTINGS = [
    "time_constant_init_mean",
    "time_constant_init_stdev",
    "time_constant_mutate_rate",
    "time_constant_replace_rate",
]
# These settings stop neat-python from ending a run at a high fitness. Under novelty search, a high
# fitness does not mean that the task is solved.
_NEVER_STOP: Config = {
    "NEAT": {"fitness_criterion": "max", "fitness_threshold": 0, "no_fitness_termination": True}
}


def time_constant_settings(genome_settings: Mapping[str, object]) -> list[str]:
    """Return the names of the time-constant settings that differ from their defaults."""
    defaults = OPTIONAL["DefaultGenome"]
    return [
        name
        for name in _TIME_CONSTANT_SETTINGS
        if name in genome_settings and genome_settings[name] != defaults[name]
    ]


def complete_config(config: Config, source: str, inputs: int, outputs: int) -> Config:
    """Fill in the optional settings, and check the settings that must agree with each other."""
    config = merge_configs(OPTIONAL, config, _NEVER_STOP)
    for section, rules in SCHEMA.items():
        for name in rules:
            if name != "seed" and name not in config.get(section, {}):  # only a seed may be absent
                raise InputError(f"{source}, [{section}]: {name} is missing. Add it.")

    genome = config["DefaultGenome"]
    prefix = f"{source}, [DefaultGenome]:"  # each error message starts with this
    for name, needed in [("num_inputs", inputs), ("num_outputs", outputs)]:
        if genome[name] != needed:
            raise InputError(f"{prefix} {name} is {genome[name]}, but this task needs {needed}.")
    for gene in FLOAT_GENES:
        if genome[f"{gene}_min_value"] > genome[f"{gene}_max_value"]:
            raise InputError(f"{prefix} {gene}_min_value is above {gene}_max_value. Swap them.")
    for gene in ("activation", "aggregation"):
        default = genome[f"{gene}_default"]
        if default not in ("random", "none", *genome[f"{gene}_options"]):
            raise InputError(f"{prefix} {gene}_default is {default}: add it to {gene}_options.")
    genome["initial_connection"] = _parse_wiring(genome["initial_connection"], prefix)
    return config


def _parse_wiring(text: str, error_prefix: str) -> str:
    """Check and tidy a value of initial_connection, such as "full_direct" or "partial 0.5"."""
    single_spaced = " ".join(text.lower().split())
    name, _, share_text = single_spaced.partition(" ")
    if name in _PARTIAL_WIRINGS:
        share = SHARE.parse(f"{error_prefix} the share after {name}", share_text)
        return f"{name} {share}"
    partial_forms = [f"{wiring} SHARE" for wiring in _PARTIAL_WIRINGS]  # for the error message
    rule = Rule(str, choices=(*_WIRINGS, "fs_neat", "full", *partial_forms))
    return rule.parse(f"{error_prefix} initial_connection", text)


def build_config(config: Config) -> Any:
    """Build a new `neat.Config` from checked settings, with neat-python's own classes.

    A `neat.Config` holds counters, so every run needs a new one. The config's seed is left out.
    Pass a seed to `neat.Population` instead.
    """
    require_neat()
    import neat

    sections = {section: dict(config[section]) for section in SCHEMA}  # copies, to change below
    sections["NEAT"].pop("seed", None)
    genome = sections["DefaultGenome"]
    # Replace an older name of a wiring: "partial 0.5" becomes "partial_nodirect 0.5".
    wiring, space, share = genome["initial_connection"].partition(" ")
    genome["initial_connection"] = _OLD_WIRINGS.get(wiring, wiring) + space + share

    classes = [getattr(neat, section) for section in SECTIONS]  # such as neat.DefaultGenome
    with tempfile.TemporaryDirectory() as folder:  # neat.Config takes only a file name
        path = Path(folder, "config")
        path.write_text(format_config(sections), encoding="ascii")
        return neat.Config(*classes, str(path))


def cause_of_death(error: Exception) -> str:
    """Explain why a `neat.Population` failed, and what to change. Return "" for other errors."""
    from neat import CompleteExtinctionException

    if isinstance(error, CompleteExtinctionException):
        return (
            "every species was removed as stagnant, so the population died out. "
            "Raise max_stagnation or species_elitism in [DefaultStagnation]."
        )
    # Too many species cause a plain RuntimeError, so recognise it by the module that raised it.
    last_frame, _ = list(traceback.walk_tb(error.__traceback__))[-1]
    raising_module = last_frame.f_globals.get("__name__")
    if isinstance(error, RuntimeError) and raising_module == "neat.reproduction":
        return (
            "there are too many species for pop_size to hold. Raise compatibility_threshold in "
            "[DefaultSpeciesSet], or lower elitism and min_species_size in [DefaultReproduction]."
        )
    return ""
