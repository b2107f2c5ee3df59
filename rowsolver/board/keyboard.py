"""A game in which people type their moves.

However such a game ends, it is saved as GCG, with its seed and word list in the description. To go
on with it later, the same seed is dealt again and the saved turns are repeated, so even the order
of the bag is as it was.
"""

import logging
import os
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import count, filterfalse
from pathlib import Path

from rowsolver.alphabet import ENGLISH
from rowsolver.board.board import Board, Exchange, Move, in_groups, move_name, score_of
from rowsolver.board.game import Game, GameState, Turn, checked, parse_move, scores_line
from rowsolver.board.gcg import GameRecord, catch_up
from rowsolver.board.match import HUMAN, Match
from rowsolver.board.movegen.finder import Equity, PlayFinder
from rowsolver.board.rules import RuleSet
from rowsolver.board.scorer import IllegalPlay, Scorer
from rowsolver.board.simulation import TrialOptions, rank_by_chance
from rowsolver.board.strategies import SHIPPED
from rowsolver.errors import InputError
from rowsolver.files.columns import counted, printable
from rowsolver.files.wordlist import WordList
from rowsolver.files.writing import require_writable

log = logging.getLogger(__name__)

HELP = """Type a play such as 8H WORD (across) or H8 WORD (down), with a blank in lower case.
Or: exchange TILES, pass, hint, tiles (those unseen), back (takes your move back), help, quit."""
HINTS = 3
HINT_OPTIONS = TrialOptions(trials=400, jobs=None, seconds=5)


# What a saved game says about how to go on with it


def players_in(record: GameRecord) -> str:
    """Return the players of a saved game, as `--players` takes them.

    A file must not be able to name code to run, so only humans and our own strategies count.
    """
    names = [re.sub(r" \d$", "", name) for name in record.names]
    if HUMAN not in names or not {*names} <= {HUMAN, *SHIPPED}:
        raise InputError(f"say who goes on with {record.source}, as in --players human,expert")
    return ",".join(names)


def list_to_go_on_with(
    record: GameRecord, named: str | None, load: Callable[[str | None], WordList]
) -> WordList:
    """Return the list that a saved game began with, or refuse to go on.

    `named` is the user's `--words`, which may say where that list is now, and `load` reads a list
    by its name. Another program's file does not tell its list, so there the user's choice stands.
    """
    began = re.search(r"Words: ((.*) \(([\d,]+) words?\))\.$", record.description)
    if not began:
        return load(named)
    try:
        words = load(named or began[2])
        if f"{len(words):,}" != began[3]:
            raise InputError(f"{words} is another")
    except InputError as error:
        raise InputError(
            f"{record.source} began with the list {began[1]}, but {error}. "
            "Name that list with --words"
        ) from None
    return words


# The game


