"""Every mark is right or held back: classes whose truth is known, some of them spoilt."""

import csv
import json
import shutil
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rowsolver.course import GradeOptions, grade
from tests.course.grading import terms
from tests.course.grading.test_finding import signed, write
from tests.support import CASES

DOUBTS = json.loads((CASES / "grading" / "doubts.json").read_text("utf-8"))
NUMBERS = {"1": "Ann", "2": "Bob", "3": "Cy", "4": "Di", "5": "Ed"}


@pytest.mark.parametrize("case", DOUBTS, ids=lambda case: case["name"])
def test_a_mark_is_right_or_held_back(cli, case, in_process):
    write({"book.csv": case["gradebook"], "in.txt": "----", "words.txt": "cats\njazz\nquiz"})
    write(case["files"], "class")
    flags = ["--input", "in.txt", "--words", "words.txt", "--half-marks", "003", "--jobs", 2]
    result = cli("grade", "class", "--gradebook", "book.csv", *flags)
    header, *rows = csv.reader(Path("book.upload.csv").read_text("utf-8").splitlines())
    column = next(n for n, title in enumerate(header) if "Scrabble" in title or title == "Grade")
    marks = {
        NUMBERS[next(c for c in row if c[-1:].isdigit())[-1]]: float(row[column])
        for row in rows
        if row[0] != "Points Possible"
    }
    assert marks.items() <= case["right"].items() and {"Cy", "Ed"} <= marks.keys()
    if case["settled"]:
        assert (marks, result.status) == (case["right"], 0)
    else:
        assert result.status == ("In doubt" in result.out) >= (marks != case["right"])


def owners(roster, files):
    """Each submission's file, and whose it is if there is no doubt."""
    folder = Path(mkdtemp(dir="."))
    write({"list.csv": roster} | {f"class/{name}": text for name, text in files.items()}, folder)
    found = grade(folder / "class", GradeOptions(roster=folder / "list.csv", dry_run=True))
    sure = [p.student for p in found.places if p.student.counted and not p.student.doubts]
    return {s.entry.line: s.hand_in.files["scrabblerow.py"].read_text("utf-8") for s in sure}, found


def test_namesakes_strangers_and_doubles_are_held_and_the_rest_are_not():
    table = "Username,Last Name,First Name\na,Lee,Ann\nb,Lee,Ann\nc,Ng,José\nd,Wu,Di\ne,Li,Ed\n"
    names = ["Ann Lee", "Jose Ng", "Bo Ng", "Ed Li", "Ed Li"]
    sure, found = owners(
        table,
        {
            f"{n}-7 - {name} - Nov 4, 2025 905 PM/a.py": signed("") + f"#{n}"
            for n, name in enumerate(names)
        },
    )
    assert [*sure] == [4]
    assert [doubt.question for doubt in found.account.doubts] == [
        "Whose is it? In list.csv, the name 'Ann Lee' fits Ann Lee (a) or Ann Lee (b).",
        "Whose is it? In list.csv, the name 'Bo Ng' fits nobody.",
        "Which counts for Ed Li? Nothing tells which came last.",
    ]
    assert next(found.account.lines()) == "5 enrolled: 1 found, 1 missing, 3 in doubt."


def test_an_id_decides_between_namesakes_but_not_against_a_name():
    table = 'Student,ID,Section\n"Lee, Ann",1,A\n"Lee, Ann",2,A\n"Wu, Di",2026,A\n"Li, Ed",4,A\n'
    names = ["leeann_2_71", "leeann_1_72", "bob_2026_73", "lied_9_74"]
    sure, found = owners(table, {f"{name}_a.py": signed("") + f"#{name}" for name in names})
    assert {line: text[-4:] for line, text in sure.items()} == {2: "1_72", 3: "2_71"}
    assert len(found.account.doubts) == 2


def test_an_id_whose_zeros_were_stripped_still_matches():
    sure, _ = owners("Student ID\n42\n43\n", {"a.py": signed("", "0042"), "b.py": signed("", "43")})
    assert {line: "0042" in text for line, text in sure.items()} == {2: True, 3: False}


def test_github_classrooms_roster():
    table = (CASES / "as_saved/classroom.csv").read_text()
    sure, found = owners(table, {"row-puzzle-octo2/scrabblerow.py": signed("")})
    assert ([*sure], found.is_settled) == ([3], True)
    assert next(found.account.lines()).startswith("2 enrolled")


def test_a_roster_with_a_title_above_it():
    shutil.copy(CASES / "as_saved/titled.csv", "list.csv")
    write({"a.py": signed("")})
    found = grade("a.py", GradeOptions(roster=Path("list.csv"), dry_run=True))
    assert next(found.account.lines()).startswith("3 enrolled")


SPOILS = ["", "", "swapped", "borrowed ID", "wrong digit", "unsigned", "stray", "second file"]
FORMS = [form for form in terms.FORMS if form not in ("canvas anonymous", "drive")]


@settings(max_examples=250)
@given(
    st.sampled_from([*FORMS, "brightspace in another language"]),
    st.sampled_from(["canvas", "moodle", "brightspace"]),
    st.lists(
        st.tuples(st.integers(0, 4), st.sampled_from(SPOILS), st.booleans(), st.booleans()),
        min_size=2,
        max_size=5,
    ),
)
def test_no_spoilt_class_gives_a_mark_to_the_wrong_student(form, system, people):
    """The name in the download is always true. Each file says whose it is, and which attempt."""
    roll = [
        terms.Student(number, terms.GIVEN[name], terms.FAMILY[name])  # some are namesakes
        for number, (name, *_) in enumerate(people)
    ]
    assume(form != "folders" or len({(s.name, s.number % 2) for s in roll}) == len(roll))
    is_timed, files, latest = form.startswith(("bright", "black")), {}, {}
    for student, (_, spoil, is_twice, is_absent) in zip(roll, people, strict=True):
        # Signed with a namesake's ID, a file may have no clue left that tells the two apart.
        other = next((each for each in roll if each.name != student.name), student)
        author, number = {
            "swapped": (other.name, other.school_id),
            "borrowed ID": (student.name, other.school_id),
            "wrong digit": (student.name, student.school_id[:-2] + "77"),
            "unsigned": ("", ""),
        }.get(spoil, (student.name, student.school_id))
        for week in range(0 if is_absent and student.number else 1 + (is_twice and is_timed)):
            latest[student.number] = text = f"{signed(author, number)}#{student.number} {week}"
            handed = {"scrabblerow.py": text}
            if spoil == "second file":
                handed = {"one.py": text + "!", "two.py": text}
            entries = terms.download(form.split(" in ")[0], {student: handed}, week)
            for name, data in entries.items():
                name = name.replace("November,", "marraskuuta") if " in " in form else name
                files[name] = files.get(name, "") + data if name.endswith(".yml") else data
        if spoil == "stray":
            files[f"copy {student.number}.py"] = signed("") + "# nobody's"
    rows = terms.gradebook(system, roll)[0]
    table = "\n".join(",".join(f'"{cell}"' for cell in row) for row in rows)
    sure, found = owners(table, files)
    first = len(rows) - len(roll) + 1
    assert all(text == latest.get(line - first) for line, text in sure.items())
    if found.is_settled:
        assert len(sure) == len(latest)
    is_clean = not any(spoil for _, spoil, *_ in people) and " in " not in form
    assert found.is_settled or not is_clean or len({s.name for s in roll}) < len(roll)
