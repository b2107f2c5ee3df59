"""Reading patterns from a file: one to a line, CSV, JSON Lines, or the tester's output."""

from __future__ import annotations

import csv
import json
import logging
import re
from itertools import chain, islice
from pathlib import Path
from typing import Iterable, Iterator

from rowsolver import limits
from rowsolver.errors import InputError
from rowsolver.files.accents import without_accents
from rowsolver.files.escaping import without_text_mark
from rowsolver.files.text import display_name, numbered_lines
from rowsolver.patterns import parse_pattern

log = logging.getLogger(__name__)

_LONGEST_LINE = 4 * limits.ROW_CELLS  # a record has room for a pattern, its fill and more
_LOOKAHEAD = 20  # lines that decide the format
_DELIMITERS = ",;\t|"
# Not a table's row such as `#1,-a--`, nor the `#NAME?` that a spreadsheet makes of a pattern.
_COMMENT = re.compile(r'\s*(?://|```)|\s*"?#(?![^\s,;|]+[,;\t|]+[^\s,;|]|[A-Z/0]+[?!]|N/A)')
_TESTER_PATTERN = re.compile(r"(?i)[\s>]*pattern\s*:(.*)")
_TESTER_RESULT = re.compile(r"(?i)[\s>]*result\s*:")
_TESTER_SETTINGS = re.compile(r"(?i)[\s>]*settings.*?patlen=(\d{1,9})")


def read_patterns(path: str | Path, *, fold_accents: bool = False) -> Iterator[str]:
    """Stream the patterns of a file, or of standard input for `-`. A bad line raises InputError."""
    return _Reader(path, fold_accents).patterns()


class _Reader:
    """Keeps the line number, so that any fault can name it."""

    def __init__(self, path: str | Path, fold_accents: bool) -> None:
        self._fold_accents = fold_accents
        self._name = display_name(path)
        self._path = path
        self._number = 0

    def patterns(self) -> Iterator[str]:
        numbered = (
            (number, line)
            for number, line in numbered_lines(self._path, _LONGEST_LINE)
            if not _COMMENT.match(line)
        )
        head = list(islice(numbered, _LOOKAHEAD))
        patterns = self._by_format([line for _, line in head], self._counted(chain(head, numbered)))
        first = next(patterns, None)
        if first is None:
            raise InputError(f"{self._name} has no patterns")
        yield first
        yield from patterns

    def _counted(self, numbered: Iterable[tuple[int, str]]) -> Iterator[str]:
        for number, line in numbered:
            self._number = number
            yield line

    def _by_format(self, head: list[str], lines: Iterator[str]) -> Iterator[str]:
        if head and head[0].lstrip().startswith(("{", "[")):
            return self._json_lines(lines)
        if any(_TESTER_PATTERN.match(line) or _TESTER_SETTINGS.match(line) for line in head):
            return self._tester_output(lines)
        for above, line in enumerate(head):
            for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
                header = [cell.strip(' "\t\xa0').lower() for cell in line.split(delimiter)]
                # Further down, the bare word is a row of seven given letters, not a header.
                if "pattern" in header and (above == 0 or len(header) > 1 or self._is_csv()):
                    return self._table(lines, above, delimiter)
        return self._one_to_a_line(lines)

    def _one_to_a_line(self, lines: Iterator[str]) -> Iterator[str]:
        for line in lines:
            cell = line.strip().rstrip(_DELIMITERS)  # a spreadsheet's empty columns
            if any(delimiter in cell for delimiter in _DELIMITERS):
                raise self._fault('several columns, but no header that names a "pattern" column')
            if cell:
                yield self._parse(cell)

    def _is_csv(self) -> bool:
        return ".csv" in Path(self._name.lower()).suffixes

    def _json_lines(self, lines: Iterator[str]) -> Iterator[str]:
        for line in lines:
            if line.lstrip().startswith("["):
                raise self._fault("a JSON array, but JSON Lines has one object to a line")
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise self._fault(f"not one JSON object on a line ({error})") from None
            fields = record.items() if isinstance(record, dict) else ()
            found = [value for key, value in fields if key.strip().lower() == "pattern"]
            if len(found) != 1 or not isinstance(found[0], str):
                raise self._fault('expected an object with one "pattern", a string')
            yield self._parse(found[0])

    def _tester_output(self, lines: Iterator[str]) -> Iterator[str]:
        patlen = None
        answered = False
        others = first_other = 0
        for line in lines:
            if found := _TESTER_PATTERN.match(line):
                answered = False
                yield self._parse(found[1], patlen)
            elif _TESTER_RESULT.match(line):
                if answered:
                    raise self._fault("a Result line with no readable Pattern line before it")
                answered = True
            elif found := _TESTER_SETTINGS.match(line):
                patlen = int(found[1])
            else:
                others, first_other = others + 1, first_other or self._number
        if others:
            log.warning(
                f"{self._name}: read as tester output; passed over {others:,} other "
                f"line(s), the first being line {first_other}."
            )

    def _table(self, lines: Iterator[str], above: int, delimiter: str) -> Iterator[str]:
        if list(islice(lines, above)):
            log.warning(f"{self._name}: passed over the title, down to line {self._number}.")
        csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_LINE))
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            header = [cell.strip().lower() for cell in next(rows)]
            if header.count("pattern") != 1:
                raise self._fault('the header must have exactly one "pattern" column')
            column = header.index("pattern")
            for row in rows:
                cells = [cell.strip() for cell in row]
                if len(cells) <= column and any(cells):
                    raise self._fault('the row ends before the "pattern" column')
                if any(cells) and [cell.lower() for cell in cells] != header:
                    yield self._parse(cells[column])
        except csv.Error as error:
            raise self._fault(f"not valid CSV ({error})") from None

    def _parse(self, cell: str, length: int | None = None) -> str:
        cell = (without_accents(cell) if self._fold_accents else cell).strip()
        if cell.startswith("#"):
            raise self._fault(f"a spreadsheet took the pattern for a formula, and left {cell[:9]}")
        if len(cell) > 1 and cell[0] == cell[-1] == '"':
            cell = cell[1:-1]
        try:
            return parse_pattern(without_text_mark(cell), length)
        except InputError as error:
            raise self._fault(str(error)) from None

    def _fault(self, cause: str) -> InputError:
        return InputError(f"{self._name}, line {self._number}: {cause}")
