"""Excel's .xlsx files, as the CSV that a spreadsheet would save."""

import csv
import io
import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rowsolver import limits
from rowsolver.errors import InputError
from rowsolver.files.atomic import atomic_file

log = logging.getLogger(__name__)


def is_workbook(path: str | Path) -> bool:
    return str(path).lower().endswith(".xlsx")


def as_csv(path: str | Path) -> bytes:
    """The first sheet."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    with Path(path).open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles that it does not know
        try:
            from openpyxl import load_workbook

            first, *others = load_workbook(file, read_only=True, data_only=True).worksheets
            first.reset_dimensions()  # some programs misstate them
            for row in first.iter_rows():
                writer.writerow(map(_shown, row))
                if text.tell() > limits.LIST_BYTES:
                    raise ValueError(f"it is past the limit of {limits.LIST_BYTES:,} bytes")
        except Exception as error:  # the library raises whatever its zip and XML readers do
            raise InputError(f"cannot read {path} as an Excel workbook: {error}") from error
    if others:
        log.warning(f"{path}: only its first sheet, {first.title!r}, was read.")
    return text.getvalue().encode("utf-8-sig")


def _shown(cell: Any) -> str:
    value = "" if cell.value is None else cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, (int, float)):
        return f"{100 * value:.15g}%" if "%" in cell.number_format else f"{value:.15g}"
    return str(value)


def write_workbook(path: Path, rows: Sequence[Sequence[str]]) -> None:
    """Cells that already show the right text keep their formulas and their looks."""
    from openpyxl import Workbook, load_workbook

    book = load_workbook(path) if path.exists() else Workbook()
    shown = (load_workbook(path, data_only=True) if path.exists() else book).worksheets[0]
    for number, row in enumerate(rows, 1):
        for column, text in enumerate(row, 1):
            if _shown(shown.cell(number, column)).lstrip(" ") != text:
                cell = book.worksheets[0].cell(number, column)
                cell.value, cell.data_type = text, "s"
    with atomic_file(path) as file:
        book.save(file)
