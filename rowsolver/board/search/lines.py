"""The board as kernels see it, with anchors and cross-checks kept up to date as tiles come and go.

A *line* is a row or a column; the search treats both alike, so each square is held twice. An
*anchor* is an empty square beside a tile. A square's *cross-check* is the set of letters that make
a word there with the tiles of the crossing line.

A play's new tiles are packed six bits each, the last lowest: a letter, plus WILD_BIT for a `?`.

For example, with AT across, the square before the A is an anchor. For a play down through it, its
cross-check is {b, c, e, f, ...}: the letters that make a word of _AT.
"""

from typing import NamedTuple

import numpy as np

from rowsolver.board.rules import RuleSet
from rowsolver.board.search.anagrams import Anagrams
from rowsolver.board.search.graph import ARCS, CHILDREN, LENGTHS, ROOT, Graph
from rowsolver.machine.instructions import Bytes, Ints, Ints32, count_bits, lowest_bit
from rowsolver.machine.jit import helper, routine

WILD_INDEX, WILD_BIT = 26, 32
NONE = -1
ALL_LETTERS = (1 << 26) - 1

# The fields of a square. CROSS_POINTS is NONE where a new tile would form no cross word.
LETTER, POINTS, ALLOWED, CROSS_POINTS, IS_ANCHOR, LETTER_TIMES, WORD_TIMES, TOP_POINTS = range(8)
# The fields of a play. LEAVE is the set of the rack's tiles that it keeps.
LINE, START, END, PLACED, LEAVE, SCORE = range(6)


class GameData(NamedTuple):
    """What stays the same from turn to turn."""

    graph: Graph
    anagrams: Anagrams
    values: Ints  # [letter or WILD_INDEX] -> points
    bingo: int
    start_row: int
    start_column: int


def empty_lines(rules: RuleSet) -> Ints32:
    """[line, square, field]: rows, then columns, each with one more square off the edge."""
    size, (row, column) = rules.size, rules.start
    lines = np.zeros((2 * size, size + 1, 8), np.int32)
    lines[:, :, [LETTER, CROSS_POINTS]] = NONE
    lines[:, :size, ALLOWED] = ALL_LETTERS
    premiums = np.array([[rules.multipliers(r, c) for c in range(size)] for r in range(size)])
    lines[:, :size, [LETTER_TIMES, WORD_TIMES]] = np.concatenate(
        [premiums, premiums.transpose(1, 0, 2)]
    )
    lines[row, column, IS_ANCHOR] = lines[size + column, row, IS_ANCHOR] = True
    return lines


@helper
def child(graph: Graph, node: int, letter: int) -> int:
    """The node after a letter that `node` has an arc for."""
    row = np.uint64(node)
    return int(graph[row, CHILDREN]) + count_bits(graph[row, ARCS] & ((1 << letter) - 1))


@helper
def follow(graph: Graph, node: int, line: Ints32, square: int) -> tuple[int, int]:
    """Read the board's tiles from `square` on: the node (or NONE) and the square after them."""
    while line[np.uint64(square), LETTER] != NONE:
        letter = line[np.uint64(square), LETTER]
        if not graph[np.uint64(node), ARCS] >> letter & 1:
            return NONE, square
        node = child(graph, node, letter)
        square += 1
    return node, square


@helper
def first_tile(line: Ints32, square: int) -> int:
    """Where the tiles just before `square` begin."""
    while square > 0 and line[square - 1, LETTER] != NONE:
        square -= 1
    return square


@helper
def next_gap(line: Ints32, square: int) -> int:
    """The first empty square from `square` on."""
    while line[square, LETTER] != NONE:
        square += 1
    return square


@helper
def crossing(lines: Ints32, number: int, square: int) -> tuple[int, int]:
    """The same square, as its other line has it."""
    size = len(lines) // 2
    return (size + square, number) if number < size else (square, number - size)


@routine
def check_gap(graph: Graph, lines: Ints32, number: int, square: int) -> None:
    """Work out what this line's tiles allow the other line to put on a square, if it is empty."""
    line = lines[number]
    if not 0 <= square < len(line) - 1 or line[square, LETTER] != NONE:
        return
    start, end = first_tile(line, square), next_gap(line, square + 1)
    allowed, points = ALL_LETTERS, NONE
    if end - start > 1:
        allowed = points = 0
        for tile in range(start, end):
            points += line[tile, POINTS]
        node, _ = follow(graph, ROOT, line, start)
        letters = 0 if node == NONE else int(graph[node, ARCS])
        while letters:
            letter = lowest_bit(letters)
            letters &= letters - 1
            last, _ = follow(graph, child(graph, node, letter), line, square + 1)
            allowed |= int(last != NONE and graph[last, LENGTHS] & 1) << letter
    other = lines[crossing(lines, number, square)]
    other[ALLOWED], other[CROSS_POINTS] = allowed, points
    other[IS_ANCHOR] = line[square, IS_ANCHOR] = (
        points != NONE or line[square, CROSS_POINTS] != NONE
    )


@helper
def check_around(graph: Graph, lines: Ints32, number: int, square: int) -> None:
    """Only the gaps at the two ends of a changed square's run of tiles are affected."""
    check_gap(graph, lines, number, first_tile(lines[number], square) - 1)
    check_gap(graph, lines, number, next_gap(lines[number], square + 1))


@helper
def set_square(lines: Ints32, number: int, square: int, letter: int, points: int) -> None:
    for place in ((number, square), crossing(lines, number, square)):
        here = lines[place]
        here[LETTER], here[POINTS], here[IS_ANCHOR] = letter, points, False


@routine
def make_play(data: GameData, lines: Ints32, play: Ints) -> None:
    number, tiles = play[LINE], play[PLACED]
    for square in range(play[END] - 1, play[START] - 1, -1):
        if lines[number, square, LETTER] == NONE:
            points = 0 if tiles & WILD_BIT else data.values[tiles & 31]
            set_square(lines, number, square, tiles & 31, points)
            other, place = crossing(lines, number, square)
            check_around(data.graph, lines, other, place)
            tiles >>= 6
    check_around(data.graph, lines, number, play[START])


@helper
def copy_lines(source: Ints32, target: Ints32) -> None:
    for n in range(source.size):
        target.flat[np.uint64(n)] = source.flat[np.uint64(n)]


@helper
def update(data: GameData, lines: Ints32, shown: Bytes, board: bytes) -> None:
    """Bring the lines from the board `shown` to `board`. Both are text, row by row."""
    size, tiles = len(lines) // 2, 0
    changed = lines[:, size, TOP_POINTS]  # off the edge there is room for a set of squares
    for square in range(len(board)):
        symbol = int(board[square])
        tiles += int(symbol != ord("."))
        if symbol != shown[np.uint64(square)]:
            row, column, shown[square] = square // size, square % size, symbol
            letter = NONE if symbol == ord(".") else (symbol | 32) - ord("a")
            points = data.values[letter] if ord("A") <= symbol <= ord("Z") else 0
            set_square(lines, row, column, letter, points)
            changed[row] |= 1 << column
            changed[size + column] |= 1 << row
    for number in range(2 * size):
        while changed[number]:
            square = lowest_bit(np.int64(changed[number]))
            check_around(data.graph, lines, number, square)
            check_gap(data.graph, lines, number, square)
            changed[number] &= -1 << next_gap(lines[number], square + 1)
    row, column = data.start_row, data.start_column
    check_gap(data.graph, lines, row, column)
    if not tiles:
        lines[row, column, IS_ANCHOR] = lines[size + column, row, IS_ANCHOR] = True
