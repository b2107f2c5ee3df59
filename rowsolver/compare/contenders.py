"""A function of the user's own as a contender. It runs as a hand-in does, in another process."""

import math
import re
from pathlib import Path

from rowsolver import limits
from rowsolver.errors import InputError
from rowsolver.files.bundled import HAND_IN
from rowsolver.files.user_code import function_name
from rowsolver.files.wordlist import WordList
from rowsolver.machine.stopwatch import Stopwatch
from rowsolver.rules import Rules
from rowsolver.running.answers import NotGraded, Status, Trouble
from rowsolver.running.driver import Allowance, Driver, Homes, Reply, Surroundings, Tester
from rowsolver.scoring import OwnFunction
from rowsolver.seeded import DEFAULT_SEED, Settings


class Contender:
    """`name` is FILE.py:FUNCTION. After a crash or a time-out, the next row gets a new process."""

    def __init__(self, name: str, words: WordList, rules: Rules) -> None:
        file, function = function_name(name) or ("", "")
        if not Path(file).is_file():
            raise InputError(
                f"cannot run {name!r}: give a file that exists, as in mine.py:fill_words"
            )
        if isinstance(rules.score, OwnFunction):
            raise InputError("a contender runs in another process, so give the scoring by its name")
        allowance = Allowance(math.inf, limits.HAND_IN_MEGABYTES)
        self._name, self._homes = (
            name,
            Homes(Tester(words, rules, DEFAULT_SEED, Settings(), allowance)),
        )
        self._driver = Driver(
            self._homes, _files_of(Path(file)), Path(file).name, Surroundings.OPEN, function
        )
        # Most programs set themselves up on their first row, so they get one that is not timed.
        self._warm_up_row, self.setup_seconds = rules.alphabet.example("-a--e---"), 0.0

    def answer(self, pattern: str, seconds: float) -> tuple[Reply, float]:
        """Return its reply, and how long that took on the clock."""
        try:
            while not self._driver.is_running:
                watch, reply = Stopwatch(), self._driver.load(seconds)
                if isinstance(trouble := reply.answer, Trouble):
                    if (
                        trouble.status == Status.RAISED
                        and not trouble.place
                        and "no attribute" in trouble.detail
                    ):
                        raise NotGraded("the file has no such function")
                    return reply, watch.seconds
                if self._warm_up_row:
                    self._driver.fill(self._warm_up_row, seconds)
                if not self._driver.is_running:  # That row stopped it, so it starts again without.
                    self._warm_up_row = ""
                self.setup_seconds += watch.seconds
            watch = Stopwatch()
            return self._driver.fill(pattern, seconds), watch.seconds
        except NotGraded as error:
            raise InputError(f"cannot run {self._name}: {error}") from None

    def close(self) -> None:
        self._driver.close()
        self._homes.close()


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
