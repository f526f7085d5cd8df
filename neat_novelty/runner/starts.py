"""The individuals that a user gives a search to begin from, and whether one fits a task."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.base.stored import reading
from neat_novelty.errors import InputError
from neat_novelty.evolvers import evolver_class
from neat_novelty.networks.loading import refuse_genomes
from neat_novelty.networks.topology import Topology
from neat_novelty.result import Elite, Individual, Result
from neat_novelty.task import BaseTask, NetworkShape, VectorShape

_Given = Individual | Elite | Result | np.ndarray | Mapping[str, float] | str | Path
Start = Sequence[_Given] | _Given


def network_size(shape: object) -> tuple[int, int]:
    """What a plan records of a task's shape, or of an individual, to tell whether they fit."""
    shape = getattr(shape, "topology", shape)
    if isinstance(shape, NetworkShape | Topology):
        return shape.inputs, shape.outputs
    if isinstance(shape, VectorShape):
        return shape.parameters, 0
    return (len(shape) if isinstance(shape, np.ndarray) else 0), 0


def check_fit(individual: object, task: BaseTask, where: str | Path) -> None:
    """Compiled simulators do not check for themselves."""
    found, needed = network_size(individual), network_size(task.shape)
    if found != needed:
        sizes = [
            f"{a} inputs and {b} outputs" if b else f"{a} parameters" for a, b in (found, needed)
        ]
        raise InputError(
            f"{where}: has {sizes[0]}, but the task has {sizes[1]}. Give one that fits."
        )


def saved_starts(task: BaseTask, encoding: str, start: Start) -> list[Data]:
    refuse_genomes(start)
    evolver, saved = evolver_class(encoding), []
    for given in start if isinstance(start, list | tuple) else [start]:
        if isinstance(given, str | Path):
            file = Path(given, "champion.json") if Path(given).is_dir() else Path(given)
            with reading(given):
                individual = evolver.load(task, file)
        else:
            individual = _as_individual(task, encoding, given)
        check_fit(individual, task, given if isinstance(given, str | Path) else "start")
        saved.append(individual.to_data())
    return saved


def _as_individual(task: BaseTask, encoding: str, given: object) -> Individual:
    if isinstance(given, Elite | Result):
        given = given.individual if isinstance(given, Elite) else given.champion
    data = given.to_data() if hasattr(given, "to_data") else {"values": given}
    try:
        return evolver_class(encoding).from_data(task, data)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        if isinstance(task.shape, VectorShape) and "values" in data:
            raise InputError(f"start: {error}") from None
        raise InputError(
            f"start: the encoding {encoding} cannot begin from this {type(given).__name__}. "
            "Give a champion of a search with that encoding."
        ) from None
