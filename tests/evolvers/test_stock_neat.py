"""StockNeat and the xor task, which together repeat the scripts."""

import json
import random
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import neat_novelty
from neat_novelty.base.config import merge_configs
from neat_novelty.evolvers import PopulationDied
from neat_novelty.evolvers.stock_neat import StockNeat
from neat_novelty.networks.network import Network
from neat_novelty.tasks import load_task

TASK = load_task("xor")
SMALL = {"NEAT": {"pop_size": 30}, "DefaultGenome": {"node_add_prob": 0.2}}
CHURNING = {
    "NEAT": {"reset_on_extinction": True},
    "DefaultGenome": {"node_add_prob": 0.5, "node_delete_prob": 0.2, "conn_delete_prob": 0.2},
    "DefaultStagnation": {"max_stagnation": 2, "species_elitism": 0},
}


def evolver(seed, *changes):
    return StockNeat(TASK, merge_configs(StockNeat.defaults(TASK), SMALL, *changes), seed)


def advance(evolver, generations):
    """Breed on the objective, and return the last generation."""
    for _ in range(generations):
        outcomes = TASK.evaluate_population(list(evolver.ask().values()), [])
        evolver.tell(np.array([outcome.objective for outcome in outcomes]))
    return [(key, network.to_data()) for key, network in evolver.ask().items()]


@pytest.mark.parametrize(
    ("method", "script", "saved"),
    [("novelty", "noveltyXOR", "novelty_chromo"), ("objective", "neatXOR", "neat_chromo")],
)
@pytest.mark.parametrize("seed", [0, 1])
def test_a_search_repeats_the_script(python, method, script, saved, seed):
    output = python("-m", script, "--seed", seed).stdout
    result = neat_novelty.search("xor", method=method, seed=seed)
    assert result.solved
    assert result.evaluations == int(re.search(r"Evaluations: (\d+)", output)[1])
    assert result.network.to_data() == Network.load(saved).to_data()
    if method == "novelty":
        assert result.archive.tolist() == np.loadtxt("archive.dat").tolist()


@pytest.mark.parametrize("changes", [{}, CHURNING])
@pytest.mark.parametrize("pause", [0, 1, 7])
def test_a_restored_state_goes_on_exactly(changes, pause):
    first = evolver(1, changes)
    advance(first, pause)
    second = evolver(2, changes)
    second.restore(json.loads(json.dumps(first.state())))
    assert advance(second, 10) == advance(first, 10) == advance(evolver(1, changes), pause + 10)


def test_the_callers_random_is_untouched_and_threads_do_not_interfere():
    before = random.getstate()
    alone = [advance(evolver(seed), 8) for seed in range(3)]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda seed: advance(evolver(seed), 8), range(3))) == alone
    assert random.getstate() == before


def test_too_many_species_is_a_death_that_names_the_setting():
    with pytest.raises(PopulationDied, match="Raise compatibility_threshold"):
        advance(evolver(1, {"DefaultSpeciesSet": {"compatibility_threshold": 0}}), 1)


def test_barred_genomes_rank_last():
    one_species = {"DefaultSpeciesSet": {"compatibility_threshold": 1e6}}
    stock = evolver(1, one_species, {"DefaultReproduction": {"elitism": 2}})
    keys = list(stock.genomes())
    stock.tell(np.array([-7.0, -5.0] + [-np.inf] * 28))
    assert set(stock.genomes()) & set(keys) == set(keys[:2])


def test_a_whole_config_stands_alone_and_a_part_changes_config_xor():
    usual = StockNeat.defaults(TASK) | {"Novelty": {"k": 10}}
    assert StockNeat.with_file(TASK, usual, SMALL) == merge_configs(usual, SMALL)
    whole = {"DefaultGenome": {"num_inputs": 2}}
    assert StockNeat.with_file(TASK, usual, whole) == whole | {"Novelty": usual["Novelty"]}


def test_the_default_budget_is_150_generations_of_any_size():
    hopeless = {"pop_size": 8, "node_add_prob": 0, "compatibility_threshold": 100}
    result = neat_novelty.search("xor", method="objective", seed=1, **hopeless)
    assert (result.solved, result.generations, result.evaluations) == (False, 150, 1200)


def test_show_draws_species_size_and_crossover(cli, tmp_path):
    assert cli("run", "xor", "--seed", 1, "--evaluations", 600, "--out", "run")[0] == 0
    assert cli("show", "run")[0] == 0
    drawn = {path.stem for path in tmp_path.glob("run/*.png")}
    assert {"species", "size", "crossover"} <= drawn
