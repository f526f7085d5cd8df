"""What `show` exports, and what it says of a champion that no longer fits the record."""

from pathlib import Path

import numpy as np
import pytest

from neat_novelty.vectors import Vector

TASK = """
from neat_novelty import Outcome, Task
task = Task(lambda vector: Outcome(vector, vector.sum()), parameters=2)
"""
AGAIN = ("a", "--task", "plane.py")


@pytest.fixture(autouse=True)
def run(cli, in_empty_folder):
    Path("plane.py").write_text(TASK)
    cli("run", "plane.py", "--seed", 1, "--evaluations", 100, "--out", "a")


def test_an_export_is_titled_as_a_member_and_never_replaces_another(cli, monkeypatch):
    drawn = []
    monkeypatch.setattr("neat_novelty.cli.show.save_figure", lambda f, _: drawn.append(f))
    cli("show", *AGAIN, "--member", 5)
    assert drawn[0].axes[2].get_title() == "Member 5"
    first = Path("a/member-5/champion.json").read_bytes()
    cli("resume", *AGAIN, "--evaluations", 1000)
    for _ in range(2):
        assert "member-5-2" in cli("show", *AGAIN, "--member", 5)[1]
    assert Path("a/member-5/champion.json").read_bytes() == first
    assert len(list(Path("a").glob("member-*"))) == 2


def test_an_edited_champion_is_not_blamed_on_the_task(cli):
    np.zeros(2).view(Vector).save("a/champion.json")
    said = cli("show", *AGAIN)[1]
    assert "The champion has changed" in said and "The task" not in said
