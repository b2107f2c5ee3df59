"""The forms that word lists come in: plain lines, tables, JSON and Hunspell's dictionaries.

Each form gives the list's entries as they are written. word_files.py then makes words of them.
"""

import json
import re
from collections.abc import Iterable
from itertools import filterfalse
from pathlib import Path
from typing import Any

from rowsolver.errors import InputError
from rowsolver.files.tables import RULE, Table, columns_titled, is_named_as_table, is_remark
from rowsolver.files.text import COMMENT, Lines, Say, display_name, format_suffix
from rowsolver.files.writing import csv_text

# Where a table has one title of each kind, the first kind has the words.
_WORD_TITLES = ["word", "words", "headword", "headwords", "word form", "word list"]
_TITLES = [*_WORD_TITLES, "term", "terms", "entry", "token", "lemma", "spelling"]

_SAMPLE = 10_000  # So many lines, from all over the list, decide its form.
_MOST_LABELS = 50
_BULLET = re.compile(r"\n[-*\u2022] +")
_TRAILING_COMMENT = re.compile(r"[ \t](?:#|//).*")
_NO_ENTRY = re.compile(f"{COMMENT.pattern}|{RULE.pattern}$")
_SEVERAL_FIELDS = re.compile(r"[^\s,;|:][\s,;|:]+[^\s,;|:]")
_NUMBER = re.compile(r"[-+(]?\d[-+\d.,e%)]*")
_ONE_WORD = re.compile(r'"?[^\W\d_]+\W?')
_PROSE = re.compile(r"[,.;:(\[<{]|\b(an?|the|of|to|or|in)\b")


def is_json(text: str) -> bool:
    return bool(re.match(r'(?:\s*(?://|```).*\n)*\s*(?:\[\s*["\[\]{\d]|\{\s*["}])', text))


def entries_of(text: str, path: str | Path, say: Say) -> list[str]:
    """Tell the form of a list from its text, and return its entries."""
    if text.replace("\n", "").isalpha():
        return without_header(text.split(), path, say)
    if is_json(text):
        try:
            return _json_entries(_parse_json(text))
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{display_name(path)} is not valid JSON for a list: {error}"
            ) from None
    lines = _TRAILING_COMMENT.sub("", _BULLET.sub("\n", "\n" + text)).split("\n")
    lines = [*filterfalse(_NO_ENTRY.match, filter(None, map(str.strip, lines)))]
    sample = _sample(lines)
    flagged = [re.match(r"[^\s/,;]+/\S", line) for line in sample]
    has_count = "".join(lines[:1]).isdigit() and (any(flagged) or format_suffix(path) == ".dic")
    if has_count or _mostly(flagged):
        say("read as a Hunspell dictionary. Its affixes are not expanded, so cat/S is only cat")
        return [re.split(r"[/\t]| \w\w:", line)[0] for line in lines if not line.isdigit()]
    table = Table(Lines(path, text), _TITLES, _may_be_titles)
    if not table.header:
        if not _mostly(map(_SEVERAL_FIELDS.search, sample)):
            return without_header([*map(_unquoted, lines)], path, say)
        rows = (line.split(table.delimiter) for line in filter(_SEVERAL_FIELDS.search, sample))
        if not _mostly(
            row[1:] and any(_ONE_WORD.fullmatch(c.strip()) for c in row) for row in rows
        ):
            spaced = csv_text(_split_at_spaces(lines), verbatim=True, delimiter="\t")
            table = Table(Lines(path, spaced), _TITLES, _may_be_titles)
    return _table_entries(table, say)


def without_header(entries: list[str], path: str | Path, say: Say) -> list[str]:
    """Return the entries of a list of one column, less a first one that only says "word"."""
    if len(entries) > 1 and columns_titled(entries[:1], _TITLES):
        first = entries[0].lower()
        if is_named_as_table(path) or (first.startswith("w") and first > entries[1].lower()):
            say(f"the first line, {entries[0]!r}, was read as a header and not as a word")
            return entries[1:]
    return entries


def _unquoted(line: str) -> str:
    entry = line.strip(",;| \t")
    return entry[1:-1].strip() if entry[1:] and entry[0] == entry[-1] in "\"'" else entry


def _parse_json(text: str) -> Any:
    """Return the value of a JSON file, or the list of those in a JSON Lines file."""
    text = re.sub(r"(?m)^[ \t]*(?://|```).*", "", text).strip()
    value, end = json.JSONDecoder().raw_decode(text)
    return [*map(json.loads, filter(str.strip, text.split("\n")))] if text[end:] else value


def _json_entries(value: Any) -> list[str]:
    if not isinstance(value, dict):
        return [*map(_json_word, value)]
    arrays = {key: item for key, item in value.items() if isinstance(item, list)}
    named = columns_titled(arrays, _TITLES) if len(value) < 10 else []
    if len(arrays) == 1 or len(named) == 1:
        return _json_entries([*arrays.values()][sum(named)])
    if arrays and all(_ONE_WORD.fullmatch(str(x)) for array in arrays.values() for x in array):
        raise ValueError('it has several arrays: name the one to use "words"')
    return [_json_word(value)] if [*value] == ["word"] else [*value]


