"""Pictures of data files: points in the plane, parallel coordinates, or the lab's archive."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from neat_novelty.base.text import pluralize
from neat_novelty.lab.datafile import DataFile, DataSet, all_sets
from neat_novelty.lab.xor import XOR, Cases
from neat_novelty.lab.xor_figure import draw_xor_behaviors, parallel_lines
from neat_novelty.plots import PALETTE, escape_tex
from neat_novelty.plots.window import show_or_save

_MOST_IN_LEGEND = 14  # sets
_MOST_AXES_DRAWN = 30  # in parallel coordinates
_MOST_CASES = 16  # the labels of more cases would not fit side by side
_LONGEST_STROKE = 200  # points. matplotlib runs out of memory on one very long stroke

Limits = tuple[float, float] | None  # the low and high ends of an axis, or None to fit the data


@dataclass(frozen=True)
class Style:
    """A Style holds what xgraph's flags ask of a picture."""

    x_limits: Limits
    y_limits: Limits
    large_points: bool
    small_points: bool
    no_lines: bool
    title: str
    x_label: str
    y_label: str
    log_x: bool
    log_y: bool
    grid: bool
    legend: bool


def show_data(files: Sequence[DataFile], style: Style, out: str | None) -> None:
    """Draw files that all have the same number of columns, in a window or in the file `out`.

    The lab's archive has a picture of its own, unless flags ask for other axes.
    """
    first = files[0]
    name = Path(first.path).stem
    custom_axes = style.y_limits or style.log_y or style.x_label or style.y_label
    cases = _find_archive_cases(first)
    if cases and len(files) == 1 and not custom_axes:
        show_or_save(lambda figure: _draw_archive(figure, first, cases, style), (6, 5), out, name)
    else:
        size = (8, 5) if first.columns > 2 else (6.5, 6)
        show_or_save(lambda figure: _draw_data(figure, files, style), size, out, name)


def _find_archive_cases(file: DataFile) -> Cases | None:
    """Return the cases of an archive that noveltyXOR.py saved, or None for any other data.

    An archive that records no cases is taken to be XOR's.
    """
    path = Path(file.path)
    # The `run` command also saves an archive.dat, beside a run.json. That may be from any task.
    if path.name != "archive.dat" or path.with_name("run.json").exists():
        return None
    if any(file.labels) or len(file.sets) > 1:  # an archive has no header, and only one set
        return None
    try:
        cases = Cases.from_lists(**json.loads(file.cases)) if file.cases else XOR
    except (ValueError, TypeError, RecursionError):  # the line was somebody's own comment
        return None
    # An archive has a column for each case. Two columns or fewer are better drawn in the plane.
    if file.columns != len(cases.targets) or not 2 < file.columns <= _MOST_CASES:
        return None
    outputs = np.array(file.sets[0].points)
    return cases if outputs.min() >= 0 and outputs.max() <= 1 else None


def _draw_archive(figure: Figure, file: DataFile, cases: Cases, style: Style) -> None:
    """Draw an XOR script's archive, with the targets as stars."""
    axes = figure.subplots()
    points = file.sets[0].points
    title = f"archive.dat: {pluralize(len(points), 'behaviour')}"
    # If the archive records no cases, its real target is unknown. So the stars are just "XOR".
    star_label = "XOR"
    if file.cases:
        star_label = "the target"
        title += f", and the target of {cases.name}"
    draw_xor_behaviors(axes, points, cases.inputs, cases.targets, star_label)
    axes.set_title(escape_tex(style.title or title))


def _draw_data(figure: Figure, files: Sequence[DataFile], style: Style) -> None:
    """Draw the files with each set in its own colour, and add the title, labels and legend."""
    axes = figure.add_subplot()
    labels = files[0].labels
    for file in files:  # a column takes its label from the first file that has a label for it
        labels = [label or other for label, other in zip(labels, file.labels)]
    if style.log_y:
        axes.set_yscale("log", nonpositive="mask")
    if len(labels) > 2:
        _draw_parallel(axes, files, labels, style)
        x_label = ""
        y_label = "value"
    else:
        _draw_plane(axes, files, style)
        # The last column is y. If it is the only column, then x is the point's number.
        x_label = labels[0] if len(labels) == 2 else "point"
        y_label = labels[-1]

    axes.set_title(_shorten(style.title or _default_title(files)))
    axes.set(xlabel=_shorten(style.x_label or x_label), ylabel=_shorten(style.y_label or y_label))
    if style.y_limits:
        axes.set_ylim(style.y_limits)
    if style.legend:
        _draw_legend(axes, files)


