"""Marks in the form that a learning system imports."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from unicodedata import normalize

from rowsolver.course.grading.decisions import TOP_MARK
from rowsolver.course.grading.roster import Entry, Roster, bracketed_columns
from rowsolver.course.grading.systems import BRIGHTSPACE, CANVAS, MOODLE
from rowsolver.errors import InputError
from rowsolver.files.columns import listed
from rowsolver.files.writing import csv_text

NEW_ASSIGNMENT = "Scrabble row"
_ASSIGNMENT = {
    CANVAS: r"(.+) \(\d+\)",
    BRIGHTSPACE: r"(.+) Points Grade(?: <.*>)?",
    MOODLE: r"(.+)",
    "": r"(.+?)(?: ?\[.*\])?(?: ?\|\d+)?",  # Blackboard adds the points and a number
}
_IDENTITY = {
    CANVAS: "student lastname firstname id sisuserid sisloginid integrationid section",
    BRIGHTSPACE: "orgdefinedid username",
}
_EXCUSED = ("ex", "excused", "exempt", "exempted")
_NOT_ASSIGNED = "n/a"  # Canvas has this for one to whom the assignment was not given.
_POINTS = re.compile(r"(\d[\d.,\s']*?)(?:[.,](\d\d?|0{4,}))?")


def upload_file(gradebook: Path) -> Path:
    return gradebook.with_suffix(".upload.csv")


class Gradebook:
    """The marks' column is the one named, or the only one if it is empty, or else a new one."""

    def __init__(self, roster: Roster, assignment: str | None) -> None:
        if not roster.system and assignment is None:
            raise InputError(
                f"{roster.path} is not from Canvas, Brightspace or Moodle: "
                "name the marks' column with --assignment, or use --roster"
            )
        self._roster, self._header = roster, roster.sheet.header
        is_title = _folded(assignment or "?") in map(_folded, self._header)
        is_worksheet = roster.system == MOODLE and not is_title  # it is of one assignment
        self.column = self._moodle_column() if is_worksheet else self._column(assignment)
        most = next(filter(None, map(_POINTS.fullmatch, map(str.strip, self._maxima()))), None)
        whole, part = most.groups("") if most else ("0", "")
        self.points = float(re.sub(r"\D", "", whole) + "." + part) or TOP_MARK
        self._has_comma = bool(most and part and most[0][-len(part) - 1] == ",")

    def __str__(self) -> str:
        told = f"The marks go in {self.title!r}"
        if self.column is None:
            return f"{told}, a new column. --assignment TITLE puts them in one that is there."
        return told + f", scaled to its {self.points:g} points" * (self.points != TOP_MARK) + "."

    @property
    def title(self) -> str:
        if self.column is None:
            return NEW_ASSIGNMENT + " Points Grade" * (self._roster.system == BRIGHTSPACE)
        return re.sub(r"(?<= Points Grade) <.*>$", "", self._header[self.column])

    def _column(self, assignment: str | None) -> int | None:
        form = _ASSIGNMENT[self._roster.system]
        matches = (re.fullmatch(form, _folded(title), re.IGNORECASE) for title in self._header)
        titles = {number: found for number, found in enumerate(matches) if found}
        wanted = _folded(assignment or NEW_ASSIGNMENT)
        named = [n for n, found in titles.items() if wanted in (found[0], found[1])]
        if assignment is None and len(named) != 1:
            cells = (entry.cells[n] for n in titles for entry in self._roster.entries)
            is_empty = all(_folded(cell) in ("", _NOT_ASSIGNED, *_EXCUSED) for cell in cells)
            return next(iter(titles)) if len(titles) == 1 and is_empty else None
        if len(named) != 1:
            known = listed([repr(self._header[n]) for n in titles], most=20) or "none"
            count = "several assignments" if named else "no assignment"
            raise InputError(
                f"{self._roster.path} has {count} called {assignment!r}; it has {known}"
            )
        return named[0]

    def _moodle_column(self) -> int:
        """In another language, it is the one that a bracket repeats, or that before the maximum."""
        titles, entries = [*map(_folded, self._header)], self._roster.entries
        repeated = {word for title in titles for word in re.findall(r"\((.+)\)", title)}
        named = [n for n, title in enumerate(titles) if title in {"grade", *repeated}] or [
            n - 1
            for n in range(1, len(titles))
            if all(re.fullmatch(r"[\d.,]+[.,]00", entry.cells[n]) for entry in entries)
        ][-1:]
        if len(named) != 1:
            raise InputError(
                f"cannot tell the grades' column in {self._roster.path}: name it with --assignment"
            )
        return named[0]

    def _maxima(self) -> Sequence[str]:
        """The cells that may tell the column's points."""
        roster, column = self._roster, self.column
        if column is None:
            return []
        if roster.system == CANVAS:
            return [row[column] for row in roster.preamble]
        if roster.system == MOODLE:
            first = roster.entries[0]
            return [roster.cell(first, "maximumgrade"), *first.cells[column + 1 : column + 2]]
        return re.findall(r"(?:MaxPoints|Total Pts): *(?:up to )?([\d.,]+)", self._header[column])

    def is_excused(self, entry: Entry, has_work: bool) -> bool:
        """Return whether the gradebook expects no mark for this student."""
        cell = self._cell(entry)
        return cell in _EXCUSED or (cell == _NOT_ASSIGNED and not has_work)

    def _cell(self, entry: Entry) -> str:
        return "" if self.column is None else _folded(entry.cells[self.column])

    def cautions(self, marked: Iterable[Entry]) -> Iterator[str]:
        """Tell where the importer would skip or cap what we write. Ask before it is written."""
        if names := [str(entry) for entry in marked if self._cell(entry) == _NOT_ASSIGNED]:
            yield f"Canvas drops a mark where it has N/A: first assign the work to {listed(names)}."
        roster, upload = self._roster, upload_file(self._roster.path)
        if roster.system == BRIGHTSPACE and not self._maxima():
            yield f"Brightspace caps marks at the item's maximum: set that of {self.title!r} to 20."
        if not roster.system and not self._maxima():
            yield f"The title {self.title!r} gives no points, so the marks are out of 20."
        if roster.system == MOODLE and "scale" in roster.titles:
            yield "Moodle skips numbers where the assignment has a scale: set its grade to points."
        is_old = upload.exists() and upload.stat().st_mtime >= roster.path.stat().st_mtime
        if roster.system == MOODLE and is_old:
            yield (
                f"{roster.path} is older than the last upload file. If you uploaded that, Moodle "
                "will skip those students: download a fresh worksheet, and grade with --resume."
            )

    def upload(self, marks: Mapping[Entry, float]) -> str:
        """For a known system only the marked rows, so that no empty cell wipes out another."""
        roster, system = self._roster, self._roster.system
        if not system:
            return self._filled_copy(marks)
        titles, after = roster.titles, list[int]()
        if system == MOODLE:
            before = [roster.id_column or 0, *roster.name_columns]
            after = bracketed_columns(self._header)
        else:
            wanted = _IDENTITY[system].split()
            wanted = [t for t in wanted if "student" not in titles or not t.endswith("tname")]
            before = [titles.index(title) for title in wanted if title in titles]

        def line(cells: Sequence[str], mark: str, last: str = "#", login: str = "") -> list[str]:
            row = [cells[n] for n in before]
            if system == CANVAS and "sisuserid" in titles and "sisloginid" not in titles:
                row.insert(before.index(titles.index("sisuserid")) + 1, login)  # it wants both
            return [*row, mark, *(cells[n] for n in after), *[last] * (system == BRIGHTSPACE)]

        rows = [line(e.cells, self._number(marks[e])) for e in roster.entries if e in marks]
        if system == CANVAS:
            points = line([""] * len(titles), self._number(TOP_MARK))
            rows.insert(0, ["Points Possible", *points[1:]])
        return csv_text(
            [line(self._header, self.title, "End-of-Line Indicator", "SIS Login ID"), *rows]
        )

    def _filled_copy(self, marks: Mapping[Entry, float]) -> str:
        sheet = self._roster.sheet
        rows = [[*row] for row in sheet.rows]
        for entry, mark in marks.items():
            rows[entry.line - len(sheet.above) - 2][self.column or 0] = self._number(mark)
        return "\ufeff" + csv_text([*sheet.above, sheet.header, *rows], delimiter=sheet.delimiter)

    def _number(self, mark: float) -> str:
        number = f"{mark * self.points / TOP_MARK:.2f}"
        return number.replace(".", ",") if self._has_comma else number


def _folded(title: str) -> str:
    return normalize("NFKC", title).strip().casefold()
