"""Finding all the work that a class has handed in, so that no code is lost or counted twice.

It takes three steps:

1. `find_submissions` sorts what the downloads hold today. What a learning system named goes first
   (see `systems`). Of the plain folders and files that remain, a student's *share* is a folder that
   holds one person's work, or a loose file with the files that it imports.
2. `work_seen` adds the work that only the saved results still know, because its download is gone or
   was overwritten. A folder that is still there holds only what it holds today.
3. `latest_work` keeps one version of each submission that came more than once, as Moodle's do when
   a student uploads again.
"""

import hashlib
import logging
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, count, groupby
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from rowsolver.course.grading.saved import Download, Saved
from rowsolver.course.grading.systems import (
    GRADESCOPE_METADATA,
    Clue,
    Source,
    Submission,
    files_in,
    labelled_submissions,
    labels_of,
)
from rowsolver.course.hand_ins.choosing import (
    are_signed_apart,
    candidates,
    hand_in_of,
    main_programs,
    own_code,
    with_neighbours,
)
from rowsolver.course.hand_ins.listing import ARCHIVE_ENDING, File, Lister, without_copy_mark
from rowsolver.errors import InputError
from rowsolver.files.columns import counted

log = logging.getLogger(__name__)

_TOOLING = ("__init__.py", "setup.py", "conftest.py")  # These are never a student's name.


def all_downloads(named: Iterable[Path], saved: Saved) -> list[Download]:
    """Return the remembered downloads, and after them those that are named for the first time.

    These count as having come in the order in which they are named. But `*.zip` is in the order of
    the alphabet, so if the files' own times say otherwise, their order is unknown.
    """
    known, new = {os.path.realpath(each.path) for each in saved.downloads}, []
    for path in named:
        if (real := os.path.realpath(path)) not in known:
            if not path.exists():
                raise InputError(f"{path} does not exist")
            known.add(real)
            new.append(path)
    times = [path.stat().st_mtime for path in new if path.is_file()]
    arrivals = count(_next_arrival(saved) + 1, 1 if times == sorted(times) else 0)
    return saved.downloads + [Download(str(path), path, next(arrivals)) for path in new]


def _next_arrival(saved: Saved) -> int:
    """Return a number that is later than every arrival on record."""
    every: list[Download | Submission] = [*saved.downloads, *saved.work.values()]
    return max([0, *(each.arrival for each in every)]) + 1


# 1. What the downloads hold today


class Found(NamedTuple):
    """All that the downloads hold today."""

    submissions: list[Submission]
    unowned: list[str]  # the files that are no code, and are in no submission
    senders: Counter[str]  # how many there are in each kind of download
    is_class: bool  # whether a download holds a class, and not just one student's work

    def __str__(self) -> str:
        parts = (f"{counted(n, 'student')} in {kind}" for kind, n in self.senders.most_common())
        return f"Found {', and '.join(parts) or 'no new work'}."


class _Share(NamedTuple):
    """One student's part of a plain download."""

    student: str
    entry: PurePosixPath  # their folder, or their loose file
    files: tuple[File, ...]  # named as seen from their folder


def find_submissions(
    downloads: Sequence[Download],
    scratch: Path,
    ignored: Collection[Path] = (),
    is_class: bool = False,
) -> Found:
    """Find the submissions in these downloads, passing over the `ignored` paths.

    Archives are unpacked into `scratch`. The first download tells whether each of them holds a
    class or one student. If it is gone or damaged, `is_class` says what it held.
    """
    lister, roots, listings = Lister(scratch, ignored), _roots(downloads), {}
    for root, place in roots.items():
        name, path, _ = downloads[place]
        listings[root] = lister.download(File(root, path, name)) if path.exists() else []
    first = next(iter(listings.values()), [])
    if any(file.is_readable for file in first):
        is_class = not _is_one_students(first)
    are_classes = is_class or len(roots) == 1

    files = [*chain(*listings.values())]
    labels = labels_of(files)
    found = [*labelled_submissions(labels, files)]
    senders = Counter({each.origin.identity: f"a {each.form} download" for each in labels}.values())

    used = {file.path for file in files_in(labels)}
    labelled_folders = {folder for label in labels for folder in label.entry.parents}
    shares, loose = list[_Share](), []
    for root, listing in listings.items():
        match [file for file in listing if file.path not in used]:
            case [only] if only.name == root and only.problem and are_classes:
                raise InputError(f"cannot unpack {only.shown}: {only.problem}")
            case [only] if only.name == root and only.is_readable:
                loose.append(only)
            case rest if rest:
                shares += _shares_in(root, rest, labelled_folders, are_classes)
    for main in loose if len(roots) == 1 else main_programs(loose):
        shares.append(_loose_share(main, partial(lister.beside, main)))
    entries = [each.entry for each in shares] + [each.entry for each in labels]
    in_download = Counter(entry.parts[:2] for entry in entries)
    for share in shares:
        used.update(file.path for file in share.files)
        found.append(_plain_submission(share, is_alone=in_download[share.entry.parts[:2]] == 1))
        senders["plain files and folders"] += 1

    unowned = []
    for file in files:
        if file.path in used or not file.path.is_file() or file.is_the_courses:
            continue
        if file.is_code and file.name.name not in _TOOLING:
            stray = _plain_submission(_loose_share(file, lambda _: []))
            found.append(replace(stray, is_stray=True))
        elif file.name.name != GRADESCOPE_METADATA:
            unowned.append(file.shown)
    submissions = [_placed(described(_signed(each), scratch), roots, downloads) for each in found]
    return Found(submissions, unowned, senders, is_class)


