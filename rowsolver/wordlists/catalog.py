"""The word lists that have names, and which one is used when none is asked for."""

import logging
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.errors import InputError
from rowsolver.files.alphabets import load_alphabet
from rowsolver.files.text import STANDARD_INPUT
from rowsolver.files.word_files import clean, read_word_file, teller
from rowsolver.wordlists.cache import read_word_list
from rowsolver.wordlists.download import DOWNLOADS
from rowsolver.wordlists.scowl import SIZES, game_words, scowl_words
from rowsolver.wordlists.wordlist import WordList

log = logging.getLogger(__name__)

COURSE_FILE = "words_sorted.txt"


class Bundled(NamedTuple):
    about: str
    read: Callable[[], list[str]]


BUNDLED = {
    "bundled": Bundled("SCOWL up to size 95: has 95% of the course's", partial(scowl_words, 95)),
    "everyday": Bundled("SCOWL up to size 35: words that people know", partial(scowl_words, 35)),
    "game": Bundled("SCOWL up to size 80, for the board; no tournament list", game_words),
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
        if source in ("bundled", "course") and not os.environ.get("ROWSOLVER_WORDS"):
            _require_english(alphabet)
        if source == "bundled" and not os.environ.get("ROWSOLVER_WORDS"):
            log.warning(
                "Using the bundled word list, so scores will differ from the course's; "
                "`rowsolver words get course` fetches its list."
            )
    if (words := _named(source)) is None:
        return read_word_list(source, fold_accents, alphabet)
    if alphabet.letters != ENGLISH.letters:
        try:
            words = clean(words, False, alphabet, teller(source))
        except InputError as error:
            raise InputError(f"{source} {error}") from None
    return WordList(words, str(source), alphabet)


def _require_english(alphabet: Alphabet) -> None:
    if alphabet.letters != ENGLISH.letters:
        raise InputError(f"our own word lists are English: name one for {alphabet} with --words")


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
    source = source or os.environ.get("ROWSOLVER_WORDS")
    if not source:
        _require_english(alphabet)
    if not source and not DOWNLOADS["enable"].is_present():
        log.warning(
            "Using the bundled game list, which is no tournament list; "
            "--words takes one, and `rowsolver words get enable` fetches ENABLE."
        )
        return load_words("game", alphabet=alphabet)
    return load_words(source or "enable", fold_accents=fold_accents, alphabet=alphabet)


def _named(source: str | Path) -> list[str] | None:
    """None for a file."""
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
            return read_word_file(DOWNLOADS[source].path)
        if source != STANDARD_INPUT and not os.path.lexists(source):
            names = ", ".join([*BUNDLED, *DOWNLOADS])
            raise InputError(f"{source!r} is neither a file nor a word list's name ({names})")
    return None
