"""The letter model, as a textbook would start: a variable for each cell, and tables of words.

Nothing in it says directly that words compete for cells, so its linear relaxation is weak.
"""

from collections import defaultdict

from ortools.sat.python.cp_model import CpSolver, IntVar, LinearExpr

from rowsolver.engines.cpsat.model import Offer, RowModel, Term
from rowsolver.engines.problem import Problem
from rowsolver.errors import InputError
from rowsolver.patterns import BLANK

_MOST_POINTS = 2**30


class LetterModel(RowModel):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._cells = [
            self.model.new_int_var(symbol, symbol or len(self.problem.letters), f"cell {n}")
            for n, symbol in enumerate(map(self.symbols.index, problem.pattern), 1)
        ]
        self._covering: defaultdict[int, list[IntVar]] = defaultdict(list)
        self._word_numbers: dict[str, int] = {}
        self._choices: list[IntVar] = []

    def offer(self, offer: Offer) -> None:
        cells, starts, candidates = offer
        most = max(abs(points) for _, points in candidates)
        if most > _MOST_POINTS:
            raise InputError("the letters model needs scores that scale to small whole numbers")
        numbers = self._word_numbers
        table = [
            [*map(self.symbols.index, word), points, numbers.setdefault(word, len(numbers))]
            for word, points in candidates
        ]
        for start in starts:
            self.problem.deadline.check()
            name, end = f"{cells} at {start + 1}", start + len(cells)
            is_word = self.model.new_bool_var(name)
            points = self.model.new_int_var(-most, most, f"points of {name}")
            unused = -1 - len(self._choices)  # a word number that is this span's alone
            choice = self.model.new_int_var(unused, len(numbers), f"word of {name}")
            self.model.add_allowed_assignments(
                [*self._cells[start:end], points, choice], table
            ).only_enforce_if(is_word)
            for beside in self._cells[max(0, start - 1) : start] + self._cells[end : end + 1]:
                self.model.add(beside == 0).only_enforce_if(is_word)
            self.model.add(points == 0).only_enforce_if(~is_word)
            self.model.add(choice == unused).only_enforce_if(~is_word)
            for cell in range(start, end):
                self._covering[cell].append(is_word)
            self._choices.append(choice)
            self.terms.append(Term(points, 1, most))

    def finish(self) -> None:
        placing = defaultdict(list)
        for cell, given in enumerate(self.problem.pattern):
            self.problem.deadline.check()
            if cell in self.problem.must_cover:
                self.model.add_bool_or(self._covering[cell])
            elif given == BLANK:
                in_no_word = [~is_word for is_word in self._covering[cell]]
                self.model.add(self._cells[cell] == 0).only_enforce_if(in_no_word)
                letters = "" if self.problem.supply is None else self.problem.letters
                for symbol, letter in enumerate(letters, 1):
                    is_here = self.model.new_bool_var(f"{letter} at {cell + 1}")
                    placing[letter].append(is_here)
                    self.model.add(self._cells[cell] != symbol).only_enforce_if(~is_here)
                    if self.problem.forfeits[letter] < 0:
                        self.model.add(self._cells[cell] == symbol).only_enforce_if(is_here)
        if self.problem.side_rules.no_repeats:
            self.model.add_all_different(self._choices)
        if self.problem.supply is not None:
            self.limit_tiles(placing)

    def row(self, solver: CpSolver) -> str:
        return "".join(self.symbols[solver.value(cell)] for cell in self._cells)


class LinearLetterModel(RowModel):
    """The same model with its tables spelt out, as CP-SAT does it, for its linear relaxation.

    A cell has a Boolean for each symbol. A span's words that need a symbol add up to at most that.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._holds = [
            {
                symbol: self.model.new_bool_var("")
                for symbol in (self.symbols if cell == BLANK else cell)
            }
            for cell in problem.pattern
        ]
        self._uses: defaultdict[str | int, list[IntVar]] = defaultdict(list)  # of words, and cells

    def offer(self, offer: Offer) -> None:
        for start in offer.starts:
            needs = defaultdict(list)
            for word, points in offer.candidates:
                self.terms.append(Term(used := self.model.new_bool_var(""), points, 1))
                self._uses[word].append(used)
                for place in enumerate(f"{BLANK}{word}{BLANK}", start - 1):
                    needs[place].append(used)
            for (cell, symbol), words in needs.items():
                if 0 <= cell < len(self._holds):
                    self.model.add(LinearExpr.sum(words) <= self._holds[cell][symbol])
                    self._uses[cell] += words * (symbol != BLANK)

    def finish(self) -> None:
        placing = defaultdict(list)
        for cell, holds in enumerate(self._holds):
            self.model.add_exactly_one(holds.values())
            if BLANK in holds or cell in self.problem.must_cover:
                self.model.add(LinearExpr.sum(self._uses[cell]) + holds.get(BLANK, 0) >= 1)
            for letter in self.problem.letters * (BLANK in holds):
                placing[letter].append(holds[letter])
        for word, uses in self._uses.items():
            if self.problem.side_rules.no_repeats and isinstance(word, str):
                self.model.add_at_most_one(uses)
        if self.problem.supply is not None:
            self.limit_tiles(placing)
