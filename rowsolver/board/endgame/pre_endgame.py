"""The chance of winning with few tiles in the bag, over every move and every draw.

A move that empties the bag leaves an endgame for each draw, and only its sign matters. Any other
move leaves the choice to the other player, who does not know the bag either. They choose by this
same measure, with every tile that they cannot see as likely as any other. There, a pass after a
pass stands for the end of the game.

Each draw's result is known within bounds, which close in as rounds search deeper. A move is left
alone once its best case cannot beat those that are wanted.
"""

import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import NamedTuple

from rowsolver.board.board import Exchange, Move, Play
from rowsolver.board.endgame.solver import TABLE_ENTRIES, Searcher
from rowsolver.board.game import turn_at
from rowsolver.board.movegen.equity import Equity, leave_of
from rowsolver.board.movegen.finder import PlayFinder
from rowsolver.board.position import Position, points_of, without
from rowsolver.machine.instructions import ints

_NODES_AT_ONCE = 10_000  # between looks at the clock


class Odds(NamedTuple):
    """A chance of winning, for certain between `low` and `high`."""

    low: Fraction = Fraction(0)
    guess: Fraction = Fraction(0)
    high: Fraction = Fraction(1)

    @property
    def is_exact(self) -> bool:
        return self.low == self.high

    def reversed(self) -> "Odds":
        return Odds(1 - self.high, 1 - self.guess, 1 - self.low)


def _mean(odds: Sequence[Odds]) -> Odds:
    if len(odds) == 1:
        return odds[0]
    return Odds(*(Fraction(sum(each), len(odds)) for each in zip(*odds, strict=True)))


def result_of(spread: float) -> Fraction:
    return Fraction((spread > 0) + (spread >= 0), 2)


class _Spent(Exception):
    pass


class InformationSet:
    """The moves of a player who sees only their own rack, and what is known of each."""

    def __init__(self, position: Position, moves: Sequence[Move]) -> None:
        self.position, self.moves, self.nodes = position, moves, 0
        self.unseen = position.unseen()
        self.bags = Counter(map("".join, combinations(self.unseen, position.tiles_in_bag)))
        self.cells: list[dict[str, Odds]] = [{} for _ in moves]
        self.odds = [Odds()] * len(moves)
        self.losses: Counter[str] = Counter()  # a bag that beat other moves is tried first

    def ranking(self) -> list[int]:
        """Of moves that are equally likely to win, the higher equity is first."""
        return sorted(range(len(self.moves)), key=lambda n: -self.odds[n].guess)

    def bar(self, top: int) -> tuple[Fraction, int]:
        """What a move must be able to reach, to be among the `top`."""
        return sorted((odds.low, -n) for n, odds in enumerate(self.odds))[-top:][0]

    def is_open(self, number: int, bar: tuple[Fraction, int]) -> bool:
        return not self.odds[number].is_exact and (self.odds[number].high, -number) >= bar

    def note(self, number: int, bag: str, odds: Odds) -> None:
        old, share = (
            self.cells[number].get(bag, Odds()),
            Fraction(self.bags[bag], self.bags.total()),
        )
        self.cells[number][bag] = odds
        self.losses[bag] += odds.guess == 0
        changes = zip(self.odds[number], odds, old, strict=True)
        self.odds[number] = Odds(*(x if a == b else x + share * (a - b) for x, a, b in changes))


