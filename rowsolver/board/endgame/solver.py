"""Solving an endgame: the bag is empty, so both racks are known."""

import logging
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import count
from typing import TypeVar

import numpy as np

from rowsolver.board.board import EMPTY, Board, Move, Play, move_name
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
    PLAIN_REPLIES,
    STOP,
    SURE,
    TURNS_LEFT,
    VALUE,
    SearchStack,
)
from rowsolver.board.movegen.buffers import new_buffers
from rowsolver.board.movegen.finder import PlayFinder, as_play, compiled_board
from rowsolver.board.movegen.lines import PLAY_FIELDS, START
from rowsolver.board.movegen.racks import new_rack
from rowsolver.board.position import Position
from rowsolver.board.rules import RACK_SIZE
from rowsolver.errors import InputError
from rowsolver.machine.instructions import Ints, ints
from rowsolver.machine.pools import job_count, threads

log = logging.getLogger(__name__)

TABLE_ENTRIES = 1 << 23  # at 16 bytes each
_ENDLESS = 1 << 62
T = TypeVar("T")


@dataclass(frozen=True)
class Endgame:
    """The best `line` for both sides, and what it adds to the spread of the player on turn."""

    value: int
    proved: bool
    line: tuple[Move, ...]
    depth: int
    position: Position  # with both racks

    def __str__(self) -> str:
        standing = "proved" if self.proved else "not proved"
        return f"{self.value:+} ({standing}): {', '.join(map(move_name, self.line))}"


class _Stopped(Exception):
    pass


def require_not_over(position: Position) -> None:
    if position.scoreless_turns >= (most := position.board.rules.scoreless_to_end):
        raise InputError(f"the game is over: it ends after {most} scoreless turns")


def _with_both_racks(position: Position) -> Position:
    """The other rack is whatever is unseen, unless it is given."""
    if not position.rack:
        raise InputError("an endgame needs the rack of the player on turn")
    unseen, given = position.unseen(), position.other_rack or ""
    if len(unseen) > RACK_SIZE and not position.tiles_in_bag:
        raise InputError(f"the bag is empty, but {position.rack} is only a part of the rack")
    if len(unseen) > RACK_SIZE:
        raise InputError(
            f"this is no endgame: {len(unseen)} tiles are unseen, so the bag still has "
            f"{position.tiles_in_bag}"
        )
    if given and Counter(given) != Counter(unseen):
        log.warning(f"The other rack is given as {given}, but {unseen or 'no tile'} is unseen.")
    require_not_over(position)
    if not (given or unseen):
        raise InputError("the game is over: no tile is left for the other rack")
    return replace(position, other_rack=given or unseen)


def solve_endgame(
    finder: PlayFinder, position: Position, time_limit: float = math.inf, jobs: int | None = 1
) -> Endgame:
    """The best line once the bag is empty. At the time limit it is the best so far, unproved."""
    return search_endgame(finder, _with_both_racks(position), time_limit, job_count(jobs))


def search_endgame(
    finder: PlayFinder,
    position: Position,
    seconds: float = math.inf,
    jobs: int = 1,
    nodes: int = _ENDLESS,
) -> Endgame:
    """For a position with both racks. A limit on `nodes`, unlike one on time, is repeatable.

    Threads search alike, in slightly different orders, and help each other through one table.
    """
    tiles = len(position.rack or "") + len(position.other_rack or "")
    table = ints(min(TABLE_ENTRIES, 1 << 2 * tiles, 4 << nodes.bit_length()), 2)
    searchers = [Searcher(finder, table, noise).at(position) for noise in range(jobs)]
    best = searchers[0].solve_to(0)  # whatever the limits; and it compiles where Ctrl-C is heard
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
    """If both would pass twice, they would pass to the end. A play for no points can spoil that."""
    board, value = position.board, position.board.rules.value
    worthless = sum(not value(tile) for tile in f"{position.rack}{position.other_rack}")
    lines = (*board.rows, *map("".join, zip(*board.rows, strict=True))) if worthless == 1 else ()
    runs = (run for line in lines for run in line.split(EMPTY) if run)
    can_score_nothing = worthless > 1 or any(not sum(map(value, run)) for run in runs)
    return min(board.rules.scoreless_to_end, 99 if can_score_nothing else 2)


def _as_move(board: Board, rack: str, fields: list[int]) -> Play | None:
    return as_play(board, rack, fields) if fields[START] else None


