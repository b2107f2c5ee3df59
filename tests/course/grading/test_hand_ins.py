"""Small classes and notebooks as they really come, from tests/cases/grading."""

import io
import json
import tarfile
from pathlib import Path

import pytest

from rowsolver.course.hand_ins.programs import Program
from tests.course.grading.classes import zipped
from tests.course.grading.test_finding import write
from tests.support import CASES

CLASSES = json.loads((CASES / "grading" / "classes.json").read_text())
NOTEBOOKS = json.loads((CASES / "grading" / "notebooks.json").read_text())
FILL_WORDS = "def fill_words(pattern, *rest):\n    return 'jazz'\n"
NAMES = "def author(): return {!r}\ndef student_id(): return {!r}\n"
HAND_IN = NAMES.format("Ann", "1") + FILL_WORDS
GRADE = ["grade", "class", "--input", "in.txt", "--jobs", 2, "--json"]


@pytest.fixture(autouse=True)
def one_round(few_words):
    Path("in.txt").write_text("-a--")


def content(kind, who=""):
    body = {
        "good": FILL_WORDS,
        "idle": FILL_WORDS.replace("'jazz'", "pattern"),
        "imports": "from helper import WORD\n" + FILL_WORDS.replace("'jazz'", "WORD"),
    }
    return NAMES.format(who, who) + body[kind] if who else "WORD = 'jazz'"


def tarred(name, text):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        entry = tarfile.TarInfo(name)
        entry.size = len(text)
        archive.addfile(entry, io.BytesIO(text.encode()))
    return data.getvalue()


@pytest.mark.parametrize("case", CLASSES, ids=lambda case: case["name"])
def test_each_student_is_graded_once_on_the_right_file(cli, case):
    for path, told in case["files"].items():
        outer, _, inner = path.partition("!")
        data = content(*told.split())
        if inner:
            data = zipped({inner: data}) if outer.endswith(".zip") else tarred(inner, data)
        write({outer: data}, "class")
    result = cli(*GRADE)
    assert result.status == 0
    assert sorted((r["author"], r["total"], r["status"]) for r in result.records) == [
        (who, 45 * (kind == "good"), "ok") for who, kind in case["graded"].items()
    ]
    assert ("random.py has the name of" in result.out) == ("library" in case["name"])


def notebook(cells, version=4):
    cells = [cell.replace("HAND_IN", HAND_IN).replace("FILL_WORDS", FILL_WORDS) for cell in cells]
    field = {3: "input", 4: "source"}[version]
    cells = [
        {"cell_type": "code", field: c.splitlines(True), "outputs": [], "metadata": {}}
        for c in cells
    ]
    body = {"cells": cells} if version == 4 else {"worksheets": [{"cells": cells}]}
    return json.dumps({**body, "nbformat": version, "nbformat_minor": 0, "metadata": {}})


@pytest.mark.oldest
def test_notebooks_and_odd_programs_get_their_full_score(cli, tmp_path):
    shell = f"!touch {tmp_path / 'was-run'}"
    more = {
        "timed": ["%%time\nHAND_IN", shell, f"%%bash\n{shell[1:]}"],
        "timed line": ["%time word = 'jazz'", HAND_IN.replace("'jazz'", "word")],
        "long sum": ["HAND_IN", "x = " + "+".join("1" * 5000)],
        "surrogate": ["HAND_IN", "x = '\ud800'"],
        "exit": ["raise SystemExit", "HAND_IN"],
    }
    files = {f"{name}/lab.ipynb": notebook(cells) for name, cells in (NOTEBOOKS | more).items()}
    files["version 3/lab.ipynb"] = notebook(["%matplotlib inline", "HAND_IN"], 3)
    files["elifs.py"] = HAND_IN + "if 0: pass\n" + "elif 0: pass\n" * 1100
    files["long call.py"] = HAND_IN + f"import random\n({'+'.join('1' * 450)}).bit_length()"
    files["signed oddly.py"] = HAND_IN.replace("Ann", "\\ud800")
    write(files, "class")
    result = cli(*GRADE, "--unconfined", "--output", "r.csv", "--feedback", "pages.zip")
    assert {r["student"]: (r["total"], r["status"]) for r in result.records} == {
        name.partition("/")[0].removesuffix(".py"): (45, "ok") for name in files
    }
    assert not Path("was-run").exists()


@pytest.mark.parametrize(
    ("source", "has_it"),
    [
        ("if 1:\n    def fill_words(): pass", True),
        ("from h import solve as fill_words", True),
        ("x, fill_words = 1, max", True),
        ("def fill_words(:", True),
        ("class A:\n    def fill_words(): pass", False),
        ("def f():\n    fill_words = 1", False),
        ("print(fill_words)", False),
        ("# fill_words", False),
    ],
)
def test_only_a_fill_words_of_the_module_itself_counts(source, has_it):
    assert Program(source).has_fill_words == has_it


def test_a_notebooks_trouble_names_its_cell(cli):
    files = {
        "a.ipynb": notebook(["1", HAND_IN.replace("'jazz'", "1 / 0")]),
        "b.ipynb": notebook([HAND_IN + "def ("]),
        "c.ipynb": notebook(["HAND_IN"])[:-9],
    }
    write(files, "class")
    a, b, c = cli(*GRADE).records
    assert a["detail"] == "ZeroDivisionError: division by zero, in a.ipynb, cell 2, line 4"
    assert (b["status"], c["status"]) == ("does not compile", "unreadable")
