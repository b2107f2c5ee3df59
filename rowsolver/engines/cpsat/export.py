"""A whole model in a file, for other solvers. OR-Tools' own writers keep only six digits."""

import math
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from google.protobuf import text_format
from ortools.sat.python.cp_model import LinearExpr

from rowsolver.engines.cpsat.linear import as_linear, proto_of
from rowsolver.engines.cpsat.model import RowModel
from rowsolver.errors import InputError
from rowsolver.files.atomic import atomic_file

_NAME_LETTERS = 90  # CBC takes 100
Sum = Iterable[tuple[int, float]]  # variables by number, with their weights


class Constraint(NamedTuple):
    terms: Sum
    relation: str
    limit: int


def export(row: RowModel, path: Path) -> None:
    """In the format that the file's ending names."""
    weights, remark = _objective(row)
    suffix = path.suffix.lower()
    if suffix in (".lp", ".mps"):
        lines = (_as_lp if suffix == ".lp" else _as_mps)(_Program(row, weights), remark)
        data = "".join(line + "\n" for line in lines).encode()
    else:
        variables = [term.variable for term in row.terms]
        row.model.maximize(LinearExpr.weighted_sum(variables, weights))
        proto = proto_of(row.model)
        proto.name = remark
        is_binary = suffix in (".pb", ".bin")
        data = proto.SerializeToString() if is_binary else text_format.MessageToBytes(proto)
    with atomic_file(path) as file:
        file.write(data)


def _objective(row: RowModel) -> tuple[list[float], str]:
    """Whole points where a float holds their totals, and else the scores themselves."""
    scale, remark = row.problem.matcher.scale, "A row of rowsolver: the whole problem."
    if sum(abs(term.points) * term.most for term in row.terms) < 2**53:
        times = f" Its objective is {scale} times the score." * (scale > 1)
        return [term.points for term in row.terms], remark + times
    scores = [Fraction(term.points, scale) for term in row.terms]
    if any(abs(score) >= 1e15 or float(score) != score for score in scores):
        raise InputError(
            "the scores have more digits than another solver keeps, so no model is exported"
        )
    return [*map(float, scores)], remark


class _Program:
    """Every variable is a whole number from 0 to its `most`."""

    def __init__(self, row: RowModel, weights: list[float]) -> None:
        proto = proto_of(row.model)
        self.names = [_name(each.name, n) for n, each in enumerate(proto.variables)] or ["x_none"]
        self.most = [each.domain[-1] for each in proto.variables] or [0]
        self.objective = [(t.variable.index, w) for t, w in zip(row.terms, weights, strict=True)]
        self.constraints = [
            Constraint(
                [*zip(each.var_index, map(int, each.coefficient), strict=True)], sign, int(n)
            )
            for each in as_linear(proto).constraint
            for sign, n in _sides(each.lower_bound, each.upper_bound)
        ] or [Constraint([], "<=", 0)]


def _sides(low: float, high: float) -> list[tuple[str, float]]:
    sides = [("=", low)] if low == high else [(">=", low), ("<=", high)]
    return [(sign, limit) for sign, limit in sides if math.isfinite(limit)]


def _name(words: str, number: int) -> str:
    """With x_ in front, since a reader would take the start of `infant` for a number."""
    name = re.sub("[^a-z0-9_]", lambda odd: f"U{ord(odd[0]):04X}", words.replace(" ", "_"))
    return f"x_{name}" if len(name) < _NAME_LETTERS else f"x{number}_{name[-_NAME_LETTERS:]}"


def _as_lp(program: _Program, remark: str) -> Iterator[str]:
    def added(terms: Sum) -> list[str]:
        return [f"  {weight:+} {program.names[n]}" for n, weight in terms or [(0, 0)]]

    yield from (f"\\ {remark}", "Maximize", " score:", *added(program.objective), "Subject To")
    for number, (terms, relation, limit) in enumerate(program.constraints):
        yield from (f" c{number}:", *added(terms), f"  {relation} {limit}")
    yield "Bounds"
    yield from (f" 0 <= {n} <= {most}" for n, most in zip(program.names, program.most, strict=True))
    yield from ("Generals", *(f" {name}" for name in program.names), "End")


def _as_mps(program: _Program, remark: str) -> Iterator[str]:
    """Solvers do not agree on how MPS asks for a maximum, so it minimises minus the score."""
    columns: list[dict[str, float]] = [{"cost": 0} for _ in program.names]
    for variable, weight in program.objective:
        columns[variable]["cost"] -= weight
    yield from (f"* {remark}", "* It minimises minus that.", "NAME row FREE", "ROWS", " N cost")
    for number, (terms, relation, _) in enumerate(program.constraints):
        yield f" {'E' if relation == '=' else 'L' if relation == '<=' else 'G'} c{number}"
        for variable, weight in terms:
            columns[variable][f"c{number}"] = weight
    yield from ("COLUMNS", " start 'MARKER' 'INTORG'")
    for name, column in zip(program.names, columns, strict=True):
        yield from (f" {name} {row} {weight}" for row, weight in column.items())
    yield from (" end 'MARKER' 'INTEND'", "RHS")
    yield from (f" limit c{n} {each.limit}" for n, each in enumerate(program.constraints))
    yield "BOUNDS"
    yield from (f" UP most {n} {most}" for n, most in zip(program.names, program.most, strict=True))
    yield "ENDATA"
