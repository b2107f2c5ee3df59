"""Checks a rowsolver certificate. It needs only Python 3.8, and trusts no solver.

    python checker.py CERTIFICATE WORD_LIST [FILE.py:FUNCTION]

A fill is a chain of *steps*: a word, a lone given letter or nothing, and then a blank. Charge each
step a price for the tiles and the word that it uses up. The best chain at those prices, plus the
price of all that there is to use up, is a bound: no legal fill scores more. Where that bound is too
high, the certificate splits the fills in two, by what one cell holds, and prices each case again.
The exit status is 0 only for a complete proof.
"""

from __future__ import annotations

import hashlib
import json
import math
import re
import runpy
import sys
from collections import Counter, defaultdict
from fractions import Fraction
from pathlib import Path
from typing import Any
from unicodedata import normalize

ENGLISH = {  # of format version 1, which names no alphabet
    "letters": "abcdefghijklmnopqrstuvwxyz",
    "capitals": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "values": [int(digit, 16) for digit in "1332142418513113a11114484a"],
    "spellings": {},
}
SCORINGS = {"course": (1, 1), "squares": (1, 0), "letters": (0, 1), "own": (0, 0)}  # length², value
Steps = Any  # {(start, next start): the texts that could stand there}, from left to right


def require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def checksum(words: Any) -> str:
    return hashlib.sha256("\n".join(sorted(set(words))).encode()).hexdigest()


def is_whole(value: Any, least: int) -> bool:
    return type(value) is int and value >= least


def is_ban(word: Any) -> bool:
    return isinstance(word, str) and word == word.lower().strip() != ""


def is_text(value: Any, form: str) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(form, value))


def parse(text: str | bytes) -> Any:
    def once_each(pairs: Any) -> Any:
        [(key, count)] = Counter(key for key, _ in pairs).most_common(1) or [("", 1)]
        if count > 1:
            raise KeyError(key)
        return dict(pairs)

    try:
        return json.loads(text, object_pairs_hook=once_each)
    except KeyError as error:
        raise ValueError(f"it has the key {error} twice") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is cut off, or is no JSON ({error})") from None


def fields(table: Any, name: str, needed: str, optional: str = "") -> list[Any]:
    """The values of the needed keys. Any key that we do not know could change the meaning."""
    require(isinstance(table, dict), f"{name} must be a table of keys and values")
    for key in [*needed.split(), *table]:
        require(key in table, f"{name} lacks {key!r}")
        require(key in f"{needed} {optional}".split(), f"{name} has the unknown key {key!r}")
    return [table[key] for key in needed.split()]


