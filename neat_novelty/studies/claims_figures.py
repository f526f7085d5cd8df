"""Pictures of the four claims about HyperNEAT."""

from pathlib import Path
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neat_novelty.base.files import Data
from neat_novelty.comparison.figures import dot_offsets
from neat_novelty.comparison.measures import Sample
from neat_novelty.networks.substrate import SubstrateNetwork
from neat_novelty.networks.substrate_drawing import draw_weights
from neat_novelty.plots import PALETTE, new_figure, save_figure
from neat_novelty.result import Result
from neat_novelty.studies.claims import MEASURES, Finding, Study
from neat_novelty.tasks.robots.gait import draw_gait
from neat_novelty.tasks.robots.quadruped import JOINTS, Quadruped


def draw_claims(study: Study, folder: Path) -> list[Path]:
    """Save the study's four pictures in the folder, and return their paths."""
    return [
        save_figure(_findings_figure(study), folder / "claims.png"),
        save_figure(_gaits_figure(study), folder / "claims-gaits.png"),
        save_figure(_children_figure(study), folder / "claims-children.png"),
        save_figure(_weights_figure(study), folder / "claims-weights.png"),
    ]


def _findings_figure(study: Study) -> Figure:
    """Draw a row of panels for each contest, with a panel for each measure."""
    figure = new_figure(width=13, height=0.4 + 3 * len(study.contests), dpi=90)
    figure.suptitle("A dot is a run, and a bar is the median")
    # squeeze=False gives a table of panels, even if it has only one row or column.
    rows = figure.subplots(len(study.contests), len(MEASURES), squeeze=False)
    for row, contest in zip(rows, study.contests):
        for axes, finding in zip(row, contest.findings):
            _draw_finding(axes, study, list(contest.evidence), finding)
    return figure


def _draw_finding(axes: Axes, study: Study, samples: list[Sample], finding: Finding) -> None:
    """Draw a column of dots for each of two arms, with a bar at its median."""
    for column, (sample, values) in enumerate(zip(samples, finding.values)):
        x = column + dot_offsets(len(values), limit=0.2)
        axes.scatter(x, values, color=_arm_color(study, sample), s=22)
        if len(values):
            axes.hlines(np.median(values), column - 0.3, column + 0.3, color="black")
    axes.set_xticks([0, 1], [sample.name for sample in samples], size=8)
    highest = np.concatenate(finding.values).max(initial=0)
    top = 1.08 * highest if highest else 1  # leave a margin above the highest dot
    axes.set(xlim=(-0.6, 1.6), ylim=(0, top), ylabel=finding.measure.name)
    axes.set_title(f"{finding.measure.claim}: {finding.verdict}", fontsize=10)


def _arm_color(study: Study, sample: Sample) -> str:
    return PALETTE[study.samples.index(sample) % len(PALETTE)]


def _middle_run(sample: Sample) -> Result:
    """Return the run in the middle by distance, so that its picture is a typical one."""
    runs = sorted(sample.runs, key=lambda run: run.objective)
    return runs[len(runs) // 2]


def _format_title(sample: Sample, run: Result) -> str:
    return f"{sample.name}, the middle run (seed {run.seed}): {run.objective:.2f} m"


def _gaits_figure(study: Study) -> Figure:
    """Draw the gait of each arm's middle champion, in a column of panels."""
    figure = new_figure(width=5 * len(study.samples), height=5.6, dpi=75)
    rows = len(JOINTS) + 1  # a row for each kind of joint, and a row for the footfalls
    grid = figure.subplots(rows, len(study.samples), sharex=True, sharey="row")
    for panels, sample in zip(grid.T, study.samples):  # .T makes each item a column of panels
        run = _middle_run(sample)
        robot = cast(Quadruped, sample.task)
        trial = robot.record(run.network)  # walk the champion again, and record every step
        draw_gait(panels, trial, legs=robot.build.legs, joints=JOINTS)
        likeness = run.figures["leg_likeness"]
        repetition = run.figures["repetition"]
        regularity = f"leg likeness {likeness:.2f}, repetition {repetition:.2f}"
        panels[0].set_title(f"{_format_title(sample, run)}\n{regularity}", fontsize=11)
    return figure


def _children_figure(study: Study) -> Figure:
    """Draw how far children walk compared with their parents, for mutation and for crossover."""
    figure = new_figure(width=10, height=3.2 * len(study.contests), dpi=90)
    # squeeze=False gives a table of panels, even if it has only one row or column.
    rows = figure.subplots(len(study.contests), 2, sharey="row", squeeze=False)
    for (left, right), contest in zip(rows, study.contests):
        for sample, evidence in contest.evidence.items():
            style = {"color": _arm_color(study, sample), "label": sample.name}
            mutant_ratios = [offspring.mutant_ratios for _, offspring in evidence]
            crossover_ratios = [offspring.crossover_ratios for _, offspring in evidence]
            _draw_histogram(left, np.concatenate(mutant_ratios), style)
            _draw_histogram(right, np.concatenate(crossover_ratios), style)
        left.set(title="Mutation", xlabel="child's distance / parent's", ylabel="% of children")
        right.set(title="Crossover", xlabel="child's distance / mean of the parents'")
        for axes in left, right:
            axes.axvline(1, color="black", linewidth=0.8, linestyle=":")
            axes.set_xticks([0, 0.5, 1, 1.5, 2], ["0", "0.5", "1", "1.5", "2 or more"])
        left.legend(frameon=False)
    return figure


def _draw_histogram(axes: Axes, ratios: np.ndarray, style: Data) -> None:
    """Draw the percentage of the ratios in each bin. The last bin also takes all higher ones."""
    edges = np.arange(21) / 10  # 0, 0.1, ... 2
    inner_edges = edges[1:-1]
    # Each bin includes its upper edge. So a ratio of exactly 1, a child that only equals its
    # parent, goes in the bin from 0.9 to 1, and does not look like an improvement.
    bin_indexes = np.searchsorted(inner_edges, ratios)
    counts = np.bincount(bin_indexes, minlength=len(edges) - 1)
    percentages = 100 * counts / max(1, len(ratios))
    axes.stairs(percentages, edges, linewidth=2, **style)


def _weights_figure(study: Study) -> Figure:
    """Draw the weights of each arm's middle champion, with a panel for each pair of layers."""
    figure = new_figure(width=8, height=3.5 * len(study.samples), dpi=80)
    # squeeze=False gives a table of panels, even if it has only one row or column.
    rows = figure.subfigures(len(study.samples), squeeze=False).flatten()
    for row, sample in zip(rows, study.samples):
        run = _middle_run(sample)
        weight_maps = cast(SubstrateNetwork, run.champion).weight_maps()
        panels = row.subplots(1, 2)
        row.suptitle(_format_title(sample, run))
        for layer_pair, axes in enumerate(panels):
            image = draw_weights(axes, weight_maps, layer_pair)
        row.colorbar(image, ax=panels, label="weight", shrink=0.8)  # both panels have one scale
    return figure
