"""Reviewing a real game: the best move at each turn, and what the move that was made lost against
it.

How a turn is judged depends on the tiles in the bag:

    7 or more  By equity. Trials add a rough chance of winning.
    2 to 6     By trials alone, since equity misleads there.
    1          By an exact search for the chance of winning.
    0          By solving the endgame.

A `Reviewer` gives a `Verdict` on each event. A `Review` shows those of one game, and `Reviews` sums
up the players of several.
"""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from rowsolver.board.board import Board, Move, Play, Position, move_name, score_of, without
from rowsolver.board.endgame.pre_endgame import PreEndgame, result_of
from rowsolver.board.endgame.solver import search_endgame
from rowsolver.board.game import Turn, turn_at
from rowsolver.board.gcg import Event, GameRecord, read_gcg
from rowsolver.board.movegen.finder import Equity, PlayFinder, playable
from rowsolver.board.rules import RACK_SIZE, SCRABBLE, RuleSet
from rowsolver.board.scorer import IllegalPlay, score_play
from rowsolver.board.simulation import (
    CURVE,
    TO_THE_END_BELOW,
    TrialOptions,
    chance_of,
    rank_by_trials,
)
from rowsolver.errors import InputError
from rowsolver.files.columns import Table
from rowsolver.files.wordlist import WordList

log = logging.getLogger(__name__)

BINGOS_NAMED = 3
COSTLIEST = 3  # A review of several games shows so many turns of each player.
EQUITY_FROM = RACK_SIZE  # With fewer tiles in the bag, a leave's usual worth says little.
TRIALS = 200


# Judging each turn


@dataclass(frozen=True)
class Verdict:
    """What a review says of one event.

    unknown_words   The words that it formed which are not in the list.
    best            The best move.
    loss            What the move lost against that: in equity, or late in a game in spread.
                    With one tile in the bag, there is only the chance of winning.
    exact           Whether a search proved these figures.
    estimate        Whether they rest on trials, or on a search that did not finish.
    win             The chance of winning before the move.
    win_loss        What the move cost of that chance.
    likeliest       The name of the move that `win_loss` is against, if that is not `best`.
    missed_bingos   The best plays of all seven tiles, if the move was none.
    why_not_judged  The reason why a turn has no best move.
    """

    event: Event
    unknown_words: tuple[str, ...]
    best: Move = None
    loss: float | None = None
    exact: bool = False
    estimate: bool = False
    win: float | None = None
    win_loss: float | None = None
    likeliest: str = ""
    missed_bingos: tuple[Play, ...] = ()
    why_not_judged: str = ""

    @property
    def is_judged(self) -> bool:
        """Whether the move was measured against the best one."""
        return self.loss is not None or self.exact

    @property
    def could_be_better(self) -> bool:
        """Whether the move lost something, or had a word that is not in the list."""
        return bool(self.loss or self.win_loss or (self.is_judged and self.unknown_words))

    @property
    def better_board(self) -> Board | None:
        """The board with the best play on it, if that was better than the move."""
        if self.could_be_better and isinstance(self.best, Play):
            return self.event.before.board.after(self.best)
        return None

    @property
    def best_name(self) -> str | None:
        """The best move as text, or None if the turn was not judged."""
        return move_name(self.best) if self.is_judged else None

    @property
    def remarks(self) -> list[str]:
        """The notes that a review prints beside the turn."""
        remarks = []
        if self.exact or self.estimate:
            remarks.append("exact" if self.exact else "estimate")
        if self.likeliest:
            remarks.append(f"likeliest to win: {self.likeliest}")
        if self.missed_bingos:
            remarks.append(f"missed bingo: {', '.join(map(_with_score, self.missed_bingos))}")
        if self.unknown_words:
            remarks.append(f"not in the list: {', '.join(self.unknown_words)}")
        remarks += self.event.faults
        if self.why_not_judged:
            remarks.append(f"not judged: {self.why_not_judged}")
        return remarks


