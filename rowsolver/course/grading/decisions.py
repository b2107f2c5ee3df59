"""The sheet in which the instructor has the last word. docs/grading.md has its columns.

We keep a row for each submission in it, and show there whose it is or what is in doubt. But the
file is the instructor's. If writing it again could lose anything of theirs, we leave it as it is
and put our rows in a second file beside it, which is read as part of the sheet.
"""

import logging
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from rowsolver.errors import InputError
from rowsolver.files.columns import counted, printable
from rowsolver.files.tables import Sheet
from rowsolver.files.text import is_workbook
from rowsolver.files.writing import TEXT_MARK, as_text, csv_text, write_file

log = logging.getLogger(__name__)

VERSION = 1
TOP_MARK = 20
_THEIRS = ("mark", "penalty", "seconds", "note")
_COLUMNS = ("submission", "doubt", "students", "file", *_THEIRS, "as found", "version")


@dataclass(frozen=True)
class Decision:
    """What the instructor typed in one row. `place` names that row."""

    place: str = ""
    submission: str = ""
    students: tuple[str, ...] = ()
    file: str = ""
    mark: float | None = None
    penalty: float = 0
    is_per_cent: bool = False
    seconds: float | None = None
    note: str = ""
    # These are the students whom the row names, whether the instructor typed them or we did.
    shown: tuple[str, ...] = field(default=(), compare=False)

    @property
    def leaves_out(self) -> bool:
        return [name.lower() for name in self.students] == ["none"]

    @property
    def changes_the_mark(self) -> bool:
        return self.mark is not None or bool(self.penalty)

    def applied_to(self, mark: float | None) -> float | None:
        mark = mark if self.mark is None else self.mark
        if mark is None:
            return None
        return max(0.0, mark - self.penalty * (mark / 100 if self.is_per_cent else 1))


class Reading(NamedTuple):
    """What we put in a submission's row."""

    doubt: str = ""
    students: str = ""
    file: str = ""


def added_file(sheet: Path) -> Path:
    """Return the file for the rows that cannot safely be added to this sheet."""
    return sheet.with_suffix(".added.csv")


class Decisions:
    """The whole sheet. `typed` has the rows in which the instructor wrote something."""

    def __init__(self, path: Path | None) -> None:
        self.path, self._parts = path, list[_Part]()
        while path:
            self._parts.append(part := _Part(path))
            path = added_file(path) if part.is_theirs or added_file(path).exists() else None
        made = (decision for part in self._parts for decision in part.decisions())
        self.typed = [each for each in made if each != Decision(each.place, each.submission)]
        self._by_path: dict[str, Decision] = {}
        for each in self.typed:
            first = self._by_path.setdefault(each.submission, each)
            if each.submission and first is not each:
                raise InputError(f"{each.place}: {each.submission} has a decision in {first.place}")
        self._by_path.pop("", None)

    def about(self, path: str) -> Decision:
        """Return what the instructor decided about the submission with this path."""
        return self._by_path.get(key_of(path), Decision())

    def write(self, readings: Mapping[str, Reading]) -> None:
        """Give each submission a row that shows our reading of it."""
        ours = {key_of(path): reading for path, reading in readings.items()}
        shown = {key for part in self._parts for key in part.keys_shown(ours)}
        # A row that has only a `file` is that file's own.
        typed = {each.submission for each in self.typed if each.file == each.submission}
        new = [key for key in ours if key not in shown and key not in typed]
        if self.path and not self.path.exists():
            log.info(f"{self.path} is a new sheet, with no decisions yet.")
        for part in self._parts:
            if not part.is_theirs:
                part.write(ours, new if part is self._parts[-1] else [])
        if new and self._parts[1:]:
            log.warning(
                f"To keep your {self.path} as it is, we put {counted(len(new), 'row')} in "
                f"{self._parts[-1].path}. What you type there counts as part of the sheet."
            )


