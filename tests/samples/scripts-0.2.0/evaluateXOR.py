"""Load a saved network, and test it on the cases that it was evolved for, which are usually XOR's.

    python evaluateXOR.py novelty_chromo [--draw FILE]

The exit status is 0 if the network solves them, and 1 if it does not.
"""

import sys

from neat_novelty.base.arguments import Parser
from neat_novelty.errors import exit_status, require_neat
from neat_novelty.lab import xor
from neat_novelty.lab.cases import load_with_cases
from neat_novelty.lab.command_line import command_line
from neat_novelty.networks.network import Network


def draw(network: Network, filename: str) -> None:
    """Save a picture of the network."""
    from neat_novelty.plots import new_figure, save_figure  # slow to import, so only if asked

    figure = new_figure(width=7, height=4.5)
    network.draw(figure.add_subplot())
    save_figure(figure, filename)


def main(argv: list[str] | None = None) -> int:
    """Print the network's nodes and connections, then its truth table and the verdict."""
    parser = Parser(description="Test a saved network on XOR, or on its own cases.")
    parser.add_argument("chromosome", help="a file such as novelty_chromo or neat_chromo")
    parser.add_argument("--draw", metavar="FILE", help="also draw the network, as in network.png")
    args = parser.parse_args(command_line(argv, in_notebook=["novelty_chromo"]))
    require_neat()

    network, cases = load_with_cases(args.chromosome)
    if args.draw is not None:
        draw(network, args.draw)
        print(f"Drew the network in {args.draw}.", end="\n\n")
    print(network.describe(), end="\n\n")
    print(xor.truth_table(network, cases))

    error = xor.error_on(network, cases)
    return 0 if xor.is_solved(error) else 1


if __name__ == "__main__":
    sys.exit(exit_status(main))
