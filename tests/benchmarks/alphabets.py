"""`python -m tests.benchmarks.alphabets FOLDER`: DP against CP-SAT on Debian's lists in FOLDER.

They come with the packages wngerman, wswedish and wpolish, in /usr/share/dict.
"""

import sys
from collections import Counter
from pathlib import Path

from rowsolver import Rules, Solver, load_words, sweep, verify
from rowsolver.compare import Study

for alphabet, name in (("german", "ngerman"), ("swedish", "swedish"), ("polish", "polish")):
    words, rules = load_words(Path(sys.argv[1], name), alphabet=alphabet), Rules(alphabet=alphabet)
    records = Study(words).records(sweep(rules, rounds=1000), seeds=[1])
    solver = Solver(words, rules)
    proof = solver.certify(solver.solve(records[0]["pattern"]))
    print(
        words, dict(Counter(each["verdict"] for each in records)), verify(proof, words), flush=True
    )