def _default_title(files: Sequence[DataFile]) -> str:
    """Return the first title that a file gives, or else the files' names and a count of points."""
    for file in files:
        if file.title:
            return file.title
    has_value = ~np.isnan(_all_points(files))  # a row for each point, a column for each value
    # A point in the plane needs both x and y. In other pictures, any one value is enough to draw.
    is_drawn = has_value.all(axis=1) if files[0].columns == 2 else has_value.any(axis=1)
    drawn = is_drawn.sum()
    names = ", ".join(Path(file.path).name for file in files)
    if any(file.stride > 1 for file in files):
        total = sum(file.rows for file in files)
        return f"{names}: {drawn:,} of {pluralize(total, 'point')}"
    return f"{names}: {pluralize(drawn, 'point')}"


def _draw_legend(axes: Axes, files: Sequence[DataFile]) -> None:
    """Draw a legend of the sets, unless there are too many sets, or just one set with no name."""
    sets = all_sets(files)
    if len(sets) > _MOST_IN_LEGEND or (len(sets) == 1 and not sets[0].name):
        return
    names = []
    for file in files:
        for number, data_set in enumerate(file.sets, 1):
            parts = [file.path] if len(files) > 1 else []
            if len(file.sets) > 1:
                parts.append(f"set {number}")
            name = data_set.name or ", ".join(parts)
            names.append(_shorten(name, length=30))
    dots = [Line2D([], [], color=color, marker="o", linestyle="") for color in _choose_colors(sets)]
    axes.legend(dots, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _shorten(text: str, length: int = 70) -> str:
    """Cut the user's text to this length, and make it safe to draw."""
    text = text.encode(errors="replace").decode()  # invalid bytes in a file's name become "?"
    if len(text) > length:
        text = text[: length - 3] + "..."
    return escape_tex(text)


def _choose_colors(sets: list[DataSet]) -> list[str]:
    """Return a colour for each set. The palette starts again when it runs out."""
    return list(islice(cycle(PALETTE), len(sets)))


def _point_colors(sets: list[DataSet]) -> np.ndarray:
    """Return a row of RGBA for each point, in the colour of its set."""
    sizes = [len(data_set.points) for data_set in sets]
    # The colours a, b and the sizes 2, 3 give the rows a a b b b.
    return to_rgba_array(_choose_colors(sets)).repeat(sizes, axis=0)


def _all_points(files: Sequence[DataFile]) -> np.ndarray:
    """Return the points of every set in one array, with a row for each point."""
    return np.concatenate([data_set.points for data_set in all_sets(files)])


def _xy_arrays(files: Sequence[DataFile]) -> list[np.ndarray]:
    """Return an array of (x, y) rows for each set. A single column's x is its position, from 1."""
    arrays = []
    for file in files:
        for data_set in file.sets:
            points = np.array(data_set.points)
            if file.columns == 1:
                positions = np.arange(len(points)) * file.stride + 1  # 1, 3, 5... for a stride of 2
                points = np.column_stack([positions, points])
            arrays.append(points)
    return arrays


def count_hidden_points(files: Sequence[DataFile], style: Style) -> int:
    """Count the points that the axes' limits hide, wholly or in part."""
    if files[0].columns > 2:  # parallel coordinates put every value on the y-axis
        is_hidden = _is_outside(_all_points(files), style.y_limits, style.log_y).any(axis=1)
    else:
        x, y = np.concatenate(_xy_arrays(files)).T  # .T turns (x, y) rows into all xs and all ys
        is_hidden = _is_outside(x, style.x_limits, style.log_x)
        is_hidden |= _is_outside(y, style.y_limits, style.log_y)
    return int(is_hidden.sum())


def _is_outside(values: np.ndarray, limits: Limits, logarithmic: bool) -> np.ndarray:
    """Return whether each value lies off an axis. A logarithmic axis has only values above 0."""
    low, high = limits or (-np.inf, np.inf)
    is_outside = (values < low) | (values > high)
    if logarithmic:
        is_outside |= values <= 0
    return is_outside


def _cut_into_strokes(lines: Iterable[np.ndarray]) -> list[np.ndarray]:
    """Cut each line into strokes that are short enough to draw.

    A stroke's last point is also the next stroke's first point, so that no gap shows.
    """
    strokes = []
    for line in lines:
        segments = max(len(line) - 1, 1)  # a lone point still gets a stroke
        for start in range(0, segments, _LONGEST_STROKE):
            strokes.append(line[start : start + _LONGEST_STROKE + 1])
    return strokes


def _is_curve(points: np.ndarray) -> bool:
    """Return whether x rises from each point to the next, gaps aside."""
    x = points[:, 0]
    steps = np.diff(x[~np.isnan(x)])  # x values of 1, NaN, 4, 6 give the steps 3, 2
    return all(steps > 0)


def _draw_plane(axes: Axes, files: Sequence[DataFile], style: Style) -> None:
    """Draw data of one or two columns as dots, which may be joined by lines."""
    sets = all_sets(files)
    arrays = _xy_arrays(files)
    if style.log_x:
        axes.set_xscale("log", nonpositive="mask")

    # xgraph always joins the points, so its flags and its pen commands imply lines. Without any of
    # those, the points are joined only if every set makes a curve.
    has_pen = any(file.has_pen for file in files)
    uses_xgraph_features = style.large_points or style.small_points or has_pen
    wants_lines = uses_xgraph_features or all(map(_is_curve, arrays))
    joined = wants_lines and not style.no_lines
    if joined:
        _join_points(axes, sets, arrays)

    x, y = np.concatenate(arrays).T  # .T turns (x, y) rows into all xs and all ys
    if style.large_points:
        area = 45
    elif style.small_points or joined or len(x) > 1000:
        area = 6
    else:
        area = 22
    colors = _point_colors(sets) if len(sets) > 1 else PALETTE[0]  # one colour is far quicker
    axes.scatter(x, y, s=area, c=colors, linewidths=0, zorder=3)

    if style.grid:
        axes.grid(alpha=0.3)
    if style.x_limits:
        axes.set_xlim(style.x_limits)
    width = np.ptp(axes.get_xlim())  # ptp is the largest value minus the smallest
    height = np.ptp(style.y_limits or axes.get_ylim())  # the style's y limits are not set yet
    roughly_square = width / 2 < height < width * 2
    if roughly_square and not (joined or style.log_x or style.log_y):
        axes.set_aspect("equal")  # so that distances look as they are


def _join_points(axes: Axes, sets: list[DataSet], arrays: list[np.ndarray]) -> None:
    """Draw lines through each set's (x, y) points, with a break wherever the pen moves."""
    strokes = []
    colors = []
    for data_set, points, color in zip(sets, arrays, _choose_colors(sets)):
        # With the moves [2, 5], np.split gives points[:2], points[2:5] and points[5:].
        for stroke in _cut_into_strokes(lines=np.split(points, data_set.moves)):
            strokes.append(stroke)
            colors.append(color)
    axes.add_collection(LineCollection(strokes, colors=colors, linewidths=1.2))


def _draw_parallel(axes: Axes, files: Sequence[DataFile], labels: list[str], style: Style) -> None:
    """Draw parallel coordinates: an upright axis for each column, and a line for each point."""
    sets = all_sets(files)
    points = _all_points(files)
    columns = np.arange(len(labels)) + 1  # numbered from 1
    lines = parallel_lines(columns, points)
    strokes = _cut_into_strokes(lines)
    strokes_per_line = len(strokes) // len(points)
    alpha = np.clip(60 / len(points), 0.05, 0.8)  # the more lines, the fainter
    collection = LineCollection(strokes, linewidths=1.2, alpha=alpha)
    axes.add_collection(collection)

    if len(sets) == 1 and len(points) > 1:  # colour each line by its position in the file
        # A large file is sampled. With a stride of 3, the points are its 1st, 4th, 7th and so on.
        positions = np.arange(len(points)) * files[0].stride + 1
        # Each stroke needs a value. With two strokes per line, positions 1, 2 become 1, 1, 2, 2.
        collection.set_array(positions.repeat(strokes_per_line))
        colorbar = axes.figure.colorbar(
            collection, ax=axes, label="place in the file (an archive's oldest is 1)"
        )
        if colorbar.solids:
            colorbar.solids.set_alpha(1)  # or the bar would be as faint as the lines
    else:
        colors = _point_colors(sets).repeat(strokes_per_line, axis=0)
        collection.set_color(colors.tolist())

    # Draw dots if a flag asks for them. Also draw them if there are gaps, because no line reaches
    # a value that lies between two gaps.
    if style.large_points or style.small_points or np.isnan(points).any():
        x, y = np.concatenate(lines).T
        area = 6 if style.small_points else 20
        axes.scatter(x, y, s=area, c="#333333", alpha=alpha, linewidth=0, zorder=3)
    axes.autoscale_view()
    if len(labels) <= _MOST_AXES_DRAWN:
        names = [
            _shorten(label or str(column), length=16) for column, label in zip(columns, labels)
        ]
        axes.set_xticks(columns, names)
        if style.grid:
            axes.grid(axis="x", color="#333333")
