"""GCG, the file in which players and their programs keep a game: reading, replaying and writing it.

A line that starts with `#` names a player, or holds a note or a setting. A line that starts with
`>` is an *event*: the player, their rack, what happened, the points and the running total.

    #player1 one Ann Lee
    >one: DINNVWY 8D WINDY +32 32      A play. Tiles already there are dots, or spelt out.
    >two: AJMSUWY -JW +0 0             An exchange. A bare - is a pass.
    >one: DEIILTZ -- -24 55            The last play is taken back.
    >two: ADDIPYZ (challenge) +5 320   A bonus. A penalty is written (time).
    >one: (OPEG) +14 345               The player went out, and gains for the tiles left.

Real files vary a lot, so whatever can be read is read, and what does not add up is noted as a fault
of its event. Reading also plays the events through on a board, which gives the position before
each.
"""

import logging
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args
from unicodedata import normalize

from rowsolver import limits
from rowsolver.alphabet import ENGLISH
from rowsolver.board.board import (
    EMPTY,
    Board,
    Exchange,
    Move,
    Play,
    Position,
    as_rack_tiles,
    move_name,
    without,
)
from rowsolver.board.game import Game, GameState
from rowsolver.board.notation import LETTER, SQUARE, exact_play, parse_rack, require_our_alphabet
from rowsolver.board.rules import GAMES, RACK_SIZE, RuleSet
from rowsolver.board.scorer import IllegalPlay, WordScore, score_play
from rowsolver.errors import InputError
from rowsolver.files.columns import counted
from rowsolver.files.text import display_name, read_text

log = logging.getLogger(__name__)

_RACK = rf"(?:{LETTER}|[?_]){{1,30}}"
# These `#` lines get a notice, which says why they have no effect.
_IGNORED = {
    "board-layout": "--game chooses the board",
    "tile-distribution": "--alphabet chooses the tiles",
    "game-type": "it is read as the classic game",
}
_EVENT = re.compile(
    rf"""(?:(?P<rack>{_RACK})\s+)?
    (?:(?P<play>(?:\d{{1,2}}[A-Za-z]|[A-Za-z]\d{{1,2}})\s+{SQUARE}{{1,60}})
      |(?P<withdrawn>--)
      |-(?P<exchange>{_RACK}|[1-7])
      |(?P<pass>-0?)
      |\((?P<challenge>(?i:challenge))\)
      |\((?P<time>time)\)
      |\((?P<tiles_left>(?:{_RACK})?)\))
    \s+\+?(?P<points>-?\d{{1,9}})(?:\s+\+?(?P<total>-?\d{{1,9}}))?(?:\s.*)?""",
    re.VERBOSE,
)


Kind = Literal["play", "withdrawn", "exchange", "pass", "challenge", "time", "tiles_left"]
# These kinds of event are no turn. Each has the words that a review shows for it.
_BETWEEN_TURNS = {
    "withdrawn": "play taken back",
    "challenge": "challenge bonus",
    "time": "time penalty",
    "tiles_left": "tiles left: {}",
}


@dataclass
class Event:
    """One `>` line of a file. `player` counts from 0, and `rack` has only the known tiles."""

    player: int
    kind: Kind
    rack: str
    line: int = 0
    move: Move = None
    tiles_left: str = ""
    points: int = 0
    total: int | None = None  # This is the running total that the file gives, if it gives one.
    faults: list[str] = field(default_factory=list)  # These say where the file does not add up.
    note_lines: list[str] = field(default_factory=list)

    # The rest is filled in when the game is played through.
    turn: int | None = None  # It counts plays, exchanges and passes from 1.
    tiles_held: int = 0  # The file may show only some of them.
    words: tuple[WordScore, ...] = ()
    is_withdrawn: bool = False
    totals: tuple[int, ...] = ()  # They add up the file's points, even where our scores differ.
    before: Position = field(init=False)
    board_after: Board = field(init=False)

    @property
    def is_turn(self) -> bool:
        """Whether this is a play, an exchange or a pass."""
        return self.kind not in _BETWEEN_TURNS

    @property
    def note(self) -> str:
        """The text of the `#note` lines that follow the event."""
        return "\n".join(self.note_lines).strip()

    def __str__(self) -> str:
        if self.is_turn:
            return move_name(self.move)
        return _BETWEEN_TURNS[self.kind].format(self.tiles_left)


