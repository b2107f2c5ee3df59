"""A sweep gives several values for some settings, and `batch` or `compare` runs every combination.

For example, `sweep(patlen=[20, 40], minlen=[2, 4])` has four combinations.
"""

import logging
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from numbers import Integral

from rowsolver import limits
from rowsolver.alphabet import ENGLISH
from rowsolver.errors import InputError
from rowsolver.files.columns import counted, printable
from rowsolver.files.wordlist import WordList
from rowsolver.rules import COURSE_RULES, Rules, rules_for
from rowsolver.seeded import Settings

log = logging.getLogger(__name__)

Values = int | str | Iterable[int]  # A string is as it is typed: "20,40".


@dataclass(frozen=True)
class Combination:
    """One setting of a sweep. `swept` has its values of those that differ within the sweep."""

    rules: Rules
    settings: Settings
    swept: dict[str, int | str] = field(default_factory=dict)
    words: WordList | None = None  # if the sweep has lists of its own

    def __str__(self) -> str:
        return ", ".join(f"{name} {value}" for name, value in self.swept.items())


def with_words(combinations: Iterable[Combination], words: WordList) -> list[Combination]:
    """Return the combinations, each with its list (by default `words`) and its alphabet."""
    return [
        replace(each, rules=rules_for(own, each.rules), words=own)
        for each in combinations
        for own in [words if each.words is None else each.words]
    ]


def lists_of(combinations: Iterable[Combination]) -> list[WordList]:
    """Return each word list of a sweep once. Seeded patterns are drawn from the first."""
    return [*dict.fromkeys(each.words for each in combinations if each.words is not None)]


def described(combinations: Sequence[Combination]) -> dict[str, object]:
    """Return what a file's metadata says of a sweep."""
    lists = {
        words: {"name": words.name, "sha256": words.sha256} for words in lists_of(combinations)
    }
    settings = [
        {
            "minlen": each.rules.minlen,
            "maxlen": each.rules.maxlen,
            "scoring": each.rules.score.name,
            "ban": sorted(each.rules.banned),
            **vars(each.settings),
            **({"words": lists[each.words]} if each.words and "words" in each.swept else {}),
        }
        for each in combinations
    ]
    alphabet = combinations[0].rules.alphabet
    own = {} if alphabet == ENGLISH else {"alphabet": alphabet.record()}
    return {"settings": settings, "words": next(iter(lists.values())), **own}


def sweep(
    rules: Rules = COURSE_RULES,
    rounds: int = 10,
    *,
    words: Sequence[WordList] = (),
    **lists: Values,
) -> list[Combination]:
    """Return every combination of the values for `minlen`, `maxlen`, `patlen`, `mb` and `bp`.

    With several lists of `words`, all that is done for each list in turn.
    """
    if not all(isinstance(each, WordList) for each in words):
        raise InputError("a sweep takes words=[load_words(a), load_words(b)]")
    if len({each.name for each in words}) < len(words):
        raise InputError("the word lists of a sweep must have different names")
    usual = {"minlen": rules.minlen, "maxlen": rules.maxlen, **vars(Settings())}
    del usual["rounds"]
    if unknown := lists.keys() - usual:
        raise InputError(f"a sweep takes {', '.join(usual)}, but not {min(unknown)}")
    values = {name: _numbers(name, lists.get(name, usual[name])) for name in usual}
    count, found = math.prod(map(len, values.values())), []
    limits.require_between(
        "the number of combinations", count * max(1, len(words)), 1, limits.COMBINATIONS
    )
    for chosen in product(*values.values()):
        minlen, maxlen, patlen, mb, bp = chosen
        # If no combination at all has its lengths in order, Rules refuses the first.
        if minlen <= maxlen or min(values["minlen"]) > max(values["maxlen"]):
            swept: dict[str, int | str]
            swept = {key: n for key, n in zip(values, chosen, strict=True) if len(values[key]) > 1}
            lengths = replace(rules, minlen=minlen, maxlen=maxlen)
            found.append(Combination(lengths, Settings(patlen, rounds, mb, bp), swept))
    if lost := count - len(found):
        log.warning(f"Left out {counted(lost, 'combination')} with minlen above maxlen.")
    if len(words) < 2:
        return with_words(found, words[0]) if words else found
    return [
        replace(each, swept={"words": printable(own.name), **each.swept})
        for own in words
        for each in with_words(found, own)
    ]


def _numbers(name: str, values: Values) -> list[int]:
    """Return a setting's distinct values, which may be one number, several, or typed text."""
    if isinstance(values, str):
        parts = values.split(",")
        if not all(re.fullmatch(r"\s*[-+]?[0-9]{1,18}(_[0-9]{3})*\s*", part) for part in parts):
            raise InputError(f"--{name} takes whole numbers with commas between, not {values!r}")
        values = map(int, parts)
    numbers = dict.fromkeys(values) if isinstance(values, Iterable) else [values]
    return [int(number) if isinstance(number, Integral) else number for number in numbers]
