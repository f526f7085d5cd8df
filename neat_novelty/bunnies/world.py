"""The world: walls, veggies, kitties and bunnies on a grid.

A cell is a complex number, x + yj, and so is a heading: multiplying by 1j turns it left.

The amount of food and the number of kitties are such that a bunny that acts at random starves, and
a trained one can live.
"""

import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from neat_novelty.bunnies.critter import Critter
from neat_novelty.bunnies.learner import Learner
from neat_novelty.bunnies.parameters import Parameters

MAP = """\
###########################
#............#............#
#............#............#
#.........................#
#.........................#
#............#............#
#............#............#
#............#............#
#............#............#
#####..############..######
#............#............#
#............#............#
#............#............#
#............#............#
#.........................#
#.........................#
#............#............#
#............#............#
###########################""".splitlines()
CELLS = {complex(x, y): sign for y, row in enumerate(reversed(MAP)) for x, sign in enumerate(row)}
WALLS = {cell for cell in CELLS if CELLS[cell] == "#"}
FLOOR = [cell for cell in CELLS if cell not in WALLS]
HEADINGS = (1, 1j, -1, -1j)

VEGGIES = 40
VEGGIE_STRENGTH = 80
REGROWTH = 20  # the steps that an eaten veggie takes to grow back from its root
KITTIES = 3
KITTY_TURN_CHANCE = 0.2
FOUNDERS = 8  # the bunnies there at the start
MOST_BUNNIES = 10
BIRTH_CHANCE = 0.05  # each step, for each bunny that there is room for; certain in an empty world
BIRTH_STRENGTH = 300
MOST_STRENGTH = 600

ACTIONS = ("move", "turn left", "turn right", "eat", "hide")
TEXTURES = ("wall", "veggie", "kitty", "bunny")
FEELERS = {"ahead": 1, "left": 1j, "right": -1j, "behind": -1}  # each is two cells long
SENSORS = ("touch", *FEELERS)

MakeLearner = Callable[[Critter], Learner]


@cache
def within_touch(cell: complex) -> frozenset[complex]:
    """The cell and the eight around it."""
    return frozenset(cell + complex(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1))


def feeler_end(cell: complex, direction: complex) -> complex:
    """Where a feeler stops: two cells away, or in a wall that it would pass through."""
    return cell + direction if cell + direction in WALLS else cell + 2 * direction


def q_limit(p: Parameters) -> float:
    """A hundred times what the largest reinforcement, had for ever, would be worth."""
    costliest = max(p.MOVE_COST + p.BUMP_COST, p.TURN_COST, p.EAT_COST, p.HIDE_COST)
    largest = max(p.FOOD_VALUE * VEGGIE_STRENGTH, p.STEP_COST + costliest + p.CHEWED_COST)
    return 100 * largest / max(1 - p.DISCOUNT, 0.001)


@dataclass
class Kitty:
    cell: complex
    heading: complex
    chewing: bool = False

    def step(self, rng: random.Random) -> None:
        """Stay with a bunny for as long as it can be chewed on. Otherwise prowl."""
        if self.chewing:
            self.chewing = False
        elif self.cell + self.heading in WALLS or rng.random() < KITTY_TURN_CHANCE:
            self.heading *= rng.choice((1j, -1j))
        else:
            self.cell += self.heading


