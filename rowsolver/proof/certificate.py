"""Writing a certificate. docs/proofs.md has the format."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.engines import Engines
from rowsolver.errors import InputError, Overtime
from rowsolver.fill import Fill
from rowsolver.options import SolveOptions
from rowsolver.proof.checker import checksum, is_ban
from rowsolver.rules import SideRules
from rowsolver.scoring import Formula
from rowsolver.side_rules.branching import Tree, relax
from rowsolver.side_rules.problem import Problem
from rowsolver.vocabulary import rounded_up

_NO_PRICES = {"unit": 1, "cases": [{}]}  # the checker's own DP is then the whole proof


def certificate_of(
    engines: Engines, fill: Fill, side_rules: SideRules, options: SolveOptions
) -> dict[str, Any]:
    """Under side rules, the search for evidence may find a better fill. Then that is certified."""
    words, rules = engines.vocabulary.word_list, engines.vocabulary.rules
    if not (ruling := engines.vocabulary.referee.check(fill.pattern, fill.row, side_rules)).legal:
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
    return Fraction(engines.vocabulary.exact_total(fill.row))


def _plain(engines: Engines, fill: Fill) -> dict[str, Any]:
    optimum = _exact(engines, engines.dp.solve(fill.pattern))
    return _claim(fill.row, _exact(engines, fill), optimum) | _NO_PRICES


def _by_cases(
    engines: Engines, fill: Fill, side_rules: SideRules, options: SolveOptions
) -> dict[str, Any]:
    problem, scale, tree = (
        engines.problem(fill.pattern, side_rules, options),
        engines.matcher.scale,
        None,
    )
    bounds, evidence = [problem.bound or 0], _NO_PRICES
    problem.offer(fill.row)
    with suppress(Overtime):
        # The checker knows no shortcut, so this search must have every word that tiles allow.
        tree = Tree(relax(problem, problem.affordable))
        for _ in tree.grow():
            pass
    if tree:
        bounds = [problem.most_points(case.bound) for case in tree.cases() if not case.parts]
        evidence = {"unit": 1 << max(0, problem.shift), "cases": [*_cases(tree, problem)]}
    assert problem.points is not None
    score, bound = Fraction(problem.points, scale), Fraction(max(problem.points, *bounds), scale)
    is_open = tree and bound > score and min(problem.matcher.forfeits) >= 0
    if is_open and _exact(engines, engines.dp.solve(fill.pattern)) == score:
        bound, evidence = score, _NO_PRICES  # Rounding hid that the side rules cost nothing.
    return _claim(problem.result().row, score, bound) | evidence


def _cases(tree: Tree, problem: Problem) -> Iterator[dict[str, Any]]:
    """A `?` tile has no price of its own here, since the checker works that out."""
    up, symbols = max(0, -problem.shift), problem.letters + "-"
    for case in tree.cases():
        prices = dict(
            zip(case.words.tolist(), (p << up for p in case.prices.tolist()), strict=True)
        )
        fields = {
            "letters": {symbols[n]: price for n, price in prices.items() if n < -1},
            "words": {problem.matcher.words[n]: price for n, price in prices.items() if n >= 0},
        }
        split = {"cell": case.split[0] + 1, "holds": symbols[case.split[1]]} if case.split else {}
        yield {name: prices for name, prices in fields.items() if prices} | split


def _plainly(exact: Fraction) -> float:
    return int(exact) if exact.denominator == 1 else float(exact)


def _claim(row: str, score: Fraction, bound: Fraction) -> dict[str, Any]:
    """A bound that is not the score is rounded up, and never so that it looks like the score."""
    claimed = _plainly(score) if bound == score else rounded_up(bound)
    if bound > score and claimed <= _plainly(score):
        claimed = math.nextafter(_plainly(score), math.inf)
    return {"fill": row, "score": _plainly(score), "bound": claimed}
