"""Grading hand-ins: each plays the same rounds in its own process, and is scored out here."""

import csv
import io
import re
import shutil
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rowsolver.course.supervisor import Allowance, Event, Transcript, supervise
from rowsolver.errors import InputError
from rowsolver.files import bundled
from rowsolver.files.escaping import as_text
from rowsolver.fill import Fill
from rowsolver.referee import Referee
from rowsolver.rules import Rules
from rowsolver.seeded import Settings, count_letters, seeded_patterns
from rowsolver.solver import Solver
from rowsolver.wordlists.catalog import COURSE_FILE
from rowsolver.wordlists.wordlist import WordList


@dataclass(frozen=True)
class Round:
    """One finished round. `fault` says why it scored nothing."""

    best: Fill
    row: str | None
    score: float
    fault: str | None


@dataclass(frozen=True)
class Grade:
    """`status` is "ok", or what stopped the hand-in, or else the first thing that went wrong."""

    file: Path
    author: str
    student_id: str
    rounds: list[Round]
    optimum: float
    seconds: float
    status: str
    detail: str

    @property
    def total(self) -> float:
        return sum(played.score for played in self.rounds)

    def as_record(self) -> dict[str, Any]:
        legal = [played for played in self.rounds if not played.fault]
        return {
            "file": str(self.file),
            "author": self.author,
            "student_id": self.student_id,
            "total": self.total,
            "optimum": self.optimum,
            "share": round(self.total / self.optimum, 4) if self.optimum else 1.0,
            "rounds": len(self.rounds),
            "optimal_rows": sum(played.score == played.best.score for played in legal),
            "illegal_rows": len(self.rounds) - len(legal),
            "seconds": round(self.seconds, 2),
            "status": self.status,
            "detail": self.detail,
        }


class Exam:
    """One seed's rounds, and their optimal fills."""

    def __init__(self, words: WordList, rules: Rules, seed: int, settings: Settings) -> None:
        self._words = words
        self._rules = rules
        self._variables: dict[str, object] = {
            "seed": seed,
            "minlen": rules.minlen,
            "maxlen": rules.maxlen,
        }
        self._variables |= asdict(settings)
        self._variables |= {"scoring": rules.score.full_name, "ban": sorted(rules.banned)}
        self._referee = Referee(words, rules)
        patterns = seeded_patterns(seed, count_letters(rules.in_range(words)), settings)
        self.best = list(Solver(words, rules).solve_many(patterns))

    def grade(self, hand_in: Path, allowance: Allowance, alone: bool = False) -> Grade:
        """Run a hand-in beside the tester and the words, or `alone` and with no packages."""
        with TemporaryDirectory(prefix="rowsolver-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch, "hand-in")
            folder.mkdir()
            words_file = (folder.parent if alone else folder) / COURSE_FILE
            words_file.write_text("".join(f"{word}\n" for word in self._words))
            words_file.with_name("scrabblerun.py").write_text(self._tester(), "utf-8")
            try:
                shutil.copyfile(hand_in, folder / "scrabblerow.py")
            except OSError as error:
                event = {"event": "stopped", "status": "unreadable", "detail": str(error.strerror)}
                return self._score(hand_in, Transcript([event]))
            job = {
                "patterns": [fill.pattern for fill in self.best],
                "minlen": self._rules.minlen,
                "maxlen": self._rules.maxlen,
                "tester_folder": str(words_file.parent),
                "package_folder": str(Path(__file__).resolve().parents[2]),
                "alone": alone,
            }
            transcript = supervise(job, folder, ["-I", "-S"] if alone else ["-P"], allowance)
        return self._score(hand_in, transcript)

    def _tester(self) -> str:
        """scrabblerun.py, with this run's settings edited in as a student would."""
        source = bundled.TESTER.read_text("utf-8")
        for name, value in self._variables.items():
            source = re.sub(
                f"(?m)^{name}(: .*)? = .*", f"{name} = {value!a}".replace("\\", "\\\\"), source
            )
        return source

    def _score(self, hand_in: Path, transcript: Transcript) -> Grade:
        events = transcript.events
        last = {event.get("event"): event for event in events}
        answers = [event for event in events if event.get("event") == "round"]
        trouble = last.get("stopped") or next((event for event in events if "status" in event), {})
        return Grade(
            file=hand_in,
            author=last.get("author", {}).get("text", ""),
            student_id=last.get("student_id", {}).get("text", ""),
            rounds=list(map(self._round, self.best, answers)),
            optimum=sum(fill.score for fill in self.best),
            seconds=transcript.seconds,
            status=trouble.get("status", "ok"),
            detail=trouble.get("detail", ""),
        )

    def _round(self, best: Fill, answer: Event) -> Round:
        if "text" not in answer:
            return Round(best, None, 0, answer.get("detail", "no answer"))
        ruling = self._referee.check(best.pattern, answer["text"])
        return Round(best, answer["text"], ruling.score, ruling.reason)


def find_hand_ins(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the Python files under the folders named, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist")
        files = [path]
        if path.is_dir():
            files = [file for file in sorted(path.rglob("*.[pP][yY]")) if _is_hand_in(file, path)]
        if not files:
            raise InputError(f"{path} has no Python files to grade")
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _is_hand_in(file: Path, folder: Path) -> bool:
    hidden = any(part.startswith((".", "__")) for part in file.relative_to(folder).parts)
    return file.is_file() and not hidden and file.name != "scrabblerun.py"


def ranked(grades: Iterable[Grade]) -> list[Grade]:
    """The highest total first, and of equal totals the fastest."""
    return sorted(grades, key=lambda grade: (-grade.total, grade.seconds))


def ranking_csv(grades: list[Grade]) -> str:
    """The ranking for a spreadsheet, which the byte-order mark tells that it is UTF-8."""
    records = [{"rank": rank, **grade.as_record()} for rank, grade in enumerate(grades, 1)]
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)  # some locales split at ";"
    writer.writerow(records[0])
    for record in records:
        writer.writerow(as_text(v) if isinstance(v, str) else v for v in record.values())
    return "\ufeff" + text.getvalue()
