"""Breeding for the method map-elites, whose parents come from the repertoire."""

import numpy as np

from neat_novelty.evolvers import Evolver
from neat_novelty.scoring.repertoire import Repertoire


def breed_from_repertoire(evolver: Evolver, repertoire: Repertoire, size: int, seed: int) -> None:
    """Give the evolver a generation of mutants of the repertoire's members.

    Each parent is the newest of a few random members, because an improvement is most likely near
    a recent improvement. Some parents are crossed with a random member before they mutate.
    """
    members = repertoire.members
    rng = np.random.default_rng(seed)
    parentage = evolver.parentage

    # A small repertoire gets smaller tournaments. Otherwise a few members would win them all.
    largest_tournament = max(8, len(members) // 10)
    tournament_size = min(parentage.tournament, largest_tournament)
    entrants = rng.integers(len(members), size=(size, tournament_size))  # a row for each tournament

    # Seeds only rise during a run, so the entrant with the highest seed is the newest.
    newest_columns = repertoire.seeds[entrants].argmax(axis=1)
    winners = entrants[np.arange(size), newest_columns]  # entrants[i, newest_columns[i]] for each i

    # In some tournaments, the entrant with the highest index wins instead. Its cell was filled
    # most recently, so it probably lies beside empty cells.
    explorers = int(parentage.frontier * size)
    winners[:explorers] = entrants[:explorers].max(axis=1)
    parents = [members[index] for index in winners.tolist()]

    crossings = int(parentage.crossed * size)
    mate_indices = rng.integers(len(members), size=crossings)
    mates = [members[index] for index in mate_indices.tolist()]
    # Replace the first few parents with their children. `zip` stops when the mates run out.
    parents[:crossings] = evolver.children(list(zip(parents, mates)))
    evolver.adopt(evolver.children([(parent,) for parent in parents]))  # one parent makes a mutant
