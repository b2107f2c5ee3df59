"""Reading and writing Excel's .xlsx files, through openpyxl.

A workbook's first sheet is turned into the CSV that Excel would save, so that no other reader needs
to know about workbooks. Those that we write have only text in them.
"""

import logging
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.exceptions import IllegalCharacterError

from rowsolver.errors import InputError
from rowsolver.files.writing import csv_text

log = logging.getLogger(__name__)

_XML_PER_BYTE = 10  # A sheet's XML is about this many times as long as its CSV.


def first_sheet_as_csv(file: BinaryIO, path: str | Path, most: int) -> bytes:
    """Return the values of the first sheet. `most` is the limit in bytes for this kind of file."""
    try:
        if sum(part.file_size for part in ZipFile(file).filelist) > _XML_PER_BYTE * most:
            raise ValueError(f"unpacked, it is past the limit of {_XML_PER_BYTE * most:,} bytes")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about styles that it does not know.
            first, *others = load_workbook(file, read_only=True, data_only=True).worksheets
            empty = set[str]()
            rows = ([_shown(cell, empty) for cell in row] for row in _rows(first))
            text = csv_text(rows, verbatim=True)
            if empty:
                _refuse_formulas(empty, load_workbook(file, read_only=True).worksheets[0])
    except Exception as error:  # The library raises whatever its zip and XML readers do.
        raise InputError(f"cannot read {path} as an Excel workbook: {error}") from error
    if others:
        log.warning(f"{path}: only its first sheet, {first.title!r}, was read.")
    return text.encode("utf-8-sig")


def _rows(sheet: Any) -> Any:
    """Return all the rows of a sheet, whatever size it claims. Some programs misstate that."""
    sheet.reset_dimensions()
    return sheet.iter_rows()


def _shown(cell: Any, empty: set[str]) -> str:
    """Return a cell's text. If it is stored with no value at all, add its name to `empty`."""
    value = cell.value
    if value is None and cell is not EMPTY_CELL and cell.data_type == "n":
        empty.add(cell.coordinate)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, (int, float)):
        # A per cent sign in quotes, or behind a backslash, is shown without scaling the number.
        scale = 100 if "%" in re.sub(r'".*?"|\\.', "", cell.number_format) else 1
        return f"{scale * value:.15g}" + ("%" if "%" in cell.number_format else "")
    return "" if value is None else str(value)


def _refuse_formulas(empty: set[str], sheet: Any) -> None:
    """Refuse the sheet if a cell that was read as `empty` really has a formula.

    A program that is no spreadsheet saves formulas without working them out.
    """
    for row in _rows(sheet):
        for cell in row:
            if cell.data_type == "f" and cell.coordinate in empty:
                raise ValueError(
                    f"cell {cell.coordinate} has a formula with no saved value. "
                    "Open the file in a spreadsheet, and save it again"
                )


def workbook_of(rows: Sequence[Sequence[str]]) -> bytes:
    """Return a new workbook with these rows, in which every cell is text."""
    book, content = Workbook(), BytesIO()
    for number, row in enumerate(rows, 1):
        for column, text in enumerate(row, 1):
            if text:
                book.worksheets[0].cell(number, column, text).data_type = "s"
    book.save(content)
    return content.getvalue()


def holds_only(path: Path, rows: Sequence[Sequence[str]]) -> bool:
    """Return whether a workbook is just what we would write for these rows.

    If it is not, it has something that we would lose, such as a formula, a style or a drawing.
    """

    def parts(file: Path | BytesIO) -> dict[str, int]:
        """Return the checksum of each part, except the one that has the time of writing."""
        with ZipFile(file) as book:
            return {p.filename: p.CRC for p in book.filelist if p.filename != "docProps/core.xml"}

    with suppress(IllegalCharacterError):
        return parts(path) == parts(BytesIO(workbook_of(rows)))
    return False
