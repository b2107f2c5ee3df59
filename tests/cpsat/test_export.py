"""Models in files, as other solvers read them."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from ortools.sat import cp_model_pb2

from tests.support import run

pytestmark = pytest.mark.oldest


def test_the_exported_model_has_the_same_optimum_and_the_log_is_no_result(cli, few_words):
    flags = ["--no-repeats", "--export-model", "m.pb", "--log", "--json"]
    result = cli("solve", "---------", *flags)
    assert (result.records[0]["score"], "CP-SAT solver" in result.err) == (83, True)
    saved = cp_model_pb2.CpModelProto.FromString(Path("m.pb").read_bytes())
    assert {"jazz anywhere", "quiz anywhere"} <= {variable.name for variable in saved.variables}
    cli("solve", "-a--", "--export-model", "m.txt")
    assert 'name: "jazz at 1"' in Path("m.txt").read_text()


def optima_of(name):
    """By each solver at hand. HiGHS cannot share a process with OR-Tools."""
    script = "import highspy, sys; h = highspy.Highs(); h.readModel(sys.argv[1]); "
    script += "h.setOptionValue('mip_rel_gap', 0); h.run(); print('=', h.getObjectiveValue())"
    form = "--lp" if name.endswith(".lp") else "--freemps"
    commands = [
        ([sys.executable, "-c", script, name], r"\n= (\S+)"),
        (["cbc", name, "solve"], r"Objective value: +(\S+)"),
        (["glpsol", form, name, "-w", "/dev/stdout"], r"\ns mip \d+ \d+ o (\S+)"),
    ]
    return {
        abs(float(re.search(result, run(*command).stdout)[1]))
        for command, result in commands
        if shutil.which(command[0])
    }


@pytest.mark.parametrize("name", ["m.lp", "m.mps"])
@pytest.mark.parametrize(
    ("pattern", "flags", "score"),
    [
        ("j--------", [], 90),
        ("j--------", ["--no-repeats"], 83),
        ("---------", ["--tiles", "jaquizc?ts"], 60),
        ("-a--", ["--scoring", "s.py:large"], 230866516),
        ("-a--", ["--scoring", "s.py:tenth"], 0.4),
        ("x", [], 0),
        ("x", ["--tiles", "a"], 0),
    ],
)
def test_other_solvers_find_the_same_optimum(cli, few_words, name, pattern, flags, score):
    Path("s.py").write_text(
        "def large(w): return 230866512 + len(w)\ndef tenth(w): return len(w) / 10"
    )
    [record] = cli("solve", pattern, *flags, "--export-model", name, "--json").records
    scale = re.search(r"is (\d+) times", Path(name).read_text())
    assert {round(optimum / (int(scale[1]) if scale else 1), 9) for optimum in optima_of(name)} == {
        score
    }
    assert record["score"] == score


def test_an_export_has_every_word_or_is_refused(cli, few_words, monkeypatch):
    command = ["solve", "-a-------", "--tiles", "scrabble", "--export-model", "m.lp"]
    cli(*command)
    assert all(f" x_{name}\n" in Path("m.lp").read_text() for name in ("cats_at_1", "jazz_at_1"))
    monkeypatch.setattr("rowsolver.limits.CPSAT_CANDIDATES", 3)
    assert "past the limit of 3 words" in cli(*command).err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--export-model", "m.xlsx"], ".lp"),
        (["--export-model", "m.lp", "--model", "letters"], "not linear"),
        (["--parameters", "workers:2"], "workers"),
        (["--parameters", "num_workers:-2"], "num_workers"),
        (["--parameters", "default", "--engine", "dp"], "--parameters"),
    ],
)
def test_what_cpsat_cannot_take_is_refused(cli, few_words, flags, cause):
    result = cli("solve", "-a--", *flags)
    assert (result.status, cause in result.err, list(Path().glob("m.*"))) == (2, True, [])


@pytest.mark.parametrize("name", ["m.lp", "m.mps"])
def test_long_words_that_end_alike_stay_apart_in_an_export(cli, name):
    tail = "a" * 94
    Path("long.txt").write_text(f"b{tail}\nz{tail}\n")
    flags = ["--words", "long.txt", "--maxlen", 95, "--tiles", "bz", "--export-model", name]
    assert cli("solve", f"-{tail}", *flags).status == 0
    assert optima_of(name) == {95**2 + 94 + 10}
