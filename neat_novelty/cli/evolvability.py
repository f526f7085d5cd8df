import argparse
from dataclasses import replace

from neat_novelty.base.arguments import checked
from neat_novelty.base.extras import require_extra
from neat_novelty.cli import compare
from neat_novelty.studies.evolvability_probe import ProbeSettings

_RUNS, _MOST_EVALUATIONS = 20, 25_000  # by default


def add_arguments(parser: argparse.ArgumentParser) -> None:
    compare.add_arm_options(parser)
    parser.set_defaults(runs=_RUNS)
    for name, rule in ProbeSettings.rules().items():
        usual = ProbeSettings()[name]
        about = rule.help + f" The default is {usual}." * (usual is not None)
        parser.add_argument(f"--{name}", type=checked(rule), default=usual, metavar="N", help=about)


def main(args: argparse.Namespace) -> None:
    require_extra("experiments", "evolvability")
    from neat_novelty.studies.evolvability import evolvability_design

    settings = ProbeSettings(**{name: getattr(args, name) for name in ProbeSettings.rules()})
    arms = compare.arms_of(args)
    if args.evaluations is None and arms[0].plan.evaluations > _MOST_EVALUATIONS:
        arms = [arm._replace(plan=replace(arm.plan, evaluations=_MOST_EVALUATIONS)) for arm in arms]
    design = evolvability_design(arms, args.runs, settings)
    compare.finish(design, args)
