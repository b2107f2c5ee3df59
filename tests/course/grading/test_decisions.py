"""The instructor's sheet, the account, and saved results that lose nobody."""

import csv
import io
import shutil
from contextlib import redirect_stdout
from pathlib import Path

import openpyxl
import pytest

from rowsolver.course import GradeOptions, grade
from tests.course.grading import terms
from tests.course.grading.test_finding import write
from tests.support import CASES

BOOK = "Student,ID,SIS User ID,Section,Row (8)\nPoints Possible,,,,20\n" + "".join(
    f'"{name}",{100 + n},00{n},A,\n'
    for n, name in enumerate(["Aa, Ann", "Bb, Bob", "Cc, Cy", "Dd, Di", "Ee, Ed"], 1)
)
GRADE = ["grade", "class", "--input", "in.txt", "--gradebook", "book.csv", "--half-marks", "003"]
GRADE += ["--decisions", "d.csv", "--output", "r.csv", "--resume", "--jobs", 2]
ANN, CY, ED = "aaann_101_1_a.py", "cccy_103_3_a.py", "eeed_105_5_a.py"
MARKS = {"101": "16.96", "103": "10.00", "105": "20.00"}


def playing(word, author="", before=""):
    names = f"def author(): return {author!r}\ndef student_id(): return ''\n"
    return f"{before}\n{names}def fill_words(*_): return {word!r}\n"


@pytest.fixture(autouse=True)
def a_class(few_words):
    write_a_class()


def write_a_class():
    write({"book.csv": BOOK, "in.txt": "----"})
    write({ANN: playing("quiz"), CY: playing("cats"), ED: playing("jazz")}, "class")


def rows_in(name):
    return [*csv.DictReader(Path(name).read_text("utf-8-sig").splitlines())]


def uploaded():
    return {row["ID"]: row["Row (8)"] for row in rows_in("book.upload.csv") if row["ID"]}


def decide(submission, **cells):
    """As in a spreadsheet."""
    rows = rows_in("d.csv")
    if submission not in [row["submission"] for row in rows]:
        rows.append(dict.fromkeys(rows[0], "") | {"submission": submission})
    rows = [row | cells if row["submission"] == submission else row for row in rows]
    terms.write_table("d.csv", [rows[0], *(row.values() for row in rows)], delimiter=",")


def test_a_doubt_is_told_once_holds_one_mark_and_is_settled_in_the_sheet(cli):
    write({"class/bob.py": playing("cats", "Dd, Di")})
    result = cli(*GRADE)
    question = (
        "Whose is it? In book.csv, the path 'bob' fits Bb, Bob; the signed name 'Dd, Di' fits"
    )
    assert (result.status, uploaded(), (result.out + result.err).count(question)) == (1, MARKS, 1)
    assert "5 enrolled: 3 marked, 0 missing, 2 in doubt." in result.out
    assert "may move" not in result.out
    decide("bob.py", students="002")
    result = cli(*GRADE)
    assert (result.status, uploaded()) == (0, MARKS | {"102": "10.00"})
    assert "5 enrolled: 4 marked, 1 missing, 0 in doubt." in result.out
    assert [line for line in result.out.splitlines() if "Changed" in line] == [
        "Changed: Bb, Bob, from no mark to 10.00."
    ]
    decide("bob.py", students="none")
    assert (cli(*GRADE).status, uploaded()) == (0, MARKS)


def test_a_doubt_about_the_top_total_may_move_the_others(cli, in_process):
    write({f"class/{ED}": playing("jazz", "Dd, Di")})
    assert "the other marks may move too" in cli(*GRADE).out


def test_a_group_a_mark_and_penalties_last_and_are_shown(cli, in_process):
    cli(*GRADE)
    decide(ANN, students="Ann Aa; 002", penalty="10%", note="A day late.")
    decide(ED, penalty="2,5")
    decide("", students="Di Dd", mark="12")
    typed = [[row[c] for c in ("penalty", "mark", "note")] for row in rows_in("d.csv")]
    for _ in range(2):
        result = cli(*GRADE, "--feedback", "pages")
        changed = {"101": "15.26", "102": "15.26", "104": "12.00", "105": "17.50"}
        assert (result.status, uploaded()) == (0, MARKS | changed)
        assert [[row[c] for c in ("penalty", "mark", "note")] for row in rows_in("d.csv")] == typed
    page = next(Path("pages").glob("*bob*")).read_text()
    for text in (page, result.out, Path("r.csv").read_text("utf-8")):
        assert "took 10% off 16.96." in text and "A day late." in text
    assert "Changed" not in result.out


