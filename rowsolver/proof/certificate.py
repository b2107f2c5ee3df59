"""Writing a certificate. docs/proofs.md has the format.

A certificate states a problem, a *claim* and the *evidence* for it. The claim is that a fill has a
certain score, and that no legal fill scores above a bound.

A row with no side rules needs no evidence, since the checker's own DP is the proof. Under side
rules, the evidence is the tree of cases from branch and bound, each with its prices. That search
is run afresh here: the one that found the fill took shortcuts that the checker does not know.
"""

import math
from contextlib import suppress
from fractions import Fraction
from typing import Any

from rowsolver.alphabet import ENGLISH
from rowsolver.engines import Engines
from rowsolver.errors import InputError, Overtime
from rowsolver.fill import Fill
from rowsolver.options import SolveOptions
from rowsolver.patterns import BLANK
from rowsolver.proof.checker import checksum, is_ban
from rowsolver.rules import SideRules
from rowsolver.scoring import Formula
from rowsolver.side_rules.branching import Case, Tree, relax
from rowsolver.side_rules.problem import Problem
from rowsolver.vocabulary import Exact, rounded_up

_NO_PRICES = {"unit": 1, "cases": [{}]}  # This is the evidence of a row that DP alone proves.


def certificate_of(
    engines: Engines, fill: Fill, side_rules: SideRules, options: SolveOptions
) -> dict[str, Any]:
    """Return a certificate for a legal fill, ready for JSON.

    Its bound is the lowest that was shown within the time limit of `options`. Under side rules,
    the search for evidence may find a better fill, and then that one is certified.
    """
    vocabulary = engines.vocabulary
    rules = vocabulary.rules
    ruling = vocabulary.referee.check(fill.pattern, fill.row, side_rules)
    if not ruling.legal:
        raise InputError(f"the fill is {ruling}")
    supply = side_rules.supply(rules)
    stated_rules: dict[str, Any] = {
        "minlen": rules.minlen,
        "maxlen": rules.maxlen,
        "scoring": rules.score.name if isinstance(rules.score, Formula) else "own",
        "banned": sorted(filter(is_ban, rules.banned)),
        "no_repeats": side_rules.no_repeats,
        "tiles": None if supply is None else "".join(sorted(supply.elements())),
    }
    alphabet = rules.alphabet
    if alphabet != ENGLISH:
        stated_rules["alphabet"] = {
            "letters": alphabet.letters,
            "capitals": alphabet.capitals,
            "values": [*alphabet.values],
            "spellings": dict(alphabet.spellings),
        }
    if side_rules:
        proof = _by_cases(engines, engines.problem(fill.pattern, side_rules, options), fill.row)
    else:
        score = vocabulary.exact_total(fill.row)
        proof = _claim(fill.row, score, _plain_optimum(engines, fill.pattern)) | _NO_PRICES
    return {
        "version": 1 if alphabet == ENGLISH else 2,
        "pattern": fill.pattern,
        "rules": stated_rules,
        "words": {"name": vocabulary.word_list.name, "sha256": checksum(vocabulary.word_list)},
        **proof,
    }


def _plain_optimum(engines: Engines, pattern: str) -> Exact:
    """Return the exact score of the best fill without side rules."""
    return engines.vocabulary.exact_total(engines.dp.solve(pattern).row)


def _by_cases(engines: Engines, problem: Problem, row: str) -> dict[str, Any]:
    """Return the claim and the evidence under side rules. The search begins with the fill `row`."""
    bounds = [problem.bound or 0]
    evidence = _NO_PRICES
    tree = None
    problem.offer(row)
    with suppress(Overtime):
        # The checker considers every word that there are tiles for, so this search must too.
        tree = Tree(relax(problem, problem.affordable))
        for _ in tree.grow():
            pass
    if tree:
        bounds = [problem.most_points(case.bound) for case in tree.cases() if not case.parts]
        cases = [_as_json(case, problem) for case in tree.cases()]
        evidence = {"unit": 1 << max(0, problem.shift), "cases": cases}
    assert problem.points is not None
    score = Fraction(problem.points, problem.matcher.scale)
    bound = Fraction(max(problem.points, *bounds), problem.matcher.scale)

    # Rounding may hide that the side rules cost nothing. Then plain DP is the proof, unless a `?`
    # tile can gain points.
    may_be_hidden = tree and bound > score and min(problem.matcher.forfeits) >= 0
    if may_be_hidden and _plain_optimum(engines, problem.pattern) == score:
        bound = score
        evidence = _NO_PRICES
    return _claim(problem.result().row, score, bound) | evidence


def _as_json(case: Case, problem: Problem) -> dict[str, Any]:
    """Return a case as a certificate has it."""
    fields: dict[str, Any] = {}
    symbols = problem.letters + BLANK
    for number, units in zip(case.words.tolist(), case.prices.tolist(), strict=True):
        price = units << max(0, -problem.shift)  # A certificate's unit is never above a point.
        # Tiles count back from -1, which is `?`. The checker works out its price for itself.
        if number < -1:
            fields.setdefault("letters", {})[symbols[number]] = price
        elif number >= 0:
            fields.setdefault("words", {})[problem.matcher.words[number]] = price
    if case.split:
        cell, symbol = case.split
        fields.update(cell=cell + 1, holds=symbols[symbol])
    return fields


def _claim(row: str, score: Exact, bound: Exact) -> dict[str, Any]:
    """Return the claim, with its exact numbers as ones that JSON can hold.

    A bound that is not the score is rounded up, and never so that it looks like the score.
    """
    stated_score = int(score) if score.denominator == 1 else float(score)
    stated_bound = stated_score if bound == score else rounded_up(Fraction(bound))
    if bound > score and stated_bound <= stated_score:
        stated_bound = math.nextafter(stated_score, math.inf)
    return {"fill": row, "score": stated_score, "bound": stated_bound}
