"""Reading a word list from a file: its text, then its format's entries, then clean words."""

import logging
import re
import unicodedata
from collections import Counter
from pathlib import Path

from rowsolver import limits
from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.errors import InputError
from rowsolver.files.alphabets import NAMES, built_in
from rowsolver.files.columns import counted
from rowsolver.files.text import decoded, display_name, format_suffix, read_bytes
from rowsolver.files.word_formats import Say, entries_of, is_json, without_header

log = logging.getLogger(__name__)

_LINE_END = re.compile("[\r\n]")
_MARKS = "%!*+#$^&~?=<>\u00b0\u2020"  # lists put these after rare, new or offensive words


def read_word_file(
    path: str | Path, fold_accents: bool = False, alphabet: Alphabet = ENGLISH
) -> list[str]:
    """The file's words in lower case, in its order. Notices tell what was changed or set aside."""
    return words_in(read_bytes(path, limits.LIST_BYTES), path, fold_accents, alphabet, teller(path))


def teller(path: str | Path) -> Say:
    return lambda notice: log.warning(f"{display_name(path)}: {notice}.")


def words_in(
    data: bytes, path: str | Path, fold_accents: bool, alphabet: Alphabet, say: Say
) -> list[str]:
    name, suffix = display_name(path), format_suffix(path)
    own = f"{alphabet.letters}\r\n".encode("ascii", "ignore")
    is_plain = not data.translate(None, own)  # as the published lists are
    text = data.decode() if is_plain else decoded(data, path, alphabet.letters)
    text = unicodedata.normalize("NFC", text)
    try:
        _require_within_limits(text)
        if is_plain and (words := text.split()):
            return without_header(words, suffix, say)
        if text.replace("\n", "").isalpha():
            entries = without_header(text.split(), suffix, say)
        else:
            entries = [entry for entry in entries_of(text, suffix, say) if entry]
        return clean(entries, fold_accents, alphabet, say)
    except InputError as error:
        raise InputError(f"{name} {error}") from None


def _require_within_limits(text: str) -> None:
    """Before the text is split, which takes much more time and memory."""
    if is_json(text):  # it may be all on one line
        return
    if (lines := text.count("\n")) > limits.LIST_LINES:
        raise InputError(f"has more than the limit of {limits.LIST_LINES:,} lines")
    if lines > limits.LIST_WORDS < lines - len(re.findall("\n(?=[#\r\n])", text)):
        raise InputError(f"has more than the limit of {limits.LIST_WORDS:,} words")
    most = limits.LIST_LINE_CHARACTERS
    if not all(_LINE_END.search(text, n, n + most) for n in range(0, len(text) - most, most)):
        raise InputError(f"has a line of over {most:,} characters: put one word on each line")


def clean(entries: list[str], fold_accents: bool, alphabet: Alphabet, say: Say) -> list[str]:
    if not entries:
        raise InputError("has no words: it is empty, or all comments")
    if len(entries) > limits.LIST_WORDS:
        raise InputError(f"has more than the limit of {limits.LIST_WORDS:,} words")
    words, marked, skipped, capitalised, respelt = [], [], [], [], []
    for entry in entries:
        if alphabet.is_word(entry):
            words.append(entry)
            continue
        plain = (alphabet.folded(entry) if fold_accents else entry).rstrip(_MARKS)
        if not alphabet.is_word(word := alphabet.lower(plain)):
            skipped.append(entry)
            continue
        words.append(word)
        marked += [entry] * (entry[-1] in _MARKS)
        capitalised += [plain] * (plain != plain.lower())
        if entry.rstrip(_MARKS).strip(alphabet.letters + alphabet.capitals):
            respelt.append((entry, word))
    advice = _advice(skipped, len(entries), alphabet)
    if not words:
        raise InputError(
            f"has no usable word: a word is only letters of {alphabet}, and it has entries "
            f"{_like(skipped)}{_likely_cause(skipped, alphabet)}{advice}"
        )
    if marked:
        say(f"dropped the mark after {_entries(marked)}, {_like(marked)}")
    if len(skipped) > len(words):
        share = f"{len(skipped):,} of {len(entries):,} entries"
        such = _like(skipped) + _likely_cause(skipped, alphabet) + advice
        say(f"most of the list was skipped: {share} are outside {alphabet}, {such}")
    elif skipped:
        say(f"skipped {_entries(skipped)} outside {alphabet}, {_like(skipped)}{advice}")
    if respelt:
        say(_about_respelling(respelt, words))
    if 0 < len(capitalised) < len(words) / 2:
        say(
            f"lower-cased {_entries(capitalised)} with capitals, {_like(capitalised)}, "
            "so these are playable too"
        )
    return words


def _about_respelling(respelt: list[tuple[str, str]], words: list[str]) -> str:
    new = Counter(word for _, word in respelt)
    already = Counter(word for word in words if word in new) - new
    merged = len({entry.lower() for entry, _ in respelt}) - len(new) + len(already)
    entries, (entry, word) = counted(len(respelt), "entry"), respelt[0]
    return (
        f"respelt {entries}, such as {entry!r} as {word!r}, which merged {counted(merged, 'word')}"
    )


def _entries(entries: list[str]) -> str:
    return counted(len(entries), "entry")


def _like(entries: list[str]) -> str:
    return "such as " + ", ".join(repr(entry[:30]) for entry in entries[:3])


def _kept(entries: list[str], alphabet: Alphabet, fold: bool = False) -> int:
    plain = (alphabet.folded(entry) if fold else entry for entry in entries)
    return sum(bool(alphabet.is_word(alphabet.lower(entry).rstrip(_MARKS))) for entry in plain)


def _advice(skipped: list[str], entries: int, alphabet: Alphabet) -> str:
    advice = ""
    if len(skipped) > entries / 50:
        sample = [entry for entry in skipped[:: len(skipped) // 2000 + 1] if entry.isalpha()]
        # Of those that keep about as many, the smallest is the likeliest to be meant.
        kept = {other: _kept(sample, other) for other in map(built_in, NAMES)}
        most = max(kept.values())
        if most > len(sample) / 2:
            best = min((other for other in kept if kept[other] >= 0.98 * most), key=len)
            advice = f"; --alphabet {best.name} would keep most of them"
    accented = 0 if advice and len(skipped) > 10_000 else _kept(skipped, alphabet, fold=True)
    return (f"; --fold-accents would keep {accented:,} of them" if accented else "") + advice


def _likely_cause(skipped: list[str], alphabet: Alphabet) -> str:
    sample = skipped[:: len(skipped) // 1000 + 1]
    accented = _kept(sample, alphabet, fold=True)
    causes = {
        "it has accents": accented,
        "it is in another alphabet": sum(map(str.isalpha, sample)) - accented,
        "it holds phrases or sentences": sum(" " in entry for entry in sample),
        "its lines have numbers or punctuation": len(sample) / 2,
    }
    return f". The likely cause is that {max(causes, key=causes.__getitem__)}"
