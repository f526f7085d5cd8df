"""NEAT's operators, against the paper's worked example and each setting's stated rate."""

from collections import Counter

import numpy as np
import pytest

from neat_novelty import Network, Outcome, Task, search
from neat_novelty.evolvers.neat.evolver import Neat
from neat_novelty.evolvers.neat.genome import read_genome
from neat_novelty.evolvers.neat.speciation import compatibility_distance
from neat_novelty.networks.packed import pack
from neat_novelty.networks.topology import Link, Node, Topology
from neat_novelty.runner.planning import make_plan

NOTHING = dict.fromkeys(
    [
        *("node_add_prob", "conn_add_prob", "node_delete_rate", "new_node_inputs"),
        *("weight_mutate_rate", "bias_mutate_rate", "mutate_power_spread", "mate_blend_prob"),
        "scale_to_inputs",
    ],
    0,
)
CHILDREN = 4000


def evolver(inputs=3, **changes):
    """One whose only changes to a child are those that are asked for."""
    task, plan = make_plan(
        Task(lambda network: Outcome(0, 0), inputs, 1), settings=NOTHING | changes
    )
    return Neat(task, plan.config, 0)


def network(ends, weight, disabled=()):
    """A network of three inputs with these links, by innovation number."""
    links = tuple(Link(*pair, number not in disabled, number) for number, pair in ends.items())
    nodes = tuple(map(Node, sorted({0, *(target for _, target in ends.values())})))
    values = [weight] * len(links) + [weight, 1, 1] * len(nodes)
    return Network(Topology("feed-forward", 3, 1, nodes, links), np.array(values, float))


# The parents in figure 4 of Stanley and Miikkulainen (2002), whose nodes 1 to 6 have our keys
# -1, -2, -3, 0, 5 and 6.
SHARED = {1: (-1, 0), 2: (-2, 0), 3: (-3, 0), 4: (-2, 5), 5: (5, 0)}
FIRST = network(SHARED | {8: (-1, 5)}, 1, disabled=[2])
SECOND = network(SHARED | {6: (5, 6), 7: (6, 0), 9: (-3, 5), 10: (-1, 6)}, 3, disabled=[2, 5])


def mutants(parent=FIRST, **changes):
    breeder = evolver(**changes)
    return breeder.children([[breeder.imported(parent)]] * CHILDREN)


def share(children, test):
    return pytest.approx(np.mean([test(child) for child in children]), abs=0.03)


def test_the_papers_distance():
    """Genes 9 and 10 are excess, 6, 7 and 8 are disjoint, and matching weights differ by 2."""
    coefficients = {"excess": 10, "disjoint": 100, "weight": 0.5}
    changes = {f"compatibility_{name}_coefficient": c for name, c in coefficients.items()}
    settings = evolver(**changes).settings
    first, second = (read_genome(pack([parent]), 0) for parent in (FIRST, SECOND))
    assert (
        compatibility_distance(first, second, settings)
        == compatibility_distance(second, first, settings)
        == 321
    )
    assert compatibility_distance(first, first, settings) == 0
    settings.compatibility_normalize = True
    assert compatibility_distance(first, second, settings) == pytest.approx(320 / 9 + 1)


@pytest.mark.parametrize(("fitter", "other"), [(FIRST, SECOND), (SECOND, FIRST)])
def test_the_papers_crossover(fitter, other):
    children = evolver().children([[fitter, other]] * CHILDREN)
    genes = {link.innovation: link.ends for link in fitter.topology.links}
    for child in children:
        assert {link.innovation: link.ends for link in child.topology.links} == genes
        assert child.topology.nodes == fitter.topology.nodes
    from_other = np.mean([child.weights == other.weights[0] for child in children], axis=0)
    assert from_other[:5] == pytest.approx(0.5, abs=0.03)
    assert not from_other[5:].any()
    assert share(children, lambda child: child.node_values[1, 0] == other.weights[0]) == 0.5
    disabled = np.mean([[not k.enabled for k in c.topology.links] for c in children], axis=0)
    assert disabled[[1, 4]] == pytest.approx(0.75, abs=0.03)
    assert not np.delete(disabled, [1, 4]).any()


def test_genes_are_lined_up_in_whatever_order_a_file_has_them():
    backwards = network(dict(reversed(SHARED.items())), 3)
    children = evolver().children([[FIRST, backwards]] * CHILDREN)
    assert np.mean([c.weights[:5] for c in children], axis=0) == pytest.approx(2, abs=0.06)


def test_a_blend_moves_every_matching_number_by_one_share():
    children = evolver(mate_blend_prob=0.3).children([[FIRST, SECOND]] * CHILDREN)
    blends = np.array([c.weights[:5] for c in children if c.weights[0] not in (1, 3)])
    assert len(blends) / CHILDREN == pytest.approx(0.3, abs=0.03)
    assert not np.ptp(blends, axis=1).any()
    assert (blends.min(), blends.max()) == pytest.approx((0, 4), abs=0.03)


@pytest.mark.parametrize(("number", "index"), [("weight", 0), ("bias", 6), ("response", 7)])
def test_the_rates_and_limits_of_a_number(number, index):
    rules = {"mutate_rate": 0.5, "mutate_power": 0.2, "max_value": 1.4}
    rules |= {"replace_rate": 0.25, "init_mean": -5, "init_stdev": 0.1}
    changes = {f"{number}_{name}": value for name, value in rules.items()}
    children = mutants(weight_mutate_genome_prob=0.8, **changes)
    values = np.array([child.values[index] for child in children])
    replaced, moved = values[values < -4], values[(values > -4) & (values != 1)]
    assert (len(moved), len(replaced)) == pytest.approx((1600, 800), rel=0.1)
    assert (moved.std(), replaced.std()) == pytest.approx((0.2, 0.1), rel=0.1)
    assert values.max() == 1.4


