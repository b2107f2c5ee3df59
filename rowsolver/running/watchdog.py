"""A process that outlives a killed grader just long enough to end its hand-ins and tidy up.

A thread in the hand-in's own process could not: a regular expression never lets it run.
"""

import os
import shutil
import subprocess
import sys
import uuid
from contextlib import suppress
from pathlib import Path

from rowsolver.files.bundled import PACKAGE_FOLDER
from rowsolver.running.processes import kill_family, kill_marked


class Watchdog:
    def __init__(self, scratch: Path) -> None:
        self.mark = uuid.uuid4().hex
        start = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import main; main()"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", start, PACKAGE_FOLDER, self.mark, scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )

    def toggle(self, pid: int) -> None:
        """Start watching a process, or stop."""
        assert self._process.stdin
        with suppress(OSError, ValueError):
            self._process.stdin.write(b"%d\n" % pid)

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()


def main() -> None:
    mark, scratch = sys.argv[2:]
    watched: set[int] = set()
    for line in os.fdopen(0):  # this ends when the grader does
        watched ^= {int(line)}
    for pid in watched:
        kill_family(pid)
    kill_marked(mark)
    shutil.rmtree(scratch, ignore_errors=True)
