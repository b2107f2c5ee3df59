"""One game, from the deal to the result.

A `GameState` knows everything, including the other racks and the order of the bag. A *strategy*
must not, so it is given a `Turn`, which has only what the player on turn may know, and it returns a
move. `play_game` repeats that until the game is over, and returns a `Game`.
"""

import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

from rowsolver.alphabet import WILD
from rowsolver.board.board import (
    Board,
    Exchange,
    Move,
    Play,
    Position,
    leave_of,
    move_name,
    points_of,
    score_of,
    without,
)
from rowsolver.board.notation import parse_rack
from rowsolver.board.rules import LARGEST_BOARD, RACK_SIZE, SCRABBLE, RuleSet
from rowsolver.board.scorer import IllegalPlay, Scorer
from rowsolver.errors import InputError
from rowsolver.files.columns import Table, counted

if TYPE_CHECKING:
    from rowsolver.board.movegen.finder import PlayFinder

MOST_PLAYERS = 4
HIDDEN = "."  # A player sees this for each tile that another exchanged.


# The whole state of a game


class TurnRecord(NamedTuple):
    """One turn of a game. `player` counts from 0, and `tiles_in_bag` is from before the draw."""

    player: int
    rack: str
    move: Move
    score: int
    leave: str
    tiles_in_bag: int

    def __str__(self) -> str:
        return f"player {self.player + 1}, {self.rack}: {move_name(self.move)} ({self.score})"


