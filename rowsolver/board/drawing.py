"""The board as HTML."""

from html import escape
from string import ascii_uppercase

from rowsolver.board.board import EMPTY, Board
from rowsolver.page import page

_SQUARES = {
    ".": ("plain", ""),
    ":": ("dl", "DL"),
    ";": ("tl", "TL"),
    "-": ("dw", "DW"),
    "=": ("tw", "TW"),
    "*": ("dw", "&#9733;"),
}

# Every rule is under one class, so that a notebook's own tables keep their look.
_STYLE = """
table.rowsolver { border-collapse: separate; border-spacing: 2px; table-layout: fixed; width: auto }
.rowsolver th { font: 11px system-ui, sans-serif; color: #777; padding: 0 3px; text-align: center }
.rowsolver td { position: relative; width: 34px; min-width: 34px; height: 34px; padding: 0;
                border-radius: 4px; text-align: center; font: 600 10px system-ui, sans-serif }
.rowsolver td.plain { background: #e4e1d6 }
.rowsolver td.dl { background: #b9dcee; color: #27546b }
.rowsolver td.tl { background: #3478a8; color: #fff }
.rowsolver td.dw { background: #f2b9b4; color: #7c2f28 }
.rowsolver td.tw { background: #c9432f; color: #fff }
.rowsolver td.tile { background: #f6dc9f; color: #222; font-size: 19px;
                     box-shadow: inset 0 0 0 1px #b89851 }
.rowsolver td.blank { color: #9a3b8f; font-style: italic }
.rowsolver td.last { background: #ffe94d; box-shadow: inset 0 0 0 2px #1d7a3c }
.rowsolver sub { position: absolute; right: 3px; bottom: 2px; font: 8px/1 system-ui, sans-serif }
"""


def board_html(board: Board) -> str:
    """A fragment with its own style: premiums in colour, tile values, the last play marked."""
    size = board.rules.size
    lines = ["<tr><th></th>" + "".join(f"<th>{name}</th>" for name in ascii_uppercase[:size])]
    for row in range(size):
        squares = "".join(_square(board, row, column) for column in range(size))
        lines.append(f"<tr><th>{row + 1}</th>{squares}")
    return f'<style>{_STYLE}</style><table class="rowsolver">{"</tr>".join(lines)}</tr></table>'


def _square(board: Board, row: int, column: int) -> str:
    tile = board.rows[row][column]
    if tile == EMPTY:
        kind, label = _SQUARES[board.rules.layout[row][column]]
        if board.rules.multipliers(row, column) == (1, 1):
            kind = "plain"
        return f'<td class="{kind}">{label}</td>'
    kind = "tile" + " blank" * tile.islower() + " last" * ((row, column) in board.last_squares)
    return f'<td class="{kind}">{tile.upper()}<sub>{board.rules.value(tile)}</sub></td>'


def board_page(title: str, about: str, board: Board, table: list[tuple[object, ...]]) -> str:
    """A whole page: the board, and beside it a table of text whose first row is its heading."""
    rows = [
        "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells)
        for tag, cells in zip(["th", *["td"] * len(table)], table, strict=False)
    ]
    listing = "".join(f"<tr>{row}</tr>" for row in rows)
    body = (
        f"<p>{escape(about)}</p><main><div>{board_html(board)}</div>"
        f'<table class="list">{listing}</table></main>'
    )
    style = "main { display: flex; flex-wrap: wrap; gap: 2rem; align-items: flex-start }"
    return page(title, body, style + "body { max-width: 76rem } .list { font-size: 14px }")
