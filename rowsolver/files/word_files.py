"""Reading a word list from a file: its text, then its format's entries, then clean words."""

from __future__ import annotations

import logging
from pathlib import Path
from string import ascii_lowercase

from rowsolver import limits
from rowsolver.errors import InputError
from rowsolver.files.accents import without_accents
from rowsolver.files.text import display_name, format_suffix, open_text, without_marks
from rowsolver.files.word_formats import Say, entries_of, is_json, without_header

log = logging.getLogger(__name__)

_MARKS = "%!*+#$^&~?=<>\u00b0\u2020"  # lists put these after rare, new or offensive words


def read_word_file(path: str | Path, fold_accents: bool = False) -> list[str]:
    """The file's words in lower case, in its order. Notices tell what was changed or set aside."""
    name = display_name(path)
    text = _text_of(path)
    suffix = format_suffix(path)

    def say(notice: str) -> None:
        log.warning(f"{name}: {notice}.")

    if _is_plain(text) and (words := text.split()):
        return without_header(words, suffix, say)
    try:
        entries = [entry for entry in entries_of(text, suffix, say) if entry]
        return _clean(entries, fold_accents, say)
    except InputError as error:
        raise InputError(f"{name} {error}") from None


def _is_plain(text: str) -> bool:
    return text.isascii() and not text.encode().translate(None, f"{ascii_lowercase}\n".encode())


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
        say(
            f"most of the list was skipped: {share} are outside a-z, {_like(skipped)}"
            f"{_likely_cause(skipped)}"
        )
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
    return "1 entry" if len(entries) == 1 else f"{len(entries):,} entries"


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


def _text_of(path: str | Path) -> str:
    """The file without its empty lines. Stops reading at a limit."""
    name, longest = display_name(path), limits.LIST_LINE_CHARACTERS
    pieces: list[str] = []
    entries = lines = characters = 0
    is_one_value = False  # JSON may be all on one line
    with open_text(path) as text:
        while piece := text.read(longest):
            piece += text.readline(longest + 1)
            characters += len(piece)
            lines += piece.count("\n")
            is_too_long = len(piece.rstrip("\n").rpartition("\n")[2]) > longest
            piece = without_marks(piece)
            is_one_value = is_one_value if pieces else is_json(piece)
            if not is_one_value:
                while "\n\n" in piece:
                    piece = piece.replace("\n\n", "\n")
                comments = piece.count("\n#") if "#" in piece else 0  # the count is slow
                entries += piece.count("\n") - piece.startswith("\n") - comments
            for count, limit, unit in (
                (entries, limits.LIST_WORDS, "words"),
                (lines, limits.LIST_LINES, "lines"),
                (characters, limits.LIST_CHARACTERS, "characters"),
            ):
                if count > limit:
                    raise InputError(f"{name} has more than the limit of {limit:,} {unit}")
            if not is_one_value and is_too_long:
                raise InputError(
                    f"{name} has a line past the limit of {longest:,} characters: "
                    "a word list has one word on each line"
                )
            pieces.append(piece)
    return "".join(pieces)
