import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from neat_novelty.evolvers import figures as pictures
from neat_novelty.networks.network import Network
from neat_novelty.networks.topology import Link, Names, Node, Topology


def network(innovations, disabled=()):
    """Gene n joins input n to the output, with weight n."""
    links = tuple(Link(-n, 0, n not in disabled, n) for n in innovations)
    shape = Topology("feed-forward", max(innovations, default=1), 1, (Node(0),), links)
    return Network(shape, np.array([*innovations, 0, 1, 1.0]))


def entry(evaluations, species, objective=1.0, hidden=0.0, connections=3.0):
    return locals()


@pytest.fixture
def figures(monkeypatch):
    """Each figure that is saved, by its file's name."""
    saved, save = {}, pictures.save_figure

    def keep(figure, path):
        saved[path.name] = figure
        return save(figure, path)

    monkeypatch.setattr(pictures, "save_figure", keep)
    return saved


def test_genes_line_up_as_in_the_papers_example():
    first, second = network([1, 2, 3, 4, 5, 8]), network([1, 2, 3, 4, 5, 6, 7, 9, 10])
    expected = ["matching"] * 5 + ["disjoint"] * 3 + ["excess"] * 2
    assert list(pictures.classify_genes(first, second).items()) == list(enumerate(expected, 1))


genomes = st.lists(st.integers(1, 20), unique=True)


@given(genomes, genomes)
def test_a_gene_is_excess_when_the_other_parent_has_nothing_newer(a, b):
    kinds = pictures.classify_genes(network(a), network(b))
    assert list(kinds) == sorted({*a, *b})
    for own, other in (a, b), (b, a):
        for n in own:
            unmatched = "disjoint" if any(m > n for m in other) else "excess"
            assert kinds[n] == ("matching" if n in other else unmatched)


def test_crossover_puts_each_gene_in_its_row_and_column(tmp_path, figures):
    family = network([4, 1, 2], disabled=[2]), network([1, 3, 6]), network([4, 1, 2])
    pictures.draw_crossover(*family, tmp_path / "cross.png")
    axes = figures["cross.png"].subfigs[1].axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["1", "2", "3", "4", "6"]
    texts = {text.get_position(): text.get_text() for text in axes.texts}
    assert set(texts) == {(0, 0), (1, 0), (3, 0), (0, 1), (2, 1), (4, 1), (0, 2), (1, 2), (3, 2)}
    assert texts[4, 1] == "in6→out\n+6"
    assert [np.round(p.get_center()).tolist() for p in axes.patches if p.get_hatch()] == [[1, 0]]
    assert len({patch.get_facecolor() for patch in axes.patches}) == 3


def test_a_large_crossover_shows_some_of_each_kind_and_says_so(tmp_path, figures):
    first, second = network([*range(1, 300), 400]), network([*range(1, 300), 350])
    pictures.draw_crossover(first, second, first, tmp_path / "cross.png")
    genes = figures["cross.png"].subfigs[1]
    shown = [label.get_text() for axes in genes.axes for label in axes.get_xticklabels()]
    assert len(shown) == 42 and shown[-2:] == ["350", "400"]
    assert "42 of 301 shown" in genes.get_suptitle()


def test_parents_with_no_genes_are_drawn(tmp_path):
    path = pictures.draw_crossover(*[network([])] * 3, tmp_path / "cross.png")
    assert Image.open(path).format == "PNG"


def test_species_are_stacked_oldest_lowest_over_their_lives():
    bands = pictures.outline_species([entry(10, {"2": 10}), entry(18, {"10": 3, "2": 7})])
    assert bands == {
        2: [(0, 0), (10, 0), (10, 0), (18, 0), (18, 7), (10, 7), (10, 10), (0, 10)],
        10: [(10, 7), (18, 7), (18, 10), (10, 10)],
    }


def test_history_pictures_hold_the_historys_figures(tmp_path, figures):
    history = [entry(5, {"1": 5}, -2.0), entry(9, {"1": 2, "2": 3}, 4.0, 0.4, 3.5)]
    assert all(path.exists() for path in pictures.draw_history(history, tmp_path))
    connections, hidden = (axes.patches[0].get_data() for axes in figures["size.png"].axes)
    assert (connections.values.tolist(), hidden.values.tolist()) == ([3, 3.5], [0, 0.4])
    assert hidden.edges.tolist() == [0, 5, 9]
    assert figures["species.png"].axes[0].get_title() == "Species: 2 in all, 2 at the end"


def test_a_run_of_one_generation_fills_the_picture(tmp_path):
    species, _ = pictures.draw_history([entry(3, {"1": 100, "2": 50})], tmp_path)
    image = Image.open(species).convert("RGB")
    assert image.getpixel((image.width // 2, 2 * image.height // 3)) != (255, 255, 255)


def test_one_species_gets_words_in_place_of_a_block(tmp_path, figures):
    pictures.draw_history([entry(5, {"1": 5}), entry(9, {"1": 5})], tmp_path, "Try paper.")
    best, below = figures["species.png"].axes
    assert best.get_title() == "One species throughout" and not below.collections
    assert below.texts[0].get_text().endswith("Try paper.")


def test_genes_carry_the_names_of_their_ends(tmp_path, figures):
    names = Names(("x", "$y$"), ("push",))
    pictures.draw_crossover(*[network([1, 2])] * 3, tmp_path / "cross.png", names)
    genes = figures["cross.png"].subfigs[1].axes[0]
    assert {text.get_text() for text in genes.texts} == {"x\n→ push\n+1", "\\$y\\$\n→ push\n+2"}
