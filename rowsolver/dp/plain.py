"""The recurrence in plain Python, with exact numbers and no pruning; and the next best fills.

It serves jobs that are too small to repay loading the kernels, and whatever those cannot do: scores
that do not scale to small whole numbers, the K best fills, and explanations.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple, Protocol

from rowsolver.alphabet import FIRST_CODE, Alphabet
from rowsolver.errors import NoLegalFill
from rowsolver.patterns import BLANK, abbreviate
from rowsolver.scoring import Formula
from rowsolver.vocabulary import Exact, Vocabulary


class WordFinder(Protocol):
    """What the recurrence needs to know of the words."""

    def best_words(self, pattern: str, start: int) -> list[str]:
        """Return the best word of each span that begins at `start`."""

    def fitting(self, cells: str) -> Iterator[str]:
        """Yield every word that fits a span's cells, the best first."""


class Shelves:
    """Finds words with no index. It takes less time to set up than the list takes to read.

    It scores only the words that fit a span. Once that has been more work than scoring a whole
    shelf, the shelf is put in order of score, and its first word that fits is the best.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._alphabet, self._scored = vocabulary.alphabet, Counter[int]()
        self._score: Callable[[str], int]
        if isinstance(scoring := vocabulary.rules.score, Formula):
            # Among words of one length only the letters count, and they are quicker to add up.
            value_of = (
                dict.fromkeys(self._alphabet.letters, 0) | {**scoring.letter_values}
            ).__getitem__
            self._score = lambda word: sum(map(value_of, word))
        else:  # The user's function is asked once about every word, as it is for the index.
            self._score = dict(zip(vocabulary.words, vocabulary.points[0], strict=True)).__getitem__
        groups = vocabulary.words_by_length().items()
        self._shelves = {length: _Shelf(words, self._alphabet) for length, words in groups}

    def best_words(self, pattern: str, start: int) -> list[str]:
        """Return the best word of each span that begins at `start`."""
        cells = pattern[start : start + max(self._shelves, default=0) + 1] + BLANK
        ends = (length for length in self._shelves if cells[length : length + 1] == BLANK)
        return [word for length in ends for word in islice(self.fitting(cells[:length]), 1)]

    def fitting(self, cells: str) -> Iterator[str]:
        """Yield every word that fits a span's cells, the best first."""
        shelf = self._shelves.get(length := len(cells))
        if not shelf or not (fits := shelf.fitting(cells)):
            return iter(())
        if shelf.is_in_order:
            return shelf.members(fits)
        self._scored[length] += fits.bit_count()
        if self._scored[length] < len(shelf.words) / 2:
            return iter(sorted(shelf.members(fits), key=self._score, reverse=True))
        in_order = sorted(shelf.words, key=self._score, reverse=True)
        self._shelves[length] = _Shelf(in_order, self._alphabet, is_in_order=True)
        return self.fitting(cells)