class Reviewer:
    """Judges the events of a game by these words and rules. A search may take so many `seconds`."""

    def __init__(self, words: WordList, rules: RuleSet, seconds: float) -> None:
        self._words, self._finder, self._seconds = words, PlayFinder(words, rules), seconds
        self._alphabet = rules.alphabet
        # The position after one turn is the position before the next, so each is solved once.
        self._solved = cache(partial(search_endgame, self._finder, seconds=seconds))

    def verdict(self, event: Event) -> Verdict:
        """Return the verdict on one event. Only a turn is judged."""
        words = (self._alphabet.upper(each.word) for each in event.words)
        unknown = tuple(word for word in words if self._alphabet.lower(word) not in self._words)
        verdict = Verdict(event, unknown)
        judged = self._judged(verdict) if event.turn else verdict
        lost = judged.win_loss if judged.loss is None else judged.loss
        if unknown and not event.is_withdrawn and lost == 0:
            # That is no sign of a good move, so it must not count as a loss of 0.
            why = "no listed word is worth as much"
            return replace(verdict, win=judged.win, why_not_judged=why)
        return judged

    def _judged(self, verdict: Verdict) -> Verdict:
        """Judge a turn in the way that suits it, or say why it cannot be judged.

        A play that was taken back came to no more than a pass, and is judged as one.
        """
        event, position = verdict.event, verdict.event.before
        if len(event.totals) > 2:
            return replace(verdict, why_not_judged="the game has more than two players")
        verdict = replace(verdict, win=_chance_from_the_scores(position))
        if not event.rack or len(event.rack) != event.tiles_held:
            return replace(verdict, why_not_judged="the whole rack is not known")
        move = None if event.is_withdrawn else event.move
        if isinstance(move, Play):
            try:
                move = score_play(position.board, move, event.rack).play
            except IllegalPlay as error:
                return replace(verdict, why_not_judged=str(error))
        elif move and without(move.tiles, event.rack):
            return replace(verdict, why_not_judged="the exchanged tiles are not known")
        turn = turn_at(position, self._finder)
        is_bingo = isinstance(move, Play) and not move.leave
        if len(turn.rack) == RACK_SIZE and not is_bingo:
            verdict = replace(verdict, missed_bingos=self._best_bingos(turn))
        if not turn.unseen:
            return replace(verdict, why_not_judged="no tile is left for the other rack")
        if not turn.tiles_in_bag:
            return self._in_the_endgame(verdict, replace(position, other_rack=turn.unseen), move)
        if turn.tiles_in_bag == 1:
            return self._with_one_tile(verdict, turn, move)
        return self._by_simulation(verdict, turn, move)

    def _best_bingos(self, turn: Turn) -> tuple[Play, ...]:
        """Return the highest-scoring plays of the whole rack, with each word only once."""
        bingos = (play for play in reversed(turn.plays()) if not play.leave)
        by_word = {self._alphabet.upper(play.word): play for play in bingos}
        return tuple(sorted(by_word.values(), key=score_of, reverse=True)[:BINGOS_NAMED])

    def _by_simulation(self, verdict: Verdict, turn: Turn, move: Move) -> Verdict:
        """Judge a move by trials. While equity is a fair guide, that decides the best move.

        Trials count against a move only if it is behind by more than luck explains.
        """
        outcomes = rank_by_trials(turn, 1, TrialOptions(TRIALS, own=[move]), to_win=True)
        played = next(each for each in outcomes if each.chance.move == move)
        if verdict.unknown_words and len(outcomes) > 1:
            outcomes.remove(played)  # A word outside the list is never named as the best.
        rival = outcomes[0]
        best, win = rival.chance.move, max(played.chance.win, rival.chance.win)
        cost = round(win - played.chance.win, 3)
        verdict = replace(verdict, best=best, win=round(win, 3), win_loss=cost)
        loss = rival.estimate.spread - played.estimate.spread
        if turn.tiles_in_bag >= EQUITY_FROM:
            equity = Equity(turn)
            first = equity.best()
            loss = max(0.0, round(equity.of(first) - equity.of(move), 1))
            if loss or verdict.unknown_words:
                likeliest = move_name(best) if cost and best != first else ""
                return replace(verdict, best=first, loss=loss, likeliest=likeliest)
        if not played.is_behind and not verdict.unknown_words:
            verdict, loss = replace(verdict, best=move, win_loss=0.0), 0.0
        is_estimate = turn.tiles_in_bag < EQUITY_FROM or verdict.best != move
        return replace(verdict, loss=max(0.0, round(loss, 1)), estimate=is_estimate)

    def _with_one_tile(self, verdict: Verdict, turn: Turn, move: Move) -> Verdict:
        """Judge a move by its exact chance of winning, or by trials if that is not proved."""
        search = PreEndgame(self._finder, self._seconds)
        [played] = search.chances(turn, 1, [move])
        is_enough = played.low == 1 and not verdict.unknown_words
        best = played if is_enough else search.chances(turn, 1)[0]
        if not (best.proved and played.proved):
            return self._by_simulation(verdict, turn, move)
        better = move if played.win >= best.win and not verdict.unknown_words else best.move
        win = max(best.win, played.win)
        return replace(verdict, best=better, exact=True, win=win, win_loss=win - played.win)

    def _in_the_endgame(self, verdict: Verdict, position: Position, move: Move) -> Verdict:
        """Judge a move by solving the endgame before it and after it."""
        best, play = self._solved(position), move if isinstance(move, Play) else None
        mine, theirs = position.rack_points()
        after, is_proved = position.after(play), best.proved
        if play and not play.leave:
            value = play.score + 2 * theirs
        elif after.scoreless_turns >= position.board.rules.scoreless_to_end:
            value = theirs - mine
        else:
            rest = self._solved(after)
            value, is_proved = score_of(play) - rest.value, is_proved and rest.proved
        is_same = move == best.line[0] or (value >= best.value and not verdict.unknown_words)
        loss = 0 if is_same else max(0, best.value - value)
        leads = position.lead + value + loss, position.lead + value
        chances = map(result_of, leads) if is_proved else chance_of(np.array(leads), 0)
        win, win_after = map(float, chances)
        return replace(
            verdict,
            best=move if is_same else best.line[0],
            loss=loss,
            exact=is_proved,
            estimate=not is_proved,
            win=round(win, 3),
            win_loss=round(win - win_after, 3),
        )


