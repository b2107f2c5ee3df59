"""Playing examples on one hand-in, each as if in a new process, and waiting only so long."""

import re
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rowsolver.course.exam import Exam
from rowsolver.course.people import Signature
from rowsolver.course.results import Counterexample, Example, Round
from rowsolver.course.testing.causes import in_own_words, renamed
from rowsolver.patterns import BLANK
from rowsolver.referee import Referee
from rowsolver.running.answers import Answer, Status, Stopped
from rowsolver.running.homes import Homes
from rowsolver.running.supervisor import Company, Worker


class Reply(NamedTuple):
    answer: Answer
    seconds: float
    busy_lines: Counter[str]


class Player:
    """A new process takes most of a second, so one imports the hand-in again for each example."""

    def __init__(
        self, exam: Exam, homes: Homes, files: Mapping[str, Path], own_name: str, company: Company
    ) -> None:
        self.exam, self._homes, self._files, self._company = exam, homes, files, company
        self._own_name, self._process = own_name, ExitStack()
        self._worker: Worker | None = None
        self._slowest: dict[bool, float] = {}  # answer so far, on tiny lists and on the whole
        self._import_seconds = 0.0
        self.needs: dict[str, str] = {}
        allowed = exam.paper.allowance.seconds
        self.row_seconds, self.longest_wait = allowed / len(exam.patterns), allowed / 5

    def close(self) -> None:
        """What is played next gets a new process."""
        self._process.close()
        self._worker = None

    def patience(self, example: Example, least: float) -> float:
        """How long to wait for an answer, going by how long others took."""
        is_tiny = example.words is not None
        if is_tiny not in self._slowest:
            return min(max(least, 2 * self.row_seconds), 60) if is_tiny else self.longest_wait
        return max(least, min(3 * self._slowest[is_tiny], self.longest_wait))

    def names(self) -> list[Answer]:
        """The author and the ID. Raises Stopped if the file cannot be imported."""
        try:
            worker = self._started()
            worker.allow(self.longest_wait)
            began = time.perf_counter()
            worker.load()
            self._import_seconds = time.perf_counter() - began
            return [in_own_words(worker.call(name), self._own_name) for name in Signature._fields]
        except Stopped:
            self.close()
            raise

    def replies(self, example: Example, least: float, profiled: bool = False) -> Iterator[Reply]:
        """To the import, which is "" if it went well, and to each pattern, until it is stopped."""
        worker, is_tiny = self._started(), example.words is not None
        for pattern in (None, *example.patterns):
            worker.allow(self.patience(example, least) + 3 * self._import_seconds * (not pattern))
            began = time.perf_counter()
            answer: Answer = ""
            try:
                if pattern:
                    answer = worker.fill(pattern, profiled)
                else:
                    worker.load(example.words, example.lengths, profiled)
            except Stopped as stop:
                if stop.trouble.status == Status.NOT_GRADED:
                    raise
                seconds = time.perf_counter() - began
                self.close()
                yield Reply(renamed(stop.trouble, self._own_name), seconds, Counter())
                return
            seconds = time.perf_counter() - began
            if pattern:
                self._slowest[is_tiny] = max(seconds, self._slowest.get(is_tiny, 0))
            else:
                self._import_seconds = max(seconds, self._import_seconds)
            yield Reply(in_own_words(answer, self._own_name), seconds, worker.busy_lines)

    def answers(self, example: Example, least: float) -> Iterator[Answer]:
        """To each pattern. A failed import counts as the answer to the first."""
        replies = self.replies(example, least)
        if failure := next(replies).answer:
            yield failure
        yield from (reply.answer for reply in replies)

    def outcomes(self, example: Example, least: float) -> Iterator[Counterexample | None]:
        """For each pattern in turn, the counterexample that ends with it, if it is one."""
        judge = self.exam.judge_of(example)
        best = [judge.engines.dp.solve(pattern) for pattern in example.patterns]
        for number, answer in enumerate(self.answers(example, least)):
            played = judge.round(best[number], answer)
            # It may have words of its own, which would be legal in the course.
            is_excused = played.fault and self._is_legal_in_the_course(example, played)
            so_far = replace(example, patterns=example.patterns[: number + 1])
            is_lost = played.is_lost and not is_excused
            yield Counterexample(so_far, answer, played) if is_lost else None

    def _is_legal_in_the_course(self, example: Example, played: Round) -> bool:
        rules, row = self.exam.rules_of(example), played.row or ""
        blocks = [block for block in row.split(BLANK) if block in self.exam.paper.words]
        return Referee(blocks, rules).check(played.best.pattern, row).legal

    def replay(self, example: Example, least: float) -> Counterexample | None:
        """The example, if its last pattern is lost."""
        *_, last = self.outcomes(example, least)
        return last if last and last.example == example else None

    @cached_property
    def probe(self) -> tuple[str, list[Answer]]:
        """A word, and the answers to two short rows when the list is just that word."""
        word = min(self.exam.engines.vocabulary.words, key=len, default="")
        rows = BLANK * 5, f"----{word[:1]}---{word[-1:]}-"
        return word, [a for row in rows for a in self.answers(Example((row,), (word,)), 2)]

    @property
    def has_its_own_list(self) -> bool:
        """Whether it plays words that it was not given, as one does that reads the list's file."""
        word, answers = self.probe
        blocks = re.findall("[^- ]{2,}", " ".join(a for a in answers if isinstance(a, str)))
        return any(word not in block and block in self.exam.paper.words for block in blocks)

    def _started(self) -> Worker:
        if not self._worker:
            starting = self._homes.worker(self._files, self._company)
            self._worker = self._process.enter_context(starting)
            self._worker.needs = self.needs
        return self._worker
