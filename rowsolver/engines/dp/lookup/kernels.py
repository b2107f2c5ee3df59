"""The compiled search for bulk jobs: nearly every span is looked up, not searched for.

A start's entries answer its spans of up to three given letters. For longer spans, vector
comparisons test the suffixes in its posting list, and the few *hits* are checked. What the table
lacks is left to the index, which then has fewer words to try, and a score to beat.

Each step has to wait for memory that the step before named. So starts pass through a pipeline, a
small *window* at a time and from right to left. Each stage asks for what the next will read, and
that arrives while the other stages work on other windows.
"""

from rowsolver.engines.dp.index.kernels import IndexArrays
from rowsolver.engines.dp.lookup.layout import WORD_BYTES, LookupTable, signed
from rowsolver.engines.dp.lookup.postings import find_hits, find_strides, read_values, word_of
from rowsolver.engines.dp.lookup.starts import ABOVE, SENTINEL, WINDOWS, Workspace, find_starts
from rowsolver.engines.dp.lookup.sweep import prepare_search, sweep
from rowsolver.engines.many import BLANK_CODE, NO_FILL, A, Rows
from rowsolver.machine.instructions import Bytes, at, prefetch
from rowsolver.machine.jit import helper, kernel

STRIP_CELLS = 1_600  # rows lie end to end in a strip, so that the pipeline stays full
STAGES = 5


@helper
def solve_strip(table: LookupTable, index: IndexArrays, work: Workspace, cell: int) -> None:
    starts, strides, hits, counts = work.starts, work.strides, work.hits, work.counts
    counts[:], turn, last_turn = 0, 0, STAGES
    givens = cell, cell, cell, cell, cell, cell, cell
    while turn < last_turn:
        new = at(turn & WINDOWS - 1)
        counts[new, 0], cell, givens = find_starts(table, work.cells, starts[new], cell, givens)
        last_turn = turn + STAGES if counts[new, 0] else last_turn
        n = at(turn - 1 & WINDOWS - 1)
        counts[n, 1] = find_strides(table, starts[n], counts[n, 0], hits[n], strides[n])
        for start in range(counts[n, 0]):
            if starts[n, at(start), ABOVE]:
                prepare_search(index, work.cells, starts[n, at(start)])
        n = at(turn - 2 & WINDOWS - 1)
        counts[n, 1] = find_hits(table, work.cells, starts[n], strides[n], counts[n, 1], hits[n])
        n = at(turn - 3 & WINDOWS - 1)
        read_values(table, hits[n], counts[n, 1])
        for is_greedy in range(len(work.best)):
            sweep(table, index, work, turn - 4 & WINDOWS - 1, is_greedy)
        turn += 1


@helper
def follow_choices(
    table: LookupTable,
    work: Workspace,
    is_greedy: int,
    first: int,
    rows: Rows,
    number: int,
    found: int,
) -> int:
    """Note the row's score and words, and add their cells to the `found` in `places`."""
    offset, score, places = rows.starts[number] - first, 0, work.places
    cell, end = first, rows.starts[number + 1] - offset
    if work.best[is_greedy, first] < 0:  # for one row, the index will tell why
        rows.scores[number] = NO_FILL if len(rows.scores) > 1 else rows.scores[number]
        return found
    while cell < end:
        total = work.choices[is_greedy, at(cell)]
        word = word_of(table, total)
        if word < 0:
            cell += 1 + int(work.cells[at(cell)] != BLANK_CODE)
        else:
            prefetch(table.words, WORD_BYTES * word)
            rows.words[at(offset + cell)], places[at(found)] = word, offset + cell
            cell, found = cell + signed(table.lengths, word) + 1, found + 1
            score += total - work.best[is_greedy, at(cell)] >> table.rank_bits
    rows.scores[number] = score
    return found


@helper
def needs_a_word(cells: Bytes, first: int, end: int) -> bool:
    """Whether given letters stand side by side, so that even a word that scores nothing helps."""
    for cell in range(first, end):  # noqa: SIM110 (numba has no generators)
        if cells[at(cell)] >= A and cells[at(cell + 1)] >= A:
            return True
    return False


@helper
def write_fills(
    table: LookupTable, work: Workspace, is_greedy: int, rows: Rows, number: int, size: int
) -> None:
    """Of `size` rows from `number` on. All their words are asked for before any is copied."""
    found = 0
    for n in range(size):
        first = work.firsts[n]
        if table.has_every_word or not needs_a_word(work.cells, first, work.firsts[n + 1] - 2):
            found = follow_choices(table, work, is_greedy, first, rows, number + n, found)
    for cell in work.places[:found]:
        word = signed(rows.words, cell)
        for n in range(signed(table.lengths, word)):
            rows.cells[at(cell + n)] = table.words[at(WORD_BYTES * word + n)]


@kernel
def solve_rows(
    table: LookupTable, index: IndexArrays, rows: Rows, greedy: Rows, work: Workspace
) -> None:
    """`greedy` has the same rows, for greedy to fill, or none. A row may stay unsolved."""
    number, work.cells[0] = 0, SENTINEL
    while number < len(rows.scores):
        size, cell = 0, 0
        while number + size < len(rows.scores) and cell < STRIP_CELLS - 2:
            first, last = rows.starts[number + size], rows.starts[number + size + 1]
            for n in range(last - first):
                work.cells[at(cell + 1 + n)] = rows.cells[at(first + n)]
            work.firsts[size] = cell + 1
            size, cell = size + 1, cell + last - first + 2
            work.cells[at(cell - 1)], work.cells[at(cell)] = BLANK_CODE, SENTINEL
        work.firsts[size] = cell + 1
        solve_strip(table, index, work, cell)
        for is_greedy in range(len(work.best)):
            write_fills(table, work, is_greedy, greedy if is_greedy else rows, number, size)
        number += size
