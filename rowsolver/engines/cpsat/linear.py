"""A model as a linear program: to solve its relaxation, or for export."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ortools.linear_solver import pywraplp
from ortools.linear_solver.linear_solver_pb2 import MPModelProto, MPModelRequest, MPSolutionResponse
from ortools.sat.cp_model_pb2 import CpModelProto
from ortools.sat.python.cp_model import CpModel

from rowsolver.errors import InputError


def relaxed_optimum(model: CpModel, seconds: float) -> float | None:
    """With fractions allowed for every variable. None if GLOP finds none in time."""
    request, response = MPModelRequest(model=as_linear(proto_of(model))), MPSolutionResponse()
    request.solver_type = request.GLOP_LINEAR_PROGRAMMING
    request.solver_time_limit_seconds = seconds
    pywraplp.Solver.SolveWithProto(request, response)
    return response.objective_value if response.status == pywraplp.Solver.OPTIMAL else None


def proto_of(model: CpModel) -> CpModelProto:
    with TemporaryDirectory() as folder:  # the one way that every OR-Tools has
        if not model.export_to_file(draft := str(Path(folder, "model.pb"))):
            raise InputError(f"cannot write the model to {folder}")
        return CpModelProto.FromString(Path(draft).read_bytes())


def as_linear(model: CpModelProto) -> MPModelProto:
    """Any variable may be a fraction."""
    program = MPModelProto(name="row", maximize=True)
    for variable in model.variables:
        low, high = variable.domain
        program.variable.add(lower_bound=low, upper_bound=high)
    for number, weight in zip(model.objective.vars, model.objective.coeffs, strict=True):
        program.variable[number].objective_coefficient -= weight  # CP-SAT always minimises
    for constraint in model.constraints:
        kind = constraint.WhichOneof("constraint")
        if constraint.enforcement_literal or kind not in ("linear", "at_most_one", "exactly_one"):
            raise InputError(
                "this model is not linear, so it has no LP or MPS form: use .txt or .pb"
            )
        if kind == "linear":
            numbers, weights, (low, high) = (
                getattr(constraint.linear, name) for name in ("vars", "coeffs", "domain")
            )
        else:
            numbers = getattr(constraint, kind).literals
            weights, low, high = [1] * len(numbers), int(kind == "exactly_one"), 1
        row = program.constraint.add(var_index=numbers, coefficient=weights)
        row.lower_bound, row.upper_bound = (
            n if abs(n) < 1 << 62 else n * float("inf") for n in (low, high)
        )
    return program