@dataclass
class GameRecord:
    """All that a file tells of a game. `source` is the file's name, for messages.

    `nicks` are the short names that events use, and `names` are the full ones. An unfinished game
    may have `last_racks`, by player. `last_position` is the one after the last event.
    """

    source: str
    rules: RuleSet
    nicks: list[str]
    names: list[str]
    last_racks: dict[int, str] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)
    title: str = ""
    description: str = ""
    lexicon: str = ""
    last_position: Position = field(init=False)

    @property
    def turns(self) -> list[Event]:
        """The events that are plays, exchanges or passes."""
        return [event for event in self.events if event.is_turn]

    @property
    def next_player(self) -> int:
        """The player whose turn it is after the events so far."""
        return (self.turns[-1].player + 1) % len(self.nicks) if self.turns else 0

    @property
    def labels(self) -> list[str]:
        """The players' full names, or their short ones if the full ones do not tell them apart."""
        return self.names if len(set(self.names)) == len(self.names) else self.nicks


# Reading


def is_gcg(text: str) -> bool:
    """Tell whether a text has a `#player` line or an event."""
    return bool(re.search(r"(?m)^[ \t]*(#player[12]\s|>[^\n:]{1,200}:)", text))


def gcg_files(named: Iterable[str]) -> list[str]:
    """Return the files with these names, each once. A folder stands for all the games in it."""
    files = []
    for name in named:
        inside = [str(p) for p in sorted(Path(name).rglob("*.[gG][cC][gG]")) if p.name[0] != "."]
        if Path(name).is_dir() and not inside:
            raise InputError(f"{name} has no .gcg files")
        files += inside or [name]
    return [*dict.fromkeys(files)]


def read_board_file(path: str | Path, rules: RuleSet) -> str:
    """Return the text of a game or a position, with each accented letter as one character."""
    return normalize("NFC", read_text(path, limits.BOARD_FILE_BYTES, rules.alphabet.written))


def read_gcg(path: str | Path, rules: RuleSet) -> GameRecord:
    """Read the game in a file. It is played by `rules`, unless it is ours and names others."""
    return parse_gcg(read_board_file(path, rules), path, rules)


def parse_gcg(text: str, path: str | Path, rules: RuleSet) -> GameRecord:
    """Do as `read_gcg` does, for the text of a file that was read already."""
    record = GameRecord(display_name(path), rules, nicks=["", ""], names=["", ""])
    if not is_gcg(text):
        raise InputError(f"{record.source} is not a GCG file: it has no #player line and no event")
    runs_on = ""  # This is the `#` line that a bare line would continue, if there is one.
    strays = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        try:
            if line.startswith(">") and (":" in line or not runs_on):
                runs_on = ""
                record.events.append(_event(record, number, line[1:]))
                limits.require_between("the events", len(record.events), 0, limits.GAME_EVENTS)
            elif line.startswith("#"):
                runs_on = _pragma(record, re.sub("^#-", f"#{runs_on or 'note'} ", line))
            elif line and runs_on:
                _pragma(record, f"#{runs_on} {line}")
            elif line and not line.startswith("```"):
                strays.append(number)
        except InputError as error:
            raise InputError(f"{record.source}, line {number}: {error}") from None
    if strays:
        lines = f"{counted(len(strays), 'line')} with no event"
        log.warning(f"{record.source}: passed over {lines}, from line {strays[0]} on.")
    record.names = [name or nick for name, nick in zip(record.names, record.nicks, strict=True)]

    # GCG has no field for the rules, so our own files name them in the description.
    named = re.search(rf"seed -?\d+, ({'|'.join(GAMES)}) rules\.", record.description.lower())
    if named and rules.name in GAMES and rules.name != named[1]:
        log.warning(f"{record.source} was played by the {named[1]} rules, so those are used.")
        record.rules = GAMES[named[1]].with_alphabet(rules.alphabet)
    _replay(record)
    return record


