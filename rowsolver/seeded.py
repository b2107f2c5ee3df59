"""Seeded patterns: the very rows that the course tester draws.

A row begins with a blank, and a blank follows every given letter. A run of blanks goes on by
chance, and each given letter is drawn as often as it occurs in the word list. One generator runs on
through all the rounds of a seed.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import index
from random import Random

from rowsolver import limits
from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.errors import InputError
from rowsolver.files.columns import counted
from rowsolver.limits import require_between
from rowsolver.patterns import BLANK

PUBLISHED_SEEDS = (4444, 7777, 123456)  # in the course's tester and its specification
DEFAULT_SEED = 4444
GRADED_ROUNDS = 50


@dataclass(frozen=True)
class Settings:
    """A seed gives `rounds` patterns of `patlen` cells.

    A run of blanks goes on `bp` times in 100, until it is `mb` long. The names are the tester's.
    """

    patlen: int = 40
    rounds: int = 10
    mb: int = 5
    bp: int = 30

    def __post_init__(self) -> None:
        require_between("patlen", self.patlen, 1, limits.ROW_CELLS)
        require_between("rounds", self.rounds, 0)
        require_between("mb", self.mb, 1, limits.ROW_CELLS)
        require_between("bp", self.bp, 0, 100)
        # They may have come as numpy's numbers, which JSON does not take.
        vars(self).update({name: int(value) for name, value in vars(self).items()})

    def __str__(self) -> str:
        size = f"{counted(self.rounds, 'round')} of {counted(self.patlen, 'cell')}"
        return f"{size}, mb {self.mb}, bp {self.bp}"


def count_letters(words: Iterable[str], alphabet: Alphabet = ENGLISH) -> list[int]:
    """Return how often each letter occurs. Given letters are drawn by these weights."""
    text = "".join(words)
    if not text:
        raise InputError("the word list has no word from minlen to maxlen letters")
    return [text.count(letter) for letter in alphabet.letters]


def draw_pattern(
    rng: Random, letter_counts: Sequence[int], settings: Settings, alphabet: Alphabet = ENGLISH
) -> str:
    """Return the next pattern. It calls `rng` exactly as the course tester does."""
    cumulative = list(accumulate(letter_counts))
    cells: list[str] = []
    blanks = 0
    for _ in range(settings.patlen):
        if blanks == 0 or (blanks < settings.mb and rng.randint(0, 99) < settings.bp):
            cells.append(BLANK)
            blanks += 1
        else:
            cells += rng.choices(alphabet.letters, cum_weights=cumulative)
            blanks = 0
    return "".join(cells)


def seeded_patterns(
    seed: int, letter_counts: Sequence[int], settings: Settings, alphabet: Alphabet = ENGLISH
) -> Iterator[str]:
    """Yield the patterns of one run of the tester."""
    rng = Random(index(seed))
    return (draw_pattern(rng, letter_counts, settings, alphabet) for _ in range(settings.rounds))


def parse_seeds(spec: str) -> list[range]:
    """Return the seeds of a list such as `1-1000,4444`. Any of them may be negative."""
    ranges = []
    for part in spec.replace("\u2013", "-").split(","):
        found = re.fullmatch(r"\s*(-?\d{1,4000})\s*(?:-\s*(-?\d{1,4000})\s*)?", part)
        if not found:
            raise InputError(f"{part!r} is not a seed or a range of seeds, as in 1-1000,4444")
        first, last = int(found[1]), int(found[2] or found[1])
        if first > last:
            raise InputError(f"the seed range {part.strip()} runs backwards")
        ranges.append(range(first, last + 1))
    return ranges


def count_seeds(spec: str) -> int:
    """Return how many seeds such a list has."""
    # `len` would refuse a range that has more numbers than a machine word can count.
    return sum(each.stop - each.start for each in parse_seeds(spec))
