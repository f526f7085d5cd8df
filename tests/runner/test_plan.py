"""Which settings a run takes, and what is said of those that it does not."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

from neat_novelty import Outcome, Scorer, Task, compare, search
from neat_novelty.errors import InputError
from neat_novelty.runner.planning import make_plan

SHORT = ("--evaluations", 300, "--seed", 1)


class Edge(Scorer):
    def __init__(self, w=1):
        self.w = w

    def fitness(self, outcomes, new):
        return self.w * outcomes.objectives


def test_an_unknown_setting_gets_a_short_line():
    with pytest.raises(InputError, match=r"Edge\(w=3\)"):
        search("xor", method=Edge, w=3)
    with pytest.raises(InputError, match=r"'pop_size'. 'run xor --help'") as error:
        search("xor", method=Edge, popsize=3)
    assert len(str(error.value)) < 100


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("run xor --method blend", "xor does not take the method blend. It takes novelty, "),
        ("compare xor --methods novelty,map-elites", "does not take the method map-elites"),
        ("run xor --encoding hyperneat", "does not take the encoding hyperneat"),
        ("run xor --method blender", "unknown method"),
    ],
)
def test_what_a_task_lacks_is_not_called_unknown(refused, line, said):
    assert said in refused(*line.split())


def test_the_help_says_whose_a_setting_is(cli, capsys):
    with pytest.raises(SystemExit):
        cli("run", "xor", "-h")
    shared, own, rest = re.split("Only for novelty:|Seldom changed", capsys.readouterr().out)
    assert "pop_size = 150\n      Each generation has" in shared and "bias_init_mean = " in rest
    assert re.findall(r"(\w+) = ", own) == ["k", "limit", "threshold"]


def test_a_run_remarks_on_a_setting_that_its_method_does_not_use(cli):
    arguments = ("run", "xor", *SHORT, "--set", "k=3", "--set", "pop_size=50")
    status, _, said = cli(*arguments, "--method", "objective")
    assert (status, said) == (0, "objective does not use k, which is for novelty.\n")
    assert cli(*arguments)[2] == ""


def test_xor_takes_the_working_folders_config_and_keeps_it(cli):
    Path("config-xor").write_text("[NEAT]\npop_size = 20\n")
    assert make_plan("xor", config="default")[1].config["NEAT"]["pop_size"] == 150
    said = cli("run", "xor", "--evaluations", 40, "--seed", 1, "--out", "a")[2]
    assert str(Path("config-xor").absolute()) in said
    Path("config-xor").write_text("[NEAT]\npop_size = 40\n")
    assert json.loads(cli("resume", "a", "--evaluations", 80, "--json")[1])["generations"] == 4


def test_the_labs_rule_fills_the_historys_novelty_columns(cli):
    cli("run", "xor", *SHORT, "--out", "a")
    rows = list(csv.DictReader(Path("a/history.csv").read_text().splitlines()))
    assert all(float(row["best_novelty"]) > float(row["mean_novelty"]) > 0 for row in rows)
    assert int(rows[-1]["archive_size"]) == len(Path("a/archive.dat").read_text().splitlines())


def test_an_argument_that_is_taken_for_a_setting_is_pointed_to():
    with pytest.raises(InputError, match="evaluations=N"):
        search("xor", generations=10)
    with pytest.raises(InputError, match=r"methods=\["):
        compare("xor", method="blend")


def test_a_search_starts_from_a_result_or_a_member_and_says_what_else_is_wrong():
    task = Task(lambda vector: Outcome(vector, vector[0]), parameters=2)
    result = search(task, seed=1, evaluations=100)
    member = result.repertoire[3]
    starts = make_plan(task, start=[result, member])[1].start
    assert [s["values"] for s in starts] == [result.champion.tolist(), member.behavior.tolist()]
    with pytest.raises(InputError, match=r"^start: its values must be .* from -1 to 1"):
        search(task, start=[np.full(2, 3)])
    with pytest.raises(InputError, match="neat cannot begin from this Vector"):
        search("xor", start=result)
