"""The chance of winning with one or two tiles in the bag, searched over every move and every draw.

A move that empties the bag leaves an endgame for each draw, and all that matters is who wins it.
Any other move leaves the choice to the other player, who does not know the bag either. They choose
by this same measure, with every tile that they cannot see as likely as any other. There, a pass
after a pass stands for the end of the game.

The search goes in rounds, each deeper than the last. The result of each draw is known within
bounds, which close in from round to round. A move is left alone once its best case cannot beat the
moves that are wanted.
"""

import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import NamedTuple

from rowsolver.board.board import Exchange, Move, Play, Position, leave_of, without
from rowsolver.board.endgame.solver import TABLE_ENTRIES, Searcher
from rowsolver.board.game import Turn, turn_at
from rowsolver.board.movegen.finder import Equity, PlayFinder
from rowsolver.machine.instructions import ints

_NODES_AT_ONCE = 10_000  # The clock is looked at after so many positions.


@dataclass(frozen=True)
class Chance:
    """A `move` and its chance to `win`, in which a tie counts half.

    The chance lies between `low` and `high`: for certain if it was searched, and at 95% if it was
    simulated. It is `proved` if it is exact, and no move that is ranked lower can be better.
    """

    move: Move
    win: float
    low: float
    high: float
    proved: bool = False


class Odds(NamedTuple):
    """A chance of winning that is certain to lie between `low` and `high`, and a `guess` at it."""

    low: Fraction = Fraction(0)
    guess: Fraction = Fraction(0)
    high: Fraction = Fraction(1)

    @property
    def is_exact(self) -> bool:
        """Whether the bounds have met."""
        return self.low == self.high

    def reversed(self) -> "Odds":
        """Return the other player's odds."""
        return Odds(1 - self.high, 1 - self.guess, 1 - self.low)


def _mean(odds: Sequence[Odds]) -> Odds:
    """Return the odds over some equally likely cases."""
    if len(odds) == 1:
        return odds[0]
    return Odds(*(Fraction(sum(each), len(odds)) for each in zip(*odds, strict=True)))


def result_of(spread: float) -> Fraction:
    """Return 1 for a final spread that wins, a half for a tie, and 0 for a loss."""
    return Fraction((spread > 0) + (spread >= 0), 2)


class _LimitReached(Exception):
    """The search can go no further, so what is known so far must do."""


class InformationSet:
    """The moves of a player who sees only their own rack, and what is known of each so far.

    `bags` counts the ways in which the bag could hold each set of tiles. A move is known by its
    number in `moves`. It has `odds_by_bag`, and `odds` that are their mean. `nodes` is how many
    positions the next round may search for the likeliest move with one bag.
    """

    def __init__(self, position: Position, moves: Sequence[Move]) -> None:
        self.position, self.moves, self.nodes = position, moves, 0
        self.unseen = position.unseen()
        self.bags = Counter(map("".join, combinations(self.unseen, position.tiles_in_bag)))
        self.odds_by_bag: list[dict[str, Odds]] = [{} for _ in moves]
        self.odds = [Odds()] * len(moves)
        self.losses: Counter[str] = Counter()  # A bag that beat other moves is tried first.

    def ranking(self) -> list[int]:
        """Return the moves' numbers, the likeliest to win first. Ties go by equity."""
        return sorted(range(len(self.moves)), key=lambda n: -self.odds[n].guess)

    def threshold(self, top: int) -> tuple[Fraction, int]:
        """Return what a move must be able to reach to be among the `top`.

        That is a chance, and then a move's number, negated, which settles ties.
        """
        return sorted((odds.low, -n) for n, odds in enumerate(self.odds))[-top:][0]

    def is_open(self, number: int, threshold: tuple[Fraction, int]) -> bool:
        """Tell whether a move's chance is not yet exact, and may still reach the threshold."""
        return not self.odds[number].is_exact and (self.odds[number].high, -number) >= threshold

    def needs_search(self, number: int, threshold: tuple[Fraction, int]) -> bool:
        """Tell whether a move is open, and is no exchange, whose chance cannot be worked out."""
        return self.is_open(number, threshold) and not isinstance(self.moves[number], Exchange)

    def update(self, number: int, bag: str, odds: Odds) -> None:
        """Record a move's odds with one bag, and bring its mean odds up to date."""
        old = self.odds_by_bag[number].get(bag, Odds())
        share = Fraction(self.bags[bag], self.bags.total())
        self.odds_by_bag[number][bag] = odds
        if odds.guess == 0:
            self.losses[bag] += 1
        changes = zip(self.odds[number], odds, old, strict=True)
        self.odds[number] = Odds(
            *(mean if now == was else mean + share * (now - was) for mean, now, was in changes)
        )


