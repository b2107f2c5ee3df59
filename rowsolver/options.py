"""How a row is to be solved, and what that took. No option changes what the best score is."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from rowsolver.errors import InputError
from rowsolver.limits import require_time_limit

ENGINES = ("dp", "cpsat", "greedy")
MODELS = ("spans", "letters", "priced")
EXPORTS = (".lp", ".mps", ".txt", ".pbtxt", ".textproto", ".pb", ".bin")


@dataclass(frozen=True)
class SolveOptions:
    """How to solve a row. Each option may be left out.

    A `model`, `log`, `export_model` or `parameters` asks for CP-SAT, since only that has them.
    """

    engine: str | None = None  # one of ENGINES; else the fastest that can do the job
    model: str | None = None  # one of MODELS; else spans, or under side rules priced
    time_limit: float | None = None  # in seconds; then the best fill so far comes with a bound
    log: Callable[[str], None] | None = None  # takes each line of CP-SAT's log
    export_model: str | Path | None = None  # the file to save CP-SAT's model in
    on_progress: Callable[[float | None, float], object] | None = None  # best score, and bound
    parameters: str | None = None  # CP-SAT's, in its text form; or "default" for its own defaults

    def __post_init__(self) -> None:
        if self.engine not in (None, *ENGINES):
            raise InputError(f"there is no engine {self.engine!r}: choose {', '.join(ENGINES)}")
        if self.model not in (None, *MODELS):
            raise InputError(f"there is no model {self.model!r}: choose {', '.join(MODELS)}")
        if self.needs_cpsat and self.engine not in (None, "cpsat"):
            raise InputError(
                "--model, --export-model, --log and --parameters are for the cpsat engine"
            )
        if self.export_model and Path(self.export_model).suffix.lower() not in EXPORTS:
            raise InputError(f"end the name of {self.export_model} in one of {' '.join(EXPORTS)}")
        if self.time_limit is not None:
            require_time_limit(self.time_limit)

    @property
    def needs_cpsat(self) -> bool:
        return bool(self.model or self.log or self.export_model or self.parameters)


DEFAULT_OPTIONS = SolveOptions()


@dataclass
class Effort:
    """What CP-SAT needed for a row: the size of its last model, and all its work, in CPU time."""

    variables: int = 0
    constraints: int = 0
    branches: int = 0
    conflicts: int = 0
    building_seconds: float = 0.0
    solving_seconds: float = 0.0

    def __str__(self) -> str:
        return (
            f"{self.variables:,} variables, {self.constraints:,} constraints, "
            f"{self.branches:,} branches, {self.conflicts:,} conflicts"
        )
