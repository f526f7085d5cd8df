"""The built-in variants of a comparison: NEAT with one idea taken out at a time.

These reconstruct the ablations of Stanley and Miikkulainen (2002), for any task evolved by NEAT.
"""

_RANDOM_START = {"num_hidden": 1, "num_hidden_max": 10, "initial_connection": "partial_direct 0.5"}

ABLATIONS: dict[str, dict[str, object]] = {
    "full": {},
    # A network that cannot grow needs its hidden layer from the start.
    "no-growth": {
        "num_hidden": 10,
        "num_hidden_max": 10,
        "initial_connection": "full_direct",
        "node_add_prob": 0.0,
        "conn_add_prob": 0.0,
        "node_delete_prob": 0.0,
        "conn_delete_prob": 0.0,
    },
    # Without species, new structure seldom survives. So these networks start with hidden nodes.
    "no-species": {**_RANDOM_START, "target_species": 1},
    "random-initial": _RANDOM_START,
    "no-mating": {"mutation_only_prob": 1.0},
}
