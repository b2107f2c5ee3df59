"""The models of a row: what CP-SAT's variables and constraints are.

    SpanModel          chooses spans, and a word for each. It is the default.
    LetterModel        chooses a letter for each cell, as a textbook would.
    LinearLetterModel  is the letter model in linear form. Only its relaxation is ever solved.

A model is built from *offers*. An offer has some words for the spans that read the same, and the
whole model has an offer for every span. Its objective is left as a list of *terms*, since the
search may have to scale those before CP-SAT can maximise their sum.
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

_MOST_POINTS = 2**30  # No word may have more in the letter model.
sum_of = LinearExpr.sum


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
        self.problem = problem
        self.size = 0  # the number of words that it has been offered
        self.terms: list[Term] = []
        # For each letter, these variables add up to how often it is put into a blank.
        self._placing: defaultdict[str, list[IntVar]] = defaultdict(list)

    def _add_pre_pep8_methods(self) -> None:
        """Skip a step of OR-Tools, which spends as long on old method names as we do on a model."""

    def build(
        self, offers: Iterable[Offer], may_go_on: Callable[[], object] = lambda: True
    ) -> bool:
        """Add the variables and constraints for these offers, and return True.

        It gives up and returns False if they have too many words, or if `may_go_on` returns
        something false. That is called before each offer.
        """
        matcher = self.problem.matcher
        for cells, starts, words in offers:
            self.size += len(words)
            if self.size > limits.CPSAT_CANDIDATES or not may_go_on():
                return False
            self._add_spans(
                cells, starts, {matcher.words[n]: matcher.points.item(n) for n in words}
            )
        self._finish()
        if self.problem.has_tiles:
            self._limit_tiles()
        return True

    @abstractmethod
    def _add_spans(self, cells: str, starts: list[int], words: dict[str, int]) -> None:
        """Add the spans that read `cells`. `words` has the points of each word for them."""

    @abstractmethod
    def _finish(self) -> None:
        """Add the constraints that tie the spans together."""

    def row(self, solver: CpSolver) -> str:
        """Return the solver's solution as a filled row."""
        raise NotImplementedError

    def _limit_tiles(self) -> None:
        """Let each letter be placed only as often as it has tiles, or `?` tiles stand for it."""
        supply = self.problem.supply
        forfeits = self.problem.forfeits
        wilds = {a: self.new_int_var(0, supply[WILD], f"blank tiles as {a}") for a in self._placing}
        for letter, wild in wilds.items():
            self.problem.check_the_time()
            placed = sum_of(self._placing[letter])
            self.add(placed <= supply[letter] + wild)
            if forfeits[letter] < 0:  # A `?` would gain, but real tiles go first.
                self.add_max_equality(wild, [0, placed - supply[letter]])
            if supply[WILD]:
                self.terms.append(Term(wild, -forfeits[letter], supply[WILD]))
        self.add(sum_of([*wilds.values()]) <= supply[WILD])


