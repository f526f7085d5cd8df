"""A task's own test of a solver, `examine`, which is too expensive for everyone to take."""

from dataclasses import replace

import numpy as np

from neat_novelty.engine.core import Engine
from neat_novelty.engine.record import Generation
from neat_novelty.evolvers.neat_based import NeatBased


def examined(engine: Engine, generation: Generation) -> Generation:
    """Return the generation in which only those win who pass the task's test, if it has one.

    One individual takes it: the best solver that leads its species, and has not taken it before.
    """
    if not hasattr(engine.task, "examine"):
        return generation
    species = engine.evolver.species() if isinstance(engine.evolver, NeatBased) else []
    species_of = dict(zip(engine.ask(), species))
    leaders: dict[int | None, int] = {}
    for index in generation.ranked():
        leaders.setdefault(species_of.get(generation.keys[index]), index)

    record = engine.record
    record.examined = [key for key in record.examined if key in generation.keys]
    passed = np.zeros_like(generation.wins)
    for index in leaders.values():
        if generation.wins[index] and generation.keys[index] not in record.examined:
            passed[index] = engine.task.examine(generation.individuals[index])
            record.examined.append(generation.keys[index])
            break
    return replace(generation, wins=passed, examined=True)