def require_form(proof: Any) -> None:
    """Each field has one spelling, so that it means to a reader what it means here."""
    version: Any = proof.get("version") if isinstance(proof, dict) else None
    require(is_whole(version, 1) and version <= 2, "it is no certificate of format version 1 or 2")
    keys = "version pattern fill score bound rules words unit cases"
    _, pattern, fill, score, bound, rules, words, unit, cases = fields(proof, "it", keys)
    keys = "minlen maxlen scoring banned no_repeats tiles"
    told = fields(rules, "`rules`", keys if version == 1 else f"{keys} alphabet")
    minlen, maxlen, scoring, banned, no_repeats, tiles = told[:6]
    alphabet = rules.get("alphabet", ENGLISH)
    letters, capitals, values, spellings = fields(alphabet, "`alphabet`", " ".join(ENGLISH))
    is_letters = is_text(letters, "[a-z\x80-\U0010ffff]+") and is_text(capitals, r"\S+")
    is_shaped = is_letters and isinstance(values, list) and isinstance(spellings, dict)
    require(
        is_shaped and len({*letters}) == len(letters) == len(capitals) == len(values),
        "`alphabet` needs a capital and a value for each letter",
    )
    require(all(is_whole(value, 0) for value in values), "letter values must be whole, from 0 up")
    require(
        all(is_text(n, f"[{letters}]+") for n in spellings.values()), "a spelling has no letters"
    )
    name, sha256 = fields(words, "`words`", "name sha256")
    require(isinstance(name, str) and is_text(sha256, "[0-9a-f]{64}"), "`words` is misspelt")
    for row in (pattern, fill):
        require(is_text(row, f"[-{letters}]+"), "a row must have only small letters and -")
    is_range = is_whole(minlen, 1) and is_whole(maxlen, minlen)
    require(is_range, "minlen and maxlen must be whole numbers from 1 up, in that order")
    require(scoring in [*SCORINGS], f"the scoring must be one of {', '.join(SCORINGS)}")
    for number in (score, bound):
        is_float = scoring == "own" and type(number) is float and math.isfinite(number)
        require(
            type(number) is int or is_float, "the score or the bound is no number of this scoring"
        )
    is_listed = isinstance(banned, list) and all(map(is_ban, banned))
    require(
        is_listed and banned == sorted({*banned}), "bans must be in small letters, and in order"
    )
    require(type(no_repeats) is bool, "no_repeats must be true or false")
    is_spelt = tiles is None or (is_text(tiles, f"[?{letters}]*") and [*tiles] == sorted(tiles))
    require(is_spelt, "tiles must be null, or each tile spelt out in order, as in '?aab'")
    require(is_whole(unit, 1), "the unit must be a whole number from 1 up")
    require(isinstance(cases, list), "`cases` must be a list")
    for number, case in enumerate(cases, 1):
        fields(case, f"case {number}", "", "letters words cell holds")
        for kind, form in (("letters", f"[{letters}]"), ("words", f"[{letters}]+")):
            prices = case.get(kind, {})
            fault = f"case {number} needs whole prices from 0 up, for {kind}"
            require(isinstance(prices, dict), fault)
            require(all(is_text(k, form) and is_whole(n, 0) for k, n in prices.items()), fault)
        if "cell" in case or "holds" in case:
            is_cell = is_whole(case.get("cell"), 1) and case["cell"] <= len(pattern) + 1
            is_split = is_cell and is_text(case.get("holds"), f"[-{letters}]")
            require(
                is_split, f"case {number} needs a cell of the row, and one symbol that it holds"
            )


def in_words(rules: Any) -> str:
    """All of them: a certificate proves nothing about other rules."""
    parts = [f"{rules['minlen']} to {rules['maxlen']} letters", f"{rules['scoring']} scoring"]
    parts += ["no repeats"] if rules["no_repeats"] else []
    parts += [] if rules["tiles"] is None else [f"only the tiles {rules['tiles']!r}"]
    alphabet = rules.get("alphabet", ENGLISH)
    letters, values = (
        alphabet["letters"],
        map("{}{}".format, alphabet["letters"], alphabet["values"]),
    )
    parts += [f"letter values {' '.join(values)}"] if "alphabet" in rules else []
    banned = ", ".join(word for word in rules["banned"] if is_text(word, f"[{letters}]+"))
    return ", ".join(parts) + (banned and f"; banned: {banned}")


