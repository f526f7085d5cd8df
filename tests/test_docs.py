"""The docs' commands, links and tutorial."""

import inspect
import re
import runpy
import shlex
import shutil
import sys
from importlib import import_module
from pathlib import Path

import pytest

import neat_novelty
from neat_novelty.base.arguments import Parser
from neat_novelty.scoring import methods
from neat_novelty.tasks import BUILT_IN

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("benchmarks/*.md"), *ROOT.glob("docs/*/*.md")])
WRITER = runpy.run_path(str(ROOT / "docs" / "write_reference.py"))
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def commands(page):
    text = page.read_text(encoding="utf-8")
    found = re.findall(r"python -m neat_novelty ([a-z][^`&\n]*)", text)
    return [shlex.split(command, comments=True) for command in found]


@every_page
def test_commands_are_well_formed(page):
    for name, *arguments in commands(page):
        arguments = [word for word in arguments if word != "--help"]
        parser = Parser(prog=name, conflict_handler="resolve")
        import_module(f"neat_novelty.cli.{name}").add_arguments(parser)
        task = getattr(parser.parse_args(arguments), "task", None)
        assert task is None or task in BUILT_IN or ":" in task


@every_page
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for file, section in links:
        target = page.parent / file if file else page
        assert target.exists(), file
        if section:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
            assert section in anchors, (file, section)


def test_every_picture_is_shown():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [path.name for path in ROOT.glob("docs/images/*") if f"/{path.name})" not in text] == []


def test_the_manual_is_short():
    words = {page: len(page.read_text(encoding="utf-8").split()) for page in PAGES}
    assert words[ROOT / "README.md"] <= 900 and sum(words.values()) <= 28_000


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
    for script in scripts:
        exec(script, {})
    assert capsys.readouterr().out.startswith("True ")


def test_each_step_from_neat_python_solves_xor(capsys):
    page = (ROOT / "docs" / "tutorials" / "neat-python.md").read_text(encoding="utf-8")
    shutil.copy(ROOT / "config-xor", "config-xor")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)), {})
    assert capsys.readouterr().out.split() == ["True"] * 4
    assert re.findall(r"  # (\d)\n", page) == list("12345")


def test_the_players_learn_the_moves_that_the_tutorial_prints(capsys):
    page = (ROOT / "docs" / "tutorials" / "self-play.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)), {})
    perfect = "{'right_moves': 9}"
    assert perfect in page and capsys.readouterr().out.splitlines() == [perfect] * 2


def test_the_flocks_champion_passes_every_wall_alone(capsys):
    page = (ROOT / "docs" / "tutorials" / "flock.md").read_text(encoding="utf-8")
    exec(re.findall(r"```python\n(.*?)```", page, re.S)[0], {"__name__": "__main__"})
    assert "`[ True]`" in page and capsys.readouterr().out == "[ True]\n"


def test_the_guide_to_extending(cli, python):
    page = ROOT / "docs" / "reference" / "extending.md"
    blocks = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
    Path("toys.py").write_text("\n\n".join(blocks))
    assert python("toys.py").stdout.split() == ["True"] * 5
    for command in commands(page):
        assert cli(*command)[0] == 0


@pytest.mark.parametrize("page", WRITER["PAGES"], ids=lambda page: page.name)
def test_the_reference_is_that_of_the_code(page):
    fresh = WRITER["PAGES"][page]()
    assert fresh == page.read_text(encoding="utf-8"), "Run python docs/write_reference.py"


@pytest.mark.parametrize("name", sorted({*neat_novelty.__all__} - {"InputError", "TaskError"}))
def test_the_reference_describes_each_argument_of_each_export(name):
    export = getattr(neat_novelty, name)
    parts = [part for part in inspect.getdoc(export).split("\n\n") if "Raises:" not in part]
    described = [n.strip("*") for part in parts for names in WRITER["entries"](part) for n in names]
    assert name in WRITER["API"] and name in dir(neat_novelty)
    assert sorted(described) == sorted(inspect.signature(export).parameters)


def test_the_reference_describes_each_method():
    described = WRITER["entries"](methods.__doc__.split("\n\n")[1])
    assert sorted(described) == sorted((method.name,) for method in methods.METHODS)


def test_the_term_project(cli):
    page = ROOT / "docs" / "tutorials" / "term-project.md"
    (task,) = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
    Path("arm.py").write_text(task)
    for command in commands(page):
        smaller = ("--runs", 1, "--evaluations", 400) if command[0] == "compare" else ()
        assert cli(*command, *smaller)[0] == 0
    for picture in "map/gallery.png", "methods/coverage.pdf", "sweep/sweep.svg":
        assert Path(picture).stat().st_size > 1_000
