"""Laying a word that fits a span: which tile goes where, and what that scores.

For example, the subrack ?AT can lay TAT in two ways, for the `?` can be either T.
"""

from typing import NamedTuple

from rowsolver.board.movegen.buffers import BEST, FOUND, HELD, LEAST, WANTED, Buffers
from rowsolver.board.movegen.lines import (
    CROSS_POINTS,
    LEAVE,
    LETTER_TIMES,
    NEXT_GAP,
    NONE,
    ORDER,
    PLAY_FIELDS,
    RUN_POINTS,
    SCORE,
    WILD_BIT,
    WILD_INDEX,
    WORD_TIMES,
    GameData,
)
from rowsolver.board.movegen.racks import Rack
from rowsolver.board.movegen.subracks import rounded_up
from rowsolver.board.rules import RACK_SIZE
from rowsolver.machine.instructions import Ints, Ints32, at, count_bits, wide
from rowsolver.machine.jit import helper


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
