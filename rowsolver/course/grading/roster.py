"""The class list, and which of its students each submission belongs to.

A `Roster` reads the list, as a learning system exports it or an instructor keeps it. An
`OwnerFinder` then looks up each of a submission's clues in it. A student is the owner only if every
clue that fits anybody fits them, and no other clue suggests somebody who is not enrolled. In any
other case we return a question for the instructor, since a missing mark is better than a wrong one.
"""

import logging
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from rowsolver.course.grading.systems import (
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    MOODLE,
    Clue,
    Source,
    Submission,
)
from rowsolver.course.people import (
    plain_id,
    shares_a_word,
    spellings,
    squashed,
    telling_words,
    words_of,
)
from rowsolver.errors import InputError
from rowsolver.files.columns import listed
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


class Entry(NamedTuple):
    """One student in a class list."""

    line: int  # their row in a spreadsheet
    name: str
    lms_id: str = ""  # their number in the learning system's downloads
    school_ids: tuple[str, ...] = ()  # student numbers, user names and email addresses
    alias: str = ""  # another name that they go by
    group: str = ""
    cells: tuple[str, ...] = ()  # their whole row, or nothing if there is no roster

    @property
    def id(self) -> str:
        """The ID that is shown beside their name, which is empty if they have none."""
        return self.lms_id or "".join(self.school_ids[:1])

    def __str__(self) -> str:
        return self.name or self.id


_Kind = Literal["name", "word", "group", "id", "id without zeros", "lms id", "name and id"]


class Directory:
    """Finds entries by their names and IDs."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = [*entries]
        self._index = defaultdict[tuple[str, str], set[Entry]](set)
        for entry in self.entries:
            ids = [*entry.school_ids, *(each.partition("@")[0] for each in entry.school_ids)]
            for kind, keys in {
                "name": spellings(entry.name) | spellings(entry.alias),
                "word": words_of(entry.name),
                "group": [squashed(entry.group)],
                "id": map(squashed, ids),
                "id without zeros": map(plain_id, ids),
                "lms id": [plain_id(entry.lms_id)],
                "name and id": [f"{entry} ({entry.id})"],
            }.items():
                for key in filter(None, keys):
                    self._index[kind, key].add(entry)

    def having(self, kind: _Kind, key: str) -> set[Entry]:
        """Return the entries with this key, which must be spelt as those of its kind are above."""
        return self._index.get((kind, key), set())

    def with_lms_id(self, text: str) -> set[Entry]:
        """Return the entries with this number in the learning system."""
        return self.having("lms id", plain_id(text))

    def with_school_id(self, text: str) -> set[Entry]:
        """Return the entries with exactly this ID, or else with it apart from zeros in front."""
        return self.having("id", squashed(text)) or self.having("id without zeros", plain_id(text))

    def called(self, text: str) -> list[Entry]:
        """Return all whom an instructor could mean by this name or ID."""
        named = self.having("name", squashed(text))
        found = named | self.with_school_id(text) | self.with_lms_id(text)
        return sorted(self.having("name and id", text) or found)

    def label(self, entry: Entry) -> str:
        """Return an entry's name, with its ID if `called` needs that to tell it from others."""
        is_enough = self.called(str(entry)) == [entry] or not entry.id
        return str(entry) if is_enough else f"{entry} ({entry.id})"


class Roster(Directory):
    """The class list in the CSV file or workbook at `path`.

    `system` is the learning system whose gradebook it is, if any, and `id_column` has the IDs that
    its downloads use. `preamble` has the rows of no student, such as Canvas's "Points Possible".
    """

    def __init__(self, path: Path) -> None:
        self.path, self.sheet = path, Sheet(path, _KNOWN)
        header, rows = self.sheet.header, dict(self.sheet.numbered())
        self.titles = titles = [*map(plain_title, header)]
        self.system, self.id_column = _, own = _system_of(header, titles, rows.values())
        full, first, last, ids, groups = (
            [column for column in columns_titled(header, kind) if column != own]
            for kind in (_FULL_NAME, _FIRST_NAME, _LAST_NAME, _SCHOOL_ID, _GROUP)
        )
        # Beside a first name alone, "Name" is the family name, as it is in German lists.
        names = first + full[:1] if first and not last else full[:1] or first + last
        if own is not None and not names and titles[own] != "identifier":
            names = [own + 1]  # This is Moodle's worksheet, in a language that we do not know.
        if own is None and not names and not ids:
            self.sheet.column(_KNOWN)  # This refuses the file, and lists the titles that we take.
        self.name_columns, self.preamble, entries = names, list[list[str]](), []
        for line, row in rows.items():
            cells = [cell.strip() for cell in row]
            # GitHub Classroom's identifier is a name or a number, as the instructor chose.
            alias = self.cell(cells, "identifier") if "githubusername" in titles else ""
            name = " ".join(cells[n] for n in names).strip() or alias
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

    def cell(self, row: Sequence[str], title: str) -> str:
        """Return a row's cell under a title as `plain_title` spells it, or "" if there is none."""
        return row[self.titles.index(title)] if title in self.titles else ""


