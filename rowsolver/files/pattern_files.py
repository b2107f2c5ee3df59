"""Reading patterns from a file: one to a line, CSV, JSON Lines, Parquet, or the tester's output."""

from __future__ import annotations

import csv
import json
import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import Any

from rowsolver import limits
from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.errors import InputError
from rowsolver.files.alphabets import load_alphabet
from rowsolver.files.columns import counted
from rowsolver.files.escaping import without_text_mark
from rowsolver.files.record_files import PARQUET, require_pyarrow
from rowsolver.files.tables import DELIMITERS, as_headers, is_named_as_table, rows_of
from rowsolver.files.text import Lines, display_name, format_suffix
from rowsolver.patterns import parse_pattern

log = logging.getLogger(__name__)

_LONGEST_LINE = 4 * limits.ROW_CELLS  # a record has room for a pattern, its fill and more
_LOOKAHEAD = 20  # lines that decide the format
_COMMENTS_AHEAD = 10_000  # lines, if comments come between those
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[?!]|#N/A")  # what it makes of a pattern
_COMMENT = re.compile(rf'\s*(?://|```)|\s*"?(?!{_SPREADSHEET_ERROR.pattern})#')
_RULE = re.compile(r"[-+|:= ]+")  # a line drawn across a table
_HAS_A_BLANK = re.compile(r"'?[^\W\d_]*[-._?](?:[-.?]|[^\W\d])*")
_TESTER_PATTERN = re.compile(r"(?i)[\s>]*pattern\s*:(.*)")
_TESTER_RESULT = re.compile(r"(?i)[\s>]*result\s*:")
_TESTER_SETTINGS = re.compile(r"(?i)[\s>]*settings.*?patlen=(\d{1,9})")


def read_patterns(
    path: str | Path,
    *,
    fold_accents: bool = False,
    alphabet: Alphabet | str = ENGLISH,
    keep: Sequence[str] = (),
) -> PatternFile:
    """Stream the patterns of a file, or of standard input for `-`. A bad line raises InputError.

    A batch carries the columns named in `keep` to its output.
    """
    kind = ParquetPatterns if format_suffix(path) == PARQUET else PatternFile
    return kind(path, fold_accents, load_alphabet(alphabet), keep)


