"""Other alphabets: against brute force, and against English respelt."""
# ruff: noqa: RUF001

import csv
import json
import re
import shutil
import sys
import unicodedata
from itertools import product
from pathlib import Path
from string import ascii_lowercase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsolver import Alphabet, InputError, NoLegalFill, Referee, Rules, SideRules, Solver, verify
from rowsolver.alphabet import ENGLISH
from rowsolver.proof import checker
from tests.support import FEW_WORDS, ROOT, SEEDED_RUNS, run

# Out of Unicode's order, so that only the alphabet's own can give English's results.
CYRILLIC = "щшчцхфутсрпонмлкйизжедгвба"
RESPELT = str.maketrans(ascii_lowercase + ascii_lowercase.upper(), CYRILLIC + CYRILLIC.upper())
MANY = "".join(map(chr, [*range(0x430, 0x450), *range(0x561, 0x581)]))


def write_cyrillic(words):
    """The flags for English in other letters."""
    rows = zip(CYRILLIC.upper(), ENGLISH.counts, ENGLISH.values, ascii_lowercase, strict=True)
    lines = [f"{tile},{count},{value},{int(a in 'aeiou')}" for tile, count, value, a in rows]
    Path("ru.csv").write_text("\n".join(["?,2,0,0", *lines]), "utf-8")
    Path("ru.txt").write_text("\n".join(words).translate(RESPELT), "utf-8")
    return ["--alphabet", "ru.csv", "--words", "ru.txt"]


