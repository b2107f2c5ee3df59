"""The pipeline's last stage: each start's best step, from entries, hits and the index."""

import numpy as np

from rowsolver.engines.dp.index import kernels as search
from rowsolver.engines.dp.index.kernels import ALL, IndexArrays
from rowsolver.engines.dp.lookup.layout import ENDS, ENTRY, WORD_BYTES, LookupTable, signed
from rowsolver.engines.dp.lookup.postings import total_with
from rowsolver.engines.dp.lookup.starts import (
    ABOVE,
    CELL,
    FIFTH,
    FOUR_AT,
    FOURTH,
    MASK,
    ONE_AT,
    ONE_ENTRY,
    ROOM,
    SENTINEL,
    THREE_AT,
    THREE_ENTRY,
    TWO_AT,
    TWO_ENTRY,
    Workspace,
)
from rowsolver.engines.many import NO_FILL, A
from rowsolver.machine.instructions import (
    Bytes,
    Ints,
    at,
    best_sum,
    bytes_between,
    equal_bytes,
    lowest_bit,
    prefetch,
    wide,
)
from rowsolver.machine.jit import helper, routine


@helper
def pair_row(index: IndexArrays, cells: Bytes, cell: int, left: int, right: int) -> int:
    """Where the blocks with the letters at two offsets lie in `pair_blocks`; -1 if not known."""
    pair = search.pair_number(index, right - left, cells[at(cell + left)], cells[at(cell + right)])
    place = pair * index.pair_blocks.shape[1] + index.group_starts[at(right)]
    return place if search.MIN_GAP <= right - left <= index.max_gap else -1


@helper
def prepare_search(index: IndexArrays, cells: Bytes, fields: Ints) -> None:
    cell, one, two, three = fields[CELL], fields[ONE_AT], fields[TWO_AT], fields[THREE_AT]
    for field, left, right in ((MASK, one, two), (FOURTH, two, three), (FIFTH, one, three)):
        fields[field] = row = pair_row(index, cells, cell, left, right)
        for ahead in range(0, (index.blocks_above[at(three)] >> 6) + 8, 8):
            prefetch(index.pair_blocks, row + ahead)


@routine
def search_index(
    table: LookupTable, index: IndexArrays, work: Workspace, fields: Ints, best: Ints, total: int
) -> int:
    """`total`, or more from a word that is too long for the table to know."""
    cell, cells, pairs = fields[CELL], work.cells, index.pair_blocks.flat
    givens = wide(bytes_between(cells, cell, np.uint8(A), np.uint8(255)))
    block = index.blocks_above[at(min(fields[ROOM] - 1, table.longest))]
    last = index.blocks_above[at(fields[ABOVE])]
    while block < last:
        group, alive = block >> 6, -1 << (block & 63)
        for field in (MASK, FOURTH, FIFTH):
            alive &= wide(pairs[at(max(0, fields[field]) + group)]) | fields[field] >> 63
        block = 64 * group + 64
        while alive and 64 * group + lowest_bit(alive) < last:
            found, alive = 64 * group + lowest_bit(alive), alive & alive - 1
            length = index.block_lengths[at(found)]
            rest = signed(best, cell + length + 1)
            most = (index.block_highs[at(found)] + 1 << table.rank_bits) + rest
            if int(most > total) & ~givens >> length & 1:
                words, letters = ALL, givens & (1 << length) - 1
                while letters:
                    offset, letters = lowest_bit(letters), letters & letters - 1
                    column = index.block_starts[at(found)] + 64 * offset
                    words &= equal_bytes(index.columns, column, cells[at(cell + offset)])
                if not words:
                    continue
                word = index.slot_words[at(64 * found + lowest_bit(words))]
                total = max(total, signed(table.values, word) + rest)
            block, alive = (
                index.blocks_above[at(length - 1)],
                0,
            )  # no other of this length is better
    return total


@helper
def best_in_entries(table: LookupTable, best: Ints, fields: Ints) -> int:
    """The most from a word of a start's entries, with the rest of the row after it."""
    one, two, three, rest = fields[ONE_AT], fields[TWO_AT], fields[THREE_AT], fields[CELL] + 2
    entries, ends = table.entries, min(fields[FOUR_AT] - three - 1, ENDS)
    # A processor is slow to read a vector that it has just written to, so skip what is too short.
    is_long = int(two > table.shortest)
    none = wide(0), rest, (one - 1) * int(one > table.shortest)
    first = fields[ONE_ENTRY], rest + max(one, ENTRY * (1 - is_long)), (two - one - 1) * is_long
    second = fields[TWO_ENTRY], rest + two, three - two - 1
    third = fields[THREE_ENTRY], rest + three, ends * int(fields[THREE_ENTRY] > 0)
    total, most = best_sum(entries, best, (first, second, third)), max(none[2], first[2], second[2])
    if max(most, third[2]) > 4 or none[2]:
        halves = on(none, 4, 4), on(first, 4, 4), on(second, 4, 4), on(third, 4, 4)
        total = max(total, best_sum(entries, best, (none, *halves)))
        for plane in range(1, min(most + ENTRY - 1, WORD_BYTES) // ENTRY):
            far, end = plane * table.plane, plane * ENTRY
            lower = on(none, far, end), on(first, far, end), on(second, far, end)
            upper = on(lower[0], 4, 4), on(lower[1], 4, 4), on(lower[2], 4, 4)
            total = max(total, best_sum(entries, best, lower + upper))
    return total


@helper
def on(run: tuple[int, int, int], fields: int, ends: int) -> tuple[int, int, int]:
    """A run of ends, from so many further on."""
    return run[0] + fields, run[1] + ends, run[2] - ends


@helper
def sweep(
    table: LookupTable, index: IndexArrays, work: Workspace, window: int, is_greedy: int
) -> None:
    """A window's dynamic programming. To greedy, a rest that can be filled is worth nothing."""
    best, choices = work.best[is_greedy], work.choices[is_greedy]
    ranks, hit = (1 << table.rank_bits) - 1, 0  # a step with no word has them all, and wins ties
    kept, starts, hits = 0 if is_greedy else ~ranks, work.starts[window], work.hits[window]
    hits[work.counts[window, 1]] = -1
    for start in range(work.counts[window, 0]):
        fields = starts[at(start)]
        cell, one, two = fields[CELL], fields[ONE_AT], fields[TWO_AT]
        total = best[at(cell + 1 + int(one == 0))] | ranks
        total = NO_FILL if two == 1 and one == 0 else total
        total = ranks if work.cells[at(cell)] == SENTINEL else total
        total = max(total, best_in_entries(table, best, fields))
        while hits[at(hit)] >> 40 == start:
            total, hit = (
                max(total, total_with(table, work.cells, best, cell, hits[at(hit)])),
                hit + 1,
            )
        if fields[ABOVE]:
            total = search_index(table, index, work, fields, best, total)
        best[at(cell)], choices[at(cell)] = total & kept if total >= 0 else NO_FILL, total