class Searcher:
    """One thread's search. Positions may share a `table`.

    With `plain_replies`, the other player is taken to go by equity, and not to play their best.
    """

    def __init__(
        self, finder: PlayFinder, table: Ints, noise: int = 0, plain_replies: bool = False
    ) -> None:
        self._finder, self._buffers = finder, new_buffers()
        self._data, lines = compiled_board(finder, Board(rules=finder.rules))
        plies = (2 * RACK_SIZE + 1) * min(99, finder.rules.scoreless_to_end) + 1
        self.control, self.nodes_used = ints(6), 0
        self.control[[NODES_LEFT, NOISE]] = _ENDLESS, 2 * noise + bool(noise)
        self.control[PLAIN_REPLIES] = plain_replies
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
        self._position, self._racks = position, (position.rack or "", position.other_rack or "")
        search, most = self._search, _scoreless_turns_to_search(position)
        search.lines[0] = compiled_board(self._finder, position.board)[1]
        self.control[MOST_TURNS] = most
        kernel.read_racks(self._data, search, *map(self._finder.rules.alphabet.encode, self._racks))
        left = position.board.rules.scoreless_to_end - position.scoreless_turns
        name = blake2b("/".join([*position.board.rows, *self._racks]).encode(), digest_size=8)
        search.frames[0, KEY] = int.from_bytes(name.digest()) >> 1
        search.frames[0, TURNS_LEFT] = max(1, min(most, left))
        return self

    def deepened(
        self, attempt: Callable[[int], T], depth: int, nodes: int, at_once: int = _ENDLESS
    ) -> Iterator[T | None]:
        """Iterative deepening: the result at each depth from this one on, while `nodes` last.

        It gives None for each try that is cut short, as after `at_once` nodes.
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
        """For `deepened`: a bound on the value's side of `goal`, and whether it is sure."""
        frame = self._reaches(0, depth, goal)
        return int(frame[VALUE]), bool(frame[SURE])

    def first_move(self) -> Move:
        """The move that reached the goal of the last `bound`."""
        fields = self._search.moves[self._search.frames[0, MOVE]].tolist()
        return _as_move(self._position.board, self._racks[0], fields)

    def deepest(self, best: Endgame, nodes: int) -> Endgame:
        """The last result that it finishes."""
        results = self.deepened(lambda depth: self.solve_to(depth, best.value), 1, nodes)
        while not best.proved and (result := next(results, None)):
            best = result
        return best

    def solve_to(self, depth: int, guess: int = 0) -> Endgame:
        """Close in on the value, and then do the same after each move of the line."""
        position, total, proved = self._position, 0, True
        line: list[Move] = []
        for ply in count():
            value, fields, sure = self._value(ply, max(0, depth - ply), guess, proved and ply > 0)
            proved = sure if ply == 0 else proved and sure
            move = _as_move(position.board, self._racks[ply % 2], fields)
            line.append(move)
            position, score = position.after(move), move.score if move else 0
            if move and not move.leave:
                break
            if not score and self._search.frames[ply, TURNS_LEFT] == 1:
                line += [None] * (position.board.rules.scoreless_to_end - position.scoreless_turns)
                break
            total, guess = total + (-1) ** ply * score, score - value
            kernel.advance(self._data, self._search, ply)
        return Endgame(total + (-1) ** ply * value, proved, tuple(line), depth, self._position)

    def _value(
        self, ply: int, depth: int, guess: int, is_known: bool
    ) -> tuple[int, list[int], bool]:
        """MTD(f). Where the guess `is_known` to be right, it only seeks a move that reaches it."""
        low, high = -math.inf, guess if is_known else math.inf
        is_low_sure, is_high_sure, index, fields = False, is_known, 0, []
        while low < high:
            goal = max(guess, int(low) + 1) if low > -math.inf else guess
            frame = self._reaches(ply, DEEPEST if is_known else depth, goal)
            guess = int(frame[VALUE])
            if guess >= goal:
                low, is_low_sure, index = guess, bool(frame[SURE]), frame[MOVE]
                fields = self._search.moves[frame[FIRST] + index].tolist()
            else:
                high, is_high_sure = guess, bool(frame[SURE])
        self._search.frames[ply, MOVE] = index
        return int(low), fields, is_low_sure and is_high_sure

    def _reaches(self, ply: int, depth: int, goal: int) -> Ints:
        while True:
            frame: Ints = self._search.frames[ply]
            frame[DEPTH], frame[GOAL] = depth, goal
            if kernel.reaches(self._data, self._search, self._buffers, ply):
                return frame
            if not self.control[IS_TOO_SMALL]:
                raise _Stopped
            room = 4 * len(self._search.order)
            self.control[IS_TOO_SMALL] = False
            self._search = self._search._replace(moves=ints(room, PLAY_FIELDS), order=ints(room))
