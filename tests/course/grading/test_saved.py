"""A mark follows from the work, the sheet and the settings, and not from what was run before."""

import os
import re
import shutil
import zipfile
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import mkdtemp

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsolver import WordList
from rowsolver.course import GradeOptions, grade
from tests.course.grading import terms
from tests.course.grading.classes import zipped
from tests.course.grading.test_decisions import (
    ANN,
    BOOK,
    ED,
    GRADE,
    MARKS,
    decide,
    playing,
    rows_in,
    uploaded,
    write_a_class,
)
from tests.course.grading.test_finding import write
from tests.oracles import plain_score
from tests.support import CASES

AGAIN = ["grade", "--output", "r.csv", "--resume"]
ROLL = terms.roll(4)


@pytest.fixture(autouse=True)
def a_class(few_words):
    write_a_class()


class Term:
    """The inputs of a class as they change. The first student is the one with half marks."""

    def __init__(self, form, is_zipped):
        self.form, self.ending = form, ".zip" if is_zipped else ""
        self.weeks = [dict(zip(ROLL, ["abba", "acha", "aqxa"], strict=False))]
        self.rows = {}
        terms.write_table("book.csv", terms.gradebook("canvas", ROLL)[0])

    def download(self, week):
        name, handed = f"week{week}{self.ending}", self.weeks[week]
        # Each version differs from all others, even where it plays the same word.
        files = {
            s: {"scrabblerow.py": s.files(w)["scrabblerow.py"] + "#" * week}
            for s, w in handed.items()
        }
        entries = terms.download(self.form, files, week)
        write(*([{name: zipped(entries)}] if self.ending else [entries, name]))
        os.utime(name, (week, week))
        return name

    def grade(self, downloads=(), stop_after=None, **options):
        def on_progress(done, _):
            if stop_after and done >= stop_after:
                raise KeyboardInterrupt

        rows = [[path, *cells] for path, cells in self.rows.items()]
        terms.write_table("d.csv", [["submission", "file", "mark", "penalty"], *rows])
        options = GradeOptions(words=WordList(terms.WORDS), jobs=2, **options)
        with suppress(KeyboardInterrupt):
            return {p.student.entry.line: p for p in grade(downloads, options, on_progress).places}

    def resume(self, downloads=(), stop_after=None, **options):
        return self.grade(downloads, stop_after, output="r.csv", resume=True, **options)


STEPS = st.tuples(
    st.sampled_from(["late", "late", "edit", "email", "mark", "penalty", "undo", "only", "delete"]),
    st.sampled_from(ROLL[1:]),
    st.sampled_from(["azqa", "ajxa", "afla"]),
    st.sampled_from([None, None, 1]),
)


@settings(max_examples=25)
@given(
    st.sampled_from(["canvas", "moodle", "brightspace", "folders"]),
    st.booleans(),
    st.lists(STEPS, min_size=4, max_size=8),
)
def test_any_history_ends_as_one_fresh_run_does(in_process, form, is_zipped, steps):
    job = {
        "patterns": ["a--a"],
        "half_marks": ROLL[0].school_id,
        "roster": "book.csv",
        "decisions": "d.csv",
    }
    with chdir(mkdtemp(dir=".")):
        term, emailed = Term(form, is_zipped), {}
        term.resume([term.download(0)], stop_after=2, **job)
        for step, student, word, stop_after in steps:
            counted = term.resume(dry_run=True)[3 + student.number].student.counted
            named, is_there = [], Path(f"week0{term.ending}").exists()
            if step == "late":
                term.weeks.append({student: word})
                named = [term.download(len(term.weeks) - 1)]
            elif (
                step == "edit" and is_there and not any(student in late for late in term.weeks[1:])
            ):
                term.weeks[0][student] = word
                term.download(0)
            elif step == "email" and counted:
                write({f"mail/{word}.py": f"def fill_words(*_): return {word!r}"})
                term.rows[counted.path], emailed[counted.path] = [f"mail/{word}.py", "", ""], word
            elif step in ("mark", "penalty") and counted:
                term.rows[counted.path] = ["", "7", ""] if step == "mark" else ["", "", "10%"]
            elif step == "undo" and term.rows:
                term.rows.popitem()
            elif step == "only" and counted and is_there:
                term.resume(only=[student.school_id])
            elif step == "delete" and is_there:
                rows, term.rows = term.rows, {}
                term.resume()  # What was never run cannot be graded once it is gone.
                term.rows = rows
                Path(f"week0{term.ending}").rename("elsewhere")
            term.resume(named, stop_after)
        resumed = term.resume()
        fresh = term.grade([*map(term.download, range(len(term.weeks)))], **job)

    assert {n: p.mark for n, p in resumed.items()} == {n: p.mark for n, p in fresh.items()}
    latest = {student: word for week in term.weeks for student, word in week.items()}
    for student, word in latest.items():
        place = resumed[3 + student.number]
        if term.rows.get(path := place.student.counted.path, [""])[0]:
            word = emailed[path]
        assert place.grade.total == plain_score(word)


