"""`claims DIR`: measure four claims about HyperNEAT on a finished quadruped comparison."""

import argparse
from pathlib import Path

from neat_novelty.base.arguments import add_count_option
from neat_novelty.base.extras import require_extra


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        type=Path,
        metavar="DIR",
        help="of 'compare quadruped --encodings hyperneat,ft-neat'",
    )
    about = "of each kind, bred from each run (default: %(default)s)"
    add_count_option(parser, "--children", default=200, low=2, high=10_000, help=about)


def main(args: argparse.Namespace) -> None:
    require_extra("robots", "claims")
    from neat_novelty.studies.claims import study
    from neat_novelty.studies.claims_figures import draw_claims

    findings = study(args.folder, args.children)
    print(findings)
    pictures = draw_claims(findings, args.folder)
    print("\nDrew " + ", ".join(map(str, pictures)))
