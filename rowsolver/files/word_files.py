"""Reading a word list from a file."""

from __future__ import annotations

import logging
import re
from collections import Counter
from pathlib import Path
from string import ascii_lowercase
from typing import Callable, Iterator

from rowsolver import limits
from rowsolver.errors import InputError
from rowsolver.files.text import display_name, open_text, without_marks

log = logging.getLogger(__name__)

_NO_ENTRY = re.compile(r"(?m)^[^\S\n]*(?:(?:#|//).*)?\n")
_TRAILING_COMMENT = re.compile(r"[ \t](?:#|//).*")
_FIRST_SEPARATOR = re.compile(r"""[^\s,;|:] *([\t,;|:]| ) *[^\s,;|:]""")
_NUMBER = r"[-+]?\d[-+\d.,e%]*"
_SEVERAL_WORDS = r"[a-z]+(?: *[,;] *[a-z]+){3,}[,;]?"
_HEADER = re.compile(
    r"\W*(?:words?|terms?|entry|token|lemma)\W+"
    r"(?:count|freq|frequency|score|points|value|rank|n|length|definition|meaning)s?\W*(?:$|[,;\t])"
)
_SAMPLE = 10_000  # lines that decide the layout


def read_word_file(path: str | Path) -> list[str]:
    """The file's words in lower case, in its order. A notice tells what was set aside."""
    name = display_name(path)
    text = _entries(path)
    if not text:
        raise InputError(f"{name} has no words: it is empty, or all comments")
    if _is_plain(text):
        return text.split()
    lines = [line.strip() for line in _TRAILING_COMMENT.sub("", text).split("\n")[:-1]]
    sample = lines[:: len(lines) // _SAMPLE + 1]
    if _mostly(_SEVERAL_WORDS, sample):
        raise InputError(
            f"{name} has several words to a line: a word list has one word on each line"
        )
    word_of = _annotated_layout(sample)
    if word_of:
        log.warning(f"{name}: most lines have more after the word; only the word was taken.")
        lines = [word_of(line) for line in lines if not _HEADER.match(line)]
    entries = [_unquoted(line.rstrip(",; \t")) for line in lines]
    words = [entry for entry in entries if entry.isascii() and entry.isalpha()]
    skipped = [entry for entry in entries if entry and not (entry.isascii() and entry.isalpha())]
    examples = ", ".join(repr(entry[:30]) for entry in skipped[:3])
    if not words:
        found = f", and it has entries like {examples}" if skipped else ""
        raise InputError(f"{name} has no usable word: a word is only letters a-z{found}")
    if skipped:
        noun = "entry" if len(skipped) == 1 else "entries"
        log.warning(f"{name}: skipped {len(skipped):,} {noun} outside a-z, such as {examples}.")
    return words


def _is_plain(text: str) -> bool:
    return text.isascii() and not text.encode().translate(None, f"{ascii_lowercase}\n".encode())


def _entries(path: str | Path) -> str:
    """The lines that are not blank or comments, in lower case. Stops reading at a limit."""
    name = display_name(path)
    pieces = []
    entries = characters = 0
    for piece in _whole_lines(path):
        characters += len(piece)
        piece = without_marks(piece).lower()
        while "\n\n" in piece:
            piece = piece.replace("\n\n", "\n")
        if piece.startswith("\n") or not _is_plain(piece):
            piece = _NO_ENTRY.sub("", piece)
        entries += piece.count("\n")
        if entries > limits.LIST_WORDS:
            raise InputError(f"{name} has more than the limit of {limits.LIST_WORDS:,} words")
        if characters > limits.LIST_CHARACTERS:
            raise InputError(f"{name} is past the limit of {limits.LIST_CHARACTERS:,} characters")
        pieces.append(piece)
    return "".join(pieces)


def _whole_lines(path: str | Path) -> Iterator[str]:
    """The file in pieces that end at a line's end."""
    longest = limits.LIST_LINE_CHARACTERS
    with open_text(path) as text:
        while piece := text.read(longest):
            piece += text.readline(longest + 1)
            piece = piece[:-1] if piece.endswith("\n") else piece
            if len(piece) - piece.rfind("\n") - 1 > longest:
                raise InputError(
                    f"{display_name(path)} has a line past the limit of {longest:,} characters: "
                    "a word list has one word on each line"
                )
            yield piece + "\n"


def _mostly(form: str, sample: list[str]) -> bool:
    return sum(bool(re.fullmatch(form, line)) for line in sample) > len(sample) / 2


def _annotated_layout(sample: list[str]) -> Callable[[str], str] | None:
    """How to get the word from a line, where most lines carry a count or a definition too."""
    separators = Counter(found[1] for found in map(_FIRST_SEPARATOR.search, sample) if found)
    if sum(separators.values()) <= len(sample) / 2:
        return None
    # A space is a separator only where no other serves: `ice cream,12` is one entry.
    separator = max(separators, key=lambda mark: separators[mark] * (1 if mark == " " else 2))
    if separator != " ":
        return lambda line: line.partition(separator)[0]
    if _mostly(rf"\S+\s+{_NUMBER}", sample):
        return lambda line: " ".join(_without_numbers(line.split()))
    return lambda line: line.split(None, 1)[0] if line else ""


def _without_numbers(fields: list[str]) -> list[str]:
    return fields[:-1] if len(fields) > 1 and re.fullmatch(_NUMBER, fields[-1]) else fields


def _unquoted(entry: str) -> str:
    quoted = len(entry) > 1 and entry[0] == entry[-1] == '"'
    return (entry[1:-1] if quoted else entry).strip()
