"""Move generation: every legal play of a rack, or just the best.

    line         A row or a column. Both are searched alike.
    anchor       An empty square beside a tile. Every play covers one.
    cross-check  The letters that make a word on a square with the tiles of the crossing line.
    span         Up to seven empty squares of a line, with an anchor among them.
    playthrough  The tiles that already lie in a span or at its ends.
    subrack      The tiles of the rack that a play uses. The rest are its *leave*.
    equity       A move's score, plus what its leave is worth.

The idea: a subrack and a span's playthrough are all the letters of a word, so look up their
`anagrams`, and keep those that pass the cross-checks. `lines` keeps anchors and cross-checks up to
date, `spans` and `racks` list the two halves, and `generator` pairs them and scores the words.

The trick: each span has a bound on what it can score. When only the best play is wanted, spans are
tried from the highest bound down, and most are never searched. `finder` is the door from Python.
"""
