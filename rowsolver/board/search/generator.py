"""The play generator: Appel and Jacobson's anchors, cross-checks and left parts, compiled.

Each play belongs to the first anchor that it covers, so it is found once. Its *left part*, before
that anchor, lies on free squares and depends only on the rack, so left parts are listed once and
tried at every anchor. A *place* is an anchor and a length of left part. When only the best play is
wanted, places are tried in the order of the most that they could score, until none can do better.

Sets are bit masks: of letters, of the rack's tiles, and of the squares where a play may end.
"""

from typing import NamedTuple

import numpy as np

from rowsolver.board.rules import LARGEST_BOARD, RACK_SIZE, TILES
from rowsolver.board.search.anagrams import may_spell
from rowsolver.board.search.graph import ARCS, LENGTHS, ROOT, Graph
from rowsolver.board.search.lines import (
    ALL_LETTERS,
    ALLOWED,
    CROSS_POINTS,
    END,
    IS_ANCHOR,
    LEAVE,
    LETTER,
    LETTER_TIMES,
    LINE,
    NONE,
    PLACED,
    POINTS,
    SCORE,
    START,
    TOP_POINTS,
    WILD_BIT,
    WILD_INDEX,
    WORD_TIMES,
    Tables,
    child,
    first_tile,
    follow,
    update,
)
from rowsolver.machine.heap import heapify, pop
from rowsolver.machine.instructions import Bytes, Floats, Ints, count_bits, lowest_bit
from rowsolver.machine.jit import helper, kernel, routine

at = np.uint64  # numba checks a signed index for being negative, on every read

EVERY, BEST, GOING_OUT = range(3)  # which plays are wanted
# The fields of a partial play. On the stack it has its next SQUARE. A left part has an OUTLOOK:
# the rack's letters that can come next and, 32 bits up, its node's LENGTHS.
NODE, KEPT, LAID, SQUARE = range(4)
OUTLOOK = SQUARE
# The fields of `Scratch.notes`. OWN_LENGTHS are those of the words that the rack makes by itself.
# RACK_KEY is its key among the anagrams, or NONE if it has several `?` tiles.
FOUND, HELD, WANTED, PLACE, BEST_PLACE, OWN_LENGTHS, RACK_KEY, IS_TOO_SMALL = range(8)
PLACE_BITS = 14


class Rack(NamedTuple):
    tiles: Ints  # [place on the rack] -> a letter or WILD_INDEX
    showing: Ints  # [letter or WILD_INDEX] -> the set of tiles that show it
    letters_of: Ints  # [set of tiles] -> the letters that they can play
    leave_values: Floats  # [set of tiles kept] -> what is added to the score, to rank a play


class Scratch(NamedTuple):
    notes: Ints
    floor: Floats  # [0]: the value of the best play so far
    top_points: Ints  # [n] -> the most points that n tiles of the rack have
    top_leave: Floats  # [n] -> the best leave's value after playing n tiles
    parts: Ints  # [part, field], shortest first
    part_starts: Ints  # [length] -> its first part
    places: Ints
    stack: Ints


class Desk(NamedTuple):
    """What a finder keeps from call to call."""

    lines: Ints
    shown: Bytes  # the board that they hold
    rack: Rack
    scratch: Scratch


def ints(*shape: int) -> Ints:
    return np.zeros(shape, np.int64)


def new_rack() -> Rack:
    return Rack(ints(RACK_SIZE), ints(len(TILES)), ints(1 << RACK_SIZE), np.zeros(1 << RACK_SIZE))


def new_scratch(parts: int = 1 << 15) -> Scratch:
    """Kernels cannot allocate. If one notes that this IS_TOO_SMALL, try again with more `parts`."""
    return Scratch(
        notes=ints(8),
        floor=np.zeros(1),
        top_points=ints(RACK_SIZE + 1),
        top_leave=np.zeros(RACK_SIZE + 1),
        parts=ints(parts, 4),
        part_starts=ints(RACK_SIZE + 1),
        places=ints(2 * LARGEST_BOARD**2),
        stack=ints(2 * 26 * RACK_SIZE + 1, 4),
    )