def _pragma(record: GameRecord, line: str) -> str:
    """Apply a `#` line to the record. Return its name if a bare line may continue it."""
    rules = record.rules
    name, value = [*line[1:].split(None, 1), "", ""][:2]
    if re.fullmatch("player[1-4]", name) and value:
        player, (nick, *full) = int(name[-1]) - 1, value.split()
        for each in (record.nicks, record.names):
            each += [""] * (player + 1 - len(each))
        if record.nicks[player] not in ("", nick) or (record.events and record.names[player]):
            raise InputError("a second game begins here: put each game in a file of its own")
        if nick in record.nicks[:player] + record.nicks[player + 1 :]:
            raise InputError(f"two players are called {nick!r}")
        record.nicks[player], record.names[player] = nick, " ".join(full) or nick
    elif re.fullmatch(f"rack[1-{len(record.nicks)}]", name) and value:
        record.last_racks[int(name[-1]) - 1] = _rack(value, rules)[0]
    elif name == "incomplete" and re.fullmatch(_RACK, value):
        record.last_racks[record.next_player] = _rack(value, rules)[0]
    elif name == "board-layout" and "super" in value.lower():
        raise InputError(f"the game is on a larger board than {rules.size} by {rules.size}")
    elif name in _IGNORED and value.lower() != rules.alphabet.label.lower():
        log.warning(f"{record.source}: ignored #{name} {value[:40]}: {_IGNORED[name]}.")
    elif name in ("title", "lexicon"):
        setattr(record, name, value)
    elif name == "description":
        record.description += value
    elif name == "note" and record.events:
        record.events[-1].note_lines.append(value)
    return name if name in ("note", "description") else ""


def _event(record: GameRecord, number: int, line: str) -> Event:
    """Read the event on the line with this number. `line` comes without its `>`."""
    rules = record.rules
    known = [nick for nick in record.nicks if nick and line.startswith(f"{nick}:")]
    nick = max(known, key=len) if known else line.partition(":")[0]
    rest, nick = line[len(nick) + 1 :], nick.strip()
    if nick not in record.nicks:
        if "" not in record.nicks:
            both = " and ".join(record.nicks)
            raise InputError(f"{nick[:40]!r} is neither of the players, {both}")
        record.nicks[record.nicks.index("")] = nick
    found = _EVENT.fullmatch(re.sub("[\u2212\u2013]", "-", " ".join(rest.split())))
    if not found or not nick:
        raise InputError(_why_no_event(rest, rules))
    rack, faults = _rack(found["rack"] or "", rules)
    kind = next(kind for kind in get_args(Kind) if found[kind] is not None)
    move: Move = None
    if kind == "play":
        move, size = exact_play(found[kind], rules), rules.size
        if max(move.squares()[-1]) >= size:
            raise InputError(f"{found[kind]} needs a larger board than {size} by {size}")
    elif kind == "exchange":
        move = Exchange(rules.alphabet.upper(found[kind]))  # This may be only their number.
    record.last_racks.clear()
    return Event(
        record.nicks.index(nick),
        kind,
        rack,
        line=number,
        move=move,
        tiles_left=rules.alphabet.upper(found["tiles_left"] or ""),
        points=int(found["points"]),
        total=int(found["total"]) if found["total"] else None,
        faults=faults,
    )


def _rack(text: str, rules: RuleSet) -> tuple[str, list[str]]:
    """Return a rack's known tiles and its faults. One with a fault counts as not known.

    In GCG, `_` is not a blank, but a tile that nobody noted.
    """
    require_our_alphabet(text, rules)
    try:
        known = text.replace("_", "")
        return parse_rack(known, rules) if known else "", []
    except InputError as error:
        return "", [str(error)]


