"""A compared row as a flat record. docs/cpsat.md has the format."""

from collections.abc import Sequence
from typing import Any

from rowsolver.compare.comparison import Comparison
from rowsolver.options import Effort

VERSION = 4
COLUMNS = {
    name: kind
    for kind, names in (
        (int, "seed round patlen minlen maxlen mb bp"),
        (str, "model"),
        (bool, "no_repeats"),
        (str, "tiles pattern"),
        (float, "dp cpsat greedy"),
        (str, "verdict"),
        (float, "bound rule_cost"),
        (int, "variables constraints branches conflicts"),
        (float, "dp_seconds greedy_seconds building_seconds solving_seconds cpsat_seconds"),
        (float, "dp_cpu_seconds cpsat_cpu_seconds greedy_cpu_seconds relaxation"),
        (float, "without_rules without_rules_seconds without_rules_cpu_seconds"),
        (bool, "cpsat_cut_off dp_cut_off"),
        (int, "version workers"),
        (str, "versions processor parameters command words_sha256 alphabet words"),
    )
    for name in names.split()
}
_OWN = {"": float, "_seconds": float, "_cpu_seconds": float, "_cut_off": bool, "_fault": str}


def columns_with(engines: Sequence[str]) -> dict[str, type]:
    return COLUMNS | {name + part: kind for name in engines for part, kind in _OWN.items()}


def record_of(result: Comparison, **about: Any) -> dict[str, Any]:
    """Return the record of a row. What is not known is None."""
    effort = result.cpsat.effort or Effort()
    values = {
        # If no model was solved, its size is not known.
        **(
            vars(effort)
            if effort.solving_seconds
            else {"building_seconds": effort.building_seconds}
        ),
        **about,
        "version": VERSION,
        "patlen": len(result.pattern),
        "verdict": result.verdict,
        "bound": result.cpsat.fill and result.cpsat.fill.bound,
        "rule_cost": result.rule_cost if result.dp_with_rules else None,
        "relaxation": result.relaxation,
    }
    for name, attempt in result.every_attempt.items():
        values[name] = attempt.score or 0 if name in result.engines else attempt.score
        values |= {name + part: getattr(attempt, part[1:]) for part in _OWN if part}
    return {
        name: round(value, 7) if name.endswith("_seconds") and value else value
        for name in columns_with([*result.engines])
        for value in [values.get(name)]
    }
