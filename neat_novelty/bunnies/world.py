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


def _find_cells(symbol: str) -> list[complex]:
    """Return the cells that have this symbol on the MAP, whose bottom row is y = 0."""
    cells = []
    for y, row in enumerate(reversed(MAP)):
        for x, character in enumerate(row):
            if character == symbol:
                cells.append(complex(x, y))
    return cells


WALLS = set(_find_cells("#"))
FLOOR = _find_cells(".")
HEADINGS = (1, 1j, -1, -1j)
LEFT = 1j  # a heading times this is turned left
RIGHT = -1j

VEGGIES = 40
VEGGIE_STRENGTH = 80
REGROWTH = 20  # the steps that an eaten veggie takes to grow back from its root
KITTIES = 3
KITTY_TURN_CHANCE = 0.2
FOUNDERS = 8  # the bunnies there at the start
MOST_BUNNIES = 10
BIRTH_CHANCE = 0.05  # for each free place, at each step. In an empty world a birth is certain
BIRTH_STRENGTH = 300
MOST_STRENGTH = 600

ACTIONS = ("move", "turn left", "turn right", "eat", "hide")
TEXTURES = ("wall", "veggie", "kitty", "bunny")
FEELERS = {"ahead": 1, "left": LEFT, "right": RIGHT, "behind": -1}  # each is two cells long
SENSORS = ("touch", *FEELERS)

MakeLearner = Callable[[Critter], Learner]


@cache
def within_touch(cell: complex) -> frozenset[complex]:
    """Return the cell and the eight around it."""
    return frozenset(cell + complex(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1))


def q_limit(parameters: Parameters) -> float:
    """Return the size of Q-value beyond which learning has surely diverged.

    A reinforcement r at every step is worth r / (1 - DISCOUNT). The limit is a hundred times that,
    for the largest r.
    """
    bump = parameters.MOVE_COST + parameters.BUMP_COST
    costliest_action = max(bump, parameters.TURN_COST, parameters.EAT_COST, parameters.HIDE_COST)
    largest_loss = parameters.STEP_COST + costliest_action + parameters.CHEWED_COST
    largest_gain = parameters.FOOD_VALUE * VEGGIE_STRENGTH
    # The 0.001 keeps the limit finite when DISCOUNT is 1.
    return 100 * max(largest_gain, largest_loss) / max(1 - parameters.DISCOUNT, 0.001)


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
            self.heading *= rng.choice((LEFT, RIGHT))
        else:
            self.cell += self.heading


class Bunny(Critter):
    """A Bunny is a critter that lives in a World, until its strength runs out."""

    def __init__(self, world: "World") -> None:
        inputs = len(SENSORS) * len(TEXTURES)
        rng = random.Random(world.rng.random())  # the bunny's own generator, for choosing actions
        super().__init__(inputs, len(ACTIONS), world.parameters, rng, q_limit(world.parameters))
        self.world = world
        self.cell = world.rng.choice(FLOOR)
        self.heading: complex = world.rng.choice(HEADINGS)
        self.strength: float = BIRTH_STRENGTH
        self.steps_lived = 0  # for the record only: bunnies do not age
        self.hidden = False
        # The name of its last action and the reinforcement for it, which the window shows.
        self.last_outcome: tuple[str, float] | None = None
        self.learner = world.make_learner(self)

    def feeler_ends(self) -> list[complex]:
        """Return where each feeler stops: two cells away, or in a wall that is in its way."""
        ends = []
        for side in FEELERS.values():
            direction = self.heading * side
            neighbour = self.cell + direction
            ends.append(neighbour if neighbour in WALLS else neighbour + direction)
        return ends

    def sensory_state(self) -> list[int]:
        """Return a 1 or a 0 for each of the TEXTURES, from each of the SENSORS in turn."""
        world = self.world
        kitties = {kitty.cell for kitty in world.kitties}
        bunnies = {bunny.cell for bunny in world.bunnies if bunny is not self}
        textures = (WALLS, world.grown, kitties, bunnies)  # the cells that have each texture
        around = within_touch(self.cell)
        state = [0 if around.isdisjoint(cells) else 1 for cells in textures]
        for end in self.feeler_ends():
            for cells in textures:
                state.append(1 if end in cells else 0)
        return state

    def act(self, action: int) -> float:
        """Carry out an action, suffer any kitty within touch, and return the reinforcement."""
        world = self.world
        parameters = self.parameters
        name = ACTIONS[action]
        reinforcement = -parameters.STEP_COST
        self.hidden = name == "hide"
        if name == "move":
            reinforcement -= parameters.MOVE_COST
            if self.cell + self.heading in WALLS:
                reinforcement -= parameters.BUMP_COST
                world.tally["bumps"] += 1
            else:
                self.cell += self.heading
        elif name == "eat":
            reinforcement -= parameters.EAT_COST
            if world.graze(self.cell):
                reinforcement += parameters.FOOD_VALUE * VEGGIE_STRENGTH
                world.tally["food"] += 1
        elif name == "hide":
            reinforcement -= parameters.HIDE_COST
        else:
            reinforcement -= parameters.TURN_COST
            self.heading *= LEFT if name == "turn left" else RIGHT
            world.tally["turns"] += 1

        around = within_touch(self.cell)
        for kitty in world.kitties:
            if kitty.cell in around and not self.hidden:
                kitty.chewing = True
                reinforcement -= parameters.CHEWED_COST
                world.tally["chewed"] += 1
                break  # one kitty at a time

        self.strength = min(max(self.strength + reinforcement, 0), MOST_STRENGTH)
        self.steps_lived += 1
        self.last_outcome = (name, reinforcement)
        world.tally["reward"] += reinforcement
        world.tally["steps"] += 1
        return reinforcement


class World:
    """A World holds the veggies, kitties and bunnies. Its seed alone fixes where they start."""

    def __init__(
        self, parameters: Parameters, seed: int, make_learner: MakeLearner = Learner
    ) -> None:
        self.parameters = parameters
        self.rng = random.Random(seed)
        self.make_learner = make_learner
        self.time = 0
        self.tally: dict[str, float] = defaultdict(float)  # summed over every bunny, alive or dead
        self.veggies = self.rng.sample(FLOOR, VEGGIES)
        self.grown = set(self.veggies)  # the others are roots, which cannot be felt or eaten
        self.regrowing: dict[int, list[complex]] = defaultdict(list)  # by when they will be grown
        self.kitties = [
            Kitty(self.rng.choice(FLOOR), self.rng.choice(HEADINGS)) for _ in range(KITTIES)
        ]
        # The list must exist before the founders do, as a learner may sense as soon as it is made.
        self.bunnies: list[Bunny] = []
        self.bunnies += [Bunny(self) for _ in range(FOUNDERS)]

    def graze(self, cell: complex) -> bool:
        """Eat one veggie within touch down to its root. Return whether there was one to eat."""
        in_reach = self.grown & within_touch(cell)
        if not in_reach:
            return False
        # A set has no fixed order, so choose the veggie that comes first in self.veggies.
        veggie = min(in_reach, key=self.veggies.index)
        self.grown.remove(veggie)
        self.regrowing[self.time + REGROWTH].append(veggie)
        return True

    def step(self) -> None:
        """Let the bunnies act and the kitties prowl, then add any newborns and regrown veggies."""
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
