"""Joining what was found today with what earlier runs saved: who is run, and who is kept."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace

from rowsolver.course.results import Submission, Transcript
from rowsolver.course.saved import Result, SavedResults, digest, saved_form
from rowsolver.errors import InputError
from rowsolver.files.columns import counted
from rowsolver.running.answers import Status, Trouble

log = logging.getLogger(__name__)

_NOT_RUN = Transcript(stopped=Trouble(Status.NOT_GRADED, "--only left it out, and none is saved"))


class Resumed:
    """The whole class, and by their keys the `transcripts` that need no run."""

    def __init__(self, found: Sequence[Submission], saved: SavedResults | None) -> None:
        self._results = saved.results if saved else {}
        self.submissions: list[Submission] = []
        self.transcripts: dict[str, Transcript] = {}
        self._found: dict[str, Submission] = {}
        by_identity = {r.submission.origin.identity: k for k, r in self._results.items()}
        by_file = {r.submission.file: k for k, r in self._results.items()}
        keys = {each.key for each in found}
        for new in found:
            same = by_identity.get(new.origin.identity) if new.origin.identity else None
            same = same or by_file.get(new.file)
            self._join(new, same if same and same not in keys else new.key)
        if kept := [r for key, r in self._results.items() if key not in self._found]:
            log.warning(f"Kept {counted(len(kept), 'other student')} from the saved results.")
            self.submissions += [each.submission for each in kept]
            self.transcripts |= {each.submission.key: each.transcript for each in kept}

    def _join(self, new: Submission, key: str) -> None:
        old = self._results.get(key)
        if old and old.submission.file != new.file:
            if not new.origin.has_name and new.signature.differs_from(old.submission.signature):
                note = f"It has the name of {key} but another signature, so is graded apart."
                new, old = replace(new, student=new.file, doubts=(*new.doubts, note)), None
            else:  # a download of a few tells less of a name than that of the whole class
                new = replace(new, student=old.submission.student, lms_id=old.submission.lms_id)
        self._found[new.key] = new
        if old and (reason := _why_it_stands(old, new)):
            notes = (*old.submission.notes, f"Not graded: {new.file}, {reason}.")
            new, self.transcripts[new.key] = replace(old.submission, notes=notes), old.transcript
        elif old:
            del self._results[key]
            is_same = old.files == digest(new) and not new.trouble
            if is_same:  # version 1 lacked the rest of the submission
                self.transcripts[new.key] = old.transcript
                old = old._replace(submission=saved_form(new))
            elif old.submission.file not in ("", new.file):
                new = replace(
                    new, notes=(*new.notes, f"It takes the place of {old.submission.file}.")
                )
            self._results[new.key] = old._replace(
                submission=replace(old.submission, student=new.student, lms_id=new.lms_id)
            )
        self.submissions.append(new)

    def run_only(self, keys: Collection[str]) -> None:
        """These are run again from today's files, and all others stay as they were saved."""
        if missing := sorted(set(keys) - self._found.keys()):
            raise InputError(f"cannot grade {missing[0]} again: name a download with their files")
        if not self._results:
            self.submissions = [each for each in self.submissions if each.key in keys]
        for number, each in enumerate(self.submissions):
            if each.key in keys:
                self.submissions[number] = self._found[each.key]
                self.transcripts.pop(each.key, None)
            elif each.key not in self.transcripts and not each.trouble:
                old = self._results.get(each.key)
                self.transcripts[each.key] = old.transcript if old else _NOT_RUN
                if old:
                    notes = (*old.submission.notes, "Its files have changed since it was graded.")
                    self.submissions[number] = replace(old.submission, notes=notes)


def _why_it_stands(old: Result, new: Submission) -> str:
    """Why a saved result counts, though other files of that student's were named."""
    if old.submission.file in ("", new.file) or (files := digest(new)) == old.files:
        return ""
    if old.submission.trouble:
        return ""
    if new.trouble:
        return "which has no hand-in; to use its files, name both downloads"
    is_older = new.origin.when < old.submission.origin.when or files in old.replaced
    return "which is older than the saved attempt" * is_older
