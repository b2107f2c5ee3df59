"""Cleaning and sorting a list of millions takes many seconds, so the result is kept."""

import json
import zlib
from contextlib import suppress
from pathlib import Path

from rowsolver import limits
from rowsolver.alphabet import Alphabet
from rowsolver.errors import InputError
from rowsolver.files.atomic import atomic_file
from rowsolver.files.text import display_name, read_bytes
from rowsolver.files.word_files import teller, words_in
from rowsolver.wordlists.wordlist import WordList

CACHED_FROM_BYTES = 5_000_000
_FAILURES = OSError, ValueError, InputError


def read_word_list(path: str | Path, fold_accents: bool, alphabet: Alphabet) -> WordList:
    data, name, notices = read_bytes(path, limits.LIST_BYTES), display_name(path), []
    is_long = len(data) >= CACHED_FROM_BYTES
    how = repr([str(Path(name).absolute()), fold_accents, alphabet]).encode()
    stamp = zlib.crc32(data, zlib.crc32(how + _readers())) if is_long else 0
    try:
        if is_long:
            with suppress(*_FAILURES), _file_for(how).open("rb") as file:
                check, header, codes = file.readline(), file.readline(), file.read()
                if int(check) == zlib.crc32(codes, zlib.crc32(header, stamp)):
                    notices = json.loads(header)
                    return WordList.of_codes(codes, name, alphabet)
        words = WordList(
            words_in(data, path, fold_accents, alphabet, notices.append), name, alphabet
        )
    finally:
        for notice in notices:
            teller(path)(notice)
    if is_long:
        header = json.dumps(notices).encode() + b"\n"
        with suppress(*_FAILURES):
            _file_for(how).parent.mkdir(parents=True, exist_ok=True)
            with atomic_file(_file_for(how)) as new:
                new.write(b"%d\n%s" % (zlib.crc32(words.codes, zlib.crc32(header, stamp)), header))
                new.write(words.codes)
    return words


def _readers() -> bytes:
    """The code that made a cached list, so that an upgrade makes it stale."""
    names = "alphabet files/word_files files/word_formats wordlists/wordlist"
    return b"".join((Path(__file__).parents[1] / f"{n}.py").read_bytes() for n in names.split())


def _file_for(how: bytes) -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("rowsolver", appauthor=False) / f"{zlib.crc32(how):08x}.words"
