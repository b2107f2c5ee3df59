"""The sizes at which one method takes over from another. None of them changes a result."""

# Solving this many cells with the index takes about as long as building the look-up table.
LOOKUP_AFTER_CELLS = 2_000_000
# The table's search keeps 400 bytes for each cell of a row, so a longer row uses the index.
LOOKUP_ROW_CELLS = 20_000
# Places in the table's lists take 9 bytes each. With more, a batch would pass 600 MB.
LOOKUP_LISTED = 20_000_000
# The arrays for a longer row are not kept for the next: they cost little beside its search.
KEPT_ROW_CELLS = 20_000

# Plain Python draws this many cells, or writes this many rows, sooner than a kernel loads.
PYTHON_DRAWS_CELLS = 10_000
PYTHON_WRITES_ROWS = 1_000
# After an odd line in a pattern file, so many are read one by one before blocks are tried again.
CAREFUL_ROWS = 64

# Past this many blanks the tiles run out before the cells do, and CP-SAT beats branching on words.
PACKING_CELLS = 150

# Starting other processes takes about as long as comparing for this long, or as so many games.
COMPARE_ALONE_SECONDS = 2
GAMES_TO_A_PROCESS = 400
