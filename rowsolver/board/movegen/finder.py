"""Finding and ranking plays from Python.

A `PlayFinder` builds the tables of a word list, hands each board and rack to the compiled
generator, and turns what that finds into Plays. `Equity` uses it to rank all the moves of a turn,
exchanges included.
"""

import threading
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from rowsolver.alphabet import FIRST_CODE
from rowsolver.board.board import (
    EMPTY,
    Board,
    Exchange,
    Move,
    Play,
    Square,
    leave_of,
    points_of,
    score_of,
)
from rowsolver.board.game import Turn
from rowsolver.board.movegen import generator
from rowsolver.board.movegen.anagrams import build_anagrams, build_extensions
from rowsolver.board.movegen.generator import FinderState
from rowsolver.board.movegen.leaves import (
    TURN_COST,
    LeaveTable,
    endgame_values,
    leave_table,
    tiles_kept,
)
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
from rowsolver.board.movegen.racks import BEST, EVERY, new_buffers, new_rack
from rowsolver.board.notation import parse_rack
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
    """Finds the plays that these `words` and `rules` allow.

    Build it once and keep it, since it holds tables of the words.
    """

    def __init__(self, words: Iterable[str], rules: RuleSet = SCRABBLE) -> None:
        self.rules = rules
        kept, letters = Rules(2, rules.size).keep(playable(words, rules)), len(rules.alphabet)
        text = np.frombuffer(rules.alphabet.encode("".join(kept)), np.uint8) - FIRST_CODE
        lengths = np.fromiter(map(len, kept), np.int64)
        tables = build_anagrams(text, lengths), build_extensions(text, lengths, letters)
        values = np.array([rules.value(tile) for tile in rules.tiles])
        start = place_of(rules.size, *rules.start)
        self.data = GameData(*tables, values, letters, rules.bingo, rules.size, start)
        shown = np.full(rules.size**2, ord(EMPTY), np.uint8)
        self._state = FinderState(empty_lines(rules), shown, new_rack(), new_buffers())
        self._plays = ints(1024, PLAY_FIELDS)
        self._lock = threading.Lock()  # Threads may share a finder, but not those two at once.

    @cached_property
    def leaves(self) -> LeaveTable:
        """The values of leaves under these rules."""
        return leave_table(self.rules.name, self.rules.alphabet)

    def plays(
        self, board: Board, rack: str, by: str = "score", top: int | None = None
    ) -> list[Play]:
        """Return each legal play of a rack once, the best first `by` "score" or "equity".

        With `top`, only so many are returned.
        """
        rack = parse_rack(rack, self.rules)
        return self.plays_with(board, rack, self._leave_values(rack, by), top)

    def best(self, board: Board, rack: str, by: str = "score") -> Play | None:
        """Return the first of `plays`, but several times as fast, or None if there is no play."""
        rack = parse_rack(rack, self.rules)
        return self.best_with(board, rack, self._leave_values(rack, by))

    def plays_with(
        self, board: Board, rack: str, leave_values: Floats, top: int | None
    ) -> list[Play]:
        """Do as `plays` does, but rank by score plus `leave_values`, which `best_with` explains."""
        with self._lock:
            count = self._find(board, rack, leave_values, EVERY)
            found = self._plays[:count].copy()
        worths = found[:, SCORE] + leave_values[found[:, LEAVE]]
        order = np.lexsort((found[:, ORDER], -worths))[:top]
        return [as_play(board, rack, fields) for fields in found[order].tolist()]

    def best_with(self, board: Board, rack: str, leave_values: Floats) -> Play | None:
        """Return the play with the most score plus `leave_values[kept]`, if there is a play.

        `kept` has a bit for each tile of the rack that the play keeps. The rack is not checked, and
        must be in capitals.
        """
        with self._lock:
            found = self._find(board, rack, np.ascontiguousarray(leave_values, float), BEST)
            return as_play(board, rack, self._plays[0].tolist()) if found else None

    def lines_of(self, board: Board) -> Ints32:
        """Return a copy of a board as kernels see it, for those that play on from there."""
        with self._lock:
            self._find(board, "", _NO_LEAVE_VALUES, EVERY)
            return self._state.lines.copy()

    def anchors(self, board: Board) -> list[Square]:
        """Return the squares of which every play must cover one."""
        size, is_anchor = self.rules.size, self.lines_of(board)[IS_ANCHOR]
        return [square for square in np.ndindex(size, size) if is_anchor[place_of(size, *square)]]

    def _leave_values(self, rack: str, by: str) -> Floats:
        """Return what each leave of a rack adds to a play's score, in this kind of ranking."""
        if by not in RANKINGS:
            raise InputError(f"plays are ranked by {' or '.join(RANKINGS)}, not {by!r}")
        return self.leaves.values(rack) if by == "equity" else _NO_LEAVE_VALUES

    def _find(self, board: Board, rack: str, leave_values: Floats, wanted: int) -> int:
        """Run the generator, which fills `_plays`, and return how many plays it found.

        Few squares change from one call to the next, and only those are worked out again.
        """
        if board.rules is not self.rules and board.rules != self.rules:
            raise InputError(f"the board has the {board.rules.name} rules, not the finder's")
        encode = self.rules.alphabet.encode
        question = encode("".join(board.rows)), encode(rack), leave_values, wanted
        while True:
            count = _find_plays(self.data, self._state, question, self._plays)
            if count <= len(self._plays):
                return count
            self._plays = ints(2 * count, PLAY_FIELDS)


