"""The play generator: for each span, the anagrams of each subrack with the tiles that lie there.

A *span* is up to seven gaps in a row, one of them an anchor, with the tiles that lie between and
beside them. For example, the board has AT and the rack has CS. One span is the two gaps before the
A. With the subrack CS its letters are ACST, whose anagrams are ACTS, CAST, CATS and SCAT. Only SCAT
fits.

Each span has a bound on what a play there could be worth. When only the best play is wanted, spans
are put in buckets by their bounds, and tried until none can do better. For example, if two spans
have bounds of 40 and 25, and the first yields a play of 31, then the second is never searched.

Every set here is a bit mask, whether of letters, of the rack's tiles or of subracks.
"""

from typing import NamedTuple

import numpy as np

from rowsolver.board.movegen.anagrams import (
    ALL_LETTERS,
    completions_of,
    may_spell,
    slot_of,
    start_of,
)
from rowsolver.board.movegen.lines import (
    ALLOWED,
    CHUNK,
    CROSS_POINTS,
    CROSSING,
    EXTENDING,
    IS_ANCHOR,
    LEAVE,
    LETTER,
    LETTER_TIMES,
    NEXT_GAP,
    NONE,
    ORDER,
    PLAY_FIELDS,
    PREVIOUS_GAP,
    RUN_KEY,
    RUN_POINTS,
    SCORE,
    WILD_BIT,
    WILD_INDEX,
    WORD_TIMES,
    GameData,
    misfits,
    update,
)
from rowsolver.board.movegen.racks import (
    ALONE,
    BEST,
    BUCKETS,
    FOUND,
    HELD,
    LATE_LETTER,
    LEAST,
    LIMIT,
    MEETING,
    SEVERAL,
    SUBRACKS,
    TOP_POINTS,
    WANTED,
    Buffers,
    Rack,
    list_subracks,
    read_rack,
    rounded_up,
    subracks_for,
)
from rowsolver.board.rules import RACK_SIZE
from rowsolver.machine.instructions import (
    Bytes,
    Floats,
    Ints,
    Ints32,
    at,
    count_bits,
    eight_sharing,
    either_under,
    lowest_bit,
    wide,
)
from rowsolver.machine.jit import helper, kernel, routine

# Listing the spans

# These are the fields of a span.
(
    NEXT,  # This is the next span in its bucket, or 0 at the end.
    BOUND,
    BOARD_BOUND,  # This is the bound without what a subrack's points and leave add.
    PLACES,  # Its first anchor and its last gap have 16 bits each.
    SHAPE,  # Its size, its gaps before the anchor and its playthrough have a byte each.
    KEY,  # This is the key of the tiles that lie in it.
    TIMES,  # This is its word multiplier.
    FITTING,  # For its last three gaps that not every tile fits, a byte has the tiles that do.
) = range(8)
# The first bucket has the spans whose bound is about TOP_BOUND points or more.
TOP_BOUND, BUCKET_WIDTH = 128, 2


@helper
def room_before(lines: Ints32, anchor: int, most: int) -> int:
    """Count the gaps just before an anchor that are no anchors themselves, up to `most`."""
    for room in range(most):
        place = at(anchor - room - 1)
        if not lines[ALLOWED, place] or lines[IS_ANCHOR, place] or lines[LETTER, place] != NONE:
            return room
    return most


@helper
def list_spans_at(
    data: GameData, lines: Ints32, rack: Rack, buffers: Buffers, anchor: int, count: int
) -> int:
    """List the spans whose first anchor this is, from number `count` on. Return the new count.

    A span grows to the right, and each of those then grows to the left. Its bound takes every
    premium square to get the best tile that fits there.
    """
    held, before = buffers.control[HELD], wide(lines[PREVIOUS_GAP, at(anchor)])
    tiles, best_tile = count_bits(held), rack.top_of[at(held)]
    room = room_before(lines, anchor, tiles - 1)
    key, points = wide(lines[RUN_KEY, at(before)]), wide(lines[RUN_POINTS, at(before)])
    letter = lines[LETTER, at(anchor - 1)]  # It matters only if the span has just one tile.
    end, times, cross, fitting = anchor, 1, 0, 0xFFFFFF
    last_bucket = (BUCKETS - 1) * (buffers.control[WANTED] == BEST)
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
        through = end - before - 1 - right  # So many tiles lie there already.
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
            is_kept = int(bound >= -LIMIT)  # A branch here would be mispredicted.
            buffers.buckets[bucket] += (count - buffers.buckets[bucket]) & -is_kept
            count += is_kept
            all_times *= lines[WORD_TIMES, at(anchor - left - 1)]
            all_points += (lines[LETTER_TIMES, at(anchor - left - 1)] - 1) * best_tile
    return count


