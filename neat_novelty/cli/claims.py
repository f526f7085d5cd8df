"""`claims DIR`: measure four claims about HyperNEAT on a finished quadruped comparison."""

import argparse
from pathlib import Path

from neat_novelty.base.arguments import argument_type
from neat_novelty.base.extras import require_extra
from neat_novelty.base.rules import Rule


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        type=Path,
        metavar="DIR",
        help="of 'compare quadruped --encodings hyperneat,ft-neat'",
    )
    parser.add_argument(
        "--children",
        type=argument_type(Rule(int, 2, 10_000)),
        default=200,
        metavar="N",
        help="of each kind, bred from each run (default: %(default)s)",
    )


def main(args: argparse.Namespace) -> None:
    require_extra("robots", "claims")
    from neat_novelty.studies.claims import study
    from neat_novelty.studies.claims_figures import draw_claims

    findings = study(args.folder, args.children)
    print(findings)
    pictures = draw_claims(findings, args.folder)
    print("\nDrew " + ", ".join(map(str, pictures)))
