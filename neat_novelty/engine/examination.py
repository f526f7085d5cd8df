"""Giving a solver the task's `examine` test, which is too expensive for everyone to take."""

from dataclasses import replace

import numpy as np

from neat_novelty.engine.core import Engine
from neat_novelty.engine.record import Generation
from neat_novelty.evolvers.neat_based import NeatBased


def examine_solver(engine: Engine, generation: Generation) -> Generation:
    """Return the generation with a win only for an individual that passes the task's `examine`.

    At most one individual takes the test. It is the best solver that both leads its species and
    has not taken the test before.
    """
    if not hasattr(engine.task, "examine"):
        return generation

    # Find each species' best individual. Outside NEAT, everyone's species is None.
    species_by_key = {}
    if isinstance(engine.evolver, NeatBased):
        population = engine.ask()  # a dict from key to individual; asking again breeds nothing
        species_by_key = dict(zip(population, engine.evolver.species()))
    leaders: dict[int | None, int] = {}
    for index in generation.ranked():
        species = species_by_key.get(generation.keys[index])
        leaders.setdefault(species, index)  # the best comes first, and later ones are ignored

    record = engine.record
    # Forget any examined individuals that have left the population.
    record.examined = [key for key in record.examined if key in generation.keys]
    passed = np.zeros_like(generation.wins)
    for index in leaders.values():
        key = generation.keys[index]
        if generation.wins[index] and key not in record.examined:
            passed[index] = engine.task.examine(generation.individuals[index])
            record.examined.append(key)
            break
    return replace(generation, wins=passed, examined=True)