def test_a_second_run_needs_only_the_output_even_from_another_folder(cli, few_words, monkeypatch):
    write({"ban.txt": "zebra"})
    cli(*GRADE, "--words", few_words.name, "--ban", "ban.txt", "--time-limit", 9, "--feedback", "p")
    monkeypatch.delenv("ROWSOLVER_WORDS")
    decide(ED, penalty="2")
    write({"late/bbbob_LATE_102_7_a.py": playing("cats")})
    with chdir("late"):
        result = cli("grade", ".", "--output", "../r.csv", "--resume")
    assert (result.status, uploaded()) == (0, MARKS | {"102": "10.00", "105": "18.00"})
    shutil.rmtree("class"), shutil.rmtree("late"), shutil.rmtree("p")
    decide(ED, penalty="3")
    assert (cli(*AGAIN).status, uploaded()) == (0, MARKS | {"102": "10.00", "105": "17.00"})
    assert len([*Path("p").iterdir()]) == 5


def test_an_emailed_file_that_is_taken_out_of_the_sheet_no_longer_counts(cli, in_process):
    cli(*GRADE)
    write({"mail/a.py": playing("jazz"), "mail/b.py": playing("quiz")})
    decide(ANN, file="mail/a.py")
    decide("mail/b.py", students="002")
    assert (cli(*AGAIN).status, uploaded()) == (0, MARKS | {"101": "20.00", "102": "16.96"})
    shutil.rmtree("class"), Path("mail/a.py").unlink()
    assert (cli(*AGAIN).status, "101" in uploaded()) == (1, False)
    Path("d.csv").write_text("")
    assert (cli(*AGAIN).status, uploaded()) == (0, MARKS)


def test_a_sheet_or_gradebook_that_is_not_there_is_an_error(cli, in_process):
    cli(*GRADE)
    decide(ED, penalty="2")
    for command in (AGAIN, [word for word in GRADE if word != "--resume"]):
        result = cli(*command, "--decisions", "e.csv")
        assert (result.status, "the decisions so far are in d.csv" in result.err) == (2, True)
    for name in ("d.csv", "book.csv"):
        Path(name).rename("moved.csv")
        result = cli(*AGAIN)
        assert (result.status, name in result.err, Path(name).exists()) == (2, True, False)
        Path("moved.csv").rename(name)
    Path("d.csv").rename("e.csv")
    assert (cli(*AGAIN, "--decisions", "e.csv").status, uploaded()["105"]) == (0, "18.00")
    assert "late.zip does not exist" in cli(*AGAIN, "late.zip").err


def test_a_penalty_on_an_attempt_that_no_longer_counts_holds_the_mark_back(cli, in_process):
    cli(*GRADE)
    decide(ANN, penalty="2")
    write({"late/aaann_LATE_101_9_a.py": playing("jazz")})
    result = cli(*AGAIN, "late")
    assert "Which mark or penalty holds for Aa, Ann?" in result.out
    assert (result.status, "101" in uploaded()) == (1, False)


def test_a_penalty_whose_submission_is_gone_holds_the_mark_back(cli, in_process):
    cli(*GRADE)
    decide(ANN, penalty="2")
    Path("class", ANN).rename("class/aaann_101_9_a.py")
    result = cli(*AGAIN)
    assert f"d.csv, row 2: Does this row still hold? There is no {ANN}" in result.out
    assert (result.status, "101" in uploaded()) == (1, False)


