"""The sheet in which the instructor has the last word. docs/grading.md has its columns.

We keep a row for each submission in it, and show there whose it is or what is in doubt. Whatever we
put under `students` and `file` is repeated under `as found`, so a cell that differs from that was
typed by the instructor.

The file is the instructor's. If writing it again could lose anything of theirs, we leave it as it
is and put our rows in a second file beside it, which is read as part of the sheet.
"""

import logging
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rowsolver.course.grading.systems import Submission
from rowsolver.errors import InputError
from rowsolver.files.columns import counted, printable
from rowsolver.files.tables import Sheet
from rowsolver.files.text import is_workbook
from rowsolver.files.writing import TEXT_MARK, as_text, csv_text, write_file

log = logging.getLogger(__name__)

VERSION = 1
TOP_MARK = 20
_COLUMNS = (
    *("submission", "doubt", "students", "file", "mark", "penalty", "seconds", "note"),
    *("as found", "version"),
)

_Cells = dict[str, str]  # one row's cells, by their titles in lower case


@dataclass(frozen=True)
class Decision:
    """What the instructor typed in one row."""

    place: str = ""  # the file and the row, as a message names them
    submission: str = ""  # as `key_of` spells it; empty in a row that is only about a student
    students: tuple[str, ...] = ()
    file: str = ""
    mark: float | None = None
    penalty: float = 0
    is_per_cent: bool = False  # whether the penalty is a percentage, and not a number of marks
    seconds: float | None = None  # a time limit in place of the class's
    note: str = ""
    # These are the students whom the row names, whether the instructor typed them or we did.
    shown: tuple[str, ...] = field(default=(), compare=False)

    @property
    def leaves_out(self) -> bool:
        """Whether the row says that its submission is nobody's."""
        return [name.lower() for name in self.students] == ["none"]

    @property
    def changes_the_mark(self) -> bool:
        """Whether the row sets a mark or a penalty."""
        return self.mark is not None or bool(self.penalty)

    def applied_to(self, earned: float | None) -> float | None:
        """Return the mark after this decision, given the one that was `earned`, if there is any."""
        mark = earned if self.mark is None else self.mark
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
    """The whole sheet at `path`, which need not exist yet. With no path, it stays empty.

    `typed` has the rows in which the instructor wrote something.
    """

    def __init__(self, path: Path | None) -> None:
        self.path, self._files, self.typed = path, list[_SheetFile](), list[Decision]()
        while path:
            self._files.append(file := _SheetFile(path))
            self.typed += [d for d in file.decisions if d != Decision(d.place, d.submission)]
            path = added_file(path)
            if file.is_writable and not path.exists():
                break
        self._by_key: dict[str, Decision] = {}
        for each in self.typed:
            if (
                each.submission
                and (first := self._by_key.setdefault(each.submission, each)) != each
            ):
                raise InputError(f"{each.place}: {each.submission} has a decision in {first.place}")

    def about(self, submission: Submission) -> Decision:
        """Return what the instructor decided about a submission, which may be nothing."""
        return self._by_key.get(key_of(submission.path), Decision())

    def write(self, readings: Mapping[str, Reading]) -> None:
        """Give each submission a row that shows our reading of it. `readings` go by `key_of`."""
        if not self.path:
            return
        shown = {key for file in self._files for key in file.keys_shown(readings)}
        # A row that has only a `file` is that file's own.
        shown.update(each.file for each in self.typed if each.file == each.submission)
        new = [key for key in readings if key not in shown]
        if not self.path.exists():
            log.info(f"{self.path} is a new sheet, with no decisions yet.")
        *others, last = self._files
        for file in others:
            file.write(readings, [])
        last.write(readings, new)
        if new and others:
            log.warning(
                f"To keep your {self.path} as it is, we put {counted(len(new), 'row')} in "
                f"{last.path}. What you type there counts as part of the sheet."
            )