def bracketed_columns(header: Sequence[str]) -> list[int]:
    """Return the columns titled like "Last modified (grade)", as Moodle has in any language."""
    titles = (unicodedata.normalize("NFKC", title) for title in header)
    return [number for number, title in enumerate(titles) if re.search(r"\(\D+\)", title)]


def _system_of(
    header: list[str], titles: list[str], rows: Iterable[list[str]]
) -> tuple[str, int | None]:
    """Return the system that exported a table, and the column of the IDs in its downloads."""
    if {"id", "section"} <= set(titles) and {"student", "lastname"} & set(titles):
        return CANVAS, titles.index("id")
    if "endoflineindicator" in titles and {"orgdefinedid", "username"} & set(titles):
        return BRIGHTSPACE, None
    column = titles.index("identifier") if "identifier" in titles else 0
    is_worksheet = "identifier" in titles or (len(titles) > 3 and bracketed_columns(header))
    # Moodle's identifiers are as in "Participant 12".
    is_numbered = all(re.fullmatch(r"[^\d@]{2,}\d+", row[column].strip()) for row in rows)
    is_other = {"githubusername", "username"} & set(titles[column : column + 2])
    return (MOODLE, column) if is_worksheet and is_numbered and not is_other else ("", None)


# Whose is a submission?

_SIGNED = {Source.AUTHOR, Source.SIGNED_ID}
_SYSTEMS_IDS = {Source.ID, Source.USER}
_LONGEST_NAME = 8  # words


class Ownership(NamedTuple):
    """A submission has either `owners`, or a `question` and the `suspects` whose it may be."""

    owners: Sequence[Entry] = ()
    suspects: Sequence[Entry] = ()
    question: str = ""
    note: str = ""  # an oddity that is no cause for doubt


class _Match(NamedTuple):
    """A clue, and the entries that it fits, which may be none."""

    source: Source
    text: str
    member: int
    entries: set[Entry]
    is_weak: bool = False  # A weak match can rule a student out, but is not enough to name one.