class GameState:
    """A freshly dealt game, which you can `play` on, `copy` and `take_back`.

    The same `rules` and `seed` always deal the same tiles. Of the two to four `players`, the one
    numbered `first` (from 0) begins. With `swapped`, each gets the other's first rack.

    Its fields are `board`, `bag`, `racks`, `scores`, `history`, `scoreless_turns` and the `player`
    on turn. The racks and scores are in the order of the players.
    """

    def __init__(
        self,
        rules: RuleSet = SCRABBLE,
        seed: int | str = 0,
        first: int = 0,
        swapped: bool = False,
        players: int = 2,
    ) -> None:
        if not 2 <= players <= MOST_PLAYERS:
            raise InputError(f"a game needs two players, or three or four, not {players}")
        bag = [
            tile for tile in WILD + rules.alphabet.capitals for _ in range(rules.bag.get(tile, 0))
        ]
        if len(bag) < players * RACK_SIZE:
            raise InputError(f"a game needs at least {players * RACK_SIZE} tiles in the bag")
        self._seed = seed if isinstance(seed, str) else int(seed)
        self._random = Random(self._seed)
        self._random.shuffle(bag)
        self.board, self.bag = Board(rules=rules), "".join(bag)
        self.racks = tuple(self._refilled("") for _ in range(players))
        if swapped:
            self.racks = self.racks[::-1]
        self.scores: tuple[int, ...] = (0,) * players
        self.player, self.scoreless_turns = first, 0
        self.history: tuple[TurnRecord, ...] = ()
        self._before: dict[str, Any] | None = None

    @property
    def is_over(self) -> bool:
        """Whether a player has gone out, or too many turns in a row have scored nothing."""
        rules = self.board.rules
        most = rules.scoreless_to_end if any(self.scores) else rules.scoreless_to_end_at_nil
        # The rules give the limit for two players. With more, it is as many rounds.
        return not all(self.racks) or 2 * self.scoreless_turns >= most * len(self.racks)

    @property
    def adjustments(self) -> tuple[int, ...]:
        """What each score changes by at the end of the game.

        A player loses the value of their rack, and one who went out gains that of all the others.
        """
        left = [points_of(rack, self.board.rules) for rack in self.racks]
        return tuple(
            -own if rack else sum(left) for own, rack in zip(left, self.racks, strict=True)
        )

    @property
    def unseen(self) -> str:
        """The tiles that the player on turn cannot see, in alphabetical order."""
        return "".join(sorted(without(self.bag + "".join(self.racks), self.racks[self.player])))

    def position(self) -> Position:
        """Return the position of the player on turn, with the next player's rack as the other."""
        mine, theirs = self.player, (self.player + 1) % len(self.racks)
        scores = self.scores[mine], self.scores[theirs]
        return Position(
            self.board, self.racks[mine], self.racks[theirs], scores, self.scoreless_turns
        )

    def turn(self, finder: "PlayFinder") -> "Turn":
        """Return what the player on turn may know. `finder` is for listing their plays."""
        player, scores = self.player, self.scores
        lead = scores[player] - max(scores[:player] + scores[player + 1 :])
        # This runs on every turn of self-play, and named arguments would be slower.
        return Turn(
            self.board,
            self.racks[player],
            len(self.bag),
            lead,
            finder,
            self.scoreless_turns,
            len(scores),
            player,
            self.history,
            self._seed,
        )

    def result(self, seconds: Sequence[float] = ()) -> "Game":
        """Return the game so far, given the seconds that each player spent choosing moves."""
        adjustments = self.adjustments if self.is_over else ()
        totals = tuple(map(sum, zip_longest(self.scores, adjustments, fillvalue=0)))
        first = self.history[0].player if self.history else self.player
        return Game(
            totals,
            first,
            self.history,
            adjustments,
            self.racks,
            self.bag,
            self.board,
            tuple(seconds),
        )

    def play(self, move: Move) -> None:
        """Make a move and draw. The move is not checked: take it from a PlayFinder or Scorer."""
        if self.is_over:
            raise InputError("the game is over")
        self._before = vars(self).copy()
        player, rack = self.player, self.racks[self.player]
        score, leave = score_of(move), leave_of(rack, move)
        if isinstance(move, Play):
            self.board = self.board.after(move)
        self.history += (TurnRecord(player, rack, move, score, leave, len(self.bag)),)
        rack, total = self._refilled(leave), self.scores[player] + score
        self.racks = (*self.racks[:player], rack, *self.racks[player + 1 :])
        self.scores = (*self.scores[:player], total, *self.scores[player + 1 :])
        if isinstance(move, Exchange):  # The old tiles go back only after the draw.
            bag, self._random = [*self.bag, *move.tiles], copy(self._random)
            self._random.shuffle(bag)
            self.bag = "".join(bag)
        self.player = (player + 1) % len(self.racks)
        self.scoreless_turns = 0 if score else self.scoreless_turns + 1

    def deal(self, player: int, tiles: str) -> None:
        """Make sure that a player's rack has these tiles, by swapping others for them.

        A tile comes from the bag if that has it, and else from another rack.
        """
        holders = [self.bag, *self.racks]
        spare = without(self.racks[player], tiles)
        for number, wanted in enumerate(without(tiles, self.racks[player])):
            others = [n for n, held in enumerate(holders) if n != player + 1 and wanted in held]
            if not others or number == len(spare):
                raise InputError(f"the tiles left in the game cannot make the rack {tiles}")
            holders[others[0]] = holders[others[0]].replace(wanted, spare[number], 1)
            holders[player + 1] = holders[player + 1].replace(spare[number], wanted, 1)
        self.bag, self.racks = holders[0], tuple("".join(sorted(rack)) for rack in holders[1:])

    def take_back(self) -> None:
        """Undo the last move. Making it again draws the same tiles."""
        if self._before is None:
            raise InputError("there is no move to take back")
        vars(self).update(self._before)

    def copy(self) -> "GameState":
        """Return a state that can be played on without changing this one."""
        return copy(self)  # A move replaces the fields, and never changes what one of them holds.

    def __str__(self) -> str:
        status = f"player {self.player + 1} has {self.racks[self.player]}"
        if self.is_over:
            status = "the game is over"
        return f"{self.board}\n{' to '.join(map(str, self.scores))}; {status}"

    def _refilled(self, leave: str) -> str:
        """Draw from the end of the bag, and return the rack that this leave then becomes."""
        cut = max(0, len(self.bag) - RACK_SIZE + len(leave))
        self.bag, drawn = self.bag[:cut], self.bag[cut:]
        return "".join(sorted(leave + drawn))


# One turn, as a strategy sees it


