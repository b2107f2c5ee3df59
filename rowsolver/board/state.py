"""A game state: board, racks, bag, scores and whose turn it is."""

from copy import copy
from random import Random
from typing import Any, NamedTuple

from rowsolver.alphabet import WILD
from rowsolver.board.board import Board, Exchange, Move, Play, move_name
from rowsolver.board.position import Position, points_of, without
from rowsolver.board.rules import RACK_SIZE, SCRABBLE, RuleSet
from rowsolver.errors import InputError

MOST_PLAYERS = 4


class TurnRecord(NamedTuple):
    player: int
    rack: str
    move: Move
    score: int
    leave: str
    tiles_in_bag: int  # before drawing

    def __str__(self) -> str:
        return f"player {self.player + 1}, {self.rack}: {move_name(self.move)} ({self.score})"


class GameState:
    """A freshly dealt game, to `play` on, `copy` and `take_back`. Tuples are in the players' order.

    A `seed` always deals the same tiles. With `swapped`, each player gets the other's first rack.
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
        self._random = Random(seed if isinstance(seed, str) else int(seed))
        self._random.shuffle(bag)
        self.board, self.bag = Board(rules=rules), "".join(bag)
        self.racks = tuple(self._refilled("") for _ in range(players))[:: -1 if swapped else 1]
        self.scores: tuple[int, ...] = (0,) * players
        self.player, self.scoreless_turns = first, 0
        self.history: tuple[TurnRecord, ...] = ()
        self._before: dict[str, Any] | None = None

    @property
    def is_over(self) -> bool:
        rules = self.board.rules
        most = rules.scoreless_to_end if any(self.scores) else rules.scoreless_to_end_at_nil
        return not all(self.racks) or 2 * self.scoreless_turns >= most * len(self.racks)

    @property
    def adjustments(self) -> tuple[int, ...]:
        """At the end each loses their rack's value, and one who went out gains the others'."""
        left = [points_of(rack, self.board.rules) for rack in self.racks]
        return tuple(
            -own if rack else sum(left) for own, rack in zip(left, self.racks, strict=True)
        )

    @property
    def unseen(self) -> str:
        """The tiles that the player on turn cannot see, in alphabetical order."""
        return "".join(sorted(without(self.bag + "".join(self.racks), self.racks[self.player])))

    def play(self, move: Move) -> None:
        """Make a move and draw. It is trusted: take it from a PlayFinder or a Scorer."""
        if self.is_over:
            raise InputError("the game is over")
        self._before = vars(self).copy()
        player, rack = self.player, self.racks[self.player]
        score, leave = 0, rack
        if isinstance(move, Play):
            self.board, score, leave = self.board.after(move), move.score, move.leave
        elif move is not None:
            leave = without(rack, move.tiles)
        self.history += (TurnRecord(player, rack, move, score, leave, len(self.bag)),)
        rack, total = self._refilled(leave), self.scores[player] + score
        self.racks = (*self.racks[:player], rack, *self.racks[player + 1 :])
        self.scores = (*self.scores[:player], total, *self.scores[player + 1 :])
        if isinstance(move, Exchange):  # the old tiles go back only after the draw
            bag, self._random = [*self.bag, *move.tiles], copy(self._random)
            self._random.shuffle(bag)
            self.bag = "".join(bag)
        self.player = (player + 1) % len(self.racks)
        self.scoreless_turns = 0 if score else self.scoreless_turns + 1

    def deal(self, player: int, tiles: str) -> None:
        """Make sure that a rack has these tiles: swap others for them, with the bag if it can."""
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
        return copy(self)  # a move replaces its fields, and never changes what is in one

    def __str__(self) -> str:
        player = self.player
        turn = (
            "the game is over" if self.is_over else f"player {player + 1} has {self.racks[player]}"
        )
        return f"{self.board}\n{' to '.join(map(str, self.scores))}; {turn}"

    def _refilled(self, leave: str) -> str:
        cut = max(0, len(self.bag) - RACK_SIZE + len(leave))
        self.bag, drawn = self.bag[:cut], self.bag[cut:]
        return "".join(sorted(leave + drawn))


def position_of(state: GameState) -> Position:
    """With the next player's rack too."""
    mine, theirs = state.player, (state.player + 1) % len(state.racks)
    racks, scores = state.racks, (state.scores[mine], state.scores[theirs])
    return Position(state.board, racks[mine], racks[theirs], scores, state.scoreless_turns)
