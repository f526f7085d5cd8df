"""Studies: the arms of a comparison, with a measure and a figure of their own."""

from importlib import import_module

from neat_novelty.comparison import Comparison
from neat_novelty.errors import require_extra, unknown

STUDIES = {"scaling": "Scaling"}  # each module's subclass of Comparison


def as_study(comparison: Comparison) -> Comparison:
    """The comparison as the study that its design names, if it names one."""
    name = comparison.design.study
    if not name:
        return comparison
    if name not in STUDIES:
        raise unknown("study", name, STUDIES)
    require_extra("experiments", name)
    study = getattr(import_module(f"{__name__}.{name}"), STUDIES[name])
    return study(comparison.samples, comparison.design, comparison.folder)
