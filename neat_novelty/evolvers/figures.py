"""Pictures of what evolvers do: species, growth, and NEAT's crossover by innovation number."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from neat_novelty.base.files import Data
from neat_novelty.networks.listing import meaning, node_name
from neat_novelty.networks.network import Network
from neat_novelty.networks.topology import UNNAMED, Names
from neat_novelty.plots import PALETTE, new_figure, plain, save_figure

History = Sequence[Data]
Outlines = dict[int, list[tuple[int, int]]]

_GENE_COLORS = {"matching": "#e4e4e4", "disjoint": "#a9d8f5", "excess": "#f6cd7a"}
_MEANINGS = {
    "matching": "matching: in both parents",
    "disjoint": "disjoint: in one, within the other's range",
    "excess": "excess: in one, past the other's last",
}
_ROLES = ("first parent", "second parent", "child")
_GENES_A_LINE, _NAMED_GENES_A_LINE = 14, 11
_MOST_GENES = 3 * _GENES_A_LINE


def draw_history(history: History, folder: Path, species_hint: str = "") -> list[Path]:
    """Species over time, and network size over time.

    `species_hint` says how to get a run with species, and is shown if this one had only one.
    """
    if not history:
        return []
    return [
        _draw_species(history, folder / "species.png", species_hint),
        _draw_size(history, folder / "size.png"),
    ]


def _edges(history: History) -> list[int]:
    """Generation i spans the evaluations from edge i to edge i + 1."""
    return [0, *(entry["evaluations"] for entry in history)]


def _evaluations_axis(axes: Axes, history: History) -> None:
    axes.set(xlim=(0, history[-1]["evaluations"]), xlabel="evaluations")
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def species_bands(history: History) -> Outlines:
    """The outline of each species' band, as (evaluations, members), with the oldest lowest."""
    below: Outlines = defaultdict(list)
    above: Outlines = defaultdict(list)
    edges = _edges(history)
    for entry, *span in zip(history, edges, edges[1:]):
        height = 0
        for species, members in sorted((int(key), n) for key, n in entry["species"].items()):
            below[species] += [(x, height) for x in span]
            height += members
            above[species] += [(x, height) for x in span]
    return {species: below[species] + above[species][::-1] for species in below}


def _draw_species(history: History, path: Path, species_hint: str) -> Path:
    figure, bands = new_figure(7.5, 4.8), species_bands(history)
    best, axes = figure.subplots(2, sharex=True, height_ratios=(1, 3) if len(bands) > 1 else (3, 1))
    objectives = [entry["objective"] for entry in history]
    best.step(_edges(history)[1:], objectives, "k-o", where="post", markevery=[-1], clip_on=False)
    if min(objectives) > 0 and max(objectives) > 100 * min(objectives):
        best.set_yscale("log")
    if len(bands) == 1:
        best.set(ylabel="best objective", title="One species throughout")
        best.tick_params(labelbottom=True)
        _evaluations_axis(best, history)
        text = f"All networks competed together, so there are no bands to draw.\n{species_hint}"
        axes.text(0.5, 0.5, text, ha="center", va="center", transform=axes.transAxes, size=11)
        axes.set_axis_off()
        return save_figure(figure, path)
    alive = len(history[-1]["species"])
    best.set(ylabel="best objective", title=f"Species: {len(bands)} in all, {alive} at the end")
    # Seven apart, so that neighbours differ in hue.
    colors = [colormaps["tab20"](7 * number % 20) for number in range(len(bands))]
    axes.add_collection(PolyCollection(list(bands.values()), facecolors=colors, antialiased=False))
    population = max(sum(entry["species"].values()) for entry in history)
    axes.set(ylim=(0, population), ylabel="members (oldest species lowest)")
    _evaluations_axis(axes, history)
    return save_figure(figure, path)


def _draw_size(history: History, path: Path) -> Path:
    figure = new_figure(7.5, 4)
    panels = figure.subplots(2, sharex=True)
    labels = {"connections": "connections", "hidden": "hidden nodes"}
    for axes, (key, label), color in zip(panels, labels.items(), PALETTE):
        means = [entry[key] for entry in history]
        axes.stairs(means, _edges(history), baseline=None, color=color, linewidth=1.8, zorder=3)
        top = 1.1 * max(1, *means)
        axes.set(ylabel=label, ylim=(-0.02 * top, top))
        axes.grid(axis="y", color="#e4e4e4")
    panels[0].set_title("Network size: the population's mean, of parts that reach an output")
    _evaluations_axis(panels[1], history)
    return save_figure(figure, path)


