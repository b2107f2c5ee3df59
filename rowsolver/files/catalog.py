"""Where words come from: the lists that have names, the default one, and banned words.

The bundled lists are all cut from SCOWL by size: the smaller the size, the commoner the words.
"""

import gzip
import logging
import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.errors import InputError
from rowsolver.files import bundled
from rowsolver.files.alphabets import load_alphabet
from rowsolver.files.columns import listed
from rowsolver.files.download import DOWNLOADS
from rowsolver.files.text import STANDARD_INPUT, notices_about
from rowsolver.files.word_files import clean, read_word_list, read_words
from rowsolver.files.wordlist import WordList

log = logging.getLogger(__name__)

COURSE_FILE = "words_sorted.txt"


SIZES = (10, 20, 35, 40, 50, 55, 60, 70, 80, 95)

CREDIT = """SCOWL is by Kevin Atkinson and others. It includes the UK Advanced Cryptics Dictionary:
Copyright (c) J Ross Beresford 1993-1999. All Rights Reserved. See SCOWL-COPYRIGHT."""

_LETTER_PLURALS = {f"{letter}s" for letter in "bcdfghjklmnpqrstvwxyz"}
_UNIT_SYMBOLS = {"csc", "csch", "dkl", "hhd", "kb", "lm", "ln", "lx", "mb", "mf"}


def scowl_words(size: int) -> list[str]:
    """The words up to a SCOWL size."""
    lines = gzip.decompress(bundled.SCOWL.read_bytes())
    if size >= SIZES[-1]:
        return lines.translate(None, b" 0123456789").decode().split()
    largest = str(size)  # sizes have two digits, so they compare as text
    return [line[:-3] for line in lines.decode().splitlines() if line[-2:] <= largest]


def game_words() -> list[str]:
    """Words fit for the board: no single letters, letter plurals or unit symbols."""
    unfit = _LETTER_PLURALS | _UNIT_SYMBOLS
    return [word for word in scowl_words(80) if len(word) > 1 and word not in unfit]


class Bundled(NamedTuple):
    about: str
    read: Callable[[], list[str]]


BUNDLED = {
    "bundled": Bundled("SCOWL up to size 95: has 95% of the course's", partial(scowl_words, 95)),
    "everyday": Bundled("SCOWL up to size 35: words that people know", partial(scowl_words, 35)),
    "game": Bundled("SCOWL up to size 80, for the board; no tournament list", game_words),
}
_STAND_INS = {
    "bundled": "Using the bundled word list, so scores will differ from the course's; "
    "`rowsolver words get course` fetches its list.",
    "game": "Using the bundled game list, which is no tournament list; "
    "--words takes one, and `rowsolver words get enable` fetches ENABLE.",
}
_BY_SIZE = {f"scowl-{size}": size for size in SIZES}


def load_words(
    source: str | Path | None = None,
    *,
    fold_accents: bool = False,
    alphabet: Alphabet | str | Path = ENGLISH,
) -> WordList:
    """A list by name or from a file. With neither, the one that the command line would use.

    `fold_accents` reads é as e, and so on; without it, words outside the `alphabet` are skipped.
    """
    alphabet = load_alphabet(alphabet)
    if source is None:
        source = default_source()
        if source != COURSE_FILE:
            _mention_default(source, alphabet)
    if (words := _named(source)) is None:
        return read_word_list(source, fold_accents, alphabet)
    if alphabet.letters != ENGLISH.letters:
        words = clean(words, source, False, alphabet, notices_about(source))
    return WordList(words, str(source), alphabet)


def _mention_default(name: str, alphabet: Alphabet) -> None:
    """Where the user chose no list, say what they should know about the one that we chose."""
    if os.environ.get("ROWSOLVER_WORDS"):
        return
    if alphabet.letters != ENGLISH.letters:
        raise InputError(f"our own word lists are English: name one for {alphabet} with --words")
    if name in _STAND_INS:
        log.warning(_STAND_INS[name])


def default_source() -> str:
    """$ROWSOLVER_WORDS, the course's file here, the course's download, or the bundled list."""
    if os.environ.get("ROWSOLVER_WORDS"):
        return os.environ["ROWSOLVER_WORDS"]
    if Path(COURSE_FILE).is_file():
        return COURSE_FILE
    return "course" if DOWNLOADS["course"].is_present() else "bundled"


def load_board_words(
    source: str | Path | None = None, *, fold_accents: bool = False, alphabet: Alphabet = ENGLISH
) -> WordList:
    """As `load_words`, but the default is $ROWSOLVER_WORDS, ENABLE, or the bundled game list."""
    if not source:
        ours = "enable" if DOWNLOADS["enable"].is_present() else "game"
        source = os.environ.get("ROWSOLVER_WORDS") or ours
        _mention_default(source, alphabet)
    return load_words(source, fold_accents=fold_accents, alphabet=alphabet)


def _named(source: str | Path) -> list[str] | None:
    """Return the words of the list with this name, or None if the source is a file."""
    if isinstance(source, str):
        if source in BUNDLED:
            return BUNDLED[source].read()
        if source in _BY_SIZE:
            return scowl_words(_BY_SIZE[source])
        if source in DOWNLOADS:
            if not DOWNLOADS[source].is_present():
                raise InputError(
                    f"the {source} list is not here: run `rowsolver words get {source}`"
                )
            return read_words(DOWNLOADS[source].path)
        if source != STANDARD_INPUT and not os.path.lexists(source):
            names = ", ".join([*BUNDLED, *DOWNLOADS])
            raise InputError(f"{source!r} is neither a file nor a word list's name ({names})")
    return None


def read_bans(
    bans: Iterable[str], fold_accents: bool = False, alphabet: Alphabet = ENGLISH
) -> frozenset[str]:
    """Return the words that `--ban` names. Each ban is a word, several words, or a file of them."""
    banned: set[str] = set()
    for ban in bans:
        typed = alphabet.lower(alphabet.folded(ban) if fold_accents else ban)
        words = re.split(r"[,\s]+", typed.strip(", "))
        are_words = all(map(alphabet.is_word, words))
        if os.path.lexists(ban) and not (are_words and Path(ban).is_dir()):
            if are_words:
                log.warning(f"{ban} is a file here, so the words in it are banned, not its name.")
            banned.update(read_words(ban, fold_accents, alphabet))
        elif are_words:
            banned.update(words)
        else:
            raise InputError(f"cannot ban {ban!r}: it is neither a word of {alphabet} nor a file")
    return frozenset(banned)


def note_idle_bans(banned: frozenset[str], words: WordList) -> None:
    """A banned word that the list does not have is likely a slip."""
    idle = sorted(word for word in banned if word not in words)
    if idle:
        log.warning(f"Banned, but not in the word list: {listed(idle, most=3)}.")
