"""The models of a row: what CP-SAT's variables and constraints are.

A model is built from *offers*. Each has some words for the spans that read the same. Its objective
is the sum of its `terms`, which the search maximises.
"""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExpr

from rowsolver import limits
from rowsolver.alphabet import WILD
from rowsolver.errors import InputError
from rowsolver.patterns import BLANK
from rowsolver.side_rules.problem import Problem

_MOST_POINTS = 2**30  # of a word in the letter model
added = LinearExpr.sum


class Offer(NamedTuple):
    """Words, by number, for the spans that read `cells`. Any of them may stand at any start."""

    cells: str
    starts: list[int]
    words: list[int]


class Term(NamedTuple):
    """One part of the objective: a variable, whose size is at most `most`, times some points."""

    variable: IntVar
    points: int
    most: int


class RowModel(CpModel):
    """What the models share. Call `build`, and then maximise the sum of `terms`."""

    def __init__(self, problem: Problem) -> None:
        super().__init__()
        self.problem, self.symbols = problem, BLANK + problem.letters
        self.terms: list[Term] = []
        # For each letter, these variables add up to how often it is put into a blank.
        self._placing: defaultdict[str, list[IntVar]] = defaultdict(list)

    def _add_pre_pep8_methods(self) -> None:
        """Giving a new model its old method names takes OR-Tools as long as building ours."""

    def build(
        self, offers: Iterable[Offer], may_go_on: Callable[[], object] = lambda: True
    ) -> bool:
        """Add the offers. Return False if they are past the limit, or `may_go_on` says to stop."""
        problem, self.size = self.problem, 0
        for cells, starts, words in offers:
            self.size += len(words)
            if self.size > limits.CPSAT_CANDIDATES or not may_go_on():
                return False
            scored = {problem.matcher.words[n]: problem.matcher.points.item(n) for n in words}
            self._offer(cells, starts, scored)
        self._finish()
        if problem.has_tiles:
            self._limit_tiles()
        return True

    @abstractmethod
    def _offer(self, cells: str, starts: list[int], words: dict[str, int]) -> None:
        """Add the spans that read `cells`. `words` has the points of each word for them."""

    @abstractmethod
    def _finish(self) -> None:
        """Add the constraints that tie the spans together."""

    def row(self, solver: CpSolver) -> str:
        """Return the solver's solution as a filled row."""
        raise NotImplementedError

    def _limit_tiles(self) -> None:
        supply, forfeits = self.problem.supply, self.problem.forfeits
        wilds = {a: self.new_int_var(0, supply[WILD], f"blank tiles as {a}") for a in self._placing}
        for letter, wild in wilds.items():
            self.problem.check_the_time()
            placed = added(self._placing[letter])
            self.add(placed <= supply[letter] + wild)
            if forfeits[letter] < 0:  # A `?` would gain, but real tiles go first.
                self.add_max_equality(wild, [0, placed - supply[letter]])
            if supply[WILD]:
                self.terms.append(Term(wild, -forfeits[letter], supply[WILD]))
        self.add(added([*wilds.values()]) <= supply[WILD])


