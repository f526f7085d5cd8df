"""`check` on a whole class: whose each file is, and what an instructor gets back."""

import csv
import json
import re
import time
import zipfile
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from neat_novelty.course.marking_scheme import DEFAULT_POINTS, read_points
from neat_novelty.course.starter import starter_files
from neat_novelty.course.submission_finder import find_submissions
from tests.course.classes import (
    ACCIDENTS,
    PLAIN,
    RIGHT,
    SEARCH,
    SITES,
    XOR,
    download,
    write,
    zipped,
)

LEARNER = {"learner.py": PLAIN["learner.py"]}
OTHER = PLAIN[SEARCH] + "# another version\n"


def found(files, *paths, alone=False):
    """Each row's student, id and answers, and what was skipped, with nothing run."""
    write("given", files)
    Path("scratch").mkdir(exist_ok=True)
    paths = [Path(path) for path in paths or ["given"]]
    rows, skipped = find_submissions(paths, Path("scratch"), None, alone)
    answers = [sorted(name.as_posix() for name in row.answers.values()) for row in rows]
    return [(r.student, r.id, *a) for r, a in zip(rows, answers)], [path.name for path in skipped]


@pytest.mark.parametrize("site", SITES)
def test_a_download_with_the_usual_accidents_gives_each_student_a_right_row(cli, site):
    files, expected = download(site, len(ACCIDENTS))
    Path("class.zip").write_bytes(zipped(files))
    status, output, error = cli("check", "class.zip", "--csv", "marks.csv", "--feedback", "pages")
    rows = list(csv.DictReader(Path("marks.csv").read_text(encoding="utf-8").splitlines()))
    assert status == 1 and f"Skipped {Path('class.zip', SEARCH)}," in error
    assert {row["id"]: float(row["points"]) for row in rows} == {
        id: points for id, (points, _) in expected.items()
    }
    assert {(row["max_points"], row["total"], row["flags"]) for row in rows} == {("100", "13", "")}
    for row in rows:
        note = expected[row["id"]][1]
        (page,) = Path("pages").glob(f"*{row['id']}.txt")
        assert note in row["notes"].replace("src\\", "").replace("src/", "") and row["student"]
        assert f"Points: {row['points']} of 100" in page.read_text(encoding="utf-8")
    assert len(re.findall(r"\d+ of 100 +\d+ of 13", output)) == len(ACCIDENTS)


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        (
            ["doejane_LATE_101_4001_learner-2.py", "roe_ric_102_text.html", "LATE_anon_aB3dE_7_x"],
            [("anon_aB3dE", "anon_aB3dE"), ("doejane", "101", "learner.py"), ("roe_ric", "102")],
        ),
        (
            ["Jo Doe_900_assignsubmission_file_learner.py", "Jo Doe_901_assignsubmission_file_/a"],
            [("Jo Doe", "900", "learner.py"), ("Jo Doe", "901")],
        ),
        (
            [
                "Lab_3_j_doe_attempt_2026-03-01-10-15-00_learner.py",
                "Lab_3_roe_attempt_2026-03-01-10-15-00.txt",
            ],
            [("Lab_3_j_doe", "Lab_3_j_doe", "learner.py"), ("Lab_3_roe", "Lab_3_roe")],
        ),
        (
            ["a/doe_1_7_learner.py", "a/roe_2_8_learner.py", "a/._roe_2_8_learner.py"],
            [("doe", "1", "learner.py"), ("roe", "2", "learner.py")],
        ),
        (
            ["ada/learner.py", "bo/hw/learner.py", "cy/notes.pdf"],
            [("ada", "ada", "learner.py"), ("bo", "bo", "hw/learner.py"), ("cy", "cy")],
        ),
        (
            ["a/learner.py", "b/learner.py", "c/hw_3_1_learner.py"],
            [("a", "a", "learner.py"), ("b", "b", "learner.py"), ("c", "c", "hw_3_1_learner.py")],
        ),
        (
            ["red_1_101_4001_learner.py", "blue_1_LATE_102_4002_learner.py", "doe_42_4003_2_a.pdf"],
            [("blue_1", "102", "learner.py"), ("doe", "42"), ("red_1", "101", "learner.py")],
        ),
        (
            ["Default group_assignsubmission_file/learner.py", "A_7_assignsubmission_file/x"],
            [("A", "7"), ("Default group", "Default group", "learner.py")],
        ),
        (
            ["doe_101_4001_learner.py", "roe_102_4002_a.pdf", "emailed/learner.py", "pages/a.txt"],
            [("doe", "101", "learner.py"), ("emailed", "emailed", "learner.py"), ("roe", "102")],
        ),
        (["learner.py", "learner_2026_10_05.py"], [("given", "given", "learner.py")]),
        (
            ["learner.py", "learner_1_2_a.py", "learner_1_3_b.py"],
            [("given", "given", "learner.py")],
        ),
        (["hw/learner.py", "docs/a.md", ".git/HEAD"], [("given", "given", "hw/learner.py")]),
        (
            ["learner.py", "old/learner.py", "v2/learner.py", "ASSIGNMENT.md"],
            [("given", "given", "learner.py")],
        ),
    ],
)
def test_students_are_told_apart_by_what_the_site_calls_them(names, rows):
    assert found(dict.fromkeys(names, LEARNER["learner.py"]))[0] == rows


