"""HyperNEAT, and its control FT-NEAT. Both evolve the weights of the task's substrate.

In HyperNEAT, NEAT evolves a CPPN: a small network that computes, or "paints", each weight of the
substrate from the coordinates of its two ends. FT-NEAT evolves the weights directly.
"""

from pathlib import Path
from typing import cast

from neat_novelty.base.config import Config, merge_configs
from neat_novelty.errors import InputError
from neat_novelty.evolvers import network_shape
from neat_novelty.evolvers.neat.evolver import Neat
from neat_novelty.networks.network import Network
from neat_novelty.networks.opcodes import NODE_BIAS, NODE_RESPONSE
from neat_novelty.networks.substrate import Substrate, SubstrateNetwork
from neat_novelty.networks.topology import Topology
from neat_novelty.result import Result
from neat_novelty.task import BaseTask, NetworkShape

_MOST_WEIGHTS = 20_000_000  # in a generation
# A response multiplies a node's input. These turn neat-python's steep functions into those of
# HyperNEAT's authors: tanh(x / 2), sin x, exp(-x²) and x / 3 clamped. For example, neat-python's
# sin is sin(5x), so its response is 1 / 5.
_GENTLE_RESPONSES = {"tanh": 0.2, "sigmoid": 0.2, "sin": 0.2, "gauss": 5**-0.5, "clamped": 1 / 3}
_CPPN_DEFAULTS: Config = {
    "DefaultGenome": {
        # tanh gives both signs, sin repetition, gauss symmetry, and identity a gradient.
        "activation_options": ["tanh", "sin", "gauss", "identity"],
        "activation_default": "random",
        "activation_mutate_rate": 0.02,
        "node_add_prob": 0.1,
        "conn_add_prob": 0.3,
        # neat-python's functions are steep, so small weights already make fine patterns.
        "weight_init_stdev": 0.5,
        "weight_mutate_power": 0.2,
        "bias_init_stdev": 0.0,  # a CPPN's last input is always 1, and so acts as a bias
        "bias_mutate_rate": 0.1,
        "bias_mutate_power": 0.1,
    },
}


def _task_substrate(task: BaseTask) -> Substrate:
    """Return the task's substrate. Raise InputError if it does not fit the task."""
    inputs, outputs, kind, substrate, _ = network_shape(task)
    if not isinstance(substrate, Substrate):
        raise InputError(
            f"{task.name}: substrate must be a neat_novelty.Substrate, not a "
            f"{type(substrate).__name__}. Write Substrate(input_sheet, output_sheet)."
        )
    if (substrate.inputs, substrate.outputs) != (inputs, outputs):
        raise InputError(
            f"{task.name} has {inputs} inputs and {outputs} outputs, but its substrate's "
            f"first and last sheets have {substrate.inputs} and {substrate.outputs} neurons. "
            "Make them agree."
        )
    if kind != "feed-forward":
        raise InputError(
            f"{task.name} asks for {kind} networks, but a substrate is feed-forward. "
            "Leave out recurrent=True, or use --encoding neat."
        )
    return substrate


