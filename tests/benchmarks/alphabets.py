"""`python -m tests.benchmarks.alphabets FOLDER`: DP against CP-SAT on Debian's lists in FOLDER.

They come with the packages wngerman, wswedish and wpolish, in /usr/share/dict. First it times
each in bulk against English, with lists cut to one size.
"""

import random
import sys
from collections import Counter
from pathlib import Path

from rowsolver import Rules, Solver, load_words, sweep, verify
from rowsolver.batch import Batch
from rowsolver.compare import Study
from tests.benchmarks.measuring import medians, ratio, seconds
from tests.support import find_list


def bulk_job(words, rules, size):
    sample = random.Random(1).sample([*words], size)
    return lambda _: seconds(Batch(sample, rules, jobs=1).seeded(range(100_000)).finish)


english = load_words(find_list("course"))
for alphabet, name in (("german", "ngerman"), ("swedish", "swedish"), ("polish", "polish")):
    words, rules = load_words(Path(sys.argv[1], name), alphabet=alphabet), Rules(alphabet=alphabet)
    size = min(len(words), len(english))
    times = medians({0: bulk_job(english, Rules(), size), 1: bulk_job(words, rules, size)}, 3)
    print(
        f"1,000,000 rows on {size:,} words take {ratio(times[1] / times[0])} times English's time."
    )
    records = Study(words).records(sweep(rules, rounds=1000), seeds=[1])
    solver = Solver(words, rules)
    proof = solver.certify(solver.solve(records[0]["pattern"]))
    print(
        words, dict(Counter(each["verdict"] for each in records)), verify(proof, words), flush=True
    )
