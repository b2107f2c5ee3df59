"""From grades to ranks and marks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rowsolver.course.causes import warnings_about
from rowsolver.course.grading.decisions import TOP_MARK
from rowsolver.course.grading.students import Student
from rowsolver.course.hand_ins.likeness import is_rowsolvers_own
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
    alike: tuple[Student, ...] = ()  # the others who handed in the same program
    earned: float | None = None

    @property
    def mark(self) -> float | None:
        """Out of 20, and not yet rounded. A doubt holds it back."""
        is_held = self.student.doubts or self.is_excused
        return None if is_held else self.student.decision.applied_to(self.earned)

    @property
    def same_as(self) -> tuple[str, ...]:
        return tuple(other.key for other in self.alike)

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
        """All that the instructor should know about this student."""
        if is_rowsolvers_own(self.grade.hand_in.likeness):
            return [*self.own_notes, "Hint: it is rowsolver's own hand-in."]
        if others := [other.shown for other in self.alike]:
            return [*self.own_notes, f"Hint: it is the same program as that of {listed(others)}."]
        return self.own_notes

    @property
    def own_notes(self) -> list[str]:
        """The notes, less the hint at who else has this program."""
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
        return notes


def ranked(places: Iterable[Place]) -> list[Place]:
    """The highest total first. Equal totals share a rank, and stand in alphabetical order."""
    ordered = sorted(
        places,
        key=lambda p: (
            not p.grade.is_graded,
            -p.grade.total,
            p.student.shown.casefold(),
            p.student.key,
        ),
    )
    writers = _writers(ordered)
    ranks: dict[float, int] = {}
    return [
        replace(
            place,
            rank=ranks.setdefault(place.grade.total, number) if place.grade.is_graded else None,
            alike=tuple(
                other
                for other in writers.get(place.grade.hand_in.likeness, ())
                if other.counted is not place.student.counted  # as it is for a group's members
            ),
        )
        for number, place in enumerate(ordered, 1)
    ]


def _writers(places: Iterable[Place]) -> dict[str | None, list[Student]]:
    """Return the students who handed in each program."""
    writers = defaultdict[str | None, list[Student]](list)
    for place in places:
        if likeness := place.grade.hand_in.likeness:
            writers[likeness].append(place.student)
    return writers


def hints(places: Iterable[Place]) -> Iterator[str]:
    """Yield one hint for each group of students who have the same program."""
    for likeness, students in _writers(places).items():
        names = listed([student.shown for student in students], most=len(students))
        if is_rowsolvers_own(likeness):
            yield f"Hint: {names} handed in rowsolver's own program."
        elif any(student.counted is not students[0].counted for student in students):
            yield f"Hint: {names} handed in the same program."


def anchor_of(places: Sequence[Place], half: Student) -> Place | None:
    """The half-marks student's place, or that of the one submission that may be theirs."""
    graded = [place for place in places if place.grade.is_graded]
    own = [place for place in graded if place.student.key == half.key]
    own = own or [place for place in graded if half.entry in place.student.suspects]
    return own[0] if len(own) == 1 else None


def _contenders(places: Sequence[Place]) -> list[Place]:
    """Return those who can set the top of the scale.

    Code that points at nobody may be the instructor's own, as the test student's is. A mark that
    was set by hand says that the total is not to be trusted.
    """
    return [
        place
        for place in places
        if (place.student.entry or place.student.suspects)
        and not place.student.is_test
        and place.student.decision.mark is None
    ]


def leaders(places: Sequence[Place]) -> list[Place]:
    """Return those whose total is the top of the scale."""
    graded = [place for place in _contenders(places) if place.grade.is_graded]
    top = max((place.grade.total for place in graded), default=0)
    return [place for place in graded if place.grade.total == top]


def with_marks(places: Sequence[Place], half: Student) -> list[Place]:
    """Apply the course's rule: the straight line from `half` at 10 to the top total at 20."""
    if not (anchor := anchor_of(places, half)):
        raise InputError(f"there are no marks, because {half.shown} has no total")
    low = anchor.grade.total
    top = max(place.grade.total for place in [anchor, *leaders(places)])
    if low == top:
        raise InputError(
            f"there are no marks, because {half.shown} has the top total: choose another"
        )

    def earned(grade: Grade) -> float | None:
        on_line = HALF_MARK + (TOP_MARK - HALF_MARK) * (grade.total - low) / (top - low)
        return float(min(max(0, on_line), TOP_MARK)) if grade.is_graded else None

    return [replace(place, earned=earned(place.grade)) for place in places]


def may_move(places: Sequence[Place], half: Student) -> bool:
    """Whether settling what is still open could change the line that all marks lie on."""
    sure = [
        p.grade.total for p in _contenders(places) if p.grade.is_graded and not p.student.doubts
    ]
    for place in (each for each in places if each.student.decision.mark is None):
        doubts, grade = place.student.doubts, place.grade
        is_unknown = not all(doubt.is_of_owner for doubt in doubts)
        is_unknown |= bool(place.student.counted) and not grade.is_graded
        highest = grade.optimum if is_unknown else grade.total
        if (doubts or is_unknown) and highest > max(sure, default=0):
            return True
    return bool(half.doubts)
