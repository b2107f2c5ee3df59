"""Slow, plain answers that share no code with the product, and random puzzles to ask them."""

import heapq
import itertools
import math
import random
import re
from collections import Counter
from fractions import Fraction
from functools import cache
from string import ascii_lowercase
from typing import NamedTuple

from hypothesis import strategies as st

VALUES = {
    letter: int(digit, 16)
    for letter, digit in zip(ascii_lowercase, "1332142418513113a11114484a", strict=True)
}
ALPHABET = "abz"


def plain_score(word):
    return len(word) * len(word) + sum(VALUES[letter] for letter in word)


class Puzzle(NamedTuple):
    pattern: str
    words: list
    scores: dict
    minlen: int
    maxlen: int

    @property
    def kept(self):
        return {word for word in self.words if self.minlen <= len(word) <= self.maxlen}


SCORES = [
    st.integers(-3, 6),
    st.integers(0, 1),
    st.integers(-4, 12).map(lambda n: n / 4),
    st.sampled_from([0.1, 0.2, 0.3, -0.1, 1e16, 1.0, 1e-300]),
    st.integers(-2, 3).map(lambda n: n + 10**30),
    st.sampled_from([2**62, -(2**62), 2**41, 1]),
    st.fractions(-1, 3, max_denominator=7),
]


@st.composite
def puzzles(draw, scores=tuple(SCORES)):
    words = draw(st.lists(st.text(ALPHABET, min_size=1, max_size=4), max_size=14))
    score = draw(st.sampled_from(scores))
    minlen = draw(st.integers(1, 3))
    cells = draw(st.lists(st.sampled_from("----" + ALPHABET), min_size=1, max_size=9))
    for extra in [cell for cell, symbol in enumerate(cells) if symbol == "-"][6:]:
        cells[extra] = "a"  # keeps the brute force quick
    table = {word: draw(score) for word in sorted(set(words))}
    return Puzzle("".join(cells), words, table, minlen, draw(st.integers(minlen, 5)))


def all_fills(puzzle):
    """(exact score, row) for every legal row with no idle letter: best first, then alphabetical."""
    kept, fills = puzzle.kept, []
    possible_blocks = {"", *kept, *puzzle.pattern}
    choices = ["-" + ALPHABET if cell == "-" else cell for cell in puzzle.pattern]
    for row in map("".join, itertools.product(*choices)):
        if not possible_blocks.issuperset(row.split("-")):  # This is quick, and rules out most.
            continue
        blocks = [(match[0], match.start()) for match in re.finditer("[a-z]+", row)]
        if all(block in kept or puzzle.pattern[at] == block for block, at in blocks):
            score = sum(Fraction(puzzle.scores[block]) for block, _ in blocks if block in kept)
            fills.append((score, row))
    return sorted(fills, key=lambda fill: (-fill[0], fill[1]))


def side_rule_scores(puzzle, no_repeats, tiles, values=VALUES):
    """The score of each row that obeys the side rules."""
    scores = {}
    for score, row in all_fills(puzzle):
        used = [block for block in row.split("-") if block in puzzle.kept]
        placed = Counter(new for old, new in zip(puzzle.pattern, row, strict=True) if old != new)
        wild = Counter() if tiles is None else placed - Counter(tiles)
        if not (no_repeats and len(set(used)) < len(used)) and wild.total() <= (tiles or "").count(
            "?"
        ):
            scores[row] = score - sum(Fraction(values[letter]) for letter in wild.elements())
    return scores


def scoring_of(puzzle, values):
    def scoring(word):
        return puzzle.scores[word]

    scoring.letter_values = values
    return scoring


@st.composite
def side_rule_puzzles(draw, scores=tuple(SCORES)):
    """A puzzle, what a ? tile loses for each letter, and side rules. A third are all blanks."""
    puzzle = draw(puzzles(scores))
    if draw(st.integers(0, 2)) == 0:
        puzzle = puzzle._replace(pattern="-" * draw(st.integers(1, 7)))
    value = draw(st.sampled_from([st.integers(0, 3), st.integers(-3, 3), SCORES[2]]))
    values = {letter: draw(value) for letter in ALPHABET}
    tiles = draw(st.none() | st.text("abz??", max_size=6))
    return puzzle, values, {"no_repeats": tiles is None or draw(st.booleans()), "tiles": tiles}


def by_length(words):
    return {length: [*same] for length, same in itertools.groupby(sorted(words, key=len), len)}


