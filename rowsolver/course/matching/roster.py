"""The class list, as a learning system exports it or an instructor keeps it."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from rowsolver.course.finding.forms import BRIGHTSPACE, CANVAS, MOODLE
from rowsolver.course.people import plain_id, spellings, words_of
from rowsolver.errors import InputError
from rowsolver.files.tables import read_sheet

log = logging.getLogger(__name__)

_FULL_NAME = ("student", "name", "fullname", "studentname")
_NAME_PARTS = ("firstname", "givenname", "lastname", "surname", "familyname")
_SCHOOL_ID = re.compile(
    r"(sis|student|org)?(user|login|defined)?(id|sid|idnumber|number)"
    r"|(github)?username|login|email(address)?|identifier"
)
_GROUP = re.compile(r"gr(ou|u|oe)p(e|o|pe|po)?")
_PARTICIPANT = re.compile(r"[^\d@]{2,}\d+")


class Entry(NamedTuple):
    """`line` is its row in a spreadsheet. `lms_id` is the number in the system's downloads."""

    line: int
    name: str
    lms_id: str = ""
    school_ids: tuple[str, ...] = ()
    alias: str = ""
    group: str = ""
    cells: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return self.lms_id or "".join(self.school_ids[:1])

    def __str__(self) -> str:
        return self.name or self.id


class Directory:
    """Finds entries by what they are called."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = [*entries]
        self._index = defaultdict[tuple[str, str], set[Entry]](set)
        for entry in self.entries:
            ids = [*entry.school_ids, *(each.partition("@")[0] for each in entry.school_ids)]
            for kind, keys in {
                "name": spellings(entry.name) | spellings(entry.alias),
                "word": words_of(entry.name),
                "id": ["".join(words_of(each)) for each in ids],
                "id without zeros": map(plain_id, ids),
                "number": [plain_id(entry.lms_id)],
                "group": ["".join(words_of(entry.group))],
                "full": [f"{entry} ({entry.id})"],
            }.items():
                for key in filter(None, keys):
                    self._index[kind, key].add(entry)

    def _with(self, kind: str, text: str) -> set[Entry]:
        return self._index.get((kind, "".join(words_of(text))), set())

    def named(self, name: str) -> set[Entry]:
        return self._with("name", name)

    def with_word(self, word: str) -> set[Entry]:
        return self._with("word", word)

    def in_group(self, name: str) -> set[Entry]:
        return self._with("group", name)

    def with_lms_id(self, text: str) -> set[Entry]:
        return self._with("number", plain_id(text))

    def with_school_id(self, text: str) -> set[Entry]:
        return self._with("id", text) or self._with("id without zeros", plain_id(text))

    def called(self, text: str) -> list[Entry]:
        """All whom an instructor could mean."""
        found = self.named(text) | self.with_school_id(text) | self.with_lms_id(text)
        return sorted(self._index.get(("full", text)) or found)

    def label(self, entry: Entry) -> str:
        """What `called` takes for this entry alone."""
        is_enough = self.called(str(entry)) == [entry] or not entry.id
        return str(entry) if is_enough else f"{entry} ({entry.id})"


class Roster(Directory):
    """`system` is the one whose gradebook it is, if any. `preamble` are rows of no student."""

    def __init__(self, path: Path) -> None:
        self.path, self.sheet = path, read_sheet(path, _count_known, "Name or Student ID")
        self.titles = titles = [_plain(title) for title in self.sheet.header]
        rows = dict(self.sheet.numbered())
        self.system, self.id_column = _system_of(self.sheet.header, [*rows.values()])
        own = self.id_column
        parts = [titles.index(title) for title in _NAME_PARTS if title in titles]
        self.name_columns = [n for n, t in enumerate(titles) if t in _FULL_NAME][:1] or parts
        if own is not None and not self.name_columns and titles[own] != "identifier":
            self.name_columns = [own + 1]  # Moodle, in another language
        ids = [n for n, title in enumerate(titles) if _SCHOOL_ID.fullmatch(title) and n != own]
        groups = [n for n, title in enumerate(titles) if _GROUP.fullmatch(title)]
        self.preamble, entries = list[list[str]](), []
        for line, row in rows.items():
            cells = [cell.strip() for cell in row]
            # GitHub Classroom's identifier is a name or a number, as the instructor chose.
            alias = cells[titles.index("identifier")] if "githubusername" in titles else ""
            name = " ".join(cells[n] for n in self.name_columns).strip() or alias
            lms_id = "" if own is None else "".join(re.findall(r"\d+", cells[own])[:1])
            school_ids = tuple(filter(None, (cells[n].lstrip("#'") for n in ids)))
            group = cells[groups[0]] if groups else ""
            if self.system == CANVAS and not lms_id:
                self.preamble.append(row)
            elif name or lms_id or school_ids:
                entries.append(Entry(line, name, lms_id, school_ids, alias, group, tuple(row)))
            else:
                log.warning(f"{path}, row {line} has no name and no ID, so it was passed over.")
        if not entries:
            raise InputError(f"{path} lists no students")
        super().__init__(entries)

    def cell(self, entry: Entry, title: str) -> str:
        """`title` is in lower case, without spaces or punctuation."""
        return entry.cells[self.titles.index(title)] if title in self.titles else ""


def _plain(title: str) -> str:
    return "".join(words_of(title))


def _count_known(header: list[str]) -> int:
    titles = [_plain(title) for title in header if title]
    known = sum(t in _FULL_NAME + _NAME_PARTS or bool(_SCHOOL_ID.fullmatch(t)) for t in titles)
    return known + (len(titles) > 3 and bool(bracketed_columns(header)))


def bracketed_columns(header: Sequence[str]) -> list[int]:
    """In any language, Moodle's worksheet has titles like "Last modified (grade)"."""
    titles = (unicodedata.normalize("NFKC", title) for title in header)
    return [number for number, title in enumerate(titles) if re.search(r"\(\D+\)", title)]


def _system_of(header: list[str], rows: list[list[str]]) -> tuple[str, int | None]:
    """And the column of the IDs that its downloads have."""
    titles = [_plain(title) for title in header]
    if {"id", "section"} <= set(titles) and {"student", "lastname"} & set(titles):
        return CANVAS, titles.index("id")
    if "endoflineindicator" in titles and {"orgdefinedid", "username"} & set(titles):
        return BRIGHTSPACE, None
    column = titles.index("identifier") if "identifier" in titles else 0
    is_worksheet = "identifier" in titles or (len(titles) > 3 and bracketed_columns(header))
    is_numbered = all(_PARTICIPANT.fullmatch(row[column].strip()) for row in rows)
    is_other = {"githubusername", "username"} & set(titles[column : column + 2])
    return (MOODLE, column) if is_worksheet and is_numbered and not is_other else ("", None)
