"""What `board best` tells a player: the best moves of a position, by one of four measures.

By *score* and by *equity*, the play finder ranks them at once. By *simulation* and by the chance to
*win*, simulation.py does. The player's own moves are ranked among the rest.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rowsolver.board.board import Move, Play, Position, leave_of, move_name, score_of
from rowsolver.board.game import Turn, parse_move, turn_at
from rowsolver.board.movegen.finder import Equity, PlayFinder
from rowsolver.board.scorer import Scorer
from rowsolver.board.simulation import TrialOptions, is_searched, rank_by_chance, rank_by_trials
from rowsolver.files.columns import Table
from rowsolver.files.wordlist import WordList

log = logging.getLogger(__name__)


Figures = dict[str, Any]  # These are what is known of one move, by their names in the JSON.


def advise(
    words: WordList,
    position: Position,
    by: str,
    top: int | None,
    own: Sequence[str],
    options: TrialOptions,
) -> dict[Move, Figures]:
    """Return the best moves in order, each with the figures of its line of JSON.

    `by` is "score", "equity", "simulation" or "win", and `options` are for the last two. The result
    has the `top` moves (all of them for None), and the player's `own`, which are given as typed.
    """
    scorer, turn = Scorer(words), turn_at(position, PlayFinder(words, position.board.rules))
    typed = [_as_listed(parse_move(text, turn, scorer), turn) for text in own]
    options = replace(options, own=[*dict.fromkeys(typed)])
    if not turn.has_whole_rack:
        log.warning(f"{turn.rack} is only a part of the rack, so better moves may be missing.")
    equity = Equity(turn)
    if by == "win":
        ranked = _by_win(turn, top or 1, options)
        if not any(position.scores) and position.board.tiles():
            log.warning("The position has no scores, so the game was taken to be level.")
    elif by == "simulation":
        ranked = _by_spread(turn, top or 1, options)
    else:
        most = None if typed else top
        moves: list[Move] = [*(equity.ranked(most) if by == "equity" else turn.plays()[:most])]
        for move in typed:
            if move not in moves:
                worse = (n for n, other in enumerate(moves) if equity.of(other) < equity.of(move))
                moves.insert(next(worse, len(moves)) if by == "equity" else len(moves), move)
        ranked = {move: {} for move in moves}

    advice = {}
    for rank, (move, figures) in enumerate(ranked.items(), 1):
        if top is None or rank <= top or move in typed:
            formed = scorer.score(turn.board, move).words if isinstance(move, Play) else ()
            advice[move] = dict(
                play=move_name(move),
                score=score_of(move),
                equity=round(float(equity.of(move)), 1),
                leave=leave_of(turn.rack, move),
                words=[each.word for each in formed],
                **figures,
                rank=rank,
                yours=move in typed,
            )
    return advice


def advice_table(advice: dict[Move, Figures], by: str) -> Table:
    """Return what `advise` found as a table. A star marks the player's own moves."""
    more = {"simulation": ["spread", "interval", "trials"], "win": ["win", "interval", "proved"]}
    columns = ["play", "score", "equity", *more.get(by, []), "leave", "words"]
    number = "{:.1%}".format if by == "win" else str
    table = [["#", *columns]]
    for figures in advice.values():
        cells = figures | {"words": " ".join(figures["words"])}
        if by in more:
            cells["interval"] = " to ".join(map(number, figures["interval"]))
        if by == "win":
            cells.update(win=number(figures["win"]), proved="yes" if figures["proved"] else "no")
        mark = "* " if figures["yours"] else ""
        table.append([f"{mark}{figures['rank']}", *(cells[column] for column in columns)])
    return table


def _as_listed(move: Move, turn: Turn) -> Move:
    """Return a typed move as the finder lists it. One tile that forms two words has two names."""
    if not isinstance(move, Play) or len(tiles := turn.board.new_tiles(move)) > 1:
        return move
    return next((play for play in turn.plays() if turn.board.new_tiles(play) == tiles), move)


def _by_win(turn: Turn, top: int, options: TrialOptions) -> dict[Move, Figures]:
    """Rank the moves by their chance of winning."""
    found = rank_by_chance(turn, top, options)
    if is_searched(turn) and not found[0].proved:
        log.warning("The search did not finish, so this is the best so far.")
    return {
        each.move: {
            "win": round(each.win, 6),
            "interval": [round(each.low, 6), round(each.high, 6)],
            "proved": each.proved,
        }
        for each in found
    }


def _by_spread(turn: Turn, top: int, options: TrialOptions) -> dict[Move, Figures]:
    """Rank the moves by the spread that they gain in trials."""
    found = [each.estimate for each in rank_by_trials(turn, top, options)]
    if not turn.tiles_in_bag:
        log.warning("The bag is empty, so `rowsolver board endgame` can find the best for certain.")
    if found[0].trials < options.trials:
        log.warning(f"Time ran out after {found[0].trials:,} of {options.trials:,} trials.")
    if not (options.own or any(each.move for each in found)):
        return {}  # A pass was all that could be tried, so there is no legal play.
    return {
        each.move: {
            "spread": round(each.spread, 1),
            "interval": [round(each.spread - each.reach, 1), round(each.spread + each.reach, 1)],
            "trials": each.trials,
        }
        for each in found
    }
