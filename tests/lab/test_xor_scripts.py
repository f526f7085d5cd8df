"""neatXOR.py, noveltyXOR.py and evaluateXOR.py, as a student runs them."""

import itertools
import json
import math
import re
import runpy
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import neat
import numpy as np
import pytest

import evaluateXOR
import noveltySearch
import noveltyXOR
from neat_novelty.base.config import format_config
from neat_novelty.lab import xor
from neat_novelty.lab.xor_config import load_xor_config
from neat_novelty.networks.neat_config import SCHEMA
from neat_novelty.networks.network import Network
from neat_novelty.networks.topology import Link, Node, Topology
from noveltySearch import NoveltySearch

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "tests" / "samples" / "chromosome-v1.json"
RELEASED = ROOT / "tests" / "samples" / "scripts-0.2.0"
NEVER_SOLVES = {"node_add_prob": 0}  # XOR needs a hidden node
DEATHS = [
    ({"max_stagnation": 1, "species_elitism": 0, **NEVER_SOLVES}, "max_stagnation"),
    ({"compatibility_threshold": 0.01}, "compatibility_threshold"),
]


@pytest.fixture
def script(monkeypatch, capsys):
    """script("neatXOR", ...) runs it in this process, and returns (status, stdout, stderr)."""

    def run(name, *arguments, folder=ROOT):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            runpy.run_path(str(Path(folder, f"{name}.py")), run_name="__main__")
        return (exit.value.code, *capsys.readouterr())

    return run


def config_file(**changes):
    config = load_xor_config()
    for name, value in changes.items():
        next(config[section] for section in SCHEMA if name in SCHEMA[section])[name] = value
    Path("mine").write_text(format_config(config))
    return "mine"


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize(
    ("name", "saved"),
    [("neatXOR", {"neat_chromo"}), ("noveltyXOR", {"novelty_chromo", "archive.dat"})],
)
def test_a_run_saves_a_solver_and_its_seed_repeats_it(script, python, name, saved):
    status, output, _ = script(name, "--seed", 3)
    files = folder()
    assert status == 0 and set(files) == saved
    network = Network.load(max(saved))
    answers = [network.activate(case)[0] for case in ((0, 0), (0, 1), (1, 0), (1, 1))]
    assert ((np.array(answers) - [0, 1, 1, 0]) ** 2).sum() < 0.04
    generations = output.count("Generation ")
    assert math.ceil(int(re.search(r"Evaluations: (\d+)", output)[1]) / 150) == generations
    assert "Seed: 3" in output and xor.truth_table(network) in output

    again = python("-X", "importtime", "-m", name, "--seed", 3)
    assert (again.stdout, folder()) == (output, files)
    heavy = "matplotlib|scipy|numba|neat_novelty.(task|engine|scoring|evolvers|networks.loading)"
    assert "neat_novelty.lab" in again.stderr and not re.search(heavy, again.stderr)


def test_a_run_without_a_seed_names_one_that_repeats_it(script):
    output = script("noveltyXOR", "--generations", 2)[1]
    seed = re.search(r"Seed: (\d+)", output)[1]
    assert script("noveltyXOR", "--generations", 2, "--seed", seed)[1] == output
    by_config = script("noveltyXOR", "--generations", 2, "--config", config_file(seed=seed))[1]
    assert by_config == output.replace(str(ROOT / "config-xor"), "mine")


@pytest.mark.parametrize("name", ["neatXOR", "noveltyXOR"])
def test_each_fitness_is_what_the_lab_says_on_neat_pythons_own_networks(script, monkeypatch, name):
    oracle = NoveltySearch(10, 150, 0.3)
    evolve = neat.Population.run
    checked = []

    def check(eval_fitness, genomes, config):
        networks = [neat.nn.FeedForwardNetwork.create(genome, config) for _, genome in genomes]
        cases = (0, 0), (0, 1), (1, 0), (1, 1)
        points = np.array([[net.activate(case)[0] for case in cases] for net in networks])
        rmse = np.sqrt(((points - [0, 1, 1, 0]) ** 2).mean(axis=1))
        wanted = 1 - rmse if name == "neatXOR" else [oracle.addToArchive(p) for p in points]
        eval_fitness(genomes, config)
        checked.append([genome.fitness for _, genome in genomes] == pytest.approx(wanted))

    monkeypatch.setattr(
        neat.Population, "run", lambda self, f, n: evolve(self, partial(check, f), n)
    )
    script(name, "--seed", 1, "--generations", 6)
    assert checked == [True] * 5  # the last leaves by an exception


