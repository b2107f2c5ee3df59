"""A stand-in for the course's tester: it plays the scrabblerow.py that stands beside it.

It reads the words, draws a random pattern for each round, has `fill_words` fill it, and prints the
scores and their total. Edit the settings below, or pass flags: `python scrabblerun.py --help`.

Like the course's, it needs only Python 3.8 and words_sorted.txt, and a hand-in finds in it just the
names that the course's has. It asks rowsolver only for what the course lacks: a list by its name
or in another format, a scoring from a file, another alphabet, or a file of banned words.
"""

from __future__ import annotations

import argparse
import errno
import importlib.util
import logging
import os
import re
import sys
import traceback
from pathlib import Path
from random import Random
from typing import Any, Callable

seed = 4444
patlen = 40  # the cells in a pattern
minlen = 4  # the fewest letters in a word
maxlen = 30  # the most letters in a word
rounds = 10
mb = 5  # the longest run of blanks
bp = 30  # the per cent chance that a run of blanks goes on
sep = "-"

# The course has no such settings, so these four are taken away before a hand-in can see them.
scoring = "course"  # or "letters", "squares" or "FILE.py:FUNCTION"
ban: list[str] = []  # words, or files of words
fold_accents = False
alphabet = "english"  # or another name, or a file

# Its keys are also the letters that words may have, in their order.
letter_values = dict(zip("abcdefghijklmnopqrstuvwxyz", (1, 3, 3, 2, 1, 4, 2, 4, 1, 8, 5, 1, 3, 1, 1, 3, 10, 1, 1, 1, 1, 4, 4, 8, 4, 10)))  # noqa: E501 # fmt: skip

# These three are filled in when the word list is read.
words: list[str] = []
wordset: set[str] = set()
letter_counts: dict[str, int] = {}

_NUMBERS = "seed", "patlen", "rounds", "minlen", "maxlen", "mb", "bp"
_extras = {name: globals().pop(name) for name in ("scoring", "ban", "fold_accents", "alphabet")}


def scrabble_value(word: str) -> int:
    """Return the sum of the letters' values, or 0 if the word is too short or too long."""
    is_allowed = minlen <= len(word) <= maxlen
    return sum(letter_values.get(letter, 0) for letter in word) if is_allowed else 0


def length_squared(word: str) -> int:
    """Return the square of the word's length, or 0 if it is too short or too long."""
    return len(word) ** 2 if minlen <= len(word) <= maxlen else 0


_scorings: dict[str, Callable[[str], Any]] = {
    "letters": scrabble_value,
    "squares": length_squared,
    "course": lambda word: length_squared(word) + scrabble_value(word),
}


def _scoring_function() -> Callable[[str], Any]:
    """Return a hand-in's `scoring_f`. As in the course it is local, so it cannot be pickled."""
    score = _scorings[_extras["scoring"]]

    def scoring_f(word: str) -> Any:
        return score(word) if minlen <= len(word) <= maxlen else 0

    return scoring_f


def create_pattern(n: int, rng: Random) -> str:
    """Return a random pattern of `n` cells. It draws from `rng` exactly as the course's does."""
    pattern = ""
    blanks = 0
    for _ in range(n):
        if blanks == 0 or (blanks < mb and rng.randint(0, 99) < bp):
            pattern += sep
            blanks += 1
        else:
            pattern += rng.choices([*letter_counts], [*letter_counts.values()])[0]
            blanks = 0
    return pattern


def score_answer(result: str, pattern: str, scoring_f: Callable[[str], Any]) -> Any:
    """Return what `result` scores as a fill of `pattern`, which is 0 if it is illegal."""
    if _fault_of(result, pattern):
        return 0
    return sum(scoring_f(block) for block in result.split(sep) if block in wordset)


def _fault_of(result: str, pattern: str) -> str:
    """Return why a filled row is illegal, or "" if it is legal."""
    if len(result) != len(pattern):
        return f"the fill has {len(result)} cells but the pattern has {len(pattern)}"
    for position, (given, cell) in enumerate(zip(pattern, result), 1):
        if given not in (sep, cell):
            return f"the given letter {given!r} at position {position} became {cell!r}"
    for block in result.split(sep):
        if len(block) > 1 and block not in wordset:
            return f"{block!r} is not one of the words"
    return ""


def play_one_round(pattern: str, scoring_f: Callable[[str], Any]) -> Any:
    """Let the hand-in fill one pattern. Print and return its score."""
    print(f"\nPattern: {pattern}")
    try:
        result = _hand_in().fill_words(pattern, words, scoring_f, minlen, maxlen)
    except Exception as error:
        result, fault = "", f"fill_words failed in {_where(error)}"
    else:
        if not isinstance(result, str):
            sys.exit(f"No total: fill_words returned {result!r:.60}, which is not a string.")
        fault = _fault_of(result, pattern)
    score = score_answer(result, pattern, scoring_f)
    print(f"Result : {result} ({score})")
    if fault:
        print(f"No points: {fault}.", file=sys.stderr)
    return score


def play() -> Any:
    """Play every round. Print and return the total."""
    print(f"One-Dimensional Scrabble tester. Words: {_extras['words']}, {len(wordset):,} kept.")
    print(f"Settings seed={seed}, patlen={patlen}, rounds={rounds}.")
    rng = Random(seed)
    scoring_f = _scoring_function()
    total = sum(play_one_round(create_pattern(patlen, rng), scoring_f) for _ in range(rounds))
    print(total, _hand_in().author(), _hand_in().student_id())
    return total


