"""Certificates: files from which an optimum can be checked without trusting any engine.

docs/proofs.md works an example by hand, and has the format.

    certificate.py  Writing one.
    checker.py      Checking one. It imports nothing of ours, so it can be read and run alone.
    verifying.py    Calling the checker with rowsolver's own word lists and scorings.
"""

from rowsolver.proof.checker import in_words, parse
from rowsolver.proof.verifying import alphabet_of
