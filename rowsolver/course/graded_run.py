"""The graded run: a hand-in is imported, asked who wrote it, and given each round in turn.

All of that shares one time limit, as in the course. The answers are only written down here, as a
Transcript, and are scored afterwards. A class's hand-ins are run side by side, one to a core.
"""

import logging
import re
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

from rowsolver.course.counterexamples import Player
from rowsolver.course.rounds import Example, HandIn, RoundSet, Transcript
from rowsolver.machine.pools import job_count
from rowsolver.patterns import abbreviate
from rowsolver.running.confinement import PROMPT
from rowsolver.running.driver import (
    CHANGES_WORDS,
    Answer,
    Driver,
    NotGraded,
    Reply,
    Status,
    Surroundings,
    Trouble,
    Workspace,
)

log = logging.getLogger(__name__)

SHRINK_SECONDS = 2
TOO_BUSY = "this computer was too busy to time it fairly, so run it again"
_READS_THE_CLOCK = re.compile(
    r"\b(time|perf_counter|monotonic|now|utcnow|default_timer|alarm|setitimer)(_ns)?\s*\("
    r"|\bfrom\s+(time|timeit)\s+import\b|\btimeout\s*="
)


def run_hand_in(
    round_set: RoundSet,
    workspace: Workspace,
    around: Surroundings,
    hand_in: HandIn,
    seconds: float | None = None,
    shrinks: bool = False,
) -> Transcript:
    """Run a hand-in on the rounds of `round_set`, and return all that it answered.

    It runs in a folder from `workspace`, with the surroundings `around`. `seconds` replaces the
    usual time limit. With `shrinks`, its costliest round is then made into a small counterexample.
    """
    if hand_in.trouble:
        return Transcript(stopped=hand_in.trouble)
    with closing(Driver(workspace, hand_in.files, hand_in.own_name, around)) as driver:
        try:
            run = _play(round_set, driver, hand_in, seconds or round_set.setup.allowance.seconds)
        except Exception as error:  # One student's failure must not stop the class.
            cause = str(error) if isinstance(error, NotGraded) else f"the grader failed: {error}"
            return Transcript(stopped=Trouble(Status.NOT_GRADED, cause))
        driver.close()
        with suppress(NotGraded, OSError):  # Nothing that happens here changes the mark.
            if shrinks and (costliest := round_set.grade(hand_in, run).costliest_rounds):
                number = costliest[0]
                example = Example(round_set.patterns[max(0, number - 100) : number + 1])
                found = round_set.outcome(example, run.answers[number])
                if lost := Player(round_set, driver).smallest(found, SHRINK_SECONDS):
                    return replace(run, smallest_loss=(lost.example, lost.answer))
    return run


def _play(round_set: RoundSet, driver: Driver, hand_in: HandIn, allowed: float) -> Transcript:
    """Make each request of the graded run, until the `allowed` seconds are spent."""
    requests: list[Callable[[float], Reply]] = [
        driver.load,
        partial(driver.call, "author"),
        partial(driver.call, "student_id"),
        *(partial(driver.fill, pattern) for pattern in round_set.patterns),
    ]
    said: list[Answer] = []  # an answer for each request, so the rounds are said[3:]
    spent = 0.0
    stopped = refused_from = None
    for request in requests:
        answer, seconds, *_ = request(allowed - spent)
        spent += seconds
        rounds = len(said[3:])
        # A need that only the kernel refuses is not noted, but it may show as an error.
        refused = driver.needs.keys() - {PROMPT, CHANGES_WORDS} or "PermissionError" in str(answer)
        if refused and driver.is_confined and refused_from is None:
            refused_from = rounds
        if isinstance(answer, Trouble) and not driver.is_running:
            stopped = answer
            if stopped.status == Status.TIMED_OUT:
                when = (
                    f"on {abbreviate(round_set.patterns[rounds])}"
                    if said
                    else "while it was imported"
                )
                stopped = replace(stopped, detail=f"stopped after {allowed:g} s, {when}")
            break
        said.append(answer)

    sources = " ".join(
        path.read_text("latin-1") for name, path in hand_in.files.items() if name.endswith(".py")
    )
    # A crash counts too: the worker notes its stack once the time on the clock is over, which can
    # crash it, and on a busy computer that moment comes before the hand-in has had its time.
    is_cut_off = stopped and stopped.status in (Status.TIMED_OUT, Status.CRASHED)
    if driver.clock.is_starved and (is_cut_off or _READS_THE_CLOCK.search(sources)):
        raise NotGraded(TOO_BUSY)
    names = said[1:3]
    author, student_id, *_ = [name if isinstance(name, str) else "" for name in [*names, "", ""]]
    return Transcript(
        answers=tuple(said[3:]),
        author=author,
        student_id=student_id,
        seconds=spent,
        stopped=stopped,
        nameless=next((name for name in names if isinstance(name, Trouble)), None),
        # These are the packages that the student asked for, and not those that they import in turn.
        packages=tuple(sorted(driver.packages.intersection(re.findall(r"\w+", sources)))),
        printed=driver.printed(),
        needs=dict(driver.needs),
        refused_from=refused_from,
    )


def run_side_by_side(
    workspace: Workspace, runs: Sequence[Callable[[], Transcript]], jobs: int
) -> Generator[tuple[int, Transcript], None, None]:
    """Call these functions, `jobs` at a time, and yield the number and result of each as it ends.

    Each runs one hand-in from `workspace`. Closing the generator ends those that are under way.
    """
    if job_count(jobs) > job_count(None):
        jobs = job_count(None)
        log.warning(f"Running {jobs} at a time, one to a core: hand-ins race the clock.")
    with ThreadPoolExecutor(jobs) as pool:
        try:
            running = {pool.submit(run): number for number, run in enumerate(runs)}
            while running:
                # Windows hears Ctrl-C only between waits.
                finished, _ = wait(running, 0.1, FIRST_COMPLETED)
                yield from ((running.pop(done), done.result()) for done in finished)
        finally:
            workspace.stop.set()
            pool.shutdown(cancel_futures=True)
