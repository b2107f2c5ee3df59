"""Ranks, marks and records, from answers that are given and not run."""

import csv
from dataclasses import replace
from pathlib import Path

import pytest

from rowsolver import InputError, Rules, WordList
from rowsolver.course.grading.decisions import Decision
from rowsolver.course.grading.ranking import Place, half_marks_place, may_move, ranked, with_marks
from rowsolver.course.grading.reports import place_record, ranking_csv, ranking_table, round_record
from rowsolver.course.grading.roster import Entry
from rowsolver.course.grading.students import Doubt, Student, student_named
from rowsolver.course.grading.systems import Submission
from rowsolver.course.hand_ins.programs import fingerprint
from rowsolver.course.rounds import HandIn, RoundSet, RunSetup, Transcript
from rowsolver.running.driver import Allowance, Status, Trouble
from rowsolver.seeded import Settings
from tests.support import FEW_WORDS, ROOT


@pytest.fixture
def round_set():
    setup = RunSetup(WordList(FEW_WORDS), Rules(), 0, Settings(), Allowance(1, 1), ("-a--", "q---"))
    return RoundSet(setup)


@pytest.fixture
def places(round_set):
    def grade(student, lms_id, *answers, **told):
        sent, hand_in = Submission(f"{student}.py", student, lms_id), HandIn(f"{student}.py")
        who = Student(student, lms_id, Entry(0, student), "", (sent,), sent, hand_in=hand_in)
        return Place(who, round_set.grade(hand_in, Transcript(answers, **told)))

    crash = Trouble(Status.RAISED, "KeyError: 1", "a.py, line 3")
    return ranked(
        [
            grade("Al", "", "jazz", stopped=Trouble(Status.NOT_GRADED, "the disk is full")),
            grade("Eve", "2", "cats", "quiz"),
            grade("Zed", "", "bats", "q---"),
            grade("bob", "3", "cats", "quiz"),
            grade("Eve", "1", "jazz", crash, author="=A" * 30, student_id="0" * 30, seconds=1.256),
            grade("Top", "", "jazz", "quiz"),
        ]
    )


def test_ranks_and_marks(places):
    marked = with_marks(places, places[1].student)
    assert [(p.rank, p.student.key, p.mark and round(p.mark, 2)) for p in marked] == [
        (1, "Top", 20),
        (2, "bob (3)", 10),
        (2, "Eve (2)", 10),
        (4, "Eve (1)", 3.48),
        (5, "Zed", 0),
        (None, "Al", None),
    ]
    for place, cause in ((places[0], "Top has the top total"), (places[-1], "Al has no total")):
        with pytest.raises(InputError, match=cause):
            with_marks(places, place.student)


def test_naming_a_student(places):
    roll = [place.student for place in places]
    found = [student_named(name, roll).key for name in (" BOB ", "2", "Eve (1)", "Zed.py")]
    assert found == ["bob (3)", "Eve (2)", "Eve (1)", "Zed"]
    for name, message in (
        ("eve", r"^several students are called 'eve': .* in Eve \(2\), Eve \(1\)$"),
        ("", r"^no student is called '': .* in Top, bob \(3\), Eve \(2\), Eve \(1\), Zed$"),
    ):
        with pytest.raises(InputError, match=message):
            student_named(name, roll)


def test_a_record_its_csv_and_its_line_of_the_table(places):
    marked = with_marks(places, places[1].student)
    assert place_record(marked[3]) == {
        "rank": 4,
        "file": "Eve.py",
        "author": "=A" * 30,
        "student_id": "0" * 30,
        "total": 45,
        "optimum": 83,
        "share": 0.5422,
        "rounds": 2,
        "optimal_rows": 1,
        "illegal_rows": 1,
        "seconds": 1.26,
        "status": "raised",
        "detail": "KeyError: 1, in a.py, line 3",
        "student": "Eve",
        "lms_id": "1",
        "mark": 3.48,
        "notes": [],
        "listed_as": "",
        "roster_id": "",
        "late": None,
        "doubt": "",
    }
    assert [*round_record(marked[1].grade.rounds[0]).items()] == [
        *(("pattern", "-a--"), ("fill", "cats"), ("score", 22), ("fault", None)),
        *(("best_fill", "jazz"), ("optimum", 45)),
    ]
    text = ranking_csv(marked)
    assert text.startswith('\ufeff"rank","file",') and '\n4,"Eve.py","\'=A=A' in text
    assert [*csv.reader(text.splitlines())][-1][:7] == ["", "Al.py", "", "", "", "83", ""]
    table, align = ranking_table(marked)
    assert [[*map(str, table[n])] for n in (0, 4, 6)] == [
        [
            "#",
            "student",
            "total",
            "share",
            "mark",
            "optimal",
            "illegal",
            "time",
            "author",
            "ID",
            "status",
        ],
        [
            "4",
            "Eve (1)",
            "45",
            "54.2%",
            "3.48",
            "1",
            "1",
            "1.26 s",
            "=A" * 20,
            "0" * 20,
            "raised (KeyError: 1, in a.py, line 3)",
        ],
        ["", "Al", *[""] * 8, "not graded (the disk is full)"],
    ]
    assert (align, ranking_table(places)[1]) == ("><>>>>>><<<", "><>>>>><<<")