def test_a_mark_of_0_is_uploaded_and_an_excused_cell_is_left_alone(cli, in_process):
    write({"book.csv": BOOK.replace("001,A,", "001,A,EX"), "class/bbbob_102_2_a.py": playing("x")})
    write({f"class/{CY}": playing("quiz")})
    assert "1 excused" in cli(*GRADE).out
    assert uploaded() == {"102": "0.00", "103": "10.00", "105": "20.00"}


def test_more_time_for_one_student(cli, no_shrinking):
    write({f"class/{ANN}": playing("quiz", before="import time\nwhile time.process_time() < 2: 1")})
    cli(*GRADE, "--time-limit", 1)
    assert uploaded()["101"] == "0.43"
    decide(ANN, seconds="30")
    assert "allowed 30 s" in cli(*GRADE, "--time-limit", 1).out
    assert uploaded() == MARKS


def test_an_emailed_file_is_somebodys_attempt(cli, in_process):
    cli(*GRADE)
    write({"mail/scrabblerow.py": playing("jazz"), "mail/b.py": playing("quiz")})
    decide(ANN, file="mail/scrabblerow.py")
    decide("mail/b.py", students="Bob Bb")
    assert (cli(*GRADE).status, uploaded()) == (0, MARKS | {"101": "20.00", "102": "16.96"})


def test_two_files_that_could_be_the_hand_in(cli, in_process):
    write({"class/aaann_101_2_b.py": playing("cats")})
    result = cli(*GRADE)
    assert "Which file is the hand-in: b.py or a.py?" in result.out and "101" not in uploaded()
    decide(next(row["submission"] for row in rows_in("d.csv") if row["doubt"]), file="a.py")
    assert (cli(*GRADE).status, uploaded()) == (0, MARKS)


def test_a_second_emailed_file_does_not_erase_the_first(cli, in_process):
    cli(*GRADE)
    for word, author in (("quiz", "Bb, Bob"), ("cats", "Dd, Di")):
        write({"scrabblerow.py": playing(word, author)})
        assert cli("grade", "scrabblerow.py", *GRADE[2:]).status == 0
    assert uploaded() == MARKS | {"102": "16.96", "104": "10.00"}


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"mark": "A+"}, "row 2: mark must be a number"),
        ({"mark": "85"}, "row 2: mark must be at most 20"),
        ({"students": "Zed"}, "row 2: 'Zed' is nobody in the roster"),
        ({"file": "gone.py"}, "row 2: there is no gone.py"),
        ({"version": "2"}, "upgrade rowsolver"),
    ],
)
def test_a_cell_that_cannot_be_meant_is_refused_and_kept(cli, cells, cause):
    cli(*GRADE, "--dry-run")
    decide(ANN, **cells)
    before, result = Path("d.csv").read_bytes(), cli(*GRADE)
    assert (result.status, cause in result.err, Path("d.csv").read_bytes()) == (2, True, before)


def test_workbooks_serve_as_gradebook_decisions_patterns_and_words(cli, in_process):
    tables = {
        "book": BOOK,
        "in": "Rows for the lab\n\npattern\n----",
        "w": "word\ncats\njazz\nquiz",
    }
    for name, text in tables.items():
        book = openpyxl.Workbook()
        for row in csv.reader(text.splitlines()):
            book.active.append([int(cell) if cell.isdigit() else cell for cell in row])
        book.save(f"{name}.xlsx")
    named = {"book.csv": "book.xlsx", "in.txt": "in.xlsx", "d.csv": "d.xlsx"}
    command = [*(named.get(word, word) for word in GRADE), "--words", "w.xlsx"]
    assert (cli(*command).status, uploaded()) == (0, MARKS)
    book = openpyxl.load_workbook("d.xlsx")
    book.active["F2"], book.active["F2"].number_format = 0.5, "0%"
    book.save("d.xlsx")
    assert (cli(*command).status, uploaded()) == (0, MARKS | {"101": "8.48"})


