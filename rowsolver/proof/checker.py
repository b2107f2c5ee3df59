"""Checks a rowsolver certificate. It needs only Python 3.8, and trusts no solver.

    python checker.py CERTIFICATE WORD_LIST [FILE.py:FUNCTION]

The exit status is 0 only for a complete proof. A certificate claims that a fill has a score, and
that no legal fill scores above a bound. The first is easy to check. The second is shown like this:

A fill is a chain of *steps*. A step is a *text* and then a blank, and a text is a word, a lone
given letter or nothing. Charge each step a price for the tiles and the word that it uses up. A
legal fill uses no more than there is. So it scores no more than the best chain at those prices,
plus the price of all that there is to use up. Dynamic programming finds that chain.

Where that total is above the claimed bound, the certificate splits the fills into two *cases* by
what one cell holds, and gives each case prices of its own. The claim is true once no case has a
chain left that could beat the bound.

The file has three parts: reading a certificate, the row that it is about, and `check`.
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

ENGLISH = {  # A certificate of format version 1 names no alphabet, and means this one.
    "letters": "abcdefghijklmnopqrstuvwxyz",
    "capitals": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "values": [1, 3, 3, 2, 1, 4, 2, 4, 1, 8, 5, 1, 3, 1, 1, 3, 10, 1, 1, 1, 1, 4, 4, 8, 4, 10],
    "spellings": {},
}
# Each scoring has a weight for the square of a word's length, and one for its letters' values.
SCORINGS = {"course": (1, 1), "squares": (1, 0), "letters": (0, 1), "own": (0, 0)}
Steps = Any  # {(start, next start): the texts that could stand there}, from left to right


# Reading a certificate. Each field has one spelling, so that a reader cannot mistake its meaning.


def require(condition: object, fault: str) -> None:
    """Refuse the certificate for this `fault`, unless the condition is true."""
    if not condition:
        raise ValueError(fault)


def is_whole(value: Any, least: int) -> bool:
    """Tell whether a value is a whole number from `least` up. True and 4.0 are not."""
    return type(value) is int and value >= least


def is_text(value: Any, form: str) -> bool:
    """Tell whether a value is a string that matches the regular expression `form`."""
    return isinstance(value, str) and bool(re.fullmatch(form, value))


def is_ban(word: Any) -> bool:
    """Tell whether a value is spelt as a banned word must be: in small letters, with no margin."""
    return isinstance(word, str) and word == word.lower().strip() != ""


def parse(text: str | bytes) -> Any:
    """Return what some JSON holds. A repeated key is refused, since readers differ on its value."""

    def once_each(pairs: Any) -> Any:
        for key, count in Counter(key for key, _ in pairs).items():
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
    """Return a table's values for the `needed` keys. Messages call the table by its `name`.

    Any key that is neither needed nor `optional` is refused, since it could change the meaning.
    """
    require(isinstance(table, dict), f"{name} must be a table of keys and values")
    for key in [*needed.split(), *table]:
        require(key in table, f"{name} lacks {key!r}")
        require(key in f"{needed} {optional}".split(), f"{name} has the unknown key {key!r}")
    return [table[key] for key in needed.split()]


def require_form(proof: Any) -> None:
    """Raise ValueError unless a certificate has just the right fields, each in its one spelling."""
    version: Any = proof.get("version") if isinstance(proof, dict) else None
    require(is_whole(version, 1) and version <= 2, "it is no certificate of format version 1 or 2")
    keys = "version pattern fill score bound rules words unit cases"
    _, pattern, fill, score, bound, rules, words, unit, cases = fields(proof, "it", keys)
    keys = "minlen maxlen scoring banned no_repeats tiles"
    stated = fields(rules, "`rules`", keys if version == 1 else f"{keys} alphabet")
    minlen, maxlen, scoring, banned, no_repeats, tiles = stated[:6]

    # The alphabet. Its letters go into regular expressions below, so they may not be signs.
    alphabet = rules.get("alphabet", ENGLISH)
    letters, capitals, values, spellings = fields(alphabet, "`alphabet`", " ".join(ENGLISH))
    require(
        is_text(letters, "[a-z\x80-\U0010ffff]+")
        and is_text(capitals, r"\S+")
        and isinstance(values, list)
        and isinstance(spellings, dict)
        and len({*letters}) == len(letters) == len(capitals) == len(values),
        "`alphabet` needs a capital and a value for each letter",
    )
    require(all(is_whole(value, 0) for value in values), "letter values must be whole, from 0 up")
    for spelling in spellings.values():
        require(is_text(spelling, f"[{letters}]+"), "a spelling has no letters")

    # The problem and the claim
    name, sha256 = fields(words, "`words`", "name sha256")
    require(isinstance(name, str) and is_text(sha256, "[0-9a-f]{64}"), "`words` is misspelt")
    for row in (pattern, fill):
        require(is_text(row, f"[-{letters}]+"), "a row must have only small letters and -")
    require(
        is_whole(minlen, 1) and is_whole(maxlen, minlen),
        "minlen and maxlen must be whole numbers from 1 up, in that order",
    )
    require(scoring in [*SCORINGS], f"the scoring must be one of {', '.join(SCORINGS)}")
    for number in (score, bound):
        require(
            type(number) is int
            or (scoring == "own" and type(number) is float and math.isfinite(number)),
            "the score or the bound is no number of this scoring",
        )
    require(
        isinstance(banned, list) and all(map(is_ban, banned)) and banned == sorted({*banned}),
        "bans must be in small letters, and in order",
    )
    require(type(no_repeats) is bool, "no_repeats must be true or false")
    require(
        tiles is None or (is_text(tiles, f"[?{letters}]*") and [*tiles] == sorted(tiles)),
        "tiles must be null, or each tile spelt out in order, as in '?aab'",
    )

    # The evidence
    require(is_whole(unit, 1), "the unit must be a whole number from 1 up")
    require(isinstance(cases, list), "`cases` must be a list")
    for number, case in enumerate(cases, 1):
        fields(case, f"case {number}", "", "letters words cell holds")
        for kind, form in (("letters", f"[{letters}]"), ("words", f"[{letters}]+")):
            prices = case.get(kind, {})
            require(
                isinstance(prices, dict)
                and all(is_text(key, form) and is_whole(n, 0) for key, n in prices.items()),
                f"case {number} needs whole prices from 0 up, for {kind}",
            )
        if "cell" in case or "holds" in case:
            require(
                is_whole(case.get("cell"), 1)
                and case["cell"] <= len(pattern) + 1
                and is_text(case.get("holds"), f"[-{letters}]"),
                f"case {number} needs a cell of the row, and one symbol that it holds",
            )


def in_words(rules: Any) -> str:
    """Return all of a certificate's rules as text. It proves nothing about other rules."""
    alphabet = rules.get("alphabet", ENGLISH)
    letters = alphabet["letters"]
    text = f"{rules['minlen']} to {rules['maxlen']} letters, {rules['scoring']} scoring"
    if rules["no_repeats"]:
        text += ", no repeats"
    if rules["tiles"] is not None:
        text += f", only the tiles {rules['tiles']!r}"
    if "alphabet" in rules:
        text += ", letter values " + " ".join(map("{}{}".format, letters, alphabet["values"]))
    banned = [word for word in rules["banned"] if is_text(word, f"[{letters}]+")]
    if banned:
        text += "; banned: " + ", ".join(banned)
    return text


