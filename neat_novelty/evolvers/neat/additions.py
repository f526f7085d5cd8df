"""The settings that our plug-ins add to neat-python's. The defaults keep closest to stock."""

from dataclasses import dataclass
from typing import TypeVar

from neat_novelty.base.config import layered
from neat_novelty.base.settings import Settings, defaults_of, parsed, schema_of, setting
from neat_novelty.networks import neat_config

_Made = TypeVar("_Made")


@dataclass(frozen=True)
class GenomeSettings(Settings):
    section = "DefaultGenome"

    compatibility_excess_coefficient: float | None = setting(None, "c1; none means as c2", 0)
    compatibility_normalize: bool = setting(True, "N is the larger genome's size; if false, 1")
    weight_mutate_genome_prob: float = setting(1.0, "the share of children with new numbers", 0, 1)
    mutate_power_spread: float = setting(
        0.0, "a child's mutation powers are multiplied by exp(N(0, this))", 0, 10
    )
    self_adaptive: bool = setting(False, "each genome evolves its own mutation rates and powers")
    num_hidden_max: int = setting(
        0, "if above num_hidden, a first genome draws its hidden nodes from that range", 0, 1_000
    )
    initial_output_links: str = setting(
        "none",
        "added to a recurrent first genome: from each output to itself and to its partner in the "
        "other half of the outputs, or to all outputs",
        choices=("none", "partner", "all"),
    )
    mate_blend_prob: float = setting(
        0.0, "the share of crossovers whose numbers lie on the line through both parents'", 0, 1
    )
    lag_before_activation: bool = setting(
        False, "a CTRNN's node lags its summed input, as Beer's does, and not its output"
    )
    gentle_functions: bool = setting(
        False, "a CPPN uses tanh(x / 2), sin x, exp(-x²) and x / 3 clamped, whatever its responses"
    )
    inherit_disabled_prob: float = setting(0.75, "a gene disabled in either parent stays so", 0, 1)
    initial_self_links: bool = setting(
        True, "in a recurrent first network, each node is linked to itself"
    )
    new_node_inputs: int = setting(
        0, "if above 0, a new node goes beside a link, not into it, with this many inputs", 0, 100
    )
    node_delete_rate: float = setting(
        0.0, "each added node's chance of being deleted from a child", 0, 1
    )
    links_from_outputs: bool = setting(False, "a new link may start at an output node")


@dataclass(frozen=True)
class ReproductionSettings(Settings):
    section = "DefaultReproduction"

    mutation_only_prob: float = setting(0.0, "the share of children with one parent", 0, 1)
    mate_only_prob: float = setting(0.0, "the share of crossover children not mutated", 0, 1)
    interspecies_mate_prob: float = setting(0.0, "the mate comes from a random species", 0, 1)
    elitism_min_size: int = setting(0, "smaller species keep no elites", 0)
    elite_share: float = setting(0.0, "the share of a species kept, if more than elitism", 0, 1)
    size_cost: float = setting(
        0.0, "the rank, from 0 to 1, that each link costs, past a dozen added ones", 0, 1
    )
    min_species_size: int = setting(1, "as in neat-python, but 0 is allowed", 0, 100_000)


@dataclass(frozen=True)
class SpeciesSettings(Settings):
    section = "DefaultSpeciesSet"

    target_species: int = setting(
        0, "the threshold moves to keep this many; 1 is no speciation, 0 a fixed one", 0, 100_000
    )
    speciation: str = setting(
        "neat-python",
        "whose distance and rule form species; a target, c1 or N = 1 makes it the paper's",
        choices=("neat-python", "paper"),
    )


ADDITIONS = (GenomeSettings, ReproductionSettings, SpeciesSettings)
STOCK_LIKE = defaults_of(*ADDITIONS)
SCHEMA = layered(neat_config.SCHEMA, schema_of(*ADDITIONS))


def with_additions(config: _Made, part: type[Settings], stated: dict[str, str]) -> _Made:
    """Set a section's additions on the object that neat-python made from the rest of it."""
    added = {name: value for name, value in stated.items() if name in part.rules()}
    vars(config).update(part(**parsed(part.rules(), added)))
    return config


def stock_part(part: type[Settings], stated: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in stated.items() if name not in part.rules()}