class PreEndgame:
    """A limit on `nodes`, unlike one on time, is repeatable."""

    def __init__(self, finder: PlayFinder, seconds: float, nodes: float = math.inf) -> None:
        entries = TABLE_ENTRIES if nodes == math.inf else 4 << int(nodes).bit_length()
        self._finder, self._searcher = finder, Searcher(finder, ints(entries, 2))
        self._seconds, self._nodes, self._deadline = seconds, nodes, math.inf
        self._replies: dict[Position, InformationSet] = {}

    def every_move(self, position: Position) -> list[Move]:
        """By equity, and then the moves that play no tile."""
        turn = turn_at(position, self._finder)
        plays = [move for move in Equity(turn).ranked(None) if isinstance(move, Play)]
        sizes = range(1, turn.exchange_limit + 1)
        swaps = {"".join(tiles): 0 for n in sizes for tiles in combinations(turn.rack, n)}
        return [*plays, *map(Exchange, swaps), None]

    def settle(self, infoset: InformationSet, top: int) -> None:
        """Search until the `top` moves and their chances are certain, or a limit is reached."""
        with suppress(_Spent):
            while self._round(infoset, top):
                pass

    def _round(self, infoset: InformationSet, top: int, any_win_will_do: bool = False) -> bool:
        """Whether any work was left. Promising moves get more of it, and costly ones come last."""
        bar, least_lost = infoset.bar(top), Fraction(infoset.bags.total() + 1)
        waiting = [
            n
            for n in infoset.ranking()
            if infoset.is_open(n, bar) and not isinstance(infoset.moves[n], Exchange)
        ]
        position, in_the_bag = infoset.position, infoset.position.tiles_in_bag
        emptying = [n for n in waiting if _tiles_used(position, infoset.moves[n]) >= in_the_bag]
        for rank, number in enumerate((infoset.nodes and emptying) or waiting):
            if any_win_will_do and bar[0] == 1:
                break
            nodes, lost = int(infoset.nodes / (1 + rank) ** 0.6), Fraction(0)
            for bag in sorted(infoset.bags, key=lambda bag: -infoset.losses[bag]):
                known = infoset.cells[number].get(bag)
                if infoset.is_open(number, bar) and not (known and (known.is_exact or nodes < 8)):
                    dealt = replace(position, other_rack=without(infoset.unseen, bag))
                    known = self._after(dealt, infoset.moves[number], bag, nodes)
                    infoset.note(number, bag, known)
                lost += infoset.bags[bag] * (1 - known.guess if known else 0)
                if not infoset.nodes and lost >= least_lost:  # the first round only orders them
                    break
            least_lost = min(least_lost, lost)
            if (infoset.odds[number].low, -number) > bar:
                bar = infoset.bar(top)
        infoset.nodes = min(1 << 40, max(300, 4 * infoset.nodes))
        return bool(waiting)

    def _after(self, position: Position, move: Move, bag: str, nodes: int) -> Odds:
        """For the mover, where both racks and the bag's tiles are as given."""
        after, results = position.after(move), []
        if after.scoreless_turns >= (most := position.board.rules.scoreless_to_end):
            results = [_at_the_end(each).reversed() for each, _ in _draws(position, move, bag)]
            return _mean(results)
        for following, rest in _draws(position, move, bag):
            if not rest:
                results.append(self._endgame(following, nodes).reversed())
                continue
            turns = most - 1 if move is None else following.scoreless_turns
            following = replace(following, scoreless_turns=turns)
            results.append(self._reply(following, rest, nodes).reversed())
        return _mean(results)

    def _reply(self, position: Position, bag: str, nodes: int) -> Odds:
        view = replace(position, other_rack=None)
        if not nodes:
            move = Equity(turn_at(view, self._finder)).best()
            move = move if isinstance(move, Play) else None
            return Odds(guess=self._after(position, move, bag, 0).guess)
        if view not in self._replies:
            self._replies[view] = InformationSet(view, self.every_move(view))
        infoset = self._replies[view]
        self._round(infoset, 1, any_win_will_do=True)
        bar = infoset.bar(1)
        if bar[0] == 1:  # whichever move they choose wins with every bag
            return Odds(bar[0], bar[0])
        is_settled = not any(infoset.is_open(n, bar) for n in range(len(infoset.moves)))
        odds = infoset.cells[-bar[1] if is_settled else infoset.ranking()[0]].get(bag, Odds())
        if not is_settled and not any(
            infoset.is_open(n, bar) and not isinstance(m, Exchange)
            for n, m in enumerate(infoset.moves)
        ):
            raise _Spent  # what an exchange gives away is not worked out
        return odds if is_settled else Odds(guess=odds.guess)

    def _endgame(self, position: Position, nodes: int) -> Odds:
        """With no `nodes`, the likeliest line alone. The value is asked to tie, and then to win."""
        self._searcher.at(position)
        lead, sure, guess = position.scores[0] - position.scores[1], Odds(), Fraction(0)
        for goal in (-lead, 1 - lead):
            value, is_sure = self._bound(goal, nodes)
            result = result_of(lead + value)
            if value < goal:
                return sure._replace(
                    guess=max(guess, sure.low), high=guess if is_sure else sure.high
                )
            guess, sure = result, sure._replace(low=result if is_sure else sure.low)
            if result == 1:
                break
        return sure._replace(guess=guess)

    def _bound(self, goal: int, nodes: int) -> tuple[int, bool]:
        searcher = self._searcher
        if time.monotonic() > self._deadline or searcher.nodes_used > self._nodes:
            raise _Spent
        attempt = partial(searcher.bound, goal)
        best = next(searcher.deepened(attempt, 0, _NODES_AT_ONCE)) or (goal - 1, False)
        # The clock starts only here, once the kernel is compiled.
        self._deadline = min(self._deadline, time.monotonic() + self._seconds)
        for found in () if best[1] else searcher.deepened(attempt, 1, nodes, _NODES_AT_ONCE):
            best = found or best
            if best[1] or time.monotonic() > self._deadline:
                break
        return best


def _tiles_used(position: Position, move: Move) -> int:
    rack = position.rack or ""
    return len(rack) - len(leave_of(rack, move))


def _draws(position: Position, move: Move, bag: str) -> Iterator[tuple[Position, str]]:
    """Each position that the other player may find, with the bag that is left."""
    after, leave = position.after(move), leave_of(position.rack or "", move)
    for drawn in map("".join, combinations(bag, min(len(bag), _tiles_used(position, move)))):
        yield replace(after, other_rack="".join(sorted(leave + drawn))), without(bag, drawn)


def _at_the_end(position: Position) -> Odds:
    racks = position.rack, position.other_rack
    mine, theirs = (points_of(rack, position.board.rules) for rack in racks)
    return Odds(*[result_of(position.scores[0] - mine - position.scores[1] + theirs)] * 3)
