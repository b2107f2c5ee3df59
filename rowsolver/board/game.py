"""One game between two strategies."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from rowsolver.board.board import Board, Play
from rowsolver.board.rules import LARGEST_BOARD, RACK_SIZE
from rowsolver.board.scorer import IllegalPlay, Scorer
from rowsolver.errors import InputError

if TYPE_CHECKING:
    from rowsolver.board.search.finder import PlayFinder

SCORELESS_TURNS_TO_END = 6


class Exchange(NamedTuple):
    """Swap these tiles for new ones."""

    tiles: str

    def __str__(self) -> str:
        return f"exchange {self.tiles}"


Move = Play | Exchange | None  # None is a pass


class Turn(NamedTuple):
    """What the player on turn may know. `lead` is their score less the other's."""

    board: Board
    rack: str
    tiles_in_bag: int
    lead: int
    finder: "PlayFinder"

    @property
    def exchange_limit(self) -> int:
        """The most tiles that may be exchanged now."""
        allowed = self.tiles_in_bag >= self.board.rules.exchange_needs
        return min(len(self.rack), self.tiles_in_bag) if allowed else 0

    def plays(self) -> list[Play]:
        """Every legal play, the highest score first."""
        return self.finder.plays(self.board, self.rack)


Strategy = Callable[[Turn], Move]


class TurnRecord(NamedTuple):
    player: int
    rack: str
    move: Move
    score: int
    leave: str
    tiles_in_bag: int  # before drawing

    def __str__(self) -> str:
        return f"player {self.player + 1}, {self.rack}: {self.move or 'pass'} ({self.score})"


@dataclass(frozen=True)
class Game:
    """A finished game. Pairs are in the order of the players, whoever went `first`."""

    scores: tuple[int, ...]
    first: int
    turns: tuple[TurnRecord, ...]
    adjustments: tuple[int, ...]  # for the tiles left on the racks; included in `scores`
    racks: tuple[str, ...]
    bag: str
    board: Board

    def __str__(self) -> str:
        return f"{self.board}\n{self.scores[0]} to {self.scores[1]} after {len(self.turns)} turns"

    def _repr_html_(self) -> str:
        return self.board._repr_html_()


def play_game(
    finder: "PlayFinder",
    players: Sequence[Strategy],
    seed: int = 0,
    number: int = 0,
    scorer: Scorer | None = None,
) -> Game:
    """Game `number` of a seed: the first player starts the even ones.

    Give a `scorer` to have each play checked and re-scored; without one, plays are trusted.
    """
    if len(players) != 2:
        raise InputError(f"a game needs two players, not {len(players)}")
    rng = Random(f"{seed}/{number}")
    bag = sorted(Counter(finder.rules.bag).elements())
    if len(bag) < 2 * RACK_SIZE:
        raise InputError(f"a game needs at least {2 * RACK_SIZE} tiles in the bag")
    rng.shuffle(bag)
    board, scores = Board(rules=finder.rules), [0, 0]
    racks = [_refill("", bag), _refill("", bag)]
    turns: list[TurnRecord] = []
    player, scoreless = number % 2, 0
    while all(racks) and scoreless < SCORELESS_TURNS_TO_END:
        rack = racks[player]
        turn = Turn(board, rack, len(bag), scores[player] - scores[1 - player], finder)
        move = _checked(players[player](turn), turn, scorer)
        score, leave = 0, rack
        if isinstance(move, Play):
            board, score, leave = board.after(move), move.score, move.leave
        elif move is not None:
            leave = "".join((Counter(rack) - Counter(move.tiles)).elements())
        turns.append(TurnRecord(player, rack, move, score, leave, len(bag)))
        racks[player] = _refill(leave, bag)
        if isinstance(move, Exchange):  # the old tiles go back only after the draw
            bag += move.tiles
            rng.shuffle(bag)
        scores[player] += score
        player, scoreless = 1 - player, 0 if score else scoreless + 1

    left = [sum(map(finder.rules.value, rack)) for rack in racks]
    adjustments = tuple(-left[p] if racks[p] else left[1 - p] for p in (0, 1))
    totals = tuple(scores[p] + adjustments[p] for p in (0, 1))
    return Game(totals, number % 2, tuple(turns), adjustments, tuple(racks), "".join(bag), board)


def _refill(leave: str, bag: list[str]) -> str:
    drawn = [bag.pop() for _ in range(min(len(bag), RACK_SIZE - len(leave)))]
    return "".join(sorted([*leave, *drawn]))


def _is_well_formed(move: Play | Exchange) -> bool:
    if isinstance(move, Exchange):
        return isinstance(move.tiles, str)
    is_word = isinstance(move.word, str) and bool(re.fullmatch("[.A-Za-z]+", move.word))
    return is_word and all(hasattr(n, "__index__") and 0 <= n < LARGEST_BOARD for n in move[:2])


def _checked(move: object, turn: Turn, scorer: Scorer | None) -> Move:
    if isinstance(move, Play | Exchange) and not _is_well_formed(move):
        raise IllegalPlay(f"a strategy returned {move!r}, whose fields are of the wrong kind")
    if isinstance(move, Play):
        try:
            return scorer.score(turn.board, move, turn.rack).play if scorer else move
        except IllegalPlay as error:
            raise IllegalPlay(f"a strategy chose {move}, but {error}") from None
    if isinstance(move, Exchange):
        if not 1 <= len(move.tiles) <= turn.exchange_limit or Counter(move.tiles) - Counter(
            turn.rack
        ):
            raise IllegalPlay(
                f"a strategy chose to {move}, with {turn.rack} on its rack "
                f"and {turn.tiles_in_bag} tiles in the bag"
            )
        return move
    if move is not None:
        raise IllegalPlay(f"a strategy returned {move!r}, not a Play, an Exchange or None")
    return None
