"""What the tests of side rules, of CP-SAT and of certificates share."""

import json

import pytest

from rowsolver import NoLegalFill, Referee, Rules, SideRules, Solver
from tests.oracles import scoring_of, side_rule_scores
from tests.support import CASES

HARD = json.loads((CASES / "hard_rows.json").read_text())
BOTH = pytest.mark.parametrize("engine", ["dp", "cpsat"])


def assert_equals_brute_force(puzzle, values, side_rules, options):
    scores = side_rule_scores(puzzle, **side_rules, values=values)
    rules = Rules(puzzle.minlen, puzzle.maxlen, scoring_of(puzzle, values))
    solver = Solver(puzzle.words, rules)
    if not scores:
        with pytest.raises(NoLegalFill):
            solver.solve(puzzle.pattern, SideRules(**side_rules), options)
        return
    fill = solver.solve(puzzle.pattern, SideRules(**side_rules), options)
    assert (scores[fill.row], fill.optimal) == (max(scores.values()), True)
    ruling = Referee(puzzle.words, rules).check(puzzle.pattern, fill.row, **side_rules)
    assert ruling.score == fill.score
