"""Many games, on many cores."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from rowsolver.board.board import Board
from rowsolver.board.game import Game, Strategy, play_game, turn_at
from rowsolver.board.movegen.equity import Equity
from rowsolver.board.movegen.finder import PlayFinder, playable
from rowsolver.board.movegen.leaves import leave_table
from rowsolver.board.players.strategies import SHIPPED, expert
from rowsolver.board.position import Position
from rowsolver.board.rules import SCRABBLE, RuleSet
from rowsolver.board.scorer import Scorer
from rowsolver.errors import InputError
from rowsolver.files.wordlist import WordList
from rowsolver.limits import require_between
from rowsolver.machine.instructions import ints
from rowsolver.machine.pools import in_processes, job_count
from rowsolver.machine.thresholds import GAMES_TO_A_PROCESS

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
