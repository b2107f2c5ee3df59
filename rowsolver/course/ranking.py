"""From grades to ranks and marks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rowsolver.course.causes import warnings_about
from rowsolver.course.likeness import is_rowsolvers_own
from rowsolver.course.matching.decisions import TOP_MARK
from rowsolver.course.matching.students import Student
from rowsolver.course.results import NOTHING_HANDED_IN, Grade
from rowsolver.errors import InputError
from rowsolver.files.columns import as_sentence, counted, listed

HALF_MARK = 10


@dataclass(frozen=True)
class Place:
    """A line of the ranking. `earned` is the mark by the course's rule, before any decision."""

    student: Student
    grade: Grade
    is_late: bool | None = None
    is_excused: bool = False
    rank: int | None = None
    same_as: tuple[str, ...] = ()  # the others who handed in the same program
    earned: float | None = None

    @property
    def mark(self) -> float | None:
        """Out of 20, and not yet rounded. A doubt holds it back."""
        is_held = self.student.doubts or self.is_excused
        return None if is_held else self.student.decision.applied_to(self.earned)

    @property
    def is_missing(self) -> bool:
        return self.grade.trouble == NOTHING_HANDED_IN and not self.student.doubts

    @property
    def changes(self) -> list[str]:
        """What the decisions did, for the instructor and the student alike."""
        return [*map(as_sentence, self._changes())]

    def _changes(self) -> Iterator[str]:
        decision, name = self.student.decision, self.student.hand_in.own_name
        if decision.students:
            yield f"the instructor gave {name or 'this submission'} to {self.student.label}"
        if decision.file:
            yield f"the instructor chose {name} as the hand-in"
        if decision.seconds:
            yield f"the instructor allowed {decision.seconds:g} s"
        if decision.mark is not None:
            before = "" if self.earned is None else f", in place of {self.earned:.2f}"
            yield f"the instructor set the mark to {decision.mark:g}{before}"
        if penalty := decision.penalty:
            size = f"{penalty:g}%" if decision.is_per_cent else counted(penalty, "mark")
            base = self.earned if decision.mark is None else decision.mark
            yield f"the instructor took {size} off" + ("" if base is None else f" {base:.2f}")
        if decision.note:
            yield f"the instructor's note: {decision.note}"

    @property
    def notes(self) -> list[str]:
        """For the instructor."""
        notes = [
            *self.changes,
            *self.student.hints,
            *self.grade.hand_in.notes,
            *warnings_about(self.grade.transcript),
        ]
        if self.grade.is_hampered and self.student.doubts and self.earned is not None:
            notes.append(f"As it ran, it would earn {self.earned:.2f}.")
        if self.is_excused:
            notes.append("The gradebook has this student as excused, so no mark is given.")
        if is_rowsolvers_own(self.grade.hand_in.likeness):
            notes.append("Hint: it is rowsolver's own hand-in.")
        elif self.same_as:
            notes.append(f"Hint: it is the same program as that of {listed(self.same_as)}.")
        return notes


def ranked(places: Iterable[Place]) -> list[Place]:
    """The highest total first. Equal totals share a rank, and stand in alphabetical order."""
    ordered = sorted(
        places,
        key=lambda p: (
            not p.grade.is_graded,
            -p.grade.total,
            p.student.key.casefold(),
            p.student.key,
        ),
    )
    writers = defaultdict[str | None, list[Student]](list)
    for place in ordered:
        writers[place.grade.hand_in.likeness] += [place.student] * bool(
            place.grade.hand_in.likeness
        )
    ranks: dict[float, int] = {}
    return [
        replace(
            place,
            rank=ranks.setdefault(place.grade.total, number) if place.grade.is_graded else None,
            same_as=tuple(
                other.key
                for other in writers[place.grade.hand_in.likeness]
                if other.counted is not place.student.counted  # as it is for a group's members
            ),
        )
        for number, place in enumerate(ordered, 1)
    ]


def anchor_of(places: Sequence[Place], half: Student) -> Place | None:
    """The half-marks student's place, or that of the one submission that may be theirs."""
    graded = [place for place in places if place.grade.is_graded]
    own = [place for place in graded if place.student.key == half.key]
    own = own or [place for place in graded if half.entry in place.student.suspects]
    return own[0] if len(own) == 1 else None


def _contenders(places: Sequence[Place]) -> list[Place]:
    """Code that points at nobody may be the instructor's own, so it does not set the top."""
    return [p for p in places if p.grade.is_graded and (p.student.entry or p.student.suspects)]


def with_marks(places: Sequence[Place], half: Student) -> list[Place]:
    """The course's rule: the straight line from `half` at 10 to the top total at 20."""
    if not (anchor := anchor_of(places, half)):
        raise InputError(f"there are no marks, because {half.key} has no total")
    low = anchor.grade.total
    top = max(place.grade.total for place in [anchor, *_contenders(places)])
    if low == top:
        raise InputError(
            f"there are no marks, because {half.key} has the top total: choose another"
        )

    def earned(grade: Grade) -> float | None:
        on_line = HALF_MARK + (TOP_MARK - HALF_MARK) * (grade.total - low) / (top - low)
        return max(0.0, float(on_line)) if grade.is_graded else None

    return [replace(place, earned=earned(place.grade)) for place in places]


def may_move(places: Sequence[Place], half: Student) -> bool:
    """Whether settling what is still open could change the line that all marks lie on."""
    sure = [place.grade.total for place in _contenders(places) if not place.student.doubts]
    for place in places:
        doubts, grade = place.student.doubts, place.grade
        is_unknown = not all(doubt.is_of_owner for doubt in doubts)
        is_unknown |= bool(place.student.counted) and not grade.is_graded
        highest = grade.optimum if is_unknown else grade.total
        if (doubts or is_unknown) and highest > max(sure, default=0):
            return True
    return bool(half.doubts)
