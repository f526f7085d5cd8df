"""Showing a figure: in a notebook, in a window where there is a display, or else in a file."""

import signal
from collections.abc import Callable
from pathlib import Path

from matplotlib.backend_bases import KeyEvent
from matplotlib.figure import Figure
from matplotlib.widgets import Button

from neat_novelty.base.sequences import numbered_names
from neat_novelty.base.shell import in_notebook
from neat_novelty.plots import html, new_figure, save_figure

Action = Callable[[], object]


def show_or_save(
    draw: Callable[[Figure], object], size: tuple[float, float], out: str | Path | None, name: str
) -> Figure:
    """Fill a figure by calling `draw(figure)`, and show it, or write it to `out` if that is given.

    If the figure cannot be shown, write it to the first free name of NAME.png, NAME-2.png, ...
    """
    if out is None and in_notebook():
        from IPython.display import display

        figure: Figure = _NotebookFigure(size, dpi=100, layout="constrained")
        draw(figure)
        display(figure)
    elif out is None and has_window():
        from matplotlib import pyplot

        figure = pyplot.figure(name, figsize=size, layout="constrained")
        draw(figure)
        _show_until_closed(figure)
    else:
        figure = new_figure(*size)
        draw(figure)
        if out is None:
            path = save_figure(figure, free_name(name, "png"))
            print(f"No window can be opened here. Wrote {path}")
        else:
            print(f"Wrote {save_figure(figure, out)}")
    return figure


class _NotebookFigure(Figure):
    """This figure appears once in a cell, even if we display it and it is also the cell's value."""

    shown_in_cell = -1

    def _ipython_display_(self) -> None:
        """Display the figure, unless it was already shown in this cell. IPython calls this."""
        from IPython import get_ipython
        from IPython.display import Image, display

        cell_number = getattr(get_ipython(), "execution_count", 0)
        if cell_number != self.shown_in_cell:
            self.shown_in_cell = cell_number
            display(Image(html.png(self)))


def new_window(title: str, size: tuple[float, float]) -> Figure:
    """Return a figure for a `Player`, in a window without matplotlib's own toolbar and keys."""
    from matplotlib import pyplot

    with pyplot.rc_context({"toolbar": "none"}):
        figure = pyplot.figure(title, figsize=size)
    manager = figure.canvas.manager
    if manager and manager.key_press_handler_id is not None:
        figure.canvas.mpl_disconnect(manager.key_press_handler_id)
    return figure


class Player:
    """A player runs an animation in a window, with buttons and keys to pause it and to step it.

    Args:
        figure: A figure from `new_window`. The buttons take its lowest tenth.
        draw: A function that brings the figure up to date.
        step: A function that takes one step.
        tick: A function to call every `interval` seconds, unless the player is paused.
    """

    def __init__(
        self, figure: Figure, draw: Action, step: Action, tick: Action, interval: float
    ) -> None:
        self.figure = figure
        self.paused = False
        self.buttons: list[Button] = []
        self._draw = draw
        self._step = step
        self._tick = tick
        self._action_by_key: dict[str | None, Action] = {}
        self._failure: Exception | None = None
        self.add_button("Pause (space)", " ", self._toggle_pause)
        self.add_button("Step (→)", "right", self._step_once)
        self._timer = figure.canvas.new_timer(interval=round(1000 * interval))
        self._timer.add_callback(self._on_timer)
        figure.canvas.mpl_connect("key_press_event", self._on_key)
        figure.canvas.mpl_connect("close_event", lambda _: self._timer.stop())

    def add_button(self, label: str, key: str, action: Action) -> None:
        """Add a button to the right of the others. A click on it, or the key, runs the action."""
        left = 0.05 + 0.16 * len(self.buttons)  # positions and sizes are shares of the figure
        axes = self.figure.add_axes((left, 0.02, 0.14, 0.06))  # left, bottom, width, height
        # Blitting redraws a button from a saved image, which would bring back an outdated label.
        button = Button(axes, label, useblit=False)
        button.on_clicked(lambda _: self.act(action))
        self.buttons.append(button)
        self._action_by_key[key] = action

    def show(self) -> None:
        """Run until the window is closed. If an action failed, raise its error here."""
        self._draw()
        self._timer.start()
        _show_until_closed(self.figure)
        if self._failure:
            raise self._failure

    def act(self, action: Action) -> None:
        """Run an action, and redraw. If that fails, close the window and keep the error."""
        try:
            action()
            self._draw()
            pause_button = self.buttons[0]
            pause_button.label.set_text("Run (space)" if self.paused else "Pause (space)")
            self.figure.canvas.draw_idle()
        except Exception as error:  # otherwise Tk would print a traceback and carry on
            self._failure = error
            self._close()

    def _close(self) -> None:
        from matplotlib import pyplot

        self.paused = True
        pyplot.close(self.figure)

    def _toggle_pause(self) -> None:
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
        elif event.key in self._action_by_key:
            self.act(self._action_by_key[event.key])


def _show_until_closed(figure: Figure) -> None:
    """Show a pyplot figure until it is closed, or Ctrl-C is pressed."""
    from matplotlib import pyplot

    # Inside a Tk callback, KeyboardInterrupt would print a traceback and stop nothing. So our
    # handler only records each Ctrl-C in this list, and a timer then closes the window.
    interrupts: list[int] = []
    previous_handler = signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
    timer = figure.canvas.new_timer(interval=100)
    timer.add_callback(lambda: pyplot.close(figure) if interrupts else None)
    figure.canvas.mpl_connect("close_event", lambda _: timer.stop())
    timer.start()
    pyplot.show()
    signal.signal(signal.SIGINT, previous_handler)
    if interrupts:
        raise KeyboardInterrupt


def free_name(name: str, suffix: str) -> Path:
    """Return the first of NAME.SUFFIX, NAME-2.SUFFIX, ... that does not exist yet."""
    for stem in numbered_names(name):
        path = Path(f"{stem}.{suffix}")
        if not path.exists():
            break
    return path


def has_window() -> bool:
    """Return whether a window can be opened, which takes a display and a toolkit such as Tk."""
    from matplotlib import pyplot

    try:
        figure = pyplot.figure()  # pyplot picks a toolkit here, or else draws off screen
    except Exception:  # a missing or broken toolkit may raise any kind of error
        return False
    toolkit = figure.canvas.required_interactive_framework
    pyplot.close(figure)
    return toolkit is not None
