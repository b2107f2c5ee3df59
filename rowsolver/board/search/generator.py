"""The play generator: Appel and Jacobson's anchors, cross-checks and left parts, compiled.

Each play belongs to the first anchor that it covers, so it is found once. Its *left part*, before
that anchor, lies on free squares and depends only on the rack, so left parts are listed once and
tried at every anchor.

Sets are bit masks: of letters, of the rack's tiles, and of the squares where a play may end.

For example, the board has AT and the rack CS. At the anchor before the A, the left parts are
nothing, C and S. Growing S by C on the anchor, and on through AT, finds SCAT.
"""

from typing import NamedTuple

import numpy as np

from rowsolver.board.rules import RACK_SIZE
from rowsolver.board.search.graph import ARCS, CHILDREN, LENGTHS, ROOT, Graph
from rowsolver.board.search.lines import (
    ALLOWED,
    CROSS_POINTS,
    END,
    LEAVE,
    LETTER,
    LETTER_TIMES,
    LINE,
    NONE,
    PLACED,
    POINTS,
    SCORE,
    START,
    WILD_BIT,
    WILD_INDEX,
    WORD_TIMES,
    GameData,
    child,
    first_tile,
    follow,
    update,
)
from rowsolver.board.search.places import list_places, possible_ends, prepare_bounds
from rowsolver.board.search.racks import Rack, read_rack, take
from rowsolver.board.search.scratch import (
    BEST,
    BEST_PLACE,
    FOUND,
    HELD,
    IS_TOO_SMALL,
    PLACE,
    PLACE_BITS,
    RACK_KEY,
    WANTED,
    WILDS,
    Scratch,
)
from rowsolver.machine.heap import heapify, pop
from rowsolver.machine.instructions import (
    Bytes,
    Floats,
    Ints,
    Ints32,
    at,
    count_bits,
    lowest_bit,
    prefetch,
)
from rowsolver.machine.jit import helper, kernel, routine

# The fields of a partial play. On the stack it has its next SQUARE. A left part has an OUTLOOK:
# the rack's letters that can come next and, 32 bits up, its node's LENGTHS.
NODE, KEPT, LAID, SQUARE = range(4)
OUTLOOK = SQUARE


class Workspace(NamedTuple):
    """What a finder keeps from call to call."""

    lines: Ints32
    shown: Bytes  # the board that they hold
    rack: Rack
    scratch: Scratch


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
def score_play(data: GameData, line: Ints32, start: int, end: int, tiles: int) -> int:
    placed = points = cross_points = 0
    times = 1
    for square in range(end - 1, start - 1, -1):
        here = line[at(square)]
        if here[LETTER] != NONE:
            points += here[POINTS]
            continue
        tile_points = 0 if tiles & WILD_BIT else data.values[at(tiles & 31)] * here[LETTER_TIMES]
        tiles >>= 6
        placed += 1
        points += tile_points
        times *= here[WORD_TIMES]
        if here[CROSS_POINTS] != NONE:
            cross_points += (here[CROSS_POINTS] + tile_points) * here[WORD_TIMES]
    return points * times + cross_points + (data.bingo if placed == RACK_SIZE else 0)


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
def search_place(data: GameData, lines: Ints32, rack: Rack, scratch: Scratch, plays: Ints) -> None:
    """Grow each left part to the right, in every way that can end well."""
    place, held = scratch.notes[PLACE], scratch.notes[HELD]
    number, anchor, length = place >> 8, place >> 3 & 31, place & 7
    graph, stack, line = data.graph, scratch.stack, lines[number]
    start = first_tile(line, anchor) - length
    root, _ = follow(graph, ROOT, line, start)  # past a left part that is already on the board
    ends, _ = possible_ends(data, line, (start, anchor), rack.letters_of[held], scratch)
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
                        score = score_play(data, line, start, end, placed)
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


@routine
def generate(data: GameData, lines: Ints32, rack: Rack, scratch: Scratch, plays: Ints) -> int:
    """Find the WANTED plays of the HELD tiles. Returns how many, even if `plays` has no room."""
    notes, held = scratch.notes, scratch.notes[HELD]
    notes[FOUND], scratch.floor[0] = 0, -np.inf
    if not list_left_parts(data.graph, rack, held, scratch):
        notes[IS_TOO_SMALL] = True
        return 0
    notes[RACK_KEY] = 0
    for tile in range(RACK_SIZE):
        notes[RACK_KEY] += (held >> tile & 1) * data.anagrams.keys[rack.tiles[tile]]
    notes[WILDS] = count_bits(held & rack.showing[WILD_INDEX])
    is_ranked = notes[WANTED] == BEST
    if is_ranked:
        prepare_bounds(rack, held, scratch)
    count = list_places(data, lines, rack, scratch)
    heapify(scratch.places, count if is_ranked else 0)
    for n in range(count):
        key = pop(scratch.places, count - n) if is_ranked else scratch.places[n]
        if key >> PLACE_BITS < scratch.floor[0]:
            break
        notes[PLACE] = ~key & (1 << PLACE_BITS) - 1
        search_place(data, lines, rack, scratch, plays)
    return int(notes[FOUND])


@kernel
def find_plays(
    data: GameData, workspace: Workspace, question: tuple[bytes, bytes, Floats, int], plays: Ints
) -> int:
    """For a board, a rack, its leave values and what is wanted. NONE if `parts` is too small."""
    squares, symbols, leave_values, workspace.scratch.notes[WANTED] = question
    update(data, workspace.lines, workspace.shown, squares)
    held = workspace.scratch.notes[HELD] = read_rack(data, workspace.rack, symbols)
    for kept in range(min(held + 1, len(leave_values))):
        workspace.rack.leave_values[kept] = leave_values[kept]
    count = generate(data, workspace.lines, workspace.rack, workspace.scratch, plays)
    return NONE if workspace.scratch.notes[IS_TOO_SMALL] else count
