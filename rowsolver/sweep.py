"""A sweep: lists of settings, of which every combination is run."""

import logging
import re
from dataclasses import dataclass, field, replace
from itertools import product

from rowsolver import limits
from rowsolver.errors import InputError
from rowsolver.rules import Rules
from rowsolver.seeded import Settings

log = logging.getLogger(__name__)

NAMES = ("minlen", "maxlen", "patlen", "mb", "bp")


@dataclass(frozen=True)
class Combination:
    """`swept` has the settings that differ within the sweep."""

    rules: Rules
    settings: Settings
    swept: dict[str, int] = field(default_factory=dict)

    def __str__(self) -> str:
        return ", ".join(f"{name} {value}" for name, value in self.swept.items())


def combinations(rules: Rules, rounds: int, **lists: str) -> list[Combination]:
    """From a list such as "20,40" for each of NAMES. Those of equal rules stand together."""
    values = {name: _numbers(name, lists[name]) for name in NAMES}
    found = []
    for number, chosen in enumerate(product(*values.values()), 1):
        limits.require_between("the number of combinations", number, 1, limits.COMBINATIONS)
        minlen, maxlen, patlen, mb, bp = chosen
        if minlen <= maxlen or min(values["minlen"]) > max(values["maxlen"]):
            swept = {
                name: n for name, n in zip(NAMES, chosen, strict=True) if len(values[name]) > 1
            }
            lengths = replace(rules, minlen=minlen, maxlen=maxlen)
            found.append(Combination(lengths, Settings(patlen, rounds, mb, bp), swept))
    if len(found) < number:
        log.warning(f"Left out {number - len(found)} combination(s) with minlen above maxlen.")
    return found


def _numbers(name: str, text: str) -> list[int]:
    parts = [part.strip() for part in text.split(",")]
    if not all(re.fullmatch(r"[-+]?[0-9]{1,18}(_[0-9]{3})*", part) for part in parts):
        raise InputError(f"--{name} takes whole numbers with commas between, not {text!r}")
    return list(dict.fromkeys(map(int, parts)))
