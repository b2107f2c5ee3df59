"""Certificates: writing them, and the checker, which imports nothing of ours."""

from rowsolver.proof.checker import in_words, parse
from rowsolver.proof.verifying import alphabet_of
