"""Reading positions in every form."""

import gzip
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rowsolver import InputError
from rowsolver.board import Board, Play, read_position
from tests.support import CASES

BOARD = Board().after(Play(7, 7, True, "CaT"))


GRID = str(BOARD)


ENGINE_GRID = (CASES / "as_saved/grid_engine.txt").read_text()


CGP = "15/15/15/15/15/15/15/7CaT5/15/15/15/15/15/15/15"


SHEET = "\n".join(",".join(row) for row in BOARD.rows).replace(".", "")


def board_of(text, encoding="utf-8"):
    Path("grid").write_bytes(text.encode(encoding))
    return read_position("grid")[0]


def labelled(heading, line):
    return "\n".join(
        [heading, *(line.format(n, " ".join(row)) for n, row in enumerate(BOARD.rows, 1))]
    )


@pytest.mark.parametrize(
    "text",
    [
        GRID,
        f"# mine\r\n\r\n{GRID}\r\n",
        "\n".join(",".join(row) for row in BOARD.rows),
        labelled("   a b c d e f g h i j k l m n o", "{:2} {}"),
        labelled("  A B C D E F G H I J K L M N O\n +-----+", "{0:2}|{1}|{0}"),
        labelled("", "{}. {}"),
        GRID.replace("...", "\u2026"),
        f"{CGP} AB/ 0/0 0\n",
        *(SHEET.replace(",", mark) for mark in ",;\t"),
        labelled(",A,B,C,D,E,F,G,H,I,J,K,L,M,N,O", "{} {}").replace(" ", ",").replace(".", ""),
        labelled("turn 2", "{:2}|{} | 83 tiles").replace(".", " "),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_forms_of_one_position(text, encoding):
    assert board_of(text, encoding).rows == BOARD.rows


def test_typed_cgp_gives_the_rack():
    assert read_position(f"{CGP} z?A/BCD 1/2 0 lex NWL18;")[1] == "?AZ"
    assert read_position(CGP)[1] is None


def test_all_lower_case_is_read_as_tiles_and_says_so(caplog):
    assert "CAT" in str(board_of(GRID.lower()))
    assert "read as tiles" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GRID.replace("CaT", "C%T"), "line 8: square I8 has '%'"),
        (GRID.replace("CaT", "CT"), "line 8 has 14 squares"),
        (GRID[16:], "14 rows, not 15"),
        (GRID + GRID[-16:], "line 16: the grid has more than 15 rows"),
        (labelled("", "{:2} {}").replace(" 3 ", " 4 "), "line 4 is labelled 4, but it is row 3"),
        (CGP.replace("T5", "T6"), "CGP row 8 has 16 squares"),
    ],
)
def test_faults_name_the_line_or_square(text, message):
    with pytest.raises(InputError, match=message):
        board_of(text)


@given(
    st.sampled_from([GRID, CGP, SHEET, ENGINE_GRID]),
    st.integers(0, 240),
    st.text(".,Aa1/ \n|#é\u00b2", max_size=4),
)
def test_any_damage_gives_a_board_or_a_clear_error(text, at, damage):
    try:
        board = board_of(text[:at] + damage + text[at + 1 :])
    except InputError as error:
        assert str(error).startswith("grid")
    else:
        assert [len(row) for row in board.rows] == [15] * 15


@pytest.mark.parametrize(
    ("name", "rack"), [("grid_engine.txt", "EIQRSTU"), ("grid_sheet.csv", None)]
)
def test_grids_as_they_are_saved(name, rack, caplog):
    board, found = read_position(CASES / "as_saved" / name)
    assert (str(board), found, caplog.text) == (GRID.upper(), rack, "")


def test_files_that_are_not_one_position():
    with pytest.raises(InputError, match="holds 2 CGP positions"):
        read_position(CASES / "as_saved/two.cgp")
    Path("blank.gz").write_bytes(gzip.compress(b"\n" * 5_000_000)[:-9])
    with pytest.raises(InputError, match="limit of 4,000,000 bytes"):
        read_position("blank.gz")


@pytest.mark.parametrize(
    ("command", "notice"),
    [
        (["score", "empty", "8H at"], "In 8H at, lower case was read as blank tiles"),
        (["score", "empty", "8H Cat"], "type CAT for real ones"),
        (["best", CGP, "ZZ??"], "more tiles than the bag: 1 ?, 1 Z too many"),
        (["best", CGP.replace("15", "AT13", 1), "S"], "in 2 separate pieces"),
        (["best", f"{CGP} S/ 0/0 0 lex CSW21; bdn Super;"], "lexicon CSW21"),
        (["best", f"{CGP} S/ 0/0 0 lex CSW21; bdn Super;"], "layout Super"),
        (["score", CGP, "8H CaTS"], ""),
        (["score", "empty", "8H CaT"], ""),
    ],
)
def test_notices(cli, command, notice):
    error = cli("board", *command, "--words", "everyday").err
    assert notice in error if notice else not error
