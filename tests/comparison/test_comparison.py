import csv
import json
import math
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from neat_novelty import InputError, Outcome, Task, TaskError, compare, search, tasks
from neat_novelty.comparison import load_comparison, run_design
from neat_novelty.comparison.arms import make_arms
from neat_novelty.comparison.figures import behaviors_figure, summary_figure
from neat_novelty.comparison.folder import read_manifest
from neat_novelty.plots import new_figure
from neat_novelty.plots.behaviors import draw_behaviors
from neat_novelty.runner.workers import jobs
from tests.comparison.test_verdict import leads

SAMPLES = Path(__file__).parents[1] / "samples"
TINY = {"runs": 2, "evaluations": 40, "pop_size": 10}
XOR = ("compare", "xor", "--runs", 2, "--evaluations", 60, "--set", "pop_size=20")
TASK_FILE = """
from pathlib import Path
from neat_novelty import Outcome, Task

Path("imported").touch()

def evaluate(network):
    x, y = network.activate([1.0])
    return Outcome((x, y), x - y)

task = Task(evaluate, 1, 2)
"""


def corner(network, mark=0.99, scale=1.0):
    x, y = network.activate([0.3])
    return Outcome((scale * x, scale * y), x - y, solved=x - y > mark)


TASK = Task(corner, 1, 2)


def steady(records):
    return [record | {"seconds": 0, "folder": ""} for record in records]


@pytest.fixture
def no_report(monkeypatch):
    """Drawing is most of the time of a tiny comparison."""
    monkeypatch.setattr("neat_novelty.comparison.report.write_report", lambda *args: args[-1])


def test_each_run_is_the_search_of_its_method_and_seed_and_nothing_is_written():
    results = compare(TASK, seed=5, **TINY).results
    assert list(results) == ["novelty", "objective", "random"]
    for method, runs in results.items():
        alone = [search(TASK, method, seed, 40, pop_size=10) for seed in (5, 6)]
        assert steady(run.record() for run in runs) == steady(run.record() for run in alone)
    assert not list(Path().iterdir())


def test_a_real_difference_is_found():
    def climb(network):
        x, y = network.activate([0.001])
        return Outcome((x, y), -abs(x - 0.3) - abs(y - 0.8))

    comparison = compare(Task(climb, 1, 2), "objective,random", 12, 1, 400, pop_size=20)
    assert ("objective", "objective", "random") in leads(comparison)


def test_two_workers_give_the_results_of_one():
    alone, shared = (compare("xor", workers=n, **TINY).records() for n in (1, 2))
    assert steady(alone) == steady(shared)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"methods": " Random, novelty"}, "random=random novelty=novelty"),
        ({"variants": ["full", "no-mating"]}, "full=novelty no-mating=novelty random=random"),
        ({"variants": {"few": {"k": 2}}}, "default=novelty few=novelty random=random"),
        ({"variants": {"a": {}, "b": {"method": "random"}}}, "a=novelty b=random"),
        ({"variants": {"a": {}, "b": {}}, "methods": ["objective"]}, "a=objective b=objective"),
        (
            {"variants": {"a": {}, "b": {"method": "objective"}}, "methods": "novelty,random"},
            "a/novelty=novelty a/random=random b=objective",
        ),
    ],
)
def test_which_arms_run(options, expected):
    arms = make_arms(TASK, **options, seed=1, settings={})
    assert " ".join(f"{arm.name}={arm.plan.method}" for arm in arms) == expected


def test_encodings_run_under_the_tasks_method_beside_one_control():
    arms = make_arms("quadruped", encodings="hyperneat,ft-neat", seed=1, settings={})
    assert [(arm.name, arm.plan.encoding, arm.plan.method) for arm in arms] == [
        ("hyperneat", "hyperneat", "objective"),
        ("ft-neat", "ft-neat", "objective"),
        ("random", "hyperneat", "random"),
    ]