# The row


class Row:
    """A pattern under its rules and words. `own` is the scoring, if that is the user's own.

    Each score is multiplied by `scale`, so that all are whole numbers.

    Attributes:
        points: The scaled score of each word that may be played.
        lost: For each letter, the points that are lost when a ? tile stands for it.
        tiles: How many there are of each tile, but no more than the row has blanks.
    """

    def __init__(self, pattern: str, rules: Any, words: list[str], own: Any) -> None:
        require(own or rules["scoring"] != "own", "it has a scoring of its own, so pass that too")
        require(not own or rules["scoring"] == "own", "it is not for a scoring of one's own")
        alphabet = rules.get("alphabet", ENGLISH)
        self.pattern = pattern
        self.rules = rules
        self.letters = letters = alphabet["letters"]

        for_length, for_letters = SCORINGS[rules["scoring"]]
        values = {a: for_letters * value for a, value in zip(letters, alphabet["values"])}
        score = own or (lambda word: for_length * len(word) ** 2 + sum(values[a] for a in word))
        kept = {word for word in words if rules["minlen"] <= len(word) <= rules["maxlen"]}
        scores = {word: score(word) for word in kept - {*rules["banned"]}}
        losses = getattr(own, "letter_values", None) or values

        numbers = {0, *scores.values(), *losses.values()}
        self.scale = 1  # This becomes the least common multiple of their denominators.
        for denominator in {Fraction(n).denominator for n in numbers}:
            self.scale *= denominator // math.gcd(self.scale, denominator)
        whole = {n: int(Fraction(n) * self.scale) for n in numbers}
        self.points = {word: whole[n] for word, n in scores.items()}
        self.lost = {a: whole[losses.get(a, 0)] for a in letters}

        blanks = pattern.count("-")
        tiles = letters * blanks if rules["tiles"] is None else rules["tiles"]
        self.tiles = {tile: min(blanks, tiles.count(tile)) for tile in letters + "?"}

    def placed(self, start: int, text: str) -> list[str]:
        """Return what a text puts into blank cells, if it stands at `start`."""
        return [a for a, cell in zip(text, self.pattern[start : start + len(text)]) if cell == "-"]

    def wilds(self, start: int, text: str) -> list[str]:
        """Return those placed letters of a text for which only a ? tile is left."""
        placed = self.placed(start, text)
        return [a for a in set(placed) - {"-"} for _ in range(placed.count(a) - self.tiles[a])]

    def points_of(self, fill: str) -> int:
        """Return the points of a fill, or raise ValueError if it is not legal."""
        is_kept = all(cell in ("-", letter) for cell, letter in zip(self.pattern, fill))
        require(is_kept and len(fill) == len(self.pattern), "the fill does not fit the pattern")
        for block in re.finditer("[^-]+", fill):
            is_lone_given = block[0] == self.pattern[block.start()]
            is_legal = is_lone_given or block[0] in self.points
            require(is_legal, f"the fill has {block[0]!r}, no word here")
        words = [text for text in fill.split("-") if text in self.points]
        require(not self.rules["no_repeats"] or len({*words}) == len(words), "a word is repeated")
        wilds = self.wilds(0, fill)
        require(len(wilds) <= self.tiles["?"], "the fill needs more tiles than there are")
        return sum(self.points[word] for word in words) - sum(self.lost[a] for a in wilds)

    def steps(self) -> Steps:
        """Return every step that a best fill could have."""
        having: Any = defaultdict(set)  # [length, offset, letter or "-" for any] -> words
        for word in self.points:
            for offset, letter in [(0, "-"), *enumerate(word)]:
                having[len(word), offset, letter].add(word)
        lengths = {0, 1, *map(len, self.points)}
        row = self.pattern + "-"  # Now the first cell has a blank before it too, at index -1.
        found = {}  # Spans that read the same share one list of texts.
        steps = {}
        for start in range(len(row)):
            for length in lengths:
                if row[start - 1] == "-" == row[start + length : start + length + 1]:
                    cells = row[start : start + length]
                    if cells not in found:
                        found[cells] = self.texts_for(start, cells, having)
                    if found[cells]:
                        steps[start, start + length + 1] = found[cells]
        return steps

    def texts_for(self, start: int, cells: str, having: Any) -> list[str]:
        """Return the texts that could stand in the span that reads `cells` from `start` on."""
        sets = [having[len(cells), n, a] for n, a in enumerate(cells) if a != "-"]
        fit = set.intersection(*sorted(sets or [having[len(cells), 0, "-"]], key=len))
        if fit and self.rules["tiles"] is None and not self.rules["no_repeats"]:
            fit = {max(fit, key=self.points.__getitem__)}  # With no side rule, no other can matter.
        texts = [word for word in fit if len(self.wilds(start, word)) <= self.tiles["?"]]
        if len(cells) < 2 and cells != "-" and cells not in fit:
            texts.append(cells)  # This is nothing, or a given letter that is no word.
        return texts

    def reaching(self, steps: Steps, case: Any, unit: int, goal: int) -> Steps:
        """Return the steps of those chains whose bound, at a case's prices, reaches the `goal`.

        The goal is in points, and a price of `unit` is one point.
        """
        letters = Counter(case.get("letters"))
        words = Counter(case.get("words"))
        is_scarce = self.rules["no_repeats"] and words.keys() <= self.points.keys()
        require(is_scarce or not words, "only a word that cannot be repeated may have a price")
        # A ? tile is worth the price of the letter for which it gains the most.
        wild = max(0, *(letters[a] - unit * self.lost[a] for a in self.letters))
        supply = sum(letters[a] * self.tiles[a] for a in self.letters)
        supply += wild * self.tiles["?"] + sum(words.values())

        # From the left: the best chain up to each start, with the price of the whole supply.
        before = {0: supply}
        nets = {}  # These are the values of the texts, less their prices, for each list of texts.
        for (start, end), texts in steps.items():
            if id(texts) not in nets:
                costs = (words[t] + sum(letters[a] for a in self.placed(start, t)) for t in texts)
                nets[id(texts)] = [unit * self.points.get(t, 0) - n for t, n in zip(texts, costs)]
            if start in before:
                total = before[start] + max(nets[id(texts)])
                before[end] = max(total, before.get(end, total))

        # From the right: the best chain after each start. A text must make up what both lack.
        after = {len(self.pattern) + 1: 0}
        kept = {}
        for (start, end), texts in reversed(steps.items()):
            if start in before and end in after:
                values = nets[id(texts)]
                total = max(values) + after[end]
                after[start] = max(total, after.get(start, total))
                least = unit * goal - before[start] - after[end]
                kept[start, end] = [text for text, net in zip(texts, values) if net >= least]
        return {span: texts for span, texts in reversed(kept.items()) if texts}


