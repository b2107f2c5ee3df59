"""A function of the user's own as a contender. It runs as a hand-in does, in another process."""

import math
import re
import time
from contextlib import ExitStack
from pathlib import Path

from rowsolver import limits
from rowsolver.errors import InputError
from rowsolver.files.bundled import HAND_IN
from rowsolver.files.user_code import function_name
from rowsolver.rules import Rules
from rowsolver.running.answers import Answer, Status, Stopped, Trouble
from rowsolver.running.homes import Homes, Tester
from rowsolver.running.supervisor import Allowance, Worker
from rowsolver.scoring import OwnFunction
from rowsolver.seeded import DEFAULT_SEED, Settings
from rowsolver.wordlists.wordlist import WordList


class Contender:
    """`name` is FILE.py:FUNCTION. After a crash or a time-out, the next row gets a new process."""

    def __init__(self, name: str, words: WordList, rules: Rules) -> None:
        file, self._function = function_name(name) or ("", "")
        if not Path(file).is_file():
            raise InputError(
                f"cannot run {name!r}: give a file that exists, as in mine.py:fill_words"
            )
        if isinstance(rules.score, OwnFunction):
            raise InputError("a contender runs in another process, so give the scoring by its name")
        self._name, self._files, self._running = name, _files_of(Path(file)), ExitStack()
        allowance = Allowance(math.inf, limits.HAND_IN_MEGABYTES)
        self._homes = Homes(Tester(words, rules, DEFAULT_SEED, Settings(), allowance))
        self._worker: Worker | None = None
        self._first_row = rules.alphabet.example("-a--e---")
        self._warms_up, self.setup_seconds = True, 0.0

    def answer(self, pattern: str, seconds: float) -> tuple[Answer, float, float]:
        """Its fill or its trouble, the time that it took, and its CPU time."""
        began = time.perf_counter()
        try:
            self._worker = worker = self._worker or self._started(seconds)
            self.setup_seconds += (now := time.perf_counter()) - began
            began = now
            worker.allow(seconds)
            return worker.fill(pattern), time.perf_counter() - began, worker.cpu_seconds
        except Stopped as stop:
            self._running.close()
            self._worker, taken = None, time.perf_counter() - began
            return stop.trouble, taken, taken

    def _started(self, seconds: float) -> Worker:
        """Most programs set themselves up on their first row, so that one is not timed."""
        worker = self._running.enter_context(
            self._homes.worker(self._files, function=self._function)
        )
        worker.allow(seconds)
        try:
            worker.load()
        except Stopped as stop:
            if _is_missing(stop.trouble):
                raise InputError(
                    f"cannot run {self._name}: the file has no such function"
                ) from None
            raise
        if self._warms_up:
            try:
                worker.fill(self._first_row)
            except Stopped:
                self._running.close()
                self._warms_up = False
                return self._started(seconds)
        return worker

    def close(self) -> None:
        self._running.close()
        self._homes.close()


def _is_missing(trouble: Trouble) -> bool:
    return (
        trouble.status == Status.RAISED and not trouble.place and "no attribute" in trouble.detail
    )


def _files_of(program: Path) -> dict[str, Path]:
    """It, and the files beside it that it names, or that those name."""
    files = [program]
    beside = [each for each in program.parent.iterdir() if each.is_file()]
    for file in files:
        text = file.read_text("latin-1") if file == program or file.suffix == ".py" else ""
        names = set(re.findall(r"[\w.-]+", text))
        names |= {name.partition(".")[0] + ".py" for name in names}
        files += [each for each in beside if each.name in names and each not in files]
    return {**{file.name: file for file in files}, HAND_IN.name: program}
