"""The values of leaves."""

import pytest

from rowsolver.board import SCRABBLE
from rowsolver.board.movegen.leaves import leave_table, tiles_kept


def test_all_leaves_at_once_equal_each_alone():
    table, rack = leave_table("scrabble", SCRABBLE.alphabet), "?AEEQSU"
    each = [table.value(tiles_kept(rack, kept)) for kept in range(128)]
    assert table.values(rack).tolist() == pytest.approx(each)
