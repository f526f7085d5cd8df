"""HyperNEAT: NEAT evolves a CPPN, which paints the weights of the task's substrate."""

from neat_novelty.base.config import Config, layered
from neat_novelty.errors import InputError
from neat_novelty.evolvers.on_substrate import OnSubstrate, substrate_of
from neat_novelty.networks.network import Network
from neat_novelty.networks.opcodes import NODE_RESPONSE
from neat_novelty.networks.substrate import SubstrateNetwork
from neat_novelty.task import BaseTask, NetworkShape

# The responses that turn neat-python's steep functions into those of HyperNEAT's authors.
_GENTLE = {"tanh": 0.2, "sigmoid": 0.2, "sin": 0.2, "gauss": 5**-0.5, "clamped": 1 / 3}
_CPPN: Config = {
    "DefaultGenome": {
        # A sigmoid that gives both signs, repetition, symmetry and a gradient.
        "activation_options": ["tanh", "sin", "gauss", "identity"],
        "activation_default": "random",
        "activation_mutate_rate": 0.02,
        "node_add_prob": 0.1,
        "conn_add_prob": 0.3,
        # neat-python's functions are steep, so small weights already make fine patterns.
        "weight_init_stdev": 0.5,
        "weight_mutate_power": 0.2,
        "bias_init_stdev": 0.0,  # the last input is a constant 1
        "bias_mutate_rate": 0.1,
        "bias_mutate_power": 0.1,
    },
    "DefaultSpeciesSet": {"target_species": 5},
}


class HyperNeat(OnSubstrate):
    @classmethod
    def genome_shape(cls, task: BaseTask) -> NetworkShape:
        substrate = substrate_of(task)
        return NetworkShape(substrate.cppn_inputs, substrate.cppn_outputs)

    @classmethod
    def defaults(cls, task: BaseTask) -> Config:
        return layered(super().defaults(task), _CPPN)

    @classmethod
    def checked(cls, task: BaseTask, config: Config, source: str) -> Config:
        genome, (inputs, outputs, *_) = config["DefaultGenome"], cls.genome_shape(task)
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
        if self.genes.gentle_functions:
            genome = Network(genome.topology, genome.values.copy())
            nodes = genome.topology.nodes
            genome.node_values[:, NODE_RESPONSE] = [_GENTLE.get(n.activation, 1) for n in nodes]
        return self.substrate.paint(genome)

    def genome_of(self, individual: Network) -> Network:
        cppn = getattr(individual, "cppn", None)
        if cppn is None:
            raise InputError("hyperneat breeds only from networks that a CPPN painted")
        return cppn
