"""Pictures of data files: points in the plane, parallel coordinates, or the lab's archive."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from neat_novelty.base.text import counted
from neat_novelty.lab.datafile import DataFile, DataSet
from neat_novelty.lab.xor import XOR, Cases
from neat_novelty.lab.xor_figure import draw_xor_behaviors
from neat_novelty.plots import PALETTE, plain
from neat_novelty.plots.window import show_or_save

_MOST_IN_LEGEND = 14
_MOST_AXES_DRAWN = 30
_MOST_CASES = 16  # whose labels fit side by side
_LONGEST_STROKE = 200  # points. Agg's memory grows with one stroke's ink, until it overflows


@dataclass(frozen=True)
class Style:
    """xgraph's flags."""

    x_limits: tuple[float, float] | None
    y_limits: tuple[float, float] | None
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
    """The lab's archive has a picture of its own, unless flags ask for other axes."""
    first, name = files[0], Path(files[0].path).stem
    own_axes = style.y_limits or style.log_y or style.x_label or style.y_label
    if len(files) == 1 and not own_axes and (cases := _cases_of(first)):
        show_or_save(lambda f: _draw_archive(f, first, cases, style.title), (6, 5), out, name)
    else:
        size = (8, 5) if first.columns > 2 else (6.5, 6)
        show_or_save(lambda f: _draw_data(f.add_subplot(), files, style), size, out, name)


def _cases_of(file: DataFile) -> Cases | None:
    """The cases that noveltyXOR.py's archive.dat records, or else XOR's. None for other data."""
    path = Path(file.path)
    in_a_run_folder = path.with_name("run.json").exists()  # where it may be of any task
    if path.name != "archive.dat" or in_a_run_folder or any(file.labels) or len(file.sets) > 1:
        return None
    try:
        cases = Cases.checked(**json.loads(file.cases)) if file.cases else XOR
    except (ValueError, TypeError, RecursionError):  # somebody's own comment
        return None
    points = np.array(file.sets[0].points)
    fits = 2 < file.columns == len(cases.targets) <= _MOST_CASES
    return cases if fits and points.min() >= 0 and points.max() <= 1 else None


def _draw_archive(figure: Figure, file: DataFile, cases: Cases, title: str) -> None:
    axes, points = figure.subplots(), file.sets[0].points
    # A bare archive may be from a student's own script, so XOR is not called its target.
    draw_xor_behaviors(
        axes, points, cases.inputs, cases.targets, "the target" if file.cases else "XOR"
    )
    usual = f"archive.dat: {counted(len(points), 'behaviour')}"
    usual += f", and the target of {cases.name}" if file.cases else ""
    axes.set_title(plain(title or usual))


