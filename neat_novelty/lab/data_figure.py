"""Pictures of data files: points in the plane, or parallel coordinates for longer points."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D

from neat_novelty.base.text import counted
from neat_novelty.lab.datafile import DataFile, DataSet
from neat_novelty.plots import PALETTE, plain

_MOST_IN_LEGEND = 14
_MOST_AXES_DRAWN = 30


@dataclass(frozen=True)
class Style:
    """xgraph's flags."""

    x_limits: tuple[float, float] | None = None
    y_limits: tuple[float, float] | None = None
    large_points: bool = False
    no_lines: bool = False
    title: str = ""
    x_label: str = ""
    y_label: str = ""


def draw_data(axes: Axes, files: Sequence[DataFile], style: Style) -> None:
    """Draw files that all have the same number of columns, each set in its own colour."""
    sets = [data for file in files for data in file.sets]
    labels = [next(filter(None, names), "") for names in zip(*(file.labels for file in files))]
    if len(labels) > 2:
        _draw_parallel(axes, sets, labels, style)
        x_label, y_label = "", "value"
    else:
        _draw_plane(axes, sets, style, any(file.has_pen for file in files))
        x_label, y_label = labels if len(labels) == 2 else ("point", labels[0])
    names = ", ".join(Path(file.path).name for file in files)
    count = sum(len(data.points) for data in sets)
    title = style.title or next(filter(None, (file.title for file in files)), "")
    axes.set_title(_short(title or f"{names}: {counted(count, 'point')}"))
    axes.set(xlabel=_short(style.x_label or x_label), ylabel=_short(style.y_label or y_label))
    if style.y_limits:
        axes.set_ylim(style.y_limits)
    if 1 < len(sets) <= _MOST_IN_LEGEND or (len(sets) == 1 and sets[0].name):
        keys = [Line2D([], [], color=_color(i), marker="o", ls="") for i in range(len(sets))]
        axes.legend(keys, _set_names(files), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _short(text: str, length: int = 70) -> str:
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


def _in_plane(data: DataSet) -> np.ndarray:
    """A set's points as x and y. A single column is drawn against its position."""
    points = np.array(data.points)
    return points if points.shape[1] == 2 else np.c_[np.arange(len(points)) + 1, points]


def outside_limits(files: Sequence[DataFile], style: Style) -> int:
    """How many points in the plane the limits hide."""
    points = np.concatenate([_in_plane(data) for file in files for data in file.sets])
    low, high = np.transpose(
        [ends or (-np.inf, np.inf) for ends in (style.x_limits, style.y_limits)]
    )
    return int(((points < low) | (points > high)).any(axis=1).sum())


def _draw_plane(axes: Axes, sets: list[DataSet], style: Style, has_pen: bool) -> None:
    arrays = [_in_plane(data) for data in sets]
    points = np.concatenate(arrays)
    # xgraph always joins the points. With no flag, we join only those that make a curve.
    curves = has_pen or all((np.diff(array[:, 0]) > 0).all() for array in arrays)
    lines = not style.no_lines and (style.large_points or curves)
    if lines:
        strokes, colors = [], []
        for index, (data, array) in enumerate(zip(sets, arrays)):
            parts = np.split(array, sorted(data.moves - {0}))
            strokes += parts
            colors += [_color(index)] * len(parts)
        axes.add_collection(LineCollection(strokes, colors=colors, linewidths=1.2))
    area = 45 if style.large_points else 6 if lines or len(points) > 1000 else 22
    axes.scatter(points[:, 0], points[:, 1], s=area, c=_colors(sets), linewidths=0, zorder=3)
    axes.grid(alpha=0.3)
    if style.x_limits:
        axes.set_xlim(style.x_limits)
    width, height = np.ptp(axes.get_xlim()), np.ptp(style.y_limits or axes.get_ylim())
    if not lines and width / 2 < height < width * 2:  # so that distances look as they are
        axes.set_aspect("equal")


def _draw_parallel(axes: Axes, sets: list[DataSet], labels: list[str], style: Style) -> None:
    """An upright axis for each column, and a line across them for each point."""
    points = np.concatenate([data.points for data in sets])
    columns = np.arange(len(labels)) + 1
    strokes = np.stack(np.broadcast_arrays(columns, points), axis=-1)
    alpha = float(np.clip(60 / len(points), 0.05, 0.8))
    lines = LineCollection(list(strokes), linewidths=1.2, alpha=alpha)
    axes.add_collection(lines)
    if len(sets) == 1 and len(points) > 1:
        lines.set_array(np.arange(len(points)) + 1)
        bar = axes.figure.colorbar(
            lines, ax=axes, label="place in the file (an archive's oldest is 1)"
        )
        if bar.solids:
            bar.solids.set_alpha(1)
    else:
        lines.set_color(_colors(sets).tolist())
    if style.large_points:
        x, y = strokes.reshape(-1, 2).T
        axes.scatter(x, y, s=20, c="#333333", alpha=alpha, lw=0, zorder=3)
    axes.autoscale_view()
    if len(labels) <= _MOST_AXES_DRAWN:
        axes.set_xticks(columns, [_short(name or str(n), 16) for n, name in zip(columns, labels)])
        axes.grid(axis="x", color="#333333")
