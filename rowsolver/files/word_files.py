"""Reading a word list from a file: its text, then its format's entries, then clean words."""

from __future__ import annotations

import logging
import re
from pathlib import Path
from string import ascii_lowercase

from rowsolver import limits
from rowsolver.errors import InputError
from rowsolver.files.accents import without_accents
from rowsolver.files.columns import counted
from rowsolver.files.text import decoded, display_name, format_suffix, read_bytes
from rowsolver.files.word_formats import Say, entries_of, is_json, without_header

log = logging.getLogger(__name__)

_PLAIN = f"{ascii_lowercase}\r\n".encode()
_LINE_END = re.compile("[\r\n]")
_MARKS = "%!*+#$^&~?=<>\u00b0\u2020"  # lists put these after rare, new or offensive words


def read_word_file(path: str | Path, fold_accents: bool = False) -> list[str]:
    """The file's words in lower case, in its order. Notices tell what was changed or set aside."""
    name, suffix = display_name(path), format_suffix(path)
    data = read_bytes(path, limits.LIST_BYTES)
    is_plain = not data.translate(None, _PLAIN)  # as the published lists are
    text = data.decode() if is_plain else decoded(data, path)

    def say(notice: str) -> None:
        log.warning(f"{name}: {notice}.")

    try:
        _require_within_limits(text)
        if is_plain and (words := text.split()):
            return without_header(words, suffix, say)
        entries = [entry for entry in entries_of(text, suffix, say) if entry]
        return _clean(entries, fold_accents, say)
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


def _clean(entries: list[str], fold_accents: bool, say: Say) -> list[str]:
    if not entries:
        raise InputError("has no words: it is empty, or all comments")
    if len(entries) > limits.LIST_WORDS:
        raise InputError(f"has more than the limit of {limits.LIST_WORDS:,} words")
    words, marked, skipped = [], [], []
    for entry in entries:
        word = (without_accents(entry) if fold_accents else entry).rstrip(_MARKS)
        if _is_word(word):
            words.append(word)
            if entry[-1] in _MARKS:
                marked.append(entry)
        else:
            skipped.append(entry)
    if not words:
        raise InputError(
            f"has no usable word: a word is only letters a-z, and it has entries {_like(skipped)}"
            f"{_likely_cause(skipped)}"
        )
    if marked:
        say(f"dropped the mark after {_entries(marked)}, {_like(marked)}")
    if len(skipped) > len(words):
        share = f"{len(skipped):,} of {len(entries):,} entries"
        such = _like(skipped) + _likely_cause(skipped)
        say(f"most of the list was skipped: {share} are outside a-z, {such}")
    elif skipped:
        say(f"skipped {_entries(skipped)} outside a-z, {_like(skipped)}{_advice(skipped)}")
    capitalised = [word for word in words if not word.islower()]
    if 0 < len(capitalised) < len(words) / 2:
        say(
            f"lower-cased {_entries(capitalised)} with capitals, {_like(capitalised)}, "
            "so these are playable too"
        )
    return [word.lower() for word in words] if capitalised else words


def _is_word(entry: str) -> bool:
    return entry.isascii() and entry.isalpha()


def _entries(entries: list[str]) -> str:
    return counted(len(entries), "entry")


def _like(entries: list[str]) -> str:
    return "such as " + ", ".join(repr(entry[:30]) for entry in entries[:3])


def _advice(skipped: list[str]) -> str:
    accented = sum(_is_word(without_accents(entry).rstrip(_MARKS)) for entry in skipped)
    return f"; --fold-accents would keep {accented:,} of them" if accented else ""


def _likely_cause(skipped: list[str]) -> str:
    sample = skipped[:: len(skipped) // 1000 + 1]
    causes = {
        "it has accents": sum(_is_word(without_accents(entry)) for entry in sample),
        "it is in another alphabet": sum(not without_accents(e).isascii() for e in sample),
        "it holds phrases or sentences": sum(" " in entry for entry in sample),
        "its lines have numbers or punctuation": len(sample) / 2,
    }
    return f". The likely cause is that {max(causes, key=causes.__getitem__)}{_advice(skipped)}"
