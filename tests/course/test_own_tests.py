"""`check --tests`: an assignment that the instructor has varied."""

import json
import re
from pathlib import Path

import pytest

from neat_novelty.course.starter import SOLUTIONS
from tests.course.classes import PLAIN, RIGHT, SEARCH, STYLES, XOR, files_of, write

TEACHING = Path(__file__).parents[2] / "docs" / "tutorials" / "teaching.md"
TESTS = '''
from noveltySearch import NoveltySearch

def test_passes():
    assert NoveltySearch(1, 2, 0).distance((0,), (2,)) == 2

def test_size():
    """Count
    again."""
    size = NoveltySearch(1, 2, 0).getArchiveSize()
    assert (
        size == 7
    ), f"It was {size}."

def test_method():
    """Add a method called clear."""
    NoveltySearch(1, 2, 0).clear()
'''


@pytest.fixture
def rows(cli):
    def run(*arguments):
        output = cli("check", "--json", "--tests", "own.py", *arguments)[1]
        return [json.loads(line) for line in output.splitlines()]

    return run


def failed(row):
    return [part["part"] for part in row["parts"] if not part["passed"]]


def test_the_worked_variation_costs_our_solution_marks_and_a_right_answer_none(rows):
    page = TEACHING.read_text(encoding="utf-8").partition("## Vary the assignment")[2]
    tests, points = (
        re.search(rf"```{kind}\n(.*?)```", page, re.S)[1] for kind in ("python", "text")
    )
    write(".", {"own.py": tests, "points.csv": points})
    nearest = "self.saved.remove(min(self.saved[:-1], key=lambda q: self.distance(p, q)))"
    write("class/right", RIGHT | {SEARCH: PLAIN[SEARCH].replace("self.saved.pop(0)", nearest)})
    write("class/ours", {file: SOLUTIONS[file].read_text(encoding="utf-8") for file in RIGHT})
    write("class/newest", RIGHT | {SEARCH: PLAIN[SEARCH].replace("pop(0)", "pop()")})
    newest, ours, right = rows("class", "--points", "points.csv")
    assert (right["points"], right["max_points"]) == (100, 100)
    assert failed(ours) == failed(newest) == ["test_forgetting"] and ours["points"] == 90


def test_each_test_is_a_part_with_its_docstring_as_the_hint(cli):
    write(".", {"own.py": TESTS, "points.csv": "test_size, 2.5\nmain, 0"})
    options = ("--tests", Path("own.py").absolute(), "--points", "points.csv")
    cli("check", write("jo", RIGHT), *options, "--feedback", "pages", "--gradescope", "r.json")
    page = Path("pages/jo.txt").read_text()
    assert "This is not so: size == 7. It was 0.\n        Hint: Count again.\n" in page
    assert "own.py, line 17: test_method raised AttributeError" in page
    assert "Hint: Add a method called clear." in page and str(Path.cwd()) not in page
    assert " main " not in page and "Points: 100 of 112.5." in page
    results = json.loads(Path("r.json").read_text())["tests"]
    assert [(test["name"], test["score"], test["max_score"]) for test in results[-3:]] == [
        ("own.py: test_passes", 10, 10),
        ("own.py: test_size", 0, 2.5),
        ("own.py: test_method", 0, 10),
    ]


def test_tests_import_the_students_file_under_any_name_and_never_ours(rows):
    write(".", {"own.py": TESTS.partition("def test_size")[0], SEARCH: PLAIN[SEARCH]})
    for style in STYLES:
        write(f"class/{style.stem}", files_of(style))
    write("class/x_renamed", {"mine.py": PLAIN[SEARCH] + "sys.exit(1)"})
    write("class/y_missing", {XOR: PLAIN[XOR]})
    *others, missing = rows("class")
    assert [row["parts"][-1]["passed"] for row in others] == [True] * (len(STYLES) + 1)
    assert missing["parts"][-1]["example"] == "There is no noveltySearch.py."
    assert not missing["held"]