def _roots(downloads: Sequence[Download]) -> dict[PurePosixPath, int]:
    """Return a name for each download that lies in no other, with its place in the list.

    The name is as in `0/class.zip`. Files that were named together from one folder have the same
    number, so that they count as lying side by side.
    """
    places = {each.path.resolve(): place for place, each in enumerate(downloads)}
    outermost = [path for path in places if places.keys().isdisjoint(path.parents)]
    return {
        PurePosixPath(str(number), path.name): places[path]
        for number, (_, together) in enumerate(groupby(outermost, lambda path: path.parent))
        for path in together
    }


def _shares_in(
    folder: PurePosixPath,
    files: list[File],
    labelled_folders: Collection[PurePosixPath],
    is_class: bool,
) -> Iterator[_Share]:
    """Yield the share of each student in a folder, given all the files below it.

    If the folder `is_class`, each entry in it is a student's, even one with nothing to run. That
    does not hold for the `labelled_folders`, where a learning system has named the students' own.
    """
    possible, is_labelled = candidates(files), folder in labelled_folders
    loose = [file for file in files if file.name.parent == folder and file.is_readable]
    # Even what should hold a class is one student's, if their scrabblerow.py is at its top.
    has_own_hand_in = possible and possible[0].is_named_hand_in and possible[0] in loose
    if not is_labelled and (has_own_hand_in or not is_class) and _is_one_students(files):
        yield _Share(_student_name(folder, possible), folder, _seen_from(folder, files))
        return

    entries = defaultdict[str, list[File]](list)
    for file in files:
        if file.name != folder:
            entries[file.name.parts[len(folder.parts)]].append(file)
    is_everyone = is_class and not is_labelled
    code = [file for file in loose if file.is_code and file.name.name not in _TOOLING]
    used, hand_ins = set[Path](), set(possible)
    for main in main_programs(code):
        if is_everyone or main in hand_ins or main.is_signed:
            share = _loose_share(main, lambda name: entries.get(name, []))
            used.update(file.path for file in share.files)
            yield share

    for file in loose:
        entries.pop(file.name.name, None)
    # Unpacking a class often puts one more folder around it.
    is_wrapper = is_everyone and len(entries) == 1 and not code
    for name, inside in entries.items():
        has_work = any(f.program.has_fill_words or f.is_signed or f.problem for f in inside)
        if inside[0].path not in used and (is_everyone or has_work):
            yield from _shares_in(folder / name, inside, labelled_folders, is_wrapper)


def _is_one_students(files: list[File]) -> bool:
    """Return whether all these files are one student's.

    Several hand-ins are so only if all are signed alike and just one is named scrabblerow.
    """
    possible = candidates(files)
    if are_signed_apart(possible + main_programs(files)):
        return False
    if len({file.name.with_name(stem(file.name.name)) for file in possible}) < 2:
        return True  # There is at most a notebook and its export.
    return sum(file.is_named_hand_in for file in possible) == 1 and all(
        any(file.program.signature.own()) and file.name.is_relative_to(possible[0].name.parent)
        for file in possible
    )


