"""Where words come from: the lists that have names, the default one, and banned words.

The bundled lists are all cut from one file of SCOWL, in which each line has a word and its "size".
The smaller the size, the commoner the word.

The lists that we cannot ship are downloaded. Each comes from a fixed commit of its publisher's, and
is kept only if its checksum is right. Nothing else in rowsolver uses the network.
"""

import gzip
import logging
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.errors import InputError
from rowsolver.files import bundled
from rowsolver.files.alphabets import load_alphabet
from rowsolver.files.columns import listed
from rowsolver.files.text import STANDARD_INPUT, notices_about
from rowsolver.files.word_files import clean, read_word_list, read_words
from rowsolver.files.wordlist import WordList
from rowsolver.files.writing import write_file

log = logging.getLogger(__name__)

COURSE_FILE = "words_sorted.txt"
SIZES = (10, 20, 35, 40, 50, 55, 60, 70, 80, 95)
CREDIT = """SCOWL is by Kevin Atkinson and others. It includes the UK Advanced Cryptics Dictionary:
Copyright (c) J Ross Beresford 1993-1999. All Rights Reserved. See SCOWL-COPYRIGHT."""


def _scowl_words(size: int) -> list[str]:
    """Return the words up to a SCOWL size."""
    lines = gzip.decompress(bundled.SCOWL.read_bytes())
    if size >= SIZES[-1]:  # This is the default list, so it takes the quickest way.
        return lines.translate(None, b" 0123456789").decode().split()
    largest = str(size)  # All sizes have two digits, so they can be compared as text.
    return [line[:-3] for line in lines.decode().splitlines() if line[-2:] <= largest]


def _game_words() -> list[str]:
    """Return words that suit the board: no single letters, plurals of letters or units' symbols."""
    unfit = {f"{letter}s" for letter in "bcdfghjklmnpqrstvwxyz"}
    unfit.update("csc csch dkl hhd kb lm ln lx mb mf".split())
    return [word for word in _scowl_words(80) if len(word) > 1 and word not in unfit]


class Bundled(NamedTuple):
    """A list that ships with the package: what it is, and a function that returns its words."""

    about: str
    read: Callable[[], list[str]]


BUNDLED = {
    "bundled": Bundled("SCOWL up to size 95: has 95% of the course's", partial(_scowl_words, 95)),
    "everyday": Bundled("SCOWL up to size 35: words that people know", partial(_scowl_words, 35)),
    "game": Bundled("SCOWL up to size 80, for the board; no tournament list", _game_words),
}
_BY_SIZE = {f"scowl-{size}": size for size in SIZES}


class Download(NamedTuple):
    """A published list: what it is, where it comes from, and its checksum and size in bytes."""

    about: str
    url: str
    sha256: str
    size: int

    @property
    def path(self) -> Path:
        """The list's place in the user's data folder."""
        from platformdirs import user_data_path

        return user_data_path("rowsolver", appauthor=False) / self.url.rpartition("/")[2]

    def is_present(self) -> bool:
        """Return whether there is a file in the list's place."""
        return self.path.is_file()

    def is_intact(self) -> bool:
        """Return whether that file is just what was published."""
        return self.is_present() and sha256(self.path.read_bytes()).hexdigest() == self.sha256

    def fetch(self, on_bytes: Callable[[int], object]) -> None:
        """Download, check and store the list. `on_bytes` is told how many bytes have come."""
        from http.client import HTTPException
        from ssl import SSLCertVerificationError
        from urllib.request import urlopen

        try:
            response = urlopen(self.url, timeout=30)
        except (OSError, HTTPException) as error:
            reason = getattr(error, "reason", error)
            advice = "if you are offline,"
            if isinstance(reason, SSLCertVerificationError):
                advice = (
                    "the server's certificate could not be checked. On a Mac with Python from "
                    "python.org, run `Install Certificates.command` in its Applications folder; or"
                )
            raise InputError(
                f"cannot download {self.url} ({reason}): {advice} fetch it elsewhere and save it "
                f"as {self.path}"
            ) from error
        content = b""
        with response, suppress(OSError, HTTPException):  # A broken line leaves it too short.
            while len(content) <= self.size and (piece := response.read(1 << 16)):
                content += piece
                on_bytes(len(content))
        if len(content) < self.size:
            raise InputError(
                f"the download was cut off after {len(content):,} of {self.size:,} bytes, "
                "and was not kept: try again"
            )
        if sha256(content).hexdigest() != self.sha256:
            raise InputError(f"the download from {self.url} failed its checksum and was not kept")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_file(self.path, content)


