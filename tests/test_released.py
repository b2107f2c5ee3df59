"""What was released keeps working: programs written against it, and files stored with it."""

import csv
import json
import pickle
import runpy
import shutil
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from rowsolver import Solver, load_words
from rowsolver.batch import read_patterns
from rowsolver.board import Turn
from tests import surface
from tests.oracles import plain_score
from tests.support import CASES, FEW_WORDS, ROOT, run

RELEASED = CASES / "released"
SURFACES = {path.stem: json.loads(path.read_text()) for path in sorted(RELEASED.glob("surface-*"))}
TURN_FIELDS = ("board", "rack", "tiles_in_bag", "lead", "finder")
RANKING_COLUMNS = (
    "rank file author student_id total optimum share rounds optimal_rows illegal_rows seconds "
    "status detail"
)


def assert_takes_the_same_calls(old, new):
    positional = [parameter for parameter in old if "POSITIONAL" in parameter[1]]
    for (name, kind, default), now in zip(positional, new, strict=False):
        assert now[:2] == [name, kind] and default in ("required", now[2])
    assert len(new) >= len(old)
    assert all(parameter in new for parameter in old[len(positional) :])
    names = [name for name, _, _ in old]
    assert all(name in names or default != "required" for name, _, default in new)


@pytest.mark.parametrize("release", SURFACES)
def test_every_public_name(release):
    now = surface.python_names()
    for name, old in SURFACES[release]["python"].items():
        if name.rpartition(".")[0] in surface.PUBLIC_MODULES:  # Others were for the old tester.
            assert_is_kept(name, old, now[name])


def assert_is_kept(name, old, new):
    if name != "rowsolver.batch.Run":  # only a Batch has ever had the private parts to make one
        assert_takes_the_same_calls(old["parameters"], new["parameters"])
    if name == "rowsolver.batch.Record":  # docs/changelog.md tells of its two new fields.
        new = new | {"tuple": new["tuple"][:-2]}
    if name == "rowsolver.board.Turn":  # It is no tuple any more, and no page said that it was.
        old = old | {"tuple": [], "bases": []}
        new = new | {"members": dict.fromkeys(TURN_FIELDS, ()) | new["members"]}
        assert {each.name for each in fields(Turn)} > {*TURN_FIELDS}
    assert old.get("tuple") == new.get("tuple")
    assert set(old.get("bases", [])) <= set(new.get("bases", []))
    for member, parameters in old.get("members", {}).items():
        # No page showed `on_totals`, which docs/changelog.md tells how to do without.
        parameters = [each for each in parameters if not each[0].endswith("totals")]
        assert_takes_the_same_calls(parameters, new["members"][member])


@pytest.mark.parametrize("release", SURFACES)
def test_flags_and_their_defaults(release):
    now = surface.flags()
    for command, flags in SURFACES[release]["flags"].items():
        assert flags.items() <= now[command].items(), command


def test_json_fields_and_the_rankings_columns(cli, few_words):
    for command, types in SURFACES["surface-c9d36b2"]["json"].items():
        record = cli(*command.split(), "--json").records[0]
        assert {name: type(record[name]).__name__ for name in types} == types, command
    cli("grade", "mine", "--rounds", 1, "--output", "ranking.csv")
    header = next(csv.reader(Path("ranking.csv").read_text("utf-8-sig").splitlines()))
    assert " ".join(header).startswith(RANKING_COLUMNS)


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_batch_files_are_read_and_written_byte_for_byte(cli, few_words, suffix):
    seeded, given = RELEASED / f"seeded.{suffix}", RELEASED / f"given.{suffix}"
    flags = ["--words", "everyday", "--seeds", "-1,4444", "--rounds", 3]
    cli("batch", *flags, "--output", seeded.name)
    cli("batch", "--input", given, "--output", given.name)
    assert Path(seeded.name).read_bytes() == seeded.read_bytes()
    assert Path(given.name).read_bytes() == given.read_bytes()
    assert list(read_patterns(given)) == ["-a--", "xx", "q----"]


def test_a_seed_gives_the_same_games(cli):
    played = cli("board", "play", "--words", "everyday", "--games", 12, "--json").records
    for new, line in zip(played, (RELEASED / "games.jsonl").read_text().splitlines(), strict=True):
        assert json.loads(line).items() <= new.items()


@pytest.mark.parametrize(
    ("words", "scoring", "fill", "hands_over"),
    [
        (FEW_WORDS, plain_score, "attacks", True),
        (["cats", "Paris"], len, "--Paris", False),
        (["cats", "cafés"], len, "--cafés", False),
    ],
)
def test_a_released_hand_in_hands_over_only_what_it_should(words, scoring, fill, hands_over):
    fill_words = runpy.run_path(str(RELEASED / "scrabblerow.py.txt"))["fill_words"]
    fill_words.__globals__["COMPILE_AFTER"] = 0
    assert fill_words("-------", words, scoring, 4, 30) == fill
    assert bool(fill_words.__globals__["last_index"].compiled) == hands_over


def test_the_tester_plays_a_released_hand_in(cli, few_words):
    shutil.copy(RELEASED / "scrabblerow.py.txt", "scrabblerow.py")
    shutil.copy(ROOT / "scrabblerun.py", ".")
    [seed] = cli("batch", "--json").records
    assert run(sys.executable, "scrabblerun.py").stdout.endswith(f"\n{seed['total']} A,B 1\n")


def test_downloaded_lists_are_found_where_they_were_stored(tmp_path):
    folder = tmp_path / ".data" / "rowsolver"
    folder.mkdir(parents=True)
    for name, file in (("course", "words_sorted.txt"), ("enable", "enable1.txt")):
        (folder / file).write_bytes(b"cats\r\n" + name.encode())
        assert list(load_words(name)) == ["cats", name]


def test_a_used_solver_can_be_sent_to_another_process():
    solver = Solver(FEW_WORDS)
    fill = solver.solve("-a--")
    assert pickle.loads(pickle.dumps(solver)).solve("-a--") == fill
