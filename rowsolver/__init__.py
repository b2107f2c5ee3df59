"""Fill One-Dimensional Scrabble rows optimally.

>>> from rowsolver import Solver
>>> print(Solver(["cats", "quiz", "zebra"]).solve("-a----u--"))
cats-quiz (60)
"""

from rowsolver.doors import lazily

__version__ = "1.2.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rowsolver.alphabet import Alphabet
    from rowsolver.errors import InputError, NoLegalFill, OutOfTime, RowsolverError
    from rowsolver.explain import Choice, Explanation, Mistake, Rival
    from rowsolver.fill import Fill, PlacedWord
    from rowsolver.options import SolveOptions
    from rowsolver.proof.verifying import Verification, verify
    from rowsolver.referee import Referee, Ruling
    from rowsolver.rules import Rules, SideRules
    from rowsolver.scoring import course_score
    from rowsolver.solver import Solver
    from rowsolver.sweeps import sweep
    from rowsolver.wordlists.catalog import load_words
    from rowsolver.wordlists.wordlist import WordList
else:
    __getattr__ = lazily(__name__)

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "Alphabet", "Choice", "Explanation", "Fill", "InputError", "Mistake", "NoLegalFill",
    "OutOfTime", "PlacedWord", "Referee", "Rival", "RowsolverError", "Rules", "Ruling", "SideRules",
    "SolveOptions", "Solver", "Verification", "WordList", "course_score", "load_words", "sweep",
    "verify",
]  # fmt: skip
