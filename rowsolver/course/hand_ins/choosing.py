"""One student's files: which is the hand-in, and what goes with it."""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp

from rowsolver import limits
from rowsolver.course.hand_ins.archives import BadArchive, Quota
from rowsolver.course.hand_ins.code import Program
from rowsolver.course.hand_ins.likeness import fingerprint
from rowsolver.course.hand_ins.listing import File, Lister, without_copy_mark
from rowsolver.course.results import HandIn
from rowsolver.files.bundled import HAND_IN
from rowsolver.files.columns import listed
from rowsolver.running.answers import Status, Trouble

_TAKEN = ("scrabblerow", "scrabblerun", "words_sorted.txt")


def hand_ins(files: Sequence[File]) -> list[File]:
    """The files that could be the hand-in, the likeliest first."""
    code = [file for file in files if file.is_code and not file.is_borrowed]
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
        users = [] if is_mistaken_for_a_library(file) else importers.get(file.module, [])
        users = users + named * ("scrabblerow" in file.program.imports)
        is_theirs = (not are_signed_apart([file, user]) for user in users)
        return not file.is_named_hand_in and any(is_theirs)

    return [file for file in code if not is_accessory(file)]


def is_mistaken_for_a_library(file: File) -> bool:
    """Whoever imports random does not mean a classmate's random.py."""
    return file.is_named_as_library and (file.program.has_fill_words or any(file.program.signature))


def are_signed_apart(files: Sequence[File]) -> bool:
    signatures = {file.program.signature for file in files}
    return any(one.differs_from(other) for one, other in combinations(signatures, 2))


def with_neighbours(main: File, neighbour: Callable[[str], list[File]]) -> list[File]:
    """Return a file that lies among other people's, with only those that it imports or names."""
    taken, seen = [main], {main.name.name, "scrabblerow", "scrabblerow.py"}
    for file in taken:
        modules = {name + ending for name in file.program.imports for ending in ("", ".py")}
        for name in sorted((modules | file.program.quoted) - seen):
            seen.add(name)
            found = [each for each in neighbour(name) if not is_mistaken_for_a_library(each)]
            if name in modules or not hand_ins(found):
                is_other = are_signed_apart([main, *found])
                taken += [replace(each, is_borrowed=is_other) for each in found]
    return taken


def find_hand_in(path: Path, scratch: Path) -> HandIn:
    """Return the hand-in that one student's file makes, with the neighbours that it uses."""
    lister = Lister(scratch, ())
    files = lister.named(File(PurePosixPath(path.name), path, str(path)))
    if files[0].path == path and files[0].is_loose:
        files = with_neighbours(files[0], partial(lister.beside, files[0]))
    return hand_in_of([files], scratch, None)


def hand_in_of(attempts: Sequence[Sequence[File]], scratch: Path, picked: File | None) -> HandIn:
    """From one student's attempts, the latest first. `picked` is the instructor's choice."""
    attempts = [[*_within_limits(files)] for files in attempts]
    every = [file for files in attempts for file in files]
    ranked = [hand_ins(files) for files in attempts]
    rivals = [file for each in ranked for file in each]
    problems = [f"{file.name.name or file.shown}: {file.problem}" for file in every if file.problem]
    if any(file.is_our_fault for file in every) and not picked:
        return HandIn(every[0].shown, trouble=Trouble(Status.NOT_GRADED, "; ".join(problems[:3])))
    if not rivals and not picked:
        return HandIn(every[0].shown, trouble=_why_not(every, problems))
    chosen = picked or rivals[0]
    number = next(n for n, files in enumerate(attempts) if chosen.path in {f.path for f in files})
    files = _beside(chosen, attempts)
    helpers = [*{path: name for name, path in files.items() if path != chosen.path}.values()]
    files[HAND_IN.name] = chosen.path
    used = _imported(chosen, every, files)
    written = {n: text for n, text in chosen.program.files.items() if _is_free(n)}
    if chosen.name.suffix.lower() != ".py":  # a notebook, or text in an editor's own encoding
        for name, text in {**written, HAND_IN.name: chosen.program.source}.items():
            files[name] = Path(mkdtemp(dir=scratch), "written")
            files[name].write_text(text, "utf-8", "replace")

    notes = [*chosen.program.notes, *(f"Left out {problem}." for problem in problems[:5])]
    if number:
        notes.append("The latest attempt has no hand-in, so an earlier one was graded.")
    if spare := [f for f in every if f.is_code and f.program.has_fill_words and f not in used]:
        notes.append(f"Not graded: {listed([str(file.name) for file in spare])}.")
    notes += [
        f"{file.module}.py has the name of a module of Python's: the course's tester may break."
        for file in every
        if file.is_code and file.is_named_as_library and file is not chosen
    ]
    if any(file.program.draws_unseeded for file in used):
        notes.append("It draws random numbers without a seed, so another run may score otherwise.")
    later = [file for files in attempts[:number] for file in files if file not in used]
    others = [file for file in ranked[number] if not _gives_way(file, chosen)]
    others += [file for file in later if file.problem or (file.is_code and _is_work(file))]
    return HandIn(
        chosen.shown,
        files,
        chosen.name.name,
        tuple(notes),
        helpers=tuple(sorted({*helpers, *written})),
        earlier=tuple(file.shown for file in rivals if file is not chosen),
        rivals=() if picked else tuple(str(file.name) for file in others),
        likeness=fingerprint(files),
        checksum=_checksum(files),
    )


