"""Fresh folders for hand-ins to run in, with the tester and words as the course has them."""

import shutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from rowsolver.course.exam import Paper
from rowsolver.course.running.supervisor import Worker
from rowsolver.course.running.watchdog import Watchdog
from rowsolver.files import bundled
from rowsolver.wordlists.catalog import COURSE_FILE


class Homes:
    """Hand-ins run beside the tester and the words, or else `alone` and with no packages."""

    def __init__(self, paper: Paper, scratch: Path, alone: bool = False) -> None:
        self._allowance, self._scratch, self._alone = paper.allowance, scratch, alone
        self._ours = {
            COURSE_FILE: "\n".join([*paper.words, ""]).encode(),
            bundled.TESTER.name: _tester(paper).encode(),
        }
        self._watchdog = Watchdog(scratch)
        self.stop = threading.Event()

    def close(self) -> None:
        self._watchdog.close()

    @contextmanager
    def worker(self, files: Mapping[str, Path], function: str = "fill_words") -> Iterator[Worker]:
        with TemporaryDirectory("", "", self._scratch, ignore_cleanup_errors=True) as name:
            home = Path(name).resolve()
            for own_name, path in files.items():
                (home / "hand-in" / own_name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, home / "hand-in" / own_name)
            for own_name, content in self._ours.items():
                (home / own_name).write_bytes(content)
                if not self._alone:
                    (home / "hand-in" / own_name).write_bytes(content)
            worker = Worker(home, self._alone, self._allowance, self._watchdog, self.stop)
            with closing(worker):
                worker.start(function)
                yield worker


def _tester(paper: Paper) -> str:
    """scrabblerun.py, with this run's settings edited in as a student would."""
    source = bundled.TESTER.read_text("utf-8")
    settings: dict[str, object] = {
        **asdict(paper.settings),
        "seed": paper.seed,
        "minlen": paper.rules.minlen,
        "maxlen": paper.rules.maxlen,
        "scoring": paper.rules.score.full_name,
        "ban": sorted(paper.rules.banned),
    }
    for name, value in settings.items():
        source = bundled.with_constant(source, name, value)
    return source