class SpanModel(RowModel):
    """A Boolean for each span, which says that it holds a word, and a count for each word.

    On a row of blanks under side rules it is a *packing* instead. Words can stand in any order
    there, so one count for each length replaces the Booleans, and only the lengths need add up.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._is_packing = bool(problem.side_rules) and problem.is_blank
        self._spans: dict[str, dict[int, IntVar]] = {}  # by cells and start: is it used?
        self._uses: dict[str, dict[str, IntVar]] = {}  # by cells and word: how often?

    def _add_spans(self, cells: str, starts: list[int], words: dict[str, int]) -> None:
        room = self.problem.room_for(cells)
        if self._is_packing:
            spans = {0: self.new_int_var(0, room, f"words of {len(cells)} letters")}
            where = "anywhere"
        elif len(starts) == len(words) == 1:  # Then one variable does for the span and its word.
            [(word, points)] = words.items()
            used = self.new_bool_var(f"{word} at {starts[0] + 1}")
            self._spans[cells] = {starts[0]: used}
            self._uses[cells] = {word: used}
            self.terms.append(Term(used, points, 1))
            return
        else:
            room = min(room, len(starts))
            spans = {n: self.new_bool_var(f"cells {n + 1} to {n + len(cells)}") for n in starts}
            where = "at " + " or ".join(str(start + 1) for start in starts[:3])
            if len(starts) > 3:
                where += " or more"
        most = 1 if self.problem.no_repeats else room
        self._spans[cells] = spans
        self._uses[cells] = uses = {}
        for word, points in words.items():
            self.problem.check_the_time()
            uses[word] = self.new_int_var(0, most, f"{word} {where}")
            self.terms.append(Term(uses[word], points, most))
        self.add(sum_of([*uses.values()]) == sum_of([*spans.values()]))

    def _finish(self) -> None:
        self._keep_words_apart()
        problem = self.problem
        if not problem.side_rules:
            return
        counts = defaultdict(list)  # A word has a count for each way in which its spans read.
        for cells, uses in self._uses.items():
            for word, count in uses.items():
                problem.check_the_time()
                counts[word].append(count)
                for cell, letter in zip(cells, word, strict=True):
                    if cell == BLANK:
                        self._placing[letter].append(count)
        for variables in counts.values():
            if problem.no_repeats and len(variables) > 1:
                problem.check_the_time()
                self.add(sum_of(variables) <= 1)

    def _keep_words_apart(self) -> None:
        """Let no cell be taken twice. A word also takes the cell after it."""
        room = len(self.problem.pattern) + 1
        if self._is_packing:
            widths = [(len(cells) + 1) * spans[0] for cells, spans in self._spans.items()]
            self.add(sum_of(widths) <= room)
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
            elif len(variables) > 1 and cell in ends:
                # Where no span ends, the next cell's constraint says as much.
                self.add_at_most_one(variables)

    def row(self, solver: CpSolver) -> str:
        row = list(self.problem.pattern)
        values = [*solver.response_proto.solution]
        packed = 0  # In a packing, each word begins where the one before has left off.
        for cells, spans in self._spans.items():
            starts = [start for start, used in spans.items() if values[used.index]]
            if not starts:
                continue
            for word, count in self._uses[cells].items():
                for _ in range(values[count.index]):
                    start = packed if self._is_packing else starts.pop(0)
                    row[start : start + len(word)] = word
                    packed += len(word) + 1
        return "".join(row)


class LetterModel(RowModel):
    """A variable for each cell's symbol, and for each span a table of the words that fit.

    A blank is symbol 0, and the letters follow. Nothing in this model says directly that words
    compete for cells, so its linear relaxation is weak.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.symbols = BLANK + problem.letters
        # A given letter's variable has only that one value.
        self._cells = [
            self.new_int_var(symbol, symbol or len(problem.letters), f"cell {n}")
            for n, symbol in enumerate(map(self.symbols.index, problem.pattern), 1)
        ]
        self._covering: defaultdict[int, list[IntVar]] = defaultdict(list)  # the spans over a cell
        self._word_numbers: dict[str, int] = {}
        self._choices: list[IntVar] = []  # for each span, the number of its word

    def _add_spans(self, cells: str, starts: list[int], words: dict[str, int]) -> None:
        most = max(map(abs, words.values()))
        numbers = self._word_numbers
        if most > _MOST_POINTS:
            raise InputError("the letters model needs scores that scale to small whole numbers")
        table = [
            [*map(self.symbols.index, word), points, numbers.setdefault(word, len(numbers))]
            for word, points in words.items()
        ]
        for start in starts:
            self.problem.check_the_time()
            end = start + len(cells)
            name = f"{cells} at {start + 1}"
            is_word = self.new_bool_var(name)
            points = self.new_int_var(-most, most, f"points of {name}")
            # A span with no word gets a number of its own, so that it is no repeat of another.
            unused = -1 - len(self._choices)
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
                if problem.has_tiles:
                    self._count_tiles(cell, holds)
        if problem.no_repeats:
            self.add_all_different(self._choices)

    def _count_tiles(self, cell: int, holds: IntVar) -> None:
        """Give a blank cell a Boolean for each letter, which is true if the cell `holds` that."""
        for symbol, letter in enumerate(self.problem.letters, 1):
            is_here = self.new_bool_var(f"{letter} at {cell + 1}")
            self._placing[letter].append(is_here)
            self.add(holds != symbol).only_enforce_if(~is_here)
            if self.problem.forfeits[letter] < 0:  # Only then could a false count gain anything.
                self.add(holds == symbol).only_enforce_if(is_here)

    def row(self, solver: CpSolver) -> str:
        return "".join(self.symbols[solver.value(cell)] for cell in self._cells)


class LinearLetterModel(RowModel):
    """The letter model with its tables spelt out, as CP-SAT does it, for its linear relaxation.

    A cell has a Boolean for each symbol. A span's words that need a symbol add up to at most that.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        symbols = BLANK + problem.letters
        self._holds = [
            {symbol: self.new_bool_var("") for symbol in (symbols if cell == BLANK else cell)}
            for cell in problem.pattern
        ]
        self._uses: defaultdict[str, list[IntVar]] = defaultdict(list)  # the places of a word
        self._covering: defaultdict[int, list[IntVar]] = defaultdict(list)  # the words over a cell

    def _add_spans(self, cells: str, starts: list[int], words: dict[str, int]) -> None:
        for start in starts:
            needs = defaultdict(list)  # [cell, symbol] -> the words that need that symbol there
            for word, points in words.items():
                used = self.new_bool_var("")
                self.terms.append(Term(used, points, 1))
                self._uses[word].append(used)
                for place in enumerate(f"-{word}-", start - 1):
                    needs[place].append(used)
            for (cell, symbol), variables in needs.items():
                if 0 <= cell < len(self._holds):
                    self.add(sum_of(variables) <= self._holds[cell][symbol])
                if symbol != BLANK:
                    self._covering[cell] += variables

    def _finish(self) -> None:
        for cell, holds in enumerate(self._holds):
            self.add_exactly_one(holds.values())
            if BLANK in holds or cell in self.problem.must_cover:
                self.add(sum_of(self._covering[cell]) + holds.get(BLANK, 0) >= 1)
            if BLANK in holds:
                for letter in self.problem.letters:
                    self._placing[letter].append(holds[letter])
        if self.problem.no_repeats:
            for uses in self._uses.values():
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
        elif problem.side_rules:
            words = problem.fitting(span).tolist()
        else:
            words = [matcher.best(span)]
        if words:
            yield Offer(span.cells, span.starts, words)
