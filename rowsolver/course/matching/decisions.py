"""The sheet in which the instructor has the last word. docs/grading.md has its columns."""

import logging
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from rowsolver.errors import InputError
from rowsolver.files.columns import printable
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


class Decisions:
    """`typed` has the rows in which the instructor wrote something."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        sheet = self._sheet = (
            Sheet(path, _COLUMNS) if path and path.exists() and path.stat().st_size else None
        )
        if sheet:
            sheet.column(["submission"])
        titles = [title.strip().lower() for title in sheet.header] if sheet else []
        self._titles = titles + [title for title in _COLUMNS if title not in titles]
        made = (
            self._decision(n, self._by_title(row)) for n, row in (sheet.numbered() if sheet else ())
        )
        self.typed = [each for each in made if each != Decision(each.place, each.submission)]
        self._by_path: dict[str, Decision] = {}
        for each in self.typed:
            if each.submission and self._by_path.setdefault(each.submission, each) is not each:
                raise InputError(
                    f"{each.place}: {each.submission} has a decision in an earlier row"
                )

    def about(self, path: str) -> Decision:
        return self._by_path.get(key_of(path), Decision())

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
            tuple(filter(None, map(_text, students.split(";")))),
            key_of(file),
            _number(cells, "mark", place, TOP_MARK),
            seconds=_number(cells, "seconds", place),
            note=cells["note"].strip(),
        )
        is_per_cent = "%" in cells["penalty"]
        cells["penalty"] = re.sub(r"^'?-|\s*%$", "", cells["penalty"].strip())
        penalty = _number(cells, "penalty", place, 100 if is_per_cent else TOP_MARK)
        if decision.seconds == 0:
            raise InputError(f"{place}: seconds must be above 0")
        return replace(decision, penalty=penalty or 0, is_per_cent=is_per_cent)

    def write(self, readings: Mapping[str, Reading]) -> None:
        """Each submission gets a row. What the instructor typed stays as it is."""
        old = self._sheet
        above, header, rows = (old.above, old.header, old.rows) if old else ([], [], [])
        new = [*above, header + self._titles[len(header) :], *self._rows(rows, readings)]
        if self.path and new != [*above, header, *rows]:
            try:
                if is_workbook(self.path):
                    from rowsolver.files.workbooks import write_workbook

                    write_workbook(self.path, new)
                else:
                    text = csv_text(new, verbatim=True, delimiter=old.delimiter if old else ",")
                    write_file(self.path, "\ufeff" + text)
            except InputError as error:
                log.warning(f"Your decisions were read, but we {error}.")

    def _rows(self, rows: list[list[str]], readings: Mapping[str, Reading]) -> Iterator[list[str]]:
        ours = {key_of(path): reading for path, reading in readings.items()}
        known = {key_of(self._by_title(row)["submission"]) for row in rows}
        known |= self._by_path.keys()
        before = [""] * self._titles.index("submission")
        added = [[*before, _cell(key)] for key in ours if key not in known]
        for row in rows + added:
            cells = self._by_title(row)
            if reading := ours.get(key_of(cells["submission"])):
                typed = _typed(cells)
                found = [
                    "" if own else _cell(our) for own, our in zip(typed, reading[1:], strict=True)
                ]
                cells["students"], cells["file"] = typed[0] or found[0], typed[1] or found[1]
                cells["as found"] = " | ".join(found) if any(found) else ""
                cells["doubt"], cells["version"] = _cell(reading.doubt), str(VERSION)
            padded = [*row, *[""] * len(self._titles)]
            yield [cells[t] if t in _COLUMNS else padded[n] for n, t in enumerate(self._titles)]


def key_of(path: str) -> str:
    """As it comes back from a spreadsheet, on any system."""
    return unicodedata.normalize("NFC", printable(_text(path))).replace("\\", "/")


def _text(cell: str) -> str:
    return cell.strip().removeprefix(TEXT_MARK).strip()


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