class KeyboardGame:
    """A game between the players of a `match`, some of whom may be at the keyboard.

    It is dealt by `rules` and `seed`, unless it is the rest of a game that is `resumed`. `show`
    draws a board.
    """

    def __init__(
        self,
        words: WordList,
        match: Match,
        rules: RuleSet,
        seed: int,
        resumed: GameRecord | None,
        show: Callable[[Board], object],
    ) -> None:
        self._own_file = None
        if resumed:
            rules = resumed.rules
            if ours := re.fullmatch(r"Seed (-?\d+), .* Words: .*\.", resumed.description):
                seed = int(ours[1])
                # We write no notes, so saving over a file that has some would lose them.
                if not any(event.note for event in resumed.events):
                    self._own_file = Path(resumed.source)
        self._words, self._match, self._seed, self._show = words, match, seed, show
        self._finder, self._scorer = PlayFinder(words, rules), Scorer(words)
        self._state = GameState(rules, f"{seed}/0", players=len(match.names))
        if resumed:
            catch_up(self._state, resumed)

    def play(self, folder: Path | None) -> Game:
        """Play until the game is over or a player quits. Save it in `folder`, or else here."""
        state, rules = self._state, self._finder.rules
        require_writable(self._file(folder))
        print(f"Seed {self._seed}.\n{HELP}")
        try:
            with suppress(EOFError):  # This is how a player quits.
                while not state.is_over:
                    self._take_turn()
        finally:
            game, path = state.result(), self._file(folder)
            about = f"Seed {self._seed}, {rules.name} rules. Words: {self._words}."
            self._match.save(game, path, about)
            more = f" To go on: rowsolver board play --resume {path}"
            if rules.alphabet != ENGLISH:
                more += f" --alphabet {rules.alphabet.name}"
            log.warning(f"The game is saved in {path}.{'' if state.is_over else more}")
        if state.is_over:
            self._show(game.board)
            _print_ending(game, self._match.labels)
        return game

    def _file(self, folder: Path | None) -> Path:
        """Return where to save the game: in the file that it came from, or under a free name."""
        if self._own_file and not folder:
            return self._own_file
        files = (Path(folder or "", f"game-{number}.gcg") for number in count(1))
        return next(filterfalse(os.path.lexists, files))

    def _take_turn(self) -> None:
        """Get a move from the player on turn, make it, and announce it."""
        player = self._state.player
        if strategy := self._match.strategies.get(self._match.names[player]):
            turn = self._state.turn(self._finder)
            move = checked(strategy(turn), turn, self._scorer)
        else:
            move = self._ask()
        self._state.play(move)
        name = move_name(move)
        if isinstance(move, Exchange):  # Which tiles they were is a secret.
            name = f"exchanges {counted(len(move.tiles), 'tile')}"
        print(f"{self._match.labels[player]}: {name} ({score_of(move)})")

    def _ask(self) -> Move:
        """Show the board, and answer what the player types until that is a legal move."""
        state, labels = self._state, self._match.labels
        turn = state.turn(self._finder)
        self._show(turn.board)
        bag = counted(turn.tiles_in_bag, "tile")
        print(f"\n{scores_line(labels, state.scores)}; {bag} in the bag.")
        while True:
            text = input(f"{labels[state.player]}, your rack is {turn.rack}> ")
            try:
                match " ".join(text.lower().split()):
                    case "quit" | "exit" | "q":
                        raise EOFError
                    case "back" | "undo" | "take back":
                        if len(state.history) < len(labels):
                            raise InputError("you have no move to take back")
                        for _ in labels:
                            state.take_back()
                        return self._ask()
                    case "hint":
                        _print_hints(turn)
                    case "tiles" | "unseen":
                        print(f"{len(turn.unseen)} unseen: {in_groups(turn.unseen)}")
                    case "" | "help" | "?":
                        print(HELP)
                    case _:
                        return parse_move(text, turn, self._scorer)
            except (InputError, IllegalPlay) as error:
                print(printable(f"That cannot be done: {error}."))


def _print_hints(turn: Turn) -> None:
    """Print the moves likeliest to win. Trials have two players, so with more it goes by equity."""
    if turn.players == 2:
        for each in rank_by_chance(turn, HINTS, HINT_OPTIONS)[:HINTS]:
            print(f"  {move_name(each.move)} ({score_of(each.move)}), wins {each.win:.0%}")
    else:
        hints = [f"  {move} ({score_of(move)})" for move in Equity(turn).ranked(HINTS)]
        print("\n".join(hints) or "  pass")


def _print_ending(game: Game, labels: list[str]) -> None:
    """Print how the tiles that were left changed the scores, and the result."""
    print()
    for label, rack, points in zip(labels, game.racks, game.adjustments, strict=True):
        if rack:
            print(f"{label} loses {-points} for the tiles left, {rack}.")
        else:
            print(f"{label} went out, and gains {points} for the others' tiles.")
    print(f"The game is over: {scores_line(labels, game.scores)}.")
    if len(labels) == 2 and "" in game.racks:
        print(
            "That is by the rules in the box. The file has the tournament rule: going out gains "
            "twice the tiles' worth, and the other loses nothing. The spread is the same."
        )
