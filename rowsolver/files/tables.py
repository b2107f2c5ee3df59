"""Tables as spreadsheets save them: any delimiter, and maybe a title above the header."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rowsolver import limits
from rowsolver.errors import InputError
from rowsolver.files.atomic import write_text
from rowsolver.files.text import format_suffix, read_text
from rowsolver.files.workbooks import is_workbook, write_workbook

DELIMITERS = ",;\t|"
_HEADER_WITHIN = 20  # lines


def is_named_as_table(path: str | Path) -> bool:
    return format_suffix(path) in (".csv", ".tsv", ".xlsx")


def as_headers(line: str) -> Iterator[tuple[str, list[str]]]:
    """Each delimiter, the likeliest first, with the titles that the line would then have."""
    for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
        yield delimiter, [cell.strip(' "\t\xa0') for cell in line.split(delimiter)]


def rows_of(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """Raises csv.Error."""
    csv.field_size_limit(max(csv.field_size_limit(), 4 * limits.ROW_CELLS))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


@dataclass
class Sheet:
    """A whole table. `above` are the rows over its header, and `rows` are as wide as that."""

    header: list[str]
    rows: list[list[str]]
    above: Sequence[list[str]] = ()
    delimiter: str = ","

    def numbered(self) -> Iterator[tuple[int, list[str]]]:
        """The rows that are not empty, with the numbers that a spreadsheet gives them."""
        rows = enumerate(self.rows, len(self.above) + 2)
        return ((number, row) for number, row in rows if "".join(row).strip())

    def text(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.delimiter)
        writer.writerows([*self.above, self.header, *self.rows])
        return text.getvalue()

    def write(self, path: Path) -> None:
        if is_workbook(path):
            write_workbook(path, [*self.above, self.header, *self.rows])
        else:
            write_text(path, "\ufeff" + self.text())  # the mark tells Excel that it is UTF-8


def read_sheet(path: Path, count_known: Callable[[list[str]], int], wanted: str) -> Sheet:
    """The header is the line with the most known titles. `wanted` names some for a message."""
    text = re.sub(r"\Asep=.\n", "", read_text(path, limits.SHEET_BYTES))
    lines = io.StringIO(text).readlines()
    ways = [
        (count_known(titles), number, delimiter)
        for number, line in enumerate(lines[:_HEADER_WITHIN])
        for delimiter, titles in as_headers(line.rstrip("\n"))
    ]
    known, first, delimiter = max(ways, key=lambda way: way[0], default=(0, 0, ""))
    if not known:
        raise InputError(f"{path} needs a line of titles, such as {wanted}")
    try:
        above = [*csv.reader(lines[:first], delimiter=delimiter)]
        header, *rows = rows_of(lines[first:], delimiter)
    except csv.Error as error:
        raise InputError(f"{path} is no table that can be read: {error}") from None
    width = len(header)
    if width == 1:  # a name may have a comma
        rows = [[f"{delimiter} ".join(row)] for row in rows]
    for number, row in enumerate(rows, len(above) + 2):
        if "".join(row[width:]).strip():
            raise InputError(f"{path}, row {number} has more cells than there are titles")
    return Sheet(header, [(row + [""] * width)[:width] for row in rows], above, delimiter)