def test_the_spread_of_step_sizes():
    children = mutants(weight_mutate_rate=1, weight_mutate_power=0.001, mutate_power_spread=1.5)
    logs = np.log(np.abs([child.weights[:2] - 1 for child in children]))
    assert np.cov(logs.T)[0, 1] == pytest.approx(1.5**2, rel=0.1)  # what a child's steps share


@pytest.mark.parametrize(("weight", "scale"), [(0, 0.01), (0.1, 0.1), (3, 1)])
def test_scaled_steps_follow_the_size_of_the_weights(weight, scale):
    changes = {"weight_mutate_rate": 1, "weight_mutate_power": 0.5, "scale_to_inputs": True}
    children = mutants(network(SHARED, weight), **changes)
    assert np.std([child.weights for child in children]) == pytest.approx(0.5 * scale, rel=0.05)


def test_scaled_first_weights_range_from_one_over_the_inputs_to_one():
    first = evolver(400, scale_to_inputs=True, pop_size=1000).ask().values()
    exponents = np.log([network.weights.std() for network in first]) / np.log(400)
    assert np.quantile(exponents, [0, 0.5, 1]) == pytest.approx([-1, -0.5, 0], abs=0.05)


def test_the_defaults_fit_standardised_data():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(100, 15))
    wanted = rows @ rng.normal(size=15)
    wanted = (wanted - wanted.min()) / np.ptp(wanted)

    def r_squared(batch):
        return 1 - ((batch.activate_many(rows)[:, :, 0] - wanted) ** 2).mean(axis=1) / wanted.var()

    task = Task(r_squared, 15, 1, vectorized=True)
    assert search(task, "objective", 0, 6000).objective > 0.7


@pytest.mark.parametrize("init_type", ["gaussian", "uniform"])
def test_first_numbers(init_type):
    changes = {"weight_init_mean": 1, "weight_init_stdev": 0.5, "weight_init_type": init_type}
    weights = np.array([one.weights for one in evolver(pop_size=2000, **changes).ask().values()])
    spread = 0.5 if init_type == "gaussian" else 2 / 12**0.5  # from 0 to 2
    assert (weights.mean(), weights.std()) == pytest.approx((1, spread), abs=0.02)


def test_a_new_node_splits_an_enabled_link_as_in_the_paper():
    children = mutants(network(SHARED, 3, disabled=[2]), node_add_prob=0.4)
    grown = [child for child in children if len(child.topology.nodes) == 3]
    assert len(grown) / CHILDREN == pytest.approx(0.4, abs=0.03)
    split = Counter()
    for child in grown:
        *old, into, out_of = child.topology.links
        assert into.target == out_of.source == child.topology.nodes[-1].key
        assert child.weights[-2:].tolist() == [1, 3]
        assert {link.ends for link in old if not link.enabled} == {
            SHARED[2],
            (into.source, out_of.target),
        }
        split[into.source, out_of.target] += 1 / len(grown)
    assert split == pytest.approx({SHARED[n]: 0.25 for n in (1, 3, 4, 5)}, abs=0.04)


def test_a_node_beside_a_link_has_the_stated_inputs_and_disables_nothing():
    for child in mutants(network(SHARED, 3), node_add_prob=1, new_node_inputs=2)[:100]:
        new = child.topology.nodes[-1].key
        assert sum(link.target == new for link in child.topology.links) == 2
        assert [link.enabled for link in child.topology.links] == [True] * 8


@pytest.mark.parametrize(("from_outputs", "pairs"), [(False, 8), (True, 10)])
def test_a_new_link_is_one_random_pair_that_is_free_and_makes_no_cycle(from_outputs, pairs):
    children = mutants(conn_add_prob=0.8, links_from_outputs=from_outputs)
    grown = [child.topology.links[-1] for child in children if len(child.topology.links) > 6]
    assert {link.ends for link in grown} == {(-3, 5)}
    assert len(grown) / CHILDREN == pytest.approx(0.8 / pairs, abs=0.012)


def test_a_surer_mutation_enables_a_link_that_is_there_already():
    children = mutants(conn_add_prob=1, structural_mutation_surer=True, links_from_outputs=False)
    assert share(children, lambda child: child.topology.links[1].enabled) == 1 / 8


def test_the_rates_of_deletion():
    assert share(mutants(conn_delete_prob=0.3), lambda c: len(c.topology.links) == 5) == 0.3
    children = mutants(node_delete_prob=0.6)
    assert share(children, lambda child: len(child.topology.links) == 3) == 0.6
    children = mutants(SECOND, node_delete_rate=0.25)
    assert share(children, lambda child: len(child.topology.nodes) == 3) == 0.75**2


def test_a_single_structural_mutation_divides_the_chances():
    children = mutants(node_add_prob=1, conn_delete_prob=0.5, single_structural_mutation=True)
    assert {len(child.topology.links) for child in children} == {5, 8}
    assert share(children, lambda child: len(child.topology.links) == 8) == 2 / 3


def test_the_rates_of_switching_links():
    """neat-python draws the switch anew, which changes it half of the time."""
    children = mutants(enabled_mutate_rate=0.2, enabled_rate_to_true_add=0.6)
    assert share(children, lambda child: not child.topology.links[0].enabled) == 0.1
    assert share(children, lambda child: child.topology.links[1].enabled) == 0.4


@pytest.mark.parametrize(
    ("role", "options"), [("activation", "sigmoid relu"), ("aggregation", "sum max")]
)
def test_the_rate_of_changing_functions(role, options):
    children = mutants(**{f"{role}_options": options, f"{role}_mutate_rate": 0.6})
    assert share(children, lambda child: child.topology.nodes[0] != Node(0)) == 0.3
