"""How a picture tells its arms apart: their colours, their captions and their legends."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neat_novelty.base.files import Data
from neat_novelty.comparison.sample import Sample
from neat_novelty.comparison.tables import wrapped
from neat_novelty.plots import PALETTE, plain

_DASHES = ("-", "--", ":", "-.")
_NAME_WIDTH = 32  # characters in a line of an arm's name, or of a short label
LINE_HEIGHT = 0.19  # inches
_MOST_LEGEND_COLUMNS = 4


def arm_styles(samples: Sequence[Sample]) -> list[Data]:
    """A method keeps its usual colour, unless several arms share a method."""
    methods = [sample.method for sample in samples]
    if len(set(methods)) == len(methods):
        return [{"color": sample.color, "ls": "-"} for sample in samples]
    styles = []
    for index, method in enumerate(methods):
        lap, place = divmod(index, len(PALETTE))
        control = method == "random" and methods.count(method) == 1
        color = samples[index].color if control else PALETTE[place]
        dashes = "--" if method == "random" and not control else _DASHES[lap % len(_DASHES)]
        styles.append({"color": color, "ls": dashes})
    return styles


def caption(text: str, width: int = _NAME_WIDTH) -> str:
    """Return text that holds a user's names, wrapped and escaped for a picture."""
    return plain(wrapped(text, width))


def names_width(names: Sequence[str]) -> float:
    """Return about how many inches these names take from the width of a figure, once wrapped."""
    return 0.09 * min(_NAME_WIDTH, max(map(len, names)))


def legend_height(labels: Sequence[str]) -> float:
    """Return the inches that a panel needs for its title and a legend of these labels beside it."""
    lines = sum(caption(label).count("\n") + 1 for label in labels)
    return 1.3 + LINE_HEIGHT * lines + 0.05 * len(labels)


def legend_beside(axes: Axes, lines: Sequence[Artist], labels: Sequence[str]) -> None:
    captions = [caption(label) for label in labels]
    axes.legend(lines, captions, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def legend_below(
    figure: Figure, lines: Sequence[Artist], labels: Sequence[str], title: str
) -> None:
    """Add a legend with as many columns as fit, and make the figure taller to hold it."""
    captions = [caption(label, 50) for label in labels]
    style: Data = {"loc": "outside lower center", "title": caption(title, 100), "frameon": False}
    for columns in range(_MOST_LEGEND_COLUMNS, 0, -1):
        legend = figure.legend(lines, captions, ncols=columns, **style)
        box = legend.get_window_extent()
        if box.width < figure.bbox.width or columns == 1:
            break
        legend.remove()
    figure.set_figheight(figure.get_figheight() + box.height / figure.dpi)
