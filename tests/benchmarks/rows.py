"""The ways to fill a row, side by side."""

from functools import partial
from types import SimpleNamespace

import scrabblerow
from rowsolver import Rules, Solver, course_score
from rowsolver.batch import Batch
from rowsolver.dp.plain import Recurrence
from rowsolver.machine.pools import job_count
from rowsolver.vocabulary import Vocabulary
from tests.benchmarks.measuring import medians, patterns, per_row, ratio, seconds, show, table

HAND_IN = "The hand-in"
PRESORTED = "Baseline: the hand-in's DP, with the words scored and sorted first"


def plain_scan(vocabulary, pattern):
    """The course's naive way: at each start, try every word of the list."""

    def best_words(pattern, start):
        best = {}
        for word in vocabulary.words:
            end = start + len(word)
            if pattern[end : end + 1] in ("", "-") and end <= len(pattern):
                for given, letter in zip(pattern[start:end], word, strict=True):
                    if given != "-" and given != letter:
                        break
                else:
                    best[len(word)] = max(best.get(len(word), word), word, key=course_score)
        return list(best.values())

    return Recurrence(pattern, vocabulary, SimpleNamespace(best_words=best_words)).row()


def presorted_index(words):
    """The hand-in's bit sets over words sorted by score: slower to start, but faster for a row."""
    index = scrabblerow.Index(sorted(words, key=course_score, reverse=True), course_score, 4, 30)
    shelves = index.shelves
    index.best_word = lambda c: (
        next(shelves[len(c)].fitting(c), None) if len(c) in shelves else None
    )
    return index


def report(words):
    """Print the tables, and return the hand-in's seconds for a row."""
    solver, vocabulary = Solver(words), Vocabulary(words, Rules())
    index = scrabblerow.Index(vocabulary.words, course_score, 4, 30)
    hand_in = partial(scrabblerow.best_fill, index=index)
    presorted = partial(scrabblerow.best_fill, index=presorted_index(vocabulary.words))
    cpsat, greedy = (partial(solver.solve, engine=name) for name in ("cpsat", "greedy"))
    one, every = Batch(words, jobs=1), Batch(words)
    for warm_up in (hand_in, presorted, solver.solve, cpsat, greedy):
        per_row(warm_up, patterns(0, 300))
    for batch in (one, every):
        batch.seeded(range(10_000)).finish()  # builds the table

    def fresh(solve, rounds, patlen=40):
        return lambda turn: per_row(solve, patterns(turn + 1, rounds, patlen))

    def batch_of(batch):
        return lambda turn: (
            seconds(batch.seeded(range(turn * 20_000, (turn + 1) * 20_000)).finish) / 200_000
        )

    one_core, all_cores = "`batch`, one core", f"`batch`, all {job_count(None)} cores"
    times = medians(
        {
            "Plain scan of the list": fresh(partial(plain_scan, vocabulary), 1),
            "CP-SAT, model building included": fresh(cpsat, 50),
            HAND_IN: fresh(hand_in, 300),
            PRESORTED: fresh(presorted, 300),
            "Greedy": fresh(greedy, 300),
            "`Solver.solve`": fresh(solver.solve, 5000),
            one_core: batch_of(one),
            all_cores: batch_of(every),
        },
        turns=5,
    )
    table(
        ["Filling rows of 40 cells", "Time for a row", "Rows a second", "Times the baseline"],
        *([name, show(t), ratio(1 / t), ratio(times[PRESORTED] / t)] for name, t in times.items()),
    )
    print(f"\nAll cores are {ratio(times[one_core] / times[all_cores])} times one.")

    others = medians(
        {
            "CP-SAT, 1,000 cells": fresh(cpsat, 1, 1000),
            "`--top 1000`": fresh(partial(solver.top, count=1000), 5),
            "`--no-repeats`": fresh(partial(solver.solve, no_repeats=True), 5),
            "`--tiles scrabble`": fresh(partial(solver.solve, tiles="scrabble"), 2),
            "`--tiles 'aeeinrst??'`": fresh(partial(solver.solve, tiles="aeeinrst??"), 2),
        },
        turns=5,
    )
    table(
        ["One row, of 40 cells unless stated", "Time"],
        *([name, show(time)] for name, time in others.items()),
    )
    return times[HAND_IN]
