"""Scoring many rows: the tester's rounds for ranges of seeds, or a stream of patterns.

run.py           The way in. It runs the tasks on many threads, and takes them back in order.
tasks.py         Cutting a job into tasks.
draw.py          Drawing seeded patterns, compiled.
chunk.py         The rows that one task has solved.
output.py        A chunk as lines of text, or as columns.
text_kernels.py  Reading and writing those lines, compiled.
summary.py       The statistics.
report.py        The page.
"""

from rowsolver.batch.chunk import Record, Subtotals
from rowsolver.batch.run import Batch, Run
from rowsolver.batch.summary import Summary
from rowsolver.errors import RefereeDisagrees
from rowsolver.files.pattern_files import read_patterns
from rowsolver.seeded import Settings

# The other names are for the command line, and may change.
__all__ = ["Batch", "Record", "RefereeDisagrees", "Run", "Settings", "Summary", "read_patterns"]
