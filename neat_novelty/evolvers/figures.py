"""Pictures of what evolvers do: species, growth, and NEAT's crossover by innovation number."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator

from neat_novelty.base.files import Data
from neat_novelty.base.sequences import get_column
from neat_novelty.networks.listing import node_meaning, node_name
from neat_novelty.networks.network import Network
from neat_novelty.networks.topology import UNNAMED, Link, Names
from neat_novelty.plots import PALETTE, escape_tex, new_figure, save_figure

History = Sequence[Data]

_GENE_COLORS = {"matching": "#e4e4e4", "disjoint": "#a9d8f5", "excess": "#f6cd7a"}
_MEANINGS = {
    "matching": "matching: in both parents",
    "disjoint": "disjoint: in one, within the other's range",
    "excess": "excess: in one, past the other's last",
}
_ROLES = ("first parent", "second parent", "child")
_GENES_PER_LINE = 14
_NAMED_GENES_PER_LINE = 11  # names need wider boxes
_MOST_GENES = 3 * _GENES_PER_LINE
_LONGEST_NAME = 20  # characters


def draw_history(history: History, folder: Path, species_hint: str = "") -> list[Path]:
    """Draw the species and the size of the networks over time, and return the pictures' paths.

    `species_hint` says how to get a run with species, and is shown if this run had only one.
    """
    if not history:
        return []
    return [
        _draw_species(history, folder / "species.png", species_hint),
        _draw_size(history, folder / "size.png"),
    ]


def _generation_edges(history: History) -> list[int]:
    """Return the count of evaluations at the start of the run and after each generation."""
    return [0, *get_column(history, "evaluations")]


def _label_evaluations_axis(axes: Axes, history: History) -> None:
    axes.set(xlim=(0, history[-1]["evaluations"]), xlabel="evaluations")
    axes.xaxis.set_major_locator(MaxNLocator(nbins=7, integer=True))
    axes.xaxis.set_major_formatter("{x:,.0f}")  # matplotlib fills in x: 10000 shows as 10,000


def outline_species(history: History) -> dict[int, list]:
    """Return a polygon for each species' band in a stacked chart, with the oldest band lowest.

    Each corner is a point (evaluations, members).
    """
    bottoms = defaultdict(list)
    tops = defaultdict(list)
    edges = _generation_edges(history)
    for entry, start, end in zip(history, edges, edges[1:]):
        height = 0
        sizes = {int(key): size for key, size in entry["species"].items()}
        for species in sorted(sizes):
            bottoms[species].extend([(start, height), (end, height)])
            height += sizes[species]
            tops[species].extend([(start, height), (end, height)])
    # An outline runs along the bottom of its band, and then back along the top.
    return {species: bottoms[species] + tops[species][::-1] for species in bottoms}


def _draw_species(history: History, path: Path, species_hint: str) -> Path:
    """Draw the best objective over time, above a stacked chart of the species' sizes."""
    figure = new_figure(width=7.5, height=4.8)
    bands = outline_species(history)
    height_ratios = (1, 3) if len(bands) > 1 else (3, 1)  # a lone species gets a note, not a chart
    upper, lower = figure.subplots(2, sharex=True, height_ratios=height_ratios)
    _plot_best_objective(upper, history)

    if len(bands) == 1:
        upper.set_title("One species throughout")
        upper.tick_params(labelbottom=True)
        _label_evaluations_axis(upper, history)
        text = f"All networks competed together, so there are no bands to draw.\n{species_hint}"
        lower.text(
            0.5,
            0.5,
            text,
            horizontalalignment="center",
            verticalalignment="center",
            transform=lower.transAxes,
            size=11,
        )
        lower.set_axis_off()
        return save_figure(figure, path)

    alive = len(history[-1]["species"])
    upper.set_title(f"Species: {len(bands)} in all, {alive} at the end")
    # Step through the 20 colours seven at a time, so that neighbouring bands differ in hue.
    colors = [colormaps["tab20"](7 * index % 20) for index in range(len(bands))]
    lower.add_collection(PolyCollection(list(bands.values()), facecolors=colors, antialiased=False))
    pop_size = max(sum(entry["species"].values()) for entry in history)
    lower.set(ylim=(0, pop_size), ylabel="members (oldest species lowest)")
    _label_evaluations_axis(lower, history)
    return save_figure(figure, path)


