"""Reading patterns from a file: one to a line, a table, JSON Lines, Parquet or tester output.

The format is told from the first lines. The rest is read only as it is needed, so a file may be of
any length, and a bad line is refused by its number.

Each format has a method that yields the file's rows as they are written. One loop then cleans the
pattern of each row, and sets aside the values of the columns that are to be kept.
"""

import json
import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from numbers import Integral
from pathlib import Path
from types import NoneType
from typing import Any

from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.errors import InputError
from rowsolver.files.alphabets import load_alphabet
from rowsolver.files.columns import counted
from rowsolver.files.records import PARQUET, require_pyarrow
from rowsolver.files.tables import DELIMITERS, RULE, Table, is_remark, only_column
from rowsolver.files.text import (
    SPREADSHEET_ERROR,
    Lines,
    Say,
    can_be_read_twice,
    display_name,
    format_suffix,
    notices_about,
    say_nothing,
    stream_text,
    without_comments,
    without_marks,
)
from rowsolver.files.writing import TEXT_MARK
from rowsolver.limits import ROW_CELLS
from rowsolver.patterns import parse_pattern

Row = Sequence[Any]  # It has a pattern as it is written, and then the values to keep.

_HAS_A_BLANK = re.compile(r"\s*'?[^\W\d_]*[-._?](?:[-.?]|[^\W\d])*\s*")
_TESTER_LINE = re.compile(
    r"(?i)[\s>]*(?:pattern\s*:(?P<pattern>.*)|settings.*?patlen=(?P<patlen>\d{1,9}))"
)
_TESTER_RESULT = re.compile(r"(?i)[\s>]*result\s*:")


def read_patterns(
    path: str | Path,
    *,
    fold_accents: bool = False,
    alphabet: Alphabet | str = ENGLISH,
    keep: Sequence[str] = (),
) -> "PatternFile":
    """Return an iterator over the patterns of a file, or of standard input if `path` is "-".

    A bad line raises InputError when it is reached. `alphabet` is an Alphabet, or its name or file.
    `fold_accents` reads é as e, and so on. A batch carries the columns in `keep` to its output.
    """
    kind = ParquetPatterns if format_suffix(path) == PARQUET else PatternFile
    return kind(path, fold_accents, load_alphabet(alphabet), keep)


def pattern_in(cell: Any, alphabet: Alphabet) -> str:
    """Return the pattern in a cell of a data frame, which may have our CSV's apostrophe."""
    if not isinstance(cell, str):
        raise InputError(f"a pattern must be text, and {cell!r} is not")
    return parse_pattern(cell.removeprefix(TEXT_MARK), alphabet=alphabet)


