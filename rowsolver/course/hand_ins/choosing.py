"""Choosing, among one student's files, the hand-in and the files that go beside it.

A *candidate* is a file that could be the hand-in. The likeliest candidate of the latest attempt is
chosen, and is run as scrabblerow.py whatever its own name. If another file may be meant instead, it
is listed as a *rival*, so that the instructor can be asked.
"""

import hashlib
import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, combinations
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp

from rowsolver import limits
from rowsolver.course.hand_ins.listing import File, Lister, Quota, Unreadable, without_copy_mark
from rowsolver.course.hand_ins.programs import Program
from rowsolver.course.rounds import HandIn
from rowsolver.files.bundled import HAND_IN
from rowsolver.files.columns import listed
from rowsolver.running.driver import Status, Trouble


def find_hand_in(path: Path, scratch: Path) -> HandIn:
    """Return the hand-in in one student's file, folder or archive. Unpack into `scratch`."""
    lister = Lister(scratch)
    files = lister.download(File(PurePosixPath(path.name), path, str(path)))
    first = files[0]
    if first.path == path and first.is_readable:
        files = with_neighbours(first, partial(lister.beside, first))
    return hand_in_of([files], scratch)


def with_neighbours(main: File, neighbour: Callable[[str], list[File]]) -> list[File]:
    """Return a file that lies among other people's, with only those that it imports or names.

    `neighbour` gives the file of a given name beside `main`, or the files of such a folder.
    """
    taken, seen = [main], {main.name.name, "scrabblerow", "scrabblerow.py"}
    for file in taken:
        modules = {name + ending for name in file.program.imports for ending in ("", ".py")}
        for name in sorted((modules | file.program.quoted) - seen):
            seen.add(name)
            found = [each for each in neighbour(name) if not _only_shares_a_librarys_name(each)]
            # A classmate's hand-in comes along if it is imported, but not if it is just mentioned.
            if name in modules or not candidates(found):
                is_borrowed = are_signed_apart([main, *found])
                taken += [replace(each, is_borrowed=is_borrowed) for each in found]
    return taken


# Which files could be the hand-in


def own_code(files: Iterable[File]) -> list[File]:
    """Return the files that are programs, and are not borrowed from somebody else."""
    return [file for file in files if file.is_code and not file.is_borrowed]


def candidates(files: Iterable[File]) -> list[File]:
    """Return the files that could be the hand-in, the likeliest first."""
    code = own_code(files)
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
        main_programs(having) or having,
        key=lambda file: (
            not file.is_named_hand_in,
            -file.upload,
            -file.copy_number,
            len(file.name.parts),
            file.is_notebook,
            file.name,
        ),
    )


def main_programs(files: Iterable[File]) -> list[File]:
    """Return the programs among these files, but not their authors' helper modules and tests."""
    code, importers = own_code(files), defaultdict(list)
    for file in code:
        for module in file.program.imports - {file.module}:
            importers[module].append(file)
    named = [file for file in code if file.is_named_hand_in]

    def is_main(file: File) -> bool:
        served = [] if _only_shares_a_librarys_name(file) else importers[file.module]
        if _is_test(file):
            served = served + named
        # A file that serves only other people's programs is still its own author's hand-in.
        return file.is_named_hand_in or all(are_signed_apart([file, other]) for other in served)

    return [*filter(is_main, code)]


def are_signed_apart(files: Iterable[File]) -> bool:
    """Return whether any two of these files are signed by different people."""
    signatures = {file.program.signature for file in files}
    return any(one.differs_from(other) for one, other in combinations(signatures, 2))


def _only_shares_a_librarys_name(file: File) -> bool:
    """Return whether this is a hand-in such as random.py, which `import random` does not mean."""
    return file.is_named_as_library and (file.program.has_fill_words or file.is_signed)


def _is_test(file: File) -> bool:
    """Return whether a file imports the hand-in, as a student's test of it does."""
    return "scrabblerow" in file.program.imports


# Putting the hand-in together


