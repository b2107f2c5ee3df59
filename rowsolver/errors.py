"""The errors that rowsolver raises on purpose. Each message is one sentence for the user."""

from typing import Any


class RowsolverError(Exception):
    """The base of every error that a user may see."""


class InputError(RowsolverError, ValueError):
    """A pattern, file or setting is wrong, or past a limit."""


class NoLegalFill(RowsolverError, ValueError):
    """The pattern is well formed, but no fill obeys the rules."""


class OutOfTime(RowsolverError):
    """The time limit passed before any fill was found."""


class RefereeDisagrees(RowsolverError):
    """A referee found fault with a fill of the solver's own. That is a bug in rowsolver."""

    fill: Any = None  # the Fill in question
    reason = ""


class Overtime(Exception):
    """Ends a search wherever it is. Users never see it: they get the best fill found by then."""
