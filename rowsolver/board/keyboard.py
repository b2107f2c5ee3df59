"""A game with people at the keyboard."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from rowsolver.alphabet import ENGLISH
from rowsolver.board.board import Board, Exchange, Move, move_name
from rowsolver.board.formats.gcg import GameRecord
from rowsolver.board.formats.moves import parse_move
from rowsolver.board.formats.replay import state_after
from rowsolver.board.game import Game, Turn, checked, game_of, position_in, scores_line, turn_in
from rowsolver.board.match import HUMAN, Lineup
from rowsolver.board.movegen.equity import Equity
from rowsolver.board.movegen.finder import PlayFinder
from rowsolver.board.players.strategies import SHIPPED
from rowsolver.board.position import in_groups
from rowsolver.board.rules import RuleSet
from rowsolver.board.scorer import IllegalPlay, Scorer
from rowsolver.board.simulation.ranking import Plan, chances
from rowsolver.board.state import GameState
from rowsolver.errors import InputError
from rowsolver.files.columns import counted, printable
from rowsolver.files.wordlist import WordList
from rowsolver.files.writing import require_writable

log = logging.getLogger(__name__)

HELP = """Type a play such as 8H WORD (across) or H8 WORD (down), with a blank in lower case.
Or: exchange TILES, pass, hint, tiles (those unseen), back (takes your move back), help, quit."""
HINTS, HINT_PLAN = 3, Plan(trials=400, jobs=None, seconds=5)


def players_in(record: GameRecord) -> str:
    """Of a game to resume. A file may name no code to run, so only shipped strategies count."""
    names = [re.sub(r" \d$", "", name) for name in record.names]
    if HUMAN not in names or not {*names} <= {HUMAN, *SHIPPED}:
        raise InputError(f"say who goes on with {record.source}, as in --players human,expert")
    return ",".join(names)


def words_to_go_on(
    record: GameRecord, named: str | None, load: Callable[[str | None], WordList]
) -> WordList:
    """Return the list that a game began with, or refuse. `named` may say where that is now.

    Another program's file does not tell its list, so there the user's choice stands.
    """
    began = re.search(r"Words: ((.*) \(([\d,]+) words?\))\.$", record.description)
    if not began:
        return load(named)
    try:
        words = load(named or began[2])
        if f"{len(words):,}" != began[3]:
            raise InputError(f"{words} is another")
    except InputError as error:
        told = f"{record.source} began with the list {began[1]}, but {error}"
        raise InputError(f"{told}. Name that list with --words") from None
    return words


class KeyboardGame:
    """A new game, or the rest of the one `resumed`. However it ends, it is saved."""

    def __init__(
        self, words: WordList, lineup: Lineup, rules: RuleSet, seed: int, resumed: GameRecord | None
    ) -> None:
        ours = resumed and re.fullmatch(r"Seed (-?\d+), .* Words: .*\.", resumed.description)
        self._seed, self._lineup, self._words = int(ours[1]) if ours else seed, lineup, words
        self._deal, rules = f"{self._seed}/0", resumed.rules if resumed else rules
        self._finder, self._scorer = PlayFinder(words, rules), Scorer(words)
        self._state = GameState(rules, self._deal, players=len(lineup.names))
        self._own_file = None
        if resumed:
            self._state = state_after(resumed, self._state)
            if ours and not any(event.note for event in resumed.events):  # so nothing is lost
                self._own_file = Path(resumed.source)

    def play(self, folder: Path | None, show: Callable[[Board], object]) -> Game:
        state, labels = self._state, self._lineup.labels
        files = ((folder or Path()) / f"game-{number}.gcg" for number in count(1))
        require_writable((not folder and self._own_file) or (folder or Path()) / "game-0.gcg")
        print(f"Seed {self._seed}.\n{HELP}")
        try:
            while not state.is_over and self._take_turn(show):
                pass
        finally:
            game = game_of(state, state.history[0].player if state.history else state.player, ())
            path = (not folder and self._own_file) or next(
                f for f in files if not os.path.lexists(f)
            )
            about = f"Seed {self._seed}, {state.board.rules.name} rules. Words: {self._words}."
            self._lineup.save(game, path, about)
            more = f" To go on: rowsolver board play --resume {path}"
            if (alphabet := state.board.rules.alphabet) != ENGLISH:
                more += f" --alphabet {alphabet.name}"
            log.warning(f"The game is saved in {path}.{'' if state.is_over else more}")
        if state.is_over:
            show(game.board)
            print("", *_ending(game, labels), sep="\n")
        return game

    def _take_turn(self, show: Callable[[Board], object]) -> bool:
        """Whether the game goes on."""
        player, turn = self._state.player, turn_in(self._state, self._finder, self._deal)
        if strategy := self._lineup.strategies.get(self._lineup.names[player]):
            move: Move | str = checked(strategy(turn), turn, self._scorer)
        else:
            show(turn.board)
            move = self._ask(turn)
        if isinstance(move, str):
            return move != "quit"
        self._state.play(move)
        told = move_name(move)
        if isinstance(move, Exchange):  # which tiles is a secret
            told = f"exchanges {counted(len(move.tiles), 'tile')}"
        print(f"{self._lineup.labels[player]}: {told} ({self._state.history[-1].score})")
        return True

    def _ask(self, turn: Turn) -> Move | str:
        """A move, or the word that ended the turn."""
        state, labels = self._state, self._lineup.labels
        print(
            f"\n{scores_line(labels, state.scores)}; {counted(len(state.bag), 'tile')} in the bag."
        )
        while True:
            try:
                text = input(f"{labels[state.player]}, your rack is {turn.rack}> ")
                match text.lower().split():
                    case ["quit" | "exit" | "q"]:
                        return "quit"
                    case ["back" | "undo"] | ["take", "back"]:
                        if len(state.history) < len(labels):
                            raise InputError("you have no move to take back")
                        for _ in labels:
                            state.take_back()
                        return "back"
                    case ["hint"]:
                        print(*_hints(turn), sep="\n")
                    case ["tiles" | "unseen"]:
                        print(f"{len(turn.unseen)} unseen: {in_groups(turn.unseen)}")
                    case [] | ["help" | "?"]:
                        print(HELP)
                    case _:
                        return parse_move(text, turn, self._scorer)
            except EOFError:
                return "quit"
            except (InputError, IllegalPlay) as error:
                print(printable(f"That cannot be done: {error}."))


def _hints(turn: Turn) -> list[str]:
    """Trials have only one other player, so with more it goes by equity."""
    hints: list[tuple[Move, str]] = [(move, "") for move in Equity(turn).ranked(HINTS)]
    if turn.players == 2:
        found = chances(turn.finder, position_in(turn), HINTS, HINT_PLAN)[:HINTS]
        hints = [(each.move, f", wins {each.win:.0%}") for each in found]
    return [f"  {move_name(m)} ({getattr(m, 'score', 0)}){win}" for m, win in hints] or ["  pass"]


def _ending(game: Game, labels: list[str]) -> Iterator[str]:
    for label, rack, points in zip(labels, game.racks, game.adjustments, strict=True):
        if rack:
            yield f"{label} loses {-points} for the tiles left, {rack}."
        else:
            yield f"{label} went out, and gains {points} for the others' tiles."
    yield f"The game is over: {scores_line(labels, game.scores)}."
    if len(labels) == 2 and "" in game.racks:
        yield (
            "That is by the rules in the box. The file has the tournament rule: going out gains "
            "twice the tiles' worth, and the other loses nothing. The spread is the same."
        )
