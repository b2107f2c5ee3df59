"""The play generator: Appel and Jacobson's anchors, cross-checks and left parts, compiled.

A *line* is a row or a column; the search treats both alike. An *anchor* is an empty square beside
a tile. Each play belongs to the first anchor that it covers, so it is found once. Its *left part*,
before that anchor, lies on free squares and depends only on the rack, so left parts are listed
once and tried at every anchor.

Sets are bit masks: of letters, of the rack's tiles, and of the squares where a play may end. A
play's new tiles are packed six bits each, the last lowest: a letter, plus WILD_BIT for a blank.
"""

from typing import NamedTuple

import numpy as np

from rowsolver.board.rules import RACK_SIZE
from rowsolver.board.search.graph import ARCS, CHILDREN, LENGTHS, ROOT, Graph
from rowsolver.machine.instructions import Bytes, Floats, Ints, count_bits, lowest_bit
from rowsolver.machine.jit import helper, kernel

WILD_INDEX, WILD_BIT = 26, 32
NONE = -1
ALL_LETTERS = (1 << 26) - 1

# The fields of a square. CROSS_POINTS is NONE where a new tile would form no cross word.
LETTER, POINTS, ALLOWED, CROSS_POINTS, IS_ANCHOR, LETTER_TIMES, WORD_TIMES, TOP_POINTS = range(8)
# The fields of a partial play. On the stack it has its next SQUARE. A left part has an OUTLOOK:
# the rack's letters that can come next and, 32 bits up, its node's LENGTHS.
NODE, KEPT, TILES, SQUARE = range(4)
OUTLOOK = SQUARE
# The fields of a found play.
LINE, START, END, PLACED, LEAVE, SCORE = range(6)


class Tables(NamedTuple):
    """What stays the same from turn to turn."""

    graph: Graph
    values: Ints  # [letter or WILD_INDEX] -> points
    bingo: int
    start_row: int
    start_column: int


class Scratch(NamedTuple):
    lines: Ints  # [line, square, field]: rows, then columns, each with one more square off the edge
    tiles_of: Ints  # [letter or WILD_INDEX] -> the rack's tiles that show it
    letters_of: Ints  # [set of tiles] -> the letters that they can play
    top_points: Ints  # [n] -> the most points that n tiles of the rack have
    top_leave: Floats  # [n] -> the best leave's value after playing n tiles
    parts: Ints  # [part, field], shortest first
    part_starts: Ints  # [length] -> its first part
    stack: Ints
    plays: Ints  # [play, field]
    found: Ints  # [0]: how many plays were found, even if `plays` has no room for them
    floor: Floats  # [0]: the value that a play must beat


class Query(NamedTuple):
    board: Bytes  # row by row, as text
    rack: Bytes
    leave_values: Floats  # [set of tiles kept] -> what is added to the score, to rank a play
    best_only: bool


@helper
def child(graph: Graph, node: int, letter: int) -> int:
    """The node after a letter that `node` has an arc for."""
    return int(graph[node, CHILDREN]) + count_bits(graph[node, ARCS] & ((1 << letter) - 1))


@helper
def follow(graph: Graph, node: int, line: Ints, square: int) -> tuple[int, int]:
    """Read the board's tiles from `square` on: the node (or NONE) and the square after them."""
    while line[square, LETTER] != NONE:
        if not graph[node, ARCS] >> line[square, LETTER] & 1:
            return NONE, square
        node = child(graph, node, line[square, LETTER])
        square += 1
    return node, square


@helper
def first_tile(line: Ints, square: int) -> int:
    """Where the tiles just before `square` begin."""
    while square > 0 and line[square - 1, LETTER] != NONE:
        square -= 1
    return square


