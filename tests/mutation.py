"""`make mutants`: does each small fault in the checker, the referee and the marks fail a test?

It works in a copy, and prints each mutant that survives. One that only changes a message, or a
shortcut that saves time, does no harm.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support import ROOT

SETTINGS = """
[tool.mutmut]
source_paths = ["rowsolver"]
only_mutate = [
    "rowsolver/proof/checker.py",
    "rowsolver/referee.py",
    "rowsolver/course/grading/ranking.py",
]
also_copy = ["words", "scrabblerow.py", "scrabblerun.py"]
pytest_add_cli_args_test_selection = [
    "tests/proof/test_checker.py",
    "tests/test_referee.py",
    "tests/course/test_ranking.py",
]
"""

if __name__ == "__main__":
    mutmut = [sys.executable, "-m", "mutmut"]
    with TemporaryDirectory() as folder:
        ignored = shutil.ignore_patterns(".*", "docs")
        copy = shutil.copytree(ROOT, Path(folder, "copy"), ignore=ignored)
        with (copy / "pyproject.toml").open("a") as file:
            file.write(SETTINGS)

        def ask(*command):
            return subprocess.run(
                [*mutmut, *command], cwd=copy, capture_output=True, text=True
            ).stdout

        progress = ask("run")
        results = [line.strip().split(": ") for line in ask("results", "--all=true").splitlines()]
        alive = [name for name, state in results if state not in ("killed", "timeout")]
        for name in alive:
            print(
                name,
                *(n for n in ask("show", name).splitlines() if n[:2] in ("- ", "+ ")),
                sep="\n",
            )
        print(
            f"{len(results) - len(alive)} of {len(results)} were killed."
            if alive
            else progress[-3000:]
        )