DATES = st.dates(date(2020, 1, 1), date(2040, 1, 1))
FORMS = [
    "{}_{:%Y_%m_%d}",
    "{}_{:%Y_%m_%d}_lab",
    "{}_{:%d_%m_%Y}_lab",
    "{}_{:%y_%m_%d}",
    "{}_{:%Y%m%d}_1430_lab3",
    "{1:%Y_%m_%d}_{0}",
    "lab3-{}",
]


@given(day=DATES, form=st.sampled_from(FORMS), as_zips=st.booleans(), working=st.integers(1, 3))
def test_each_folder_or_zip_is_a_student_under_its_whole_name(
    tmp_path_factory, day, form, as_zips, working
):
    names = [form.format(name, day) for name in ("Anne-Marie Roy", "Anne-Sophie Li", "bob")]
    top = tmp_path_factory.mktemp("class")
    for number, name in enumerate(names):
        files = {"lab/learner.py" if number < working else "notes.pdf": PLAIN["learner.py"]}
        write(top / "cs81_2026_03_lab", {f"{name}.zip": zipped(files)} if as_zips else {})
        write(top / "cs81_2026_03_lab" / name, {} if as_zips else files)
    rows, _ = find_submissions([top], tmp_path_factory.mktemp("scratch"), None, False)
    assert [(row.id, bool(row.answers)) for row in rows] == [
        (name, number < working) for number, name in enumerate(names)
    ]


def test_zips_that_all_give_one_id_are_no_sites():
    names = ["lab_3_1234_ada", "lab_3_5678_bo"]
    rows, _ = found({f"{name}.zip": zipped(LEARNER) for name in names})
    assert [row[1] for row in rows] == names


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_name_keeps_its_accents_in_a_zip_that_does_not_state_its_encoding(encoding):
    name = "José".encode(encoding)
    packed = zipped({f"{'x' * len(name)}/learner.py": "pass", "Bo/learner.py": "pass"})
    rows, _ = found({"class.zip": packed.replace(b"x" * len(name), name)})
    assert [student for student, *_ in rows] == ["Bo", "José"]


def test_files_that_canvas_renamed_get_their_names_back(cli):
    search = PLAIN[SEARCH].replace("from math import", "from helpers import")
    search = "open('config-novelty').close(); open('data-1.txt').close()\n" + search
    files = {
        "noveltySearch-7.py": search,
        XOR: PLAIN[XOR],
        "config-novelty-1": "",
        "data-1.txt": "",
    }
    files["helpers-0b5c3f0e-8a47-4c1d-9d52-7e1a6f3b2c90.py"] = "from math import sqrt"
    named = {f"doe_101_{4001 + n}_{name}": files[name] for n, name in enumerate(files)}
    assert cli("check", write("class", named))[0] == 0


