"""Writing a scrabblerow.py: a file to start from, the student's own, or rowsolver's solution.

`submit` plays the whole graded run with the file, to show that it works away from this computer.
A student's work is never lost: a file of theirs that is in the way is kept under another name.
"""

import logging
import os
import re
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from rowsolver.course.causes import objections_to
from rowsolver.course.graded_run import run_hand_in
from rowsolver.course.rounds import Grade, HandIn, RoundSet, RunSetup
from rowsolver.errors import InputError
from rowsolver.files import bundled
from rowsolver.files.writing import free_name_beside, make_folder, require_writable, write_file
from rowsolver.running.driver import Surroundings, Workspace

log = logging.getLogger(__name__)

NAME = bundled.HAND_IN.name
STARTER = '''"""One-Dimensional Scrabble. Try this file with `rowsolver test`."""


def author():
    return "Lastname, Firstname"


def student_id():
    return "000000000"


def fill_words(pattern, words, scoring_f, minlen, maxlen):
    """Return the pattern with words in it, for as high a score as you can get.

    pattern    The row, such as "-a----u--". Each "-" is a blank, and the letters must stay.
    words      The allowed words: a sorted list, in lower case.
    scoring_f  A function that tells what a word is worth: scoring_f("cats") is 22.
    minlen     The shortest word has at least so many letters,
    maxlen     and the longest at most so many.

    The result is a string as long as the pattern, such as "cats-quiz". Blanks may stay blank.
    Wherever two or more letters stand side by side, they must make one of the words.
    """
    return pattern
'''


class Delivery(NamedTuple):
    """The graded run of a hand-in, and the `path` that it was written to, if it was.

    It is ready to hand in if there are no `objections`.
    """

    grade: Grade
    path: Path | None
    objections: list[str]


def write_starter(path: Path) -> None:
    """Write a legal hand-in that fills nothing. A file that is at `path` is never replaced."""
    if path.suffix != ".py":
        raise InputError(f"the starter is a Python file, so the name {path} must end in .py")
    if os.path.lexists(path):
        raise InputError(f"{path} exists, and --start never replaces a file")
    write_file(path, STARTER)


def submit_own(file: Path, folder: Path, force: bool, setup: RunSetup) -> Delivery:
    """Play the student's `file` as the course will, and copy it to `folder` if that goes well.

    Another scrabblerow.py in that folder is an error, unless `force` allows it to be moved aside.
    """
    if file.suffix.lower() == ".ipynb":
        raise InputError(
            f"the course's tester cannot import a notebook: save the code of {file} as {NAME}"
        )
    path = folder / NAME
    content = file.read_bytes()
    is_there = path.is_file() and path.read_bytes() == content
    if os.path.lexists(path) and not is_there and not force:
        raise InputError(f"{path} exists: pass --force to move it to another name")
    grade = _graded(file, setup, Surroundings.COURSE)
    if objections := objections_to(grade, may_be_unsigned=False):
        return Delivery(grade, None, objections)
    if not is_there:
        _put(content, path)
    return Delivery(grade, path, [])


def submit_ours(
    author: str, student_id: str, folder: Path, force: bool, setup: RunSetup
) -> Delivery:
    """Write rowsolver's solution to `folder`, with this name and ID, and check that it works alone.

    A scrabblerow.py in that folder is an error, unless `force` allows it to be replaced.
    """
    path = folder / NAME
    source = bundled.HAND_IN.read_text("utf-8")
    source = _with_constant(source, "AUTHOR", author, "author")
    source = _with_constant(source, "STUDENT_ID", student_id, "student ID")
    if path.exists() and not force:
        raise InputError(
            f"{path} exists: pass --force to replace it"
            if _is_ours(path)
            else f"{path} exists and may be your own work: to hand that in, run "
            f"`rowsolver submit {path} --output FOLDER`; for ours, choose another --output"
        )
    if not re.fullmatch(r"[^,]*[^,\s], [^,\s].*", author):
        log.warning(f'The course wants the author as "Lastname, Firstname", not {author!r}.')
    if Path(NAME).is_file() and not _is_ours(Path(NAME)) and folder.resolve() != Path.cwd():
        log.warning(f"To hand in your own {NAME}, name it: rowsolver submit {NAME} --output FOLDER")
    _put(source.encode(errors="backslashreplace"), path)
    grade = _graded(path, setup, Surroundings.NOTHING)
    objections = objections_to(grade, may_be_unsigned=True)
    if not objections and grade.optimal_rows < setup.settings.rounds:
        objections = ["It is not optimal."]
    return Delivery(grade, path, objections)


def _graded(file: Path, setup: RunSetup, around: Surroundings) -> Grade:
    """Play the graded run with this one file, and score it."""
    round_set = RoundSet(setup)
    hand_in = HandIn(str(file), {NAME: file}, file.name)
    with closing(Workspace(setup)) as workspace:
        return round_set.grade(hand_in, run_hand_in(round_set, workspace, around, hand_in))


def _put(content: bytes, path: Path) -> None:
    """Write a file. One that is in the way is kept under another name, unless it is ours."""
    make_folder(path.parent)
    require_writable(path)
    if path.exists() and not _is_ours(path):
        spare = free_name_beside(path, "old")
        path.rename(spare)
        log.warning(f"The {NAME} that was there is kept as {spare}.")
    write_file(path, content)


def _is_ours(path: Path) -> bool:
    """Tell whether a file is this release's solution, with no change but the name and ID."""
    ours, theirs = (
        re.sub("(?m)^(AUTHOR|STUDENT_ID) = .*", "", file.read_text("latin-1"))
        for file in (bundled.HAND_IN, path)
    )
    return ours == theirs


def _with_constant(source: str, name: str, text: str, noun: str) -> str:
    """Return our solution with the constant `name` set to `text`, which errors call `noun`."""
    if not text.strip():
        raise InputError(f"the {noun} is empty")
    if f"\n{name} = " not in source:
        raise InputError(f"{bundled.HAND_IN} is not rowsolver's hand-in: it has no {name} line")
    return bundled.with_constant(source, name, text)
