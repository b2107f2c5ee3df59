"""A checkup as text for a student, and as a record."""

import textwrap
from collections.abc import Iterator

from rowsolver.course import causes
from rowsolver.course.student.checkup import Checkup, Finding, Question
from rowsolver.files.columns import counted, listed, per_cent

_QUESTIONS = {
    Question.ACCEPTED: "Will the course's tester accept it?",
    Question.RIGHT: "Is it right, and is it the best?",
    Question.FAST: "Is it fast enough?",
}


def report_lines(checkup: Checkup, width: int) -> Iterator[str]:
    """Sentences are wrapped to that width, but rows and code never are."""
    wrapper = textwrap.TextWrapper(max(width, 40), break_long_words=False, break_on_hyphens=False)

    def wrapped(text: str, first: str = "  ") -> list[str]:
        wrapper.initial_indent, wrapper.subsequent_indent = first, " " * len(first)
        return wrapper.wrap(text)

    yield ""
    for question, answer in zip(Question, (_accepted, _right, _fast), strict=True):
        numbers = [str(n) for n, f in enumerate(checkup.findings, 1) if f.question == question]
        yield _QUESTIONS[question]
        yield from wrapped(answer(checkup, f"see {listed(numbers)} below" if numbers else ""))
    for number, finding in enumerate(checkup.findings, 1):
        yield from ("", *wrapped(finding.cause, f"{number}. "))
        if lost := finding.counterexample:
            yield from (f"   {line}" for line in causes.counterexample_lines(lost))
            yield "   To see it happen, paste this into Python:"
            yield from causes.lines_to_paste(lost.example, checkup.exam, checkup.file)
    for note in dict.fromkeys(checkup.notes):
        yield from ("", *wrapped(note, "Note: "))
    for _, cause, lost in checkup.remarks:
        yield from ("", *wrapped(cause, "Remark: "))
        yield from (f"        {line}" for line in causes.counterexample_lines(lost)) if lost else ()


def _accepted(checkup: Checkup, see: str) -> str:
    if see:
        return f"Not yet: {see}."
    if not checkup.names[1:]:
        return "That is not known, since it did not get so far."
    author, student_id = checkup.names
    return f"Yes. It is signed {author} ({student_id}), and needed nothing that will be missing."


def _right(checkup: Checkup, see: str) -> str:
    if not checkup.rounds:
        return (
            f"No: {see}."
            if see
            else "That is not known, since it played none of the course's rows."
        )
    losses = [
        f.counterexample
        for f in checkup.findings
        if f.counterexample and f.question != Question.FAST
    ]
    lists = f" on {counted(checkup.lists, 'tiny word list')}" * bool(checkup.lists)
    tried = f"{counted(checkup.rows, 'made-up row')}{lists}"
    total, optimum = checkup.total, checkup.optimum
    share = per_cent(total / optimum if optimum else 1)
    scored = (
        f"On {len(checkup.rounds)} of the course's rows it scored {total} of {optimum} ({share})"
    )
    scored += f", which leaves {counted(optimum - total, 'point')}" * (total < optimum)
    if not losses:
        return f"No fault showed in {tried}. {scored}. That is no proof that it has none."
    if all(lost.played.overlooked for lost in losses):
        return f"Every fill was legal, but not always the best: {see}. {scored}."
    return f"No: {see or 'see below'}. {scored}."


def _fast(checkup: Checkup, see: str) -> str:
    pace = checkup.pace
    if not pace:
        return f"No: {see}." if see else "That is not known, since it did not finish its rows."
    if not pace.is_close:
        return f"Yes. {pace}."
    lines = [f"{line} ({share:.0%})" for line, share in pace.busy_lines]
    where = f" The time goes to {'; '.join(lines)}." * bool(lines)
    if pace.is_over:
        return f"No: {see}.{where}"
    return f"Only just, and the course's computer may be slower. {pace}.{where}"


def checkup_record(checkup: Checkup) -> dict[str, object]:
    def records_of(findings: list[Finding]) -> list[dict[str, object]]:
        return [causes.finding_record(cause, lost, checkup.exam) for _, cause, lost in findings]

    pace = checkup.pace
    return {
        "file": str(checkup.file),
        "passed": not checkup.findings,
        "accepted": all(finding.question != Question.ACCEPTED for finding in checkup.findings),
        "findings": records_of(checkup.findings),
        "remarks": records_of(checkup.remarks),
        "notes": [*dict.fromkeys(checkup.notes)],
        "lists": checkup.lists,
        "rows": checkup.rows,
        "rounds": len(checkup.rounds),
        "total": checkup.total,
        "optimum": checkup.optimum,
        "projected_seconds": pace and round(pace.projected_seconds, 2),
        "set_up_seconds": pace and round(pace.set_up_seconds, 2),
        "busy_lines": {line: round(share, 2) for line, share in pace.busy_lines} if pace else {},
    }
