"""The best moves of a position, by any measure, with what a player wants to know of each."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rowsolver.board.board import Board, Move, Play, move_name
from rowsolver.board.formats.moves import parse_move
from rowsolver.board.game import Turn, turn_at
from rowsolver.board.movegen.equity import Equity, leave_of
from rowsolver.board.movegen.finder import PlayFinder
from rowsolver.board.position import Position
from rowsolver.board.scorer import Scorer
from rowsolver.board.simulation.ranking import Plan, chances, is_searched, simulated
from rowsolver.files.wordlist import WordList

log = logging.getLogger(__name__)


class Suggestion(NamedTuple):
    """`figures` are those of a simulation or a search, by their names."""

    rank: int
    move: Move
    is_own: bool
    equity: float
    leave: str
    words: list[str]
    figures: dict[str, Any]

    @property
    def play(self) -> str:
        return move_name(self.move)

    @property
    def score(self) -> int:
        return self.move.score if isinstance(self.move, Play) else 0


def advise(
    words: WordList, position: Position, by: str, top: int | None, own: Sequence[str], plan: Plan
) -> list[Suggestion]:
    """The `top` moves `by` score, equity, simulation or win, and the player's `own`, as typed."""
    scorer, turn = Scorer(words), turn_at(position, PlayFinder(words, position.board.rules))
    typed = [*dict.fromkeys(_as_listed(parse_move(text, turn, scorer), turn) for text in own)]
    if not turn.has_whole_rack:
        log.warning(f"{turn.rack} is only a part of the rack, so better moves may be missing.")
    equity, ranked = Equity(turn), dict[Move, dict[str, Any]]()
    if by in ("simulation", "win"):
        rank = _by_win if by == "win" else _by_spread
        ranked = rank(turn, position, top or 1, replace(plan, own=typed))
    else:
        most = None if typed else top
        moves: list[Move] = [*(equity.ranked(most) if by == "equity" else turn.plays()[:most])]
        for move in (move for move in typed if move not in moves):
            worse = (n for n, m in enumerate(moves) if equity.of(m) < equity.of(move))
            moves.insert(next(worse, len(moves)) if by == "equity" else len(moves), move)
        ranked = {move: {} for move in moves}
    return [
        Suggestion(
            number,
            move,
            move in typed,
            round(float(equity.of(move)), 1),
            leave_of(turn.rack, move),
            [w.word for w in scorer.score(turn.board, move).words]
            if isinstance(move, Play)
            else [],
            figures,
        )
        for number, (move, figures) in enumerate(ranked.items(), 1)
        if top is None or number <= top or move in typed
    ]


def _as_listed(move: Move, turn: Turn) -> Move:
    """One tile that makes words both ways can be typed in two ways."""
    if not isinstance(move, Play) or len(tiles := turn.board.new_tiles(move)) > 1:
        return move
    return next((play for play in turn.plays() if turn.board.new_tiles(play) == tiles), move)


def _by_win(turn: Turn, position: Position, top: int, plan: Plan) -> dict[Move, dict[str, Any]]:
    found = chances(turn.finder, position, top, plan)
    if position.scores == (0, 0) and position.board.rows != Board(rules=turn.board.rules).rows:
        log.warning("The position has no scores, so the game was taken to be level.")
    if is_searched(turn) and not found[0].proved:
        log.warning("The search did not finish, so this is the best so far.")
    return {
        each.move: {"win": win, "interval": interval, "proved": each.proved}
        for each in found
        for win, *interval in [[round(n, 6) for n in (each.win, each.low, each.high)]]
    }


def _by_spread(turn: Turn, position: Position, top: int, plan: Plan) -> dict[Move, dict[str, Any]]:
    found = [each.estimate for each in simulated(turn.finder, position, top, plan, to_win=False)]
    if not turn.tiles_in_bag:
        log.warning("The bag is empty, so `rowsolver board endgame` can find the best for certain.")
    if found[0].trials < plan.trials:
        log.warning(f"Time ran out after {found[0].trials:,} of {plan.trials:,} trials.")
    return {
        each.move: {"spread": spread, "interval": interval, "trials": each.trials}
        for each in (found if any(each.move for each in found) or plan.own else [])
        for spread, *interval in [[round(each.spread + n * each.reach, 1) for n in (0, -1, 1)]]
    }
