"""From a site's download and export to a file that the site imports."""

import html
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from neat_novelty.course.gradebook import read_gradebook
from neat_novelty.course.starter import starter_files
from tests.course.classes import PLAIN, write, zipped
from tests.course.exports import EXPORTS, Person, as_csv, cells

CANVAS, MOODLE, BLACKBOARD = EXPORTS.values()
RIGHT = {"learner.py": PLAIN["learner.py"]}
WORST = {"learner.py": PLAIN["learner.py"].replace("max(q)", "min(q)")}  # 85 points
NEEDY = {"learner.py": "import not_installed_here\n" + PLAIN["learner.py"]}
TIE = {"a.py": RIGHT["learner.py"], "b.py": WORST["learner.py"]}


def class_of_forty():
    """The people, and the mark out of 20 that each should have after the import."""
    rows = [
        (Person(0, "Wei", "Li", RIGHT), 20),
        (Person(1, "Wei", "Li", WORST), 17),
        (Person(2, "Anne-Marie", "Roy", None), None),
        (Person(3, "José", "Núñez", WORST, late=True), 17),
        (Person(4, "Re", "Better", RIGHT, earlier=WORST), 20),
        (Person(5, "Re", "Worse", WORST, earlier=RIGHT, late=True), 17),
        (Person(6, "Hand", "Marked", RIGHT, mark="12.50"), 12.5),
        (Person(7, "Two", "Versions", TIE), None),
        (Person(8, "Needs", "Package", NEEDY), None),
        (Person(9, "Wrong", "File", {"hw.pdf": "%PDF"}), 0),
        (Person(10, "In", "Zip", {"hw.zip": zipped({"hw/learner.py": WORST["learner.py"]})}), 17),
    ]
    for number in range(11, 40):
        files, mark = [(RIGHT, 20), (WORST, 17), (None, None), ({"hw.ipynb": "{}"}, 0)][number % 4]
        rows.append((Person(number, f"First{number}", "O'Last", files), mark))
    return rows


@pytest.mark.parametrize("site", EXPORTS.values(), ids=EXPORTS)
def test_a_class_of_forty_goes_from_download_to_upload_in_one_command(cli, site):
    people, marks = zip(*class_of_forty())
    export = site.export(people)
    write(".", {site.file: export, "class.zip": zipped(site.download(people))})
    status, output, _ = cli("check", "class.zip", "--gradebook", site.file, *site.column)
    assert status == 1 and Path(site.file).read_bytes() == export

    copy = Path(site.marked).read_bytes()
    expected = {site.key(person): mark for person, mark in zip(people, marks) if mark is not None}
    assert site.imported(copy) == expected
    before, after = site.table(export), site.table(copy)
    assert list(map(len, before)) == list(map(len, after))
    changed = {
        heading
        for old_row, new_row in zip(before, after)
        for heading, old, new in zip(before[0], old_row, new_row)
        if old != new
    }
    assert len(changed - {"Feedback comments"}) == 1

    left = output.partition("Left as it was")[2]
    reasons = {2: "no submission", 6: "the cell already holds '12.50'", 7: "learner.py could be"}
    reasons[8] = "The code imports not_installed_here"
    for number, reason in reasons.items():
        assert f"({site.key(people[number])}): {reason}" in left
    assert f"({site.key(people[9])}): has 0. There is no learner.py." in output
    assert all(f"({site.key(person)})" not in left for person in people[:2])


def marked(cli, site, export, work):
    """What the site imports after this work is marked, and what `check` printed."""
    write(".", {site.file: export})
    output = cli("check", write("class", work), "--gradebook", site.file, *site.column)[1]
    return site.imported(Path(site.marked).read_bytes()), output


PEOPLE = [Person(number, "A", f"B{number}", RIGHT) for number in (1, 12, 2, 3, 4)]


@pytest.mark.parametrize("site", EXPORTS.values(), ids=EXPORTS)
def test_a_folder_belongs_to_the_row_whose_login_is_a_word_of_its_name(cli, site):
    folders = ["hw-S_1", "hw-s_12", "hw-s_123", "hw-s_2-s_3", "s_4", "s_4-again"]
    work = {f"{folder}/learner.py": WORST["learner.py"] for folder in folders}
    marks, output = marked(cli, site, site.export(PEOPLE), work)
    assert marks == {site.key(person): 17 for person in PEOPLE[:2]}
    assert "hw-s_123 (85 of 100): it matches no row" in output
    assert "hw-s_2-s_3 (85 of 100): it matches the rows of" in output
    assert "has several submissions" in output


