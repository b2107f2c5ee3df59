"""Reading a word list from a file."""

from __future__ import annotations

import logging
import re
from pathlib import Path
from string import ascii_lowercase
from typing import Iterator

from rowsolver import limits
from rowsolver.errors import InputError
from rowsolver.files.text import display_name, open_text, without_marks
from rowsolver.files.word_columns import has_several_words_to_a_line, word_column

log = logging.getLogger(__name__)

_NO_ENTRY = re.compile(r"(?m)^[^\S\n]*(?:(?:#|//|```).*)?\n")
_TRAILING_COMMENT = re.compile(r"[ \t](?:#|//).*")


def read_word_file(path: str | Path) -> list[str]:
    """The file's words in lower case, in its order. A notice tells what was set aside."""
    name = display_name(path)
    text = _entries(path)
    if not text:
        raise InputError(f"{name} has no words: it is empty, or all comments")
    if _is_plain(text):
        return text.split()
    lines = [line.strip() for line in _TRAILING_COMMENT.sub("", text).split("\n")[:-1]]
    if has_several_words_to_a_line(lines):
        raise InputError(
            f"{name} has several words to a line: a word list has one word on each line"
        )
    column = word_column(lines)
    if column is not None:
        log.warning(f"{name}: most lines have more than a word; only the word was taken.")
        lines = column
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
    entries = lines = characters = 0
    for piece in _whole_lines(path):
        characters += len(piece)
        lines += piece.count("\n")
        piece = without_marks(piece).lower()
        while "\n\n" in piece:
            piece = piece.replace("\n\n", "\n")
        if piece.startswith("\n") or not _is_plain(piece):
            piece = _NO_ENTRY.sub("", piece)
        entries += piece.count("\n")
        if entries > limits.LIST_WORDS:
            raise InputError(f"{name} has more than the limit of {limits.LIST_WORDS:,} words")
        if lines > limits.LIST_LINES:
            raise InputError(f"{name} has more than the limit of {limits.LIST_LINES:,} lines")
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


def _unquoted(entry: str) -> str:
    quoted = len(entry) > 1 and entry[0] == entry[-1] == '"'
    return (entry[1:-1] if quoted else entry).strip()
