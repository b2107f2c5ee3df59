"""The review of a real game, as tables and as a page."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rowsolver.board.board import Play
from rowsolver.board.formats.gcg import GameRecord, read_gcg
from rowsolver.board.formats.replay import replay
from rowsolver.board.judging import Judge, Verdict
from rowsolver.board.rules import SCRABBLE, RuleSet
from rowsolver.board.search.finder import PlayFinder
from rowsolver.files.columns import Table
from rowsolver.wordlists.wordlist import as_word_list

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Review:
    """A verdict on each event of a game."""

    record: GameRecord
    verdicts: list[Verdict]
    about: str

    def turn_table(self) -> Table:
        table: list[Sequence[object]]
        table = [
            (
                "turn",
                "player",
                "rack",
                "played",
                "score",
                "total",
                "best",
                "loss",
                "win",
                "cost",
                "",
            )
        ]
        for verdict in self.verdicts:
            step, player, best = verdict.step, verdict.step.event.player, verdict.best
            name = f"{best} ({best.score})" if isinstance(best, Play) else verdict.best_name
            judged = [name or "", "" if verdict.loss is None else f"{verdict.loss:g}"]
            judged += ["" if x is None else f"{x:.0%}" for x in (verdict.win, verdict.win_loss)]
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

        names, turn = self._names, 0
        labels = names if len(set(names)) == len(names) else self.record.nicks
        totals = {label: {0: 0} for label in labels}
        chances: dict[str, dict[int, float]] = {label: {} for label in labels}
        for verdict in self.verdicts:
            turn, player = verdict.step.turn or turn, verdict.step.event.player
            for number, label in enumerate(labels):
                totals[label][turn] = verdict.step.totals[number]
                if verdict.win is not None:
                    chances[label][turn] = 100 * (
                        verdict.win if number == player else 1 - verdict.win
                    )
        return render("review.html", review=self, names=names, totals=totals, chances=chances)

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
    for verdict in Judge(words, PlayFinder(words, rules), time_limit).verdicts(steps):
        verdicts.append(verdict)
        on_progress(len(verdicts), len(steps))
    return Review(record, verdicts, f"Words: {words}. {rules.name.capitalize()} rules.")