@helper
def index_rack(rack: Rack, size: int) -> None:
    """Work out the rest from the first `size` of `tiles`."""
    rack.showing[:] = 0
    for tile in range(size):
        letter = rack.tiles[tile]
        rack.showing[letter] |= 1 << tile
        letters = ALL_LETTERS if letter == WILD_INDEX else 1 << letter
        for others in range(1 << tile):
            rack.letters_of[at(others | 1 << tile)] = rack.letters_of[at(others)] | letters


@helper
def read_rack(rack: Rack, symbols: bytes) -> int:
    """Returns the set of all its tiles."""
    for tile, symbol in enumerate(symbols):
        rack.tiles[tile] = WILD_INDEX if symbol == ord("?") else int(symbol) - ord("A")
    index_rack(rack, len(symbols))
    return (1 << len(symbols)) - 1


@helper
def take(rack: Rack, kept: int, letter: int, as_wild: int) -> int:
    """The tiles kept after playing a letter, or NONE. Of equal tiles the first goes: no repeats."""
    tiles = kept & rack.showing[at(WILD_INDEX if as_wild else letter)]
    return int(kept ^ (tiles & -tiles)) if tiles else NONE


@helper
def list_left_parts(graph: Graph, rack: Rack, held: int, scratch: Scratch) -> bool:
    """List each start of a word that the rack can make and go on from. False if out of room."""
    parts, starts = scratch.parts, scratch.part_starts
    parts[0, NODE], parts[0, KEPT], parts[0, LAID] = ROOT, held, 0
    starts[0], count, own_lengths = 0, 1, 0
    for length in range(count_bits(held)):
        starts[length + 1] = count
        for number in range(starts[length], starts[length + 1]):
            if count + 2 * 26 > len(parts):
                return False
            part = parts[at(number)]
            node, kept = part[NODE], part[KEPT]
            letters = graph[at(node), ARCS] & rack.letters_of[at(kept)]
            part[OUTLOOK] = letters | int(graph[at(node), LENGTHS]) << 32
            while letters:
                letter = lowest_bit(letters)
                letters &= letters - 1
                after = child(graph, node, letter)
                own_lengths |= (graph[at(after), LENGTHS] & 1) << length + 1
                for as_wild in range(2):
                    left = take(rack, kept, letter, as_wild)
                    if left != NONE:
                        new = parts[at(count)]
                        new[NODE], new[KEPT] = after, left
                        new[LAID] = part[LAID] << 6 | letter | as_wild * WILD_BIT
                        count += int(graph[at(after), ARCS] & rack.letters_of[at(left)] != 0)
    scratch.notes[OWN_LENGTHS] = own_lengths
    return True


@helper
def prepare_bounds(tables: Tables, lines: Ints, rack: Rack, held: int, scratch: Scratch) -> None:
    scratch.top_points[:] = 0
    scratch.top_leave[:] = -np.inf
    size = count_bits(held)
    for tile in range(RACK_SIZE):
        for n in range(size if held >> tile & 1 else 0, 0, -1):
            with_this = scratch.top_points[n - 1] + tables.values[rack.tiles[tile]]
            scratch.top_points[n] = max(scratch.top_points[n], with_this)
    for kept in range(held + 1):
        n = size - count_bits(kept)
        if kept & held == kept:
            scratch.top_leave[at(n)] = max(scratch.top_leave[at(n)], rack.leave_values[at(kept)])
    for line in lines:
        for here in line:
            here[TOP_POINTS] = scratch.top_points[1]
            if here[IS_ANCHOR] and here[CROSS_POINTS] != NONE:
                here[TOP_POINTS] = 0
                for tile in range(RACK_SIZE):
                    fits = held >> tile & here[ALLOWED] >> rack.tiles[tile] & 1
                    here[TOP_POINTS] = max(
                        here[TOP_POINTS], fits * tables.values[at(rack.tiles[tile])]
                    )


