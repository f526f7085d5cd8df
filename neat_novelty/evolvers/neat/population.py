"""A generation of genomes, and the species that they are divided into."""

from dataclasses import dataclass

import numpy as np

from neat_novelty.base.config import Config
from neat_novelty.base.files import Data
from neat_novelty.evolvers.neat.species import next_threshold, paper_species
from neat_novelty.evolvers.neat.stock_species import stock_species
from neat_novelty.networks.packed import Packed

_NOBODY = -1


@dataclass
class Species:
    key: int
    created: int  # the generation
    last_improved: int
    record: float | None = None  # its best fitness so far
    representative: int = 0  # the index of a member


class Population:
    """Each array has a place for each genome, and `homes` holds its index in `species`."""

    genomes: Packed
    keys: np.ndarray
    homes: np.ndarray

    def __init__(self, config: Config, settings: np.ndarray, rng: np.random.Generator) -> None:
        self._stated = config["DefaultSpeciesSet"]
        self._settings = settings
        self._rng = rng
        self.generation = 0
        self.species: list[Species] = []  # the oldest first
        self.threshold = float(self._stated["compatibility_threshold"])
        self._next_species = 1
        self._next_key = 1

    def replace(self, genomes: Packed, kept_keys: np.ndarray, living: list[Species]) -> None:
        """Make these the genomes, and divide them among the living species and any new ones.

        The first genomes are elites, which have `kept_keys`. The others get new keys.
        """
        count = len(genomes.code_starts) - len(kept_keys)
        self.keys = np.concatenate([kept_keys, np.arange(self._next_key, self._next_key + count)])
        self._next_key += count

        last_generation = self.genomes if living else genomes
        old = last_generation.take(np.array([one.representative for one in living], np.int64))
        self.genomes = genomes
        if self._stated["speciation"] == "neat-python":
            homes, representatives = self._as_neat_python(old)
        else:
            homes, representatives = self._as_the_paper(old)

        self.species = []
        indices = []  # each species' index, once the empty ones are gone
        for number, representative in enumerate(representatives.tolist()):
            indices.append(len(self.species))
            if representative != _NOBODY:
                species = living[number] if number < len(living) else self._new_species()
                species.representative = representative
                self.species.append(species)
        self.homes = np.array(indices)[homes]
        target = self._stated["target_species"]
        if target > 1:
            self.threshold = next_threshold(self.threshold, len(self.species), target)

    def _as_the_paper(self, old: Packed) -> tuple[np.ndarray, np.ndarray]:
        """Return the number of each genome's species, and a random member of each species."""
        if self._stated["target_species"] == 1:
            homes = np.zeros(len(self.keys), np.int64)
        else:
            homes = paper_species(self.genomes, old, self.threshold, self._settings)
        shuffled = self._rng.permutation(len(homes))
        members = np.array([_NOBODY] * len(np.bincount(homes)))
        members[homes[shuffled]] = shuffled  # of several for one species, the last stays
        return homes, members

    def _as_neat_python(self, old: Packed) -> tuple[np.ndarray, np.ndarray]:
        """Return the number of each genome's species, and the representative of each species."""
        by_key = np.argsort(self.keys)
        genomes = self.genomes.take(by_key)
        homes, leaders = stock_species(genomes, old, self.threshold, self._settings)
        return homes[np.argsort(by_key)], by_key[leaders]

    def _new_species(self) -> Species:
        self._next_species += 1
        return Species(self._next_species - 1, self.generation, self.generation)

    def state(self) -> Data:
        """Return all but the genomes themselves."""
        saved_species = [
            {
                "key": species.key,
                "created": species.created,
                "last_improved": species.last_improved,
                "record": [] if species.record is None else [species.record],
                "representative": int(self.keys[species.representative]),
                "members": self.keys[self.homes == index].tolist(),
            }
            for index, species in enumerate(self.species)
        ]
        return {
            "generation": self.generation,
            "keys": self.keys.tolist(),
            "species": saved_species,
            "threshold": self.threshold,
            "next_species": self._next_species,
            "next_genome": self._next_key,
        }

    def restore(self, state: Data, genomes: Packed) -> None:
        """Go on from a `state`. Raises ValueError or LookupError for damage."""
        index_of = {key: index for index, key in enumerate(state["keys"])}
        if len(index_of) != len(genomes.code_starts):
            raise ValueError("the genomes do not fit their keys")
        self.genomes = genomes
        self.keys = np.array(state["keys"], np.int64)
        self.species = []
        home_of = {}
        for saved in state["species"]:
            home_of.update(dict.fromkeys(saved["members"], len(self.species)))
            record = float(saved["record"][0]) if saved["record"] else None
            history = int(saved["created"]), int(saved["last_improved"]), record
            self.species.append(Species(saved["key"], *history, index_of[saved["representative"]]))
        self.homes = np.array([home_of[key] for key in state["keys"]], np.int64)
        self.generation = int(state["generation"])
        self.threshold = float(state["threshold"])
        self._next_species = int(state["next_species"])
        self._next_key = int(state["next_genome"])
