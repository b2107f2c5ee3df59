"""A game in the terminal."""

import os
import re
from collections import Counter
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from rowsolver.cli.board.common import BoardOptions, print_board, scores_line
from rowsolver.cli.console import notice, print_words
from rowsolver.errors import InputError
from rowsolver.files.atomic import require_writable, write_text
from rowsolver.files.columns import counted
from rowsolver.files.escaping import printable

if TYPE_CHECKING:
    from rowsolver.board import Game, Move, Turn

HUMAN = "human"
HELP = """Type a play such as 8H WORD (across) or H8 WORD (down), with a blank in lower case.
Or: exchange TILES, pass, hint, back (takes your last move back), help, quit."""


def play_with_humans(
    options: BoardOptions, names: list[str], labels: list[str], seed: int, folder: Path | None
) -> "Game":
    """An unfinished game is always saved, and a finished one if there is a `folder`."""
    from rowsolver.board.formats.gcg_writing import as_gcg
    from rowsolver.board.game import game_of

    files = ((folder or Path()) / f"game-{number}.gcg" for number in count(1))
    require_writable((folder or Path()) / "game-0.gcg")
    table = _Table(options, names, labels, seed)
    print_words(options.word_list)
    print(f"Seed {seed}.\n{HELP}")
    try:
        table.play()
    finally:
        game = game_of(table.state, 0, ())
        if folder or not table.state.is_over:
            path = next(file for file in files if not os.path.lexists(file))
            about = f"Seed {seed}, {options.game} rules. Words: {options.word_list}."
            write_text(path, as_gcg(game, labels, about))
            notice(f"The game is saved in {path}.")
    if table.state.is_over:
        print_board(game.board)
        print(f"\nThe game is over: {scores_line(labels, game.scores)}.")
    return game


class _Table:
    def __init__(self, options: BoardOptions, names: list[str], labels: list[str], seed: int):
        from rowsolver.board import GameState, PlayFinder, Scorer

        self._names, self._labels, self._deal = names, labels, f"{seed}/0"
        self._finder = PlayFinder(options.word_list, options.rules)
        self._scorer = Scorer(options.word_list)
        self.state = GameState(options.rules, self._deal, players=len(names))

    def play(self) -> None:
        from rowsolver.board.board import Exchange, move_name
        from rowsolver.board.game import checked, turn_in
        from rowsolver.board.players.own import strategy_named

        while not self.state.is_over:
            player, turn = self.state.player, turn_in(self.state, self._finder, self._deal)
            if self._names[player] == HUMAN:
                move = self._ask(turn)
            else:
                move = checked(strategy_named(self._names[player])(turn), turn, self._scorer)
            if isinstance(move, str):
                if move == "quit":
                    return
                continue
            self.state.play(move)
            record = self.state.history[-1]
            told = move_name(move)
            if isinstance(move, Exchange):  # which tiles is a secret
                told = f"exchanges {counted(len(move.tiles), 'tile')}"
            print(f"{self._labels[player]}: {told} ({record.score})")

    def _ask(self, turn: "Turn") -> "Move | str":
        """A move, or the word that ended the turn."""
        from rowsolver.board import IllegalPlay

        print_board(turn.board)
        scores = scores_line(self._labels, self.state.scores)
        print(f"\n{scores}; {counted(turn.tiles_in_bag, 'tile')} in the bag.")
        while True:
            try:
                text = input(
                    f"{self._labels[self.state.player]}, your rack is {turn.rack}> "
                ).strip()
                match text.lower().split():
                    case ["quit" | "exit" | "q"]:
                        return "quit"
                    case ["back" | "undo"] | ["take", "back"]:
                        self._take_back()
                        return "back"
                    case ["hint"]:
                        print(*_hints(turn), sep="\n")
                    case [] | ["help" | "?"]:
                        print(HELP)
                    case _:
                        return self._move(text, turn)
            except EOFError:
                return "quit"
            except (InputError, IllegalPlay) as error:
                print(printable(f"That cannot be done: {error}."))

    def _move(self, text: str, turn: "Turn") -> "Move":
        from rowsolver.board import Exchange
        from rowsolver.board.formats.notation import parse_play, parse_rack

        rules = turn.board.rules
        if text.lower() in ("pass", "-"):
            return None
        if not (swap := re.fullmatch(r"(?i)(?:exchange\b|swap\b|-)(.*)", text)):
            return self._scorer.score(turn.board, parse_play(text, rules), turn.rack).play
        if not turn.exchange_limit:
            raise InputError(
                f"an exchange needs {counted(rules.exchange_needs, 'tile')} in the bag"
            )
        if not swap[1].strip():
            raise InputError("name the tiles, as in exchange QV")
        tiles = parse_rack(swap[1], rules)
        if lacking := Counter(tiles) - Counter(turn.rack):
            raise InputError(f"your rack lacks {''.join(lacking.elements())}")
        if len(tiles) > turn.exchange_limit:
            raise InputError(f"the bag has only {counted(turn.tiles_in_bag, 'tile')}")
        return Exchange(tiles)

    def _take_back(self) -> None:
        """To before this player's last move."""
        if len(self.state.history) < len(self._names):
            raise InputError("you have no move to take back")
        for _ in self._names:
            self.state.take_back()


def _hints(turn: "Turn") -> list[str]:
    from rowsolver.board.search.equity import Equity

    moves = Equity(turn).ranked(3)
    return [f"  {move} ({getattr(move, 'score', 0)})" for move in moves] or ["  pass"]
