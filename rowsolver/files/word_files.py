"""Reading a word list from a file: its text, then its entries, and then clean words.

A notice tells of each thing that was changed or left out. Cleaning and sorting a list of millions
takes many seconds, so the result for a long list is kept in a cache.
"""

import json
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from rowsolver import limits
from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.errors import InputError
from rowsolver.files.alphabets import NAMES, built_in
from rowsolver.files.columns import counted
from rowsolver.files.text import Say, decode, display_name, notices_about, read_bytes
from rowsolver.files.word_formats import entries_of, is_json, without_header
from rowsolver.files.wordlist import WordList
from rowsolver.files.writing import safe_file

CACHED_FROM_BYTES = 1_000_000

_LINE_END = re.compile("[\r\n]")
_MARKS = "%!*+#$^&~?=<>\u00b0\u2020"  # Lists put these after rare, new or offensive words.


def read_words(
    path: str | Path, fold_accents: bool = False, alphabet: Alphabet = ENGLISH
) -> list[str]:
    """Return the file's words in lower case, in the file's order."""
    data = read_bytes(path, limits.LIST_BYTES)
    return words_in(data, path, fold_accents, alphabet, notices_about(path))


def read_word_list(path: str | Path, fold_accents: bool, alphabet: Alphabet) -> WordList:
    """Return the file's words as a sorted list, from the cache if that has them."""
    data, name, say = read_bytes(path, limits.LIST_BYTES), display_name(path), notices_about(path)
    if len(data) < CACHED_FROM_BYTES:
        return WordList(words_in(data, path, fold_accents, alphabet, say), name, alphabet)

    from importlib.metadata import version

    from platformdirs import user_cache_path

    # The cache has a checksum, the notices and the words. The checksum also covers all that shaped
    # them: the list, the options, our own code, and the libraries that know about letters.
    options = repr([str(Path(name).absolute()), fold_accents, alphabet]).encode()
    cache = user_cache_path("rowsolver", appauthor=False) / f"{zlib.crc32(options):08x}.words"
    here = Path(__file__).parent
    code = map(Path.read_bytes, sorted([*here.glob("*.py"), *here.parent.glob("*.py")]))
    libraries = f"{version('chardet')} {unicodedata.unidata_version}".encode()
    key = zlib.crc32(data, zlib.crc32(b"".join([options, libraries, *code])))
    try:
        checksum, told, codes = cache.read_bytes().split(b"\n", 2)
        is_sound = int(checksum) == zlib.crc32(codes, zlib.crc32(told, key))
    except (OSError, ValueError):
        is_sound = False
    if is_sound:
        words, notices = WordList.of_codes(codes, name, alphabet), json.loads(told)
    else:
        notices = []
        words = WordList(
            words_in(data, path, fold_accents, alphabet, notices.append), name, alphabet
        )
        told = json.dumps(notices).encode()
        with suppress(OSError, InputError):
            cache.parent.mkdir(parents=True, exist_ok=True)
            with safe_file(cache) as file:
                Path(file.name).chmod(0o600)  # The list may be private, so its copy is.
                file.write(b"%d\n%s\n" % (zlib.crc32(words.codes, zlib.crc32(told, key)), told))
                file.write(words.codes)
    for notice in notices:
        say(notice)
    return words


def words_in(
    data: bytes, path: str | Path, fold_accents: bool, alphabet: Alphabet, say: Say
) -> list[str]:
    """Return the words that these bytes of a file hold."""
    # The published lists have nothing but small letters, so they need no decoding and no cleaning.
    is_clean = not data.translate(None, f"{alphabet.letters}\r\n".encode("ascii", "ignore"))
    text = data.decode() if is_clean else decode(data, path, alphabet.written, say)
    _require_within_limits(text, display_name(path))
    if is_clean and (words := text.split()):
        return without_header(words, path, say)
    entries = entries_of(unicodedata.normalize("NFC", text), path, say)
    return clean([*filter(None, entries)], path, fold_accents, alphabet, say)


