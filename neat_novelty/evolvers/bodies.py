"""Evolving creatures: their graphs grow, shrink, mutate and are grafted onto each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from neat_novelty.base.config import Config
from neat_novelty.base.files import Data
from neat_novelty.base.settings import defaults_of, schema_of, setting
from neat_novelty.bodies.creature import Creature
from neat_novelty.bodies.genes import MOST_LIMBS, MOST_PARTS, RANGES, Limb, Part
from neat_novelty.evolvers.truncation import Truncation, TruncationSettings
from neat_novelty.task import BaseTask

_Gene = TypeVar("_Gene", Part, Limb)
_ANGLES = ("phase", "around", "delay")  # they wrap round


@dataclass(frozen=True)
class BodySettings(TruncationSettings):
    section = "Bodies"

    survival_threshold: float = setting(
        0.5, "The fittest, up to this share, are kept and breed.", 0, 0.9
    )
    crossover_prob: float = setting(
        0.15, "This share of the children are crossed before they mutate.", 0, 1
    )
    gene_mutations: float = setting(3.0, "A mutation changes this many genes, on average.", 1, 100)
    mutate_power: float = setting(
        0.15, "A typical change moves a gene by this share of its range.", 0, 1
    )
    graph_mutate_prob: float = setting(
        0.2, "A child has this chance of gaining or losing a part or a limb.", 0, 1
    )


class Bodies(Truncation[Creature]):
    evolves = Creature
    schema = schema_of(BodySettings)

    def __init__(self, task: BaseTask, config: Config, seed: int) -> None:
        self._settings = BodySettings.read(config)
        super().__init__(task, self._settings, seed)

    @classmethod
    def defaults(cls, task: BaseTask) -> Config:
        return defaults_of(BodySettings)

    def first_generation(self, count: int) -> list[Creature]:
        return [self._random_creature() for _ in range(count)]

    def _random_creature(self) -> Creature:
        parts, limbs = [self._new(Part)], list[Limb]()
        for _ in range(1 + self._below(3)):
            self._sprout(parts, limbs)
        return _pruned(self._drawn("frequency"), parts, limbs)

    def mutant(self, parent: Creature) -> Creature:
        parts, limbs, frequency = list(parent.parts), list(parent.limbs), parent.frequency
        if self.rng.random() < self._settings.graph_mutate_prob:
            if len(limbs) > 1 and self.rng.random() < 0.4:
                del limbs[self._below(len(limbs))]
            else:
                self._sprout(parts, limbs)
        for _ in range(1 + self.rng.poisson(self._settings.gene_mutations - 1)):
            place = self._below(len(parts) + len(limbs) + 1) - 1
            if place < 0:
                frequency = self._changed("frequency", frequency)
            elif place < len(parts):
                parts[place] = self._mutated(parts[place], Part._fields)
            else:
                place -= len(parts)
                limbs[place] = self._mutated(limbs[place], Limb._fields[2:])  # not what it joins
        return _pruned(frequency, parts, limbs)

    def cross(self, fitter: Creature, other: Creature) -> Creature:
        """Sims' crossover: parts from some place on are the other's, with the limbs on them."""
        cut = 1 + self._below(min(len(fitter.parts), len(other.parts)))
        parts = [*fitter.parts[:cut], *other.parts[cut:]]
        limbs = [limb for limb in fitter.limbs if limb.parent < cut]
        limbs += [limb for limb in other.limbs if limb.parent >= cut]
        limbs = [limb._replace(child=min(limb.child, len(parts) - 1)) for limb in limbs]
        return _pruned(fitter.frequency, parts, limbs[:MOST_LIMBS])

    def _sprout(self, parts: list[Part], limbs: list[Limb]) -> None:
        """Add a limb, to a new part or to one that is there, which may be its own parent."""
        if len(limbs) < MOST_LIMBS:
            parent, child = self._below(len(parts)), self._below(len(parts))
            if len(parts) < MOST_PARTS and self.rng.random() < 0.65:
                child = len(parts)
                parts.append(self._new(Part))
            limbs.append(self._new(Limb)._replace(parent=parent, child=child))

    def _below(self, count: int) -> int:
        return int(self.rng.random() * count)

    def _new(self, kind: type[_Gene]) -> _Gene:
        return kind._make(map(self._drawn, kind._fields))

    def _drawn(self, name: str) -> float:
        low, high = RANGES[name]
        if isinstance(low, int):
            return low + self._below(int(high) - low + 1)
        return low + (high - low) * self.rng.random()

    def _mutated(self, gene: _Gene, names: Sequence[str]) -> _Gene:
        name = names[self._below(len(names))]
        changed: Data = {name: self._changed(name, getattr(gene, name))}
        return gene._replace(**changed)

    def _changed(self, name: str, value: float) -> float:
        low, high = RANGES[name]
        if isinstance(low, int):
            return self._drawn(name)
        value += self._settings.mutate_power * (high - low) * self.rng.standard_normal()
        return min(max((value - low) % (high - low) + low if name in _ANGLES else value, low), high)

    def summary(self) -> Data:
        sizes = [creature.size for creature in self.ask().values()]
        return {name: round(sum(size[name] for size in sizes) / len(sizes), 3) for name in sizes[0]}


def _pruned(frequency: float, parts: list[Part], limbs: list[Limb]) -> Creature:
    """Without the parts that no limb leads to from the root."""
    reached = [0]
    for part in reached:
        reached += dict.fromkeys(
            k.child for k in limbs if k.parent == part and k.child not in reached
        )
    places = {part: place for place, part in enumerate(sorted(reached))}
    kept = [
        k._replace(parent=places[k.parent], child=places[k.child])
        for k in limbs
        if k.parent in places
    ]
    return Creature(frequency, tuple(parts[part] for part in places), tuple(kept))