def test_solved_means_squared_errors_below_004():
    assert xor.is_solved(xor.error([0.099, 0.901, 0.901, 0.099]))
    assert not xor.is_solved(xor.error([0.101, 0.899, 0.899, 0.101]))


def test_no_solution_keeps_the_earlier_chromosome_whatever_the_fitness_keys_say(script):
    Path("novelty_chromo").write_text("earlier")
    config = config_file(no_fitness_termination=False, fitness_threshold=0, **NEVER_SOLVES)
    status, output, _ = script("noveltyXOR", "--config", config, "--generations", 3)
    assert status == 1 and "No solution" in output and "Evaluations: 450" in output
    assert "novelty_chromo is from an earlier run" in output
    assert Path("novelty_chromo").read_text() == "earlier"
    assert np.loadtxt("archive.dat").shape[1] == 4


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_still_saves_the_archive():
    Path("novelty_chromo").write_text("earlier")
    command = [sys.executable, "-m", "noveltyXOR", "--config", config_file(**NEVER_SOLVES)]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (130, "")
    assert "Ctrl-C" in output and "earlier run" in output
    assert len(np.loadtxt("archive.dat")) >= 10
    assert Path("novelty_chromo").read_text() == "earlier"


@pytest.mark.parametrize(("changes", "setting"), DEATHS)
def test_a_population_that_dies_ends_as_unsolved(script, changes, setting):
    status, output, _ = script("noveltyXOR", "--seed", 1, "--config", config_file(**changes))
    assert status == 1 and re.search(f"No solution: .*{setting}", output)
    assert Path("archive.dat").exists() and not Path("novelty_chromo").exists()


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({}, "Try another seed"),
        ({"node_add_prob": 0}, "With node_add_prob = 0"),
        ({"conn_add_prob": 0}, "With conn_add_prob = 0"),
        ({"node_add_prob": 0, "num_hidden": 1}, "Try another seed"),
    ],
)
def test_another_seed_is_advised_only_where_it_can_help(script, changes, advice):
    config = config_file(pop_size=10, **changes)
    assert advice in script("neatXOR", "--seed", 1, "--generations", 1, "--config", config)[1]


def test_outputs_that_overflow_do_not_end_a_run(script):
    cubes = {"activation_default": "cube", "activation_options": "cube", "node_add_prob": 1}
    config = config_file(pop_size=20, compatibility_threshold=1e6, **cubes)
    status, output, _ = script("noveltyXOR", "--seed", 1, "--config", config, "--generations", 25)
    assert status == 1 and "Evaluations: 500" in output
    assert np.abs(np.loadtxt("archive.dat")).max() == 1e9


def test_a_recurrent_network_cannot_recite_the_answers():
    """This one ignores its inputs: it counts the steps, and says 0, 1, 1, 0."""
    nodes = Node(0, "clamped"), Node(1, "identity"), Node(2, "gauss")
    links = Link(1, 1), Link(1, 2), Link(2, 0)
    values = np.array([1, 1, 3.6, 0, 1, 1, 1, 1, 1, -0.5, 1, 1])
    network = Network(Topology("recurrent", 2, 1, nodes, links), values)
    assert xor.is_solved(xor.error([network.activate(case)[0] for case in xor.INPUTS]))
    assert len(set(xor.outputs(network))) == 1