def test_a_number_in_a_name_is_no_id_if_it_is_short_or_beside_a_login(cli):
    export = CANVAS.export(PEOPLE).replace(b",104,", b",7,")
    folders = ["hw-7-s_1", "cs-103-s_12", "hw-7-unknown", "hw-7-102"]
    work = {f"{folder}/learner.py": WORST["learner.py"] for folder in folders}
    work["hw-7-102/learner.py"] = RIGHT["learner.py"]
    export = export.replace(b",00102,", b",,")
    assert marked(cli, CANVAS, export, work)[0] == {"101": 17, "112": 17, "102": 20}


def test_an_absent_students_repository_is_no_submission(cli):
    work = {"s_1/learner.py": starter_files()["learner.py"], "s_2/.DS_Store": ""}
    work["s_3/learner.py"] = RIGHT["learner.py"]
    marks, output = marked(cli, CANVAS, CANVAS.export(PEOPLE), work)
    assert marks == {"103": 20} and "(101): no submission" in output
    assert "(102): no submission" in output


def test_a_column_takes_one_whole_assignment(refused):
    write(".", {"g.csv": CANVAS.export(PEOPLE)})
    book = ("--gradebook", "g.csv", *CANVAS.column)
    write("s_1", PLAIN)
    write("s_2", RIGHT)
    write("s_3", {"noveltySearch.py": PLAIN["noveltySearch.py"]})
    for paths in ["s_1"], ["s_2", "s_3"], ["s_3/noveltySearch.py"]:
        assert "one whole assignment" in refused("check", *paths, *book)


def test_a_sorted_grade_book_keeps_its_maximum():
    header, *rows = CANVAS.table(CANVAS.export(PEOPLE))
    write(".", {"g.csv": as_csv([header, *reversed(rows)])})
    assert read_gradebook(Path("g.csv"), "Lab 3").students[0].maximum == 20


def test_canvas_keeps_its_semicolons_and_decimal_commas(cli):
    work = CANVAS.download([Person(1, "A", "B", WORST)])
    assert marked(cli, CANVAS, CANVAS.export(PEOPLE, ";", ","), work)[0] == {"101": 17}
    assert ";7,50;17,00;75,00\n" in Path(CANVAS.marked).read_text(encoding="utf-8-sig")


def test_moodle_gets_each_page_as_text_and_keeps_comments_and_locked_grades(cli):
    people = [Person(1, "A", "B", {"learner.py": "raise ValueError('<b>x</b>')"}), *PEOPLE[1:3]]
    header, *rows = MOODLE.table(MOODLE.export(people))
    rows[1][-1] = "See me."
    rows[2][header.index("Grade can be changed")] = "No"
    write(".", {MOODLE.file: as_csv([header, *rows])})
    work = write("class", MOODLE.download(people))
    output = cli("check", work, "--gradebook", MOODLE.file, "--feedback", "pages")[1]
    copy = Path(MOODLE.marked).read_bytes()
    assert MOODLE.imported(copy) == {"901": 0, "912": 20}
    first, second, third = (row[-1] for row in MOODLE.table(copy)[1:])
    page = html.unescape(first.removeprefix("<pre>").removesuffix("</pre>"))
    assert "<b>" not in first and "<b>" in page
    assert Path("pages/A_B_901.txt").read_text().endswith(f"\n\n{page}\n")
    assert (second, third) == ("See me.", "") and "keeps the comment" in output
    assert "(902): the grade is locked" in output


def test_the_number_of_a_moodle_group_is_not_taken_for_a_students(cli):
    rows = [["Identifier", "Group", "Grade", "Maximum Grade", "Last modified (grade)"]]
    for number, group in enumerate(["a_1", "a_1", "b_2", "c"], 1):
        rows.append([f"Participant {number}", group, "", "10,00", "-"])
    write(".", {"g.csv": as_csv(rows)})
    names = "a 1_4", "b 2_1", "renamed_4"
    work = {f"{name}_assignsubmission_file/learner.py": WORST["learner.py"] for name in names}
    cli("check", write("class", work), "--gradebook", "g.csv")
    marks = [row[2] for row in cells(Path("g-marked.csv").read_text(), ",")[1:]]
    assert marks == ["", "", "8.50", ""]


