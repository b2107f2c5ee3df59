"""A match: many games between the same players, and what they show.

`play_games` plays seeded games on any number of cores. A `Match` does that for players who are
given by their names, saves the games, and sums them up with 95% intervals.
"""

import logging
import math
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from rowsolver.board.board import Board, Position
from rowsolver.board.endgame.solver import search_endgame
from rowsolver.board.expert_player import expert
from rowsolver.board.game import MOST_PLAYERS, Game, Strategy, play_game, turn_at
from rowsolver.board.gcg import as_gcg
from rowsolver.board.movegen.finder import Equity, PlayFinder, playable
from rowsolver.board.movegen.leaves import leave_table
from rowsolver.board.playouts import Playouts
from rowsolver.board.rules import SCRABBLE, RuleSet
from rowsolver.board.scorer import Scorer
from rowsolver.board.strategies import SHIPPED, strategy_named
from rowsolver.errors import InputError
from rowsolver.files.columns import Table, duration
from rowsolver.files.wordlist import WordList
from rowsolver.files.writing import write_file
from rowsolver.limits import require_between
from rowsolver.machine.instructions import Floats, Ints, ints
from rowsolver.machine.measuring import Z, student_t
from rowsolver.machine.pools import in_processes, job_count
from rowsolver.machine.thresholds import GAMES_TO_A_PROCESS

log = logging.getLogger(__name__)

HUMAN = "human"
_GAMES_TO_A_TASK = 20


# Many games, on many cores


@dataclass(frozen=True)
class _Games:
    """All that a process needs to play any game of a match. Each process gets one copy."""

    words: WordList
    players: Sequence[Strategy]
    seed: int
    rules: RuleSet
    verify: bool
    paired: bool

    @cached_property
    def _finder_and_scorer(self) -> tuple[PlayFinder, Scorer | None]:
        """The tables of the words, which each process builds for itself when it first plays."""
        _compile_kernels(self.players)
        return PlayFinder(self.words, self.rules), Scorer(self.words) if self.verify else None

    def play(self, number: int) -> Game:
        """Play the game with this number."""
        finder, scorer = self._finder_and_scorer
        return play_game(finder, self.players, self.seed, number, scorer, self.paired)


def _compile_kernels(players: Sequence[Strategy]) -> None:
    """Run the kernels that these players need once, so that compiling is not timed as a move."""
    position = Position(Board(), "AT", "AT")
    Equity(turn := turn_at(position, PlayFinder(["at"]))).best()
    if expert in players:
        Playouts(turn, 1).spreads(None, ints(0, 0))
        search_endgame(turn.finder, position)


