"""Showing a figure: in a notebook, in a window where there is a display, or else in a file."""

import signal
from collections.abc import Callable
from itertools import count
from pathlib import Path

from matplotlib.backend_bases import KeyEvent
from matplotlib.figure import Figure
from matplotlib.widgets import Button

from neat_novelty.base.shell import in_notebook
from neat_novelty.plots import new_figure, save_figure

Action = Callable[[], object]


def show_or_save(
    draw: Callable[[Figure], object], size: tuple[float, float], out: str | Path | None, name: str
) -> Figure:
    """Call `draw(figure)`. With neither `out` nor a display, write name.png, or name-2.png, ..."""
    if out is None and in_notebook():
        from neat_novelty.plots.notebook import show_in_cell

        return show_in_cell(draw, size)
    if out is None and has_window():
        from matplotlib import pyplot

        figure = pyplot.figure(name, figsize=size, layout="constrained")
        draw(figure)
        keep_open(figure)
        return figure
    figure = new_figure(*size)
    draw(figure)
    if out is None:
        print(f"No window can be opened here. Wrote {save_figure(figure, free_name(name, 'png'))}")
    else:
        print(f"Wrote {save_figure(figure, out)}")
    return figure


def new_window(title: str, size: tuple[float, float]) -> Figure:
    """A figure for a `Player`, without matplotlib's own toolbar and keys."""
    from matplotlib import pyplot

    with pyplot.rc_context({"toolbar": "none"}):
        figure = pyplot.figure(title, figsize=size)
    manager = figure.canvas.manager
    if manager and manager.key_press_handler_id is not None:
        figure.canvas.mpl_disconnect(manager.key_press_handler_id)
    return figure


class Player:
    """Runs something in a window, with buttons and keys to pause it and to step it.

    Args:
        figure: From `new_window`. The buttons take its lowest tenth.
        draw: Brings the figure up to date.
        step: Takes one step.
        tick: Called every `interval` seconds unless paused.
    """

    def __init__(
        self, figure: Figure, draw: Action, step: Action, tick: Action, interval: float
    ) -> None:
        self.figure, self.paused = figure, False
        self.buttons: list[Button] = []
        self._draw, self._step, self._tick = draw, step, tick
        self._keys: dict[str | None, Action] = {}
        self._failure: Exception | None = None
        self.add_button("Pause (space)", " ", self._toggle)
        self.add_button("Step (→)", "right", self._step_once)
        self._timer = figure.canvas.new_timer(interval=round(1000 * interval))
        self._timer.add_callback(self._on_timer)
        figure.canvas.mpl_connect("key_press_event", self._on_key)
        figure.canvas.mpl_connect("close_event", lambda _: self._timer.stop())

    def add_button(self, label: str, key: str, action: Action) -> None:
        place = 0.05 + 0.16 * len(self.buttons), 0.02, 0.14, 0.06
        # A blitted hover would paint over a label that has changed since.
        button = Button(self.figure.add_axes(place), label, useblit=False)
        button.on_clicked(lambda _: self.act(action))
        self.buttons.append(button)
        self._keys[key] = action

    def show(self) -> None:
        """Run until the window is closed. An action's error closes it, and is raised here."""
        self._draw()
        self._timer.start()
        keep_open(self.figure)
        if self._failure:
            raise self._failure

    def act(self, action: Action) -> None:
        """Do something, and redraw."""
        try:
            action()
            self._draw()
            self.buttons[0].label.set_text("Run (space)" if self.paused else "Pause (space)")
            self.figure.canvas.draw_idle()
        except Exception as error:  # the toolkit would print a traceback, and carry on
            self._failure = error
            self._close()

    def _close(self) -> None:
        from matplotlib import pyplot

        self.paused = True
        pyplot.close(self.figure)

    def _toggle(self) -> None:
        self.paused = not self.paused

    def _step_once(self) -> None:
        self.paused = True
        self._step()

    def _on_timer(self) -> None:
        if not self.paused:
            self.act(self._tick)

    def _on_key(self, event: KeyEvent) -> None:
        if event.key == "q":
            self._close()
        elif event.key in self._keys:
            self.act(self._keys[event.key])


def keep_open(figure: Figure) -> None:
    """Show a pyplot figure until it is closed, or Ctrl-C is pressed."""
    from matplotlib import pyplot

    # Raised inside one of Tk's callbacks, Ctrl-C would print a traceback and stop nothing.
    interrupts: list[int] = []
    usual = signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
    timer = figure.canvas.new_timer(interval=100)
    timer.add_callback(lambda: pyplot.close(figure) if interrupts else None)
    figure.canvas.mpl_connect("close_event", lambda _: timer.stop())
    timer.start()
    pyplot.show()
    signal.signal(signal.SIGINT, usual)
    if interrupts:
        raise KeyboardInterrupt


def free_name(name: str, suffix: str) -> Path:
    paths = (Path(f"{name}{f'-{n}' * (n > 1)}.{suffix}") for n in count(1))
    return next(path for path in paths if not path.exists())


def has_window() -> bool:
    """Whether matplotlib can open one: that takes a display, and a toolkit such as Tk."""
    from matplotlib import pyplot  # which picks a toolkit for windows, or else draws off screen

    try:
        figure = pyplot.figure()
    except Exception:  # the toolkit is missing or broken, and each has errors of its own
        return False
    toolkit = figure.canvas.required_interactive_framework
    pyplot.close(figure)
    return toolkit is not None
