"""A game's record, played through on a board: the position before each event, and the totals."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from rowsolver.board.board import Board, Exchange, Move, move_name
from rowsolver.board.formats.gcg import Event, GameRecord, Kind
from rowsolver.board.position import Position
from rowsolver.board.rules import RACK_SIZE, RuleSet
from rowsolver.board.scorer import Breakdown, IllegalPlay, TrustingScorer
from rowsolver.errors import InputError
from rowsolver.files.columns import counted

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Step:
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


def replay(record: GameRecord, rules: RuleSet) -> list[Step]:
    """The totals add up the file's points, even where our scores differ."""
    board, totals, scoreless, turn = Board(rules=rules), [0] * len(record.nicks), 0, 0
    held, bag = [RACK_SIZE] * len(totals), sum(rules.bag.values()) - len(totals) * RACK_SIZE
    steps: list[Step] = []
    last: tuple[Step, int] | None = None  # the play that could be taken back, and the bag before it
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
        steps.append(Step(event, number, before, tiles_held, breakdown, board, points, (*totals,)))
        if event.kind.is_turn:
            placed = len(board.last_squares) if breakdown else 0
            last = (steps[-1], bag) if breakdown else None
            scoreless = 0 if points else scoreless + 1
            held[player], bag = held[player] - max(0, placed - bag), max(0, bag - placed)
    return steps


def _scores(totals: Sequence[int], player: int) -> tuple[int, int]:
    return totals[player], max([*totals[:player], *totals[player + 1 :]])


def position_at(record: GameRecord, rules: RuleSet, turn: int | None) -> Position:
    """Before a turn, or else after the last."""
    steps = replay(record, rules)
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
