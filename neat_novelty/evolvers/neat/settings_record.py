"""A config's settings as one NumPy record, which compiled code reads as `settings.name`."""

import numpy as np

from neat_novelty.base.config import Config
from neat_novelty.networks.opcodes import ACTIVATIONS, AGGREGATIONS

_YES = ("true", "yes", "on", "1")
_AT_RANDOM = ("random", "none")
_NUMBERS = ("weight", "bias", "response", "time_constant")
_FUNCTIONS = {"activation": ACTIVATIONS, "aggregation": AGGREGATIONS}
_MOST_OPTIONS = 100  # a config may repeat a function, to make it more likely

# These fields are the config's settings of the same names.
_OF_A_NUMBER = (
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

_NUMBER = np.dtype((np.record, [(name, "f8") for name in (*_OF_A_NUMBER, "is_uniform")]))
_FUNCTION = np.dtype(
    (
        np.record,
        [
            ("default", "i8"),  # -1 for a random one of the options
            ("mutate_rate", "f8"),
            ("option_count", "i8"),
            ("options", "i8", _MOST_OPTIONS),
        ],
    )
)
_SETTINGS = np.dtype(
    (
        np.record,
        [
            *((name, _NUMBER) for name in _NUMBERS),
            *((name, _FUNCTION) for name in _FUNCTIONS),
            *((name, "f8") for name in _FLOATS),
            *((name, "i8") for name in _INTEGERS),
            ("compatibility_excess_coefficient", "f8"),
            ("structural_mutation_surer", "i8"),
            ("enabled_prob", "f8"),  # that a new link starts enabled
            ("enable_rate", "f8"),  # at which a mutation switches a disabled link on
            ("disable_rate", "f8"),
            ("first_added_node", "i8"),  # the lowest key that no first genome has
        ],
    )
)


def settings_array(config: Config) -> np.ndarray:
    """Return the settings of breeding and speciation, as an array of one record.

    An array is handed to compiled code fifty times as fast as the record alone.
    """
    stated = config["DefaultGenome"] | config["DefaultReproduction"]
    array = np.zeros(1, _SETTINGS)
    settings = array[0]
    for name in (*_FLOATS, *_INTEGERS):
        settings[name] = stated[name]
    for number in _NUMBERS:
        fields = [stated[f"{number}_{name}"] for name in _OF_A_NUMBER]
        settings[number] = (*fields, stated[f"{number}_init_type"] == "uniform")
    for role, names in _FUNCTIONS.items():
        default = stated[f"{role}_default"]
        options = [names.index(name) for name in stated[f"{role}_options"]][:_MOST_OPTIONS]
        function = settings[role]
        function["default"] = -1 if default in _AT_RANDOM else names.index(default)
        function["mutate_rate"] = stated[f"{role}_mutate_rate"] if len(options) > 1 else 0
        function["option_count"] = len(options)
        function["options"][: len(options)] = options

    excess = stated["compatibility_excess_coefficient"]
    if excess is None:
        excess = stated["compatibility_disjoint_coefficient"]
    settings["compatibility_excess_coefficient"] = excess

    surer = stated["structural_mutation_surer"].lower()
    by_default = surer == "default" and stated["single_structural_mutation"]
    settings["structural_mutation_surer"] = by_default or surer in _YES

    enabled = stated["enabled_default"].lower()
    settings["enabled_prob"] = 0.5 if enabled in _AT_RANDOM else enabled in _YES
    # neat-python's mutation draws the flag anew, so it changes it half of the time.
    rate = stated["enabled_mutate_rate"]
    settings["enable_rate"] = min(1, rate + stated["enabled_rate_to_true_add"]) / 2
    settings["disable_rate"] = min(1, rate + stated["enabled_rate_to_false_add"]) / 2

    most_hidden = max(stated["num_hidden"], stated["num_hidden_max"])
    settings["first_added_node"] = stated["num_outputs"] + most_hidden
    return array
