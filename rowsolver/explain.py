"""Why a fill is best, and where another fill lost its points.

The recurrence knows the best score from every start. So any step has a *regret*: how much less it
leads to than the best step there. The regrets of a fill's steps add up to just what that fill falls
short by, which tells a student where each point went.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.dp.plain import Recurrence, after
from rowsolver.files.columns import aligned, as_sentence, listed
from rowsolver.fill import Fill, PlacedWord
from rowsolver.patterns import BLANK
from rowsolver.vocabulary import Exact

if TYPE_CHECKING:
    from rowsolver.dp.engine import DpEngine

_WHOLE_TABLE_UP_TO = 100  # A row of more cells shows only the starts on its best path.


class Choice(NamedTuple):
    """The best `step` at a `start`, counted from 0, and the second best. An empty step is a blank.

    `on_path` tells whether the best fill of the whole row comes to this start.
    """

    start: int
    best: float  # the score of all that fill
    step: str
    points: float
    runner_up: str | None
    runner_up_loss: float | None
    on_path: bool

    def __str__(self) -> str:
        return f"at {self.start + 1}, {_named(self.step)} leads to {self.best}"


class Mistake(NamedTuple):
    """A step of someone's fill, after which the best total that was left to get fell by `loss`."""

    start: int
    step: str
    better: str
    loss: float

    def __str__(self) -> str:
        step, better = (_as_action(step) for step in (self.step, self.better))
        return f"At {self.start + 1}, {step} loses {self.loss}: {better} is better."


class Rival(NamedTuple):
    """The best word of a span, and what the best fill that has it would lose."""

    start: int
    word: str
    points: float
    loss: float

    def __str__(self) -> str:
        return f"{self.word} at {self.start + 1} loses {self.loss}"


@dataclass(frozen=True)
class Explanation:
    """The best `fill`, and why. The losses of the `mistakes` add up to what `given` falls short."""

    fill: Fill
    choices: tuple[Choice, ...]
    rivals: tuple[Rival, ...]
    given: Fill | None = None
    mistakes: tuple[Mistake, ...] = ()
    alphabet: Alphabet = ENGLISH

    @property
    def cause(self) -> str | None:
        """Why `given` falls short, in a sentence, or None if it does not."""
        return cause_of_loss(self.given, self.fill) if self.given and self.mistakes else None

    def table(self) -> list[tuple[object, ...]]:
        """Return the choices under a heading. A * marks the starts of the best fill."""
        rows: list[tuple[object, ...]]
        rows = [("", "start", "step", "points", "+ rest", "= best", "runner-up", "loses")]
        for choice in self.choices:
            if choice.on_path or len(self.fill.row) <= _WHOLE_TABLE_UP_TO:
                rest = round(choice.best - choice.points, 9)
                best = choice.start + 1, _named(choice.step), choice.points, rest, choice.best
                other = choice.runner_up
                second = ("", "") if other is None else (_named(other), choice.runner_up_loss)
                rows.append(("*" if choice.on_path else "", *best, *second))
        return rows

    def __str__(self) -> str:
        lines = [f"Pattern  {self.fill.pattern}", f"Best     {self.fill}", ""]
        lines += aligned(self.table(), "<><>>><>")
        lines.append("The best fill takes the steps marked *.")
        if self.given:
            cause = as_sentence(self.cause or "it is optimal")
            lines += ["", f"Yours    {self.given}", cause, *map(str, self.mistakes)]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        from rowsolver.pages import render

        return render("explanation_in_notebook.html", self.alphabet, explanation=self)


def explain(dp: DpEngine, pattern: str, row: str | None) -> Explanation:
    """Explain a clean pattern, and a fill of it that the referee has found legal."""
    solved = dp.recurrence(pattern)
    path = solved.path({})

    def choice(start: int) -> Choice:
        first, *others = islice(solved.ranked_steps(start), 2)
        second = others[0].letters if others else None
        loss = _number(others[0].cost - first.cost) if others else None
        points, total = _number(solved.score(first.letters)), _number(-first.cost)
        return Choice(start, total, first.letters, points, second, loss, start in path)

    return Explanation(
        fill=dp.vocabulary.as_fill(pattern, solved.row()),
        alphabet=dp.vocabulary.alphabet,
        choices=tuple(choice(start) for start in sorted(solved.best) if start < len(pattern)),
        rivals=tuple(_rivals(solved)),
        given=None if row is None else dp.vocabulary.as_fill(pattern, row, optimal=False),
        mistakes=() if row is None else tuple(mistakes_in(solved, row)),
    )


def cause_of_loss(given: Fill, best: Fill) -> str:
    """Say what a legal fill overlooked, in the stretch of the row where it lost the most."""
    mine, better = max(_stretches(given, best), key=lambda pair: _sum(pair[1]) - _sum(pair[0]))
    if not mine:
        return f"it leaves out {_placed(better)}, which would score {_sum(better)}"
    if len(better) > len(mine) and len(better[0].word) < len(mine[0].word):
        return (
            f"{better[0].word!r} is shorter than {mine[0].word!r}, but leaves room for "
            f"{_placed(better[1:])}, and so scores {_sum(better)} in place of {_sum(mine)}"
        )
    return (
        f"it scores {_sum(mine)} with {_placed(mine)}, "
        f"where {_placed(better) or 'no word'} would score {_sum(better)}"
    )


def _stretches(*fills: Fill) -> list[tuple[list[PlacedWord], ...]]:
    """Return each fill's words, parted wherever all the fills are between words."""
    stretches: list[tuple[list[PlacedWord], ...]] = []
    reach = -1
    for _, which, word in sorted((w.start, n, w) for n, f in enumerate(fills) for w in f.words):
        if word.start > reach:
            stretches.append(tuple([] for _ in fills))
        stretches[-1][which].append(word)
        reach = max(reach, word.start + len(word.word))
    return stretches


def _sum(words: list[PlacedWord]) -> float:
    return _number(sum(word.score for word in words))


def _placed(words: list[PlacedWord]) -> str:
    return listed([f"{word.word!r} at {word.start + 1}" for word in words])


def _regret(solved: Recurrence, start: int, letters: str) -> Exact:
    """Return what this step loses against the best one at its start."""
    return solved.step(start, letters).cost - solved.best[start].cost


def mistakes_in(solved: Recurrence, row: str) -> Iterator[Mistake]:
    """Yield the steps of a legal fill that lose points."""
    start = 0
    for letters in row.split(BLANK):
        if loss := _regret(solved, start, letters):
            yield Mistake(start, letters, solved.best[start].letters, _number(loss))
        start = after(start, letters)


def _rivals(solved: Recurrence) -> Iterator[Rival]:
    """Yield the best word of every span, with what the best fill that has it would lose."""
    least_lost: dict[int, Exact] = {0: 0}  # on the way to each start
    for start in range(solved.end):
        for letters in solved.choices(start) if start in least_lost else ():
            loss, following = (
                least_lost[start] + _regret(solved, start, letters),
                after(start, letters),
            )
            least_lost[following] = min(loss, least_lost.get(following, loss))
            if points := solved.score(letters):
                yield Rival(start, letters, _number(points), _number(loss))


def _named(step: str) -> str:
    return step or "(blank)"


def _as_action(step: str) -> str:
    return step if len(step) > 1 else f"{step} alone" if step else "a blank"


def _number(exact: Any) -> float:
    """Return an exact number as people would write it: whole, or to twelve digits."""
    return int(exact) if exact == int(exact) else float(f"{float(exact):.12g}")
