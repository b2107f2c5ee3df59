"""Dynamic programming (DP): the best fill of a row, from the best fills of its endings.

Vocabulary:
    start    The first cell, or any cell just after a blank.
    span     A start and a length where a word could stand: a blank or the row's end comes next.
    step     What a fill puts at a start, with a blank after it: a word, a lone letter or nothing.

In the row `-a----u--`, the best word at the first cell is "tacit" (32), but it leaves no room.
"cats" (22) leaves room for "quiz" (38). So a step is worth its own score, plus the best that can
be made of the rest:

    best(start) = the largest, over the steps at start, of score(step) + best(the start after it)

Working from right to left, the rest is always known already. Of the words that fit one span, only
the best can matter. Of equally good steps the alphabetically first is taken, so every way of
working this out gives the very same fill.

*Greedy* is the same recurrence, with any rest that can be filled taken to be worth nothing.

The recurrence is cheap. The work lies in finding the best word of each span:

    plain.py         The recurrence as it stands above, in Python, exact for any scores. Read this
                     first. It fills a few rows soonest, and gives the next best fills too.
    index.py         The recurrence compiled. The index keeps the words in order of score, tests
                     64 of them with one instruction, and skips most without reading them.
    table.py         For long jobs, a table that has the best word of nearly every span ready.
    table_search.py  The recurrence compiled over that table, with the index for what it lacks.
    compiled.py      Calling those kernels, and turning their answers into checked Fills.
    engine.py        Which of the three ways serves a job.
"""
