"""The class list, as a learning system exports it or an instructor keeps it."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from rowsolver.course.grading.systems import BRIGHTSPACE, CANVAS, MOODLE
from rowsolver.course.people import plain_id, spellings, words_of
from rowsolver.errors import InputError
from rowsolver.files.tables import Sheet, columns_titled, plain_title

log = logging.getLogger(__name__)

# These are the titles that we know, in English, German, French and Spanish.
_FULL_NAME = (
    "Name,Student,Full name,Student name,Vollständiger Name,Nom complet,Nom et prénom,Étudiant,"
    "Nombre completo,Nombre y apellidos,Apellidos y nombre,Estudiante,Alumno"
).split(",")
_FIRST_NAME = "First name,Given name,Vorname,Prénom,Nombre,Nombres".split(",")
_LAST_NAME = (
    "Last name,Surname,Family name,Nachname,Familienname,Nom,Nom de famille,Apellido,Apellidos,"
    "Primer apellido,Segundo apellido"
).split(",")
_SCHOOL_ID = (
    "Student ID,ID,SID,ID number,Number,Student number,Student ID number,User ID,User number,"
    "Login,Login ID,Username,Student user ID,Student login ID,SIS ID,SIS user ID,SIS login ID,"
    "Org ID,Org defined ID,GitHub username,Identifier,Email,Email address,"
    "Matrikelnummer,Matrikelnr,Matr-Nr,ID-Nummer,Benutzername,Anmeldename,E-Mail-Adresse,"
    "Numéro étudiant,Numéro d'étudiant,N° étudiant,Numéro d'identification,Matricule,Identifiant,"
    "Courriel,Adresse de courriel,Adresse e-mail,Matrícula,Número de matrícula,Número de ID,DNI,"
    "Identificador,Usuario,Nombre de usuario,Correo,Correo electrónico,Dirección de correo"
).split(",")
_GROUP = "Group,Gruppe,Groupe,Grupo,Groep,Grupp".split(",")
_KNOWN = _FULL_NAME + _FIRST_NAME + _LAST_NAME + _SCHOOL_ID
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
        self.path, self.sheet = path, Sheet(path, _KNOWN)
        header, rows = self.sheet.header, dict(self.sheet.numbered())
        self.titles = titles = [*map(plain_title, header)]
        self.system, self.id_column = _system_of(header, [*rows.values()])
        own = self.id_column
        full, first, last, ids, groups = (
            [column for column in columns_titled(header, kind) if column != own]
            for kind in (_FULL_NAME, _FIRST_NAME, _LAST_NAME, _SCHOOL_ID, _GROUP)
        )
        # Beside a first name alone, "Name" is the family name, as it is in German lists.
        self.name_columns = first + full[:1] if first and not last else full[:1] or first + last
        if own is not None and not self.name_columns and titles[own] != "identifier":
            self.name_columns = [own + 1]  # This is Moodle's worksheet, in another language.
        if own is None and not self.name_columns and not ids:
            self.sheet.column(_KNOWN)  # This refuses it, with the titles that we take.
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


def bracketed_columns(header: Sequence[str]) -> list[int]:
    """In any language, Moodle's worksheet has titles like "Last modified (grade)"."""
    titles = (unicodedata.normalize("NFKC", title) for title in header)
    return [number for number, title in enumerate(titles) if re.search(r"\(\D+\)", title)]


def _system_of(header: list[str], rows: list[list[str]]) -> tuple[str, int | None]:
    """And the column of the IDs that its downloads have."""
    titles = [*map(plain_title, header)]
    if {"id", "section"} <= set(titles) and {"student", "lastname"} & set(titles):
        return CANVAS, titles.index("id")
    if "endoflineindicator" in titles and {"orgdefinedid", "username"} & set(titles):
        return BRIGHTSPACE, None
    column = titles.index("identifier") if "identifier" in titles else 0
    is_worksheet = "identifier" in titles or (len(titles) > 3 and bracketed_columns(header))
    is_numbered = all(_PARTICIPANT.fullmatch(row[column].strip()) for row in rows)
    is_other = {"githubusername", "username"} & set(titles[column : column + 2])
    return (MOODLE, column) if is_worksheet and is_numbered and not is_other else ("", None)
