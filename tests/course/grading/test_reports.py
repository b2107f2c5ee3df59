"""Ranks, marks, saved results and feedback, on hand-ins whose totals are known."""

import csv
import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from rowsolver import Fill
from rowsolver.course.hand_ins.programs import fingerprint, own_fingerprints
from rowsolver.course.rounds import Grade, HandIn, Round, Transcript
from rowsolver.files.writing import alone_with
from tests.course.grading.classes import NAMES, program
from tests.pages import reading
from tests.support import CASES, ROOT, ROWSOLVER, wait_until

ANSWERS = {
    "Top": ["jazz", "quiz"],
    "eve": ["cats", "quiz"],
    "Bob": ["cats", "quiz"],
    "ann": ["jazz", "q---"],
    "<i>Zed & co": ["bats", "q---"],
}
# The hand-ins count their runs with files outside their folders.
GRADE = ["grade", "class", "--input", "in.txt", "--unconfined"]


@pytest.fixture(autouse=True)
def a_class(few_words, tmp_path):
    Path("in.txt").write_text("-a--\nq---")
    Path("class").mkdir()
    for number, (name, rows) in enumerate(ANSWERS.items()):
        table = dict(zip(["-a--", "q---"], rows, strict=True))
        Path(f"class/{name}_{number}_assignsubmission_file_a.py").write_text(
            f"{NAMES}import os\n"
            f"def author(): open({str(tmp_path / 'run-')!r} + os.urandom(8).hex(), 'x')\n"
            f"def fill_words(pattern, *rest):\n    return {table}.get(pattern, pattern)\n"
        )


def runs():
    return len([*Path().glob("run-*")])


