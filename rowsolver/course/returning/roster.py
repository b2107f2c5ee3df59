"""The class list as a learning system exports it, and which entry each submission is."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rowsolver import limits
from rowsolver.course.finding.folders import stem
from rowsolver.course.finding.forms import BRIGHTSPACE, CANVAS, MOODLE, SCHOOL
from rowsolver.course.people import shares_a_word, spellings, words_of
from rowsolver.course.ranking import Place
from rowsolver.course.results import NOTHING_HANDED_IN, Submission
from rowsolver.errors import InputError
from rowsolver.files.text import read_text

_FULL_NAME = ("student", "name", "fullname", "studentname")
_NAME_PARTS = ("firstname", "givenname", "lastname", "surname", "familyname")
_SCHOOL_ID = re.compile(
    r"(sis|student|org)?(user|login|defined)?(id|sid|idnumber|number)|username|login|email(address)?"
)
_PARTICIPANT = re.compile(r"[^\d@]{2,}(\d+)")


class Entry(NamedTuple):
    name: str
    lms_id: str  # the number that the system's downloads have
    school_ids: tuple[str, ...]
    cells: tuple[str, ...]
    line: int

    def __str__(self) -> str:
        return self.name or self.lms_id or self.school_ids[0]


class Roster:
    """`system` is the one whose gradebook it is, if any. `preamble` are rows of no student."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.header, *rows = _table(path)
        titles = ["".join(words_of(title)) for title in self.header]
        self.system = _system_of(self.header, titles, rows)
        parts = [titles.index(title) for title in _NAME_PARTS if title in titles]
        names = [n for n, title in enumerate(titles) if title in _FULL_NAME][:1] or parts
        own = {CANVAS: titles.index("id") if "id" in titles else 0, MOODLE: 0}.get(self.system)
        ids = [n for n, title in enumerate(titles) if _SCHOOL_ID.fullmatch(title) and n != own]
        if self.system == MOODLE and not names and titles[0] != "identifier":  # another language
            names = [1]
        if not names and not ids and not self.system:
            raise InputError(f"{path} needs a first line of titles, such as Name or Student ID")
        self.name_columns, self.entries = names, list[Entry]()
        self.preamble = [row for row in rows if self.system == CANVAS and not row[own or 0].strip()]
        for line, row in enumerate(rows, 2):
            name = " ".join(row[n].strip() for n in names).strip()
            lms_id = "" if own is None else "".join(re.findall(r"\d+", row[own])[:1])
            school_ids = tuple(filter(None, (_plain_id(row[n]) for n in ids)))
            if row not in self.preamble and (name or lms_id or school_ids):
                self.entries.append(Entry(name, lms_id, school_ids, tuple(row), line))
        if not self.entries:
            raise InputError(f"{path} lists no students")


