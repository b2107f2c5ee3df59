"""The graded run: a hand-in is imported, asked who wrote it, and given each round in turn."""

import logging
import re
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

from rowsolver.course.counterexamples import Player, smallest
from rowsolver.course.exam import Exam
from rowsolver.course.people import Signature
from rowsolver.course.results import Counterexample, Example, HandIn, Transcript
from rowsolver.machine.pools import job_count
from rowsolver.patterns import abbreviate
from rowsolver.running.answers import Answer, NotGraded, Status, Trouble
from rowsolver.running.confinement import PROMPT
from rowsolver.running.driver import CHANGES_WORDS, Driver, Homes, Reply, Surroundings

log = logging.getLogger(__name__)

SHRINK_SECONDS = 2
TOO_BUSY = "this computer was too busy to time it fairly, so run it again"
_READS_THE_CLOCK = re.compile(
    r"\b(time|perf_counter|monotonic|now|utcnow|default_timer|alarm|setitimer)(_ns)?\s*\("
    r"|\bfrom\s+(time|timeit)\s+import\b|\btimeout\s*="
)


def sit(
    exam: Exam,
    homes: Homes,
    around: Surroundings,
    hand_in: HandIn,
    seconds: float | None = None,
    shrinks: bool = False,
) -> Transcript:
    """Return what a hand-in answers. `seconds` replaces the paper's time limit.

    With `shrinks`, its worst round is then made into a small example.
    """
    if hand_in.trouble:
        return Transcript(stopped=hand_in.trouble)
    with closing(Driver(homes, hand_in.files, hand_in.own_name, around)) as driver:
        try:
            told = _play(exam, driver, hand_in, seconds or exam.paper.allowance.seconds)
        except Exception as error:  # No one student stops the class.
            cause = str(error) if isinstance(error, NotGraded) else f"the grader failed: {error}"
            return Transcript(stopped=Trouble(Status.NOT_GRADED, cause))
        driver.close()
        with suppress(NotGraded, OSError):  # Nothing that happens here changes the mark.
            if shrinks and (grade := exam.grade(hand_in, told)).costliest_rounds:
                number = grade.costliest_rounds[0]
                example = Example(exam.patterns[max(0, number - 100) : number + 1])
                found = Counterexample(example, told.answers[number], grade.rounds[number])
                if lost := smallest(found, Player(exam, driver), SHRINK_SECONDS):
                    return replace(told, smallest_loss=(lost.example, lost.answer))
    return told


def _play(exam: Exam, driver: Driver, hand_in: HandIn, allowed: float) -> Transcript:
    requests: list[Callable[[float], Reply]]
    requests = [driver.load, *(partial(driver.call, name) for name in Signature._fields)]
    requests += [partial(driver.fill, pattern) for pattern in exam.patterns]
    said: list[Answer] = []
    spent, stopped, refused_from = 0.0, None, None
    for request in requests:
        answer, seconds, *_ = request(allowed - spent)
        spent, rounds = spent + seconds, len(said[3:])
        # What only the kernel refuses is not noted, but may show as an error.
        is_refused = driver.needs.keys() - {PROMPT, CHANGES_WORDS} or "PermissionError" in str(
            answer
        )
        if is_refused and driver.is_confined and refused_from is None:
            refused_from = rounds
        if isinstance(answer, Trouble) and not driver.is_running:
            stopped = answer
            if stopped.status == Status.TIMED_OUT:
                doing = (
                    f"on {abbreviate(exam.patterns[rounds])}" if said else "while it was imported"
                )
                stopped = replace(stopped, detail=f"stopped after {allowed:g} s, {doing}")
            break
        said.append(answer)

    sources = " ".join(
        f.read_text("latin-1") for name, f in hand_in.files.items() if name.endswith(".py")
    )
    # Noting where it is when its time is over can crash it, and waiting brings that moment forward.
    is_cut_off = stopped and stopped.status in (Status.TIMED_OUT, Status.CRASHED)
    if driver.clock.is_starved and (is_cut_off or _READS_THE_CLOCK.search(sources)):
        raise NotGraded(TOO_BUSY)
    names = [*said[1:3], "", ""][:2]
    author, student_id = (name if isinstance(name, str) else "" for name in names)
    return Transcript(
        answers=tuple(said[3:]),
        author=author,
        student_id=student_id,
        seconds=spent,
        stopped=stopped,
        nameless=next((name for name in names if isinstance(name, Trouble)), None),
        # These are the ones that the student asked for, and not those that they import in turn.
        packages=tuple(sorted(driver.packages.intersection(re.findall(r"\w+", sources)))),
        printed=driver.printed(),
        needs=dict(driver.needs),
        refused_from=refused_from,
    )


def sit_all(
    homes: Homes, sittings: Sequence[Callable[[], Transcript]], jobs: int
) -> Generator[tuple[int, Transcript], None, None]:
    """Yield each sitting's number and transcript as it ends. Closing this ends those under way."""
    if job_count(jobs) > job_count(None):
        jobs = job_count(None)
        log.warning(f"Running {jobs} at a time, one to a core: hand-ins race the clock.")
    with ThreadPoolExecutor(jobs) as pool:
        try:
            running = {pool.submit(sitting): number for number, sitting in enumerate(sittings)}
            while running:
                # Windows hears Ctrl-C only between waits.
                finished, _ = wait(running, 0.1, FIRST_COMPLETED)
                yield from ((running.pop(done), done.result()) for done in finished)
        finally:
            homes.stop.set()
            pool.shutdown(cancel_futures=True)