@helper
def possible_ends(
    tables: Tables, line: Ints, span: tuple[int, int], letters: int, scratch: Scratch
) -> tuple[int, float]:
    """Where a wanted play from a start through an anchor could end, and its highest worth."""
    (start, anchor), wanted, rack_size = (
        span,
        scratch.notes[WANTED],
        count_bits(scratch.notes[HELD]),
    )
    ends = placed = points = cross_points = 0
    times, most, key = 1, -np.inf, scratch.notes[RACK_KEY]
    has_key = key != NONE
    for square in range(start, len(line) - 1):
        here = line[at(square)]
        if here[LETTER] != NONE:
            points += here[POINTS]
            key += tables.anagrams.keys[at(here[LETTER])]
        elif placed == rack_size or not here[ALLOWED] & letters:
            break
        else:
            placed += 1
            times *= here[WORD_TIMES]
            points += (here[LETTER_TIMES] - 1) * here[TOP_POINTS]
            if here[CROSS_POINTS] != NONE:
                cross_word = here[CROSS_POINTS] + here[LETTER_TIMES] * here[TOP_POINTS]
                cross_points += here[WORD_TIMES] * cross_word
        if square < anchor or line[at(square + 1), LETTER] != NONE:
            continue
        if placed == square + 1 - start and not scratch.notes[OWN_LENGTHS] >> placed & 1:
            continue
        if placed == rack_size and has_key and not may_spell(tables.anagrams, key):
            continue
        if wanted == BEST:
            score = (points + scratch.top_points[at(placed)]) * times + cross_points
            worth = score + tables.bingo * (placed == RACK_SIZE) + scratch.top_leave[at(placed)]
            ends |= int(worth >= scratch.floor[0]) << square + 1
            most = max(most, worth)
        else:
            ends |= int(wanted == EVERY or placed == rack_size) << square + 1
    return ends, most


@helper
def score_play(tables: Tables, line: Ints, start: int, end: int, tiles: int) -> int:
    placed = points = cross_points = 0
    times = 1
    for square in range(end - 1, start - 1, -1):
        here = line[at(square)]
        if here[LETTER] != NONE:
            points += here[POINTS]
            continue
        tile_points = 0 if tiles & WILD_BIT else tables.values[at(tiles & 31)] * here[LETTER_TIMES]
        tiles >>= 6
        placed += 1
        points += tile_points
        times *= here[WORD_TIMES]
        if here[CROSS_POINTS] != NONE:
            cross_points += (here[CROSS_POINTS] + tile_points) * here[WORD_TIMES]
    return points * times + cross_points + (tables.bingo if placed == RACK_SIZE else 0)


@helper
def record(play: tuple[int, ...], rack: Rack, scratch: Scratch, plays: Ints) -> None:
    """Keep a play: every one, or only the best so far. Of equals, the first on the board wins."""
    notes = scratch.notes
    if notes[WANTED] == BEST:
        worth, floor = play[SCORE] + rack.leave_values[at(play[LEAVE])], scratch.floor[0]
        if worth < floor or (worth == floor and notes[PLACE] >= notes[BEST_PLACE]):
            return
        scratch.floor[0], notes[BEST_PLACE], notes[FOUND] = worth, notes[PLACE], 0
    if notes[FOUND] < len(plays):
        kept = plays[at(notes[FOUND])]
        kept[LINE], kept[START], kept[END], kept[PLACED], kept[LEAVE], kept[SCORE] = play
    notes[FOUND] += 1


@helper
def search_place(tables: Tables, lines: Ints, rack: Rack, scratch: Scratch, plays: Ints) -> None:
    """Grow each left part to the right, in every way that can end well."""
    place, held = scratch.notes[PLACE], scratch.notes[HELD]
    number, anchor, length = place >> 8, place >> 3 & 31, place & 7
    graph, stack, line = tables.graph, scratch.stack, lines[number]
    start = first_tile(line, anchor) - length
    root, _ = follow(graph, ROOT, line, start)  # past a left part that is already on the board
    ends, _ = possible_ends(tables, line, (start, anchor), rack.letters_of[held], scratch)
    if root == NONE or not ends:
        return
    # One tile that makes words both ways is found in its row, so its column passes it over.
    repeat = (
        count_bits(held) - 1
        if number >= len(line) - 1 and line[anchor, CROSS_POINTS] != NONE
        else NONE
    )
    allowed, lengths = line[anchor, ALLOWED], ends >> anchor << 32
    for index in range(scratch.part_starts[length], scratch.part_starts[length + 1]):
        part = scratch.parts[at(index)]
        if length and not (part[OUTLOOK] & allowed != 0) & (part[OUTLOOK] & lengths != 0):
            continue
        node, kept, tiles = part[NODE] if length else root, part[KEPT], part[LAID]
        square, depth = anchor, 0
        while True:
            letters = graph[at(node), ARCS] & line[at(square), ALLOWED] & rack.letters_of[at(kept)]
            while letters:
                letter = lowest_bit(letters)
                letters &= letters - 1
                after, end = follow(graph, child(graph, node, letter), line, square + 1)
                reachable = 0 if after == NONE else graph[at(after), LENGTHS] & ends >> end
                for as_wild in range(2 if reachable else 0):
                    left = take(rack, kept, letter, as_wild)
                    if left == NONE:
                        continue
                    placed = tiles << 6 | letter | as_wild * WILD_BIT
                    if reachable & 1 and count_bits(left) != repeat:
                        score = score_play(tables, line, start, end, placed)
                        record((number, start, end, placed, left, score), rack, scratch, plays)
                    top = stack[at(depth)]
                    top[NODE], top[KEPT], top[LAID], top[SQUARE] = after, left, placed, end
                    going_on = (
                        graph[at(after), ARCS] & line[at(end), ALLOWED] & rack.letters_of[at(left)]
                    )
                    depth += int((reachable > 1) & (going_on != 0))
            if not depth:
                break
            depth -= 1
            top = stack[at(depth)]
            node, kept, tiles, square = top[NODE], top[KEPT], top[LAID], top[SQUARE]