def draw_growth(history: History, path: Path) -> Path:
    """How programs grew over a run."""
    figure = new_figure(6, 3.6)
    axes = figure.subplots()
    generations = range(1, len(history) + 1)
    for key, label, color in ("most_nodes", "largest", "#999999"), ("mean_nodes", "mean", "C0"):
        sizes = [entry[key] for entry in history]
        axes.plot(generations, sizes, color=color, label=label, marker=".", markersize=3)
    axes.set(xlabel="generation", ylabel="nodes", title="Size of the programs", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend()
    return save_figure(figure, path)


def line_up(first: Network, second: Network) -> dict[int, str]:
    """Each innovation number of either parent, in order: "matching", "disjoint" or "excess"."""
    a, b = ({link.innovation for link in parent.topology.links} for parent in (first, second))
    overlap = min(max(a, default=-1), max(b, default=-1))
    unshared = {n: "excess" if n > overlap else "disjoint" for n in a ^ b}
    return {number: unshared.get(number, "matching") for number in sorted(a | b)}


def _chosen(kinds: dict[int, str]) -> list[int]:
    """The genes that there is room for, taking from each kind in turn."""
    groups = [[number for number in kinds if kinds[number] == kind] for kind in _GENE_COLORS]
    ranked = sorted((rank, number) for group in groups for rank, number in enumerate(group))
    return sorted(number for _, number in ranked[:_MOST_GENES])


def draw_crossover(
    first: Network, second: Network, child: Network, path: str | Path, names: Names = UNNAMED
) -> Path:
    """Two parents (the fitter first) and their child: as networks, then gene by gene."""
    family = [Network(genome.topology, genome.values, names) for genome in (first, second, child)]
    kinds = line_up(first, second)
    shown = _chosen(kinds)
    across = _NAMED_GENES_A_LINE if any(names) else _GENES_A_LINE
    lines = [shown[i : i + across] for i in range(0, len(shown), across)] or [[]]
    heights = 3.8, 0.7 + 2.0 * len(lines)
    figure = new_figure(13, sum(heights), dpi=100)
    top, bottom = figure.subfigures(2, squeeze=False, height_ratios=heights)[:, 0]
    for axes, network, role in zip(top.subplots(1, 3), family, _ROLES):
        network.draw(axes)
        axes.set_title(f"{role}\n{axes.get_title()}", fontsize=10)
    for axes, numbers in zip(bottom.subplots(len(lines), squeeze=False)[:, 0], lines):
        _draw_genes(axes, family, {number: kinds[number] for number in numbers})
        axes.set_xlim(-0.5, max(len(lines[0]), 8) - 0.5)
    part = f" ({len(shown)} of {len(kinds):,} shown)" if len(shown) < len(kinds) else ""
    bottom.suptitle(
        f"Connection genes by innovation number{part}. The first parent counts as the fitter, "
        "so it gives the unmatched genes.",
        fontsize=10,
    )
    key = [Patch(fc=_GENE_COLORS[k], ec="#555555", label=text) for k, text in _MEANINGS.items()]
    key.append(Patch(fc="white", ec="#999999", hatch="///", label="disabled"))
    bottom.legend(handles=key, loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    return save_figure(figure, path)


def _draw_genes(axes: Axes, family: Sequence[Network], kinds: dict[int, str]) -> None:
    columns = {number: column for column, number in enumerate(kinds)}
    for row, network in enumerate(family):
        shape = network.topology
        for link, weight in zip(shape.links, network.weights):
            if link.innovation in columns:
                x, fill = columns[link.innovation], _GENE_COLORS[kinds[link.innovation]]
                box = (x - 0.47, row - 0.44), 0.94, 0.88
                hatch = None if link.enabled else "///"
                axes.add_patch(Rectangle(*box, fc=fill, ec="#b0b0b0", hatch=hatch, lw=0.8))
                source, target = (
                    meaning(key, network.names)[:20] or node_name(key, shape.outputs)
                    for key in link.ends
                )
                ends = [source, f"→ {target}"] if any(network.names) else [f"{source}→{target}"]
                size = min(8.5, (125 if ends[1:] else 90) / max(map(len, ends)))
                text = plain("\n".join([*ends, f"{weight:+.3g}"]))
                axes.text(x, row, text, ha="center", va="center", size=size)
    axes.set_ylim(2.5, -0.5)
    axes.set_xticks(range(len(kinds)), map(str, kinds), weight="bold")
    axes.set_yticks(range(3), _ROLES)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
