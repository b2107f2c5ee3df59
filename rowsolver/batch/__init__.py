"""Scoring many rows: ranges of seeds, or a stream of patterns."""

from rowsolver.batch.chunk import Record, Subtotals
from rowsolver.batch.run import Batch, Run
from rowsolver.batch.summary import Summary
from rowsolver.errors import RefereeDisagrees
from rowsolver.files.pattern_files import read_patterns
from rowsolver.seeded import Settings

# The other names are for the command line, and may change.
__all__ = ["Batch", "Record", "RefereeDisagrees", "Run", "Settings", "Summary", "read_patterns"]
