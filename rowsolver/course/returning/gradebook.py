"""Marks in the form that a learning system imports."""

import csv
import io
import re
from collections.abc import Mapping
from pathlib import Path
from unicodedata import normalize

from rowsolver.course.finding.forms import BRIGHTSPACE, CANVAS, MOODLE
from rowsolver.course.ranking import TOP_MARK
from rowsolver.course.returning.roster import Entry, Roster, bracketed_columns
from rowsolver.errors import InputError
from rowsolver.files.escaping import as_text

NEW_ASSIGNMENT = "Scrabble row"
_ASSIGNMENT = {CANVAS: r"(.+) \(\d+\)", BRIGHTSPACE: r"(.+) Points Grade(?: <.*>)?"}
_IDENTITY = {
    CANVAS: ("student", "id", "sis user id", "sis login id", "integration id", "section"),
    BRIGHTSPACE: ("orgdefinedid", "username"),
}


def upload_file(gradebook: Path) -> Path:
    return gradebook.with_suffix(".upload.csv")


class Gradebook:
    """The marks' column is the one named, or the only one if it is empty, or else a new one."""

    def __init__(self, roster: Roster, assignment: str | None) -> None:
        if not roster.system:
            raise InputError(
                f"{roster.path} is not Canvas's or Brightspace's export of grades, "
                "nor Moodle's grading worksheet: for another class list, use --roster"
            )
        self._roster, self._header = roster, [normalize("NFKC", t).strip() for t in roster.header]
        self.column = (
            self._moodle_column(assignment) if roster.system == MOODLE else self._column(assignment)
        )
        self._most = self._most_points()
        self.points = float(self._most.replace(",", ".") or 0) or TOP_MARK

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
        matches = (re.fullmatch(_ASSIGNMENT[self._roster.system], each) for each in self._header)
        titles = {number: found for number, found in enumerate(matches) if found}
        if assignment is None and [f[1] for f in titles.values()].count(NEW_ASSIGNMENT) != 1:
            cells = (entry.cells[n].strip() for n in titles for entry in self._roster.entries)
            return next(iter(titles)) if len(titles) == 1 and not any(cells) else None
        wanted = (assignment or NEW_ASSIGNMENT).strip().casefold()
        named = [
            n for n, found in titles.items() if wanted in (found[0].casefold(), found[1].casefold())
        ]
        if len(named) != 1:
            known = ", ".join(repr(found[0]) for found in titles.values()) or "none"
            count = "several assignments" if named else "no assignment"
            raise InputError(
                f"{self._roster.path} has {count} called {assignment!r}; it has {known}"
            )
        return named[0]

    def _moodle_column(self, assignment: str | None) -> int:
        titles, wanted = [t.casefold() for t in self._header], (assignment or "grade").casefold()
        named = [n for n, title in enumerate(titles) if title == wanted]
        named = named or bracketed_columns(self._header)
        if len(named) != 1:
            raise InputError(
                f"cannot tell the grades' column in {self._roster.path}: name it with --assignment"
            )
        return named[0]

    def _most_points(self) -> str:
        roster, column = self._roster, self.column
        if column is None:
            return ""
        if roster.system == BRIGHTSPACE:
            cells = re.findall(r"MaxPoints: *([\d.,]+)", self._header[column])
        elif roster.system == CANVAS:
            cells = [row[column] for row in roster.preamble]
        else:
            cells = [*roster.entries[0].cells[column + 1 : column + 2]]
        return next((c.strip() for c in cells if re.fullmatch(r"\d+([.,]\d+)?", c.strip())), "")

    def upload(self, marks: Mapping[Entry, float]) -> str:
        """It has only the students with a mark, so that no empty cell wipes out another."""
        roster, system = self._roster, self._roster.system
        if system == MOODLE:
            before, after = (
                [0, *roster.name_columns],
                [n for n, t in enumerate(self._header) if "(" in t],
            )
        else:
            titles = [title.casefold() for title in self._header]
            before = [titles.index(title) for title in _IDENTITY[system] if title in titles]
            after = []
        end = system == BRIGHTSPACE

        def line(cells: tuple[str, ...] | list[str], mark: str, last: str = "#") -> list[str]:
            kept = [[_text(cells[n]) for n in each] for each in (before, after)]
            return [*kept[0], mark, *kept[1], *[last] * end]

        rows = [line(self._header, self.title, "End-of-Line Indicator")]
        if system == CANVAS:
            rows.append(
                line(["Points Possible"] + [""] * len(self._header), self._number(TOP_MARK))
            )
        rows += [line(e.cells, self._number(marks[e])) for e in roster.entries if e in marks]
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        return text.getvalue()

    def _number(self, mark: float) -> str:
        number = f"{mark * self.points / TOP_MARK:.2f}"
        return number.replace(".", ",") if "," in self._most else number


def _text(cell: str) -> str:
    """IDs must stay as the system wrote them, so only what could be a formula is marked."""
    return as_text(cell) if re.match(r"[=+@-].", cell := cell.strip()) else cell
