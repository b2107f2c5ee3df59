"""Players by their names: a match between them, and the files of its games."""

import logging
from collections.abc import Iterator
from pathlib import Path

from rowsolver.board.formats.gcg_writing import as_gcg
from rowsolver.board.game import Game
from rowsolver.board.match import play_games
from rowsolver.board.players.own import strategy_named
from rowsolver.board.rules import RuleSet
from rowsolver.board.state import MOST_PLAYERS
from rowsolver.board.statistics import Match
from rowsolver.errors import InputError
from rowsolver.files.wordlist import WordList
from rowsolver.files.writing import write_file

log = logging.getLogger(__name__)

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