@st.composite
def puzzles(draw):
    size = draw(st.sampled_from([1, 2, 31, 32, 33, 64]) | st.integers(1, 64))
    letters = "".join(draw(st.permutations(MANY))[:size])
    values = draw(st.lists(st.integers(0, 3), min_size=size, max_size=size))
    used = "".join(dict.fromkeys([letters[-1], letters[(size - 1) % 32], letters[size // 2]]))
    words = draw(st.lists(st.text(used, min_size=2, max_size=4), max_size=12))
    pattern = "".join(draw(st.lists(st.sampled_from("----" + used), min_size=1, max_size=6)))
    tiles = draw(st.none() | st.text(used + "?", max_size=5))
    return Alphabet(letters, letters.upper(), values, [1] * size), used, words, pattern, tiles


@settings(max_examples=250)
@given(puzzles())
def test_every_engine_against_brute_force(puzzle):
    alphabet, used, words, pattern, tiles = puzzle
    value, fills = dict(zip(alphabet.letters, alphabet.values, strict=True)), []
    for row in map("".join, product(*("-" + used if cell == "-" else cell for cell in pattern))):
        blocks = [*re.finditer("[^-]+", row)]
        placed = [new for old, new in zip(pattern, row, strict=True) if old != new]
        wild = [a for a in {*placed} for _ in range(placed.count(a) - (tiles or "").count(a))]
        wild *= tiles is not None
        if all(b[0] in words or b[0] == pattern[b.start()] for b in blocks) and len(wild) <= (
            tiles or ""
        ).count("?"):
            score = sum(len(b[0]) ** 2 + sum(map(value.get, b[0])) for b in blocks if b[0] in words)
            order = [alphabet.letters.find(cell) for cell in row]
            fills.append((sum(map(value.get, wild)) - score, order, row))
    solver, fills = Solver(words, Rules(2, 4, alphabet=alphabet)), sorted(fills)
    if not fills:
        with pytest.raises(NoLegalFill):
            solver.solve(pattern, tiles=tiles)
        return
    for engine in ("dp", "cpsat"):
        fill = solver.solve(pattern, tiles=tiles, engine=engine)
        assert fill.score == -fills[0][0]
    proof = json.loads(json.dumps(solver.certify(fill, SideRules(tiles=tiles))))
    assert verify(proof, words).optimal
    if tiles is None:
        assert [each.row for each in solver.top(pattern, 5)] == [row for *_, row in fills[:5]]
        assert solver.solve(pattern).row == fills[0][2]


@pytest.mark.parametrize("size", [3, 29, 32, 40])
def test_the_look_up_table_against_the_index(everyday, size, caplog):
    letters = MANY[:size]
    alphabet = Alphabet(letters, letters.upper(), [n % 7 for n in range(size)], [1] * size)
    table = dict(zip(b"etaoinshrdlcumwfgypbvkjxqz", letters[::-1] * 9, strict=False))
    words, rules = [word.translate(table) for word in everyday], Rules(alphabet=alphabet)
    rows = [row["pattern"].translate(table) for each in SEEDED_RUNS for row in each["rows"]]
    solver = Solver(words, rules)
    alone = [*map(solver.solve, rows)]
    solver.build_lookup_table()
    assert [*solver.solve_many(rows)] == alone
    assert ("cannot be used" in caplog.text) == (size > 32)


@pytest.mark.parametrize(
    "command",
    [
        "solve -o----v---c---i--b-l--i-n-u-y- --top 4",
        "solve -o----v---c-- --tiles scrabble --no-repeats --ban solves --engine dp",
        "explain -o----v--- sown--v---",
        "check -a----u-- cats-quiz",
        "words fit c--t",
        "batch --seeds 1-300 --greedy",
        "compare --rounds 3 --model spans",
    ],
)
def test_english_respelt_gives_the_same_results(cli, everyday, command):
    name, *rest = command.split()
    rows = [n for n, word in enumerate(rest) if re.fullmatch(r"[a-z]*-[-a-z]*|solves", word)]
    rows = [n for n in rows if not re.fullmatch("--[-a-z]{3,}", rest[n])]
    respelt = [word.translate(RESPELT) if n in rows else word for n, word in enumerate(rest)]
    english = cli(name, *rest, "--words", "everyday", "--json").records
    other = cli(name, *respelt, *write_cyrillic(everyday), "--json").records
    kept = ("pattern", "fill", "word", "score", "total", "greedy", "legal", "dp", "cpsat")
    assert english and [[r.get(key) for key in kept] for r in other] == [
        [r[key].translate(RESPELT) if key in kept[:3] and key in r else r.get(key) for key in kept]
        for r in english
    ]


@pytest.mark.parametrize("name", ["r.csv", "r.jsonl", "r.parquet"])
def test_a_batchs_files_record_the_alphabet_and_are_read_back(cli, everyday, name):
    flags = write_cyrillic(everyday)
    cli("batch", "--seeds", "1-900", "--words", "everyday", "--output", "en.csv")
    cli("batch", "--seeds", "1-900", *flags, "--output", name, "--report", "r.html")
    cli("batch", "--input", name, *flags, "--output", "again.csv")
    english, again = (
        [*csv.DictReader(Path(n).read_text("utf-8").splitlines())] for n in ("en.csv", "again.csv")
    )
    assert [r["fill"] for r in again] == [r["fill"].translate(RESPELT) for r in english]
    assert again[0]["alphabet"].startswith("ru@") and "alphabet" not in english[0]
    assert "Х<sub>1</sub>" in Path("r.html").read_text("utf-8")


def test_a_certificate_holds_its_alphabet(cli):
    Path("de.txt").write_text("Straße\nÄPFEL\nsüß", "utf-8")
    flags = ["--words", "de.txt", "--certificate", "c.json", "--tiles", "strasseäpfel"]
    cli("solve", "-" * 13, "--alphabet", "german", *flags)
    result = cli("verify", "c.json", "--words", "de.txt")
    assert (result.status, "scores 98" in result.out, " ä6 " in result.out) == (0, True, True)
    assert run(sys.executable, checker.__file__, "c.json", "de.txt").returncode == 0
    proof = json.loads(Path("c.json").read_text())
    proof["rules"]["alphabet"]["values"][1] = 7
    assert "scores 99" in verify(proof, ["strasse", "äpfel", "süss"]).reason


def test_hand_ins_are_graded_and_tested_in_it(cli, few_lists):
    flags = write_cyrillic(FEW_WORDS)
    Path("en.txt").write_text("\n".join(FEW_WORDS))
    # Where it stands in the checkout, our whole package would be read as the files beside it.
    Path("mine").mkdir()
    hand_in = shutil.copy(ROOT / "scrabblerow.py", "mine")
    command = ["grade", hand_in, "--json", "--output", "r.csv"]
    [english], [other] = cli(*command, "--words", "en.txt").records, cli(*command, *flags).records
    assert other["total"] == other["optimum"] == english["total"] > 0
    assert "--alphabet" in cli(*command, "--words", "en.txt", "--resume").err
    [record] = cli("test", hand_in, *flags, "--json").records
    assert all(not finding["patterns"] for finding in record["findings"]) and record["rows"] > 100


def test_a_typed_row_may_have_capitals_and_be_decomposed():
    solver = Solver(["bären"], Rules(alphabet="german"))
    assert solver.solve(unicodedata.normalize("NFD", "-Ä---")).row == "bären"
    with pytest.raises(InputError, match="letter of the german alphabet"):
        solver.solve("-é---")
    assert Referee(["päivä"]).check("-----", "päivä").score == 25 + 3 + 1 + 4
