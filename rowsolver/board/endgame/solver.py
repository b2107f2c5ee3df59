"""Solving an endgame: the bag is empty, so both racks are known.

The kernel only answers whether the player on turn can gain a given spread. A `Searcher` asks it
that for one spread after another until the value is found, which is known as MTD(f). It does so at
ever greater depths, until the value is proved or a limit is reached. The last part of this file
uses the same search to look for swindles.
"""

import logging
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import dataclass, replace
from functools import cache, partial
from hashlib import blake2b
from itertools import accumulate, count, cycle
from typing import TypeVar

import numpy as np

from rowsolver.board.board import EMPTY, Board, Move, Play, Position, move_name, points_of, score_of
from rowsolver.board.endgame import kernel
from rowsolver.board.endgame.kernel import (
    DEEPEST,
    DEPTH,
    FIRST,
    GOAL,
    IS_TOO_SMALL,
    KEY,
    MOST_TURNS,
    MOVE,
    NODES_LEFT,
    NOISE,
    REPLIES_BY_EQUITY,
    STOP,
    SURE,
    TURNS_LEFT,
    VALUE,
    SearchStack,
)
from rowsolver.board.game import GameState
from rowsolver.board.movegen.finder import Equity, PlayFinder, as_play
from rowsolver.board.movegen.lines import PLAY_FIELDS, START
from rowsolver.board.movegen.racks import new_buffers, new_rack
from rowsolver.board.rules import RACK_SIZE
from rowsolver.errors import InputError
from rowsolver.files.columns import Table
from rowsolver.machine.instructions import Floats, Ints, ints
from rowsolver.machine.pools import job_count, threads

log = logging.getLogger(__name__)

TABLE_ENTRIES = 1 << 23  # Each takes 16 bytes.
_ENDLESS = 1 << 62
T = TypeVar("T")


@dataclass(frozen=True)
class Endgame:
    """The best `line` for both sides. It adds `value` to the spread of the player on turn.

    If it is not `proved`, it is the best that a search of `depth` turns found. `position` is where
    the line starts, with both racks.
    """

    value: int
    proved: bool
    line: tuple[Move, ...]
    depth: int
    position: Position

    def __str__(self) -> str:
        standing = "proved" if self.proved else "not proved"
        return f"{self.value:+} ({standing}): {', '.join(map(move_name, self.line))}"

    def positions(self) -> list[Position]:
        """Return the position before each move of the line, and then the one at its end."""
        return list(accumulate(self.line, Position.after, initial=self.position))

    def table(self) -> Table:
        """Return the line as a table, with a row for each move."""
        table: list[Sequence[object]] = [("player", "rack", "move", "score")]
        for player, before, move in zip(cycle(["you", "other"]), self.positions(), self.line):
            table.append((player, before.rack, move_name(move), score_of(move)))
        return table


class _Stopped(Exception):
    """The kernel was told to stop, or ran out of nodes, before it had an answer."""


def require_not_over(position: Position) -> None:
    """Refuse a position in which scoreless turns have ended the game already."""
    if position.scoreless_turns >= (most := position.board.rules.scoreless_to_end):
        raise InputError(f"the game is over: it ends after {most} scoreless turns")


def require_another_rack(tiles: str) -> None:
    """Refuse a position in which the other player has none of these tiles, and so has gone out."""
    if not tiles:
        raise InputError("the game is over: no tile is left for the other rack")


def _with_both_racks(position: Position) -> Position:
    """Check that a position is an endgame, and give it the other rack if it lacks that."""
    if not position.rack:
        raise InputError("an endgame needs the rack of the player on turn")
    unseen, given = position.unseen(), position.other_rack or ""
    if len(unseen) > RACK_SIZE:
        if not position.tiles_in_bag:
            raise InputError(f"the bag is empty, but {position.rack} is only a part of the rack")
        raise InputError(
            f"this is no endgame: {len(unseen)} tiles are unseen, so the bag still has "
            f"{position.tiles_in_bag}"
        )
    if given and Counter(given) != Counter(unseen):
        log.warning(f"The other rack is given as {given}, but {unseen or 'no tile'} is unseen.")
    require_not_over(position)
    require_another_rack(given or unseen)
    return replace(position, other_rack=given or unseen)


