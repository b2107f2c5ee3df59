"""A match: many games between some players, what they show, and the files that they are saved in.

`play_games` plays them on all cores, a `Match` sums them up, and a `Lineup` does both for players
that are given by their names.
"""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rowsolver.board.board import Board
from rowsolver.board.formats.gcg_writing import as_gcg
from rowsolver.board.game import Game, Strategy, play_game, turn_at
from rowsolver.board.movegen.equity import Equity
from rowsolver.board.movegen.finder import PlayFinder, playable
from rowsolver.board.movegen.leaves import leave_table
from rowsolver.board.players.strategies import SHIPPED, expert, strategy_named
from rowsolver.board.position import Position
from rowsolver.board.rules import SCRABBLE, RuleSet
from rowsolver.board.scorer import Scorer
from rowsolver.board.state import MOST_PLAYERS
from rowsolver.errors import InputError
from rowsolver.files.wordlist import WordList
from rowsolver.files.writing import write_file
from rowsolver.limits import require_between
from rowsolver.machine.instructions import ints
from rowsolver.machine.intervals import Z, student
from rowsolver.machine.pools import in_processes, job_count
from rowsolver.machine.thresholds import GAMES_TO_A_PROCESS

log = logging.getLogger(__name__)

# Many games, on many cores.

_GAMES_TO_A_TASK = 20


@dataclass(frozen=True)
class _Match:
    """All that a process needs to play any game of a match."""

    words: WordList
    players: Sequence[Strategy]
    seed: int
    rules: RuleSet
    verify: bool
    paired: bool

    @cached_property
    def _judges(self) -> tuple[PlayFinder, Scorer | None]:
        compile_kernels(self.players)
        return PlayFinder(self.words, self.rules), Scorer(self.words) if self.verify else None

    def play(self, number: int) -> Game:
        finder, scorer = self._judges
        return play_game(finder, self.players, self.seed, number, scorer, self.paired)


