"""What went wrong, in a student's words. `test`, `submit` and `grade`'s feedback all use these."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

from rowsolver.alphabet import ENGLISH
from rowsolver.course import NO_STRING_WARNING
from rowsolver.course.exam import Exam
from rowsolver.course.people import Signature
from rowsolver.course.results import Counterexample, Example, Round
from rowsolver.files.bundled import HAND_IN
from rowsolver.files.columns import as_sentence
from rowsolver.running.answers import Answer, Status, Trouble
from rowsolver.running.worker import PROMPT
from rowsolver.scoring import course_score

_LACKS = ("ModuleNotFoundError", "ImportError", "FileNotFoundError")


def in_own_words(answer: Answer, own_name: str) -> Answer:
    return answer if isinstance(answer, str) else renamed(answer, own_name)


def renamed(trouble: Trouble, own_name: str) -> Trouble:
    return replace(trouble, place=own_place(trouble.place, own_name))


def own_place(place: str, own_name: str) -> str:
    """The student knows the hand-in by the name that they gave it."""
    is_hand_in = place.startswith(f"{HAND_IN.name},")
    return own_name + place.removeprefix(HAND_IN.name) if is_hand_in else place


def is_lack(answer: Answer) -> bool:
    """Whether a package or a file was missing."""
    return isinstance(answer, Trouble) and answer.detail.startswith(_LACKS)


def cause_of_trouble(trouble: Trouble) -> str:
    file, _, line = trouble.place.partition(", ")
    at = f" at {line} of {file}" if line else ""
    error, _, message = trouble.detail.partition(": ")
    if is_lack(trouble):
        name = "".join(re.findall(r"'.*'", message)[:1]) or message
        return (
            f"It needs {name}{at}, which the course's tester will not have. There are only your "
            "scrabblerow.py, Python's own modules, scrabblerun.py and words_sorted.txt."
        )
    match trouble.status:
        case Status.RAISED | Status.DOES_NOT_COMPILE if message:
            return as_sentence(f"{error}{at}: {message}")
        case Status.RAISED:
            return f"{error}{at}."
        case Status.TIMED_OUT:
            return f"It never returned: it was {trouble.detail}{', and was' * bool(at)}{at}."
        case Status.NO_STRING:
            return f"{as_sentence(trouble.detail)[:-1]}, not a string. {NO_STRING_WARNING}"
        case Status.WAITED_FOR_INPUT:
            return next(causes_of_needs({PROMPT: trouble.place}))
        case Status.EXITED | Status.CRASHED:
            return f"It ended the whole program{at} ({trouble.detail}), so there is no total."
        case Status.OUT_OF_MEMORY:
            return f"It ran out of memory{at} ({trouble.detail})."
    return as_sentence(trouble.cause)


def cause_of_round(played: Round) -> str:
    if played.fault:
        return as_sentence(f"The fill is illegal at {played.fault}")
    return as_sentence(f"The fill is legal, but {played.overlooked}")


def cause_of(lost: Counterexample) -> str:
    answer = lost.answer
    cause = cause_of_trouble(answer) if isinstance(answer, Trouble) else cause_of_round(lost.played)
    if lost.example.patterns[1:]:
        return f"{cause} This happens only after an earlier row: is something left over from it?"
    return cause


def causes_of_names(names: Sequence[Answer]) -> Iterator[str]:
    """Of what is wrong with `author()` and `student_id()`."""
    texts = Signature(*(name if isinstance(name, str) else "" for name in names))
    wanted = ('your name, as in "Curie, Marie"', "your student ID")
    for function, name, own, what in zip(
        Signature._fields, names, texts.own(), wanted, strict=True
    ):
        if isinstance(name, Trouble):
            cause = cause_of_trouble(name) if name.place else f"There is no function {function}()."
            yield f"{cause} The course's tester calls {function}() for {what}."
        elif not own:
            yield f"{function}() returns {name!r}. Let it return {what}."


def causes_of_needs(needs: Mapping[str, str]) -> Iterator[str]:
    for need, place in needs.items():
        file, _, line = place.partition(", ")
        if need == PROMPT:
            yield f"It calls input() at {line} of {file}, but nobody will be there to answer."
        else:
            yield f"It opens {need} at {line} of {file}, which is only on this computer."


def lines_to_paste(example: Example, exam: Exam, file: PurePath) -> list[str]:
    """Python that plays the example. Under other rules than the course's there is none."""
    rules = exam.rules_of(example)
    if rules.scoring != course_score or rules.banned or rules.alphabet != ENGLISH:
        return []
    if file.suffix == ".ipynb":
        lines = ["# Restart the notebook and run all its cells first."]
    elif file.suffix == ".py" and str(file)[:-3].isidentifier():
        lines = [f"from {file.stem} import fill_words"]
    else:
        lines = ["import runpy", f"fill_words = runpy.run_path({str(file)!r})['fill_words']"]
    kept = f"{rules.minlen} <= len(w) <= {rules.maxlen}"
    whole_list = f"[w for w in load_words({exam.paper.words.name!r}) if {kept}]"
    return [
        *lines,
        "from rowsolver import course_score" + ("" if example.words else ", load_words"),
        f"score = lambda w: course_score(w) if {kept} else 0",
        f"words = {[*example.words] if example.words else whole_list}",
        *(
            f"print(fill_words({pattern!r}, words, score, {rules.minlen}, {rules.maxlen}))"
            for pattern in example.patterns
        ),
    ]


def counterexample_lines(lost: Counterexample, exam: Exam) -> Iterator[str]:
    """The example and the two fills, one under the other."""
    (*earlier, last), played, rules = (
        lost.example.patterns,
        lost.played,
        exam.rules_of(lost.example),
    )
    lengths = f"  (minlen {rules.minlen}, maxlen {rules.maxlen})" if lost.example.lengths else ""
    yield f"words    {' '.join(lost.example.words or ['the whole list'])}{lengths}"
    yield from (f"before   {pattern}" for pattern in earlier)
    yield f"pattern  {last}"
    if played.row is not None:
        yield f"yours    {played.row} ({played.score})"
    yield f"best     {played.best}"


def counterexample_record(lost: Counterexample, exam: Exam) -> dict[str, object]:
    rules = exam.rules_of(lost.example)
    return {
        "cause": cause_of(lost),
        "patterns": lost.example.patterns,
        "words": lost.example.words,
        "minlen": rules.minlen,
        "maxlen": rules.maxlen,
        "fill": lost.played.row,
        "best_fill": lost.played.best.row,
    }
