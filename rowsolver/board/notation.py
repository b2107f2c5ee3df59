"""Reading racks and plays as people type them.

A rack is up to seven letters, with `?` or `_` for a blank. A play is a square and a word: `8D WORD`
(row first) is across, and `D8 WORD` is down. A small letter in it is a blank tile, and a tile that
is on the board already may be written as `.` or in brackets.
"""

import logging
import re
from string import ascii_uppercase
from unicodedata import normalize

from rowsolver.alphabet import WILD
from rowsolver.board.board import EMPTY, Play, square_name
from rowsolver.board.rules import RACK_SIZE, RuleSet
from rowsolver.errors import InputError
from rowsolver.files.columns import counted

log = logging.getLogger(__name__)

# These match a letter of any alphabet, so that a message can name a foreign one.
LETTER = r"[^\W\d_]"
SQUARE = rf"(?:{LETTER}|[.()])"  # This is one character of the word of a play.
_LONGEST_PLAY = 2_000


def require_our_alphabet(tiles: str, rules: RuleSet) -> None:
    """Refuse a text with a tile that these rules do not have, and say what kind it is.

    Other programs put a tile of several letters in brackets, or between bars.
    """
    if found := re.search(r"[\[|]\w+[\]|]", tiles):
        raise InputError(f"{found[0]!r} is a tile of several letters, which we cannot play")
    if stray := next((a for a in tiles if a.isalpha() and not rules.are_squares(a)), None):
        raise InputError(
            f"{stray!r} is a tile of another alphabet than {rules.alphabet}: --alphabet chooses it"
        )


def parse_rack(text: str, rules: RuleSet) -> str:
    """Return a typed rack in capitals and in alphabetical order, with its blanks first."""
    # Self-play comes here on every turn, so a rack that is clean already takes a short cut.
    if len(text) <= RACK_SIZE and text.isalpha() and text.isupper() and rules.are_squares(text):
        return "".join(sorted(text))
    require_our_alphabet(text := normalize("NFC", text), rules)
    if stray := re.search(r"[^\w?,\s]|\d", text):
        raise InputError(
            f"the rack has {stray[0]!r} at position {stray.start() + 1}, "
            "but a tile is a letter, or ? or _ for a blank"
        )
    rack = rules.alphabet.upper("".join(text.replace(",", " ").split())).replace("_", WILD)
    if not 1 <= len(rack) <= RACK_SIZE:
        raise InputError(f"the rack has {len(rack)} tiles, but it holds 1 to {RACK_SIZE}")
    blanks = rules.bag.get(WILD, 0)
    if rack.count(WILD) > blanks:
        raise InputError(f"the rack has {counted(rack.count(WILD), 'blank')}, and the bag {blanks}")
    return "".join(sorted(rack))


def parse_play(text: str, rules: RuleSet) -> Play:
    """Read a play from a person, who may not know that a small letter means a blank tile.

    Three or more letters that are all small are taken for real tiles. Other doubtful cases get a
    notice.
    """
    play = exact_play(text, rules)
    if not (0 <= play.row < rules.size and play.column < rules.size):
        raise InputError(f"there is no square {square_name(play.row, play.column)} on the board")
    word, letters = play.word, play.word.replace(EMPTY, "")
    if letters.islower() and len(letters) > 2:
        log.warning("The play is all in lower case, so its letters were read as tiles, not blanks.")
        return play._replace(word=rules.alphabet.upper(word))
    if len(word) > 1 and (word.islower() or word == word.capitalize() != word.upper()):
        advice = f"type {rules.alphabet.upper(word)} for real ones"
        log.warning(f"In {play}, lower case was read as blank tiles: {advice}.")
    return play


def exact_play(text: str, rules: RuleSet) -> Play:
    """Read a play in which every small letter is meant as a blank, as in a program's file.

    Whether it lies on the board is not checked.
    """
    found = re.fullmatch(
        rf"\s*(?:([0-9]{{1,3}})([A-Za-z])|([A-Za-z])([0-9]{{1,3}}))\s+([.()]*{LETTER}{SQUARE}*)\s*",
        normalize("NFC", text[:_LONGEST_PLAY]),
    )
    if not found:
        raise InputError(f"{text!r} is not a play such as '8D WORD' (across) or 'D8 WORD' (down)")
    require_our_alphabet(found[5], rules)
    row = int(found[1] or found[4]) - 1
    column = ascii_uppercase.index((found[2] or found[3]).upper())
    return Play(row, column, found[1] is not None, re.sub("[()]", "", found[5]))