def playable(words: Iterable[str], rules: RuleSet) -> WordList:
    """Return the words as a WordList in the alphabet of these rules."""
    return as_word_list(words, Rules(alphabet=rules.alphabet))


def as_play(board: Board, rack: str, fields: list[int]) -> Play:
    """Return the play that has these fields in a kernel."""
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
            letters = alphabet.letters if placed & WILD_BIT else alphabet.capitals
            word[square] = letters[placed & 31]
            placed >>= 6
    return Play(row, column, line < size, "".join(word), score, tiles_kept(rack, kept))


# Equity


EXCHANGES = 5  # There are up to 127, which would crowd out the plays of a bad rack.
_SIZES = np.bitwise_count(np.arange(1 << RACK_SIZE))


class Equity:
    """The equities of one turn's moves: each one's score, plus what its leave is worth.

    Leaves have the finder's values, unless another `table` is given.
    """

    def __init__(self, turn: Turn, table: LeaveTable | None = None) -> None:
        self._turn, self._table = turn, table or turn.finder.leaves
        if turn.tiles_in_bag:
            self._values = self._table.values(turn.rack)
        else:
            self._values = endgame_values(turn.rack, turn.board.rules)

    def of(self, move: Move) -> float:
        """Return the equity of a move.

        With the bag empty, it counts on going out first, and so on gaining for the other rack.
        """
        turn = self._turn
        leave, score = leave_of(turn.rack, move), score_of(move)
        if turn.tiles_in_bag:
            return score + self._table.value(leave)
        mine, theirs = (points_of(tiles, turn.board.rules) for tiles in (leave, turn.unseen))
        return score + 2 * (theirs - mine) - (TURN_COST if leave else 0)

    def best(self) -> Move:
        """Return the play or exchange with the most equity, or None if there is neither."""
        turn = self._turn
        play = turn.finder.best_with(turn.board, turn.rack, self._values)
        for worth, exchange in self._exchanges(1):
            return play if play and self.of(play) >= worth else exchange
        return play

    def ranked(self, top: int | None) -> list[Play | Exchange]:
        """Return the plays and the best few exchanges, the best first. With `top`, only so many."""
        turn = self._turn
        moves: list[Play | Exchange]
        moves = [*turn.finder.plays_with(turn.board, turn.rack, self._values, top)]
        place = 0
        for worth, exchange in self._exchanges(EXCHANGES):
            while place < len(moves) and self.of(moves[place]) >= worth:
                place += 1
            moves.insert(place, exchange)
            place += 1
        return moves[:top]

    def _exchanges(self, count: int) -> list[tuple[float, Exchange]]:
        """Return the best `count` distinct exchanges that are allowed, each after its equity."""
        rack, limit, found = self._turn.rack, self._turn.exchange_limit, dict[str, float]()
        # Backwards, the sizes of the sets that are kept are those of the sets that are swapped.
        swapped = _SIZES[len(self._values) - 1 :: -1]
        worths = np.where((swapped > 0) & (swapped <= limit), self._values, -np.inf)
        while len(found) < count and worths[kept := int(worths.argmax())] > -np.inf:
            found.setdefault(tiles_kept(rack, ~kept), worths[kept])
            worths[kept] = -np.inf
        return [(worth, Exchange(tiles)) for tiles, worth in found.items()]