def test_a_helper_that_is_gone_costs_no_points(cli, in_process):
    write({"class/aaann_101_2_h.py": "WORD = 'jazz'"})
    cli(*GRADE)
    Path("class").rename("away")
    uses = playing("", before="import h") + "def fill_words(*_): return h.WORD"
    write({"late/aaann_LATE_101_9_a.py": uses})
    result = cli(*AGAIN, "late")
    assert (result.status, "its files are gone" in result.out, "101" in uploaded()) == (
        1,
        True,
        False,
    )
    assert (cli(*AGAIN, "away").status, uploaded()["101"]) == (0, "20.00")


def test_downloads_that_are_named_against_their_times_have_no_order(cli, in_process):
    for age, (name, word) in enumerate({"submissions.zip": "cats", "late.zip": "jazz"}.items()):
        write({name: zipped({"Ann Aa_1_assignsubmission_file_a.py": playing(word)})})
        os.utime(name, (age, age))
    flags = ["--roster", "book.csv", "--input", "in.txt", "--json"]
    assert cli("grade", "submissions.zip", "late.zip", *flags).records[0]["total"] == 45
    assert "Which counts" in cli("grade", "late.zip", "submissions.zip", *flags).err


def test_a_download_that_is_named_now_is_later_than_one_that_was_overwritten(cli, in_process):
    def hand_in(download, word):
        write({download: zipped({"Ann Aa_1_assignsubmission_file_a.py": playing(word)})})

    hand_in("all.zip", "cats")
    cli("grade", "all.zip", "--input", "in.txt", "--output", "r.csv")
    hand_in("all.zip", "quiz")
    hand_in("late.zip", "jazz")
    for more in (["late.zip"], []):
        assert [record["total"] for record in cli(*AGAIN, *more, "--json").records] == [45]


def test_a_workbook_with_anything_of_the_instructors_is_never_written_again(cli, in_process):
    command = [*GRADE, "--decisions", "d.xlsx"]
    cli(*command)
    write({"late/bbbob_102_7_a.py": playing("cats")})
    cli(*AGAIN, "late")
    book = openpyxl.load_workbook("d.xlsx")
    assert (book.active.max_row, Path("d.added.csv").exists()) == (5, False)
    book.active["F4"] = "=2*3"
    book.save("d.xlsx")
    with zipfile.ZipFile("d.xlsx") as saved:  # A spreadsheet saves the value with the formula.
        parts = {name: saved.read(name) for name in saved.namelist()}
    theirs = zipped(
        {n: re.sub(rb"</f><v ?/?>(</v>)?", b"</f><v>6</v>", p) for n, p in parts.items()}
    )
    write({"d.xlsx": theirs, "later/x.py": playing("cats", "Who")})
    for _ in range(2):
        result = cli(*AGAIN, "later")
        assert (uploaded()["105"], Path("d.xlsx").read_bytes()) == ("14.00", theirs)
        assert [row["submission"] for row in rows_in("d.added.csv")] == ["x.py"]
        assert ("we put 1 row in d.added.csv" in result.err) == (_ == 0)
    row = rows_in("d.added.csv")[0] | {"students": "Di Dd"}
    terms.write_table("d.added.csv", [row, row.values()])
    assert (cli(*AGAIN).status, uploaded()["104"]) == (0, "10.00")


def test_a_mark_that_is_set_by_hand_does_not_set_the_top(cli, in_process):
    assert "The top of the scale is 45, the total of Ee, Ed." in cli(*GRADE).out
    decide(ED, mark="0")
    assert "The top of the scale is 38, the total of Aa, Ann." in cli(*AGAIN).out
    assert uploaded() == {"101": "20.00", "103": "10.00", "105": "0.00"}


def test_a_class_gets_a_secret_seed_which_its_output_keeps(cli, in_process):
    def seed(*arguments):
        return int(re.search(r"Seed (\d+)", cli("grade", *arguments, "--rounds", 1).out)[1])

    first = seed("class", "--output", "r.csv")
    assert first == seed("--output", "r.csv", "--resume") == seed("class", "--output", "r.csv")
    assert len({first, seed("class", "--output", "s.csv"), seed("class"), 4444}) == 4
    assert (seed(f"class/{ANN}"), seed("class", "--output", "r.csv", "--seed", 5)) == (4444, 5)