def test_hints_name_the_others_with_the_same_program(places):
    Path("same.py").write_text("x = 1")
    paths = [ROOT / "scrabblerow.py", Path("same.py"), Path("same.py"), Path("same.py")]
    hand_ins = [
        HandIn("", notes=("Odd.",), likeness=fingerprint({"scrabblerow.py": path}))
        for path in paths
    ]
    hinted = ranked(
        replace(place, grade=replace(place.grade, hand_in=hand_in))
        for place, hand_in in zip(places, hand_ins, strict=False)
    )
    assert [place.notes[1:] for place in hinted[:2]] == [
        ["Hint: it is rowsolver's own hand-in."],
        ["Hint: it is the same program as that of Eve (2) and Eve (1)."],
    ]
    assert (
        ranking_csv(hinted)
        .splitlines()[1]
        .endswith('"Odd. Hint: it is rowsolver\'s own hand-in.","","","",""')
    )


def test_a_status_without_a_cause_stands_alone(places):
    assert str(places[0].grade.trouble) == "ok"


def test_only_the_optimum_is_a_whole_share(places):
    nearly = replace(places[0], grade=replace(places[0].grade, optimum=83.001))
    assert [ranking_table([each])[0][1][3] for each in (places[0], nearly)] == ["100.0%", "99.9%"]
    assert [place_record(each)["share"] for each in (places[0], nearly)] == [1, 0.9999]


def changed(places, number, **changes):
    new = replace(places[number], student=replace(places[number].student, **changes))
    return [*places[:number], new, *places[number + 1 :]]


@pytest.mark.parametrize(
    ("decision", "mark"),
    [
        (Decision(penalty=2), 8),
        (Decision(penalty=25, is_per_cent=True), 7.5),
        (Decision(penalty=11), 0),
        (Decision(mark=0), 0),
        (Decision(mark=16, penalty=50, is_per_cent=True), 8),
    ],
)
def test_a_decision_changes_only_its_own_mark(places, decision, mark):
    marked = with_marks(changed(places, 1, decision=decision), places[1].student)
    assert [place.mark for place in marked[:3]] == [20, mark, 10]


def test_code_that_points_at_nobody_does_not_set_the_top(places):
    half, doubts = places[3].student, (Doubt(("Top.py",), "Whose?", True),)
    for suspects, second in (((), 20), ((half.entry,), 10 + 10 * 15 / 38)):
        unowned = changed(places, 0, entry=None, suspects=suspects, doubts=doubts)
        assert [p.mark for p in with_marks(unowned, half)[:2]] == [None, pytest.approx(second)]


def test_the_one_submission_that_may_be_the_half_marks_students_stands_in(places):
    half = places[-1].student
    assert half_marks_place(places, half) is None
    assert half_marks_place(one := changed(places, 3, suspects=(half.entry,)), half) == one[3]
    assert half_marks_place(changed(one, 2, suspects=(half.entry,)), half) is None


def test_when_the_other_marks_may_move(places):
    whose, which = (Doubt((), "", True),), (Doubt((), ""),)
    graded, half = places[:-1], places[3].student
    assert not may_move(places, half)  # the top total is the optimum
    assert may_move(places[1:], half)  # one who was not graded may reach it
    assert not may_move(changed(places, 5, counted=None)[1:], half)
    assert may_move(changed(graded, 0, doubts=whose), half)
    assert not may_move(changed(graded, 1, doubts=whose)[1:], half)  # another has that total
    assert may_move(changed(graded, 1, doubts=which)[1:], half)
    assert not may_move(graded[1:], half)
    assert may_move(graded, replace(half, doubts=whose))
    assert may_move(changed(graded, 0, doubts=whose)[:1], half)
    assert not may_move(changed(graded, 4, doubts=whose)[4:], half)


@pytest.mark.parametrize(
    ("decision", "earned", "told"),
    [
        (Decision(mark=12), 10, ["set the mark to 12, in place of 10.00"]),
        (Decision(mark=12, penalty=2), None, ["set the mark to 12", "took 2 marks off 12.00"]),
        (Decision(penalty=5, is_per_cent=True), 10, ["took 5% off 10.00"]),
        (Decision(penalty=1), None, ["took 1 mark off"]),
    ],
)
def test_what_a_decision_did_is_told_with_its_figures(places, decision, earned, told):
    place = replace(places[0], student=replace(places[0].student, decision=decision), earned=earned)
    assert place.changes == [f"The instructor {each}." for each in told]
