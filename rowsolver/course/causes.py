"""What is wrong with a hand-in, in a student's words, for `test`, `submit` and `grade` alike."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath

from rowsolver.course.exam import Exam
from rowsolver.course.people import Signature
from rowsolver.course.results import Counterexample, Example, Grade, Round, Transcript
from rowsolver.files.catalog import COURSE_FILE
from rowsolver.files.columns import as_sentence, counted
from rowsolver.running.answers import Answer, Status, Trouble
from rowsolver.running.confinement import PROMPT
from rowsolver.running.driver import CHANGES_WORDS
from rowsolver.scoring import course_score

_LACKS = ("ModuleNotFoundError", "ImportError", "FileNotFoundError")
# The commonest slips, by what the error says.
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
    """Tell whether a package or a file was missing."""
    return isinstance(answer, Trouble) and answer.detail.startswith(_LACKS)


def _at(place: str) -> str:
    """Turn "helper.py, line 3" into " at line 3 of helper.py"."""
    file, _, line = place.partition(", ")
    return f" at {line} of {file}" if line else ""


def cause_of_trouble(trouble: Trouble) -> str:
    """Return what happened and where, with the line itself and a hint if there are any."""
    at, (error, _, message) = _at(trouble.place), trouble.detail.partition(": ")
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
    if played.fault:
        return as_sentence(f"The fill is illegal at {played.fault}")
    return as_sentence(f"The fill is legal, but {played.overlooked}")


def cause_of(lost: Counterexample, needs: Mapping[str, str]) -> str:
    """Return why a counterexample's last row was lost. `needs` are the driver's."""
    answer = lost.answer
    cause = cause_of_trouble(answer) if isinstance(answer, Trouble) else cause_of_round(lost.played)
    if lost.is_endless:
        cause = cause.replace("It is too slow", "It never returned")
    if not lost.example.patterns[1:]:
        return cause
    hint = "is something left over from it?"
    if CHANGES_WORDS in needs:
        hint = f"it {CHANGES_WORDS}, and the next row gets that same list. Work on a copy."
    return f"{cause} This happens only after an earlier row: {hint}"


def causes_of_names(names: Sequence[Answer], may_be_empty: bool = False) -> Iterator[str]:
    """Yield what is wrong with `author()` and `student_id()`."""
    texts = Signature(*(name if isinstance(name, str) else "" for name in names))
    wanted = ('your name, as in "Curie, Marie"', "your student ID")
    for function, name, own, what in zip(
        Signature._fields, names, texts.own(), wanted, strict=True
    ):
        if isinstance(name, Trouble):
            cause = cause_of_trouble(name) if name.place else f"There is no function {function}()."
            yield f"{cause} The course's tester calls {function}() for {what}."
        elif not (own or may_be_empty):
            yield f"{function}() returns {name!r}. Let it return {what}."


def causes_of_needs(needs: Mapping[str, str], is_refused: bool = False) -> Iterator[str]:
    """Yield what it wanted from outside its folder."""
    why = "which the grader refused" if is_refused else "which is only on this computer"
    for need, place in needs.items():
        if need == PROMPT:
            yield f"It {need}{_at(place)}, but nobody will be there to answer."
        elif need != CHANGES_WORDS:
            yield f"It {need}{_at(place)}, {why}."


def warnings_about(told: Transcript, may_be_unsigned: bool = True) -> list[str]:
    """Return what a run did that the course's tester or the grader would not let pass."""
    found = [*causes_of_needs(told.needs, told.refused_from is not None)]
    found += [
        f"It uses {name}, which the course's tester would not have." for name in told.packages
    ]
    troubles = (each for each in told.answers if isinstance(each, Trouble))
    found += [cause_of_trouble(each) for each in troubles if each.status == Status.NO_STRING][:1]
    if told.answers or not told.stopped:
        names = [name or told.nameless or "" for name in (told.author, told.student_id)]
        found += causes_of_names(names, may_be_unsigned)
    return found


def objections_to(grade: Grade, may_be_unsigned: bool) -> list[str]:
    """Return why a hand-in is not ready: those warnings, and each way in which a round scored 0."""
    told = grade.transcript
    troubles = [each for each in (told.stopped, *told.answers) if isinstance(each, Trouble)]
    found = warnings_about(told, may_be_unsigned)
    found += map(cause_of_trouble, {each.status: each for each in reversed(troubles)}.values())
    if illegal := [played for played in grade.rounds if played.fault and played.row is not None]:
        example = f"On {illegal[0].best.pattern}: {cause_of_round(illegal[0])}"
        found.append(f"{counted(len(illegal), 'round')} would score 0. {example}")
    return [*dict.fromkeys(found)]


def lines_to_paste(example: Example, exam: Exam, file: PurePath) -> list[str]:
    """Return Python that plays the example, and needs nothing installed.

    There is none for a scoring other than the course's, or with banned words.
    """
    rules, list_name = exam.rules_of(example), exam.paper.words.name
    if rules.scoring != course_score or rules.banned:
        return []
    if file.suffix == ".ipynb":
        lines = ["# Restart the notebook and run all its cells first."]
    elif file.suffix == ".py" and str(file)[:-3].isidentifier():
        lines = [f"from {file.stem} import fill_words"]
    else:
        lines = ["import runpy", f"fill_words = runpy.run_path({str(file)!r})['fill_words']"]
    kept, list_file = (
        f"{rules.minlen} <= len(w) <= {rules.maxlen}",
        Path(list_name).name if "." in list_name else COURSE_FILE,
    )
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
    """Yield the example and the two fills, one under the other."""
    (*earlier, last), played = lost.example.patterns, lost.played
    lengths = (
        "  (minlen {}, maxlen {})".format(*lost.example.lengths) if lost.example.lengths else ""
    )
    yield f"words    {' '.join(lost.example.words or ['the whole list'])}{lengths}"
    yield from (f"before   {pattern}" for pattern in earlier)
    yield f"pattern  {last}"
    if played.row is not None:
        yield f"yours    {played.row} ({played.score})"
    yield f"best     {played.best}"


def finding_record(cause: str, lost: Counterexample | None, exam: Exam) -> dict[str, object]:
    """Return a fault for JSON, with its counterexample if it has one."""
    example = lost.example if lost else Example(())
    rules = exam.rules_of(example)
    return {
        "cause": cause,
        "patterns": example.patterns,
        "words": example.words,
        "minlen": rules.minlen,
        "maxlen": rules.maxlen,
        "fill": lost and lost.played.row,
        "best_fill": lost and lost.played.best.row,
    }