@helper
def read_rack(tables: Tables, query: Query, scratch: Scratch) -> None:
    scratch.tiles_of[:] = 0
    scratch.top_points[:] = 0
    scratch.top_leave[:] = -np.inf
    scratch.letters_of[0] = 0
    for tile, symbol in enumerate(query.rack):
        letter = WILD_INDEX if symbol == ord("?") else int(symbol) - ord("A")
        scratch.tiles_of[letter] |= 1 << tile
        letters = ALL_LETTERS if letter == WILD_INDEX else 1 << letter
        for others in range(1 << tile):
            scratch.letters_of[others | 1 << tile] = scratch.letters_of[others] | letters
        for n in range(tile + 1, 0, -1):
            with_this = scratch.top_points[n - 1] + tables.values[letter]
            scratch.top_points[n] = max(scratch.top_points[n], with_this)
    for kept in range(1 << len(query.rack)):
        n = len(query.rack) - count_bits(kept)
        scratch.top_leave[n] = max(scratch.top_leave[n], query.leave_values[kept])


@helper
def cross_check(graph: Graph, crossing: Ints, square: int, letters: int) -> tuple[int, int]:
    """Which of `letters` make a word with the crossing line's tiles, and those tiles' points."""
    start = end = first_tile(crossing, square)
    points = 0
    while end == square or crossing[end, LETTER] != NONE:
        points += crossing[end, POINTS]
        end += 1
    if end - start == 1:
        return letters, NONE
    allowed = 0
    node, _ = follow(graph, ROOT, crossing, start)
    letters &= 0 if node == NONE else int(graph[node, ARCS])
    while letters:
        letter = lowest_bit(letters)
        letters &= letters - 1
        last, _ = follow(graph, child(graph, node, letter), crossing, square + 1)
        if last != NONE and graph[last, LENGTHS] & 1:
            allowed |= 1 << letter
    return allowed, points


@helper
def read_board(tables: Tables, query: Query, scratch: Scratch) -> None:
    """Set each square's tile, cross-check and anchor, in its row and in its column."""
    lines, size = scratch.lines, len(scratch.lines) // 2
    is_first_play = True
    for row in range(size):
        for column in range(size):
            symbol = int(query.board[row * size + column])
            letter = NONE if symbol == ord(".") else (symbol | 32) - ord("a")
            points = tables.values[letter] if ord("A") <= symbol <= ord("Z") else 0
            lines[row, column, LETTER] = lines[size + column, row, LETTER] = letter
            lines[row, column, POINTS] = lines[size + column, row, POINTS] = points
            is_first_play &= letter == NONE

    letters = scratch.letters_of[(1 << len(query.rack)) - 1]
    for row in range(size):
        for column in range(size):
            across, down = lines[row, column], lines[size + column, row]
            is_anchor = is_first_play and row == tables.start_row and column == tables.start_column
            if across[LETTER] == NONE:
                across[ALLOWED], across[CROSS_POINTS] = cross_check(
                    tables.graph, lines[size + column], row, letters
                )
                down[ALLOWED], down[CROSS_POINTS] = cross_check(
                    tables.graph, lines[row], column, letters
                )
                across[TOP_POINTS] = top_points(tables, query, scratch, across[ALLOWED], letters)
                down[TOP_POINTS] = top_points(tables, query, scratch, down[ALLOWED], letters)
                is_anchor |= across[CROSS_POINTS] != NONE or down[CROSS_POINTS] != NONE
            across[IS_ANCHOR] = down[IS_ANCHOR] = is_anchor


@helper
def top_points(tables: Tables, query: Query, scratch: Scratch, allowed: int, letters: int) -> int:
    """The points of the rack's best tile among the letters allowed."""
    if allowed == letters:
        return int(scratch.top_points[1])
    points = 0
    for symbol in query.rack:
        if symbol != ord("?") and allowed >> (int(symbol) - ord("A")) & 1:
            points = max(points, tables.values[int(symbol) - ord("A")])
    return points


