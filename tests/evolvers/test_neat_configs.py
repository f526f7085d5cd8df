"""What a user's NEAT config does, and NEAT going on from networks that it did not breed."""

import random

import neat
import numpy as np
import pytest
from neat.reporting import ReporterSet

from neat_novelty import InputError, Network, Outcome, Substrate, Task, search
from neat_novelty.base.config import format_config
from neat_novelty.evolvers.neat.evolver import Neat
from neat_novelty.evolvers.stock_neat import to_stock_genome
from neat_novelty.lab.xor_config import load_xor_config
from neat_novelty.networks import neat_config
from neat_novelty.networks.topology import Link, Node, Topology
from neat_novelty.runner.planning import make_plan
from neat_novelty.runner.storage.plans import plan_from_data


def evaluate(network):
    outputs = [network.activate(row)[0] for row in ((0, 1), (1, 0.5))]
    return Outcome(outputs, -abs(outputs[0] - 0.2) - abs(outputs[1] - 0.7))


TASK = Task(evaluate, 2, 1)


def whole_config(tmp_path, without=(), **changes):
    """The lab's, which is a whole neat-python config."""
    lab = load_xor_config()
    config = {
        section: {k: changes.get(k, v) for k, v in lab[section].items() if k not in without}
        for section in neat_config.SCHEMA
    }
    (tmp_path / "whole.ini").write_text(format_config(config))
    return tmp_path / "whole.ini"


@pytest.mark.parametrize(
    "without",
    [
        ["enabled_mutate_rate"],
        ["compatibility_threshold"],
        ["pop_size"],
        [name for name in neat_config.SCHEMA["DefaultGenome"] if name.startswith("response")],
    ],
)
def test_a_nearly_whole_config_is_told_what_it_lacks(tmp_path, without):
    path = whole_config(tmp_path, without)
    with pytest.raises(InputError, match=rf"whole.ini.* {without[0]} is missing"):
        make_plan(TASK, config=path)


def test_a_whole_config_may_leave_out_what_the_task_says(tmp_path):
    whole = make_plan(TASK, config=whole_config(tmp_path))[1].config
    short = whole_config(tmp_path, ["num_inputs", "num_outputs", "feed_forward"])
    assert make_plan(TASK, config=short)[1].config == whole
    assert whole["DefaultGenome"]["mutate_power_spread"] == 0


@pytest.mark.parametrize("threshold", [0.7, 1.5, 3])
def test_a_whole_config_forms_the_species_that_neat_python_does(tmp_path, threshold):
    changes = {"pop_size": 40, "compatibility_threshold": threshold, "enabled_mutate_rate": 0.1}
    changes |= {"activation_options": ["sigmoid", "relu"], "activation_mutate_rate": 0.1}
    changes |= {"node_add_prob": 0.3, "conn_add_prob": 0.5, "conn_delete_prob": 0.3}
    config = make_plan(TASK, config=whole_config(tmp_path, **changes))[1].config
    ours, rng = Neat(TASK, config, 1), np.random.default_rng(1)
    known = neat_config.SCHEMA
    stock = neat_config.build_config(
        {s: {k: config[s][k] for k in known[s] if k in config[s]} for s in known}
    )
    theirs = neat.DefaultSpeciesSet(stock.species_set_config, ReporterSet())
    for generation in range(8):
        living = [species.key for species in ours.population.species]
        theirs.species = {key: group for key, group in theirs.species.items() if key in living}
        theirs.speciate(
            stock, {k: to_stock_genome(g, k) for k, g in ours.genomes().items()}, generation
        )
        assert dict(zip(ours.ask(), ours.species())) == theirs.genome_to_species
        ours.tell(rng.random(40))
    assert len(theirs.species) > 1


@pytest.mark.parametrize("own", [{"target_species": 3}, {"compatibility_normalize": False}])
def test_settings_of_the_papers_speciation_choose_it(tmp_path, own):
    config = make_plan(TASK, config=whole_config(tmp_path), settings=own)[1].config
    assert config["DefaultSpeciesSet"]["speciation"] == "paper"


def test_neat_pythons_speciation_is_used_when_it_is_asked_for(tmp_path):
    (tmp_path / "part.ini").write_text("[DefaultSpeciesSet]\nspeciation = neat-python")
    by_hand = {"speciation": "neat-python", "target_species": 0, "compatibility_normalize": True}
    expected = make_plan(TASK, settings=by_hand)[1].config
    assert expected["DefaultSpeciesSet"]["speciation"] == "neat-python"
    assert make_plan(TASK, settings={"speciation": "neat-python"})[1].config == expected
    assert make_plan(TASK, config=tmp_path / "part.ini")[1].config == expected