def solve_endgame(
    finder: PlayFinder, position: Position, time_limit: float = math.inf, jobs: int | None = 1
) -> Endgame:
    """Find the best line for both sides in a position whose bag is empty.

    `finder` has the words and the rules. After `time_limit` seconds, the result is the best so far,
    and is not proved. `jobs` is the number of threads, or None for one on each core.
    """
    return search_endgame(finder, _with_both_racks(position), time_limit, job_count(jobs))


def search_endgame(
    finder: PlayFinder,
    position: Position,
    seconds: float = math.inf,
    jobs: int = 1,
    nodes: int = _ENDLESS,
) -> Endgame:
    """Do as `solve_endgame` does, for a position that has both racks and needs no checking.

    A limit on `nodes`, the positions searched, gives the same result every time. The threads all
    search the same tree in slightly different orders, and help each other through one table.
    """
    tiles = len(position.rack or "") + len(position.other_rack or "")
    table = ints(min(TABLE_ENTRIES, 1 << 2 * tiles, 4 << nodes.bit_length()), 2)
    searchers = [Searcher(finder, table, noise).at(position) for noise in range(jobs)]
    # This gives a whole line whatever the limits, and compiles the kernel where Ctrl-C is heard.
    best = searchers[0].solve_to(0)
    deadline = time.monotonic() + seconds
    with threads(jobs) as pool:
        try:
            running = [pool.submit(searcher.deepest, best, nodes) for searcher in searchers]
            while time.monotonic() < deadline:
                if wait(running, min(0.1, deadline - time.monotonic()), FIRST_COMPLETED).done:
                    break
        finally:
            for searcher in searchers:
                searcher.control[STOP] = True
        return max((each.result() for each in running), key=lambda each: (each.proved, each.depth))


def _scoreless_turns_to_search(position: Position) -> int:
    """Return after how many scoreless turns in a row the search may take the game to be over.

    If both players would pass once, they would pass to the end, so two are enough. That fails only
    if a play can score nothing, since it changes the board.
    """
    board, value = position.board, position.board.rules.value
    worthless = sum(not value(tile) for tile in f"{position.rack}{position.other_rack}")
    can_score_nothing = worthless > 1
    if worthless == 1:  # It scores nothing only beside a run of tiles that is worth nothing.
        lines = *board.rows, *map("".join, zip(*board.rows, strict=True))
        runs = (run for line in lines for run in line.split(EMPTY) if run)
        can_score_nothing = any(not points_of(run, board.rules) for run in runs)
    return min(board.rules.scoreless_to_end, 99 if can_score_nothing else 2)


def _as_move(board: Board, rack: str, fields: list[int]) -> Play | None:
    """Return the kernel's move as a play, or None for a pass."""
    return as_play(board, rack, fields) if fields[START] else None


