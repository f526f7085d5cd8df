"""Watching the world: a live window, or an animation where there is no display."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from neat_novelty.bunnies.critter import Diverged, Network
from neat_novelty.bunnies.figures import draw_inputs, draw_weights
from neat_novelty.bunnies.world import ACTIONS, MAP, Bunny, World
from neat_novelty.plots import PALETTE, new_figure, save_animation
from neat_novelty.plots.window import Player, new_window

BLUE, RED, GREEN, _, GOLD = PALETTE[:5]
# Learning is one step behind acting, so the last target is that of the action before the last.
COLUMNS = ("unit", "Q-value", "chance", "last target")
SIZE = (11, 5.8)  # inches
LEAP = 200  # the steps that the up arrow skips


def _to_xy(cells: Iterable[complex]) -> np.ndarray:
    """Return an (x, y) row for each cell. There are two columns even if there are no cells."""
    return np.array([(cell.real, cell.imag) for cell in cells]).reshape(-1, 2)


class View:
    """A View draws a world, beside the network of one of its bunnies."""

    def __init__(self, figure: Figure, world: World) -> None:
        self.figure = figure
        self.world = world
        self.bunny: Bunny | None = None  # the one whose network is shown
        self.unit: int | None = None  # the output unit whose weights are shown
        self.divergence = ""  # a message, once learning has diverged
        # A panel is placed by (left, bottom, width, height), as fractions of the figure.
        self.map: Any = figure.add_axes((0.01, 0.16, 0.54, 0.76))
        self.inputs = figure.add_axes((0.615, 0.52, 0.15, 0.3))
        self.weights = figure.add_axes((0.825, 0.52, 0.165, 0.3))
        self.outputs = figure.add_axes((0.58, 0.06, 0.41, 0.37))
        self.caption = figure.text(
            0.785, 0.93, "", horizontalalignment="center", verticalalignment="center"
        )
        self._make_map()

    def _make_map(self) -> None:
        """Draw the walls and the roots, and make an empty layer for each thing that changes."""
        axes = self.map
        symbols = np.array([list(row) for row in reversed(MAP)])  # MAP's bottom row is y = 0
        axes.imshow(symbols == "#", cmap="Greys", vmax=1.5, origin="lower")
        axes.set_axis_off()
        x, y = _to_xy(self.world.veggies).T
        axes.scatter(x, y, s=6, color=GREEN, label="root")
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
        if self.divergence:
            return
        try:
            for _ in range(steps):
                self.world.step()
        except Diverged as error:
            step = self.world.time + 1
            self.divergence = f"Learning diverged at step {step:,}: {error}. Lower LR."

    def draw(self) -> None:
        """Bring the map and the chosen bunny's panels up to date."""
        self._update_map()
        for axes in self.inputs, self.weights, self.outputs:
            for artist in (*axes.texts, *axes.images, *axes.collections):
                artist.remove()
            axes.set_visible(self.bunny is not None)
        if self.bunny is None:
            self.caption.set_text("Click a bunny to see its network.")
        else:
            self._draw_network(self.bunny)

    def _update_map(self) -> None:
        """Move each layer of the map to where things are now, and update the title."""
        world = self.world
        bunnies = world.bunnies
        self.veggies.set_offsets(_to_xy(world.grown))
        # `set_offsets` moves the dots of a scatter plot.
        self.kitties.set_offsets(_to_xy(kitty.cell for kitty in world.kitties))
        self.bunnies.set_offsets(_to_xy(bunny.cell for bunny in bunnies if not bunny.hidden))
        self.hidden.set_offsets(_to_xy(bunny.cell for bunny in bunnies if bunny.hidden))
        self.ring.set_offsets(_to_xy(bunny.cell for bunny in bunnies if bunny is self.bunny))
        noses = []
        feelers = []
        for bunny in bunnies:
            nose_tip = bunny.cell + 0.8 * bunny.heading  # most of the way to the next cell
            noses.append(_to_xy([bunny.cell, nose_tip]))
            feelers += [_to_xy([bunny.cell, end]) for end in bunny.feeler_ends()]
        self.noses.set_segments(noses)
        self.feelers.set_segments(feelers)
        title = self.divergence or f"step {world.time:,}    bunnies: {len(bunnies)}"
        self.map.set_title(title, color=RED if self.divergence else "black", fontsize=11)

    def _draw_network(self, bunny: Bunny) -> None:
        """Draw a bunny's caption, its inputs, the chosen unit's weights and its outputs."""
        health = f"strength {bunny.strength:.0f}" if bunny.strength > 0 else "now dead"
        history = "untrained"
        if bunny.last_outcome:
            action, reinforcement = bunny.last_outcome
            history = f"last action: {action}, reinforcement {reinforcement:+g}"
        self.caption.set_text(f"A bunny of {bunny.steps_lived:,} steps, {health}\n{history}")

        state = bunny.sensory_state()
        draw_inputs(self.inputs, state, scale=1.3, digits=0)
        self.inputs.set_title("what it feels now", fontsize=10)

        if self.unit is None:
            self.weights.set_axis_off()
            hint = "Click an output unit\nto see its weights."
            self.weights.text(
                0.5, 0.5, hint, horizontalalignment="center", transform=self.weights.transAxes
            )
        else:
            self.weights.set_axis_on()
            draw_weights(self.weights, ACTIONS[self.unit], bunny.network.weights[self.unit])
        self._draw_outputs(bunny, bunny.network.run(state))

    def _draw_outputs(self, bunny: Bunny, q_values: list[float]) -> None:
        """Draw a table with a row for each output unit, beside a dot coloured by its Q-value."""
        axes = self.outputs
        chances = bunny.memory.chances(q_values)
        targets = bunny.target or [Network.NO_TARGET] * len(ACTIONS)
        rows = [COLUMNS]
        for action, q_value, chance, target in zip(ACTIONS, q_values, chances, targets):
            target_text = "–" if target is Network.NO_TARGET else f"{target:.2f}"
            rows.append((action, f"{q_value:.2f}", f"{chance:.0%}", target_text))
        for y, row in enumerate(rows, start=-1):  # the headings are at y = -1, and unit 0 at y = 0
            weight = "bold" if row is COLUMNS else None
            for x, text in enumerate(row):
                axes.text(
                    x,
                    y,
                    text,
                    horizontalalignment="center",
                    verticalalignment="center",
                    weight=weight,
                )

        units = range(len(ACTIONS))
        edges = [GOLD if unit == self.unit else "black" for unit in units]
        axes.scatter(
            x=[-0.65] * len(units),  # to the left of the first column
            y=units,
            s=260,
            c=q_values,
            cmap="RdBu",
            vmin=-20,
            vmax=20,
            linewidth=2,
            edgecolor=edges,
        )
        axes.set(xlim=(-0.9, 3.5), ylim=(len(units) - 0.5, -1.5))  # y runs downwards
        axes.set_axis_off()


