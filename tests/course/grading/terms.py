"""A term in each system: its download, late work, class list and import form.

`python -m tests.course.grading.terms` takes a class of 120 through each.
"""

import csv
import io
import json
import re
import time
import zipfile
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rowsolver import cli
from tests.course.grading.classes import zipped
from tests.oracles import plain_score

FORMS = [
    *("canvas", "canvas quiz", "canvas anonymous", "moodle", "brightspace", "brightspace numbers"),
    *("blackboard", "gradescope", "folders", "drive"),
]
GIVEN = ["Zoë", "Ann Marie", "李", "Jo-Ann", "D'Arcy", "Late", "Anon", "Ben", "Ünal", "May", "Ed"]
FAMILY = ["O'Neil", "van der Berg", "Ng", "Müller", "Smith Jr", "Question", "Attempt", "Brown"]
FAMILY += ["Nov", "Li - Wu", "Sánchez", "Submission"]
WORDS = ["a" + x + y + "a" for x in "bcdfjkqz" for y in "bdhjlqx"]


class Student(NamedTuple):
    number: int
    given: str
    family: str

    @property
    def name(self):
        return f"{self.given} {self.family}"

    @property
    def school_id(self):
        return f"0{41000 + self.number}"

    @property
    def login(self):
        return f"u_{self.number}"

    def files(self, word, has_helper=False):
        source = f"def author(): return {f'{self.family}, {self.given}'!r}\n"
        source += f"def student_id(): return {self.school_id!r}\n"
        source += f"def fill_words(*_): return {'WORD' if has_helper else repr(word)}\n"
        if has_helper:
            return {"scrabblerow.py": f"from h import WORD\n{source}", "h.py": f"WORD = {word!r}"}
        return {"scrabblerow.py": source}


def roll(count):
    return [Student(n, GIVEN[n % len(GIVEN)], FAMILY[n % len(FAMILY)]) for n in range(count)]


def download(form, handed, week=0):
    """The entries of a download, from each student's files."""
    entries, listed = {}, ""
    for s, files in handed.items():
        squashed, late = re.sub(r"[\W_]", "", s.family + s.given).lower(), "_LATE" * bool(week)
        day, user, folder = 9 + week, 5000 + s.number, f"submission_{900 * week + 100 + s.number}"
        for name, data in files.items():
            upload = 70000 + 9000 * week + len(entries)
            entries[
                {
                    "canvas": f"{squashed}{late}_{user}_{upload}_{name}",
                    "canvas quiz": f"{squashed}{user}_question_555_{upload}_{name}",
                    "canvas anonymous": f"{'LATE_' * week}anon_aB{s.number:03}_{upload}_{name}",
                    "moodle": f"{s.name}_{user}_assignsubmission_file_/{name}",
                    "brightspace": f"{user}-77 - {s.name} - {day} November, 2026 905 PM/{name}",
                    "brightspace numbers": f"{s.school_id}_{s.name}_Nov {day}, 2026 905 PM_{name}",
                    "blackboard": f"Lab_5_1_{s.login}_attempt_2026-11-{day:02}-21-05-00_{name}",
                    "gradescope": f"export/{folder}/{name}",
                    "folders": f"section {s.number % 2}/{s.name}/{name}",
                    "drive": f"scrabblerow({s.number}).py",
                }[form]
            ] = data
        listed += f"{folder}:\n  :submitters:\n  - :name: {json.dumps(s.name)}\n"
        listed += f"    :sid: '{s.school_id}'\n    :email: {s.login}@example.org\n"
    return entries | ({"export/submission_metadata.yml": listed} if form == "gradescope" else {})


def gradebook(system, students):
    """Its rows, the column that tells a student, and each student's cell in that."""
    if system == "canvas":
        head = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz (7)", "Row (8)"]
        rows = [
            [f"{s.family}, {s.given}", 5000 + s.number, s.school_id, s.login, "A", 3, ""]
            for s in students
        ]
        return [head, ["    Points Possible", "", "", "", "", 5, 20], *rows], "ID", "Row (8)"
    if system == "moodle":
        head = ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]
        rows = [[f"Participant {5000 + s.number}", s.name, "", "20.00", "-"] for s in students]
        return [head, *rows], "Identifier", "Grade"
    head = ["OrgDefinedId", "Username", "Last Name", "First Name", "Quiz Points Grade"]
    head += ["Row Points Grade <Numeric MaxPoints:20>", "End-of-Line Indicator"]
    rows = [[f"#{s.school_id}", f"#{s.login}", s.family, s.given, 3, "", "#"] for s in students]
    return [head, *rows], "OrgDefinedId", "Row Points Grade"


