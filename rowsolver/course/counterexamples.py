"""Finding small examples on which a hand-in fails, for `test` and for a student's feedback.

An *example* is a few words and some patterns. A *counterexample* is one on which the hand-in fails
in a fresh process. This is property-based testing, in its usual three steps:

    Make examples up   `Examples` draws tiny lists of real words, and patterns like the course's.
    Play them          A `Player` has the hand-in fill the patterns, and scores its answers.
    Shrink a failure   `Player.smallest` tries fewer words, rows and cells, for as long as the
                       hand-in still fails in the same way.

A tiny list is cheap for even the slowest solver, and meets cases that the real list hides. On the
real list some other word nearly always fits, and a row's best words are seldom very long.
"""

import re
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import count
from random import Random
from typing import TypeVar

from rowsolver.course.rounds import Counterexample, Example, RoundSet
from rowsolver.errors import NoLegalFill
from rowsolver.files.catalog import load_words
from rowsolver.patterns import BLANK
from rowsolver.referee import Referee
from rowsolver.running.driver import Answer, Driver

T = TypeVar("T")
_LONGEST_ROW = 50  # of the course's published runs
_QUICK_SECONDS = 0.3  # A hang is believed so soon while shrinking, but not in the last replay.
_MOST_TO_REPLAY = 3  # rows on the whole list, which may take seconds each


