"""Every legal play by brute force, sharing no code with the product."""

import itertools
import re
from collections import Counter
from functools import cache, lru_cache


@lru_cache(maxsize=10_000)
def runs(taken, size):
    """Return the squares of each run of two or more among those that are taken."""
    found = []
    for fixed, across in itertools.product(range(size), (True, False)):
        line = [(fixed, step) if across else (step, fixed) for step in range(size)]
        text = "".join("x" if square in taken else " " for square in line)
        found += [line[run.start() : run.end()] for run in re.finditer("xx+", text)]
    return found


@cache
def places(size, length):
    """Return the squares of each place on the board where a word of this length could lie."""
    return [
        [(r, c + i) if across else (r + i, c) for i in range(length)]
        for r, c, across in itertools.product(range(size), range(size), (True, False))
        if (c if across else r) + length <= size
    ]


def brute_force(rows, rack, words, rules):
    """The score of each legal set of (square, tile): try every word in every place."""
    size, plays = len(rows), {}
    old = {(r, c): tile for r, row in enumerate(rows) for c, tile in enumerate(row) if tile != "."}
    tries = [(word, squares) for word in words for squares in places(size, len(word))]
    for word, squares in tries:
        wanted = dict(zip(squares, word, strict=True))
        if any(old.get(s, w).lower() != w for s, w in wanted.items()):
            continue
        free = [square for square in squares if square not in old]
        letters = [wanted[square].upper() for square in free]
        if len(free) > len(rack) or sum(a not in rack for a in letters) > rack.count("?"):
            continue
        # Which tiles are blanks changes the score, but not whether the words are legal.
        if not free or judge(old, dict(zip(free, letters, strict=True)), words, rules) is None:
            continue
        for tiles in itertools.product(*[(wanted[s].upper(), wanted[s]) for s in free]):
            if not Counter("?" if t.islower() else t for t in tiles) - Counter(rack):
                new = dict(zip(free, tiles, strict=True))
                plays[frozenset(new.items())] = judge(old, new, words, rules)
    return plays


def judge(old, new, words, rules):
    tiles = {**old, **new}
    formed = [run for run in runs(frozenset(tiles), len(rules.layout)) if new.keys() & run]
    premium = {(r, c): rules.layout[r][c] for r, c in new}
    connected = any(set(run) & set(old) for run in formed) if old else "*" in premium.values()
    if (
        not formed
        or not connected
        or any("".join(tiles[s] for s in run).lower() not in words for run in formed)
    ):
        return None
    total = rules.bingo if len(new) == 7 else 0
    for run in formed:
        points = sum(
            rules.values.get(tiles[s], 0) * {":": 2, ";": 3}.get(premium.get(s), 1) for s in run
        )
        for square in run:
            points *= {"-": 2, "=": 3, "*": rules.start_word_multiplier}.get(premium.get(square), 1)
        total += points
    return total
