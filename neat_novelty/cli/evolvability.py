"""`evolvability TASK`: measure how many distinct behaviours mutants reach, under each method."""

import argparse

from neat_novelty.base.arguments import argument_type
from neat_novelty.base.extras import require_extra
from neat_novelty.cli import compare
from neat_novelty.studies.evolvability_probe import ProbeSettings

_DEFAULT_RUNS = 20
_MOST_EVALUATIONS = 25_000  # in a run, unless --evaluations asks for more


def add_arguments(parser: argparse.ArgumentParser) -> None:
    compare.add_arm_options(parser)
    parser.set_defaults(runs=_DEFAULT_RUNS)
    for name, rule in ProbeSettings.rules().items():
        default = ProbeSettings()[name]
        about = rule.help
        if default is not None:
            about += f" The default is {default}."
        parser.add_argument(
            f"--{name}", type=argument_type(rule), default=default, metavar="N", help=about
        )


def main(args: argparse.Namespace) -> None:
    require_extra("experiments", "evolvability")
    from neat_novelty.studies.evolvability import evolvability_design

    # Each of the probe's settings is an option of the same name.
    values = {name: getattr(args, name) for name in ProbeSettings.rules()}
    settings = ProbeSettings(**values)
    arms = compare.parse_arms(args)
    if args.evaluations is None and arms[0].plan.evaluations > _MOST_EVALUATIONS:
        arms = [arm.with_plan(evaluations=_MOST_EVALUATIONS) for arm in arms]
    compare.run_new_comparison(evolvability_design(arms, args.runs, settings), args)
