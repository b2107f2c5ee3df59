"""A whole model as a linear program: in a file for other solvers, or to solve its relaxation.

LP and MPS files are written here, because OR-Tools' own writers keep only six digits.
"""

import math
import re
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from google.protobuf import text_format
from ortools.linear_solver import pywraplp
from ortools.linear_solver.linear_solver_pb2 import MPModelRequest, MPSolutionResponse
from ortools.sat.cp_model_pb2 import CpModelProto
from ortools.sat.python.cp_model import LinearExpr

from rowsolver import limits
from rowsolver.cpsat.models import LinearLetterModel, RowModel, SpanModel, every_offer, new_model
from rowsolver.errors import InputError
from rowsolver.files.writing import write_file
from rowsolver.side_rules.problem import Problem

_NAME_LETTERS = 90  # CBC takes 100.
Sum = dict[int, float]  # the weight of each variable, by its number


class Constraint(NamedTuple):
    terms: Sum
    relation: str  # "=", "<=" or ">="
    limit: int


def relaxed_optimum(problem: Problem, seconds: float | None) -> float | None:
    """Return the whole model's best score if variables may be fractions, or None past a limit."""
    offers, matcher = list(every_offer(problem)), problem.matcher
    by_letters = problem.options.model == "letters"
    size = sum(len(words) * (len(starts) if by_letters else 1) for _, starts, words in offers)
    if size > limits.CPSAT_CANDIDATES or matcher.largest >> 40 or min(matcher.forfeits) < 0:
        return None
    model = (LinearLetterModel if by_letters else SpanModel)(problem)
    model.build(offers)
    request, response = MPModelRequest(solver_type="GLOP_LINEAR_PROGRAMMING"), MPSolutionResponse()
    request.solver_time_limit_seconds, request.model.maximize = seconds or math.inf, True
    proto = _proto_of(model)
    for variable in proto.variables:
        request.model.variable.add(lower_bound=0, upper_bound=variable.domain[-1])
    for term in model.terms:
        request.model.variable[term.variable.index].objective_coefficient = term.points
    for terms, relation, limit in _constraints(proto):
        row = request.model.constraint.add(var_index=terms, coefficient=terms.values())
        row.lower_bound = -math.inf if relation == "<=" else limit
        row.upper_bound = math.inf if relation == ">=" else limit
    pywraplp.Solver.SolveWithProto(request, response)
    is_solved = response.status == pywraplp.Solver.OPTIMAL
    return round(response.objective_value / matcher.scale, 6) if is_solved else None


def export(problem: Problem, path: Path) -> None:
    """Save the whole model, in the format that the file's ending names."""
    model, suffix = new_model(problem), path.suffix.lower()
    if not model.build(every_offer(problem)):
        raise InputError(
            f"the whole model is past the limit of {limits.CPSAT_CANDIDATES:,} words, so it "
            "cannot be exported: take a shorter row, fewer tiles or a smaller list"
        )
    weights, remark = _objective(model)
    model.maximize(LinearExpr.weighted_sum([term.variable for term in model.terms], weights))
    proto = _proto_of(model)
    proto.name = remark
    if suffix in (".lp", ".mps"):
        # Each variable is a whole number from 0 to its most. Readers refuse an empty program.
        most = {_name(each.name, n): each.domain[-1] for n, each in enumerate(proto.variables)}
        objective = {term.variable.index: w for term, w in zip(model.terms, weights, strict=True)}
        constraints = [*_constraints(proto)] or [Constraint({}, "<=", 0)]
        write = _as_lp if suffix == ".lp" else _as_mps
        data = "\n".join(
            [*write(remark, most or {"x_none": 0}, objective, constraints), ""]
        ).encode()
    else:
        is_binary = suffix in (".pb", ".bin")
        data = proto.SerializeToString() if is_binary else text_format.MessageToBytes(proto)
    write_file(path, data)


