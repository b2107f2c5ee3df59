"""Marks in the form that a learning system imports.

A gradebook is a roster with columns for marks. We find the assignment's column and the points that
it is out of, and write an *upload file* beside the gradebook. For Canvas, Brightspace and Moodle it
has only the columns that their importers need. Any other table is copied whole.
"""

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

_NEW_ASSIGNMENT = "Scrabble row"

# This is how each system titles an assignment's column. The group is the assignment's name.
_ASSIGNMENT = {
    CANVAS: r"(.+) \(\d+\)",
    BRIGHTSPACE: r"(.+) Points Grade(?: <.*>)?",
    MOODLE: r"(.+)",
    "": r"(.+?)(?: ?\[.*\])?(?: ?\|\d+)?",  # Blackboard adds the points and a number.
}
_EXCUSED = ("ex", "excused", "exempt", "exempted")
_NOT_ASSIGNED = "n/a"  # Canvas has this for one to whom the assignment was not given.

# This takes 20, 20,00 and 1,000.00. Its groups are the whole part, the point and the decimals.
_POINTS = re.compile(r"(\d[\d.,\s']*?)(?:([.,])(\d\d?|0{4,}))?")


def upload_file(gradebook: Path) -> Path:
    """Return the file in which the marks for this gradebook are written."""
    return gradebook.with_suffix(".upload.csv")


class Gradebook:
    """A `roster`, and its column for our marks.

    That is the column of the given `assignment`. Without one, it is the only assignment if that has
    no marks yet. Otherwise the column is a new one, and `column` is None.
    """

    def __init__(self, roster: Roster, assignment: str | None) -> None:
        if not roster.system and assignment is None:
            raise InputError(
                f"{roster.path} is not from Canvas, Brightspace or Moodle: "
                "name the marks' column with --assignment, or use --roster"
            )
        self._roster, self.upload_file = roster, upload_file(roster.path)
        titles = [*map(_folded, roster.sheet.header)]
        # Moodle's worksheet is of one assignment, whose name is in none of its titles.
        if roster.system == MOODLE and _folded(assignment or "?") not in titles:
            self.column: int | None = _grade_column(roster, titles)
        else:
            self.column = _assignment_column(roster, titles, assignment)
        if self.column is None:
            self._maxima = []
            self.title = _NEW_ASSIGNMENT + (" Points Grade" if roster.system == BRIGHTSPACE else "")
        else:
            self._maxima = _maxima(roster, self.column)
            self.title = re.sub(r"(?<= Points Grade) <.*>$", "", roster.sheet.header[self.column])
        most = next(filter(None, map(_POINTS.fullmatch, map(str.strip, self._maxima))), None)
        whole, self._point, decimals = most.groups("") if most else ("0", "", "")
        self.points = float(re.sub(r"\D", "", whole) + "." + decimals) or TOP_MARK

    def __str__(self) -> str:
        told = f"The marks go in {self.title!r}"
        if self.column is None:
            return f"{told}, a new column. --assignment TITLE puts them in one that is there."
        if self.points != TOP_MARK:
            told += f", scaled to its {self.points:g} points"
        return f"{told}."

    def is_excused(self, entry: Entry, has_work: bool) -> bool:
        """Return whether the gradebook expects no mark for this student."""
        cell = self._cell(entry)
        return cell in _EXCUSED or (cell == _NOT_ASSIGNED and not has_work)

    def _cell(self, entry: Entry) -> str:
        """Return what the marks' column has for a student now."""
        return "" if self.column is None else _folded(entry.cells[self.column])

    def cautions(self, marked: Iterable[Entry]) -> Iterator[str]:
        """Yield where the importer would skip or cap these students' marks.

        Ask before the upload file is written, since one caution depends on the age of the last.
        """
        roster, upload = self._roster, self.upload_file
        if names := [str(entry) for entry in marked if self._cell(entry) == _NOT_ASSIGNED]:
            yield f"Canvas drops a mark where it has N/A: first assign the work to {listed(names)}."
        if roster.system == BRIGHTSPACE and not self._maxima:
            yield f"Brightspace caps marks at the item's maximum: set that of {self.title!r} to 20."
        if not roster.system and not self._maxima:
            yield f"The title {self.title!r} gives no points, so the marks are out of 20."
        if roster.system != MOODLE:
            return
        if "scale" in roster.titles:
            yield "Moodle skips numbers where the assignment has a scale: set its grade to points."
        if upload.exists() and upload.stat().st_mtime >= roster.path.stat().st_mtime:
            yield (
                f"{roster.path} is older than the last upload file. If you uploaded that, Moodle "
                "will skip those students: download a fresh worksheet, and grade with --resume."
            )

    def upload(self, marks: Mapping[Entry, float]) -> str:
        """Return the text of the upload file for these marks, which are out of 20.

        For a known system it has only the marked rows, so that no empty cell wipes out a mark.
        """
        roster = self._roster
        sheet, system, titles = roster.sheet, roster.system, roster.titles
        if not system:
            rows = [[*row] for row in sheet.rows]
            for entry, mark in marks.items():
                rows[entry.line - len(sheet.above) - 2][self.column or 0] = self._scaled(mark)
            table = [*sheet.above, sheet.header, *rows]
            return "\ufeff" + csv_text(table, delimiter=sheet.delimiter)

        marked = [entry for entry in roster.entries if entry in marks]

        def copied(numbers: Iterable[int]) -> list[list[str]]:
            return [[sheet.header[n], *(entry.cells[n] for entry in marked)] for n in numbers]

        def titled(wanted: str) -> list[list[str]]:
            return copied(titles.index(title) for title in wanted.split() if title in titles)

        # The file is put together column by column, each with its title first.
        ours = [self.title, *(self._scaled(marks[entry]) for entry in marked)]
        if system == MOODLE:
            columns = copied([roster.id_column or 0, *roster.name_columns])
            columns += [ours, *copied(bracketed_columns(sheet.header))]
        elif system == BRIGHTSPACE:
            columns = titled("orgdefinedid username")
            columns += [ours, ["End-of-Line Indicator"] + ["#"] * len(marked)]
        else:
            columns = titled("student") or titled("lastname firstname")
            columns += titled("id sisuserid sisloginid")
            if "sisuserid" in titles and "sisloginid" not in titles:  # Canvas wants both or none.
                columns.append(["SIS Login ID"] + [""] * len(marked))
            columns += [*titled("integrationid section"), ours]
        lines: list[Sequence[str]] = [*zip(*columns, strict=True)]
        if system == CANVAS:
            gap = [""] * (len(columns) - 2)
            lines.insert(1, ["Points Possible", *gap, self._scaled(TOP_MARK)])
        return csv_text(lines)

    def _scaled(self, mark: float) -> str:
        """Return a mark out of 20 in the column's own points, and with its own decimal point."""
        return f"{mark * self.points / TOP_MARK:.2f}".replace(".", self._point or ".")


