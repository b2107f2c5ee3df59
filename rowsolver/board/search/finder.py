"""The play finder: prepares a position for the kernel, and turns what it finds into Plays."""

import threading
from collections.abc import Iterable
from string import ascii_lowercase, ascii_uppercase

import numpy as np

from rowsolver.board.board import EMPTY, Board, Play
from rowsolver.board.formats.notation import parse_rack
from rowsolver.board.rules import RACK_SIZE, SCRABBLE, TILES, RuleSet
from rowsolver.board.search import kernels
from rowsolver.board.search.graph import build_graph
from rowsolver.board.search.kernels import NONE, Query, Scratch, Tables
from rowsolver.board.search.leaves import leave_table, tiles_kept
from rowsolver.errors import InputError
from rowsolver.machine.instructions import Floats, Ints
from rowsolver.rules import Rules
from rowsolver.wordlists.wordlist import as_word_list

RANKINGS = ("score", "equity")

_SYMBOLS = ascii_uppercase.ljust(kernels.WILD_BIT) + ascii_lowercase
_NO_LEAVE_VALUES = np.zeros(1 << RACK_SIZE)


class PlayFinder:
    """Finds plays for one word list and rule set. Build it once: it holds the word graph."""

    def __init__(self, words: Iterable[str], rules: RuleSet = SCRABBLE) -> None:
        self.rules = rules
        graph = build_graph(Rules(2, rules.size).keep(as_word_list(words)))
        values = np.array([rules.value(tile) for tile in TILES])
        self._tables = Tables(graph, values, rules.bingo, *rules.start)
        self._scratch = _new_scratch(rules)
        self._lock = threading.Lock()  # guards the scratch

    def plays(
        self, board: Board, rack: str, by: str = "score", top: int | None = None
    ) -> list[Play]:
        """Every legal play once (or the `top` few), best first `by` score or equity."""
        rack = parse_rack(rack, self.rules)
        leave_values = self._leave_values(rack, by)
        found = self._find(board, rack, leave_values, best_only=False)
        worth = found[:, kernels.SCORE] + leave_values[found[:, kernels.LEAVE]]
        order = np.argsort(-worth, kind="stable")[:top]
        return [_as_play(board, rack, fields) for fields in found[order].tolist()]

    def best(self, board: Board, rack: str, by: str = "score") -> Play | None:
        """The first of `plays`, found several times faster; None if there is no legal play."""
        rack = parse_rack(rack, self.rules)
        return self.best_with(board, rack, self._leave_values(rack, by))

    def best_with(self, board: Board, rack: str, leave_values: Floats) -> Play | None:
        """The play with the most score plus `leave_values[set of tiles kept]`, for a clean rack."""
        found = self._find(board, rack, leave_values, best_only=True)
        return _as_play(board, rack, found[0].tolist()) if len(found) else None

    def anchors(self, board: Board) -> list[tuple[int, int]]:
        """The squares of which every play must cover one."""
        with self._lock:
            self._search(board, "A", _NO_LEAVE_VALUES, best_only=True)
            rows = self._scratch.lines[: self.rules.size, :, kernels.IS_ANCHOR]
            return [(row, column) for row, column in np.argwhere(rows).tolist()]

    def _leave_values(self, rack: str, by: str) -> Floats:
        if by not in RANKINGS:
            raise InputError(f"plays are ranked by {' or '.join(RANKINGS)}, not {by!r}")
        return leave_table(self.rules.name).values(rack) if by == "equity" else _NO_LEAVE_VALUES

    def _find(self, board: Board, rack: str, leave_values: Floats, best_only: bool) -> Ints:
        with self._lock:
            count = self._search(board, rack, leave_values, best_only)
            return self._scratch.plays[:count].copy()

    def _search(self, board: Board, rack: str, leave_values: Floats, best_only: bool) -> int:
        if board.rules is not self.rules and board.rules != self.rules:
            raise InputError(f"the board has the {board.rules.name} rules, not the finder's")
        squares = np.frombuffer("".join(board.rows).encode(), np.uint8)
        query = Query(squares, np.frombuffer(rack.encode(), np.uint8), leave_values, best_only)
        while True:  # kernels cannot allocate, so make more room and try again
            scratch = self._scratch
            count = kernels.find_plays(self._tables, query, scratch)
            if count == NONE:
                self._scratch = scratch._replace(parts=_ints(4 * len(scratch.parts), 4))
            elif count > len(scratch.plays):
                self._scratch = scratch._replace(plays=_ints(2 * count, 6))
            else:
                return count


def _ints(*shape: int) -> Ints:
    return np.zeros(shape, np.int64)


def _new_scratch(rules: RuleSet) -> Scratch:
    size = rules.size
    lines = _ints(2 * size, size + 1, 8)
    lines[:, :, kernels.LETTER] = NONE
    premiums = np.array([[rules.multipliers(r, c) for c in range(size)] for r in range(size)])
    fields = [kernels.LETTER_TIMES, kernels.WORD_TIMES]
    lines[:, :size, fields] = np.concatenate([premiums, premiums.transpose(1, 0, 2)])
    return Scratch(
        lines=lines,
        tiles_of=_ints(len(TILES)),
        letters_of=_ints(1 << RACK_SIZE),
        top_points=_ints(RACK_SIZE + 1),
        top_leave=np.zeros(RACK_SIZE + 1),
        parts=_ints(1024, 4),
        part_starts=_ints(RACK_SIZE + 1),
        stack=_ints(2 * 26 * RACK_SIZE + 1, 4),
        plays=_ints(1024, 6),
        found=_ints(1),
        floor=np.zeros(1),
    )


def _as_play(board: Board, rack: str, fields: list[int]) -> Play:
    line, start, end, placed, kept, score = fields
    across = line < board.rules.size
    if across:
        row, column, word = line, start, list(board.rows[line][start:end])
    else:
        row, column = start, line - board.rules.size
        word = [squares[column] for squares in board.rows[start:end]]
    for square in reversed(range(len(word))):
        if word[square] == EMPTY:
            word[square] = _SYMBOLS[placed & 63]
            placed >>= 6
    return Play(row, column, across, "".join(word), score, tiles_kept(rack, kept))
