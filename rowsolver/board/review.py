"""The review of a real game, as tables and as a page."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rowsolver.board.board import Play, move_name
from rowsolver.board.formats.gcg import GameRecord, read_gcg
from rowsolver.board.formats.replay import replay
from rowsolver.board.judging import Reviewer, Verdict
from rowsolver.board.movegen.finder import PlayFinder, playable
from rowsolver.board.rules import SCRABBLE, RuleSet
from rowsolver.errors import InputError
from rowsolver.files.columns import Table
from rowsolver.files.wordlist import WordList

log = logging.getLogger(__name__)

COSTLIEST = 3


@dataclass(frozen=True)
class Review:
    """A verdict on each event of a game."""

    record: GameRecord
    verdicts: list[Verdict]
    about: str

    def turn_table(self) -> Table:
        heading = "turn,player,rack,played,score,total,best,loss,win,cost,"
        table: list[Sequence[object]] = [tuple(heading.split(","))]
        for verdict in self.verdicts:
            step, player, best = verdict.step, verdict.step.event.player, verdict.best
            name = f"{best} ({best.score})" if isinstance(best, Play) else verdict.best_name
            judged = [name or "", "" if verdict.loss is None else f"{verdict.loss:g}"]
            judged += ["" if x is None else f"{x:.0%}" for x in (verdict.win, verdict.win_loss)]
            told = self.record.nicks[player], step.event.rack, step, step.points
            remarks = "; ".join(verdict.remarks)
            table.append((step.turn or "", *told, step.totals[player], *judged, remarks))
        return table

    def summary_table(self) -> Table:
        return _summary((name, [(self, player)]) for player, name in enumerate(self._names))

    def turns_of(self, player: int) -> list[Verdict]:
        return [v for v in self.verdicts if v.step.turn and v.step.event.player == player]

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


Seats = list[tuple[Review, int]]  # one person's games, and which player they were in each


@dataclass(frozen=True)
class Reviews:
    """Of several games. A player is known by their name. `unread` files got a notice."""

    reviews: list[Review]
    unread: int = 0

    def summary_table(self) -> Table:
        heading, *rows = _summary(seats := self._seats())
        games = ["games", *(len(each) for _, each in seats)]
        return [(row[0], n, *row[1:]) for row, n in zip([heading, *rows], games, strict=True)]

    def costliest_table(self) -> Table:
        """Each player's few turns that lost the most of the chance, and then of points."""
        table: list[Sequence[object]] = [
            ["player", "game", "turn", "rack", "played", "best", "loss", "cost"]
        ]
        for name, seats in self._seats():
            turns = [(r.record.source, v) for r, n in seats for v in r.turns_of(n)]
            turns.sort(key=lambda each: (-(each[1].win_loss or 0), -(each[1].loss or 0)))
            for game, v in [each for each in turns if each[1].could_be_better][:COSTLIEST]:
                better = move_name(v.likeliest[0]) if v.likeliest else v.best_name
                loss = "" if v.loss is None or v.likeliest else f"{v.loss:g}"
                told = v.step.turn, v.step.event.rack, str(v.step), better
                table.append((name, game, *told, loss, f"{v.win_loss:.0%}"))
        return table

    def html(self) -> str:
        from rowsolver.pages import render

        return render("reviews.html", games=self)

    def _seats(self) -> list[tuple[str, Seats]]:
        people: dict[str, tuple[str, Seats]] = {}
        for review in self.reviews:
            names = review._names
            for player, name in enumerate(
                names if len({*names}) == len(names) else review.record.nicks
            ):
                people.setdefault(name.casefold(), (name, []))[1].append((review, player))
        return [*people.values()]


def _summary(people: Iterable[tuple[str, Seats]]) -> Table:
    heading = "player,total,turns,judged,best found,lost,lost a turn,missed bingos,unlisted words"
    table: list[Sequence[object]] = [heading.split(",")]
    for name, seats in people:
        turns = [verdict for review, player in seats for verdict in review.turns_of(player)]
        losses = [each.loss for each in turns if each.loss is not None]
        total = sum(r.verdicts[-1].step.totals[player] for r, player in seats if r.verdicts)
        judged = sum(v.is_judged for v in turns), sum(v.is_best_found for v in turns)
        lost = f"{sum(losses):.1f}", f"{sum(losses) / len(losses):.1f}" if losses else ""
        missed = sum(bool(each.missed_bingos) for each in turns)
        unlisted = sum(bool(each.unknown_words) for each in turns)
        table.append((name, total, len(turns), *judged, *lost, missed, unlisted))
    return table


def review_game(
    words: Iterable[str],
    path: str | Path,
    rules: RuleSet = SCRABBLE,
    time_limit: float = 10,
    on_progress: Callable[[int, int], object] = max,
) -> Review:
    """Judge a GCG file. `time_limit` is for each position. `on_progress` takes (done, all)."""
    record, words, verdicts = read_gcg(path, rules), playable(words, rules), []
    steps, rules = replay(record), record.rules
    if record.lexicon:
        log.warning(f"The game was played with {record.lexicon}, but is judged by {words.name}.")
    for verdict in Reviewer(words, PlayFinder(words, rules), time_limit).verdicts(steps):
        verdicts.append(verdict)
        on_progress(len(verdicts), len(steps))
    return Review(record, verdicts, f"Words: {words}. {rules.name.capitalize()} rules.")


def review_games(
    words: WordList,
    files: Sequence[str],
    rules: RuleSet,
    time_limit: float,
    on_progress: Callable[[int, int], object],
) -> Reviews:
    """Among several files, one that cannot be read does not cost the others."""
    reviews = []
    for file in files:
        try:
            reviews.append(review_game(words, file, rules, time_limit, on_progress))
        except InputError as error:
            if len(files) == 1:
                raise
            log.warning(f"Left out: {error}.")
    return Reviews(reviews, len(files) - len(reviews))
