"""A whole model in a file for other solvers, and the optimum of its linear relaxation.

OR-Tools saves a model as a protocol buffer. For LP and MPS files, that is read back as a linear
program and written out here, because OR-Tools' own writers keep only six digits. To solve the
relaxation, the same program goes to GLOP, which is OR-Tools' solver for linear programs.
"""

import math
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from google.protobuf import text_format
from ortools.linear_solver import pywraplp
from ortools.linear_solver.linear_solver_pb2 import MPModelRequest, MPSolutionResponse
from ortools.sat.cp_model_pb2 import ConstraintProto, CpModelProto
from ortools.sat.python.cp_model import LinearExpr

from rowsolver import limits
from rowsolver.cpsat.models import LinearLetterModel, RowModel, SpanModel, every_offer, new_model
from rowsolver.errors import InputError
from rowsolver.files.writing import write_file
from rowsolver.side_rules.problem import Problem

_NAME_LETTERS = 90  # A variable's name is cut to about this length, since CBC takes only 100.
_MPS_RELATIONS = {"=": "E", "<=": "L", ">=": "G"}

Sum = dict[int, float]  # This has the weight of each variable, by its number.


class Constraint(NamedTuple):
    """A linear constraint: the sum of its `terms` is "=", "<=" or ">=" to a `limit`."""

    terms: Sum
    relation: str
    limit: int


def export(problem: Problem, path: Path) -> None:
    """Save the problem's whole model, in the format that the file's ending names."""
    model = new_model(problem)
    if not model.build(every_offer(problem)):
        raise InputError(
            f"the whole model is past the limit of {limits.CPSAT_CANDIDATES:,} words, so it "
            "cannot be exported: take a shorter row, fewer tiles or a smaller list"
        )
    write_file(path, _contents(model, path.suffix.lower()))


def relaxed_optimum(problem: Problem, seconds: float | None) -> float | None:
    """Return the whole model's best score if its variables may be fractions.

    Returns None if that takes more than `seconds`, or if the model is too large or not linear.
    """
    matcher = problem.matcher
    offers = list(every_offer(problem))
    by_letters = problem.options.model == "letters"
    size = sum(len(words) * (len(starts) if by_letters else 1) for _, starts, words in offers)
    if size > limits.CPSAT_CANDIDATES or matcher.has_huge_points or min(matcher.forfeits) < 0:
        return None
    model = (LinearLetterModel if by_letters else SpanModel)(problem)
    model.build(offers)
    proto = _proto_of(model)

    request = MPModelRequest(
        solver_type="GLOP_LINEAR_PROGRAMMING", solver_time_limit_seconds=seconds or math.inf
    )
    program = request.model
    program.maximize = True
    for variable in proto.variables:
        program.variable.add(lower_bound=0, upper_bound=variable.domain[-1])
    for term in model.terms:
        program.variable[term.variable.index].objective_coefficient = term.points
    for terms, relation, limit in map(_as_linear, proto.constraints):
        program.constraint.add(
            var_index=terms,
            coefficient=terms.values(),
            lower_bound=-math.inf if relation == "<=" else limit,
            upper_bound=math.inf if relation == ">=" else limit,
        )
    response = MPSolutionResponse()
    pywraplp.Solver.SolveWithProto(request, response)
    is_solved = response.status == pywraplp.Solver.OPTIMAL
    return round(response.objective_value / matcher.scale, 6) if is_solved else None


def _objective(model: RowModel) -> tuple[Sequence[float], str]:
    """Return the weight of each term, and a remark for the top of the file.

    Other solvers work in floats. So the weights are points if floats can add those exactly, or
    else scores if floats can at least hold them.
    """
    scale = model.problem.matcher.scale
    remark = "A row of rowsolver: the whole problem."
    if sum(abs(points) * most for _, points, most in model.terms) < 2**53:
        if scale > 1:
            remark += f" Its objective is {scale} times the score."
        return [term.points for term in model.terms], remark
    scores = [Fraction(term.points, scale) for term in model.terms]
    if any(abs(score) >= 1e15 or float(score) != score for score in scores):
        raise InputError(
            "the scores have more digits than another solver keeps, so no model is exported"
        )
    return [*map(float, scores)], remark


def _proto_of(model: RowModel) -> CpModelProto:
    """Return a model as a protocol buffer. Only the way through a file works in every OR-Tools."""
    with TemporaryDirectory() as folder:
        if not model.export_to_file(draft := f"{folder}/model.pb"):
            raise InputError(f"cannot write the model to {folder}")
        return CpModelProto.FromString(Path(draft).read_bytes())


