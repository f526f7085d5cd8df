"""Studies: the arms of a comparison, with a measure and a figure of their own.

To add one, subclass `Comparison` with your own `measures`, `text` and `sections`, and name it in
STUDIES. The first measure gets the main test. To measure runs as they go, also name a probe in
PROBES and in each arm's plan. A probe is an `Observer`, whose `after_generation(search)` is called
between generations. What it adds to `record.probed` is saved, and returned as `result.probed`.
"""

from importlib import import_module

from neat_novelty.base.extras import require_extra
from neat_novelty.comparison import Comparison
from neat_novelty.engine.plan import Plan
from neat_novelty.errors import FileError, unknown
from neat_novelty.runner.loop import Observer
from neat_novelty.studies.evolvability_probe import EvolvabilityProbe

STUDIES = {"scaling": "Scaling", "evolvability": "Evolvability"}  # each module's own Comparison
PROBES = {"evolvability": EvolvabilityProbe}  # each is made from its settings


def probes_of(plan: Plan) -> list[Observer]:
    """What measures a run as it goes, if its plan names anything."""
    match plan.probe:
        case {"name": str(name), "settings": dict(settings)} if name in PROBES:
            return [PROBES[name](settings)]
    if plan.probe:
        raise FileError("the plan names a probe that this version lacks. Use the one that made it.")
    return []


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