class Row:
    """A pattern under its rules. Each score is multiplied by `scale`, to give whole `points`."""

    def __init__(self, pattern: str, rules: Any, words: list[str], own: Any) -> None:
        require(own or rules["scoring"] != "own", "it has a scoring of its own, so pass that too")
        require(not own or rules["scoring"] == "own", "it is not for a scoring of one's own")
        alphabet = rules.get("alphabet", ENGLISH)
        self.letters = letters = alphabet["letters"]
        worth = dict(zip(letters, alphabet["values"]))
        (square, value), lengths = SCORINGS[rules["scoring"]], (rules["minlen"], rules["maxlen"])
        score = own or (lambda word: square * len(word) ** 2 + value * sum(worth[a] for a in word))
        values = getattr(own, "letter_values", None) or {a: value * worth[a] for a in letters}
        kept = {w for w in words if lengths[0] <= len(w) <= lengths[1]} - {*rules["banned"]}
        scores, self.scale = {word: score(word) for word in kept}, 1
        for denominator in {Fraction(n).denominator for n in {*scores.values(), *values.values()}}:
            self.scale *= denominator // math.gcd(self.scale, denominator)
        whole = {n: int(Fraction(n) * self.scale) for n in {0, *scores.values(), *values.values()}}
        self.points = {word: whole[n] for word, n in scores.items()}
        self.lost = {a: whole[values.get(a, 0)] for a in letters}  # when a ? tile stands for it
        self.pattern, self.rules, blanks = pattern, rules, pattern.count("-")
        tiles = letters * blanks if rules["tiles"] is None else rules["tiles"]
        self.tiles = {tile: min(blanks, tiles.count(tile)) for tile in letters + "?"}

    def placed(self, start: int, text: str) -> list[str]:
        return [a for a, cell in zip(text, self.pattern[start : start + len(text)]) if cell == "-"]

    def wilds(self, start: int, text: str) -> list[str]:
        """The letters for which only a ? tile is left."""
        placed = self.placed(start, text)
        return [a for a in set(placed) - {"-"} for _ in range(placed.count(a) - self.tiles[a])]

    def points_of(self, fill: str) -> int:
        is_kept = all(cell in ("-", letter) for cell, letter in zip(self.pattern, fill))
        require(is_kept and len(fill) == len(self.pattern), "the fill does not fit the pattern")
        for block in re.finditer("[^-]+", fill):
            is_given = block[0] == self.pattern[block.start()]
            require(is_given or block[0] in self.points, f"the fill has {block[0]!r}, no word here")
        words, wilds = [t for t in fill.split("-") if t in self.points], self.wilds(0, fill)
        require(not self.rules["no_repeats"] or len({*words}) == len(words), "a word is repeated")
        require(len(wilds) <= self.tiles["?"], "the fill needs more tiles than there are")
        return sum(self.points[word] for word in words) - sum(self.lost[a] for a in wilds)

    def steps(self) -> Steps:
        having: Any = defaultdict(set)  # [length, offset, letter or "-" for any] -> words
        for word in self.points:
            for offset, letter in [(0, "-"), *enumerate(word)]:
                having[len(word), offset, letter].add(word)
        found, steps, row, lengths = {}, {}, self.pattern + "-", {0, 1, *map(len, self.points)}
        for start in (start for start in range(len(row)) if row[start - 1] == "-"):
            for length in (n for n in lengths if row[start + n : start + n + 1] == "-"):
                if (cells := row[start : start + length]) not in found:
                    sets = [having[length, n, a] for n, a in enumerate(cells) if a != "-"]
                    fit = set.intersection(*sorted(sets or [having[length, 0, "-"]], key=len))
                    if fit and self.rules["tiles"] is None and not self.rules["no_repeats"]:
                        fit = {max(fit, key=self.points.__getitem__)}  # no other can matter
                    found[cells] = [w for w in fit if len(self.wilds(start, w)) <= self.tiles["?"]]
                    found[cells] += [cells] * (length < 2 and cells not in ("-", *fit))
                if found[cells]:
                    steps[start, start + length + 1] = found[cells]
        return steps

    def reaching(self, steps: Steps, case: Any, unit: int, goal: int) -> Steps:
        """The steps of the chains whose bound reaches the goal. A point is `unit` of a price."""
        letters, words = Counter(case.get("letters")), Counter(case.get("words"))
        is_scarce = self.rules["no_repeats"] and words.keys() <= self.points.keys()
        require(is_scarce or not words, "only a word that cannot be repeated may have a price")
        wilds = self.tiles["?"] * max(0, *(letters[a] - unit * self.lost[a] for a in self.letters))
        supply = sum(letters[a] * self.tiles[a] for a in self.letters) + wilds + sum(words.values())
        before, after, nets, kept = {0: supply}, {len(self.pattern) + 1: 0}, {}, {}
        for (start, end), texts in steps.items():
            if id(texts) not in nets:  # spans that read the same share one list
                costs = (words[t] + sum(letters[a] for a in self.placed(start, t)) for t in texts)
                nets[id(texts)] = [unit * self.points.get(t, 0) - n for t, n in zip(texts, costs)]
            if start in before:
                total = before[start] + max(nets[id(texts)])
                before[end] = max(total, before.get(end, total))
        for (start, end), texts in reversed(steps.items()):
            if start in before and end in after:
                values, least = nets[id(texts)], unit * goal - before[start] - after[end]
                total = max(values) + after[end]
                after[start] = max(total, after.get(start, total))
                kept[start, end] = [text for text, net in zip(texts, values) if net >= least]
        return {span: texts for span, texts in reversed(kept.items()) if texts}


