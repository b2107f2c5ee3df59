"""Sorting a download into submissions, in each learning system's form and in plain folders."""

import re
import shutil
import sys
import zipfile
from pathlib import Path, PurePosixPath

import pytest

from rowsolver import InputError
from rowsolver.course.grading.decisions import Decisions
from rowsolver.course.grading.finding import all_downloads, find_submissions, latest_work
from rowsolver.course.grading.saved import Saved
from rowsolver.course.grading.students import choose_hand_in, students_of
from rowsolver.course.grading.systems import FORMS, read_label
from tests.course.grading import classes
from tests.course.grading.classes import program, zipped
from tests.support import ROOT, run

GOOD = program(1)
IDLE = "def fill_words(pattern, *rest): return pattern\n"


def write(files, folder="."):
    for name, data in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(data if isinstance(data, bytes) else data.encode())


def students_in(paths, scratch):
    saved = Saved(downloads=all_downloads([*map(Path, paths)], Saved()))
    work = latest_work(find_submissions(saved.downloads, scratch).submissions, saved)
    students = students_of(work, None, Decisions(None))
    for student in students:
        choose_hand_in(student, saved, scratch)
    return students


def found(*paths):
    Path(".scratch").mkdir(exist_ok=True)
    return {each.name: each.hand_in for each in students_in(paths, Path(".scratch"))}


def label_of(entry):
    return next(label for form in FORMS if (label := read_label(form, PurePosixPath(entry))))


def total_from_the_tester(student, *flags):
    if not student.runs_as:
        return 0
    write(student.runs_as, student.id)
    shutil.copy(ROOT / "scrabblerun.py", student.id)
    played = run(sys.executable, "scrabblerun.py", *flags, cwd=student.id, check=True)
    return int(played.stdout.splitlines()[-1].split()[0])


def test_a_class_in_each_form_gets_the_totals_of_the_tester(cli):
    roll, flags = classes.students(14), ["--words", "scowl-10", "--rounds", 5]
    expected = {student.id: total_from_the_tester(student, *flags) for student in roll}
    assert len(set(expected.values())) > 4
    zipfile.ZipFile(classes.download("moodle", roll)).extractall("unpacked/Lab 5")
    for download in (
        classes.download("canvas", roll),
        classes.download("brightspace", roll),
        "unpacked",
    ):
        result = cli(
            "grade", download, *flags, "--seed", 4444, "--jobs", 2, "--json", "--unconfined"
        )
        assert len(result.records) == 14
        assert {record["lms_id"]: record["total"] for record in result.records} == expected
        statuses = {record["lms_id"]: record["status"] for record in result.records}
        assert [statuses[s.id] for s in roll[10:]] == [
            "ok",
            "no hand-in",
            "unreadable",
            "does not compile",
        ]
        assert re.search("No student owns 1 file, such as .*index.html", result.err)
    assert not Path("was-run").exists()


@pytest.mark.parametrize(
    ("entry", "label"),
    [
        ("ngjo_LATE_12_345_my_file_1_2_.py", ("ngjo", "12", "my_file_1_2_.py")),
        ("ngjo_12_text.html", ("ngjo", "12", "")),
        ("Jo Ng_12_assignsubmission_file", ("Jo Ng", "12", "")),
        ("Jo Ng_12_assignsubmission_file_a_b.py", ("Jo Ng", "12", "a_b.py")),
        ("12-678 - Jo Li-Ng - Nov 4, 2025 905 PM - a - b.py", ("Jo Li-Ng", "12", "a - b.py")),
    ],
)
def test_names(entry, label):
    read = label_of(entry)
    assert (read.sender, read.lms_id, read.name) == label


def test_the_latest_attempt_is_told_by_the_clock_and_not_the_alphabet():
    times = [
        "Dec 9, 2024 1159 PM",
        "Jan 9, 2025 1205 AM",
        "Jan 9, 2025 905 AM",
        "Jan 9, 2025 1205 PM",
        "Jan 10, 2025 100 AM",
        "Feb 1, 2025 100 AM",
    ]
    attempts = [label_of(f"1-2 - Jo - {time}").origin.when for time in times]
    assert attempts == sorted(set(attempts))
    write({f"1-2 - Jo - {times[0]}/a.py": GOOD, f"1-2 - Jo - {times[1]}/a.pdf": ""}, "class")
    assert found("class")["Jo"].notes == (
        "The latest attempt has no hand-in, so an earlier one was graded.",
    )


