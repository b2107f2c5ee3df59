"""Each verdict, from engines that are made to give chosen answers."""

import pytest

from rowsolver import Fill, NoLegalFill, OutOfTime
from rowsolver.compare import Comparer
from rowsolver.engines import ENGINES
from tests.support import FEW_WORDS


def fill(row, score, optimal=True, bound=None):
    return Fill("-a--", row, score, (), optimal, bound)


JAZZ, CATS = fill("jazz", 45), fill("cats", 22)
WEAK = fill("cats", 22, optimal=False)


class Says:
    def __init__(self, answer):
        self.answer = answer

    def solve(self, pattern, request=None):
        if isinstance(self.answer, Fill):
            return self.answer
        raise self.answer("no fill")


@pytest.mark.parametrize(
    ("dp", "cpsat", "greedy", "verdict"),
    [
        (JAZZ, JAZZ, WEAK, "agree"),
        (JAZZ, JAZZ, JAZZ, "agree"),
        (NoLegalFill, NoLegalFill, NoLegalFill, "agree"),
        (JAZZ, CATS, WEAK, "disagree"),
        (CATS, JAZZ, WEAK, "disagree"),
        (CATS, CATS, JAZZ, "disagree"),
        (JAZZ, NoLegalFill, WEAK, "disagree"),
        (NoLegalFill, NoLegalFill, WEAK, "disagree"),
        (NoLegalFill, fill("cats", 22, False, 50), NoLegalFill, "disagree"),
        (CATS, fill("jazz", 45, False, 50), WEAK, "disagree"),
        (JAZZ, fill("cats", 22, False, 44), WEAK, "disagree"),
        (JAZZ, fill("cats", 22, False, 45), WEAK, "inconclusive"),
        (JAZZ, fill("jazz", 45, False, 46), WEAK, "inconclusive"),
        (JAZZ, OutOfTime, WEAK, "inconclusive"),
        (fill("cats", 45), JAZZ, WEAK, "disagree"),
        (JAZZ, fill("cats", 45), WEAK, "disagree"),
        (JAZZ, JAZZ, fill("cats", 23), "disagree"),
        (fill("bats", 45), fill("bats", 45), WEAK, "disagree"),
    ],
)
def test_the_verdict(monkeypatch, dp, cpsat, greedy, verdict):
    comparer = Comparer(FEW_WORDS)
    for name, answer in {"dp": dp, "cpsat": cpsat, "greedy": greedy}.items():
        monkeypatch.setitem(ENGINES, name, lambda _, answer=answer: Says(answer))
    result = comparer.compare("-a--")
    assert result.verdict == verdict
    assert (result.without_presolve is not None) == (verdict == "disagree")