def hand_in_of(
    attempts: Iterable[Sequence[File]], scratch: Path, picked: File | None = None
) -> HandIn:
    """Return what is run for one student, or a hand-in that says why there is nothing to run.

    `attempts` has the files of each attempt, the latest first. `picked` is the file that the
    instructor chose, if any. A notebook's program is written as a file into `scratch`.
    """
    attempts = [[*_within_limits(files)] for files in attempts]
    every = [*chain(*attempts)]
    possible = [*chain(*map(candidates, attempts))]
    problems = [f"{file.name.name or file.shown}: {file.problem}" for file in every if file.problem]
    if not picked and (not possible or any(file.is_our_fault for file in every)):
        return HandIn(every[0].shown, trouble=_why_there_is_none(every, problems))
    chosen = picked or possible[0]
    age = next(n for n, files in enumerate(attempts) if chosen.path in {f.path for f in files})

    files = _files_beside(chosen, attempts)
    # A file may be there under two names, and is then listed under the second.
    helpers = {path: name for name, path in files.items() if path != chosen.path}
    files[HAND_IN.name] = chosen.path
    used = _link_imports(chosen, every, files)
    written = {n: text for n, text in chosen.program.written_files.items() if _is_free(n)}
    if chosen.name.suffix.lower() != ".py":  # It is a notebook, or text in an editor's encoding.
        for name, text in {**written, HAND_IN.name: chosen.program.source}.items():
            files[name] = Path(mkdtemp(dir=scratch), "written")
            files[name].write_text(text, "utf-8", "replace")

    notes = [*chosen.program.notes, *(f"Left out {problem}." for problem in problems[:5])]
    if age:
        notes.append("The latest attempt has no hand-in, so an earlier one was graded.")
    rivals = [file for file in candidates(attempts[age]) if not _gives_way(file, chosen)]
    # A later attempt may hold the real hand-in, in a form that we did not recognise.
    rivals += [
        file
        for file in chain(*attempts[:age])
        if file not in used and (file.problem or (file.is_code and not _is_test(file)))
    ]
    return HandIn(
        chosen.shown,
        files,
        chosen.name.name,
        (*notes, *_notes_on_code(chosen, used, every)),
        helpers=tuple(sorted({*helpers.values(), *written})),
        earlier=tuple(file.shown for file in possible if file is not chosen),
        rivals=() if picked else tuple(str(file.name) for file in rivals),
        checksum=_checksum(files),
    )


def _within_limits(files: Sequence[File]) -> Iterator[File]:
    """Yield an attempt's files, code and small ones first. Those past the limits get a problem."""
    quota = Quota(limits.SUBMISSION_MEGABYTES, limits.SUBMISSION_ENTRIES)
    sizes = {file: 0 if file.problem else file.path.stat().st_size for file in files}
    for file in sorted(files, key=lambda file: (not file.is_code, sizes[file])):
        try:
            quota.take(1, sizes[file])
            yield file
        except Unreadable as error:
            yield replace(file, program=Program(), problem=str(error))


def _why_there_is_none(files: list[File], problems: list[str]) -> Trouble:
    """Return why these files make no hand-in. `problems` tell which could not be read."""
    if problems:
        is_our_fault = any(file.is_our_fault for file in files)
        return Trouble(
            Status.NOT_GRADED if is_our_fault else Status.UNREADABLE, "; ".join(problems[:3])
        )
    match [file for file in files if file.is_code]:
        case [only] if error := only.program.syntax_error:
            return Trouble(Status.DOES_NOT_COMPILE, error.replace("<unknown>", only.name.name))
    names = [file.name.name for file in files if file.name.name and file.is_readable]
    found = ", ".join(names[:5]) or "no files"
    return Trouble(Status.NO_HAND_IN, f"nothing defines fill_words; found {found}")


