"""A game's record, played through on a board: the position before each event, and the totals."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rowsolver.board.board import Board, Exchange, Move, Play, move_name
from rowsolver.board.formats.gcg import Event, GameRecord, Kind
from rowsolver.board.position import Position, as_rack_tiles, without
from rowsolver.board.rules import RACK_SIZE
from rowsolver.board.scorer import Breakdown, IllegalPlay, TrustingScorer
from rowsolver.board.state import GameState
from rowsolver.errors import InputError
from rowsolver.files.columns import counted

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReplayedEvent:
    """`turn` counts plays, exchanges and passes from 1. `totals` come after the event."""

    event: Event
    turn: int | None
    before: Position
    tiles_held: int
    breakdown: Breakdown | None  # of a play, as we score it
    board: Board
    points: int
    totals: tuple[int, ...]

    @property
    def move(self) -> Move:
        if self.event.kind == Kind.EXCHANGE:
            return Exchange(self.event.tiles)
        return self.breakdown.play if self.breakdown else None

    def __str__(self) -> str:
        others = {
            Kind.WITHDRAWN: "play taken back",
            Kind.CHALLENGE: "challenge bonus",
            Kind.TIME: "time penalty",
            Kind.TILES_LEFT: f"tiles left: {self.event.tiles}",
        }
        return others.get(self.event.kind) or move_name(self.move)


def replay(record: GameRecord) -> list[ReplayedEvent]:
    """The totals add up the file's points, even where our scores differ."""
    rules = record.rules
    board, totals, scoreless, turn = Board(rules=rules), [0] * len(record.nicks), 0, 0
    held, bag = [RACK_SIZE] * len(totals), sum(rules.bag.values()) - len(totals) * RACK_SIZE
    steps: list[ReplayedEvent] = []
    last: tuple[ReplayedEvent, int] | None = (
        None  # the play that could be taken back, and the bag before it
    )
    for event in record.events:
        player, points, breakdown = event.player, event.points, None
        before = Position(board, event.rack or None, None, _scores(totals, player), scoreless)
        tiles_held, where = held[player], f"{record.source}, line {event.line}"
        if event.play:
            try:
                breakdown = TrustingScorer().score(board, event.play)
            except IllegalPlay as error:
                raise InputError(f"{where}: {event.play} cannot be played: {error}") from None
            board = board.after(breakdown.play)
        elif event.kind == Kind.WITHDRAWN:
            if last is None or last[0].event.player != player:
                raise InputError(f"{where}: there is no play of that player's to take back")
            (step, bag), last = last, None
            board, held[player], points = step.before.board, step.tiles_held, -step.points
            scoreless = step.before.scoreless_turns + 1
        totals[player] += points
        turn += event.kind.is_turn
        number = turn if event.kind.is_turn else None
        steps.append(
            ReplayedEvent(event, number, before, tiles_held, breakdown, board, points, (*totals,))
        )
        if event.kind.is_turn:
            placed = len(board.last_squares) if breakdown else 0
            last = (steps[-1], bag) if breakdown else None
            scoreless = 0 if points else scoreless + 1
            held[player], bag = held[player] - max(0, placed - bag), max(0, bag - placed)
    return steps


def _scores(totals: Sequence[int], player: int) -> tuple[int, int]:
    return totals[player], max([*totals[:player], *totals[player + 1 :]])


def position_at(record: GameRecord, turn: int | None) -> Position:
    """Before a turn, or else after the last."""
    steps, rules = replay(record), record.rules
    if len(record.nicks) > 2:
        log.warning("The game has more than two players, but a position counts on only one other.")
    turns = [step for step in steps if step.turn]
    if turn is not None and not 1 <= turn <= len(turns) + 1:
        has = counted(len(turns), "turn")
        raise InputError(f"{record.source} has {has}, so there is no turn {turn}")
    if turn is not None and turn <= len(turns):
        step = turns[turn - 1]
        if step.before.rack and len(step.before.rack) < step.tiles_held:
            log.warning(f"The file has only part of the rack at turn {turn}: {step.before.rack}.")
        return step.before
    if not turns:
        return Position(Board(rules=rules), record.last_racks[0] or None)
    player = (turns[-1].event.player + 1) % len(record.nicks)
    scores, since = _scores(steps[-1].totals, player), steps[steps.index(turns[-1]) :]
    is_withdrawn = any(step.event.kind == Kind.WITHDRAWN for step in since)
    scoreless = 0 if turns[-1].points and not is_withdrawn else turns[-1].before.scoreless_turns + 1
    return Position(steps[-1].board, record.last_racks[player] or None, None, scores, scoreless)


def state_after(record: GameRecord, state: GameState) -> GameState:
    """Play an unfinished game's turns on a fresh `state`, with the racks that the file has."""
    steps = replay(record)
    if len(record.nicks) != len(state.racks):
        raise InputError(f"{record.source} has {len(record.nicks)} players, not {len(state.racks)}")
    state.player = next((step.event.player for step in steps if step.turn), 0)
    for step, following in zip_longest(steps, steps[1:]):
        player, move = step.event.player, step.move
        try:
            if state.is_over or step.event.kind == Kind.TILES_LEFT:
                raise InputError("the game is over")
            if step.turn and player != state.player:
                raise InputError("it is the other player's turn")
            if step.turn:
                if isinstance(move, Exchange) and move.tiles.isdigit():
                    move = Exchange((step.event.rack + state.racks[player])[: int(move.tiles)])
                new = state.board.new_tiles(move).values() if isinstance(move, Play) else ()
                used = move.tiles if isinstance(move, Exchange) else as_rack_tiles(new)
                state.deal(player, step.event.rack + without(used, step.event.rack))
                if isinstance(move, Play):
                    move = move._replace(
                        score=step.points, leave=without(state.racks[player], used)
                    )
                state.play(None if following and following.event.kind == Kind.WITHDRAWN else move)
        except InputError as error:
            raise InputError(
                f"cannot go on from {record.source}, line {step.event.line}: {error}"
            ) from None
        own = [n for n, turn in enumerate(state.history) if turn.player == player]
        if step.event.kind in (Kind.CHALLENGE, Kind.TIME) and own:  # a state knows only turns
            turns = [*state.history]
            turns[own[-1]] = turns[own[-1]]._replace(score=turns[own[-1]].score + step.points)
            state.history = tuple(turns)
        state.scores = step.totals
    if state.is_over:
        raise InputError(f"the game in {record.source} is over")
    for player, rack in enumerate(record.last_racks):
        state.deal(player, rack)
    return state
