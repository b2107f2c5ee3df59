"""One game between strategies."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile, zip_longest
from random import Random
from typing import TYPE_CHECKING, NamedTuple, Self

from rowsolver.board.board import Board, Exchange, Move, Play
from rowsolver.board.position import Position
from rowsolver.board.rules import LARGEST_BOARD, RACK_SIZE, RuleSet
from rowsolver.board.scorer import IllegalPlay, Scorer
from rowsolver.board.state import GameState, TurnRecord, position_of
from rowsolver.errors import InputError
from rowsolver.files.columns import counted

if TYPE_CHECKING:
    from rowsolver.board.movegen.finder import PlayFinder

HIDDEN = "."  # a tile that the other player exchanged


class _TurnFields(NamedTuple):
    board: Board
    rack: str
    tiles_in_bag: int
    lead: int
    finder: "PlayFinder"


class Seat(NamedTuple):
    """Whose turn it is, in which game."""

    records: tuple[TurnRecord, ...] = ()
    deal: str = ""
    player: int = 0
    players: int = 2


class Turn(_TurnFields):
    """What the player on turn may know. `lead` is their score less the best other's.

    Programs unpack its five fields, so the `seat` is no sixth.
    """

    _seat = Seat()

    def __new__(
        cls,
        board: Board,
        rack: str,
        tiles_in_bag: int,
        lead: int,
        finder: "PlayFinder",
        *,
        seat: Seat = _seat,
    ) -> Self:
        turn = tuple.__new__(cls, (board, rack, tiles_in_bag, lead, finder))
        turn._seat = seat
        return turn

    @property
    def players(self) -> int:
        return self._seat.players

    @property
    def has_whole_rack(self) -> bool:
        return len(self.rack) == RACK_SIZE or len(self.unseen) <= RACK_SIZE

    @property
    def exchange_limit(self) -> int:
        """The most tiles that may be exchanged now."""
        allowed = self.tiles_in_bag >= self.board.rules.exchange_needs
        return min(len(self.rack), self.tiles_in_bag) if allowed else 0

    @cached_property
    def unseen(self) -> str:
        """The tiles in the bag and on the other rack, in alphabetical order."""
        return Position(self.board, self.rack).unseen()

    @cached_property
    def history(self) -> tuple[TurnRecord, ...]:
        """The turns so far. The other player's racks, leaves and exchanged tiles are hidden."""
        return tuple(r if r.player == self._seat.player else _hidden(r) for r in self._seat.records)

    @cached_property
    def random(self) -> Random:
        """The same numbers whenever this turn of this game is played, and unrelated to the bag."""
        return Random(f"turn {len(self._seat.records)} of {self._seat.deal}")

    def plays(self) -> list[Play]:
        """Every legal play, the highest score first."""
        return self.finder.plays(self.board, self.rack)


def _hidden(record: TurnRecord) -> TurnRecord:
    move = record.move
    if isinstance(move, Play):
        move = move._replace(leave="")
    elif move is not None:
        move = Exchange(HIDDEN * len(move.tiles))
    return record._replace(rack="", move=move, leave="")


def turn_at(position: Position, finder: "PlayFinder") -> Turn:
    """What the player on turn in a position may know."""
    if not position.rack:
        raise InputError("give a rack after the position, such as AEINRS?")
    lead = position.scores[0] - position.scores[1]
    return Turn(position.board, position.rack, position.tiles_in_bag, lead, finder)


def turn_in(state: GameState, finder: "PlayFinder", deal: str) -> Turn:
    player, scores = state.player, state.scores
    lead = scores[player] - max(scores[:player] + scores[player + 1 :])
    seat = Seat(state.history, deal, player, len(scores))
    return Turn(state.board, state.racks[player], len(state.bag), lead, finder, seat=seat)


def position_in(turn: Turn) -> Position:
    """The other way round. It has the lead for the scores."""
    scoreless = sum(1 for _ in takewhile(lambda record: not record.score, turn.history[::-1]))
    return Position(turn.board, turn.rack, None, (turn.lead, 0), scoreless)