@pytest.mark.parametrize(
    "arguments",
    ["--seed x", "--seed -1", "--generations 0", "--generations 1.5", "--config nowhere", "extra"],
)
def test_bad_arguments_get_one_line(script, arguments):
    status, output, error = script("noveltyXOR", *arguments.split())
    assert (status, output, error.count("\n"), folder()) == (2, "", 1, {})


def test_a_file_that_cannot_be_written_is_refused_before_the_run(script):
    Path("archive.dat").mkdir()
    status, output, error = script("noveltyXOR")
    assert (status, output) == (2, "") and error.startswith("archive.dat")


@pytest.mark.parametrize("line", ["neatXOR", "noveltyXOR", "evaluateXOR some_chromo"])
def test_the_unrelated_neat_package_is_named(python, line):
    Path("neat").mkdir()
    Path("neat/__init__.py").write_text("raise SyntaxError('written for Python 2')")
    done = python("-m", *line.split())
    assert done.returncode == 2
    (message,) = done.stderr.splitlines()
    assert "is not neat-python" in message


def test_evaluate_prints_the_network_and_the_verdict(script):
    status, output, _ = script("evaluateXOR", SAMPLE, "--draw", "network.png")
    assert status == 0 and re.search(r"h7 +-> out +weight +-4.000", output)
    rows = [row.split() for row in re.findall(r"(?m)^ [01] [01] .*", output)]
    assert ["".join(row[:3]) for row in rows] == ["000", "011", "101", "110"]
    assert [round(float(row[3])) for row in rows] == [0, 1, 1, 0]
    assert output.endswith(": solves XOR\n")
    assert Path("network.png").read_bytes().startswith(b"\x89PNG")


def test_evaluate_fails_a_network_that_computes_or(script):
    Path("or").write_text(SAMPLE.read_text().replace("-4.0", "0.0"))
    status, output, _ = script("evaluateXOR", "or")
    assert status == 1 and "does not solve XOR" in output


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read"),
        ("", "empty"),
        (SAMPLE.read_text()[:200], "cut short"),
        ("[1, 2]", "not a neat-novelty chromosome"),
        (json.dumps(json.loads(SAMPLE.read_text()) | {"inputs": 3}), "XOR has 2 inputs"),
        (json.dumps(json.loads(SAMPLE.read_text()) | {"cases": 3}), "damaged"),
        (SAMPLE.read_text().replace("{", '{"cases": {"inputs": [], "targets": []},', 1), "damaged"),
    ],
    ids=range(7),
)
def test_evaluate_refuses_other_files(script, content, cause):
    if content is not None:
        Path("file").write_text(content)
    status, output, error = script("evaluateXOR", "file")
    assert (status, output, error.count("\n")) == (2, "", 1) and cause in error


def edited(name, folder=".", **lines):
    text = (ROOT / f"{name}.py").read_text()
    for variable, value in lines.items():
        text = re.sub(f"(?m)^( *{variable} =).*", rf"\1 {value}", text)
    Path(folder).mkdir(exist_ok=True)
    Path(folder, f"{name}.py").write_text(text)


@pytest.mark.parametrize(("name", "evaluations"), [("neatXOR", 2688), ("noveltyXOR", 1809)])
def test_a_seed_gives_the_run_of_the_first_release(script, name, evaluations):
    assert f"Evaluations: {evaluations}\n" in script(name, "--seed", 7)[1]


@pytest.mark.parametrize(
    ("width", "targets", "name"),
    [(2, [1, 0, 0, 1], "XNOR"), (3, [0, 1, 1, 0, 1, 0, 0, 1], "3-bit parity")],
)
def test_edited_cases_are_evolved_for_reported_and_tested_again(script, width, targets, name):
    inputs = list(itertools.product((0, 1), repeat=width))
    edited("neatXOR", INPUTS=inputs, TARGETS=targets)
    status, output, _ = script("neatXOR", "--seed", 1, folder=".")
    assert status == 0 and f": solves {name}\n" in output
    network = Network.load("neat_chromo")
    assert [round(network.activate(case)[0]) for case in inputs] == targets
    status, output, _ = script("evaluateXOR", "neat_chromo")
    assert status == 0 and output.endswith(f": solves {name}\n")


