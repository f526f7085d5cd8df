"""The evolver of creatures, whose graphs of parts and limbs grow, shrink, mutate and cross."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from neat_novelty.base.config import Config
from neat_novelty.base.files import Data
from neat_novelty.base.settings import defaults_of, schema_of, setting
from neat_novelty.bodies.creature import Creature
from neat_novelty.bodies.genes import MOST_LIMBS, MOST_PARTS, RANGES, Limb, Part
from neat_novelty.evolvers import average_sizes
from neat_novelty.evolvers.selection import Truncation, TruncationSettings
from neat_novelty.task import BaseTask

_Gene = TypeVar("_Gene", Part, Limb)
_ANGLES = ("phase", "around", "delay")  # these wrap round at the ends of their range
_MUTABLE_LIMB_FIELDS = Limb._fields[2:]  # all but parent and child
_MOST_FIRST_LIMBS = 3
_DELETE_LIMB_PROB = 0.4  # the chance that a mutation of the graph deletes a limb, and adds none
_NEW_PART_PROB = 0.65  # the chance that a new limb leads to a new part, and not an existing part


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
    """This evolver breeds creatures' bodies and controllers, after Sims (1994)."""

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
        parts = [self._random_gene(Part)]
        limbs: list[Limb] = []
        for _ in range(1 + self._random_index(_MOST_FIRST_LIMBS)):
            self._add_limb(parts, limbs)
        return _build_creature(self._random_value("frequency"), parts, limbs)

    def mutant(self, parent: Creature) -> Creature:
        """Return a child with a few changed values, and perhaps one limb more or fewer."""
        parts = list(parent.parts)
        limbs = list(parent.limbs)
        frequency = parent.frequency
        if self.rng.random() < self._settings.graph_mutate_prob:
            if len(limbs) > 1 and self.rng.random() < _DELETE_LIMB_PROB:
                del limbs[self._random_index(len(limbs))]
            else:
                self._add_limb(parts, limbs)

        # Make at least one change, and gene_mutations changes on average.
        mutation_count = 1 + self.rng.poisson(self._settings.gene_mutations - 1)
        for _ in range(mutation_count):
            # Choose one thing to change. With 2 parts and 3 limbs, an index of -1 is the frequency,
            # 0 and 1 are the parts, and 2 to 4 are the limbs.
            index = self._random_index(1 + len(parts) + len(limbs)) - 1
            if index < 0:
                frequency = self._mutate_value("frequency", frequency)
            elif index < len(parts):
                parts[index] = self._mutate_gene(parts[index], Part._fields)
            else:
                index -= len(parts)
                limbs[index] = self._mutate_gene(limbs[index], _MUTABLE_LIMB_FIELDS)
        return _build_creature(frequency, parts, limbs)

    def cross(self, fitter: Creature, other: Creature) -> Creature:
        """Join the fitter parent's parts before a random cut to the other parent's after it.

        This is Sims' crossover. Each part brings the limbs that grow from it.
        """
        fewest_parts = min(len(fitter.parts), len(other.parts))
        cut = 1 + self._random_index(fewest_parts)  # at least 1, so the root is the fitter's
        parts = [*fitter.parts[:cut], *other.parts[cut:]]
        limbs = [limb for limb in fitter.limbs if limb.parent < cut]
        limbs += [limb for limb in other.limbs if limb.parent >= cut]
        # A limb whose part is gone leads to the last part instead.
        last_part = len(parts) - 1
        limbs = [limb._replace(child=min(limb.child, last_part)) for limb in limbs]
        return _build_creature(fitter.frequency, parts, limbs[:MOST_LIMBS])

    def _add_limb(self, parts: list[Part], limbs: list[Limb]) -> None:
        """Add a limb from a random part to a new part, an existing part or the same part."""
        if len(limbs) >= MOST_LIMBS:
            return
        parent = self._random_index(len(parts))
        child = self._random_index(len(parts))
        if len(parts) < MOST_PARTS and self.rng.random() < _NEW_PART_PROB:
            child = len(parts)
            parts.append(self._random_gene(Part))
        limbs.append(self._random_gene(Limb)._replace(parent=parent, child=child))

    def _random_index(self, count: int) -> int:
        return int(self.rng.random() * count)

    def _random_gene(self, gene_class: type[_Gene]) -> _Gene:
        """Return a Part or a Limb with a random value in every field."""
        return gene_class._make(map(self._random_value, gene_class._fields))

    def _random_value(self, name: str) -> float:
        """Draw a value uniformly from the named field's range."""
        low, high = RANGES[name]
        if isinstance(low, int):  # the field takes whole numbers
            choice_count = int(high) - low + 1
            return low + self._random_index(choice_count)
        return low + (high - low) * self.rng.random()

    def _mutate_gene(self, gene: _Gene, field_names: Sequence[str]) -> _Gene:
        """Return a copy of a gene in which one of the named fields is mutated."""
        name = field_names[self._random_index(len(field_names))]
        change: Data = {name: self._mutate_value(name, getattr(gene, name))}
        return gene._replace(**change)

    def _mutate_value(self, name: str, value: float) -> float:
        """Move a value by a random step within its range. A whole number is drawn anew."""
        low, high = RANGES[name]
        if isinstance(low, int):
            return self._random_value(name)
        value += self._settings.mutate_power * (high - low) * self.rng.standard_normal()
        if name in _ANGLES:  # an angle that passes one end of its range comes in at the other
            value = (value - low) % (high - low) + low
        return min(max(value, low), high)

    def summary(self) -> Data:
        return average_sizes([creature.size for creature in self.ask().values()])


def _build_creature(frequency: float, parts: Sequence[Part], limbs: list[Limb]) -> Creature:
    """Build a creature from only those parts that limbs connect to the root, which is part 0."""
    reached = [0]
    for part in reached:  # a breadth-first search: the list grows as the loop runs
        for limb in limbs:
            if limb.parent == part and limb.child not in reached:
                reached.append(limb.child)
    reached.sort()

    # A part's new number is its index in `reached`. Renumber the ends of the limbs to match.
    kept_limbs = []
    for limb in limbs:
        if limb.parent in reached:
            parent = reached.index(limb.parent)
            child = reached.index(limb.child)
            kept_limbs.append(limb._replace(parent=parent, child=child))
    kept_parts = tuple(parts[part] for part in reached)
    return Creature(frequency, kept_parts, tuple(kept_limbs))
