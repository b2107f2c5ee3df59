"""From totals to ranks and marks.

The course's rule puts all marks on one straight line. The top total earns 20, and the total of the
*half-marks student*, whom the instructor chooses, earns 10. The instructor's decisions then change
single marks, and a doubt holds a mark back.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rowsolver.course.causes import warnings_about
from rowsolver.course.grading.decisions import TOP_MARK
from rowsolver.course.grading.students import Student
from rowsolver.course.hand_ins.programs import own_fingerprints
from rowsolver.course.rounds import Grade
from rowsolver.errors import InputError
from rowsolver.files.columns import as_sentence, counted, listed

HALF_MARK = 10


@dataclass(frozen=True)
class Place:
    """A student's place in the ranking, with what their hand-in scored."""

    student: Student
    grade: Grade
    rank: int | None = None  # None if they have no total
    alike: Sequence[Student] = ()  # the others who handed in the same program
    earned: float | None = None  # the mark by the course's rule, before any decision

    @property
    def mark(self) -> float | None:
        """The mark out of 20, not yet rounded. It is None if there is none, or it is held back."""
        student = self.student
        is_held = student.doubts or student.is_excused
        return None if is_held else student.decision.applied_to(self.earned)

    @property
    def changes(self) -> list[str]:
        """Sentences that tell what the instructor decided. The student sees them too."""
        student, earned, told = self.student, self.earned, []
        decision, name = student.decision, student.hand_in.own_name
        if decision.students:
            told.append(f" gave {name or 'this submission'} to {student.label}")
        if decision.file:
            told.append(f" chose {name} as the hand-in")
        if decision.seconds:
            told.append(f" allowed {decision.seconds:g} s")
        if decision.mark is not None:
            before = "" if earned is None else f", in place of {earned:.2f}"
            told.append(f" set the mark to {decision.mark:g}{before}")
            earned = decision.mark
        if penalty := decision.penalty:
            size = f"{penalty:g}%" if decision.is_per_cent else counted(penalty, "mark")
            told.append(f" took {size} off" + ("" if earned is None else f" {earned:.2f}"))
        if decision.note:
            told.append(f"'s note: {decision.note}")
        return [as_sentence(f"the instructor{each}") for each in told]

    @property
    def own_notes(self) -> list[str]:
        """All that the instructor should know about this student, but who else has the program."""
        student, grade = self.student, self.grade
        notes = [*self.changes, *student.hints, *grade.hand_in.notes]
        notes += warnings_about(grade.transcript)
        if grade.is_hampered and student.doubts and self.earned is not None:
            notes.append(f"As it ran, it would earn {self.earned:.2f}.")
        if student.is_excused:
            notes.append("The gradebook has this student as excused, so no mark is given.")
        return notes

    @property
    def notes(self) -> list[str]:
        """All that the instructor should know about this student."""
        notes = self.own_notes
        if self.grade.hand_in.likeness in own_fingerprints():
            notes.append("Hint: it is rowsolver's own hand-in.")
        elif others := [other.shown for other in self.alike]:
            notes.append(f"Hint: it is the same program as that of {listed(others)}.")
        return notes


def ranked(places: Iterable[Place]) -> list[Place]:
    """Return the places with their ranks, the highest total first.

    Equal totals share a rank, and stand in alphabetical order.
    """
    ordered = sorted(
        places,
        key=lambda place: (
            not place.grade.is_graded,
            -place.grade.total,
            place.student.shown.casefold(),
            place.student.key,
        ),
    )
    writers, ranks = _writers(ordered), dict[float, int]()
    return [
        replace(
            place,
            rank=ranks.setdefault(place.grade.total, number) if place.grade.is_graded else None,
            alike=_apart_from(place.student, writers[place.grade.hand_in.likeness]),
        )
        for number, place in enumerate(ordered, 1)
    ]


def hints(places: Iterable[Place]) -> Iterator[str]:
    """Yield one hint for each set of students who handed in the same program."""
    for likeness, students in _writers(places).items():
        names = listed([student.shown for student in students], most=len(students))
        if likeness in own_fingerprints():
            yield f"Hint: {names} handed in rowsolver's own program."
        elif _apart_from(students[0], students):
            yield f"Hint: {names} handed in the same program."


def _writers(places: Iterable[Place]) -> defaultdict[str | None, list[Student]]:
    """Return the students who handed in each program, by its fingerprint."""
    writers = defaultdict[str | None, list[Student]](list)
    for place in places:
        if likeness := place.grade.hand_in.likeness:
            writers[likeness].append(place.student)
    return writers


def _apart_from(student: Student, others: Iterable[Student]) -> list[Student]:
    """Return those of `others` who do not share this student's submission, as a group does."""
    return [other for other in others if other.counted is not student.counted]


def with_marks(places: Sequence[Place], half: Student) -> list[Place]:
    """Return the places with the marks that they earn, if `half` is the half-marks student."""
    if not (half_place := half_marks_place(places, half)):
        raise InputError(f"there are no marks, because {half.shown} has no total")
    low = half_place.grade.total
    top = max(place.grade.total for place in [half_place, *leaders(places)])
    if low == top:
        raise InputError(
            f"there are no marks, because {half.shown} has the top total: choose another"
        )

    def earned(grade: Grade) -> float | None:
        on_line = HALF_MARK + (TOP_MARK - HALF_MARK) * (grade.total - low) / (top - low)
        return float(min(max(0, on_line), TOP_MARK)) if grade.is_graded else None

    return [replace(place, earned=earned(place.grade)) for place in places]


def half_marks_place(places: Sequence[Place], half: Student) -> Place | None:
    """Return this student's graded place, or else that of the one submission that may be theirs."""
    graded = [place for place in places if place.grade.is_graded]
    own = [place for place in graded if place.student.key == half.key]
    own = own or [place for place in graded if half.entry in place.student.suspects]
    return own[0] if len(own) == 1 else None


def leaders(places: Sequence[Place]) -> list[Place]:
    """Return those whose total is the top of the scale."""
    contenders = _contenders(places)
    top = max((place.grade.total for place in contenders), default=0)
    return [place for place in contenders if place.grade.total == top]


def _contenders(places: Sequence[Place]) -> list[Place]:
    """Return those whose total can set the top of the scale.

    Code that points at nobody may be the instructor's own, as the test student's is. A mark that
    was set by hand says that the total is not to be trusted.
    """
    return [
        place
        for place in places
        if place.grade.is_graded
        and (place.student.entry or place.student.suspects)
        and not place.student.is_test
        and place.student.decision.mark is None
    ]


def may_move(places: Sequence[Place], half: Student) -> bool:
    """Return whether settling what is still open could move the line that all marks lie on."""
    sure = max((p.grade.total for p in _contenders(places) if not p.student.doubts), default=0)
    for place in places:
        student, grade = place.student, place.grade
        # If it is not known what will be run for a student, it may reach the optimum.
        is_unknown = not all(doubt.is_of_owner for doubt in student.doubts) or (
            student.counted and not grade.is_graded
        )
        highest = grade.optimum if is_unknown else grade.total
        if student.decision.mark is None and (student.doubts or is_unknown) and highest > sure:
            return True
    return bool(half.doubts)