# The check


def checksum(words: Any) -> str:
    """Return the SHA-256 by which a certificate names its word list."""
    return hashlib.sha256("\n".join(sorted(set(words))).encode()).hexdigest()


def part(steps: Steps, cell: int, symbol: str, holds: bool) -> Steps:
    """Return the steps that let a cell hold the symbol if `holds`, or else hold another."""
    kept = dict(steps)
    for (start, end), texts in steps.items():
        if start <= cell < end:
            kept[start, end] = [t for t in texts if (f"{t}-"[cell - start] == symbol) == holds]
    return {span: texts for span, texts in kept.items() if texts}


def check(proof: Any, words: list[str], own_scoring: Any = None) -> None:
    """Raise ValueError, unless the fill has its `score` and no legal fill beats the `bound`."""
    require_form(proof)
    require(
        proof["words"]["sha256"] == checksum(words),
        f"this is the wrong word list: the certificate is for {proof['words']['name']!r}",
    )
    letters = proof["rules"].get("alphabet", ENGLISH)["letters"]
    require(set("".join(words)) <= set(letters), "the word list has letters outside the alphabet")

    row = Row(proof["pattern"], proof["rules"], words, own_scoring)
    points = row.points_of(proof["fill"])
    score = points / row.scale if points % row.scale else points // row.scale
    require(proof["score"] == score, f"the fill scores {score}, not {proof['score']}")
    require(proof["bound"] >= score, "the bound is below the score")
    # A float may have rounded the score. A bound that is written the same means the exact score.
    bound = points if proof["bound"] == score else math.floor(Fraction(proof["bound"]) * row.scale)

    waiting = [row.steps()]  # This is a stack, with the steps of each case that is still to come.
    for number, case in enumerate(proof["cases"], 1):
        require(waiting, f"case {number} is one too many")
        steps = row.reaching(waiting.pop(), case, proof["unit"], bound + 1)
        if "cell" in case:
            for holds in (False, True):
                waiting.append(part(steps, case["cell"] - 1, case["holds"], holds))
        else:
            require(not steps, f"case {number} does not show the bound")
    require(not waiting, "some cases are missing")


def main(certificate: str = "", word_list: str = "", scoring: str = "") -> None:
    """Check the certificate in one file against the words in another, and print what it shows."""
    require(word_list, "name a certificate, and a word list with one word to a line")
    proof = parse(Path(certificate).read_bytes())
    require_form(proof)

    # Read the words as rowsolver does: in small letters, respelt, and only those of the alphabet.
    alphabet = proof["rules"].get("alphabet", ENGLISH)
    text = normalize("NFC", Path(word_list).read_bytes().decode("utf-8-sig", "replace"))
    text = text.translate(str.maketrans(alphabet["capitals"], alphabet["letters"])).lower()
    for written, played in alphabet["spellings"].items():
        text = text.replace(written, played)
    words = re.findall(rf"(?m)^[{alphabet['letters']}]+(?=\r?$)", text)

    file, _, function = scoring.rpartition(":")
    check(proof, words, runpy.run_path(file)[function] if scoring else None)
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
