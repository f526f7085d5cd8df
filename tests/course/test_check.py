"""`check`, on right answers in many styles and on planted mistakes."""

import csv
import json
import re
import shutil
from pathlib import Path

import pytest

from neat_novelty.course.rubric import LEARNER_FILE, RUBRIC, SEARCH_FILE, XOR_FILE
from neat_novelty.course.starter import SOLUTIONS as OURS
from neat_novelty.course.starter import starter_files
from tests.course.classes import PLAIN, RIGHT, STYLES, files_of
from tests.course.classes import write as hand_in

ROOT = Path(__file__).parents[2]
DEMO = 'ns.saveArchive("test.dat")'
FIRST = "for i in range(100):\n        ns.addToArchive([random.random(), random.random()])"
REUSED = "p = []\n    for i in range(100):\n        p[:] = random.random(), random.random()"
REUSED += "; ns.addToArchive(p)"
SECOND = "    for i in range(100):\n        ns.addToArchive([random.random() / 2"

# The part at fault, some text of the plain submission, and what takes its place.
MISTAKES = {
    SEARCH_FILE: [
        ("__init__", "self.limit = limit", "self.limit = k"),
        ("distance", "sqrt(total)", "total"),
        ("distance", "range(len(p1))", "range(2)"),
        ("distFromkNearest", "distances.sort()", "distances.sort(reverse=True)"),
        ("distFromkNearest", "[:self.k]", "[1:self.k + 1]"),
        ("sparseness", "(p) / self.k", "(p) / max(1, len(self.saved))"),
        ("addToArchive", "return s\n", "return self.sparseness(p)\n"),
        ("addToArchive", "pop(0)", "pop()"),
        ("addToArchive", "> self.limit", ">= self.limit"),
        ("addToArchive", "s > self.threshold", "s >= self.threshold"),
        ("addToArchive", "< self.k or", "<= self.k or"),
        ("getArchiveSize", "return len(self.saved)", "return self.limit"),
        ("saveArchive", '" ".join', '",".join'),
        ("saveArchive", '"w"', '"a"'),
        ("sparseness", "(p) / self.k", "(p) / self.k if self.saved else 1"),
        ("saveArchive", "%.2f", "%.1f"),
        ("main", SECOND, f"    {DEMO}; ns.saveArchive = str\n{SECOND}"),
        ("main", SECOND, f"    ns.saved.clear()\n{SECOND}"),
        ("main", "random.random(), random.random()", "random.random() * 0.8, random.random()"),
        ("main", "float(sys.argv[3])", "0.3"),
        ("main", "round(ns.sparseness(p), 2)", "ns.distFromkNearest(p)"),
        ("main", "!= 4", "< 2"),
        ("main", FIRST, REUSED),
    ],
    XOR_FILE: [
        ("settings", "10, 150", "10, 100"),
        ("behaviour", "addToArchive(point)", "addToArchive([error])"),
        ("fitness", "= ns.addToArchive(point)", "= ns.addToArchive(point) - error"),
        ("fitness", "run.record(", "genome.fitness = ns.sparseness(point); run.record("),
        ("novelty_chromo", "record(net, error)", "record(net, 1 / (1 + genome.fitness))"),
        ("settings", "    for _, genome", "    ns.saved.clear()\n    for _, genome"),
        ("behaviour", "addToArchive(point)", "addToArchive(sorted(point))"),
        ("fitness", "= ns.addToArchive(point)", "= ns.addToArchive(point) + (error < 0.04)"),
        (
            "behaviour",
            "point = [net",
            "point = globals().setdefault(f'p{_ % 9}', []); point[:] = [net",
        ),
        ("fitness", "genome.fitness = ns", "fitness = ns"),
        ("novelty_chromo", "(a - b) ** 2", "(a - b)"),
        ("novelty_chromo", "record(net, error)", "record(net, error / 4)"),
        ("novelty_chromo", "record(net,", "record(genome,"),
        ("archive.dat", 'ns.saveArchive("archive.dat")', ""),
        ("archive.dat", "ns.saveArchive(", "run.solved and ns.saveArchive("),
        ("archive.dat", "run.finish()", "run.finish(); undefined"),
    ],
    LEARNER_FILE: [
        ("decide", "self.me.memory.decide(q)", "self.me.memory.decide([-x for x in q])"),
        ("decide", "self.me.memory.decide(q)", "q.index(max(q))"),
        ("best value", "max(q)", "min(q)"),
        ("best value", "max(q)", "q[a]"),
        ("best value", "max(q)", "max(self.me.run_network(s0))"),
        ("best value", "max(q)", "max(0, max(q))"),
        ("learn", "if self.last:", "if self.last and self.last[1]:"),
        ("learn", "if self.last:", "if self.last and self.last[2]:"),
        ("first step", "self.last = s, a, r", "Learner.last = s, a, r; vars(self).pop('last', 0)"),
        ("target", "if i == a0 else Network.NO_TARGET", ""),
        ("target", "i == a0", "i == a"),
        ("target", "s, a, r\n", "s, q.index(q[a]), r\n"),
        ("target", "r0 + ", "r + "),
        ("learn", "run_network(s0,", "run_network(s,"),
        ("first step", "if self.last:", "if True:"),
        ("first step", "self.last = None", "pass"),
        ("first step", "self.last = None", "self.last = critter.sensory_state(), 0, 0"),
    ],
}


