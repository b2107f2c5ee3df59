"""Judging each turn of a real game: the best move, and what the move made lost against it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from rowsolver.board.board import Board, Exchange, Move, Play, move_name
from rowsolver.board.endgame.pre_endgame import PreEndgame, result_of
from rowsolver.board.endgame.solver import search_endgame
from rowsolver.board.formats.gcg import Kind
from rowsolver.board.formats.replay import ReplayedEvent
from rowsolver.board.game import turn_at
from rowsolver.board.movegen.equity import Equity
from rowsolver.board.movegen.finder import PlayFinder
from rowsolver.board.position import Position, points_of
from rowsolver.board.rules import RACK_SIZE
from rowsolver.board.scorer import IllegalPlay, TrustingScorer
from rowsolver.board.simulation.ranking import (
    CURVE,
    TO_THE_END_BELOW,
    Plan,
    chance_of,
    searched,
    simulated,
)
from rowsolver.files.wordlist import WordList

BINGOS_NAMED = 3
EQUITY_FROM = RACK_SIZE  # tiles in the bag; with fewer, a leave's usual worth says little
TRIALS = 200


@dataclass(frozen=True)
class Verdict:
    """On one event. Its `loss` is in equity, or in spread if `exact`.

    `win` is the chance of winning before the move, and `win_loss` what the move cost of it. With
    one tile in the bag, that is the only measure. With no proof, a late turn's are an `estimate`.
    """

    step: ReplayedEvent
    best: Move = None
    loss: float | None = None
    exact: bool = False
    missed_bingos: tuple[Play, ...] = ()
    unknown_words: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()  # where the file does not add up
    excuse: str = ""  # why a turn was not judged
    win: float | None = None
    win_loss: float | None = None
    estimate: bool = False
    likeliest: tuple[Move, ...] = ()  # the move that `win_loss` is against, if it is not `best`

    @property
    def is_judged(self) -> bool:
        return self.loss is not None or self.exact

    @property
    def is_best_found(self) -> bool:
        return self.is_judged and not self.could_be_better

    @property
    def could_be_better(self) -> bool:
        return bool(self.loss or self.win_loss or (self.is_judged and self.unknown_words))

    @property
    def better_board(self) -> Board | None:
        if self.could_be_better and isinstance(self.best, Play):
            return self.step.before.board.after(self.best)
        return None

    @property
    def best_name(self) -> str | None:
        return move_name(self.best) if self.is_judged else None

    @property
    def remarks(self) -> list[str]:
        missed = ", ".join(f"{play} ({play.score})" for play in self.missed_bingos)
        return [
            *["exact"] * self.exact,
            *["estimate"] * self.estimate,
            *(f"likeliest to win: {move_name(move)}" for move in self.likeliest),
            *[f"missed bingo: {missed}"] * bool(missed),
            *[f"not in the list: {', '.join(self.unknown_words)}"] * bool(self.unknown_words),
            *self.faults,
            *[f"not judged: {self.excuse}"] * bool(self.excuse),
        ]


class Reviewer:
    def __init__(self, words: WordList, finder: PlayFinder, seconds: float) -> None:
        self._words, self._finder, self._seconds = words, finder, seconds
        # One turn's result is the next one's position.
        self._solved = cache(partial(search_endgame, finder, seconds=seconds))

    def verdicts(self, steps: list[ReplayedEvent]) -> Iterator[Verdict]:
        alphabet = self._finder.rules.alphabet
        drift = Counter[int]()  # a wrong total is reported once, and not on every line after it
        for step, following in zip(steps, [*steps[1:], None], strict=False):
            player, faults = step.event.player, [step.event.fault] * bool(step.event.fault)
            if step.breakdown and (ours := step.breakdown.play.score) != step.points:
                faults.append(f"the file scores it {step.points}, but we get {ours}")
            told, total = step.event.total, step.totals[player]
            told = total + drift[player] if told is None else told
            if told - total not in (0, drift[player]):
                faults.append(f"the file's total is {told}, but its points add up to {total}")
            drift[player] = told - total
            words = (
                [alphabet.upper(each.word) for each in step.breakdown.words]
                if step.breakdown
                else []
            )
            unknown = [word for word in words if alphabet.lower(word) not in self._words]
            verdict = Verdict(step, unknown_words=(*unknown,), faults=(*faults,))
            is_withdrawn = bool(following and following.event.kind == Kind.WITHDRAWN)
            judged = self._judged(verdict, is_withdrawn) if step.turn else verdict
            lost = judged.win_loss if judged.loss is None else judged.loss
            if unknown and not is_withdrawn and lost == 0:
                # That is no sign of a good move, so it must not count as a loss of 0.
                excuse = "no listed word is worth as much"
                judged = replace(verdict, win=judged.win, excuse=excuse)
            yield judged

    def _judged(self, verdict: Verdict, is_withdrawn: bool) -> Verdict:
        """A play that was taken back came to no more than a pass."""
        step, position = verdict.step, verdict.step.before
        if len(step.totals) > 2:
            return replace(verdict, excuse="the game has more than two players")
        verdict = replace(verdict, win=_from_the_scores(position))
        if not position.rack or len(position.rack) != step.tiles_held:
            return replace(verdict, excuse="the whole rack is not known")
        move = None if is_withdrawn else step.move
        if isinstance(move, Play):
            try:
                move = TrustingScorer().score(position.board, move, position.rack).play
            except IllegalPlay as error:
                return replace(verdict, excuse=str(error))
        elif isinstance(move, Exchange) and Counter(move.tiles) - Counter(position.rack):
            return replace(verdict, excuse="the exchanged tiles are not known")
        turn = turn_at(position, self._finder)
        if len(turn.rack) == RACK_SIZE and not (isinstance(move, Play) and not move.leave):
            bingos = {
                position.board.rules.alphabet.upper(p.word): p
                for p in reversed(turn.plays())
                if not p.leave
            }
            best_bingos = sorted(bingos.values(), key=lambda play: -play.score)[:BINGOS_NAMED]
            verdict = replace(verdict, missed_bingos=(*best_bingos,))
        if not turn.unseen:
            return replace(verdict, excuse="no tile is left for the other rack")
        if not turn.tiles_in_bag:
            return self._in_the_endgame(verdict, replace(position, other_rack=turn.unseen), move)
        if turn.tiles_in_bag == 1:
            return self._with_one_tile(verdict, position, move)
        return self._by_simulation(verdict, position, move)

    def _by_simulation(self, verdict: Verdict, position: Position, move: Move) -> Verdict:
        """While there is equity to go by, it names the best move and measures the loss."""
        outcomes = simulated(self._finder, position, 1, Plan(TRIALS, own=[move]), to_win=True)
        played = next(each for each in outcomes if each.chance.move == move)
        rival = next((o for o in outcomes if not (o is played and verdict.unknown_words)), played)
        best, win = rival.chance.move, max(played.chance.win, rival.chance.win)
        cost = round(win - played.chance.win, 3)
        verdict = replace(verdict, best=best, win=round(win, 3), win_loss=cost)
        loss = rival.estimate.spread - played.estimate.spread
        if position.tiles_in_bag >= EQUITY_FROM:
            equity = Equity(turn_at(position, self._finder))
            loss = equity.of(first := equity.best()) - equity.of(move)
            if round(loss, 1) > 0 or verdict.unknown_words:
                likeliest = (best,) if cost and best != first else ()
                return replace(
                    verdict, best=first, loss=max(0.0, round(loss, 1)), likeliest=likeliest
                )
            loss = 0.0
        if not played.is_behind and not verdict.unknown_words:
            verdict, loss = replace(verdict, best=move, win_loss=0.0), 0.0
        is_estimate = position.tiles_in_bag < EQUITY_FROM or verdict.best != move
        return replace(verdict, loss=max(0.0, round(loss, 1)), estimate=is_estimate)

    def _with_one_tile(self, verdict: Verdict, position: Position, move: Move) -> Verdict:
        search = PreEndgame(self._finder, self._seconds)
        [played] = searched(search, position, 1, [move])
        is_enough = played.low == 1 and not verdict.unknown_words
        best = played if is_enough else searched(search, position, 1)[0]
        if not (best.proved and played.proved):
            return self._by_simulation(verdict, position, move)
        better = move if played.win >= best.win and not verdict.unknown_words else best.move
        win = max(best.win, played.win)
        return replace(verdict, best=better, exact=True, win=win, win_loss=win - played.win)

    def _in_the_endgame(self, verdict: Verdict, position: Position, move: Move) -> Verdict:
        best, lead = self._solved(position), position.scores[0] - position.scores[1]
        play, racks = move if isinstance(move, Play) else None, (position.rack, position.other_rack)
        mine, theirs = (points_of(rack, position.board.rules) for rack in racks)
        after, is_proved = position.after(play), best.proved
        if play and not play.leave:
            value = play.score + 2 * theirs
        elif after.scoreless_turns >= position.board.rules.scoreless_to_end:
            value = theirs - mine
        else:
            rest = self._solved(after)
            value, is_proved = (play.score if play else 0) - rest.value, is_proved and rest.proved
        is_same = move == best.line[0] or (value >= best.value and not verdict.unknown_words)
        loss = 0 if is_same else max(0, best.value - value)
        leads = lead + value + loss, lead + value
        win, left = map(
            float, map(result_of, leads) if is_proved else chance_of(np.array(leads), 0)
        )
        verdict = replace(verdict, exact=is_proved, estimate=not is_proved, win=round(win, 3))
        better = move if is_same else best.line[0]
        return replace(verdict, best=better, loss=loss, win_loss=round(win - left, 3))


def _from_the_scores(position: Position) -> float:
    """For a turn whose rack tells nothing. A trial ends with the other on turn, and later."""
    lead = position.scores[0] - position.scores[1] + 2 * CURVE[0]
    return round(float(chance_of(np.array(lead), position.tiles_in_bag + TO_THE_END_BELOW + 4)), 3)