def test_a_variant_changes_only_its_own_arm(cli, no_report):
    Path("small.ini").write_text("[NEAT]\npop_size = 8\n")
    Path("mine.py").write_text(TASK_FILE)
    own = "own:k=2,activation_options=tanh,sigmoid, method=objective"
    options = ["--variants", "no-mating", "--variant", own, "--variant", "file:config=small.ini"]
    options += ["--runs", 1, "--evaluations", 20, "--set", "k=7", "--out", "out"]
    assert cli("compare", "mine.py:task", *options)[0] == 0
    found = {}
    for sample in load_comparison("out", "mine.py:task").samples:
        values = {k: v for section in sample.plan.config.values() for k, v in section.items()}
        names = "k", "pop_size", "mutation_only_prob", "activation_options"
        found[sample.name] = {"method": sample.method} | {name: values[name] for name in names}
    usual = found["random"] | {"method": "novelty"}
    assert usual["k"] == 7
    assert found["no-mating"] == usual | {"mutation_only_prob": 1} != usual
    assert found["file"] == usual | {"pop_size": 8}
    changes = {"k": 2, "method": "objective", "activation_options": ["tanh", "sigmoid"]}
    assert found["own"] == usual | changes


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--methods", "novelty,objectiv"], "Did you mean 'objective'"),
        (["--methods", "random,random"], "twice"),
        (["--methods", ","], "empty"),
        (["--runs", "0"], "--runs"),
        (["--seed", 2**63 - 1], "the last seed"),
        (["--set", "seed=4"], "--seed"),
        (["--encodings", "hyperneat"], "does not take the encoding"),
        (["--variants", "no-grwth"], "Did you mean 'no-growth'"),
        (["--variant", "pop_size=5"], "NAME:SETTING=VALUE"),
        (["--variant", "a:k=3", "--variant", "b:k=0"], "variant 'b': k must be"),
        (["--variant", "a:k=3", "--variant", "a:k=4"], "two variants"),
        (["--variant", "a:evaluations=5"], "unfair"),
        (["--variant", "a:config=missing.ini"], "missing.ini"),
        (["--variant", "random:k=3"], "two arms"),
        (["--variant", "a\x1b[2J:k=3"], "printable"),
        ([f"--variant=v{k}:k={k}" for k in range(1, 70)], "1 to 64 arms"),
    ],
)
def test_bad_options_are_refused_before_any_folder_is_made(refused, options, cause):
    assert cause in refused("compare", "xor", *options)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("options", [{"variants": {"a": 3}}, {"methods": 3}, {"workers": 0}])
def test_bad_arguments_in_python(options):
    with pytest.raises(InputError):
        compare(TASK, out="out", **options)
    assert not Path("out").exists()


def test_earlier_results_are_never_overwritten(refused):
    Path("out").mkdir()
    Path("out/runs.csv").write_text("mine")
    assert "never overwritten" in refused(*XOR, "--out", "out")
    with pytest.raises(InputError, match="never overwritten"):
        compare(TASK, **TINY).write_report("out")
    assert Path("out/runs.csv").read_text() == "mine"


def test_json_is_a_line_a_run_and_show_repeats_it(cli, no_report):
    status, printed, errors = cli(*XOR, "--json")
    records = list(map(json.loads, printed.splitlines()))
    assert (status, errors.startswith("Code: ")) == (0, True)
    assert [(r["method"], r["seed"]) for r in records] == [
        (method, seed) for method in ("novelty", "objective", "random") for seed in (1, 2)
    ]
    assert cli("show", "runs/compare-xor", "--json")[1] == printed
    result = json.loads(Path(records[3]["folder"], "result.json").read_text())
    assert result["objective"] == records[3]["objective"]


def test_resuming_keeps_finished_runs_and_ends_as_if_uninterrupted(no_report):
    calls = []

    def counting(network):
        calls.append(1)
        if len(calls) == 105:
            raise RuntimeError("the simulator fell over")
        return corner(network, mark=2)

    task = Task(counting, 1, 2)
    with pytest.raises(TaskError):
        compare(task, out="out", **TINY)
    with pytest.raises(InputError, match="only 2 of its 6 runs"):
        load_comparison("out", task)
    resumed = run_design(read_manifest(Path("out"), task, []), Path("out"))
    assert 240 < len(calls) < 280  # the broken generation again, and a check of the task
    assert steady(resumed.records()) == steady(compare(task, **TINY).records())


@pytest.mark.parametrize("fault", [RuntimeError, KeyboardInterrupt])
def test_an_exception_carries_each_arms_runs_so_far(fault):
    calls = []

    def failing(network):
        calls.append(1)
        if len(calls) == 4 * 40 + 25:
            raise fault
        return corner(network, mark=2)

    with pytest.raises((TaskError, KeyboardInterrupt)) as caught:
        compare(Task(failing, 1, 2), **TINY)
    found = caught.value.results
    whole = compare(TASK, mark=2, **TINY).results
    assert {name: len(runs) for name, runs in found.items()} == {
        "novelty": 2,
        "objective": 2,
        "random": 1,
    }
    assert [run.objective for run in found["novelty"]] == [r.objective for r in whole["novelty"]]
    assert 0 < found["objective"][1].used < 25