def test_a_test_may_run_the_students_file_by_the_handouts_name(rows):
    tests = """
import runpy, subprocess, sys
def test_process(): assert b"usage" in subprocess.check_output([sys.executable, "noveltySearch.py"])
def test_module(): assert runpy.run_module("noveltySearch")["NoveltySearch"]
"""
    write(".", {"own.py": tests})
    (row,) = rows(write("jo", {"noveltySearch (1).py": PLAIN[SEARCH], XOR: PLAIN[XOR]}))
    assert failed(row) == []


def test_a_slip_in_the_instructors_test_holds_the_mark(rows):
    write(".", {"own.py": "def test_a(): assert math.isclose(1, 1)"})
    (row,) = rows(write("jo", RIGHT))
    assert row["held"] and "own.py, line 1: name 'math' is not defined." in row["notes"]


def test_parts_that_build_on_a_varied_method_accept_a_copy_of_its_work(rows):
    write(".", {"own.py": "def test_a(): pass", "points.csv": "distance 0\nsparseness 0"})
    nearest = "sorted(sum(abs(a - b) for a, b in zip(p, q)) for q in self.saved)[:self.k]"
    median = f"statistics.median({nearest} or [0])"
    inline = "import statistics\n" + (
        PLAIN[SEARCH]
        .replace(") ** 2", ").__abs__()")
        .replace("sqrt(total)", "total")
        .replace("sum(distances[:self.k])", f"sum({nearest})")
        .replace("self.distFromkNearest(p) / self.k", median)
        .replace("s = self.sparseness(p)", f"s = {median}")
    )
    write("class/inline", RIGHT | {SEARCH: inline})
    write("class/newest", RIGHT | {SEARCH: inline.replace("pop(0)", "pop()")})
    write("class/stubs", RIGHT | {SEARCH: inline.replace(median, "0")})
    found = rows("class", "--points", "points.csv")
    assert list(map(failed, found)) == [[], ["addToArchive"], ["addToArchive"]]


def test_each_test_has_its_own_time_and_its_own_modules(rows, monkeypatch):
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    tests = "import learner, os\n"
    tests += "".join(f"def test_ends_{n}(): os._exit(0)\n" for n in range(3))
    tests += "def test_hangs():\n    while True: pass\n"
    tests += "def test_spoils(): del learner.Learner\ndef test_later(): assert learner.Learner\n"
    write(".", {"own.py": tests + "def test_false(): assert False\n"})
    (row,) = rows(write("jo", {"learner.py": PLAIN["learner.py"]}), "--timeout", 3)
    assert failed(row) == ["test_ends_0", "test_ends_1", "test_ends_2", "test_hangs", "test_false"]


def test_a_part_worth_nothing_is_not_run(rows, tmp_path):
    trace = f"open({str(tmp_path / 'ran')!r}, 'w')"
    points = "test_b 0\nsaveArchive 0\nsettings 0\nbehaviour 0\nfitness 0\nnovelty_chromo 0"
    write(".", {"own.py": f"def test_a(): pass\ndef test_b(): {trace}"})
    write(".", {"points.csv": points + "\narchive.dat 0"})
    search = PLAIN[SEARCH].replace('with open(filename, "w")', f"with {trace}")
    (row,) = rows(write("jo", {SEARCH: search, "answers.pdf": "%PDF"}), "--points", "points.csv")
    assert (row["points"], row["max_points"], row["total"], row["notes"]) == (70, 70, 8, [])
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("def check(): assert 1", "has no test"),
        ("def test_a(:\n", "line 1"),
        ("def test_a(tmp_path): assert 1", "not a plain test"),
        ("def test_a(): return 1 == 2", "not a plain test"),
        ("def test_a(): assert (yield)", "not a plain test"),
        ("async def test_a(): assert 0", "not a plain test"),
        ("def test_a(): pass\nclass A:\n    def test_b(self=0): assert 0", "line 3"),
        ("def test_a(): assert 0\ndef test_a(): pass", "twice"),
    ],
)
def test_a_test_that_could_not_fail_is_refused(refused, text, said):
    assert said in refused(
        "check", write("jo", RIGHT), "--tests", write(".", {"t.py": text}) / "t.py"
    )


def test_points_for_a_test_need_its_file(refused):
    write(".", {"p": "test_size, 5"})
    assert "--tests" in refused("check", write("jo", RIGHT), "--points", "p")
