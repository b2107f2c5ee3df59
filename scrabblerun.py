"""A drop-in for the course's tester: it plays the scrabblerow.py that stands beside it.

Edit the settings below, or pass flags: `python scrabblerun.py --help`. It needs nothing installed,
only the rowsolver folder beside it.
"""

from __future__ import annotations

import argparse
import errno
import importlib.util
import io
import logging
import os
import sys
from pathlib import Path
from random import Random
from typing import Any, Callable

try:
    from rowsolver import InputError, Referee, Rules, Ruling, load_words
except ModuleNotFoundError:
    print(
        "Error: scrabblerun.py needs the rowsolver folder beside it, or rowsolver installed.",
        file=sys.stderr,
    )
    sys.exit(2)
from rowsolver.course import NO_STRING_WARNING
from rowsolver.files.alphabets import load_alphabet
from rowsolver.files.user_code import failure
from rowsolver.rules import LETTER_VALUES
from rowsolver.seeded import Settings, count_letters, draw_pattern
from rowsolver.wordlists.bans import note_idle_bans, read_bans

seed = 4444
patlen = 40
minlen = 4
maxlen = 30
rounds = 10
mb = 5  # the longest run of blanks
bp = 30  # the per cent chance that a run of blanks goes on
sep = "-"
scoring = "course"  # or "letters", "squares" or "FILE.py:FUNCTION"
ban: list[str] = []  # words, or files of words
fold_accents = False
alphabet: Any = "english"  # or another name, or a file

# Hand-ins import this module and use its names, so they are the course's.
letter_values = dict(LETTER_VALUES)
words: list[str] = []
wordset: set[str] = set()
letter_counts: dict[str, int] = {}
_rules = Rules()
_list_name = ""


def scrabble_value(word: str) -> int:
    allowed = minlen <= len(word) <= maxlen
    return sum(letter_values.get(letter, 0) for letter in word) if allowed else 0


def length_squared(word: str) -> int:
    return len(word) ** 2 if minlen <= len(word) <= maxlen else 0


def scoring_f(word: str) -> float:
    """What hand-ins are given. Like the two above, it is 0 outside the lengths."""
    if scoring == "course":  # from the two above, so that editing them works as in the course
        return length_squared(word) + scrabble_value(word)
    if scoring == "letters":
        return scrabble_value(word)
    return _rules.score(word) if minlen <= len(word) <= maxlen else 0


def create_pattern(n: int, rng: Random) -> str:
    """A random pattern of `n` cells."""
    counts = [letter_counts[letter] for letter in _rules.alphabet.letters]
    return draw_pattern(rng, counts, Settings(n, rounds, mb, bp), _rules.alphabet).replace("-", sep)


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
            print(NO_STRING_WARNING, file=sys.stderr)
            raise TypeError(f"it returned {type(result).__name__}, not a string")
    except Exception as error:
        result, ruling = "", Ruling(False, reason=f"fill_words failed in {_where(error)}")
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
    total = sum(play_one_round(create_pattern(patlen, rng), scoring_f) for _ in range(rounds))
    print(total, hand_in.author(), hand_in.student_id())
    return total


def _hand_in() -> Any:
    """Imported late, so that a hand-in which imports this module finds it complete."""
    return importlib.import_module("scrabblerow")


def _file_played() -> Path:
    found = importlib.util.find_spec("scrabblerow")
    return Path((found and found.origin) or "scrabblerow.py")


def _where(error: BaseException) -> str:
    return failure(error, _file_played())


def _note_another_hand_in() -> None:
    """Python looks beside this file first, and not in the current folder."""
    here, played = Path("scrabblerow.py").resolve(), _file_played().resolve()
    if here.exists() and played.exists() and here != played:
        print(
            f"Note: this plays {played}, not the scrabblerow.py in the current folder. "
            "To try that one, run `rowsolver test`, or copy scrabblerun.py beside it.",
            file=sys.stderr,
        )


def _load(source: str | None) -> None:
    global _rules, _list_name
    Settings(patlen, rounds, mb, bp)  # refuses nonsense before the list is read
    letters = load_alphabet(alphabet)
    _rules = Rules(minlen, maxlen, scoring, read_bans(ban, fold_accents, letters), letters)
    if letters.value_of != LETTER_VALUES:  # else the user may have edited them
        letter_values.clear()
        letter_values.update(letters.value_of)
    word_list = load_words(source, fold_accents=fold_accents, alphabet=letters)
    note_idle_bans(_rules.banned, word_list)
    words[:] = sorted(_rules.keep(word_list))
    wordset.update(words)
    letter_counts.update(zip(letters.letters, count_letters(_rules.in_range(word_list), letters)))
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
    parser.add_argument(
        "--scoring",
        default=scoring,
        metavar="NAME",
        help="course, letters, squares or FILE.py:FUNCTION",
    )
    parser.add_argument("--ban", action="append", default=ban, metavar="WORD_OR_FILE")
    parser.add_argument("--fold-accents", action="store_true", default=fold_accents)
    parser.add_argument("--alphabet", default=alphabet, metavar="NAME_OR_FILE")
    parser.add_argument("--words", metavar="FILE", help="a word list's file or name")
    flags = vars(parser.parse_args())
    logging.basicConfig(format="%(message)s")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows has few characters
    try:
        source = flags.pop("words")
        globals().update(flags)
        _load(source and os.path.expanduser(source))  # noqa: PTH111 (Windows shells do not)
        _note_another_hand_in()
        try:
            _hand_in()
        except Exception as error:
            raise InputError(f"cannot import {_where(error)}") from error
        play()
        print(end="", flush=True)
    except InputError as error:
        print(f"Error: {error}.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # a closed pipe, on Unix and Windows
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


if __name__ == "__main__":
    sys.modules["scrabblerun"] = sys.modules[__name__]  # a hand-in must see this run's settings
    sys.exit(_main())
else:
    _load(None)