def _chance_from_the_scores(position: Position) -> float:
    """Estimate the chance of winning from the lead and the bag, for a rack that is not known."""
    # The curve is for the end of a trial, when the other player is on turn and more tiles are gone.
    lead, bag = position.lead + 2 * CURVE[0], position.tiles_in_bag + TO_THE_END_BELOW + 4
    return round(float(chance_of(np.array(lead), bag)), 3)


# The review as tables, records and pages


@dataclass(frozen=True)
class Review:
    """The `verdicts` on each event in the `record` of a game. `about` names the words and rules."""

    record: GameRecord
    verdicts: list[Verdict]
    about: str

    def turn_table(self) -> Table:
        """Return a table with a row for each event, below a heading."""
        heading = "turn,player,rack,played,score,total,best,loss,win,cost,"
        table: list[Sequence[object]] = [tuple(heading.split(","))]
        for verdict in self.verdicts:
            event, best = verdict.event, verdict.best
            table.append(
                (
                    event.turn or "",
                    self.record.nicks[event.player],
                    event.rack,
                    event,
                    event.points,
                    event.totals[event.player],
                    _with_score(best) if isinstance(best, Play) else verdict.best_name or "",
                    _cell(verdict.loss, "g"),
                    _cell(verdict.win, ".0%"),
                    _cell(verdict.win_loss, ".0%"),
                    "; ".join(verdict.remarks),
                )
            )
        return table

    def summary_table(self) -> Table:
        """Return a table with a row for each player, below a heading."""
        players = enumerate(self.record.names)
        return [["player", *_SUMMARY], *((name, *_summary([(self, n)])) for n, name in players)]

    def turns_of(self, player: int) -> list[Verdict]:
        """Return the verdicts on the turns of one player, who is counted from 0."""
        return [each for each in self.verdicts if each.event.turn and each.event.player == player]

    def fields_of(self, verdict: Verdict) -> dict[str, Any]:
        """Return one of the verdicts as the fields of its line of JSON."""
        event = verdict.event
        return {
            "turn": event.turn,
            "player": self.record.nicks[event.player],
            "kind": event.kind,
            "rack": event.rack,
            "played": str(event),
            "score": event.points,
            "total": event.totals[event.player],
            "best": verdict.best_name,
            "loss": verdict.loss,
            "exact": verdict.exact,
            "win": verdict.win,
            "win_loss": verdict.win_loss,
            "missed_bingos": [*map(str, verdict.missed_bingos)],
            "unknown_words": verdict.unknown_words,
            "remarks": verdict.remarks,
            "note": event.note,
            "estimate": verdict.estimate,
            "file": self.record.source,
        }

    def html(self) -> str:
        """Return a page that steps through the game, and charts the scores and the chances."""
        from rowsolver.pages import render

        labels, turn = self.record.labels, 0
        totals = {label: {0: 0} for label in labels}
        chances: dict[str, dict[int, float]] = {label: {} for label in labels}
        for verdict in self.verdicts:
            event, win = verdict.event, verdict.win
            turn = event.turn or turn
            for player, label in enumerate(labels):
                totals[label][turn] = event.totals[player]
                if win is not None:
                    chances[label][turn] = 100 * (win if player == event.player else 1 - win)
        return render("review.html", review=self, totals=totals, chances=chances)