def _assignment_column(roster: Roster, titles: list[str], assignment: str | None) -> int | None:
    """Return the column for the marks, or None for a new one. `titles` are folded."""
    pattern = re.compile(_ASSIGNMENT[roster.system], re.IGNORECASE)
    matches = {n: found for n, title in enumerate(titles) if (found := pattern.fullmatch(title))}
    wanted = _folded(assignment or _NEW_ASSIGNMENT)
    named = [n for n, found in matches.items() if wanted in (found[0], found[1])]
    if len(named) == 1:
        return named[0]
    if assignment is not None:
        known = listed([repr(roster.sheet.header[n]) for n in matches], most=20) or "none"
        count = "several assignments" if named else "no assignment"
        raise InputError(f"{roster.path} has {count} called {assignment!r}; it has {known}")
    match [*matches]:
        case [only]:
            cells = {_folded(entry.cells[only]) for entry in roster.entries}
            if cells <= {"", _NOT_ASSIGNED, *_EXCUSED}:
                return only
    return None


def _grade_column(roster: Roster, titles: list[str]) -> int:
    """Return the column of grades in Moodle's worksheet, in any language. `titles` are folded.

    Its title is repeated in a bracket, as in "Last modified (grade)". Where it is not, the column
    is the one before the maximum grade, which has a number such as 20.00 in every row.
    """
    repeated = {word for title in titles for word in re.findall(r"\((.+)\)", title)}
    named = [n for n, title in enumerate(titles) if title in {"grade", *repeated}] or [
        n - 1
        for n in range(1, len(titles))
        if all(re.fullmatch(r"[\d.,]+[.,]00", entry.cells[n]) for entry in roster.entries)
    ][-1:]
    if len(named) != 1:
        raise InputError(
            f"cannot tell the grades' column in {roster.path}: name it with --assignment"
        )
    return named[0]


def _maxima(roster: Roster, column: int) -> list[str]:
    """Return the cells that may tell how many points a column is out of, the likeliest first."""
    if roster.system == CANVAS:
        return [row[column] for row in roster.preamble]
    if roster.system == MOODLE:
        row = roster.entries[0].cells
        return [roster.cell(row, "maximumgrade"), *row[column + 1 : column + 2]]
    title = roster.sheet.header[column]
    return re.findall(r"(?:MaxPoints|Total Pts): *(?:up to )?([\d.,]+)", title)


def _folded(text: str) -> str:
    """Return a title or a cell in the form in which it is compared."""
    return normalize("NFKC", text).strip().casefold()