def _why_no_event(text: str, rules: RuleSet) -> str:
    """Return the message for a `>` line that cannot be read, with the cause if that is plain."""
    require_our_alphabet(" ".join(text.split()[:3]), rules)
    cause = ""
    if not re.search(r"\s[-+]?\d+(\s|$)", text):
        cause = ": it has no points"
    elif re.search(rf"\d[A-Za-z]?\s+{SQUARE}*[_?]", text):
        cause = ": a tile that was played is not known"
    return f"not an event such as `>name: RACK 8D WORD +32 32`{cause}"


# Playing the events through on a board


def _replay(record: GameRecord) -> None:
    """Play the events through on a board, and fill in the position and totals of each."""
    board, players = Board(rules=record.rules), len(record.nicks)
    totals, held = [0] * players, [RACK_SIZE] * players
    bag = bag_before_last_play = sum(record.rules.bag.values()) - sum(held)
    turn = scoreless = 0
    last_play: Event | None = None  # This one could still be taken back.
    drift = Counter[int]()  # A wrong total is reported once, and not on every line after it.

    # The position at the end is the one before a turn that has not been taken yet.
    upcoming = Event(record.next_player, "pass", record.last_racks.get(record.next_player, ""))
    for event in [*record.events, upcoming]:
        player, where = event.player, f"{record.source}, line {event.line}"
        scores = totals[player], max(totals[:player] + totals[player + 1 :])
        event.before = Position(board, event.rack or None, None, scores, scoreless)
        event.tiles_held = held[player]
        if event.is_turn:
            event.turn = turn = turn + 1
            scoreless, last_play = 0 if event.points else scoreless + 1, None
        if isinstance(event.move, Play):
            try:
                scored = score_play(board, event.move)
            except IllegalPlay as error:
                raise InputError(f"{where}: {event.move} cannot be played: {error}") from None
            if (ours := scored.play.score) != event.points:
                event.faults.append(f"the file scores it {event.points}, but we get {ours}")
            event.move, event.words, board = scored.play, scored.words, board.after(scored.play)
            last_play, bag_before_last_play = event, bag
            drawn = min(bag, placed := len(board.last_squares))
            held[player] += drawn - placed
            bag -= drawn
        elif event.kind == "withdrawn":
            if not last_play or last_play.player != player:
                raise InputError(f"{where}: there is no play of that player's to take back")
            board, bag = last_play.before.board, bag_before_last_play
            held[player], event.points = last_play.tiles_held, -last_play.points
            scoreless = last_play.before.scoreless_turns + 1
            last_play.is_withdrawn, last_play = True, None
        totals[player] += event.points
        event.board_after, event.totals = board, tuple(totals)
        if event.total is not None:
            if (gap := event.total - totals[player]) not in (0, drift[player]):
                event.faults.append(
                    f"the file's total is {event.total}, but its points add up to {totals[player]}"
                )
            drift[player] = gap
    record.last_position = upcoming.before


def position_at(record: GameRecord, turn: int | None) -> Position:
    """Return the position before a turn (counted from 1), or for None the one at the end."""
    if len(record.nicks) > 2:
        log.warning("The game has more than two players, but a position counts on only one other.")
    turns = record.turns
    if turn is None or turn == len(turns) + 1:
        return record.last_position
    if not 1 <= turn <= len(turns):
        has = counted(len(turns), "turn")
        raise InputError(f"{record.source} has {has}, so there is no turn {turn}")
    event = turns[turn - 1]
    if 0 < len(event.rack) < event.tiles_held:
        log.warning(f"The file has only part of the rack at turn {turn}: {event.rack}.")
    return event.before