@dataclass(frozen=True)
class Turn:
    """What the player on turn may know.

    That is the `board`, their `rack`, the number of `tiles_in_bag`, and their `lead`, which is
    their score less the best of the others. `finder` finds plays on this board. `scoreless_turns`
    counts the turns in a row that have just scored nothing, and `players` is the number in the
    game.
    """

    board: Board
    rack: str
    tiles_in_bag: int
    lead: int
    finder: "PlayFinder"
    scoreless_turns: int = 0
    players: int = 2
    # Only `history` and `random` read these, which hold more than the player may know.
    _player: int = field(default=0, repr=False)
    _records: tuple[TurnRecord, ...] = field(default=(), repr=False)
    _seed: int | str = field(default="", repr=False)

    @property
    def position(self) -> Position:
        """This turn as a position, in which the lead stands for the scores."""
        return Position(self.board, self.rack, None, (self.lead, 0), self.scoreless_turns)

    @property
    def has_whole_rack(self) -> bool:
        """Whether `rack` is all that the player holds. A typed position may give only a part."""
        return len(self.rack) == RACK_SIZE or len(self.unseen) <= RACK_SIZE

    @property
    def exchange_limit(self) -> int:
        """The most tiles that may be exchanged now."""
        allowed = self.tiles_in_bag >= self.board.rules.exchange_needs
        return min(len(self.rack), self.tiles_in_bag) if allowed else 0

    @cached_property
    def unseen(self) -> str:
        """The tiles in the bag and on the other racks, in alphabetical order."""
        return self.position.unseen()

    @cached_property
    def history(self) -> tuple[TurnRecord, ...]:
        """The turns so far, without the other players' racks, leaves and exchanged tiles."""
        return tuple(
            record if record.player == self._player else _hidden(record) for record in self._records
        )

    @cached_property
    def random(self) -> Random:
        """A generator that repeats whenever this turn is played, and tells nothing of the bag."""
        return Random(f"turn {len(self._records)} of {self._seed}")

    def plays(self) -> list[Play]:
        """Return every legal play, with the highest score first."""
        return self.finder.plays(self.board, self.rack)


def _hidden(record: TurnRecord) -> TurnRecord:
    """Return a turn as the other players saw it."""
    move = record.move
    if isinstance(move, Play):
        move = move._replace(leave="")
    elif move:
        move = Exchange(HIDDEN * len(move.tiles))
    return record._replace(rack="", move=move, leave="")


def turn_at(position: Position, finder: "PlayFinder") -> Turn:
    """Return what the player on turn in a position may know. The position must have a rack."""
    if not position.rack:
        raise InputError("give a rack after the position, such as AEINRS?")
    bag, scoreless = position.tiles_in_bag, position.scoreless_turns
    return Turn(position.board, position.rack, bag, position.lead, finder, scoreless)


# Playing a game between strategies


def scores_line(labels: Sequence[str], scores: Sequence[int]) -> str:
    """Return the players' names and scores, as in "greedy 380, leave 412"."""
    return ", ".join(map("{} {}".format, labels, scores))


Strategy = Callable[[Turn], Move]


@dataclass(frozen=True)
class Game:
    """A game that was played. Its tuples are in the order of the players, whoever went `first`.

    The `scores` include the `adjustments` for the tiles left on the `racks`. A game that was broken
    off has no adjustments. `seconds` is how long each player spent choosing moves.
    """

    scores: tuple[int, ...]
    first: int
    turns: tuple[TurnRecord, ...]
    adjustments: tuple[int, ...]
    racks: tuple[str, ...]
    bag: str
    board: Board
    seconds: tuple[float, ...] = field(default=(0.0, 0.0), compare=False)

    def __str__(self) -> str:
        return f"{self.board}\n{' to '.join(map(str, self.scores))} after {len(self.turns)} turns"

    def _repr_html_(self) -> str:
        """Return the drawing that a notebook shows."""
        return self.board._repr_html_()

    def table(self, labels: Sequence[str]) -> Table:
        """Return a table of the moves and the running totals. `labels` are the players' names."""
        table: list[Sequence[object]] = [("#", "player", "rack", "move", "score", "total")]
        totals = Counter[int]()
        for number, (player, rack, move, score, *_) in enumerate(self.turns, 1):
            totals[player] += score
            table.append((number, labels[player], rack, move_name(move), score, totals[player]))
        for label, rack, points, total in zip(
            labels, self.racks, self.adjustments, self.scores, strict=False
        ):
            table.append(("", label, rack, "tiles left" if rack else "went out", points, total))
        return table


