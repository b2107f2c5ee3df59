"""Keeping text as text in a CSV: spreadsheets run a cell that begins like a formula."""

TEXT_MARK = "'"


def as_text(cell: str) -> str:
    """The cell, behind an apostrophe if a spreadsheet could take it for a formula or a number."""
    first = cell[:1]
    return cell if first.isalpha() or not first else TEXT_MARK + cell


def without_text_mark(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell.startswith(TEXT_MARK) else cell