class _SheetFile:
    """One file of the sheet. It `is_writable` if writing it again would lose nothing."""

    # These stand for a file that does not exist yet.
    is_writable, _delimiter = True, ","
    _above: Sequence[list[str]] = ()
    _header: Sequence[str] = ()
    _rows: Sequence[list[str]] = ()

    def __init__(self, path: Path) -> None:
        self.path, numbered = path, []
        if path.exists() and path.stat().st_size:
            sheet = Sheet(path, _COLUMNS)
            sheet.column(["submission"])  # This refuses a table that is no sheet of decisions.
            self._above, self._header, self._rows = sheet.above, sheet.header, sheet.rows
            self._delimiter, numbered = sheet.delimiter, [*sheet.numbered()]
            self.is_writable = _holds_only(path, [*sheet.above, sheet.header, *sheet.rows])
        titles = [title.strip().lower() for title in self._header]
        self._lacking = [title for title in _COLUMNS if title not in titles]
        self._titles = titles + self._lacking
        self.decisions = [_decision(self._cells(row), path, number) for number, row in numbered]

    def _cells(self, row: Sequence[str]) -> _Cells:
        return dict.fromkeys(self._titles, "") | dict(zip(self._titles, row, strict=False))

    def keys_shown(self, readings: Mapping[str, Reading]) -> Iterator[str]:
        """Yield each submission that has a row here, unless we cannot show its doubt there."""
        for cells in map(self._cells, self._rows):
            key = key_of(cells["submission"])
            doubt = readings.get(key, Reading()).doubt
            if self.is_writable or not doubt or _text(cells["doubt"]) == _text(_cell(doubt)):
                yield key

    def write(self, readings: Mapping[str, Reading], new: Sequence[str]) -> None:
        """Bring our own cells up to date, and add a row for each of the `new` submissions."""
        before = [""] * self._titles.index("submission")
        rows = [*self._rows, *([*before, _cell(key)] for key in new)]
        header, rows = [*self._header, *self._lacking], [self._updated(r, readings) for r in rows]
        if not self.is_writable or not rows or (rows == self._rows and not self._lacking):
            return
        table = [*self._above, header, *rows]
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
        """Return a row with our reading in each of its cells that the instructor has left alone."""
        cells = self._cells(row)
        if reading := readings.get(key_of(cells["submission"])):
            students, file = _typed(cells)
            found = "" if students else _cell(reading.students), "" if file else _cell(reading.file)
            cells |= {
                "doubt": _cell(reading.doubt),
                "students": students or found[0],
                "file": file or found[1],
                "as found": " | ".join(found) if any(found) else "",
                "version": str(VERSION),
            }
        # The instructor's own columns go by their places, since two may have one title.
        padded = row + [""] * len(self._titles)
        return [cells[t] if t in _COLUMNS else padded[n] for n, t in enumerate(self._titles)]


def _holds_only(path: Path, table: list[list[str]]) -> bool:
    """Return whether a file holds nothing but this text, which we read from it."""
    if is_workbook(path):
        from rowsolver.files.workbooks import holds_only

        return holds_only(path, table)
    # Any encoding but UTF-8 is a guess, and writing would make a wrong guess permanent.
    content = path.read_bytes()
    return content.decode(errors="ignore").encode() == content


def _decision(cells: _Cells, path: Path, row: int) -> Decision:
    """Return what the instructor typed in a row. Refuse a cell that cannot be meant."""
    place = f"{path}, row {row}"

    def number(title: str, most: float = 1e9) -> float | None:
        if not (text := _text(cells[title])):
            return None
        if not re.fullmatch(r"\d*(\d|\.\d+|,\d\d?)", text):
            raise InputError(f"{place}: {title} must be a number such as 2 or 2.5, not {text!r}")
        if (value := float(text.replace(",", "."))) > most:
            raise InputError(f"{place}: {title} must be at most {most:,.0f}, not {text}")
        return value

    if (number("version") or VERSION) > VERSION:
        raise InputError(f"{path} has format version {cells['version']}: upgrade rowsolver")
    if (seconds := number("seconds")) == 0:
        raise InputError(f"{place}: seconds must be above 0")
    students, file = _typed(cells)
    is_per_cent = "%" in cells["penalty"]
    cells["penalty"] = re.sub(r"^'?-|\s*%$", "", cells["penalty"].strip())  # -2 means 2 off.
    return Decision(
        place=place,
        submission=key_of(cells["submission"] or file),
        students=_names(students),
        file=key_of(file),
        mark=number("mark", TOP_MARK),
        penalty=number("penalty", 100 if is_per_cent else TOP_MARK) or 0,
        is_per_cent=is_per_cent,
        seconds=seconds,
        note=cells["note"].strip(),
        shown=_names(cells["students"]),
    )


def _typed(cells: _Cells) -> list[str]:
    """Return a row's `students` and `file`, with "" for one that is still as we wrote it."""
    students, _, file = cells["as found"].partition("|")
    pairs = (cells["students"], students), (cells["file"], file)
    return ["" if _text(cell) in (_text(ours), "") else cell for cell, ours in pairs]


def key_of(path: str) -> str:
    """Return a path in a form that is the same after any spreadsheet, on any system, has had it."""
    return unicodedata.normalize("NFC", printable(_text(path))).replace("\\", "/")


def _cell(text: str) -> str:
    """Return text as a cell that a spreadsheet takes for neither a number nor a formula."""
    return TEXT_MARK + text if re.fullmatch(r"[\W\d]+", text) else str(as_text(printable(text)))


def _text(cell: str) -> str:
    """Return the text in a cell, without the mark that `_cell` may have put before it."""
    return cell.strip().removeprefix(TEXT_MARK).strip()


def _names(cell: str) -> tuple[str, ...]:
    """Return the names in a cell, which has semicolons between them."""
    return tuple(filter(None, map(_text, cell.split(";"))))