def _plot_best_objective(axes: Axes, history: History) -> None:
    """Plot the best objective as steps, on a log scale if it spans a factor of over 100."""
    evaluations = get_column(history, "evaluations")
    objectives = get_column(history, "objective")
    # Draw a black line, with a dot on only its last point.
    axes.step(evaluations, objectives, "k-o", where="post", markevery=[-1], clip_on=False)
    if min(objectives) > 0 and max(objectives) > 100 * min(objectives):
        axes.set_yscale("log")
    axes.set_ylabel("best objective")


def _draw_size(history: History, path: Path) -> Path:
    """Draw the mean numbers of connections and of hidden nodes over time, in two panels."""
    figure = new_figure(width=7.5, height=4)
    upper, lower = figure.subplots(2, sharex=True)
    edges = _generation_edges(history)
    labels = {"connections": "connections", "hidden": "hidden nodes"}
    for axes, key, color in zip((upper, lower), labels, PALETTE):
        means = get_column(history, key)
        axes.stairs(means, edges, baseline=None, color=color, linewidth=1.8, zorder=3)
        top = 1.1 * max(1, *means)  # leave a margin above the highest mean
        axes.set(ylabel=labels[key], ylim=(-0.02 * top, top))
        axes.grid(axis="y", color="#e4e4e4")
    upper.set_title("Network size: the population's mean, of parts that reach an output")
    _label_evaluations_axis(lower, history)
    return save_figure(figure, path)


