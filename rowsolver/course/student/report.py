"""What `rowsolver test` has found, as text for a student and as a record for JSON.

The text first answers the three questions in a line or two each. Then come the numbered findings,
each with its counterexample, and last the notes and remarks, which do not fail the test.
"""

import textwrap
from collections.abc import Iterator

from rowsolver.course import causes
from rowsolver.course.student.checkup import Checkup, Finding, Question
from rowsolver.files.columns import counted, listed, per_cent


def report_lines(checkup: Checkup, width: int) -> Iterator[str]:
    """Yield the text's lines. Sentences are wrapped to `width`, but rows and code never are."""

    def wrapped(text: str, label: str = "  ") -> list[str]:
        return textwrap.wrap(
            text,
            max(width, 40),
            initial_indent=label,
            subsequent_indent=" " * len(label),
            break_long_words=False,
            break_on_hyphens=False,
        )

    yield ""
    for question, title, answer in (
        (Question.ACCEPTED, "Will the course's tester accept it?", _accepted),
        (Question.RIGHT, "Is it right, and is it the best?", _right),
        (Question.FAST, "Is it fast enough?", _fast),
    ):
        numbers = [str(n) for n, f in enumerate(checkup.findings, 1) if f.question == question]
        yield title
        yield from wrapped(answer(checkup, f"see {listed(numbers)} below" if numbers else ""))
    for number, (_, cause, lost) in enumerate(checkup.findings, 1):
        yield from ("", *wrapped(cause, f"{number}. "))
        if lost:
            for line in causes.counterexample_lines(lost):
                yield f"   {line}"
            yield "   To see it happen, paste this into Python:"
            yield from causes.lines_to_paste(lost.example, checkup.round_set, checkup.file)
    for note in checkup.notes:
        yield from ("", *wrapped(note, "Note: "))
    for _, cause, lost in checkup.remarks:
        yield from ("", *wrapped(cause, "Remark: "))
        if lost:
            for line in causes.counterexample_lines(lost):
                yield f"        {line}"


def _accepted(checkup: Checkup, see: str) -> str:
    """Answer whether the tester accepts it. `see` points to the findings about that, or is ""."""
    if see:
        return f"Not yet: {see}."
    if len(checkup.names) < 2:
        return "That is not known, since it did not get so far."
    author, student_id = checkup.names
    return f"Yes. It is signed {author} ({student_id}), and needed nothing that will be missing."


def _right(checkup: Checkup, see: str) -> str:
    """Answer whether it is right and optimal. `see` points to the findings about that, or is ""."""
    if not checkup.rounds:
        if see:
            return f"No: {see}."
        return "That is not known, since it played none of the course's rows."
    total, optimum = checkup.total, checkup.optimum
    share = per_cent(total / optimum if optimum else 1)
    scored = (
        f"On {len(checkup.rounds)} of the course's rows it scored {total} of {optimum} ({share})"
    )
    if total < optimum:
        scored += f", which leaves {counted(optimum - total, 'point')}"
    losses = [lost for question, _, lost in checkup.findings if lost and question != Question.FAST]
    if not losses:
        tried = counted(checkup.rows, "made-up row")
        if checkup.lists:
            tried += f" on {counted(checkup.lists, 'tiny word list')}"
        return f"No fault showed in {tried}. {scored}. That is no proof that it has none."
    if all(lost.played.overlooked for lost in losses):
        return f"Every fill was legal, but not always the best: {see}. {scored}."
    return f"No: {see or 'see below'}. {scored}."


def _fast(checkup: Checkup, see: str) -> str:
    """Answer whether it is fast enough. `see` points to the findings about that, or is ""."""
    pace = checkup.pace
    if not pace:
        return f"No: {see}." if see else "That is not known, since it did not finish its rows."
    if not pace.is_close:
        return f"Yes. {pace}."
    lines = "; ".join(f"{line} ({share:.0%})" for line, share in pace.busy_lines.items())
    where = f" The time goes to {lines}." if lines else ""
    if pace.is_over:
        return f"No: {see}.{where}"
    return f"Only just, and the course's computer may be slower. {pace}.{where}"


def checkup_record(checkup: Checkup) -> dict[str, object]:
    """Return all that the text says, as the record that `rowsolver test --json` prints."""

    def records_of(findings: list[Finding]) -> list[dict[str, object]]:
        return [
            causes.finding_record(cause, lost, checkup.round_set) for _, cause, lost in findings
        ]

    pace = checkup.pace
    return {
        "file": str(checkup.file),
        "passed": not checkup.findings,
        "accepted": all(finding.question != Question.ACCEPTED for finding in checkup.findings),
        "findings": records_of(checkup.findings),
        "remarks": records_of(checkup.remarks),
        "notes": checkup.notes,
        "lists": checkup.lists,
        "rows": checkup.rows,
        "rounds": len(checkup.rounds),
        "total": checkup.total,
        "optimum": checkup.optimum,
        "projected_seconds": pace and round(pace.projected_seconds, 2),
        "set_up_seconds": pace and round(pace.set_up_seconds, 2),
        "busy_lines": {line: round(n, 2) for line, n in pace.busy_lines.items()} if pace else {},
    }
