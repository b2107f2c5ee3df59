"""Reviewing a real game: at each turn, the best move and what the move made lost against it."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from rowsolver.board.board import Exchange, Move, Play, move_name
from rowsolver.board.formats.gcg import GameRecord, Kind, read_gcg
from rowsolver.board.formats.replay import Step, replay
from rowsolver.board.game import turn_at
from rowsolver.board.position import Position
from rowsolver.board.rules import RACK_SIZE, SCRABBLE, RuleSet
from rowsolver.board.scorer import IllegalPlay, TrustingScorer
from rowsolver.board.search.endgame import search_endgame
from rowsolver.board.search.equity import Equity
from rowsolver.board.search.finder import PlayFinder
from rowsolver.files.columns import Table
from rowsolver.wordlists.wordlist import WordList, as_word_list

log = logging.getLogger(__name__)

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


@dataclass(frozen=True)
class Review:
    """A verdict on each event of a game."""

    record: GameRecord
    verdicts: list[Verdict]
    about: str

    def turn_table(self) -> Table:
        table: list[Sequence[object]]
        table = [("turn", "player", "rack", "played", "score", "total", "best", "loss", "")]
        for verdict in self.verdicts:
            step, player, best = verdict.step, verdict.step.event.player, verdict.best
            name = f"{best} ({best.score})" if isinstance(best, Play) else verdict.best_name
            judged = ("", "") if verdict.loss is None else (name, f"{verdict.loss:g}")
            told = (
                self.record.nicks[player],
                step.event.rack,
                step,
                step.points,
                step.totals[player],
            )
            table.append((step.turn or "", *told, *judged, "; ".join(verdict.remarks)))
        return table

    def summary_table(self) -> Table:
        heading = "player,total,turns,judged,best found,lost,lost a turn,missed bingos"
        table: list[Sequence[object]] = [heading.split(",")]
        for player, name in enumerate(self._names):
            turns = [v for v in self.verdicts if v.step.turn and v.step.event.player == player]
            losses = [each.loss for each in turns if each.loss is not None]
            total = self.verdicts[-1].step.totals[player] if self.verdicts else 0
            lost = f"{sum(losses):.1f}", f"{sum(losses) / len(losses):.1f}" if losses else ""
            missed = sum(bool(each.missed_bingos) for each in turns)
            table.append((name, total, len(turns), len(losses), losses.count(0), *lost, missed))
        return table

    def html(self) -> str:
        from rowsolver.pages import render

        leads, turn = {0: 0}, 0
        for verdict in self.verdicts:
            turn = verdict.step.turn or turn
            leads[turn] = verdict.step.totals[0] - verdict.step.totals[1]
        return render("review.html", review=self, names=self._names, leads=leads)

    @property
    def _names(self) -> list[str]:
        return [
            name or nick for name, nick in zip(self.record.names, self.record.nicks, strict=True)
        ]


def review_game(
    words: Iterable[str],
    path: str | Path,
    rules: RuleSet = SCRABBLE,
    time_limit: float = 10,
    on_progress: Callable[[int, int], object] = max,
) -> Review:
    """Judge a GCG file. `time_limit` is for each position. `on_progress` takes (done, all)."""
    record, words, verdicts = read_gcg(path, rules), as_word_list(words), []
    steps = replay(record, rules)
    if record.lexicon:
        log.warning(f"The game was played with {record.lexicon}, but is judged by {words.name}.")
    for verdict in _Reviewer(words, PlayFinder(words, rules), time_limit).verdicts(steps):
        verdicts.append(verdict)
        on_progress(len(verdicts), len(steps))
    return Review(record, verdicts, f"Words: {words}. {rules.name.capitalize()} rules.")


class _Reviewer:
    def __init__(self, words: WordList, finder: PlayFinder, seconds: float) -> None:
        self._words, self._finder = words, finder
        # One turn's result is the next one's position.
        self._solved = cache(partial(search_endgame, finder, seconds=seconds))

    def verdicts(self, steps: list[Step]) -> Iterator[Verdict]:
        drift = [0, 0]  # a wrong total is reported once, and not on every line after it
        for step, following in zip(steps, [*steps[1:], None], strict=False):
            player, faults = step.event.player, []
            if step.breakdown and (ours := step.breakdown.play.score) != step.points:
                faults.append(f"the file scores it {step.points}, but we get {ours}")
            told, total = step.event.total, step.totals[player]
            if told - total not in (0, drift[player]):
                faults.append(f"the file's total is {told}, but its points add up to {total}")
            drift[player] = told - total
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
        if len(turn.rack) == RACK_SIZE and not (isinstance(move, Play) and not move.leave):
            bingos = {p.word.upper(): p for p in reversed(turn.plays()) if not p.leave}
            best_bingos = sorted(bingos.values(), key=lambda play: -play.score)[:BINGOS_NAMED]
            verdict = replace(verdict, missed_bingos=(*best_bingos,))
        is_endgame = turn.unseen and not turn.tiles_in_bag
        both_racks = replace(position, other_rack=turn.unseen)
        if is_endgame and (exact := self._judged_exactly(verdict, both_racks, move)):
            return exact
        equity = Equity(turn)
        loss = equity.of(best := equity.best()) - equity.of(move)
        return replace(verdict, best=best, loss=max(0.0, round(loss, 1)))

    def _judged_exactly(self, verdict: Verdict, position: Position, move: Move) -> Verdict | None:
        """None if an endgame was not proved in time."""
        if not (best := self._solved(position)).proved:
            return None
        play, racks = move if isinstance(move, Play) else None, (position.rack, position.other_rack)
        mine, theirs = (sum(map(position.board.rules.value, rack or "")) for rack in racks)
        if play and not play.leave:
            value = play.score + 2 * theirs
        elif not play and position.scoreless_turns:
            value = theirs - mine
        else:
            rest = self._solved(replace(position.after(play), scoreless_turns=int(not play)))
            if not rest.proved:
                return None
            value = (play.score if play else 0) - rest.value
        loss = max(0, best.value - value)
        is_as_good = not loss and not verdict.unknown_words
        return replace(verdict, best=move if is_as_good else best.line[0], loss=loss, exact=True)