class OwnerFinder:
    """Finds the owners of these `submissions` in a `roster`.

    It needs all the submissions, since an ID that fits nobody means more where others' IDs do fit.
    """

    def __init__(self, roster: Roster, submissions: Sequence[Submission]) -> None:
        self._roster = roster
        self._matches = {each.path: [*self._matches_of(each)] for each in submissions}
        every = [match for each in self._matches.values() for match in each]
        self._times_seen = Counter(match.source for match in every)
        self._sources_that_fit = _fitting_sources(every)

    def ownership(self, submission: Submission) -> Ownership:
        """Return whose a submission is, or else what to ask the instructor."""
        matches, system = self._matches[submission.path], submission.origin.system
        # These clues come from the download, and the others from the signature in the code.
        told = [match for match in matches if match.source not in _SIGNED]
        signed = [match for match in matches if match.source in _SIGNED]
        sender, members, note = self._owner(told), {match.member for match in told}, ""
        group = self._roster.having("group", squashed(submission.sender))
        if system == MOODLE and group and not sender:
            owners = group  # In a group's folder, Moodle's number is the group's.
        elif len(members) > 1:
            each = [self._owner([match for match in told if match.member == n]) for n in members]
            owners = set().union(*each) if all(each) else set()
        else:
            owners = self._owner(matches)
            # Where the system's own ID and name agree, an odd signature does not matter.
            has_name = any(match.source == Source.NAME for match in told)
            if not owners and sender and has_name and _fitting_sources(told) & _SYSTEMS_IDS:
                odd = listed([repr(match.text) for match in signed if not match.entries])
                owners, note = sender, f"It is signed {odd}, which fits nobody in the roster."
        if owners and all(match.entries & owners for match in signed if match.entries):
            return Ownership(sorted(owners), note=note)
        # If the system is sure who sent it, a borrowed signature does not make it the lender's.
        suspects = owners.union(*(m.entries for m in (told if system and sender else matches)))
        return Ownership((), sorted(suspects), self._question(matches))

    def is_sender(self, entry: Entry, owners: Sequence[Entry], submission: Submission) -> bool:
        """Return whether, of a submission's owners, only `entry` can have sent it."""
        matches = self._matches[submission.path]
        fitting = [m.entries for m in matches if m.entries and m.source not in _SIGNED]
        return set(owners).intersection(*fitting) == {entry}

    def _matches_of(self, submission: Submission) -> Iterator[_Match]:
        """Yield what each of a submission's clues fits. One clue may hold several names."""
        roster, system = self._roster, submission.origin.system
        for clue in submission.clues:
            source, text, _ = clue
            if source == Source.ID:
                if system == roster.system:  # No other system's roster has these IDs.
                    yield _Match(*clue, roster.with_lms_id(text))
            elif source == Source.USER:
                # Blackboard has the title before the user, so the longest ending that fits counts.
                parts = text.split("_") if system == BLACKBOARD else [text]
                ends = (roster.with_school_id("_".join(parts[n:])) for n in range(len(parts)))
                yield _Match(*clue, next(filter(None, ends), set()))
            elif source == Source.NAME:
                yield _Match(*clue, roster.having("name", squashed(text)))
            else:
                found = [match for part in text.split("/") for match in self._mentions(clue, part)]
                if source == Source.PATH and all(match.is_weak for match in found):
                    found += self._partly_named(clue)
                yield from found or [_Match(*clue, set())]

    def _mentions(self, clue: Clue, text: str) -> Iterator[_Match]:
        """Yield each name or ID in a text of the student's own, which may have other words too."""
        roster, words, start = self._roster, words_of(text)[:100], 0
        while start < len(words):
            # Take the longest run of words that fits somebody, or else skip one word.
            for end in range(min(len(words), start + _LONGEST_NAME), start, -1):
                run = "".join(words[start:end])
                # A number among other words may be a date or a count.
                is_number = run.isdigit() and end - start < len(words)
                entries = roster.having("name", run) or roster.with_school_id(run)
                if entries and not (is_number and (len(run) < 3 or end - start > 1)):
                    yield _Match(*clue, entries, is_number and clue.source == Source.PATH)
                    break
            start = end

    def _partly_named(self, clue: Clue) -> Iterator[_Match]:
        """Yield a weak match with those who share most words with a path, if any do.

        So bob.py points to Bob, and jsmith.py to Smith, since a long word may have an initial.
        """
        words = telling_words(clue.text)
        words |= {part for word in words if len(word) > 4 for part in (word[1:], word[:-1])}
        if shared := Counter(
            entry for word in words for entry in self._roster.having("word", word)
        ):
            most = max(shared.values())
            yield _Match(*clue, {entry for entry in shared if shared[entry] == most}, is_weak=True)

    def _owner(self, matches: list[_Match]) -> set[Entry]:
        """Return a set of the one entry that these clues agree on, or else an empty set."""
        fitting = [match for match in matches if match.entries]
        if all(match.is_weak for match in fitting):
            return set()
        owners = set.intersection(*(match.entries for match in fitting))
        sources = _fitting_sources(matches)
        is_clear = len(owners) == 1 and not any(
            self._speaks_against(match, min(owners), sources)
            for match in matches
            if not match.entries
        )
        return owners if is_clear else set()

    def _speaks_against(self, clue: _Match, owner: Entry, fitting: set[Source]) -> bool:
        """Return whether a clue that fits nobody points to a stranger, and is not just a slip.

        `fitting` are the kinds of the submission's other clues, which all fit `owner`.
        """
        is_vouched, name, text = fitting & _SYSTEMS_IDS, owner.name, clue.text
        match clue.source:
            case Source.ID:
                return True
            case Source.NAME if name and is_vouched:
                # Canvas may drop the letters that are not ASCII.
                is_bare = spellings(name.encode("ascii", "ignore").decode()) & spellings(text)
                return not is_bare and not shares_a_word(name, text)
            case Source.NAME if name:
                # One of the two may have a middle name.
                theirs, ours = set(words_of(text)), set(words_of(name))
                return not (theirs <= ours or theirs >= ours)
            case Source.AUTHOR if name and Source.SIGNED_ID not in fitting:
                return not (shares_a_word(name, text) or shares_a_word(text, name))
            case Source.USER | Source.SIGNED_ID if not is_vouched:
                is_listed = clue.source in self._sources_that_fit  # The roster has such IDs.
                if clue.source == Source.USER and is_listed:
                    return True
                # If many IDs came and none fits, they are of a kind that the roster lacks.
                could_fit = is_listed or self._times_seen[clue.source] < 3
                is_alike = _shape(text) in map(_shape, owner.school_ids)
                return could_fit and is_alike and owner not in self._roster.with_lms_id(text)
        return False

    def _question(self, matches: list[_Match]) -> str:
        """Return the question to the instructor, which tells whom each clue fits."""
        findings = []
        for match in matches:
            if match.text:
                whom = listed([*map(self._roster.label, sorted(match.entries))], "or", 3)
                findings.append(f"the {match.source} {match.text!r} fits {whom or 'nobody'}")
        told = "; ".join(dict.fromkeys(findings)) or "it has no name, ID or signature"
        return f"Whose is it? In {self._roster.path.name}, {told}."


def _fitting_sources(matches: Iterable[_Match]) -> set[Source]:
    """Return the kinds of those clues that fit somebody."""
    return {match.source for match in matches if match.entries}


def _shape(text: str) -> str:
    """Return where an ID has letters and digits, as in "a9" for both "jng12" and "A00123"."""
    return re.sub(r"\d+", "9", re.sub(r"\D+", "a", squashed(text)))
