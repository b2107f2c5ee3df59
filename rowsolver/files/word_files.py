"""Reading a word list from a file, in any of the forms that people have them in.

It takes three steps. The bytes become text. The text gives its *entries*, as they are written: its
form may be plain lines, a table, JSON or a Hunspell dictionary. Then each entry is cleaned to a
word of the alphabet, or left out. A notice tells of each thing that was changed or left out.

Cleaning and sorting a list of millions takes many seconds, so a long list is kept in a cache.
"""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path
from typing import Any
from zlib import crc32

from rowsolver import limits
from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.errors import InputError
from rowsolver.files.alphabets import NAMES, load_alphabet
from rowsolver.files.columns import counted
from rowsolver.files.tables import (
    RULE,
    Table,
    cell_at,
    columns_titled,
    is_named_as_table,
    is_remark,
)
from rowsolver.files.text import (
    COMMENT,
    Lines,
    Say,
    decode,
    display_name,
    format_suffix,
    notices_about,
    read_bytes,
)
from rowsolver.files.wordlist import WordList
from rowsolver.files.writing import csv_text, safe_file

CACHED_FROM_BYTES = 1_000_000

_LINE_END = re.compile("[\r\n]")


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

    # A cache file has three lines: a checksum, the notices and the words. The checksum also covers
    # all that shaped them: the list, the options, our code, and the libraries that know letters.
    options = repr([str(Path(name).absolute()), fold_accents, alphabet]).encode()
    cache = user_cache_path("rowsolver", appauthor=False) / f"{crc32(options):08x}.words"
    here = Path(__file__).parent
    code = map(Path.read_bytes, sorted([*here.glob("*.py"), *here.parent.glob("*.py")]))
    libraries = f"{version('chardet')} {unicodedata.unidata_version}".encode()
    key = crc32(data, crc32(b"".join([options, libraries, *code])))
    try:
        checksum, told, codes = cache.read_bytes().split(b"\n", 2)
        is_sound = int(checksum) == crc32(codes, crc32(told, key))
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
        with suppress(OSError, InputError):  # Without a cache, the next run is only slower.
            cache.parent.mkdir(parents=True, exist_ok=True)
            with safe_file(cache) as file:
                Path(file.name).chmod(0o600)  # The list may be private, so its copy is.
                file.write(b"%d\n%s\n" % (crc32(words.codes, crc32(told, key)), told))
                file.write(words.codes)
    for notice in notices:
        say(notice)
    return words


def words_in(
    data: bytes, path: str | Path, fold_accents: bool, alphabet: Alphabet, say: Say
) -> list[str]:
    """Return the words that these bytes of a file hold. Each notice about them goes to `say`."""
    # The published lists have nothing but small letters, so they need no decoding and no cleaning.
    is_clean = not data.translate(None, f"{alphabet.letters}\r\n".encode("ascii", "ignore"))
    text = data.decode() if is_clean else decode(data, path, alphabet.written, say)
    _require_within_limits(text, display_name(path))
    if is_clean and (words := text.split()):
        return _without_header(words, path, say)
    entries = _entries_of(unicodedata.normalize("NFC", text), path, say)
    return clean([*filter(None, entries)], path, fold_accents, alphabet, say)


def _require_within_limits(text: str, name: str) -> None:
    """Refuse a list before its text is split, which takes much more time and memory."""
    if _is_json(text):  # It may be all on one line.
        return
    if (lines := text.count("\n")) > limits.LIST_LINES:
        raise InputError(f"{name} has more than the limit of {limits.LIST_LINES:,} lines")
    # Blank lines and comments are slow to count, so that is done only if it can matter.
    if lines > limits.LIST_WORDS < lines - len(re.findall("\n(?=[#\r\n])", text)):
        raise InputError(f"{name} has more than the limit of {limits.LIST_WORDS:,} words")
    most = limits.LIST_LINE_CHARACTERS
    if not all(_LINE_END.search(text, n, n + most) for n in range(0, len(text) - most, most)):
        raise InputError(
            f"{name} has a line of over {most:,} characters: put one word on each line"
        )


# From the text to its entries

# Where a table has one title of each kind, the first kind has the words.
_WORD_TITLES = ["word", "words", "headword", "headwords", "word form", "word list"]
_TITLES = [*_WORD_TITLES, "term", "terms", "entry", "token", "lemma", "spelling"]

_SAMPLE = 10_000  # So many lines, from all over the list, decide its form.
_MOST_LABELS = 50  # A column with more different words than this is no column of labels.
_BULLET = re.compile(r"\n[-*\u2022] +")
_TRAILING_COMMENT = re.compile(r"[ \t](?:#|//).*")
_NO_ENTRY = re.compile(f"{COMMENT.pattern}|{RULE.pattern}$")
_SEVERAL_FIELDS = re.compile(r"[^\s,;|:][\s,;|:]+[^\s,;|:]")
_NUMBER = re.compile(r"[-+(]?\d[-+\d.,e%)]*")
_ONE_WORD = re.compile(r'"?[^\W\d_]+\W?')
_PROSE = re.compile(r"[,.;:(\[<{]|\b(an?|the|of|to|or|in)\b")


