"""The word lists that have names, and which one is used when none is asked for."""

from __future__ import annotations

import logging
import os
from functools import partial
from pathlib import Path
from typing import Callable, NamedTuple

from rowsolver.errors import InputError
from rowsolver.files.text import STANDARD_INPUT, display_name
from rowsolver.files.word_files import read_word_file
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


def load_words(source: str | Path | None = None, *, fold_accents: bool = False) -> WordList:
    """A list by name or from a file. With neither, the one that the command line would use.

    `fold_accents` reads é as e, and so on; without it such words are skipped.
    """
    if source is None:
        source = default_source()
        if source == "bundled" and not os.environ.get("ROWSOLVER_WORDS"):
            log.warning(
                "Using the bundled word list, so scores will differ from the course's; "
                "`rowsolver words get course` fetches its list."
            )
    return WordList(_read(source, fold_accents), display_name(source))


def default_source() -> str:
    """$ROWSOLVER_WORDS, the course's file here, the course's download, or the bundled list."""
    if os.environ.get("ROWSOLVER_WORDS"):
        return os.environ["ROWSOLVER_WORDS"]
    if Path(COURSE_FILE).is_file():
        return COURSE_FILE
    return "course" if DOWNLOADS["course"].is_present() else "bundled"


def load_board_words(source: str | Path | None = None, *, fold_accents: bool = False) -> WordList:
    """As `load_words`, but the default is $ROWSOLVER_WORDS, ENABLE, or the bundled game list."""
    source = source or os.environ.get("ROWSOLVER_WORDS")
    if not source and not DOWNLOADS["enable"].is_present():
        log.warning(
            "Using the bundled game list, which is no tournament list; "
            "--words takes one, and `rowsolver words get enable` fetches ENABLE."
        )
        return load_words("game")
    return load_words(source or "enable", fold_accents=fold_accents)


def _read(source: str | Path, fold_accents: bool) -> list[str]:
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
    return read_word_file(source, fold_accents)
