"""The play generator: for each span, the anagrams of each subrack with the tiles that lie there.

Sets are bit masks: of letters, of the rack's tiles, and of subracks.

For example, the board has AT and the rack CS. One span is the two gaps before the A. With the
subrack CS its letters are ACST, whose anagrams are ACTS, CAST, CATS and SCAT. Only SCAT fits.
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
from rowsolver.board.movegen.buffers import (
    BEST,
    BUCKETS,
    FOUND,
    HELD,
    LEAST,
    LIMIT,
    WANTED,
    Buffers,
)
from rowsolver.board.movegen.lines import (
    CROSS_POINTS,
    CROSSING,
    LEAVE,
    LETTER_TIMES,
    NEXT_GAP,
    NONE,
    ORDER,
    PLAY_FIELDS,
    PREVIOUS_GAP,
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
    MEETING,
    SUBRACKS,
    Rack,
    list_subracks,
    read_rack,
    rounded_up,
    subracks_for,
)
from rowsolver.board.movegen.spans import (
    BOARD_BOUND,
    BOUND,
    BUCKET_WIDTH,
    FITTING,
    KEY,
    NEXT,
    PLACES,
    SHAPE,
    TIMES,
    TOP_BOUND,
    list_spans,
)
from rowsolver.board.rules import RACK_SIZE
from rowsolver.machine.instructions import (
    Bytes,
    Floats,
    Ints,
    Ints32,
    at,
    count_bits,
    lowest_bit,
    wide,
)
from rowsolver.machine.jit import helper, kernel, routine

# Laying a word that fits a span: which tile goes where, and what that scores.
#
# For example, the subrack ?AT can lay TAT in two ways, for the `?` can be either T.


class Placement(NamedTuple):
    start: int
    end: int
    anchor: int
    left: int  # gaps before it
    size: int
    times: int


@helper
def record(play: tuple[int, ...], rack: Rack, buffers: Buffers, plays: Ints) -> None:
    """Keep a play: every one, or only the best so far. Of equals, the first in ORDER wins."""
    notes = buffers.notes
    if notes[WANTED] == BEST:
        worth, floor = play[SCORE] + rack.leave_values[at(play[LEAVE])], buffers.floor[0]
        if worth < floor or (worth == floor and play[ORDER] > plays[0, ORDER]):
            return
        buffers.floor[0], notes[LEAST], notes[FOUND] = worth, rounded_up(worth - 1e-6), 0
    if notes[FOUND] < len(plays):
        for field in range(PLAY_FIELDS):
            plays[at(notes[FOUND]), field] = play[field]
    notes[FOUND] += 1


@helper
def lay_word(
    data: GameData, lines: Ints32, rack: Rack, span: Placement, subrack: int, word: int, wilds: int
) -> tuple[int, int, int, int]:
    """`wilds` is the set of the word's places that get a `?`.

    Returns its tiles, its score, its order and the letters of those places, or NONE for the letters
    if another of the subrack's tiles is left over.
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
    """Record each way to lay it with this subrack. One or two `?` must play all `wild_letters`."""
    count, gap = count_bits(subrack & rack.showing[WILD_INDEX]), span.anchor - span.left
    places = wilds = 0
    for _ in range(span.size if count else 0):
        letter = wide(data.anagrams.letters[at(word + gap - span.start)])
        places |= (wild_letters >> letter & 1) << gap - span.start
        gap = wide(lines[NEXT_GAP, at(gap)])
    while True:  # each subset of `places`; the empty one first shows if any can work
        is_complete = count_bits(wilds) == count
        if is_complete or not wilds:
            placed, score, order, letters = lay_word(data, lines, rack, span, subrack, word, wilds)
            if letters == NONE and not wilds:
                break
            if is_complete and (letters == wild_letters or (count > 2 and letters != NONE)):
                play = span.start, span.end, placed, buffers.notes[HELD] ^ subrack, score, order
                record(play, rack, buffers, plays)
        wilds = wilds - 1 & places
        if not wilds:
            break


class FinderState(NamedTuple):
    """What a finder keeps from call to call."""

    lines: Ints32
    shown: Bytes  # the board that they hold
    rack: Rack
    buffers: Buffers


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
    """Try the words that have this key, once each `?` has a letter. With three, try every word."""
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
    shape, places = wide(fields[SHAPE]), wide(fields[PLACES])
    size, left, times, anchor = shape >> 16, shape >> 8 & 255, wide(fields[TIMES]), places >> 16
    subracks = subracks_for(
        buffers, size, shape & 255, times, buffers.notes[LEAST] - fields[BOARD_BOUND]
    )
    for byte in range(3):
        subracks &= MEETING[at(fields[FITTING] >> 8 * byte & 127), at(size)]
    is_down = lines[CROSSING, at(anchor)] < data.size * (data.size + 1)
    if not subracks or (size == 1 and is_down and lines[CROSS_POINTS, at(anchor)] != NONE):
        return  # one tile that makes words both ways is found in its row
    start, end = lines[PREVIOUS_GAP, at(anchor - left)] + 1, lines[NEXT_GAP, at(places & 0xFFFF)]
    span = Placement(start, wide(end), anchor, left, size, times)
    while subracks:
        subrack = SUBRACKS[at(size), at(lowest_bit(subracks))]
        subracks, key = subracks & subracks - 1, fields[KEY] + rack.key_of[at(subrack)]
        if may_spell(data.anagrams, end - start, key) | subrack & rack.showing[WILD_INDEX]:
            search_subrack(data, lines, rack, buffers, plays, span, subrack, key)


@routine
def generate(data: GameData, lines: Ints32, rack: Rack, buffers: Buffers, plays: Ints) -> int:
    """Find the WANTED plays of the HELD tiles. Returns how many, even if `plays` has no room."""
    buffers.notes[FOUND], buffers.notes[LEAST], buffers.floor[0] = 0, -LIMIT, -np.inf
    list_subracks(data, rack, buffers)
    list_spans(data, lines, rack, buffers)
    for bucket in range(BUCKETS if buffers.notes[WANTED] == BEST else 1):
        number = buffers.buckets[bucket]
        while number:
            span = buffers.spans[at(number)]
            if span[BOUND] >= buffers.notes[LEAST]:
                search_span(data, lines, rack, buffers, plays, span)
            number = span[NEXT]
        if TOP_BOUND - BUCKET_WIDTH * (bucket + 1) < buffers.notes[LEAST]:
            break
    return int(buffers.notes[FOUND])


@kernel
def find_plays(
    data: GameData, state: FinderState, question: tuple[bytes, bytes, Floats, int], plays: Ints
) -> int:
    """For a board, a rack, its leave values and what is wanted."""
    squares, symbols, leave_values, state.buffers.notes[WANTED] = question
    update(data, state.lines, state.shown, squares)
    held = state.buffers.notes[HELD] = read_rack(data, state.rack, symbols)
    for kept in range(min(held + 1, len(leave_values))):
        state.rack.leave_values[kept] = leave_values[kept]
    return generate(data, state.lines, state.rack, state.buffers, plays) if held else 0