def _files_beside(hand_in: File, attempts: Sequence[Sequence[File]]) -> dict[str, Path]:
    """Return the files that a hand-in can reach, by their names as seen from its folder.

    Where two files have one name, the newer wins, and then the nearer. A copy such as `helper-1.py`
    is also there as `helper.py`, since a learning system renames a file that is uploaded again.
    """
    named: dict[str, Path] = {}
    for files in reversed(attempts):
        usable = [file for file in files if file.is_readable and not file.is_the_courses]
        usable.sort(key=lambda file: (file.upload, file.copy_number, file.name))
        for folder in reversed(hand_in.name.parents):
            for file in usable:
                # From the folders above its own, it gets only the files that lie directly in them.
                is_below = folder == hand_in.name.parent and file.name.is_relative_to(folder)
                if is_below or file.name.parent == folder:
                    name = file.name.relative_to(folder)
                    plain = str(name.with_name(without_copy_mark(name.name)))
                    named[str(name)] = file.path
                    if file.upload or plain.endswith(".py") or plain not in named:
                        named[plain] = file.path
    return {name: path for name, path in named.items() if _is_free(name)}


def _is_free(name: str) -> bool:
    """Return whether a file of this name can lie beside the hand-in, the tester and the words."""
    taken = ("scrabblerow", "scrabblerun", "words_sorted.txt")
    return name.lower().partition("/")[0].removesuffix(".py") not in taken


def _link_imports(hand_in: File, every: Sequence[File], beside: dict[str, Path]) -> set[File]:
    """Return the hand-in and the student's modules that it imports, directly or not.

    If a system has renamed such a module to PREFIX_name.py, it is added to `beside` as name.py.
    """

    def shared_prefix(file: File) -> int:
        return len(os.path.commonprefix([file.name.name, hand_in.name.name]))  # noqa: RUF071

    renamed, at_path, paths_of = defaultdict(list), defaultdict(list), defaultdict(set)
    for file in every:
        at_path[file.path].append(file)
        for module in re.findall(r"[\W_](?=(\w+)\.py$)", file.name.name):
            renamed[module].append(file)
    for name, path in beside.items():
        if top := re.match(r"\w+(?=/|\.py$)", name):
            paths_of[top[0]].add(path)

    used, seen = [hand_in], {"scrabblerow", "scrabblerun"}
    for file in used:
        for module in sorted(file.program.imports - seen):
            seen.add(module)
            if renamed[module] and module not in sys.stdlib_module_names:
                likeliest = max(renamed[module], key=shared_prefix)
                paths_of[module].add(beside.setdefault(f"{module}.py", likeliest.path))
            used += [each for path in paths_of[module] for each in at_path[path]]
    return {*used}


def _notes_on_code(chosen: File, used: set[File], every: list[File]) -> Iterator[str]:
    """Yield what the student should know about the programs that are `used`, and the others."""
    code = [file for file in every if file.is_code]
    if spare := [str(f.name) for f in code if f.program.has_fill_words and f not in used]:
        yield f"Not graded: {listed(spare)}."
    for file in code:
        if file.is_named_as_library and file is not chosen:
            yield (
                f"{file.module}.py has the name of a module of Python's: "
                "the course's tester may break."
            )
    if any(file.program.draws_unseeded for file in used):
        yield "It draws random numbers without a seed, so another run may score otherwise."


def _gives_way(other: File, chosen: File) -> bool:
    """Return whether it is sure that, of two candidates in one attempt, `chosen` is meant."""
    if other.program.source == chosen.program.source:
        return True
    if are_signed_apart([other, chosen]) or other.upload > chosen.upload:
        return False
    is_older = other.upload < chosen.upload
    return (
        (is_older and other.module.lower() == chosen.module.lower())
        or (chosen.name.name == HAND_IN.name and (is_older or other.is_notebook))
        or (chosen.is_named_hand_in and not other.is_named_hand_in)
    )


def _checksum(files: dict[str, Path]) -> str:
    """Return a digest of these files' names and contents. Saved results depend on its form."""
    total = hashlib.sha256()
    for name, path in sorted(files.items()):
        with path.open("rb") as file:
            total.update(name.encode(errors="replace"))
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()