class _Shelf:
    """The words of one length. A set of them is one integer, with a bit for each word.

    For cat, cot and dog, the words having c first are 0b110 and those having o second are 0b011.
    So the words that fit "co-" are 0b110 & 0b011 = 0b010, which is cot. A set is made only when a
    span asks for it.
    """

    def __init__(self, words: list[str], alphabet: Alphabet, is_in_order: bool = False) -> None:
        self.words, self.is_in_order, self._letters = words, is_in_order, alphabet.letters
        self._text, self._all = alphabet.encode("".join(words))[::-1], (1 << len(words)) - 1
        self._having, self._planes = cache(self._with_letter), cache(self._by_bit)

    def fitting(self, cells: str) -> int:
        """Return the set of words that keep the given letters."""
        fits = self._all
        for offset, cell in enumerate(cells):
            if cell != BLANK and not (fits := fits & self._having(offset, cell)):
                break
        return fits

    def members(self, fits: int) -> Iterator[str]:
        """Yield the words of a set in their order. The last word has the lowest bit."""
        while place := fits.bit_length():
            yield self.words[-place]
            fits ^= 1 << (place - 1)

    def _with_letter(self, offset: int, letter: str) -> int:
        """Return the words whose letter at this offset has the same code, bit for bit."""
        code, words = FIRST_CODE + self._letters.index(letter), self._all
        for bit, plane in enumerate(self._planes(offset)):
            words &= plane if code >> bit & 1 else self._all ^ plane
        return words

    def _by_bit(self, offset: int) -> list[int]:
        """Return, for each bit that tells letters apart, the words whose letter here has it set.

        Every eighth word's letter is read as one integer, with a byte for each. One bit of all
        those bytes is picked at once, and the eight results are slid in between each other.
        """
        length, ones = len(self.words[0]), int.from_bytes(b"\1" * (len(self.words) // 8 + 1))
        column = self._text[length - 1 - offset :: length]
        eighths = [int.from_bytes(column[first::8], "little") for first in range(8)]
        return [
            sum((eighth >> bit & ones) << first for first, eighth in enumerate(eighths))
            for bit in range((len(self._letters) - 1).bit_length())
        ]


class Step(NamedTuple):
    """A step, with all the fill after it. Steps sort best first, and then alphabetically."""

    cost: Exact  # minus the score
    codes: bytes
    letters: str


class Recurrence:
    """The recurrence, worked out for one pattern. It raises NoLegalFill if there is none.

    `best` has the best step at each start from which the rest of the row has a legal fill.
    """

    def __init__(
        self, pattern: str, vocabulary: Vocabulary, finder: WordFinder, greedy: bool = False
    ) -> None:
        self.pattern, self._alphabet, self._finder = pattern, vocabulary.alphabet, finder
        self._padded = pattern + BLANK  # Now the last step has a blank after it too.
        self.end = len(self._padded)
        self.score = lru_cache(maxsize=1 << 16)(vocabulary.exact_score)
        self.best = {self.end: Step(0, b"", "")}
        for start in reversed(range(self.end)):
            if self._padded[start - 1] == BLANK and (choices := self.choices(start)):
                step = min(self.step(start, letters) for letters in choices)
                self.best[start] = step._replace(cost=0) if greedy else step
        if 0 not in self.best:
            raise no_legal_fill(pattern, min(self.best))

    def choices(self, start: int) -> list[str]:
        """Return the best letters for each length at `start` that leaves a legal rest."""
        choices, cell = self._finder.best_words(self.pattern, start), self._padded[start]
        if cell == BLANK:
            choices.append("")
        elif cell not in choices:  # A given letter that is no word may stay alone.
            choices.append(cell)
        return [letters for letters in choices if after(start, letters) in self.best]

    def step(self, start: int, letters: str) -> Step:
        """Return the step that puts these letters at `start`, with the best rest after it."""
        cost = self.best[after(start, letters)].cost - self.score(letters)
        return Step(cost, self._alphabet.encode(letters), letters)

    def path(self, detours: dict[int, str]) -> dict[int, str]:
        """Return the letters at each start of a fill: the best ones, unless a detour has others."""
        path, start = {}, 0
        while start < self.end:
            path[start] = detours.get(start, self.best[start].letters)
            start = after(start, path[start])
        return path

    def row(self) -> str:
        """Return the best fill."""
        return BLANK.join(self.path({}).values())

    def ranked_steps(self, start: int) -> Iterator[Step]:
        """Yield every step at `start`, the best first. They are found only as they are needed."""

        def as_long_as(letters: str) -> Iterator[Step]:
            yield self.step(start, letters)
            fitting = self._finder.fitting(self.pattern[start : start + len(letters)])
            for word in islice(fitting, 1, None) if letters else ():
                yield self.step(start, word)

        return iter(heapq.merge(*map(as_long_as, self.choices(start))))


def after(start: int, letters: str) -> int:
    """Return the next start: past the step's letters and its blank."""
    return start + len(letters) + 1


def no_legal_fill(pattern: str, first_fillable: int) -> NoLegalFill:
    """Blame the run of given letters just left of the part of the row that can be filled."""
    end = first_fillable - 1
    start = pattern.rfind(BLANK, 0, end) + 1
    return NoLegalFill(
        f"no legal fill: no word covers the given letters {abbreviate(pattern[start:end])!r} "
        f"at positions {start + 1}-{end} and leaves the rest of the row legal"
    )


# The K best fills, by Lawler's method


class _Detour(NamedTuple):
    """A step other than the best one. Chains of these compare as their rows do, alphabetically."""

    side: int  # -1 or 1, as its letters come before or after the best ones
    order: int  # makes the earlier of two detours decide
    codes: bytes
    letters: str
    start: int
    rank: int  # 1 for the second best step at its start, and so on


_END_OF_CHAIN = _Detour(0, 0, b"", "", -1, 0)


def top_rows(solved: Recurrence, count: int) -> Iterator[tuple[str, Exact]]:
    """Yield the `count` best fills in order, each with what it loses against the first.

    A fill is written as its chain of detours. Each fill has one parent that is no worse: the same
    chain, with its last detour a rank better or gone. So if each fill's children go into a heap
    when it comes out, all fills come out in order, and none twice.
    """
    heap: list[tuple[Exact, tuple[_Detour, ...]]] = [(0, (_END_OF_CHAIN,))]

    @cache
    def steps_at(start: int) -> tuple[list[Step], Iterator[Step]]:
        """Return the steps that have been found there so far, and the others."""
        return [], solved.ranked_steps(start)

    def offer(loss: Exact, earlier: tuple[_Detour, ...], start: int, rank: int) -> None:
        steps, more = steps_at(start)
        steps += islice(more, max(0, rank + 1 - len(steps)))
        if rank < len(steps):
            cost, codes, letters = steps[rank]
            side = -1 if codes < steps[0].codes else 1
            chain = *earlier, _Detour(side, -side * start, codes, letters, start, rank)
            heapq.heappush(heap, (loss + cost - steps[rank - 1].cost, (*chain, _END_OF_CHAIN)))

    while heap and count:
        loss, chain = heapq.heappop(heap)
        detours, count = chain[:-1], count - 1
        path = solved.path({detour.start: detour.letters for detour in detours})
        yield BLANK.join(path.values()), loss
        last = detours[-1] if detours else _END_OF_CHAIN
        if detours:
            offer(loss, detours[:-1], last.start, last.rank + 1)
        for start in path:
            if start > last.start:
                offer(loss, detours, start, 1)
        if len(heap) > 2 * count:
            heap[:] = heapq.nsmallest(count, heap)