def _draw_data(axes: Axes, files: Sequence[DataFile], style: Style) -> None:
    """Draw files that all have the same number of columns, each set in its own colour."""
    sets = [data for file in files for data in file.sets]
    labels = [next(filter(None, names), "") for names in zip(*(file.labels for file in files))]
    if style.log_y:
        axes.set_yscale("log", nonpositive="mask")
    if len(labels) > 2:
        _draw_parallel(axes, sets, labels, style, files[0].stride)
        x_label, y_label = "", "value"
    else:
        arrays = [_in_plane(data, file.stride) for file in files for data in file.sets]
        _draw_plane(axes, sets, arrays, style, any(file.has_pen for file in files))
        x_label, y_label = labels if len(labels) == 2 else ("point", labels[0])
    names = ", ".join(Path(file.path).name for file in files)
    whole = np.all if len(labels) == 2 else np.any  # half a point in the plane cannot be drawn
    drawn = int(whole(~np.isnan(_points(files)), axis=1).sum())
    count = counted(drawn, "point")
    if any(file.stride > 1 for file in files):
        count = f"{drawn:,} of {counted(sum(file.rows for file in files), 'point')}"
    title = style.title or next(filter(None, (file.title for file in files)), "")
    axes.set_title(_short(title or f"{names}: {count}"))
    axes.set(xlabel=_short(style.x_label or x_label), ylabel=_short(style.y_label or y_label))
    if style.y_limits:
        axes.set_ylim(style.y_limits)
    if style.legend and len(sets) <= _MOST_IN_LEGEND and (len(sets) > 1 or sets[0].name):
        keys = [Line2D([], [], color=_color(i), marker="o", ls="") for i in range(len(sets))]
        axes.legend(keys, _set_names(files), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _short(text: str, length: int = 70) -> str:
    text = text.encode(errors="replace").decode()  # a file's name may hold bytes that are no text
    return plain(text if len(text) <= length else text[: length - 3] + "...")


def _color(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def _colors(sets: list[DataSet]) -> np.ndarray:
    """A colour for each point."""
    which = np.repeat(np.arange(len(sets)), [len(data.points) for data in sets])
    return to_rgba_array(PALETTE)[which % len(PALETTE)]


def _set_names(files: Sequence[DataFile]) -> list[str]:
    names = []
    for file in files:
        for number, data in enumerate(file.sets, 1):
            parts = [file.path] * (len(files) > 1) + [f"set {number}"] * (len(file.sets) > 1)
            names.append(_short(data.name or ", ".join(parts), 30))
    return names


def _points(files: Sequence[DataFile]) -> np.ndarray:
    return np.array([point for file in files for data in file.sets for point in data.points])


def _in_plane(data: DataSet, stride: int) -> np.ndarray:
    """A set's points as x and y. A single column is drawn against its position."""
    points = np.array(data.points)
    return points if points.shape[1] == 2 else np.c_[np.arange(len(points)) * stride + 1, points]


def outside_limits(files: Sequence[DataFile], style: Style) -> int:
    """How many points the limits hide, wholly or in part. A logarithmic axis ends above 0."""
    x, y = (
        limits or (np.nextafter(0, 1) if logarithmic else -np.inf, np.inf)
        for limits, logarithmic in ((style.x_limits, style.log_x), (style.y_limits, style.log_y))
    )
    if files[0].columns > 2:
        points, (low, high) = _points(files), np.array(y)
    else:
        points = np.concatenate([_in_plane(s, file.stride) for file in files for s in file.sets])
        low, high = np.transpose([x, y])
    return int(((points < low) | (points > high)).any(axis=1).sum())


def _pieces(stroke: np.ndarray) -> list[np.ndarray]:
    starts = range(0, max(len(stroke) - 1, 1), _LONGEST_STROKE)
    return [stroke[start : start + _LONGEST_STROKE + 1] for start in starts]


def _draw_plane(
    axes: Axes, sets: list[DataSet], arrays: list[np.ndarray], style: Style, has_pen: bool
) -> None:
    points = np.concatenate(arrays)
    if style.log_x:
        axes.set_xscale("log", nonpositive="mask")
    # xgraph always joins the points. With no flag, we join only those that make a curve.
    xs = (array[:, 0] for array in arrays)
    curves = has_pen or all((np.diff(x[~np.isnan(x)]) > 0).all() for x in xs)
    lines = not style.no_lines and (style.large_points or style.small_points or curves)
    if lines:
        strokes, colors = [], []
        for index, (data, array) in enumerate(zip(sets, arrays)):
            parts = np.split(array, sorted(data.moves - {0}))
            pieces = [piece for part in parts for piece in _pieces(part)]
            strokes += pieces
            colors += [_color(index)] * len(pieces)
        axes.add_collection(LineCollection(strokes, colors=colors, linewidths=1.2))
    small = style.small_points or lines or len(points) > 1000
    area = 45 if style.large_points else 6 if small else 22
    colors_of_points = _colors(sets) if len(sets) > 1 else [_color(0)]  # one is far quicker
    axes.scatter(points[:, 0], points[:, 1], s=area, c=colors_of_points, linewidths=0, zorder=3)
    if style.grid:
        axes.grid(alpha=0.3)
    if style.x_limits:
        axes.set_xlim(style.x_limits)
    width, height = np.ptp(axes.get_xlim()), np.ptp(style.y_limits or axes.get_ylim())
    if not (lines or style.log_x or style.log_y) and width / 2 < height < width * 2:
        axes.set_aspect("equal")  # so that distances look as they are


def _draw_parallel(
    axes: Axes, sets: list[DataSet], labels: list[str], style: Style, stride: int
) -> None:
    """An upright axis for each column, and a line across them for each point."""
    points = np.concatenate([data.points for data in sets])
    columns = np.arange(len(labels)) + 1
    strokes = np.stack(np.broadcast_arrays(columns, points), axis=-1)
    alpha = float(np.clip(60 / len(points), 0.05, 0.8))
    pieces = [piece for stroke in strokes for piece in _pieces(stroke)]
    each = len(pieces) // len(points)
    lines = LineCollection(pieces, linewidths=1.2, alpha=alpha)
    axes.add_collection(lines)
    if len(sets) == 1 and len(points) > 1:
        lines.set_array(np.repeat(np.arange(len(points)) * stride + 1, each))
        bar = axes.figure.colorbar(
            lines, ax=axes, label="place in the file (an archive's oldest is 1)"
        )
        if bar.solids:
            bar.solids.set_alpha(1)
    else:
        lines.set_color(np.repeat(_colors(sets), each, axis=0).tolist())
    if style.large_points or style.small_points or np.isnan(points).any():
        x, y = strokes.reshape(-1, 2).T  # no line reaches a value that lies between gaps
        area = 6 if style.small_points else 20
        axes.scatter(x, y, s=area, c="#333333", alpha=alpha, lw=0, zorder=3)
    axes.autoscale_view()
    if len(labels) <= _MOST_AXES_DRAWN:
        axes.set_xticks(columns, [_short(name or str(n), 16) for n, name in zip(columns, labels)])
        if style.grid:
            axes.grid(axis="x", color="#333333")