def _json_word(item: Any) -> str:
    """Return the word of one item, which may be a record, or an array such as ["cat", 12]."""
    if isinstance(item, dict):
        found = [word for key, word in item.items() if key.strip().lower() in _TITLES]
    else:
        found = (
            [each for each in item if isinstance(each, str)] if isinstance(item, list) else [item]
        )
    if len(found) != 1:
        raise ValueError('its records do not each have one "word" field')
    return found[0].strip() if isinstance(found[0], str) else f"<{json.dumps(found[0])[:30]}>"


def _may_be_titles(cells: list[str]) -> bool:
    """A row such as `word,12` or `WORD,a unit of speech` is an entry, and no header."""
    filled = [cell.strip('" \r\n') for cell in cells if cell.strip()]
    return len(filled) > 1 and not any(_NUMBER.fullmatch(c) or c.count(" ") > 2 for c in filled)


def _split_at_spaces(lines: list[str]) -> Iterable[list[str]]:
    """Split lines that have no delimiter: a word and its definition, or words and numbers."""
    pairs = [re.split(r"(?=:)|\s+", line, maxsplit=1) for line in _sample(lines)]
    if _mostly(_is_definition(*pair) for pair in pairs if len(pair) == 2):
        return (re.split(r":|\s", line, maxsplit=1)[:1] for line in lines)
    if _mostly(any(map(_NUMBER.fullmatch, line.split())) for line in _sample(lines)):
        # Only the numbers are split off, since `ice cream 12` is a phrase and its count.
        split = (re.split(r"(?<=[\d.)])\s+|:?\s+(?=[-+(]?\d)", line) for line in lines)
        return (fields if len(fields) > 1 else fields[0].split() for fields in split)
    return (re.split(r"[\s:]+", line) for line in lines)


def _is_definition(word: str, rest: str) -> bool:
    if _NUMBER.fullmatch(word) or _NUMBER.fullmatch(rest.split()[-1]):
        return False
    return (word.isupper() and not rest.isupper()) or bool(_PROSE.search(rest))


def _table_entries(table: Table, say: Say) -> list[str]:
    """Return the column of words: by its title, or else the only one that has single words."""
    rows = [
        [_TRAILING_COMMENT.sub("", cell).strip() for cell in row]
        for row in table
        if "".join(row).strip() and not is_remark(row) and row != table.header
    ]
    if table.header:
        column = table.column(
            _WORD_TITLES if columns_titled(table.header, _WORD_TITLES) else _TITLES
        )
    else:
        # A first row with a title over a column of numbers is a header, whatever its language.
        has_numbers = [any(map(_NUMBER.fullmatch, row)) for row in _sample(rows)]
        if _mostly(has_numbers[1:]) and not has_numbers[0] and rows[0][1:]:
            table.header = rows.pop(0)
        column = _only_word_column(_sample(rows), table)
    above = f", from below the header {_cell(table.header, column)!r}" if table.header else ""
    say(f"most lines have more than a word; only the word was taken{above}")
    if len(rows) > 1 and _is_total(rows[-1], rows[:-1], say):
        rows.pop()
    return [row[column] if column < len(row) else " ".join(row) for row in rows]


def _only_word_column(rows: list[list[str]], table: Table) -> int:
    """Return the one column of single words. One that repeats itself has labels, such as noun."""
    distinct = {}
    for column in range(max(map(len, rows), default=0)):
        words = [*filter(_ONE_WORD.fullmatch, (_cell(row, column) for row in rows))]
        if len(words) >= len(rows) / 2:
            distinct[column] = len(set(words))
    best, *others = sorted(distinct, key=distinct.__getitem__, reverse=True) or [0]
    if others and distinct[others[0]] > min(_MOST_LABELS, 0.7 * distinct[best]):
        first = table.header or rows[0]
        one, two = (f"{n + 1} ({_cell(first, n)[:30]!r})" for n in sorted([best, others[0]]))
        raise InputError(
            f"{display_name(table.lines.path)} has several words to a line, in columns {one} and "
            f'{two}: put one word on each line, or have a header that calls one column "word"'
        )
    return best


def _is_total(last: list[str], others: list[list[str]], say: Say) -> bool:
    """Return whether the last row adds up or counts the others, as its title says."""
    if not columns_titled(last, ["total", "totals", "grand total", "sum"]):
        return False
    is_total = any(
        total == len(others) or total >= 0.999 * sum(_value(_cell(row, n)) for row in others)
        for n, total in enumerate(map(_value, last))
        if total
    )
    reading = (
        "a total and not as a word" if is_total else "a word, since it is no total of the others"
    )
    say(f"the last row, {' '.join(last)!r}, was read as {reading}")
    return is_total


def _value(cell: str) -> float:
    """Return the number in a cell, with either kind of decimal mark, or 0 if it has none."""
    plain = re.sub(r",(?=\d{3})", "", cell).replace(",", ".")
    return float(plain) if re.fullmatch(r"-?\d{1,99}(\.\d+)?", plain) else 0


def _cell(row: list[str], column: int) -> str:
    return row[column].strip() if column < len(row) else ""


def _sample(lines: list[Any]) -> list[Any]:
    return lines[:: len(lines) // _SAMPLE + 1]


def _mostly(truths: Iterable[object]) -> bool:
    return sum(1 if truth else -1 for truth in truths) > 0