def test_ranks_marks_and_columns(cli, no_shrinking):
    result = cli(*GRADE, "--half-marks", "BOB", "--output", "r.csv", "--json")
    assert [(r["rank"], r["student"], r["total"], r["mark"]) for r in result.records] == [
        (1, "Top", 83, 20),
        (2, "Bob", 60, 10),
        (2, "eve", 60, 10),
        (4, "ann", 45, 3.48),
        (5, "<i>Zed & co", 0, 0),
    ]
    assert [r["same_as"] for r in result.records] == [[], ["eve (1)"], ["Bob (2)"], [], []]
    assert result.records[1]["notes"] == ["Hint: it is the same program as that of eve (1)."]
    assert result.records[4]["rows"][0] == {
        "pattern": "-a--",
        "fill": "bats",
        "score": 0,
        "fault": "position 1: 'bats' is not in the word list",
        "best_fill": "jazz",
        "optimum": 45,
    }
    rows = list(csv.reader(Path("r.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0][13:] == [
        "student",
        "lms_id",
        "mark",
        "notes",
        "listed_as",
        "roster_id",
        "late",
        "doubt",
    ]
    assert rows[4][4:10] + rows[4][13:16] == [
        "45",
        "83",
        "0.5422",
        "2",
        "1",
        "0",
        "ann",
        "3",
        "3.48",
    ]
    assert rows[5][7:10] + rows[5][13:14] == ["2", "0", "1", "<i>Zed & co"]


def test_the_table_has_greedys_total_and_no_marks_unless_asked(cli, in_process):
    Path("in.txt").write_text("-a--\nq---\n---------")
    lines = cli(*GRADE).out.splitlines()
    assert lines[1] == "3 given patterns; the optimum is 173, and greedy gets 145."
    assert lines[3].split()[:6] == ["#", "student", "total", "share", "optimal", "illegal"]
    assert lines[4].split()[:7] == ["1", "Top", "(0)", "83", "48.0%", "2", "0"]


@pytest.mark.parametrize(
    ("name", "cause", "ran"), [("Al", "no student is", False), ("0", "top total", True)]
)
def test_a_bad_choice_of_student_costs_no_run_and_no_result(cli, name, cause, ran, in_process):
    result = cli(*GRADE, "--half-marks", name, "--output", "r.csv")
    assert (result.status, cause in result.err) == (2, True)
    assert bool(runs()) == Path("r.csv").exists() == ran


def test_resume_runs_only_what_is_missing_or_changed(cli, in_process):
    command = [*GRADE, "--output", "r.csv", "--json", "--resume"]
    first, saved = cli(*command).records, Path("r.results.jsonl")
    assert (cli(*command).records, runs()) == (first, 5)
    assert json.loads(saved.read_text().splitlines()[0])["version"] == 4
    assert (
        cli(*command, "--half-marks", "ann", "--feedback", "class/pages").records[1]["mark"]
        == 13.95
    )
    assert runs() == 5
    # Runs are saved as they finish. The line that is cut must be Zed's, and not by chance Ann's.
    lines = sorted(saved.read_text().splitlines(), key=lambda line: '"bats", "q---"' in line)
    saved.write_text("\n".join(lines)[:-20])
    changed = next(Path("class").glob("ann*"))
    changed.write_text(changed.read_text().replace(": 'q---'", ": 'quiz'"))
    again = cli(*command, "--feedback", "class/pages")
    assert ([r["total"] for r in again.records], runs()) == ([83, 83, 60, 60, 0], 7)
    for flags in (
        ["--ban", "cats"],
        ["--time-limit", 9],
        ["--scoring", "letters"],
        ["--minlen", 5],
    ):
        refused = cli(*command, *flags)
        assert (refused.status, f"another {flags[0]}:" in refused.err, runs()) == (2, True, 7)
    assert "r.results.old.jsonl" in cli(*command[:-1]).err
    assert runs() == 12


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_an_interrupt_prints_the_ranking_so_far_and_resuming_completes_it(cli, tmp_path):
    slow = next(Path("class").glob("ann*"))
    flag = str(tmp_path / "in.txt.wait")
    wait = f"def student_id():\n  while __import__('os').path.exists({flag!r}): pass"
    slow.write_text(slow.read_text() + wait)
    Path("in.txt.wait").touch()
    command = [*GRADE, "--output", "r.csv", "--json"]
    with subprocess.Popen([*ROWSOLVER, *command], stdout=subprocess.PIPE) as grader:
        wait_until(lambda: runs() == 4)
        grader.send_signal(signal.SIGINT)
        assert [json.loads(line)["total"] for line in grader.stdout] == [83, 60, 0]
    assert (grader.returncode, Path("r.csv").exists()) == (130, False)
    Path("in.txt.wait").unlink()
    resumed, count, whole = cli(*command, "--resume").records, runs(), cli(*command).records
    assert count == 6
    assert [{**r, "seconds": 0} for r in resumed] == [{**r, "seconds": 0} for r in whole]


def test_the_pages(cli):
    cli(*GRADE, "--half-marks", "ann", "--feedback", "pages")
    pages = {path.name: path.read_text() for path in Path("pages").iterdir()}
    assert sorted(pages) == [
        "ann-3.html",
        "bob-2.html",
        "eve-1.html",
        "i-zed-co-4.html",
        "index.html",
        "top-0.html",
    ]
    bob, zed, index = pages["bob-2.html"], pages["i-zed-co-4.html"], pages["index.html"]
    assert [*reading.figures(bob).values()][:4] == ["13.95", "60", "72.3%", "1 of 2"]
    assert reading.rows(bob) == ["cAts", "jAzz"]
    assert "Round 1: 22 of 45" in bob and "At 1, cats loses 23: jazz is better." in bob
    assert not re.search(r"\b(eve|ann|Top|Zed)\b", bob)
    assert reading.rows(zed)[:2] == ["!Ats", "jAzz"] and "is not in the word list" in zed
    assert "<i>" not in zed + index and "&lt;i&gt;Zed &amp; co" in zed
    assert [row[:5] for row in reading.table(index)[1:3]] == [
        ["1", "Top (0)", "83", "100.0%", "20.00"],
        ["2", "Bob (2)", "60", "72.3%", "13.95"],
    ]
    bars = reading.bars(index, "students-by-per-cent-of-the-optimum")
    assert {tip: height for tip, height in bars.items() if height} == {
        "0 to 4: 1": 0.5,
        "50 to 54: 1": 0.5,
        "70 to 74: 2": 1,
        "100 to 100: 1": 0.5,
    }


@pytest.mark.parametrize(
    ("flaw", "pattern", "fault"),
    [
        (
            "if 'z' in pattern: 1 / 0",
            "-z",
            "ZeroDivisionError: division by zero, in lab.py, line 4",
        ),
        ("words = [w for w in words if len(w) < 7]", "----c--", None),
    ],
)
def test_the_smallest_losing_pattern(cli, flaw, pattern, fault):
    Path("best.py").write_text((ROOT / "scrabblerow.py").read_text())
    head = "import best\nauthor = student_id = str\ndef fill_words(pattern, words, *rest):"
    Path("lab.py").write_text(
        f"{head}\n    {flaw}\n    return best.fill_words(pattern, words, *rest)"
    )
    Path("in.txt").write_text("-a--\n-q--z--t--c-------z-e")
    [record] = cli("grade", "lab.py", "--input", "in.txt", "--json").records
    assert (record["smallest_loss"]["pattern"], record["smallest_loss"]["fault"]) == (
        pattern,
        fault,
    )
    assert f"  pattern  {pattern}\n" in cli("grade", "lab.py", "--input", "in.txt").out


def test_likeness_sees_through_names_comments_and_layout_only():
    def of(source, **others):
        for name, text in {"scrabblerow": source, **others}.items():
            Path(f"{name}.py").write_text(text)
        return fingerprint({path.name: path for path in Path().glob("*.py")})

    source = program(2)
    renamed = re.sub(r"\brow\b", "answer", source).replace("''", "'Ng, Jo'").replace(", ", ",  ")
    assert of(source) == of(f'"""Mine."""\n# all mine\n{renamed}') != of(program(3))
    assert of(source) != of(source.replace("len(row) <", "max(row) <"))
    assert of("from h import fill_words", h=source) != of("from h import fill_words", h=program(3))
    for own in (ROOT / "scrabblerow.py", CASES / "released/scrabblerow.py.txt"):
        assert of(own.read_text().replace("Lastname", "Ng")) in own_fingerprints()
    assert own_fingerprints().isdisjoint([of(source), of("def (")])


@pytest.mark.parametrize(
    ("short", "is_optimal"), [(0, True), (1, False), (0.25, False), (2, False)]
)
def test_a_round_is_optimal_only_if_it_loses_nothing(short, is_optimal):
    played = Round(Fill("----", "jazz", 45, ()), "quiz", 45 - short)
    grade = Grade(HandIn("ann.py"), Transcript(), (played,), None, 45)
    assert (played.loss, played.is_lost, grade.optimal_rows) == (short, not is_optimal, is_optimal)
    assert (grade.total, grade.share, grade.illegal_rows) == (45 - short, (45 - short) / 45, 0)


def test_only_the_damaged_lines_are_run_again(cli, in_process):
    command = [*GRADE, "--output", "r.csv", "--json", "--resume"]
    totals, saved = [r["total"] for r in cli(*command).records], Path("r.results.jsonl")
    saved.write_text(saved.read_text().replace('"bats"', '"jazz"'))
    result = cli(*command)
    assert ([r["total"] for r in result.records], runs()) == (totals, 6)
    assert result.err.count("is cut off or damaged") == 1
    # Without its first line we do not know the sheet, so its decisions would be lost.
    saved.write_text(saved.read_text().replace("4444", "4445"))
    assert "r.results.jsonl is damaged" in cli(*command).err


def test_only_grades_one_again_and_late_work_adds_to_the_class(cli, no_shrinking):
    command = [*GRADE[2:], "--output", "r.csv", "--json"]
    cli("grade", "class", *command)
    for path in Path("class").glob("[ae]*"):
        path.write_text(path.read_text() + "def fill_words(p, *_): return 'quiz'")
    totals = {
        r["student"]: r["total"] for r in cli("grade", "class", *command, "--only", "ann").records
    }
    assert (totals["ann"], totals["eve"], len(totals), runs()) == (38, 38, 5, 6)  # eve ran confined
    Path("late").mkdir()
    shutil.copy(next(Path("class").glob("Top*")), "late/Di_9_assignsubmission_file_a.py")
    records = cli("grade", "late", *command, "--resume").records
    assert ({r["student"]: r["total"] for r in records}, runs()) == (
        totals | {"Di": 83},
        8,
    )  # and eve
    assert records[0]["same_as"] == ["Top (0)"]
    shutil.rmtree("class")
    assert "cannot grade ann (3) again" in cli("grade", *command, "--only", "ann").err


def test_a_results_file_of_version_1_opens_and_runs_nobody(cli):
    shutil.copy(CASES / "released/marks.results.jsonl", ".")
    Path("old").mkdir()
    Path("old/Jo_1_assignsubmission_file_a.py").write_text("def fill_words(*_): return 'jazz'")
    for _ in ("as version 1", "as we write it"):
        records = cli(
            "grade", "old", *GRADE[2:], "--output", "marks.csv", "--resume", "--json"
        ).records
        assert [(r["student"], r["lms_id"], r["total"], r["seconds"]) for r in records] == [
            ("Jo", "1", 45, 7),
            ("Al", "2", 22, 7),
        ]


@pytest.mark.oldest
def test_what_cannot_end_well_is_refused_before_any_run(cli):
    with alone_with(Path("r.csv")):
        assert "another run is writing" in cli(*GRADE, "--output", "r.csv").err
    Path("pages/index.html").mkdir(parents=True)
    assert cli(*GRADE, "--feedback", "pages").status == 2
    assert "at most 100,000" in cli("grade", "class", "--rounds", 10**9).err
    assert runs() == 0


def test_our_own_feedback_is_no_student(cli, in_process):
    for target in ("class/pages", "class/back.zip"):
        cli(*GRADE, "--feedback", target)
    assert [r["helpers"] for r in cli(*GRADE, "--dry-run", "--json").records] == [[]] * 5


def test_feedback_leads_with_the_largest_cost_and_hides_the_seed(cli):
    Path("lab.py").write_text(
        "def author(): return 'Jo'\ncalls = []\ndef fill_words(pattern, *rest):\n"
        "    calls.append(1); print('<call>', len(calls))\n"
        "    while len(calls) == 4: __import__('re').match('(a*)*b', 'a' * 99)\n"
        "    return {'-a--': 'cats', 'q---': 'quit'}.get(pattern, pattern)\n"
    )
    Path("in.txt").write_text("-a--\nq---\nx\nj---")
    [record] = cli(
        "grade", "lab.py", *GRADE[2:], "--time-limit", 1, "--feedback", "p", "--json"
    ).records
    page = next(Path("p").glob("lab*")).read_text()
    assert re.findall("<li>(.*?)</li>", page)[:3] == [
        "45 points. Round 4 was not played: timed out "
        "(stopped after 1 s, on [a row], in lab.py, line 5).",
        "38 points. 1 round scored nothing; see round 2: "
        "position 1: &#39;quit&#39; is not in the word list.",
        "23 points. 1 round had a legal fill that was not the best; see round 1: it scores 22 "
        "with &#39;cats&#39; at 1, where &#39;jazz&#39; at 1 would score 45.",
    ]
    assert record["smallest_loss"]["pattern"] == "q---" and "&lt;call&gt; 4</pre>" in page
    assert record["notes"] == [
        "There is no function student_id(). "
        "The course's tester calls student_id() for your student ID."
    ]
    cli("grade", "class", "--unconfined", "--seed", 98765, "--rounds", 1, "--feedback", "q")
    assert [p.name for p in Path("q").iterdir() if "98765" in p.read_text()] == ["index.html"]


@pytest.mark.parametrize(
    ("first", "late", "order"),
    [
        (
            "Jo_1_assignsubmission_file_a.py",
            "Jo_1_assignsubmission_file_a.py",
            ["old", "new", "old"],
        ),
        ("jo_1_8_a.py", "jo_LATE_1_9_a.py", ["new", "old"]),
    ],
)
def test_an_earlier_download_does_not_undo_late_work(cli, first, late, order, in_process):
    for path, word in ((Path("old", first), "cats"), (Path("new", late), "jazz")):
        path.parent.mkdir()
        path.write_text(f"{NAMES}def fill_words(*_): return {word!r}")
    for folder in order:
        [record] = cli(
            "grade", folder, *GRADE[2:], "--output", "r.csv", "--resume", "--json"
        ).records
    assert (record["total"], record["file"]) == (45, str(Path("new", late)))