class SpanModel(RowModel):
    """A Boolean for each place where a word could stand, and a count for each word."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        # In a row of blanks words can stand in any order, so only their lengths need add up.
        self._is_packing = bool(problem.side_rules) and problem.is_blank
        self._spans: dict[str, dict[int, IntVar]] = {}  # by cells and start: is it used?
        self._uses: dict[str, dict[str, IntVar]] = {}  # by cells and word: how often?

    def _offer(self, cells: str, starts: list[int], words: dict[str, int]) -> None:
        room = (len(self.problem.pattern) + 1) // (len(cells) + 1)
        if len(starts) == len(words) == 1 and not self._is_packing:  # Then one variable is both.
            [(word, points)] = words.items()
            used = self.new_bool_var(f"{word} at {starts[0] + 1}")
            self._spans[cells], self._uses[cells] = {starts[0]: used}, {word: used}
            self.terms.append(Term(used, points, 1))
            return
        if self._is_packing:
            spans, where = (
                {0: self.new_int_var(0, room, f"words of {len(cells)} letters")},
                "anywhere",
            )
        else:
            spans = {n: self.new_bool_var(f"cells {n + 1} to {n + len(cells)}") for n in starts}
            where = "at " + " or ".join(str(start + 1) for start in starts[:3])
            room, where = min(room, len(starts)), f"{where} or more" if starts[3:] else where
        most, uses = 1 if self.problem.no_repeats else room, {}
        for word, points in words.items():
            self.problem.check_the_time()
            uses[word] = self.new_int_var(0, most, f"{word} {where}")
            self.terms.append(Term(uses[word], points, most))
        self.add(added([*uses.values()]) == added([*spans.values()]))
        self._spans[cells], self._uses[cells] = spans, uses

    def _finish(self) -> None:
        self._keep_words_apart()
        problem, counts = self.problem, defaultdict(list)
        for cells, uses in self._uses.items() if problem.side_rules else ():
            for word, count in uses.items():
                problem.check_the_time()
                counts[word].append(count)
                for cell, letter in zip(cells, word, strict=True):
                    if cell == BLANK:
                        self._placing[letter].append(count)
        for variables in counts.values():
            if problem.no_repeats and len(variables) > 1:
                problem.check_the_time()
                self.add(added(variables) <= 1)

    def _keep_words_apart(self) -> None:
        """A word also takes the cell after it, and no cell is taken twice."""
        room = len(self.problem.pattern) + 1
        if self._is_packing:
            self.add(
                added([(len(cells) + 1) * spans[0] for cells, spans in self._spans.items()]) <= room
            )
            return
        taking: list[list[IntVar]] = [[] for _ in range(room)]
        ends = set()
        for cells, spans in self._spans.items():
            self.problem.check_the_time()
            for start, used in spans.items():
                ends.add(start + len(cells))
                for variables in taking[start : start + len(cells) + 1]:
                    variables.append(used)
        for cell, variables in enumerate(taking):
            self.problem.check_the_time()
            if cell in self.problem.must_cover:
                self.add_exactly_one(variables)
            elif len(variables) > 1 and cell in ends:  # Otherwise the next cell's says as much.
                self.add_at_most_one(variables)

    def row(self, solver: CpSolver) -> str:
        row, packed, values = list(self.problem.pattern), 0, [*solver.response_proto.solution]
        for cells, spans in self._spans.items():
            starts = [start for start, used in spans.items() if values[used.index]]
            uses = self._uses[cells].items() if starts else ()
            for word in [word for word, count in uses for _ in range(values[count.index])]:
                start = packed if self._is_packing else starts.pop(0)
                row[start : start + len(word)] = word
                packed += len(word) + 1
        return "".join(row)


class LetterModel(RowModel):
    """How a textbook would start: a variable for each cell's symbol, and tables of words.

    Nothing in it says directly that words compete for cells, so its linear relaxation is weak.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._cells = [
            self.new_int_var(symbol, symbol or len(problem.letters), f"cell {n}")
            for n, symbol in enumerate(map(self.symbols.index, problem.pattern), 1)
        ]
        self._covering: defaultdict[int, list[IntVar]] = defaultdict(list)
        self._word_numbers: dict[str, int] = {}
        self._choices: list[IntVar] = []

    def _offer(self, cells: str, starts: list[int], words: dict[str, int]) -> None:
        most, numbers = max(map(abs, words.values())), self._word_numbers
        if most > _MOST_POINTS:
            raise InputError("the letters model needs scores that scale to small whole numbers")
        table = [
            [*map(self.symbols.index, word), points, numbers.setdefault(word, len(numbers))]
            for word, points in words.items()
        ]
        for start in starts:
            self.problem.check_the_time()
            name, end = f"{cells} at {start + 1}", start + len(cells)
            is_word, points = (
                self.new_bool_var(name),
                self.new_int_var(-most, most, f"points of {name}"),
            )
            unused = -1 - len(self._choices)  # a word number that is this span's alone
            choice = self.new_int_var(unused, len(numbers), f"word of {name}")
            columns = [*self._cells[start:end], points, choice]
            self.add_allowed_assignments(columns, table).only_enforce_if(is_word)
            for beside in self._cells[max(0, start - 1) : start] + self._cells[end : end + 1]:
                self.add(beside == 0).only_enforce_if(is_word)
            self.add(points == 0).only_enforce_if(~is_word)
            self.add(choice == unused).only_enforce_if(~is_word)
            for cell in range(start, end):
                self._covering[cell].append(is_word)
            self._choices.append(choice)
            self.terms.append(Term(points, 1, most))

    def _finish(self) -> None:
        problem = self.problem
        for cell, holds in enumerate(self._cells):
            problem.check_the_time()
            if cell in problem.must_cover:
                self.add_bool_or(self._covering[cell])
            elif problem.pattern[cell] == BLANK:
                self.add(holds == 0).only_enforce_if([~is_word for is_word in self._covering[cell]])
                for symbol, letter in enumerate(problem.letters if problem.has_tiles else "", 1):
                    is_here = self.new_bool_var(f"{letter} at {cell + 1}")
                    self._placing[letter].append(is_here)
                    self.add(holds != symbol).only_enforce_if(~is_here)
                    if problem.forfeits[letter] < 0:
                        self.add(holds == symbol).only_enforce_if(is_here)
        if problem.no_repeats:
            self.add_all_different(self._choices)

    def row(self, solver: CpSolver) -> str:
        return "".join(self.symbols[solver.value(cell)] for cell in self._cells)