class Bunny(Critter):
    def __init__(self, world: "World") -> None:
        inputs, p = len(SENSORS) * len(TEXTURES), world.parameters
        super().__init__(inputs, len(ACTIONS), p, random.Random(world.rng.random()), q_limit(p))
        self.world = world
        self.cell = world.rng.choice(FLOOR)
        self.heading: complex = world.rng.choice(HEADINGS)
        self.strength: float = BIRTH_STRENGTH
        self.steps_lived = 0  # for the record only: bunnies do not age
        self.hidden = False
        self.last_deed: tuple[str, float] | None = None  # with its reinforcement, for the window
        self.learner = world.make_learner(self)

    def sensory_state(self) -> list[int]:
        """A 1 or a 0 for each of the TEXTURES, from each of the SENSORS in turn."""
        world = self.world
        kitties = {kitty.cell for kitty in world.kitties}
        bunnies = {bunny.cell for bunny in world.bunnies if bunny is not self}
        textures = (WALLS, world.grown, kitties, bunnies)
        around = within_touch(self.cell)
        ends = [feeler_end(self.cell, self.heading * side) for side in FEELERS.values()]
        touch = [0 if around.isdisjoint(cells) else 1 for cells in textures]
        return touch + [1 if end in cells else 0 for end in ends for cells in textures]

    def act(self, action: int) -> float:
        world, p, name = self.world, self.parameters, ACTIONS[action]
        reinforcement = -p.STEP_COST
        self.hidden = name == "hide"
        if name == "move":
            reinforcement -= p.MOVE_COST
            if self.cell + self.heading in WALLS:
                reinforcement -= p.BUMP_COST
                world.tally["bumps"] += 1
            else:
                self.cell += self.heading
        elif name == "eat":
            reinforcement -= p.EAT_COST
            if world.graze(self.cell):
                reinforcement += p.FOOD_VALUE * VEGGIE_STRENGTH
                world.tally["food"] += 1
        elif name == "hide":
            reinforcement -= p.HIDE_COST
        else:
            reinforcement -= p.TURN_COST
            self.heading *= 1j if name == "turn left" else -1j
            world.tally["turns"] += 1
        around = within_touch(self.cell)
        for kitty in world.kitties:
            if kitty.cell in around and not self.hidden:
                kitty.chewing = True
                reinforcement -= p.CHEWED_COST
                world.tally["chewed"] += 1
                break  # one kitty at a time
        self.strength = min(max(self.strength + reinforcement, 0), MOST_STRENGTH)
        self.steps_lived += 1
        self.last_deed = name, reinforcement
        world.tally["reward"] += reinforcement
        world.tally["steps"] += 1
        return reinforcement


class World:
    """The seed alone fixes where everything starts, whatever the parameters."""

    def __init__(
        self, parameters: Parameters, seed: int, make_learner: MakeLearner = Learner
    ) -> None:
        self.parameters, self.rng = parameters, random.Random(seed)
        self.make_learner = make_learner
        self.time = 0
        self.tally: dict[str, float] = defaultdict(float)  # summed over every bunny, alive or dead
        self.veggies = self.rng.sample(FLOOR, VEGGIES)
        self.grown = set(self.veggies)  # the others are roots, which cannot be felt or eaten
        self.regrowing: dict[int, list[complex]] = {}  # by the time when they will be grown
        self.kitties = [
            Kitty(self.rng.choice(FLOOR), self.rng.choice(HEADINGS)) for _ in range(KITTIES)
        ]
        self.bunnies: list[Bunny] = []  # a founder's learner may sense as soon as it is made
        self.bunnies += [Bunny(self) for _ in range(FOUNDERS)]

    def graze(self, cell: complex) -> bool:
        """Eat one veggie that is within touch, if there is any, down to its root."""
        in_reach = self.grown & within_touch(cell)
        if in_reach:
            veggie = min(in_reach, key=self.veggies.index)
            self.grown.remove(veggie)
            self.regrowing.setdefault(self.time + REGROWTH, []).append(veggie)
        return bool(in_reach)

    def step(self) -> None:
        for bunny in self.bunnies:
            bunny.learner.step()
        self.bunnies = [bunny for bunny in self.bunnies if bunny.strength > 0]
        for kitty in self.kitties:
            kitty.step(self.rng)
        for _ in range(MOST_BUNNIES - len(self.bunnies)):
            if not self.bunnies or self.rng.random() < BIRTH_CHANCE:
                self.bunnies.append(Bunny(self))
        self.time += 1
        self.grown.update(self.regrowing.pop(self.time, ()))
