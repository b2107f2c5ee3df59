"""Move generation: every legal play of a rack, or just the best.

    line         A row or a column. Both are searched alike.
    anchor       An empty square beside a tile. Every play covers one.
    cross-check  The letters that make a word on a square with the tiles of the crossing line.
    span         Up to seven empty squares of a line, with an anchor among them.
    playthrough  The tiles that already lie in a span or at its ends.
    subrack      The tiles of the rack that a play uses. The rest are its *leave*.
    equity       A move's score, plus what its leave is worth.

The idea: a subrack and a span's playthrough are all the letters of a word, so look up their
anagrams, and keep those that pass the cross-checks. anagrams.py has that table, lines.py keeps the
anchors and cross-checks up to date, racks.py lists the subracks, and generator.py lists the spans,
pairs them with subracks and scores the words. leaves.py says what a leave is worth.

The trick: each span has a bound on what it can score. When only the best play is wanted, spans are
tried from the highest bound down, and most are never searched.

Python code calls all this through finder.py. The rest is compiled by numba, and runs millions of
times in a simulation. That is why it often multiplies by a condition where plain code would have an
`if`: a branch that the processor cannot predict costs more than the arithmetic.
"""
