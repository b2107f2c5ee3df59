"""Reading tables: of patterns, words, letters, students or marks.

A table may have any delimiter, and a title or comments above its header. Whoever reads one says
only which titles it knows. The header is the line with the most of those, and columns are then
found by their titles, in whatever order they stand.
"""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path

from rowsolver import limits
from rowsolver.alphabet import without_accents
from rowsolver.errors import InputError
from rowsolver.files.columns import listed
from rowsolver.files.text import COMMENT, Lines, display_name, format_suffix, read_text

DELIMITERS = "\t,;|"
RULE = re.compile(r"[-+|:= ]+\s*")  # This is a line that is drawn across a table.


def is_named_as_table(path: str | Path) -> bool:
    """Return whether the file's name says that it holds a table."""
    return format_suffix(path) in (".csv", ".tsv", ".xlsx")


@lru_cache(maxsize=1024)  # The known titles are compared with each line that may be a header.
def plain_title(title: str) -> str:
    """Return the title without case, accents, spaces or punctuation, as titles are compared."""
    return re.sub(r"[\W_]", "", without_accents(unicodedata.normalize("NFKC", title)).casefold())


def columns_titled(
    header: Iterable[str], titles: Iterable[str], key: Callable[[str], str] = plain_title
) -> list[int]:
    """Return the places, from 0, of all columns that have any of these titles.

    Two titles count as the same if `key` makes them equal.
    """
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


def cell_at(row: Sequence[str], place: int) -> str:
    """Return a cell without the spaces around it, or "" if the row ends before that place."""
    return row[place].strip() if place < len(row) else ""


def is_remark(cells: Sequence[str]) -> bool:
    """Return whether a row is a comment. In one such as `#7,cat`, the # is a number sign."""
    is_alone = not any(map(str.strip, cells[1:]))
    return bool(cells and COMMENT.match(cells[0])) and (is_alone or cells[0][1:2] in (" ", "/"))


class Table:
    """The rows of a table, which are read from its `lines` as they are needed.

    `known` has the titles that the reader knows. If no line has any of them, `header` is empty.
    `may_be_titles` lets the reader rule out a row of its data that happens to hold such a title.
    `above` has the rows over the header. `first_row` is the header, or what stands in its place.
    """

    def __init__(
        self,
        lines: Lines,
        known: Sequence[str] = (),
        may_be_titles: Callable[[list[str]], bool] = bool,
    ) -> None:
        self.lines, samples = lines, lines.samples
        body, first_line = "".join(samples), "".join(samples[:1])

        def fitness(delimiter: str) -> tuple[int, int]:
            """The true delimiter sets the most words apart. Failing that, it is the commonest."""
            cells = re.split(f'["\r\n{delimiter}]', body)
            return sum(map(str.isalpha, cells)), body.count(delimiter)

        def count_titles(line: str, delimiter: str) -> int:
            """Return how many known titles the line has, if it can be a header when split so."""
            cells = line.split(delimiter)
            if len(cells) > 1:  # A comment can be the header, if the rows have its delimiter too.
                can_be_header = line in samples or delimiter in body or not body
            else:  # Further down in a plain file, a lone "pattern" is a row of seven letters.
                can_be_header = line in (samples if is_named_as_table(lines.path) else [first_line])
            return (
                len(columns_titled(cells, known)) if can_be_header and may_be_titles(cells) else 0
            )

        # Try each of the first lines as the header, with each delimiter. The most titles win, then
        # a line that is no comment, then the earliest line and the likeliest delimiter.
        delimiters = sorted(",\t;|", key=fitness, reverse=True)
        headers = {
            (number, delimiter): (count, line in samples)
            for number, line in enumerate(lines.head)
            for delimiter in delimiters
            if (count := count_titles(line, delimiter))
        }
        start, self.delimiter = max(headers, key=headers.__getitem__, default=(0, delimiters[0]))
        if headers:
            first_line = lines.head[start]
        elif first_line.lower().startswith("sep="):  # This is a hint for Excel.
            start, first_line = 1, "".join(samples[1:2])
        self.above = [*csv.reader(islice(lines, start), delimiter=self.delimiter)]
        # Spaces after a delimiter are only layout if the first line has them too.
        self._rows = self._read(skips_spaces=f"{self.delimiter} " in first_line)
        self.header = next(self._rows) if headers else []
        self.first_row = self.header or first_line.split(self.delimiter)

    def __iter__(self) -> Iterator[list[str]]:
        """Yield the cells of each row under the header. A blank line has none."""
        return self._rows

    def _read(self, skips_spaces: bool) -> Iterator[list[str]]:
        """Yield the cells of each row from the header on, but not the rules of a drawn table."""
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
        rows = csv.reader(
            self.lines, strict=True, delimiter=self.delimiter, skipinitialspace=skips_spaces
        )
        try:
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
    """A whole table that is read at once from its file, such as a roster.

    It always has a `header`: without any of the `known` titles, that is its first row. All its
    `rows` are as wide as the header.
    """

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
