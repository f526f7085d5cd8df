"""How a picture tells its arms apart: their colours, their captions, and their legends."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neat_novelty.base.files import Data
from neat_novelty.base.text import format_number, pluralize
from neat_novelty.comparison.measures import (
    EVALUATIONS,
    REPERTOIRE_FIGURES,
    SOLVED,
    Measure,
    Sample,
)
from neat_novelty.comparison.pairs import is_control
from neat_novelty.comparison.summary import Summary
from neat_novelty.comparison.tables import wrap_text
from neat_novelty.plots import PALETTE, escape_tex
from neat_novelty.result import Result

LINE_HEIGHT = 0.19  # inches
_CHARACTER_WIDTH = 0.09  # inches
_TITLE_AND_AXIS_HEIGHT = 1.3  # inches
_LEGEND_GAP = 0.05  # inches between two entries
_NAME_WIDTH = 32  # characters in a line of an arm's name, or of a short label
_MOST_LEGEND_COLUMNS = 4
_DASHES = ("-", "--", ":", "-.")


def arm_styles(samples: Sequence[Sample]) -> dict[Sample, Data]:
    """Return a colour and a line style for each arm.

    Each method keeps its usual colour, unless several arms share a method.
    """
    methods = [sample.method for sample in samples]
    if len(set(methods)) == len(methods):
        return {sample: {"color": sample.color, "linestyle": "-"} for sample in samples}
    styles = {}
    for index, sample in enumerate(samples):
        # Each time that the colours run out, they start again with other dashes.
        lap, color_index = divmod(index, len(PALETTE))
        style = {"color": PALETTE[color_index], "linestyle": _DASHES[lap % len(_DASHES)]}
        if is_control(sample):
            if methods.count("random") == 1:  # a lone control keeps its usual colour
                style["color"] = sample.color
            else:
                style["linestyle"] = "--"
        styles[sample] = style
    return styles


def format_caption(text: str, width: int = _NAME_WIDTH) -> str:
    """Wrap text for a picture, and escape any $ signs that a user's own names may hold."""
    return escape_tex(wrap_text(text, width))


def count_lines(text: str) -> int:
    return text.count("\n") + 1


def format_arm_score(measure: Measure, sample: Sample) -> str:
    """Format the arm's median of the measure, or its count of solved runs."""
    if measure is SOLVED:
        return sample.solved_tally
    if measure is EVALUATIONS:
        return measure.format_score(sample)
    if not measure.has_values(sample):  # only solutions have sizes, and this arm found none
        return "none solved"
    return _format_value(measure.name, measure.score(sample))


def format_run_score(summary: Summary, run: Result) -> str:
    """Say in a few words how a run did by the main measure."""
    if summary.solving_decides:
        return format_ending(summary, run)
    name = summary.main_measure.name
    if name == "objective":
        return f"{summary.task.objective_name} {format_number(run.objective)}"
    if name == "size":
        size_name = list(run.size)[-1]  # the main count comes last
        return f"{size_name.replace('_', ' ')} {run.size[size_name]:,}"
    label = REPERTOIRE_FIGURES.get(name, name)
    return f"{label} {_format_value(name, run.figures[name])}"


def format_ending(summary: Summary, run: Result) -> str:
    """Say whether the run solved its task, and after how many evaluations."""
    if not run.solved:
        used = pluralize(run.used, "evaluation")
        return f"unsolved after {used}" if summary.has_goal else used
    solved = f"solved at evaluation {run.evaluations:,}"
    return f"{solved} of {run.used:,}" if summary.keep_going else solved


def _format_value(measure_name: str, value: float) -> str:
    return f"{value:.1%}" if measure_name == "coverage" else format_number(value)


def names_width(names: Sequence[str]) -> float:
    """Return about how many inches these names take from the width of a figure, once wrapped."""
    longest = max(map(len, names))
    return _CHARACTER_WIDTH * min(_NAME_WIDTH, longest)


def legend_height(labels: Sequence[str]) -> float:
    """Return the inches that a panel needs for its title and a legend of these labels beside it."""
    lines = sum(count_lines(format_caption(label)) for label in labels)
    return _TITLE_AND_AXIS_HEIGHT + LINE_HEIGHT * lines + _LEGEND_GAP * len(labels)


def add_legend_beside(axes: Axes, labels: Sequence[str]) -> None:
    """Add a legend to the right of the axes, with a label for each of their lines."""
    captions = [format_caption(label) for label in labels]
    axes.legend(axes.lines, captions, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def add_legend_below(
    figure: Figure, lines: Sequence[Artist], labels: Sequence[str], title: str
) -> None:
    """Add a legend with as many columns as fit, and make the figure taller to hold it."""
    captions = [format_caption(label, width=50) for label in labels]
    title = format_caption(title, width=100)
    for columns in range(_MOST_LEGEND_COLUMNS, 0, -1):  # try ever fewer columns, until they fit
        legend = figure.legend(
            lines, captions, ncols=columns, loc="outside lower center", title=title, frameon=False
        )
        box = legend.get_window_extent()  # in pixels
        if box.width < figure.bbox.width or columns == 1:
            break
        legend.remove()
    figure.set_figheight(figure.get_figheight() + box.height / figure.dpi)