@helper
def list_places(tables: Tables, lines: Ints, letters: int, scratch: Scratch) -> int:
    """Each as its bound, above its position. The first on the board compares greatest."""
    count, is_ranked = 0, scratch.notes[WANTED] == BEST
    for number, line in enumerate(lines):
        for anchor in range(len(line) - 1):
            if not (line[at(anchor), IS_ANCHOR] and line[at(anchor), ALLOWED] & letters):
                continue
            start = first_tile(line, anchor)
            for length in range(
                min(count_bits(scratch.notes[HELD]), anchor + 1) if start == anchor else 1
            ):
                if length and line[at(anchor - length), IS_ANCHOR]:
                    break
                ends, most = 1, 0.0
                if is_ranked:
                    ends, most = possible_ends(
                        tables, line, (start - length, anchor), letters, scratch
                    )
                if ends:
                    bound = int(np.ceil(min(max(most, -1e14), 1e14)))
                    scratch.places[at(count)] = (
                        (bound + 1 << PLACE_BITS) - 1 - (number << 8 | anchor << 3 | length)
                    )
                    count += 1
    return count


@routine
def generate(tables: Tables, lines: Ints, rack: Rack, scratch: Scratch, plays: Ints) -> int:
    """Find the WANTED plays of the HELD tiles. Returns how many, even if `plays` has no room."""
    notes, held = scratch.notes, scratch.notes[HELD]
    notes[FOUND], scratch.floor[0] = 0, -np.inf
    if not list_left_parts(tables.graph, rack, held, scratch):
        notes[IS_TOO_SMALL] = True
        return 0
    notes[RACK_KEY] = 0
    for tile in range(RACK_SIZE):
        notes[RACK_KEY] += (held >> tile & 1) * tables.anagrams.keys[rack.tiles[tile]]
    if count_bits(held & rack.showing[WILD_INDEX]) > 1:
        notes[RACK_KEY] = NONE
    is_ranked = notes[WANTED] == BEST
    if is_ranked:
        prepare_bounds(tables, lines, rack, held, scratch)
    count = list_places(tables, lines, rack.letters_of[held], scratch)
    heapify(scratch.places, count if is_ranked else 0)
    for n in range(count):
        key = pop(scratch.places, count - n) if is_ranked else scratch.places[n]
        if key >> PLACE_BITS < scratch.floor[0]:
            break
        notes[PLACE] = ~key & (1 << PLACE_BITS) - 1
        search_place(tables, lines, rack, scratch, plays)
    return int(notes[FOUND])


@kernel
def find_plays(
    tables: Tables, desk: Desk, question: tuple[bytes, bytes, Floats, int], plays: Ints
) -> int:
    """For a board, a rack, its leave values and what is wanted. NONE if `parts` is too small."""
    squares, symbols, leave_values, desk.scratch.notes[WANTED] = question
    update(tables, desk.lines, desk.shown, squares)
    held = desk.scratch.notes[HELD] = read_rack(desk.rack, symbols)
    for kept in range(min(held + 1, len(leave_values))):
        desk.rack.leave_values[kept] = leave_values[kept]
    count = generate(tables, desk.lines, desk.rack, desk.scratch, plays)
    return NONE if desk.scratch.notes[IS_TOO_SMALL] else count
