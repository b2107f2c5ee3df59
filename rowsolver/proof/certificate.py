"""Writing a certificate. docs/proofs.md has the format."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.engines import Engines
from rowsolver.engines.candidates import Matcher
from rowsolver.engines.deadline import Deadline, Overtime
from rowsolver.engines.incumbent import Incumbent
from rowsolver.engines.points import exact_score, rounded_up
from rowsolver.engines.problem import Problem
from rowsolver.engines.side_rules.branching import Tree
from rowsolver.engines.side_rules.root import relax
from rowsolver.errors import InputError
from rowsolver.fill import Fill
from rowsolver.options import SolveOptions
from rowsolver.proof.checker import checksum, is_ban
from rowsolver.referee import Referee
from rowsolver.scoring import Formula
from rowsolver.side_rules import SideRules

_NO_PRICES = {"unit": 1, "cases": [{}]}  # the checker's own DP is then the whole proof


def certificate_of(
    engines: Engines, fill: Fill, side_rules: SideRules, options: SolveOptions
) -> dict[str, Any]:
    """Under side rules, the search for evidence may find a better fill. Then that is certified."""
    words, rules = engines.vocabulary.word_list, engines.vocabulary.rules
    blocks = {block for block in fill.row.split("-") if block in words}
    if not (ruling := Referee(blocks, rules).check(fill.pattern, fill.row, side_rules)).legal:
        raise InputError(f"the fill is {ruling}")
    supply = side_rules.supply(rules)
    return {
        "version": 1 if rules.alphabet == ENGLISH else 2,
        "pattern": fill.pattern,
        "rules": {
            "minlen": rules.minlen,
            "maxlen": rules.maxlen,
            "scoring": rules.score.name if isinstance(rules.score, Formula) else "own",
            "banned": sorted(filter(is_ban, rules.banned)),
            "no_repeats": side_rules.no_repeats,
            "tiles": None if supply is None else "".join(sorted(supply.elements())),
            **({} if rules.alphabet == ENGLISH else {"alphabet": _as_json(rules.alphabet)}),
        },
        "words": {"name": words.name, "sha256": checksum(words)},
        **(_by_cases(engines, fill, side_rules, options) if side_rules else _plain(engines, fill)),
    }


def _as_json(alphabet: Alphabet) -> dict[str, Any]:
    told = {"letters": alphabet.letters, "capitals": alphabet.capitals}
    return told | {"values": [*alphabet.values], "spellings": dict(alphabet.spellings)}


def _exact(engines: Engines, fill: Fill) -> Fraction:
    return Fraction(sum(exact_score(w.word, engines.vocabulary.rules.score) for w in fill.words))


def _plain(engines: Engines, fill: Fill) -> dict[str, Any]:
    optimum = _exact(engines, engines.dp.solve(fill.pattern))
    return _claim(fill.row, _exact(engines, fill), optimum) | _NO_PRICES


def _by_cases(
    engines: Engines, fill: Fill, side_rules: SideRules, options: SolveOptions
) -> dict[str, Any]:
    matcher = engines.matcher
    deadline = Deadline(options.time_limit)
    best = Incumbent(
        Problem(fill.pattern, side_rules, engines.vocabulary, matcher, deadline), options
    )
    best.offer(fill.row)
    tree = None
    with suppress(Overtime):
        # The checker knows no shortcut, so this search must have every word that tiles allow.
        tree = Tree(best, relax(best, best.problem.affordable))
        for _ in tree.grow():
            pass
    assert best.row is not None and best.points is not None
    if not tree:
        bound = Fraction(best.problem.plain_bound, matcher.scale)
        return _claim(best.row, Fraction(best.points, matcher.scale), bound) | _NO_PRICES
    units = tree.units
    leaves = (units.as_points(case.bound) for case in tree.cases() if not case.parts)
    score, bound = (Fraction(n, matcher.scale) for n in (best.points, max(best.points, *leaves)))
    evidence = {
        "unit": 1 << max(0, units.shift),
        "cases": [*_cases(tree, matcher, units.shift)],
    }
    is_open = bound > score and min(matcher.forfeits) >= 0
    if is_open and _exact(engines, engines.dp.solve(fill.pattern)) == score:
        bound, evidence = score, _NO_PRICES  # rounding hid that the side rules cost nothing
    return _claim(best.row, score, bound) | evidence


def _cases(tree: Tree, matcher: Matcher, shift: int) -> Iterator[dict[str, Any]]:
    up, words = max(0, -shift), matcher.words
    for case in tree.cases():
        letters = zip(matcher.alphabet.letters, case.letter_prices.tolist(), strict=True)
        fields = {
            "letters": {letter: price << up for letter, price in letters if price},
            "words": {words[word]: price << up for word, price in case.word_prices.tolist()},
        }
        split = {"cell": case.split[0] + 1, "holds": case.split[1]} if case.split else {}
        yield {name: prices for name, prices in fields.items() if prices} | split


def _plainly(exact: Fraction) -> float:
    return int(exact) if exact.denominator == 1 else float(exact)


def _claim(row: str, score: Fraction, bound: Fraction) -> dict[str, Any]:
    """A bound that is not the score is rounded up, and never so that it looks like the score."""
    claimed = _plainly(score) if bound == score else rounded_up(bound)
    if bound > score and claimed <= _plainly(score):
        claimed = math.nextafter(_plainly(score), math.inf)
    return {"fill": row, "score": _plainly(score), "bound": claimed}
