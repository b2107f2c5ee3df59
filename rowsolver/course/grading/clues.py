"""Weighing a submission's clues against the roster. All forms of download come through here."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rowsolver.course.grading.roster import Entry, Roster
from rowsolver.course.grading.submission import Clue, Source, Submission
from rowsolver.course.grading.systems import BLACKBOARD, MOODLE
from rowsolver.course.people import shares_a_word, spellings, words_of
from rowsolver.files.columns import listed

_SIGNED = (Source.AUTHOR, Source.SIGNED_ID)
_IDS = (Source.ID, Source.USER)
_LONGEST_NAME = 8  # words


class Pointer(NamedTuple):
    """The entries that a clue fits. A weak one can speak against a student, but not name one."""

    clue: Clue
    entries: set[Entry]
    is_weak: bool = False


class Ownership(NamedTuple):
    """Either its `owners`, or a `question` and the `suspects` whose submission it may be."""

    owners: Sequence[Entry] = ()
    suspects: Sequence[Entry] = ()
    question: str = ""
    note: str = ""  # an oddity that is no cause for doubt


class Scales:
    def __init__(self, roster: Roster, submissions: Sequence[Submission]) -> None:
        self._roster = roster
        self._pointers = {each.path: [*self._pointers_of(each)] for each in submissions}
        every = [pointer for each in self._pointers.values() for pointer in each]
        self._seen = Counter(pointer.clue.source for pointer in every)
        self._fitting = {pointer.clue.source for pointer in every if pointer.entries}

    def verdict(self, submission: Submission) -> Ownership:
        pointers = self._pointers[submission.path]
        told = [pointer for pointer in pointers if pointer.clue.source not in _SIGNED]
        members = sorted({pointer.clue.member for pointer in told})
        owners, note = self._group(submission, told), ""
        if not owners and members[1:]:
            each = [self._owner([p for p in told if p.clue.member == n]) for n in members]
            owners = {entry for entry in each if entry} if all(each) else set()
        elif not owners:
            owner = self._owner(pointers)
            if not owner and (owner := self._vouched_for(told)):
                odd = [repr(p.clue.text) for p in pointers if p not in told and not p.entries]
                note = f"It is signed {listed(odd)}, which fits nobody in the roster."
            owners = {owner} if owner else set()
        signed = [p.entries for p in pointers if p.clue.source in _SIGNED and p.entries]
        if owners and all(entries & owners for entries in signed):
            return Ownership(sorted(owners), note=note)
        # If the system is sure who sent it, a borrowed signature does not make it the lender's.
        is_sure = submission.origin.system and self._owner(told)
        suspects = owners.union(*(p.entries for p in (told if is_sure else pointers)))
        return Ownership((), sorted(suspects), self._question(pointers))

    def sender_among(self, owners: Sequence[Entry], submission: Submission) -> Entry | None:
        """Return the one of its owners who can have sent it, whatever its signature says."""
        pointers = self._pointers[submission.path]
        fitting = [p.entries for p in pointers if p.entries and p.clue.source not in _SIGNED]
        senders = set(owners).intersection(*fitting)
        return senders.pop() if len(senders) == 1 else None

    def _vouched_for(self, told: list[Pointer]) -> Entry | None:
        """Return the entry on which the learning system's own ID and name agree, if they do."""
        has_id = any(pointer.entries for pointer in told if pointer.clue.source in _IDS)
        has_name = any(pointer.clue.source == Source.NAME for pointer in told)
        return self._owner(told) if has_id and has_name else None

    def _pointers_of(self, submission: Submission) -> Iterator[Pointer]:
        roster, system = self._roster, submission.origin.system
        for clue in submission.clues:
            if clue.source == Source.ID:
                yield from [Pointer(clue, roster.with_lms_id(clue.text))] * (
                    system == roster.system
                )
            elif clue.source == Source.USER:
                parts = clue.text.split("_") if system == BLACKBOARD else [clue.text]
                ends = (roster.with_school_id("_".join(parts[n:])) for n in range(len(parts)))
                yield Pointer(clue, next(filter(None, ends), set()))
            elif clue.source == Source.NAME:
                yield Pointer(clue, roster.named(clue.text))
            else:
                found = [p for part in clue.text.split("/") for p in self._mentions(clue, part)]
                if clue.source == Source.PATH and all(pointer.is_weak for pointer in found):
                    found += self._partly_named(clue)
                yield from found or [Pointer(clue, set())]

    def _mentions(self, clue: Clue, text: str) -> Iterator[Pointer]:
        """The names and IDs in a student's own text, which may hold several, and other words."""
        words, start = words_of(text)[:100], 0
        while start < len(words):
            for end in range(min(len(words), start + _LONGEST_NAME), start, -1):
                run = "".join(words[start:end])
                is_number = run.isdigit() and end - start < len(words)  # maybe a date or a count
                entries = self._roster.named(run) or self._roster.with_school_id(run)
                if entries and not (is_number and (len(run) < 3 or end - start > 1)):
                    yield Pointer(clue, entries, is_number and clue.source == Source.PATH)
                    break
            start = end

    def _partly_named(self, clue: Clue) -> list[Pointer]:
        """Those who share the most words with it, as Bob does with bob.py and Smith with jsmith."""
        words = {word for word in words_of(clue.text) if len(word) > 1 or not word.isascii()}
        words |= {w[1:] for w in words if w[4:]} | {w[:-1] for w in words if w[4:]}
        shared = Counter(entry for word in words for entry in self._roster.with_word(word))
        most = max(shared.values(), default=0)
        return [Pointer(clue, {e for e, count in shared.items() if count == most}, True)] * bool(
            most
        )

    def _group(self, submission: Submission, told: list[Pointer]) -> set[Entry]:
        """In a group's folder, Moodle's number is the group's and means nothing."""
        if submission.origin.system != MOODLE or self._owner(told):
            return set()
        return self._roster.in_group(submission.sender)

    def _owner(self, pointers: list[Pointer]) -> Entry | None:
        """The one entry that all clues which fit anybody fit, if the other clues allow it."""
        fitting = [pointer for pointer in pointers if pointer.entries]
        if all(pointer.is_weak for pointer in fitting):
            return None
        owner, *others = set.intersection(*(pointer.entries for pointer in fitting)) or [None]
        sources = {pointer.clue.source for pointer in fitting}
        misfits = (pointer.clue for pointer in pointers if not pointer.entries)
        if others or not owner or any(self._speaks_against(c, owner, sources) for c in misfits):
            return None
        return owner

    def _speaks_against(self, clue: Clue, owner: Entry, fitting: set[Source]) -> bool:
        """For a clue that fits nobody: is it a slip, or a sign of somebody who is not enrolled?"""
        is_vouched = not fitting.isdisjoint(_IDS)
        name, words = owner.name, set(words_of(clue.text))
        match clue.source:
            case Source.ID:
                return True
            case Source.NAME if is_vouched:  # Canvas may drop the letters that are not ASCII
                is_bare = spellings(name.encode("ascii", "ignore").decode()) & spellings(clue.text)
                return bool(name) and not is_bare and not shares_a_word(name, clue.text)
            case Source.NAME:
                return bool(name) and not (words <= {*words_of(name)} or words >= {*words_of(name)})
            case Source.AUTHOR:
                is_alike = shares_a_word(name, clue.text) or shares_a_word(clue.text, name)
                return bool(name) and not is_alike and Source.SIGNED_ID not in fitting
            case Source.USER | Source.SIGNED_ID if not is_vouched:
                is_listed = clue.source in self._fitting  # the roster has IDs of this kind
                is_alike = _shape(clue.text) in map(_shape, owner.school_ids)
                if clue.source == Source.USER and is_listed:
                    return True
                is_own = owner in self._roster.with_lms_id(clue.text)
                return is_alike and not is_own and (is_listed or self._seen[clue.source] < 3)
        return False

    def _question(self, pointers: list[Pointer]) -> str:
        def fits(pointer: Pointer) -> str:
            names = [self._roster.label(entry) for entry in sorted(pointer.entries)]
            whom = listed(names, "or", 3) if names else "nobody"
            return f"the {pointer.clue.source} {pointer.clue.text!r} fits {whom}"

        clues = [fits(pointer) for pointer in pointers if pointer.clue.text]
        told = "; ".join(dict.fromkeys(clues)) or "it has no name, ID or signature"
        return f"Whose is it? In {self._roster.path.name}, {told}."


def _shape(text: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"\D+", "a", "".join(words_of(text))))
