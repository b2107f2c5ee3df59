"""Many games, on many cores, and their statistics."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from statistics import NormalDist

from rowsolver.board.board import Board
from rowsolver.board.game import Game, Strategy, play_game
from rowsolver.board.players.strategies import SHIPPED
from rowsolver.board.rules import SCRABBLE, RuleSet
from rowsolver.board.scorer import Scorer
from rowsolver.board.search.finder import PlayFinder
from rowsolver.limits import require_between
from rowsolver.machine.pools import in_order, job_count, processes
from rowsolver.wordlists.wordlist import WordList, as_word_list

_GAMES_TO_A_TASK = 20
_GAMES_TO_REPAY_A_PROCESS = 250
_Z = NormalDist().inv_cdf(0.975)


class _Table:
    """Where one process plays its games."""

    def __init__(self, words: WordList, rules: RuleSet, players: Sequence[Strategy], verify: bool):
        self._finder = PlayFinder(words, rules)
        self._players = players
        self._scorer = Scorer(words) if verify else None

    def play(self, seed: int, number: int) -> Game:
        return play_game(self._finder, self._players, seed, number, self._scorer)


_table: _Table  # in a worker process


def _start_worker(
    words: WordList, rules: RuleSet, players: Sequence[Strategy], verify: bool
) -> None:
    global _table
    _table = _Table(words, rules, players, verify)


def _play_in_worker(seed: int, numbers: range) -> list[Game]:
    return [_table.play(seed, number) for number in numbers]


def play_games(
    words: Iterable[str],
    players: Sequence[Strategy],
    games: int,
    *,
    seed: int = 0,
    rules: RuleSet = SCRABBLE,
    jobs: int | None = 1,
    verify: bool | None = None,
) -> Iterator[Game]:
    """The games of a seed in order, the same for any `jobs` (None: all cores).

    More than one job starts processes, so the strategies must be importable functions. `verify`
    has the Scorer check every play; by default it does when a strategy is not a shipped one.
    """
    return run_match(words, players, games, seed, rules, jobs, verify, apart=False)


def run_match(
    words: Iterable[str],
    players: Sequence[Strategy],
    games: int,
    seed: int,
    rules: RuleSet,
    jobs: int | None,
    verify: bool | None,
    apart: bool,
) -> Iterator[Game]:
    """As `play_games`. With `apart`, even one job runs in a process of its own."""
    require_between("games", games, 1)
    jobs = min(job_count(jobs), max(1, games // _GAMES_TO_REPAY_A_PROCESS))
    if verify is None:
        verify = any(player not in SHIPPED.values() for player in players)
    setting = (as_word_list(words), rules, players, verify)
    if jobs == 1 and not apart:
        yield from map(partial(_Table(*setting).play, seed), range(games))
        return
    PlayFinder(["at"], rules).best(Board(rules=rules), "AT")  # compile once, and not in each worker
    tasks = (
        partial(_play_in_worker, seed, range(first, min(games, first + _GAMES_TO_A_TASK)))
        for first in range(0, games, _GAMES_TO_A_TASK)
    )
    with processes(jobs, partial(_start_worker, *setting)) as pool:
        for result in in_order(pool, tasks, ahead=2 * jobs):
            yield from result


class Standing:
    """One player's results over many games. Intervals are 95%; a draw is half a win."""

    def __init__(self) -> None:
        self.games = 0
        self._wins = self._sum = self._squares = 0.0

    def add(self, score: int, other_score: int) -> None:
        self.games += 1
        self._wins += (score > other_score) + (score == other_score) / 2
        self._sum += score
        self._squares += score**2

    def mean_score(self) -> tuple[float, float]:
        """The mean, and half the width of its interval."""
        mean = self._sum / self.games
        variance = max(0, self._squares - self.games * mean**2) / max(1, self.games - 1)
        return mean, _Z * math.sqrt(variance / self.games)

    def win_rate(self) -> tuple[float, float, float]:
        """The rate, and the ends of its Wilson interval."""
        rate, pull = self._wins / self.games, _Z**2 / self.games
        centre = (rate + pull / 2) / (1 + pull)
        reach = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
        return rate, max(0, centre - reach), min(1, centre + reach)