def _student_name(folder: PurePosixPath, possible: Sequence[File]) -> str:
    """Return the first name from a folder down to its hand-in that fits the hand-in's signature.

    If none does, it is the folder's own name.
    """
    for hand_in in possible[:1]:
        for name in map(stem, hand_in.name.parts[len(folder.parts) - 1 :]):
            if hand_in.program.signature.is_in(name):
                return name
    return stem(folder.name)


def _loose_share(main: File, neighbour: Callable[[str], list[File]]) -> _Share:
    """Return the share of a file that lies among other people's. See `with_neighbours`."""
    name, folder = main.name.name, main.name.parent
    if _is_nameless(name):
        # For a file that was named by itself, `folder` is only the number of its download.
        name = folder.name if folder.parent.name else main.path.resolve().parent.name
    return _Share(stem(name), main.name, _seen_from(folder, with_neighbours(main, neighbour)))


def _seen_from(folder: PurePosixPath, files: list[File]) -> tuple[File, ...]:
    return tuple(replace(file, name=file.name.relative_to(folder)) for file in files)


def stem(name: str) -> str:
    """Return a file's name without the ending of a program, a notebook or an archive."""
    return re.sub(r"(?i)(\.ipynb|\.py)?(\.txt)?$", "", ARCHIVE_ENDING.sub("", name)) or name


def _is_nameless(name: str) -> bool:
    """Return whether a file is called just scrabblerow, which tells nothing of whose it is."""
    return stem(name).lower() == "scrabblerow"


def _plain_submission(share: _Share, is_alone: bool = False) -> Submission:
    """Return a share as a submission, whose clue is every name on the way to its hand-in.

    The name of the download is one of those only if the share `is_alone` in it.
    """
    parts = [*share.entry.parts[1 if is_alone else 2 :]]
    for file in candidates(share.files):
        parts += file.name.parts
    names = dict.fromkeys([share.student, *(stem(without_copy_mark(part)) for part in parts)])
    clue = Clue(Source.PATH, "/".join(name for name in names if name.lower() != "scrabblerow"))
    return Submission(str(share.entry), share.student, clues=(clue,), files=share.files)


def _signed(submission: Submission) -> Submission:
    """Return a submission with the signature in its code added to its clues."""
    for file in candidates(submission.files) or main_programs(submission.files):
        if any(signature := file.program.signature.own()):
            told = zip((Source.AUTHOR, Source.SIGNED_ID), signature, strict=True)
            clues = submission.clues + tuple(Clue(source, text) for source, text in told if text)
            return replace(submission, clues=clues, signature=signature)
    return submission


def described(submission: Submission, scratch: Path) -> Submission:
    """Return a submission with what must be known of its files once they are gone."""
    files = submission.files
    code, hand_in = own_code(files), hand_in_of([files], scratch)
    text = "\0".join(sorted(file.program.source for file in code))
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16] if code else ""
    return replace(
        submission,
        program=digest if candidates(code) else "",
        file=hand_in.file,
        checksum=hand_in.checksum or digest,
        names=tuple(str(file.name) for file in files if not file.is_the_courses),
    )


def _placed(
    submission: Submission, roots: dict[PurePosixPath, int], downloads: Sequence[Download]
) -> Submission:
    """Return a submission with its download's place, and with a path that starts inside that.

    The next download will have another name, and the path must stay the same.
    """
    number, root, *inner = PurePosixPath(submission.path).parts
    download = downloads[place := roots[PurePosixPath(number, root)]]
    if _is_nameless(root):
        root = Path(download.name).as_posix()
    path = "/".join(inner) or root
    return replace(submission, path=path, download=place, arrival=download.arrival)


# 2 and 3. Work that is gone, and work that came again

_Versions = list[Submission]  # of one submission, as each download had it


def work_seen(found: Sequence[Submission], saved: Saved) -> list[Submission]:
    """Return what was found today, together with what only the saved results still have."""
    folders = {place for place, each in enumerate(saved.downloads) if each.path.is_dir()}
    there, recorded = {(each.download, each.path) for each in found}, []
    for each in saved.work.values():
        if each.download not in folders:
            recorded.append(each)
        elif (each.download, each.path) not in there:
            log.warning(f"{each.path} is no longer in {saved.downloads[each.download].name}.")

    def is_found_again(versions: _Versions, new: Submission) -> bool:
        return bool(new.files) and not versions[-1].files and versions[0].download == new.download

    seen, now, on_record = [], _next_arrival(saved), {each.download for each in recorded}
    for versions in _grouped([*recorded, *found], is_found_again):
        old, new = versions[0], versions[-1]
        if new.files and new.download in on_record:
            # If a download was overwritten, what is new in it came after all else on record.
            is_unchanged = old is not new and old.checksum == new.checksum
            new = replace(new, arrival=old.arrival if is_unchanged else now)
        seen.append(new)
    return sorted(seen, key=lambda each: max(each.download, -1))


