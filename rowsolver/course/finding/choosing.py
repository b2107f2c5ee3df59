"""One student's files: which is the hand-in, and what goes with it."""

import sys
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from tempfile import mkdtemp

from rowsolver import limits
from rowsolver.course.finding.archives import BadArchive, Room
from rowsolver.course.finding.listing import File, without_copy_mark
from rowsolver.course.results import Submission
from rowsolver.files.bundled import HAND_IN
from rowsolver.running.answers import Status, Trouble

_TAKEN = ("scrabblerow", "scrabblerun", "words_sorted.txt")


def hand_ins(files: Sequence[File]) -> list[File]:
    """The files that could be the hand-in, the likeliest first."""
    code = [file for file in files if file.is_code]
    modules = {file.module for file in code if file.program.has_fill_words}
    having = [
        file
        for file in code
        if file.program.has_fill_words
        or file.program.starred & modules
        # A newer file of the right name is the attempt that counts, even if it is broken.
        or (file.is_named_hand_in and file.program.syntax_error)
    ]
    return sorted(
        mains(having) or having,
        key=lambda file: (
            not file.is_named_hand_in,
            -file.upload,
            -without_copy_mark(file.name.name)[1],
            len(file.name.parts),
            file.is_notebook,
            file.name,
        ),
    )


def mains(code: Sequence[File]) -> list[File]:
    """All but the modules that others import, and the tests that import scrabblerow."""
    importers: dict[str, list[File]] = {}
    for file in code:
        for module in file.program.imports - {file.module}:
            importers.setdefault(module, []).append(file)
    named = [file for file in code if file.is_named_hand_in]

    def is_accessory(file: File) -> bool:
        users = importers.get(file.module, []) + named * ("scrabblerow" in file.program.imports)
        is_theirs = (not are_signed_apart([file, user]) for user in users)
        return not file.is_named_hand_in and any(is_theirs)

    return [file for file in code if not is_accessory(file)]


def are_signed_apart(files: Sequence[File]) -> bool:
    signatures = {file.program.signature for file in files}
    return any(one.differs_from(other) for one, other in combinations(signatures, 2))


def submission_of(student: str, attempts: Sequence[Sequence[File]], scratch: Path) -> Submission:
    """From the latest attempt that has a hand-in, where the latest is first."""
    attempts = [[*_within_limits(files)] for files in attempts]
    every = [file for files in attempts for file in files]
    ranked = [hand_ins(files) for files in attempts]
    rivals = [file for each in ranked for file in each]
    problems = [f"{file.name.name or file.shown}: {file.problem}" for file in every if file.problem]
    if not rivals:
        return Submission(student, "", every[0].shown, trouble=_why_not(every, problems))
    chosen, number = rivals[0], next(n for n, each in enumerate(ranked) if each)
    files = _beside(chosen, attempts)
    helpers = [*{path: name for name, path in files.items() if path != chosen.path}.values()]
    files[HAND_IN.name] = chosen.path
    written = {n: text for n, text in chosen.program.files.items() if _is_free(n)}
    if chosen.name.suffix.lower() != ".py":  # a notebook, or text in an editor's own encoding
        for name, text in {**written, HAND_IN.name: chosen.program.source}.items():
            files[name] = Path(mkdtemp(dir=scratch), "written")
            files[name].write_text(text, "utf-8", "replace")

    notes = [*chosen.program.notes, *(f"Left out {problem}." for problem in problems[:5])]
    if any(file.is_code or file.problem for later in attempts[:number] for file in later):
        notes.append(
            "The latest attempt has no hand-in, so an earlier one was graded, with its files."
        )
    elif number:
        notes.append("The latest attempt has no hand-in, so an earlier one was graded.")
    if others := [str(file.name) for file in ranked[number][1:]]:
        notes.append(f"Graded {chosen.name}, but the hand-in might be {' or '.join(others)}.")
    if earlier := [str(file.name) for file in rivals[len(ranked[number]) :]]:
        notes.append(f"Not graded, being from an earlier attempt: {', '.join(earlier)}.")
    used = chosen.program.imports
    spare = [
        f for f in every if f.program.has_fill_words and f not in rivals and f.module not in used
    ]
    if spare := [file for file in spare if file.is_code]:
        notes.append(
            f"Not graded, being a module or a test: {', '.join(str(f.name) for f in spare)}."
        )
    if are_signed_apart(rivals):
        notes.append("Its files give different authors or IDs.")
    notes += [
        f"{name} has the name of a module of Python's, which may break the course's tester."
        for name in files
        if name.endswith(".py") and name[:-3] in sys.stdlib_module_names
    ]
    return Submission(
        student,
        "",
        chosen.shown,
        files,
        chosen.name.name,
        tuple(notes),
        helpers=tuple(sorted({*helpers, *written})),
        earlier=tuple(file.shown for file in rivals[1:]),
        signature=chosen.program.signature,
    )


def _within_limits(files: Sequence[File]) -> Iterator[File]:
    """The smallest have the first claim to the room."""
    room = Room(limits.SUBMISSION_MEGABYTES, limits.SUBMISSION_ENTRIES)
    sizes = {file: 0 if file.problem else file.path.stat().st_size for file in files}
    for file in sorted(files, key=lambda file: (not file.is_code, sizes[file])):
        try:
            room.take(1, sizes[file])
            yield file
        except BadArchive as error:
            yield File(file.name, file.path, file.shown, problem=str(error))


def _beside(hand_in: File, attempts: Sequence[Sequence[File]]) -> dict[str, Path]:
    """The files by their names as seen from the hand-in. Newer ones win a name, then nearer."""
    named: dict[str, Path] = {}
    for files in reversed(attempts):
        usable = [f for f in files if not f.is_ours and not f.problem and f.path.is_file()]
        usable.sort(key=lambda file: (file.upload, without_copy_mark(file.name.name)[1], file.name))
        for folder in reversed(hand_in.name.parents):
            for file in (file for file in usable if file.name.is_relative_to(folder)):
                name = file.name.relative_to(folder)
                if folder == hand_in.name.parent or not name.parent.name:  # above, only loose ones
                    plain = str(name.with_name(without_copy_mark(name.name)[0]))
                    named[str(name)] = file.path
                    if file.upload or plain.endswith(".py") or plain not in named:
                        named[plain] = file.path
    return {name: path for name, path in named.items() if _is_free(name)}


def _is_free(name: str) -> bool:
    return name.lower().partition("/")[0].removesuffix(".py") not in _TAKEN


def _why_not(files: list[File], problems: list[str]) -> Trouble:
    if problems:
        return Trouble(Status.UNREADABLE, "; ".join(problems[:3]))
    code = [file for file in files if file.is_code]
    if len(code) == 1 and (error := code[0].program.syntax_error):
        return Trouble(Status.DOES_NOT_COMPILE, error.replace("<unknown>", code[0].name.name))
    names = [file.name.name for file in files if file.name.name and file.path.is_file()]
    found = ", ".join(names[:5]) or "no files"
    return Trouble(Status.NO_HAND_IN, f"nothing defines fill_words; found {found}")
