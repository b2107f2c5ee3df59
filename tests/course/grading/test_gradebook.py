"""From the download to the upload file."""

import os
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsolver import InputError
from rowsolver.course.grading.gradebook import Gradebook
from rowsolver.course.grading.roster import Roster
from tests.course.grading import terms
from tests.course.grading.classes import zipped
from tests.course.grading.test_finding import students_in
from tests.support import CASES

REPLIES = {
    "canvas": "oneilzoë_5000_70000_feedback.html",
    "moodle": "Zoë O'Neil_5000_assignsubmission_file/feedback.html",
    "brightspace": "5000-77 - Zoë O'Neil - 9 November, 2026 905 PM/feedback.html",
}
NAMES = st.sampled_from([*terms.GIVEN, *terms.FAMILY, "A_1_2_b", "LATE", "x_2026_11", "7"])


@pytest.mark.parametrize("form", terms.FORMS)
def test_a_term_with_late_work_and_a_regrade(request, form):
    if form != "canvas":  # Running a hand-in is the same in every form, so one uses processes.
        request.getfixturevalue("in_process")
    pages = terms.play_a_term(form, 6)
    if form in REPLIES:
        assert "Feedback for " in (page := pages[REPLIES[form]]) and "Zoë" in page


@pytest.mark.oldest
@settings(max_examples=150)
@given(
    st.sampled_from(terms.FORMS),
    st.lists(st.tuples(NAMES, NAMES, st.booleans(), st.booleans()), min_size=1, max_size=5),
)
def test_nobody_is_lost_doubled_or_merged(tmp_path, form, people):
    is_plain, first, again = form in ("folders", "drive"), {}, {}
    for number, (given_name, family, has_helper, is_late) in enumerate(people):
        student = terms.Student(number, given_name, family + f" {number}" * is_plain)
        first[student] = student.files("old", has_helper and form != "drive")
        if is_late and not is_plain:
            again[student] = student.files("new", has_helper)
    folder = Path(mkdtemp(dir=tmp_path))
    for week, handed in enumerate(filter(None, [first, again])):
        (folder / f"week {week}.zip").write_bytes(zipped(terms.download(form, handed, week)))
    found = students_in(sorted(folder.iterdir()), folder)
    assert len({each.key for each in found}) == len(found) == len(people)
    by_id = {each.counted.signature.student_id: each for each in found}
    for student, files in (first | again).items():
        given_files = by_id[student.school_id].hand_in.files
        assert {name: given_files[name].read_text("utf-8") for name in files} == files


CHINESE = "最后修改\uff08作业\uff09,最后修改\uff08得分\uff09"
CANVAS = "Student,ID,Section,{}\nPoints Possible,,,{}\n=Lee,007,A,{}\n"


@pytest.mark.parametrize(
    ("table", "assignment", "upload"),
    [
        (CANVAS.format("Row (8)", 100, ""), None, ["Row (8)", "100.00", "'=Lee,007,A,62.50"]),
        (CANVAS.format("Scrabble row (9)", 20, 3), None, ["Scrabble row (9)", "20.00", "A,12.50"]),
        (CANVAS.format("Quiz (7)", 5, 3), None, ["Section,Scrabble row", "20.00", "A,12.50"]),
        (CANVAS.format("Q (7)", 5, "\nWu,8,A,3"), None, ["row", "20.00", "12.50"]),
        (CANVAS.format("Row (8)", '"1,000.00"', ""), None, ["Row (8)", "1000.00", "A,625.00"]),
        (
            f"序号,全名,成绩,最高成绩,{CHINESE}\n参与者12,李,,40.00,-,-\n",
            None,
            [f"序号,全名,成绩,{CHINESE}", "参与者12,李,25.00,-,-"],
        ),
        (
            "Username\tRow [Total Pts: 50 Score] |77\tQuiz\njo\t\t3\nal\t9\t4\n",
            "row",
            ["Score] |77\tQuiz", "jo\t31.25\t3", "al\t9\t4"],
        ),
        (
            CANVAS.format("A (1),B (2)", "5,5", "3,"),
            None,
            ["Section,Scrabble row", "20.00", "12.50"],
        ),
        (CANVAS.format("A (1),B (2)", "5,10", "3,4"), "b", ["Section,B (2)", "10.00", "A,6.25"]),
        (
            "ID;Vollständiger Name;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)\n"
            "Teilnehmer/in12;Jo Ng;;20,00;-\n",
            None,
            ["Name,Bewertung,Zuletzt geändert (Bewertung)", 'Teilnehmer/in12,Jo Ng,"12,50",-'],
        ),
        (
            "Username,A Points Grade <Numeric MaxPoints:40>,End-of-Line Indicator\n#jo,,#\n",
            None,
            ["Username,A Points Grade,End-of-Line Indicator", "#jo,25.00,#"],
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_column_and_the_scale(table, assignment, upload, encoding):
    Path("book.csv").write_text(table, encoding)
    roster = Roster(Path("book.csv"))
    lines = Gradebook(roster, assignment).upload({roster.entries[0]: 12.5}).splitlines()
    assert [line[-len(end) :] for line, end in zip(lines, upload, strict=True)] == upload


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (CANVAS.format("A (1)", 5, ""), "no assignment called 'Row'"),
        (CANVAS.format("Row (1),Row (2)", 5, ""), "several assignments"),
        ("Name,Email\nJo,j@example.org", "no assignment called 'Row'; it has 'Name'"),
        ("Jo Ng\nAnn Lee", "titled 'Name', .* but it has 'Jo Ng'"),
        ("Name,ID\nNg, Jo,7", "line 2: the row has more cells"),
    ],
)
def test_a_gradebook_that_leaves_a_doubt_is_refused(table, cause):
    Path("book.csv").write_text(table)
    with pytest.raises(InputError, match=cause):
        Gradebook(Roster(Path("book.csv")), "Row")


def test_columns_in_any_order_keep_canvass_label():
    roster = Roster(CASES / "as_saved/reordered.csv")
    assert Gradebook(roster, None).upload({roster.entries[1]: 16}).splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Row puzzle (8)",
        "Points Possible,,,,,12.50",
        '"Jones, Bob",102,1002,,A,10.00',
    ]


def test_what_an_importer_would_skip_or_cap_is_said():
    def cautions(table):
        Path("book.csv").write_text(table)
        return " ".join(Gradebook(Roster(Path("book.csv")), None).cautions([]))

    moodle = "Identifier,Full name,Grade,{},Last modified (grade)\nParticipant 1,Jo,,20.00,-"
    assert cautions(moodle.format("Maximum Grade")) == ""
    assert "skips numbers" in cautions(moodle.format("Scale"))
    assert "caps marks" in cautions("Username,End-of-Line Indicator\n#jo,#")
    Path("book.upload.csv").touch()
    os.utime("book.upload.csv", (4e9, 4e9))
    assert "fresh worksheet" in cautions(moodle.format("Maximum Grade"))
