"""The built-in alphabets, and reading a table of one's own."""
# ruff: noqa: RUF001

import json
from pathlib import Path

import pytest

from rowsolver import Alphabet
from rowsolver.files.alphabets import load_alphabet
from tests.support import CASES

MANY = "".join(map(chr, [*range(0x430, 0x450), *range(0x561, 0x581)]))


def test_the_built_in_alphabets():
    for name, told in json.loads((CASES / "alphabets.json").read_text("utf-8")).items():
        ours = json.loads(json.dumps(load_alphabet(name).record()))
        assert {key: ours.get(key, told["source"]) for key in told} == told


@pytest.mark.parametrize(
    "table",
    [
        "?,2,0,0\nÄ,3,5,1\nB,1,4,0",
        "Letter;Value;Count;Is vowel\r\nä;5;3;TRUE\r\nb;4;1;FALSE\r\n?;0;2;",
        "# from Quackle\nÄ ä 5 3 1\nB b 4 1 0\nblank 0 2",
        "Ä\tä\t5\t3\t1\nB\tb\t4\t1\t0\nblank\t0\t2",
    ],
)
def test_a_table_of_ones_own(table):
    Path("own.csv").write_text(table, "utf-8-sig")
    assert load_alphabet("own.csv") == Alphabet("äb", "ÄB", [5, 4], [3, 1], 2, "ä")


@pytest.mark.parametrize(
    ("table", "command", "cause"),
    [
        ("A,1,1,1\n[CH],1,5,0", "solve ----", "line 2: a tile must be one letter, not '[CH]'"),
        ("A,1,x,1", "solve ----", "line 1: it needs"),
        ("A,1,1\na,1,1", "solve ----", "twice"),
        ("".join(f"{a},1,1\n" for a in MANY + "a"), "solve ----", "at most 64, not 65"),
        ("".join(f"{a},1,1\n" for a in MANY[:33]), "board best empty А", "at most 32, not 33"),
        ("Ä,1,1", "solve ----", "name one for the own.csv alphabet with --words"),
    ],
)
def test_what_is_refused(cli, table, command, cause):
    Path("own.csv").write_text(table, "utf-8")
    result = cli(*command.split(), "--alphabet", "own.csv")
    assert (result.status, cause in result.err) == (2, True)
