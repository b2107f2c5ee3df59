"""A compared row as a flat record, for a line of CSV or of JSON."""

import csv
import io
import json
from typing import Any

from rowsolver.compare.comparer import Comparison
from rowsolver.compare.study import Case, Study
from rowsolver.engines.base import Effort
from rowsolver.files.escaping import TEXT_MARK

COLUMNS = (
    *("seed", "round", "patlen", "minlen", "maxlen", "mb", "bp", "model", "no_repeats", "tiles"),
    *("pattern", "dp", "cpsat", "greedy", "verdict", "bound", "rule_cost"),
    *("variables", "constraints", "branches", "conflicts"),
    *("dp_seconds", "greedy_seconds", "building_seconds", "solving_seconds"),
)


def record_of(case: Case, result: Comparison, study: Study) -> dict[str, Any]:
    rules, settings = case.combination.rules, case.combination.settings
    is_seeded = case.seed is not None
    values = {
        **vars(study.side_rules),
        "model": study.options.model,
        **vars(result.cpsat.effort or Effort()),
        **{name: attempt.score for name, attempt in result.attempts.items()},
        **{f"{name}_seconds": attempt.seconds for name, attempt in result.attempts.items()},
        **case._asdict(),
        "patlen": len(case.pattern),
        "minlen": rules.minlen,
        "maxlen": rules.maxlen,
        "mb": settings.mb if is_seeded else None,
        "bp": settings.bp if is_seeded else None,
        "verdict": result.verdict,
        "bound": result.cpsat.fill and result.cpsat.fill.bound,
        "rule_cost": result.rule_cost if study.side_rules else None,
    }
    return {n: round(values[n], 6) if n.endswith("_seconds") else values[n] for n in COLUMNS}


def json_line(record: dict[str, Any]) -> bytes:
    return json.dumps(record, default=float).encode() + b"\n"


def csv_line(record: dict[str, Any]) -> bytes:
    marked = {name: TEXT_MARK + record[name] for name in ("pattern", "tiles") if record[name]}
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(json.loads(json_line(record | marked)).values())
    return line.getvalue().encode()
