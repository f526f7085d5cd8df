"""Load a saved network, and test it on the cases that it was evolved for, which are usually XOR's.

    python evaluateXOR.py novelty_chromo [--draw FILE]

The exit status is 0 if the network solves them, and 1 if it does not.
"""

import math
import sys
from collections.abc import Sequence
from importlib.util import find_spec

if not find_spec("neat_novelty"):
    sys.exit("This Python lacks the lab. Use the one that you installed it in (3.10 or later).")

from neat_novelty.base.arguments import Parser
from neat_novelty.errors import exit_status
from neat_novelty.lab import xor
from neat_novelty.lab.cases import load_with_cases
from neat_novelty.plots import new_figure, save_figure


def main(argv: Sequence[str] = ("novelty_chromo",)) -> int:
    """Print the network's nodes and connections, then its truth table and the verdict."""
    parser = Parser(description="Test a saved network on XOR, or on its own cases.")
    parser.add_argument("chromosome", help="a file such as novelty_chromo or neat_chromo")
    parser.add_argument("--draw", metavar="FILE", help="also draw the network, as in network.png")
    args = parser.parse_args([str(word) for word in argv])

    # The file holds the network, and its cases: the inputs and the targets that it evolved for.
    network, cases = load_with_cases(args.chromosome)
    if args.draw is not None:
        figure = new_figure(width=7, height=4.5)
        network.draw(figure.add_subplot())
        save_figure(figure, args.draw)
        print(f"Drew the network in {args.draw}.", end="\n\n")
    print(network.describe(), end="\n\n")
    print(xor.truth_table(network, cases))

    # The exit status comes from the test that ended the search: an error below 0.04.
    outputs = [network.activate(inputs)[0] for inputs in cases.inputs]
    error = math.fsum((output - target) ** 2 for output, target in zip(outputs, cases.targets))
    return 0 if xor.is_solved(error) else 1


if __name__ == "__main__":
    sys.exit(exit_status(lambda: main(sys.argv[1:])))
