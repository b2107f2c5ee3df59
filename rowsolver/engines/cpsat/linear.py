"""A model as a linear program: to export it, or to solve its relaxation."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from google.protobuf import text_format
from ortools.linear_solver import pywraplp
from ortools.linear_solver.linear_solver_pb2 import MPModelProto, MPModelRequest, MPSolutionResponse
from ortools.sat.cp_model_pb2 import CpModelProto
from ortools.sat.python.cp_model import CpModel

from rowsolver.errors import InputError
from rowsolver.files.atomic import atomic_file


def export(model: CpModel, path: Path, remark: str) -> None:
    """In the format that the file's ending names, with the remark at its top."""
    proto, suffix = _proto_of(model), path.suffix.lower()
    proto.name = remark
    if suffix == ".lp":
        data = f"\\ {remark}\n{pywraplp.ExportModelAsLpFormat(_linear(proto, True))}".encode()
    elif suffix == ".mps":
        data = f"* {remark}\n{pywraplp.ExportModelAsMpsFormat(_linear(proto, True))}".encode()
    elif suffix in (".pb", ".bin"):
        data = proto.SerializeToString()
    else:
        data = text_format.MessageToString(proto).encode()
    with atomic_file(path) as file:
        file.write(data)


def relaxed_optimum(model: CpModel, seconds: float) -> float | None:
    """With fractions allowed for every variable. None if GLOP finds none in time."""
    request, response = MPModelRequest(model=_linear(_proto_of(model), False)), MPSolutionResponse()
    request.solver_type = request.GLOP_LINEAR_PROGRAMMING
    request.solver_time_limit_seconds = seconds
    pywraplp.Solver.SolveWithProto(request, response)
    return response.objective_value if response.status == pywraplp.Solver.OPTIMAL else None


def _proto_of(model: CpModel) -> CpModelProto:
    with TemporaryDirectory() as folder:  # the one way that every OR-Tools has
        if not model.export_to_file(draft := str(Path(folder, "model.pb"))):
            raise InputError(f"cannot write the model to {folder}")
        return CpModelProto.FromString(Path(draft).read_bytes())


def _linear(model: CpModelProto, is_integer: bool) -> MPModelProto:
    program = MPModelProto(name="row", maximize=True)
    for number, variable in enumerate(model.variables):
        name = f"x{number}_{re.sub('[^a-z0-9]', '_', variable.name)}"
        low, high = variable.domain
        program.variable.add(name=name, lower_bound=low, upper_bound=high, is_integer=is_integer)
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
