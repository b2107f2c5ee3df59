"""Which files a learning system named, decided from all the names together."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from rowsolver.course.finding.archives import ARCHIVE_ENDING
from rowsolver.course.finding.choosing import are_signed_apart, hand_ins
from rowsolver.course.finding.forms import (
    BLACKBOARD,
    CANVAS,
    FORMS,
    GRADESCOPE,
    PLAIN_CANVAS,
    Form,
    Label,
    read_label,
)
from rowsolver.course.finding.listing import File
from rowsolver.errors import InputError
from rowsolver.files.text import read_text

METADATA = "submission_metadata.yml"


class Claim(NamedTuple):
    """A file, and the entry of a download that it is or lies in."""

    label: Label
    entry: PurePosixPath
    file: File

    @property
    def own(self) -> File:
        """The file under the name that the student gave it."""
        name = PurePosixPath(self.label.name, self.file.name.relative_to(self.entry))
        name = name if name.name else PurePosixPath(self.entry.name)
        return replace(self.file, name=name, upload=self.label.upload)


class Person(NamedTuple):
    identity: str
    student: str
    lms_id: str
    other_ids: tuple[str, ...]


def claims_on(files: Sequence[File]) -> list[Claim]:
    claims = _claims(files, FORMS)
    if not _is_canvas([claim for claim in claims if claim.label.form == PLAIN_CANVAS], files):
        return _claims(files, [form for form in FORMS if form != PLAIN_CANVAS])
    return claims


def _claims(files: Sequence[File], forms: Sequence[Form]) -> list[Claim]:
    """A name in two forms is read in the one that most names have."""
    labels = cache(lambda part: [label for form in forms if (label := read_label(form, part))])
    possible = [
        [
            Claim(label, entry, file)
            for entry in [file.name, *file.name.parents[:-2]]
            for label in labels(entry.name)
            if label.form.system != CANVAS or entry == file.name or _is_archive(entry)
        ]
        for file in files
    ]
    votes = Counter(f for f, _ in {(c.label.form, c.entry) for each in possible for c in each})
    inside = defaultdict[PurePosixPath, set[str]](set)
    for claims in possible:
        for outer in claims:
            inner = (c for c in claims if outer.entry in c.entry.parents)
            inside[outer.entry] |= {
                c.label.identity for c in inner if c.file.program.has_fill_words
            }
    # An entry that holds several students' entries is a download whose name happens to fit.
    possible = [[claim for claim in each if len(inside[claim.entry]) < 2] for each in possible]
    return [
        min(each, key=lambda claim: (len(claim.entry.parts), -votes[claim.label.form]))
        for each in possible
        if each
    ]


def _is_archive(entry: PurePosixPath) -> bool:
    return bool(ARCHIVE_ENDING.search(entry.name))


def _is_canvas(claims: list[Claim], files: Sequence[File]) -> bool:
    """In Canvas an ID has one name, and a file ID one file. Dates and the like do not keep that."""
    by_id = defaultdict(list)
    for claim in claims:
        by_id[claim.label.lms_id].append(claim)
    sure = [each for each in by_id.values() if _is_one_student(each, is_alone=len(by_id) == 1)]
    if 2 * len(sure) <= len(by_id):
        return False
    theirs = sum(claim.file.program.has_fill_words for claim in claims)
    return len(sure) > 1 or 2 * theirs >= sum(file.program.has_fill_words for file in files)


def _is_one_student(claims: list[Claim], is_alone: bool) -> bool:
    rivals = hand_ins([claim.own for claim in claims])
    uploads = {(c.label.upload, c.entry.name) for c in claims if c.label.upload}
    if len({c.label.identity for c in claims}) > 1 or len(dict(uploads)) < len(uploads):
        return False
    is_signed = all(any(file.program.signature.own()) for file in rivals)
    is_plain = len({c.entry.parent for c in claims}) == 1 and len({f.module for f in rivals}) == 1
    is_clear = len(rivals) < 2 or is_signed or (is_plain and len(uploads) >= len(rivals))
    return not are_signed_apart(rivals) and (is_clear or not is_alone)


def by_person(claims: list[Claim], files: Sequence[File]) -> dict[Person, list[Claim]]:
    submitters = dict(_gradescope_submitters(f for f in files if f.name.name == METADATA))
    heads = {claim.label.lms_id for claim in claims if claim.label.form.system == BLACKBOARD}
    title = os.path.commonprefix([head.rpartition("_")[0] + "_" for head in heads])  # noqa: RUF071
    title = title[: title.rfind("_") + 1]
    grouped = defaultdict(list)
    for claim in claims:
        told = submitters.get(claim.entry)
        grouped[told.identity if told else claim.label.identity].append(claim)
    return {
        submitters.get(each[-1].entry) or _person(each, title): each for each in grouped.values()
    }


def _person(claims: list[Claim], title: str) -> Person:
    label = claims[0].label
    if label.form.system == GRADESCOPE:
        return Person(label.identity, claims[0].entry.name, "", ())
    if label.form.system != BLACKBOARD:
        return Person(label.identity, label.student or "anonymous", label.lms_id, ())
    for receipt in (claim.file for claim in claims if not claim.label.name):
        with suppress(InputError):
            told = re.match(r"Name: *(.+) \((.+)\)", read_text(receipt.path, 1 << 20))
            if told and label.lms_id.endswith(f"_{told[2]}"):
                return Person(label.identity, told[1], told[2], ())
    # The title is what all names share, but that may be part of the user's name as well.
    longer = tuple(label.lms_id[mark.end() :] for mark in re.finditer("_", title))
    return Person(label.identity, user := label.lms_id.removeprefix(title), user, longer)


def _gradescope_submitters(files: Iterable[File]) -> Iterator[tuple[PurePosixPath, Person]]:
    for file in files:
        from ruamel.yaml import YAML
        from ruamel.yaml.error import YAMLError

        try:
            listed = YAML(typ="base").load(read_text(file.path, 200_000_000))
            for folder, about in listed.items():
                people = about[":submitters"]
                name, sid, email = (
                    " and ".join(filter(None, (each.get(field) for each in people)))
                    for field in (":name", ":sid", ":email")
                )
                identity = f"{GRADESCOPE}:{email or sid or folder}:"
                yield (
                    file.name.parent / folder,
                    Person(identity, name or folder, sid or email, (email,)),
                )
        except (YAMLError, LookupError, TypeError, AttributeError) as error:
            if re.fullmatch(r"submission_\d+", file.name.parent.name):
                continue  # a student's own file of that name
            raise InputError(f"{file.shown} is not as Gradescope writes it") from error


def attempts_of(claims: list[Claim]) -> list[tuple[tuple[int, ...], list[Claim]]]:
    """Each with its time, the latest first. Where none is told, the download named last is."""
    grouped = defaultdict(list)
    for claim in claims:
        label = claim.label
        when = (int(label.lms_id),) if label.form.system == GRADESCOPE else label.when
        grouped[when, claim.entry.parent, label.is_late].append(claim)
    timed = [
        (when or (max(claim.label.upload for claim in each),), each)
        for (when, _, _), each in grouped.items()
    ]
    # Late work that was dropped into a download's folder lies deeper than the rest.
    timed.sort(
        key=lambda pair: (pair[0], int(pair[1][0].entry.parts[0]), len(pair[1][0].entry.parts))
    )
    return timed[::-1]