def _contents(model: RowModel, suffix: str) -> bytes:
    """Return the model as the bytes of a file with this ending."""
    weights, remark = _objective(model)
    variables = [term.variable for term in model.terms]
    model.maximize(LinearExpr.weighted_sum(variables, weights))
    proto = _proto_of(model)
    proto.name = remark
    if suffix in (".pb", ".bin"):
        return proto.SerializeToString()
    if suffix not in (".lp", ".mps"):
        return text_format.MessageToBytes(proto)

    # Each variable is a whole number from 0 to its most. Readers refuse an empty program.
    most = {_name(each.name, n): each.domain[-1] for n, each in enumerate(proto.variables)}
    objective = {each.index: weight for each, weight in zip(variables, weights, strict=True)}
    constraints = [*map(_as_linear, proto.constraints)] or [Constraint({}, "<=", 0)]
    write = _as_lp if suffix == ".lp" else _as_mps
    return "\n".join([*write(remark, most or {"x_none": 0}, objective, constraints), ""]).encode()


def _as_linear(constraint: ConstraintProto) -> Constraint:
    """Return one of CP-SAT's constraints in linear form, or refuse it if it has none."""
    kind = constraint.WhichOneof("constraint")
    if constraint.enforcement_literal or kind not in ("linear", "at_most_one", "exactly_one"):
        raise InputError("this model is not linear, so it has no LP or MPS form: use .txt or .pb")
    if kind != "linear":
        terms: Sum = dict.fromkeys(getattr(constraint, kind).literals, 1)
        return Constraint(terms, "=" if kind == "exactly_one" else "<=", 1)
    linear = constraint.linear
    terms = dict(zip(linear.vars, linear.coeffs, strict=True))
    # Each of ours is an equation, or has a limit on one side. CP-SAT makes the other side huge.
    low, high = linear.domain
    if high > 2**62:
        return Constraint(terms, ">=", low)
    return Constraint(terms, "=" if low == high else "<=", high)


def _name(words: str, number: int) -> str:
    """Return a variable's name in a form that every reader takes, and that no other has.

    It begins with x, since a reader would take the start of `infant` for a number.
    """
    name = re.sub("[^a-z0-9_]", lambda odd: f"U{ord(odd[0]):04X}", words.replace(" ", "_"))
    return f"x_{name}" if len(name) < _NAME_LETTERS else f"x{number}_{name[-_NAME_LETTERS:]}"


def _as_lp(
    remark: str, most: dict[str, int], objective: Sum, constraints: list[Constraint]
) -> Iterator[str]:
    """Yield the lines of an LP file. `most` has the largest value of each variable, by name."""
    names = list(most)

    def lines_of(terms: Sum) -> list[str]:
        return [f"  {weight:+} {names[n]}" for n, weight in (terms or {0: 0}).items()]

    yield from (f"\\ {remark}", "Maximize", " score:", *lines_of(objective), "Subject To")
    for number, (terms, relation, limit) in enumerate(constraints):
        yield from (f" c{number}:", *lines_of(terms), f"  {relation} {limit}")
    yield from ("Bounds", *(f" 0 <= {name} <= {most[name]}" for name in names))
    yield from ("Generals", *(f" {name}" for name in names), "End")


def _as_mps(
    remark: str, most: dict[str, int], objective: Sum, constraints: list[Constraint]
) -> Iterator[str]:
    """Yield the lines of an MPS file, from the same arguments as `_as_lp`.

    Solvers do not agree on how MPS asks for a maximum, so this minimises minus the score.
    """
    columns = [{"cost": 0 - objective.get(n, 0)} for n in range(len(most))]
    yield f"* {remark}\n* It minimises minus that.\nNAME row FREE\nROWS\n N cost"
    for number, (terms, relation, _) in enumerate(constraints):
        yield f" {_MPS_RELATIONS[relation]} c{number}"
        for variable, weight in terms.items():
            columns[variable][f"c{number}"] = weight
    yield "COLUMNS\n start 'MARKER' 'INTORG'"
    for name, column in zip(most, columns, strict=True):
        yield from (f" {name} {row} {weight}" for row, weight in column.items())
    yield " end 'MARKER' 'INTEND'\nRHS"
    yield from (f" limit c{n} {each.limit}" for n, each in enumerate(constraints))
    yield from ("BOUNDS", *(f" UP most {name} {most[name]}" for name in most), "ENDATA")