@pytest.mark.parametrize(
    "lines",
    [{"TARGETS": [0, 1]}, {"TARGETS": "'0110'"}, {"INPUTS": [0, 1, 2, 3]}, {"TARGETS": [[0]] * 4}],
)
def test_cases_that_do_not_fit_get_one_line(script, lines):
    edited("neatXOR", **lines)
    status, _, error = script("neatXOR", folder=".")
    assert (status, error.count("\n")) == (2, 1) and "TARGETS" in error


def test_a_wrong_error_does_not_make_a_solution(script):
    edited("neatXOR", error="0.0")
    status, output, _ = script("neatXOR", "--generations", 1, folder=".")
    assert status == 1 and "Those 150 did not count" in output


@pytest.mark.parametrize(
    ("slip", "named"),
    [(("genome.fitness =", "fitness ="), "genome.fitness"), (("run.record", ""), "run.record")],
)
def test_a_forgotten_line_is_named(script, slip, named):
    Path("neatXOR.py").write_text((ROOT / "neatXOR.py").read_text().replace(*slip))
    status, output, error = script("neatXOR", "--generations", 1, folder=".")
    assert status and named in output + error


@pytest.mark.parametrize("changes", [{}, {"feed_forward": False, "node_add_prob": 0.2}])
@pytest.mark.parametrize("name", ["neatXOR", "noveltyXOR"])
def test_a_students_copy_of_a_released_script_gives_the_same_run(script, name, changes):
    arguments = "--seed", 3, "--generations", 25, "--config", config_file(**changes)
    ours = script(name, *arguments)[:2], folder()
    assert (script(name, *arguments, folder=RELEASED)[:2], folder()) == ours
    assert script("evaluateXOR", SAMPLE, folder=RELEASED) == script("evaluateXOR", SAMPLE)


@pytest.mark.parametrize("name", ["neatXOR", "noveltyXOR", "evaluateXOR"])
@pytest.mark.parametrize("fault", ["too old", "no packages", "not installed"])
def test_the_wrong_python_gets_one_line(python, name, fault):
    shutil.copy(ROOT / f"{name}.py", ".")
    pretend = f"import runpy, sys; sys.version_info = (3, 9, 6); runpy.run_path('{name}.py')"
    done = python(
        *{
            "too old": ("-c", pretend),
            "no packages": ("-S", f"{name}.py"),
            "not installed": ("-I", "-S", f"{name}.py"),
        }[fault]
    )
    assert done.returncode and done.stderr.count("\n") == 1 and "3.10 or later" in done.stderr


def test_the_config_is_the_nearest_and_is_named(script):
    edited("neatXOR", "scripts")
    for size, place in (150, None), (30, "scripts/config-xor"), (20, "config-xor"):
        path = Path(config_file(pop_size=size)).rename(place) if place else ROOT / "config-xor"
        output = script("neatXOR", "--generations", 1, folder="scripts")[1]
        assert f"Evaluations: {size}\n" in output and f"Config: {path.absolute()}\n" in output


def test_the_config_of_a_run_repeats_it(script, cli):
    cli("run", "xor", "--seed", 2, "--set", "k=3", "--out", "run")
    evaluations = json.loads(Path("run/result.json").read_text())["evaluations"]
    output = script("noveltyXOR", "--seed", 2, "--config", "run/config.ini")[1]
    assert f"Evaluations: {evaluations}\n" in output and "[Novelty]" not in output


def test_main_runs_twice_in_a_notebook(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["ipykernel_launcher.py", "-f", "kernel.json"])
    outputs = []
    for _ in range(2):
        assert noveltyXOR.main(["--seed", 1000]) == evaluateXOR.main() == 0
        outputs.append((capsys.readouterr().out, folder()))
    assert outputs[0] == outputs[1]
    noveltySearch.main()
    assert Path("test.dat").exists()