def changed(file, old, new):
    assert PLAIN[file].count(old) == 1
    return {file: PLAIN[file].replace(old, new)}


@pytest.fixture
def failures(cli):
    """The failed parts of each submission."""

    def run(*arguments):
        status, output, _ = cli("check", "--json", *arguments)
        records = [json.loads(line) for line in output.splitlines()]
        failed = [[part for part in record["parts"] if not part["passed"]] for record in records]
        assert status == any(failed)
        assert all(part["example"] and part["hint"] for parts in failed for part in parts)
        return [[part["part"] for part in parts] for parts in failed]

    return run


def test_our_solutions_and_six_others_pass(failures):
    ours = {name: path.read_text() for name, path in OURS.items()}
    folders = [
        hand_in(style.stem, {XOR_FILE: ours[XOR_FILE]} | files_of(style)) for style in STYLES
    ]
    assert failures(hand_in("ours", ours), *folders) == [[]] * 7


@pytest.mark.parametrize("file", MISTAKES)
def test_each_mistake_fails_its_own_part_and_no_other(failures, file):
    beside = {SEARCH_FILE: PLAIN[SEARCH_FILE]} if file == XOR_FILE else {}
    paths = [
        hand_in(str(number), beside | changed(file, old, new)) / file
        for number, (_, old, new) in enumerate(MISTAKES[file])
    ]
    assert failures(*paths) == [[part] for part, *_ in MISTAKES[file]]


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        (XOR_FILE, '"novelty_chromo"', '"neat_chromo"', "not saved under that name"),
        (SEARCH_FILE, "range(len(p1))", "xrange(len(p1))", "Python 2"),
        (LEARNER_FILE, "if self.last:", "if self.last and self.last[1]:", "After action 0 "),
        (LEARNER_FILE, "self.me.parameters.DISCOUNT", "0.8", "when the critter's DISCOUNT changes"),
        (LEARNER_FILE, "self.me.parameters.DISCOUNT", "0.5", "when the critter's DISCOUNT changes"),
        (LEARNER_FILE, "r0 + ", "r + ", "Whose reinforcement"),
        (LEARNER_FILE, "if self.last:", "if True:", "no last step to learn from"),
        (SEARCH_FILE, "def addToArchive", "def add_to_archive", "there is add_to_archive"),
        (SEARCH_FILE, "import random", "import randon", "Did you mean 'random'"),
        (SEARCH_FILE, "import sqrt", "import sqr", "spelling of the imported name"),
        (SEARCH_FILE, "self.distFromkNearest(p) /", "distFromkNearest(p) /", "needs `self.`"),
    ],
)
def test_the_hint_names_the_cause(cli, file, old, new, said):
    folder = hand_in("one", {SEARCH_FILE: PLAIN[SEARCH_FILE]} | changed(file, old, new))
    assert said in cli("check", "--json", folder / file)[1]


def test_a_line_outside_the_loop_is_blamed_on_the_fitness(cli):
    line = "        genome.fitness = ns.addToArchive(point)\n"
    record = "        run.record(net, error)\n"
    output = cli(
        "check", hand_in("one", RIGHT | changed(XOR_FILE, line + record, record + line[4:]))
    )[1]
    assert "fitness of 1 of the 150" in output.split("FAIL")[1] and "82 of 100" in output


@pytest.mark.parametrize(
    ("files", "notes"),
    [
        ({"ANSWERS.md": "Yes."}, []),
        ({"jo_answers.PDF": "%PDF"}, []),
        ({}, ["There is no ANSWERS.md."]),
        (
            {"ANSWERS.md": starter_files()["ANSWERS.md"].replace("Name:", "Name: Jo")},
            ["ANSWERS.md is empty, or just as it was handed out."],
        ),
        (
            {"ANSWERS.md": "Yes.", LEARNER_FILE: "\n\nx = = 1"},
            ["learner.py, line 3: invalid syntax"],
        ),
    ],
)
def test_a_row_notes_what_a_marker_would_ask(cli, files, notes):
    folder = hand_in("one", {LEARNER_FILE: PLAIN[LEARNER_FILE]} | files)
    assert json.loads(cli("check", folder, "--json")[1])["notes"] == notes


