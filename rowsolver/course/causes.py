"""Saying what is wrong with a hand-in, in words that a student can act on.

`test`, `submit` and `grade` all take their sentences from here, so one fault reads the same in
each. A *cause* says what happened and at which line, and gives a hint if the slip is a common one.
The last functions show a counterexample: as text, as Python to paste, and as a record.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath

from rowsolver.course.people import Signature
from rowsolver.course.rounds import Counterexample, Example, Grade, Round, RoundSet, Transcript
from rowsolver.files.catalog import COURSE_FILE
from rowsolver.files.columns import as_sentence, counted
from rowsolver.running.confinement import PROMPT
from rowsolver.running.driver import CHANGES_WORDS, Answer, Status, Trouble
from rowsolver.scoring import course_score

_NAMES = {"author": 'your name, as in "Curie, Marie"', "student_id": "your student ID"}
_LACKS = ("ModuleNotFoundError", "ImportError", "FileNotFoundError")
# These are hints for the commonest slips, each under a regular expression for its error.
_HINTS = {
    "returned NoneType": "Does it print the row, or come to its end with no `return`?",
    "returned list": 'Make a string of the list with "".join(...).',
    "does not support item assignment": "A string cannot be changed: work on list(pattern).",
    "pickle|local object": "The course's scoring_f cannot be sent to another process.",
    "positional argument": "It is called as fill_words(pattern, words, scoring_f, minlen, maxlen).",
    "empty sequence|argument is empty": "Perhaps no word fits there: give max() a default.",
    "string index": "Does it look past the end of the row?",
}


def is_lack(answer: Answer) -> bool:
    """Tell whether the hand-in failed because a package or a file was missing."""
    return isinstance(answer, Trouble) and answer.detail.startswith(_LACKS)


def _at(place: str) -> str:
    """Turn "helper.py, line 3" into " at line 3 of helper.py"."""
    file, _, line = place.partition(", ")
    return f" at {line} of {file}" if line else ""


def cause_of_trouble(trouble: Trouble) -> str:
    """Return what happened and where, with the line itself and a hint if there are any."""
    at = _at(trouble.place)
    error, _, message = trouble.detail.partition(": ")
    if is_lack(trouble):
        name = "".join(re.findall(r"'.*'", message)[:1]) or message
        return (
            f"It needs {name}{at}, which the course's tester will not have. There are only your "
            "scrabblerow.py, Python's own modules, scrabblerun.py and words_sorted.txt."
        )
    match trouble.status:
        case Status.RAISED | Status.DOES_NOT_COMPILE:
            cause = f"{error}{at}: {message}".removesuffix(": ")
        case Status.TIMED_OUT:
            cause = f"it is too slow: it was {trouble.detail}{at}"
        case Status.NO_STRING:
            cause = f"{trouble.detail}, not a string, which ends the course's tester with no total"
        case Status.WAITED_FOR_INPUT:
            return next(causes_of_needs({PROMPT: trouble.place}))
        case Status.EXITED | Status.CRASHED:
            cause = f"it ended the whole program{at} ({trouble.detail}), so there is no total"
        case Status.OUT_OF_MEMORY:
            cause = f"it ran out of memory{at} ({trouble.detail})"
        case _:
            cause = trouble.cause
    line = [f"That line is `{trouble.code}`."] if trouble.code else []
    hints = [hint for sign, hint in _HINTS.items() if re.search(sign, trouble.detail)]
    return " ".join([as_sentence(cause), *line, *hints[:1]])


def cause_of_round(played: Round) -> str:
    """Return why a fill was illegal, or else what it overlooked."""
    if played.fault:
        return as_sentence(f"The fill is illegal at {played.fault}")
    return as_sentence(f"The fill is legal, but {played.overlooked}")


def cause_of(lost: Counterexample, needs: Mapping[str, str]) -> str:
    """Return why a counterexample's last row was lost. `needs` are those that its driver noted."""
    answer = lost.answer
    cause = cause_of_trouble(answer) if isinstance(answer, Trouble) else cause_of_round(lost.played)
    if lost.is_endless:
        cause = cause.replace("It is too slow", "It never returned")
    if not lost.example.earlier:
        return cause
    hint = "is something left over from it?"
    if CHANGES_WORDS in needs:
        hint = f"it {CHANGES_WORDS}, and the next row gets that same list. Work on a copy."
    return f"{cause} This happens only after an earlier row: {hint}"


def causes_of_names(names: Sequence[Answer], may_be_unsigned: bool = False) -> Iterator[str]:
    """Yield what is wrong with `names`, which are the answers of `author()` and `student_id()`.

    Unless the file `may_be_unsigned`, a name that is empty or a placeholder is wrong too.
    """
    for (function, wanted), name in zip(_NAMES.items(), names, strict=True):
        if isinstance(name, Trouble):
            cause = cause_of_trouble(name) if name.place else f"There is no function {function}()."
            yield f"{cause} The course's tester calls {function}() for {wanted}."
        elif not (may_be_unsigned or any(Signature(name).own())):
            yield f"{function}() returns {name!r}. Let it return {wanted}."