@pytest.mark.parametrize(
    ("heading", "mark"),
    [
        ("A [Total Pts: 1,000 Score] |7", "850.00"),
        ("A [Total Pts: 2.5] |7", "2.12"),
        ("A |7", "85.00"),
    ],
)
def test_a_mark_is_scaled_only_if_the_file_states_a_maximum(heading, mark):
    write(".", {"g.csv": as_csv([["Last Name", "Username", heading], ["B", "b", ""]])})
    book = read_gradebook(Path("g.csv"), "A")
    book.enter_mark(book.students[0], 85, 100)
    assert cells(book.to_bytes().decode(), ",")[1][2] == mark


@given(
    texts=st.lists(st.text('aé ,;\t"\n=0.', max_size=6), min_size=2, max_size=2),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    separator=st.sampled_from(",;\t"),
    title=st.sampled_from(["", "CS 81\r\n\r\n"]),
)
def test_only_the_mark_changes_however_the_file_was_saved(
    tmp_path_factory, texts, encoding, separator, title
):
    rows = [["STUDENT", "id", "Notes", "Lab (7)"], ["Points Possible", "", "", "10"]]
    rows.append([texts[0], "007", texts[1], ""])
    text = title + as_csv([*rows, ["", "", "", ""]], delimiter=separator)
    path = write(tmp_path_factory.mktemp("book"), {"g.csv": text.encode(encoding)}) / "g.csv"
    book = read_gradebook(path, "lab")
    book.enter_mark(book.students[0], 1, 4)
    rows[2][3] = "2.50"
    assert cells(book.to_bytes().decode(encoding), separator) == rows


@pytest.mark.parametrize(
    ("export", "column", "said"),
    [
        (CANVAS.export(PEOPLE), "Grade", "Give --column 'Lab 2' or 'Lab 3'"),
        (CANVAS.export(PEOPLE), "Current Score", "no column"),
        (CANVAS.export(PEOPLE).replace(b"Lab 2", b"Lab 3"), "Lab 3", "could be 'Lab 3 (76)' or"),
        (CANVAS.export(PEOPLE).replace(b"20.00", b"0.00"), "Lab 3", "out of '0.00'"),
        (CANVAS.export(PEOPLE[1:]), "Lab 3", "no row for any of the work"),
        (MOODLE.export(PEOPLE).replace(b"901", b"101"), "Grade", "no row for any of the work"),
        (MOODLE.export(PEOPLE).replace(b"Maximum grade", b"Scale"), "Grade", "a scale"),
        (MOODLE.export(PEOPLE)[:-9], "Grade", "quotation mark"),
        (BLACKBOARD.export(PEOPLE), "Total", "out of 'up to 1,030'"),
        (b"Name,Mark\nA,1\n", "Mark", "lacks the headings"),
        (zipped({"sheet.xml": ""}), "Grade", "workbook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_grade_book_that_cannot_be_filled_gets_one_line(refused, export, column, said):
    write(".", {"g.csv": export})
    work = write("class", CANVAS.download(PEOPLE[:1]))
    assert said in refused("check", work, "--gradebook", "g.csv", "--column", column)
    assert not Path("g-marked.csv").exists()


@pytest.mark.parametrize(
    ("options", "file", "free"),
    [
        (("--csv", "marks.csv"), "marks.csv", "marks-3.csv"),
        (("--gradescope", "results.json"), "results.json", "results-2.json"),
        (("--feedback", "pages"), "pages/s_1.txt", "pages-2"),
        (("--gradebook", "g.csv", "--column", "Lab 3"), "g-marked.csv", "g-marked-2.csv"),
    ],
)
def test_nothing_is_replaced_and_no_work_is_run_first(refused, tmp_path, options, file, free):
    write(".", {file: "entered by hand", "marks-2.csv": "", "g.csv": CANVAS.export(PEOPLE)})
    work = write("s_1", {"learner.py": f"open({str(tmp_path / 'ran')!r}, 'w')"})
    before = sorted(Path().rglob("*"))
    assert f"such as {free}." in refused("check", work, *options)
    assert Path(file).read_text() == "entered by hand" and sorted(Path().rglob("*")) == before


def test_a_held_mark_is_no_number_in_the_csv(cli):
    work = {
        f"{name}/learner.py": files["learner.py"]
        for name, files in {"a": NEEDY, "b": RIGHT}.items()
    }
    output = cli("check", write("class", work), "--csv", "marks.csv", "--json")[1]
    assert [json.loads(line)["held"] for line in output.splitlines()] == [True, False]
    header, held, right = cells(Path("marks.csv").read_text(), ",")
    assert (held[header.index("points")], right[header.index("points")]) == ("", "100")
    assert "not_installed_here" in held[header.index("notes")]
