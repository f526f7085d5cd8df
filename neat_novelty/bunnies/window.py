"""Watching the world: a live window, or an animation where there is no display."""

from pathlib import Path
from typing import Any

from neat_novelty.bunnies.view import View
from neat_novelty.bunnies.world import ACTIONS, World
from neat_novelty.plots import new_figure, save_animation
from neat_novelty.plots.window import Player, new_window

SIZE = (11, 5.8)  # inches
LEAP = 200  # steps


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
