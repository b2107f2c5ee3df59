"""The one reader of tables.

A table may have any delimiter, and a title or comments above its header. Whoever reads one says
only which titles it knows. The header is the line with the most of those, and columns are then
found by their titles, in whatever order they stand.
"""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from rowsolver import limits
from rowsolver.alphabet import without_accents
from rowsolver.errors import InputError
from rowsolver.files.columns import listed
from rowsolver.files.text import COMMENT, Lines, display_name, format_suffix, read_text

DELIMITERS = "\t,;|"
RULE = re.compile(r"[-+|:= ]+\s*")  # This is a line that is drawn across a table.


def is_named_as_table(path: str | Path) -> bool:
    return format_suffix(path) in (".csv", ".tsv", ".xlsx")


def plain_title(title: str) -> str:
    """Return the title without case, accents, spaces or punctuation, as titles are compared."""
    return re.sub(r"[\W_]", "", without_accents(unicodedata.normalize("NFKC", title)).casefold())


def columns_titled(
    header: Iterable[str], titles: Iterable[str], key: Callable[[str], str] = plain_title
) -> list[int]:
    """Return the places, from 0, of all columns that have any of these titles."""
    wanted = {*map(key, titles)}
    return [place for place, title in enumerate(header) if key(title) in wanted]


def only_column(
    header: Sequence[str], titles: Sequence[str], key: Callable[[str], str] = plain_title
) -> int:
    """Return the place of the one column with any of these titles, or say what there is instead."""
    places = columns_titled(header, titles, key)
    if len(places) != 1:
        found = listed([repr(title.strip()[:30]) for title in header if title.strip()], most=20)
        taken = listed([*map(repr, titles)], "or", len(titles))
        raise InputError(f"it needs one column titled {taken}, but it has {found or 'no titles'}")
    return places[0]


def is_remark(cells: Sequence[str]) -> bool:
    """Return whether a row is a comment. One such as `#7,cat` is not: it has a number sign."""
    is_alone = not any(map(str.strip, cells[1:]))
    return bool(cells and COMMENT.match(cells[0])) and (is_alone or cells[0][1:2] in (" ", "/"))


class Table:
    """The rows of a table, as they are read. Without any of the `known` titles it has no `header`.

    `may_be_titles` lets a reader rule out a row of its data that happens to hold such a title.
    `above` has the rows over the header, and `first_row` is the header or what stands in its place.
    """

    def __init__(
        self,
        lines: Lines,
        known: Sequence[str] = (),
        may_be_titles: Callable[[list[str]], bool] = bool,
    ) -> None:
        self.lines = lines
        body, first_line = "".join(lines.telling), "".join(lines.telling[:1])

        def fitness(delimiter: str) -> tuple[int, int]:
            """The true delimiter sets the most words apart. Failing that, it is the commonest."""
            cells = re.split(f'["\r\n{delimiter}]', body)
            return sum(map(str.isalpha, cells)), body.count(delimiter)

        def count_titles(way: tuple[int, str]) -> tuple[int, bool]:
            line, delimiter = lines.head[way[0]], way[1]
            cells = line.split(delimiter)
            if len(cells) > 1:
                is_header = line in lines.telling or delimiter in body or not body
            else:
                # Further down in a plain file, a lone "pattern" is a row of seven given letters.
                is_header = line in (
                    lines.telling if is_named_as_table(lines.path) else [first_line]
                )
            count = len(columns_titled(cells, known)) if is_header and may_be_titles(cells) else 0
            return count, line in lines.telling

        delimiters = sorted(",\t;|", key=fitness, reverse=True)
        ways = [(number, each) for number in range(len(lines.head)) for each in delimiters]
        titled = [way for way in ways if count_titles(way)[0]]
        start, self.delimiter = max(titled, key=count_titles, default=(0, delimiters[0]))
        if titled:
            first_line = lines.head[start]
        elif first_line.lower().startswith("sep="):  # This is a hint for Excel.
            start, first_line = 1, "".join(lines.telling[1:2])
        self.above = [*csv.reader(islice(lines, start), delimiter=self.delimiter)]
        # Spaces after a delimiter are only layout if the first line has them too.
        self._dialect: dict[str, Any] = {
            "delimiter": self.delimiter,
            "skipinitialspace": f"{self.delimiter} " in first_line,
        }
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
        self._rows = self._read()
        self.header = next(self._rows) if titled else []
        self.first_row = self.header or first_line.split(self.delimiter)

    def __iter__(self) -> Iterator[list[str]]:
        """Yield the cells of each row under the header. A blank line has none."""
        return self._rows

    def _read(self) -> Iterator[list[str]]:
        try:
            rows = csv.reader(self.lines, strict=True, **self._dialect)
            for number, cells in enumerate(rows):
                # A drawn table has borders, and a rule under its header.
                is_rule = self.delimiter == "|" and RULE.fullmatch(self.lines.last)
                if not (is_rule and (number == 1 or "+" in self.lines.last)):
                    yield cells
        except csv.Error as error:
            raise self.lines.fault(f"not valid CSV ({error})") from None

    def column(self, titles: Sequence[str], key: Callable[[str], str] = plain_title) -> int:
        """Return the place of the one column that has any of these titles."""
        try:
            return only_column(self.first_row, titles, key)
        except InputError as error:
            raise InputError(f"{display_name(self.lines.path)}: {error}") from None


class Sheet(Table):
    """A whole table that must have a header, such as a roster. All `rows` are as wide as that."""

    def __init__(self, path: Path, known: Sequence[str]) -> None:
        text = re.sub(r"\Asep=.\n", "", read_text(path, limits.SHEET_BYTES))
        super().__init__(Lines(path, text), known)
        self.header = self.first_row = self.header or next(iter(self), [])
        width, self.rows = len(self.header), list[list[str]]()
        for row in self:
            if width == 1:  # Then a comma is part of a name.
                row = [f"{self.delimiter} ".join(map(str.strip, row))]
            if "".join(row[width:]).strip():
                raise self.lines.fault("the row has more cells than there are titles")
            self.rows.append((row + [""] * width)[:width])

    def numbered(self) -> Iterator[tuple[int, list[str]]]:
        """Yield the rows with their numbers in a spreadsheet, less empty ones and code fences."""
        rows = enumerate(self.rows, len(self.above) + 2)
        return (
            (number, row) for number, row in rows if "".join(row).strip() and row[0][:3] != "```"
        )