def fitting(cells, words):
    """The words that have these cells' given letters. All are as long as the cells."""
    for at, cell in enumerate(cells):
        if cell != "-" and words:
            words = [word for word in words if word[at] == cell]
    return words


def unpruned_optimum(pattern, words, scoring):
    """Left-to-right DP that tries every word at every cell."""
    best = {-1: 0}  # the best score up to a blank at this cell
    padded, shelves = pattern + "-", by_length(words)
    for end in (cell for cell, symbol in enumerate(padded) if symbol == "-"):
        options = [best[end - 1]] if end - 1 in best else []
        options += [best[end - 2]] if end - 2 in best and padded[end - 1] not in words else []
        for length, shelf in shelves.items():
            if (start := end - length) - 1 in best:
                options += [best[start - 1] + scoring(w) for w in fitting(padded[start:end], shelf)]
        if options:
            best[end] = max(options)
    return best.get(len(pattern))


def course_patterns(seed, weights, patlen, rounds, mb=5, bp=30):
    rng = random.Random(seed)
    for _ in range(rounds):
        row = ""
        while len(row) < patlen:
            run = len(row) - len(row.rstrip("-"))
            if run < mb and (not row.endswith("-") or rng.randint(0, 99) < bp):
                row += "-"
            else:
                row += rng.choices(ascii_lowercase, weights)[0]
        yield row


def naive_steps(pattern, start, scores, shelves):
    """Each step at a start, with its score.

    `scores` has every word that may be played, and `shelves` has the same words by length.
    """
    ahead = pattern[start:] + "-"
    if ahead[0] == "-":
        yield "", 0
    elif ahead[1] == "-" and ahead[0] not in scores:
        yield ahead[0], 0
    for length, shelf in shelves.items():
        if ahead[length : length + 1] == "-":
            yield from ((word, scores[word]) for word in fitting(ahead[:length], shelf))


def naive_best(pattern, scores, letters, count=1, greedy=False):
    """The best (score, row) pairs in order, from every word at every start. None if none is legal.

    Ties go by the order of `letters`. Greedy takes the best word that leaves a legal rest.
    """
    order = {ord(symbol): place for place, symbol in enumerate("-" + letters)}
    rests, shelves = {len(pattern) + 1: [(0, "")]}, by_length(scores)
    for start in range(len(pattern), -1, -1):
        if start == 0 or pattern[start - 1] == "-":
            fills = [
                (score if greedy else score + rest, score, rest, step, row)
                for step, score in naive_steps(pattern, start, scores, shelves)
                for rest, row in rests.get(start + len(step) + 1, [])
            ]
            enough = min(heapq.nlargest(count, [fill[0] for fill in fills]), default=0)
            in_order = sorted(
                (-worth, f"{step}-{row}".translate(order), score + rest, f"{step}-{row}")
                for worth, score, rest, step, row in fills
                if worth >= enough
            )
            rests[start] = [fill[2:] for fill in in_order[:count]]
    return [(total, row[:-1]) for total, row in rests[0]] or None


def naive_optimum_under_rules(pattern, scores, values, no_repeats, tiles):
    """Try every chain of steps, but for those that could not win even with no side rule."""
    starts = [start for start in range(len(pattern) + 1) if (pattern + "-")[start - 1] == "-"]
    shelves = by_length(scores)
    steps = {
        n: sorted(naive_steps(pattern, n, scores, shelves), key=lambda s: -s[1]) for n in starts
    }
    hope = {len(pattern) + 1: 0}
    for start in reversed(starts):
        hope[start] = max(
            (score + hope[start + len(step) + 1] for step, score in steps[start]), default=-math.inf
        )
    best, seen = -math.inf, {}

    @cache
    def wild_among(placed):
        return [*(Counter(placed) - Counter(tiles)).elements()]

    def go_on(start, total, used, placed):
        nonlocal best
        wild = wild_among(placed)
        net = total - sum(values[letter] for letter in wild)
        if len(wild) > (tiles or "").count("?") or net + hope[start] <= best:
            return
        if seen.get((start, used, placed), -math.inf) >= total:
            return
        seen[start, used, placed] = total
        if start > len(pattern):
            best = net
        for step, score in steps.get(start, ()):
            if step not in used:
                new = [b for a, b in zip(pattern[start:], step, strict=False) if a == "-"]
                go_on(
                    start + len(step) + 1,
                    total + score,
                    used | {step} if no_repeats and step in scores else used,
                    "" if tiles is None else "".join(sorted([*placed, *new])),
                )

    go_on(0, 0, frozenset(), "")
    return None if best == -math.inf else best