def test_a_broken_resubmission_counts_and_brings_its_own_helper():
    uploads = {
        "1_scrabblerow.py": GOOD,
        "2_util.py": "old",
        "3_scrabblerow-1.py": "def (",
        "4_util-1.py": "new",
    }
    write({f"jo_7_{name}": text for name, text in uploads.items()}, "class")
    jo = found("class")["jo"]
    assert [jo.files[name].read_text() for name in ("scrabblerow.py", "util.py")] == [
        "def (",
        "new",
    ]
    assert (jo.notes, jo.rivals) == (("Not graded: scrabblerow.py.",), ())


def test_folders_zips_and_loose_files():
    write(
        {
            "ann/src/scrabblerow.py": GOOD,
            "ann/src/data/table.txt": "",
            "bob.zip": zipped({"x/mine.py": GOOD}),
            "cy.py": f"import tools\nopen('freq.txt')  # with 'ann'\n{GOOD}",
            "tools.py": "",
            "freq.txt": "",
            "di.py": "print('no function')",
            "ed/notes.docx": "",
            "marks.xlsx": "",
        },
        "class",
    )
    students = found("class", "class/cy.py")
    assert {name: sorted(each.files) for name, each in students.items()} == {
        "ann": ["data/table.txt", "scrabblerow.py"],
        "bob": ["mine.py", "scrabblerow.py"],
        "cy": ["cy.py", "freq.txt", "scrabblerow.py", "tools.py"],
        "di": [],
        "ed": [],
    }
    assert find_submissions(all_downloads([Path("class")], Saved()), Path(".scratch")).unowned == [
        str(Path("class/marks.xlsx"))
    ]
    assert found(*Path("class").glob("[!fm]*")).keys() == students.keys()
    assert found("class/cy.py")["cy"].files == students["cy"].files
    assert [*found("class/ann/src"), *found("class/ann/src/scrabblerow.py")] == ["src", "src"]


def test_one_students_folder_is_one_student():
    write(
        {"scrabblerow.py": "from lib.core import fill_words", "lib/core.py": GOOD, "setup.py": ""},
        "mine",
    )
    assert [*found("mine")] == ["mine"]


def test_no_entry_lands_outside_the_scratch_folder(tmp_path):
    names = ["../../up.py", str(tmp_path / "root.py"), "..\\back.py", "C:/drive.py"]
    write(
        {
            "class/jo.zip": zipped({"scrabblerow.py": GOOD, **dict.fromkeys(names, "")}),
            "class/al.py": GOOD,
        }
    )
    assert "up.py" in found("class")["jo"].files
    for folder in (tmp_path.parent, tmp_path, Path(".scratch")):
        assert not any(folder.glob("*.py"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"big": bytes(2 << 20)}, "limit of 1 MB"),
        (dict.fromkeys("abcdefg", ""), "limit of 5 files"),
        ({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({})})})}, "nested past the limit of 3"),
    ],
)
def test_a_zip_past_a_limit_costs_only_its_own_student(monkeypatch, content, cause):
    monkeypatch.setattr("rowsolver.limits.SUBMISSION_MEGABYTES", 1)
    monkeypatch.setattr("rowsolver.limits.SUBMISSION_ENTRIES", 5)
    write({"class.zip": zipped({"jo.zip": zipped(content), "al.py": GOOD})})
    students = found("class.zip")
    assert (cause in students["jo"].trouble.detail, students["al"].trouble) == (True, None)
    monkeypatch.setattr("rowsolver.limits.CLASS_ENTRIES", 1)
    with pytest.raises(InputError, match=r"cannot unpack class\.zip: .* limit of 1 files"):
        found("class.zip")


def signed(author, student_id=""):
    return f"def author(): return {author!r}\ndef student_id(): return {student_id!r}\n" + IDLE


