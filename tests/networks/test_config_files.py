"""Config files as people bring them."""

import re
from pathlib import Path

import pytest

from neat_novelty.base.config import format_config, merge_configs, parse_config
from neat_novelty.errors import InputError
from neat_novelty.lab.xor_config import CONFIG_XOR, load_xor_config
from neat_novelty.networks.neat_config import SCHEMA, build_config

TEXT = CONFIG_XOR.read_text()


def loaded(text):
    Path("mine").write_bytes(text.encode())
    return load_xor_config("mine")


def with_line(name, line):
    changed, count = re.subn(rf"(?m)^{name} .*", line, TEXT)
    assert count == 1
    return changed


def test_neat_python_reads_config_xor_as_we_do():
    import neat

    stock = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet
    theirs = neat.Config(*stock, neat.DefaultStagnation, str(CONFIG_XOR))
    ours = build_config(load_xor_config())
    for part in "genome", "reproduction", "species_set", "stagnation":
        a, b = (getattr(config, f"{part}_config") for config in (theirs, ours))
        for setting in a._params:
            assert str(getattr(a, setting.name)).lower() == str(getattr(b, setting.name)).lower()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "  # a note\n"),
        TEXT.replace("\n", " ; a note\n"),
        TEXT.replace("\n", "\n    "),
        TEXT.upper(),
        TEXT.replace("= 150", '= "150"'),
        with_line("no_fitness_termination", ""),
        with_line("no_fitness_termination", "no_fitness_termination = False"),
        with_line("fitness_threshold", "fitness_threshold = -5"),
    ],
    ids=range(10),
)
def test_other_spellings_mean_the_same(text):
    assert loaded(text) == load_xor_config()


def test_a_seed_survives_a_comment():
    assert loaded(TEXT.replace("[NEAT]", "[NEAT]\nseed = 42  # note"))["NEAT"]["seed"] == 42


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("weight_mutate_rate", "weight_mutate_rat = 0.5", "Did you mean 'weight_mutate_rate'"),
        ("weight_mutate_rate", "weight_mutate_rate = 80", "weight_mutate_rate must be .* 0 to 1"),
        ("weight_mutate_rate", "weight_mutate_rate = nan", "weight_mutate_rate must be"),
        ("weight_mutate_rate", "", "weight_mutate_rate is missing"),
        ("weight_min_value", "weight_min_value = 999", "above weight_max_value"),
        ("num_inputs", "num_inputs = 3", "num_inputs is 3, but this task needs 2"),
        ("num_outputs", "num_outputs = 2", "num_outputs is 2"),
        ("num_hidden", "num_hidden = 1000", "Lower pop_size or num_hidden"),
        ("num_hidden", "elitism = 1", r"belongs in \[DefaultReproduction\]"),
        ("pop_size", "pop_size = 1", "pop_size must be"),
        ("pop_size", "pop_size 150", r"line \d+: is not 'name = value'"),
        ("pop_size", "pop_size = 5\npop_size = 6", "repeats 'pop_size'"),
        ("pop_size", "[DefaultGenom]", "Did you mean 'DefaultGenome'"),
        ("activation_default", "activation_default = tanh", "add it to activation_options"),
        ("activation_options", "activation_options = sigmod", "must be some of"),
        ("initial_connection", "initial_connection = partial_direct", "share after"),
        ("initial_connection", "initial_connection = all", "initial_connection must be"),
    ],
)
def test_mistakes_are_named(name, line, cause):
    with pytest.raises(InputError, match=f"^mine.*{cause}"):
        loaded(with_line(name, line))


@pytest.mark.parametrize(("text", "cause"), [("", "no settings"), ("a = 1", "before any")])
def test_other_files_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        loaded(text)


def test_a_left_out_single_structural_mutation_is_false():
    config = build_config(loaded(with_line("single_structural_mutation", "")))
    assert config.genome_config.single_structural_mutation is False


@pytest.mark.parametrize("wiring", ["full", "fs_neat", "partial 0.5"])
def test_old_wirings_print_no_warning_for_each_genome(wiring, capsys):
    import neat

    old = {"DefaultGenome": {"initial_connection": wiring, "num_hidden": 1}}
    assert (
        len(neat.Population(build_config(merge_configs(load_xor_config(), old))).population) == 150
    )
    assert capsys.readouterr().err == ""


def test_a_formatted_config_reads_back():
    config = parse_config(TEXT, "config-xor", SCHEMA)
    assert parse_config(format_config(config), "copy", SCHEMA) == config


@pytest.mark.parametrize(
    "text",
    [
        "#--- XOR ---#\n[phenotype]\ninput_nodes = 2\n[genetic]\npop_size = 9\n",
        "[species]\nold_threshold = 30\n[Genotype Compatibility]\nexcess_coeficient = 1\n",
        "[NEAT]\npop_size = 9\n[genetic]\nprob_addnode 0.1\n",
    ],
)
def test_the_format_of_2008_is_named(text):
    with pytest.raises(InputError, match=r"^mine: .*from 2008.*Copy config-xor"):
        loaded(text)
