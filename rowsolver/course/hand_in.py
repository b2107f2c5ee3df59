"""Making a student's own copy of the hand-in."""

import logging
import re
from pathlib import Path

from rowsolver.errors import InputError
from rowsolver.files import bundled
from rowsolver.files.atomic import make_folder, write_text

log = logging.getLogger(__name__)


def write_hand_in(author: str, student_id: str, folder: Path, force: bool) -> Path:
    """Write `folder`/scrabblerow.py with the student's name and ID in it."""
    path = folder / bundled.HAND_IN.name
    source = bundled.HAND_IN.read_text("utf-8")
    source = _with_constant(source, "AUTHOR", author, "author")
    source = _with_constant(source, "STUDENT_ID", student_id, "student ID")
    if path.exists() and not force:
        raise InputError(f"{path} exists: pass --force to replace it")
    if not re.fullmatch(r"[^,]*[^,\s], [^,\s].*", author):
        log.warning(f'The course wants the author as "Lastname, Firstname", not {author!r}.')
    make_folder(folder)
    write_text(path, source)
    return path


def _with_constant(source: str, name: str, text: str, noun: str) -> str:
    if not text.strip():
        raise InputError(f"the {noun} is empty")
    if f"\n{name} = " not in source:
        raise InputError(f"{bundled.HAND_IN} is not rowsolver's hand-in: it has no {name} line")
    return bundled.with_constant(source, name, text)