def test_untouched_starters_fail_every_part(cli, failures):
    cli("starter", "lab", "lab")
    cli("starter", "bunnies", "bunnies")
    assert failures("lab", "bunnies") == [
        [*RUBRIC[SEARCH_FILE], *RUBRIC[XOR_FILE]],
        [*RUBRIC[LEARNER_FILE]],
    ]
    assert "Begin here, with step 1 of ASSIGNMENT.md" in cli("check", "lab")[1].split("FAIL")[1]


def test_a_starter_with_our_answers_passes_and_is_never_overwritten(cli, failures):
    cli("starter", "lab", "lab")
    skeleton = Path("lab", SEARCH_FILE).read_text()
    assert skeleton.count("NotImplementedError") == 8 and "return " not in re.sub(
        r'(?s)""".*?"""', "", skeleton
    )
    assert "addToArchive" not in Path("lab", XOR_FILE).read_text()
    for name in SEARCH_FILE, XOR_FILE:
        shutil.copy(OURS[name], "lab")
    Path("lab/config-xor").unlink()
    assert "Wrote config-xor in" in cli("starter", "lab", "lab")[1]
    assert failures("lab") == [[]]


def test_a_hang_a_crash_or_a_prompt_costs_only_its_own_part(failures):
    troubles = {
        "distance": ("total = 0", "while True: pass"),
        "sparseness": ("return self.distFromkNearest(p) / self.k", "import os; os._exit(3)"),
        "main": ('print("size"', 'input("size?"); print("size"'),
    }
    for part, (old, new) in troubles.items():
        hand_in(f"class/{part}/lab3", {XOR_FILE: PLAIN[XOR_FILE]} | changed(SEARCH_FILE, old, new))
    before = sorted(Path().rglob("*"))
    assert failures("class", "--timeout", 3) == [[part] for part in sorted(troubles)]
    assert sorted(Path().rglob("*")) == before


def test_a_submission_runs_with_its_own_files_and_the_starters(failures):
    search = PLAIN[SEARCH_FILE].replace("from math import sqrt", "from util.roots import sqrt")
    search = search.replace('"test.dat"', 'open("data/name").read() + open("../data/end").read()')
    search = "import sys; sys.stdout.reconfigure(encoding='utf-8')\n" + search
    files = {f"src/{SEARCH_FILE}": search, f"src/{XOR_FILE}": "import neatXOR\n" + PLAIN[XOR_FILE]}
    files |= {"src/util/roots.py": "from math import sqrt", "data/name": "test", "data/end": ".dat"}
    learner = PLAIN[LEARNER_FILE].replace("if self.last:", "if self.me.steps_lived > 1:")
    learner = "from world import ACTIONS\n" + learner.replace("len(q)", "len(ACTIONS)")
    assert failures(hand_in("lab", files), hand_in("hw", {LEARNER_FILE: learner})) == [[], []]


def test_a_method_may_be_called_by_a_second_name(failures):
    files = changed(
        SEARCH_FILE, "def main():", "NoveltySearch.offer = NoveltySearch.addToArchive\ndef main():"
    )
    assert failures(hand_in("one", files | changed(XOR_FILE, "ns.addToArchive", "ns.offer"))) == [
        []
    ]


def test_a_class_with_slots_is_marked_and_mended_like_any_other(failures):
    slots = "class NoveltySearch:\n    __slots__ = 'saved', 'k', 'limit', 'threshold'"
    right = changed(SEARCH_FILE, "class NoveltySearch:", slots)[SEARCH_FILE]
    texts = right, right.replace("sqrt(total)", "total")
    folders = [hand_in(str(n), RIGHT | {SEARCH_FILE: text}) for n, text in enumerate(texts)]
    assert failures(*folders) == [[], ["distance"]]


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        (SEARCH_FILE, "int(sys.argv[1])", "sys.argv[1]", "noveltySearch.py, line 21: "),
        (
            XOR_FILE,
            "addToArchive(point)",
            "addToArchive([point])",
            "The script called addToArchive([[",
        ),
    ],
)
def test_a_hint_never_comes_from_the_class_that_stands_in_for_a_wrong_one(
    cli, file, old, new, said
):
    files = RIGHT | changed(file, old, new)
    files[SEARCH_FILE] = files[SEARCH_FILE].replace("pop(0)", "pop()")
    output = cli("check", hand_in("one", files))[1]
    assert said in output and str(ROOT) not in output and "whole numbers" not in output