@helper
def list_spans(data: GameData, lines: Ints32, rack: Rack, buffers: Buffers) -> None:
    """List the spans at every anchor that a held tile fits, chained in buckets by their bounds."""
    letters, count = 0, 1
    for tile in range(RACK_SIZE):
        letters |= rack.plays_as[tile] * (buffers.control[HELD] >> tile & 1)
    buffers.buckets[:] = 0
    for chunk in range(0, lines.shape[1], CHUNK):
        anchors = either_under(lines[IS_ANCHOR], chunk, 1, 1, 1)
        anchors &= ~either_under(lines[ALLOWED], chunk, letters, 0, 0)
        anchors &= ~either_under(lines[EXTENDING], chunk, letters, 0, 0)
        while anchors:
            count = list_spans_at(data, lines, rack, buffers, chunk + lowest_bit(anchors), count)
            anchors &= anchors - 1


# Laying a word that fits a span: which tile goes where, and what that scores.
#
# For example, the subrack ?AT can lay TAT in two ways, for the `?` can be either T.


class Placement(NamedTuple):
    """The span that is being searched, with its fields unpacked.

    Its word runs from `start` to just before `end`. It has `size` gaps, of which `left` come before
    its first `anchor`, and it multiplies the word by `times`.
    """

    start: int
    end: int
    anchor: int
    left: int
    size: int
    times: int


@helper
def record(play: tuple[int, ...], rack: Rack, buffers: Buffers, plays: Ints) -> None:
    """Keep a play, or if only the best is wanted, the best so far. The lower ORDER wins a tie."""
    control = buffers.control
    if control[WANTED] == BEST:
        worth, floor = play[SCORE] + rack.leave_values[at(play[LEAVE])], buffers.floor[0]
        if worth < floor or (worth == floor and play[ORDER] > plays[0, ORDER]):
            return
        buffers.floor[0], control[LEAST], control[FOUND] = worth, rounded_up(worth - 1e-6), 0
    if control[FOUND] < len(plays):
        for field in range(PLAY_FIELDS):
            plays[at(control[FOUND]), field] = play[field]
    control[FOUND] += 1


@helper
def lay_word(
    data: GameData, lines: Ints32, rack: Rack, span: Placement, subrack: int, word: int, wilds: int
) -> tuple[int, int, int, int]:
    """Lay a word on a span, with a `?` for each of its places that is in the set `wilds`.

    Return the play's packed tiles, its score, its order, and the set of letters that the `?` play.
    That set is NONE if another of the subrack's tiles is left over.
    """
    gap, subrack = span.anchor - span.left, subrack & ~rack.showing[WILD_INDEX]
    score = span.times * lines[RUN_POINTS, at(span.start - 1)]
    placed, order, letters = 0, span.anchor << 3 | span.left, 0
    for n in range(span.size):
        letter = wide(data.anagrams.letters[at(word + gap - span.start)])
        is_wild, cross_points = wilds >> gap - span.start & 1, lines[CROSS_POINTS, at(gap)]
        tiles = subrack & rack.showing[at(letter)] & is_wild - 1
        subrack ^= tiles & -tiles
        placed, letters = placed << 6 | letter | is_wild * WILD_BIT, letters | is_wild << letter
        points = (1 - is_wild) * data.values[at(letter)] * lines[LETTER_TIMES, at(gap)]
        score += span.times * (points + lines[RUN_POINTS, at(gap)])
        score += (cross_points != NONE) * lines[WORD_TIMES, at(gap)] * (points + cross_points)
        # Seeded games depend on how ties are settled, so this order must never change.
        goes_on = (n >= span.left) & (n < span.size - 1)
        order = order << 7 | (2 * letter + is_wild) ^ 127 * goes_on
        gap = wide(lines[NEXT_GAP, at(gap)])
    score += data.bingo * (span.size == RACK_SIZE)
    return placed, score, order << 7 * (RACK_SIZE - span.size), NONE if subrack else letters


@helper
def try_word(
    data: GameData,
    lines: Ints32,
    rack: Rack,
    buffers: Buffers,
    plays: Ints,
    span: Placement,
    subrack: int,
    word: int,
    wild_letters: int,
) -> None:
    """Record each way to lay a word with a subrack. One or two `?` must play all `wild_letters`."""
    count, gap = count_bits(subrack & rack.showing[WILD_INDEX]), span.anchor - span.left
    places = wilds = 0
    for _ in range(span.size if count else 0):
        letter = wide(data.anagrams.letters[at(word + gap - span.start)])
        places |= (wild_letters >> letter & 1) << gap - span.start
        gap = wide(lines[NEXT_GAP, at(gap)])
    while True:  # Try each subset of `places`. The empty one, first, shows if any can work.
        is_complete = count_bits(wilds) == count
        if is_complete or not wilds:
            placed, score, order, letters = lay_word(data, lines, rack, span, subrack, word, wilds)
            if letters == NONE and not wilds:
                break
            if is_complete and (letters == wild_letters or (count > 2 and letters != NONE)):
                play = span.start, span.end, placed, buffers.control[HELD] ^ subrack, score, order
                record(play, rack, buffers, plays)
        wilds = wilds - 1 & places
        if not wilds:
            break


