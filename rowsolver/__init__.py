"""Fill One-Dimensional Scrabble rows optimally.

>>> print(Solver(["cats", "quiz", "zebra"]).solve("-a----u--"))
cats-quiz (60)
"""

from rowsolver.errors import InputError, NoLegalFill, OutOfTime, RowsolverError
from rowsolver.fill import Fill, PlacedWord
from rowsolver.referee import Referee, Ruling
from rowsolver.rules import Rules
from rowsolver.scoring import course_score
from rowsolver.solver import Solver
from rowsolver.wordlists.catalog import load_words
from rowsolver.wordlists.wordlist import WordList

__version__ = "1.1.0"

__all__ = [
    "Fill",
    "InputError",
    "NoLegalFill",
    "OutOfTime",
    "PlacedWord",
    "Referee",
    "RowsolverError",
    "Rules",
    "Ruling",
    "Solver",
    "WordList",
    "course_score",
    "load_words",
]