class LinearLetterModel(RowModel):
    """The letter model with its tables spelt out, as CP-SAT does it, for its linear relaxation.

    A cell has a Boolean for each symbol. A span's words that need a symbol add up to at most that.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._holds = [
            {symbol: self.new_bool_var("") for symbol in (self.symbols if cell == BLANK else cell)}
            for cell in problem.pattern
        ]
        self._uses: defaultdict[str, list[IntVar]] = defaultdict(list)
        self._covering: defaultdict[int, list[IntVar]] = defaultdict(list)

    def _offer(self, cells: str, starts: list[int], words: dict[str, int]) -> None:
        for start in starts:
            needs = defaultdict(list)
            for word, points in words.items():
                self.terms.append(Term(used := self.new_bool_var(""), points, 1))
                self._uses[word].append(used)
                for place in enumerate(f"-{word}-", start - 1):
                    needs[place].append(used)
            for (cell, symbol), variables in needs.items():
                if 0 <= cell < len(self._holds):
                    self.add(added(variables) <= self._holds[cell][symbol])
                if symbol != BLANK:
                    self._covering[cell] += variables

    def _finish(self) -> None:
        for cell, holds in enumerate(self._holds):
            self.add_exactly_one(holds.values())
            if BLANK in holds or cell in self.problem.must_cover:
                self.add(added(self._covering[cell]) + holds.get(BLANK, 0) >= 1)
            for letter in self.problem.letters if BLANK in holds else "":
                self._placing[letter].append(holds[letter])
        for uses in self._uses.values() if self.problem.no_repeats else ():
            self.add_at_most_one(uses)


def new_model(problem: Problem) -> RowModel:
    """Return an empty model of the kind that the problem's options ask for."""
    return (LetterModel if problem.options.model == "letters" else SpanModel)(problem)


def every_offer(problem: Problem) -> Iterator[Offer]:
    """Yield the offers of the whole model.

    The letter model is the plain one, so it is not told that only a span's best words can matter.
    """
    matcher = problem.matcher
    for span in problem.spans:
        if problem.options.model == "letters":
            words = matcher.matches(span).tolist()
        else:
            words = problem.fitting(span).tolist() if problem.side_rules else [matcher.best(span)]
        if words:
            yield Offer(span.cells, span.starts, words)
