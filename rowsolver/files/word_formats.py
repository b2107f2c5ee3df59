"""The formats that word lists come in. Each gives the entries, for word_files.py to clean."""

import csv
import json
import math
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from rowsolver.errors import InputError
from rowsolver.files.tables import DELIMITERS, as_headers, rows_of

Say = Callable[[str], None]  # gives the user a notice

_SAMPLE = 10_000  # lines that decide the format
_HEADER_WITHIN = 5  # lines
_MOST_LABELS = 50
_COMMENT = re.compile(r'"?#|//|```')
_TRAILING_COMMENT = re.compile(r"[ \t](?:#|//).*")
_BULLET = re.compile(r"^[-*\u2022] +")
_RULE = re.compile(r"[-|:+= ]+")  # under the header of a Markdown table
_FIRST_SEPARATOR = re.compile(r"[^\s,;|:] *([\t,;|:]| )[\t,;| ]*[^\s,;|:]")
_NUMBER = re.compile(r"[-+(]?\d[-+\d.,e%)]*")
_ONE_WORD = re.compile(r"[^\W\d_]+\W?")
_HEADING = re.compile("(?i)(head[ _]?)?words?([ _]?(form|list))?|terms?|entry|token|lemma|spelling")
_TOTAL = re.compile("(?i)(grand )?(totals?|sum):?")
_PROSE = re.compile(r"[,.;:(\[<{]|\b(an?|the|of|to|or|in)\b")


def is_json(text: str) -> bool:
    return bool(re.match(r'(?:\s*(?://|```).*\n)*\s*(?:\[\s*["\[\]{\d]|\{\s*["}])', text))


def entries_of(text: str, suffix: str, say: Say) -> list[str]:
    """Tell the format, and read it. A fault is an InputError that goes on from the file's name."""
    if is_json(text):
        return _json_entries(_parse_json(text), say)
    every = [line for line in map(str.strip, text.split("\n")) if line]
    lines = [line for line in every if not _COMMENT.match(line)]
    lines = [_BULLET.sub("", _TRAILING_COMMENT.sub("", line)) for line in lines]
    sample = _sample(lines)
    if lines and _is_hunspell(lines[0], sample, suffix):
        say("read as a Hunspell dictionary. Its affixes are not expanded, so cat/S is only cat")
        return [re.split(r"[/\t]| \w\w:", line)[0] for line in lines if not line.isdigit()]
    separator = _header_delimiter(lines) or _delimiter(sample) or _separator(sample)
    if separator is None:
        entries = [_unquoted(line.strip(",;| \t")) for line in lines if not _RULE.fullmatch(line)]
        return without_header(entries, suffix, say)
    if separator == " ":
        return _table_entries(_split_at_spaces(lines), say)
    return _table_entries(_csv_rows(every, separator), say)


def _is_hunspell(first: str, sample: list[str], suffix: str) -> bool:
    flagged = sum(bool(re.match(r"[^\s/,;]+/\S", line)) for line in sample)
    return (first.isdigit() and (suffix == ".dic" or flagged > 0)) or flagged > len(sample) / 2


def without_header(entries: list[str], suffix: str, say: Say) -> list[str]:
    """The entries of a one-column list, less a first one that only says "word"."""
    if len(entries) > 1 and _HEADING.fullmatch(entries[0]):
        is_out_of_order = entries[0].lower() > entries[1].lower()
        if suffix in (".csv", ".tsv", ".xlsx") or (
            is_out_of_order and entries[0].lower().startswith("w")
        ):
            say(f"the first line, {entries[0]!r}, was read as a header and not as a word")
            return entries[1:]
    return entries


def _unquoted(entry: str) -> str:
    return entry[1:-1].strip() if len(entry) > 1 and entry[0] == entry[-1] in "\"'" else entry


def _parse_json(text: str) -> Any:
    text = re.sub(r"(?m)^[ \t]*(?://|```).*", "", text)
    try:
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            return [json.loads(line) for line in text.split("\n") if line.strip()]  # JSON Lines
    except (ValueError, RecursionError) as error:
        raise InputError(f"begins as JSON does, but is not valid JSON: {error}") from None


