"""From grades to ranks and marks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from rowsolver.course.likeness import fingerprint, is_rowsolvers_own
from rowsolver.course.people import spellings
from rowsolver.course.results import Grade, Submission
from rowsolver.errors import InputError

TOP_MARK, HALF_MARK = 20, 10


@dataclass(frozen=True)
class Place:
    """A student's line of the ranking. One whom the grader failed on has no rank and no mark."""

    grade: Grade
    rank: int | None
    same_as: tuple[str, ...] = ()  # the others who handed in the same program
    is_rowsolvers_own: bool = False
    mark: float | None = None

    @property
    def notes(self) -> list[str]:
        """For the instructor."""
        notes = [*self.grade.submission.doubts, *self.grade.submission.notes, *self.grade.warnings]
        if self.is_rowsolvers_own:
            notes.append("Hint: it is rowsolver's own hand-in.")
        elif self.same_as:
            more = f" and {len(self.same_as) - 5} more" if len(self.same_as) > 5 else ""
            notes.append(
                f"Hint: it is the same program as that of {', '.join(self.same_as[:5])}{more}."
            )
        return notes


def ranked(grades: Iterable[Grade]) -> list[Place]:
    """The highest total first. Equal totals share a rank, and stand in alphabetical order."""
    ordered = sorted(
        grades,
        key=lambda g: (not g.is_graded, -g.total, g.submission.key.casefold(), g.submission.key),
    )
    prints = [g.submission.likeness or fingerprint(g.submission.files) for g in ordered]
    writers = defaultdict(list)
    for grade, print_ in zip(ordered, prints, strict=True):
        writers[print_].append(grade.submission.key)
    ranks: dict[float, int] = {}
    return [
        Place(
            grade,
            rank=ranks.setdefault(grade.total, number) if grade.is_graded else None,
            same_as=tuple(key for key in writers[print_] if print_ and key != grade.submission.key),
            is_rowsolvers_own=is_rowsolvers_own(print_),
        )
        for number, (grade, print_) in enumerate(zip(ordered, prints, strict=True), 1)
    ]


def student_named(name: str, submissions: Sequence[Submission]) -> Submission:
    """By name in either order, by the learning system's ID, or else by the hand-in's signature."""
    wanted = spellings(name)
    found = (
        [s for s in submissions if name in (s.key, s.file)]
        or [s for s in submissions if wanted & _spellings(s.student, s.lms_id, s.listed_as)]
        or [s for s in submissions if wanted & _spellings(*s.signature)]
    )
    if len(found) != 1:
        known = ", ".join(each.key for each in (found or submissions)[:5])
        problem = "several students are" if found else "no student is"
        raise InputError(f"{problem} called {name!r}: give a name or an ID, as in {known}")
    return found[0]


def _spellings(*names: str) -> set[str]:
    return {spelling for name in names for spelling in spellings(name)}


def with_marks(places: Sequence[Place], half: Submission) -> list[Place]:
    """The course's rule: the straight line from `half` at 10 to the top total at 20."""
    anchor = next((p.grade for p in places if p.grade.submission.key == half.key), None)
    top = places[0].grade.total
    if not anchor or not anchor.is_graded:
        raise InputError(f"there are no marks, because {half.key} was not graded")
    if anchor.total == top:
        raise InputError(
            f"there are no marks, because {half.key} has the top total: choose another"
        )

    def mark(grade: Grade) -> float | None:
        on_line = HALF_MARK + (TOP_MARK - HALF_MARK) * (grade.total - anchor.total) / (
            top - anchor.total
        )
        return round(max(0.0, float(on_line)), 2) if grade.is_graded else None

    return [replace(place, mark=mark(place.grade)) for place in places]