def _is_json(text: str) -> bool:
    """Return whether the text begins as JSON does, after any comments or a code fence."""
    return bool(re.match(r'(?:\s*(?://|```).*\n)*\s*(?:\[\s*["\[\]{\d]|\{\s*["}])', text))


def _entries_of(text: str, path: str | Path, say: Say) -> list[str]:
    """Tell the form of a list from its text, and return its entries."""
    if text.replace("\n", "").isalpha():
        return _without_header(text.split(), path, say)
    if _is_json(text):
        try:
            return _json_entries(_parse_json(text))
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{display_name(path)} is not valid JSON for a list: {error}"
            ) from None

    lines = _TRAILING_COMMENT.sub("", _BULLET.sub("\n", "\n" + text)).split("\n")
    lines = [*filterfalse(_NO_ENTRY.match, filter(None, map(str.strip, lines)))]
    sample = _sample(lines)

    # Hunspell's dictionaries begin with a count, and have lines such as `cat/S`.
    flagged = [re.match(r"[^\s/,;]+/\S", line) for line in sample]
    has_count = "".join(lines[:1]).isdigit() and (any(flagged) or format_suffix(path) == ".dic")
    if has_count or _mostly(flagged):
        say("read as a Hunspell dictionary. Its affixes are not expanded, so cat/S is only cat")
        return [re.split(r"[/\t]| \w\w:", line)[0] for line in lines if not line.isdigit()]

    table = Table(Lines(path, text), _TITLES, _may_be_titles)
    if not table.header:
        if not _mostly(map(_SEVERAL_FIELDS.search, sample)):
            return _without_header([*map(_unquoted, lines)], path, say)
        # Unless the delimiter sets single words apart, it is spaces that divide the columns.
        rows = (line.split(table.delimiter) for line in filter(_SEVERAL_FIELDS.search, sample))
        if not _mostly(
            row[1:] and any(_ONE_WORD.fullmatch(c.strip()) for c in row) for row in rows
        ):
            spaced = csv_text(_split_at_spaces(lines), verbatim=True, delimiter="\t")
            table = Table(Lines(path, spaced), _TITLES, _may_be_titles)
    return _table_entries(table, say)


def _without_header(entries: list[str], path: str | Path, say: Say) -> list[str]:
    """Return the entries of a list of one column, less a first one that only says "word"."""
    if len(entries) > 1 and columns_titled(entries[:1], _TITLES):
        first = entries[0].lower()
        # In a plain list, it is a header only if it is out of alphabetical order.
        if is_named_as_table(path) or (first.startswith("w") and first > entries[1].lower()):
            say(f"the first line, {entries[0]!r}, was read as a header and not as a word")
            return entries[1:]
    return entries


def _unquoted(line: str) -> str:
    """Return the one entry of a line, without the delimiters and quotes around it."""
    entry = line.strip(",;| \t")
    return entry[1:-1].strip() if entry[1:] and entry[0] == entry[-1] in "\"'" else entry


def _parse_json(text: str) -> Any:
    """Return the value of a JSON file, or the list of those in a JSON Lines file."""
    text = re.sub(r"(?m)^[ \t]*(?://|```).*", "", text).strip()
    value, end = json.JSONDecoder().raw_decode(text)
    return [*map(json.loads, filter(str.strip, text.split("\n")))] if text[end:] else value


def _json_entries(value: Any) -> list[str]:
    """Return the entries of an array, or of an object's one array, or else an object's keys."""
    if not isinstance(value, dict):
        return [*map(_json_word, value)]
    arrays = {key: item for key, item in value.items() if isinstance(item, list)}
    # In a large object the keys are the words, even if "word" is one of them.
    named = columns_titled(arrays, _TITLES) if len(value) < 10 else []
    if len(arrays) == 1 or len(named) == 1:
        return _json_entries([*arrays.values()][named[0] if named else 0])
    if arrays and all(_ONE_WORD.fullmatch(str(x)) for array in arrays.values() for x in array):
        raise ValueError('it has several arrays: name the one to use "words"')
    return [_json_word(value)] if [*value] == ["word"] else [*value]


def _json_word(item: Any) -> str:
    """Return the word of one item, which may be a record, or an array such as ["cat", 12]."""
    if isinstance(item, dict):
        found = [word for key, word in item.items() if key.strip().lower() in _TITLES]
    elif isinstance(item, list):
        found = [each for each in item if isinstance(each, str)]
    else:
        found = [item]
    if len(found) != 1:
        raise ValueError('its records do not each have one "word" field')
    [word] = found
    # What is not text gets brackets, so that `null` is skipped and is not taken for a word.
    return word.strip() if isinstance(word, str) else f"<{json.dumps(word)[:30]}>"


def _may_be_titles(cells: list[str]) -> bool:
    """Return False for a row such as `word,12` or `WORD,a unit of speech`, which is an entry."""
    filled = [cell.strip('" \r\n') for cell in cells if cell.strip()]
    return len(filled) > 1 and not any(_NUMBER.fullmatch(c) or c.count(" ") > 2 for c in filled)