def catch_up(state: GameState, record: GameRecord) -> None:
    """Play the turns of an unfinished game on a freshly dealt state, so that it can go on."""
    if len(record.nicks) != len(state.racks):
        raise InputError(f"{record.source} has {len(record.nicks)} players, not {len(state.racks)}")
    state.player = record.turns[0].player if record.turns else 0
    for event in record.events:
        try:
            if state.is_over or event.kind == "tiles_left":
                raise InputError("the game is over")
            if event.turn:
                _repeat_turn(state, event)
        except InputError as error:
            where = f"{record.source}, line {event.line}"
            raise InputError(f"cannot go on from {where}: {error}") from None
        # A state knows only turns, so a bonus or a penalty is added to the player's last one.
        turns = list(state.history)
        own = [number for number, turn in enumerate(turns) if turn.player == event.player]
        if event.kind in ("challenge", "time") and own:
            last = own[-1]
            turns[last] = turns[last]._replace(score=turns[last].score + event.points)
        state.history, state.scores = tuple(turns), event.totals
    if state.is_over:
        raise InputError(f"the game in {record.source} is over")
    for player, rack in sorted(record.last_racks.items()):
        state.deal(player, rack)


def _repeat_turn(state: GameState, event: Event) -> None:
    """Make the move of an event, after giving its player the tiles that the file shows."""
    player, move, used = event.player, event.move, ""
    if player != state.player:
        raise InputError("it is the other player's turn")
    if isinstance(move, Play):
        used = as_rack_tiles(state.board.new_tiles(move).values())
    elif move:
        used = move.tiles
        if used.isdigit():  # The file tells only how many were exchanged, so any will do.
            used = (event.rack + state.racks[player])[: int(used)]
        move = Exchange(used)
    state.deal(player, event.rack + without(used, event.rack))
    if isinstance(move, Play):
        move = move._replace(score=event.points, leave=without(state.racks[player], used))
    state.play(None if event.is_withdrawn else move)


# Writing


def as_gcg(game: Game, names: list[str], description: str) -> str:
    """Return the text of a game's file. As other programs expect, player 1 went first."""
    nicks = [re.sub(r"\W", "_", name) for name in names]
    if len(set(nicks)) < len(nicks):
        nicks = [f"{nick}_{n}" for n, nick in enumerate(nicks, 1)]
    order = [*range(game.first, len(names)), *range(game.first)]
    lines = ["#character-encoding UTF-8", f"#description {' '.join(description.split())}"]
    if (alphabet := game.board.rules.alphabet) != ENGLISH:
        lines.append(f"#tile-distribution {alphabet.label}")
    for number, player in enumerate(order, 1):
        lines.append(f"#player{number} {nicks[player]} {' '.join(names[player].split())}")
    board, totals = Board(rules=game.board.rules), [0] * len(names)
    for turn in game.turns:
        move = turn.move
        totals[turn.player] += turn.score
        if isinstance(move, Play):
            new = board.new_tiles(move)
            word = "".join(new.get(square, EMPTY) for square in move.squares())
            text = str(move._replace(word=word))
            board = board.after(move)
        else:
            text = f"-{move.tiles if move else ''}"
        nick, total = nicks[turn.player], totals[turn.player]
        lines.append(f">{nick}: {turn.rack} {text} {turn.score:+} {total}")
    left = "".join(game.racks)
    if not game.adjustments:
        lines += [f"#rack{n} {game.racks[player]}" for n, player in enumerate(order, 1)]
    elif len(names) == 2 and "" in game.racks:
        # Other programs expect the tournament rule: one line, for twice the other rack's value.
        points = 2 * game.adjustments[out := game.racks.index("")]
        lines.append(f">{nicks[out]}: ({left}) {points:+} {totals[out] + points}")
    else:
        for player in sorted(order, key=game.racks.__getitem__):
            rack, points = game.racks[player], game.adjustments[player]
            # Without the space in front, Quackle takes this line for a play.
            text = f"{rack} ({rack or left}) {points:+} {game.scores[player]}"
            lines.append(f"{' ' if len(names) == 2 else ''}>{nicks[player]}: {text}")
    return "\n".join([*lines, ""])