def game_of(state: GameState, first: int, seconds: Sequence[float]) -> "Game":
    """A game that is not over has no adjustments."""
    ends = state.adjustments if state.is_over else ()
    totals = tuple(map(sum, zip_longest(state.scores, ends, fillvalue=0)))
    return Game(
        totals, first, state.history, ends, state.racks, state.bag, state.board, (*seconds,)
    )


def scores_line(labels: Sequence[str], scores: Sequence[int]) -> str:
    return ", ".join(map("{} {}".format, labels, scores))


Strategy = Callable[[Turn], Move]


@dataclass(frozen=True)
class Game:
    """A finished game. Tuples are in the order of the players, whoever went `first`."""

    scores: tuple[int, ...]
    first: int
    turns: tuple[TurnRecord, ...]
    adjustments: tuple[int, ...]  # for the tiles left on the racks; included in `scores`
    racks: tuple[str, ...]
    bag: str
    board: Board
    seconds: tuple[float, ...] = field(default=(0.0, 0.0), compare=False)  # spent choosing

    def __str__(self) -> str:
        return f"{self.board}\n{' to '.join(map(str, self.scores))} after {len(self.turns)} turns"

    def _repr_html_(self) -> str:
        return self.board._repr_html_()


def play_game(
    finder: "PlayFinder",
    players: Sequence[Strategy],
    seed: int = 0,
    number: int = 0,
    scorer: Scorer | None = None,
    paired: bool = False,
) -> Game:
    """Game `number` of a seed: the players take turns at going first.

    Give a `scorer` to have each play checked and re-scored; without one, plays are trusted. With
    `paired`, an odd game has the deal of the one before it, from the other side.
    """
    if paired and len(players) != 2:
        raise InputError(f"paired games need two players, not {len(players)}")
    first, seconds = number % max(1, len(players)), [0.0] * len(players)
    deal = f"{seed}/{number - first * paired}"
    state = GameState(finder.rules, deal, first, paired and bool(first), len(players))
    while not state.is_over:
        player, turn = state.player, turn_in(state, finder, deal)
        began = time.perf_counter()
        try:
            move = players[player](turn)
            seconds[player] += time.perf_counter() - began
            state.play(checked(move, turn, scorer))
        except Exception as error:
            where = f"in game {number + 1} of seed {seed}, at {position_of(state).cgp()}"
            if type(error) in (InputError, IllegalPlay):
                raise type(error)(f"{error}, {where}") from error
            error.add_note(f"This was {where}")
            raise
    return game_of(state, first, seconds)


def _is_well_formed(move: Play | Exchange, rules: RuleSet) -> bool:
    if isinstance(move, Exchange):
        return isinstance(move.tiles, str)
    is_word = isinstance(move.word, str) and bool(move.word and rules.are_squares(move.word))
    return is_word and all(hasattr(n, "__index__") and 0 <= n < LARGEST_BOARD for n in move[:2])


def checked(move: object, turn: Turn, scorer: Scorer | None) -> Move:
    if isinstance(move, Play) and not scorer:
        return move
    if isinstance(move, Play | Exchange) and not _is_well_formed(move, turn.board.rules):
        raise IllegalPlay(f"a strategy returned {move!r}, whose fields are of the wrong kind")
    if isinstance(move, Play) and scorer:
        try:
            return scorer.score(turn.board, move, turn.rack).play
        except IllegalPlay as error:
            raise IllegalPlay(f"a strategy chose {move}, but {error}") from None
    if isinstance(move, Exchange):
        is_held = Counter(move.tiles) <= Counter(turn.rack)
        if not (is_held and 1 <= len(move.tiles) <= turn.exchange_limit):
            raise IllegalPlay(
                f"a strategy chose to {move}, with {turn.rack} on its rack "
                f"and {counted(turn.tiles_in_bag, 'tile')} in the bag"
            )
        return move
    if move is not None:
        raise IllegalPlay(f"a strategy returned {move!r}, not a Play, an Exchange or None")
    return None
