"""A sweep: lists of settings, of which every combination is run."""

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
from rowsolver.files.columns import counted
from rowsolver.files.wordlist import WordList
from rowsolver.rules import COURSE_RULES, Rules
from rowsolver.seeded import Settings

log = logging.getLogger(__name__)

Values = int | str | Iterable[int]  # a string is as it is typed: "20,40"


@dataclass(frozen=True)
class Combination:
    """`swept` has the settings that differ within the sweep."""

    rules: Rules
    settings: Settings
    swept: dict[str, int] = field(default_factory=dict)

    def __str__(self) -> str:
        return ", ".join(f"{name} {value}" for name, value in self.swept.items())


def described(combinations: Sequence[Combination], words: WordList) -> dict[str, object]:
    """For a file's metadata."""
    settings = [
        {
            "minlen": each.rules.minlen,
            "maxlen": each.rules.maxlen,
            "scoring": each.rules.score.name,
            "ban": sorted(each.rules.banned),
            **vars(each.settings),
        }
        for each in combinations
    ]
    alphabet = combinations[0].rules.alphabet
    own = {} if alphabet == ENGLISH else {"alphabet": alphabet.record()}
    return {"settings": settings, "words": {"name": words.name, "sha256": words.sha256}, **own}


def sweep(rules: Rules = COURSE_RULES, rounds: int = 10, **lists: Values) -> list[Combination]:
    """Every combination of the values for `minlen`, `maxlen`, `patlen`, `mb` and `bp`."""
    usual = {"minlen": rules.minlen, "maxlen": rules.maxlen, **vars(Settings())}
    del usual["rounds"]
    if unknown := lists.keys() - usual:
        raise InputError(f"a sweep takes {', '.join(usual)}, but not {min(unknown)}")
    values = {name: _numbers(name, lists.get(name, usual[name])) for name in usual}
    count, found = math.prod(map(len, values.values())), []
    limits.require_between("the number of combinations", count, 1, limits.COMBINATIONS)
    for chosen in product(*values.values()):
        minlen, maxlen, patlen, mb, bp = chosen
        if minlen <= maxlen or min(values["minlen"]) > max(values["maxlen"]):
            swept = {key: n for key, n in zip(values, chosen, strict=True) if values[key][1:]}
            lengths = replace(rules, minlen=minlen, maxlen=maxlen)
            found.append(Combination(lengths, Settings(patlen, rounds, mb, bp), swept))
    if lost := count - len(found):
        log.warning(f"Left out {counted(lost, 'combination')} with minlen above maxlen.")
    return found


def _numbers(name: str, values: Values) -> list[int]:
    if isinstance(values, str):
        parts = values.split(",")
        if not all(re.fullmatch(r"\s*[-+]?[0-9]{1,18}(_[0-9]{3})*\s*", part) for part in parts):
            raise InputError(f"--{name} takes whole numbers with commas between, not {values!r}")
        values = map(int, parts)
    numbers = dict.fromkeys(values) if isinstance(values, Iterable) else [values]
    return [int(number) if isinstance(number, Integral) else number for number in numbers]
