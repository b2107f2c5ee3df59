"""Banned words, as `--ban` names them: each is a word, or a file of words."""

import logging
import os
import re
from collections.abc import Iterable
from pathlib import Path

from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.errors import InputError
from rowsolver.files.word_files import read_word_file
from rowsolver.wordlists.wordlist import WordList

log = logging.getLogger(__name__)


def read_bans(
    bans: Iterable[str], fold_accents: bool = False, alphabet: Alphabet = ENGLISH
) -> frozenset[str]:
    banned: set[str] = set()
    for ban in bans:
        typed = alphabet.lower(alphabet.folded(ban) if fold_accents else ban)
        words = re.split(r"[,\s]+", typed.strip(", "))
        are_words = all(map(alphabet.is_word, words))
        if os.path.lexists(ban) and not (are_words and Path(ban).is_dir()):
            if are_words:
                log.warning(f"{ban} is a file here, so the words in it are banned, not its name.")
            banned.update(read_word_file(ban, fold_accents, alphabet))
        elif are_words:
            banned.update(words)
        else:
            raise InputError(f"cannot ban {ban!r}: it is neither a word of {alphabet} nor a file")
    return frozenset(banned)


def note_idle_bans(banned: frozenset[str], words: WordList) -> None:
    """A banned word that the list does not have is likely a slip."""
    idle = sorted(word for word in banned if word not in words)
    if idle:
        more = f" and {len(idle) - 3:,} more" if len(idle) > 3 else ""
        log.warning(f"Banned, but not in the word list: {', '.join(idle[:3])}{more}.")