def causes_of_needs(needs: Mapping[str, str], is_refused: bool = False) -> Iterator[str]:
    """Yield a sentence for each thing that a hand-in asked for from outside its folder."""
    why = "which the grader refused" if is_refused else "which is only on this computer"
    for need, place in needs.items():
        if need == PROMPT:
            yield f"It {need}{_at(place)}, but nobody will be there to answer."
        elif need != CHANGES_WORDS:
            yield f"It {need}{_at(place)}, {why}."


def warnings_about(run: Transcript, may_be_unsigned: bool = True) -> list[str]:
    """Return what a hand-in did in a run that the course's tester or the grader would not allow."""
    found = [*causes_of_needs(run.needs, run.refused_from is not None)]
    found += [f"It uses {name}, which the course's tester would not have." for name in run.packages]
    for answer in run.answers:
        if isinstance(answer, Trouble) and answer.status == Status.NO_STRING:
            found.append(cause_of_trouble(answer))
            break
    if run.answers or not run.stopped:
        names = [name or run.nameless or "" for name in (run.author, run.student_id)]
        found += causes_of_names(names, may_be_unsigned)
    return found


def objections_to(grade: Grade, may_be_unsigned: bool) -> list[str]:
    """Return why a hand-in is not ready: the warnings, and each way in which a round scored 0."""
    run = grade.transcript
    troubles = [each for each in (run.stopped, *run.answers) if isinstance(each, Trouble)]
    found = warnings_about(run, may_be_unsigned)
    found += map(cause_of_trouble, {each.status: each for each in reversed(troubles)}.values())
    if illegal := [played for played in grade.rounds if played.fault and played.row is not None]:
        found.append(
            f"{counted(len(illegal), 'round')} would score 0. "
            f"On {illegal[0].best.pattern}: {cause_of_round(illegal[0])}"
        )
    return [*dict.fromkeys(found)]


def lines_to_paste(example: Example, round_set: RoundSet, file: PurePath) -> list[str]:
    """Return lines of Python that play the example with the student's `file`.

    They need nothing installed. So there are none for a scoring other than the course's, or if
    words are banned.
    """
    rules = round_set.rules_of(example)
    if rules.scoring != course_score or rules.banned:
        return []
    if file.suffix == ".ipynb":
        lines = ["# Restart the notebook and run all its cells first."]
    elif file.suffix == ".py" and str(file)[:-3].isidentifier():
        lines = [f"from {file.stem} import fill_words"]
    else:
        lines = ["import runpy", f"fill_words = runpy.run_path({str(file)!r})['fill_words']"]
    kept = f"{rules.minlen} <= len(w) <= {rules.maxlen}"
    list_name = round_set.setup.words.name
    list_file = Path(list_name).name if "." in list_name else COURSE_FILE
    values = ",".join(map(str, rules.alphabet.values))
    whole_list = f"[w for w in open({list_file!r}, encoding='utf-8').read().split() if {kept}]"
    return [
        *lines,
        f"values = dict(zip({rules.alphabet.letters!r}, [{values}]))",
        f"score = lambda w: len(w) ** 2 + sum(values.get(c, 0) for c in w) if {kept} else 0",
        f"words = {[*example.words] if example.words else whole_list}",
        *(
            f"print(fill_words({pattern!r}, words, score, {rules.minlen}, {rules.maxlen}))"
            for pattern in example.patterns
        ),
    ]


def counterexample_lines(lost: Counterexample) -> Iterator[str]:
    """Yield the words, the patterns, the hand-in's fill and the best one, one under the other."""
    example, played = lost.example, lost.played
    lengths = "  (minlen {}, maxlen {})".format(*example.lengths) if example.lengths else ""
    yield f"words    {' '.join(example.words or ['the whole list'])}{lengths}"
    for pattern in example.earlier:
        yield f"before   {pattern}"
    yield f"pattern  {played.best.pattern}"
    if played.row is not None:
        yield f"yours    {played.row} ({played.score})"
    yield f"best     {played.best}"


def finding_record(
    cause: str, lost: Counterexample | None, round_set: RoundSet
) -> dict[str, object]:
    """Return a fault's `cause` as a record for JSON, with its counterexample if it has one."""
    example = lost.example if lost else Example(())
    rules = round_set.rules_of(example)
    return {
        "cause": cause,
        "patterns": example.patterns,
        "words": example.words,
        "minlen": rules.minlen,
        "maxlen": rules.maxlen,
        "fill": lost and lost.played.row,
        "best_fill": lost and lost.played.best.row,
    }
