"""CP-SAT's parameters: ours, the user's, and which of them differ from its defaults."""

import logging
import re
from functools import lru_cache

from google.protobuf import text_format
from ortools.sat.python.cp_model import CpSolver
from ortools.sat.sat_parameters_pb2 import SatParameters

from rowsolver.errors import InputError
from rowsolver.options import SolveOptions

log = logging.getLogger(__name__)

_ALWAYS = "catch_sigint_signal:false"  # or it swallows Ctrl-C
_OURS = {
    "letters": "num_workers:1",
    # The span model's linear relaxation is nearly the whole proof, so go straight to it.
    # Presolve's costly steps multiply the time with side rules, and gain nothing here.
    "spans": """num_workers:1 linearization_level:2 add_lp_constraints_lazily:false
        root_lp_iterations:100000 cut_level:0 use_sat_inprocessing:false max_presolve_iterations:1
        cp_model_probing_level:0 symmetry_level:0 presolve_inclusion_work_limit:0
        merge_at_most_one_work_limit:0 find_big_linear_overlap:false""",
}


@lru_cache
def changed(model: str, given: str | None) -> str:
    """All that are not at their defaults. `given` goes over ours, unless after `default`."""
    text, parameters, usual = (given or "").strip(), SatParameters(), SatParameters()
    own = re.sub(r"^default\b[\s,;]*", "", text)
    try:  # CP-SAT refuses the old name for the workers beside the new
        for each in (_OURS[model] if own == text else "", own, _ALWAYS):
            text_format.Merge(each.replace("num_search_workers", "num_workers"), parameters)
    except text_format.ParseError as error:
        raise InputError(f"CP-SAT cannot take these parameters: {str(error).rstrip('.')}") from None
    for field, value in parameters.ListFields():
        if value == getattr(usual, field.name):
            parameters.ClearField(field.name)  # type: ignore[arg-type]
    return text_format.MessageToString(parameters, as_one_line=True).replace(": ", ":")


def new_solver(model: str, options: SolveOptions, seconds: float) -> CpSolver:
    solver, text = CpSolver(), changed(model, options.parameters)
    if hasattr(solver.parameters, "merge_text_format"):
        solver.parameters.merge_text_format(text)
    else:  # before OR-Tools 9.15 they are a protocol buffer
        text_format.Merge(text, solver.parameters)  # type: ignore[type-var]
    solver.parameters.max_time_in_seconds = min(seconds, solver.parameters.max_time_in_seconds)
    if options.log or solver.parameters.log_search_progress:
        solver.parameters.log_search_progress, solver.parameters.log_to_stdout = True, False
        solver.log_callback = options.log or log.info
    return solver