DOWNLOADS = {
    "course": Download(
        "the course's words_sorted.txt",
        "https://raw.githubusercontent.com/ikokkari/ScrabbleRow/"
        "57608cd05541b9d7bfa34df82d6189f13b86b960/words_sorted.txt",
        "91b3b1505e00cd8f858c334e12d1e31a365a48b18aa8803ae18ed7f71fd58a48",
        4_234_900,
    ),
    "enable": Download(
        "ENABLE, a public-domain list for word games",
        "https://raw.githubusercontent.com/norvig/pytudes/"
        "414fe258a4181c2a819959d9a29bfcbe4c4b19c7/ipynb/enable1.txt",
        "d3fbe8485022088fcf527edcde2fbdc18b4bbc141ac58123c9adb462e086eaf7",
        1_916_146,
    ),
}

# Each of these is the default only while a better list has not been downloaded.
_SECOND_BEST = {
    "bundled": "Using the bundled word list, so scores will differ from the course's; "
    "`rowsolver words get course` fetches its list.",
    "game": "Using the bundled game list, which is no tournament list; "
    "--words takes one, and `rowsolver words get enable` fetches ENABLE.",
}


def load_words(
    source: str | Path | None = None,
    *,
    fold_accents: bool = False,
    alphabet: Alphabet | str | Path = ENGLISH,
) -> WordList:
    """Return the word list that has this name, or that is in this file.

    With no `source`, it is the list that the command line would use. `alphabet` is an Alphabet, or
    its name or file, and words with other letters are skipped. `fold_accents` first reads é as e,
    and so on.
    """
    alphabet = load_alphabet(alphabet)
    if source is None:
        source = default_source()
        if source != COURSE_FILE:
            _mention_default(source, alphabet)
    words = _named_list(source) if isinstance(source, str) else None
    if words is None:
        return read_word_list(source, fold_accents, alphabet)
    if alphabet.letters != ENGLISH.letters:
        words = clean(words, source, False, alphabet, notices_about(source))
    return WordList(words, str(source), alphabet)


def load_board_words(
    source: str | Path | None = None, *, fold_accents: bool = False, alphabet: Alphabet = ENGLISH
) -> WordList:
    """Do as `load_words`, but default to $ROWSOLVER_WORDS, then ENABLE, then the game list."""
    if not source:
        ours = "enable" if DOWNLOADS["enable"].is_present() else "game"
        source = os.getenv("ROWSOLVER_WORDS") or ours
        _mention_default(source, alphabet)
    return load_words(source, fold_accents=fold_accents, alphabet=alphabet)


def default_source() -> str:
    """Return the name or the file of the list for rows, for when the user has named none."""
    if chosen := os.getenv("ROWSOLVER_WORDS"):
        return chosen
    if Path(COURSE_FILE).is_file():
        return COURSE_FILE
    return "course" if DOWNLOADS["course"].is_present() else "bundled"


def _mention_default(name: str, alphabet: Alphabet) -> None:
    """If the user chose no list, say what they should know about the one that we chose."""
    if os.getenv("ROWSOLVER_WORDS"):
        return
    if alphabet.letters != ENGLISH.letters:
        raise InputError(f"our own word lists are English: name one for {alphabet} with --words")
    if name in _SECOND_BEST:
        log.warning(_SECOND_BEST[name])


def _named_list(name: str) -> list[str] | None:
    """Return the words of the list with this name, or None if it is the name of a file."""
    if name in BUNDLED:
        return BUNDLED[name].read()
    if name in _BY_SIZE:
        return _scowl_words(_BY_SIZE[name])
    if download := DOWNLOADS.get(name):
        if not download.is_present():
            raise InputError(f"the {name} list is not here: run `rowsolver words get {name}`")
        return read_words(download.path)
    if name != STANDARD_INPUT and not os.path.lexists(name):
        names = ", ".join(BUNDLED | DOWNLOADS)
        raise InputError(f"{name!r} is neither a file nor a word list's name ({names})")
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
    """Give a notice of banned words that the list does not have, since they are likely slips."""
    if idle := sorted(word for word in banned if word not in words):
        log.warning(f"Banned, but not in the word list: {listed(idle, most=3)}.")
