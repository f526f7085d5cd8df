"""The docs' commands, links and tutorial."""

import re
import runpy
import shlex
import sys
from importlib import import_module
from pathlib import Path

import pytest

from neat_novelty.base.arguments import Parser
from neat_novelty.tasks import BUILT_IN

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "benchmarks" / "README.md", *sorted(ROOT.glob("docs/*/*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def commands(page):
    text = page.read_text(encoding="utf-8")
    found = re.findall(r"python -m neat_novelty ([a-z][^`&\n]*)", text)
    return [shlex.split(command, comments=True) for command in found]


@every_page
def test_commands_are_well_formed(page):
    for name, *arguments in commands(page):
        parser = Parser(prog=name, conflict_handler="resolve")
        import_module(f"neat_novelty.cli.{name}").add_arguments(parser)
        task = getattr(parser.parse_args(arguments), "task", None)
        assert task is None or task in BUILT_IN or ":" in task


@every_page
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


def test_the_tutorial(cli, monkeypatch, capsys):
    page = ROOT / "docs" / "tutorials" / "own-task.md"
    task, *scripts = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
    assert len([line for line in task.splitlines() if line]) <= 10
    Path("mytask.py").write_text(task)
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.delitem(sys.modules, "mytask", raising=False)
    for command in commands(page):
        smaller = ("--runs", 2, "--evaluations", 600) if command[0] == "compare" else ()
        assert cli(*command, *smaller)[0] == 0
    assert '"solved": true' in Path("first/result.json").read_text()
    assert "can be clear with fewer than" in Path("study/report.html").read_text(encoding="utf-8")
    config = (ROOT / "config-xor").read_text(encoding="utf-8")
    Path("my-config").write_text(re.sub(r"num_outputs\s*= 1", "num_outputs = 2", config))
    for script in scripts:
        exec(script, {})
    output = capsys.readouterr().out
    assert output.startswith("True ") and "60 behaviours archived" in output


def test_the_players_learn_the_moves_that_the_tutorial_prints(capsys):
    page = (ROOT / "docs" / "tutorials" / "self-play.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)), {})
    perfect = str({pile: pile % 4 for pile in range(1, 12) if pile % 4})
    assert perfect in page and capsys.readouterr().out.startswith(perfect)


def test_the_guide_to_extending(cli, python):
    page = ROOT / "docs" / "reference" / "extending.md"
    blocks = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
    Path("toys.py").write_text("\n\n".join(blocks))
    assert python("toys.py").stdout.split() == ["True"] * 5
    for command in commands(page):
        assert cli(*command)[0] == 0


def test_the_settings_reference_is_that_of_the_code():
    pytest.importorskip("mujoco")  # for the robots' tables
    script = runpy.run_path(str(ROOT / "docs" / "write_settings.py"))
    assert script["current"]() == script["PAGE"].read_text(encoding="utf-8")


def test_the_term_project(cli):
    page = ROOT / "docs" / "tutorials" / "term-project.md"
    (task,) = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
    Path("arm.py").write_text(task)
    for command in commands(page):
        smaller = ("--runs", 1, "--evaluations", 400) if command[0] == "compare" else ()
        assert cli(*command, *smaller)[0] == 0
    for picture in "map/gallery.png", "methods/coverage.pdf", "sweep/sweep.svg":
        assert Path(picture).stat().st_size > 1_000
