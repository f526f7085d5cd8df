"""Watching the world: a live window, or an animation where there is no display."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from neat_novelty.bunnies.critter import Diverged, Network
from neat_novelty.bunnies.figures import draw_inputs, draw_weights
from neat_novelty.bunnies.world import ACTIONS, FEELERS, MAP, Bunny, World, feeler_end
from neat_novelty.plots import PALETTE, new_figure, save_animation
from neat_novelty.plots.window import Player, new_window

BLUE, RED, GREEN, _, GOLD = PALETTE[:5]
# Learning is one step behind acting, so the last target is that of the action before the last.
COLUMNS = ("unit", "Q-value", "chance", "last target")
SIZE = (11, 5.8)  # inches
LEAP = 200  # steps


def points(cells: Iterable[complex]) -> np.ndarray:
    return np.array([(cell.real, cell.imag) for cell in cells]).reshape(-1, 2)


class View:
    """The picture of a world, beside the network of one of its bunnies."""

    def __init__(self, figure: Figure, world: World) -> None:
        self.figure, self.world = figure, world
        self.bunny: Bunny | None = None  # the one whose network is shown
        self.unit: int | None = None  # the output unit whose weights are shown
        self.diverged = ""
        self.map: Any = figure.add_axes((0.01, 0.16, 0.54, 0.76))
        self.inputs = figure.add_axes((0.615, 0.52, 0.15, 0.3))
        self.weights = figure.add_axes((0.825, 0.52, 0.165, 0.3))
        self.outputs = figure.add_axes((0.58, 0.06, 0.41, 0.37))
        self.caption = figure.text(0.785, 0.93, "", ha="center", va="center")
        self._make_map()

    def _make_map(self) -> None:
        axes = self.map
        walls = [[sign == "#" for sign in row] for row in reversed(MAP)]
        axes.imshow(walls, cmap="Greys", vmax=1.5, origin="lower")
        axes.set_axis_off()
        axes.scatter(*points(self.world.veggies).T, s=6, color=GREEN, label="root")
        self.veggies = axes.scatter([], [], s=70, marker="^", color=GREEN, label="veggie")
        self.kitties = axes.scatter([], [], s=110, marker="X", color=RED, label="kitty")
        self.feelers = axes.add_collection(LineCollection([], color=BLUE, linewidth=0.6))
        self.noses = axes.add_collection(LineCollection([], color=BLUE, linewidth=3))
        shape: dict[str, Any] = {"s": 100, "edgecolor": BLUE, "zorder": 3}
        self.bunnies = axes.scatter([], [], color=BLUE, label="bunny", **shape)
        self.hidden = axes.scatter([], [], color="white", label="hiding", **shape)
        self.ring = axes.scatter([], [], s=380, facecolor="none", edgecolor=GOLD, linewidth=2.5)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=5, frameon=False)

    def advance(self, steps: int) -> None:
        """Run the world on, unless its learning has diverged."""
        try:
            for _ in range(0 if self.diverged else steps):
                self.world.step()
        except Diverged as error:
            self.diverged = f"Learning diverged at step {self.world.time + 1:,}: {error}. Lower LR."

    def draw(self) -> None:
        world, bunnies = self.world, self.world.bunnies
        self.veggies.set_offsets(points(world.grown))
        self.kitties.set_offsets(points(kitty.cell for kitty in world.kitties))
        self.bunnies.set_offsets(points(b.cell for b in bunnies if not b.hidden))
        self.hidden.set_offsets(points(b.cell for b in bunnies if b.hidden))
        self.ring.set_offsets(points(b.cell for b in bunnies if b is self.bunny))
        self.noses.set_segments([points([b.cell, b.cell + 0.8 * b.heading]) for b in bunnies])
        self.feelers.set_segments(
            [
                points([b.cell, feeler_end(b.cell, b.heading * side)])
                for b in bunnies
                for side in FEELERS.values()
            ]
        )
        title = self.diverged or f"step {world.time:,}    bunnies: {len(bunnies)}"
        self.map.set_title(title, color=RED if self.diverged else "black", fontsize=11)
        for axes in self.inputs, self.weights, self.outputs:
            for artist in (*axes.texts, *axes.images, *axes.collections):
                artist.remove()
            axes.set_visible(self.bunny is not None)
        if self.bunny is None:
            self.caption.set_text("Click a bunny to see its network.")
        else:
            self._draw_network(self.bunny)

    def _draw_network(self, bunny: Bunny) -> None:
        memory = bunny.memory
        health = f"strength {bunny.strength:.0f}" if bunny.strength > 0 else "now dead"
        last = "untrained"
        if bunny.last_deed:
            last = "last action: {}, reinforcement {:+g}".format(*bunny.last_deed)
        self.caption.set_text(f"A bunny of {bunny.steps_lived:,} steps, {health}\n{last}")

        state = bunny.sensory_state()
        draw_inputs(self.inputs, state, scale=1.3, digits=0)
        self.inputs.set_title("what it feels now", fontsize=10)

        self.weights.set_axis_off()
        if self.unit is None:
            hint = "Click an output unit\nto see its weights."
            self.weights.text(0.5, 0.5, hint, ha="center", transform=self.weights.transAxes)
        else:
            self.weights.set_axis_on()
            draw_weights(self.weights, ACTIONS[self.unit], bunny.network.weights[self.unit])

        axes, q_values = self.outputs, bunny.network.run(state)
        chances = memory.chances(q_values)
        targets = bunny.target or [Network.NO_TARGET] * len(ACTIONS)
        rows = [
            (name, f"{q:.2f}", f"{chance:.0%}", "–" if t is Network.NO_TARGET else f"{t:.2f}")
            for name, q, chance, t in zip(ACTIONS, q_values, chances, targets)
        ]
        for y, row in enumerate([COLUMNS, *rows], start=-1):
            for x, text in enumerate(row):
                axes.text(x, y, text, ha="center", va="center", weight="bold" if y < 0 else None)
        units = range(len(ACTIONS))
        edges = [GOLD if unit == self.unit else "black" for unit in units]
        colors: dict[str, Any] = {"c": q_values, "cmap": "RdBu", "vmin": -20, "vmax": 20}
        axes.scatter([-0.65] * len(units), units, s=260, linewidth=2, edgecolor=edges, **colors)
        axes.set(xlim=(-0.9, 3.5), ylim=(len(units) - 0.5, -1.5))
        axes.set_axis_off()


class Window(View):
    def __init__(self, world: World) -> None:
        super().__init__(new_window("Bunnies", SIZE), world)
        self.player = Player(self.figure, self.draw, lambda: self.advance(1), self.tick, 0.1)
        self.player.add_button(f"{LEAP} steps (↑)", "up", lambda: self.advance(LEAP))
        self.figure.canvas.mpl_connect(
            "button_press_event", lambda event: self.player.act(lambda: self.click(event))
        )

    def show(self) -> None:
        """Run until the window is closed."""
        self.player.show()

    def tick(self) -> None:
        self.advance(1)
        self.player.paused = bool(self.diverged)

    def click(self, event: Any) -> None:
        if event.inaxes is self.map:
            spot = complex(event.xdata, event.ydata)
            # Where two share a cell, a second click gives the other.
            nearest = min(self.world.bunnies, key=lambda b: (abs(b.cell - spot), b is self.bunny))
            if abs(nearest.cell - spot) < 2:  # generous, because it may have just moved
                self.bunny = nearest
        elif event.inaxes is self.outputs and round(event.ydata) in range(len(ACTIONS)):
            self.unit = round(event.ydata)


def animate(world: World, skip: int, frames: int, path: Path) -> str:
    """Write a GIF that follows the oldest bunny. Returns what diverged, if anything did."""
    view = View(new_figure(*SIZE, dpi=75), world)
    view.figure.set_layout_engine("none")
    view.unit = ACTIONS.index("move")
    view.advance(skip)

    def update(frame: int) -> None:
        view.advance(1 if frame else 0)
        view.bunny = world.bunnies[0]
        view.draw()

    save_animation(view.figure, update, 1 if view.diverged else frames, path, fps=5)
    return view.diverged