def test_a_class_is_found_inside_folders_and_zips_and_the_rest_is_named():
    students = {"ada.zip": zipped({"hw\\learner.py": PLAIN["learner.py"]}), "bo/learner.py": "pass"}
    inner = zipped({f"class/{name}": content for name, content in students.items()} | {"x.txt": ""})
    rows, skipped = found({"outer.zip": zipped({"inner.zip": inner}), ".DS_Store": "", "a.csv": ""})
    assert rows == [("ada", "ada", "ada.zip/hw/learner.py"), ("bo", "bo", "learner.py")]
    assert skipped == ["a.csv", "x.txt"]


@pytest.mark.parametrize(
    ("files", "answer"),
    [
        ({SEARCH: OTHER, "maze-novelty/run.json": "", "maze-objective/run.json": ""}, SEARCH),
        ({SEARCH: OTHER, f"old/{SEARCH}": PLAIN[SEARCH]}, SEARCH),
        ({SEARCH: starter_files()[SEARCH], f"src/{SEARCH}": OTHER}, f"src/{SEARCH}"),
        ({"README": "", f"src/{SEARCH}": OTHER, f"tests/test_{SEARCH}": "pass"}, f"src/{SEARCH}"),
        (
            {"lab3.py": OTHER, f"venv/lib/site-packages/{SEARCH}": "", "run_1_2_a.dat": ""},
            "lab3.py",
        ),
        ({"a_noveltySearch.py": OTHER, "b_noveltySearch.py": OTHER}, "a_noveltySearch.py"),
        ({"doe_1_9_noveltySearch-1.py": OTHER, "doe_1_10_noveltySearch-2.py": OTHER}, SEARCH),
    ],
)
def test_one_students_answer_is_chosen_by_rule(files, answer):
    ((*_, chosen),), _ = found(files)
    assert chosen == answer


def test_an_untouched_starter_is_a_student_in_a_class_and_no_rival_in_one_upload():
    files = {f"ada/{SEARCH}": OTHER, f"bo/{SEARCH}": starter_files()[SEARCH]}
    assert found(files)[0] == [("ada", "ada", SEARCH), ("bo", "bo")]
    assert found(files, alone=True)[0] == [("given", "given", f"ada/{SEARCH}")]


def test_the_latest_attempt_counts_for_each_file(cli):
    first, second = (f"Lab_jo_attempt_2026-03-0{day}-10-15-00_" for day in (1, 2))
    files = {first + SEARCH: "x = 1 / 0", first + XOR: PLAIN[XOR], second + "fixed.py": OTHER}
    status, output, _ = cli("check", write("class", files))
    assert status == 0 and "handed in more than once" in output


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"ada_noveltySearch.py": OTHER, "bo_noveltySearch.py": PLAIN[SEARCH]}, "could be ada_"),
        ({f"{a}/{b}/{SEARCH}": f"{OTHER}#{b}" for a in "ab" for b in "cd"}, "sections"),
        ({"lab.zip": "no zip"}, "lab.zip cannot be unpacked"),
        ({"lab.docx": "words"}, "lab.docx is the wrong type of file"),
    ],
)
def test_a_layout_that_says_too_little_is_refused(refused, files, said):
    assert said in refused("check", write("class", files))


def test_two_versions_from_one_student_do_not_stop_the_class(cli):
    files = {"ada/a_learner.py": "class Learner: 1", "ada/b_learner.py": "class Learner: 2"}
    files |= {f"{name}/learner.py": PLAIN["learner.py"] for name in ("bo", "cy")}
    rows = [json.loads(row) for row in cli("check", write("c", files), "--json")[1].splitlines()]
    assert [row["points"] for row in rows] == [0, 100, 100]
    assert (
        rows[0]["held"] and "learner.py could be a_learner.py or b_learner.py." in rows[0]["notes"]
    )


def test_a_zip_writes_nothing_outside_the_scratch_folder(tmp_path):
    names = ["../../../up.py", (tmp_path / "absolute.py").as_posix(), "..\\..\\..\\back.py"]
    found({"doe_1_2_hw.zip": zipped(dict.fromkeys(names, "") | LEARNER)})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["given", "scratch"]
    assert len(list(Path("scratch").rglob("*.py"))) == 4


