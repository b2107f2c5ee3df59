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
from rowsolver.board.search.graph import ARCS, CHILDREN, LENGTHS, ROOT, Graph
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
from rowsolver.machine.instructions import (
    Bytes,
    Floats,
    Ints,
    Ints32,
    count_bits,
    lowest_bit,
    prefetch,
)
from rowsolver.machine.jit import helper, kernel, routine

at = np.uint64  # numba checks a signed index for being negative, on every read

EVERY, BEST, GOING_OUT = range(3)  # which plays are wanted
# The fields of a partial play. On the stack it has its next SQUARE. A left part has an OUTLOOK:
# the rack's letters that can come next and, 32 bits up, its node's LENGTHS.
NODE, KEPT, LAID, SQUARE = range(4)
OUTLOOK = SQUARE
# The fields of `Scratch.notes`. RACK_KEY is the rack's key among the anagrams.
FOUND, HELD, WANTED, PLACE, BEST_PLACE, WILDS, RACK_KEY, IS_TOO_SMALL = range(8)
PLACE_BITS = 14


class Rack(NamedTuple):
    tiles: Ints  # [place on the rack] -> a letter or WILD_INDEX
    showing: Ints  # [letter or WILD_INDEX] -> the set of tiles that show it
    letters_of: Ints  # [set of tiles] -> the letters that they can play
    points_of: Ints  # [set of tiles] -> their points
    leave_values: Floats  # [set of tiles kept] -> what is added to the score, to rank a play


class Scratch(NamedTuple):
    notes: Ints
    floor: Floats  # [0]: the value of the best play so far
    top_points: Ints  # [n] -> the most points that n tiles of the rack have
    own_points: Ints  # [n] -> the same, of n that make a word by themselves; or NONE
    top_leave: Floats  # [n] -> the best leave's value after playing n tiles
    parts: Ints  # [part, field], shortest first
    part_starts: Ints  # [length] -> its first part
    places: Ints
    stack: Ints


class Desk(NamedTuple):
    """What a finder keeps from call to call."""

    lines: Ints32
    shown: Bytes  # the board that they hold
    rack: Rack
    scratch: Scratch


def ints(*shape: int) -> Ints:
    return np.zeros(shape, np.int64)


def new_rack() -> Rack:
    sets = 1 << RACK_SIZE
    return Rack(ints(RACK_SIZE), ints(len(TILES)), ints(sets), ints(sets), np.zeros(sets))


def new_scratch(parts: int = 1 << 15) -> Scratch:
    """Kernels cannot allocate. If one notes that this IS_TOO_SMALL, try again with more `parts`."""
    return Scratch(
        notes=ints(8),
        floor=np.zeros(1),
        top_points=ints(RACK_SIZE + 1),
        own_points=ints(RACK_SIZE + 1),
        top_leave=np.zeros(RACK_SIZE + 1),
        parts=ints(parts, 4),
        part_starts=ints(RACK_SIZE + 1),
        places=ints(2 * LARGEST_BOARD**2),
        stack=ints(2 * 26 * RACK_SIZE + 1, 4),
    )


@helper
def index_rack(tables: Tables, rack: Rack, size: int) -> None:
    """Work out the rest from the first `size` of `tiles`."""
    rack.showing[:] = 0
    for tile in range(size):
        letter = rack.tiles[tile]
        rack.showing[letter] |= 1 << tile
        letters = ALL_LETTERS if letter == WILD_INDEX else 1 << letter
        points = tables.values[letter]
        for others in range(1 << tile):
            rack.letters_of[at(others | 1 << tile)] = rack.letters_of[at(others)] | letters
            rack.points_of[at(others | 1 << tile)] = rack.points_of[at(others)] + points


@helper
def read_rack(tables: Tables, rack: Rack, symbols: bytes) -> int:
    """Returns the set of all its tiles."""
    for tile, symbol in enumerate(symbols):
        rack.tiles[tile] = WILD_INDEX if symbol == ord("?") else int(symbol) - ord("A")
    index_rack(tables, rack, len(symbols))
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
    starts[0], count = 0, 1
    scratch.own_points[:] = NONE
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
                prefetch(graph, 3 * graph[at(after), CHILDREN])
                is_word = graph[at(after), LENGTHS] & 1
                for as_wild in range(2):
                    left = take(rack, kept, letter, as_wild)
                    if left != NONE:
                        points = rack.points_of[at(held ^ left)] if is_word else NONE
                        most = scratch.own_points[at(length + 1)]
                        scratch.own_points[at(length + 1)] = max(most, points)
                        new = parts[at(count)]
                        new[NODE], new[KEPT] = after, left
                        new[LAID] = part[LAID] << 6 | letter | as_wild * WILD_BIT
                        count += int(graph[at(after), ARCS] & rack.letters_of[at(left)] != 0)
    return True


@helper
def prepare_bounds(rack: Rack, held: int, scratch: Scratch) -> None:
    scratch.top_points[:] = 0
    scratch.top_leave[:] = -np.inf
    for played in range(held + 1):
        if played & held == played:
            n = at(count_bits(played))
            scratch.top_points[n] = max(scratch.top_points[n], rack.points_of[at(played)])
            scratch.top_leave[n] = max(scratch.top_leave[n], rack.leave_values[at(held ^ played)])


