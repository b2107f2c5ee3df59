"""The tests of running hand-ins import these from here."""

from tests.course.grading.test_run import SETTINGS, write_hand_in

__all__ = ["SETTINGS", "write_hand_in"]