def _objective(model: RowModel) -> tuple[list[float], str]:
    """Return the terms' weights, which are points if floats can add those, and a remark."""
    scale, remark = model.problem.matcher.scale, "A row of rowsolver: the whole problem."
    if sum(abs(points) * most for _, points, most in model.terms) < 2**53:
        remark += f" Its objective is {scale} times the score." if scale > 1 else ""
        return [term.points for term in model.terms], remark
    scores = [Fraction(term.points, scale) for term in model.terms]
    if any(abs(score) >= 1e15 or float(score) != score for score in scores):
        raise InputError(
            "the scores have more digits than another solver keeps, so no model is exported"
        )
    return [*map(float, scores)], remark


def _proto_of(model: RowModel) -> CpModelProto:
    """Going through a file is the one way to get it that every OR-Tools has."""
    with TemporaryDirectory() as folder:
        if not model.export_to_file(draft := f"{folder}/model.pb"):
            raise InputError(f"cannot write the model to {folder}")
        return CpModelProto.FromString(Path(draft).read_bytes())


def _constraints(proto: CpModelProto) -> Iterator[Constraint]:
    """Yield the model's constraints in linear form, or refuse one that has none."""
    for each in proto.constraints:
        kind = each.WhichOneof("constraint")
        if each.enforcement_literal or kind not in ("linear", "at_most_one", "exactly_one"):
            raise InputError(
                "this model is not linear, so it has no LP or MPS form: use .txt or .pb"
            )
        if kind == "linear":
            terms: Sum = dict(zip(each.linear.vars, each.linear.coeffs, strict=True))
            low, high = each.linear.domain
        else:
            terms, low, high = (
                dict.fromkeys(getattr(each, kind).literals, 1),
                int(kind == "exactly_one"),
                1,
            )
        for relation, limit in [("=", low)] if low == high else [(">=", low), ("<=", high)]:
            if abs(limit) < 1 << 62:
                yield Constraint(terms, relation, limit)


def _name(words: str, number: int) -> str:
    """Put x_ in front, since a reader would take the start of `infant` for a number."""
    name = re.sub("[^a-z0-9_]", lambda odd: f"U{ord(odd[0]):04X}", words.replace(" ", "_"))
    return f"x_{name}" if len(name) < _NAME_LETTERS else f"x{number}_{name[-_NAME_LETTERS:]}"


def _as_lp(
    remark: str, most: dict[str, int], objective: Sum, constraints: list[Constraint]
) -> Iterator[str]:
    names = list(most)

    def added(terms: Sum) -> list[str]:
        return [f"  {weight:+} {names[n]}" for n, weight in (terms or {0: 0}).items()]

    yield from (f"\\ {remark}", "Maximize", " score:", *added(objective), "Subject To")
    for number, (terms, relation, limit) in enumerate(constraints):
        yield from (f" c{number}:", *added(terms), f"  {relation} {limit}")
    yield from ("Bounds", *(f" 0 <= {name} <= {most[name]}" for name in names))
    yield from ("Generals", *(f" {name}" for name in names), "End")


def _as_mps(
    remark: str, most: dict[str, int], objective: Sum, constraints: list[Constraint]
) -> Iterator[str]:
    """Solvers do not agree on how MPS asks for a maximum, so this minimises minus the score."""
    columns = [{"cost": 0 - objective.get(n, 0)} for n in range(len(most))]
    yield f"* {remark}\n* It minimises minus that.\nNAME row FREE\nROWS\n N cost"
    for number, (terms, relation, _) in enumerate(constraints):
        yield f" {'E' if relation == '=' else 'L' if relation == '<=' else 'G'} c{number}"
        for variable, weight in terms.items():
            columns[variable][f"c{number}"] = weight
    yield "COLUMNS\n start 'MARKER' 'INTORG'"
    for name, column in zip(most, columns, strict=True):
        yield from (f" {name} {row} {weight}" for row, weight in column.items())
    yield " end 'MARKER' 'INTEND'\nRHS"
    yield from (f" limit c{n} {each.limit}" for n, each in enumerate(constraints))
    yield from ("BOUNDS", *(f" UP most {name} {most[name]}" for name in most), "ENDATA")
