"""Load a saved network, and test it on XOR.

    python evaluateXOR.py novelty_chromo [--draw FILE]

The exit status is 0 if the network solves XOR, and 1 if it does not.
"""

import sys

from neat_novelty.base.arguments import Parser
from neat_novelty.errors import InputError, exit_status, require_neat
from neat_novelty.lab import xor
from neat_novelty.networks.network import Network


def load(filename: str) -> Network:
    """Rebuild the network from its chromosome file, and check that it fits XOR."""
    network = Network.load(filename)
    shape = network.topology
    if (shape.inputs, shape.outputs) != (2, 1):
        raise InputError(
            f"{filename}: XOR has 2 inputs and 1 output, but this network has {shape.inputs} and "
            f"{shape.outputs}. Give a file saved by neatXOR.py or noveltyXOR.py."
        )
    return network


def draw(network: Network, filename: str) -> None:
    """Save a picture of the network."""
    from neat_novelty.plots import new_figure, save_figure  # slow to import, so only if asked

    figure = new_figure(width=7, height=4.5)
    network.draw(figure.add_subplot())
    save_figure(figure, filename)


def main() -> int:
    """Print the network's nodes and connections, then its truth table and the verdict."""
    parser = Parser(description="Test a saved network on XOR.")
    parser.add_argument("chromosome", help="a file such as novelty_chromo or neat_chromo")
    parser.add_argument("--draw", metavar="FILE", help="also draw the network, as in network.png")
    args = parser.parse_args()
    require_neat()

    network = load(args.chromosome)
    if args.draw is not None:
        draw(network, args.draw)
        print(f"Drew the network in {args.draw}.", end="\n\n")
    print(network.describe(), end="\n\n")
    print(xor.truth_table(network))

    error = xor.error(xor.outputs(network))
    return 0 if xor.is_solved(error) else 1


if __name__ == "__main__":
    sys.exit(exit_status(main))