def compile_kernels(players: Sequence[Strategy]) -> None:
    """Before any move is timed."""
    position = Position(Board(), "AT", "AT")
    Equity(turn := turn_at(position, PlayFinder(["at"]))).best()
    if expert in players:
        from rowsolver.board.endgame.solver import search_endgame
        from rowsolver.board.simulation.playouts import Playouts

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
    """The games of a seed in order, the same for any `jobs` (None: all cores).

    More than one job starts processes, so the strategies must be importable functions. `verify`
    has the Scorer check every play; by default it does when a strategy is not a shipped one.
    `paired` plays each deal twice, once from each side. With `apart`, even one job has a process of
    its own, which the strategies cannot spoil.
    """
    if verify is None:
        verify = any(player not in SHIPPED.values() for player in players)
    match = _Match(playable(words, rules), players, seed, rules, verify, paired)
    require_between("games", games, 1)
    if paired and games % 2:
        raise InputError(f"paired games come in twos, so their number cannot be {games}")
    leave_table(rules)  # any notice is given once, here
    is_slow = apart or expert in players
    jobs = min(job_count(jobs), max(1, games // (2 if is_slow else GAMES_TO_A_PROCESS)))
    if jobs == 1 and not apart:
        yield from map(match.play, range(games))
        return
    compile_kernels(players)  # once, with its notice, and not in each worker
    yield from in_processes(
        match.play, iter(range(games)), jobs, 1 if is_slow else _GAMES_TO_A_TASK
    )


# What a match shows, with 95% intervals.


class Mean:
    def __init__(self) -> None:
        self.count = 0
        self._sum = self._squares = 0.0

    def add(self, value: float) -> None:
        self.count += 1
        self._sum += value
        self._squares += value**2

    def estimate(self) -> tuple[float, float]:
        """The mean, and half the width of its interval."""
        mean, freedom = self._sum / self.count, self.count - 1
        if not freedom:
            return mean, math.inf
        variance = max(0, self._squares - self.count * mean**2) / freedom
        return mean, student(freedom) * math.sqrt(variance / self.count)


class Standing:
    """One player's results over many games. Those who draw share the win."""

    def __init__(self) -> None:
        self.scores = Mean()
        self.moves, self.seconds = 0, 0.0
        self._wins = 0.0

    def add(self, score: int, *others: int) -> None:
        self.scores.add(score)
        self._wins += (score >= max(others)) / (1 + others.count(score))

    def win_rate(self) -> tuple[float, float, float]:
        """The rate, and the ends of its Wilson interval."""
        rate, pull = self._wins / self.scores.count, Z**2 / self.scores.count
        centre = (rate + pull / 2) / (1 + pull)
        reach = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
        return rate, max(0, centre - reach), min(1, centre + reach)


class Match:
    """`spread` is the first player's. The two games of a pair share their luck, so count as one."""

    def __init__(self, paired: bool, players: int = 2) -> None:
        self.standings = [Standing() for _ in range(players)]
        self.spread = Mean()
        self._games_to_a_deal = 1 + paired
        self._spreads: list[int] = []

    def add(self, game: Game) -> None:
        for player, standing in enumerate(self.standings):
            standing.add(game.scores[player], *game.scores[:player], *game.scores[player + 1 :])
            standing.moves += sum(turn.player == player for turn in game.turns)
            standing.seconds += game.seconds[player]
        self._spreads.append(game.scores[0] - game.scores[1])
        if len(self._spreads) == self._games_to_a_deal:
            self.spread.add(sum(self._spreads) / len(self._spreads))
            self._spreads.clear()

    def verdict(self, names: list[str]) -> str:
        mean, reach = self.spread.estimate()
        ahead, lead = names[mean < 0], abs(mean)
        interval = f" ({lead - reach:.1f} to {lead + reach:.1f})" if reach < math.inf else ""
        finding = "The difference is real." if lead > reach else "That could be chance."
        return f"{ahead} is ahead by {lead:.1f} points a game{interval}. {finding}"


# Players by their names: a match between them, and the files of its games.


HUMAN = "human"


class Lineup:
    """`players` are names with commas between them. `match` sums up the games played so far."""

    def __init__(self, players: str, paired: bool = False) -> None:
        self.names = names = [name.strip() for name in players.split(",")]
        if not 2 <= len(names) <= MOST_PLAYERS:
            raise InputError(
                f"--players takes two strategies to four, as in greedy,leave, not {players!r}"
            )
        if len(names) > 2 and (paired or "expert" in names):
            raise InputError(f"{'--paired' if paired else 'expert'} needs a game of two players")
        self.strategies = {name: strategy_named(name) for name in names if name != HUMAN}
        self.labels = [f"{x} {n}" if names.count(x) > 1 else x for n, x in enumerate(names, 1)]
        self.match, self._paired, self._has_saved = Match(paired, len(names)), paired, False

    @property
    def has_human(self) -> bool:
        return HUMAN in self.names

    def games(
        self,
        words: WordList,
        count: int,
        seed: int,
        rules: RuleSet,
        jobs: int | None,
        to: Path | None,
    ) -> Iterator[tuple[Game, str]]:
        """Each with a line about it. They are saved in the folder `to`, if there is one."""
        players, apart = [self.strategies[name] for name in self.names], ":" in "".join(self.names)
        played = play_games(
            words,
            players,
            count,
            seed=seed,
            rules=rules,
            jobs=jobs,
            paired=self._paired,
            apart=apart,
        )
        for number, game in enumerate(played, 1):
            self.match.add(game)
            about = f"Game {number} of seed {seed}, {rules.name} rules. "
            if to:
                self.save(game, to / f"game-{number}.gcg", f"{about}Words: {words}.")
            yield game, about

    def save(self, game: Game, path: Path, description: str) -> None:
        write_file(path, as_gcg(game, self.labels, description))
        if len(self.names) > 2 and not self._has_saved:
            log.warning("Only rowsolver reads a GCG of three or four: Quackle and Macondo do not.")
        self._has_saved = True
