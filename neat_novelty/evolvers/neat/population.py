"""A generation of genomes, and the species that they are divided into."""

from dataclasses import dataclass

import numpy as np

from neat_novelty.base.config import Config
from neat_novelty.base.files import Data
from neat_novelty.evolvers.neat.speciation import (
    adjust_threshold,
    assign_paper_species,
    assign_stock_species,
)
from neat_novelty.networks.packed import Packed

_NOBODY = -1  # the representative of a species that has no members


@dataclass
class Species:
    """A Species records what lasts across generations. `Population.membership` has its members."""

    key: int
    created: int  # the generation in which it appeared
    last_improved: int  # the generation in which best_fitness last rose
    best_fitness: float | None = None
    representative: int = 0  # the index of a member in the population


class Population:
    """A Population holds one generation's genomes, with each genome's key and species."""

    genomes: Packed
    keys: np.ndarray
    membership: np.ndarray  # for each genome, the index of its species in `species`

    def __init__(self, config: Config, settings: np.ndarray, rng: np.random.Generator) -> None:
        self._species_config = config["DefaultSpeciesSet"]
        self._settings = settings
        self._rng = rng
        self.generation = 0
        self.species: list[Species] = []  # the oldest first
        self.threshold = float(self._species_config["compatibility_threshold"])
        self._next_species_key = 1
        self._next_key = 1

    def replace(self, genomes: Packed, elite_keys: np.ndarray, living: list[Species]) -> None:
        """Replace the genomes, and divide them among the living species and any new ones.

        The first genomes are elites, which keep `elite_keys`. The others get new keys.
        """
        new_count = len(genomes.code_starts) - len(elite_keys)
        new_keys = np.arange(self._next_key, self._next_key + new_count)
        self.keys = np.concatenate([elite_keys, new_keys])
        self._next_key += new_count

        # Take each living species' representative from the previous generation. At first there are
        # no species and no self.genomes, so the empty selection is taken from the new genomes.
        previous = self.genomes if living else genomes
        indices = np.array([species.representative for species in living], np.int64)
        old_representatives = previous.take(indices)
        self.genomes = genomes
        if self._species_config["speciation"] == "neat-python":
            membership, representatives = self._speciate_as_neat_python(old_representatives)
        else:
            membership, representatives = self._speciate_as_paper(old_representatives)

        # Drop the species that are now empty, and create the new ones, which follow the living.
        self.species = []
        new_indices = []  # where each species moves to, once the empty ones are dropped
        for index, representative in enumerate(representatives.tolist()):
            new_indices.append(len(self.species))
            if representative != _NOBODY:
                species = living[index] if index < len(living) else self._create_species()
                species.representative = representative
                self.species.append(species)
        self.membership = np.array(new_indices)[membership]  # replaces each i by new_indices[i]

        target = self._species_config["target_species"]
        if target > 1:
            self.threshold = adjust_threshold(self.threshold, len(self.species), target)

    def _speciate_as_paper(self, old_representatives: Packed) -> tuple[np.ndarray, np.ndarray]:
        """Return the index of each genome's species, and a random member of each species."""
        if self._species_config["target_species"] == 1:
            membership = np.zeros(len(self.keys), np.int64)
        else:
            membership = assign_paper_species(
                self.genomes, old_representatives, self.threshold, self._settings
            )
        species_count = len(np.bincount(membership))  # the highest index, plus 1
        representatives = np.array([_NOBODY] * species_count)
        # The assignment below does the same as this loop, so each species keeps a random member:
        #     for genome in shuffled: representatives[membership[genome]] = genome
        shuffled = self._rng.permutation(len(membership))
        representatives[membership[shuffled]] = shuffled
        return membership, representatives

    def _speciate_as_neat_python(
        self, old_representatives: Packed
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the index of each genome's species, and the representative of each species."""
        # neat-python goes through the genomes in order of key.
        by_key = np.argsort(self.keys)
        membership, representatives = assign_stock_species(
            self.genomes.take(by_key), old_representatives, self.threshold, self._settings
        )
        # Both results refer to the sorted order, so convert them back. by_key[p] is the genome at
        # sorted position p. A second argsort inverts that, and gives each genome's sorted position.
        sorted_positions = np.argsort(by_key)
        return membership[sorted_positions], by_key[representatives]

    def _create_species(self) -> Species:
        key = self._next_species_key
        self._next_species_key += 1
        return Species(key, created=self.generation, last_improved=self.generation)

    def state(self) -> Data:
        """Return a checkpoint of everything but the genomes themselves."""
        saved_species = []
        for index, species in enumerate(self.species):
            saved = {
                "key": species.key,
                "created": species.created,
                "last_improved": species.last_improved,
                "record": [] if species.best_fitness is None else [species.best_fitness],
                "representative": int(self.keys[species.representative]),
                "members": self.keys[self.membership == index].tolist(),
            }
            saved_species.append(saved)
        return {
            "generation": self.generation,
            "keys": self.keys.tolist(),
            "species": saved_species,
            "threshold": self.threshold,
            "next_species": self._next_species_key,
            "next_genome": self._next_key,
        }

    def restore(self, state: Data, genomes: Packed) -> None:
        """Resume from a checkpoint. Raise ValueError or LookupError if it is damaged."""
        index_by_key = {key: index for index, key in enumerate(state["keys"])}
        if len(index_by_key) != len(genomes.code_starts):
            raise ValueError("the genomes do not fit their keys")
        self.genomes = genomes
        self.keys = np.array(state["keys"], np.int64)
        self.species = []
        species_index_by_key = {}
        for index, saved in enumerate(state["species"]):
            species = Species(saved["key"], int(saved["created"]), int(saved["last_improved"]))
            if saved["record"]:  # a list of at most one value
                species.best_fitness = float(saved["record"][0])
            species.representative = index_by_key[saved["representative"]]
            self.species.append(species)
            for key in saved["members"]:
                species_index_by_key[key] = index
        self.membership = np.array([species_index_by_key[key] for key in state["keys"]], np.int64)
        self.generation = int(state["generation"])
        self.threshold = float(state["threshold"])
        self._next_species_key = int(state["next_species"])
        self._next_key = int(state["next_genome"])
