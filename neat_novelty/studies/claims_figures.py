"""Pictures of the four claims about HyperNEAT."""

from pathlib import Path
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neat_novelty.base.files import Data
from neat_novelty.comparison.sample import Sample
from neat_novelty.networks.substrate import SubstrateNetwork
from neat_novelty.networks.substrate_drawing import draw_weights
from neat_novelty.plots import PALETTE, new_figure, save_figure
from neat_novelty.result import Result
from neat_novelty.studies.claims import MEASURES, Study
from neat_novelty.tasks.robots.gait import draw_gait
from neat_novelty.tasks.robots.quadruped import JOINTS, Quadruped


def draw_claims(study: Study, folder: Path) -> list[Path]:
    figures = {"": _findings, "-gaits": _gaits, "-children": _children, "-weights": _weights}
    return [save_figure(draw(study), folder / f"claims{end}.png") for end, draw in figures.items()]


def _findings(study: Study) -> Figure:
    figure = new_figure(13, 0.4 + 3 * len(study.contests), dpi=90)
    figure.suptitle("A dot is a run, and a bar is the median")
    rows = figure.subplots(len(study.contests), len(MEASURES), squeeze=False)
    for row, contest in zip(rows, study.contests):
        for axes, finding in zip(row, contest.findings):
            for place, (values, sample) in enumerate(zip(finding.values, contest.samples)):
                spread = np.linspace(-0.2, 0.2, len(values) + 2)[1:-1]
                axes.scatter(place + spread, values, color=_color(study, sample), s=22)
                if len(values):
                    axes.hlines(np.median(values), place - 0.3, place + 0.3, color="black")
            axes.set_xticks([0, 1], [sample.name for sample in contest.samples], size=8)
            top = 1.08 * np.concatenate(finding.values).max(initial=0) or 1
            axes.set(xlim=(-0.6, 1.6), ylim=(0, top), ylabel=finding.measure.name)
            axes.set_title(f"{finding.measure.claim}: {finding.verdict}", fontsize=10)
    return figure


def _color(study: Study, sample: Sample) -> str:
    return PALETTE[study.samples.index(sample) % len(PALETTE)]


def _middle(sample: Sample) -> Result:
    """The run in the middle by distance, so that the picture is a typical one."""
    return sorted(sample.runs, key=lambda run: run.objective)[len(sample.runs) // 2]


def _title(sample: Sample, run: Result) -> str:
    return f"{sample.name}, the middle run (seed {run.seed}): {run.objective:.2f} m"


def _gaits(study: Study) -> Figure:
    figure = new_figure(5 * len(study.samples), 5.6, dpi=75)
    columns = figure.subplots(len(JOINTS) + 1, len(study.samples), sharex=True, sharey="row").T
    for panels, sample in zip(columns, study.samples):
        run, robot = _middle(sample), cast(Quadruped, sample.task)
        draw_gait(panels, robot.record(run.network), robot.build.legs, JOINTS)
        likeness, repetition = run.figures["leg_likeness"], run.figures["repetition"]
        figures = f"leg likeness {likeness:.2f}, repetition {repetition:.2f}"
        panels[0].set_title(f"{_title(sample, run)}\n{figures}", fontsize=11)
    return figure


def _children(study: Study) -> Figure:
    figure = new_figure(10, 3.2 * len(study.contests), dpi=90)
    rows = figure.subplots(len(study.contests), 2, sharey="row", squeeze=False)
    for (mutation, crossover), contest in zip(rows, study.contests):
        for sample, evidence in zip(contest.samples, contest.evidence):
            style = {"color": _color(study, sample), "label": sample.name}
            _histogram(mutation, np.concatenate([b.mutant_ratios for _, b in evidence]), style)
            _histogram(crossover, np.concatenate([b.cross_ratios for _, b in evidence]), style)
        mutation.set(title="Mutation", xlabel="child's distance / parent's", ylabel="% of children")
        crossover.set(title="Crossover", xlabel="child's distance / mean of the parents'")
        for axes in mutation, crossover:
            axes.axvline(1, color="black", linewidth=0.8, linestyle=":")
            axes.set_xticks([0, 0.5, 1, 1.5, 2], ["0", "0.5", "1", "1.5", "2 or more"])
        mutation.legend(frameon=False)
    return figure


def _histogram(axes: Axes, ratios: np.ndarray, style: Data) -> None:
    # Each bin holds its upper edge, so a child that only equals its parent is left of the line.
    edges = np.arange(21) / 10
    bins = np.searchsorted(edges[1:-1], ratios)
    shares = 100 * np.bincount(bins, minlength=len(edges) - 1) / max(1, len(ratios))
    axes.stairs(shares, edges, linewidth=2, **style)


def _weights(study: Study) -> Figure:
    figure = new_figure(8, 3.5 * len(study.samples), dpi=80)
    rows = figure.subfigures(len(study.samples), squeeze=False)[:, 0]
    for row, sample in zip(rows, study.samples):
        run, panels = _middle(sample), row.subplots(1, 2)
        row.suptitle(_title(sample, run))
        for pair, axes in enumerate(panels):
            image = draw_weights(axes, cast(SubstrateNetwork, run.champion).weight_maps(), pair)
        row.colorbar(image, ax=panels, label="weight", shrink=0.8)
    return figure