def latest_work(seen: Sequence[Submission], saved: Saved) -> list[Submission]:
    """Return each submission once, in its latest version and under a path of its own.

    It keeps the path and the name that it first had, so that its row of the sheet still holds.
    """

    def may_replace(versions: _Versions, new: Submission) -> bool:
        # Outside a class, two files of one name may be two programs that somebody is comparing.
        is_one_sender = new.origin.identity or saved.is_class or not versions[0].files
        return bool(is_one_sender) and all(
            old.arrival != new.arrival and old.download != new.download for old in versions
        )

    by_path: dict[str, Submission] = {}
    for versions in _grouped(seen, may_replace):
        first, latest = versions[0], _latest(versions)
        wanted = first.path
        if wanted in by_path and first.download >= 0:
            name = Path(saved.downloads[first.download].name).as_posix()
            wanted = name if f"/{name}".endswith(f"/{wanted}") else f"{name}/{wanted}"
        path, numbers = wanted, count(2)
        while path in by_path:
            path = f"{wanted} #{next(numbers)}"
        by_path[path] = replace(latest, path=path, sender=first.sender, lms_id=first.lms_id)
        if any(each.files and each.checksum != latest.checksum for each in versions):
            log.warning(f"{path} came more than once. The one that counts is {latest.file}.")
    if gone := sum(not each.files for each in by_path.values()):
        log.warning(f"Kept {counted(gone, 'submission')} from the saved results alone.")
    return [*by_path.values()]


def _latest(versions: _Versions) -> Submission:
    """Return the last version that has a hand-in. An old one that comes again is not a new one."""
    distinct: dict[str, Submission] = {}
    for each in sorted(versions, key=lambda each: each.arrival):
        if each.files or each.checksum not in distinct:
            distinct[each.checksum] = each
    return max(reversed(distinct.values()), key=lambda each: bool(each.program))


def _grouped(
    submissions: Iterable[Submission], may_follow: Callable[[_Versions, Submission], bool]
) -> list[_Versions]:
    """Put the versions of each submission together, in their order.

    `may_follow` says whether a submission is allowed to join the versions that a group has so far.
    """
    groups, having = list[_Versions](), defaultdict[object, set[int]](set)
    for new in submissions:
        # Only those that share one of these are compared, so a large class takes little time.
        traits = {new.origin.identity, _unnumbered(new), new.file, (new.sender, new.lms_id)} - {""}
        fitting = [
            number
            for number in sorted({number for trait in traits for number in having[trait]})
            if may_follow(groups[number], new) and _is_same(groups[number][0], new)
        ]
        number = min(fitting, key=lambda n: groups[n][0].path != new.path, default=len(groups))
        if not fitting:
            groups.append([])
        groups[number].append(new)
        for trait in traits:
            having[trait].add(number)
    return groups


def _unnumbered(submission: Submission) -> str:
    """Return a submission's path without the ` #2` that may have told it from another's."""
    return re.sub(r" #\d+$", "", submission.path)


def _is_same(old: Submission, new: Submission) -> bool:
    """Return whether these are one submission, and not two attempts or two students' work."""
    is_named_alike = (old.sender, old.lms_id) == (new.sender, new.lms_id)
    has_its_path, has_its_file = _unnumbered(old) == _unnumbered(new), old.file == new.file
    if not old.file and not old.origin.identity:  # Results of version 1 tell no more.
        return is_named_alike
    if old.origin.identity != new.origin.identity:
        return False
    if new.origin.identity:
        return has_its_path or old.origin.when == new.origin.when != ()
    if any(old.signature) and any(new.signature):
        is_related = has_its_path or has_its_file or is_named_alike
        return is_related and not old.signature.differs_from(new.signature)
    if old.program == new.program:
        return has_its_path or has_its_file
    return has_its_file and not _is_nameless(PurePosixPath(new.path).name)
