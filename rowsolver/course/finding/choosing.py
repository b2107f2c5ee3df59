"""One student's files: which is the hand-in, and what goes with it."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp

from rowsolver import limits
from rowsolver.course.finding.archives import (
    ENVIRONMENT_MARKS,
    BadArchive,
    Room,
    is_clutter,
    is_zip,
    unpack,
)
from rowsolver.course.finding.code import File
from rowsolver.course.finding.names import without_copy_mark
from rowsolver.course.results import Status, Submission, Trouble
from rowsolver.files.bundled import HAND_IN


def children(folder: File) -> list[File]:
    """A folder's entries, less clutter, virtual environments and links to folders."""
    found = []
    for path in sorted(folder.path.iterdir()):
        is_environment = any(os.path.lexists(path / mark) for mark in ENVIRONMENT_MARKS)
        if not (is_clutter(path.name) or is_environment or (path.is_symlink() and path.is_dir())):
            shown = os.path.join(folder.shown, path.name)  # noqa: PTH118 (keeps ./ as it is)
            found.append(File(folder.name / path.name, path, shown, folder.upload))
    return found


def opened(archive: File, scratch: Path, room: Room) -> File:
    """A zip as a folder."""
    folder = replace(archive, path=Path(mkdtemp(dir=scratch)))
    unpack(archive.path, folder.path, room)
    return folder


class Contents:
    """Every file under some entries, with zips opened. `problems` tells what could not be."""

    def __init__(self, entries: Sequence[File], scratch: Path) -> None:
        self._scratch = scratch
        self._room = Room(limits.SUBMISSION_MEGABYTES, limits.SUBMISSION_ENTRIES)
        self.problems: list[str] = []
        self.files = [file for entry in entries for file in self._walk(entry, 0)]

    def _walk(self, entry: File, nesting: int) -> Iterator[File]:
        try:
            if is_zip(entry.path):
                if nesting == limits.ZIP_NESTING:
                    raise BadArchive(f"zips are nested past the limit of {nesting}")
                entry, nesting = opened(entry, self._scratch, self._room), nesting + 1
            if entry.path.is_dir():
                for child in children(entry):
                    yield from self._walk(child, nesting)
            elif entry.path.is_file():
                if not nesting:
                    self._room.take(1, entry.path.stat().st_size)
                entry.path.open("rb").close()
                yield entry
        except (BadArchive, PermissionError) as error:
            self.problems.append(f"{entry.name.name or entry.shown}: {error}")

    def hand_ins(self) -> list[File]:
        """The files that could be the hand-in, the likeliest first."""
        code = [file for file in self.files if file.is_code and not file.is_ours]
        having = [file for file in code if file.has_fill_words]
        stars = [rf"from\s+{re.escape(file.module)}\s+import\s+\*" for file in having]
        having += [
            f for f in code if f not in having and any(re.search(s, f.source) for s in stars)
        ]
        # A newer file of the right name is the attempt that counts, even if it is broken.
        having += [f for f in code if f not in having and f.is_named_hand_in and f.syntax_error]
        rivals = [file for file in having if not is_accessory(file, having)] or having
        return sorted(
            rivals,
            key=lambda file: (
                not file.is_named_hand_in,
                -file.upload,
                -without_copy_mark(file.name.name)[1],
                len(file.name.parts),
                file.is_notebook,
                file.name,
            ),
        )


def is_accessory(file: File, others: Sequence[File]) -> bool:
    """A module that another file imports, or a test that imports scrabblerow."""
    if file.is_named_hand_in:
        return False
    others = [other for other in others if other.module != file.module]
    is_a_test = "scrabblerow" in file.imports and any(other.is_named_hand_in for other in others)
    return is_a_test or any(file.module in other.imports for other in others)


def submission_of(
    student: str, lms_id: str, shown: str, contents: Contents, scratch: Path, *notes: str
) -> Submission:
    hand_ins = contents.hand_ins()
    if not hand_ins:
        return Submission(student, lms_id, shown, notes=notes, trouble=_why_not(contents))
    chosen, *others = hand_ins
    notes += tuple(f"Left out {problem}." for problem in contents.problems)
    if rivals := [str(other.name) for other in others if other.source != chosen.source]:
        notes += (f"Graded {chosen.name}, but the hand-in might be {' or '.join(rivals[:5])}.",)
    files = _beside(chosen, contents.files)
    files[HAND_IN.name] = chosen.path
    if chosen.name.suffix.lower() != ".py":  # a notebook, or text in an editor's own encoding
        files[HAND_IN.name] = Path(mkdtemp(dir=scratch), HAND_IN.name)
        files[HAND_IN.name].write_text(chosen.source, "utf-8")
    return Submission(student, lms_id, chosen.shown, files, chosen.name.name, notes)


def _beside(hand_in: File, files: list[File]) -> dict[str, Path]:
    """The files by their names as seen from the hand-in. Nearer and newer ones win a name."""
    named: dict[str, Path] = {}
    for folder in reversed(hand_in.name.parents):
        within = [f for f in files if f.name.is_relative_to(folder) and not f.is_ours]
        if folder != hand_in.name.parent:  # from above it, only what lies loose there
            within = [file for file in within if file.name.parent == folder]
        for file in sorted(within, key=lambda f: (f.upload, without_copy_mark(f.name.name)[1])):
            name: PurePosixPath = file.name.relative_to(folder)
            plain = str(name.with_name(without_copy_mark(name.name)[0]))
            named[str(name)] = file.path
            if file.upload or plain.endswith(".py") or plain not in named:
                named[plain] = file.path
    taken = ("scrabblerow", "scrabblerun", "words_sorted.txt")
    return {
        n: path
        for n, path in named.items()
        if n.lower().partition("/")[0].removesuffix(".py") not in taken
    }


def _why_not(contents: Contents) -> Trouble:
    if contents.problems:
        return Trouble(Status.UNREADABLE, "; ".join(contents.problems[:3]))
    code = [file for file in contents.files if file.is_code and not file.is_ours]
    if len(code) == 1 and code[0].syntax_error:
        return Trouble(Status.DOES_NOT_COMPILE, code[0].syntax_error)
    names = ", ".join(file.name.name for file in contents.files[:5]) or "no files"
    return Trouble(Status.NO_HAND_IN, f"nothing defines fill_words; found {names}")
