"""Running a network with neat-python's own classes, which need no compiler and start at once."""

from neat_novelty.networks.activations import load_scalar_functions
from neat_novelty.networks.opcodes import NODE_NUMBERS, NODE_RESPONSE
from neat_novelty.networks.topology import Blueprint


class Interpreted:
    """This executor runs a feed-forward or recurrent network, starting with an empty memory."""

    __slots__ = ("_neat_network", "_topology", "activate", "calls")

    def __init__(self, network: Blueprint) -> None:
        # This call precedes the import, because it gives a clear error if neat-python is missing.
        activations, aggregations = load_scalar_functions()
        import neat

        topology = network.topology
        is_recurrent = topology.kind == "recurrent"
        if topology.custom_functions:
            activations = activations | topology.custom_functions.activations
            aggregations = aggregations | topology.custom_functions.aggregations

        links = topology.links
        values = network.values.tolist()  # the links' weights, and then the nodes' numbers
        node_evals = []  # neat-python's name for what it needs to compute each node
        for node_index, incoming in topology.steps:
            if is_recurrent and not incoming:
                continue  # neat-python leaves such a node at 0
            key, activation, aggregation = topology.nodes[node_index]
            numbers_at = len(links) + NODE_NUMBERS * node_index
            bias = values[numbers_at]
            response = values[numbers_at + NODE_RESPONSE]
            sources = [(links[link].source, values[link]) for link in incoming]
            node_evals.append(
                (key, activations[activation], aggregations[aggregation], bias, response, sources)
            )

        network_class = neat.nn.RecurrentNetwork if is_recurrent else neat.nn.FeedForwardNetwork
        self._neat_network = network_class(
            list(topology.input_keys), list(range(topology.outputs)), node_evals
        )
        self._topology = topology
        self.activate = self._neat_network.activate
        self.calls = 0  # a Network counts its calls of `activate` here, to decide when to compile

    def get_memory(self) -> list[float]:
        """Return a recurrent network's node values, in the order of the compiled slots."""
        if self._topology.kind != "recurrent":
            return []
        # neat-python keeps two dicts of values, and takes turns to write to each.
        latest = self._neat_network.values[self._neat_network.active]
        input_slots = [0.0] * self._topology.inputs
        return input_slots + [latest.get(key, 0.0) for key in self._topology.slots]