def _split_at_spaces(lines: list[str]) -> Iterable[list[str]]:
    """Split lines that have no delimiter: a word and its definition, or words and numbers."""
    sample = _sample(lines)
    pairs = [re.split(r"(?=:)|\s+", line, maxsplit=1) for line in sample]
    if _mostly(_is_definition(*pair) for pair in pairs if len(pair) == 2):
        return (re.split(r":|\s", line, maxsplit=1)[:1] for line in lines)
    if _mostly(any(map(_NUMBER.fullmatch, line.split())) for line in sample):
        # Only the numbers are split off, since `ice cream 12` is a phrase and its count.
        split = (re.split(r"(?<=[\d.)])\s+|:?\s+(?=[-+(]?\d)", line) for line in lines)
        return (fields if len(fields) > 1 else fields[0].split() for fields in split)
    return (re.split(r"[\s:]+", line) for line in lines)


def _is_definition(word: str, rest: str) -> bool:
    """Return whether the `rest` of a line reads as the meaning of its first word."""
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
    above = f", from below the header {cell_at(table.header, column)!r}" if table.header else ""
    say(f"most lines have more than a word; only the word was taken{above}")
    if len(rows) > 1 and _is_total(rows[-1], rows[:-1], say):
        rows.pop()
    # A row that is too short is given whole, so that it is either a word or is named as skipped.
    return [row[column] if column < len(row) else " ".join(row) for row in rows]


def _only_word_column(rows: list[list[str]], table: Table) -> int:
    """Return the one column of single words. One that repeats itself has labels, such as noun."""
    distinct = {}  # For each column that is mostly single words, this counts the different ones.
    for column in range(max(map(len, rows), default=0)):
        words = [*filter(_ONE_WORD.fullmatch, (cell_at(row, column) for row in rows))]
        if len(words) >= len(rows) / 2:
            distinct[column] = len(set(words))
    best, *others = sorted(distinct, key=distinct.__getitem__, reverse=True) or [0]
    if others and distinct[others[0]] > min(_MOST_LABELS, 0.7 * distinct[best]):
        first = table.header or rows[0]
        one, two = (f"{n + 1} ({cell_at(first, n)[:30]!r})" for n in sorted([best, others[0]]))
        raise InputError(
            f"{display_name(table.lines.path)} has several words to a line, in columns {one} and "
            f'{two}: put one word on each line, or have a header that calls one column "word"'
        )
    return best


def _is_total(last: list[str], others: list[list[str]], say: Say) -> bool:
    """Return whether the last row is titled as a total, and does add up or count the others."""
    if not columns_titled(last, ["total", "totals", "grand total", "sum"]):
        return False
    is_total = any(
        total == len(others) or total >= 0.999 * sum(_value(cell_at(row, n)) for row in others)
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


def _sample(lines: list[Any]) -> list[Any]:
    """Return lines from all over the list, but not so many that judging them takes long."""
    return lines[:: len(lines) // _SAMPLE + 1]


def _mostly(truths: Iterable[object]) -> bool:
    """Return whether more than half of these are true."""
    return sum(1 if truth else -1 for truth in truths) > 0


# From the entries to words

_MARKS = "%!*+#$^&~?=<>\u00b0\u2020"  # Lists put these after rare, new or offensive words.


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
        # A word is merged if two spellings now give it, or if the list had it already.
        new = Counter(respelt.values())
        already = Counter(word for word in words if word in new) - new
        merged = len({*map(str.lower, respelt)}) - len(new) + len(already)
        entry, word = next(iter(respelt.items()))
        example = f"{counted(len(respelt), 'entry')}, such as {entry!r} as {word!r}"
        say(f"respelt {example}, which merged {counted(merged, 'word')}")
    # A few capitals are likely names. In a list that is all in capitals, they mean nothing.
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
        """Return how many of the entries this alphabet can spell."""
        return sum(bool(letters.is_word(letters.lower(each).rstrip(_MARKS))) for each in entries)

    # Another alphabet means other tiles, so one is named only if many words need its own letters.
    sample = [*filter(str.isalpha, skipped[:: len(skipped) // 2000 + 1])]
    others = (each for each in map(load_alphabet, NAMES) if each.letters != ENGLISH.letters)
    saved = {other: count_words(sample, other) for other in others}
    most, advice = max(saved.values()), ""
    if len(skipped) > kept / 10 and most > len(sample) / 2:
        # Of those that keep about as many, the smallest is the likeliest to be meant.
        best = min((other for other in saved if saved[other] >= 0.98 * most), key=len)
        advice = f"; --alphabet {best.name} would keep most of them"
    if advice and len(skipped) > 10_000:  # Folding so many, only to count them, would be slow.
        return advice
    if accented := count_words(map(alphabet.folded, skipped), alphabet):
        return f"; --fold-accents would keep {accented:,} of them{advice}"
    return advice or ("; see --alphabet for other letters" if len(sample) > kept else "")
