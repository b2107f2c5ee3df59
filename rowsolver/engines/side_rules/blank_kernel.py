"""Filling a row of blanks from limited tiles, compiled: depth first, the longest word first.

The order of the words does not matter, so each set of them is met once. A set is bounded by its
score, plus the price of the tiles left, plus the most that the cells left can hold at those prices.
There are several vectors of prices, and the least bound counts.

For example, there are 9 cells and one z, which costs 16. After quiz (38), 4 cells are left, and no
word of up to 4 letters is worth more than 22 at that price. So no set with quiz can beat 60.
"""

from typing import NamedTuple

import numpy as np

from rowsolver.machine.instructions import Bytes, Ints, Ints32, at, shortage
from rowsolver.machine.jit import helper, kernel

VECTORS = 8
COUNTS = 32  # of letters, that one instruction compares
# The fields of a frame. It tries the words of LENGTH from NEXT to STOP, and WORD led to it.
LENGTH, NEXT, STOP, ROOM, TILES, WILDS, SCORE, WORD = range(8)
FOUND, PAUSED, FINISHED = range(3)


class Words(NamedTuple):
    """The longest first."""

    counts: Bytes  # [row * word + letter]
    values: Ints
    nets: Ints  # [word, vector] -> its value, less the price of its letters
    firsts: Ints  # [length] -> its first word
    tops: Ints  # [length, vector] -> the best net value
    most: Ints  # [longest length, room, tiles, vector] -> the best net value of a set
    wild_losses: Ints  # [letter, vector] -> what a bound loses if a `?` stands for it
    forfeits: Ints
    row: int  # room for the counts of all letters: COUNTS, or twice that
    no_repeats: int


class Stack(NamedTuple):
    frames: Ints  # [depth, field]
    tiles: Bytes  # [row * depth + letter]
    assets: Ints  # [depth, vector] -> the score, plus the price of the tiles left
    lists: Ints32  # [depth, firsts[length] + n] -> the words that are still worth trying
    sizes: Ints  # [depth, length] -> how many; -1 until they are needed
    depth: Ints  # [0]


@kernel
def price_words(words: Words, prices: Ints) -> None:
    for word in range(len(words.values)):
        words.nets[word] = words.values[word]
        for letter in range(len(words.forfeits)):
            count = words.counts[at(words.row * word + letter)]
            for k in range(VECTORS):
                words.nets[word, k] -= count * prices[letter, k]


@helper
def _bound(words: Words, stack: Stack, depth: int, nets: Ints, length: int) -> int:
    """On a frame's sets that have a word of this length and these net values; -1 is no word."""
    frame, assets, least = stack.frames[depth], stack.assets[depth], 1 << 62
    most = words.most[frame[LENGTH], frame[ROOM] - length - 1, frame[TILES] - max(0, length)]
    for k in range(VECTORS):
        least = min(least, assets[k] + nets[k] + most[k])
    return least


@helper
def _list_words(words: Words, stack: Stack, depth: int, length: int, floor: int) -> int:
    """Sift the words of a length at each depth down to this one. Returns the work done."""
    known, first, work, row = depth, words.firsts[length], 0, words.row
    while stack.sizes[known, length] < 0:
        known -= 1
    for level in range(known + 1, depth + 1):
        frame, size = stack.frames[level], 0
        wilds, earliest = frame[WILDS], frame[WORD] + words.no_repeats
        for word in stack.lists[level - 1, first : first + stack.sizes[level - 1, length]]:
            short = shortage(words.counts, row * word, stack.tiles, row * level)
            if row > COUNTS:
                short += shortage(
                    words.counts, row * word + COUNTS, stack.tiles, row * level + COUNTS
                )
            if short <= wilds and word >= earliest:
                stack.lists[level, at(first + size)] = word
                size += int(_bound(words, stack, level, words.nets[at(word)], length) >= floor)
        stack.sizes[level, length], work = size, work + stack.sizes[level - 1, length]
    return work


@helper
def _push(words: Words, stack: Stack, depth: int, word: int) -> None:
    frame, new = stack.frames[depth], stack.frames[depth + 1]
    length, wilds, score = frame[LENGTH], frame[WILDS], frame[SCORE] + words.values[word]
    for k in range(VECTORS):
        stack.assets[depth + 1, k] = stack.assets[depth, k] + words.nets[word, k]
    for letter in range(len(words.forfeits)):
        held = np.int64(stack.tiles[at(words.row * depth + letter)])
        left = held - np.int64(words.counts[at(words.row * word + letter)])
        stack.tiles[at(words.row * depth + words.row + letter)] = left * (left > 0)
        if left < 0:
            wilds, score = wilds + left, score + left * words.forfeits[letter]
            for k in range(VECTORS):
                stack.assets[depth + 1, k] += left * words.wild_losses[letter, k]
    new[LENGTH], new[NEXT], new[STOP], new[WORD] = length + 1, 0, 0, word
    new[ROOM], new[TILES] = frame[ROOM] - length - 1, frame[TILES] - length
    new[WILDS], new[SCORE] = wilds, score
    stack.sizes[depth + 1] = -1


@kernel
def search(words: Words, stack: Stack, floor: int, work: int) -> int:
    """Go on until the stack holds a set that reaches `floor`, or so much work is done."""
    while work > 0:
        depth = stack.depth[0]
        frame, work = stack.frames[depth], work - 1
        room, tiles, length = frame[ROOM], frame[TILES], frame[LENGTH]
        if frame[NEXT] < frame[STOP]:
            word = stack.lists[depth, frame[NEXT]]
            frame[NEXT] += 1
            if _bound(words, stack, depth, words.nets[word], length) >= floor:
                _push(words, stack, depth, word)
                stack.depth[0], work = depth + 1, work - 20
                if stack.frames[depth + 1, SCORE] >= floor:
                    return FOUND
            continue
        length = frame[LENGTH] = min(length - 1, room - 1, tiles)
        if length < 1 or _bound(words, stack, depth, words.tops[0], -1) < floor:
            if not depth:
                return FINISHED
            stack.depth[0] -= 1
        elif _bound(words, stack, depth, words.tops[length], length) >= floor:
            work -= _list_words(words, stack, depth, length, floor)
            frame[NEXT] = words.firsts[length]
            frame[STOP] = frame[NEXT] + stack.sizes[depth, length]
    return PAUSED
