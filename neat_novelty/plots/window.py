"""Showing a figure: in a window where there is a display, and otherwise in a file."""

import signal
from collections.abc import Callable
from itertools import count
from pathlib import Path

from matplotlib.figure import Figure

from neat_novelty.plots import new_figure, save_figure


def show_or_save(
    draw: Callable[[Figure], None], size: tuple[float, float], out: str | None, name: str
) -> None:
    """Call `draw(figure)`. With neither `out` nor a display, write name.png, or name-2.png, ..."""
    if out is None and has_window():
        from matplotlib import pyplot

        figure = pyplot.figure(name, figsize=size, layout="constrained")
        draw(figure)
        keep_open(figure)
        return
    figure = new_figure(*size)
    draw(figure)
    if out is None:
        print(f"No window can be opened here. Wrote {save_figure(figure, _free_name(name))}")
    else:
        print(f"Wrote {save_figure(figure, out)}")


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


def _free_name(name: str) -> Path:
    paths = (Path(f"{name}.png" if number == 1 else f"{name}-{number}.png") for number in count(1))
    return next(path for path in paths if not path.exists())


def has_window() -> bool:
    """Whether matplotlib can open one: that takes a display, and a toolkit such as Tk."""
    from matplotlib import pyplot  # which picks a toolkit for windows, or else draws off screen

    try:
        figure = pyplot.figure()
    except ImportError:  # the user's own settings name a toolkit that cannot start here
        return False
    toolkit = figure.canvas.required_interactive_framework
    pyplot.close(figure)
    return toolkit is not None