class Matching:
    """`entry_of` has, by key, only those who match one entry that nobody else matches."""

    def __init__(self, roster: Roster, submissions: Sequence[Submission]) -> None:
        self._roster, self._index = roster, defaultdict[tuple[str, str], set[Entry]](set)
        for entry in roster.entries:
            keys = [(roster.system, entry.lms_id)] * bool(entry.lms_id)
            keys += [(SCHOOL, each) for each in entry.school_ids]
            for way in keys + [("name", each) for each in spellings(entry.name)]:
                self._index[way].add(entry)
        # Where the IDs are the roster's kind, a namesake with another ID is somebody else.
        self._kinds = {s.origin.ids for s in submissions if s.origin.ids and self._by_id(s)}
        self._kinds |= {roster.system} & {CANVAS, MOODLE}
        found = {each.key: self._candidates(each) for each in submissions}
        takers = defaultdict(list)
        for key, entries in found.items():
            for entry in entries:
                takers[entry].append(key)
        self._submissions = [*submissions]
        self.problems: dict[str, str] = {}
        self.entry_of: dict[str, Entry] = {}
        for each in submissions:
            if problem := self._problem(each, sorted(found[each.key]), takers):
                self.problems[each.key] = problem
            else:
                [self.entry_of[each.key]] = found[each.key]
        self.absent = [entry for entry in roster.entries if entry not in takers]

    def _by_id(self, submission: Submission) -> set[Entry]:
        ids = submission.lms_id, *submission.origin.other_ids
        return {e for each in ids for e in self._index[submission.origin.ids, _plain_id(each)]}

    def _candidates(self, submission: Submission) -> set[Entry]:
        if submission.origin.ids in self._kinds:
            return self._by_id(submission)
        keys = [("name", each) for each in spellings(submission.student)]
        if not submission.origin.has_name:
            own = [submission.student, stem(submission.own_name), *submission.signature.own()]
            keys += [("name", each) for text in own for each in spellings(text)]
            keys += [(SCHOOL, _plain_id(text)) for text in own]
        return {entry for key in keys for entry in self._index[key]}

    def _problem(
        self, submission: Submission, entries: list[Entry], takers: dict[Entry, list[str]]
    ) -> str:
        name = self._roster.path.name
        if len(entries) != 1:
            which = " and ".join(f"{entry} (line {entry.line})" for entry in entries[:5])
            return f"It matches {which or 'no entry'} in {name}."
        [entry] = entries
        if others := [key for key in takers[entry] if key != submission.key]:
            return f"It matches {entry} in {name}, but so does {', '.join(others[:5])}."
        # Canvas's form is the one that a date can pass for.
        is_doubtful = submission.origin.ids == CANVAS and submission.student != "anonymous"
        if is_doubtful and entry.name and not _agree(entry.name, submission.student):
            return f"Its ID is that of {entry} in {name}, but its name is not."
        return ""

    def marked(self, submission: Submission) -> Submission:
        if entry := self.entry_of.get(submission.key):
            return replace(submission, listed_as=entry.name)
        return replace(submission, doubts=(*submission.doubts, self.problems[submission.key]))

    def everyone(self) -> list[Submission]:
        return [*map(self.marked, self._submissions), *self.absentees()]

    def marks(self, places: Sequence[Place]) -> dict[Entry, float]:
        marks = {p.grade.submission.key: p.mark for p in places if p.mark is not None}
        return {entry: marks[key] for key, entry in self.entry_of.items() if key in marks}

    def absentees(self) -> list[Submission]:
        return [
            Submission(
                str(entry),
                entry.lms_id or "".join(entry.school_ids[:1]),
                "",
                trouble=NOTHING_HANDED_IN,
                listed_as=entry.name,
            )
            for entry in self.absent
        ]


def _agree(name: str, squashed: str) -> bool:
    """Canvas may drop the letters that are not ASCII."""
    bare = name.encode("ascii", "ignore").decode()
    is_same = bool((spellings(name) | spellings(bare)) & spellings(squashed))
    return is_same or shares_a_word(name, squashed)


def _plain_id(cell: str) -> str:
    return cell.strip().lstrip("#'").casefold()


def _table(path: Path) -> list[list[str]]:
    text = re.sub(r"\Asep=.\n", "", read_text(path, limits.ROSTER_BYTES)).lstrip("\n")
    try:
        delimiter = max(
            ",;\t", key=lambda d: len(next(csv.reader([text.partition("\n")[0]], delimiter=d), []))
        )
        rows = [
            row
            for row in csv.reader(io.StringIO(text), delimiter=delimiter)
            if "".join(row).strip()
        ]
    except csv.Error as error:
        raise InputError(f"{path} is no table that can be read: {error}") from None
    if len(rows) < 2:
        raise InputError(f"{path} lists no students under a first line of titles")
    if len(rows[0]) == 1:  # a name may have a comma
        return [[delimiter.join(row)] for row in rows]
    for line, row in enumerate(rows, 1):
        if "".join(row[len(rows[0]) :]).strip():
            raise InputError(f"{path}, row {line} has more cells than there are titles")
    return [row + [""] * (len(rows[0]) - len(row)) for row in rows]


def bracketed_columns(header: Sequence[str]) -> list[int]:
    """In any language, Moodle's "Grade" is the title that "Last modified (grade)" repeats."""
    titles = [unicodedata.normalize("NFKC", title).casefold().strip() for title in header]
    repeated = {word for title in titles for word in re.findall(r"\((.+)\)", title)}
    return [number for number, title in enumerate(titles) if title in repeated]


def _system_of(header: list[str], titles: list[str], rows: list[list[str]]) -> str:
    if {"student", "id", "section"} <= set(titles):
        return CANVAS
    if "endoflineindicator" in titles and {"orgdefinedid", "username"} & set(titles):
        return BRIGHTSPACE
    is_worksheet = titles[0] == "identifier" or bool(bracketed_columns(header))
    return MOODLE * (is_worksheet and all(_PARTICIPANT.fullmatch(row[0].strip()) for row in rows))