class Examples:
    """An endless supply of made-up examples, each of which the course could ask.

    Their words come from those of `round_set`, and the same seed always gives the same examples.
    """

    def __init__(self, round_set: RoundSet) -> None:
        settings = round_set.setup.settings
        self._words = round_set.engines.vocabulary.words  # in alphabetical order
        self._rng = Random(round_set.setup.seed)
        self._most_blanks = settings.mb
        self._may_begin_with_a_letter = False
        self._longest_row = min(max(settings.patlen, _LONGEST_ROW), 200)
        # An example of everyday words is easier to read, so others are used only where few exist.
        everyday = set(load_words("everyday"))
        familiar: dict[int, list[str]] = defaultdict(list)
        others: dict[int, list[str]] = defaultdict(list)
        for word in self._words:
            (familiar if word in everyday else others)[len(word)].append(word)
        for length, words in others.items():
            if len(familiar[length]) < 100:
                familiar[length] += words
        self._by_length = familiar
        self._lengths = sorted(familiar)

    def __iter__(self) -> Iterator[Example]:
        """Yield the edge cases first, and then ever larger examples."""
        rng, shortest = self._rng, self._lengths[0]
        # These rows have room for no word, for one, and just for two.
        for cells in range(1, min(2 * shortest + 4, self._longest_row)):
            yield self._example(self._list(1 + cells // 4), cells)
        # In these a word of each length just fits, also as the shortest and longest allowed.
        for length in self._lengths:
            word = rng.choice(self._by_length[length])
            for cells in (length, length + 1):
                yield self._example((word,), cells)
                yield self._example((word,), cells, (length, length))
        # In these the value of each letter decides between rival words.
        short = self._by_length[shortest]
        for letter in sorted(set("".join(short))):
            word = rng.choice([word for word in short if letter in word])
            rivals = [other for other in rng.choices(short, k=5) if letter not in other]
            yield self._example(_as_list([word, *rivals]), shortest)
        for number in count():
            words = self._list(rng.randint(1, 40 if number % 10 == 9 else 8))
            sizes = [*map(len, words)]
            two_words = rng.choice(sizes) + rng.choice(sizes) + rng.randint(0, 2)
            any_size = rng.randint(1, min(10 + number // 2, self._longest_row))
            cells = min(rng.choice([two_words, any_size]), self._longest_row)
            yield self._example(words, cells, (min(sizes), max(sizes)) if number % 4 == 3 else None)

    def allow_oddities(self) -> None:
        """From now on, also make patterns that the course's rules allow but its tester never draws.

        They may begin with a letter, and have any number of blanks together.
        """
        self._most_blanks = self._longest_row
        self._may_begin_with_a_letter = True

    def _list(self, size: int) -> tuple[str, ...]:
        """Return up to so many words. Most are short; some have one length, or begin alike."""
        rng, lengths = self._rng, self._lengths
        words = [rng.choice(self._by_length[rng.choice(lengths[:2])])]
        while len(words) < size:
            other = rng.choice(words)
            place = bisect_left(self._words, other)
            pools = [self._by_length[rng.choice(lengths[:most])] for most in (2, 4, None)]
            pools += [self._by_length[len(other)], self._words[max(0, place - 2) : place + 4]]
            words.append(rng.choice(rng.choice(pools)))
        if size > 1 and rng.random() < 0.2:  # Some lists should have no short word.
            del words[0]
        return _as_list(words)

    def _example(
        self, words: tuple[str, ...], cells: int, lengths: tuple[int, int] | None = None
    ) -> Example:
        """Return an example with these words and `lengths`, and several patterns of so many cells.

        The later patterns repeat parts of the first, so that a stale cache takes them for the same.
        """
        *patterns, other = [self._pattern(words, cells, p) for p in (0.4, 0, 0.15, 0.9, 0.4)]
        first = patterns[0]
        blanks = [n for n in range(cells) if first[n] == other[n] == BLANK]
        cut = self._rng.choice(blanks[len(blanks) // 2 :] or [0])
        mixed = [first[:cut] + other[cut:], other[:cut] + first[cut:]]
        patterns += [each for each in mixed if BLANK * (self._most_blanks + 1) not in each]
        return Example((*patterns, first), words, lengths)

    def _pattern(self, words: tuple[str, ...], cells: int, chance: float) -> str:
        """Lay words in a row, and return a pattern that shows each letter with that `chance`.

        As in the course, a letter can show only after a blank, and must after the longest run.
        """
        rng, letters = self._rng, "".join(words)
        laid = pattern = ""
        while len(laid) < cells:
            word = rng.choice(words)
            laid += rng.choice([word + BLANK] * 4 + [word, BLANK, rng.choice(letters)])
        from_the_left = laid[:cells]
        from_the_right = laid.rstrip(BLANK).rjust(cells, BLANK)[-cells:]
        blanks = 1 if self._may_begin_with_a_letter else 0
        for cell in rng.choice([from_the_left, from_the_left, from_the_right]):
            if blanks == self._most_blanks or (blanks and cell != BLANK and rng.random() < chance):
                pattern += cell.replace(BLANK, rng.choice(letters))
                blanks = 0
            else:
                pattern += BLANK
                blanks += 1
        return pattern


class Player:
    """Plays examples with the hand-in that `driver` runs, under the settings of `round_set`.

    A new process takes most of a second, so one process imports the hand-in again for each example.
    To notice a hang soon, it waits only a few times as long as the hand-in has taken before.
    """

    def __init__(self, round_set: RoundSet, driver: Driver) -> None:
        self.round_set = round_set
        self.driver = driver
        allowed = round_set.setup.allowance.seconds
        self.row_seconds = allowed / len(round_set.patterns)  # one row's share of the time limit
        self.longest_wait = allowed / 5
        self._slowest_import = 0.0
        self._slowest_row: dict[bool, float] = {}  # by whether the list was a tiny one

    def play(
        self, example: Example, least_wait: float, profiled: bool = False
    ) -> Iterator[Counterexample]:
        """Yield the outcome of each pattern, lost or not, until the hand-in is stopped.

        Each answer is awaited for at least `least_wait` seconds. A failed import counts as the
        answer to the first pattern. `self.replies` keeps the replies to the import and to each row.
        """
        driver, judge = self.driver, self.round_set.judge_of(example)
        is_tiny = example.words is not None
        wait = self.longest_wait
        if self._slowest_import:
            wait = 3 * self._slowest_import + self._wait(is_tiny, least_wait)
        reply = driver.load(wait, example.words, example.lengths, profiled)
        self.replies = [reply]
        if driver.is_running:
            self._slowest_import = max(reply.seconds, self._slowest_import)
        for rows, pattern in enumerate(example.patterns, 1):
            if driver.is_running:
                reply = driver.fill(pattern, self._wait(is_tiny, least_wait), profiled)
                self.replies.append(reply)
            yield judge.outcome(example.with_patterns(example.patterns[:rows]), reply.answer)
            if not driver.is_running:
                return
            self._slowest_row[is_tiny] = max(reply.seconds, self._slowest_row.get(is_tiny, 0))

    def _wait(self, is_tiny: bool, least: float) -> float:
        """Return how long to wait for a row, going by how long others took on such a list."""
        if is_tiny in self._slowest_row:
            return max(least, min(3 * self._slowest_row[is_tiny], self.longest_wait))
        return min(max(least, 2 * self.row_seconds), 60) if is_tiny else self.longest_wait

    def is_fault(self, outcome: Counterexample) -> bool:
        """Tell whether the last row was lost, and not only for a word that the tiny list lacks.

        A hand-in may have words of its own, which would be legal in the course.
        """
        played = outcome.played
        if not played.fault:
            return played.is_lost
        referee = Referee(self.round_set.setup.words, self.round_set.rules_of(outcome.example))
        return not referee.check(played.best.pattern, played.row or "").legal

    def replay(
        self, example: Example, least_wait: float, *kinds: tuple[int, str]
    ) -> Counterexample | None:
        """Play an example, and return the outcome if its last row has a fault of these `kinds`."""
        *_, last = self.play(example, least_wait)
        is_alike = last.example == example and last.kind in kinds and self.is_fault(last)
        return last if is_alike else None

    @cached_property
    def shortest_word(self) -> str:
        return min(self.round_set.engines.vocabulary.words, key=len, default="")

    @cached_property
    def first_answers(self) -> list[Answer]:
        """The answers to two short rows, when the list has only the shortest word."""
        word = self.shortest_word
        rows = "-----", f"----{word[:1]}---{word[-1:]}-"
        return [each.answer for row in rows for each in self.play(Example((row,), (word,)), 2)]

    @cached_property
    def has_its_own_list(self) -> bool:
        """Whether it plays words that it was not given, as it will if it reads the list's file."""
        fills = " ".join(each for each in self.first_answers if isinstance(each, str))
        blocks = re.findall("[^- ]{2,}", fills)
        return any(self.shortest_word not in b and b in self.round_set.setup.words for b in blocks)

    def smallest(self, found: Counterexample, seconds: float) -> Counterexample | None:
        """Return the smallest counterexample of this kind that about so many `seconds` can find.

        A new process has failed on it too. If none does, the result is None.
        """
        can_change_list = not self.has_its_own_list
        deadline = time.monotonic() + seconds
        lost, tried = found, {found.example}

        def is_quick(example: Example) -> bool:
            is_slow = found.is_hang or example.patterns[_MOST_TO_REPLAY:]
            return example.words is not None or not is_slow

        def shrunk(lost: Counterexample) -> Counterexample | None:
            """Return the first simpler example on which the hand-in fails in the same way."""
            oddities = set(self.oddities_of(lost.example))
            for example in self._simpler(lost, can_change_list):
                # A cause may blame earlier rows only once the last has been played without them.
                has_time = time.monotonic() < deadline or example == lost.example.last_alone
                is_fair = all(example.patterns) and oddities.issuperset(self.oddities_of(example))
                if has_time and is_fair and is_quick(example) and example not in tried:
                    tried.add(example)
                    with suppress(NoLegalFill):
                        if again := self.replay(example, _QUICK_SECONDS, found.kind):
                            return again
            return None

        while simpler := shrunk(lost):
            lost = simpler
        # If a new process passes the smallest, the example as it was found may still do.
        finalists = [lost.example]
        if lost != found and not found.example.earlier:
            finalists.append(found.example)
        for example in filter(is_quick, finalists):
            self.driver.close()
            if again := self.replay(example, min(max(self.row_seconds, 1), 6), found.kind):
                return again
        return None

    def _simpler(self, lost: Counterexample, can_change_list: bool) -> Iterator[Example]:
        """Yield examples that are a little simpler than this one.

        Those with fewer words come first, since they make all else quick. Then come those with
        fewer rows, fewer cells, and fewer given letters.
        """
        example = lost.example
        *earlier, last = patterns = example.patterns
        if example.words is None and can_change_list:
            words = self._words_at_stake(lost)
            yield _with_words(example.last_alone, words)
            yield _with_words(example, words)
        yield example.last_alone
        yield replace(example, lengths=None)
        for kept in _parts(earlier):
            yield example.with_patterns([*kept, last])
        for kept in _parts(example.words or ()):
            yield _with_words(example, kept)
        size = 1
        while size < len(last):  # Short pieces of the row come first, since they are quick to play.
            for at in range(0, len(last) - size + 1, max(1, size // 4)):
                yield example.with_patterns(p[at : at + size] for p in patterns)
            size += 1 + size // 2
        for size in (8, 4, 3, 2, 1):
            for at in range(len(last) - size, -1, -1):
                yield example.with_patterns(p[:at] + p[at + size :] for p in patterns)
        for at in range(len(last)):
            blanked = [p[:at] + BLANK + p[at + 1 :] if p[at:] else p for p in patterns]
            for changed in (blanked, [*earlier, blanked[-1]], [*blanked[:-1], last]):
                yield example.with_patterns(changed)

    def _words_at_stake(self, lost: Counterexample) -> list[str]:
        """Return the words of the best fill and the hand-in's, even those that touch a letter."""
        setup = self.round_set.setup
        blocks = (lost.played.row or "").split(BLANK)
        parts = [part for block in blocks for part in (block, block[1:], block[:-1], block[1:-1])]
        own = setup.rules.keep(filter(setup.words.__contains__, parts))
        return [*(each.word for each in lost.played.best.words), *own] or [self.shortest_word]

    def oddities_of(self, example: Example) -> list[str]:
        """Return what the example's patterns have that the course's tester never draws."""
        most = self.round_set.setup.settings.mb
        oddities = {
            "a letter in its first cell": "^[^-]",
            "two given letters side by side": "[^-]{2}",
            f"more than {most} blanks together": f"-{{{most + 1}}}",
        }
        return [
            what
            for what, sign in oddities.items()
            if any(re.search(sign, p) for p in example.patterns)
        ]


def _parts(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """Yield each item alone; then all but a half, a quarter and so on, as in delta debugging."""
    for item in reversed(items):
        yield [item]
    size = len(items) // 2
    while size:
        for at in range(0, len(items), size):
            yield [*items[:at], *items[at + size :]]
        size //= 2


def _with_words(example: Example, words: Sequence[str]) -> Example:
    """Return the example with these words, and with only their letters in its patterns.

    The course's tester draws the given letters from its list, so a hand-in may count on that.
    """
    letters = "".join(words)
    patterns = (re.sub(f"[^-{letters}]", letters[:1], pattern) for pattern in example.patterns)
    return Example(tuple(patterns), _as_list(words), example.lengths)


def _as_list(words: Sequence[str]) -> tuple[str, ...]:
    """Return the words as the course's list has them: sorted, and each once."""
    return tuple(sorted(set(words)))