# Pairing spans with subracks


@helper
def search_subrack(
    data: GameData,
    lines: Ints32,
    rack: Rack,
    buffers: Buffers,
    plays: Ints,
    span: Placement,
    subrack: int,
    key: int,
) -> None:
    """Try the words with this key, once each `?` has a letter. With three `?`, try every word."""
    anagrams, length = data.anagrams, span.end - span.start
    wilds = count_bits(subrack & rack.showing[WILD_INDEX])
    for first in range(data.letters if wilds == 2 else 1):
        part, letters = key + anagrams.keys[first] * (wilds == 2), 1 << WILD_INDEX
        if 0 < wilds < 3:
            letters = completions_of(anagrams, length, part) & -1 << first
        while letters:
            whole = part + anagrams.keys[at(lowest_bit(letters))]
            wild_letters = (letters & -letters | int(wilds == 2) << first) & ALL_LETTERS
            slot = slot_of(anagrams, length, whole)
            word = start_of(anagrams, slot)
            stop = start_of(anagrams, slot + may_spell(anagrams, length, whole))
            if wilds > 2:
                word, wild_letters = start_of(anagrams, anagrams.first_slots[length]), ALL_LETTERS
                stop = start_of(anagrams, anagrams.first_slots[length + 1])
            while word < stop:
                if not misfits(anagrams, lines, span.start, span.end, word):
                    try_word(data, lines, rack, buffers, plays, span, subrack, word, wild_letters)
                word += length
            letters &= letters - 1


@helper
def search_span(
    data: GameData, lines: Ints32, rack: Rack, buffers: Buffers, plays: Ints, fields: Ints32
) -> None:
    """Search a span with each subrack that could fit it and could beat the best play so far."""
    shape, places = wide(fields[SHAPE]), wide(fields[PLACES])
    size, left, times, anchor = shape >> 16, shape >> 8 & 255, wide(fields[TIMES]), places >> 16
    subracks = subracks_for(
        buffers, size, shape & 255, times, buffers.control[LEAST] - fields[BOARD_BOUND]
    )
    for byte in range(3):
        subracks &= MEETING[at(fields[FITTING] >> 8 * byte & 127), at(size)]
    is_down = lines[CROSSING, at(anchor)] < data.size * (data.size + 1)
    if not subracks or (size == 1 and is_down and lines[CROSS_POINTS, at(anchor)] != NONE):
        return  # One tile that makes words both ways is found in its row.
    start, end = lines[PREVIOUS_GAP, at(anchor - left)] + 1, lines[NEXT_GAP, at(places & 0xFFFF)]
    span = Placement(start, wide(end), anchor, left, size, times)
    while subracks:
        subrack = SUBRACKS[at(size), at(lowest_bit(subracks))]
        subracks, key = subracks & subracks - 1, fields[KEY] + rack.key_of[at(subrack)]
        if may_spell(data.anagrams, end - start, key) | subrack & rack.showing[WILD_INDEX]:
            search_subrack(data, lines, rack, buffers, plays, span, subrack, key)


@routine
def generate(data: GameData, lines: Ints32, rack: Rack, buffers: Buffers, plays: Ints) -> int:
    """Put the WANTED plays of the HELD tiles in `plays`. Return how many, even if it lacks room."""
    buffers.control[FOUND], buffers.control[LEAST], buffers.floor[0] = 0, -LIMIT, -np.inf
    list_subracks(data, rack, buffers)
    list_spans(data, lines, rack, buffers)
    for bucket in range(BUCKETS if buffers.control[WANTED] == BEST else 1):
        number = buffers.buckets[bucket]
        while number:
            span = buffers.spans[at(number)]
            if span[BOUND] >= buffers.control[LEAST]:
                search_span(data, lines, rack, buffers, plays, span)
            number = span[NEXT]
        if TOP_BOUND - BUCKET_WIDTH * (bucket + 1) < buffers.control[LEAST]:
            break
    return int(buffers.control[FOUND])


class FinderState(NamedTuple):
    """What a finder keeps from call to call. `shown` is the board that its `lines` hold."""

    lines: Ints32
    shown: Bytes
    rack: Rack
    buffers: Buffers


@kernel
def find_plays(
    data: GameData, state: FinderState, question: tuple[bytes, bytes, Floats, int], plays: Ints
) -> int:
    """Do as `generate` does, for a call from Python.

    The `question` has a board, a rack, its leave values and which plays are wanted.
    """
    squares, symbols, leave_values, state.buffers.control[WANTED] = question
    update(data, state.lines, state.shown, squares)
    held = state.buffers.control[HELD] = read_rack(data, state.rack, symbols)
    for kept in range(min(held + 1, len(leave_values))):
        state.rack.leave_values[kept] = leave_values[kept]
    return generate(data, state.lines, state.rack, state.buffers, plays) if held else 0
