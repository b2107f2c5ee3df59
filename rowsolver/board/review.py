"""Reviewing a real game: at each turn, the best move and what the move made lost against it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from rowsolver.board.board import Exchange, Move, Play, move_name
from rowsolver.board.formats.gcg import GameRecord, Kind
from rowsolver.board.formats.replay import Step
from rowsolver.board.game import turn_at
from rowsolver.board.position import Position
from rowsolver.board.rules import RACK_SIZE
from rowsolver.board.scorer import IllegalPlay, TrustingScorer
from rowsolver.board.search.endgame import Endgame, solve_endgame
from rowsolver.board.search.equity import Equity
from rowsolver.board.search.finder import PlayFinder
from rowsolver.wordlists.wordlist import WordList

BINGOS_NAMED = 3


@dataclass(frozen=True)
class Verdict:
    """On one event. It has a `loss` only if it was judged: in equity, or in spread if `exact`."""

    step: Step
    best: Move = None
    loss: float | None = None
    exact: bool = False
    missed_bingos: tuple[Play, ...] = ()
    unknown_words: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()  # where the file does not add up
    excuse: str = ""  # why a turn was not judged

    @property
    def best_name(self) -> str | None:
        return None if self.loss is None else move_name(self.best)

    @property
    def remarks(self) -> list[str]:
        missed = ", ".join(f"{play} ({play.score})" for play in self.missed_bingos)
        return [
            *["exact"] * self.exact,
            *[f"missed bingo: {missed}"] * bool(missed),
            *[f"not in the list: {', '.join(self.unknown_words)}"] * bool(self.unknown_words),
            *self.faults,
            *[f"not judged: {self.excuse}"] * bool(self.excuse),
        ]


class Reviewer:
    """`seconds` is the time for each endgame position."""

    def __init__(self, words: WordList, finder: PlayFinder, seconds: float) -> None:
        self._words, self._finder, self._seconds = words, finder, seconds
        self._solved = cache(self._solve)  # one turn's result is the next one's position

    def verdicts(self, steps: list[Step]) -> Iterator[Verdict]:
        drift = [0, 0]  # a wrong total is reported once, and not on every line after it
        for step, following in zip(steps, [*steps[1:], None], strict=False):
            player, faults = step.event.player, []
            if step.breakdown and step.breakdown.play.score != step.points:
                faults.append(
                    f"the file scores it {step.points}, but we get {step.breakdown.play.score}"
                )
            if step.event.total - step.totals[player] not in (0, drift[player]):
                faults.append(
                    f"the file's total is {step.event.total}, "
                    f"but its points add up to {step.totals[player]}"
                )
            drift[player] = step.event.total - step.totals[player]
            words = [word.word.upper() for word in step.breakdown.words] if step.breakdown else []
            unknown = [word for word in words if word.lower() not in self._words]
            verdict = Verdict(step, unknown_words=(*unknown,), faults=(*faults,))
            is_withdrawn = bool(following and following.event.kind == Kind.WITHDRAWN)
            yield self._judged(verdict, is_withdrawn) if step.turn else verdict

    def _judged(self, verdict: Verdict, is_withdrawn: bool) -> Verdict:
        """A play that was taken back came to no more than a pass."""
        step, position = verdict.step, verdict.step.before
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
        if not (
            isinstance(move, Play) and step.breakdown and len(step.board.last_squares) == RACK_SIZE
        ):
            bingos = {p.word.upper(): p for p in reversed(turn.plays()) if not p.leave}
            best_bingos = sorted(bingos.values(), key=lambda play: -play.score)[:BINGOS_NAMED]
            verdict = replace(
                verdict, missed_bingos=(*best_bingos,) if len(turn.rack) == RACK_SIZE else ()
            )
        if turn.unseen and not turn.tiles_in_bag:
            with suppress(_Unproved):
                return self._judged_exactly(
                    verdict, replace(position, other_rack=turn.unseen), move
                )
        equity = Equity(turn)
        best = equity.best()
        return replace(
            verdict, best=best, loss=max(0.0, round(equity.of(best) - equity.of(move), 1))
        )

    def _judged_exactly(self, verdict: Verdict, position: Position, move: Move) -> Verdict:
        best = self._proved(position)
        mine, theirs = (
            sum(map(position.board.rules.value, r or ""))
            for r in (position.rack, position.other_rack)
        )
        if isinstance(move, Play) and not move.leave:
            value = move.score + 2 * theirs
        elif not isinstance(move, Play) and position.scoreless_turns:
            value = theirs - mine
        else:
            after = position.after(move if isinstance(move, Play) else None)
            score = move.score if isinstance(move, Play) else 0
            value = (
                score
                - self._proved(
                    replace(after, scoreless_turns=int(not isinstance(move, Play)))
                ).value
            )
        loss = max(0, best.value - value)
        is_as_good = not loss and not verdict.unknown_words
        return replace(verdict, best=move if is_as_good else best.line[0], loss=loss, exact=True)

    def _proved(self, position: Position) -> Endgame:
        endgame = self._solved(position)
        if not endgame.proved:
            raise _Unproved
        return endgame

    def _solve(self, position: Position) -> Endgame:
        return solve_endgame(self._finder, position, self._seconds)


class _Unproved(Exception):
    pass


def turn_table(record: GameRecord, verdicts: list[Verdict]) -> list[tuple[object, ...]]:
    table: list[tuple[object, ...]] = [
        ("turn", "player", "rack", "played", "score", "total", "best", "loss", "")
    ]
    for verdict in verdicts:
        step, player = verdict.step, verdict.step.event.player
        best = (
            f"{verdict.best} ({verdict.best.score})"
            if isinstance(verdict.best, Play)
            else verdict.best_name
        )
        judged = ("", "") if verdict.loss is None else (best, f"{verdict.loss:g}")
        told = record.nicks[player], step.event.rack, step, step.points, step.totals[player]
        table.append((step.turn or "", *told, *judged, "; ".join(verdict.remarks)))
    return table


def summary_table(record: GameRecord, verdicts: list[Verdict]) -> list[tuple[object, ...]]:
    table: list[tuple[object, ...]] = [
        ("player", "total", "turns", "judged", "best found", "lost", "lost a turn", "missed bingos")
    ]
    for player, nick in enumerate(record.nicks):
        turns = [each for each in verdicts if each.step.turn and each.step.event.player == player]
        losses = [each.loss for each in turns if each.loss is not None]
        total = verdicts[-1].step.totals[player] if verdicts else 0
        lost = f"{sum(losses):.1f}", f"{sum(losses) / len(losses):.1f}" if losses else ""
        missed = sum(bool(each.missed_bingos) for each in turns)
        table.append(
            (
                record.names[player] or nick,
                total,
                len(turns),
                len(losses),
                losses.count(0),
                *lost,
                missed,
            )
        )
    return table


def review_page(record: GameRecord, verdicts: list[Verdict], about: str) -> str:
    from rowsolver.pages import charts, render

    names = [name or nick for name, nick in zip(record.names, record.nicks, strict=True)]
    leads, turn = {0: 0.0}, 0
    for verdict in verdicts:
        turn = verdict.step.turn or turn
        leads[turn] = verdict.step.totals[0] - verdict.step.totals[1]
    return render(
        "review.html",
        title=record.title or " against ".join(names),
        about=about,
        verdicts=verdicts,
        turns=turn_table(record, verdicts),
        summary=summary_table(record, verdicts),
        first=names[0],
        lead=charts.lines({"first player": leads}, "turn", "lead", charts.WIDE),
    )