Appearances = list[tuple[Review, int]]  # These are a person's games, and their number in each.


class Reviews:
    """The reviews of several games. A person is known by their name, whatever its case."""

    def __init__(self, reviews: list[Review]) -> None:
        self.reviews = reviews
        self._people: dict[str, Appearances] = {}
        first_spelling: dict[str, str] = {}
        for review in reviews:
            for player, name in enumerate(review.record.labels):
                name = first_spelling.setdefault(name.casefold(), name)
                self._people.setdefault(name, []).append((review, player))

    def summary_table(self) -> Table:
        """Return a table with a row for each person, over all their games."""
        rows = ([name, len(games), *_summary(games)] for name, games in self._people.items())
        return [["player", "games", *_SUMMARY], *rows]

    def costliest_table(self) -> Table:
        """Return each person's few turns that lost the most of the chance, and then of points."""
        table: list[Sequence[object]] = [
            ["player", "game", "turn", "rack", "played", "best", "loss", "cost"]
        ]
        for name, games in self._people.items():
            turns = [
                (verdict, review.record.source)
                for review, player in games
                for verdict in review.turns_of(player)
                if verdict.could_be_better
            ]
            turns.sort(key=lambda each: (each[0].win_loss or 0, each[0].loss or 0), reverse=True)
            for verdict, file in turns[:COSTLIEST]:
                event, better = verdict.event, verdict.likeliest or verdict.best_name
                # The loss in equity is against another move than the likeliest to win.
                loss = "" if verdict.likeliest else _cell(verdict.loss, "g")
                cost = _cell(verdict.win_loss, ".0%")
                table.append((name, file, event.turn, event.rack, event, better, loss, cost))
        return table

    def html(self) -> str:
        """Return a page with both tables."""
        from rowsolver.pages import render

        return render("reviews.html", games=self)


_SUMMARY = "total,turns,judged,best found,lost,lost a turn,missed bingos,unlisted words".split(",")


def _summary(games: Appearances) -> list[object]:
    """Return one person's figures for these games, in the order of the `_SUMMARY` heading."""
    turns = [verdict for review, player in games for verdict in review.turns_of(player)]
    judged = [verdict for verdict in turns if verdict.is_judged]
    losses = [verdict.loss for verdict in turns if verdict.loss is not None]
    return [
        sum(
            event.totals[player] for review, player in games for event in review.record.events[-1:]
        ),
        len(turns),
        len(judged),
        sum(not verdict.could_be_better for verdict in judged),
        round(sum(losses, 0.0), 1),
        round(sum(losses) / len(losses), 1) if losses else "",
        sum(bool(verdict.missed_bingos) for verdict in turns),
        sum(bool(verdict.unknown_words) for verdict in turns),
    ]


def _with_score(play: Play) -> str:
    """Return a play and its points, as in "8H CAT (10)"."""
    return f"{play} ({play.score})"


def _cell(figure: float | None, form: str) -> str:
    """Return a figure in this format, or an empty cell for None."""
    return "" if figure is None else format(figure, form)


def review_game(
    words: Iterable[str],
    path: str | Path,
    rules: RuleSet = SCRABBLE,
    time_limit: float = 10,
    on_progress: Callable[[int, int], object] = max,
) -> Review:
    """Judge each turn of the game in the GCG file at `path`, by these `words` and `rules`.

    `time_limit` is in seconds, for each position that is searched. `on_progress` is called after
    each event, with the number that are done and the number of all.
    """
    record, words = read_gcg(path, rules), playable(words, rules)
    if record.lexicon:
        log.warning(f"The game was played with {record.lexicon}, but is judged by {words.name}.")
    reviewer, verdicts = Reviewer(words, record.rules, time_limit), []
    for event in record.events:
        verdicts.append(reviewer.verdict(event))
        on_progress(len(verdicts), len(record.events))
    return Review(record, verdicts, f"Words: {words}. {record.rules.name.capitalize()} rules.")


def review_games(
    words: WordList,
    files: Sequence[str],
    rules: RuleSet,
    time_limit: float,
    on_progress: Callable[[int, int], object],
) -> Reviews:
    """Review each file. Among several, one that cannot be read is left out, with a notice."""
    reviews = []
    for file in files:
        try:
            reviews.append(review_game(words, file, rules, time_limit, on_progress))
        except InputError as error:
            if len(files) == 1:
                raise
            log.warning(f"Left out: {error}.")
    return Reviews(reviews)
