"""The course's workflow: making a hand-in, and grading other people's."""
