"""Many games, on many cores."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from rowsolver.board.board import Board
from rowsolver.board.game import Game, Strategy, play_game
from rowsolver.board.players.strategies import SHIPPED, expert
from rowsolver.board.rules import SCRABBLE, RuleSet
from rowsolver.board.scorer import Scorer
from rowsolver.board.search.finder import PlayFinder
from rowsolver.errors import InputError
from rowsolver.limits import require_between
from rowsolver.machine.pools import in_order, job_count, processes
from rowsolver.wordlists.wordlist import WordList, as_word_list

_GAMES_TO_A_TASK = 20
_GAMES_TO_REPAY_A_PROCESS = 400


@dataclass(frozen=True)
class Fixture:
    """All that a process needs to play any game of a match."""

    words: WordList
    players: Sequence[Strategy]
    seed: int
    rules: RuleSet
    verify: bool
    paired: bool

    @cached_property
    def _judges(self) -> tuple[PlayFinder, Scorer | None]:
        return PlayFinder(self.words, self.rules), Scorer(self.words) if self.verify else None

    def play(self, number: int) -> Game:
        finder, scorer = self._judges
        return play_game(finder, self.players, self.seed, number, scorer, self.paired)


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
) -> Iterator[Game]:
    """The games of a seed in order, the same for any `jobs` (None: all cores).

    More than one job starts processes, so the strategies must be importable functions. `verify`
    has the Scorer check every play; by default it does when a strategy is not a shipped one.
    `paired` plays each deal twice, once from each side.
    """
    if verify is None:
        verify = any(player not in SHIPPED.values() for player in players)
    fixture = Fixture(as_word_list(words), players, seed, rules, verify, paired)
    yield from run_match(fixture, games, jobs, apart=False)


def run_match(fixture: Fixture, games: int, jobs: int | None, apart: bool) -> Iterator[Game]:
    """With `apart`, even one job has a process of its own, which its strategies cannot spoil."""
    require_between("games", games, 1)
    if fixture.paired and games % 2:
        raise InputError(f"paired games come in twos, so their number cannot be {games}")
    is_slow = apart or expert in fixture.players
    jobs = min(job_count(jobs), max(1, games // (2 if is_slow else _GAMES_TO_REPAY_A_PROCESS)))
    if jobs == 1 and not apart:
        yield from map(fixture.play, range(games))
        return
    rules, size = fixture.rules, 1 if is_slow else _GAMES_TO_A_TASK
    PlayFinder(["at"], rules).best(Board(rules=rules), "AT")  # compile once, and not in each worker
    tasks = (partial(_play_in_worker, range(games)[n : n + size]) for n in range(0, games, size))
    with processes(jobs, partial(_start_worker, replace(fixture))) as pool:
        for result in in_order(pool, tasks, ahead=4 * jobs):
            yield from result


_fixture: Fixture  # in a worker process


def _start_worker(fixture: Fixture) -> None:
    global _fixture
    _fixture = fixture


def _play_in_worker(numbers: range) -> list[Game]:
    return [*map(_fixture.play, numbers)]