def test_a_signature_that_fits_nobody_is_a_note_where_the_system_is_sure(cli, in_process):
    book = BOOK.replace("Bb, Bob", "Aa, Ann")
    write({"book.csv": book, f"class/{ANN}": playing("quiz", "Captain Code")})
    result = cli(*GRADE)
    assert (result.status, uploaded()) == (0, MARKS)
    assert "Aa, Ann (101): It is signed 'Captain Code', which fits nobody" in result.out
    write({f"class/{ANN}": playing("quiz", "Dd, Di")})
    assert (cli(*AGAIN).status, "101" in uploaded()) == (1, False)


def test_settling_a_doubt_keeps_the_name_of_the_feedback(cli, in_process):
    write({f"class/{ANN}": playing("quiz", "Dd, Di")})
    cli(*GRADE, "--feedback", "back.zip")
    for owner, page in (("Ann Aa", "aaann_101_1_feedback.html"), ("Di Dd", "dd-di-104.html")):
        decide(ANN, students=owner)
        cli(*AGAIN)
        with zipfile.ZipFile("back.zip") as archive:
            assert [n for n in archive.namelist() if n[0] in "ad"] == [page]


def test_canvass_test_student_and_its_not_assigned(cli, in_process):
    book = BOOK.replace("004,A,", "004,A,N/A") + '"Student, Test",199,,A,N/A\n'
    write({"book.csv": book})
    assert "5 enrolled: 3 marked, 1 missing, 0 in doubt, 1 excused." in cli(*GRADE).out
    assert uploaded() == MARKS
    write({f"class/{ED}": playing("quiz"), "class/studenttest_199_8_a.py": playing("jazz")})
    write({"class/dddi_104_4_a.py": playing("cats")})
    assert "first assign the work to Dd, Di" in cli(*AGAIN).out
    assert uploaded() == MARKS | {"101": "20.00", "104": "10.00"}


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_damaged_archive_affects_only_its_student(cli, method):
    with zipfile.ZipFile("whole.zip", "w", method) as archive:
        archive.writestr("a.py", playing("jazz") * 9)
    whole = Path("whole.zip").read_bytes()
    spoilt = {
        f"s{n}_{n + 200}_{n + 200}_a.zip": whole[:n] + bytes([whole[n] ^ 0xFF]) + whole[n + 1 :]
        for n in range(len(whole))
    }
    write({"all.zip": zipped(spoilt | {ANN: playing("quiz")})})
    problems = [r["problem"] for r in cli("grade", "all.zip", "--dry-run", "--json").records]
    assert len(problems) == len(whole) + 1 and "not graded" not in str(problems)
    assert sum("damaged archive" in str(each) for each in problems) > 50


def test_the_ranking_has_the_rosters_names_and_one_hint_for_a_group(cli, in_process):
    write({f"class/{name}": playing("jazz") for name in (ANN, "bbbob_102_2_a.py")})
    lines = cli(*GRADE).out.splitlines()
    assert [re.split(" {2,}", line)[1] for line in lines[4:8]] == [
        "Aa, Ann",
        "Bb, Bob",
        "Ee, Ed",
        "Cc, Cy",
    ]
    assert [line for line in lines if "Hint" in line] == [
        "Hint: Aa, Ann, Bb, Bob and Ee, Ed handed in the same program."
    ]


@pytest.mark.parametrize(
    ("deadline", "is_late"),
    [
        ("2026-11-04 1700", True),
        ("2026-11-04T21", True),
        ("2026-11-04 2105", False),
        ("20261104", False),
    ],
)
def test_each_way_to_write_a_deadline(cli, deadline, is_late):
    write({"timed/1-7 - Jo - Nov 4, 2026 905 PM/a.py": playing("cats")})
    [record] = cli("grade", "timed", "--dry-run", "--deadline", deadline, "--json").records
    assert record["late"] == is_late


def test_a_results_file_of_version_3_opens_and_runs_nobody(cli, monkeypatch):
    monkeypatch.setattr("rowsolver.course.grading.run.run_hand_in", None)
    shutil.copy(CASES / "released/marks-3.results.jsonl", "r.results.jsonl")
    write({"in.txt": "-a--\nq---"})
    write({"old/Jo_1_assignsubmission_file_a.py": "def fill_words(*_): return 'cats'\n"})
    for more in (["--input", "in.txt"], ["old"], []):  # Jo's late work had replaced that file.
        records = cli(*AGAIN, *more, "--json").records
        assert [(r["student"], r["total"]) for r in records] == [("Jo", 45), ("Al", 22)]
