"""The span model: a Boolean for each place where a word could stand, and a count for each word."""

from collections import defaultdict

from ortools.sat.python.cp_model import CpSolver, IntVar, LinearExpr

from rowsolver.engines.cpsat.model import Offer, RowModel, Term
from rowsolver.engines.problem import Problem
from rowsolver.patterns import BLANK


class SpanModel(RowModel):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        # In a row of blanks words can stand in any order, so only their lengths need add up.
        self._is_packing = bool(problem.side_rules) and problem.is_blank
        self._spans: dict[str, dict[int, IntVar]] = {}  # by cells and start: is it used?
        self._uses: dict[str, dict[str, IntVar]] = {}  # by cells and word: how often?

    def offer(self, offer: Offer) -> None:
        cells, starts, candidates = offer
        room = (len(self.problem.pattern) + 1) // (len(cells) + 1)
        if len(starts) == len(candidates) == 1 and not self._is_packing:  # as most are
            [(word, points)] = candidates
            used = self.model.new_bool_var(f"{word} at {starts[0] + 1}")
            self._spans[cells], self._uses[cells] = {starts[0]: used}, {word: used}
            self.terms.append(Term(used, points, 1))
            return
        most = room if self._is_packing else min(room, len(starts))
        most = 1 if self.problem.side_rules.no_repeats else most
        if self._is_packing:
            spans = {0: self.model.new_int_var(0, room, f"words of {len(cells)} letters")}
        else:
            spans = {
                n: self.model.new_bool_var(f"cells {n + 1} to {n + len(cells)}") for n in starts
            }
        where, uses = "anywhere" if self._is_packing else _places(starts), {}
        for word, _ in candidates:
            self.problem.deadline.check()
            uses[word] = self.model.new_int_var(0, most, f"{word} {where}")
        self.model.add(LinearExpr.sum([*uses.values()]) == LinearExpr.sum([*spans.values()]))
        self._spans[cells], self._uses[cells] = spans, uses
        self.terms += [Term(uses[word], points, most) for word, points in candidates]

    def finish(self) -> None:
        self._keep_words_apart()
        if not self.problem.side_rules:
            return
        counts, placing = defaultdict(list), defaultdict(list)
        for cells, uses in self._uses.items():
            for word, count in uses.items():
                self.problem.deadline.check()
                counts[word].append(count)
                for cell, letter in zip(cells, word, strict=True):
                    if cell == BLANK and self.problem.supply is not None:
                        placing[letter].append(count)
        for variables in counts.values() if self.problem.side_rules.no_repeats else ():
            self.problem.deadline.check()
            if len(variables) > 1:
                self.model.add(LinearExpr.sum(variables) <= 1)
        if self.problem.supply is not None:
            self.limit_tiles(placing)

    def _keep_words_apart(self) -> None:
        """A word also takes the cell after it."""
        room = len(self.problem.pattern) + 1
        if self._is_packing:
            widths = [(len(cells) + 1) * spans[0] for cells, spans in self._spans.items()]
            self.model.add(LinearExpr.sum(widths) <= room)
            return
        taking: list[list[IntVar]] = [[] for _ in range(room)]
        ends = set()
        for cells, spans in self._spans.items():
            self.problem.deadline.check()
            for start, used in spans.items():
                ends.add(start + len(cells))
                for cell in range(start, start + len(cells) + 1):
                    taking[cell].append(used)
        for cell, variables in enumerate(taking):
            self.problem.deadline.check()
            if cell in self.problem.must_cover:
                self.model.add_exactly_one(variables)
            elif len(variables) > 1 and cell in ends:  # or the next cell's says as much
                self.model.add_at_most_one(variables)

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


def _places(starts: list[int]) -> str:
    return "at " + " or ".join(
        [str(start + 1) for start in starts[:3]] + ["more"] * (len(starts) > 3)
    )
