"""The sizes at which one method takes over from another. None of them changes a result."""

# Plain Python fills this many cells sooner than the index is loaded, on a list of so many letters.
PLAIN_CELLS, PLAIN_LETTERS = 5_000, 10_000_000
# Solving this many cells with the index takes about as long as building the look-up table.
LOOKUP_AFTER_CELLS = 500_000
# It takes so many times as many to repay compiling the table too.
FIRST_RUN_FACTOR = 20
# The index's time for a start goes with the root of the words that it must search. A shape is added
# to the table once that root, over all its starts, is so much for each byte that it takes.
LOOKUP_SAVING = 0.5
# For all shapes; with more, a batch would pass 600 MB. A larger list gets so much for each word.
LOOKUP_BYTES, LOOKUP_WORD_BYTES = 155_000_000, 200
# For rows with long runs of blanks, the index of a list up to this size gets a wider sieve.
WIDENED_WORDS = 600_000

# Plain Python draws this many cells, or writes this many rows, sooner than a kernel loads.
PYTHON_DRAWS_CELLS = 10_000
PYTHON_WRITES_ROWS = 1_000
# After an odd line in a pattern file, so many are read one by one before blocks are tried again.
CAREFUL_ROWS = 64

# Most rows under side rules need less than this of DP, and so are spared loading OR-Tools.
DP_ALONE_SECONDS = 0.7
# On a longer row CP-SAT is usually the faster, so once it is loaded it does not wait for DP.
DP_ALONE_CELLS = 350
# For a row of blanks, the table of bounds grows with the square of the cells that tiles can fill.
BLANK_ROW_CELLS = 200

# Starting other processes takes about as long as comparing for this long, or as so many games.
COMPARE_ALONE_SECONDS = 2
GAMES_TO_A_PROCESS = 400

# A plain row of so many cells takes CP-SAT milliseconds, so Ctrl-C needs no thread to be heard.
CPSAT_SAME_THREAD_CELLS = 200