@pytest.fixture
def pools(monkeypatch):
    """The sizes of the pools that are opened, on a machine with three cores."""
    sizes = []
    real = jobs.open_pool
    monkeypatch.setattr(jobs, "usable_cores", lambda: 3)

    def open_pool(workers, cluster):
        if workers > 1:
            sizes.append(workers)
        return real(min(workers, 2), cluster)

    monkeypatch.setattr(jobs, "open_pool", open_pool)
    return sizes


@pytest.mark.parametrize("unsendable", [False, True])
def test_long_work_goes_to_every_core_with_the_same_results(
    cli, no_report, pools, monkeypatch, unsendable
):
    only_here = "import multiprocessing; assert not multiprocessing.parent_process()" * unsendable
    Path("mine.py").write_text(TASK_FILE + only_here)
    command = ("compare", "mine.py:task", "--runs", 2, "--evaluations", 60, "--json")
    command += ("--set", "pop_size=10")
    monkeypatch.setattr(jobs, "_WORTH_WORKERS", -math.inf)
    _, alone, _ = cli(*command, "--workers", 1)
    assert not pools
    status, shared, errors = cli(*command)
    assert (status, pools, "one process" in errors) == (0, [3], unsendable)
    assert steady(map(json.loads, shared.splitlines())) == steady(
        map(json.loads, alone.splitlines())
    )


@pytest.mark.parametrize(("seconds_a_run", "long"), [(0.1, False), (0.5, False), (3, True)])
def test_work_is_long_if_some_seconds_of_it_are_left(
    cli, no_report, pools, monkeypatch, seconds_a_run, long
):
    clock = (50 + seconds_a_run * run for run in range(90))
    monkeypatch.setattr(jobs, "time", SimpleNamespace(monotonic=clock.__next__))
    assert cli(*XOR)[0] == 0
    assert bool(pools) == long


def test_a_comparisons_folder_never_loads_the_code_that_it_names(cli, refused, no_report):
    Path("mine.py").write_text(TASK_FILE)
    assert cli("compare", "mine.py:task", "--runs", 1, "--evaluations", 9, "--out", "out")[0] == 0
    Path("imported").unlink()
    assert "--task" in refused("show", "out")
    assert "--task" in refused("resume", "out")
    assert not Path("imported").exists()
    assert "Verdict" in cli("show", "out", "--task", "mine.py:task")[1]


def stored(change=lambda data: None):
    data = json.loads((SAMPLES / "comparison-1.json").read_text())
    change(data)
    Path("out").mkdir()
    Path("out/comparison.json").write_text(json.dumps(data))


def test_the_first_format_resumes_and_its_names_do_not_become_paths(cli, no_report):
    stored(lambda data: data["arms"][0].update(name="../../Else where"))
    assert cli("resume", "out")[0] == 0
    assert sorted(path.as_posix() for path in Path().glob("**/seed-*")) == [
        "out/1-else-where/seed-1",
        "out/2-random/seed-1",
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data.update(version=99), "newer"),
        (lambda data: data.update(arms=[]), "1 to 64 arms"),
        (lambda data: data.update(arms=7), "damaged"),
        (lambda data: data.update(runs=10**9), "runs must be"),
        (lambda data: data["arms"][0].update(name=["a"]), "printable"),
        (lambda data: data["arms"][0].pop("plan"), "'plan' is missing"),
        (lambda data: data["arms"][1]["plan"].update(evaluations=7), "do not share"),
    ],
)
def test_a_damaged_comparison_is_refused(refused, change, cause):
    stored(change)
    error = refused("resume", "out")
    assert cause in error
    assert "comparison.json" in error


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags = []
        self.text = []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text.append(data)


