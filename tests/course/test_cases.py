"""The tests of the checkup import this from here."""

from tests.course.grading.test_hand_ins import notebook

__all__ = ["notebook"]