def test_lateness_comes_from_the_flag_or_the_deadline(cli, in_process):
    Path("class", ANN).rename("class/aaann_LATE_101_1_a.py")
    assert [r["late"] for r in cli(*GRADE, "--json").records[:3]] == [False, True, False]
    write({f"{n}-7 - A{n} - Nov {n}, 2025 905 PM/a.py": playing("cats") for n in (4, 5)}, "timed")
    for deadline, late in (("2025-11-04", [False, True]), ("2025-11-04 21:00", [True, True])):
        records = cli("grade", "timed", "--dry-run", "--deadline", deadline, "--json").records
        assert [record["late"] for record in records] == late


def test_the_public_seed_and_unseeded_numbers_are_noted(cli):
    best = playing("", before="import random, scrabblerow\nrandom.random()")
    write(
        {f"class/{ED}": (CASES / "released/scrabblerow.py.txt").read_text(), f"class/{ANN}": best}
    )
    command = ["grade", "class", "--half-marks", "103", "--rounds", 20, "--jobs", 2]
    out = cli(*command, "--seed", 4444).out
    assert "seed 4444, which is public" in out and "aaann (101): It draws random numbers" in out
    assert "is public" not in cli(*command).out


def test_helpers_and_classmates_with_the_names_of_pythons_modules(cli):
    uses = "import token, inspect, random\nrandom.seed(1)\nprint('x' * 25_000_000)\n"
    uses += playing("") + "def fill_words(*_): return token.A + inspect.B"
    files = {"al/scrabblerow.py": uses, "al/token.py": "A = 'ja'", "al/inspect.py": "B = 'zz'"}
    files["bo.py"] = playing("quiz", "Bo", "import random\nrandom.seed(1)")
    write(files | {"random.py": playing("cats", "Ran Dom")}, "odd")
    records = cli("grade", "odd", "--input", "in.txt", "--json").records
    assert {r["student"]: r["total"] for r in records} == {"al": 45, "bo": 38, "random": 22}


def test_a_drive_without_locks_is_no_obstacle(cli, monkeypatch, in_process):
    def refuse(*_, **__):
        raise NotImplementedError

    monkeypatch.setattr("filelock.FileLock.acquire", refuse)
    result = cli(*GRADE)
    assert (result.status, "has no locks" in result.err, uploaded()) == (0, True, MARKS)


def test_a_results_file_of_version_2_opens_and_runs_nobody(cli):
    shutil.copy(CASES / "released/marks-2.results.jsonl", "marks.results.jsonl")
    first = "old/1-2 - Jo Ng - Nov 4, 2025 905 PM/a.py"
    write({first: "def fill_words(*_): return 'jazz'\n", "in.txt": "-a--\nq---"})
    saved = Path("marks.results.jsonl").read_text()
    for _ in ("as version 2", "as we write it"):
        flags = ["--input", "in.txt", "--output", "marks.csv", "--resume", "--json"]
        records = cli("grade", "old", *flags).records
        assert [(r["student"], r["total"]) for r in records] == [("Jo Ng", 45), ("Al Wu", 22)]
        seconds = [line.split('"seconds": ')[1][:8] for line in saved.splitlines()[1:]]
        assert all(each in Path("marks.results.jsonl").read_text() for each in seconds)


def test_a_download_in_an_unknown_form_is_graded_by_the_sheet_alone(in_process):
    terms.play_an_unknown_form(5)


def test_one_call_from_python():
    options = GradeOptions(patterns=["----"], roster=Path("book.csv"), half_marks="Cy Cc")
    with redirect_stdout(io.StringIO()) as printed:
        grading = grade("class", options)
    marks = [(place.student.listed_as, place.mark) for place in grading.places[:2]]
    assert marks == [("Ee, Ed", 20), ("Aa, Ann", pytest.approx(10 + 160 / 23))]
    assert (grading.is_settled, printed.getvalue()) == (True, "")
