"""From the download to the upload file."""

from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsolver import InputError
from rowsolver.course.finding.students import find_submissions
from rowsolver.course.people import Signature
from rowsolver.course.results import Origin, Submission
from rowsolver.course.returning.gradebook import Gradebook
from rowsolver.course.returning.roster import Matching, Roster
from tests.course import terms
from tests.course.classes import zipped

REPLIES = {
    "canvas": "oneilzoë_5000_70000_feedback.html",
    "moodle": "Zoë O'Neil_5000_assignsubmission_file/feedback.html",
    "brightspace": "5000-77 - Zoë O'Neil - 9 November, 2026 905 PM/feedback.html",
}
NAMES = st.sampled_from([*terms.GIVEN, *terms.FAMILY, "A_1_2_b", "LATE", "x_2026_11", "7"])


@pytest.mark.parametrize("form", terms.FORMS)
def test_a_term_with_late_work_and_a_regrade(form):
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
    found = find_submissions(sorted(folder.iterdir()), folder).submissions
    assert len({each.key for each in found}) == len(found) == len(people)
    by_id = {each.signature.student_id: each for each in found}
    for student, files in (first | again).items():
        given_files = by_id[student.school_id].files
        assert {name: given_files[name].read_text("utf-8") for name in files} == files


def matched(table, *submissions):
    Path("list.csv").write_text(table, "utf-8")
    matching = Matching(Roster(Path("list.csv")), submissions)
    lines = {key: entry.line for key, entry in matching.entry_of.items()}
    return lines, matching.problems, [str(entry) for entry in matching.absent]


def by(system, ids, name, lms_id):
    return Submission(name, lms_id, "", origin=Origin(system, "", ids, (), True))


def test_one_who_matches_no_entry_or_two_is_named_and_never_guessed():
    table = "Username,Last Name,First Name\na,Lee,Ann\nb,Lee,Ann\nc,Ng,José\nd,Wu,Di\ne,Li,Ed\n"
    people = [("Ann Lee", "1"), ("Jose Ng", "2"), ("Bo Ng", "3"), ("Ed Li", "4"), ("Ed Li", "5")]
    assert matched(table, *(by("Brightspace", "", *each) for each in people)) == (
        {"Jose Ng (2)": 4},
        {
            "Ann Lee (1)": "It matches Ann Lee (line 2) and Ann Lee (line 3) in list.csv.",
            "Bo Ng (3)": "It matches no entry in list.csv.",
            "Ed Li (4)": "It matches Ed Li in list.csv, but so does Ed Li (5).",
            "Ed Li (5)": "It matches Ed Li in list.csv, but so does Ed Li (4).",
        },
        ["Di Wu"],
    )


def test_an_id_decides_and_a_namesake_is_somebody_else():
    table = 'Student,ID,Section\n"Lee, Ann",1,A\n"Lee, Ann",2,A\n"Wu, Di",2026,A\n"Li, Ed",4,A\n'
    people = [("leeann", "2"), ("leeann", "1"), ("bob", "2026"), ("lied", "9")]
    lines, problems, _ = matched(table, *(by("Canvas", "Canvas", *each) for each in people))
    assert (lines, [*problems]) == ({"leeann (2)": 3, "leeann (1)": 2}, ["bob (2026)", "lied (9)"])


def test_a_plain_file_that_names_two_students_is_neither():
    copied = Submission("ann_lee", "", "", signature=Signature("Wu, Di", "7"))
    lines, problems, absent = matched("Name;Student ID\nAnn Lee;6\nDi Wu;7\n", copied)
    assert (lines, [*problems], absent) == ({}, ["ann_lee"], [])


CANVAS = "Student,ID,Section,{}\nPoints Possible,,,{}\n=Lee,007,A,{}\n"


@pytest.mark.parametrize(
    ("table", "assignment", "upload"),
    [
        (CANVAS.format("Row (8)", 100, ""), None, ["Row (8)", "100.00", "'=Lee,007,A,62.50"]),
        (CANVAS.format("Scrabble row (9)", 20, 3), None, ["Scrabble row (9)", "20.00", "A,12.50"]),
        (CANVAS.format("Quiz (7)", 5, 3), None, ["Section,Scrabble row", "20.00", "A,12.50"]),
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
        ("Name,Email\nJo,j@example.org", "use --roster"),
        ("Jo Ng\nAnn Lee", "first line of titles"),
        ("Name,ID\nNg, Jo,7", "row 2 has more cells"),
    ],
)
def test_a_gradebook_that_leaves_a_doubt_is_refused(table, cause):
    Path("book.csv").write_text(table)
    with pytest.raises(InputError, match=cause):
        Gradebook(Roster(Path("book.csv")), "Row")
