"""Watching the world: a live window, or an animation where there is no display."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib import pyplot
from matplotlib.backend_bases import KeyEvent
from matplotlib.widgets import Button

from neat_novelty.bunnies.view import View
from neat_novelty.bunnies.world import ACTIONS, World
from neat_novelty.plots import new_figure, save_animation
from neat_novelty.plots.window import keep_open

SIZE = (11, 5.8)  # inches
LEAP = 200  # steps


class Window(View):
    def __init__(self, world: World) -> None:
        with pyplot.rc_context({"toolbar": "none"}):
            super().__init__(pyplot.figure("Bunnies", figsize=SIZE), world)
        self.paused = False
        self.pause_button = self._button(0.05, "Pause (space)", self.toggle)
        self.step_button = self._button(0.21, "Step (→)", self.step)
        self.leap_button = self._button(0.37, f"{LEAP} steps (↑)", self.leap)
        canvas = self.figure.canvas
        # matplotlib's own keys would, for one, put the map on a log scale.
        if canvas.manager and canvas.manager.key_press_handler_id is not None:
            canvas.mpl_disconnect(canvas.manager.key_press_handler_id)
        canvas.mpl_connect("button_press_event", self.click)
        canvas.mpl_connect("key_press_event", self.press)
        self.timer = canvas.new_timer(interval=100)
        self.timer.add_callback(self.tick)
        canvas.mpl_connect("close_event", lambda _: self.timer.stop())

    def _button(self, left: float, label: str, action: Callable[[], None]) -> Button:
        # A blitted hover would paint over a label that has changed since.
        button = Button(self.figure.add_axes((left, 0.02, 0.14, 0.06)), label, useblit=False)
        button.on_clicked(lambda _: action())
        return button

    def show(self) -> None:
        """Run until the window is closed."""
        self.draw()
        self.timer.start()
        keep_open(self.figure)

    def draw(self) -> None:
        super().draw()
        self.pause_button.label.set_text("Run (space)" if self.paused else "Pause (space)")
        self.figure.canvas.draw_idle()

    def tick(self) -> None:
        if not (self.paused or self.diverged):
            self.advance(1)
            self.draw()

    def toggle(self) -> None:
        self.paused = not self.paused
        self.draw()

    def step(self) -> None:
        self.paused = True
        self.advance(1)
        self.draw()

    def leap(self) -> None:
        self.advance(LEAP)
        self.draw()

    def press(self, event: KeyEvent) -> None:
        keys = {" ": self.toggle, "right": self.step, "up": self.leap}
        keys["q"] = lambda: pyplot.close(self.figure)
        if event.key in keys:
            keys[event.key]()

    def click(self, event: Any) -> None:
        if event.inaxes is self.map:
            spot = complex(event.xdata, event.ydata)
            # Where two share a cell, a second click gives the other.
            nearest = min(self.world.bunnies, key=lambda b: (abs(b.cell - spot), b is self.bunny))
            if abs(nearest.cell - spot) < 2:  # generous, because it may have just moved
                self.bunny = nearest
        elif event.inaxes is self.outputs and round(event.ydata) in range(len(ACTIONS)):
            self.unit = round(event.ydata)
        self.draw()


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