class PreEndgame:
    """A search that stops after so many `seconds`, or so many `nodes`, which are positions.

    A limit on nodes gives the same result every time, and one on time does not.
    """

    def __init__(self, finder: PlayFinder, seconds: float, nodes: float = math.inf) -> None:
        entries = TABLE_ENTRIES if nodes == math.inf else 4 << int(nodes).bit_length()
        self._finder, self._searcher = finder, Searcher(finder, ints(entries, 2))
        self._seconds, self._nodes, self._deadline = seconds, nodes, math.inf
        self._replies: dict[Position, InformationSet] = {}

    def chances(self, turn: Turn, top: int, moves: Sequence[Move] = ()) -> list[Chance]:
        """Search until the `top` moves and their chances are certain, or a limit is reached.

        Return each move that was looked at, with the best first. Given `moves`, it tries only
        those.
        """
        infoset = InformationSet(turn.position, moves or _every_move(turn))
        for wanted in dict.fromkeys((1, top)):  # The best move is settled first.
            with suppress(_LimitReached):
                while self._round(infoset, wanted):
                    pass
        found, most_below = [], 0.0
        for number in reversed(infoset.ranking()):
            low, guess, high = map(float, infoset.odds[number])
            if infoset.odds_by_bag[number] or not number:
                is_proved = low == high >= most_below
                found.append(Chance(infoset.moves[number], guess, low, high, is_proved))
            most_below = max(most_below, high)
        return found[::-1]

    def _round(self, infoset: InformationSet, top: int, any_win_will_do: bool = False) -> bool:
        """Search the open moves once more, and return False if there were none.

        A likelier move gets more of the work. With `any_win_will_do`, it stops at a certain win.
        """
        threshold, least_lost = infoset.threshold(top), Fraction(infoset.bags.total() + 1)
        waiting = [n for n in infoset.ranking() if infoset.needs_search(n, threshold)]
        position, in_the_bag = infoset.position, infoset.position.tiles_in_bag
        emptying = [n for n in waiting if _tiles_used(position, infoset.moves[n]) >= in_the_bag]
        # A move that leaves tiles in the bag costs far more, so those wait for the others.
        for rank, number in enumerate(emptying if emptying and infoset.nodes else waiting):
            if any_win_will_do and threshold[0] == 1:
                break
            nodes, lost = int(infoset.nodes / (1 + rank) ** 0.6), Fraction(0)
            for bag in sorted(infoset.bags, key=lambda bag: -infoset.losses[bag]):
                known = infoset.odds_by_bag[number].get(bag)
                is_known_enough = known and (known.is_exact or nodes < 8)
                if infoset.is_open(number, threshold) and not is_known_enough:
                    dealt = replace(position, other_rack=without(infoset.unseen, bag))
                    known = self._after(dealt, infoset.moves[number], bag, nodes)
                    infoset.update(number, bag, known)
                lost += infoset.bags[bag] * (1 - known.guess if known else 0)
                if not infoset.nodes and lost >= least_lost:  # The first round only orders them.
                    break
            least_lost = min(least_lost, lost)
            if (infoset.odds[number].low, -number) > threshold:
                threshold = infoset.threshold(top)
        infoset.nodes = min(1 << 40, max(300, 4 * infoset.nodes))
        return bool(waiting)

    def _after(self, position: Position, move: Move, bag: str, nodes: int) -> Odds:
        """Return the mover's odds after a move, where both racks and the bag are as given."""
        most, results = position.board.rules.scoreless_to_end, []
        for following, rest in _draws(position, move, bag):
            if following.scoreless_turns >= most:
                mine, theirs = following.rack_points()
                odds = Odds(*[result_of(following.lead - mine + theirs)] * 3)
            elif not rest:
                odds = self._endgame(following, nodes)
            elif move:
                odds = self._reply(following, rest, nodes)
            else:  # A pass in reply to this pass ends the game.
                odds = self._reply(replace(following, scoreless_turns=most - 1), rest, nodes)
            results.append(odds.reversed())
        return _mean(results)

    def _reply(self, position: Position, bag: str, nodes: int) -> Odds:
        """Return the odds of the player on turn, who must choose without knowing this `bag`.

        With no `nodes` it is only a guess, from their best play by equity.
        """
        view = replace(position, other_rack=None)
        if not nodes:
            move = Equity(turn_at(view, self._finder)).best()
            move = move if isinstance(move, Play) else None
            return Odds(guess=self._after(position, move, bag, 0).guess)
        if view not in self._replies:
            self._replies[view] = InformationSet(view, _every_move(turn_at(view, self._finder)))
        infoset = self._replies[view]
        self._round(infoset, 1, any_win_will_do=True)
        threshold = infoset.threshold(1)
        if threshold[0] == 1:  # Whichever move they choose wins with every bag.
            return Odds(threshold[0], threshold[0])
        numbers = range(len(infoset.moves))
        if not any(infoset.is_open(n, threshold) for n in numbers):
            return infoset.odds_by_bag[-threshold[1]].get(bag, Odds())
        if not any(infoset.needs_search(n, threshold) for n in numbers):
            raise _LimitReached  # What an exchange gives away is not worked out.
        return Odds(guess=infoset.odds_by_bag[infoset.ranking()[0]].get(bag, Odds()).guess)

    def _endgame(self, position: Position, nodes: int) -> Odds:
        """Return the odds of the player on turn. Ask if they can tie, and then if they can win.

        With no `nodes`, only the likeliest line is followed.
        """
        self._searcher.at(position)
        low = guess = Fraction(0)
        for goal in (-position.lead, 1 - position.lead):
            value, is_sure = self._bound(goal, nodes)
            if value < goal:
                return Odds(low, guess, guess if is_sure else Fraction(1))
            guess = result_of(position.lead + value)
            if is_sure:
                low = guess
            if guess == 1:
                break
        return Odds(low, guess)

    def _bound(self, goal: int, nodes: int) -> tuple[int, bool]:
        """Do as `Searcher.bound` does, ever deeper, until it is sure or a limit is reached."""
        searcher = self._searcher
        if time.monotonic() > self._deadline or searcher.nodes_used > self._nodes:
            raise _LimitReached
        attempt = partial(searcher.bound, goal)
        best = next(searcher.deepened(attempt, 0, _NODES_AT_ONCE)) or (goal - 1, False)
        # The clock starts only here, once the kernel is compiled.
        self._deadline = min(self._deadline, time.monotonic() + self._seconds)
        if not best[1]:
            for found in searcher.deepened(attempt, 1, nodes, _NODES_AT_ONCE):
                best = found or best
                if best[1] or time.monotonic() > self._deadline:
                    break
        return best


def _every_move(turn: Turn) -> list[Move]:
    """Return all the plays in the order of equity, then the exchanges, and then a pass."""
    plays = [move for move in Equity(turn).ranked(None) if isinstance(move, Play)]
    sizes = range(1, turn.exchange_limit + 1)
    swaps = ("".join(tiles) for size in sizes for tiles in combinations(turn.rack, size))
    return [*plays, *map(Exchange, dict.fromkeys(swaps)), None]


def _tiles_used(position: Position, move: Move) -> int:
    """Return how many of the rack's tiles a move plays or exchanges."""
    rack = position.rack or ""
    return len(rack) - len(leave_of(rack, move))


def _draws(position: Position, move: Move, bag: str) -> Iterator[tuple[Position, str]]:
    """Yield each position that the other player may find after a move, and the bag left."""
    after, leave = position.after(move), leave_of(position.rack or "", move)
    for drawn in map("".join, combinations(bag, min(len(bag), _tiles_used(position, move)))):
        yield replace(after, other_rack="".join(sorted(leave + drawn))), without(bag, drawn)