class SubstrateNeat(Neat):
    """This is the base of both encodings, in which each individual is a network on a substrate."""

    evolves = SubstrateNetwork
    tunes_user_tasks = False

    def __init__(self, task: BaseTask, config: Config, seed: int) -> None:
        self.substrate = _task_substrate(task)
        super().__init__(task, config, seed)

    @classmethod
    def checked(cls, task: BaseTask, config: Config, source: str) -> Config:
        weight_count = config["NEAT"]["pop_size"] * _task_substrate(task).connections
        if weight_count > _MOST_WEIGHTS:
            raise InputError(
                f"{source}: a generation would hold {weight_count:,} weights, and the limit is "
                f"{_MOST_WEIGHTS:,}. Lower pop_size, or use smaller sheets."
            )
        if config["DefaultGenome"].get("self_adaptive"):
            raise InputError(
                f"{source}: self_adaptive needs --encoding neat. Use that, or drop it."
            )
        return super().checked(task, config, source)

    def ask(self) -> dict[int, Network]:
        return {key: self.express(genome) for key, genome in self.genomes().items()}

    def draw(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.networks.substrate_drawing import save_weights

        champion = cast(SubstrateNetwork, result.champion)
        picture = save_weights(champion.weight_maps(), champion.cppn, folder / "weights.png")
        if not self.evolves_cppns:
            # NEAT's own pictures show growth and unmatched genes. A fixed shape has neither.
            return [picture]
        return [picture, *super().draw(result, folder)]


class HyperNeat(SubstrateNeat):
    """HyperNEAT evolves CPPNs, which paint the substrate's weights."""

    evolves_cppns = True

    @classmethod
    def default_target_species(cls, task: BaseTask) -> int:
        return 5

    @classmethod
    def genome_shape(cls, task: BaseTask) -> NetworkShape:
        substrate = _task_substrate(task)
        return NetworkShape(substrate.cppn_inputs, substrate.cppn_outputs)

    @classmethod
    def defaults(cls, task: BaseTask) -> Config:
        return merge_configs(super().defaults(task), _CPPN_DEFAULTS)

    @classmethod
    def checked(cls, task: BaseTask, config: Config, source: str) -> Config:
        genome = config["DefaultGenome"]
        inputs, outputs, *_ = cls.genome_shape(task)
        if (genome["num_inputs"], genome["num_outputs"]) != (inputs, outputs):
            raise InputError(
                f"{source}: num_inputs and num_outputs are {genome['num_inputs']} and "
                f"{genome['num_outputs']}, but they describe the CPPN, and this substrate needs "
                f"{inputs} and {outputs}. Leave them out of a config; for a saved run, put back "
                "the substrate's sheets, coordinates and biases as they were."
            )
        if not genome["feed_forward"]:
            raise InputError(
                f"{source}, [DefaultGenome]: a CPPN has no loops. Set feed_forward to true."
            )
        return super().checked(task, config, source)

    def express(self, genome: Network) -> SubstrateNetwork:
        """Return the network that a CPPN paints on the substrate."""
        if self._config["DefaultGenome"]["gentle_functions"]:
            genome = genome.copy()  # so that the genome that breeds keeps its own responses
            nodes = genome.topology.nodes
            responses = [_GENTLE_RESPONSES.get(node.activation, 1) for node in nodes]
            genome.node_values[:, NODE_RESPONSE] = responses
        return self.substrate.paint(genome)

    def to_genome(self, individual: Network) -> Network:
        """Return the CPPN that painted a network."""
        cppn = getattr(individual, "cppn", None)  # an ordinary Network has no such attribute
        if cppn is None:
            raise InputError("hyperneat breeds only from networks that a CPPN painted")
        return cppn


_STRUCTURAL_RATES = (
    "node_add_prob", "node_delete_prob", "conn_add_prob", "conn_delete_prob",
    "enabled_mutate_rate", "enabled_rate_to_true_add", "enabled_rate_to_false_add",
    "activation_mutate_rate", "aggregation_mutate_rate",
)  # fmt: skip


def _fixed_settings(task: BaseTask) -> dict[str, float]:
    """Return the settings that keep a genome to the substrate's shape and range of weights."""
    limit = _task_substrate(task).max_weight
    fixed = dict.fromkeys(_STRUCTURAL_RATES, 0.0)
    for gene in ("weight", "bias"):  # these get the same range as under HyperNEAT
        fixed |= {f"{gene}_min_value": -limit, f"{gene}_max_value": limit}
    return fixed


class FixedTopology(SubstrateNeat):
    """FT-NEAT, the control, evolves the substrate's weights as genes, and keeps its shape fixed."""

    def __init__(self, task: BaseTask, config: Config, seed: int) -> None:
        topology = _task_substrate(task).topology
        # The substrate numbers its links from 0, but a run's innovation numbers start at 1.
        links = tuple(link._replace(innovation=link.innovation + 1) for link in topology.links)
        self._topology = topology.with_links(links)
        # Overrule the settings that would change the shape. Refusing them would stop one config
        # from serving both hyperneat and ft-neat.
        overruled = merge_configs(config, {"DefaultGenome": _fixed_settings(task)})
        super().__init__(task, overruled, seed)
        self._config = config  # `remarks` needs the user's own values, to name the overruled ones
        self.settings.node_delete_rate = 0

    @classmethod
    def default_target_species(cls, task: BaseTask) -> int:
        return 1

    @classmethod
    def defaults(cls, task: BaseTask) -> Config:
        typical_step = _task_substrate(task).max_weight / 6  # 0.5 at the default max_weight of 3
        genome = _fixed_settings(task)
        for gene in ("weight", "bias"):
            genome[f"{gene}_init_stdev"] = typical_step
            genome[f"{gene}_mutate_power"] = typical_step
            genome[f"{gene}_mutate_rate"] = 0.1
        return merge_configs(super().defaults(task), {"DefaultGenome": genome})

    def unused_settings(self) -> dict[str, list[str]]:
        names = [*_fixed_settings(self._task), "num_hidden", "num_hidden_max", "initial_connection"]
        reason = "under ft-neat the substrate fixes the shape and the range of the weights"
        return super().unused_settings() | {reason: names}

    def first_topologies(self, count: int) -> list[Topology]:
        return [self._topology] * count

    def express(self, genome: Network) -> SubstrateNetwork:
        return self.substrate.network(genome.weights, genome.node_values[:, NODE_BIAS])

    def to_genome(self, individual: Network) -> Network:
        return Network(self._topology, individual.values)