class _Part:
    """One file of the sheet. If it `is_theirs`, we could not write it again without loss."""

    def __init__(self, path: Path) -> None:
        self.path, self.is_theirs = path, False
        self._above, self._header, self._rows = list[list[str]](), list[str](), list[list[str]]()
        self._numbered, self._delimiter = list[tuple[int, list[str]]](), ","
        if path.exists() and path.stat().st_size:
            sheet = Sheet(path, _COLUMNS)
            sheet.column(["submission"])
            self._above, self._header, self._rows = sheet.above, sheet.header, sheet.rows
            self._numbered, self._delimiter = [*sheet.numbered()], sheet.delimiter
            self.is_theirs = not self._is_plain()
        titles = [title.strip().lower() for title in self._header]
        self._titles = titles + [title for title in _COLUMNS if title not in titles]

    def _is_plain(self) -> bool:
        """Return whether the file holds nothing but the text that we read from it."""
        if is_workbook(self.path):
            from rowsolver.files.workbooks import holds_only

            return holds_only(self.path, [*self._above, self._header, *self._rows])
        # Any encoding but UTF-8 is a guess, and writing would make a wrong guess permanent.
        content = self.path.read_bytes()
        return content.decode(errors="ignore").encode() == content

    def decisions(self) -> Iterator[Decision]:
        return (self._decision(number, self._by_title(row)) for number, row in self._numbered)

    def keys_shown(self, readings: Mapping[str, Reading]) -> Iterator[str]:
        """Yield each submission that has a row here, unless we cannot show its doubt there."""
        for cells in map(self._by_title, self._rows):
            key = key_of(cells["submission"])
            doubt = readings.get(key, Reading()).doubt
            if not (self.is_theirs and doubt) or _text(cells["doubt"]) == _text(_cell(doubt)):
                yield key

    def _by_title(self, row: Sequence[str]) -> dict[str, str]:
        return dict.fromkeys(self._titles, "") | dict(zip(self._titles, row, strict=False))

    def _decision(self, number: int, cells: dict[str, str]) -> Decision:
        place = f"{self.path}, row {number}"
        if (_number(cells, "version", place) or VERSION) > VERSION:
            raise InputError(
                f"{self.path} has format version {cells['version']}: upgrade rowsolver"
            )
        students, file = _typed(cells)
        decision = Decision(
            place,
            key_of(cells["submission"] or file),
            _names(students),
            key_of(file),
            _number(cells, "mark", place, TOP_MARK),
            seconds=_number(cells, "seconds", place),
            note=cells["note"].strip(),
            shown=_names(cells["students"]),
        )
        is_per_cent = "%" in cells["penalty"]
        cells["penalty"] = re.sub(r"^'?-|\s*%$", "", cells["penalty"].strip())
        penalty = _number(cells, "penalty", place, 100 if is_per_cent else TOP_MARK)
        if decision.seconds == 0:
            raise InputError(f"{place}: seconds must be above 0")
        return replace(decision, penalty=penalty or 0, is_per_cent=is_per_cent)

    def write(self, readings: Mapping[str, Reading], new: Sequence[str]) -> None:
        """Bring our own cells up to date, and add a row for each of the `new` submissions."""
        before = [""] * self._titles.index("submission")
        rows = self._rows + [[*before, _cell(key)] for key in new]
        header = self._header + self._titles[len(self._header) :]
        table = [*self._above, header, *(self._updated(row, readings) for row in rows)]
        if not rows or table == [*self._above, self._header, *self._rows]:
            return
        try:
            if is_workbook(self.path):
                from rowsolver.files.workbooks import workbook_of

                write_file(self.path, workbook_of(table))
            else:
                text = csv_text(table, verbatim=True, delimiter=self._delimiter)
                write_file(self.path, "\ufeff" + text)
        except InputError as error:
            log.warning(f"Your decisions were read, but we {error}.")

    def _updated(self, row: list[str], readings: Mapping[str, Reading]) -> list[str]:
        cells = self._by_title(row)
        if reading := readings.get(key_of(cells["submission"])):
            typed = _typed(cells)
            found = ["" if own else _cell(our) for own, our in zip(typed, reading[1:], strict=True)]
            cells["students"], cells["file"] = typed[0] or found[0], typed[1] or found[1]
            cells["as found"] = " | ".join(found) if any(found) else ""
            cells["doubt"], cells["version"] = _cell(reading.doubt), str(VERSION)
        padded = [*row, *[""] * len(self._titles)]
        return [cells[t] if t in _COLUMNS else padded[n] for n, t in enumerate(self._titles)]


def key_of(path: str) -> str:
    """As it comes back from a spreadsheet, on any system."""
    return unicodedata.normalize("NFC", printable(_text(path))).replace("\\", "/")


def _text(cell: str) -> str:
    return cell.strip().removeprefix(TEXT_MARK).strip()


def _names(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, map(_text, cell.split(";"))))


def _cell(text: str) -> str:
    return TEXT_MARK + text if re.fullmatch(r"[\W\d]+", text) else str(as_text(printable(text)))


def _typed(cells: Mapping[str, str]) -> list[str]:
    """The students and the file, but not where they are still as we wrote them."""
    ours = cells["as found"].partition("|")[::2]
    pairs = zip((cells["students"], cells["file"]), ours, strict=True)
    return ["" if _text(cell) in (_text(our), "") else cell for cell, our in pairs]


def _number(cells: Mapping[str, str], title: str, place: str, most: float = 1e9) -> float | None:
    if not (text := _text(cells[title])):
        return None
    if not re.fullmatch(r"\d*(\d|\.\d+|,\d\d?)", text):
        raise InputError(f"{place}: {title} must be a number such as 2 or 2.5, not {text!r}")
    if (number := float(text.replace(",", "."))) > most:
        raise InputError(f"{place}: {title} must be at most {most:,.0f}, not {text}")
    return number
