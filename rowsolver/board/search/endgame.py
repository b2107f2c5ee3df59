"""Solving an endgame: the bag is empty, so both racks are known."""

import logging
import math
import time
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from rowsolver.board.board import Move, move_name
from rowsolver.board.position import Position
from rowsolver.board.rules import RACK_SIZE
from rowsolver.board.search import endgame_kernel as kernel
from rowsolver.board.search.endgame_kernel import (
    DEPTH,
    FIRST,
    GOAL,
    MOVE,
    NODES_LEFT,
    NOISE,
    PASSED,
    PLIES,
    STOP,
    SURE,
    VALUE,
    Search,
)
from rowsolver.board.search.finder import PlayFinder, as_play, compiled_board
from rowsolver.board.search.lines import LINE, NONE
from rowsolver.board.search.racks import new_rack
from rowsolver.board.search.scratch import IS_TOO_SMALL, new_scratch
from rowsolver.errors import InputError
from rowsolver.machine.instructions import Ints, ints
from rowsolver.machine.pools import job_count, threads

log = logging.getLogger(__name__)

TABLE_ENTRIES = 1 << 23  # at 16 bytes each
_ENDLESS = 1 << 62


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


def _with_both_racks(position: Position) -> Position:
    """The other rack is whatever is unseen, unless it is given."""
    if not position.rack:
        raise InputError("an endgame needs the rack of the player on turn")
    unseen, given = position.unseen(), position.other_rack or ""
    if len(unseen) > RACK_SIZE:
        raise InputError(
            f"this is no endgame: {len(unseen)} tiles are unseen, so the bag still has "
            f"{position.tiles_in_bag}"
        )
    if given and Counter(given) != Counter(unseen):
        log.warning(f"The other rack is given as {given}, but {unseen or 'no tile'} is unseen.")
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
    solvers = [_Solver(finder, position, table, noise) for noise in range(jobs)]
    best = solvers[0].solve_to(0)  # whatever the limits; and it compiles where Ctrl-C is heard
    deadline = time.monotonic() + seconds
    with threads(jobs) as pool:
        try:
            running = [pool.submit(solver.deepen, best, nodes) for solver in solvers]
            while time.monotonic() < deadline:
                if wait(running, min(0.1, deadline - time.monotonic()), FIRST_COMPLETED).done:
                    break
        finally:
            for solver in solvers:
                solver.control[STOP] = True
        return max((each.result() for each in running), key=lambda each: (each.proved, each.depth))


class _Solver:
    def __init__(self, finder: PlayFinder, position: Position, table: Ints, noise: int) -> None:
        self._position, self._racks = position, (position.rack or "", position.other_rack or "")
        self._data, lines = compiled_board(finder, position.board)
        self._scratch = new_scratch()
        self.control = ints(3)
        self.control[[NODES_LEFT, NOISE]] = _ENDLESS, 2 * noise + bool(noise)
        self._search = Search(
            lines=np.repeat(lines[None], PLIES, axis=0),
            racks=(new_rack(), new_rack()),
            frames=ints(PLIES, 14),
            moves=ints(1 << 14, 6),
            order=ints(1 << 14),
            threats=ints(kernel.THREATS),
            reach=ints(*lines.shape[:2]),
            table=table,
            control=self.control,
        )
        kernel.read_racks(self._data, self._search, *map(str.encode, self._racks))
        self._search.frames[0, PASSED] = position.scoreless_turns > 0

    def deepen(self, best: Endgame, nodes: int) -> Endgame:
        """The deepest result that it finishes."""
        self.control[NODES_LEFT] = nodes
        with suppress(_Stopped):
            while not best.proved:
                best = self.solve_to(min(best.depth + 1, PLIES), best.value)
        return best

    def solve_to(self, depth: int, guess: int = 0) -> Endgame:
        """Close in on the value, and then do the same after each move of the line."""
        board, total, proved = self._position.board, 0, True
        line: list[Move] = []
        for ply in range(PLIES):
            value, fields, sure = self._value(ply, max(0, depth - ply), guess, proved and ply > 0)
            proved = sure if ply == 0 else proved and sure
            move = None if fields[LINE] == NONE else as_play(board, self._racks[ply % 2], fields)
            line.append(move)
            if (not move.leave) if move else self._search.frames[ply, PASSED]:
                return Endgame(
                    total + (-1) ** ply * value, proved, tuple(line), depth, self._position
                )
            score = move.score if move else 0
            total, guess = total + (-1) ** ply * score, score - value
            board = board.after(move) if move else board
            kernel.advance(self._data, self._search, ply)
        raise AssertionError("a game has no more plies")

    def _value(
        self, ply: int, depth: int, guess: int, is_known: bool
    ) -> tuple[int, list[int], bool]:
        """MTD(f). Where the guess `is_known` to be right, it only seeks a move that reaches it."""
        low, high = -math.inf, guess if is_known else math.inf
        is_low_sure, is_high_sure, index, fields = False, is_known, 0, []
        while low < high:
            goal = max(guess, int(low) + 1) if low > -math.inf else guess
            frame = self._reaches(ply, PLIES if is_known else depth, goal)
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
            if kernel.reaches(self._data, self._search, self._scratch, ply):
                return frame
            if not self._scratch.notes[IS_TOO_SMALL]:
                raise _Stopped
            room = 4 * len(self._search.order)
            self._scratch = new_scratch(2 * len(self._scratch.parts))
            self._search = self._search._replace(moves=ints(room, 6), order=ints(room))
