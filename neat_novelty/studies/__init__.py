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
from neat_novelty.errors import FileError, unknown_name_error
from neat_novelty.runner.loop.search import Observer
from neat_novelty.studies.evolvability_probe import EvolvabilityProbe

# Each study's module in this package, and the name of the subclass of Comparison that it holds.
STUDIES = {"scaling": "Scaling", "evolvability": "Evolvability"}
PROBES = {"evolvability": EvolvabilityProbe}  # each is made from its settings


def make_probes(plan: Plan) -> list[Observer]:
    """Make the probe that will measure the run as it goes, if the plan names one."""
    if not plan.probe:
        return []
    # The plan may have come from a file, so check its shape. This pattern matches a dict whose
    # "name" is a str and whose "settings" is a dict, and gives those two values their names.
    match plan.probe:
        case {"name": str(name), "settings": dict(settings)} if name in PROBES:
            return [PROBES[name](settings)]
    raise FileError("the plan names a probe that this version lacks. Use the one that made it.")


def as_study(comparison: Comparison) -> Comparison:
    """Convert the comparison to the study that its design names, if it names one."""
    name = comparison.design.study
    if not name:
        return comparison
    if name not in STUDIES:
        raise unknown_name_error("study", name, STUDIES)
    require_extra("experiments", name)
    module = import_module(f"{__name__}.{name}")  # imported late, because a study needs SciPy
    study_class = getattr(module, STUDIES[name])
    return study_class(comparison.samples, comparison.design, comparison.folder)
