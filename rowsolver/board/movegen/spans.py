"""Spans: where a play could go, and the most that it could be worth there.

A *span* is up to seven gaps in a row, one of them an anchor, with the tiles that lie between and
beside them. When only the best play is wanted, spans are tried roughly in the order of their
bounds, until none can do better.

For example, if two spans have bounds of 40 and 25, and the first yields a play of 31, then the
second is never searched.
"""

from rowsolver.board.movegen.buffers import BEST, BUCKETS, HELD, LIMIT, WANTED, Buffers
from rowsolver.board.movegen.lines import (
    ALLOWED,
    CHUNK,
    CROSS_POINTS,
    EXTENDING,
    IS_ANCHOR,
    LETTER,
    LETTER_TIMES,
    NEXT_GAP,
    NONE,
    PREVIOUS_GAP,
    RUN_KEY,
    RUN_POINTS,
    WORD_TIMES,
    GameData,
)
from rowsolver.board.movegen.racks import ALONE, LATE_LETTER, SEVERAL, TOP_POINTS, Rack
from rowsolver.board.rules import RACK_SIZE
from rowsolver.machine.instructions import (
    Ints32,
    at,
    count_bits,
    eight_sharing,
    either_under,
    lowest_bit,
    wide,
)
from rowsolver.machine.jit import helper

(  # The fields of a span.
    NEXT,  # in its bucket; span 0 ends a chain
    BOUND,
    BOARD_BOUND,  # without what a subrack's points and leave add
    PLACES,  # its first anchor and its last gap, 16 bits for each
    SHAPE,  # its size, its gaps before the anchor and its playthrough, a byte for each
    KEY,  # of its tiles
    TIMES,  # its word multiplier
    FITTING,  # for its last three gaps that not every tile fits, those that do: a byte for each
) = range(8)
TOP_BOUND, BUCKET_WIDTH = 128, 2  # points


@helper
def room_before(lines: Ints32, anchor: int, most: int) -> int:
    """How many gaps lie just before an anchor, and are no anchors themselves."""
    for room in range(most):
        place = at(anchor - room - 1)
        if not lines[ALLOWED, place] or lines[IS_ANCHOR, place] or lines[LETTER, place] != NONE:
            return room
    return most


@helper
def list_spans_at(
    data: GameData, lines: Ints32, rack: Rack, buffers: Buffers, anchor: int, count: int
) -> int:
    """List those whose first anchor this is, from number `count` on. Returns the new count.

    A span grows to the right, and each of those to the left. Its bound takes every premium square
    to get the best tile that fits there.
    """
    held, before = buffers.notes[HELD], wide(lines[PREVIOUS_GAP, at(anchor)])
    tiles, best_tile = count_bits(held), rack.top_of[at(held)]
    room = room_before(lines, anchor, tiles - 1)
    key, points = wide(lines[RUN_KEY, at(before)]), wide(lines[RUN_POINTS, at(before)])
    letter = lines[LETTER, at(anchor - 1)]  # of its tile, if it has just one
    end, times, cross, fitting = anchor, 1, 0, 0xFFFFFF
    last_bucket = (BUCKETS - 1) * (buffers.notes[WANTED] == BEST)
    for right in range(1, tiles + 1):
        gap = at(end)
        fits = eight_sharing(rack.plays_as, 0, lines[ALLOWED, gap] & lines[EXTENDING, gap]) & held
        if not fits:
            break
        top, cross_points = rack.top_of[at(fits)], lines[CROSS_POINTS, gap]
        bonus = (lines[LETTER_TIMES, gap] - 1) * top
        cross += (cross_points != NONE) * lines[WORD_TIMES, gap] * (cross_points + top + bonus)
        times, points = times * lines[WORD_TIMES, gap], points + bonus + lines[RUN_POINTS, gap]
        key, fitting = key + lines[RUN_KEY, gap], (fitting << 8 | fits if fits != held else fitting)
        places, letter = anchor << 16 | end, max(letter, lines[LETTER, at(end + 1)])
        end = wide(lines[NEXT_GAP, gap])
        through = end - before - 1 - right  # tiles that lie there already
        playthrough = min(letter, LATE_LETTER) if through == 1 else SEVERAL if through else ALONE
        all_times, all_points = times, points
        for left in range(min(room, tiles - right) + 1):
            size, span = right + left, buffers.spans[at(count)]
            most = buffers.most[at(size)]
            score = all_points * all_times + cross + data.bingo * (size == RACK_SIZE)
            bound = score + most[at(playthrough)] + (all_times - 1) * most[TOP_POINTS]
            bucket = at(min(max((TOP_BOUND - bound) // BUCKET_WIDTH, 0), last_bucket))
            span[NEXT], span[BOUND], span[BOARD_BOUND] = buffers.buckets[bucket], bound, score
            span[PLACES], span[SHAPE] = places, size << 16 | left << 8 | playthrough
            span[KEY], span[TIMES], span[FITTING] = key, all_times, fitting & 0xFFFFFF
            is_kept = int(bound >= -LIMIT)  # with no branch, which would be mispredicted
            buffers.buckets[bucket] += (count - buffers.buckets[bucket]) & -is_kept
            count += is_kept
            all_times *= lines[WORD_TIMES, at(anchor - left - 1)]
            all_points += (lines[LETTER_TIMES, at(anchor - left - 1)] - 1) * best_tile
    return count


@helper
def list_spans(data: GameData, lines: Ints32, rack: Rack, buffers: Buffers) -> None:
    """Chain them in buckets by their bounds."""
    letters, count = 0, 1
    for tile in range(RACK_SIZE):
        letters |= rack.plays_as[tile] * (buffers.notes[HELD] >> tile & 1)
    buffers.buckets[:] = 0
    for chunk in range(0, lines.shape[1], CHUNK):
        anchors = either_under(lines[IS_ANCHOR], chunk, 1, 1, 1)
        anchors &= ~either_under(lines[ALLOWED], chunk, letters, 0, 0)
        anchors &= ~either_under(lines[EXTENDING], chunk, letters, 0, 0)
        while anchors:
            count = list_spans_at(data, lines, rack, buffers, chunk + lowest_bit(anchors), count)
            anchors &= anchors - 1
