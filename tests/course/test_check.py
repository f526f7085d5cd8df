"""`check`, on right answers in many styles and on planted mistakes."""

import csv
import json
import re
import shutil
from pathlib import Path

import pytest

from neat_novelty.bunnies import learner
from neat_novelty.course.parts import LEARNER, PARTS, SEARCH, XOR

ROOT = Path(__file__).parents[2]
STYLES = sorted(Path(__file__).with_name("submissions").glob("*.txt"))
OURS = {SEARCH: ROOT / SEARCH, XOR: ROOT / XOR, LEARNER: Path(learner.__file__)}

# The part at fault, some text of the plain submission, and what takes its place.
MISTAKES = {
    SEARCH: [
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
        ("main", "float(sys.argv[3])", "0.3"),
        ("main", "round(ns.sparseness(p), 2)", "ns.distFromkNearest(p)"),
        ("main", "!= 4", "< 2"),
    ],
    XOR: [
        ("settings", "10, 150", "10, 100"),
        ("behaviour", "addToArchive(point)", "addToArchive([error])"),
        ("fitness", "= ns.addToArchive(point)", "= ns.addToArchive(point) - error"),
        ("fitness", "run.record(", "genome.fitness = ns.sparseness(point); run.record("),
        ("novelty_chromo", "record(net, error)", "record(net, 1 / (1 + genome.fitness))"),
        ("archive.dat", 'ns.saveArchive("archive.dat")', ""),
    ],
    LEARNER: [
        ("decide", "self.me.memory.decide(q)", "self.me.memory.decide([-x for x in q])"),
        ("decide", "self.me.memory.decide(q)", "q.index(max(q))"),
        ("best value", "max(q)", "min(q)"),
        ("best value", "max(q)", "q[a]"),
        ("best value", "max(q)", "max(self.me.run_network(s0))"),
        ("target", "if i == a0 else Network.NO_TARGET", ""),
        ("target", "i == a0", "i == a"),
        ("target", "r0 + ", "r + "),
        ("learn", "run_network(s0,", "run_network(s,"),
        ("first step", "self.last = None", "self.last = critter.sensory_state(), 0, 0"),
    ],
}


def files_of(style):
    _, *pieces = re.split(r"#### (.*)\n", style.read_text())
    return dict(zip(pieces[::2], pieces[1::2]))


PLAIN = files_of(STYLES[0].with_name("plain.txt"))


def hand_in(folder, files):
    Path(folder).mkdir(parents=True)
    for name, text in files.items():
        Path(folder, name).write_bytes(text.encode())
    return Path(folder)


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
    folders = [hand_in(style.stem, {XOR: ours[XOR]} | files_of(style)) for style in STYLES]
    assert failures(hand_in("ours", ours), *folders) == [[]] * 7


@pytest.mark.parametrize("file", MISTAKES)
def test_each_mistake_fails_its_own_part_and_no_other(failures, file):
    beside = {SEARCH: PLAIN[SEARCH]} if file == XOR else {}
    paths = [
        hand_in(str(number), beside | changed(file, old, new)) / file
        for number, (_, old, new) in enumerate(MISTAKES[file])
    ]
    assert failures(*paths) == [[part] for part, *_ in MISTAKES[file]]


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        (XOR, '"novelty_chromo"', '"neat_chromo"', "in neat_chromo, not in novelty_chromo"),
        (LEARNER, "self.me.parameters.DISCOUNT", "0.8", "when the critter's DISCOUNT changes"),
        (LEARNER, "self.me.parameters.DISCOUNT", "0.5", "when the critter's DISCOUNT changes"),
        (LEARNER, "r0 + ", "r + ", "Whose reinforcement"),
    ],
)
def test_the_hint_names_the_cause(cli, file, old, new, said):
    folder = hand_in("one", {SEARCH: PLAIN[SEARCH]} | changed(file, old, new))
    assert said in cli("check", "--json", folder / file)[1]


def test_untouched_starters_fail_every_part(cli, failures):
    cli("starter", "lab", "lab")
    cli("starter", "bunnies", "bunnies")
    assert failures("lab", "bunnies") == [[*PARTS[SEARCH], *PARTS[XOR]], [*PARTS[LEARNER]]]


def test_a_starter_with_our_answers_passes_and_is_never_overwritten(cli, failures):
    cli("starter", "lab", "lab")
    skeleton = Path("lab", SEARCH).read_text()
    assert skeleton.count("NotImplementedError") == 8 and "return " not in re.sub(
        r'(?s)""".*?"""', "", skeleton
    )
    assert "addToArchive" not in Path("lab", XOR).read_text()
    for name in SEARCH, XOR:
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
        hand_in(f"class/{part}/lab3", {XOR: PLAIN[XOR]} | changed(SEARCH, old, new))
    before = sorted(Path().rglob("*"))
    assert failures("class", "--timeout", 3) == [[part] for part in sorted(troubles)]
    assert sorted(Path().rglob("*")) == before


def test_a_class_gets_a_table_and_a_grade_book(cli):
    hand_in("=ada", {"ada_Learner.py": "\ufeff" + PLAIN[LEARNER].replace("\n", "\r\n")})
    hand_in("bo", {LEARNER: "print 'hello'"})
    hand_in("cy", {})
    status, output, error = cli("check", "=ada", "bo", "cy", "--csv", "marks.csv")
    assert status == 1 and "runs the submitted code" in error
    assert re.search(r"=ada +7 of 7\nbo +0 of 7 +all of learner.py\ncy .*no file", output)
    rows = list(csv.DictReader(Path("marks.csv").read_text().splitlines()))
    marks = [(row["submission"], row["passed"], row["learner.py: target"]) for row in rows]
    assert marks == [("'=ada", "7", "1"), ("bo", "0", "0"), ("cy", "0", "")]


def test_one_submission_gets_its_smallest_example(cli):
    folder = hand_in("one", changed(SEARCH, "sqrt(total)", "total"))
    output = cli("check", folder)[1]
    assert "distance((0, 0), (3, 4)) gave 25, not 5." in output
    assert "There is no noveltyXOR.py." in output and "7 of 13" in output


@pytest.mark.parametrize("line", ["check nowhere", "check .", "starter maze x", "starter lab f/x"])
def test_bad_input_gets_one_line(refused, line):
    Path("f").touch()
    refused(*line.split())
