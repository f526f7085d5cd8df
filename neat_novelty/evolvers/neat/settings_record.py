"""A config's settings as one NumPy record, which compiled code reads as `settings.name`."""

import numpy as np

from neat_novelty.base.config import Config
from neat_novelty.base.files import Data
from neat_novelty.networks.neat_config import FLOAT_GENES
from neat_novelty.networks.opcodes import ACTIVATIONS, AGGREGATIONS

_TRUE_WORDS = ("true", "yes", "on", "1")
_RANDOM_WORDS = ("random", "none")
_FUNCTIONS = {"activation": ACTIVATIONS, "aggregation": AGGREGATIONS}
_MOST_OPTIONS = 100  # a config may repeat a function, to make it more likely

# These fields are the config's settings of the same names.
_VALUE_RULES = (
    "init_mean", "init_stdev", "mutate_rate", "mutate_power", "replace_rate", "min_value",
    "max_value",
)  # fmt: skip
_FLOATS = (
    "node_add_prob", "node_delete_prob", "conn_add_prob", "conn_delete_prob", "node_delete_rate",
    "weight_mutate_genome_prob", "mutate_power_spread", "mate_blend_prob", "inherit_disabled_prob",
    "compatibility_disjoint_coefficient", "compatibility_weight_coefficient",
    "mutation_only_prob", "mate_only_prob", "interspecies_mate_prob",
)  # fmt: skip
_INTEGERS = (
    "num_inputs", "num_outputs", "new_node_inputs", "feed_forward", "links_from_outputs",
    "single_structural_mutation", "compatibility_normalize", "scale_to_inputs",
)  # fmt: skip

# In a field's type, "f8" is a float and "i8" an integer.
_VALUE_FIELDS = [(name, "f8") for name in (*_VALUE_RULES, "is_uniform")]
_FUNCTION_FIELDS = [
    ("default", "i8"),  # -1 for a random one of the options
    ("mutate_rate", "f8"),
    ("option_count", "i8"),
    ("options", "i8", _MOST_OPTIONS),
]
_FIELDS: list[tuple] = [(name, np.dtype((np.record, _VALUE_FIELDS))) for name in FLOAT_GENES]
_FIELDS += [(name, np.dtype((np.record, _FUNCTION_FIELDS))) for name in _FUNCTIONS]
_FIELDS += [(name, "f8") for name in _FLOATS]
_FIELDS += [(name, "i8") for name in _INTEGERS]
# These fields are worked out from the config's settings.
_FIELDS += [
    ("compatibility_excess_coefficient", "f8"),
    ("structural_mutation_surer", "i8"),
    ("enabled_prob", "f8"),  # the chance that a new link starts enabled
    ("enable_rate", "f8"),  # the chance that a mutation enables a disabled link
    ("disable_rate", "f8"),
    ("first_added_node", "i8"),  # the lowest key that no first genome has
]
_SETTINGS = np.dtype((np.record, _FIELDS))


def make_settings_array(config: Config) -> np.ndarray:
    """Return the settings of breeding and speciation, as an array of one record.

    Passing an array to compiled code is fifty times as fast as passing the record alone.
    """
    config_values = config["DefaultGenome"] | config["DefaultReproduction"]
    array = np.zeros(1, _SETTINGS)
    settings = array[0]  # a record is a view, so setting its fields fills in the array
    for name in (*_FLOATS, *_INTEGERS):
        settings[name] = config_values[name]
    for gene in FLOAT_GENES:
        rules = settings[gene]  # a record within the record, such as settings["weight"]
        for name in _VALUE_RULES:
            rules[name] = config_values[f"{gene}_{name}"]
        rules["is_uniform"] = config_values[f"{gene}_init_type"] == "uniform"
    for role, names in _FUNCTIONS.items():
        _fill_function_rules(settings[role], role, names, config_values)
    _fill_derived_settings(settings, config_values)
    return array


def _fill_function_rules(
    rules: np.void, role: str, names: tuple[str, ...], config_values: Data
) -> None:
    """Fill in the rules for one role, which is "activation" or "aggregation".

    Each function is stored as its index in `names`. A default of -1 means a random choice.
    """
    default = config_values[f"{role}_default"]
    options = [names.index(name) for name in config_values[f"{role}_options"][:_MOST_OPTIONS]]
    rules["default"] = -1 if default in _RANDOM_WORDS else names.index(default)
    rules["mutate_rate"] = config_values[f"{role}_mutate_rate"] if len(options) > 1 else 0
    rules["option_count"] = len(options)
    rules["options"][: len(options)] = options


def _fill_derived_settings(settings: np.void, config_values: Data) -> None:
    """Fill in the fields that are not plain copies of the config's settings."""
    excess = config_values["compatibility_excess_coefficient"]
    if excess is None:
        excess = config_values["compatibility_disjoint_coefficient"]
    settings["compatibility_excess_coefficient"] = excess

    surer = config_values["structural_mutation_surer"].lower()
    if surer == "default":
        settings["structural_mutation_surer"] = config_values["single_structural_mutation"]
    else:
        settings["structural_mutation_surer"] = surer in _TRUE_WORDS

    enabled = config_values["enabled_default"].lower()
    if enabled in _RANDOM_WORDS:
        settings["enabled_prob"] = 0.5
    else:
        settings["enabled_prob"] = 1 if enabled in _TRUE_WORDS else 0

    # neat-python mutates a link's enabled flag by tossing a coin, which changes the flag only half
    # of the time. Ours always flips the flag, so these rates are halved.
    rate = config_values["enabled_mutate_rate"]
    settings["enable_rate"] = min(1, rate + config_values["enabled_rate_to_true_add"]) / 2
    settings["disable_rate"] = min(1, rate + config_values["enabled_rate_to_false_add"]) / 2

    most_hidden = max(config_values["num_hidden"], config_values["num_hidden_max"])
    settings["first_added_node"] = config_values["num_outputs"] + most_hidden