class Window(View):
    """A Window shows a View live, with buttons to pause and step it, and answers clicks."""

    def __init__(self, world: World) -> None:
        super().__init__(new_window("Bunnies", SIZE), world)
        self.player = Player(
            self.figure,
            self.draw,
            step=lambda: self.advance(steps=1),
            tick=self._tick,
            interval=0.1,
        )
        self.player.add_button(f"{LEAP} steps (↑)", "up", lambda: self.advance(LEAP))
        self.figure.canvas.mpl_connect("button_press_event", self._on_click)

    def show(self) -> None:
        """Run until the window is closed."""
        self.player.show()

    def _tick(self) -> None:
        """Take the timer's next step, and pause if learning has diverged."""
        self.advance(steps=1)
        self.player.paused = bool(self.divergence)

    def _on_click(self, event: Any) -> None:
        self.player.act(lambda: self._select(event))  # `act` redraws the window afterwards

    def _select(self, event: Any) -> None:
        """Select the bunny or the output unit that was clicked, if any."""
        if event.inaxes is self.map:
            spot = complex(event.xdata, event.ydata)
            # Sort the selected bunny last, as `min` gives a tie to the first. A second click on
            # a cell with two bunnies then selects the other one.
            bunnies = sorted(self.world.bunnies, key=lambda bunny: bunny is self.bunny)
            nearest = min(bunnies, key=lambda bunny: abs(bunny.cell - spot))
            if abs(nearest.cell - spot) < 2:  # allow two cells, as the bunny may have just moved
                self.bunny = nearest
        elif event.inaxes is self.outputs:
            row = round(event.ydata)
            if 0 <= row < len(ACTIONS):
                self.unit = row


def animate(world: World, skip: int, frames: int, path: Path) -> str:
    """Write a GIF that follows the oldest bunny. Return a message if learning diverged, or ""."""
    view = View(new_figure(*SIZE, dpi=75), world)
    view.figure.set_layout_engine("none")
    view.unit = ACTIONS.index("move")
    view.advance(skip)
    if view.divergence:  # nothing more will happen
        frames = 1

    def update(frame: int) -> None:
        if frame > 0:
            view.advance(1)
        view.bunny = world.bunnies[0]
        view.draw()

    save_animation(view.figure, update, frames, path, fps=5)
    return view.divergence