def play_games(
    words: Iterable[str],
    players: Sequence[Strategy],
    games: int,
    *,
    seed: int = 0,
    rules: RuleSet = SCRABBLE,
    jobs: int | None = 1,
    verify: bool | None = None,
    paired: bool = False,
    apart: bool = False,
) -> Iterator[Game]:
    """Yield so many `games` between two to four strategies, in order, whatever the `jobs`.

    words, rules  The word list and the rule set.
    seed          With a game's number, it decides the deal.
    jobs          The number of processes, or None for one on each core. With more than one,
                  the strategies must be functions that can be imported.
    verify        Whether the Scorer checks each play. By default it does, unless all the
                  strategies are rowsolver's own.
    paired        Whether each deal is played twice, once from each side.
    apart         Whether even one job gets a process of its own, so that the strategies cannot
                  spoil this one.
    """
    if verify is None:
        verify = any(player not in SHIPPED.values() for player in players)
    series = _Games(playable(words, rules), players, seed, rules, verify, paired)
    require_between("games", games, 1)
    if paired and games % 2:
        raise InputError(f"paired games come in twos, so their number cannot be {games}")
    leave_table(rules.name, rules.alphabet)  # If it has a notice, that is given once, here.
    is_slow = apart or expert in players
    jobs = min(job_count(jobs), max(1, games // (2 if is_slow else GAMES_TO_A_PROCESS)))
    if jobs == 1 and not apart:
        yield from map(series.play, range(games))
        return
    _compile_kernels(players)  # The workers then find them in the cache, and need not compile.
    yield from in_processes(
        series.play, iter(range(games)), jobs, 1 if is_slow else _GAMES_TO_A_TASK
    )


# What the games show


class Match:
    """Games between named players, and their results so far.

    `players` are the names, with commas between them. With `paired`, each deal is played from both
    sides. `labels` are the names again, with a number on any that comes twice.
    """

    def __init__(self, players: str, paired: bool = False) -> None:
        self.names = names = [name.strip() for name in players.split(",")]
        if not 2 <= len(names) <= MOST_PLAYERS:
            raise InputError(
                f"--players takes two strategies to four, as in greedy,leave, not {players!r}"
            )
        if len(names) > 2 and (paired or "expert" in names):
            raise InputError(f"{'--paired' if paired else 'expert'} needs a game of two players")
        self.has_human = HUMAN in names
        self.strategies = {name: strategy_named(name) for name in names if name != HUMAN}
        self.labels = [
            f"{name} {number}" if names.count(name) > 1 else name
            for number, name in enumerate(names, 1)
        ]
        self._paired, self._has_saved = paired, False
        self._scores = array("q")  # Even a million games take little room here.
        self._moves, self._seconds = Counter[int](), np.zeros(len(names))

    def play(
        self,
        words: WordList,
        count: int,
        seed: int,
        rules: RuleSet,
        jobs: int | None,
        folder: Path | None,
    ) -> Iterator[tuple[Game, str]]:
        """Play `count` games, and yield each with a sentence that says which one it is.

        The other arguments are those of `play_games`. If there is a `folder`, each game is saved in
        it.
        """
        games = play_games(
            words,
            [self.strategies[name] for name in self.names],
            count,
            seed=seed,
            rules=rules,
            jobs=jobs,
            paired=self._paired,
            apart=any(name not in SHIPPED for name in self.names),
        )
        for number, game in enumerate(games, 1):
            self.add(game)
            about = f"Game {number} of seed {seed}, {rules.name} rules. "
            if folder:
                self.save(game, folder / f"game-{number}.gcg", f"{about}Words: {words}.")
            yield game, about

    def add(self, game: Game) -> None:
        """Count a game in the results."""
        self._scores.extend(game.scores)
        self._moves.update(turn.player for turn in game.turns)
        self._seconds += game.seconds

    def save(self, game: Game, path: Path, description: str) -> None:
        """Write a game between these players as a GCG file."""
        write_file(path, as_gcg(game, self.labels, description))
        if len(self.names) > 2 and not self._has_saved:
            log.warning("Only rowsolver reads a GCG of three or four: Quackle and Macondo do not.")
        self._has_saved = True

    def table(self) -> Table:
        """Return each player's mean score and share of the wins. Those who draw share that win."""
        table: list[Sequence[object]] = [("player", "mean score", "interval", "wins", "interval")]
        scores = self._scores_by_player()
        is_top = scores == scores.max(axis=0)
        for label, own, wins in zip(self.labels, scores, is_top / is_top.sum(axis=0), strict=True):
            mean, reach = _mean_and_reach(own)
            interval = f"{mean - reach:.1f} to {mean + reach:.1f}"
            table.append((label, f"{mean:.1f}", interval, f"{wins.mean():.1%}", _wilson(wins)))
        return table

    def verdict(self) -> str:
        """Say which of two players is ahead, and whether that is more than chance."""
        first, second = self._scores_by_player()
        # The two games of a pair share their luck, so together they are one sample.
        spreads = (first - second).reshape(-1, 2 if self._paired else 1).mean(axis=1)
        mean, reach = _mean_and_reach(spreads)
        ahead, lead = self.labels[1 if mean < 0 else 0], abs(mean)
        interval = f" ({lead - reach:.1f} to {lead + reach:.1f})" if reach < math.inf else ""
        finding = "The difference is real." if lead > reach else "That could be chance."
        return f"{ahead} is ahead by {lead:.1f} points a game{interval}. {finding}"

    def pace(self) -> str:
        """Say how long each player took for a move, on average."""
        times = (
            f"{duration(self._seconds[player] / max(1, self._moves[player]))} for {label}"
            for player, label in enumerate(self.labels)
        )
        return f"A move took {' and '.join(times)}."

    def _scores_by_player(self) -> Ints:
        """Return the scores, with a row for each player and a column for each game."""
        return np.array(self._scores).reshape(-1, len(self.names)).T


def _mean_and_reach(samples: Ints | Floats) -> tuple[float, float]:
    """Return the mean, and half the width of its 95% interval by Student's t."""
    count = len(samples)
    if count == 1:
        return samples.mean(), math.inf
    return samples.mean(), student_t(count - 1) * samples.std(ddof=1) / math.sqrt(count)


def _wilson(wins: Floats) -> str:
    """Return Wilson's 95% interval for the share of wins, as text."""
    rate, pull = wins.mean(), Z**2 / len(wins)
    centre = (rate + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return f"{max(0, centre - reach):.1%} to {centre + reach:.1%}"
