"""One-Dimensional Scrabble, solved exactly by dynamic programming.

A *span* is a stretch of the pattern where one word could stand: a blank, or the row's end, lies
on each side of it. Words never affect each other, so only the best word of each span matters, and
the best fill from any cell onward is one first step plus the best fill after that step. Working
from right to left finds them all in a single sweep.

This file needs only Python 3.8. Of equally good fills it returns the alphabetically first.
"""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any, Callable, Iterable, Iterator

AUTHOR = "Lastname, Firstname"
STUDENT_ID = "000000000"

BLANK = "-"
COMPILE_AFTER = 15_000  # cells; solving this many takes as long as starting the compiled solver


def author() -> str:
    return AUTHOR


def student_id() -> str:
    return STUDENT_ID


class Shelf:
    """The words of one length. A set of them is one integer, with a bit for each word."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.everything = (1 << len(words)) - 1
        text, length = "".join(words), len(words[0])
        self.having = [self.split_by_letter(text[place::length]) for place in range(length)]

    def split_by_letter(self, column: str) -> dict[str, int]:
        """For each letter, the set of words that have it in this column.

        Each bit of the letters' codes halves the sets: five passes for a to z, not twenty-six.
        """
        codes = [ord(letter) for letter in set(column)]
        sets = dict.fromkeys(codes, self.everything)
        for bit in range((max(codes) ^ min(codes)).bit_length()):
            ones = int(column.translate({code: "01"[code >> bit & 1] for code in codes}), 2)
            zeros = self.everything ^ ones
            for code in codes:
                sets[code] &= ones if code >> bit & 1 else zeros
        return {chr(code): words for code, words in sets.items()}

    def fitting(self, span: str) -> Iterator[str]:
        """The words that keep the span's given letters."""
        fits = self.everything
        for place, letter in enumerate(span):
            if letter != BLANK:
                fits &= self.having[place].get(letter, 0)
                if not fits:
                    return
        while fits:
            bit = fits.bit_length()
            yield self.words[-bit]  # the last word has the lowest bit
            fits ^= 1 << (bit - 1)


class Index:
    """Finds the best word for a span. It scores a word only once that word fits somewhere."""

    def __init__(
        self, words: list[str], scoring_f: Callable[[str], Any], minlen: int, maxlen: int
    ) -> None:
        self.key = (words.copy(), scoring_f, minlen, maxlen)
        by_length = defaultdict(list)
        for word in words:
            by_length[len(word)].append(word)
        lengths = [length for length in sorted(by_length) if max(minlen, 1) <= length <= maxlen]
        self.shelves = {length: Shelf(by_length[length]) for length in lengths}
        self.score = lru_cache(maxsize=None)(scoring_f)
        self.best_word = lru_cache(maxsize=1 << 16)(self.find_best_word)
        self.cells_seen = 0
        self.compiled: Any = None

    def find_best_word(self, span: str) -> str | None:
        words = [word for word in self.shelves[len(span)].fitting(span) if BLANK not in word]
        return max(sorted(words), key=self.score) if words else None

    def blocks(self, pattern: str, start: int) -> Iterator[tuple[str, Any]]:
        """The blocks worth trying at `start`, with their scores. The empty block leaves a blank."""
        cell = pattern[start]
        if cell == BLANK:
            yield "", 0
        elif pattern[start + 1] == BLANK and not (1 in self.shelves and self.best_word(cell)):
            yield cell, 0  # a given letter that is no word may stay alone
        for length in self.shelves:
            if pattern[start + length : start + length + 1] == BLANK:
                word = self.best_word(pattern[start : start + length])
                if word:
                    yield word, exact(self.score(word))


def exact(score: Any) -> Any:
    """Floats round when they are added, and fractions do not."""
    return Fraction(score) if isinstance(score, float) and abs(score) < float("inf") else score


def best_fill(pattern: str, index: Index) -> str:
    """The optimal fill, as a chain of blocks that each have a blank after them."""
    pattern += BLANK  # now the last block has one too
    best = {len(pattern): (0, "")}  # start -> the best score from there on, and its first block
    for start in reversed(range(len(pattern))):
        if start == 0 or pattern[start - 1] == BLANK:
            options = [
                (score + best[start + len(block) + 1][0], block)
                for block, score in sorted(index.blocks(pattern, start))
                if start + len(block) + 1 in best
            ]
            if options:
                best[start] = max(options, key=lambda option: option[0])
    if 0 not in best:
        raise ValueError(f"no legal fill: no word fits the letters up to position {min(best) - 1}")

    blocks, start = [], 0
    while start < len(pattern):
        blocks.append(best[start][1])
        start += len(blocks[-1]) + 1
    return BLANK.join(blocks)


def compiled_fill(pattern: str, index: Index) -> str | None:
    """The same fill from rowsolver, if that is worth starting, is installed, and takes the job."""
    index.cells_seen += len(pattern)
    if index.cells_seen > COMPILE_AFTER and index.compiled is not False:
        with suppress(Exception):  # whatever stops it, best_fill has the answer
            if index.compiled is None:
                from rowsolver import Rules, Solver

                words, scoring_f, minlen, maxlen = index.key
                index.compiled = Solver(words, Rules(minlen, maxlen, scoring_f))
            fill = index.compiled.solve(pattern)
            return fill.row if fill.pattern == pattern else None
        index.compiled = False  # and it is not asked again
    return None


last_index: Index | None = None


def fill_words(
    pattern: str, words: Iterable[str], scoring_f: Callable[[str], Any], minlen: int, maxlen: int
) -> str:
    """Fill the pattern's blanks for the highest possible score."""
    global last_index
    words = words if isinstance(words, list) else list(words)
    index = last_index
    if index is None or index.key != (words, scoring_f, minlen, maxlen):
        index = last_index = Index(words, scoring_f, minlen, maxlen)
    return compiled_fill(pattern, index) or best_fill(pattern, index)
