"""GCG: the file in which players and their programs keep a game, one event to a line."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from unicodedata import normalize

from rowsolver import limits
from rowsolver.board.board import Play
from rowsolver.board.formats.notation import (
    LETTER,
    SQUARE,
    exact_play,
    parse_rack,
    require_our_alphabet,
)
from rowsolver.board.rules import GAMES, RuleSet
from rowsolver.errors import InputError
from rowsolver.files.columns import counted
from rowsolver.files.text import display_name, read_text

log = logging.getLogger(__name__)

_RACK = rf"(?:{LETTER}|[?_]){{1,30}}"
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


class Kind(StrEnum):
    PLAY = "play"
    WITHDRAWN = "withdrawn"
    EXCHANGE = "exchange"
    PASS = "pass"
    CHALLENGE = "challenge"
    TIME = "time"
    TILES_LEFT = "tiles_left"

    @property
    def is_turn(self) -> bool:
        return self in (Kind.PLAY, Kind.EXCHANGE, Kind.PASS)


@dataclass
class Event:
    """As the file has it. `tiles` are those exchanged, or how many; or those left at the end."""

    line: int
    player: int
    kind: Kind
    rack: str
    play: Play | None
    tiles: str
    points: int
    total: int | None
    fault: str = ""  # why its rack was set aside
    note_lines: list[str] = field(default_factory=list)

    @property
    def note(self) -> str:
        return "\n".join(self.note_lines).strip()


@dataclass
class GameRecord:
    source: str
    rules: RuleSet
    nicks: list[str] = field(default_factory=lambda: ["", ""])
    names: list[str] = field(default_factory=lambda: ["", ""])
    title: str = ""
    description: str = ""
    lexicon: str = ""
    events: list[Event] = field(default_factory=list)
    last_racks: list[str] = field(default_factory=lambda: ["", ""])  # of an unfinished game


def is_gcg(text: str) -> bool:
    return bool(re.search(r"(?m)^[ \t]*(#player[12]\s|>[^\n:]{1,200}:)", text))


def gcg_files(named: Iterable[str]) -> list[str]:
    """A folder stands for all its games."""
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
    return parse_gcg(read_board_file(path, rules), path, rules)


def parse_gcg(text: str, path: str | Path, rules: RuleSet) -> GameRecord:
    record = GameRecord(display_name(path), rules)
    if not is_gcg(text):
        raise InputError(f"{record.source} is not a GCG file: it has no #player line and no event")
    runs_on, strays = "", []  # the pragma that a bare line would continue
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
    return record


def _pragma(record: GameRecord, line: str) -> str:
    rules = record.rules
    name, value = [*line[1:].split(None, 1), "", ""][:2]
    if re.fullmatch("player[1-4]", name) and value:
        player, (nick, *full) = int(name[-1]) - 1, value.split()
        for each in (record.nicks, record.names, record.last_racks):
            each += [""] * (player + 1 - len(each))
        if record.nicks[player] not in ("", nick) or (record.events and record.names[player]):
            raise InputError("a second game begins here: put each game in a file of its own")
        if nick in record.nicks[:player] + record.nicks[player + 1 :]:
            raise InputError(f"two players are called {nick!r}")
        record.nicks[player], record.names[player] = nick, " ".join(full) or nick
    elif re.fullmatch(f"rack[1-{len(record.nicks)}]", name) and value:
        record.last_racks[int(name[-1]) - 1] = _rack(value, rules)[0]
    elif name == "incomplete" and re.fullmatch(_RACK, value):
        last = next((each.player for each in record.events[::-1] if each.kind.is_turn), -1)
        record.last_racks[(last + 1) % len(record.nicks)] = _rack(value, rules)[0]
    elif name == "board-layout" and "super" in value.lower():
        raise InputError(f"the game is on a larger board than {rules.size} by {rules.size}")
    elif name in _IGNORED and value.lower() != rules.alphabet.label.lower():
        log.warning(f"{record.source}: ignored #{name} {value[:40]}: {_IGNORED[name]}.")
    elif name in ("title", "lexicon"):
        setattr(record, name, value)
    elif name == "description":
        record.description += value
        _take_rules(record)
    elif name == "note" and record.events:
        record.events[-1].note_lines.append(value)
    return name if name in ("note", "description") else ""


def _take_rules(record: GameRecord) -> None:
    """GCG has no field for them, so our own files name them in the description."""
    told = re.search(rf"(?i)seed -?\d+, ({'|'.join(GAMES)}) rules\.", record.description)
    if told and record.rules.name in GAMES and record.rules.name != (name := told[1].lower()):
        log.warning(f"{record.source} was played by the {name} rules, so those are used.")
        record.rules = GAMES[name].with_alphabet(record.rules.alphabet)


def _event(record: GameRecord, number: int, line: str) -> Event:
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
    if found["play"] and _is_off_the_board(found["play"], rules.size):
        raise InputError(f"{found['play']} needs a larger board than {rules.size} by {rules.size}")
    rack, fault = _rack(found["rack"] or "", rules)
    kind = next(kind for kind in Kind if found[kind] is not None)
    record.last_racks = [""] * len(record.nicks)
    return Event(
        line=number,
        player=record.nicks.index(nick),
        kind=kind,
        rack=rack,
        play=exact_play(found["play"], rules) if found["play"] else None,
        tiles=rules.alphabet.upper(found["exchange"] or found["tiles_left"] or ""),
        points=int(found["points"]),
        total=int(found["total"]) if found["total"] else None,
        fault=fault,
    )


def _rack(text: str, rules: RuleSet) -> tuple[str, str]:
    """Its known tiles, or else what is wrong with it. Here `_` is a tile that nobody noted."""
    require_our_alphabet(text, rules)
    try:
        known = text.replace("_", "")
        return parse_rack(known, rules) if known else "", ""
    except InputError as error:
        return "", str(error)


def _is_off_the_board(play: str, size: int) -> bool:
    square, word = play.upper().split()
    row, column = int(re.sub(r"\D", "", square)), ord(re.sub(r"\d", "", square)) - ord("@")
    along = column if square[0].isdigit() else row
    return max(row, column, along + len(re.sub("[()]", "", word)) - 1) > size


def _why_no_event(text: str, rules: RuleSet) -> str:
    require_our_alphabet(" ".join(text.split()[:3]), rules)
    cause = ""
    if not re.search(r"\s[-+]?\d+(\s|$)", text):
        cause = ": it has no points"
    elif re.search(rf"\d[A-Za-z]?\s+{SQUARE}*[_?]", text):
        cause = ": a tile that was played is not known"
    return f"not an event such as `>name: RACK 8D WORD +32 32`{cause}"