class PatternFile(Iterator[str]):
    """The patterns of a file of text, as `read_patterns` describes them.

    For each pattern that has been read, `kept` has its values to keep, until a batch takes them.
    """

    _is_json = False
    _patlen: int | None = None  # Tester output tells how long its patterns are.
    _has_like_lines = False  # This is true if each pattern has a line, and nothing else is kept.
    _sample: tuple[str, str] | None = None

    def __init__(
        self, path: str | Path, fold_accents: bool, alphabet: Alphabet, keep: Sequence[str]
    ) -> None:
        self.path, self._fold_accents, self.alphabet = path, fold_accents, alphabet
        self.keep = [*{_key(name): name.strip() for name in keep}.values()]
        self.kept: deque[Row] = deque()
        self._patterns = self._parsed(self._open())

    def __next__(self) -> str:
        return next(self._patterns)

    def __length_hint__(self) -> int:
        """Guess how many patterns are still to come, if the lines go on as they began."""
        size = Path(self.path).stat().st_size if can_be_read_twice(self.path) else 0
        head = self.lines.head
        return max(0, size * len(head) // max(1, len("".join(head))) - self.lines.number)

    def check(self) -> None:
        """Read the first pattern now, so that a bad file fails before a long job starts."""
        self._patterns = chain([next(self)], self._patterns)

    def sample(self) -> tuple[str, str] | None:
        """Return the last line and its pattern, if any line like it can be read in the same way.

        A batch makes a template of these, by which compiled code reads whole blocks of `lines`.
        """
        return self._sample

    def kept_types(self) -> list[Any]:
        """Return for each kept column a type that holds all its values as they are.

        Only JSON has values that are not text. A pipe cannot be read ahead to see what they are.
        """
        seen = set[tuple[type, ...]]()
        if self._is_json and can_be_read_twice(self.path):
            rows = self._json_lines(self._new_lines(say_nothing))
            seen = {tuple(map(_narrowest_type, row[1:])) for row in rows}
        return [_common_type({row[n] for row in seen}) for n in range(len(self.keep))]

    def _new_lines(self, say: Say | None = None) -> Lines:
        """Open the file at its start. A notice about its encoding goes to `say`, or to the user."""
        letters = self.alphabet.written
        # A row is no prose from which to tell a language, so accents to fold count as Western ones.
        if self._fold_accents and letters.isascii():
            letters = "\u00f1\u00fe"  # Only Windows-1252 can spell both of these.
        newline = "" if self.keep else None  # A kept value keeps even the line endings inside it.
        return Lines(self.path, stream_text(self.path, letters, newline, say))

    def _open(self) -> Iterator[Row]:
        """Tell the file's format from its first lines, and return its rows."""
        self.lines = lines = self._new_lines()
        self._is_json = "".join(lines.samples).lstrip().startswith(("{", "["))
        if any(map(_TESTER_LINE.match, lines.samples)) and not self._is_json:
            return self._tester_output()
        self._has_like_lines = not self.keep
        if self._is_json:
            return self._json_lines(lines)
        table = Table(lines, ["pattern"], lambda cells: "pattern" in map(_key, cells))
        return self._table(table) if table.header else self._one_to_a_line()

    def _parsed(self, rows: Iterator[Row]) -> Iterator[str]:
        """Yield the clean pattern of each row, and add the rest of the row to `kept`."""
        pattern, lines_before = None, 0
        for cell, *values in rows:
            if len(values) < len(self.keep):
                raise InputError(f"{display_name(self.path)} has no columns to keep")
            if values:
                self.kept.append(values)
            try:
                pattern = self._parse(cell)
            except InputError as error:
                raise self._fault(error) from None
            if self._has_like_lines:
                is_one_line = self.lines.number == lines_before + 1
                self._sample = (self.lines.last.rstrip("\n"), pattern) if is_one_line else None
            yield pattern
            if self._has_like_lines:  # A batch may have taken a block of lines meanwhile.
                lines_before = self.lines.number
        if pattern is None:
            raise InputError(f"{display_name(self.path)} has no patterns")

    def _parse(self, cell: Any) -> str:
        """Return the pattern in a cell, without the quotes and marks that programs add."""
        if not isinstance(cell, str):
            raise InputError("the pattern is missing, or is not text")
        if len(cell) <= ROW_CELLS and self.alphabet.is_row(cell):  # Most are clean already.
            return cell
        cell = without_marks(self.alphabet.folded(cell) if self._fold_accents else cell).strip()
        if SPREADSHEET_ERROR.match(cell):
            raise InputError(f"a spreadsheet took the pattern for a formula, and left {cell[:9]}")
        if len(cell) > 1 and cell[0] == cell[-1] in '"`':
            cell = cell[1:-1]
        return parse_pattern(cell.removeprefix(TEXT_MARK), self._patlen, alphabet=self.alphabet)

    def _places_in(self, titles: Sequence[str]) -> list[int]:
        """Return where the pattern and each column to keep stand among these titles."""
        return [only_column(titles, [name], _key) for name in ("pattern", *self.keep)]

    def _fault(self, cause: object) -> InputError:
        """Return an error that names the place in the file that was read last."""
        return self.lines.fault(cause)

    def _one_to_a_line(self) -> Iterator[Row]:
        """Yield the rows of a file that has nothing but a pattern on each line."""
        for line in without_comments(self.lines):
            cell = line.rstrip(DELIMITERS)  # A spreadsheet leaves its empty columns.
            if len(cells := re.split(f"[{DELIMITERS}]", cell)) > 1:
                raise self._fault(
                    "it needs a header with a column titled 'pattern', "
                    f"but it has several columns: {str(cells)[1:-1][:200]}"
                )
            if cell:
                yield cells

    def _json_lines(self, lines: Lines) -> Iterator[Row]:
        """Yield the rows of JSON Lines."""
        places_in = lru_cache(self._places_in)  # Each line has its own titles, but most are alike.
        for line in without_comments(lines):
            try:
                if not line.startswith("{"):
                    raise InputError("JSON Lines has one object on each line, and no array")
                record = json.loads(line)
                places, values = places_in(tuple(record)), [*record.values()]
            except InputError as error:
                raise lines.fault(error) from None
            except (ValueError, RecursionError) as error:
                raise lines.fault(f"not one JSON object on a line ({error})") from None
            yield [values[place] for place in places]

    def _tester_output(self) -> Iterator[Row]:
        """Yield the rows of what the tester printed, where each Pattern line has a Result line."""
        has_result, others, first_other = False, 0, 0
        for line in without_comments(self.lines):
            if found := _TESTER_LINE.match(line):
                if found["patlen"]:
                    self._patlen = int(found["patlen"])
                else:
                    has_result = False
                    yield [found["pattern"]]
            elif not _TESTER_RESULT.match(line):
                others, first_other = others + 1, first_other or self.lines.number
            elif has_result:  # A second result means that a pattern was lost.
                raise self._fault("a Result line with no readable Pattern line before it")
            else:
                has_result = True
        if others:
            notices_about(self.path)(
                f"read as tester output; passed over {counted(others, 'other line')}, "
                f"from line {first_other} on"
            )

    def _table(self, table: Table) -> Iterator[Row]:
        """Yield the rows of a table that has a column titled "pattern"."""
        say, header = notices_about(self.path), [*map(_key, table.header)]
        if not all(map(RULE.fullmatch, without_comments(self.lines.head[: len(table.above)]))):
            say(f"passed over the title, down to line {len(table.above)}")
        places = [table.column([name], _key) for name in ("pattern", *self.keep)]
        for row in table:
            cells = row + [""] * len(header)
            pattern = cells[places[0]]
            # A line that begins with # is a row, unless it plainly has no pattern.
            if is_remark(row) and not _HAS_A_BLANK.fullmatch(pattern):
                if not row[0].startswith("```"):
                    say(f"passed over line {self.lines.number} as a comment")
            elif without_marks("".join(row)).strip():
                if len(row) <= places[0]:
                    raise self._fault('the row ends before the "pattern" column')
                # Files that were joined repeat their header.
                if _key(pattern) != "pattern" or [*map(_key, row)] != header:
                    yield [cells[place] for place in places]


class ParquetPatterns(PatternFile):
    """The patterns of a Parquet file, which has rows and types where other files have lines."""

    _rows_read = 0

    def _open(self) -> Iterator[Row]:
        require_pyarrow()
        from rowsolver.files.parquet import open_parquet

        with open_parquet(self.path) as file:
            schema, self._length = file.schema_arrow, int(file.metadata.num_rows)
            places = self._places_in(schema.names)
        names = [schema.names[place] for place in places]
        self._types = [schema.types[place] for place in places]

        def rows() -> Iterator[Row]:
            with open_parquet(self.path) as file:
                for batch in file.iter_batches(4_000, columns=[*{*names}], use_threads=False):
                    for row in zip(*(batch[name].to_pylist() for name in names), strict=True):
                        self._rows_read += 1
                        yield row

        return rows()

    def __length_hint__(self) -> int:
        return self._length - self._rows_read

    def kept_types(self) -> list[Any]:
        return self._types[1:]

    def _fault(self, cause: object) -> InputError:
        return InputError(f"{self.path}, row {self._rows_read}: {cause}")


def _key(title: str) -> str:
    """Return a title as it is compared. Its punctuation counts, since `pattern--` is a pattern."""
    return without_marks(title).strip().strip('"').strip().lower()


def _narrowest_type(value: Any) -> type:
    """Return the value's type, or `Integral` for a whole number that a float would round.

    A whole number of more than 64 bits can be stored only as text.
    """
    if type(value) is int and abs(value) > 2**53:
        return Integral if abs(value) < 2**63 else str
    return type(value)


def _common_type(types: set[type]) -> type:
    """Return the type that can hold values of all these types. Text can hold any."""
    types.discard(NoneType)
    for kind, held in (bool, {bool}), (int, {int, Integral}), (float, {int, float}):
        if types and types <= held:
            return kind
    return str