@helper
def top_tile(tables: Tables, rack: Rack, held: int, allowed: int) -> int:
    """The points of the best tile among the letters allowed."""
    points = 0
    for tile in range(RACK_SIZE):
        letter = rack.tiles[tile]
        points = max(points, (held >> tile & allowed >> letter & 1) * tables.values[at(letter)])
    return points


@helper
def possible_ends(
    tables: Tables, line: Ints32, span: tuple[int, int], letters: int, scratch: Scratch
) -> tuple[int, float]:
    """Where a wanted play from a start through an anchor could end, and its highest worth."""
    start, anchor = span
    notes, floor, best_tile = scratch.notes, scratch.floor[0], scratch.top_points[1]
    wanted, rack_size, key = notes[WANTED], count_bits(notes[HELD]), notes[RACK_KEY]
    anagrams = tables.anagrams.with_wild if notes[WILDS] else tables.anagrams.words
    ends = placed = points = cross_points = 0
    times, most = 1, -np.inf
    for square in range(start, anchor):
        here = line[at(square)]
        if here[LETTER] != NONE:
            points += here[POINTS]
            key += tables.anagrams.keys[at(here[LETTER])]
        else:
            placed, times = placed + 1, times * here[WORD_TIMES]
            points += (here[LETTER_TIMES] - 1) * best_tile
    square = anchor
    while placed < rack_size and line[at(square), ALLOWED] & letters:
        here = line[at(square)]
        crosses = here[CROSS_POINTS] != NONE
        tile = here[TOP_POINTS] if crosses else best_tile
        placed, times = placed + 1, times * here[WORD_TIMES]
        points += (here[LETTER_TIMES] - 1) * tile
        cross_points += (
            crosses * here[WORD_TIMES] * (here[CROSS_POINTS] + here[LETTER_TIMES] * tile)
        )
        square += 1
        while line[at(square), LETTER] != NONE:
            points += line[at(square), POINTS]
            key += tables.anagrams.keys[at(line[at(square), LETTER])]
            square += 1
        is_alone = placed == square - start
        tiles = scratch.own_points[at(placed)] if is_alone else scratch.top_points[at(placed)]
        can_end = (tiles != NONE) & ((placed == rack_size) | (wanted != GOING_OUT))
        if placed == rack_size and notes[WILDS] < 2:
            can_end &= may_spell(anagrams, key)
        score = (points + tiles) * times + cross_points + tables.bingo * (placed == RACK_SIZE)
        worth = score + scratch.top_leave[at(placed)] if can_end else -np.inf
        ends |= int(can_end & (worth >= floor)) << square
        most = max(most, worth)
    return ends, most


@helper
def score_play(tables: Tables, line: Ints32, start: int, end: int, tiles: int) -> int:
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
def search_place(tables: Tables, lines: Ints32, rack: Rack, scratch: Scratch, plays: Ints) -> None:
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
                    prefetch(graph, 3 * graph[at(after), CHILDREN])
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
def list_places(tables: Tables, lines: Ints32, rack: Rack, scratch: Scratch) -> int:
    """Each as its bound, above its position. The first on the board compares greatest."""
    count, is_ranked, held = 0, scratch.notes[WANTED] == BEST, scratch.notes[HELD]
    letters = rack.letters_of[held]
    for number, line in enumerate(lines):
        anchors = 0
        for square in range(len(line) - 1):
            here = line[at(square)]
            anchors |= (here[IS_ANCHOR] & (here[ALLOWED] & letters != 0)) << square
        rest = anchors if is_ranked else 0
        while rest:
            here = line[at(lowest_bit(rest))]
            here[TOP_POINTS] = top_tile(tables, rack, held, here[ALLOWED])
            rest &= rest - 1
        while anchors:
            anchor = lowest_bit(anchors)
            anchors &= anchors - 1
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
def generate(tables: Tables, lines: Ints32, rack: Rack, scratch: Scratch, plays: Ints) -> int:
    """Find the WANTED plays of the HELD tiles. Returns how many, even if `plays` has no room."""
    notes, held = scratch.notes, scratch.notes[HELD]
    notes[FOUND], scratch.floor[0] = 0, -np.inf
    if not list_left_parts(tables.graph, rack, held, scratch):
        notes[IS_TOO_SMALL] = True
        return 0
    notes[RACK_KEY] = 0
    for tile in range(RACK_SIZE):
        notes[RACK_KEY] += (held >> tile & 1) * tables.anagrams.keys[rack.tiles[tile]]
    notes[WILDS] = count_bits(held & rack.showing[WILD_INDEX])
    is_ranked = notes[WANTED] == BEST
    if is_ranked:
        prepare_bounds(rack, held, scratch)
    count = list_places(tables, lines, rack, scratch)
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
    held = desk.scratch.notes[HELD] = read_rack(tables, desk.rack, symbols)
    for kept in range(min(held + 1, len(leave_values))):
        desk.rack.leave_values[kept] = leave_values[kept]
    count = generate(tables, desk.lines, desk.rack, desk.scratch, plays)
    return NONE if desk.scratch.notes[IS_TOO_SMALL] else count