def _hand_in() -> Any:
    """Return the hand-in. It is imported late, so that it finds this module complete."""
    return importlib.import_module("scrabblerow")


def _where(error: BaseException) -> str:
    """Return the last line of the hand-in that was running, and the error."""
    place = "scrabblerow.py"
    for frame in traceback.extract_tb(error.__traceback__):
        if frame.filename.endswith("scrabblerow.py") and frame.lineno:
            place = f"scrabblerow.py, line {frame.lineno}"
    return f"{place}: {type(error).__name__}: {error}"


def _load(source: str | None = None) -> None:
    """Read the word list that `source` names, or else the usual one.

    A ValueError says what is wrong with the list or with the settings.
    """
    if minlen > maxlen:
        raise ValueError(f"minlen ({minlen}) is above maxlen ({maxlen})")
    if min(patlen, minlen, mb) < 1 or rounds < 0 or not 0 <= bp <= 100:
        raise ValueError("patlen, minlen and mb start at 1, rounds at 0, and bp goes from 0 to 100")
    file = Path(source or os.environ.get("ROWSOLVER_WORDS") or "words_sorted.txt").expanduser()
    text = file.read_text("utf-8-sig", "replace").lower() if file.is_file() else ""
    listed = text.split()
    banned = _extras["ban"]
    _extras["words"] = str(file)
    # A plain list has one word to a line. If a banned word is not in it, that may name a file.
    is_plain = re.fullmatch(f"[{''.join(letter_values)}\n]+", text) and {*banned} <= {*listed}
    if not (is_plain and _extras["scoring"] in _scorings and _extras["alphabet"] == "english"):
        listed, banned = _load_with_rowsolver(source and str(file))
    in_range = sorted(word for word in dict.fromkeys(listed) if minlen <= len(word) <= maxlen)
    if not in_range:
        raise ValueError("the word list has no word from minlen to maxlen letters")
    letter_counts.update(zip(letter_values, map("".join(in_range).count, letter_values)))
    wordset.update({*in_range}.difference(banned))
    words[:] = filter(wordset.__contains__, in_range)


def _load_with_rowsolver(source: str | None) -> tuple[Any, Any]:
    """Return the listed words and the banned ones, and take over the alphabet and the scoring."""
    try:
        from rowsolver import Rules, load_words
        from rowsolver.files.catalog import note_idle_bans, read_bans
    except (ImportError, SyntaxError):
        raise ValueError(
            "put words_sorted.txt in the current folder, or give --words a file with one word "
            "to a line. For anything else, rowsolver must be installed"
        ) from None
    rules = Rules(scoring=_extras["scoring"], alphabet=_extras["alphabet"])
    if _extras["alphabet"] != "english":
        letter_values.clear()
        letter_values.update(rules.alphabet.value_of)
    _scorings.setdefault(_extras["scoring"], rules.score)
    banned = read_bans(_extras["ban"], _extras["fold_accents"], rules.alphabet)
    listed = load_words(source, fold_accents=_extras["fold_accents"], alphabet=rules.alphabet)
    note_idle_bans(banned, listed)
    _extras["words"] = listed.name
    return listed, banned


def _main() -> None:
    """Take the settings from the command line, and play."""
    parser = argparse.ArgumentParser(
        description="Play scrabblerow.py as the course does.",
        epilog="Example: python scrabblerun.py --seed 7777 --patlen 50",
    )
    for name in _NUMBERS:
        parser.add_argument(
            f"--{name}", type=int, default=globals()[name], metavar="N", help="(%(default)s)"
        )
    parser.add_argument(
        "--scoring", metavar="NAME", help="course, letters, squares or FILE.py:FUNCTION"
    )
    parser.add_argument("--ban", action="append", metavar="WORD_OR_FILE")
    parser.add_argument("--fold-accents", action="store_true")
    parser.add_argument("--alphabet", metavar="NAME_OR_FILE")
    parser.add_argument("--words", metavar="FILE", help="a word list's file or name")
    parser.set_defaults(**_extras)
    _extras.update(vars(parser.parse_args()))
    globals().update({name: _extras[name] for name in _NUMBERS})
    logging.basicConfig(format="%(message)s")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]

    # Python looks beside this file first, and not in the current folder.
    played = Path(__file__).resolve().with_name("scrabblerow.py")
    if played.exists() and Path(played.name).exists() and not played.samefile(played.name):
        print(
            f"Note: this plays {played}, not the scrabblerow.py in the current folder. "
            "To try that one, run `rowsolver test`, or copy scrabblerun.py beside it.",
            file=sys.stderr,
        )
    try:
        _load(_extras["words"])
        try:
            _hand_in()
        except Exception as error:
            raise ValueError(f"cannot import {_where(error)}") from error
        play()
        sys.stdout.flush()
    except ValueError as error:
        parser.exit(2, f"Error: {error}.\n")
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # These mean that a pipe was closed.
            raise
        os._exit(0)


if __name__ == "__main__":
    sys.modules["scrabblerun"] = sys.modules[__name__]  # A hand-in must see this run's settings.
    _main()
else:
    _load()