class Searcher:
    """The search of one thread. Searchers and positions may share one transposition `table`.

    Each `noise` above 0 shuffles the order of moves in its own way. With `replies_by_equity`, the
    other player is taken to go by equity, and not to play their best.
    """

    def __init__(
        self, finder: PlayFinder, table: Ints, noise: int = 0, replies_by_equity: bool = False
    ) -> None:
        self._finder, self._buffers = finder, new_buffers()
        lines = finder.lines_of(Board(rules=finder.rules))
        plies = (2 * RACK_SIZE + 1) * min(99, finder.rules.scoreless_to_end) + 1
        self.control, self.nodes_used = ints(6), 0
        self.control[NODES_LEFT] = _ENDLESS
        self.control[NOISE] = 2 * noise + 1 if noise else 0
        self.control[REPLIES_BY_EQUITY] = replies_by_equity
        self._search = SearchStack(
            lines=np.zeros((plies, *lines.shape), lines.dtype),
            racks=(new_rack(), new_rack()),
            frames=ints(plies, 14),
            moves=ints(1 << 14, PLAY_FIELDS),
            order=ints(1 << 14),
            threats=ints(kernel.THREATS),
            reach=np.zeros(lines.shape[1], np.int32),
            table=table,
            control=self.control,
        )

    def at(self, position: Position) -> "Searcher":
        """Make this the position that is searched from now on, and return the searcher."""
        self._position, self._racks = position, (position.rack or "", position.other_rack or "")
        search, most = self._search, _scoreless_turns_to_search(position)
        search.lines[0] = self._finder.lines_of(position.board)
        self.control[MOST_TURNS] = most
        kernel.read_racks(
            self._finder.data, search, *map(self._finder.rules.alphabet.encode, self._racks)
        )
        left = position.board.rules.scoreless_to_end - position.scoreless_turns
        name = blake2b("/".join([*position.board.rows, *self._racks]).encode(), digest_size=8)
        search.frames[0, KEY] = int.from_bytes(name.digest()) >> 1
        search.frames[0, TURNS_LEFT] = max(1, min(most, left))
        return self

    def deepened(
        self, attempt: Callable[[int], T], depth: int, nodes: int, at_once: int = _ENDLESS
    ) -> Iterator[T | None]:
        """Yield `attempt(depth)` for each depth from this one on, while the `nodes` last.

        An attempt is cut short after `at_once` nodes. That yields None, and the same depth is tried
        again, which the table makes quick.
        """
        while nodes > 0 and not self.control[STOP]:
            self.control[NODES_LEFT] = allowed = min(nodes, at_once)
            try:
                result, depth = attempt(min(depth, DEEPEST)), depth + 1
            except _Stopped:
                result = None
            used = 1 + allowed - int(self.control[NODES_LEFT])
            nodes, self.nodes_used = nodes - used, self.nodes_used + used
            yield result

    def bound(self, goal: int, depth: int) -> tuple[int, bool]:
        """Ask whether the value reaches `goal`. Return a bound that shows it, and if that is sure.

        The value is at least a bound that reaches the goal, and at most one that does not.
        """
        frame = self._reaches(0, depth, goal)
        return int(frame[VALUE]), bool(frame[SURE])

    def can_lead_by(self, lead: int, nodes: int, hopeless: float = math.inf) -> bool:
        """Tell whether some line seems to end the game so far ahead, within so many nodes.

        It gives up once the best line so far falls `hopeless` points short.
        """
        goal = lead - self._position.lead
        for found in self.deepened(partial(self.bound, goal), 0, nodes):
            value, is_sure = found or (goal - 1, True)
            if is_sure or not goal - hopeless < value < goal:
                break
        return value >= goal

    def first_move(self) -> Move:
        """Return the move that reached the goal in the last search."""
        fields = self._search.moves[self._search.frames[0, MOVE]].tolist()
        return _as_move(self._position.board, self._racks[0], fields)

    def deepest(self, best: Endgame, nodes: int) -> Endgame:
        """Improve on `best` until it is proved or the search stops. Return the last result."""
        results = self.deepened(lambda depth: self.solve_to(depth, best.value), 1, nodes)
        while not best.proved and (result := next(results, None)):
            best = result
        return best

    def solve_to(self, depth: int, guess: int = 0) -> Endgame:
        """Find the value and a whole line, by searching to this depth before each of its moves."""
        position, total, proved = self._position, 0, True
        line: list[Move] = []
        for ply in count():
            value, fields, sure = self._value(ply, max(0, depth - ply), guess, proved and ply > 0)
            proved = proved and sure
            move = _as_move(position.board, self._racks[ply % 2], fields)
            line.append(move)
            position, score = position.after(move), score_of(move)
            if move and not move.leave:
                break
            if not score and self._search.frames[ply, TURNS_LEFT] == 1:
                line += [None] * (position.board.rules.scoreless_to_end - position.scoreless_turns)
                break
            total, guess = total + (-1) ** ply * score, score - value
            kernel.advance(self._finder.data, self._search, ply)
        return Endgame(total + (-1) ** ply * value, proved, tuple(line), depth, self._position)

    def _value(
        self, ply: int, depth: int, guess: int, is_known: bool
    ) -> tuple[int, list[int], bool]:
        """Return the value at a ply of the line, a move that reaches it, and whether that is sure.

        It closes in from the `guess`. If that `is_known` to be right, it only seeks the move.
        """
        low, high = -_ENDLESS, guess if is_known else _ENDLESS
        is_low_sure, is_high_sure, index, fields = False, is_known, 0, []
        while low < high:
            goal = max(guess, low + 1)
            frame = self._reaches(ply, DEEPEST if is_known else depth, goal)
            guess = int(frame[VALUE])
            if guess >= goal:
                low, is_low_sure, index = guess, bool(frame[SURE]), frame[MOVE]
                fields = self._search.moves[frame[FIRST] + index].tolist()
            else:
                high, is_high_sure = guess, bool(frame[SURE])
        self._search.frames[ply, MOVE] = index
        return low, fields, is_low_sure and is_high_sure

    def _reaches(self, ply: int, depth: int, goal: int) -> Ints:
        """Run the kernel, with more room if it needs that, and return the frame with its answer."""
        while True:
            frame: Ints = self._search.frames[ply]
            frame[DEPTH], frame[GOAL] = depth, goal
            if kernel.reaches(self._finder.data, self._search, self._buffers, ply):
                return frame
            if not self.control[IS_TOO_SMALL]:
                raise _Stopped
            room = 4 * len(self._search.order)
            self.control[IS_TOO_SMALL] = False
            self._search = self._search._replace(moves=ints(room, PLAY_FIELDS), order=ints(room))