def _gives_way(other: File, chosen: File) -> bool:
    """Whether it is sure that, of two files in one submission, `chosen` is the hand-in."""
    if other.program.source == chosen.program.source:
        return True
    if are_signed_apart([other, chosen]) or other.upload > chosen.upload:
        return False
    if other.module.lower() == chosen.module.lower() and other.upload < chosen.upload:
        return True
    is_as_asked = chosen.name.name == HAND_IN.name and (
        other.is_notebook or other.upload < chosen.upload
    )
    return is_as_asked or (chosen.is_named_hand_in and not other.is_named_hand_in)


def _is_work(file: File) -> bool:
    """Not a test of the hand-in."""
    return "scrabblerow" not in file.program.imports


def _imported(hand_in: File, every: Sequence[File], beside: dict[str, Path]) -> list[File]:
    """It and its modules. One that a system renamed to PREFIX_name.py is added to `beside`."""
    used = [hand_in]
    for file in used:
        for module in sorted(file.program.imports - {"scrabblerow", "scrabblerun"}):
            ending = re.compile(rf"[\W_]{module}\.py$")
            renamed = [each for each in every if ending.search(each.name.name)]
            if renamed and module not in sys.stdlib_module_names:
                names = {each: [each.name.name, hand_in.name.name] for each in renamed}
                nearest = max(renamed, key=lambda each: len(os.path.commonprefix(names[each])))  # noqa: RUF071
                beside.setdefault(f"{module}.py", nearest.path)
            paths = {path for name, path in beside.items() if re.match(rf"{module}(/|\.py$)", name)}
            used += [each for each in every if each.path in paths and each not in used]
    return used


def _checksum(files: dict[str, Path]) -> str:
    total = hashlib.sha256()
    for name, path in sorted(files.items()):
        with path.open("rb") as file:
            total.update(name.encode(errors="replace"))
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()


def _within_limits(files: Sequence[File]) -> Iterator[File]:
    """The smallest have the first claim to the room."""
    quota = Quota(limits.SUBMISSION_MEGABYTES, limits.SUBMISSION_ENTRIES)
    sizes = {file: 0 if file.problem else file.path.stat().st_size for file in files}
    for file in sorted(files, key=lambda file: (not file.is_code, sizes[file])):
        try:
            quota.take(1, sizes[file])
            yield file
        except BadArchive as error:
            yield replace(file, program=Program(""), problem=str(error))


def _beside(hand_in: File, attempts: Sequence[Sequence[File]]) -> dict[str, Path]:
    """The files by their names as seen from the hand-in. Newer ones win a name, then nearer."""
    named: dict[str, Path] = {}
    for files in reversed(attempts):
        usable = [f for f in files if f.is_loose and not f.is_ours]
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