@pytest.mark.parametrize(
    ("task", "own", "cure"),
    [
        (TASK, {"target_species": 5}, {"target_species": "0"}),
        (TASK, {"compatibility_normalize": False}, {"compatibility_normalize": "true"}),
        ("maze-hard", {}, {"target_species": "0"}),
    ],
)
def test_a_clash_with_that_speciation_names_its_cure(task, own, cure):
    settings = {"speciation": "neat-python"} | own
    ((name, value),) = cure.items()
    with pytest.raises(InputError, match=f"needs {name}={value}. Set"):
        make_plan(task, settings=settings)
    config = make_plan(task, settings=settings | cure)[1].config
    assert config["DefaultSpeciesSet"]["speciation"] == "neat-python"


@pytest.mark.parametrize(
    ("encoding", "shared", "unused"),
    [
        ("neat", {}, {"lag_before_activation": True}),
        ("neat", {}, {"initial_output_links": "all"}),
        ("neat", {}, {"gentle_functions": True}),
        ("neat", {"target_species": 1}, {"compatibility_threshold": 0.1}),
        ("ft-neat", {}, {"node_add_prob": 0.9}),
        ("ft-neat", {}, {"weight_max_value": 0.1}),
        ("ft-neat", {}, {"num_hidden": 3}),
    ],
)
def test_a_setting_that_has_no_effect_is_remarked_on(encoding, shared, unused):
    task = Task(evaluate, 2, 1, substrate=Substrate([-1, 1], [0]))
    options = {"encoding": encoding, "pop_size": 20} | shared
    plain = search(task, "objective", 1, 100, **options)
    changed = search(task, "objective", 1, 100, **options | unused)
    assert np.array_equal(changed.behaviors, plain.behaviors) and not plain.remarks
    assert changed.remarks[0].startswith(f"Setting {next(iter(unused))} had no effect, as ")


def test_a_run_with_a_species_for_each_genome_says_so(tmp_path):
    def remarks(**options):
        return " ".join(search(TASK, "objective", 1, 200, pop_size=30, **options).remarks)

    assert "compatibility_threshold (now 0.01)" in remarks(
        config=whole_config(tmp_path, compatibility_threshold=0.01)
    )
    assert "Lower target_species" in remarks(target_species=30, compatibility_threshold=0.01)
    assert not remarks(config=whole_config(tmp_path)) and not remarks()


@pytest.mark.parametrize("name", ["init_mean", "init_stdev", "mutate_rate"])
def test_time_constants_need_a_ctrnn(name):
    changes = {f"time_constant_{name}": 0.5}
    with pytest.raises(InputError, match=r"would do nothing.*ctrnn=True"):
        make_plan(Task(evaluate, 2, 1, recurrent=True), settings=changes)
    make_plan(Task(evaluate, 2, 1, ctrnn=True), settings=changes)


def test_a_stored_run_with_idle_time_constants_still_opens():
    data = vars(make_plan(TASK)[1])
    data["config"]["DefaultGenome"]["time_constant_init_mean"] = 8.0
    opened = plan_from_data(data, "run.json", TASK, version=2)[1]
    assert opened.config["DefaultGenome"]["time_constant_init_mean"] != 8.0


def test_a_ctrnn_of_ones_own_evolves_its_time_constants():
    champion = search(Task(evaluate, 2, 1, ctrnn=True), "objective", 1, 600).champion
    assert champion.topology.kind == "ctrnn" and champion.node_values[0, 2] < 0.5


def stranger(*links):
    nodes = (Node(0), Node(7), Node(9))
    values = [random.Random(1).random()] * len(links) + [0, 1, 1] * 3
    return Network(Topology("feed-forward", 2, 1, nodes, links), np.array(values))


def test_strangers_get_this_runs_markings_and_breed_soundly():
    changes = {"node_add_prob": 0.5, "conn_add_prob": 0.9, "enabled_mutate_rate": 0.5}
    evolver = Neat(TASK, make_plan(TASK, settings=changes)[1].config, 1)
    native = next(iter(evolver.ask().values()))
    # Their markings clash, and the second has a disabled link that would close a cycle.
    first = stranger(Link(-2, 0, True, 1), Link(-1, 7, True, 2), Link(7, 0, True, 2))
    second = stranger(Link(7, 9, True, 1), Link(9, 7, False, 5), Link(9, 0), Link(-2, 0, True, 8))
    family = [native, evolver.imported(first), evolver.imported(second)]
    assert family[2].activate([1, 2]) == second.activate([1, 2])
    marked = {(k.ends, k.innovation) for one in family for k in one.topology.links}
    assert len(marked) == len({ends for ends, _ in marked})
    for _ in range(6):
        couples = [(family[i], family[i - 1]) for i in range(len(family))]
        family += evolver.children([*zip(evolver.children(couples))])
    marked = {(k.ends, k.innovation) for one in family for k in one.topology.links}
    assert len(marked) == len({marking for _, marking in marked})
    for one in family:
        assert len({node.key for node in one.topology.nodes}) == len(one.topology.nodes)
        one.activate([1, 2])
