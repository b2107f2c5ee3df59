"""The sizes past which rowsolver refuses. docs/limits.md gives the cost at each."""

from rowsolver.errors import InputError

ROW_CELLS = 1_000_000
WORD_LETTERS = 100
ALPHABET_LETTERS, BOARD_LETTERS = 64, 32
SCORE_DIGITS = 4_000
LIST_WORDS = 5_000_000
LIST_LINES = 15_000_000  # with blank lines and comments
LIST_BYTES = 256_000_000
LIST_LINE_CHARACTERS = 100_000
LINE_CHARACTERS = 4 * ROW_CELLS  # A record has room for a pattern, its fill and more.
ALPHABET_BYTES = 100_000
TOP_FILLS = 100_000
TOP_CELLS = 10_000_000  # fills asked for, times the row's length
EXPLAIN_CELLS = 10_000
CPSAT_CELLS = 10_000
CPSAT_CANDIDATES = 200_000
OPEN_CASES_MEGABYTES = 500  # of DP under side rules
CERTIFICATE_BYTES = 500_000_000
JOBS = 256
COMBINATIONS = 1_000  # in a sweep
HAND_IN_SECONDS, HAND_IN_MEGABYTES = 300, 2048  # unless the instructor says otherwise
HAND_IN_ROUNDS, HAND_IN_CELLS = 100_000, 100_000_000  # in one graded run
SHEET_BYTES = 50_000_000
CLASS_MEGABYTES, CLASS_ENTRIES = 5_000, 1_000_000  # a class's zip, unpacked
SUBMISSION_MEGABYTES, SUBMISSION_ENTRIES = 200, 50_000
ZIP_NESTING = 3  # within one submission
BOARD_FILE_BYTES = 4_000_000
GAME_EVENTS = 500
TRIALS = 1_000_000
SIMULATED_MOVES = 200


def require_between(name: str, value: int, low: int, high: int | None = None) -> int:
    """Return a setting as Python's own integer. Refuse it unless it is `low` to `high`."""
    if not hasattr(value, "__index__"):
        raise InputError(f"{name} must be a whole number, not {value!r}")
    if value < low:
        raise InputError(f"{name} must be at least {low:,}, not {value:,}")
    if high is not None and value > high:
        raise InputError(f"{name} must be at most {high:,}, not {value:,}")
    return int(value)


def require_time_limit(seconds: float) -> float:
    """Refuse a time limit that is not above zero."""
    if not seconds > 0:  # This refuses nan too.
        raise InputError(f"the time limit must be above 0 seconds, not {seconds:g}")
    return seconds
