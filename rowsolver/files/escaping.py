"""Keeping other people's text as text, in a terminal and in a spreadsheet."""

TEXT_MARK = "'"


def printable(text: str) -> str:
    """The text with its control characters spelt out, so that it cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def as_text(cell: str) -> str:
    """The cell, behind an apostrophe if a spreadsheet could take it for a formula or a number."""
    cell = printable(cell)
    return TEXT_MARK + cell if cell and not cell[0].isalpha() else cell


def without_text_mark(cell: str) -> str:
    return cell[1:] if cell.startswith(TEXT_MARK) else cell


def unless_plain(cell: str) -> str:
    """As `as_text`, but only for what could be a formula. Importers want IDs as they wrote them."""
    is_formula = cell.strip().startswith(("=", "+", "@", "-")) and cell.strip(" -.,0123456789")
    return TEXT_MARK + cell if is_formula else cell