def write_table(name, rows, encoding="utf-8-sig", **how):
    with Path(name).open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **how).writerows(rows)


def play_a_term(form, count):
    """The last student hands in nothing, 2 only late, 3 again late, and 4 is graded again."""
    students, system = roll(count), form.split()[0]
    rows, key, column = gradebook(system if system in FORMS[:5] else "canvas", students)
    write_table("book.csv", rows)
    Path("words.txt").write_text("\n".join(WORDS))
    Path("in.txt").write_text("a--a")
    words = {s: WORDS[5 * s.number % len(WORDS)] for s in students[:-1]}
    flags = ["--words", "words.txt", "--input", "in.txt", "--output", "r.csv", "--jobs", "2"]
    flags += ["--gradebook", "book.csv", "--assignment", "Row", "--feedback", "back.zip"]

    def grade(name, who, week, *more):
        handed = {s: s.files(words[s], s.number % 3 == 1 and form != "drive") for s in who}
        Path(name).write_bytes(zipped(download(form, handed, week)))
        half = f"{students[0].family}, {students[0].given}"
        with redirect_stdout(io.StringIO()):
            assert cli.run(["grade", name, *flags, "--half-marks", half, *more]) == 0

    on_time = [s for s in words if s.number != 2]
    grade("all.zip", on_time, 0)
    words[students[3]] = "azqa"
    grade("late.zip", students[2:4], 1, "--resume")
    words[students[3]], words[students[4]] = WORDS[15], "aqxa"
    grade("all.zip", on_time, 0, "--only", students[4].name)
    words[students[3]] = "azqa"

    half, top = plain_score(words[students[0]]), max(map(plain_score, words.values()))
    cells = [str(row[rows[0].index(key)]) for row in rows[-count:]]
    upload = [*csv.DictReader(Path("book.upload.csv").read_text("utf-8").splitlines())]
    assert not any("Quiz" in title for title in upload[0])
    assert {row[key]: row[column] for row in upload if row[key]} == {
        cells[s.number]: f"{max(0, 10 + 10 * (plain_score(word) - half) / (top - half)):.2f}"
        for s, word in words.items()
    }
    assert len(Path("r.csv").read_text("utf-8").splitlines()) == 1 + count
    with zipfile.ZipFile("back.zip") as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    assert len(pages) == count - 1
    return pages


def play_an_unknown_form(count):
    """No name tells whose a file is. The instructor pastes a column of owners into the sheet."""
    students = roll(count)
    write_table("book.csv", gradebook("canvas", students)[0])
    Path("words.txt").write_text("\n".join(WORDS))
    Path("in.txt").write_text("a--a")
    words = {s: WORDS[5 * s.number % len(WORDS)] for s in students}
    senders = {f"hub~{s.number * 7919 % 65536:04x}zq~v1/main.py": s for s in students}
    files = {name: f"def fill_words(*_): return {words[s]!r}" for name, s in senders.items()}
    Path("all.zip").write_bytes(zipped(files))
    command = ["grade", "all.zip", "--words", "words.txt", "--input", "in.txt", "--jobs", "2"]
    command += ["--gradebook", "book.csv", "--assignment", "Row", "--decisions", "sheet.csv"]
    with redirect_stdout(io.StringIO()):
        assert cli.run([*command, "--dry-run"]) == 1
        header, *rows = csv.reader(Path("sheet.csv").read_text("utf-8-sig").splitlines())
        for row in rows:
            row[header.index("students")] = senders[row[0] + "/main.py"].school_id
        write_table("sheet.csv", [header, *rows])
        assert cli.run([*command, "--half-marks", students[0].school_id]) == 0
    half, top = plain_score(words[students[0]]), max(map(plain_score, words.values()))
    upload = csv.DictReader(Path("book.upload.csv").read_text("utf-8").splitlines())
    assert {row["SIS User ID"]: row["Row (8)"] for row in upload if row["ID"]} == {
        s.school_id: f"{max(0, 10 + 10 * (plain_score(word) - half) / (top - half)):.2f}"
        for s, word in words.items()
    }


if __name__ == "__main__":
    for each in [*FORMS, "unknown"]:
        with TemporaryDirectory() as folder, chdir(folder):
            began = time.perf_counter()
            play_a_term(each, 120) if each in FORMS else play_an_unknown_form(120)
            print(f"{each}: every mark is in its row, after {time.perf_counter() - began:.0f} s.")