def draw_growth(history: History, path: Path) -> Path:
    """Draw the largest and the mean size of the programs in each generation."""
    figure = new_figure(width=6, height=3.6)
    axes = figure.subplots()
    generations = range(1, len(history) + 1)
    curves = [("most_nodes", "largest", "#999999"), ("mean_nodes", "mean", "C0")]
    for key, label, color in curves:
        sizes = get_column(history, key)
        axes.plot(generations, sizes, color=color, label=label, marker=".", markersize=3)
    axes.set(xlabel="generation", ylabel="nodes", title="Size of the programs", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend()
    return save_figure(figure, path)


def classify_genes(first: Network, second: Network) -> dict[int, str]:
    """Map two parents' innovation numbers, lowest first, to "matching", "disjoint" or "excess"."""
    in_first = {link.innovation for link in first.topology.links}
    in_second = {link.innovation for link in second.topology.links}
    # A gene is excess if it lies beyond the other parent's last gene.
    end_of_overlap = min(max(in_first, default=-1), max(in_second, default=-1))
    kinds = {}
    for innovation in sorted(in_first | in_second):
        if innovation in in_first and innovation in in_second:
            kinds[innovation] = "matching"
        elif innovation > end_of_overlap:
            kinds[innovation] = "excess"
        else:
            kinds[innovation] = "disjoint"
    return kinds


def _choose_genes_to_show(kinds: dict[int, str]) -> list[int]:
    """Return as many innovation numbers as there is room for, taking from each kind in turn."""
    # The first gene of each kind has rank 0, the second gene of each kind has rank 1, and so on.
    count_by_kind: Counter[str] = Counter()
    rank_in_kind = {}
    for innovation, kind in kinds.items():
        rank_in_kind[innovation] = count_by_kind[kind]
        count_by_kind[kind] += 1
    by_rank = sorted(kinds, key=lambda innovation: rank_in_kind[innovation])
    return sorted(by_rank[:_MOST_GENES])


def draw_crossover(
    first: Network, second: Network, child: Network, path: Path, names: Names = UNNAMED
) -> Path:
    """Draw two parents (the fitter first) and their child, as networks and then gene by gene."""
    family = [Network(genome.topology, genome.values, names) for genome in (first, second, child)]
    kinds = classify_genes(first, second)
    shown = _choose_genes_to_show(kinds)
    per_line = _NAMED_GENES_PER_LINE if any(names) else _GENES_PER_LINE
    lines = [shown[start : start + per_line] for start in range(0, len(shown), per_line)]
    if not lines:
        lines = [[]]  # parents with no genes still get an empty table

    heights = (3.8, 0.7 + 2.0 * len(lines))  # inches, for the networks and for the genes
    figure = new_figure(width=13, height=sum(heights), dpi=100)
    # squeeze=False gives a table of panels, even if it has only one row or column.
    top, bottom = figure.subfigures(2, squeeze=False, height_ratios=heights).flat
    for axes, network, role in zip(top.subplots(1, 3), family, _ROLES):
        network.draw(axes)
        axes.set_title(f"{role}\n{axes.get_title()}", fontsize=10)

    column_count = max(len(lines[0]), 8)  # so that a few genes are not stretched across the page
    # squeeze=False gives a table of panels, even if it has only one row or column.
    for axes, line in zip(bottom.subplots(len(lines), squeeze=False).flat, lines):
        _draw_genes(axes, family, line, kinds)
        axes.set_xlim(-0.5, column_count - 0.5)
    _explain_genes(bottom, len(shown), len(kinds))
    return save_figure(figure, path)


def _explain_genes(figure: SubFigure, shown: int, total: int) -> None:
    """Add a title and a legend to the table of genes."""
    note = f" ({shown} of {total:,} shown)" if shown < total else ""
    figure.suptitle(
        f"Connection genes by innovation number{note}. The first parent counts as the fitter, "
        "so it gives the unmatched genes.",
        fontsize=10,
    )
    patches = [
        Patch(facecolor=color, edgecolor="#555555", label=_MEANINGS[kind])
        for kind, color in _GENE_COLORS.items()
    ]
    patches.append(Patch(facecolor="white", edgecolor="#999999", hatch="///", label="disabled"))
    figure.legend(handles=patches, loc="outside lower center", ncols=4, frameon=False, fontsize=9)


def _draw_genes(
    axes: Axes, family: Sequence[Network], innovations: list[int], kinds: dict[int, str]
) -> None:
    """Draw a table of genes, with a row for each network and a column for each innovation."""
    for row, network in enumerate(family):
        for link, weight in zip(network.topology.links, network.weights):
            if link.innovation not in innovations:
                continue
            column = innovations.index(link.innovation)
            box = Rectangle(
                (column - 0.47, row - 0.44),  # centred in its cell
                width=0.94,
                height=0.88,
                facecolor=_GENE_COLORS[kinds[link.innovation]],
                edgecolor="#b0b0b0",
                hatch=None if link.enabled else "///",
                linewidth=0.8,
            )
            axes.add_patch(box)
            text, font_size = _format_gene(network, link, weight)
            axes.text(
                column,
                row,
                escape_tex(text),
                horizontalalignment="center",
                verticalalignment="center",
                size=font_size,
            )
    axes.set_ylim(2.5, -0.5)  # the first row is at the top
    axes.set_xticks(range(len(innovations)), map(str, innovations), weight="bold")
    axes.set_yticks(range(len(_ROLES)), _ROLES)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)


def _format_gene(network: Network, link: Link, weight: float) -> tuple[str, float]:
    """Return the text for a gene's box, and a font size at which the text fits."""
    source = _name_node(network, link.source)
    target = _name_node(network, link.target)
    # A box has room for a line whose length times its font size is at most `room`.
    if any(network.names):
        lines = [source, f"→ {target}"]
        room = 125
    else:
        lines = [f"{source}→{target}"]
        room = 90
    longest = max(len(line) for line in lines)
    font_size = min(8.5, room / longest)  # shrink a long label to fit
    return "\n".join([*lines, f"{weight:+.3g}"]), font_size


def _name_node(network: Network, key: int) -> str:
    """Return the task's name for a node, or else a standard name such as "in2"."""
    meaning = node_meaning(key, network.names)
    return meaning[:_LONGEST_NAME] or node_name(key, network.topology.outputs)