@helper
def take(scratch: Scratch, kept: int, letter: int, as_wild: int) -> int:
    """The tiles kept after playing a letter, or NONE. Of equal tiles the first goes: no repeats."""
    tiles = kept & scratch.tiles_of[WILD_INDEX if as_wild else letter]
    return int(kept ^ (tiles & -tiles)) if tiles else NONE


@helper
def list_left_parts(graph: Graph, rack_size: int, scratch: Scratch) -> bool:
    """List each start of a word that the rack can make and go on from. False if out of room."""
    parts, starts = scratch.parts, scratch.part_starts
    parts[0, NODE], parts[0, KEPT], parts[0, TILES] = ROOT, (1 << rack_size) - 1, 0
    starts[0], count = 0, 1
    for length in range(rack_size):
        starts[length + 1] = count
        for part in range(starts[length], starts[length + 1]):
            if count + 2 * 26 > len(parts):
                return False
            node, kept = parts[part, NODE], parts[part, KEPT]
            letters = graph[node, ARCS] & scratch.letters_of[kept]
            parts[part, OUTLOOK] = letters | int(graph[node, LENGTHS]) << 32
            while letters:
                letter = lowest_bit(letters)
                letters &= letters - 1
                after = child(graph, node, letter)
                for as_wild in range(2):
                    left = take(scratch, kept, letter, as_wild)
                    if left != NONE and graph[after, ARCS] & scratch.letters_of[left]:
                        parts[count, NODE], parts[count, KEPT] = after, left
                        parts[count, TILES] = parts[part, TILES] << 6 | letter | as_wild * WILD_BIT
                        count += 1
    return True


@helper
def worthwhile_ends(
    tables: Tables, line: Ints, start: int, anchor: int, rack_size: int, scratch: Scratch
) -> int:
    """The squares where a play from `start` could end and beat the floor, at the very best."""
    ends = placed = points = cross_points = 0
    times = 1
    for square in range(start, len(line) - 1):
        here = line[square]
        if here[LETTER] != NONE:
            points += here[POINTS]
        elif placed == rack_size or not here[ALLOWED]:
            break
        else:
            placed += 1
            times *= here[WORD_TIMES]
            points += (here[LETTER_TIMES] - 1) * here[TOP_POINTS]
            if here[CROSS_POINTS] != NONE:
                cross_word = here[CROSS_POINTS] + here[LETTER_TIMES] * here[TOP_POINTS]
                cross_points += here[WORD_TIMES] * cross_word
        if square >= anchor and line[square + 1, LETTER] == NONE:
            bound = (points + scratch.top_points[placed]) * times + cross_points
            bound += tables.bingo if placed == RACK_SIZE else 0
            if bound + scratch.top_leave[placed] > scratch.floor[0]:
                ends |= 1 << (square + 1)
    return ends


@helper
def score_play(tables: Tables, line: Ints, start: int, end: int, tiles: int) -> int:
    placed = points = cross_points = 0
    times = 1
    for square in range(end - 1, start - 1, -1):
        here = line[square]
        if here[LETTER] != NONE:
            points += here[POINTS]
            continue
        tile_points = 0 if tiles & WILD_BIT else tables.values[tiles & 31] * here[LETTER_TIMES]
        tiles >>= 6
        placed += 1
        points += tile_points
        times *= here[WORD_TIMES]
        if here[CROSS_POINTS] != NONE:
            cross_points += (here[CROSS_POINTS] + tile_points) * here[WORD_TIMES]
    return points * times + cross_points + (tables.bingo if placed == RACK_SIZE else 0)


@helper
def record(tables: Tables, query: Query, scratch: Scratch, partial: tuple[int, ...]) -> None:
    """Keep a play: every one, or only the best so far."""
    number, start, end, tiles, kept = partial
    score = score_play(tables, scratch.lines[number], start, end, tiles)
    if query.best_only:
        if score + query.leave_values[kept] <= scratch.floor[0]:
            return
        scratch.floor[0], scratch.found[0] = score + query.leave_values[kept], 0
    if scratch.found[0] < len(scratch.plays):
        play = scratch.plays[scratch.found[0]]
        play[LINE], play[START], play[END] = number, start, end
        play[PLACED], play[LEAVE], play[SCORE] = tiles, kept, score
    scratch.found[0] += 1