class PatternFile(Iterator[str]):
    """Keeps the line number, so that any fault can name it."""

    def __init__(
        self, path: str | Path, fold_accents: bool, alphabet: Alphabet, keep: Sequence[str]
    ) -> None:
        self.keep = [*{name.strip().lower(): name.strip() for name in keep}.values()]
        self.kept: deque[list[Any]] = deque()  # those columns of each pattern read, until taken
        self._fold_accents, self.alphabet = fold_accents, alphabet
        self._name = display_name(path)
        self._path = path
        self._number = self._lookahead_end = self._lines_read = 0
        self._line = ""
        self._last: tuple[str, str] | None = None
        self._has_one_kind_of_line = not keep
        self._open()
        self._patterns = self._read()

    def _open(self) -> None:
        self.lines = Lines(self._path, _LONGEST_LINE)

    def __next__(self) -> str:
        self._lines_read = 0
        pattern = next(self._patterns)
        self._last = (self._line, pattern) if self._lines_read == 1 else None
        return pattern

    def __length_hint__(self) -> int:
        """About how many patterns are still to come, if lines go on as they began."""
        return self.lines.guess_the_rest()

    def check(self) -> None:
        """Read the first pattern now, so that a bad file fails before a long job starts."""
        self._patterns = chain([next(self._patterns)], self._patterns)

    def kept_kinds(self) -> dict[str, type]:
        """Each kept column's type, going by its first value."""
        self.check()
        if not self.kept:
            raise InputError(f"{self._name} has no columns to keep")
        kinds = (type(v) if isinstance(v, (int, float)) else str for v in self.kept[0])
        return dict(zip(self.keep, kinds, strict=False))

    def _places_to_keep(self, titles: Iterable[str]) -> list[int]:
        titles = [title.strip().lower() for title in titles]
        for name in self.keep:
            if titles.count(name.lower()) != 1:
                known = ", ".join(titles[:20])
                raise self._fault(f"to keep {name!r}, just one column must have that name: {known}")
        return [titles.index(name.lower()) for name in self.keep]

    def close(self) -> None:
        self._patterns = iter(())
        self.lines.close()

    def sample(self) -> tuple[str, str] | None:
        """The last line and its pattern, if any line like it can be read in the same way."""
        is_past_lookahead = self._number > self._lookahead_end
        return self._last if self._has_one_kind_of_line and is_past_lookahead else None

    def _read(self) -> Iterator[str]:
        numbered = iter(self.lines)
        head: list[tuple[int, str]] = []
        telling = 0
        for number, line in islice(numbered, _COMMENTS_AHEAD):
            head.append((number, line))
            self._lookahead_end = number
            telling += not _COMMENT.match(line)
            if telling == _LOOKAHEAD:
                break
        patterns = self._by_format([line for _, line in head], self._counted(chain(head, numbered)))
        first = next(patterns, None)
        if first is None:
            raise InputError(f"{self._name} has no patterns")
        yield first
        yield from patterns

    def _counted(self, numbered: Iterable[tuple[int, str]]) -> Iterator[str]:
        for number, line in numbered:
            self._number, self._line = number, line
            self._lines_read += 1
            yield line

    def _by_format(self, head: list[str], lines: Iterator[str]) -> Iterator[str]:
        telling = list(filterfalse(_COMMENT.match, head))
        if telling and telling[0].lstrip().startswith(("{", "[")):
            return self._json_lines(filterfalse(_COMMENT.match, lines))
        if any(_TESTER_PATTERN.match(line) or _TESTER_SETTINGS.match(line) for line in telling):
            return self._tester_output(filterfalse(_COMMENT.match, lines))
        for above, line in sorted(enumerate(head), key=lambda each: bool(_COMMENT.match(each[1]))):
            for delimiter, titles in as_headers(line.lower()):
                # Further down, the bare word is a row of seven given letters, not a header.
                is_table = telling[:1] == [line] or len(titles) > 1 or is_named_as_table(self._path)
                is_header = "pattern" in titles and is_table
                is_used = not telling or line in telling or delimiter in "".join(telling)
                if is_header and is_used:
                    return self._table(lines, above, delimiter)
        return self._one_to_a_line(filterfalse(_COMMENT.match, lines))

    def _one_to_a_line(self, lines: Iterator[str]) -> Iterator[str]:
        for line in lines:
            cell = line.strip().rstrip(DELIMITERS)  # a spreadsheet's empty columns
            if any(delimiter in cell for delimiter in DELIMITERS):
                raise self._fault('several columns, but no header that names a "pattern" column')
            if cell:
                yield self._parse(cell)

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
            if self.keep:
                values = [*record.values()]
                self.kept.append([values[place] for place in self._places_to_keep(record)])
            yield self._parse(found[0])

    def _tester_output(self, lines: Iterator[str]) -> Iterator[str]:
        self._has_one_kind_of_line = False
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
            lines_passed = f"{counted(others, 'other line')}, from line {first_other} on"
            log.warning(f"{self._name}: read as tester output; passed over {lines_passed}.")

    def _table(self, lines: Iterator[str], above: int, delimiter: str) -> Iterator[str]:
        if [x for x in islice(lines, above) if not (_COMMENT.match(x) or _RULE.fullmatch(x))]:
            log.warning(f"{self._name}: passed over the title, down to line {self._number}.")
        if delimiter == "|":
            lines = _without_rules(lines)
        rows = rows_of(self._with_breaks(lines) if self.keep else lines, delimiter)
        try:
            header = [cell.strip().lower() for cell in next(rows)]
            if header.count("pattern") != 1:
                raise self._fault('the header must have exactly one "pattern" column')
            column, places = header.index("pattern"), self._places_to_keep(header)
            for row in rows:
                cells = [cell.strip() for cell in row]
                if cells and self._is_remark(cells, column):
                    continue
                if len(cells) <= column and any(cells):
                    raise self._fault('the row ends before the "pattern" column')
                if any(cells) and [cell.lower() for cell in cells] != header:
                    if places:
                        self.kept.append(["".join(row[place : place + 1]) for place in places])
                    yield self._parse(cells[column])
        except csv.Error as error:
            raise self._fault(f"not valid CSV ({error})") from None

    def _with_breaks(self, lines: Iterator[str]) -> Iterator[str]:
        """With their ends and the blank lines again, since a kept value may have those."""
        last = 0
        for line in lines:
            yield from ["\n"] * (self._number - last - 1 if last else 0)
            last = self._number
            yield line + "\n"

    def _is_remark(self, cells: list[str], column: int) -> bool:
        """In a table, a line that begins with # is a row, unless it plainly has no pattern."""
        if not _COMMENT.match(cells[0]) or _HAS_A_BLANK.fullmatch("".join(cells[column:][:1])):
            return False
        is_remark = sum(map(bool, cells)) == 1 or cells[0].startswith(("# ", "//"))
        if is_remark and not cells[0].startswith("```"):
            log.warning(f"{self._name}, line {self._number}: passed over as a comment.")
        return is_remark

    def _parse(self, cell: str, length: int | None = None) -> str:
        cell = (self.alphabet.folded(cell) if self._fold_accents else cell).strip()
        if _SPREADSHEET_ERROR.match(cell):
            raise self._fault(f"a spreadsheet took the pattern for a formula, and left {cell[:9]}")
        if len(cell) > 1 and cell[0] == cell[-1] in '"`':
            cell = cell[1:-1]
        try:
            return parse_pattern(without_text_mark(cell), length, alphabet=self.alphabet)
        except InputError as error:
            raise self._fault(str(error)) from None

    def _fault(self, cause: str) -> InputError:
        return InputError(f"{self._name}, line {self._number}: {cause}")


class ParquetPatterns(PatternFile):
    """It has rows, and no lines."""

    def _open(self) -> None:
        require_pyarrow()
        from rowsolver.files.parquet import read_columns

        self._values, self._left = read_columns(self._path, ["pattern", *self.keep]), 0

    def __length_hint__(self) -> int:
        return self._left

    def close(self) -> None:
        self._patterns = self._values = iter(())

    def _read(self) -> Iterator[str]:
        for self._number, ((value, *kept), self._left) in enumerate(self._values, 1):  # noqa: B020
            if not isinstance(value, str):
                raise self._fault("the pattern is missing, or is not text")
            self.kept.extend([kept] if kept else [])
            yield self._parse(value)
        if not self._number:
            raise InputError(f"{self._name} has no patterns")

    def _fault(self, cause: str) -> InputError:
        return InputError(f"{self._name}, row {self._number}: {cause}")


def _without_rules(lines: Iterator[str]) -> Iterator[str]:
    """A drawn table's lines, less its borders and the rule under its header."""
    for number, line in enumerate(lines):
        if not (_RULE.fullmatch(line) and (number == 1 or "+" in line)):
            yield line