@pytest.mark.filterwarnings("error")
def test_the_report_stands_alone_and_names_stay_text():
    names = ["<script>alert(1)</script>", r"=1+$\oops$", "_größe"]
    comparison = compare(TASK, "novelty", variants={name: {} for name in names}, **TINY)
    page = Page(comparison.write_report("out"))
    assert {*names, *comparison.verdict} <= set(page.text)
    assert not {"script", "link", "a"} & {tag for tag, _ in page.tags}
    sources = [attributes["src"] for _, attributes in page.tags if "src" in attributes]
    assert [source[:22] for source in sources] == ["data:image/png;base64,"] * 3
    with open("out/runs.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["arm"] for row in rows[::2]] == [names[0], f"'{names[1]}", names[2]]
    assert [float(r["objective"]) for r in rows] == [r["objective"] for r in comparison.records()]


def test_the_base_install_gives_the_table_the_figure_and_the_same_columns(python):
    extras = ["scipy", "numba", "tqdm", "deap", "cloudpickle"]
    script = f"import sys; sys.modules.update(dict.fromkeys({extras})); import runpy; "
    script += "runpy.run_module('neat_novelty', run_name='__main__')"
    process = python("-c", script, *XOR, "--out", "out")
    assert (process.returncode, process.stderr) == (0, "")
    assert "0 of 2" in process.stdout
    assert "95%" not in process.stdout
    assert process.stdout.count("need the [experiments] extra") == 1
    assert Path("out/comparison.png").read_bytes().startswith(b"\x89PNG")
    files = Path("out/runs.csv"), SAMPLES / "runs-1.csv"
    written, sample = (next(csv.DictReader(file.read_text().splitlines())) for file in files)
    assert written.keys() - {"coverage", "qd_score"} == sample.keys()
    assert written["format_version"] == sample["format_version"] == "1"


def test_the_curves_show_the_runs():
    unmarked = compare(TASK, "novelty", 6, evaluations=40, pop_size=10, mark=2)
    mark = np.median(unmarked.samples[0].objectives)  # so that some runs pass it, and some do not
    comparison = compare(TASK, "novelty", 6, evaluations=40, pop_size=10, mark=float(mark))
    waits = sorted(run.evaluations for run in comparison.results["novelty"] if run.solved)
    x, y = summary_figure(comparison).axes[0].lines[0].get_data()
    assert 0 < len(waits) < 6
    assert (list(x[1:]), y[0], y[-1]) == ([*waits, 40], 0, len(waits) / 6)
    comparison = compare(TASK, "novelty", 3, evaluations=40, pop_size=10, mark=2)
    _, y = summary_figure(comparison).axes[0].lines[0].get_data()
    assert y[-1] == sorted(run.objective for run in comparison.results["novelty"])[1]


def test_behaviours_are_drawn_on_the_same_axes():
    comparison = compare(TASK, variants={"large": {"scale": 50}}, **TINY)
    limits = {(a.get_xlim(), a.get_ylim()) for a in behaviors_figure(comparison).axes}
    assert len(limits) == 1
    assert limits.pop()[0][1] >= comparison.results["large"][0].behaviors[:, 0].max() > 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(1, 1), (250_000, 1), (250_000, 2), (1, 3), (20_000, 30)])
def test_the_default_picture_shows_the_one_far_behaviour(shape):
    behaviors = np.zeros(shape)
    behaviors[len(behaviors) // 3, -1] = 9
    figure = new_figure(3, 3)
    draw_behaviors(figure.subplots(), behaviors)
    figure.canvas.draw()
    assert 8.9 < max(*figure.axes[0].get_ylim(), *figure.axes[0].get_xlim() * (shape[1] > 3)) < 11


@pytest.fixture
def short_maze(monkeypatch):
    """A search of maze-hard has 45 evaluations, and its usual comparison two runs of 30."""
    monkeypatch.setattr("neat_novelty.tasks.maze.task.MazeTask.evaluations", 45)
    usual = tasks.UsualComparison(30, 2, "objective,random")
    monkeypatch.setitem(tasks._COMPARISONS, "maze-hard", usual)


@pytest.mark.parametrize(
    ("options", "budget"),
    [
        ({}, 30),
        ({"methods": "objective,random"}, 30),
        ({"encodings": "neat"}, 30),
        ({"variants": {"few": {"k": 3}}}, 30),
        ({"vary": {"k": [1, 2]}}, 30),
        ({"config": "default"}, 30),
        ({"config": "paper"}, 45),
        ({"methods": "objective,random", "evaluations": 20}, 20),
    ],
)
def test_naming_arms_keeps_the_budget_of_a_tasks_usual_comparison(short_maze, options, budget):
    results = compare("maze-hard", pop_size=10, **options).results
    assert [run.used for run in results["random"]] == [budget, budget]


def test_compare_has_the_short_budget_on_the_command_line_and_watch_the_full_one(
    cli, short_maze, no_report, monkeypatch
):
    arguments = ("maze-hard", "--methods", "objective,random", "--set", "pop_size=10")
    assert "a budget of 30 evaluations" in cli("compare", *arguments)[1]

    def finish(race, path):
        while any(search.running for search in race.searches):
            race.step()

    monkeypatch.setattr("neat_novelty.comparison.watching.window.animate", finish)
    assert "not solved in 45 evaluations" in cli("watch", *arguments, "--seed", 1)[1]