def part(steps: Steps, cell: int, symbol: str, holds: bool) -> Steps:
    """The steps that let the cell hold the symbol; or else those that let it hold another."""
    kept = dict(steps)
    for (start, end), texts in steps.items():
        if start <= cell < end:
            kept[start, end] = [t for t in texts if (f"{t}-"[cell - start] == symbol) == holds]
    return {span: texts for span, texts in kept.items() if texts}


def check(proof: Any, words: list[str], own_scoring: Any = None) -> None:
    """Raises ValueError, unless the fill has its `score` and no legal fill beats `bound`."""
    require_form(proof)
    wrong = f"this is the wrong word list: the certificate is for {proof['words']['name']!r}"
    require(proof["words"]["sha256"] == checksum(words), wrong)
    letters = proof["rules"].get("alphabet", ENGLISH)["letters"]
    require(set("".join(words)) <= set(letters), "the word list has letters outside the alphabet")
    row = Row(proof["pattern"], proof["rules"], words, own_scoring)
    points = row.points_of(proof["fill"])
    score = points / row.scale if points % row.scale else points // row.scale
    require(proof["score"] == score, f"the fill scores {score}, not {proof['score']}")
    bound = points if proof["bound"] == score else math.floor(Fraction(proof["bound"]) * row.scale)
    require(proof["bound"] >= score, "the bound is below the score")
    waiting = [row.steps()]
    for number, case in enumerate(proof["cases"], 1):
        require(waiting, f"case {number} is one too many")
        steps = row.reaching(waiting.pop(), case, proof["unit"], bound + 1)
        require("cell" in case or not steps, f"case {number} does not show the bound")
        if "cell" in case:
            waiting += [part(steps, case["cell"] - 1, case["holds"], h) for h in (False, True)]
    require(not waiting, "some cases are missing")


def main(certificate: str = "", word_list: str = "", scoring: str = "") -> None:
    require(word_list, "name a certificate, and a word list with one word to a line")
    proof, data = parse(Path(certificate).read_bytes()), Path(word_list).read_bytes()
    require_form(proof)
    alphabet = proof["rules"].get("alphabet", ENGLISH)
    text = normalize("NFC", data.decode("utf-8-sig", "replace"))
    text = text.translate(str.maketrans(alphabet["capitals"], alphabet["letters"])).lower()
    for written, played in alphabet["spellings"].items():
        text = text.replace(written, played)
    listed = re.findall(rf"(?m)^[{alphabet['letters']}]+(?=\r?$)", text)
    file, _, function = scoring.rpartition(":")
    check(proof, listed, runpy.run_path(file)[function] if scoring else None)
    print(f"Rules: {in_words(proof['rules'])}.\nPattern: {proof['pattern']}")
    print(f"{proof['fill']} scores {proof['score']}, and no fill scores above {proof['bound']}.")
    if proof["score"] != proof["bound"]:
        sys.exit("That is no proof that the fill is optimal.")
    print("Valid: the fill is optimal.")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception as error:
        sys.exit(f"NOT valid: {error}.")
