"""The play finder: prepares a position for the kernels, and turns what they find into Plays."""

import threading
from collections.abc import Iterable

import numpy as np

from rowsolver.alphabet import FIRST_CAPITAL_CODE, FIRST_CODE
from rowsolver.board.board import EMPTY, Board, Play
from rowsolver.board.formats.notation import parse_rack
from rowsolver.board.movegen import generator
from rowsolver.board.movegen.anagrams import build_anagrams, build_extensions
from rowsolver.board.movegen.buffers import BEST, EVERY, new_buffers
from rowsolver.board.movegen.generator import FinderState
from rowsolver.board.movegen.leaves import leave_table, tiles_kept
from rowsolver.board.movegen.lines import (
    IS_ANCHOR,
    LEAVE,
    ORDER,
    PLAY_FIELDS,
    SCORE,
    WILD_BIT,
    GameData,
    empty_lines,
    place_of,
)
from rowsolver.board.movegen.racks import new_rack
from rowsolver.board.rules import RACK_SIZE, SCRABBLE, RuleSet
from rowsolver.errors import InputError
from rowsolver.files.wordlist import WordList
from rowsolver.machine.instructions import Floats, Ints32, ints
from rowsolver.machine.jit import with_fixed_types
from rowsolver.rules import Rules, as_word_list

RANKINGS = ("score", "equity")

_NO_LEAVE_VALUES = np.zeros(1 << RACK_SIZE)
_find_plays = with_fixed_types(generator.find_plays)


class PlayFinder:
    """Finds plays for one word list and rule set. Build it once: it holds tables of the words."""

    def __init__(self, words: Iterable[str], rules: RuleSet = SCRABBLE) -> None:
        self.rules = rules
        kept, letters = Rules(2, rules.size).keep(playable(words, rules)), len(rules.alphabet)
        text = np.frombuffer(rules.alphabet.encode("".join(kept)), np.uint8) - FIRST_CODE
        lengths = np.fromiter(map(len, kept), np.int64)
        tables = build_anagrams(text, lengths), build_extensions(text, lengths, letters)
        values = np.array([rules.value(tile) for tile in rules.tiles])
        start = place_of(rules.size, *rules.start)
        self._data = GameData(*tables, values, letters, rules.bingo, rules.size, start)
        shown = np.full(rules.size**2, ord(EMPTY), np.uint8)
        self._state = FinderState(empty_lines(rules), shown, new_rack(), new_buffers())
        self._plays = ints(1024, PLAY_FIELDS)
        self._lock = threading.Lock()  # guards those two

    def plays(
        self, board: Board, rack: str, by: str = "score", top: int | None = None
    ) -> list[Play]:
        """Every legal play once (or the `top` few), best first `by` score or equity."""
        rack = parse_rack(rack, self.rules)
        return ranked_plays(self, board, rack, self._leave_values(rack, by), top)

    def best(self, board: Board, rack: str, by: str = "score") -> Play | None:
        """The first of `plays`, found several times faster; None if there is no legal play."""
        rack = parse_rack(rack, self.rules)
        return self.best_with(board, rack, self._leave_values(rack, by))

    def best_with(self, board: Board, rack: str, leave_values: Floats) -> Play | None:
        """The play with the most score plus `leave_values[set of tiles kept]`, for a clean rack."""
        with self._lock:
            found = self._find(board, rack, np.ascontiguousarray(leave_values, float), BEST)
            return as_play(board, rack, self._plays[0].tolist()) if found else None

    def anchors(self, board: Board) -> list[tuple[int, int]]:
        """The squares of which every play must cover one."""
        size, is_anchor = self.rules.size, compiled_board(self, board)[1][IS_ANCHOR]
        return [square for square in np.ndindex(size, size) if is_anchor[place_of(size, *square)]]

    def _leave_values(self, rack: str, by: str) -> Floats:
        if by not in RANKINGS:
            raise InputError(f"plays are ranked by {' or '.join(RANKINGS)}, not {by!r}")
        return leave_table(self.rules).values(rack) if by == "equity" else _NO_LEAVE_VALUES

    def _squares(self, board: Board) -> bytes:
        if board.rules is not self.rules and board.rules != self.rules:
            raise InputError(f"the board has the {board.rules.name} rules, not the finder's")
        return self.rules.alphabet.encode("".join(board.rows))

    def _find(self, board: Board, rack: str, leave_values: Floats, wanted: int) -> int:
        """Fill `_plays`. Few squares change from call to call, and only those are redone."""
        question = self._squares(board), self.rules.alphabet.encode(rack), leave_values, wanted
        while True:
            count = _find_plays(self._data, self._state, question, self._plays)
            if count <= len(self._plays):
                return count
            self._plays = ints(2 * count, PLAY_FIELDS)


def ranked_plays(
    finder: PlayFinder, board: Board, rack: str, leave_values: Floats, top: int | None
) -> list[Play]:
    with finder._lock:
        count = finder._find(board, rack, leave_values, EVERY)
        found = finder._plays[:count].copy()
    order = np.lexsort((found[:, ORDER], -(found[:, SCORE] + leave_values[found[:, LEAVE]])))[:top]
    return [as_play(board, rack, fields) for fields in found[order].tolist()]


def compiled_board(finder: PlayFinder, board: Board) -> tuple[GameData, Ints32]:
    """The finder's tables and a copy of the board's lines, for kernels that play on from it."""
    with finder._lock:
        finder._find(board, "", _NO_LEAVE_VALUES, EVERY)
        return finder._data, finder._state.lines.copy()


def playable(words: Iterable[str], rules: RuleSet) -> WordList:
    return as_word_list(words, Rules(alphabet=rules.alphabet))


def as_play(board: Board, rack: str, fields: list[int]) -> Play:
    (first, after, placed, kept, score), size = fields[:ORDER], len(board.rows)
    line, start = divmod(first - 1, size + 1)
    end, alphabet = start + after - first, board.rules.alphabet
    if line < size:
        row, column, word = line, start, [*board.rows[line][start:end]]
    else:
        row, column = start, line - size
        word = [*"".join(board.rows[start:end])[column::size]]
    for square in range(end - start - 1, -1, -1):
        if word[square] == EMPTY:
            word[square] = (alphabet.letters if placed & WILD_BIT else alphabet.capitals)[
                placed & 31
            ]
            placed >>= 6
    return Play(row, column, line < size, "".join(word), score, tiles_kept(rack, kept))


def as_fields(board: Board, play: Play) -> list[int]:
    """The other way round, but with no leave."""
    placed = 0
    for tile in board.new_tiles(play).values():
        placed = placed << 6 | board.rules.alphabet.encode(tile)[0] - FIRST_CAPITAL_CODE
    size, row, column = board.rules.size, play.row, play.column
    start = place_of(size, row, column) if play.across else place_of(size, size + column, row)
    return [start, start + len(play.word), placed, 0, play.score]