def play_game(
    finder: "PlayFinder",
    players: Sequence[Strategy],
    seed: int = 0,
    number: int = 0,
    scorer: Scorer | None = None,
    paired: bool = False,
) -> Game:
    """Play one game between two to four strategies, by the words and rules of `finder`.

    The deal depends on `seed` and on the game's `number`. From one number to the next, the
    `players` take turns at going first. With `paired`, an odd game has the deal of the one before
    it, from the other side. Give a `scorer` to have each play checked and scored again; without
    one, plays are trusted.
    """
    if paired and len(players) != 2:
        raise InputError(f"paired games need two players, not {len(players)}")
    first, seconds = number % max(1, len(players)), [0.0] * len(players)
    is_return_game = paired and first == 1
    deal = number - 1 if is_return_game else number
    state = GameState(finder.rules, f"{seed}/{deal}", first, is_return_game, len(players))
    while not state.is_over:
        player, turn = state.player, state.turn(finder)
        began = time.perf_counter()
        try:
            move = players[player](turn)
            seconds[player] += time.perf_counter() - began
            state.play(checked(move, turn, scorer))
        except Exception as error:
            where = f"in game {number + 1} of seed {seed}, at {state.position().cgp()}"
            if type(error) in (InputError, IllegalPlay):
                raise type(error)(f"{error}, {where}") from error
            error.add_note(f"This was {where}")
            raise
    return state.result(seconds)


# Checking a move, from a strategy or from the keyboard


def _is_well_formed(move: Play | Exchange, rules: RuleSet) -> bool:
    """Tell whether each field of a move is of the right type, so that it can be checked at all."""
    if isinstance(move, Exchange):
        return isinstance(move.tiles, str)
    is_word = isinstance(move.word, str) and bool(move.word and rules.are_squares(move.word))
    return is_word and all(hasattr(n, "__index__") and 0 <= n < LARGEST_BOARD for n in move[:2])


def checked(move: object, turn: Turn, scorer: Scorer | None) -> Move:
    """Return what a strategy returned as a legal move, or raise IllegalPlay.

    A play is checked only if there is a `scorer`.
    """
    if move is None or (isinstance(move, Play) and not scorer):
        return move
    if not isinstance(move, Play | Exchange):
        raise IllegalPlay(f"a strategy returned {move!r}, not a Play, an Exchange or None")
    if not _is_well_formed(move, turn.board.rules):
        raise IllegalPlay(f"a strategy returned {move!r}, whose fields are of the wrong kind")
    if isinstance(move, Exchange):
        if without(move.tiles, turn.rack) or not 1 <= len(move.tiles) <= turn.exchange_limit:
            raise IllegalPlay(
                f"a strategy chose to {move}, with {turn.rack} on its rack "
                f"and {counted(turn.tiles_in_bag, 'tile')} in the bag"
            )
        return move
    assert scorer
    try:
        return scorer.score(turn.board, move, turn.rack).play
    except IllegalPlay as error:
        raise IllegalPlay(f"a strategy chose {move}, but {error}") from None


def parse_move(text: str, turn: Turn, scorer: Scorer) -> Move:
    """Read a typed play, exchange or pass. Raise IllegalPlay if it cannot be made in this turn."""
    rules, text = turn.board.rules, text.strip()
    if text.lower() in ("pass", "-"):
        return None
    if not (swap := re.fullmatch(r"(?i)(?:exchange\b|swap\b|-)(.*)", text)):
        return scorer.score(turn.board, text, turn.rack).play
    if not turn.exchange_limit:
        raise IllegalPlay(f"an exchange needs {counted(rules.exchange_needs, 'tile')} in the bag")
    if not swap[1].strip():
        raise InputError("name the tiles, as in exchange QV")
    tiles = parse_rack(swap[1], rules)
    if lacking := without(tiles, turn.rack):
        raise IllegalPlay(f"your rack lacks {lacking}")
    if len(tiles) > turn.exchange_limit:
        raise IllegalPlay(f"the bag has only {counted(turn.tiles_in_bag, 'tile')}")
    return Exchange(tiles)