def test_a_step_that_ends_in_an_error_keeps_the_marks_for_what_it_had_done(failures):
    folder = hand_in("one", changed(LEARNER_FILE, "if self.last:", "if self.lost:"))
    assert failures(folder) == [["best value", "target", "learn", "first step"]]


def test_a_copy_is_flagged_and_keeps_its_marks_and_honest_work_is_not(cli):
    ours = {name: path.read_text(encoding="utf-8") for name, path in OURS.items()}
    wrapper = "class Learner:\n    def __init__(self, c): self.step = theirs.Learner(c).step"
    copies = [
        (LEARNER_FILE, f"from neat_novelty.bunnies import learner as theirs\n{wrapper}"),
        (LEARNER_FILE, "from world import Learner"),
        (LEARNER_FILE, ours[LEARNER_FILE].replace("best", "top")),
        (LEARNER_FILE, re.sub("#.*", "", ours[LEARNER_FILE])),
        (SEARCH_FILE, re.sub("#.*", "", ours[SEARCH_FILE]).replace("draft", "first")),
        (
            "novelty_search.py",
            "from noveltySearch import *\nif __name__ == '__main__': main(sys.argv[1:])",
        ),
    ]
    paths = [hand_in(str(n), {name: text}) / name for n, (name, text) in enumerate(copies)]
    # The starter's own words, and neatXOR.py's, are no sign of copying.
    filled = starter_files()["neatXOR.py"].replace('"neat_chromo"', '"novelty_chromo"')
    honest = [hand_in(style.stem, files_of(style)) for style in STYLES]
    honest.append(hand_in("starter", starter_files() | {XOR_FILE: filled}))
    rows = [json.loads(row) for row in cli("check", "--json", *paths, *honest)[1].splitlines()]
    assert [bool(row["flags"]) for row in rows] == [True] * len(paths) + [False] * len(honest)
    assert all(row["points"] == row["max_points"] for row in rows[: len(paths)])
    assert "FLAG" in cli("check", paths[0], "--feedback", "pages", "--csv", "marks.csv")[1]
    assert "FLAG" in cli("check", paths[0], paths[1])[1]
    own = hand_in("own", ours)
    for arguments in [own], [own / SEARCH_FILE, own / XOR_FILE], [own, "--feedback", "own-page"]:
        assert "solution" not in "".join(cli("check", *arguments)[1:])
    assert "solution" not in Path("pages/0.txt").read_text()


def test_a_class_gets_a_table_and_a_grade_book(cli):
    hand_in("=ada", {"ada_Learner.py": "\ufeff" + PLAIN[LEARNER_FILE].replace("\n", "\r\n")})
    hand_in("bo", {LEARNER_FILE: "print 'hello'"})
    Path("cy").mkdir()
    status, output, error = cli("check", "=ada", "bo", "cy", "--csv", "marks.csv")
    assert status == 1 and "runs the submitted code" in error
    assert re.search(r"bo +0 of 100 +0 of 7 +all of learner.py\n +learner.py .* Python 2", output)
    rows = list(csv.DictReader(Path("marks.csv").read_text().splitlines()))
    assert list(rows[0])[:4] == ["submission", "passed", "total", "learner.py: sense"]
    marks = [(row["student"], row["passed"], row["learner.py: target"]) for row in rows]
    assert marks == [("'=ada", "7", "1"), ("bo", "0", "0"), ("cy", "0", "0")]


def test_the_handouts_name_this_versions_package_and_come_with_no_rubric(cli):
    version = re.search(r'version = "(.*)"', (ROOT / "pyproject.toml").read_text())[1]
    for assignment in "lab", "bunnies":
        cli("starter", assignment, assignment)
        handout = Path(assignment, "ASSIGNMENT.md").read_text(encoding="utf-8")
        assert set(re.findall(r"neat_novelty-(.*?)-py3", handout)) == {version}
        assert sorted(p.name for p in Path(assignment).glob("*.md")) == [
            "ANSWERS.md",
            "ASSIGNMENT.md",
        ]


def test_one_submission_gets_its_smallest_example(cli):
    folder = hand_in("one", changed(SEARCH_FILE, "sqrt(total)", "total"))
    output = cli("check", folder)[1]
    assert "distance((0, 0), (3, 4)) gave 25, not 5." in output
    assert "There is no noveltyXOR.py." in output and "7 of 13" in output


@pytest.mark.parametrize("line", ["check nowhere", "check .", "starter maze x", "starter lab f/x"])
def test_bad_input_gets_one_line(refused, line):
    Path("f").touch()
    refused(*line.split())
