"""Loading the individuals that a user gives as `start`, and checking that they fit the task."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.base.stored import report_damage
from neat_novelty.errors import InputError
from neat_novelty.evolvers import evolver_class
from neat_novelty.networks.loading import refuse_genomes
from neat_novelty.networks.topology import Topology
from neat_novelty.result import Elite, Individual, Result
from neat_novelty.task import BaseTask, NetworkShape, VectorShape

_StartItem = Individual | Elite | Result | np.ndarray | Mapping[str, float] | str | Path
Start = Sequence[_StartItem] | _StartItem


def inputs_and_outputs(shape: object) -> tuple[int, int]:
    """Return the numbers of inputs and outputs of a task's shape, or of an individual.

    A vector's length counts as its inputs. A program or a body has (0, 0).
    """
    shape = getattr(shape, "topology", shape)  # a network's size is in its topology
    if isinstance(shape, NetworkShape | Topology):
        return shape.inputs, shape.outputs
    if isinstance(shape, VectorShape):
        return shape.parameters, 0
    if isinstance(shape, np.ndarray):
        return len(shape), 0
    return 0, 0


def check_fit(individual: object, task: BaseTask, where: str | Path) -> None:
    """Raise InputError unless the individual has the inputs and outputs that the task needs.

    A task's compiled code would not notice the wrong size, so it must be checked here.
    """
    actual = inputs_and_outputs(individual)
    expected = inputs_and_outputs(task.shape)
    if actual != expected:
        raise InputError(
            f"{where}: has {_format_size(*actual)}, but the task has {_format_size(*expected)}. "
            "Give one that fits."
        )


def _format_size(inputs: int, outputs: int) -> str:
    return f"{inputs} inputs and {outputs} outputs" if outputs else f"{inputs} parameters"


def start_to_data(task: BaseTask, encoding: str, start: Start) -> list[Data]:
    """Check each individual in `start`, and return them in the form that a plan stores."""
    refuse_genomes(start)
    items = start if isinstance(start, list | tuple) else [start]
    saved = []
    for item in items:
        if isinstance(item, str | Path):
            file = Path(item)
            if file.is_dir():  # a run's folder
                file /= "champion.json"
            with report_damage(item):
                individual = evolver_class(encoding).load(task, file)
            check_fit(individual, task, item)
        else:
            individual = _to_individual(task, encoding, item)
            check_fit(individual, task, "start")
        saved.append(individual.to_data())
    return saved


def _to_individual(task: BaseTask, encoding: str, item: object) -> Individual:
    """Convert an item of `start` to an individual of this encoding. Raises InputError."""
    if isinstance(item, Elite):
        item = item.individual
    elif isinstance(item, Result):
        item = item.champion
    # Treat anything that is not an individual, such as an array, as the values of a vector.
    data = item.to_data() if hasattr(item, "to_data") else {"values": item}
    try:
        return evolver_class(encoding).from_data(task, data)
    except InputError:  # it is a ValueError too, but already has a good message
        raise
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        if isinstance(task.shape, VectorShape) and "values" in data:
            raise InputError(f"start: {error}") from None
        raise InputError(
            f"start: the encoding {encoding} cannot begin from this {type(item).__name__}. "
            "Give a champion of a search with that encoding."
        ) from None
