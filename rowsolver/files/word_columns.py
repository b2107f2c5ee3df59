"""Word lists whose lines carry more than the word: a count, a score or a definition."""

from __future__ import annotations

import re
from collections import Counter
from itertools import dropwhile
from typing import Callable

_SAMPLE = 10_000  # lines that decide the layout
_HEADER_WITHIN = 5  # lines
_FIRST_SEPARATOR = re.compile(r"[^\s,;|:] *([\t,;|:]| )[\t,;| ]*[^\s,;|:]")
_NUMBER = re.compile(r"[-+]?\d[-+\d.,e%]*")
_WORD_HEADING = re.compile("words?|terms?|entry|token|lemma")
_OTHER_HEADING = re.compile(
    "(id|n|count|freq|frequency|score|point|value|rank|length|definition|meaning)s?"
)

Split = Callable[[str], "list[str]"]


def has_several_words_to_a_line(lines: list[str]) -> bool:
    """Taking the first word of `cat, dog, emu, fox` would lose the rest."""
    several = re.compile("[a-z]+(?: *[,;] *[a-z]+){3,}[,;]?")
    return _mostly([bool(several.fullmatch(line)) for line in _sample(lines)])


def word_column(lines: list[str]) -> list[str] | None:
    """Each line's word, without any header. None unless most lines have more than one field."""
    split = _splitter(_sample(lines))
    if split is None:
        return None
    rows = [split(line) for line in _sample(lines)]
    counted = _mostly([any(map(_NUMBER.fullmatch, row)) for row in rows])
    for number, line in enumerate(lines[:_HEADER_WITHIN]):
        cells = split(line)
        named = [column for column, cell in enumerate(cells) if _WORD_HEADING.fullmatch(cell)]
        lacks_a_count = counted and len(cells) > 1 and not any(map(_NUMBER.fullmatch, cells))
        if named and (lacks_a_count or any(map(_OTHER_HEADING.fullmatch, cells))):
            body = (other for other in lines[number + 1 :] if other != line)
            return ["".join(split(other)[named[0] :][:1]) for other in body]
    # With no header, the word is the first field that is not a number: `cat,12` or `12 cat`.
    return [next(dropwhile(_is_filler, split(line)), line) for line in lines]


def _splitter(sample: list[str]) -> Split | None:
    separators = Counter(found[1] for found in map(_FIRST_SEPARATOR.search, sample) if found)
    if sum(separators.values()) <= len(sample) / 2:
        return None
    # A space is a separator only where no other serves: `ice cream,12` has two fields.
    separator = max(separators, key=lambda mark: separators[mark] * (1 if mark == " " else 2))
    if separator != " ":
        return lambda line: [cell.strip(' "\t\xa0') for cell in line.split(separator)]
    pairs = [line.split() for line in sample]
    if _mostly([len(pair) == 2 and any(map(_NUMBER.fullmatch, pair)) for pair in pairs]):
        return _split_off_numbers
    return lambda line: line.split(None, 1)


def _split_off_numbers(line: str) -> list[str]:
    """`ice cream 12` is a phrase and its count."""
    fields = line.split()
    if len(fields) > 2 and _NUMBER.fullmatch(fields[0]):
        return [fields[0], " ".join(fields[1:])]
    return [" ".join(fields[:-1]), fields[-1]] if len(fields) > 2 else fields


def _is_filler(cell: str) -> bool:
    return not cell or bool(_NUMBER.fullmatch(cell))


def _sample(lines: list[str]) -> list[str]:
    return lines[:: len(lines) // _SAMPLE + 1]


def _mostly(truths: list[bool]) -> bool:
    return sum(truths) > len(truths) / 2
