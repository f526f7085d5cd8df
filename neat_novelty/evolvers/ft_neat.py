"""FT-NEAT, HyperNEAT's control: the substrate's weights are the genes, and its shape is fixed."""

from neat_novelty.base.config import Config, layered
from neat_novelty.evolvers.hyperneat import OnSubstrate, substrate_of
from neat_novelty.networks.network import Network
from neat_novelty.networks.substrate import SubstrateNetwork
from neat_novelty.networks.topology import Topology
from neat_novelty.task import BaseTask

_CHANGES_OF_SHAPE = (
    "node_add_prob", "node_delete_prob", "conn_add_prob", "conn_delete_prob",
    "enabled_mutate_rate", "enabled_rate_to_true_add", "enabled_rate_to_false_add",
    "activation_mutate_rate", "aggregation_mutate_rate",
)  # fmt: skip


class FixedTopology(OnSubstrate):
    @classmethod
    def defaults(cls, task: BaseTask) -> Config:
        limit = substrate_of(task).max_weight
        numbers = {"init_stdev": limit / 6, "mutate_power": limit / 6, "mutate_rate": 0.1}
        genome = {
            f"{gene}_{name}": numbers[name] for gene in ("weight", "bias") for name in numbers
        }
        species = {"target_species": 1}
        ours: Config = {"DefaultGenome": genome, "DefaultSpeciesSet": species}
        return layered(super().defaults(task), ours)

    @classmethod
    def checked(cls, task: BaseTask, config: Config, source: str) -> Config:
        """Overrule, rather than refuse, so that one config can serve both encodings."""
        limit = substrate_of(task).max_weight
        fixed = dict.fromkeys(_CHANGES_OF_SHAPE, 0.0)
        for gene in "weight", "bias":  # the range that HyperNEAT has
            fixed |= {f"{gene}_min_value": -limit, f"{gene}_max_value": limit}
        return super().checked(task, layered(config, {"DefaultGenome": fixed}), source)

    def fixed_topology(self) -> Topology:
        return self.substrate.topology

    def express(self, genome: Network) -> SubstrateNetwork:
        return self.substrate.network(genome.weights, genome.node_values[:, 0])

    def genome_of(self, individual: Network) -> Network:
        return Network(self.genes.fixed_structure, individual.values)
