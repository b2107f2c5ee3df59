"""Fresh folders for hand-ins to run in, with the tester and words as the course has them."""

import shutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from rowsolver.alphabet import ENGLISH
from rowsolver.files import bundled
from rowsolver.rules import Rules
from rowsolver.running.supervisor import Allowance, Company, Worker
from rowsolver.running.watchdog import Watchdog
from rowsolver.seeded import Settings
from rowsolver.wordlists.catalog import COURSE_FILE
from rowsolver.wordlists.wordlist import WordList


@dataclass(frozen=True)
class Tester:
    """How the course's tester is set, and what it allows a hand-in."""

    words: WordList
    rules: Rules
    seed: int
    settings: Settings
    allowance: Allowance

    def source(self) -> str:
        """scrabblerun.py, with these settings edited in as a student would."""
        source = bundled.TESTER.read_text("utf-8")
        settings: dict[str, object] = {
            **asdict(self.settings),
            "seed": self.seed,
            "minlen": self.rules.minlen,
            "maxlen": self.rules.maxlen,
            "scoring": self.rules.score.full_name,
            "ban": sorted(self.rules.banned),
        }
        if self.rules.alphabet != ENGLISH:
            settings["alphabet"] = self.rules.alphabet.record()
        for name, value in settings.items():
            source = bundled.with_constant(source, name, value)
        return source


class Homes:
    """`close` it when you are done. Set `stop` to end the workers that other threads wait for."""

    def __init__(self, tester: Tester, scratch: Path | None = None) -> None:
        self._allowance = tester.allowance
        self._ours = {
            COURSE_FILE: "\n".join([*tester.words, ""]).encode(),
            bundled.TESTER.name: tester.source().encode(),
        }
        self._is_own_scratch = scratch is None
        self.scratch = scratch or Path(mkdtemp(prefix="rowsolver-"))
        self._watchdog = Watchdog(self.scratch)
        self.stop = threading.Event()

    def close(self) -> None:
        self._watchdog.close()
        if self._is_own_scratch:
            shutil.rmtree(self.scratch, ignore_errors=True)

    @contextmanager
    def worker(
        self,
        files: Mapping[str, Path],
        company: Company = Company.PACKAGES,
        function: str = "fill_words",
        seconds: float | None = None,
    ) -> Iterator[Worker]:
        """A started worker, with copies of the files under the names that they are given by."""
        with TemporaryDirectory("", "", self.scratch, ignore_cleanup_errors=True) as name:
            home = Path(name).resolve()
            for own_name, path in files.items():
                (home / "hand-in" / own_name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, home / "hand-in" / own_name)
            for own_name, content in self._ours.items():
                (home / own_name).write_bytes(content)
                if company != Company.NONE:
                    (home / "hand-in" / own_name).write_bytes(content)
            allowance = replace(self._allowance, seconds=seconds or self._allowance.seconds)
            worker = Worker(home, company, allowance, self._watchdog, self.stop)
            with closing(worker):
                worker.start(function)
                yield worker