def _json_entries(value: Any, say: Say) -> list[str]:
    if isinstance(value, dict):
        arrays = {key: item for key, item in value.items() if isinstance(item, list)}
        named = [key for key in arrays if _HEADING.fullmatch(key)]
        if len(arrays) == 1 or (len(named) == 1 and len(value) < 10):
            return _json_entries(arrays[(named or [*arrays])[0]], say)
        if arrays and all(_ONE_WORD.fullmatch(str(x)) for a in arrays.values() for x in a):
            raise InputError('is JSON with several arrays: name the one to use "words"')
        return [str(value["word"])] if len(value) == 1 and "word" in value else list(value)
    if value and all(isinstance(item, list) for item in value):
        return _table_entries([[str(cell) for cell in item] for item in value], say)
    return [_json_word(item) for item in value]


def _json_word(item: Any) -> str:
    if isinstance(item, dict):
        named = [word for key, word in item.items() if _HEADING.fullmatch(key.strip())]
        if len(named) != 1:
            raise InputError('is JSON whose records do not each have one "word" field')
        item = named[0]
    return item.strip() if isinstance(item, str) else f"<{json.dumps(item)[:30]}>"


def _delimiter(sample: list[str]) -> str | None:
    """The one that sets a word apart in most lines, even after a column of phrases."""
    for mark in sorted(DELIMITERS):  # tabs first
        rows = (line.split(mark) for line in sample[:: len(sample) // 200 + 1])
        if _mostly(
            [len(r) > 1 and any(_ONE_WORD.fullmatch(c.strip('"')) for c in r) for r in rows]
        ):
            return mark
    return None


def _separator(sample: list[str]) -> str | None:
    """What stands between the fields, if most lines have several."""
    found = Counter(match[1] for match in map(_FIRST_SEPARATOR.search, sample) if match)
    if sum(found.values()) <= len(sample) / 2:
        return None
    # A space is a separator only where no other serves: `ice cream,12` has two fields.
    return max(found, key=lambda mark: found[mark] * (1 if mark == " " else 2))


def _header_delimiter(lines: list[str]) -> str | None:
    """A header shows the delimiter even when the other columns are empty."""
    for line in lines[:_HEADER_WITHIN]:
        for mark, titles in as_headers(line):
            if _word_titles([*filter(None, titles)]):
                return mark
    return None


def _csv_rows(lines: list[str], delimiter: str) -> list[list[str]]:
    def is_comment(line: str) -> bool:
        return bool(_COMMENT.match(line)) and (delimiter not in line or line[1:2] in " /`")

    kept = (f"{line}\n" for line in lines if not is_comment(line) and not _RULE.fullmatch(line))
    try:
        reader = rows_of(kept, delimiter)
        rows = [[_TRAILING_COMMENT.sub("", cell).strip() for cell in row] for row in reader]
    except csv.Error as error:
        raise InputError(f"has several fields to a line, but is not valid CSV ({error})") from None
    return [row for row in rows if any(row)]


def _split_at_spaces(lines: list[str]) -> list[list[str]]:
    sample = [line.split(None, 1) for line in _sample(lines)]
    if _mostly([_is_definition(*pair) for pair in sample if len(pair) == 2]):
        return [line.split(None, 1) for line in lines]
    if _mostly([any(map(_NUMBER.fullmatch, line.split())) for line in _sample(lines)]):
        return [_split_off_numbers(line) for line in lines]
    return [line.split() for line in lines]


def _split_off_numbers(line: str) -> list[str]:
    """`ice cream 12` is a phrase and its count."""
    fields = re.split(r"(?<=[\d.)])\s+|\s+(?=[-+(]?\d)", line)
    return fields if len(fields) > 1 else line.split()


def _is_definition(word: str, rest: str) -> bool:
    if _NUMBER.fullmatch(word) or _NUMBER.fullmatch(rest.split()[-1]):
        return False
    return (word.isupper() and not rest.isupper()) or bool(_PROSE.search(rest))


def _table_entries(rows: list[list[str]], say: Say) -> list[str]:
    column, first = _named_column(rows) or _unnamed_column(rows)
    header, body = rows[first - 1] if first else None, rows[first:]
    body = [row for row in body if row != header]
    above = f", from below the header {header[column]!r}" if header else ""
    say(f"most lines have more than a word; only the word was taken{above}")
    if body and _is_total(body, say):
        body.pop()
    return [row[column] if column < len(row) else " ".join(row) for row in body]


def _named_column(rows: list[list[str]]) -> tuple[int, int] | None:
    """The column that a header calls the word, and the row after that header."""
    for number, row in enumerate(rows[:_HEADER_WITHIN]):
        if named := _word_titles(row):
            plain = [n for n in named if "word" in row[n].lower()] or named
            if len(plain) > 1:
                raise _two_columns(plain, row)
            return plain[0], number + 1
    return None


def _word_titles(row: list[str]) -> list[int]:
    is_data = any(_NUMBER.fullmatch(cell) or len(cell.split()) > 3 for cell in row)
    named = [column for column, cell in enumerate(row) if _HEADING.fullmatch(cell)]
    return named * (len(row) > 1 and not is_data)


def _unnamed_column(rows: list[list[str]]) -> tuple[int, int]:
    """A first row with a title over a column of numbers is a header, whatever its language."""
    first, body = rows[0] if rows else [], _sample(rows[1:])
    has_header = not any(map(_NUMBER.fullmatch, first)) and any(
        title and _mostly([bool(_NUMBER.fullmatch("".join(row[n : n + 1]))) for row in body])
        for n, title in enumerate(first)
    )
    return _only_word_column(rows[has_header:], first), int(has_header)


def _two_columns(columns: list[int], row: list[str]) -> InputError:
    one, two = (f"{n + 1} ({''.join(row[n : n + 1])[:30]!r})" for n in sorted(columns[:2]))
    return InputError(
        f"has several words to a line, in columns {one} and {two}: put one word on each line, "
        'or have a header that calls just one column "word"'
    )


def _only_word_column(rows: list[list[str]], first: list[str]) -> int:
    """The one column of single words. A column that repeats itself holds labels, such as noun."""
    sample = _sample(rows)
    distinct = {}
    for column in range(max(map(len, sample), default=0)):
        cells = [row[column] for row in sample if column < len(row)]
        words = [cell for cell in cells if _ONE_WORD.fullmatch(cell)]
        if len(words) >= len(sample) / 2:
            distinct[column] = len(set(words))
    ranked = sorted(distinct, key=lambda column: -distinct[column])
    if len(ranked) > 1 and distinct[ranked[1]] > min(_MOST_LABELS, 0.7 * distinct[ranked[0]]):
        raise _two_columns(ranked, first)
    return ranked[0] if ranked else 0


def _is_total(body: list[list[str]], say: Say) -> bool:
    """Whether the last row adds up or counts the others."""
    last = body[-1]
    if len(body) < 2 or not any(map(_TOTAL.fullmatch, last)):
        return False
    for column, total in enumerate(map(_value, last)):
        if total is not None:
            values = (_value(row[column]) or 0 for row in body[:-1] if column < len(row))
            if total == len(body) - 1 or total >= 0.999 * math.fsum(values):
                say(f"the last row, {' '.join(last)!r}, was read as a total and not as a word")
                return True
    say(f"the last row, {' '.join(last)!r}, is no total of the others, so it was read as a word")
    return False


def _value(cell: str) -> float | None:
    plain = re.sub(r",(?=\d{3})", "", cell).replace(",", ".")
    return float(plain) if re.fullmatch(r"-?\d{1,99}(\.\d+)?", plain) else None


def _sample(lines: list[Any]) -> list[Any]:
    return lines[:: len(lines) // _SAMPLE + 1]


def _mostly(truths: list[bool]) -> bool:
    return sum(truths) > len(truths) / 2
