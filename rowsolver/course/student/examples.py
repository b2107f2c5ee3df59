"""Made-up examples, each of which the course could ask: real words, and patterns like its own.

A tiny list is cheap for even the slowest solver, and meets cases that the real list hides. There
some other word nearly always fits, and a row's best words are seldom very long.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from random import Random

from rowsolver.course.results import Example
from rowsolver.files.catalog import load_words
from rowsolver.patterns import BLANK
from rowsolver.seeded import Settings

_LONGEST_ROW = 50  # of the course's published runs


class Examples:
    """`words` are those that may be played, in alphabetical order."""

    def __init__(self, words: Sequence[str], settings: Settings, seed: int) -> None:
        self._words, self._mb, self._rng = words, settings.mb, Random(seed)
        self._may_begin_with_a_letter = False
        self._longest_row = min(max(settings.patlen, _LONGEST_ROW), 200)
        known = set(load_words("everyday"))  # an example of these is easier to read
        every, familiar = defaultdict[int, list[str]](list), defaultdict[int, list[str]](list)
        for word in words:
            (familiar if word in known else every)[len(word)].append(word)
        self._by_length = {
            length: familiar[length] + every[length] * (len(familiar[length]) < 100)
            for length in sorted({*every, *familiar})
        }

    def __iter__(self) -> Iterator[Example]:
        """The edge cases first, then ever larger examples, without end."""
        lengths = [*self._by_length]
        for cells in range(1, min(2 * lengths[0] + 4, self._longest_row)):
            yield self._example(self._list(1 + cells // 4), cells)
        for length in lengths:
            word = self._rng.choice(self._by_length[length])
            for cells in (length, length + 1):
                yield self._example((word,), cells)
                yield self._example((word,), cells, (length, length))
        short = self._by_length[lengths[0]]
        for letter in sorted(set("".join(short))):  # each letter's value decides between rivals
            word = self._rng.choice([word for word in short if letter in word])
            rivals = [other for other in self._rng.choices(short, k=5) if letter not in other]
            yield self._example(tuple(sorted({word, *rivals})), len(word))
        for number in count():
            words = self._list(self._rng.randint(1, 40 if number % 10 == 9 else 8))
            sizes = [*map(len, words)]
            two_words = self._rng.choice(sizes) + self._rng.choice(sizes) + self._rng.randint(0, 2)
            any_size = self._rng.randint(1, min(10 + number // 2, self._longest_row))
            cells = min(self._rng.choice([two_words, any_size]), self._longest_row)
            yield self._example(words, cells, (min(sizes), max(sizes)) if number % 4 == 3 else None)

    def unusual(self) -> Iterator[Example]:
        """From now on, also make patterns that the course's rules allow but its tester never draws.

        They may begin with a letter, and have any number of blanks together.
        """
        self._mb, self._may_begin_with_a_letter = self._longest_row, True
        return iter(self)

    def _list(self, size: int) -> tuple[str, ...]:
        """Mostly short words. Some are rivals of one length, and some begin alike."""
        rng, lengths = self._rng, [*self._by_length]
        words = [rng.choice(self._by_length[rng.choice(lengths[:2])])]
        while len(words) < size:
            other = rng.choice(words)
            place = bisect_left(self._words, other)
            pools = [self._by_length[rng.choice(lengths[:most])] for most in (2, 4, len(lengths))]
            pools += [self._by_length[len(other)], [*self._words[max(0, place - 2) : place + 4]]]
            words.append(rng.choice(rng.choice(pools)))
        return tuple(sorted(set(words[size > 1 and rng.random() < 0.2 :])))

    def _example(
        self, words: tuple[str, ...], cells: int, lengths: tuple[int, int] | None = None
    ) -> Example:
        """The later patterns repeat parts of the first, which a stale cache takes for the same."""
        patterns = [self._pattern(words, cells, chance) for chance in (0.4, 0, 0.15, 0.9)]
        first, other = patterns[0], self._pattern(words, cells, 0.4)
        blanks = [n for n in range(cells) if first[n] == other[n] == BLANK]
        cut = self._rng.choice(blanks[len(blanks) // 2 :] or [0])
        mixed = [first[:cut] + other[cut:], other[:cut] + first[cut:]]
        patterns += [each for each in mixed if BLANK * (self._mb + 1) not in each]
        return Example((*patterns, first), words, lengths)

    def _pattern(self, words: tuple[str, ...], cells: int, chance: float) -> str:
        """Words laid in a row, of which each letter shows by that chance where it may."""
        rng, letters, laid = self._rng, "".join(words), ""
        while len(laid) < cells:
            word = rng.choice(words)
            laid += rng.choice([word + BLANK] * 4 + [word, BLANK, rng.choice(letters)])
        pattern, blanks = "", int(self._may_begin_with_a_letter)
        for cell in rng.choice(
            [laid[:cells], laid[:cells], laid.rstrip(BLANK).rjust(cells, BLANK)[-cells:]]
        ):
            shows = blanks == self._mb or (blanks and cell != BLANK and rng.random() < chance)
            pattern += cell.replace(BLANK, rng.choice(letters)) if shows else BLANK
            blanks = 0 if shows else blanks + 1
        return pattern