# Swindles
#
# A swindle is a line that wins if the other player goes by equity, whatever best play gives.
#
# For example, one tile may make a place for the rest of my rack. A player who looks ahead blocks
# it, but one who takes the most equity now leaves it open.

HOPELESS = 50  # A trial searches no further if the likeliest line falls so many points short.
_SWINDLE_TABLE_ENTRIES = 1 << 17


def swindle_searcher(finder: PlayFinder) -> Searcher:
    """Return a searcher that takes the other player to go by equity."""
    return Searcher(finder, ints(_SWINDLE_TABLE_ENTRIES, 2), replies_by_equity=True)


class SwindleTrials:
    """Trials in which both go by equity until the bag is empty, and the mover then searches.

    They start from `position`. Each search for a swindle may take so many `nodes`.
    """

    def __init__(self, finder: PlayFinder, position: Position, nodes: int) -> None:
        self._finder, searcher = finder, swindle_searcher(finder)
        self._start = start = GameState(finder.rules)
        start.board, start.racks = position.board, (position.rack or "", "")
        start.scores, start.scoreless_turns = position.scores, position.scoreless_turns
        # With few tiles, the same deals and the same endgames come up again and again.
        self._trial = cache(self._play_on)
        self._can_win = cache(lambda end: searcher.at(end).can_lead_by(1, nodes, HOPELESS))

    def wins(self, move: Move, deals: Ints) -> Floats:
        """Return 1 for each deal in which the move wins, and 0 for each other."""
        wins = []
        for deal in deals:
            tiles = "".join(self._finder.rules.tiles[tile] for tile in deal)
            wins.append(self._trial(move, tiles[:-RACK_SIZE], "".join(sorted(tiles[-RACK_SIZE:]))))
        return np.array(wins, float)

    def _play_on(self, move: Move, bag: str, other_rack: str) -> bool:
        """Tell whether the move wins with this bag and this other rack."""
        state = self._start.copy()
        state.bag, state.racks = bag, (state.racks[0], other_rack)
        state.play(move)
        while not state.is_over and (state.bag or state.player):
            state.play(Equity(state.turn(self._finder)).best())
        if not state.is_over:
            return self._can_win(state.position())
        mine, theirs = state.result().scores
        return mine > theirs