@helper
def extend(
    tables: Tables, query: Query, scratch: Scratch, place: tuple[int, int, int], ends: int
) -> None:
    """Grow the partial play on the stack to the right, in every way that can end well."""
    number, start, anchor = place
    graph, stack, line = tables.graph, scratch.stack, scratch.lines[number]
    # One tile that makes words both ways is found in its row, so its column passes it over.
    is_repeat = number >= len(line) - 1 and line[anchor, CROSS_POINTS] != NONE
    stack[0, SQUARE], depth = anchor, 1
    while depth:
        depth -= 1
        node, kept = stack[depth, NODE], stack[depth, KEPT]
        tiles, square = stack[depth, TILES], stack[depth, SQUARE]
        letters = graph[node, ARCS] & line[square, ALLOWED] & scratch.letters_of[kept]
        while letters:
            letter = lowest_bit(letters)
            letters &= letters - 1
            after, end = follow(graph, child(graph, node, letter), line, square + 1)
            reachable = 0 if after == NONE else graph[after, LENGTHS] & ends >> end
            for as_wild in range(2 if reachable else 0):
                left = take(scratch, kept, letter, as_wild)
                if left == NONE:
                    continue
                placed = tiles << 6 | letter | as_wild * WILD_BIT
                if reachable & 1 and not (is_repeat and count_bits(left) + 1 == len(query.rack)):
                    record(tables, query, scratch, (number, start, end, placed, left))
                if reachable > 1:
                    stack[depth, NODE], stack[depth, KEPT] = after, left
                    stack[depth, TILES], stack[depth, SQUARE] = placed, end
                    depth += 1


@helper
def search_anchor(tables: Tables, query: Query, scratch: Scratch, number: int, anchor: int) -> None:
    line, rack_size, top = scratch.lines[number], len(query.rack), scratch.stack[0]
    start = first_tile(line, anchor)
    if start < anchor:  # the left part is already on the board
        node, _ = follow(tables.graph, ROOT, line, start)
        ends = worthwhile_ends(tables, line, start, anchor, rack_size, scratch)
        if node != NONE and ends:
            top[NODE], top[KEPT], top[TILES] = node, (1 << rack_size) - 1, 0
            extend(tables, query, scratch, (number, start, anchor), ends)
        return
    for length in range(min(rack_size, anchor + 1)):
        start = anchor - length
        if length and line[start, IS_ANCHOR]:
            break
        ends = worthwhile_ends(tables, line, start, anchor, rack_size, scratch)
        if not ends:
            continue
        letters, lengths = line[anchor, ALLOWED], ends >> anchor << 32
        for part in scratch.parts[scratch.part_starts[length] : scratch.part_starts[length + 1]]:
            if part[OUTLOOK] & letters and part[OUTLOOK] & lengths:
                top[NODE], top[KEPT], top[TILES] = part[NODE], part[KEPT], part[TILES]
                extend(tables, query, scratch, (number, start, anchor), ends)


@kernel
def find_plays(tables: Tables, query: Query, scratch: Scratch) -> int:
    """Fill `scratch.plays`. Returns how many plays there are, or NONE if `parts` is too small."""
    scratch.found[0], scratch.floor[0] = 0, -np.inf
    read_rack(tables, query, scratch)
    read_board(tables, query, scratch)
    if not list_left_parts(tables.graph, len(query.rack), scratch):
        return NONE
    for number, line in enumerate(scratch.lines):
        for square in range(len(line) - 1):
            if line[square, IS_ANCHOR] and line[square, ALLOWED]:
                search_anchor(tables, query, scratch, number, square)
    return int(scratch.found[0])
