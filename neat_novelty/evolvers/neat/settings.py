"""The settings that our NEAT adds to neat-python's.

The defaults here keep closest to neat-python, and apply when a whole config leaves them out.
"""

from dataclasses import dataclass

from neat_novelty.base.config import merge_configs
from neat_novelty.base.settings import Settings, defaults_of, schema_of, setting
from neat_novelty.networks import neat_config


@dataclass(frozen=True)
class GenomeSettings(Settings):
    section = "DefaultGenome"

    compatibility_excess_coefficient: float | None = setting(
        None,
        "Each excess gene adds this much to the distance between two genomes. With none, it "
        "counts as a disjoint gene does.",
        0,
    )
    compatibility_normalize: bool = setting(
        True,
        "If true, the counts of excess and disjoint genes are divided by the larger genome's size.",
    )
    weight_mutate_genome_prob: float = setting(
        1.0, "Only this share of the children have their weights and biases mutated.", 0, 1
    )
    mutate_power_spread: float = setting(
        0.0,
        "The larger this is, the more the size of mutations differs from child to child.",
        0,
        10,
    )
    scale_to_inputs: bool = setting(
        False,
        "If true, first weights are up to num_inputs times smaller, and small weights take small "
        "steps. This suits many inputs.",
    )
    self_adaptive: bool = setting(
        False, "If true, each genome evolves its own chance and size of mutation."
    )
    num_hidden_max: int = setting(
        0,
        "Each first network gets a random number of hidden nodes, from num_hidden up to this.",
        0,
        1_000,
    )
    initial_output_links: str = setting(
        "none",
        "This adds links to a first recurrent network. With 'all', every output feeds every "
        "output. With 'partner', the outputs form pairs, such as two legs' knees, and each feeds "
        "both of its pair.",
        choices=("none", "partner", "all"),
    )
    mate_blend_prob: float = setting(
        0.0,
        "This share of crossovers blend the parents' weights, where the others pick one parent's.",
        0,
        1,
    )
    lag_before_activation: bool = setting(
        False,
        "If true, a CTRNN's node applies its delay before its activation function, as in the "
        "original biped.",
    )
    gentle_functions: bool = setting(
        False, "If true, a CPPN uses the slowly changing functions of the original HyperNEAT."
    )
    inherit_disabled_prob: float = setting(
        0.75, "A link that is disabled in either parent has this chance of staying so.", 0, 1
    )
    initial_self_links: bool = setting(
        True, "If true, each node of a first recurrent network is linked to itself."
    )
    new_node_inputs: int = setting(
        0,
        "If above 0, a new node gets up to this many inputs, and goes beside a link. With 0 it "
        "takes the link's place, as in the NEAT paper.",
        0,
        100,
    )
    node_delete_rate: float = setting(
        0.0, "Each added node has this chance of being deleted from a child.", 0, 1
    )
    links_from_outputs: bool = setting(False, "If true, a new link may start at an output.")


@dataclass(frozen=True)
class ReproductionSettings(Settings):
    section = "DefaultReproduction"

    mutation_only_prob: float = setting(
        0.0, "This share of the children have only one parent.", 0, 1
    )
    mate_only_prob: float = setting(
        0.0, "This share of the children of two parents are not mutated.", 0, 1
    )
    interspecies_mate_prob: float = setting(
        0.0, "A mate has this chance of coming from a random species.", 0, 1
    )
    elitism_min_size: int = setting(
        0, "A species that is smaller than this keeps none of its members unchanged.", 0
    )
    elite_share: float = setting(
        0.0,
        "At least this share of each species, its fittest, goes unchanged into the next "
        "generation.",
        0,
        1,
    )
    size_cost: float = setting(
        0.0,
        "This penalises large networks. Each link beyond the first twelve added ones moves a "
        "genome down the ranking by this share of the population.",
        0,
        1,
    )
    min_species_size: int = setting(
        1, "Each species gets at least this many places in the next generation.", 0, 100_000
    )


@dataclass(frozen=True)
class SpeciesSettings(Settings):
    section = "DefaultSpeciesSet"

    target_species: int = setting(
        0,
        "The search keeps about this many species. With 0, their number is left to vary, as in "
        "neat-python.",
        0,
        100_000,
    )
    speciation: str = setting(
        "neat-python",
        "Species are formed as in the NEAT 'paper' or as in 'neat-python'. The second has no "
        "target_species or excess coefficient, and always normalizes.",
        choices=("neat-python", "paper"),
    )


_SECTIONS = (GenomeSettings, ReproductionSettings, SpeciesSettings)
STOCK_DEFAULTS = defaults_of(*_SECTIONS)
SCHEMA = merge_configs(neat_config.SCHEMA, schema_of(*_SECTIONS))
