"""The course's workflow: making a hand-in, and grading other people's."""

NO_STRING_WARNING = (
    "A result that is no string would end the course's own tester with a traceback and no total."
)