def _require_within_limits(text: str, name: str) -> None:
    """Refuse a list before its text is split, which takes much more time and memory."""
    if is_json(text):  # It may be all on one line.
        return
    if (lines := text.count("\n")) > limits.LIST_LINES:
        raise InputError(f"{name} has more than the limit of {limits.LIST_LINES:,} lines")
    if lines > limits.LIST_WORDS < lines - len(re.findall("\n(?=[#\r\n])", text)):
        raise InputError(f"{name} has more than the limit of {limits.LIST_WORDS:,} words")
    most = limits.LIST_LINE_CHARACTERS
    if not all(_LINE_END.search(text, n, n + most) for n in range(0, len(text) - most, most)):
        raise InputError(
            f"{name} has a line of over {most:,} characters: put one word on each line"
        )


def clean(
    entries: list[str], path: str | Path, fold_accents: bool, alphabet: Alphabet, say: Say
) -> list[str]:
    """Return the entries that are words of the alphabet, in lower case and without marks."""
    name = display_name(path)
    if not entries:
        raise InputError(f"{name} has no words: it is empty, or all comments")
    if len(entries) > limits.LIST_WORDS:
        raise InputError(f"{name} has more than the limit of {limits.LIST_WORDS:,} words")
    words, marked, skipped, capitalised, respelt = [], [], [], [], {}
    for entry in entries:
        if alphabet.is_word(entry):
            words.append(entry)
            continue
        plain = (alphabet.folded(entry) if fold_accents else entry).rstrip(_MARKS)
        if not alphabet.is_word(word := alphabet.lower(plain)):
            skipped.append(entry)
            continue
        words.append(word)
        if entry[-1] in _MARKS:
            marked.append(entry)
        if plain != plain.lower():
            capitalised.append(plain)
        if entry.rstrip(_MARKS).strip(alphabet.letters + alphabet.capitals):
            respelt[entry] = word
    if skipped:
        outside = _some(skipped, f" outside {alphabet}") + _advice(skipped, len(words), alphabet)
        if not words:
            raise InputError(f"{name} has no usable word: it has only {outside}")
        say(f"skipped {'most of the list: ' if len(skipped) > len(words) else ''}{outside}")
    if marked:
        say(f"dropped the mark after {_some(marked)}")
    if respelt:
        new = Counter(respelt.values())
        already = Counter(word for word in words if word in new) - new
        merged = len({*map(str.lower, respelt)}) - len(new) + len(already)
        entry, word = next(iter(respelt.items()))
        example = f"{counted(len(respelt), 'entry')}, such as {entry!r} as {word!r}"
        say(f"respelt {example}, which merged {counted(merged, 'word')}")
    if 0 < len(capitalised) < len(words) / 2:
        say(f"lower-cased {_some(capitalised, ' with capitals')}, so these are playable too")
    return words


def _some(entries: list[str], kind: str = "") -> str:
    """Count the entries and show a few, as in "2 entries with capitals, such as 'Al', 'Bo'"."""
    examples = ", ".join(repr(entry[:30]) for entry in entries[:3])
    return f"{counted(len(entries), 'entry')}{kind}, such as {examples}"


def _advice(skipped: list[str], kept: int, alphabet: Alphabet) -> str:
    """Return the options that would keep the skipped entries, to end a notice with."""

    def count_words(entries: Iterable[str], letters: Alphabet) -> int:
        return sum(bool(letters.is_word(letters.lower(each).rstrip(_MARKS))) for each in entries)

    # Another alphabet means other tiles, so one is named only if many words need its own letters.
    sample = [*filter(str.isalpha, skipped[:: len(skipped) // 2000 + 1])]
    others = (each for each in map(built_in, NAMES) if each.letters != ENGLISH.letters)
    saved = {other: count_words(sample, other) for other in others}
    most, advice = max(saved.values()), ""
    if len(skipped) > kept / 10 and most > len(sample) / 2:
        # Of those that keep about as many, the smallest is the likeliest to be meant.
        best = min((other for other in saved if saved[other] >= 0.98 * most), key=len)
        advice = f"; --alphabet {best.name} would keep most of them"
    if advice and len(skipped) > 10_000:
        return advice
    if accented := count_words(map(alphabet.folded, skipped), alphabet):
        return f"; --fold-accents would keep {accented:,} of them{advice}"
    return advice or ("; see --alphabet for other letters" if len(sample) > kept else "")
