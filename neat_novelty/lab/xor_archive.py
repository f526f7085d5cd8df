"""Recognising and drawing the archive.dat of noveltyXOR.py."""

import json
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from neat_novelty.base.text import counted
from neat_novelty.lab.cases import XOR, Cases
from neat_novelty.lab.datafile import DataFile
from neat_novelty.lab.xor_figure import draw_xor_behaviors
from neat_novelty.plots import plain

_MOST_CASES = 16  # whose labels fit side by side


def cases_of(file: DataFile) -> Cases | None:
    """Those that the archive records, or else XOR's. None for other data."""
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


def draw_archive(figure: Figure, file: DataFile, cases: Cases, title: str) -> None:
    axes, points = figure.subplots(), file.sets[0].points
    # A bare archive may be from a student's own script, so XOR is not called its target.
    draw_xor_behaviors(
        axes, points, cases.inputs, cases.targets, "the target" if file.cases else "XOR"
    )
    usual = f"archive.dat: {counted(len(points), 'behaviour')}"
    usual += f", and the target of {cases.name}" if file.cases else ""
    axes.set_title(plain(title or usual))
