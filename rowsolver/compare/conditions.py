"""What a study's times depend on, so that others can repeat it."""

import platform
import re
from functools import cache
from importlib.metadata import version

from rowsolver import __version__
from rowsolver.files.columns import counted
from rowsolver.machine.pools import job_count


@cache
def conditions(model: str, parameters: str | None) -> dict[str, str | int]:
    """`workers` and `parameters` are CP-SAT's: all of them that are not at their defaults."""
    from llvmlite.binding import get_host_cpu_name

    from rowsolver.cpsat.search import changed_parameters

    text, cores = changed_parameters(model, parameters), job_count(None)
    workers = re.search(r"\bnum_workers:(\d+)", text)
    packages = (f"{name} {version(name)}" for name in ("numba", "numpy", "ortools"))
    versions = [f"rowsolver {__version__}", f"Python {platform.python_version()}", *packages]
    chip = f"{get_host_cpu_name()} {platform.machine()}"
    return {
        "versions": ", ".join(versions),
        "processor": f"{chip}, {counted(cores, 'core')}, {platform.system()}",
        "workers": int(workers[1]) if workers else cores,
        "parameters": text,
    }