@pytest.mark.parametrize(
    ("files", "students"),
    [
        ({"ann/scrabblerow.py": "Ng, Ann", "ann/old/v1.py": "Ann Ng", "bo/a.py": ""}, 2),
        ({"x/scrabblerow.py": "Ann", "x/scrabblerow_old.py": "Ann", "bo/a.py": ""}, 2),
        ({"s1/ann.py": "", "s1/bo.py": "", "s2/cy.py": ""}, 3),
        ({"s1/ann.py": "Ann", "s1/bo.py": "Ann", "s2/cy.py": "Cy"}, 3),
        (
            {
                "s/scrabblerow.py": "Lastname, Firstname",
                "s/scrabblerow(1).py": "Lastname, Firstname",
            },
            2,
        ),
        ({"hw_2026_1_ann.py": "", "hw_2026_2_bo.py": ""}, 2),
        ({"hw_2026_1_a.py": "Ann", "hw_2026_2_a.py": "Bo"}, 2),
        ({"ann/hw_2026_11_a.py": "", "bo/hw_2026_11_a.py": ""}, 2),
        ({"ann_2026_11_03_a.py": "", "bo_2026_11_03_a.py": "", "cy_2026_11_03_a.py": ""}, 3),
        ({"ann/scrabblerow.py": "Ann", "ann/conda-meta/.x": "", "bo/a.py": "Bo"}, 2),
    ],
)
@pytest.mark.parametrize("name", ["class", "class_2026_11_03.zip"])
def test_in_doubt_students_are_kept_apart(files, students, name):
    files = {path: signed(author) for path, author in files.items()}
    write({name: zipped(files)}) if name.endswith(".zip") else write(files, name)
    everyone = found(name).values()
    assert (len(everyone), [each.trouble for each in everyone]) == (students, [None] * students)


def test_a_hand_in_that_somebody_else_imports_is_still_a_students():
    write({"ann.py": "import bo\n" + signed("Ann"), "bo.py": signed("Bo")}, "class")
    assert {n: s.own_name for n, s in found("class").items()} == {"ann": "ann.py", "bo": "bo.py"}


def test_a_long_chain_of_renamed_modules_is_followed_to_its_end():
    chain = {f"lab_m{n}.py": f"import m{n + 1}" for n in range(300)}
    write({"scrabblerow.py": "import m0\n" + signed("Ann"), **chain}, "class/ann")
    write({"scrabblerow.py": signed("Bo")}, "class/bo")
    files = found("class")["ann"].files
    assert all(files[f"m{n}.py"] == files[f"lab_m{n}.py"] for n in range(300))


def test_a_dry_run_lists_everything_and_runs_nothing(cli):
    runs = f"open({str(Path('was-run').resolve())!r}, 'w')\n" + IDLE
    early, late = (f"1-2 - Jo Ng - Sep {day}, 2026 900 AM" for day in (9, 10))
    write({f"{early}/a.py": runs, f"{late}/b.py": runs, f"{late}/h.py": "", "index.html": ""}, "c")
    result = cli(
        "grade",
        "c",
        "--dry-run",
        "--unconfined",
        "--json",
        "--output",
        "r.csv",
        "--feedback",
        "pages",
    )
    [record] = result.records
    assert [record[name] for name in ("student", "file", "helpers", "earlier")] == [
        "Jo Ng",
        str(Path("c", late, "b.py")),
        ["a.py", "h.py"],
        [str(Path("c", early, "a.py"))],
    ]
    assert "1 student in a Brightspace download" in result.err and "index.html" in result.err
    assert f"  earlier    {Path('c', early, 'a.py')}\n" in cli("grade", "c", "--dry-run").out
    assert [path.name for path in Path().iterdir()] == ["c"]


def test_a_name_too_long_for_the_disk_stops_nobody(cli, few_words):
    deep = {"scrabblerow.py": "def fill_words(*_): return 'jazz'", f"{'d' * 300}/{'f' * 300}": ""}
    entries = {f"{who}/{name}": text for who in ("al", "b" * 400) for name, text in deep.items()}
    write({"class.zip": zipped(entries), "in.txt": "----"})
    records = cli("grade", "class.zip", "--input", "in.txt", "--json").records
    assert [record["total"] for record in records] == [45, 45]
