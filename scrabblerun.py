"""A drop-in for the course's tester: it plays the scrabblerow.py that stands beside it.

Edit the settings below, or pass flags: `python scrabblerun.py --help`. It needs nothing installed.
"""

from __future__ import annotations

import argparse
import importlib
import logging
import os
import sys
from random import Random
from typing import Any, Callable

from rowsolver import InputError, Referee, Rules, Ruling, load_words
from rowsolver.rules import LETTER_VALUES
from rowsolver.seeded import Settings, count_letters, draw_pattern

seed = 4444
patlen = 40
minlen = 4
maxlen = 30
rounds = 10
mb = 5  # the longest run of blanks
bp = 30  # the per cent chance that a run of blanks goes on
sep = "-"

# Hand-ins import this module and use its names, so they are the course's.
letter_values = dict(LETTER_VALUES)
words: list[str] = []
wordset: set[str] = set()
_letter_counts: list[int] = []
_list_name = ""


def scrabble_value(word: str) -> int:
    return sum(letter_values.get(letter, 0) for letter in word)


def length_squared(word: str) -> int:
    return len(word) ** 2


def _score(word: str) -> int:
    return length_squared(word) + scrabble_value(word)


def create_pattern(n: int, rng: Random) -> str:
    """A random pattern of `n` cells."""
    return draw_pattern(rng, _letter_counts, Settings(n, rounds, mb, bp)).replace("-", sep)


def score_answer(result: str, pattern: str, scoring_f: Callable[[str], float]) -> float:
    """What a filled row scores: 0 if it is illegal."""
    return _rule_on(result, pattern, scoring_f).score


def _rule_on(result: str, pattern: str, scoring_f: Callable[[str], float]) -> Ruling:
    swap = str.maketrans(sep + "-", "-" + sep)
    referee = Referee(wordset, Rules(minlen, maxlen, scoring_f))
    return referee.check(pattern.translate(swap), result.translate(swap))


def play_one_round(pattern: str, scoring_f: Callable[[str], float]) -> float:
    """Let the hand-in fill one pattern; print and return its score."""
    print(f"\nPattern: {pattern}")
    try:
        result = _hand_in().fill_words(pattern, words, scoring_f, minlen, maxlen)
        if not isinstance(result, str):
            raise TypeError(f"it returned {type(result).__name__}, not a string")
    except Exception as error:
        result, ruling = "", Ruling(False, reason=f"fill_words failed: {error!r}")
    else:
        ruling = _rule_on(result, pattern, scoring_f)
    print(f"Result : {result} ({ruling.score})")
    if not ruling.legal:
        print(f"No points: {ruling.reason}.", file=sys.stderr)
    return ruling.score


def play() -> float:
    """Play every round; print and return the total."""
    hand_in = _hand_in()
    print(f"One-Dimensional Scrabble tester. Words: {_list_name}, {len(wordset):,} kept.")
    print(f"Settings seed={seed}, patlen={patlen}, rounds={rounds}.")
    rng = Random(seed)
    total = sum(play_one_round(create_pattern(patlen, rng), _score) for _ in range(rounds))
    print(total, hand_in.author(), hand_in.student_id())
    return total


def _hand_in() -> Any:
    """Imported late, so that a hand-in which imports this module finds it complete."""
    return importlib.import_module("scrabblerow")


def _load(source: str | None) -> None:
    global _list_name
    Settings(patlen, rounds, mb, bp)  # refuses nonsense before the list is read
    rules, word_list = Rules(minlen, maxlen), load_words(source)
    words[:] = rules.keep(word_list)
    wordset.update(words)
    _letter_counts[:] = count_letters(words)
    _list_name = word_list.name


def _main() -> int:
    parser = argparse.ArgumentParser(
        description="Play scrabblerow.py as the course does.",
        epilog="Example: python scrabblerun.py --seed 7777 --patlen 50",
    )
    for name in ("seed", "patlen", "rounds", "minlen", "maxlen", "mb", "bp"):
        default = globals()[name]
        parser.add_argument(
            f"--{name}", type=int, default=default, metavar="N", help=f"({default})"
        )
    parser.add_argument("--words", metavar="FILE", help="a word list's file or name")
    flags = vars(parser.parse_args())
    logging.basicConfig(format="%(message)s")
    try:
        source = flags.pop("words")
        globals().update(flags)
        _load(source)
        try:
            _hand_in()
        except Exception as error:
            raise InputError(f"cannot import scrabblerow.py: {error!r}") from error
        play()
        sys.stdout.flush()
    except InputError as error:
        print(f"Error: {error}.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


if __name__ == "__main__":
    sys.modules["scrabblerun"] = sys.modules[__name__]  # a hand-in must see this run's settings
    sys.exit(_main())
else:
    _load(None)
