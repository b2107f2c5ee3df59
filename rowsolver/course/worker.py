"""The program that runs one hand-in, in its own process. Standard library only, and never imported.

It reads one job from standard input and reports on standard output, a JSON object to a line. The
hand-in gets neither stream: it reads nothing, and what it prints goes to standard error.
"""

import importlib
import json
import os
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

LONGEST_TEXT = 200


def describe(error: BaseException) -> dict[str, str]:
    statuses = {
        SyntaxError: "does not compile",
        SystemExit: "exited",
        EOFError: "waited for input",
        MemoryError: "out of memory",
    }
    status = next((text for kind, text in statuses.items() if isinstance(error, kind)), "raised")
    return {"status": status, "detail": f"{type(error).__name__}: {error}"[:LONGEST_TEXT]}


def play(job: dict[str, Any], tester: Any, send: Callable[..., None]) -> None:
    words, scoring_f = tester.words, tester.scoring_f
    hand_in = importlib.import_module("scrabblerow")
    for name in ("author", "student_id"):
        try:
            send(name, text=str(getattr(hand_in, name)())[:LONGEST_TEXT])
        except Exception as error:
            send("trouble", **describe(error))
    fill_words = hand_in.fill_words
    for pattern in job["patterns"]:
        try:
            fill = fill_words(pattern, words, scoring_f, job["minlen"], job["maxlen"])
        except Exception as error:  # as in the course, the round scores 0 and the run goes on
            send("round", **describe(error))
            continue
        if isinstance(fill, str):
            send("round", text=fill[: len(pattern) + LONGEST_TEXT])
        else:
            send("round", status="no string", detail=f"it returned {type(fill).__name__}")


def end_with_the_grader(lifeline: int) -> None:
    """If the grader is killed, its end of the pipe closes."""
    os.read(lifeline, 1)
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


def main() -> None:
    job = json.loads(sys.stdin.readline())
    reports = os.fdopen(os.dup(1), "w")
    threading.Thread(target=end_with_the_grader, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(event: str, **fields: str) -> None:
        reports.write(json.dumps({"event": event, **fields}) + "\n")
        reports.flush()

    sys.path[:] = [job["tester_folder"], *sys.path, job["package_folder"]]
    folder = Path.cwd()
    os.chdir(job["tester_folder"])
    tester = importlib.import_module("scrabblerun")
    os.chdir(folder)
    if job["alone"]:
        del sys.path[0], sys.path[-1]
        for name in [name for name in sys.modules if name.startswith(("rowsolver", "scrabblerun"))]:
            del sys.modules[name]
    sys.path.insert(0, str(folder))
    send("ready")
    try:
        play(job, tester, send)
    except BaseException as error:
        send("stopped", **describe(error))
    send("done")
    os._exit(0)  # without waiting for the hand-in's threads


if __name__ == "__main__":
    main()
