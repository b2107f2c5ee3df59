"""The errors that rowsolver raises on purpose. Each message is one sentence for the user."""


class RowsolverError(Exception):
    """The base of them all."""


class InputError(RowsolverError, ValueError):
    """A pattern, file or setting is wrong, or past a limit."""


class NoLegalFill(RowsolverError, ValueError):
    """The pattern is well formed, but no fill obeys the rules."""


class OutOfTime(RowsolverError):
    """The time limit passed before any fill was found."""
