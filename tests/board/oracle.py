"""Every legal play by brute force, sharing no code with the product."""

import itertools
import re
from collections import Counter


def runs(tiles, size):
    """The squares of each run of two or more tiles."""
    for fixed, across in itertools.product(range(size), (True, False)):
        line = [(fixed, step) if across else (step, fixed) for step in range(size)]
        text = "".join("x" if square in tiles else " " for square in line)
        yield from (line[run.start() : run.end()] for run in re.finditer("xx+", text))


def brute_force(rows, rack, words, rules):
    """The score of each legal set of (square, tile): try every word in every place."""
    size, plays = len(rows), {}
    old = {(r, c): tile for r, row in enumerate(rows) for c, tile in enumerate(row) if tile != "."}
    for word, r, c, across in itertools.product(words, range(size), range(size), (True, False)):
        squares = [(r, c + i) if across else (r + i, c) for i in range(len(word))]
        wanted = dict(zip(squares, word, strict=True))
        if max(squares[-1]) >= size or any(old.get(s, w).lower() != w for s, w in wanted.items()):
            continue
        free = [square for square in squares if square not in old]
        letters = [wanted[square].upper() for square in free]
        if len(free) > len(rack) or sum(a not in rack for a in letters) > rack.count("?"):
            continue
        for tiles in itertools.product(*[(wanted[s].upper(), wanted[s]) for s in free]):
            if free and not Counter("?" if t.islower() else t for t in tiles) - Counter(rack):
                new = dict(zip(free, tiles, strict=True))
                if (score := judge(old, new, words, rules)) is not None:
                    plays[frozenset(new.items())] = score
    return plays


def judge(old, new, words, rules):
    tiles = {**old, **new}
    formed = [run for run in runs(tiles, len(rules.layout)) if set(run) & set(new)]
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
