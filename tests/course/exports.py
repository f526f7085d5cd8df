"""Each site's download and export for a class, and a reader that follows the site's importer.

The facts are from Canvas's gradebook_exporter.rb, gradebook_importer.rb and content_zipper.rb, from
Moodle's gradingtable.php, importgradeslib.php and downloader.php, and from Blackboard's help on
working offline. The readers share no code with the package.
"""

import csv
import io
import re
from dataclasses import dataclass
from itertools import count


@dataclass
class Person:
    number: int
    first: str
    last: str
    files: dict | None  # None if they handed in nothing
    late: bool = False
    earlier: dict | None = None  # what they handed in before
    mark: str = ""  # that the site has already

    @property
    def login(self):
        return f"s_{self.number}"  # so that one login starts another, and has an underscore


def as_csv(rows, **style):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **style).writerows(rows)
    return text.getvalue()


def cells(text, separator):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


class Canvas:
    file, column, marked = "grades.csv", ("--column", "Lab 3"), "grades-marked.csv"

    def key(self, person):
        return str(100 + person.number)

    def download(self, people):
        files, uploads = {}, count(4001)
        for person in people:
            name = re.sub(r"\W", "", f"{person.last}, {person.first}".lower())
            start = f"{name}_{'LATE_' * person.late}{self.key(person)}"
            for file, text in (person.files or {}).items():
                again = re.sub(r"(\.\w+)?$", r"-1\1", file, count=1) if person.earlier else file
                files[f"{start}_{next(uploads)}_{again}"] = text
        return files

    def export(self, people, separator=",", point="."):
        rows = [
            "Student|ID|SIS User ID|SIS Login ID|Section|Lab 2 (76)|Lab 3 (77)|Current Score",
            "||||||Manual Posting|",
            "    Points Possible|||||10.00|20.00|(read only)",
        ]
        for p in people:
            ids = f"{self.key(p)}|00{101 + p.number}|{p.login}"
            rows.append(f"{p.last}, {p.first}|{ids}|CS 81|7.50|{p.mark}|75.00")
        rows.append("Student, Test|999||f00d|CS 81|||")
        table = [row.replace(".", point).split("|") for row in rows]
        return as_csv(table, delimiter=separator).encode("utf-8-sig")

    def table(self, content):
        text = content.decode("utf-8-sig")
        first = text.splitlines()[0]
        return cells(text, ";" if first.count(";") > first.count(",") else ",")

    def imported(self, content):
        header, *rows = self.table(content)
        assert "Student" in header[0] and "ID" in header[1] and "Section" in header[4]
        (column,) = (i for i, title in enumerate(header) if re.fullmatch(r".*\s\(77\)", title))
        rows = [row for row in rows if not re.fullmatch("(Manual Posting)*", "".join(row))]
        assert "Points Possible" in rows.pop(0)[0]
        marks = {row[1]: row[column] for row in rows if re.fullmatch("[0-9.,]+", row[column])}
        return {id: float(mark.replace(",", ".")) for id, mark in marks.items()}


class Moodle:
    file, column, marked = "Grades-CS81-Lab 3-77.csv", (), "Grades-CS81-Lab 3-77-marked.csv"

    def key(self, person):
        return str(900 + person.number)

    def download(self, people):
        return {
            f"{p.first} {p.last}_{self.key(p)}_assignsubmission_file/{file}": text
            for p in people
            for file, text in (p.files or {}).items()
        }

    def export(self, people):
        rows = [
            "Identifier|Full name|ID number|Email address|Status|Grade|Maximum grade|"
            "Grade can be changed|Last modified (submission)|Online text|Last modified (grade)|"
            "Feedback comments"
        ]
        for p in people:
            status = "Submitted for grading" + " - 2 hours late" * p.late
            rows.append(
                f"Participant {self.key(p)}|{p.first} {p.last}|00{p.number}|{p.login}@example.edu|"
                f"{status if p.files else 'No submission'}|{p.mark}|20.00|Yes|"
                'Sunday, 1 March 2026, 10:15 AM|<p>"Hi",\r\nand thanks</p>|-|'
            )
        return as_csv(row.split("|") for row in rows).encode("utf-8-sig")

    def table(self, content):
        return cells(content.decode("utf-8-sig"), ",")

    def imported(self, content):
        header, *rows = self.table(content)
        assert {"Identifier", "Grade", "Last modified (grade)"} <= set(header)
        assert {len(row) for row in rows} == {len(header)}
        rows = [dict(zip(header, row)) for row in rows]
        return {
            row["Identifier"][len("Participant ") :]: float(row["Grade"])
            for row in rows
            if row["Grade"] and 0 <= float(row["Grade"]) <= float(row["Maximum grade"])
        }


class Blackboard:
    file, column, marked = "gc_CS81.xls", ("--column", "lab 3"), "gc_CS81-marked.xls"

    def key(self, person):
        return person.login

    def download(self, people):
        files = {}
        for p in people:
            for day, attempt in (1, p.earlier), (9 if p.late else 2, p.files):
                if attempt:
                    start = f"Lab 3_{p.login}_attempt_2026-03-0{day}-10-15-00"
                    files[f"{start}.txt"] = f"Name: {p.first} {p.last} ({p.login})\r\nAssignment: "
                    files |= {f"{start}_{file}": text for file, text in attempt.items()}
        return files

    def export(self, people):
        header = ["Last Name", "First Name", "Username", "Student ID", "Last Access"]
        header += ["Availability", "Total [Total Pts: up to 1,030 Score] |70"]
        rows = [[*header, "Lab 3 [Total Pts: 20 Score] |77"]]
        for p in people:
            mark = p.mark or "Needs Grading" * bool(p.files)
            rows.append([p.last, p.first, p.login, "", "2026-03-01 10:15:00", "Yes", "7.50", mark])
        return as_csv(rows, delimiter="\t", quoting=csv.QUOTE_ALL).encode("utf-16")

    def table(self, content):
        assert content.startswith(b"\xff\xfe")
        return cells(content.decode("utf-16"), "\t")

    def imported(self, content):
        header, *rows = self.table(content)
        (column,) = (i for i, title in enumerate(header) if title.endswith("|77"))
        marks = {row[header.index("Username")]: row[column] for row in rows}
        return {user: float(mark) for user, mark in marks.items() if re.fullmatch("[0-9.]+", mark)}


EXPORTS = {"canvas": Canvas(), "moodle": Moodle(), "blackboard": Blackboard()}