def huge():
    """A small zip whose index says, as a bomb's does, that it holds 3 GB."""
    with zipfile.ZipFile("huge", "w") as archive:
        archive.writestr("learner.py", "")
        archive.infolist()[0].file_size = 3 << 30
    return Path("huge").read_bytes()


def test_a_zip_past_the_limit_is_not_unpacked(refused):
    start = time.monotonic()
    assert "2,000 MB" in refused("check", write("one", {"class.zip": huge()}) / "class.zip")
    rows, _ = found({"ada_1_1_hw.zip": huge(), "bo_2_2_learner.py": PLAIN["learner.py"]})
    assert rows == [("ada", "1"), ("bo", "2", "learner.py")] and time.monotonic() - start < 20


def test_zips_that_are_too_large_together_stop_the_class(refused, monkeypatch):
    monkeypatch.setattr("neat_novelty.course.downloads._MAX_BYTES", 2_500)
    files = {f"{name}.zip": zipped({"learner.py": "#" * 1_000}) for name in "abc"}
    assert "Check it in parts" in refused("check", write("class", files))


def test_gradescope_gets_each_parts_points_and_hint(cli, refused):
    write("one", RIGHT | {SEARCH: PLAIN[SEARCH].replace("sqrt(total)", "total")})
    write(".", {"points.csv": "distance,2.5\nmain,0"})
    cli("check", "one", "--gradescope", "results.json", "--points", "points.csv")
    results = json.loads(Path("results.json").read_text())
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 82
    assert sum(test["max_score"] for test in results["tests"]) == 84.5
    (failed,) = (test for test in results["tests"] if test["status"] == "failed")
    assert failed["name"] == "noveltySearch.py: distance" and "gave 25, not 5" in failed["output"]
    write("class", {f"{name}/learner.py": "pass" for name in "ab"})
    assert "one student" in refused("check", "class", "--gradescope", "other.json")


@pytest.mark.parametrize(("files", "said"), [({"hw.pdf": ""}, "hw.pdf"), (RIGHT, "another")])
def test_gradescope_gets_a_result_when_there_is_nothing_to_mark(cli, files, said):
    cli("check", write("one", files), "--assignment", "bunnies", "--gradescope", "results.json")
    results = json.loads(Path("results.json").read_text())
    assert results["score"] == 0 and len(results["tests"]) == 7 and said in results["output"]


def test_no_page_replaces_another(cli):
    write(".", {"a b/learner.py": "", "A+b/learner.py": ""})
    assert len(cli("check", ".", "--feedback", "pages", "--json")[1].splitlines()) == 2
    assert len(list(Path("pages").iterdir())) == 2


@given(
    points=st.dictionaries(st.sampled_from(list(DEFAULT_POINTS)), st.integers(0, 400), min_size=1),
    joint=st.sampled_from([",", ";", "\t", " = ", ": ", " "]),
    top=st.sampled_from(["", "\ufeff", "Points for lab 3\r\n\r\npart,points\r\n", "# main, 1\n"]),
    case=st.sampled_from([str, str.upper]),
)
def test_points_are_read_as_people_write_them(tmp_path_factory, points, joint, top, case):
    rows = [f"{case(part)}{joint}{quarters / 4:g}" for part, quarters in points.items()]
    folder = write(tmp_path_factory.mktemp("points"), {"points": top + "\r\n".join(rows)})
    assert read_points(folder / "points") == DEFAULT_POINTS | {p: q / 4 for p, q in points.items()}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("distanse, 5", "Did you mean 'distance'"),
        ("main, -1", "line 1"),
        ("part,points\nmain,n/a\ndistance,5", "line 2"),
        ("main, 1\nstyle, 5", "line 2"),
        ("style, 5\nmain, 1", "line 1"),
        ("main, 1\nMAIN, 2", "already"),
        ("", "gives no points"),
    ],
)
def test_bad_points_get_one_line(refused, text, said):
    assert said in refused("check", write("one", LEARNER | {"p": text}), "--points", "one/p")


def test_what_is_read_is_never_written_over(refused):
    write("one", LEARNER | {"p.csv": "main, 1"})
    refused("check", "one", "--points", "one/p.csv", "--csv", "one/p.csv")
    assert Path("one/p.csv").read_text() == "main, 1"
